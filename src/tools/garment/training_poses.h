// The poses that a garment is bound on: the body's morphs at full weight, its most varied frames, and a
// few synthetic poses that move every joint.
#ifndef MU_TOOLS_GARMENT_TRAINING_POSES_H
#define MU_TOOLS_GARMENT_TRAINING_POSES_H

#include "tools/model/surface.h"
#include "tools/model/training_poses.h"

#define MU_GARMENT_POSES 32

typedef struct mu_garment_poses {
    mu_moment moments[MU_GARMENT_POSES]; // of the view that has the synthetic clips
    uint32_t first_synthetic;            // the moments from here on are synthetic motion
    mu_frames frames;                    // of the body's own clips
} mu_garment_poses;

// Adds the synthetic clips to `view`, a view of `body`, after its own. `surface` is the body's LOD0.
bool mu_garment_poses_init(muster_job *job, const mu_model *body, const mu_surface *surface, mu_model *view,
                           mu_garment_poses *training);

#endif
