// A humanoid in a T pose, which is where two different ones can be compared.
//
// Body space has its origin on the ground under the hips, Y up, X to the body's left and Z forward. In the T
// pose the arms and fingers lie along X with the palms down, and the legs along Y. The spine, the shoulders,
// the head and the feet stay as they were modelled, since their curves are the character's own.
#ifndef MU_TOOLS_RIG_T_POSE_H
#define MU_TOOLS_RIG_T_POSE_H

#include "tools/rig/humanoid.h"

typedef struct mu_t_pose {
    const mu_rig *rig;
    const mu_humanoid *body;
    mu_quat to_world; // from body space
    mu_vec3 origin;   // in the world
    mu_quat *turns;   // per node: from its bind pose in the world to the T pose in body space
    float leg_length;
    float hip_width; // from the middle to one hip joint
    float ankle_height[2];
    mu_vec3 balls[2];  // from each ankle to the ball of its foot
    bool is_estimated; // the file has no neutral pose, so this comes from its bones' axes and its clips
} mu_t_pose;

// Fills all but `balls`. False if memory ran out.
bool mu_t_pose_init(mu_t_pose *pose, mu_arena *arena, const mu_rig *rig, const mu_humanoid *body);

// Fills `balls`. A foot whose toes do not bend, or that has none, rolls on its tip.
void mu_t_pose_find_balls(mu_t_pose *pose, bool toes_bend);

// Replaces an estimate by the T pose of a rig with the same bones and axes, if `other` is one. `counterparts`
// has its node for each of this rig's.
void mu_t_pose_borrow(mu_t_pose *pose, const mu_t_pose *other, const int32_t *counterparts);

// A world point in body space.
static inline mu_vec3 mu_t_pose_point(const mu_t_pose *pose, mu_vec3 world) {
    return mu_quat_rotate(mu_quat_conjugate(pose->to_world), mu_sub(world, pose->origin));
}

// How far a node with this world matrix has turned from the T pose, in body space.
mu_quat mu_t_pose_delta(const mu_t_pose *pose, int32_t node, const mu_matrix *world);

// The direction of an upper or lower arm or leg.
static inline mu_vec3 mu_t_pose_limb_direction(int side, mu_side_bone bone) {
    return bone >= MU_UPPER_LEG ? mu_v3(0, -1, 0) : mu_v3(side == MU_LEFT ? 1.0F : -1.0F, 0, 0);
}

#endif
