// Characters on other characters' sockets. No character rides itself. A carrier's riders are one list, by
// descending index, so that a restore gives the same list.
#ifndef MU_RUNTIME_WORLD_RIDERS_H
#define MU_RUNTIME_WORLD_RIDERS_H

#include "runtime/world/extras.h"

// How many carriers are under it.
uint32_t mu_rider_depth(const muster_world *world, uint32_t index);

// The level that its carrier gives a rider, or MUSTER_HIDDEN.
int32_t mu_rider_level(const muster_world *world, uint32_t index);

// In the world, on its carrier's present place and pose. Shear is lost.
mu_transform mu_rider_present_transform(const muster_world *world, uint32_t index);

// Moves a rider to its socket, once its carrier is in place. Workers may call it.
void mu_rider_follow(const muster_world *world, uint32_t index);

// Has the character, and each that carries it, show its present pose and place, which no interval has a say
// in. False, with the error set, if memory runs out.
bool mu_riders_show_present(muster_world *world, uint32_t index);

// Takes the character off its carrier, and its riders off it.
void mu_riders_part_from(muster_world *world, uint32_t index);

// For a carrier that has just become another kind: finds each rider's socket again by its key.
void mu_riders_change_kind(muster_world *world, uint32_t index, const muster_asset *old_asset);

#endif
