// The palette allocator. A drawn character has two slots, for this pose and the one before, and gives
// them up when it leaves the views. Its offsets hold while it is drawn at one level, unless a large array is
// repacked, which poses everyone anew. The tables of shared poses lie in the same array.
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

// In matrices. A coarser level for shadows has its palette at the end.
static inline uint32_t mu_slot_size(const mu_mesh_set *mesh_set, mu_detail detail) {
    if (detail.shares_pose) {
        return mesh_set->tint_size;
    }
    uint32_t size = mesh_set->levels[detail.level].slot_size;
    return detail.shadow_level == detail.level ? size
                                               : size + mesh_set->levels[detail.shadow_level].palette_size;
}

static inline uint32_t mu_slot_class(const mu_mesh_set *mesh_set, mu_detail detail) {
    return detail.shares_pose ? mesh_set->tint_class
                              : mesh_set->levels[detail.level].size_classes[detail.shadow_level];
}

static inline uint32_t mu_slot_offset(const mu_character *character, uint32_t slot_size, bool second) {
    return character->palette + (second ? MU_PAGE_SLOTS * slot_size : 0);
}

static inline uint32_t mu_current_slot(const mu_character *character, const mu_mesh_set *mesh_set) {
    return mu_slot_offset(character, mu_slot_size(mesh_set, character->slots), character->state.second_slot);
}

// In floats.
static inline uint32_t mu_morph_offset(uint32_t slot, const mu_mesh_set_level *set_level) {
    return (slot + set_level->palette_size) * MU_MATRIX_FLOATS;
}

// The same for a character that draws a row of shared poses.
static inline uint32_t mu_shared_morph_offset(const mu_character *character, uint32_t row,
                                              const mu_mesh_set *mesh_set) {
    if (mesh_set->source.write_morphs) {
        return character->palette * MU_MATRIX_FLOATS + 4 * mesh_set->source.tint_count;
    }
    const mu_mesh_set_level *set_level = &mesh_set->levels[character->slots.level];
    return mu_morph_offset(row + mu_whole_runs(mesh_set->asset->info.socket_count), set_level);
}

bool mu_palettes_init(muster_world *world);

// Works out the sizes of the set's slots and rows, and adds their classes. False if memory ran out.
bool mu_palettes_size_slots(muster_world *world, mu_mesh_set *mesh_set);

void mu_palette_release(muster_world *world, mu_character *character);

// Gives new slots to the characters that the visibility pass listed as resized.
bool mu_palettes_assign(muster_world *world);

// Gives new slots to all that are visible, and counts them as each slice's to pose.
bool mu_palettes_repack(muster_world *world);

#endif
