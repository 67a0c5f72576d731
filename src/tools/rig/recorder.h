// Sampling a clip frame by frame into channels of another model.
#ifndef MU_TOOLS_RIG_RECORDER_H
#define MU_TOOLS_RIG_RECORDER_H

#include "tools/model/pose.h"

typedef MU_LIST(mu_channel) mu_channel_list;

typedef struct mu_recorder {
    const mu_model *model;
    MU_LIST(int32_t) nodes;
    uint32_t frame_count;
    float *times; // on the clip's own clock
    mu_interpolation interpolation;
    mu_transform *locals; // per node, its frames
} mu_recorder;

// The frames are even, and meet each key of `clip` where those are even too. `recorded` is per node of
// `model`.
bool mu_recorder_init(muster_job *job, mu_arena *scratch, const mu_model *source, const mu_clip *clip,
                      const mu_model *model, const bool *recorded, mu_recorder *recorder);

// A step is sampled just after its key, so that rounding cannot give the value before it.
static inline mu_moment mu_recorder_moment(const mu_recorder *recorder, int32_t clip, uint32_t frame) {
    float after = recorder->interpolation == MU_STEP ? 1e-3F : 0;
    return (mu_moment){clip, recorder->times[frame] - recorder->times[0] + after};
}

// `locals` is per node of the model.
void mu_recorder_store(mu_recorder *recorder, uint32_t frame, const mu_transform *locals);

// Adds a channel for whatever leaves the rest pose.
void mu_recorder_finish(const mu_recorder *recorder, mu_arena *arena, mu_channel_list *channels);

// Adds a channel that holds the part of `local` that `held` names all through `clip`, unless the node rests
// so.
void mu_hold_transform(mu_arena *arena, const mu_model *model, mu_channel held, const mu_transform *local,
                       const mu_clip *clip, mu_channel_list *channels);

#endif
