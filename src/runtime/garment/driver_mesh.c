#include "runtime/garment/driver_mesh.h"

#include "muster/sampler.h"
#include "runtime/garment/section.h"

// Copies the vertices that a binding names out of the body's meshes.
typedef struct driver_builder {
    mu_arena scratch;
    const mu_asset_level *body;
    uint32_t *remap; // by body vertex: its number in the driver, or MUSTER_NONE
    muster_mesh mesh;
} driver_builder;

static void number_vertices(driver_builder *work, const mu_binding *binding) {
    for (uint32_t i = 0; i < mu_binding_block_count(binding); i++) {
        const mu_binding_block *block = &binding->blocks[i];
        for (uint32_t influence = 0; influence < (uint32_t)block->slot_count * MU_BINDING_BLOCK;
             influence++) {
            work->remap[mu_binding_vertex(binding, block, influence / MU_BINDING_BLOCK,
                                          influence % MU_BINDING_BLOCK)] = 1;
        }
    }
    for (uint32_t vertex = 0; vertex < binding->body_vertex_count; vertex++) {
        work->remap[vertex] = work->remap[vertex] ? work->mesh.vertex_count++ : MUSTER_NONE;
    }
}

static void gather_vertices(driver_builder *work) {
    size_t count = work->mesh.vertex_count;
    mu_vec3 *positions = MU_NEW(&work->scratch, mu_vec3, count);
    mu_vec3 *normals = MU_NEW(&work->scratch, mu_vec3, count);
    uint16_t *entries = MU_NEW(&work->scratch, uint16_t, count * MU_MAX_BAKED_INFLUENCES);
    float *weights = MU_NEW(&work->scratch, float, count *MU_MAX_BAKED_INFLUENCES);
    const uint32_t *remap = work->remap;
    for (uint32_t i = 0; !work->scratch.failed && i < work->body->info.mesh_count; i++) {
        const muster_mesh *mesh = &work->body->meshes[i];
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            size_t target = *remap++;
            if (target == MUSTER_NONE) {
                continue;
            }
            positions[target] = mesh->positions[vertex];
            normals[target] = mesh->normals[vertex];
            for (size_t slot = 0; slot < mesh->influence_count; slot++) {
                entries[target * MU_MAX_BAKED_INFLUENCES + slot] =
                    mesh->entries[vertex * mesh->influence_count + slot];
                weights[target * MU_MAX_BAKED_INFLUENCES + slot] =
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

static muster_morph_target gather_target(driver_builder *work, const muster_morph_target *from,
                                         const uint32_t *remap) {
    uint32_t capacity = MU_MIN(from->count, work->mesh.vertex_count);
    uint32_t *vertices = MU_NEW(&work->scratch, uint32_t, capacity);
    mu_vec3 *positions = MU_NEW(&work->scratch, mu_vec3, capacity);
    mu_vec3 *normals = from->normals ? MU_NEW(&work->scratch, mu_vec3, capacity) : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; !work->scratch.failed && i < from->count && count < capacity; i++) {
        if (remap[from->vertices[i]] == MUSTER_NONE) {
            continue;
        }
        if (normals) {
            normals[count] = from->normals[i];
        }
        vertices[count] = remap[from->vertices[i]];
        positions[count++] = from->positions[i];
    }
    return (muster_morph_target){from->morph, count, vertices, positions, normals, NULL};
}

static void gather_targets(driver_builder *work) {
    MU_LIST(muster_morph_target) targets = {0};
    const uint32_t *remap = work->remap;
    for (uint32_t i = 0; i < work->body->info.mesh_count; i++) {
        const muster_mesh *mesh = &work->body->meshes[i];
        for (uint32_t j = 0; j < mesh->morph_target_count; j++) {
            muster_morph_target target = gather_target(work, &mesh->morph_targets[j], remap);
            if (target.count > 0) {
                (void)MU_LIST_PUSH(&work->scratch, &targets, target);
            }
        }
        remap += mesh->vertex_count;
    }
    work->mesh.morph_targets = targets.items;
    work->mesh.morph_target_count = (uint32_t)targets.count;
}

void mu_driver_mesh_init(mu_driver_mesh *driver, mu_arena *arena, const muster_asset *body,
                         const mu_binding *binding, bool use_avx2) {
    driver_builder work = {.scratch = mu_arena_make(&arena->allocator), .body = &body->levels[0]};
    mu_binding on_asset = mu_binding_on_asset(binding, body, &work.scratch);
    *driver = (mu_driver_mesh){.binding = *binding};
    work.remap = MU_NEW(&work.scratch, uint32_t, binding->body_vertex_count);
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
        driver->binding = mu_binding_renumber(&on_asset, work.remap, work.mesh.vertex_count + 1, arena);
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
