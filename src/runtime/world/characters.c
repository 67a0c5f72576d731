// Characters' life cycle and transforms.
#include "base/sized.h"
#include "runtime/world/world.h"

#define MIN_ROTATION_LENGTH_SQUARED 1e-12F // a shorter quaternion's direction is rounding error
#define UNIT_TOLERANCE 1e-6F // of the squared length: normalising would only change the host's last bits

mu_character *mu_character_find(const muster_world *world, muster_character handle) {
    bool is_live = mu_pool_is_live(&world->characters.pool, handle.index, handle.generation);
    return is_live ? mu_character_at(world, handle.index) : NULL;
}

mu_character *mu_character_require(muster_world *world, muster_character handle) {
    mu_character *character = mu_character_find(world, handle);
    if (!character) {
        mu_refuse_handle(world, handle.generation, "character");
    }
    return character;
}

bool mu_characters_reserve(muster_world *world, uint32_t count) {
    if (count > MU_MAX_CHARACTERS) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "a world holds %u characters at most; use several",
                       MU_MAX_CHARACTERS);
    }
    while (world->characters.blocks.count * MU_BLOCK < count) {
        mu_character_block *block = MU_NEW(&world->arena, mu_character_block, 1);
        if (!block || !MU_LIST_PUSH(&world->arena, &world->characters.blocks, block)) {
            mu_arena_release(&world->arena, block);
            return mu_fail_memory(&world->error);
        }
    }
    return mu_pool_reserve(&world->arena, &world->characters.pool, count) || mu_fail_memory(&world->error);
}

bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform) {
    if (!given) {
        *transform = mu_transform_identity();
        return true;
    }
    float length_squared = mu_quat_dot(given->rotation, given->rotation);
    float sum = mu_dot(given->translation, given->translation) + mu_dot(given->scale, given->scale);
    if (!isfinite(sum + length_squared) || length_squared < MIN_ROTATION_LENGTH_SQUARED) {
        return MU_REFUSE(world, "a transform must be finite, with a rotation that is not zero");
    }
    *transform = *given;
    if (fabsf(length_squared - 1) > UNIT_TOLERANCE) {
        transform->rotation = mu_quat_normalize(given->rotation);
    }
    return true;
}

mu_extras *mu_extras_require(muster_world *world, uint32_t index) {
    mu_character_store *store = &world->characters;
    uint32_t extras = mu_character_data_at(world, index)->extras;
    if (extras == MUSTER_NONE &&
        !MU_POOL_ACQUIRE(&world->arena, &store->extras_pool, &store->extras, mu_extras, &extras)) {
        mu_fail_memory(&world->error);
        return NULL;
    }
    mu_character_data_at(world, index)->extras = extras;
    return &store->extras.items[extras];
}

// They are sized for one kind.
static void clear_overrides(muster_world *world, uint32_t index) {
    uint32_t extras_index = mu_character_data_at(world, index)->extras;
    if (extras_index != MUSTER_NONE) {
        mu_extras *extras = &world->characters.extras.items[extras_index];
        mu_arena_release(&world->arena, extras->joint_overrides);
        mu_arena_release(&world->arena, extras->morph_overrides);
        extras->joint_overrides = NULL;
        extras->morph_overrides = NULL;
    }
    mu_character_at(world, index)->state.has_joint_overrides = false;
    mu_character_at(world, index)->state.has_morph_overrides = false;
}

void muster_spawn_options_init(muster_spawn_options *options, size_t size) {
    muster_spawn_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool acquire_index(muster_world *world, uint32_t *index) {
    mu_pool *pool = &world->characters.pool;
    return mu_characters_reserve(world, mu_pool_next(pool) + 1) &&
           mu_pool_acquire(&world->arena, pool, index);
}

muster_character muster_spawn_with(muster_world *world, muster_kind handle, const muster_transform *transform,
                                   const muster_spawn_options *given) {
    muster_spawn_options options = {0};
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    mu_transform to_world;
    uint32_t index;
    if (!kind || !MU_SIZED_ACCEPT(muster_spawn_options, &options, given, &world->error) ||
        !mu_accept_fraction(world, options.phase, "phase") ||
        !mu_accept_transform(world, transform, &to_world) || !acquire_index(world, &index)) {
        return (muster_character){0, 0};
    }
    *mu_character_at(world, index) = (mu_character){
        .transform = to_world,
        .state = {.alive = true},
        .requests = {.reset_lod = true, .teleported = true, .repose = true},
        .palette = MUSTER_NONE,
        .first_item = MUSTER_NONE,
        .radius = kind->asset->info.bounds_radius,
        .mesh_set = (uint16_t)kind->mesh_set->index,
        .forced_level = MUSTER_AUTOMATIC,
        .advanced_in = (uint8_t)world->output.frame.number,
    };
    *mu_character_data_at(world, index) = (mu_character_data){UINT32_MAX, options.user_id, MUSTER_NONE};
    mu_animator_start(mu_animator_at(world, index), &kind->asset->controller, options.phase);
    kind->ref_count++;
    kind->mesh_set->ref_count++;
    return mu_character_handle(world, index);
}

muster_character muster_spawn(muster_world *world, muster_kind kind, const muster_transform *transform) {
    return muster_spawn_with(world, kind, transform, NULL);
}

bool muster_despawn(muster_world *world, muster_character handle) {
    mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].despawning) {
            world->modules[i].despawning(world->modules[i].state, handle);
        }
    }
    mu_items_detach_all(world, handle.index);
    mu_palette_release(world, character);
    clear_overrides(world, handle.index);
    uint32_t extras = mu_character_data_at(world, handle.index)->extras;
    if (extras != MUSTER_NONE) {
        world->characters.extras.items[extras] = (mu_extras){0};
        mu_pool_release(&world->characters.extras_pool, extras);
    }
    muster_kind kind = muster_get_kind(world, handle);
    mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    *character = (mu_character){0};
    mu_pool_release(&world->characters.pool, handle.index);
    mu_mesh_set_unref(world, mesh_set);
    mu_kind_unref(world, kind);
    return true;
}

muster_kind muster_get_kind(const muster_world *world, muster_character handle) {
    const mu_character *character = mu_character_find(world, handle);
    return character ? mu_kind_handle(world, mu_mesh_set_of(world, character)->kind) : (muster_kind){0, 0};
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

// Whether an animator of one is valid for the other, and means the same. Masks and root keys may differ.
static bool has_same_controller(const mu_controller *a, const mu_controller *b) {
    const mu_controller_header *counts = &a->header;
    bool same =
        counts->clip_count == b->header.clip_count && counts->layer_count == b->header.layer_count &&
        counts->parameter_count == b->header.parameter_count &&
        counts->state_count == b->header.state_count && counts->point_count == b->header.point_count &&
        counts->transition_count == b->header.transition_count &&
        same_bytes(a->parameters, b->parameters, counts->parameter_count * sizeof *a->parameters) &&
        same_bytes(a->states, b->states, counts->state_count * sizeof *a->states) &&
        same_bytes(a->points, b->points, counts->point_count * sizeof *a->points) &&
        same_bytes(a->transitions, b->transitions, counts->transition_count * sizeof *a->transitions) &&
        same_bytes(a->layers, b->layers, counts->layer_count * sizeof *a->layers);
    for (uint32_t i = 0; same && i < counts->clip_count; i++) {
        same = a->clips[i].duration == b->clips[i].duration;
    }
    return same;
}

bool muster_set_kind(muster_world *world, muster_character handle, muster_kind kind_handle) {
    mu_character *character = mu_character_require(world, handle);
    mu_kind *kind = character ? mu_kind_require_prepared(world, kind_handle) : NULL;
    if (!kind || kind == mu_kind_of(world, character)) {
        return kind != NULL;
    }
    muster_kind old = muster_get_kind(world, handle);
    if (!has_same_controller(&mu_kind_of(world, character)->asset->controller, &kind->asset->controller)) {
        mu_animator_start(mu_animator_at(world, handle.index), &kind->asset->controller, 0);
        character->advanced_in = (uint8_t)world->output.frame.number;
    }
    clear_overrides(world, handle.index);
    mu_palette_release(world, character);
    character->requests.reset_lod = character->requests.teleported = true;
    character->requests.animator_edited = false;
    character->level = character->palette_level = character->band = 0;
    character->forced_level =
        (int8_t)MU_MIN(character->forced_level, (int32_t)kind->asset->info.level_count - 1);
    kind->ref_count++;
    mu_character_assign_mesh_set(world, handle.index, kind->mesh_set);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].kind_changed) {
            world->modules[i].kind_changed(world->modules[i].state, handle);
        }
    }
    mu_kind_unref(world, old);
    return true;
}

void mu_character_begin_move(const muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    if (!character->requests.moved) {
        *MU_CHARACTER_RECORD(world, previous, index) = character->transform;
        character->requests.moved = true;
    }
}

bool muster_move(muster_world *world, muster_character handle, const muster_transform *transform) {
    mu_character *character = mu_character_require(world, handle);
    mu_transform to_world;
    if (!character || !mu_accept_transform(world, transform, &to_world)) {
        return false;
    }
    mu_character_begin_move(world, handle.index);
    character->transform = to_world;
    return true;
}

bool muster_teleport(muster_world *world, muster_character handle, const muster_transform *transform) {
    mu_character *character = mu_character_require(world, handle);
    mu_transform to_world;
    if (!character || !mu_accept_transform(world, transform, &to_world)) {
        return false;
    }
    // The steps of skipped frames were taken at the old position.
    if (character->state.root_motion == MUSTER_ROOT_MOTION_APPLY &&
        !mu_character_catch_up(world, handle.index)) {
        return false;
    }
    character->transform = to_world;
    character->requests.teleported = true;
    return true;
}

bool muster_get_transform(const muster_world *world, muster_character handle, muster_transform *transform) {
    const mu_character *character = mu_character_find(world, handle);
    if (character) {
        *transform = character->transform;
    }
    return character != NULL;
}

bool muster_set_tint(muster_world *world, muster_character character, uint32_t rgba) {
    if (!mu_character_require(world, character)) {
        return false;
    }
    mu_character_data_at(world, character.index)->tint = rgba;
    return true;
}

bool muster_set_level(muster_world *world, muster_character handle, int32_t level) {
    mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    uint32_t level_count = mu_mesh_set_of(world, character)->asset->info.level_count;
    if (level < MUSTER_AUTOMATIC || level >= (int32_t)level_count) {
        return MU_REFUSE(world, "there is no level %d; the character's last is %u", level, level_count - 1);
    }
    character->forced_level = (int8_t)level;
    return true;
}

bool muster_watch(muster_world *world, muster_character handle, bool watched) {
    mu_character *character = mu_character_require(world, handle);
    if (character && !watched) {
        character->state.watched = false;
        character->requests.level_event = false;
    } else if (character && !character->state.watched) {
        character->state.watched = true;
        character->requests.level_event = true;
    }
    return character != NULL;
}

bool muster_get_state(const muster_world *world, muster_character handle, muster_character_state *state,
                      size_t size) {
    const mu_character *character = mu_character_find(world, handle);
    if (!character) {
        return false;
    }
    const mu_kind *kind = mu_kind_of(world, character);
    muster_character_state found = {
        .user_id = mu_character_data_at(world, handle.index)->user_id,
        .level = character->level,
        .hidden = character->results.hidden,
        .evaluated = character->results.evaluated,
        .interval = mu_interval_of(world, kind, character),
        .views = character->views,
        .palette = MUSTER_NONE,
        .morph_weights = MUSTER_NONE,
    };
    if (character->results.drawn && character->palette != MUSTER_NONE &&
        world->stage != MU_STAGE_AWAITING_COMMIT) {
        const mu_mesh_set_level *set_level =
            &mu_mesh_set_of(world, character)->levels[character->palette_level];
        found.palette = mu_current_slot(character, set_level);
        found.morph_weights = mu_morph_offset(found.palette, set_level);
    }
    for (uint32_t layer = 0; layer < MU_COUNT(found.states); layer++) {
        found.states[layer] =
            mu_animator_state(mu_animator_at(world, handle.index), &kind->asset->controller, layer);
    }
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}

bool mu_character_repose(muster_world *world, muster_character handle) {
    mu_character *character = mu_character_require(world, handle);
    if (character) {
        character->requests.repose = true;
    }
    return character != NULL;
}

mu_character_frame mu_character_get_frame(const muster_world *world, muster_character handle) {
    const mu_character *character = mu_character_at(world, handle.index);
    return (mu_character_frame){
        .drawn = character->results.drawn && !character->results.hidden,
        .pose_changed = character->results.posed,
        .continuous = character->results.continuous,
        .level = character->level,
    };
}
