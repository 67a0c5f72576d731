// Rigid items and riders on sockets. The host owns them: an item that is detached is hidden, not destroyed.
#ifndef MUSTER_EQUIPMENT_H
#define MUSTER_EQUIPMENT_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

// Adds an item, attached to nothing. The kind must be rigid equipment, which has no joints and no morphs.
MUSTER_API muster_item muster_spawn_item(muster_world *world, muster_kind kind);

// Removes an item. The items on it are detached.
MUSTER_API bool muster_despawn_item(muster_world *world, muster_item item);

// The index of the kind's socket with that key, or MUSTER_NONE.
MUSTER_API uint32_t muster_find_socket(const muster_world *world, muster_kind kind, const char *key);

// A socket of the latest evaluation, in world space.
MUSTER_API bool muster_get_socket(const muster_world *world, muster_character character, uint32_t socket,
                                  muster_matrix *matrix);

// Moves the item to a character's socket. `offset` is relative to the socket, and may be NULL.
MUSTER_API bool muster_attach(muster_world *world, muster_item item, muster_character body, uint32_t socket,
                              const muster_transform *offset);

// Moves the item to a socket of another item. `offset` is relative to the socket, and may be NULL.
MUSTER_API bool muster_attach_to_item(muster_world *world, muster_item item, muster_item carrier,
                                      uint32_t socket, const muster_transform *offset);

// Takes the item off its socket, with the items on it. They are hidden until it is attached again.
MUSTER_API bool muster_detach(muster_world *world, muster_item item);

// Leaves the item in the world, with the items on it, until it is attached or detached. A NULL `transform`
// drops it where it is. Call it again to move it. It takes its level by its own size on screen.
MUSTER_API bool muster_drop(muster_world *world, muster_item item, const muster_transform *transform);

// Holds the item at a level or at MUSTER_HIDDEN. MUSTER_AUTOMATIC, the default, follows its character, or
// goes by the item's own size on screen if its asset has `levels_by_picture`. Either way, an item hides with
// an item that carries it.
MUSTER_API bool muster_set_item_level(muster_world *world, muster_item item, int32_t level);

// The rule that follows a character: the character's level, clamped to the item's last, or MUSTER_HIDDEN with
// the character.
MUSTER_API int32_t muster_item_level_for(const muster_asset *item_asset, int32_t body_level);

// Four bytes that come back in the item's instances, as with muster_set_tint().
MUSTER_API bool muster_set_item_tint(muster_world *world, muster_item item, uint32_t rgba);

// A number of the host's, which comes back in the item's instances.
MUSTER_API bool muster_set_item_user_id(muster_world *world, muster_item item, uint32_t user_id);

typedef struct muster_item_state {
    uint32_t size;
    muster_kind kind;
    muster_character body;   // what carries it, directly or through items; or a zero handle
    int32_t level;           // or MUSTER_HIDDEN
    muster_matrix transform; // in world space; the identity if it is neither carried nor dropped
} muster_item_state;

// Writes the item's state. `size` is the size of the caller's struct.
MUSTER_API bool muster_get_item_state(const muster_world *world, muster_item item, muster_item_state *state,
                                      size_t size);

#define MUSTER_MAX_RIDER_DEPTH 8

// Puts a character on another's socket: a rider, a bow or a banner. It plays its own clips, and takes the
// carrier's level as an item does. It cannot be moved until it dismounts. `offset` may be NULL.
MUSTER_API bool muster_mount(muster_world *world, muster_character rider, muster_character carrier,
                             uint32_t socket, const muster_transform *offset);

// Leaves the rider where it is, as does despawning its carrier.
MUSTER_API bool muster_dismount(muster_world *world, muster_character rider);

// The character that it rides, or a zero handle.
MUSTER_API muster_character muster_get_carrier(const muster_world *world, muster_character rider);

#ifdef __cplusplus
}
#endif

#endif
