// Choosing the moments of a model's motion to fit on and to measure on.
#ifndef MU_TOOLS_MODEL_TRAINING_POSES_H
#define MU_TOOLS_MODEL_TRAINING_POSES_H

#include "tools/model/pose.h"

#define MU_TRAINING_POSES 24 // that a chain is fitted on

typedef struct mu_moments {
    mu_moment *items;
    uint32_t count;
} mu_moments;

typedef struct mu_frames {
    mu_moments training;    // the rest pose, then the poses that differ most from all before them
    mu_moments further;     // that order continued, for seeking the worst error
    mu_moments measuring;   // 128 or more other times, as many from each clip, in the clips' order
    uint32_t made_up_count; // of the last training poses
} mu_frames;

// Poses are compared by what they do to LOD0. Without clips, the rest pose alone is both the
// training and the measuring set.
bool mu_frames_choose(muster_job *job, mu_arena *arena, const mu_model *model, uint32_t most_training,
                      mu_frames *frames);

// If the model has joints and no clip, gives it one that bends them through plausible angles,
// and sets `added`. That clip is not for writing out, so pass a view (mu_model_view).
bool mu_add_synthetic_motion(muster_job *job, mu_model *model, bool *added);

#define MU_MADE_UP_POSES 8

// What a game may move although no clip does: skirt and hair bones under physics, or a blink from code.
typedef struct mu_made_up_motion {
    mu_moments poses;     // none if the clips move everything
    const bool *nodes;    // per node: whether they turn it
    uint32_t morph_count; // that they play
} mu_made_up_motion;

// Gives the model a last clip for those poses, if there are any. Pass a view, as above.
bool mu_add_made_up_motion(muster_job *job, mu_model *model, mu_made_up_motion *made_up);

#endif
