#include "runtime/garment/rest.h"

#include "muster/sampler.h"

#include <string.h>

const mu_matrix *mu_asset_rest_models(const muster_asset *asset, mu_arena *arena) {
    mu_transform *locals = MU_NEW(arena, mu_transform, asset->info.joint_count);
    mu_matrix *models = MU_NEW(arena, mu_matrix, asset->info.joint_count);
    if (!arena->failed) {
        (void)muster_sample(asset, MUSTER_REST_POSE, 0, locals, NULL);
        muster_locals_to_model(asset, locals, models);
    }
    mu_arena_release(arena, locals);
    return models;
}

static void pose_mesh(const muster_asset *asset, const muster_mesh *mesh, const mu_matrix *palette,
                      mu_vec3 *positions) {
    memcpy(positions, mesh->positions, mesh->vertex_count * sizeof *positions);
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        float weight = asset->morphs[target->morph].rest_weight;
        for (uint32_t j = 0; weight != 0 && j < target->count; j++) {
            mu_vec3 *position = &positions[target->vertices[j]];
            *position = mu_add_scaled(*position, target->positions[j], weight);
        }
    }
    for (size_t vertex = 0; mesh->influence_count > 0 && vertex < mesh->vertex_count; vertex++) {
        mu_matrix blend = {0};
        for (size_t i = vertex * mesh->influence_count; i < (vertex + 1) * mesh->influence_count; i++) {
            mu_matrix_accumulate(&blend, &palette[mesh->entries[i]], mesh->weights[i]);
        }
        positions[vertex] = mu_matrix_point(&blend, positions[vertex]);
    }
}

const mu_vec3 *mu_asset_rest_positions(const muster_asset *asset, mu_arena *arena) {
    const mu_asset_level *level = &asset->levels[0];
    const mu_matrix *models = mu_asset_rest_models(asset, arena);
    mu_matrix *palette = MU_NEW(arena, mu_matrix, level->info.entry_count);
    mu_vec3 *posed = MU_NEW(arena, mu_vec3, level->info.vertex_count);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, level->info.vertex_count);
    if (arena->failed) {
        return NULL;
    }
    (void)muster_model_to_palette(asset, 0, models, palette);
    size_t first = 0;
    for (uint32_t i = 0; i < level->info.mesh_count; i++) {
        const muster_mesh *mesh = &level->meshes[i];
        pose_mesh(asset, mesh, palette, posed);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            positions[first + mu_source_vertex(mesh, vertex)] = posed[vertex];
        }
        first += mesh->vertex_count;
    }
    return positions;
}
