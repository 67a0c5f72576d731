// Reading and overriding the pose on show. It is sampled afresh for each query, so a frame keeps no joints,
// and any joint can be read at any level.
#ifndef MU_RUNTIME_WORLD_JOINTS_H
#define MU_RUNTIME_WORLD_JOINTS_H

#include "runtime/world/extras.h"

// Its inertia, its overrides and its IK goals.
void mu_add_extras_to_program(const muster_world *world, uint32_t index, mu_pose_program *program);

// In model space; MUSTER_NONE is the origin.
mu_matrix mu_character_joint_model(const muster_world *world, uint32_t index, uint32_t joint);

// The same in the pose that catching up would give, with the IK goals and the inertia that it has so far.
mu_matrix mu_character_present_joint_model(const muster_world *world, uint32_t index, uint32_t joint);

// The program's morph weights, with the host's overrides.
void mu_character_blend_morphs(const muster_world *world, uint32_t index, const mu_pose_program *program,
                               float *weights);

// For a character that has joint overrides: whether this frame set them.
bool mu_overrides_are_fresh(const muster_world *world, uint32_t index);
void mu_character_end_overrides(const muster_world *world, uint32_t index);

// Of joints and morphs, which are sized for one kind.
void mu_character_free_overrides(muster_world *world, uint32_t index);

// Empty, with room for that many. NULL if memory ran out.
mu_joint_overrides *mu_overrides_create(const muster_world *world, uint32_t capacity);

// There must be room for one more, unless the joint has one.
void mu_overrides_set(mu_joint_overrides *overrides, const muster_asset *asset, uint32_t joint,
                      const mu_transform *local);

#endif
