// The poses that a garment is bound on: the body's most varied frames, a few made-up ones that
// move every joint, and its morphs at full weight.
#ifndef MU_TOOLS_GARMENT_TRAINING_POSES_H
#define MU_TOOLS_GARMENT_TRAINING_POSES_H

#include "tools/model/surface.h"
#include "tools/model/training_poses.h"

#define MU_BIND_POSES 32

typedef struct mu_exercise {
    mu_model *model; // a view of the body, with the made-up clips after its own
    mu_moment moments[MU_BIND_POSES];
    uint32_t first_made_up; // the moments from here on are made up
    mu_frames frames;       // of the body's own clips
} mu_exercise;

// Destroy `model` afterwards, even after a failure.
bool mu_exercise_init(muster_job *job, const mu_model *body, const mu_surface *surface,
                      mu_exercise *exercise);

#endif
