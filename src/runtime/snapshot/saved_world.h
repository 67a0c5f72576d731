// A world in a snapshot: a mu_saved_world, the hash of each kind's asset, the pool of characters, that of
// items, each character after its kind's index, the items, the events, and what saved_clothes.c adds.
#ifndef MU_RUNTIME_SNAPSHOT_SAVED_WORLD_H
#define MU_RUNTIME_SNAPSHOT_SAVED_WORLD_H

#include "runtime/garment/garments.h"
#include "runtime/snapshot/saved_character.h"
#include "runtime/snapshot/saved_outfit.h"

typedef struct mu_saved_world {
    double seconds_since[MU_CLOCK_TICKS];
    uint32_t turn;
    uint8_t tick, is_paused, fell_short;
    uint8_t has_budget;  // so a mu_budget_state follows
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

typedef struct mu_restored_garment mu_restored_garment;

// A snapshot that has been read and checked. Its kinds are the world's indices.
typedef struct mu_restored_world {
    mu_arena arena;
    mu_saved_world header;
    mu_budget_state budget;
    uint32_t *kinds; // per saved kind, or MUSTER_NONE
    mu_pool character_pool, item_pool;
    mu_restored_character *characters; // per index
    mu_saved_item *items;
    mu_item_offset *
        *item_offsets; // per item, or NULL; each may be NULL, and is this one's until it is applied
    uint32_t item_count;
    mu_saved_event *events;
    mu_outfit_lists *outfits; // per index, or NULL
    mu_pool garment_pool;
    mu_restored_garment *garments;
    uint32_t garment_count;
} mu_restored_world;

// `restored` has only its arena at first, and needs mu_restored_world_destroy() whatever the result.
bool mu_read_world(mu_snapshot_reader *reader, mu_restored_world *restored);
void mu_restored_world_destroy(const muster_world *world, mu_restored_world *restored);

void mu_save_pool(mu_snapshot_writer *writer, const muster_world *world, const mu_pool *pool);
bool mu_read_pool(mu_snapshot_reader *reader, mu_restored_world *restored, mu_pool *pool);
void mu_restore_pool(mu_pool *pool, const mu_pool *saved); // which it has room for

// In the arena; NULL on failure.
void *mu_read_array(mu_snapshot_reader *reader, mu_restored_world *restored, size_t count, size_t size);

// From the snapshot's index to the world's.
bool mu_translate_kind(const mu_snapshot_reader *reader, const mu_restored_world *restored, uint32_t *kind);

// Outfits and garments. They come off before the characters are restored, and go on after, which is false if
// memory ran out.
void mu_save_clothes(mu_snapshot_writer *writer, const muster_world *world);
bool mu_read_clothes(mu_snapshot_reader *reader, mu_restored_world *restored);
void mu_take_off_clothes(muster_world *world);
bool mu_restore_clothes(muster_world *world, const mu_restored_world *restored);

#endif
