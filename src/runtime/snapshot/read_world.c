// Reads a world's snapshot and checks all that a world takes for granted, without touching the world.
#include "runtime/snapshot/saved_world.h"

_Static_assert(sizeof(mu_saved_world) == 2064 && sizeof(mu_saved_item) == 80 &&
                   sizeof(mu_saved_event) == 32 && sizeof(mu_budget_state) == 28,
               "a change to one of these needs a new MU_SNAPSHOT_VERSION");

static bool is_allocated(const mu_snapshot_reader *reader, mu_restored_world *restored) {
    return mu_arena_ok(&restored->arena, &reader->world->error);
}

void *mu_read_array(mu_snapshot_reader *reader, mu_restored_world *restored, size_t count, size_t size) {
    if (!mu_snapshot_has_room(reader, count, size)) {
        return NULL;
    }
    void *items = mu_arena_allocate(&restored->arena, count + 1, size);
    return is_allocated(reader, restored) && mu_snapshot_read(reader, items, count * size) ? items : NULL;
}

static bool read_header(mu_snapshot_reader *reader, mu_saved_world *header) {
    bool valid = mu_snapshot_read(reader, header, sizeof *header);
    for (int i = 0; valid && i < MU_CLOCK_TICKS; i++) {
        valid =
            mu_snapshot_expect(reader, header->seconds_since[i] >= 0 && isfinite(header->seconds_since[i]));
    }
    return valid;
}

static bool read_budget(mu_snapshot_reader *reader, mu_restored_world *restored) {
    mu_budget_state *state = &restored->budget;
    return !restored->header.has_budget ||
           (mu_snapshot_read(reader, state, sizeof *state) &&
            mu_snapshot_expect(reader, state->pressure <= MU_MAX_PRESSURE &&
                                           state->last_relief <= MU_MAX_PRESSURE &&
                                           isfinite(state->triangle_load + state->ceiling)));
}

static bool has_hash(const muster_world *world, uint32_t kind, uint64_t hash) {
    const muster_asset *asset =
        kind < mu_pool_end(&world->kinds.pool) ? mu_kind_at(world, kind)->asset : NULL;
    return asset && asset->hash == hash;
}

// Two kinds may be copies of one file, so the one at the same index comes first.
static uint32_t find_kind(const muster_world *world, const mu_hash_map *by_hash, uint32_t index,
                          uint64_t hash) {
    mu_hash_cursor cursor = mu_hash_map_find(by_hash, hash);
    while (!has_hash(world, index, hash)) {
        if (!mu_hash_cursor_next(&cursor, &index)) {
            return MUSTER_NONE;
        }
    }
    return index;
}

static bool read_kinds(mu_snapshot_reader *reader, mu_restored_world *restored) {
    const muster_world *world = reader->world;
    uint32_t count = restored->header.kind_count;
    const uint64_t *hashes = mu_read_array(reader, restored, count, sizeof *hashes);
    if (!hashes) {
        return false;
    }
    mu_hash_map by_hash = {0};
    for (uint32_t i = 0; i < mu_pool_end(&world->kinds.pool); i++) {
        const muster_asset *asset = mu_kind_at(world, i)->asset;
        if (asset && find_kind(world, &by_hash, MUSTER_NONE, asset->hash) == MUSTER_NONE &&
            !mu_hash_map_add(&restored->arena, &by_hash, asset->hash, i)) {
            return mu_fail_memory(&reader->world->error);
        }
    }
    restored->kinds = MU_NEW(&restored->arena, uint32_t, (size_t)count + 1);
    for (uint32_t i = 0; restored->kinds && i < count; i++) {
        restored->kinds[i] = find_kind(world, &by_hash, i, hashes[i]);
    }
    return is_allocated(reader, restored);
}

bool mu_translate_kind(const mu_snapshot_reader *reader, const mu_restored_world *restored, uint32_t *kind) {
    if (!mu_snapshot_expect(reader, *kind < restored->header.kind_count)) {
        return false;
    }
    uint32_t saved = *kind;
    *kind = restored->kinds[saved];
    return *kind != MUSTER_NONE ||
           MU_FAIL(&reader->world->error, MUSTER_ERROR_DATA,
                   "the snapshot needs an asset that this world lacks, which was kind %u; prepare the same "
                   "files that it was saved with",
                   saved);
}

bool mu_read_pool(mu_snapshot_reader *reader, mu_restored_world *restored, mu_pool *pool) {
    uint32_t count;
    if (!mu_snapshot_read(reader, &count, sizeof count)) {
        return false;
    }
    mu_pool_slot *slots = mu_read_array(reader, restored, count, sizeof *slots);
    if (!slots || !mu_snapshot_read(reader, &pool->first_free, sizeof pool->first_free)) {
        return false;
    }
    pool->slots.items = slots;
    pool->slots.count = pool->slots.capacity = count;
    bool valid = count <= MU_MAX_CHARACTERS && mu_pool_validate(pool);
    for (uint32_t i = 0; valid && i < count; i++) {
        valid = slots[i].generation != 0;
    }
    return mu_snapshot_expect(reader, valid);
}

static bool read_characters(mu_snapshot_reader *reader, mu_restored_world *restored) {
    uint32_t count = mu_pool_end(&restored->character_pool);
    restored->characters = MU_NEW(&restored->arena, mu_restored_character, (size_t)count + 1);
    bool valid = is_allocated(reader, restored);
    for (uint32_t i = 0; valid && i < count; i++) {
        uint32_t kind;
        valid = !mu_pool_in_use(&restored->character_pool, i) ||
                (mu_snapshot_read(reader, &kind, sizeof kind) && mu_translate_kind(reader, restored, &kind) &&
                 mu_read_character(reader, kind, &restored->characters[i]));
    }
    return valid;
}

static uint32_t socket_count_of(const muster_world *world, uint32_t kind) {
    return mu_kind_at(world, kind)->asset->info.socket_count;
}

// Each rider is one deeper than its carrier, so there can be no loop.
static bool seat_rider(const mu_snapshot_reader *reader, mu_restored_world *restored, uint32_t index) {
    mu_ride *ride = restored->characters[index].extras->ride;
    if (!mu_snapshot_expect(reader, mu_pool_in_use(&restored->character_pool, ride->carrier))) {
        return false;
    }
    mu_restored_character *carrier = &restored->characters[ride->carrier];
    uint32_t below = carrier->record.state.rides ? carrier->extras->ride->depth : 0;
    if (!mu_snapshot_expect(reader, ride->depth > 0 && ride->depth - 1 == below &&
                                        ride->depth <= MUSTER_MAX_RIDER_DEPTH &&
                                        ride->socket < socket_count_of(reader->world, carrier->kind) &&
                                        !carrier->record.state.holds_dropped_item)) {
        return false;
    }
    carrier->extras = carrier->extras ? carrier->extras : mu_extras_create(reader->world);
    if (!carrier->extras) {
        return mu_fail_memory(&reader->world->error);
    }
    ride->next_rider = carrier->extras->first_rider;
    carrier->extras->first_rider = index;
    return true;
}

typedef struct item_checker {
    const muster_world *world;
    const mu_restored_world *restored;
    const mu_saved_item **earlier; // per index, or NULL
    bool *holds_item;              // per character
} item_checker;

static bool has_valid_place(const item_checker *check, const mu_saved_item *item) {
    if (item->parent != MUSTER_NONE) {
        const mu_saved_item *parent =
            mu_pool_in_use(&check->restored->item_pool, item->parent) ? check->earlier[item->parent] : NULL;
        return parent && item->socket < socket_count_of(check->world, parent->kind);
    }
    if (!mu_pool_in_use(&check->restored->character_pool, item->character)) {
        return item->character == MUSTER_NONE;
    }
    const mu_restored_character *owner = &check->restored->characters[item->character];
    bool is_first = !check->holds_item[item->character];
    check->holds_item[item->character] = true;
    return owner->record.state.holds_dropped_item
               ? is_first && item->socket == MUSTER_NONE && item->kind == owner->kind
               : item->socket < socket_count_of(check->world, owner->kind);
}

static bool is_valid_item(const item_checker *check, const mu_saved_item *item) {
    const muster_asset_info *info = &mu_kind_at(check->world, item->kind)->asset->info;
    return mu_pool_in_use(&check->restored->item_pool, item->index) && !check->earlier[item->index] &&
           info->joint_count == 0 && info->morph_count == 0 && item->wanted_level >= MUSTER_AUTOMATIC &&
           item->wanted_level < (int32_t)info->level_count && item->level >= MUSTER_HIDDEN &&
           item->level < (int32_t)info->level_count &&
           mu_floats_are_finite(&item->offset, sizeof item->offset) && has_valid_place(check, item);
}

static bool check_places(const mu_snapshot_reader *reader, mu_restored_world *restored) {
    size_t character_count = mu_pool_end(&restored->character_pool);
    item_checker check = {
        reader->world, restored,
        MU_NEW(&restored->arena, const mu_saved_item *, (size_t)mu_pool_end(&restored->item_pool) + 1),
        MU_NEW(&restored->arena, bool, character_count + 1)};
    bool valid = is_allocated(reader, restored);
    for (mu_saved_item *item = restored->items; valid && item < restored->items + restored->item_count;
         item++) {
        valid = mu_translate_kind(reader, restored, &item->kind) &&
                mu_snapshot_expect(reader, is_valid_item(&check, item));
        if (valid) {
            check.earlier[item->index] = item;
        }
    }
    for (uint32_t i = 0; valid && i < character_count; i++) {
        mu_character_state state = restored->characters[i].record.state;
        valid = state.holds_dropped_item
                    ? mu_snapshot_expect(reader, check.holds_item[i] && !state.rides && !state.watched)
                    : !state.rides || seat_rider(reader, restored, i);
    }
    return valid;
}

// Its character may have gone or become another kind since, so only the limits of every asset hold.
static bool is_valid_event(const mu_saved_event *event) {
    if (!mu_is_playback_event(event->type) || event->layer >= MUSTER_MAX_LAYERS || !isfinite(event->weight) ||
        event->weight < -MU_SNAPSHOT_ROUNDING || event->weight > 1 + MU_SNAPSHOT_ROUNDING) {
        return false;
    }
    switch (event->type) {
    case MUSTER_EVENT_LEVEL:
        return event->clip == MUSTER_NONE && event->value >= MUSTER_HIDDEN &&
               event->value < MUSTER_MAX_LEVELS;
    case MUSTER_EVENT_STATE:
        return event->clip == MUSTER_NONE && (uint32_t)event->value < MU_DIRECT_STATE;
    case MUSTER_EVENT_CLIP:
        return event->clip < MU_REST_CLIP && event->value >= 0;
    default:
        return event->clip < MU_REST_CLIP && (uint32_t)event->value == event->clip;
    }
}

static bool read_items_and_events(mu_snapshot_reader *reader, mu_restored_world *restored) {
    for (uint32_t i = 0; i < mu_pool_end(&restored->item_pool); i++) {
        restored->item_count += mu_pool_in_use(&restored->item_pool, i);
    }
    restored->items = mu_read_array(reader, restored, restored->item_count, sizeof(mu_saved_item));
    restored->events = restored->items ? mu_read_array(reader, restored, restored->header.event_count,
                                                       sizeof(mu_saved_event))
                                       : NULL;
    bool valid = restored->events != NULL;
    for (uint32_t i = 0; valid && i < restored->header.event_count; i++) {
        valid = mu_snapshot_expect(reader, is_valid_event(&restored->events[i]));
    }
    return valid;
}

bool mu_read_world(mu_snapshot_reader *reader, mu_restored_world *restored) {
    return read_header(reader, &restored->header) && read_budget(reader, restored) &&
           read_kinds(reader, restored) && mu_read_pool(reader, restored, &restored->character_pool) &&
           mu_read_pool(reader, restored, &restored->item_pool) && read_characters(reader, restored) &&
           read_items_and_events(reader, restored) && mu_read_clothes(reader, restored) &&
           mu_snapshot_expect(reader, reader->left == 0) && check_places(reader, restored);
}

void mu_restored_world_destroy(const muster_world *world, mu_restored_world *restored) {
    for (uint32_t i = 0; restored->characters && i < mu_pool_end(&restored->character_pool); i++) {
        mu_extras_destroy(world, restored->characters[i].extras);
    }
    for (uint32_t i = 0; restored->item_offsets && i < restored->item_count; i++) {
        mu_release(&world->arena.allocator, restored->item_offsets[i]);
    }
    mu_arena_clear(&restored->arena);
}
