// What planning a retarget leaves for playing it.
#ifndef MU_TOOLS_RIG_RETARGETER_H
#define MU_TOOLS_RIG_RETARGETER_H

#include "tools/rig/plant_feet.h"
#include "tools/rig/retarget.h"

// How one target bone is driven.
typedef struct mu_bone_driver {
    int32_t node;
    int32_t leader;     // the driven node that carries it, or MU_NONE for the root and the hips
    int32_t sources[2]; // it turns as a blend of these, or as its leader if they are MU_NONE
    float blend;
    bool is_extra; // no part of the humanoid, such as hair or a prop's bone: it may slide and scale too
} mu_bone_driver;

struct mu_retargeter {
    const mu_rig_match *match;
    mu_t_pose source;
    mu_t_pose target;
    float scale;
    MU_LIST(mu_bone_driver) drivers; // leaders first
    // Per target node:
    int32_t *driver_of;
    bool *recorded;
    mu_transform *bound; // its local transform in the bind pose
    mu_quat *deltas;     // from the T pose, in body space
    mu_vec3 *positions;  // in body space
    mu_pose source_pose;
    mu_pose target_pose;
    mu_leg legs[2];
    mu_arena *arena;
};

#endif
