// Rigid equipment keeps the shape that it has at rest.
#include "tools/bake/morphs.h"

static void add_offsets(float *values, size_t width, const mu_vec3 *offsets, float weight, size_t count) {
    for (size_t i = 0; values && offsets && i < count; i++) {
        values[width * i] += weight * offsets[i].x;
        values[width * i + 1] += weight * offsets[i].y;
        values[width * i + 2] += weight * offsets[i].z;
    }
}

static void freeze_primitive(mu_arena *arena, mu_primitive *primitive, const float *weights,
                             uint32_t morph_count) {
    size_t count = primitive->vertex_count;
    primitive->positions = MU_COPY(arena, mu_vec3, primitive->positions, count);
    primitive->normals = MU_COPY(arena, mu_vec3, primitive->normals, count);
    primitive->tangents = MU_COPY(arena, float, primitive->tangents, 4 * count);
    for (uint32_t i = 0; i < morph_count; i++) {
        const mu_morph *morph = &primitive->morphs[i];
        add_offsets((float *)primitive->positions, 3, morph->positions, weights[i], count);
        add_offsets((float *)primitive->normals, 3, morph->normals, weights[i], count);
        add_offsets(primitive->tangents, 4, morph->tangents, weights[i], count);
    }
}

static void freeze_part(mu_arena *arena, mu_model *model, const mu_part *part) {
    mu_mesh *mesh = &model->meshes.items[part->mesh];
    if (mesh->morph_count == 0) {
        return;
    }
    const float *weights = part->morph_weights ? part->morph_weights : mesh->morph_weights;
    mesh->primitives = MU_COPY(arena, mu_primitive, mesh->primitives, mesh->primitive_count);
    for (uint32_t i = 0; mesh->primitives && i < mesh->primitive_count; i++) {
        freeze_primitive(arena, &mesh->primitives[i], weights, mesh->morph_count);
    }
    mesh->morph_count = 0;
}

bool mu_freeze_morphs(mu_arena *arena, mu_model *model) {
    model->meshes.items = MU_COPY(arena, mu_mesh, model->meshes.items, model->meshes.count);
    for (uint32_t level = 0; level < model->level_count; level++) {
        for (size_t i = 0; !arena->failed && i < model->levels[level].parts.count; i++) {
            freeze_part(arena, model, &model->levels[level].parts.items[i]);
        }
    }
    return !arena->failed;
}
