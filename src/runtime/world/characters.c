// Characters' life cycle and settings.
#include "base/sized.h"
#include "runtime/world/world.h"

mu_character *mu_character_find(const muster_world *world, muster_character handle) {
    bool is_live = mu_pool_is_live(&world->characters.pool, handle.index, handle.generation);
    mu_character *character = is_live ? mu_character_at(world, handle.index) : NULL;
    return character && !character->state.holds_dropped_item ? character : NULL;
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

void mu_characters_destroy(muster_world *world) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_extras_destroy(world, mu_extras_at(world, i));
    }
    for (size_t i = 0; i < world->characters.blocks.count; i++) {
        mu_release(&world->arena.allocator, world->characters.blocks.items[i]->animators);
    }
}

// Copies that are not on show are left untouched, so a crowd that needs none takes no physical memory for
// them.
bool mu_character_reserve_animator(muster_world *world, uint32_t index, uint32_t size) {
    mu_character_block *block = mu_block_of(world, index);
    if (size <= block->animator_size) {
        return true;
    }
    char *animators = mu_allocate(&world->arena.allocator, (size_t)2 * MU_BLOCK, size);
    if (!animators) {
        return mu_fail_memory(&world->error);
    }
    memset(animators, 0, (size_t)MU_BLOCK * size);
    for (size_t i = 0; block->animators && i < (size_t)2 * MU_BLOCK; i++) {
        if (i < MU_BLOCK || block->characters[i - MU_BLOCK].requests.shows_copy) {
            memset(animators + i * size, 0, size);
            memcpy(animators + i * size, block->animators + i * block->animator_size, block->animator_size);
        }
    }
    mu_release(&world->arena.allocator, block->animators);
    block->animators = animators;
    block->animator_size = size;
    return true;
}

bool mu_character_reserve_root_state(muster_world *world, uint32_t index) {
    mu_character_block *block = mu_block_of(world, index);
    if (!block->root_states) {
        block->root_states = MU_NEW(&world->arena, mu_root_state, MU_BLOCK);
    }
    return block->root_states || mu_fail_memory(&world->error);
}

void muster_spawn_options_init(muster_spawn_options *options, size_t size) {
    muster_spawn_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

void mu_character_init(muster_world *world, uint32_t index, uint32_t kind_index,
                       const mu_transform *transform) {
    mu_kind *kind = mu_kind_at(world, kind_index);
    *mu_character_at(world, index) = (mu_character){
        .transform = *transform,
        .state = {.alive = true, .is_new = true},
        .requests = {.reset_lod = true, .teleported = true, .repose = true},
        .palette = MUSTER_NONE,
        .first_item = MUSTER_NONE,
        .radius = kind->asset->info.bounds_radius,
        .mesh_set = (uint16_t)kind->mesh_set->index,
        .forced_level = MUSTER_AUTOMATIC,
        .advanced_in = world->clock.tick,
    };
    *mu_character_data_at(world, index) = (mu_character_data){.tint = UINT32_MAX};
    memset(mu_animator_memory(world, index, false), 0, mu_block_of(world, index)->animator_size);
    if (mu_block_of(world, index)->root_states) {
        *mu_root_state_at(world, index) = (mu_root_state){0};
    }
    kind->ref_count++;
    kind->mesh_set->ref_count++;
}

bool mu_character_add(muster_world *world, uint32_t kind, const mu_transform *transform, uint32_t *index) {
    mu_pool *pool = &world->characters.pool;
    uint32_t size = mu_animator_size(&mu_kind_at(world, kind)->asset->controller, false);
    if (!mu_characters_reserve(world, mu_pool_next(pool) + 1) ||
        !mu_character_reserve_animator(world, mu_pool_next(pool), size) ||
        !mu_pool_acquire(&world->arena, pool, index)) {
        return false;
    }
    mu_character_init(world, *index, kind, transform);
    return true;
}

muster_character muster_spawn_with(muster_world *world, muster_kind kind, const muster_transform *transform,
                                   const muster_spawn_options *given) {
    muster_spawn_options options = {0};
    mu_transform to_world;
    uint32_t index;
    if (!mu_kind_require_prepared(world, kind) ||
        !MU_SIZED_ACCEPT(muster_spawn_options, &options, given, &world->error) ||
        !mu_accept_fraction(world, options.phase, "phase") ||
        !mu_accept_transform(world, transform, &to_world) ||
        !mu_character_add(world, kind.index, &to_world, &index)) {
        return (muster_character){0, 0};
    }
    mu_character_data_at(world, index)->user_id = options.user_id;
    mu_animator animator = mu_animator_at(world, index);
    mu_animator_start(&animator, options.phase);
    return mu_character_handle(world, index);
}

muster_character muster_spawn(muster_world *world, muster_kind kind, const muster_transform *transform) {
    return muster_spawn_with(world, kind, transform, NULL);
}

void mu_character_clear(muster_world *world, uint32_t index) {
    mu_character *character = mu_character_at(world, index);
    for (int i = 0; !character->state.holds_dropped_item && i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].despawning) {
            world->modules[i].despawning(world->modules[i].state, mu_character_handle(world, index));
        }
    }
    mu_items_detach_all(world, index);
    mu_palette_release(world, character);
    mu_extras_destroy(world, mu_extras_at(world, index));
    *MU_CHARACTER_RECORD(world, extras, index) = NULL;
    mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    muster_kind kind = mu_kind_handle(world, mesh_set->kind);
    *character = (mu_character){0};
    mu_mesh_set_unref(world, mesh_set);
    mu_kind_unref(world, kind);
}

bool muster_despawn(muster_world *world, muster_character handle) {
    if (!mu_character_require(world, handle)) {
        return false;
    }
    mu_riders_part_from(world, handle.index);
    mu_character_clear(world, handle.index);
    mu_pool_release(&world->characters.pool, handle.index);
    return true;
}

muster_kind muster_get_kind(const muster_world *world, muster_character handle) {
    const mu_character *character = mu_character_find(world, handle);
    return character ? mu_kind_handle(world, mu_mesh_set_of(world, character)->kind) : (muster_kind){0, 0};
}

// Needs room for the new animator, and no time that is yet to be consumed.
static void carry_playback(muster_world *world, uint32_t index, const muster_asset *from,
                           const muster_asset *to) {
    mu_character *character = mu_character_at(world, index);
    if (from->clip_set_hash != to->clip_set_hash) {
        mu_animator_copy copy;
        mu_animator current = mu_animator_at(world, index);
        mu_animator old = mu_animator_clone(&current, &copy);
        mu_animator carried = mu_animator_open(&to->controller, mu_animator_memory(world, index, false));
        mu_animator_carry_over(&carried, to, &old, from);
        mu_character_stop_inertia(world, index);
    }
    character->requests.shows_copy = false;
    if (character->state.has_inertia) {
        mu_character_end_spent_inertia(world, index);
    }
}

void mu_character_assign_kind(muster_world *world, uint32_t index, uint32_t kind_index) {
    mu_character *character = mu_character_at(world, index);
    mu_kind *kind = mu_kind_at(world, kind_index);
    muster_kind old = mu_kind_handle(world, mu_mesh_set_of(world, character)->kind);
    mu_character_free_overrides(world, index);
    mu_palette_release(world, character);
    character->requests.reset_lod = character->requests.teleported = true;
    character->wanted = character->slots = mu_plain_detail(0);
    character->band = 0;
    character->forced_level =
        (int8_t)MU_MIN(character->forced_level, (int32_t)kind->asset->info.level_count - 1);
    kind->ref_count++;
    mu_character_assign_mesh_set(world, index, kind->mesh_set);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].kind_changed) {
            world->modules[i].kind_changed(world->modules[i].state, mu_character_handle(world, index));
        }
    }
    mu_kind_unref(world, old);
}

bool muster_set_kind(muster_world *world, muster_character handle, muster_kind kind_handle) {
    mu_character *character = mu_character_require(world, handle);
    mu_kind *kind = character ? mu_kind_require_prepared(world, kind_handle) : NULL;
    if (!kind || kind == mu_kind_of(world, character)) {
        return kind != NULL;
    }
    const muster_asset *from = mu_asset_of(world, handle.index);
    if (!mu_character_catch_up(world, handle.index)) {
        return false;
    }
    mu_animator animator = mu_animator_at(world, handle.index);
    bool from_code = from->controller.header.layer_count > 0 && mu_animator_is_from_code(&animator);
    if (!mu_character_reserve_animator(world, handle.index,
                                       mu_animator_size(&kind->asset->controller, from_code)) ||
        !mu_character_carry_ik(world, handle.index, kind->asset)) {
        return false;
    }
    carry_playback(world, handle.index, from, kind->asset);
    mu_character_assign_kind(world, handle.index, kind_handle.index);
    return true;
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

bool muster_set_interval(muster_world *world, muster_character handle, uint32_t frames) {
    mu_character *character = mu_character_require(world, handle);
    if (!character) {
        return false;
    }
    if (frames > MUSTER_MAX_INTERVAL) {
        return MU_REFUSE(world, "an interval must be 1 to %d frames, or 0 for the kind's",
                         MUSTER_MAX_INTERVAL);
    }
    character->own_interval = (uint8_t)frames;
    return true;
}

bool muster_set_prompt_events(muster_world *world, muster_character handle, bool prompt) {
    mu_character *character = mu_character_require(world, handle);
    if (character) {
        character->state.prompt_events = prompt;
    }
    return character != NULL;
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

static void find_palette(const muster_world *world, uint32_t index, muster_character_state *state) {
    const mu_character *character = mu_character_at(world, index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->slots.level];
    if (character->slots.shares_pose) {
        state->palette = mu_cursor_at(world, index)->row;
        state->morph_weights = mu_shared_morph_offset(character, state->palette, mesh_set);
    } else {
        state->palette = mu_current_slot(character, mesh_set);
        state->morph_weights = mu_morph_offset(state->palette, set_level);
    }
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
        .level = character->wanted.level,
        .hidden = character->results.hidden,
        .evaluated = character->results.evaluated,
        .interval = mu_interval_of(world, kind, character),
        .views = character->views,
        .palette = MUSTER_NONE,
        .morph_weights = MUSTER_NONE,
    };
    if (character->results.drawn && character->palette != MUSTER_NONE &&
        world->stage != MU_STAGE_AWAITING_COMMIT) {
        find_palette(world, handle.index, &found);
    }
    mu_animator_copy copy;
    mu_animator present = mu_present_animator(world, handle.index, &copy, NULL);
    for (uint32_t layer = 0; layer < MU_COUNT(found.states); layer++) {
        found.states[layer] = mu_animator_state(&present, layer, 0);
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
        .pose_changed = character->results.posed || world->output.follows_restore,
        .continuous = character->results.continuous && !world->output.follows_restore,
        .level = character->wanted.level,
    };
}
