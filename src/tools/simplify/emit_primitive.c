// Writes the vertices of one primitive.
#include "tools/model/shading.h"
#include "tools/model/weights.h"
#include "tools/simplify/emit.h"

#include <meshoptimizer.h>
#include <string.h>

typedef struct emitter {
    const mu_corner_attributes *attributes;
    const mu_submesh *submesh;
    mu_primitive *primitive;
} emitter;

// The first corner of the same point that has the same vertex.
static uint32_t first_alike(const mu_corner_attributes *attributes, uint32_t corner) {
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    const uint32_t *other = mesh->adjacency.fan_corners + mesh->adjacency.fan_starts[mesh->indices[corner]];
    while (attributes->texture_wedges[*other] != attributes->texture_wedges[corner] ||
           attributes->normal_wedges[*other] != attributes->normal_wedges[corner]) {
        other++;
    }
    return *other;
}

// Renumbers the indices in order of first use, which is the order that a GPU fetches best.
// `numbers` is all zero, and is left so.
static uint32_t number_vertices(mu_primitive *primitive, uint32_t *numbers, uint32_t *old_numbers) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        uint32_t old = primitive->indices[i];
        if (!numbers[old]) {
            old_numbers[count] = old;
            numbers[old] = ++count;
        }
        primitive->indices[i] = numbers[old] - 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        numbers[old_numbers[i]] = 0;
    }
    return count;
}

static uint32_t *order_vertices(mu_arena *scratch, const mu_corner_attributes *attributes,
                                const uint32_t *triangles, mu_primitive *primitive) {
    uint32_t *unordered = MU_NEW(scratch, uint32_t, primitive->index_count);
    uint32_t *corners = MU_NEW(scratch, uint32_t, primitive->index_count);
    uint32_t *numbers = MU_NEW(scratch, uint32_t, 3 * (size_t)attributes->reduced->mesh.triangle_count);
    if (scratch->failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        primitive->indices[i] = first_alike(attributes, 3 * triangles[i / 3] + i % 3);
    }
    primitive->vertex_count = number_vertices(primitive, numbers, unordered);
    meshopt_optimizeVertexCache(primitive->indices, primitive->indices, primitive->index_count,
                                primitive->vertex_count);
    number_vertices(primitive, numbers, corners);
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        corners[vertex] = unordered[corners[vertex]];
    }
    mu_arena_release(scratch, numbers);
    return corners;
}

static mu_attribute *make_attributes(mu_arena *arena, const mu_attribute *like, uint32_t count,
                                     uint32_t vertex_count) {
    mu_attribute *attributes = MU_COPY(arena, mu_attribute, like, count);
    for (uint32_t i = 0; attributes && i < count; i++) {
        attributes[i].values = MU_NEW(arena, float, (size_t)vertex_count *like[i].width);
    }
    return attributes;
}

static mu_vec3 *make_vectors(mu_arena *arena, const mu_vec3 *like, uint32_t vertex_count) {
    return like ? MU_NEW(arena, mu_vec3, vertex_count) : NULL;
}

static bool make_arrays(mu_arena *arena, const mu_submesh *submesh, mu_primitive *primitive) {
    const mu_primitive *like = submesh->primitive;
    uint32_t count = primitive->vertex_count;
    primitive->positions = MU_NEW(arena, mu_vec3, count);
    primitive->normals = make_vectors(arena, like->normals, count);
    primitive->tangents = like->tangents ? MU_NEW(arena, float, 4 * (size_t)count) : NULL;
    primitive->attribute_count = like->attribute_count;
    primitive->attributes = make_attributes(arena, like->attributes, like->attribute_count, count);
    primitive->morphs = MU_COPY(arena, mu_morph, like->morphs, submesh->morph_count);
    for (uint32_t i = 0; primitive->morphs && i < submesh->morph_count; i++) {
        mu_morph *morph = &primitive->morphs[i];
        morph->positions = make_vectors(arena, morph->positions, count);
        morph->normals = make_vectors(arena, morph->normals, count);
        morph->tangents = make_vectors(arena, morph->tangents, count);
        morph->attributes = make_attributes(arena, morph->attributes, morph->attribute_count, count);
    }
    return !arena->failed;
}

static mu_vec3 source_vector(const mu_source *source, mu_surface_point at, const mu_vec3 *values) {
    float value[3];
    mu_source_interpolate(source, at, &values->x, 3, value);
    return mu_v3(value[0], value[1], value[2]);
}

// From the source's bind space at a point, to the reference pose.
static mu_matrix source_matrix(const mu_level_setup *setup, mu_surface_point at) {
    mu_matrix blend = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t point = setup->source->mesh.indices[3 * at.triangle + i];
        mu_matrix corner = mu_reference_matrix(setup, &setup->source->vertices[point].skinning);
        mu_matrix_accumulate(&blend, &corner, mu_barycentric(at, i));
    }
    return blend;
}

// All of a point's vertices in one part take their morphs from one point of the source, so that no seam
// opens.
static mu_surface_point morph_source_point(const emitter *work, uint32_t point) {
    const mu_corner_attributes *attributes = work->attributes;
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    mu_surface_point at = attributes->reduced->from_level.closest[point];
    const uint32_t *corner = mesh->adjacency.fan_corners + mesh->adjacency.fan_starts[point];
    while (mu_source_submesh(attributes->setup->source, at.triangle)->part_index !=
           work->submesh->part_index) {
        at = attributes->texture_points[*corner++];
    }
    return at;
}

static void write_morphs(const emitter *work, uint32_t vertex, uint32_t corner, const mu_matrix *unskin) {
    const mu_source *source = work->attributes->setup->source;
    mu_surface_point own = work->attributes->texture_points[work->attributes->texture_wedges[corner]];
    mu_surface_point shared = morph_source_point(work, work->attributes->reduced->mesh.indices[corner]);
    mu_matrix skin = source_matrix(work->attributes->setup, shared);
    mu_matrix rebind = mu_matrix_multiply(unskin, &skin);
    for (uint32_t i = 0; i < work->submesh->morph_count; i++) {
        const mu_morph *from = &work->submesh->primitive->morphs[i];
        const mu_vec3 *offsets = mu_source_submesh(source, shared.triangle)->primitive->morphs[i].positions;
        mu_morph *to = &work->primitive->morphs[i];
        if (to->positions && offsets) {
            to->positions[vertex] = mu_matrix_vector(&rebind, source_vector(source, shared, offsets));
        }
        if (to->normals) {
            to->normals[vertex] = mu_matrix_vector(&rebind, source_vector(source, own, from->normals));
        }
        if (to->tangents) {
            to->tangents[vertex] = mu_matrix_vector(&rebind, source_vector(source, own, from->tangents));
        }
        for (uint32_t j = 0; j < to->attribute_count; j++) {
            uint32_t width = to->attributes[j].width;
            mu_source_interpolate(source, own, from->attributes[j].values, width,
                                  to->attributes[j].values + (size_t)vertex * width);
        }
    }
}

static void write_tangent(const emitter *work, uint32_t vertex, mu_surface_point at,
                          const mu_matrix *unskin) {
    float *written = work->primitive->tangents + 4 * (size_t)vertex;
    mu_source_interpolate(work->attributes->setup->source, at, work->submesh->primitive->tangents, 4,
                          written);
    mu_matrix skin = source_matrix(work->attributes->setup, at);
    mu_vec3 tangent =
        mu_matrix_vector(unskin, mu_matrix_vector(&skin, mu_v3(written[0], written[1], written[2])));
    mu_vec3 normal = work->primitive->normals ? work->primitive->normals[vertex] : mu_v3(0, 0, 0);
    tangent = mu_tangent_across(normal, mu_normalize(tangent));
    memcpy(written, &tangent, sizeof tangent);
    written[3] = written[3] < 0 ? -1.0F : 1.0F;
}

static void write_vertex(const emitter *work, uint32_t vertex, uint32_t corner) {
    const mu_corner_attributes *attributes = work->attributes;
    mu_primitive *primitive = work->primitive;
    const mu_bind_vertex *point = &attributes->reduced->vertices[attributes->reduced->mesh.indices[corner]];
    mu_matrix skin = mu_reference_matrix(attributes->setup, &point->skinning);
    mu_matrix unskin;
    mu_matrix_invert(&skin, &unskin);
    size_t wedge = attributes->texture_wedges[corner];
    primitive->positions[vertex] = point->position;
    if (primitive->normals) {
        mu_vec3 normal = mu_matrix_normal(&unskin, attributes->normals[attributes->normal_wedges[corner]]);
        primitive->normals[vertex] = mu_length(normal) > 0.5F ? normal : mu_v3(0, 1, 0);
    }
    if (primitive->tangents) {
        write_tangent(work, vertex, attributes->texture_points[wedge], &unskin);
    }
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        size_t width = primitive->attributes[i].width;
        memcpy(primitive->attributes[i].values + vertex * width, attributes->values[i] + 4 * wedge,
               width * sizeof(float));
    }
    if (work->submesh->morph_count > 0) {
        write_morphs(work, vertex, corner, &unskin);
    }
}

bool mu_emit_geometry(mu_arena *arena, mu_arena *scratch, const mu_corner_attributes *attributes,
                      const mu_submesh *submesh, const uint32_t *triangles, uint32_t triangle_count,
                      mu_primitive *primitive, uint32_t **corners) {
    *primitive = (mu_primitive){.material = submesh->primitive->material,
                                .index_count = 3 * triangle_count,
                                .passthrough = submesh->primitive->passthrough};
    primitive->indices = MU_NEW(arena, uint32_t, primitive->index_count);
    *corners = primitive->indices ? order_vertices(scratch, attributes, triangles, primitive) : NULL;
    if (!*corners || !make_arrays(arena, submesh, primitive)) {
        return false;
    }
    emitter work = {attributes, submesh, primitive};
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        write_vertex(&work, vertex, (*corners)[vertex]);
    }
    return true;
}

bool mu_emit_weights(mu_arena *arena, const mu_level_setup *setup, const mu_submesh *submesh,
                     const mu_skinning *skinnings, mu_primitive *primitive) {
    uint32_t slots = 1;
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        slots = MU_MAX(slots, MU_MIN(skinnings[vertex].count, setup->influence_limit));
    }
    primitive->influence_count = slots;
    primitive->joints = MU_NEW(arena, uint16_t, (size_t)primitive->vertex_count * slots);
    primitive->weights = MU_NEW(arena, float, (size_t)primitive->vertex_count *slots);
    uint16_t *joints = MU_NEW(arena, uint16_t, setup->source->surface.bone_count); // joint + 1
    if (arena->failed) {
        return false;
    }
    for (uint32_t joint = submesh->bone_count; joint > 0; joint--) {
        joints[setup->source->same_bones[submesh->first_bone + joint - 1]] = (uint16_t)joint;
    }
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        mu_skinning skinning = skinnings[vertex];
        for (uint32_t i = 0; i < skinning.count; i++) {
            uint16_t joint = joints[skinning.bones[i]];
            skinning.weights[i] = joint ? skinning.weights[i] : 0; // a neighbouring part's own bone
            skinning.bones[i] = joint ? joint - 1 : 0;
        }
        uint32_t used =
            mu_weights_tidy(skinning.bones, skinning.weights, skinning.count, slots, MU_SMALLEST_WEIGHT);
        memcpy(primitive->joints + vertex * slots, skinning.bones, used * sizeof *skinning.bones);
        memcpy(primitive->weights + vertex * slots, skinning.weights, used * sizeof *skinning.weights);
    }
    mu_arena_release(arena, joints);
    return true;
}
