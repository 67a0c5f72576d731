// Reading the committed pose. It is sampled afresh for each query, so a frame keeps no joints, and any joint
// can be read at any level.
#ifndef MU_RUNTIME_WORLD_JOINTS_H
#define MU_RUNTIME_WORLD_JOINTS_H

#include "muster/world.h"
#include "runtime/pose/blend.h"

// In model space; MUSTER_NONE is the origin.
mu_matrix mu_character_joint_model(const muster_world *world, uint32_t index, uint32_t joint);

// The mix's morph weights, with the host's overrides.
void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_clip_mix *mix,
                               float *weights);

#endif
