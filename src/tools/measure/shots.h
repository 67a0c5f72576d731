// A shot is one pose of a character, seen from one side under one light.
#ifndef MU_TOOLS_MEASURE_SHOTS_H
#define MU_TOOLS_MEASURE_SHOTS_H

#include "tools/model/training_poses.h"

typedef struct mu_shot {
    mu_moment moment;
    mu_matrix axes;  // from the world to right, down and toward the eye
    mu_vec3 light;   // toward it, in those axes
    float jitter[2]; // of a pixel, so that no level is fitted to one pixel grid
} mu_shot;

// Each is an endless sequence, of which any first few are spread evenly over poses and sides.
typedef enum mu_shot_purpose {
    MU_SHOTS_TO_MEASURE, // the measuring frames, from the heights that cameras usually have
    MU_SHOTS_TO_FIT,     // other times, from a wider range of heights
    MU_SHOTS_TO_SEARCH   // the most unlike poses, from every side, below too
} mu_shot_purpose;

mu_shot mu_shot_at(const mu_model *model, const mu_frames *frames, mu_shot_purpose purpose, uint32_t number);

// At a yaw of zero it looks at a character that faces +Z; a positive pitch looks down. In radians.
mu_matrix mu_shot_axes(float yaw, float pitch);

#endif
