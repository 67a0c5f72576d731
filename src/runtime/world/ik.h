// Characters' IK targets, and the goals that each evaluation makes of them.
#ifndef MU_RUNTIME_WORLD_IK_H
#define MU_RUNTIME_WORLD_IK_H

#include "runtime/world/extras.h"

// With no targets. NULL if memory ran out.
mu_ik_state *mu_ik_state_create(const muster_world *world, const muster_asset *asset);

// What is wrong with a chain's target, or NULL.
const char *mu_find_target_error(const mu_ik_chain *chain, const muster_ik_target *target);

// For a character that has IK: takes its targets into model space, and fades them by distance. Workers may
// call it.
void mu_character_aim(const muster_world *world, uint32_t index);

void mu_character_shift_targets(const muster_world *world, uint32_t index, mu_vec3 shift);

// Just before it takes another kind: keeps the targets of chains that have the same name there. If memory
// runs out it changes nothing, and is false with the error set.
bool mu_character_carry_ik(muster_world *world, uint32_t index, const muster_asset *to);

#endif
