#include "runtime/garment/fitting.h"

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

// For each of the garment's joints, an entry on the body's skeleton. The garment's vertices are in
// the rest pose, so each correction undoes that.
static mu_palette_entry *map_joints(mu_fitting *fitting, mu_matrix *corrections) {
    const muster_asset *garment = fitting->garment.asset;
    const mu_matrix *body_rest = mu_asset_rest_models(fitting->body, &fitting->arena);
    const mu_matrix *garment_rest = mu_asset_rest_models(garment, &fitting->arena);
    mu_palette_entry *entries = MU_NEW(&fitting->arena, mu_palette_entry, garment->info.joint_count);
    for (uint32_t i = 0; !fitting->arena.failed && i < garment->info.joint_count; i++) {
        uint32_t joint = find_joint(fitting->body, body_rest, garment->joints[i].name, &garment_rest[i]);
        uint32_t parent = garment->joints[i].parent;
        if (joint == MUSTER_NONE) {
            entries[i] =
                parent == MUSTER_NONE ? (mu_palette_entry){MUSTER_NONE, MUSTER_NONE} : entries[parent];
            continue;
        }
        mu_matrix at_rest =
            mu_matrix_multiply(&body_rest[joint], &fitting->body->folded_joints[joint].frame_inverse);
        (void)mu_matrix_invert(&at_rest, &corrections[i]);
        entries[i] = (mu_palette_entry){joint, i};
    }
    return entries;
}

// The same mesh, with the morphs that the body has, under the body's numbers.
static muster_mesh map_morphs(mu_fitting *fitting, muster_mesh mesh) {
    muster_morph_target *targets = MU_NEW(&fitting->arena, muster_morph_target, mesh.morph_target_count);
    uint32_t count = 0;
    for (uint32_t i = 0; targets && i < mesh.morph_target_count; i++) {
        targets[count] = mesh.morph_targets[i];
        const char *name = fitting->garment.asset->morphs[targets[count].morph].name;
        // Nameless morphs can only be matched by their order.
        uint32_t morph =
            name[0] ? muster_asset_find(fitting->body, MUSTER_NAME_MORPH, name) : targets[count].morph;
        targets[count].morph = morph;
        count += morph < fitting->body->info.morph_count;
    }
    mesh.morph_targets = targets;
    mesh.morph_target_count = count;
    return mesh;
}

static mu_mesh_set_find_level map_level(mu_fitting *fitting, const mu_asset_level *level,
                                        const mu_palette_entry *by_joint) {
    muster_mesh *meshes = MU_NEW(&fitting->arena, muster_mesh, level->info.mesh_count);
    mu_palette_entry *entries = MU_NEW(&fitting->arena, mu_palette_entry, level->info.entry_count);
    for (uint32_t i = 0; !fitting->arena.failed && i < level->info.mesh_count; i++) {
        meshes[i] = map_morphs(fitting, level->meshes[i]);
    }
    for (uint32_t i = 0; !fitting->arena.failed && i < level->info.entry_count; i++) {
        uint32_t joint = level->entries[i].joint;
        entries[i] = joint == MUSTER_NONE ? (mu_palette_entry){MUSTER_NONE, MUSTER_NONE} : by_joint[joint];
    }
    return (mu_mesh_set_find_level){meshes, level->info.mesh_count, entries, level->info.entry_count};
}

static void free_fitting(void *context) {
    mu_fitting *fitting = context;
    mu_arena arena = fitting->arena; // the fitting lies inside it
    for (uint32_t i = 0; i < MUSTER_MAX_LEVELS; i++) {
        mu_driver_mesh_release(&fitting->drivers[i]);
    }
    mu_kind_drop(fitting->world, fitting->kind);
    mu_arena_clear(&arena);
}

static bool make_forms(mu_fitting *fitting) {
    const mu_garment_asset *garment = &fitting->garment;
    mu_matrix *corrections = MU_NEW(&fitting->arena, mu_matrix, garment->asset->info.joint_count);
    const mu_palette_entry *by_joint = map_joints(fitting, corrections);
    mu_mesh_set_source source = {.level_count = garment->level_count,
                                 .corrections = corrections,
                                 .retired = free_fitting,
                                 .context = fitting};
    for (uint32_t i = 0; !fitting->arena.failed && i < garment->level_count; i++) {
        source.levels[i] = map_level(fitting, &garment->asset->levels[i], by_joint);
        fitting->mesh_count += source.levels[i].mesh_count;
        if (!fitting->under) {
            mu_driver_mesh_init(&fitting->drivers[i], &fitting->arena, fitting->body, &garment->levels[i],
                                mu_world_uses_avx2(fitting->world));
        }
    }
    if (!mu_arena_ok(&fitting->arena, mu_world_error(fitting->world))) {
        return false;
    }
    fitting->look = mu_mesh_set_create(fitting->world, fitting->body_kind, &source);
    return fitting->look != NULL;
}

mu_fitting *mu_fitting_create(muster_world *world, muster_kind kind, muster_kind body_kind,
                              const mu_fitting *under) {
    muster_error *error = mu_world_error(world);
    if (!mu_kind_hold(world, kind)) {
        return NULL;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_fitting *fitting = MU_NEW(&arena, mu_fitting, 1);
    if (!fitting) {
        mu_kind_drop(world, kind);
        mu_fail_memory(error);
        return NULL;
    }
    *fitting = (mu_fitting){.arena = arena,
                            .world = world,
                            .kind = kind,
                            .body_kind = body_kind,
                            .body = muster_get_asset(world, body_kind),
                            .under = under};
    const muster_asset *beneath = under ? under->garment.asset : fitting->body;
    if (!mu_garment_open(muster_get_asset(world, kind), &fitting->garment, error) ||
        !mu_garment_check_body(&fitting->garment, beneath, mu_world_allocator(world), error) ||
        !make_forms(fitting)) {
        free_fitting(fitting);
        return NULL;
    }
    fitting->margin = fitting->garment.header->margin + (under ? under->margin : 0);
    fitting->first_mesh_id = mu_world_new_mesh_ids(world, fitting->mesh_count);
    return fitting;
}

void mu_fitting_release(mu_fitting *fitting) {
    mu_world_retire_mesh_ids(fitting->world, fitting->first_mesh_id, fitting->mesh_count);
    mu_mesh_set_drop(fitting->world, fitting->look);
}
