// Where each joint's vertices lie. That is enough to bound the model in any pose, and to say
// how far two poses put the skin apart, without skinning it.
#ifndef MU_TOOLS_BAKE_EXTENT_H
#define MU_TOOLS_BAKE_EXTENT_H

#include "tools/bake/steps.h"

#define MU_PROBE_COUNT 14 // along the axes and the diagonals

// In the joint's space.
typedef struct mu_extent {
    mu_bounds bounds;               // of every vertex that it moves, at any morph weights; may be empty
    mu_vec3 probes[MU_PROBE_COUNT]; // its outermost vertices
    float depths[MU_PROBE_COUNT];
} mu_extent;

// One for each joint, and then one for the model's origin. Also sets the morphs' reaches. NULL if
// memory ran out.
mu_extent *mu_extents_measure(mu_baker *baker);

// Grows the asset's bounds and its sockets' reaches to hold a pose, given as a matrix a joint.
void mu_extents_include(mu_baker *baker, const mu_extent *extents, const mu_matrix *models);

// How far apart two poses put any probe.
float mu_extents_distance(const mu_extent *extents, uint32_t joint_count, const mu_matrix *a,
                          const mu_matrix *b);

#endif
