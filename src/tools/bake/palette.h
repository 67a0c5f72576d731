// A level's palette: an entry for each joint and correction that its vertices use.
#ifndef MU_TOOLS_BAKE_PALETTE_H
#define MU_TOOLS_BAKE_PALETTE_H

#include "tools/bake/skeleton.h"

// Those of all levels, one after another.
typedef struct mu_baked_palettes {
    MU_LIST(mu_palette_entry) entries;
    MU_LIST(mu_matrix) corrections;
} mu_baked_palettes;

// Appends the level's entries. `bindings` is per bone of its surface. Returns each bone's entry, counted
// from the level's first, or NULL on failure.
uint16_t *mu_bake_palette(const mu_baked_skeleton *skeleton, const mu_baked_level *level,
                          const mu_joint_binding *bindings, mu_baked_palettes *palettes);

#endif
