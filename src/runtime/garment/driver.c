#include "runtime/garment/driver.h"

#include "muster/sampler.h"
#include "runtime/garment/section.h"

// Copies the vertices that a binding names out of the body's meshes.
typedef struct gathering {
    mu_arena scratch;
    const mu_asset_level *body;
    uint32_t *places; // by body vertex: its number in the driver, or MUSTER_NONE
    muster_mesh mesh;
} gathering;

static void number_vertices(gathering *work, const mu_binding *binding) {
    for (uint32_t i = 0; i < mu_binding_block_count(binding); i++) {
        const mu_binding_block *block = &binding->blocks[i];
        for (uint32_t tie = 0; tie < (uint32_t)block->slot_count * MU_BINDING_BLOCK; tie++) {
            work->places[mu_binding_vertex(binding, block, tie / MU_BINDING_BLOCK, tie % MU_BINDING_BLOCK)] =
                1;
        }
    }
    for (uint32_t vertex = 0; vertex < binding->body_vertex_count; vertex++) {
        work->places[vertex] = work->places[vertex] ? work->mesh.vertex_count++ : MUSTER_NONE;
    }
}

static void gather_vertices(gathering *work) {
    size_t count = work->mesh.vertex_count;
    mu_vec3 *positions = MU_NEW(&work->scratch, mu_vec3, count);
    mu_vec3 *normals = MU_NEW(&work->scratch, mu_vec3, count);
    uint16_t *entries = MU_NEW(&work->scratch, uint16_t, count * MU_MAX_BAKED_INFLUENCES);
    float *weights = MU_NEW(&work->scratch, float, count *MU_MAX_BAKED_INFLUENCES);
    const uint32_t *places = work->places;
    for (uint32_t i = 0; !work->scratch.failed && i < work->body->info.mesh_count; i++) {
        const muster_mesh *mesh = &work->body->meshes[i];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            size_t place = *places++;
            if (place == MUSTER_NONE) {
                continue;
            }
            positions[place] = mesh->positions[vertex];
            normals[place] = mesh->normals[vertex];
            for (size_t slot = 0; slot < mesh->influence_count; slot++) {
                entries[place * MU_MAX_BAKED_INFLUENCES + slot] =
                    mesh->entries[vertex * mesh->influence_count + slot];
                weights[place * MU_MAX_BAKED_INFLUENCES + slot] =
                    mesh->weights[vertex * mesh->influence_count + slot];
            }
        }
    }
    work->mesh.positions = positions;
    work->mesh.normals = normals;
    work->mesh.influence_count = work->body->info.entry_count ? MU_MAX_BAKED_INFLUENCES : 0;
    work->mesh.entries = entries;
    work->mesh.weights = weights;
}

static muster_morph_target gather_target(gathering *work, const muster_morph_target *from,
                                         const uint32_t *places) {
    uint32_t room = MU_MIN(from->count, work->mesh.vertex_count);
    uint32_t *vertices = MU_NEW(&work->scratch, uint32_t, room);
    mu_vec3 *positions = MU_NEW(&work->scratch, mu_vec3, room);
    mu_vec3 *normals = from->normals ? MU_NEW(&work->scratch, mu_vec3, room) : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; !work->scratch.failed && i < from->count && count < room; i++) {
        if (places[from->vertices[i]] == MUSTER_NONE) {
            continue;
        }
        if (normals) {
            normals[count] = from->normals[i];
        }
        vertices[count] = places[from->vertices[i]];
        positions[count++] = from->positions[i];
    }
    return (muster_morph_target){from->morph, count, vertices, positions, normals, NULL};
}

static void gather_targets(gathering *work) {
    MU_LIST(muster_morph_target) targets = {0};
    const uint32_t *places = work->places;
    for (uint32_t i = 0; i < work->body->info.mesh_count; i++) {
        const muster_mesh *mesh = &work->body->meshes[i];
        for (uint32_t j = 0; j < mesh->morph_target_count; j++) {
            muster_morph_target target = gather_target(work, &mesh->morph_targets[j], places);
            if (target.count > 0) {
                (void)MU_LIST_PUSH(&work->scratch, &targets, target);
            }
        }
        places += mesh->vertex_count;
    }
    work->mesh.morph_targets = targets.items;
    work->mesh.morph_target_count = (uint32_t)targets.count;
}

void mu_driver_mesh_init(mu_driver_mesh *driver, mu_arena *arena, const muster_asset *body,
                         const mu_binding *binding, bool use_avx2) {
    gathering work = {.scratch = mu_arena_make(&arena->allocator), .body = &body->levels[0]};
    mu_binding on_asset = mu_binding_on_asset(binding, body, &work.scratch);
    *driver = (mu_driver_mesh){.binding = *binding};
    work.places = MU_NEW(&work.scratch, uint32_t, binding->body_vertex_count);
    if (!work.scratch.failed) {
        number_vertices(&work, &on_asset);
        gather_vertices(&work);
        gather_targets(&work);
    }
    muster_skinner_options options;
    muster_skinner_options_init(&options, sizeof options);
    options.allocator = arena->allocator;
    options.portable_kernel = !use_avx2;
    driver->skinner = work.scratch.failed ? NULL : muster_skinner_create(&work.mesh, &options, NULL);
    if (driver->skinner) {
        driver->binding = mu_binding_renumber(&on_asset, work.places, work.mesh.vertex_count + 1, arena);
    }
    arena->failed |= !driver->skinner || work.scratch.failed;
    mu_arena_clear(&work.scratch);
}

void mu_driver_mesh_release(mu_driver_mesh *driver) {
    muster_skinner_destroy(driver->skinner);
}

void mu_driver_pose_init(mu_driver_pose *pose, mu_arena *arena, const muster_asset *body) {
    pose->body = body;
    pose->models = MU_NEW(arena, mu_matrix, body->info.joint_count);
    pose->palette = MU_NEW(arena, mu_matrix, body->levels[0].info.entry_count);
    pose->morph_weights = MU_NEW(arena, float, body->info.morph_count);
}

void mu_driver_mesh_skin(const mu_driver_mesh *driver, const mu_driver_pose *pose, mu_vec3 *positions,
                         mu_vec3 *normals) {
    (void)muster_model_to_palette(pose->body, 0, pose->models, pose->palette);
    muster_skin(driver->skinner, pose->palette, pose->morph_weights, positions, normals, NULL);
}
