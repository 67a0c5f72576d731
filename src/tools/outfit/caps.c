// Closing the openings that a part leaves where it replaces thicker skin. A shallow cone from the
// opening's rim reaches into the part, so that a limb seems to enter its sleeve.
#include "tools/outfit/marking.h"

#include "tools/mesh/disjoint_sets.h"
#include "tools/model/weights.h"

#include <string.h>

#define CONE_DEPTH 0.5F // in radii of the opening; deeper ones can rise above a rounded patch

static uint32_t next_corner(uint32_t corner) {
    return corner - corner % 3 + (corner + 1) % 3;
}

// The fate of what lies across the edge of a kept triangle.
static mu_fate fate_across(const mu_dummy *dummy, const uint8_t *fates, uint32_t corner) {
    uint32_t other = dummy->neighbours[corner];
    return fates[corner / 3] == MU_KEPT && other != MU_NO_TRIANGLE ? (mu_fate)fates[other] : MU_KEPT;
}

static void place_apex(const mu_dummy *dummy, mu_cap *cap) {
    const uint32_t *indices = dummy->surface.indices;
    mu_vec3 centre = {0};
    mu_vec3 onward = {0};
    float length = 0;
    for (uint32_t i = 0; i < cap->corner_count; i++) {
        uint32_t corner = cap->corners[i];
        mu_vec3 a = dummy->rest[indices[corner]];
        mu_vec3 b = dummy->rest[indices[next_corner(corner)]];
        mu_vec3 kept = mu_corners_centre(mu_dummy_corners(dummy, corner / 3), dummy->rest);
        mu_vec3 gone = mu_corners_centre(mu_dummy_corners(dummy, dummy->neighbours[corner]), dummy->rest);
        float edge = MU_MAX(mu_distance(a, b), 1e-12F);
        centre = mu_add_scaled(centre, mu_lerp(a, b, 0.5F), edge);
        onward = mu_add_scaled(onward, mu_normalize(mu_sub(gone, kept)), edge);
        length += edge;
    }
    centre = mu_scale(centre, 1 / length);
    float radius = 0;
    for (uint32_t i = 0; i < cap->corner_count; i++) {
        mu_vec3 a = dummy->rest[indices[cap->corners[i]]];
        mu_vec3 b = dummy->rest[indices[next_corner(cap->corners[i])]];
        radius += mu_distance(a, centre) / (float)cap->corner_count;
        cap->normal = mu_add(cap->normal, mu_triangle_normal(b, a, centre));
    }
    cap->apex = mu_add_scaled(centre, onward, CONE_DEPTH * radius / length);
}

// An opening is a set of joined rim edges. `openings` has an entry for each vertex that names a set.
static void collect_openings(mu_arena *arena, const mu_dummy *dummy, const uint8_t *fates, uint32_t *sets,
                             mu_cap *openings, bool *wanted) {
    const uint32_t *indices = dummy->surface.indices;
    uint32_t corner_count = 3 * dummy->surface.triangle_count;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (fate_across(dummy, fates, corner) != MU_KEPT) {
            mu_sets_join(sets, dummy->points[indices[corner]], dummy->points[indices[next_corner(corner)]]);
        }
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        mu_fate fate = fate_across(dummy, fates, corner);
        uint32_t set = mu_sets_find(sets, dummy->points[indices[corner]]);
        openings[set].corner_count += fate != MU_KEPT;
        wanted[set] |= fate == MU_REPLACED;
    }
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        uint32_t set = mu_sets_find(sets, dummy->points[indices[corner]]);
        mu_cap *opening = &openings[set];
        if (!wanted[set] || fate_across(dummy, fates, corner) == MU_KEPT) {
            continue;
        }
        if (!opening->corners) {
            opening->corners = MU_NEW(arena, uint32_t, opening->corner_count);
            opening->corner_count = 0;
        }
        if (opening->corners) {
            opening->corners[opening->corner_count++] = corner;
        }
    }
}

bool mu_find_caps(muster_job *job, mu_arena *arena, const mu_dummy *dummy, uint32_t part,
                  const uint8_t *fates, mu_cap_list *caps) {
    if (!memchr(fates, MU_REPLACED, dummy->surface.triangle_count)) {
        return true;
    }
    uint32_t vertex_count = dummy->surface.vertex_count;
    uint32_t *sets = mu_sets_create(arena, vertex_count);
    mu_cap *openings = MU_NEW(arena, mu_cap, vertex_count);
    bool *wanted = MU_NEW(arena, bool, vertex_count);
    if (!arena->failed) {
        collect_openings(arena, dummy, fates, sets, openings, wanted);
    }
    for (uint32_t set = 0; !arena->failed && set < vertex_count; set++) {
        if (wanted[set] && openings[set].corner_count >= 3) {
            openings[set].part = part;
            place_apex(dummy, &openings[set]);
            (void)MU_LIST_PUSH(arena, caps, openings[set]);
        }
    }
    mu_arena_release(arena, sets);
    mu_arena_release(arena, openings);
    mu_arena_release(arena, wanted);
    return mu_job_check(job, arena);
}

// Gives the vertices from `first` on, which start as copies of the rim's, their mean.
static void average_vectors(mu_vec3 *vectors, uint32_t first, uint32_t count) {
    mu_vec3 mean = {0};
    for (uint32_t i = 0; vectors && i < count; i++) {
        mean = mu_add_scaled(mean, vectors[first + i], 1 / (float)count);
    }
    for (uint32_t i = 0; vectors && i < count; i++) {
        vectors[first + i] = mean;
    }
}

// The same for weights. Returns the skinning matrix that they give at rest.
static mu_matrix average_weights(mu_arena *scratch, const mu_dummy *dummy, mu_primitive *all, uint32_t first,
                                 uint32_t count) {
    size_t width = all->influence_count;
    uint32_t slot_count = MU_MAX(dummy->surface.bone_count, all->influence_count);
    uint16_t *joints = MU_NEW(scratch, uint16_t, slot_count);
    float *weights = MU_NEW(scratch, float, slot_count);
    mu_matrix blend = {0};
    if (scratch->failed) {
        return blend;
    }
    for (size_t slot = first * width; slot < (first + count) * width; slot++) {
        joints[all->joints[slot]] = all->joints[slot];
        weights[all->joints[slot]] += all->weights[slot];
    }
    (void)mu_weights_tidy(joints, weights, slot_count, all->influence_count, MU_SMALLEST_WEIGHT);
    for (size_t vertex = first; vertex < first + count; vertex++) {
        memcpy(all->joints + vertex * width, joints, width * sizeof *joints);
        memcpy(all->weights + vertex * width, weights, width * sizeof *weights);
    }
    for (size_t i = 0; i < width; i++) {
        mu_matrix_accumulate(&blend, &dummy->palette[joints[i]], weights[i]);
    }
    mu_arena_release(scratch, joints);
    mu_arena_release(scratch, weights);
    return blend;
}

// Each triangle has an apex of its own, which keeps its rim's texture coordinates.
static void shape_apexes(mu_arena *scratch, const mu_dummy *dummy, const mu_cap *cap, uint32_t first) {
    mu_primitive *all = &dummy->merged->all;
    mu_matrix to_world = average_weights(scratch, dummy, all, first, cap->corner_count);
    mu_matrix to_mesh;
    (void)mu_matrix_invert(&to_world, &to_mesh);
    for (uint32_t vertex = first; vertex < first + cap->corner_count; vertex++) {
        all->positions[vertex] = mu_matrix_point(&to_mesh, cap->apex);
        mu_vec3 normal = mu_matrix_normal(&to_mesh, mu_normalize(cap->normal));
        all->normals[vertex] = mu_dot(normal, normal) > 0 ? normal : all->normals[vertex];
    }
    for (uint32_t morph = 0; morph < dummy->mesh.morph_count; morph++) {
        average_vectors(all->morphs[morph].positions, first, cap->corner_count);
    }
}

// Gives the rack longer arrays, with a copy of a rim vertex for each of the `added` triangles.
static void grow_rack(mu_arena *arena, const mu_dummy *dummy, const mu_cap_list *caps, uint32_t added) {
    mu_merged_level *merged = dummy->merged;
    mu_merged_level grown = {.triangle_count = merged->triangle_count + added, .tucks = merged->tucks};
    uint32_t vertex_count = merged->all.vertex_count + added;
    uint32_t *sources = mu_sets_create(arena, vertex_count); // each vertex is its own source
    uint32_t *indices = MU_NEW(arena, uint32_t, 3 * (size_t)grown.triangle_count);
    grown.pieces = MU_NEW(arena, uint32_t, grown.triangle_count);
    grown.materials = MU_NEW(arena, int32_t, grown.triangle_count);
    grown.conditions = MU_NEW(arena, uint32_t, grown.triangle_count);
    grown.tints = MU_NEW(arena, uint8_t, vertex_count);
    if (arena->failed) {
        return;
    }
    for (size_t i = 0, vertex = merged->all.vertex_count; i < caps->count; i++) {
        for (uint32_t j = 0; j < caps->items[i].corner_count; j++) {
            sources[vertex++] = merged->all.indices[caps->items[i].corners[j]];
        }
    }
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        grown.tints[vertex] = merged->tints[sources[vertex]];
    }
    memcpy(indices, merged->all.indices, merged->all.index_count * sizeof *indices);
    memcpy(grown.pieces, merged->pieces, merged->triangle_count * sizeof *grown.pieces);
    memcpy(grown.materials, merged->materials, merged->triangle_count * sizeof *grown.materials);
    memcpy(grown.conditions, merged->conditions, merged->triangle_count * sizeof *grown.conditions);
    grown.all = mu_primitive_select(arena, &merged->all, dummy->mesh.morph_count, sources, vertex_count);
    grown.all.indices = indices;
    grown.all.index_count = 3 * grown.triangle_count;
    *merged = grown;
}

bool mu_add_caps(muster_job *job, mu_fitted_wardrobe *fitted, mu_dummy *dummy, const mu_cap_list *caps) {
    mu_arena *arena = &fitted->model->arena;
    mu_merged_level *merged = dummy->merged;
    uint32_t added = 0;
    for (size_t i = 0; i < caps->count; i++) {
        added += caps->items[i].corner_count;
    }
    if (added == 0) {
        return true;
    }
    uint32_t apex = merged->all.vertex_count;
    uint32_t triangle = merged->triangle_count;
    mu_pose_sample(&dummy->pose, MU_REST);
    mu_surface_palette(&dummy->surface, &dummy->pose, dummy->palette);
    grow_rack(arena, dummy, caps, added);
    for (size_t i = 0; !arena->failed && i < caps->count; i++) {
        const mu_cap *cap = &caps->items[i];
        shape_apexes(arena, dummy, cap, apex);
        for (uint32_t j = 0; j < cap->corner_count; j++, triangle++) {
            uint32_t corner = cap->corners[j];
            uint32_t *indices = merged->all.indices;
            indices[3 * (size_t)triangle] = indices[next_corner(corner)];
            indices[3 * (size_t)triangle + 1] = indices[corner];
            indices[3 * (size_t)triangle + 2] = apex++;
            merged->pieces[triangle] = merged->pieces[corner / 3];
            merged->materials[triangle] = merged->materials[corner / 3];
            merged->conditions[triangle] =
                mu_wardrobe_condition(fitted, merged->conditions[corner / 3], cap->part, true);
        }
    }
    return mu_job_check(job, arena);
}
