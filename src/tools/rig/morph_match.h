// Matching the morphs of two meshes.
#ifndef MU_TOOLS_RIG_MORPH_MATCH_H
#define MU_TOOLS_RIG_MORPH_MATCH_H

#include "tools/model/model.h"

// Per morph of `from`, one of `to` that no other gets, or MU_NONE. The bone map, which may be NULL, comes
// first, then exact names, then names as exporters mangle them. Morphs that share a name pair up in order.
// With `by_index`, one with no name takes the morph at its own index. NULL if memory ran out.
int32_t *mu_match_morphs(mu_arena *arena, const mu_mesh *from, const mu_mesh *to, const mu_bone_map *map,
                         bool by_index);

#endif
