// Counts again, from the records themselves, everything that a world keeps a count or a list of.
#include "runtime/world/world.h"

typedef struct validator {
    const muster_world *world;
    muster_error *error;
    uint32_t *kind_refs;   // per kind
    uint32_t **joint_uses; // per skeleton and joint
    uint32_t *skeleton_refs;
    uint32_t *mesh_set_refs; // per mesh set
    uint32_t *class_slots;   // per size class, free or in use
    bool *slot_seen;         // per matrix: a slot starts there
    bool *item_seen;
} validator;

static bool allocate_counts(validator *check, mu_arena *arena) {
    const muster_world *world = check->world;
    check->kind_refs = MU_NEW(arena, uint32_t, world->kinds.records.count);
    check->joint_uses = MU_NEW(arena, uint32_t *, world->skeletons.records.count);
    check->skeleton_refs = MU_NEW(arena, uint32_t, world->skeletons.records.count);
    check->mesh_set_refs = MU_NEW(arena, uint32_t, world->mesh_sets.list.count);
    check->class_slots = MU_NEW(arena, uint32_t, world->palettes.size_classes.count);
    check->slot_seen = MU_NEW(arena, bool, world->palettes.matrices.count);
    check->item_seen = MU_NEW(arena, bool, mu_pool_end(&world->items.pool));
    for (uint32_t i = 0; !arena->failed && i < world->skeletons.records.count; i++) {
        const muster_asset *clip_set = mu_skeleton_at(world, i)->clip_set;
        check->joint_uses[i] = MU_NEW(arena, uint32_t, clip_set ? clip_set->info.joint_count : 0);
    }
    return mu_arena_ok(arena, check->error);
}

static bool check_pools(const muster_world *world, muster_error *error) {
    MU_VALIDATE(error, world->stage == MU_STAGE_IDLE || world->stage == MU_STAGE_AWAITING_COMMIT);
    MU_VALIDATE(error, mu_pool_validate(&world->kinds.pool));
    MU_VALIDATE(error, mu_pool_validate(&world->characters.pool));
    MU_VALIDATE(error, mu_pool_validate(&world->skeletons.pool));
    MU_VALIDATE(error, mu_pool_validate(&world->items.pool));
    return true;
}

// NULL unless the set and its kind both exist.
static const mu_mesh_set *find_mesh_set(const muster_world *world, uint32_t index) {
    const mu_mesh_set *mesh_set =
        index < world->mesh_sets.list.count ? world->mesh_sets.list.items[index] : NULL;
    return mesh_set && mu_pool_in_use(&world->kinds.pool, mesh_set->kind) ? mesh_set : NULL;
}

static bool claim_slot(const validator *check, uint32_t size_class, uint32_t slot) {
    const mu_palette_allocator *palettes = &check->world->palettes;
    uint32_t size = palettes->size_classes.items[size_class].size;
    MU_VALIDATE(check->error,
                slot > 0 && slot + (size_t)(MU_PAGE_SLOTS + 1) * size <= palettes->matrices.count);
    MU_VALIDATE(check->error, size % MU_PALETTE_RUN != 0 || slot % MU_PALETTE_RUN == 0);
    MU_VALIDATE(check->error, !check->slot_seen[slot]);
    check->slot_seen[slot] = true;
    check->class_slots[size_class]++;
    return true;
}

// One depth-first list, which belongs to a character or, with MUSTER_NONE, to none.
static bool check_item_list(const validator *check, uint32_t first, uint32_t character) {
    const muster_world *world = check->world;
    for (uint32_t i = first; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        MU_VALIDATE(check->error, mu_pool_in_use(&world->items.pool, i) && !check->item_seen[i]);
        const mu_item_link *link = mu_item_link_at(world, i);
        const mu_mesh_set *mesh_set = find_mesh_set(world, mu_item_at(world, i)->mesh_set);
        MU_VALIDATE(check->error, mesh_set && link->character == character);
        if (link->parent != MUSTER_NONE) {
            MU_VALIDATE(check->error,
                        mu_pool_in_use(&world->items.pool, link->parent) && check->item_seen[link->parent]);
            MU_VALIDATE(check->error, link->depth == mu_item_link_at(world, link->parent)->depth + 1);
        } else if (character != MUSTER_NONE && mu_character_at(world, character)->state.holds_dropped_item) {
            MU_VALIDATE(check->error, i == first && link->depth == 0 && link->socket == MUSTER_NONE);
        } else if (character != MUSTER_NONE) {
            const mu_mesh_set *owner = mu_mesh_set_of(world, mu_character_at(world, character));
            MU_VALIDATE(check->error, link->depth == 0 && link->socket < owner->asset->info.socket_count);
            uint32_t joint = owner->asset->sockets[link->socket].joint;
            if (joint != MUSTER_NONE) {
                check->joint_uses[mu_kind_at(world, owner->kind)->skeleton][joint]++;
            }
        }
        check->item_seen[i] = true;
        check->kind_refs[mesh_set->kind]++;
    }
    return true;
}

static bool check_ride(const validator *check, uint32_t index, const mu_ride *ride) {
    const muster_world *world = check->world;
    MU_VALIDATE(check->error,
                mu_pool_in_use(&world->characters.pool, ride->carrier) && mu_extras_at(world, ride->carrier));
    MU_VALIDATE(check->error, ride->socket < mu_asset_of(world, ride->carrier)->info.socket_count);
    MU_VALIDATE(check->error, ride->depth == mu_rider_depth(world, ride->carrier) + 1 &&
                                  ride->depth <= MUSTER_MAX_RIDER_DEPTH);
    uint32_t listed = mu_extras_at(world, ride->carrier)->first_rider;
    while (listed != MUSTER_NONE && listed != index) {
        listed = mu_extras_at(world, listed)->ride->next_rider;
    }
    MU_VALIDATE(check->error, listed == index);
    return true;
}

static bool check_extras(const validator *check, uint32_t index) {
    const muster_world *world = check->world;
    mu_character_state state = mu_character_at(world, index)->state;
    const mu_extras none = {0};
    const mu_extras *extras = mu_extras_at(world, index) ? mu_extras_at(world, index) : &none;
    MU_VALIDATE(check->error, !state.has_joint_overrides || extras->joint_overrides);
    MU_VALIDATE(check->error, !state.has_ik || extras->ik);
    MU_VALIDATE(check->error, state.has_morph_overrides == (extras->morph_overrides != NULL));
    MU_VALIDATE(check->error,
                state.has_inertia == (extras->inertia != NULL) && state.rides == (extras->ride != NULL));
    MU_VALIDATE(check->error,
                state.root_motion == MUSTER_ROOT_MOTION_IGNORE || mu_block_of(world, index)->root_states);
    return !extras->ride || check_ride(check, index, extras->ride);
}

static bool check_animators(const validator *check, uint32_t index) {
    size_t size = mu_block_of(check->world, index)->animator_size;
    mu_animator animator = mu_animator_at(check->world, index);
    mu_animator shown = mu_shown_animator(check->world, index);
    MU_VALIDATE(check->error, mu_animator_is_valid(&animator, size) && mu_animator_is_valid(&shown, size));
    return true;
}

static bool is_valid_detail(mu_detail detail, const muster_asset *asset) {
    return detail.level <= detail.shadow_level && detail.shadow_level < asset->info.level_count;
}

static bool check_cursor(const validator *check, uint32_t index, const mu_mesh_set *mesh_set) {
    uint32_t table = mu_cursor_at(check->world, index)->table;
    MU_VALIDATE(check->error, mu_pool_in_use(&check->world->sharing.tables.pool, table) &&
                                  mu_table_at(check->world, table)->key.mesh_set == mesh_set->pose_source);
    return true;
}

static bool check_character(const validator *check, uint32_t index) {
    const mu_character *character = mu_character_at(check->world, index);
    MU_VALIDATE(check->error,
                character->state.alive == mu_pool_in_use(&check->world->characters.pool, index));
    if (!character->state.alive) {
        return true;
    }
    const mu_mesh_set *mesh_set = find_mesh_set(check->world, character->mesh_set);
    MU_VALIDATE(check->error, mesh_set && is_valid_detail(character->wanted, mesh_set->asset) &&
                                  is_valid_detail(character->slots, mesh_set->asset));
    MU_VALIDATE(check->error, character->palette != MUSTER_NONE || !character->results.drawn ||
                                  character->slots.shares_pose);
    MU_VALIDATE(check->error, !character->state.holds_dropped_item || character->first_item != MUSTER_NONE);
    check->mesh_set_refs[mesh_set->index]++;
    check->kind_refs[mesh_set->kind]++;
    bool has_slot = character->palette != MUSTER_NONE && mu_slot_size(mesh_set, character->slots) > 0;
    return (!has_slot || claim_slot(check, mu_slot_class(mesh_set, character->slots), character->palette)) &&
           (!mu_has_shared_pose(character) || check_cursor(check, index, mesh_set)) &&
           check_extras(check, index) && check_animators(check, index) &&
           check_item_list(check, character->first_item, index);
}

static bool check_characters_and_items(const validator *check) {
    const muster_world *world = check->world;
    bool valid = true;
    for (uint32_t i = 0; valid && i < mu_pool_end(&world->characters.pool); i++) {
        valid = check_character(check, i);
    }
    for (uint32_t i = 0; valid && i < mu_pool_end(&world->items.pool); i++) {
        const mu_item_link *link = mu_item_link_at(world, i);
        bool is_detached = mu_pool_in_use(&world->items.pool, i) && link->character == MUSTER_NONE &&
                           link->parent == MUSTER_NONE;
        valid = !is_detached || check_item_list(check, i, MUSTER_NONE);
    }
    for (uint32_t i = 0; valid && i < mu_pool_end(&world->items.pool); i++) {
        MU_VALIDATE(check->error, check->item_seen[i] == mu_pool_in_use(&world->items.pool, i));
    }
    return valid;
}

static bool check_mesh_sets(const validator *check) {
    const muster_world *world = check->world;
    for (uint32_t i = 0; i < world->mesh_sets.list.count; i++) {
        const mu_mesh_set *mesh_set = world->mesh_sets.list.items[i];
        MU_VALIDATE(check->error, mesh_set ? find_mesh_set(world, i) && mesh_set->index == i
                                           : i >= world->mesh_sets.first_free);
        if (mesh_set && mesh_set->base) {
            check->mesh_set_refs[mesh_set->base->index]++;
            check->mesh_set_refs[mesh_set->overlay->index]++;
        }
    }
    for (uint32_t i = 0; i < world->mesh_sets.list.count; i++) {
        const mu_mesh_set *mesh_set = world->mesh_sets.list.items[i];
        if (!mesh_set) {
            continue;
        }
        bool is_own = mesh_set == mu_kind_at(world, mesh_set->kind)->mesh_set;
        bool is_a_modules = !is_own && !mesh_set->base; // which may or may not still refer to it
        uint32_t unaccounted = mesh_set->ref_count - check->mesh_set_refs[i] - is_own;
        MU_VALIDATE(check->error, unaccounted <= (uint32_t)is_a_modules);
        check->kind_refs[mesh_set->kind] += is_a_modules;
    }
    return true;
}

// Modules and jobs have references of their own, so with those the count is only a lower bound.
static bool check_kinds(const validator *check) {
    const muster_world *world = check->world;
    bool is_exact = !world->background;
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        is_exact &= !world->modules[i].state;
    }
    for (uint32_t i = 0; i < world->kinds.records.count; i++) {
        const mu_kind *kind = mu_kind_at(world, i);
        uint32_t refs = check->kind_refs[i] + (kind->prepare_count > 0);
        MU_VALIDATE(check->error, (kind->asset != NULL) == mu_pool_in_use(&world->kinds.pool, i) &&
                                      (kind->asset != NULL) == (kind->ref_count > 0));
        MU_VALIDATE(check->error, is_exact ? kind->ref_count == refs : kind->ref_count >= refs);
        if (kind->asset) {
            MU_VALIDATE(check->error, mu_skeleton_find(world, kind->asset->clip_set) == kind->skeleton);
            check->skeleton_refs[kind->skeleton]++;
        }
    }
    return true;
}

static bool check_skeletons(const validator *check) {
    for (uint32_t i = 0; i < check->world->skeletons.records.count; i++) {
        const mu_skeleton *skeleton = mu_skeleton_at(check->world, i);
        MU_VALIDATE(check->error, skeleton->ref_count == check->skeleton_refs[i]);
        for (uint32_t joint = 0; skeleton->clip_set && joint < skeleton->clip_set->info.joint_count;
             joint++) {
            MU_VALIDATE(check->error, skeleton->joint_uses[joint] == check->joint_uses[i][joint]);
        }
    }
    return true;
}

static bool check_palettes(const validator *check) {
    for (uint32_t i = 0; i < check->world->palettes.size_classes.count; i++) {
        const mu_size_class *slots = &check->world->palettes.size_classes.items[i];
        for (size_t j = 0; j < slots->free.count; j++) {
            if (!claim_slot(check, i, slots->free.items[j])) {
                return false;
            }
        }
        MU_VALIDATE(check->error, check->class_slots[i] == slots->total);
    }
    return true;
}

static bool check_pose_tables(const muster_world *world, muster_error *error) {
    const mu_pose_tables *tables = &world->sharing.tables;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < mu_pool_end(&tables->pool); i++) {
        mu_pose_table bare = *mu_table_at(world, i);
        if (mu_pool_in_use(&tables->pool, i)) {
            MU_VALIDATE(error,
                        find_mesh_set(world, bare.key.mesh_set) && mu_pose_table_find(world, &bare.key) == i);
            bare.levels = 0;
            bytes += sizeof bare + mu_pose_table_growth(world, &bare, mu_table_at(world, i)->levels);
        }
    }
    MU_VALIDATE(error, tables->bytes == bytes && bytes <= world->sharing.max_bytes);
    return true;
}

static bool check_frame(const muster_frame *frame, muster_error *error) {
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = &frame->batches[i];
        MU_VALIDATE(error, batch->first_instance + batch->instance_count <= frame->instance_count);
        MU_VALIDATE(error, i == 0 || batch[-1].view <= batch->view);
    }
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        const muster_instance *instance = &frame->instances[i];
        MU_VALIDATE(error, MU_MAX(instance->palette, instance->previous_palette) < frame->palette_count);
    }
    for (uint32_t i = 0; i < frame->changed_count; i++) {
        MU_VALIDATE(error, frame->changed[i].first + frame->changed[i].count <= frame->palette_count);
    }
    return true;
}

bool mu_world_validate(const muster_world *world, muster_error *error) {
    mu_arena arena = {0};
    validator check = {.world = world, .error = error};
    bool valid = check_pools(world, error) && allocate_counts(&check, &arena) &&
                 check_characters_and_items(&check) && check_mesh_sets(&check) && check_kinds(&check) &&
                 check_skeletons(&check) && check_palettes(&check) && check_pose_tables(world, error) &&
                 check_frame(&world->output.frame, error);
    for (const mu_module *module = world->modules; valid && module < world->modules + MU_MODULE_COUNT;
         module++) {
        valid = !module->validate || module->validate(module->state, error);
    }
    mu_arena_clear(&arena);
    return valid;
}
