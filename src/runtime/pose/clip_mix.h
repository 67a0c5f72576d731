// The input of posing: clips, each with a time and a weight. A controller produces it.
#ifndef MU_RUNTIME_POSE_CLIP_MIX_H
#define MU_RUNTIME_POSE_CLIP_MIX_H

#include "muster/base.h"

#define MU_MAX_MIXED_CLIPS 8 // two layers, each fading between two blends of two clips

typedef struct mu_mixed_clip {
    uint32_t clip;
    float time;   // seconds, 0 to the clip's length
    float weight; // above zero
} mu_mixed_clip;

// The pose to evaluate; with no clips, the rest pose. The first `base_count` weights sum to one.
// The others belong to the masked layer and sum to `layer_weight`. At joint j, a base clip counts
// weight * (1 - layer_weight * mask[j]), and a layer clip weight * mask[j]. Morph tracks blend the
// same way, with a mask of 1 for a morph that the layer's clip animates.
typedef struct mu_clip_mix {
    uint32_t count;
    uint32_t base_count;
    float layer_weight;
    mu_mixed_clip clips[MU_MAX_MIXED_CLIPS];
} mu_clip_mix;

#endif
