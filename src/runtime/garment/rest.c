#include "runtime/garment/rest.h"

#include "muster/sampler.h"
#include "muster/skinning.h"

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

// The portable kernel, so that the result does not depend on the processor.
static void skin_mesh(const muster_mesh *mesh, const mu_matrix *palette, const float *morph_weights,
                      mu_arena *arena, mu_vec3 *positions) {
    muster_skinner_options options = {
        .size = sizeof options, .allocator = arena->allocator, .portable_kernel = true};
    muster_skinner *skinner = muster_skinner_create(mesh, &options, NULL);
    if (skinner) {
        muster_skin(skinner, palette, morph_weights, positions, NULL, NULL);
    }
    arena->failed |= !skinner;
    muster_skinner_destroy(skinner);
}

const mu_vec3 *mu_asset_rest_positions(const muster_asset *asset, mu_arena *arena) {
    const mu_asset_level *level = &asset->levels[0];
    const mu_matrix *models = mu_asset_rest_models(asset, arena);
    mu_matrix *palette = MU_NEW(arena, mu_matrix, level->info.entry_count);
    float *morph_weights = MU_NEW(arena, float, asset->info.morph_count);
    mu_vec3 *posed = MU_NEW(arena, mu_vec3, level->info.vertex_count);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, level->info.vertex_count);
    if (arena->failed) {
        return NULL;
    }
    (void)muster_sample(asset, MUSTER_REST_POSE, 0, NULL, morph_weights);
    (void)muster_model_to_palette(asset, 0, models, palette);
    uint32_t first = 0;
    for (uint32_t i = 0; i < level->info.mesh_count; i++) {
        const muster_mesh *mesh = &level->meshes[i];
        skin_mesh(mesh, palette, morph_weights, arena, posed);
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            positions[mu_model_vertex(asset, mesh, first, vertex)] = posed[vertex];
        }
        first += mesh->vertex_count;
    }
    return positions;
}
