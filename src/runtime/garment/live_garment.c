#include "runtime/garment/live_garment.h"

static uint32_t largest_driver(const mu_prepared_garment *prepared) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < prepared->garment.level_count; i++) {
        count = MU_MAX(count, prepared->drivers[i].binding.body_vertex_count);
    }
    return count;
}

mu_live_garment *mu_live_garment_create(muster_world *world, muster_character character,
                                        const mu_live_layer *layers, uint32_t count) {
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_live_garment *live = MU_NEW(&arena, mu_live_garment, 1);
    for (uint32_t i = 0; live && i < count; i++) {
        uint32_t vertex_count = i == 0 ? largest_driver(layers[0].prepared)
                                       : layers[i - 1].prepared->garment.levels[0].vertex_count;
        live->layers[i] = layers[i];
        live->layers[i].positions = MU_NEW(&arena, mu_vec3, vertex_count);
        live->layers[i].normals = MU_NEW(&arena, mu_vec3, vertex_count);
    }
    if (live) {
        mu_driver_pose_init(&live->pose, &arena, layers[0].prepared->body);
        mu_dynamic_mesh_init(&live->dynamic, &arena, &layers[count - 1].prepared->garment);
    }
    if (!live || arena.failed) {
        mu_fail_memory(mu_world_error(world));
        mu_arena_clear(&arena);
        return NULL;
    }
    live->arena = arena;
    live->character = character;
    live->layer_count = count;
    return live;
}

void mu_live_garment_destroy(mu_live_garment *live) {
    mu_arena_clear(&live->arena);
}

static void follow_layers(mu_live_garment *live, const muster_world *world, uint32_t level, mu_tasks *tasks) {
    const mu_live_layer *top = &live->layers[live->layer_count - 1];
    const mu_driver_mesh *driver = &live->layers[0].prepared->drivers[live->layer_count == 1 ? level : 0];
    bool use_avx2 = mu_world_uses_avx2(world);
    mu_character_model_pose(world, live->character, live->pose.models);
    mu_character_morph_weights(world, live->character, live->pose.morph_weights);
    mu_driver_mesh_skin(driver, &live->pose, live->layers[0].positions, live->layers[0].normals);
    for (const mu_live_layer *layer = live->layers; layer <= top; layer++) {
        const mu_binding *own = &layer->prepared->garment.levels[layer == top ? level : 0];
        mu_follow pass = mu_follow_packed(layer == live->layers ? &driver->binding : own, layer->positions,
                                          layer->normals, NULL, NULL);
        pass.morph_weights = layer->morph_weights;
        if (layer == top) {
            mu_dynamic_mesh_follow(&live->dynamic, level, pass, tasks, use_avx2);
        } else {
            pass.positions = layer[1].positions;
            pass.normals = layer[1].normals;
            mu_follow_run(&pass, tasks, use_avx2);
        }
    }
}

void mu_live_garment_update(mu_live_garment *live, const muster_world *world, mu_tasks *tasks) {
    mu_character_frame frame = mu_character_get_frame(world, live->character);
    mu_dynamic_mesh *dynamic = &live->dynamic;
    uint32_t level = MU_MIN(frame.level, dynamic->garment->level_count - 1);
    dynamic->continuous &= frame.drawn && frame.continuous;
    if (!frame.drawn) {
        return;
    }
    if (frame.pose_changed || live->stale || !dynamic->continuous || level != dynamic->level) {
        follow_layers(live, world, level, tasks);
        live->stale = false;
    } else {
        mu_dynamic_mesh_hold(dynamic);
    }
}

bool mu_live_garment_draw(const mu_live_garment *live, muster_world *world) {
    if (!mu_character_get_frame(world, live->character).drawn) {
        return true;
    }
    const mu_prepared_garment *prepared = live->layers[live->layer_count - 1].prepared;
    const mu_asset_level *level = prepared->garment.asset->levels;
    uint64_t mesh_id = prepared->first_mesh_id;
    for (uint32_t i = 0; i < live->dynamic.level; i++, level++) {
        mesh_id += level->info.mesh_count;
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < level->info.mesh_count; i++) {
        ok = mu_world_draw_dynamic(world, live->character, &level->meshes[i], mesh_id + i,
                                   &live->dynamic.meshes[i]);
    }
    return ok;
}
