// The poses that a garment is bound on: the body's most varied frames, a few made-up ones that
// move every joint, and its morphs at full weight.
#ifndef MU_TOOLS_GARMENT_TRAINING_POSES_H
#define MU_TOOLS_GARMENT_TRAINING_POSES_H

#include "tools/model/surface.h"
#include "tools/model/training_poses.h"

#define MU_GARMENT_POSES 32

typedef struct mu_garment_poses {
    mu_model *model; // a view of the body, with the made-up clips after its own
    mu_moment moments[MU_GARMENT_POSES];
    uint32_t first_made_up; // the moments from here on are made up
    mu_frames frames;       // of the body's own clips
} mu_garment_poses;

// Destroy `model` afterwards, even after a failure.
bool mu_garment_poses_init(muster_job *job, const mu_model *body, const mu_surface *surface,
                           mu_garment_poses *training);

#endif
