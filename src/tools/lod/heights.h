// The screen heights at which a chain changes level.
#ifndef MU_TOOLS_LOD_HEIGHTS_H
#define MU_TOOLS_LOD_HEIGHTS_H

#include "tools/lod/chain.h"

// Sets every level's `screen_height` from the next one's error. They descend strictly, from at most
// 1 to `cull_below`. Returns the first level that this shows before its error allows, or 0.
uint32_t mu_set_screen_heights(muster_chain *chain, float cull_below);

#endif
