// A character's extras in a snapshot. Its flags say which there are.
#ifndef MU_RUNTIME_SNAPSHOT_SAVED_EXTRAS_H
#define MU_RUNTIME_SNAPSHOT_SAVED_EXTRAS_H

#include "runtime/snapshot/stream.h"

void mu_save_extras(mu_snapshot_writer *writer, const muster_world *world, uint32_t index);

// `*extras` stays NULL if there are none, and is the caller's to destroy even on failure. The caller checks a
// ride's carrier, socket and depth.
bool mu_read_extras(mu_snapshot_reader *reader, const muster_asset *asset, mu_character_state state,
                    mu_extras **extras);

#endif
