// Samples and blends each track of a plan into the locals. With k_c the lerp of clip c's two keys, and w_c
// its weight at the joint (see clip_mix.h):
//
//     vector   = sum w_c k_c
//     rotation = normalize(sum s_c w_c k_c), where s_c is the sign of k_c's dot product with the sum so far
//
// That is an nlerp. Rotation keys stay integers until they are mixed, and normalising removes their scale.
#include "base/simd/simd.h"
#include "runtime/clip/cursor.h"
#include "runtime/pose/kernel.h"

#define QUADS 4              // vectors that hold a quad of each of eight lanes
#define KEY_WEIGHT_ONE 16384 // the largest power of two in an int16_t

// For two lanes, as mu_quads_mix_int16() takes them.
typedef struct key_weights {
    int16_t values[16];
} key_weights;

// One clip of each character's mix. Its weight at a joint is `weights + mask * mask_weights`.
typedef struct clip_lanes {
    mu_cursor cursors[MU_GROUP];
    key_weights key_weights[QUADS];
    mu_lanes weights;
    mu_lanes mask_weights;
    bool one_clip; // every lane has the same, so a track has one key offset for all
} clip_lanes;

typedef enum blend_mode {
    ONLY,
    FIRST,
    LATER
} blend_mode;

typedef struct quat8 {
    mu_f8 x, y, z, w;
} quat8;

static void set_key_weights(clip_lanes *clips, uint32_t lane) {
    int16_t later = (int16_t)(uint32_t)(clips->cursors[lane].fraction * KEY_WEIGHT_ONE + 0.5F);
    const int16_t pair[2] = {(int16_t)(KEY_WEIGHT_ONE - later), later};
    int16_t *half = clips->key_weights[lane % QUADS].values + lane / QUADS * 8;
    for (int i = 0; i < 4; i++) {
        memcpy(half + 2 * i, pair, sizeof pair);
    }
}

// A character with fewer clips than the others repeats its first, with no weight.
static void prepare_clip_lanes(clip_lanes *clips, const mu_pose_group *group, uint32_t index) {
    clips->one_clip = true;
    uint32_t first_clip = 0;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        const mu_clip_mix *mix = group->mixes[lane];
        bool present = index < mix->count;
        const mu_mixed_clip *clip = &mix->clips[present ? index : 0];
        float weight = present ? clip->weight : 0;
        bool is_base = index < mix->base_count;
        clips->weights.lane[lane] = is_base ? weight : 0;
        clips->mask_weights.lane[lane] = is_base ? -weight * mix->layer_weight : weight;
        mu_cursor_seek(&clips->cursors[lane], group->plan->asset, clip->clip, clip->time);
        set_key_weights(clips, lane);
        first_clip = lane == 0 ? clip->clip : first_clip;
        clips->one_clip &= clip->clip == first_clip;
    }
}

MU_INLINE mu_f8 weight_at(const clip_lanes *clips, const mu_plan_track *track) {
    return mu_f8_madd(mu_f8_splat(track->mask), mu_f8_load(clips->mask_weights.lane),
                      mu_f8_load(clips->weights.lane));
}

MU_INLINE mu_f8 mix_keys(const mu_rotation_key *low_before, const mu_rotation_key *low_after,
                         const mu_rotation_key *high_before, const mu_rotation_key *high_after,
                         const key_weights *weights) {
    return mu_quads_mix_int16((const int16_t *)low_before, (const int16_t *)low_after,
                              (const int16_t *)high_before, (const int16_t *)high_after, weights->values);
}

MU_INLINE mu_f8 mix_any_quad(const clip_lanes *clips, uint32_t track, int quad) {
    const mu_rotation_key *low_before, *low_after, *high_before, *high_after;
    mu_cursor_rotations(&clips->cursors[quad], track, &low_before, &low_after);
    mu_cursor_rotations(&clips->cursors[quad + QUADS], track, &high_before, &high_after);
    return mix_keys(low_before, low_after, high_before, high_after, &clips->key_weights[quad]);
}

MU_INLINE quat8 transposed(quat8 quads) {
    mu_quads_transpose(&quads.x, &quads.y, &quads.z, &quads.w);
    return quads;
}

MU_INLINE quat8 sample_any_rotation(const clip_lanes *clips, uint32_t track) {
    return transposed((quat8){mix_any_quad(clips, track, 0), mix_any_quad(clips, track, 1),
                              mix_any_quad(clips, track, 2), mix_any_quad(clips, track, 3)});
}

// One clip's keys for eight characters: few enough to stay in registers.
typedef struct shared_keys {
    const uint16_t *key_offsets;
    const mu_rotation_key *constants;
    const mu_rotation_key *frames[MU_GROUP];
    size_t step;
} shared_keys;

MU_INLINE shared_keys shared_keys_of(const clip_lanes *clips) {
    const mu_cursor *first = &clips->cursors[0];
    shared_keys keys = {.key_offsets = first->key_offsets,
                        .constants = first->rotations[0],
                        .step = first->rotation_steps[1]};
    for (int lane = 0; lane < MU_GROUP; lane++) {
        keys.frames[lane] = clips->cursors[lane].rotations[1];
    }
    return keys;
}

MU_INLINE mu_f8 mix_shared_quad(const clip_lanes *clips, const shared_keys *keys, size_t before, size_t after,
                                int quad) {
    const mu_rotation_key *low = keys->frames[quad];
    const mu_rotation_key *high = keys->frames[quad + QUADS];
    return mix_keys(low + before, low + after, high + before, high + after, &clips->key_weights[quad]);
}

MU_INLINE quat8 sample_shared_rotation(const clip_lanes *clips, const shared_keys *keys, uint32_t track) {
    size_t key_offset = keys->key_offsets[track];
    if (key_offset < MU_KEY_ANIMATED) {
        const mu_rotation_key *key = keys->constants + key_offset;
        mu_f8 constant = mix_keys(key, key, key, key, &clips->key_weights[0]);
        return transposed((quat8){constant, constant, constant, constant});
    }
    size_t before = key_offset - MU_KEY_ANIMATED;
    size_t after = before + keys->step;
    return transposed((quat8){
        mix_shared_quad(clips, keys, before, after, 0), mix_shared_quad(clips, keys, before, after, 1),
        mix_shared_quad(clips, keys, before, after, 2), mix_shared_quad(clips, keys, before, after, 3)});
}

MU_INLINE void store_rotation(mu_lanes *local, quat8 q) {
    mu_f8_store(local[0].lane, q.x);
    mu_f8_store(local[1].lane, q.y);
    mu_f8_store(local[2].lane, q.z);
    mu_f8_store(local[3].lane, q.w);
}

MU_INLINE quat8 load_rotation(const mu_lanes *local) {
    return (quat8){mu_f8_load(local[0].lane), mu_f8_load(local[1].lane), mu_f8_load(local[2].lane),
                   mu_f8_load(local[3].lane)};
}

MU_INLINE mu_f8 dot(quat8 a, quat8 b) {
    return mu_f8_add(mu_f8_madd(a.x, b.x, mu_f8_mul(a.y, b.y)), mu_f8_madd(a.z, b.z, mu_f8_mul(a.w, b.w)));
}

MU_INLINE quat8 scale_rotation(quat8 q, mu_f8 factor) {
    return (quat8){mu_f8_mul(q.x, factor), mu_f8_mul(q.y, factor), mu_f8_mul(q.z, factor),
                   mu_f8_mul(q.w, factor)};
}

// Takes the short way round, by giving the weight the sign of the two rotations' dot product.
MU_INLINE quat8 add_rotation(quat8 sum, quat8 q, mu_f8 weight) {
    weight = mu_f8_xor(weight, mu_f8_and(dot(sum, q), mu_f8_splat(-0.0F)));
    return (quat8){mu_f8_madd(q.x, weight, sum.x), mu_f8_madd(q.y, weight, sum.y),
                   mu_f8_madd(q.z, weight, sum.z), mu_f8_madd(q.w, weight, sum.w)};
}

MU_INLINE void blend_rotation(const clip_lanes *clips, const mu_plan_track *track, quat8 q, mu_lanes *locals,
                              blend_mode mode) {
    mu_lanes *local = locals + track->local;
    if (mode == FIRST) {
        q = scale_rotation(q, weight_at(clips, track));
    } else if (mode == LATER) {
        q = add_rotation(load_rotation(local), q, weight_at(clips, track));
    }
    store_rotation(local, q);
}

static void sample_any_rotations(const clip_lanes *clips, const mu_pose_plan *plan, mu_lanes *locals,
                                 blend_mode mode) {
    const mu_plan_track *end = plan->rotations + plan->rotation_count;
    for (const mu_plan_track *track = plan->rotations; track < end; track++) {
        blend_rotation(clips, track, sample_any_rotation(clips, track->track), locals, mode);
    }
}

MU_INLINE void sample_shared_rotations(const clip_lanes *clips, const mu_pose_plan *plan, mu_lanes *locals,
                                       blend_mode mode) {
    const shared_keys keys = shared_keys_of(clips);
    const mu_plan_track *end = plan->rotations + plan->rotation_count;
    for (const mu_plan_track *track = plan->rotations; track < end; track++) {
        blend_rotation(clips, track, sample_shared_rotation(clips, &keys, track->track), locals, mode);
    }
}

// The usual case gets a loop for each mode.
static void sample_rotations(const clip_lanes *clips, const mu_pose_plan *plan, mu_lanes *locals,
                             blend_mode mode) {
    if (!clips->one_clip) {
        sample_any_rotations(clips, plan, locals, mode);
    } else if (mode == ONLY) {
        sample_shared_rotations(clips, plan, locals, ONLY);
    } else if (mode == FIRST) {
        sample_shared_rotations(clips, plan, locals, FIRST);
    } else {
        sample_shared_rotations(clips, plan, locals, LATER);
    }
}

MU_INLINE mu_f8 mix_vector_quad(const clip_lanes *clips, uint32_t track, int quad, mu_f8 fraction) {
    const float *low_before, *low_after, *high_before, *high_after;
    mu_cursor_floats(&clips->cursors[quad], track, &low_before, &low_after);
    mu_cursor_floats(&clips->cursors[quad + QUADS], track, &high_before, &high_after);
    mu_f8 before = mu_quads_load(low_before, high_before);
    return mu_f8_madd(mu_f8_sub(mu_quads_load(low_after, high_after), before), fraction, before);
}

MU_INLINE mu_v8 sample_vector(const clip_lanes *clips, uint32_t track, const mu_f8 *fractions) {
    uint32_t key_offset = clips->cursors[0].key_offsets[track];
    if (clips->one_clip && !(key_offset & MU_KEY_ANIMATED)) {
        const float *constant = clips->cursors[0].floats[0] + key_offset;
        return mu_v8_splat(constant[0], constant[1], constant[2]);
    }
    mu_v8 v = {mix_vector_quad(clips, track, 0, fractions[0]), mix_vector_quad(clips, track, 1, fractions[1]),
               mix_vector_quad(clips, track, 2, fractions[2])};
    mu_f8 last = mix_vector_quad(clips, track, 3, fractions[3]);
    mu_quads_transpose(&v.x, &v.y, &v.z, &last);
    return v;
}

static void sample_vectors(const clip_lanes *clips, const mu_pose_plan *plan, mu_lanes *locals,
                           blend_mode mode) {
    mu_lanes by_lane;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        by_lane.lane[lane] = clips->cursors[lane].fraction;
    }
    mu_f8 all = mu_f8_load(by_lane.lane);
    mu_f8 fractions[QUADS] = {all, all, all, all};
    mu_quads_transpose(&fractions[0], &fractions[1], &fractions[2], &fractions[3]);
    for (uint32_t i = 0; i < plan->vector_count; i++) {
        const mu_plan_track *track = &plan->vectors[i];
        float *local = (float *)&locals[track->local];
        mu_v8 v = sample_vector(clips, track->track, fractions);
        if (mode == FIRST) {
            v = mu_v8_scale(v, weight_at(clips, track));
        } else if (mode == LATER) {
            v = mu_v8_add_scaled(mu_v8_load(local), v, weight_at(clips, track));
        }
        mu_v8_store(local, v);
    }
}

// A pass of its own: its long chains are independent, and would hold up a longer loop.
static void normalize_rotations(const mu_pose_plan *plan, mu_lanes *locals) {
    const mu_plan_track *end = plan->rotations + plan->rotation_count;
    for (const mu_plan_track *track = plan->rotations; track < end; track++) {
        quat8 q = load_rotation(locals + track->local);
        mu_f8 length = mu_f8_sqrt(mu_f8_max(dot(q, q), mu_f8_splat(MU_TINY)));
        store_rotation(locals + track->local, scale_rotation(q, mu_f8_div(mu_f8_splat(MU_ROOT_TWO), length)));
    }
}

static void sample_rest(const mu_pose_plan *plan, mu_lanes *locals) {
    for (uint32_t i = 0; i < plan->step_count; i++) {
        const mu_plan_step *step = &plan->steps[i];
        const mu_transform *rest = &step->rest;
        if (step->rotation != MU_AT_REST) {
            mu_quat q = rest->rotation;
            store_rotation(locals + step->rotation,
                           (quat8){mu_f8_splat(q.x), mu_f8_splat(q.y), mu_f8_splat(q.z), mu_f8_splat(q.w)});
        }
        if (step->translation != MU_AT_REST) {
            mu_v8_store((float *)&locals[step->translation], mu_v8_of(rest->translation));
        }
        if (step->scale != MU_AT_REST) {
            mu_v8_store((float *)&locals[step->scale], mu_v8_of(rest->scale));
        }
    }
}

void MU_KERNEL(mu_sample_group)(const mu_pose_group *group, const mu_pose_scratch *scratch) {
    uint32_t clip_count = 0;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        clip_count = MU_MAX(clip_count, group->mixes[lane]->count);
    }
    if (clip_count == 0) {
        sample_rest(group->plan, scratch->locals);
        return;
    }
    for (uint32_t i = 0; i < clip_count; i++) {
        clip_lanes clips;
        prepare_clip_lanes(&clips, group, i);
        blend_mode mode = clip_count == 1 ? ONLY : i == 0 ? FIRST : LATER;
        sample_rotations(&clips, group->plan, scratch->locals, mode);
        sample_vectors(&clips, group->plan, scratch->locals, mode);
    }
    normalize_rotations(group->plan, scratch->locals);
}
