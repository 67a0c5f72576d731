// Characters' life cycle and place.
#include "base/sized.h"
#include "runtime/world/items.h"

mu_character *mu_character_find(const muster_world *world, muster_character character) {
    if (character.index >= world->character_end ||
        mu_identity_at(world, character.index)->generation != character.generation) {
        return NULL;
    }
    mu_character *body = mu_character_at(world, character.index);
    return body->flags & MU_ALIVE ? body : NULL;
}

mu_character *mu_character_require(muster_world *world, muster_character character) {
    mu_character *body = mu_character_find(world, character);
    if (!body) {
        mu_refuse_handle(world, character.generation, "character");
    }
    return body;
}

bool mu_characters_reserve(muster_world *world, uint32_t count) {
    if (count > MU_MAX_CHARACTERS) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT, "a world holds %u characters at most; use several",
                       MU_MAX_CHARACTERS);
    }
    while (world->character_blocks.count * MU_BLOCK < count) {
        mu_character_block *block = MU_NEW(&world->arena, mu_character_block, 1);
        if (!block || !MU_LIST_PUSH(&world->arena, &world->character_blocks, block)) {
            mu_arena_release(&world->arena, block);
            return mu_fail_memory(&world->error);
        }
    }
    return true;
}

bool mu_accept_transform(muster_world *world, const muster_transform *given, mu_transform *transform) {
    if (!given) {
        *transform = mu_transform_identity();
        return true;
    }
    float length_squared = mu_quat_dot(given->rotation, given->rotation);
    float sum = mu_dot(given->translation, given->translation) + mu_dot(given->scale, given->scale);
    if (!isfinite(sum + length_squared) || length_squared < 1e-12F) {
        return MU_REFUSE(world, "a transform must be finite, with a rotation that is not zero");
    }
    *transform = *given;
    if (fabsf(length_squared - 1) > 1e-6F) {
        transform->rotation = mu_quat_normalize(given->rotation);
    }
    return true;
}

mu_extras *mu_extras_require(muster_world *world, uint32_t index) {
    uint32_t *extras = &mu_identity_at(world, index)->extras;
    if (*extras == MUSTER_NONE && world->free_extras != MUSTER_NONE) {
        *extras = world->free_extras;
        world->free_extras = world->extras.items[*extras].next_free;
    } else if (*extras == MUSTER_NONE) {
        if (!MU_LIST_PUSH(&world->arena, &world->extras, (mu_extras){0})) {
            mu_fail_memory(&world->error);
            return NULL;
        }
        *extras = (uint32_t)world->extras.count - 1;
    }
    return &world->extras.items[*extras];
}

// They are sized for one kind.
static void drop_overrides(muster_world *world, uint32_t index) {
    uint32_t extras_index = mu_identity_at(world, index)->extras;
    if (extras_index != MUSTER_NONE) {
        mu_extras *extras = &world->extras.items[extras_index];
        mu_arena_release(&world->arena, extras->overrides);
        mu_arena_release(&world->arena, extras->held_morphs);
        extras->overrides = NULL;
        extras->held_morphs = NULL;
    }
    mu_character_at(world, index)->flags &= ~(uint32_t)(MU_OVERRIDDEN | MU_HOLDS_MORPHS);
}

void muster_spawn_options_init(muster_spawn_options *options, size_t size) {
    muster_spawn_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool take_index(muster_world *world, uint32_t *index) {
    if (world->free_character != MUSTER_NONE) {
        *index = world->free_character;
        world->free_character = mu_character_at(world, *index)->first_item;
        return true;
    }
    if (!mu_characters_reserve(world, world->character_end + 1)) {
        return false;
    }
    *index = world->character_end++;
    return true;
}

muster_character muster_spawn_with(muster_world *world, muster_kind handle, const muster_transform *transform,
                                   const muster_spawn_options *given) {
    muster_spawn_options options = {0};
    mu_kind *kind = mu_kind_require_prepared(world, handle);
    mu_transform placed;
    uint32_t index;
    if (!kind || !MU_SIZED_ACCEPT(muster_spawn_options, &options, given, &world->error) ||
        !mu_accept_fraction(world, options.phase, "phase") ||
        !mu_accept_transform(world, transform, &placed) || !take_index(world, &index)) {
        return (muster_character){0, 0};
    }
    *mu_character_at(world, index) = (mu_character){
        .transform = placed,
        .flags = MU_ALIVE | MU_UNSURVEYED | MU_TELEPORTED | MU_STALE,
        .palette = MUSTER_NONE,
        .first_item = MUSTER_NONE,
        .radius = kind->asset->info.bounds_radius,
        .look = (uint16_t)kind->look->index,
        .forced_level = MUSTER_AUTOMATIC,
        .advanced_in = (uint8_t)world->frame.number,
    };
    mu_identity *identity = mu_identity_at(world, index);
    *identity =
        (mu_identity){UINT32_MAX, options.user_id, mu_next_generation(identity->generation), MUSTER_NONE};
    mu_animator_start(mu_animator_at(world, index), &kind->asset->controller, options.phase);
    kind->holds++;
    kind->look->holds++;
    return mu_character_handle(world, index);
}

muster_character muster_spawn(muster_world *world, muster_kind kind, const muster_transform *transform) {
    return muster_spawn_with(world, kind, transform, NULL);
}

bool muster_despawn(muster_world *world, muster_character character) {
    mu_character *body = mu_character_require(world, character);
    if (!body) {
        return false;
    }
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].despawning) {
            world->modules[i].despawning(world->modules[i].state, character);
        }
    }
    mu_items_drop_all(world, character.index);
    mu_slots_release(world, body);
    drop_overrides(world, character.index);
    uint32_t extras = mu_identity_at(world, character.index)->extras;
    if (extras != MUSTER_NONE) {
        world->extras.items[extras] = (mu_extras){.next_free = world->free_extras};
        world->free_extras = extras;
    }
    muster_kind kind = muster_get_kind(world, character);
    mu_mesh_set *look = mu_mesh_set_of(world, body);
    *body = (mu_character){.first_item = world->free_character};
    world->free_character = character.index;
    mu_mesh_set_drop(world, look);
    mu_kind_drop(world, kind);
    return true;
}

muster_kind muster_get_kind(const muster_world *world, muster_character character) {
    const mu_character *body = mu_character_find(world, character);
    return body ? mu_kind_handle(world, mu_mesh_set_of(world, body)->kind) : (muster_kind){0, 0};
}

static bool same_bytes(const void *a, const void *b, size_t size) {
    return size == 0 || memcmp(a, b, size) == 0;
}

// Whether an animator of one is sound for the other, and means the same. Masks and root keys may differ.
static bool plays_alike(const mu_controller *a, const mu_controller *b) {
    const mu_controller_header *counts = &a->header;
    bool alike =
        counts->clip_count == b->header.clip_count && counts->layer_count == b->header.layer_count &&
        counts->parameter_count == b->header.parameter_count &&
        counts->state_count == b->header.state_count && counts->point_count == b->header.point_count &&
        counts->transition_count == b->header.transition_count &&
        same_bytes(a->parameters, b->parameters, counts->parameter_count * sizeof *a->parameters) &&
        same_bytes(a->states, b->states, counts->state_count * sizeof *a->states) &&
        same_bytes(a->points, b->points, counts->point_count * sizeof *a->points) &&
        same_bytes(a->transitions, b->transitions, counts->transition_count * sizeof *a->transitions) &&
        same_bytes(a->layers, b->layers, counts->layer_count * sizeof *a->layers);
    for (uint32_t i = 0; alike && i < counts->clip_count; i++) {
        alike = a->clips[i].duration == b->clips[i].duration;
    }
    return alike;
}

bool muster_set_kind(muster_world *world, muster_character character, muster_kind handle) {
    mu_character *body = mu_character_require(world, character);
    mu_kind *kind = body ? mu_kind_require_prepared(world, handle) : NULL;
    if (!kind || kind == mu_kind_of(world, body)) {
        return kind != NULL;
    }
    muster_kind old = muster_get_kind(world, character);
    if (!plays_alike(&mu_kind_of(world, body)->asset->controller, &kind->asset->controller)) {
        mu_animator_start(mu_animator_at(world, character.index), &kind->asset->controller, 0);
        body->advanced_in = (uint8_t)world->frame.number;
    }
    drop_overrides(world, character.index);
    mu_slots_release(world, body);
    body->flags = (body->flags | MU_UNSURVEYED | MU_TELEPORTED) & ~(uint32_t)MU_EDITED;
    body->level = body->palette_level = body->band = 0;
    body->forced_level = (int8_t)MU_MIN(body->forced_level, (int32_t)kind->asset->info.level_count - 1);
    kind->holds++;
    mu_character_wear(world, character.index, kind->look);
    for (int i = 0; i < MU_MODULE_COUNT; i++) {
        if (world->modules[i].kind_changed) {
            world->modules[i].kind_changed(world->modules[i].state, character);
        }
    }
    mu_kind_drop(world, old);
    return true;
}

void mu_character_begin_move(const muster_world *world, uint32_t index) {
    mu_character *body = mu_character_at(world, index);
    if (!(body->flags & MU_MOVED)) {
        *MU_CHARACTER_RECORD(world, previous, index) = body->transform;
        body->flags |= MU_MOVED;
    }
}

bool muster_move(muster_world *world, muster_character character, const muster_transform *transform) {
    mu_character *body = mu_character_require(world, character);
    mu_transform placed;
    if (!body || !mu_accept_transform(world, transform, &placed)) {
        return false;
    }
    mu_character_begin_move(world, character.index);
    body->transform = placed;
    return true;
}

bool muster_teleport(muster_world *world, muster_character character, const muster_transform *transform) {
    mu_character *body = mu_character_require(world, character);
    mu_transform placed;
    if (!body || !mu_accept_transform(world, transform, &placed)) {
        return false;
    }
    // The steps of skipped frames were taken at the old place.
    if (body->flags & MU_APPLIES_ROOT && !mu_character_catch_up(world, character.index)) {
        return false;
    }
    body->transform = placed;
    body->flags |= MU_TELEPORTED;
    return true;
}

bool muster_get_transform(const muster_world *world, muster_character character,
                          muster_transform *transform) {
    const mu_character *body = mu_character_find(world, character);
    if (body) {
        *transform = body->transform;
    }
    return body != NULL;
}

bool muster_set_tint(muster_world *world, muster_character character, uint32_t rgba) {
    if (!mu_character_require(world, character)) {
        return false;
    }
    mu_identity_at(world, character.index)->tint = rgba;
    return true;
}

bool muster_set_level(muster_world *world, muster_character character, int32_t level) {
    mu_character *body = mu_character_require(world, character);
    if (!body) {
        return false;
    }
    uint32_t level_count = mu_mesh_set_of(world, body)->asset->info.level_count;
    if (level < MUSTER_AUTOMATIC || level >= (int32_t)level_count) {
        return MU_REFUSE(world, "there is no level %d; the character's last is %u", level, level_count - 1);
    }
    body->forced_level = (int8_t)level;
    return true;
}

bool muster_watch(muster_world *world, muster_character character, bool watched) {
    mu_character *body = mu_character_require(world, character);
    if (body && !watched) {
        body->flags &= ~(uint32_t)(MU_WATCHED | MU_UNREPORTED);
    } else if (body && !(body->flags & MU_WATCHED)) {
        body->flags |= MU_WATCHED | MU_UNREPORTED;
    }
    return body != NULL;
}

bool muster_get_state(const muster_world *world, muster_character character, muster_character_state *state,
                      size_t size) {
    const mu_character *body = mu_character_find(world, character);
    if (!body) {
        return false;
    }
    const mu_kind *kind = mu_kind_of(world, body);
    muster_character_state found = {
        .user_id = mu_identity_at(world, character.index)->user_id,
        .level = body->level,
        .hidden = body->flags & MU_CHARACTER_HIDDEN,
        .evaluated = body->flags & MU_EVALUATED,
        .interval = mu_interval_of(world, kind, body),
        .views = body->views,
        .palette = MUSTER_NONE,
        .morph_weights = MUSTER_NONE,
    };
    if (body->flags & MU_DRAWN && body->palette != MUSTER_NONE && !world->is_open) {
        const mu_mesh_set_level *shape = &mu_mesh_set_of(world, body)->shapes[body->palette_level];
        found.palette = mu_current_slot(body, shape);
        found.morph_weights = mu_morph_offset(found.palette, shape);
    }
    for (uint32_t layer = 0; layer < MU_COUNT(found.states); layer++) {
        found.states[layer] =
            mu_animator_state(mu_animator_at(world, character.index), &kind->asset->controller, layer);
    }
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}

bool mu_character_repose(muster_world *world, muster_character character) {
    mu_character *body = mu_character_require(world, character);
    if (body) {
        body->flags |= MU_STALE;
    }
    return body != NULL;
}

mu_character_frame mu_character_get_frame(const muster_world *world, muster_character character) {
    const mu_character *body = mu_character_at(world, character.index);
    return (mu_character_frame){
        .drawn = (body->flags & (MU_DRAWN | MU_CHARACTER_HIDDEN)) == MU_DRAWN,
        .pose_changed = body->flags & MU_POSED,
        .continuous = body->flags & MU_CONTINUOUS,
        .level = body->level,
    };
}
