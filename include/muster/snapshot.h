// Saving a character or a world as bytes, and going back to them, for saved games, replays and rollback. Call
// these between frames. See docs/snapshots.md.
#ifndef MUSTER_SNAPSHOT_H
#define MUSTER_SNAPSHOT_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

// Each returns the snapshot's size in bytes, or 0 on failure, and writes it only if `capacity` is enough.
// `buffer` may be NULL, to ask for the size, and needs no alignment.

// Its transform, playback, parameters, IK targets, overrides, tint, level, interval and outfit. Its user id,
// its items, its garments and its riders belong to the world.
MUSTER_API size_t muster_save_character(muster_world *world, muster_character character, void *buffer,
                                        size_t capacity);

// Every character, item and garment, with their handles, and the events that are yet to come out. Kinds and
// views are not saved.
MUSTER_API size_t muster_save_world(muster_world *world, void *buffer, size_t capacity);

// Both refuse a snapshot that is damaged, or for other assets, and then change nothing.

// Into any character of the same asset, in any world. It leaves no motion vectors.
MUSTER_API bool muster_restore_character(muster_world *world, muster_character character, const void *data,
                                         size_t size);

// Replaces all characters, items and garments. The world must have prepared their assets, in any order. The
// latest frame is empty until the next is made. Call muster_finish_outfits() if that one must show every
// look.
MUSTER_API bool muster_restore_world(muster_world *world, const void *data, size_t size);

#ifdef __cplusplus
}
#endif

#endif
