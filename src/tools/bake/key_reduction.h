// Choosing which of a clip's rotations can do with keys at fewer frames, or with one.
#ifndef MU_TOOLS_BAKE_KEY_REDUCTION_H
#define MU_TOOLS_BAKE_KEY_REDUCTION_H

#include "tools/bake/clip_sampler.h"

typedef struct mu_key_reduction {
    mu_key_rate *rates; // per joint
    uint16_t shifts[2]; // of MU_RATE_COARSE and MU_RATE_COARSER
    mu_quat *keys; // per frame and joint, for those at a coarse rate: what to store in place of the source's
} mu_key_reduction;

// On entry the rates are MU_RATE_FULL where the selected clip turns a joint, and otherwise MU_RATE_CONSTANT.
// It lowers as many as the tolerance allows. False if memory ran out.
bool mu_reduce_keys(mu_clip_sampler *sampler, const mu_frame_plan *plan, mu_arena *arena,
                    mu_key_reduction *reduction);

#endif
