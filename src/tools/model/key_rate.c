#include "tools/model/key_rate.h"

#define ROUNDING 1e-5F     // relative to a value's size
#define SHORTEST_GAP 1e-4F // closer keys are a jump, and no sign of the rate
#define SAME_GAP 1.1F      // gaps within this factor of the shortest are one frame, rounded differently

static float largest(const float *values, uint32_t count) {
    float most = 0;
    for (uint32_t i = 0; i < count; i++) {
        most = MU_MAX(most, fabsf(values[i]));
    }
    return most;
}

static float largest_difference(const mu_channel *channel, const float *a, const float *b) {
    float same_side = 0;
    float other_side = 0;
    for (uint32_t i = 0; i < channel->width; i++) {
        same_side = MU_MAX(same_side, fabsf(a[i] - b[i]));
        other_side = MU_MAX(other_side, fabsf(a[i] + b[i]));
    }
    return channel->target == MU_ROTATION ? MU_MIN(same_side, other_side) : same_side;
}

bool mu_channel_leaves(const mu_channel *channel, const float *value) {
    float limit = ROUNDING * largest(value, channel->width);
    for (uint32_t key = 0; key < channel->key_count; key++) {
        const float *at = mu_channel_key(channel, key);
        if (largest_difference(channel, at, value) > limit) {
            return true;
        }
        if (channel->interpolation == MU_CUBIC && key > 0) {
            // The key before's out-tangent, and this key's in-tangent.
            float slope = largest(at - 2 * (size_t)channel->width, 2 * channel->width);
            if (slope * (channel->times[key] - channel->times[key - 1]) > limit) {
                return true;
            }
        }
    }
    return false;
}

typedef struct gaps {
    float shortest;
    double sum;
    double count;
} gaps;

// Of the gaps between moving keys that are below `limit`.
static gaps measure_gaps(const mu_clip *clip, float limit) {
    gaps found = {INFINITY, 0, 0};
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const mu_channel *channel = &clip->channels[i];
        uint32_t key_count = mu_channel_moves(channel) ? channel->key_count : 0;
        for (uint32_t key = 1; key < key_count; key++) {
            float gap = channel->times[key] - channel->times[key - 1];
            if (gap > SHORTEST_GAP && gap < limit) {
                found = (gaps){MU_MIN(found.shortest, gap), found.sum + gap, found.count + 1};
            }
        }
    }
    return found;
}

uint32_t mu_clip_source_intervals(const mu_clip *clip) {
    // One gap is too coarsely rounded to count a long clip's frames by.
    gaps closest = measure_gaps(clip, measure_gaps(clip, INFINITY).shortest * SAME_GAP);
    if (closest.count == 0) {
        return 1;
    }
    double intervals = round((clip->end - clip->start) * closest.count / closest.sum);
    return (uint32_t)MU_MIN(MU_MAX(intervals, 1), MU_MAX_CLIP_FRAMES);
}
