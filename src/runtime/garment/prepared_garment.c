#include "runtime/garment/prepared_garment.h"

#include "muster/sampler.h"
#include "runtime/garment/rest.h"

#include <string.h>

// Names may repeat, so of those that match, the one nearest at rest wins.
static uint32_t find_joint(const muster_asset *body, const mu_matrix *body_rest, const char *name,
                           const mu_matrix *rest) {
    uint32_t best = MUSTER_NONE;
    float least = INFINITY;
    for (uint32_t joint = 0; joint < body->info.joint_count; joint++) {
        if (strcmp(body->joints[joint].name, name) != 0) {
            continue;
        }
        float distance = 0;
        for (int column = 0; column < 4; column++) {
            distance +=
                mu_distance(mu_matrix_column(&body_rest[joint], column), mu_matrix_column(rest, column));
        }
        if (distance < least) {
            best = joint;
            least = distance;
        }
    }
    return best;
}

// A garment that was modelled over a bind pose has its vertices there, and its own palette brings them to
// rest.
static void bring_to_rest(const muster_asset *garment, const mu_matrix *models, mu_arena *arena,
                          mu_matrix *corrections) {
    bool *done = MU_NEW(arena, bool, garment->info.joint_count);
    for (uint32_t index = 0; index < garment->info.level_count; index++) {
        const mu_asset_level *level = &garment->levels[index];
        mu_matrix *palette = MU_NEW(arena, mu_matrix, level->info.entry_count);
        if (arena->failed) {
            return;
        }
        (void)muster_model_to_palette(garment, index, models, palette);
        for (uint32_t i = 0; i < level->info.entry_count; i++) {
            uint32_t joint = level->entries[i].joint;
            if (joint != MUSTER_NONE && !done[joint]) {
                corrections[joint] = mu_matrix_multiply(&corrections[joint], &palette[i]);
                done[joint] = true;
            }
        }
        mu_arena_release(arena, palette);
    }
}

// For each of the garment's joints, an entry on the body's skeleton. Each correction undoes the body's rest
// pose.
static mu_palette_entry *map_joints(mu_prepared_garment *prepared, mu_matrix *corrections) {
    const muster_asset *garment = prepared->garment.asset;
    const mu_matrix *body_rest = mu_asset_rest_models(prepared->body, &prepared->arena);
    const mu_matrix *garment_rest = mu_asset_rest_models(garment, &prepared->arena);
    mu_palette_entry *entries = MU_NEW(&prepared->arena, mu_palette_entry, garment->info.joint_count);
    for (uint32_t i = 0; !prepared->arena.failed && i < garment->info.joint_count; i++) {
        uint32_t joint = find_joint(prepared->body, body_rest, garment->joints[i].name, &garment_rest[i]);
        uint32_t parent = garment->joints[i].parent;
        if (joint == MUSTER_NONE) {
            entries[i] =
                parent == MUSTER_NONE ? (mu_palette_entry){MUSTER_NONE, MUSTER_NONE} : entries[parent];
            continue;
        }
        mu_matrix at_rest =
            mu_matrix_multiply(&body_rest[joint], &prepared->body->folded_joints[joint].frame_inverse);
        (void)mu_matrix_invert(&at_rest, &corrections[i]);
        entries[i] = (mu_palette_entry){joint, i};
    }
    bring_to_rest(garment, garment_rest, &prepared->arena, corrections);
    return entries;
}

// The same mesh, with the morphs that the body has, under the body's numbers.
static muster_mesh map_morphs(mu_prepared_garment *prepared, muster_mesh mesh) {
    muster_morph_target *targets = MU_NEW(&prepared->arena, muster_morph_target, mesh.morph_target_count);
    uint32_t count = 0;
    for (uint32_t i = 0; targets && i < mesh.morph_target_count; i++) {
        targets[count] = mesh.morph_targets[i];
        const char *name = prepared->garment.asset->morphs[targets[count].morph].name;
        // Nameless morphs can only be matched by their order.
        uint32_t morph =
            name[0] ? muster_asset_find(prepared->body, MUSTER_NAME_MORPH, name) : targets[count].morph;
        targets[count].morph = morph;
        count += morph < prepared->body->info.morph_count;
    }
    mesh.morph_targets = targets;
    mesh.morph_target_count = count;
    return mesh;
}

static mu_mesh_set_source_level map_level(mu_prepared_garment *prepared, const mu_asset_level *level,
                                          const mu_palette_entry *by_joint) {
    muster_mesh *meshes = MU_NEW(&prepared->arena, muster_mesh, level->info.mesh_count);
    mu_palette_entry *entries = MU_NEW(&prepared->arena, mu_palette_entry, level->info.entry_count);
    for (uint32_t i = 0; !prepared->arena.failed && i < level->info.mesh_count; i++) {
        meshes[i] = map_morphs(prepared, level->meshes[i]);
    }
    for (uint32_t i = 0; !prepared->arena.failed && i < level->info.entry_count; i++) {
        uint32_t joint = level->entries[i].joint;
        entries[i] = joint == MUSTER_NONE ? (mu_palette_entry){MUSTER_NONE, MUSTER_NONE} : by_joint[joint];
    }
    return (mu_mesh_set_source_level){meshes, level->info.mesh_count, entries, level->info.entry_count};
}

static void free_prepared(void *context) {
    mu_prepared_garment *prepared = context;
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        mu_driver_mesh_release(&prepared->drivers[i]);
    }
    mu_kind_unref(prepared->world, prepared->kind);
    mu_arena_clear(&prepared->arena);
}

static bool make_forms(mu_prepared_garment *prepared) {
    const mu_garment_asset *garment = &prepared->garment;
    mu_matrix *corrections = MU_NEW(&prepared->arena, mu_matrix, garment->asset->info.joint_count);
    const mu_palette_entry *by_joint = map_joints(prepared, corrections);
    mu_mesh_set_source source = {.level_count = garment->level_count,
                                 .corrections = corrections,
                                 .retired = free_prepared,
                                 .context = prepared};
    for (uint32_t i = 0; !prepared->arena.failed && i < garment->level_count; i++) {
        source.levels[i] = map_level(prepared, &garment->asset->levels[i], by_joint);
        prepared->mesh_count += source.levels[i].mesh_count;
        if (!prepared->under) {
            mu_driver_mesh_init(&prepared->drivers[i], &prepared->arena, prepared->body, &garment->levels[i],
                                mu_world_uses_avx2(prepared->world));
        }
    }
    if (!mu_arena_ok(&prepared->arena, mu_world_error(prepared->world))) {
        return false;
    }
    prepared->mesh_set = mu_mesh_set_create(prepared->world, prepared->body_kind, &source);
    return prepared->mesh_set != NULL;
}

mu_prepared_garment *mu_prepared_garment_create(muster_world *world, muster_kind kind, muster_kind body_kind,
                                                const mu_prepared_garment *under) {
    muster_error *error = mu_world_error(world);
    if (!mu_kind_ref(world, kind)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_prepared_garment *prepared = MU_NEW(&arena, mu_prepared_garment, 1);
    if (!prepared) {
        mu_kind_unref(world, kind);
        mu_fail_memory(error);
        return NULL;
    }
    *prepared = (mu_prepared_garment){.arena = arena,
                                      .world = world,
                                      .kind = kind,
                                      .body_kind = body_kind,
                                      .body = muster_get_asset(world, body_kind),
                                      .under = under};
    const muster_asset *beneath = under ? under->garment.asset : prepared->body;
    if (!mu_garment_open(muster_get_asset(world, kind), &prepared->garment, error) ||
        !mu_garment_check_body(&prepared->garment, beneath, mu_world_allocator(world), error) ||
        !make_forms(prepared)) {
        free_prepared(prepared);
        return NULL;
    }
    prepared->margin = prepared->garment.header->margin + (under ? under->margin : 0);
    prepared->first_mesh_id = mu_world_new_mesh_ids(world, prepared->mesh_count);
    return prepared;
}

void mu_prepared_garment_release(mu_prepared_garment *prepared) {
    mu_world_retire_mesh_ids(prepared->world, prepared->first_mesh_id, prepared->mesh_count);
    mu_mesh_set_unref(prepared->world, prepared->mesh_set);
}
