// The meshes that levels are simplified from, and what matters in each.
#ifndef MU_TOOLS_LOD_BASE_MESH_H
#define MU_TOOLS_LOD_BASE_MESH_H

#include "tools/lod/reference.h"

// With a `triangle_count` of 0, it is the full one. Otherwise it has only the detail that a level of about
// that many needs, and has the morphs that show at `size` pixels. It has no simplifier if there can be none
// of that kind. NULL on failure.
const mu_base_mesh *mu_find_base(mu_reference *reference, mu_base_kind kind, size_t triangle_count,
                                 float size);

// Adds a simplifier's meshes to the chain's `animated`, as a level with the base's nodes and skins.
bool mu_base_add_level(mu_reference *reference, const mu_base_mesh *base, const mu_mesh *meshes,
                       mu_level *level);

// Per vertex of a level: whether it is one of the reference's locked ones. NULL if there are none.
bool mu_find_locked(mu_reference *reference, mu_arena *arena, const mu_level *level, const bool **locked);

#endif
