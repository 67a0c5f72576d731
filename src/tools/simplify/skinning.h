// Mixing and cutting the weights of the simplifier's vertices.
#ifndef MU_TOOLS_SIMPLIFY_SKINNING_H
#define MU_TOOLS_SIMPLIFY_SKINNING_H

#include "tools/simplify/lanes.h"

// With no room left, the weakest bone gives way to a stronger one.
void mu_skinning_add_bone(mu_skinning *sum, uint16_t bone, float weight);

// sum += skinning * factor
void mu_skinning_add(mu_skinning *sum, const mu_skinning *skinning, float factor);

// The plain cut: the strongest `limit`, in order, summing to one.
mu_skinning mu_skinning_cut(mu_skinning skinning, uint32_t limit);

#endif
