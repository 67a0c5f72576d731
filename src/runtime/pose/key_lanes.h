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
    _Alignas(32) int16_t weights[4][16]; // per vector of quads, as mu_mix_weights_load_both() takes them
    const mu_rotation_key *before[MU_GROUP];
    size_t steps[MU_GROUP]; // to the key after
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
    memcpy(&rate->weights[lane % 4][lane / 4 * 8], (const uint32_t[]){both, both, both, both},
           4 * sizeof both);
    rate->before[lane] = rows.before;
    rate->steps[lane] = rows.step;
}

// Where a clip's arrays start.
typedef struct mu_clip_keys {
    mu_file_clip clip;
    const mu_rotation_key *rows[MU_RATE_COUNT];
    const uint16_t *key_offsets;
    const float *floats;
} mu_clip_keys;

MU_INLINE mu_clip_keys mu_clip_keys_of(const muster_asset *asset, uint32_t index) {
    const mu_file_clip *clip = &asset->file_clips[index];
    const mu_rotation_key *constants = asset->rotation_keys + clip->rotations.first;
    const mu_rotation_key *full = constants + clip->rotations.constant_count;
    const mu_rotation_key *coarse = full + (size_t)clip->frame_count * clip->rotations.frame_width;
    const mu_rotation_key *coarser =
        coarse +
        (size_t)clip->coarse[0].row_width * mu_coarse_row_count(clip->frame_count, clip->coarse[0].shift);
    return (mu_clip_keys){*clip,
                          {constants, coarse, full, coarser},
                          asset->key_offsets + clip->first_key_offset,
                          asset->float_keys + clip->floats.first};
}

// Constants are read from the first lane alone, unless the lanes have different clips.
MU_INLINE void mu_seek_lane(mu_key_lanes *keys, uint32_t lane, const muster_asset *asset,
                            const mu_clip_keys *from, float seconds, bool with_constants) {
    const mu_file_clip *clip = &from->clip;
    mu_cursor cursor = mu_cursor_seek(asset, clip, seconds);
    if (with_constants) {
        const mu_rotation_key *constants = from->rows[MU_RATE_CONSTANT];
        mu_set_rate_lane(&keys->rates[MU_RATE_CONSTANT], lane, (mu_rotation_rows){constants, 0, 0});
    }
    size_t width = clip->rotations.frame_width;
    const mu_rotation_key *frame = from->rows[MU_RATE_FULL] + cursor.frame * width;
    mu_set_rate_lane(&keys->rates[MU_RATE_FULL], lane, (mu_rotation_rows){frame, width, cursor.fraction});
    if (clip->coarse[0].row_width > 0) {
        mu_set_rate_lane(&keys->rates[MU_RATE_COARSE], lane,
                         mu_cursor_coarse_rows(cursor, from->rows[MU_RATE_COARSE], clip->coarse[0]));
    }
    if (clip->coarse[1].row_width > 0) {
        mu_set_rate_lane(&keys->rates[MU_RATE_COARSER], lane,
                         mu_cursor_coarse_rows(cursor, from->rows[MU_RATE_COARSER], clip->coarse[1]));
    }
    keys->key_offsets[lane] = from->key_offsets;
    keys->floats[lane][0] = from->floats;
    keys->floats[lane][1] =
        from->floats + clip->floats.constant_count + (size_t)cursor.frame * clip->floats.frame_width;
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
    if (!same_clip) {
        for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
            const mu_clip_sample *sample = samples[lane] ? samples[lane] : first;
            const mu_clip_keys own = mu_clip_keys_of(asset, sample->clip);
            mu_seek_lane(keys, lane, asset, &own, sample->time, true);
        }
        return;
    }
    const mu_clip_keys shared = mu_clip_keys_of(asset, first->clip);
    mu_seek_lane(keys, 0, asset, &shared, first->time, true);
    for (uint32_t lane = 1; !same_time && lane < MU_GROUP; lane++) {
        mu_seek_lane(keys, lane, asset, &shared, (samples[lane] ? samples[lane] : first)->time, false);
    }
}

MU_INLINE mu_f8 mu_mix_keys(const mu_rotation_key *low_before, const mu_rotation_key *low_after,
                            const mu_rotation_key *high_before, const mu_rotation_key *high_after,
                            mu_mix_weights weights) {
    return mu_quads_mix_int16((const int16_t *)low_before, (const int16_t *)low_after,
                              (const int16_t *)high_before, (const int16_t *)high_after, weights);
}

MU_INLINE mu_f8 mu_mix_any_clips(const mu_key_lanes *keys, size_t track, int quad) {
    size_t low_offset = keys->key_offsets[quad][track];
    size_t high_offset = keys->key_offsets[quad + 4][track];
    const mu_rate_lanes *low_rate = &keys->rates[low_offset / MU_RATE_UNIT];
    const mu_rate_lanes *high_rate = &keys->rates[high_offset / MU_RATE_UNIT];
    const mu_rotation_key *low = low_rate->before[quad] + low_offset % MU_RATE_UNIT;
    const mu_rotation_key *high = high_rate->before[quad + 4] + high_offset % MU_RATE_UNIT;
    return mu_mix_keys(low, low + low_rate->steps[quad], high, high + high_rate->steps[quad + 4],
                       mu_mix_weights_load(low_rate->weights[quad], high_rate->weights[quad] + 8));
}

MU_INLINE mu_f8 mu_mix_one_clip(const mu_rate_lanes *rate, size_t before, size_t after, int quad) {
    const mu_rotation_key *low = rate->before[quad];
    const mu_rotation_key *high = rate->before[quad + 4];
    return mu_mix_keys(low + before, low + after, high + before, high + after,
                       mu_mix_weights_load_both(rate->weights[quad]));
}

MU_INLINE mu_q8 mu_spread_quad(mu_f8 quads) {
    mu_f8 spread[4];
    mu_quads_spread(quads, spread);
    return (mu_q8){{spread[0], spread[1], spread[2]}, spread[3]};
}

// `sharing` is the lanes' own, which a loop may know in advance.
MU_INLINE mu_q8 mu_sample_rotation(const mu_key_lanes *keys, mu_key_sharing sharing, size_t track) {
    if (sharing == MU_SHARE_NOTHING) {
        return mu_q8_from_quads(mu_mix_any_clips(keys, track, 0), mu_mix_any_clips(keys, track, 1),
                                mu_mix_any_clips(keys, track, 2), mu_mix_any_clips(keys, track, 3));
    }
    size_t key_offset = keys->key_offsets[0][track];
    const mu_rate_lanes *rate = &keys->rates[key_offset / MU_RATE_UNIT];
    size_t before = key_offset % MU_RATE_UNIT;
    size_t after = before + rate->steps[0];
    if (key_offset < MU_RATE_UNIT || sharing == MU_SHARE_TIME) {
        const mu_rotation_key *first = rate->before[0];
        return mu_spread_quad(mu_mix_keys(first + before, first + after, first + before, first + after,
                                          mu_mix_weights_load(rate->weights[0], rate->weights[0])));
    }
    return mu_q8_from_quads(mu_mix_one_clip(rate, before, after, 0), mu_mix_one_clip(rate, before, after, 1),
                            mu_mix_one_clip(rate, before, after, 2), mu_mix_one_clip(rate, before, after, 3));
}

// NULL unless all lanes play one clip, and it holds the rotation still.
MU_INLINE const mu_rotation_key *mu_shared_constant(const mu_key_lanes *keys, size_t track) {
    size_t key_offset = keys->key_offsets[0][track];
    bool is_constant = keys->sharing != MU_SHARE_NOTHING && key_offset < MU_RATE_UNIT;
    return is_constant ? keys->rates[MU_RATE_CONSTANT].before[0] + key_offset : NULL;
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
