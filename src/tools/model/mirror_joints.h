// Pairs a skeleton's left and right joints.
#ifndef MU_TOOLS_MODEL_MIRROR_JOINTS_H
#define MU_TOOLS_MODEL_MIRROR_JOINTS_H

#include "tools/model/pose.h"

// Per node: its twin on the other side, or itself. Twins have the same parent or twin parents, lie as far
// from them, and have as many joints below. That holds in any pose and with any names. NULL if memory ran
// out.
int32_t *mu_find_mirror_joints(mu_arena *arena, const mu_pose *rest);

#endif
