// For the sampling kernel: one sample of each of eight programs, and reading a track's value from it.
// Rotation keys stay integers until they are mixed, so they come out with a length near MU_KEY_LENGTH.
#ifndef MU_RUNTIME_POSE_KEY_LANES_H
#define MU_RUNTIME_POSE_KEY_LANES_H

#include "base/simd/transforms.h"
#include "runtime/clip/cursor.h"
#include "runtime/pose/kernel.h"

#define MU_KEY_WEIGHT_ONE 16384 // the largest power of two in an int16_t
#define MU_KEY_LENGTH (32767.0F * MU_KEY_WEIGHT_ONE)

// What the lanes have in common. Each gives the same bits, and the later ones are faster.
typedef enum mu_key_sharing {
    MU_SHARE_NOTHING,
    MU_SHARE_CLIP, // so a track has one key offset for all
    MU_SHARE_TIME  // too, so only the first lane is filled in
} mu_key_sharing;

// The keys of one rate, per lane.
typedef struct mu_rate_lanes {
    const mu_rotation_key *before[MU_GROUP];
    const mu_rotation_key *after[MU_GROUP];
    int16_t weights[MU_GROUP][8]; // as mu_quads_mix_int16() takes them
} mu_rate_lanes;

typedef struct mu_key_lanes {
    mu_rate_lanes rates[MU_RATE_COUNT];
    const uint16_t *key_offsets[MU_GROUP];
    const float *floats[MU_GROUP][2]; // by whether the track is animated
    uint32_t float_steps[MU_GROUP];
    mu_lanes fractions;
    mu_lanes weights;
    mu_key_sharing sharing;
} mu_key_lanes;

MU_INLINE void mu_set_rate_lane(mu_rate_lanes *rate, uint32_t lane, mu_rotation_rows rows) {
    int16_t later = (int16_t)(int32_t)(rows.fraction * MU_KEY_WEIGHT_ONE + 0.5F);
    const int16_t pair[2] = {(int16_t)(MU_KEY_WEIGHT_ONE - later), later};
    uint32_t both;
    memcpy(&both, pair, sizeof both);
    memcpy(rate->weights[lane], (const uint32_t[]){both, both, both, both}, sizeof rate->weights[lane]);
    rate->before[lane] = rows.before;
    rate->after[lane] = rows.after;
}

MU_INLINE void mu_seek_lane(mu_key_lanes *keys, uint32_t lane, const muster_asset *asset,
                            const mu_clip_sample *sample) {
    mu_cursor cursor = mu_cursor_seek(asset, sample->clip, sample->time);
    const mu_file_clip *clip = cursor.clip;
    size_t width = clip->rotations.frame_width;
    const mu_rotation_key *next = asset->rotation_keys + clip->rotations.first;
    mu_set_rate_lane(&keys->rates[MU_RATE_CONSTANT], lane, (mu_rotation_rows){next, next, 0});
    next += clip->rotations.constant_count;
    const mu_rotation_key *frame = next + cursor.frame * width;
    mu_set_rate_lane(&keys->rates[MU_RATE_FULL], lane,
                     (mu_rotation_rows){frame, frame + width, cursor.fraction});
    next += clip->frame_count * width;
    if (clip->coarse[0].row_width > 0) {
        mu_set_rate_lane(&keys->rates[MU_RATE_COARSE], lane,
                         mu_cursor_coarse_rows(cursor, next, clip->coarse[0]));
        next +=
            (size_t)clip->coarse[0].row_width * mu_coarse_row_count(clip->frame_count, clip->coarse[0].shift);
    }
    if (clip->coarse[1].row_width > 0) {
        mu_set_rate_lane(&keys->rates[MU_RATE_COARSER], lane,
                         mu_cursor_coarse_rows(cursor, next, clip->coarse[1]));
    }
    keys->key_offsets[lane] = asset->key_offsets + clip->first_key_offset;
    keys->floats[lane][0] = asset->float_keys + clip->floats.first;
    keys->floats[lane][1] =
        keys->floats[lane][0] + clip->floats.constant_count + (size_t)cursor.frame * clip->floats.frame_width;
    keys->float_steps[lane] = clip->floats.frame_width;
    keys->fractions.lane[lane] = cursor.fraction;
}

// A lane with no sample borrows another's, with no weight. At least one must have one.
static inline void mu_key_lanes_init(mu_key_lanes *keys, const muster_asset *asset,
                                     const mu_clip_sample *const samples[MU_GROUP]) {
    const mu_clip_sample *first = samples[0];
    for (uint32_t lane = 1; !first; lane++) {
        first = samples[lane];
    }
    bool same_clip = true;
    bool same_time = true;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        const mu_clip_sample *sample = samples[lane] ? samples[lane] : first;
        keys->weights.lane[lane] = samples[lane] ? sample->weight : 0;
        same_clip &= sample->clip == first->clip;
        same_time &= sample->time == first->time;
    }
    keys->sharing = !same_clip ? MU_SHARE_NOTHING : same_time ? MU_SHARE_TIME : MU_SHARE_CLIP;
    for (uint32_t lane = 0; lane < (keys->sharing == MU_SHARE_TIME ? 1 : MU_GROUP); lane++) {
        mu_seek_lane(keys, lane, asset, samples[lane] ? samples[lane] : first);
    }
}

MU_INLINE mu_f8 mu_mix_lanes(const mu_rate_lanes *low, size_t low_offset, int low_lane,
                             const mu_rate_lanes *high, size_t high_offset, int high_lane) {
    return mu_quads_mix_int16((const int16_t *)(low->before[low_lane] + low_offset),
                              (const int16_t *)(low->after[low_lane] + low_offset),
                              (const int16_t *)(high->before[high_lane] + high_offset),
                              (const int16_t *)(high->after[high_lane] + high_offset), low->weights[low_lane],
                              high->weights[high_lane]);
}

MU_INLINE mu_f8 mu_mix_any_clips(const mu_key_lanes *keys, size_t track, int quad) {
    size_t low = keys->key_offsets[quad][track];
    size_t high = keys->key_offsets[quad + 4][track];
    return mu_mix_lanes(&keys->rates[low / MU_RATE_UNIT], low % MU_RATE_UNIT, quad,
                        &keys->rates[high / MU_RATE_UNIT], high % MU_RATE_UNIT, quad + 4);
}

MU_INLINE mu_q8 mu_spread_quad(mu_f8 quads) {
    mu_f8 spread[4];
    mu_quads_spread(quads, spread);
    return (mu_q8){{spread[0], spread[1], spread[2]}, spread[3]};
}

MU_INLINE mu_q8 mu_sample_rotation(const mu_key_lanes *keys, size_t track) {
    if (keys->sharing == MU_SHARE_NOTHING) {
        return mu_q8_from_quads(mu_mix_any_clips(keys, track, 0), mu_mix_any_clips(keys, track, 1),
                                mu_mix_any_clips(keys, track, 2), mu_mix_any_clips(keys, track, 3));
    }
    size_t key_offset = keys->key_offsets[0][track];
    const mu_rate_lanes *rate = &keys->rates[key_offset / MU_RATE_UNIT];
    size_t at = key_offset % MU_RATE_UNIT;
    if (key_offset < MU_RATE_UNIT || keys->sharing == MU_SHARE_TIME) {
        return mu_spread_quad(mu_mix_lanes(rate, at, 0, rate, at, 0));
    }
    return mu_q8_from_quads(mu_mix_lanes(rate, at, 0, rate, at, 4), mu_mix_lanes(rate, at, 1, rate, at, 5),
                            mu_mix_lanes(rate, at, 2, rate, at, 6), mu_mix_lanes(rate, at, 3, rate, at, 7));
}

static inline mu_v8 mu_sample_vector(const mu_key_lanes *keys, size_t track) {
    uint32_t first = keys->key_offsets[0][track];
    if (keys->sharing != MU_SHARE_NOTHING && first < MU_KEY_ANIMATED) {
        const float *constant = keys->floats[0][0] + first;
        return mu_v8_splat(constant[0], constant[1], constant[2]);
    }
    if (keys->sharing == MU_SHARE_TIME) {
        const float *before = keys->floats[0][1] + first % MU_KEY_ANIMATED;
        const float *after = before + keys->float_steps[0];
        mu_v8 from = mu_v8_splat(before[0], before[1], before[2]);
        return mu_v8_add_scaled(from, mu_v8_sub(mu_v8_splat(after[0], after[1], after[2]), from),
                                mu_f8_splat(keys->fractions.lane[0]));
    }
    const void *before[MU_GROUP], *after[MU_GROUP];
    for (int lane = 0; lane < MU_GROUP; lane++) {
        size_t key_offset = keys->key_offsets[lane][track];
        size_t animated = key_offset / MU_KEY_ANIMATED;
        const float *key = keys->floats[lane][animated] + key_offset % MU_KEY_ANIMATED;
        before[lane] = key;
        after[lane] = key + animated * keys->float_steps[lane];
    }
    mu_v8 from = mu_q8_gather(before, 0).xyz;
    return mu_v8_add_scaled(from, mu_v8_sub(mu_q8_gather(after, 0).xyz, from),
                            mu_f8_load(keys->fractions.lane));
}

#endif
