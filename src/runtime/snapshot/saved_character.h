// One character in a snapshot. Restoring has three steps, so that a refusal changes nothing: reading and
// checking, making room, and applying, which cannot fail.
#ifndef MU_RUNTIME_SNAPSHOT_SAVED_CHARACTER_H
#define MU_RUNTIME_SNAPSHOT_SAVED_CHARACTER_H

#include "runtime/snapshot/stream.h"

typedef struct mu_restored_character {
    mu_character record; // without its palette, its items, its mesh set and its radius
    mu_character_data data;
    mu_transform previous;
    mu_root_state root;
    bool has_root;
    uint32_t kind;
    const char *animators[2]; // in the snapshot: its own, and the copy on show
    uint32_t animator_sizes[2];
    mu_extras *extras; // or NULL; the caller's to destroy until it is applied
} mu_restored_character;

void mu_save_character(mu_snapshot_writer *writer, const muster_world *world, uint32_t index);

// `restored` starts all zero.
bool mu_read_character(mu_snapshot_reader *reader, uint32_t kind, mu_restored_character *restored);

// At an index that has its block.
bool mu_make_room_for_character(muster_world *world, uint32_t index, const mu_restored_character *restored);

// Into a character of the right kind, with no extras. It leaves no palette.
void mu_apply_character(muster_world *world, uint32_t index, mu_restored_character *restored);

#endif
