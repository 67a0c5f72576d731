// Making one level of a chain: its size, and the better of its two sets of weights.
#ifndef MU_TOOLS_LOD_LEVEL_H
#define MU_TOOLS_LOD_LEVEL_H

#include "tools/lod/chain.h"
#include "tools/lod/spec.h"
#include "tools/simplify/simplify.h"

typedef struct mu_level_builder {
    muster_job *job;
    muster_chain *chain; // meshes are added to its `animated`
    mu_simplifier *simplifier;
    bool skinned;
} mu_level_builder;

typedef struct mu_built_level {
    mu_level chosen;      // with no parts if the level could not be made
    mu_level alternative; // the other weights; none with MU_WEIGHTS_SOURCE
    mu_level_weights weights;
    mu_level_counts counts;
} mu_built_level;

// The source as it is, or fitted to four influences where it has more.
bool mu_build_first_level(const mu_level_builder *builder, mu_built_level *built);

// It has fewer triangles and vertices than `previous`. The request's triangle count is not used.
bool mu_build_level(const mu_level_builder *builder, const mu_level_spec *spec, mu_simplify_request request,
                    mu_level_counts previous, mu_built_level *built);

#endif
