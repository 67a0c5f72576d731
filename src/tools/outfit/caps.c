// Closing the openings that a part leaves where it replaces thicker skin. A shallow cone from the
// opening's rim reaches into the part, so that a limb seems to enter its sleeve.
#include "tools/outfit/marking.h"

#include "base/assert.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/model/weights.h"

#include <string.h>

#define CONE_DEPTH 0.5F // in radii of the opening; deeper ones can rise above a rounded patch

// The state of what lies across the edge of a kept triangle.
static mu_triangle_state state_across(const mu_posed_part *lower, const uint8_t *states, uint32_t corner) {
    uint32_t other = mu_posed_part_neighbour(lower, corner);
    return states[corner / 3] == MU_TRIANGLE_KEPT && other != MU_NO_TRIANGLE
               ? (mu_triangle_state)states[other]
               : MU_TRIANGLE_KEPT;
}

static void place_apex(const mu_posed_part *lower, mu_cap *cap) {
    const uint32_t *indices = lower->indices;
    mu_vec3 centre = {0};
    mu_vec3 onward = {0};
    float length = 0;
    for (uint32_t i = 0; i < cap->corner_count; i++) {
        uint32_t corner = cap->corners[i];
        mu_vec3 a = lower->rest[indices[corner]];
        mu_vec3 b = lower->rest[indices[mu_next_corner(corner)]];
        mu_vec3 kept = mu_posed_part_centre(lower, corner / 3);
        mu_vec3 gone = mu_posed_part_centre(lower, mu_posed_part_neighbour(lower, corner));
        float edge = MU_MAX(mu_distance(a, b), 1e-12F);
        centre = mu_add_scaled(centre, mu_lerp(a, b, 0.5F), edge);
        onward = mu_add_scaled(onward, mu_normalize(mu_sub(gone, kept)), edge);
        length += edge;
    }
    centre = mu_scale(centre, 1 / length);
    float radius = 0;
    for (uint32_t i = 0; i < cap->corner_count; i++) {
        mu_vec3 a = lower->rest[indices[cap->corners[i]]];
        mu_vec3 b = lower->rest[indices[mu_next_corner(cap->corners[i])]];
        radius += mu_distance(a, centre) / (float)cap->corner_count;
        cap->normal = mu_add(cap->normal, mu_triangle_normal(b, a, centre));
    }
    cap->apex = mu_add_scaled(centre, onward, CONE_DEPTH * radius / length);
}

// An opening is a set of joined rim edges. `openings` and `wanted` are per vertex that names a set.
static void collect_openings(mu_arena *arena, const mu_posed_part *lower, const uint8_t *states,
                             uint32_t *sets, mu_cap *openings, bool *wanted) {
    uint32_t corner_count = 3 * lower->triangle_count;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (state_across(lower, states, corner) != MU_TRIANGLE_KEPT) {
            mu_sets_join(sets, lower->welded_indices[corner], lower->welded_indices[mu_next_corner(corner)]);
        }
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        mu_triangle_state state = state_across(lower, states, corner);
        uint32_t set = mu_sets_find(sets, lower->welded_indices[corner]);
        openings[set].corner_count += state != MU_TRIANGLE_KEPT;
        wanted[set] |= state == MU_TRIANGLE_REPLACED;
    }
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        uint32_t set = mu_sets_find(sets, lower->welded_indices[corner]);
        mu_cap *opening = &openings[set];
        if (!wanted[set] || state_across(lower, states, corner) == MU_TRIANGLE_KEPT) {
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

bool mu_find_caps(muster_job *job, mu_arena *arena, const mu_posed_part *lower, uint32_t upper,
                  const uint8_t *states, mu_cap_list *caps) {
    if (!memchr(states, MU_TRIANGLE_REPLACED, lower->triangle_count)) {
        return true;
    }
    uint32_t vertex_count = lower->vertex_count;
    uint32_t *sets = mu_sets_create(arena, vertex_count);
    mu_cap *openings = MU_NEW(arena, mu_cap, vertex_count);
    bool *wanted = MU_NEW(arena, bool, vertex_count);
    if (!arena->failed) {
        collect_openings(arena, lower, states, sets, openings, wanted);
    }
    for (uint32_t set = 0; !arena->failed && set < vertex_count; set++) {
        if (wanted[set] && openings[set].corner_count >= 3) {
            openings[set].part = upper;
            place_apex(lower, &openings[set]);
            for (uint32_t i = 0; i < openings[set].corner_count; i++) {
                openings[set].corners[i] += 3 * lower->first_triangle;
            }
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

// The same for weights.
static void average_weights(mu_arena *scratch, const mu_posed_level *posed, mu_primitive *all, uint32_t first,
                            uint32_t count) {
    size_t width = all->influence_count;
    uint32_t slot_count = MU_MAX(posed->mesh.surface.bone_count, all->influence_count);
    uint16_t *joints = MU_NEW(scratch, uint16_t, slot_count);
    float *weights = MU_NEW(scratch, float, slot_count);
    if (scratch->failed) {
        return;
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
    mu_arena_release(scratch, joints);
    mu_arena_release(scratch, weights);
}

// Each triangle has an apex of its own, which keeps its rim's texture coordinates.
static void shape_apexes(mu_arena *scratch, const mu_posed_level *posed, const mu_cap *cap, uint32_t first) {
    mu_primitive *all = &posed->merged->primitive;
    average_weights(scratch, posed, all, first, cap->corner_count);
    mu_surface grown = posed->mesh.surface; // its bones are the joints of the one skin
    grown.vertex_bones = all->joints;
    grown.vertex_weights = all->weights;
    mu_matrix to_world = mu_surface_vertex_matrix(&grown, posed->mesh.palette, first);
    mu_matrix to_mesh;
    (void)mu_matrix_invert(&to_world, &to_mesh);
    for (uint32_t vertex = first; vertex < first + cap->corner_count; vertex++) {
        all->positions[vertex] = mu_matrix_point(&to_mesh, cap->apex);
        mu_vec3 normal = mu_matrix_normal(&to_mesh, mu_normalize(cap->normal));
        all->normals[vertex] = mu_dot(normal, normal) > 0 ? normal : all->normals[vertex];
    }
    for (uint32_t morph = 0; morph < posed->fitted->morphs.names.count; morph++) {
        average_vectors(all->morphs[morph].positions, first, cap->corner_count);
    }
}

// Gives the merged level a copy of a rim triangle and of a rim vertex for each of the `added` triangles.
static void grow_level(mu_arena *arena, const mu_posed_level *posed, const mu_cap_list *caps,
                       uint32_t added) {
    uint32_t *triangles = MU_NEW(arena, uint32_t, added);
    uint32_t *vertices = MU_NEW(arena, uint32_t, added);
    for (size_t i = 0, count = 0; !arena->failed && i < caps->count; i++) {
        for (uint32_t j = 0; j < caps->items[i].corner_count; j++, count++) {
            triangles[count] = caps->items[i].corners[j] / 3;
            vertices[count] = posed->merged->primitive.indices[caps->items[i].corners[j]];
        }
    }
    mu_merged_level_grow(arena, posed->fitted, posed->merged, triangles, added, vertices, added);
}

bool mu_add_caps(muster_job *job, mu_fitted_wardrobe *fitted, mu_posed_level *posed,
                 const mu_cap_list *caps) {
    mu_arena *arena = &fitted->model->arena;
    mu_merged_level *merged = posed->merged;
    uint32_t added = 0;
    for (size_t i = 0; i < caps->count; i++) {
        added += caps->items[i].corner_count;
    }
    if (added == 0) {
        return true;
    }
    uint32_t apex = merged->primitive.vertex_count;
    uint32_t triangle = merged->triangle_count;
    MU_ASSERT(posed->at_rest && triangle == posed->mesh.surface.triangle_count);
    grow_level(arena, posed, caps, added);
    for (size_t i = 0; !arena->failed && i < caps->count; i++) {
        const mu_cap *cap = &caps->items[i];
        shape_apexes(arena, posed, cap, apex);
        for (uint32_t j = 0; j < cap->corner_count; j++, triangle++) {
            uint32_t corner = cap->corners[j];
            uint32_t *indices = merged->primitive.indices;
            indices[3 * (size_t)triangle] = indices[mu_next_corner(corner)];
            indices[3 * (size_t)triangle + 1] = indices[corner];
            indices[3 * (size_t)triangle + 2] = apex++;
            merged->conditions[triangle] =
                mu_wardrobe_condition(fitted, merged->conditions[corner / 3], cap->part, true);
        }
    }
    return mu_job_check(job, arena);
}
