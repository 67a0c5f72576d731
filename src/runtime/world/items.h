// Rigid items, attached to characters' sockets or to other items'. All that one character carries is one
// list in depth-first order. A detached item starts a list of its own.
#ifndef MU_RUNTIME_WORLD_ITEMS_H
#define MU_RUNTIME_WORLD_ITEMS_H

#include "muster/equipment.h"
#include "runtime/world/kinds.h"

// All that a frame reads of an item that it does not draw.
typedef struct mu_item {
    uint32_t next; // or MUSTER_NONE
    uint32_t tint;
    uint32_t user_id;
    uint32_t socket; // among its character's socket frames: the one that it hangs from, through any items
    uint16_t mesh_set;
    int8_t wanted_level; // or MUSTER_AUTOMATIC
    int8_t level;        // these two are from the visibility pass, while its character is drawn
    int8_t shadow_level;
    bool has_offset; // in its link
    bool is_new;     // it has no model matrix yet
    bool is_modules; // a module spawned it, and the host has no handle to it
} mu_item;

typedef struct mu_level_pair {
    int32_t level, shadow_level;
} mu_level_pair;

// Most items sit right on a character's socket, and have none.
typedef struct mu_item_offset {
    mu_matrix own;       // from its own socket
    mu_matrix on_socket; // from the character's socket, through any items between
    float stretch;       // of that
} mu_item_offset;

typedef struct mu_item_link {
    mu_item_offset *offset; // or NULL; from the world's allocator
    uint32_t character;     // or MUSTER_NONE
    uint32_t parent;        // an item, or MUSTER_NONE
    uint32_t socket;        // of the parent, or else of the character; MUSTER_NONE if that holds it dropped
    uint32_t depth;         // how many items are above it
} mu_item_link;

// The matrices are in the character's space, as of its last two palettes. A block is not zeroed, so those of
// a far crowd, which has no palettes of its own, take no physical memory.
typedef struct mu_item_block {
    mu_item items[MU_BLOCK];
    mu_item_link links[MU_BLOCK];
    mu_matrix models[MU_BLOCK];
    mu_matrix previous_models[MU_BLOCK];
} mu_item_block;

typedef struct mu_item_store {
    mu_pool pool;
    MU_LIST(mu_item_block *) blocks;
} mu_item_store;

static inline int32_t mu_automatic_level(const muster_asset *item_asset, int32_t character_level) {
    return character_level < 0 ? MUSTER_HIDDEN
                               : MU_MIN(character_level, (int32_t)item_asset->info.level_count - 1);
}

// NULL for a stale handle.
mu_item_link *mu_item_find(const muster_world *world, muster_item item);

// False, with the world's error set, for a stale handle.
bool mu_item_require(muster_world *world, muster_item item);

// MUSTER_NONE gives the character's origin.
muster_socket mu_socket_of(const muster_asset *asset, uint32_t socket);

bool mu_items_reserve(muster_world *world, uint32_t count);

// As the world ends.
void mu_items_destroy(muster_world *world);

// Whether an item at that offset needs a mu_item_offset. One on another item always does.
bool mu_item_needs_offset(const mu_matrix *offset, bool is_on_item);

// The identity if it has none.
static inline mu_matrix mu_item_own_offset(const mu_item_link *link) {
    return link->offset ? link->offset->own : mu_matrix_identity();
}

static inline mu_matrix mu_item_on_socket(const mu_item_link *link) {
    return link->offset ? link->offset->on_socket : mu_matrix_identity();
}

// In model space, from the character's socket to the item's farthest point.
float mu_item_extent(const muster_world *world, uint32_t index);

// Lets go of all that an item holds but its index and its place in a list.
void mu_item_clear(muster_world *world, uint32_t index);

// Fills in the records at an index that has just been acquired.
void mu_item_init(muster_world *world, uint32_t index, uint32_t kind);

// Puts a detached item, whose link has its socket and its offset, first on an item or else on a character.
// Both may be MUSTER_NONE.
void mu_item_link_to(muster_world *world, uint32_t index, uint32_t character, uint32_t parent);

// With the items on it.
void mu_item_detach(muster_world *world, uint32_t index);
void mu_items_detach_all(muster_world *world, uint32_t character_index);

// For a character that has just become another kind: finds each item's socket again by its key.
void mu_items_change_kind(muster_world *world, uint32_t character_index, mu_kind *old_kind);

#endif
