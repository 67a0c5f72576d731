// Moves over the ground: chaining them, and finding those of a motion.
#ifndef MU_RUNTIME_CONTROLLER_ROOT_MOTION_H
#define MU_RUNTIME_CONTROLLER_ROOT_MOTION_H

#include "runtime/controller/motion.h"

// `first`, and then `second` from where that ends.
mu_root_motion mu_root_motion_chain(mu_root_motion first, mu_root_motion second);

// Turns the transform, and returns its step in the world, for the caller to add.
mu_vec3 mu_root_motion_apply(mu_root_motion motion, muster_transform *transform);

// Of the base layer over the next `seconds`, in which no transition falls. `motions` are its sides.
mu_root_motion mu_base_root_motion(const mu_animator *animator, const mu_motion motions[2], double seconds);

#endif
