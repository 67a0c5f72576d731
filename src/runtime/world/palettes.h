// The palette allocator. A drawn character has two slots, for this pose and the one before, and gives
// them up when it leaves the views. Its offsets hold while it is drawn at one level, unless a large array is
// repacked, which poses everyone anew.
#ifndef MU_RUNTIME_WORLD_PALETTES_H
#define MU_RUNTIME_WORLD_PALETTES_H

#include "runtime/world/characters.h"
#include "runtime/world/mesh_sets.h"

// A page holds this many first slots and then their second ones, so that neighbours that change together
// make one range to upload.
#define MU_PAGE_SLOTS 16

// The slots of one size.
typedef struct mu_size_class {
    uint32_t size; // in matrices
    uint32_t total;
    uint32_t wanted;        // in this frame
    MU_LIST(uint32_t) free; // with room for all
} mu_size_class;

typedef struct mu_palette_allocator {
    MU_LIST(mu_size_class) size_classes;
    MU_LIST(mu_matrix) matrices; // not in an arena, so that spare capacity is never touched
    size_t initialised;          // matrices; at least the count
    uint32_t roomy_frames;       // in a row, in which most of the array was spare
} mu_palette_allocator;

static inline uint32_t mu_slot_offset(const mu_character *character, const mu_mesh_set_level *set_level,
                                      bool second) {
    return character->palette + (second ? MU_PAGE_SLOTS * set_level->slot_size : 0);
}

static inline uint32_t mu_current_slot(const mu_character *character, const mu_mesh_set_level *set_level) {
    return mu_slot_offset(character, set_level, character->state.second_slot);
}

// In floats.
static inline uint32_t mu_morph_offset(uint32_t slot, const mu_mesh_set_level *set_level) {
    return (slot + set_level->palette_size) * MU_MATRIX_FLOATS;
}

bool mu_palettes_init(muster_world *world);

// Adds the class if it is new.
bool mu_size_class_find(muster_world *world, uint32_t size, uint32_t *size_class);
void mu_palette_release(muster_world *world, mu_character *character);

// Gives new slots to the characters that the visibility pass listed as resized.
bool mu_palettes_assign(muster_world *world);

// Gives new slots to all that are visible, and counts them as each slice's to pose.
bool mu_palettes_repack(muster_world *world);

#endif
