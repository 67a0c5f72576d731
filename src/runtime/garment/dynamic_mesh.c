#include "runtime/garment/dynamic_mesh.h"

#include "runtime/asset/asset.h"

void mu_dynamic_mesh_init(mu_dynamic_mesh *dynamic, mu_arena *arena, const mu_garment_asset *garment) {
    size_t vertex_count = 0;
    size_t mesh_count = 0;
    bool has_tangents = false;
    for (uint32_t i = 0; i < garment->level_count; i++) {
        const mu_asset_level *level = &garment->asset->levels[i];
        vertex_count = MU_MAX(vertex_count, level->info.vertex_count);
        mesh_count = MU_MAX(mesh_count, level->info.mesh_count);
        for (uint32_t mesh = 0; mesh < level->info.mesh_count; mesh++) {
            has_tangents |= level->meshes[mesh].tangents != NULL;
        }
    }
    *dynamic = (mu_dynamic_mesh){
        .garment = garment,
        .positions = MU_NEW(arena, mu_vec3, vertex_count),
        .previous_positions = MU_NEW(arena, mu_vec3, vertex_count),
        .normals = MU_NEW(arena, mu_vec3, vertex_count),
        .tangents = has_tangents ? MU_NEW(arena, float, 4 * vertex_count) : NULL,
        .meshes = MU_NEW(arena, muster_dynamic_vertices, mesh_count),
        .level = MUSTER_NONE,
    };
}

static void update_mesh_pointers(mu_dynamic_mesh *dynamic, const mu_vec3 *previous) {
    const mu_asset_level *level = &dynamic->garment->asset->levels[dynamic->level];
    size_t first = 0;
    for (uint32_t i = 0; i < level->info.mesh_count; i++) {
        dynamic->meshes[i] = (muster_dynamic_vertices){
            .positions = dynamic->positions + first,
            .previous_positions = previous + first,
            .normals = dynamic->normals + first,
            .tangents = level->meshes[i].tangents ? dynamic->tangents + 4 * first : NULL,
        };
        first += level->meshes[i].vertex_count;
    }
}

void mu_dynamic_mesh_follow(mu_dynamic_mesh *dynamic, uint32_t level, mu_follow pass, mu_tasks *tasks,
                            bool use_avx2) {
    bool moves = dynamic->continuous && level == dynamic->level;
    mu_vec3 *spare = dynamic->previous_positions;
    dynamic->previous_positions = dynamic->positions;
    dynamic->positions = spare;
    dynamic->level = level;
    dynamic->continuous = true;
    pass.positions = dynamic->positions;
    pass.normals = dynamic->normals;
    pass.tangents = dynamic->tangents;
    mu_follow_run(&pass, tasks, use_avx2);
    update_mesh_pointers(dynamic, moves ? dynamic->previous_positions : dynamic->positions);
}

void mu_dynamic_mesh_hold(mu_dynamic_mesh *dynamic) {
    update_mesh_pointers(dynamic, dynamic->positions);
}

void mu_garment_own_weights(const mu_garment_asset *garment, const float *all, float *own) {
    for (uint32_t i = 0; i < garment->header->morph_count; i++) {
        uint32_t morph = garment->own_morphs[i];
        own[i] = all ? all[morph] : garment->asset->morphs[morph].rest_weight;
    }
}
