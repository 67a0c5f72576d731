// Keeping a retargeted humanoid's feet where its source's are. Everything is in the target's body space.
#ifndef MU_TOOLS_RIG_PLANT_FEET_H
#define MU_TOOLS_RIG_PLANT_FEET_H

#include "tools/rig/t_pose.h"

typedef struct mu_leg {
    mu_vec3 hip;
    mu_quat turns[3]; // of the upper leg, the lower leg and the foot, from the T pose
    float lengths[2];
    mu_vec3 source_ankle; // in the source's body space
    // From the last frame:
    mu_vec3 stance;  // the level offset that wider hips and a longer foot give the ball
    mu_vec3 landing; // a further one, that puts the foot down where the copied leg would
    mu_vec3 source_ball;
    mu_vec3 sideways; // the foot's axis
} mu_leg;

// How the pelvis must move: it turns about the point between the hip joints, and that point shifts.
typedef struct mu_pelvis_change {
    mu_quat tilt;
    mu_vec3 shift;
} mu_pelvis_change;

// Bends the legs. Frames come in order, and `is_first` starts a clip.
mu_pelvis_change mu_plant_feet(const mu_t_pose *source, const mu_t_pose *target, mu_leg legs[2],
                               bool is_first);

#endif
