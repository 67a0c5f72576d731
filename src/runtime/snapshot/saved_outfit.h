// A character's outfit in a snapshot: its items and its own values, by the hashes of their names.
#ifndef MU_RUNTIME_SNAPSHOT_SAVED_OUTFIT_H
#define MU_RUNTIME_SNAPSHOT_SAVED_OUTFIT_H

#include "runtime/outfit/outfits.h"
#include "runtime/snapshot/stream.h"

// Whether the character has anything to save.
bool mu_has_outfit(const muster_world *world, uint32_t index);

void mu_save_outfit(mu_snapshot_writer *writer, const muster_world *world, uint32_t index);

// For a character of that asset. The lists are in `arena`.
bool mu_read_outfit(mu_snapshot_reader *reader, mu_arena *arena, const muster_asset *asset,
                    mu_outfit_lists *outfit);

#endif
