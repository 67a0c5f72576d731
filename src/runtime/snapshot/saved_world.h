// A world in a snapshot: a mu_saved_world, the hash of each kind's asset, the pool of characters, that of
// items, each character after its kind's index, the items, and the events.
#ifndef MU_RUNTIME_SNAPSHOT_SAVED_WORLD_H
#define MU_RUNTIME_SNAPSHOT_SAVED_WORLD_H

#include "runtime/snapshot/saved_character.h"

typedef struct mu_saved_world {
    double seconds_since[MU_CLOCK_TICKS];
    uint32_t turn;
    uint8_t tick, is_paused, fell_short;
    uint8_t has_budget; // so a mu_budget_state follows
    uint32_t kind_count; // with a hash of zero for an index that is free
    uint32_t event_count;
} mu_saved_world;

// One comes after the item that carries it, and in the order of its list.
typedef struct mu_saved_item {
    mu_matrix offset;
    uint32_t index, kind;
    uint32_t character, parent; // one of them at most
    uint32_t socket;
    uint32_t tint, user_id;
    int16_t wanted_level;
    uint8_t is_new;
    int8_t level;
} mu_saved_item;

typedef struct mu_saved_event {
    uint32_t type;
    int32_t value;
    muster_character character;
    uint32_t user_id, layer, clip;
    float weight;
} mu_saved_event;

// The other types are about meshes and images, which a restore leaves alone.
static inline bool mu_is_playback_event(uint32_t type) {
    return type <= MUSTER_EVENT_STATE;
}

// A snapshot that has been read and checked. Its kinds are the world's indices.
typedef struct mu_restored_world {
    mu_arena arena;
    mu_saved_world header;
    mu_budget_state budget;
    uint32_t *kinds; // per saved kind, or MUSTER_NONE
    mu_pool character_pool, item_pool;
    mu_restored_character *characters; // per index
    mu_saved_item *items;
    mu_item_offset **item_offsets; // per item, or NULL; each may be NULL, and is this one's until it is applied
    uint32_t item_count;
    mu_saved_event *events;
} mu_restored_world;

// `restored` has only its arena at first, and needs mu_restored_world_destroy() whatever the result.
bool mu_read_world(mu_snapshot_reader *reader, mu_restored_world *restored);
void mu_restored_world_destroy(const muster_world *world, mu_restored_world *restored);

#endif
