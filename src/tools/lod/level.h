// Making one level of a chain.
#ifndef MU_TOOLS_LOD_LEVEL_H
#define MU_TOOLS_LOD_LEVEL_H

#include "tools/lod/reference.h"
#include "tools/lod/spec.h"

#define MU_WORTH_A_LEVEL                                                                                     \
    0.8F // of the triangles before it: an optional level with more, and as many draws, is left out

typedef struct mu_built_level {
    mu_level chosen;      // with no parts if the level could not be made
    mu_level alternative; // the other weights; none unless there was a choice
    mu_level_weights weights;
    mu_level_counts counts;
    mu_base_kind kind;
    const bool *dropped_nodes; // NULL for LOD0
    const bool *counted;       // as in mu_candidate
} mu_built_level;

// The source as it is, or fitted to four influences where it has more.
bool mu_build_first_level(mu_reference *reference, mu_built_level *built);

// For a size by ratio, count or error. It has fewer triangles and vertices than `previous`. The request's
// triangle count is not used. Of `built`, set `counted` alone.
bool mu_build_level(mu_reference *reference, const mu_level_spec *spec, mu_simplify_request request,
                    mu_level_counts previous, mu_built_level *built);

// The same for a size in pixels. `previous_size` is the largest at which the level before looks right.
bool mu_build_pixel_level(mu_reference *reference, const mu_level_spec *spec, mu_simplify_request request,
                          const mu_built_level *previous, float previous_size, mu_built_level *built);

#endif
