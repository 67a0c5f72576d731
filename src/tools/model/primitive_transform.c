#include "tools/model/primitive_transform.h"

#include "base/assert.h"

#include <string.h>

// Gives a unit vector.
typedef mu_vec3 direction_rule(const mu_matrix *matrix, mu_vec3 direction);

static mu_vec3 transform_tangent(const mu_matrix *matrix, mu_vec3 tangent) {
    return mu_normalize(mu_matrix_vector(matrix, tangent));
}

static mu_vec3 tangent_at(const mu_primitive *primitive, size_t vertex) {
    const float *tangent = primitive->tangents + 4 * vertex;
    return mu_v3(tangent[0], tangent[1], tangent[2]);
}

// A morph's offset d of a direction n becomes  |n + d| T(n + d) - T(n),  where T gives unit vectors.
// That is exact at weight 1 for any matrix, and at every weight for a rotation with a uniform scale.
static mu_vec3 transform_offset(direction_rule *rule, const mu_matrix *matrix, mu_vec3 base, mu_vec3 offset) {
    if (offset.x == 0 && offset.y == 0 && offset.z == 0) {
        return offset; // exactly, so that a sparse morph stays sparse
    }
    mu_vec3 morphed = mu_add(base, offset);
    return mu_sub(mu_scale(rule(matrix, morphed), mu_length(morphed)), rule(matrix, base));
}

static void transform_morph(mu_arena *arena, const mu_primitive *base, const mu_matrix *matrices,
                            size_t stride, mu_morph *morph) {
    const mu_vec3 zero = {0, 0, 0};
    morph->positions = MU_COPY(arena, mu_vec3, morph->positions, base->vertex_count);
    morph->normals = MU_COPY(arena, mu_vec3, morph->normals, base->vertex_count);
    morph->tangents = MU_COPY(arena, mu_vec3, morph->tangents, base->vertex_count);
    for (size_t i = 0; i < base->vertex_count; i++) {
        const mu_matrix *matrix = &matrices[i * stride];
        if (morph->positions) {
            morph->positions[i] = mu_matrix_vector(matrix, morph->positions[i]);
        }
        if (morph->normals) {
            mu_vec3 normal = base->normals ? base->normals[i] : zero;
            morph->normals[i] = transform_offset(mu_matrix_normal, matrix, normal, morph->normals[i]);
        }
        if (morph->tangents) {
            mu_vec3 tangent = base->tangents ? tangent_at(base, i) : zero;
            morph->tangents[i] = transform_offset(transform_tangent, matrix, tangent, morph->tangents[i]);
        }
    }
}

bool mu_primitive_transform(mu_arena *arena, mu_primitive *primitive, uint32_t morph_count,
                            const mu_matrix *matrices, uint32_t matrix_count) {
    MU_ASSERT(matrix_count == 1 || matrix_count == primitive->vertex_count);
    size_t count = primitive->vertex_count;
    size_t stride = matrix_count > 1;
    // The morphs come first, since they need the directions as they were.
    primitive->morphs = MU_COPY(arena, mu_morph, primitive->morphs, morph_count);
    for (uint32_t i = 0; primitive->morphs && i < morph_count; i++) {
        transform_morph(arena, primitive, matrices, stride, &primitive->morphs[i]);
    }
    primitive->positions = MU_COPY(arena, mu_vec3, primitive->positions, count);
    primitive->normals = MU_COPY(arena, mu_vec3, primitive->normals, count);
    primitive->tangents = MU_COPY(arena, float, primitive->tangents, 4 * count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const mu_matrix *matrix = &matrices[i * stride];
        primitive->positions[i] = mu_matrix_point(matrix, primitive->positions[i]);
        if (primitive->normals) {
            primitive->normals[i] = mu_matrix_normal(matrix, primitive->normals[i]);
        }
        if (primitive->tangents) {
            mu_vec3 tangent = transform_tangent(matrix, tangent_at(primitive, i));
            memcpy(primitive->tangents + 4 * i, &tangent, sizeof tangent);
        }
    }
    return !arena->failed;
}

bool mu_primitive_flip(mu_arena *arena, mu_primitive *primitive) {
    MU_ASSERT(primitive->topology == MU_TRIANGLES);
    const uint32_t *indices = primitive->indices;
    primitive->indices = MU_COPY(arena, uint32_t, indices, primitive->index_count);
    for (size_t i = 0; primitive->indices && i + 2 < primitive->index_count; i += 3) {
        primitive->indices[i + 1] = indices[i + 2];
        primitive->indices[i + 2] = indices[i + 1];
    }
    primitive->tangents = MU_COPY(arena, float, primitive->tangents, 4 * (size_t)primitive->vertex_count);
    for (size_t i = 0; primitive->tangents && i < primitive->vertex_count; i++) {
        primitive->tangents[4 * i + 3] = -primitive->tangents[4 * i + 3];
    }
    return !arena->failed;
}

typedef struct compaction {
    mu_arena *arena;
    uint32_t *kept; // the old index of each vertex that stays
    uint32_t count;
} compaction;

// NULL stays NULL.
static void *keep_rows(const compaction *work, const void *rows, size_t size) {
    return mu_arena_gather(work->arena, rows, size, work->kept, work->count);
}

static mu_attribute *keep_attributes(const compaction *work, const mu_attribute *attributes, uint32_t count) {
    mu_attribute *copy = MU_COPY(work->arena, mu_attribute, attributes, count);
    for (uint32_t i = 0; copy && i < count; i++) {
        copy[i].values = keep_rows(work, copy[i].values, copy[i].width * sizeof(float));
    }
    return copy;
}

static void keep_vertices(const compaction *work, mu_primitive *primitive, uint32_t morph_count) {
    primitive->vertex_count = work->count;
    primitive->positions = keep_rows(work, primitive->positions, sizeof(mu_vec3));
    primitive->normals = keep_rows(work, primitive->normals, sizeof(mu_vec3));
    primitive->tangents = keep_rows(work, primitive->tangents, 4 * sizeof(float));
    primitive->attributes = keep_attributes(work, primitive->attributes, primitive->attribute_count);
    primitive->joints = keep_rows(work, primitive->joints, primitive->influence_count * sizeof(uint16_t));
    primitive->weights = keep_rows(work, primitive->weights, primitive->influence_count * sizeof(float));
    primitive->morphs = MU_COPY(work->arena, mu_morph, primitive->morphs, morph_count);
    for (uint32_t i = 0; primitive->morphs && i < morph_count; i++) {
        mu_morph *morph = &primitive->morphs[i];
        morph->positions = keep_rows(work, morph->positions, sizeof(mu_vec3));
        morph->normals = keep_rows(work, morph->normals, sizeof(mu_vec3));
        morph->tangents = keep_rows(work, morph->tangents, sizeof(mu_vec3));
        morph->attributes = keep_attributes(work, morph->attributes, morph->attribute_count);
    }
}

bool mu_primitive_compact(mu_arena *arena, mu_primitive *primitive, uint32_t morph_count) {
    uint32_t *new_ends = MU_NEW(arena, uint32_t, primitive->vertex_count); // one more than the new index
    compaction work = {arena, MU_NEW(arena, uint32_t, primitive->vertex_count), 0};
    if (arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        new_ends[primitive->indices[i]] = 1;
    }
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        work.kept[work.count] = vertex;
        work.count += new_ends[vertex];
        new_ends[vertex] = work.count;
    }
    if (work.count < primitive->vertex_count) {
        primitive->indices = MU_COPY(arena, uint32_t, primitive->indices, primitive->index_count);
        for (uint32_t i = 0; primitive->indices && i < primitive->index_count; i++) {
            primitive->indices[i] = new_ends[primitive->indices[i]] - 1;
        }
        keep_vertices(&work, primitive, morph_count);
    }
    mu_arena_release(arena, new_ends);
    mu_arena_release(arena, work.kept);
    return !arena->failed;
}

bool mu_primitive_bind_rigidly(mu_arena *arena, mu_primitive *primitive, uint16_t joint) {
    primitive->influence_count = 1;
    primitive->joints = MU_NEW(arena, uint16_t, primitive->vertex_count);
    primitive->weights = MU_NEW(arena, float, primitive->vertex_count);
    for (uint32_t i = 0; !arena->failed && i < primitive->vertex_count; i++) {
        primitive->joints[i] = joint;
        primitive->weights[i] = 1;
    }
    return !arena->failed;
}

mu_attribute *mu_primitive_add_attribute(mu_arena *arena, mu_primitive *primitive, const char *name,
                                         uint32_t width) {
    const mu_attribute *found = mu_primitive_find_attribute(primitive, name);
    size_t at = found ? (size_t)(found - primitive->attributes) : primitive->attribute_count;
    mu_attribute *attributes = MU_NEW(arena, mu_attribute, primitive->attribute_count + 1);
    float *values = mu_arena_allocate(arena, primitive->vertex_count, width * sizeof(float));
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        attributes[i] = primitive->attributes[i];
    }
    attributes[at] = (mu_attribute){name, width, values};
    primitive->attributes = attributes;
    primitive->attribute_count += found == NULL;
    return &attributes[at];
}
