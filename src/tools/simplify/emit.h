// What the files that write a reduced mesh's primitives share.
#ifndef MU_TOOLS_SIMPLIFY_EMIT_H
#define MU_TOOLS_SIMPLIFY_EMIT_H

#include "tools/simplify/corner_attributes.h"

// Each returns false if memory ran out.

// Builds a primitive from some of the reduced mesh's triangles, all but its weights. `corners` gets the
// reduced mesh's corner behind each vertex.
bool mu_emit_geometry(mu_arena *arena, mu_arena *scratch, const mu_corner_attributes *attributes,
                      const mu_submesh *submesh, const uint32_t *triangles, uint32_t triangle_count,
                      mu_primitive *primitive, uint32_t **corners);

// Gives a primitive one skinning per vertex, in terms of its part's skin.
bool mu_emit_weights(mu_arena *arena, const mu_level_setup *setup, const mu_submesh *submesh,
                     const mu_skinning *skinnings, mu_primitive *primitive);

#endif
