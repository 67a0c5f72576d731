// What a clip's own keys say about how to sample it.
#ifndef MU_TOOLS_MODEL_KEY_RATE_H
#define MU_TOOLS_MODEL_KEY_RATE_H

#include "tools/model/model.h"

#define MU_MAX_CLIP_FRAMES (1U << 20)
#define MU_MAX_BAKED_KEYS (1U << 28) // in all clips together

// Whether the channel ever differs from `value` by more than rounding.
bool mu_channel_leaves(const mu_channel *channel, const float *value);

static inline bool mu_channel_moves(const mu_channel *channel) {
    return mu_channel_leaves(channel, mu_channel_key(channel, 0));
}

// Into how many even intervals the clip's closest moving keys divide it: 1 to MU_MAX_CLIP_FRAMES.
uint32_t mu_clip_source_intervals(const mu_clip *clip);

#endif
