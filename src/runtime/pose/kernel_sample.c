// Steps 1 to 3 of a pose program (see program.h), a stage at a time. A lane that has nothing to do in a stage
// takes it with no weight, which changes no bit.
#include "base/assert.h"
#include "runtime/pose/key_lanes.h"

#define NORMALIZING_LAG 3 // tracks

// One stage of eight programs.
typedef struct stage_lanes {
    const muster_asset *asset;
    const float *mask;     // per joint; NULL in the base
    uint32_t sample_count; // the most in any lane, without the reference
    mu_lanes total_weight;
    mu_lanes at_rest; // 1 where the base, or the reference, is the rest pose
    bool any_at_rest;
    bool has_reference_keys;
    mu_key_lanes reference;
    mu_key_lanes samples[MU_MAX_STAGE_SAMPLES];
} stage_lanes;

// What is left of each lane's samples.
typedef struct sample_queues {
    const mu_clip_sample *next[MU_GROUP];
    const mu_clip_sample *end[MU_GROUP];
} sample_queues;

// Takes the next sample of each lane that has one in the stage. False if none has.
static bool take_samples(sample_queues *queues, uint32_t stage, const mu_clip_sample *samples[MU_GROUP]) {
    bool any = false;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        bool has = queues->next[lane] != queues->end[lane] && queues->next[lane]->stage == stage;
        samples[lane] = has ? queues->next[lane]++ : NULL;
        any |= has;
    }
    return any;
}

// UINT32_MAX after the last.
static uint32_t next_stage(const sample_queues *queues) {
    uint32_t stage = UINT32_MAX;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        stage = queues->next[lane] != queues->end[lane] ? MU_MIN(stage, queues->next[lane]->stage) : stage;
    }
    return stage;
}

static void take_reference(stage_lanes *lanes, sample_queues *queues, uint32_t stage) {
    const mu_clip_sample *samples[MU_GROUP];
    take_samples(queues, stage, samples);
    lanes->any_at_rest = lanes->has_reference_keys = false;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        bool at_rest = samples[lane] && samples[lane]->clip == MU_REST_CLIP;
        samples[lane] = at_rest ? NULL : samples[lane];
        lanes->at_rest.lane[lane] = at_rest;
        lanes->any_at_rest |= at_rest;
        lanes->has_reference_keys |= samples[lane] != NULL;
    }
    if (lanes->has_reference_keys) {
        mu_key_lanes_init(&lanes->reference, lanes->asset, samples);
    }
}

static void take_weighted(stage_lanes *lanes, sample_queues *queues, uint32_t stage) {
    const mu_clip_sample *samples[MU_GROUP];
    mu_f8 total = mu_f8_zero();
    for (lanes->sample_count = 0; take_samples(queues, stage, samples); lanes->sample_count++) {
        MU_ASSERT(lanes->sample_count < MU_MAX_STAGE_SAMPLES);
        mu_key_lanes *keys = &lanes->samples[lanes->sample_count];
        mu_key_lanes_init(keys, lanes->asset, samples);
        total = mu_f8_add(total, mu_f8_load(keys->weights.lane));
    }
    mu_f8_store(lanes->total_weight.lane, total);
}

MU_INLINE float *local_of(mu_lanes *locals, const mu_plan_track *track) {
    return (float *)&locals[track->local];
}

static mu_q8 rest_rotation(const stage_lanes *lanes, const mu_plan_track *track) {
    mu_q8 rest = mu_q8_of(lanes->asset->folded_joints[track->joint].kernel.rest.rotation);
    return mu_q8_scale(rest, mu_f8_splat(MU_KEY_LENGTH / MU_ROOT_TWO));
}

static mu_v8 rest_vector(const stage_lanes *lanes, const mu_plan_track *track) {
    const mu_transform *rest = &lanes->asset->folded_joints[track->joint].kernel.rest;
    return mu_v8_of(track->is_scale ? rest->scale : rest->translation);
}

// Takes the short way round, by giving the weight the sign of the two rotations' dot product.
MU_INLINE mu_q8 add_rotation(mu_q8 sum, mu_q8 q, mu_f8 weight) {
    return mu_q8_add_scaled(sum, q, mu_f8_xor(weight, mu_f8_and(mu_q8_dot(sum, q), mu_f8_splat(-0.0F))));
}

MU_INLINE void normalize_rotation(const mu_plan_track *track, mu_lanes *locals) {
    float *local = local_of(locals, track);
    mu_q8_store(local, mu_q8_to_length(mu_q8_load(local), MU_ROOT_TWO));
}

static void normalize_rotations(const mu_plan_track *track, const mu_plan_track *end, mu_lanes *locals) {
    for (; track < end; track++) {
        normalize_rotation(track, locals);
    }
}

// If nothing follows the base, each rotation is normalised a few tracks after it is sampled: the divider then
// works while keys are loaded, and neither waits for the other.
MU_INLINE void blend_rotations(const mu_key_lanes *samples, uint32_t count, bool one_clip_each,
                               bool normalizes, const mu_track_list *tracks, mu_lanes *locals) {
    const mu_plan_track *first = tracks->rotations;
    const mu_plan_track *end = first + tracks->rotation_count;
    size_t lag = MU_MIN(NORMALIZING_LAG, tracks->rotation_count);
    for (const mu_plan_track *track = first; track < end; track++) {
        mu_q8 sum =
            mu_sample_rotation(samples, one_clip_each ? MU_SHARE_CLIP : samples->sharing, track->track);
        if (count > 1) {
            sum = mu_q8_scale(sum, mu_f8_load(samples->weights.lane));
        }
        for (const mu_key_lanes *keys = samples + 1; keys < samples + count; keys++) {
            sum = add_rotation(
                sum, mu_sample_rotation(keys, one_clip_each ? MU_SHARE_CLIP : keys->sharing, track->track),
                mu_f8_load(keys->weights.lane));
        }
        mu_q8_store(local_of(locals, track), sum);
        if (normalizes && track >= first + lag) {
            normalize_rotation(track - lag, locals);
        }
    }
    if (normalizes) {
        normalize_rotations(end - lag, end, locals);
    }
}

// Adds the samples from `first` on, with their weights times `mask`.
static mu_v8 add_vectors(const stage_lanes *lanes, uint32_t first, uint32_t track, mu_v8 sum, mu_f8 mask) {
    for (const mu_key_lanes *keys = lanes->samples + first; keys < lanes->samples + lanes->sample_count;
         keys++) {
        sum = mu_v8_add_scaled(sum, mu_sample_vector(keys, track),
                               mu_f8_mul(mask, mu_f8_load(keys->weights.lane)));
    }
    return sum;
}

static void fill_with_rest(const stage_lanes *lanes, const mu_track_list *tracks, mu_lanes *locals) {
    mu_f8 at_rest = mu_f8_less_equal(mu_f8_load(lanes->total_weight.lane), mu_f8_zero());
    bool all = lanes->sample_count == 0;
    for (const mu_plan_track *track = tracks->rotations; track < tracks->rotations + tracks->rotation_count;
         track++) {
        float *local = local_of(locals, track);
        mu_q8 rest = rest_rotation(lanes, track);
        mu_q8_store(local, all ? rest : mu_q8_select(at_rest, rest, mu_q8_load(local)));
    }
    for (const mu_plan_track *track = tracks->vectors; track < tracks->vectors + tracks->vector_count;
         track++) {
        float *local = local_of(locals, track);
        mu_v8 rest = rest_vector(lanes, track);
        mu_v8_store(local, all ? rest : mu_v8_select(at_rest, rest, mu_v8_load(local)));
    }
}

// One clip and two get loops of their own. Returns whether it has normalised the rotations, as it may if it
// is last.
static bool run_base(const stage_lanes *lanes, bool is_last, const mu_track_list *tracks, mu_lanes *locals) {
    const mu_key_lanes *samples = lanes->samples;
    uint32_t count = lanes->sample_count;
    bool any_at_rest = mu_f8_least(mu_f8_load(lanes->total_weight.lane)) <= 0;
    bool normalizes = is_last && !any_at_rest;
    bool one_clip_each = count > 0;
    for (uint32_t i = 0; i < count; i++) {
        one_clip_each &= samples[i].sharing == MU_SHARE_CLIP;
    }
    if (one_clip_each && normalizes && count == 1) {
        blend_rotations(samples, 1, true, true, tracks, locals);
    } else if (one_clip_each && normalizes && count == 2) {
        blend_rotations(samples, 2, true, true, tracks, locals);
    } else if (one_clip_each) {
        blend_rotations(samples, count, true, normalizes, tracks, locals);
    } else if (count > 0) {
        blend_rotations(samples, count, false, normalizes, tracks, locals);
    }
    for (uint32_t i = 0; lanes->sample_count > 0 && i < tracks->vector_count; i++) {
        const mu_plan_track *track = &tracks->vectors[i];
        mu_v8 first = mu_v8_scale(mu_sample_vector(lanes->samples, track->track),
                                  mu_f8_load(lanes->samples->weights.lane));
        mu_v8_store(local_of(locals, track), add_vectors(lanes, 1, track->track, first, mu_f8_splat(1)));
    }
    if (any_at_rest) {
        fill_with_rest(lanes, tracks, locals);
    }
    return normalizes;
}

// 1 - m W, which rounding must not take below zero.
MU_INLINE mu_f8 weight_below(const stage_lanes *lanes, mu_f8 mask) {
    return mu_f8_max(mu_f8_nmadd(mask, mu_f8_load(lanes->total_weight.lane), mu_f8_splat(1)), mu_f8_zero());
}

// (1 - m W) below + m sum w k
MU_INLINE mu_q8 cover_rotation(const stage_lanes *lanes, const mu_plan_track *track, mu_q8 below) {
    mu_f8 mask = mu_f8_splat(lanes->mask[track->joint]);
    mu_q8 sum = mu_q8_scale(below, weight_below(lanes, mask));
    for (const mu_key_lanes *keys = lanes->samples; keys < lanes->samples + lanes->sample_count; keys++) {
        sum = add_rotation(sum, mu_sample_rotation(keys, keys->sharing, track->track),
                           mu_f8_mul(mask, mu_f8_load(keys->weights.lane)));
    }
    return sum;
}

static mu_v8 cover_vector(const stage_lanes *lanes, const mu_plan_track *track, mu_v8 below) {
    mu_f8 mask = mu_f8_splat(lanes->mask[track->joint]);
    return add_vectors(lanes, 0, track->track, mu_v8_scale(below, weight_below(lanes, mask)), mask);
}

static void run_overriding(const stage_lanes *lanes, const mu_track_list *tracks, mu_lanes *locals) {
    for (const mu_plan_track *track = tracks->rotations; track < tracks->rotations + tracks->rotation_count;
         track++) {
        if (lanes->mask[track->joint] > 0) {
            float *local = local_of(locals, track);
            mu_q8_store(local, cover_rotation(lanes, track, mu_q8_load(local)));
        }
    }
    for (const mu_plan_track *track = tracks->vectors; track < tracks->vectors + tracks->vector_count;
         track++) {
        if (lanes->mask[track->joint] > 0) {
            float *local = local_of(locals, track);
            mu_v8_store(local, cover_vector(lanes, track, mu_v8_load(local)));
        }
    }
}

MU_INLINE mu_f8 is_positive(const mu_lanes *lanes) {
    return mu_f8_less(mu_f8_zero(), mu_f8_load(lanes->lane));
}

// Whether every lane's samples hold the very key that its reference does, as most of an aim pose's do.
MU_INLINE bool is_held_at_reference(const stage_lanes *lanes, size_t track) {
    const mu_rotation_key *reference = mu_shared_constant(&lanes->reference, track);
    for (uint32_t i = 0; reference && i < lanes->sample_count; i++) {
        const mu_rotation_key *key = mu_shared_constant(&lanes->samples[i], track);
        reference = key && memcmp(key, reference, sizeof *key) == 0 ? reference : NULL;
    }
    return reference != NULL;
}

// A lane that is at its reference keeps its bits, whether or not its neighbours let the track be skipped.
static void add_rotation_difference(const stage_lanes *lanes, const mu_plan_track *track, float *local) {
    mu_q8 reference = lanes->has_reference_keys
                          ? mu_sample_rotation(&lanes->reference, lanes->reference.sharing, track->track)
                          : rest_rotation(lanes, track);
    if (lanes->any_at_rest) {
        reference = mu_q8_select(is_positive(&lanes->at_rest), rest_rotation(lanes, track), reference);
    }
    mu_f8 mask = mu_f8_splat(lanes->mask[track->joint]);
    mu_q8 covered = mu_q8_scale(reference, weight_below(lanes, mask));
    mu_f8 apart = mu_f8_zero();
    for (const mu_key_lanes *keys = lanes->samples; keys < lanes->samples + lanes->sample_count; keys++) {
        mu_q8 key = mu_sample_rotation(keys, keys->sharing, track->track);
        mu_q8 gap = mu_q8_add_scaled(key, reference, mu_f8_splat(-1));
        mu_f8 weight = mu_f8_load(keys->weights.lane);
        apart = mu_f8_madd(mu_q8_dot(gap, gap), weight, apart);
        covered = add_rotation(covered, key, mu_f8_mul(mask, weight));
    }
    mu_q8 below = mu_q8_load(local);
    mu_q8 sum = mu_q8_multiply(below, mu_q8_to_length(mu_q8_multiply(mu_q8_invert(reference), covered), 1));
    mu_q8_store(local, mu_q8_select(mu_f8_less(mu_f8_zero(), apart), sum, below));
}

// A reference that is scaled to nothing has no ratio, and changes nothing.
static mu_f8 times_ratio(mu_f8 value, mu_f8 numerator, mu_f8 denominator) {
    const float least = 1e-12F;
    mu_f8 divides = mu_f8_less(mu_f8_splat(least), mu_f8_abs(denominator));
    return mu_f8_select(divides, mu_f8_mul(value, mu_f8_div(numerator, denominator)), value);
}

static void add_vector_difference(const stage_lanes *lanes, const mu_plan_track *track, float *local) {
    mu_v8 reference = rest_vector(lanes, track);
    if (lanes->has_reference_keys) {
        reference = mu_v8_select(is_positive(&lanes->at_rest), reference,
                                 mu_sample_vector(&lanes->reference, track->track));
    }
    mu_v8 covered = cover_vector(lanes, track, reference);
    mu_v8 below = mu_v8_load(local);
    if (track->is_scale) {
        mu_v8_store(local, (mu_v8){times_ratio(below.x, covered.x, reference.x),
                                   times_ratio(below.y, covered.y, reference.y),
                                   times_ratio(below.z, covered.z, reference.z)});
    } else {
        mu_v8_store(local, mu_v8_add(below, mu_v8_sub(covered, reference)));
    }
}

static void run_additive(const stage_lanes *lanes, const mu_track_list *tracks, mu_lanes *locals) {
    bool may_skip = lanes->has_reference_keys && !lanes->any_at_rest;
    for (const mu_plan_track *track = tracks->rotations; track < tracks->rotations + tracks->rotation_count;
         track++) {
        if (lanes->mask[track->joint] > 0 && !(may_skip && is_held_at_reference(lanes, track->track))) {
            add_rotation_difference(lanes, track, local_of(locals, track));
        }
    }
    for (const mu_plan_track *track = tracks->vectors; track < tracks->vectors + tracks->vector_count;
         track++) {
        if (lanes->mask[track->joint] > 0) {
            add_vector_difference(lanes, track, local_of(locals, track));
        }
    }
}

static void run_layer(stage_lanes *lanes, sample_queues *queues, uint32_t stage, const mu_track_list *tracks,
                      mu_lanes *locals) {
    const mu_controller *controller = &lanes->asset->controller;
    size_t layer = stage / MU_STAGES_PER_LAYER;
    MU_ASSERT(layer > 0 && layer < controller->header.layer_count);
    lanes->mask = controller->mask + (layer - 1) * lanes->asset->info.joint_count;
    if (controller->layers[layer].additive) {
        take_reference(lanes, queues, stage);
        take_weighted(lanes, queues, stage);
        run_additive(lanes, tracks, locals);
    } else {
        take_weighted(lanes, queues, stage);
        run_overriding(lanes, tracks, locals);
    }
}

typedef struct inertia_lanes {
    const void *offsets[MU_GROUP];
    mu_lanes value_weights, velocity_weights;
} inertia_lanes;

MU_INLINE mu_v8 offset_now(const inertia_lanes *inertia, size_t track) {
    size_t at = track * sizeof(mu_inertial_offset);
    mu_v8 value = mu_q8_gather(inertia->offsets, at).xyz;
    mu_v8 velocity = mu_q8_gather(inertia->offsets, at + offsetof(mu_inertial_offset, velocity)).xyz;
    return mu_v8_add_scaled(mu_v8_scale(value, mu_f8_load(inertia->value_weights.lane)), velocity,
                            mu_f8_load(inertia->velocity_weights.lane));
}

// A modified Rodrigues vector p is the quaternion (2 p, 1 - p.p), over its length. A lane with no offsets
// borrows `any`, with no weight.
static void add_inertia(const mu_pose_group *group, const mu_inertial_offset *any,
                        const mu_track_list *tracks, mu_lanes *locals) {
    inertia_lanes inertia;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        mu_inertial_blend own = group->programs[lane]->inertia;
        inertia.offsets[lane] = own.offsets ? own.offsets : any;
        inertia.value_weights.lane[lane] = own.offsets ? own.value_weight : 0;
        inertia.velocity_weights.lane[lane] = own.offsets ? own.velocity_weight : 0;
    }
    for (const mu_plan_track *track = tracks->rotations; track < tracks->rotations + tracks->rotation_count;
         track++) {
        mu_v8 p = offset_now(&inertia, track->track);
        mu_q8 offset = {mu_v8_add(p, p), mu_f8_sub(mu_f8_splat(1), mu_v8_dot(p, p))};
        mu_q8_store(local_of(locals, track), mu_q8_multiply(offset, mu_q8_load(local_of(locals, track))));
    }
    for (const mu_plan_track *track = tracks->vectors; track < tracks->vectors + tracks->vector_count;
         track++) {
        float *local = local_of(locals, track);
        mu_v8_store(local, mu_v8_add(mu_v8_load(local), offset_now(&inertia, track->track)));
    }
}

void MU_KERNEL(mu_sample_group)(const mu_pose_group *group, const mu_track_list *tracks, mu_lanes *locals) {
    sample_queues queues;
    const mu_inertial_offset *any_offsets = NULL;
    for (int lane = 0; lane < MU_GROUP; lane++) {
        const mu_pose_program *program = group->programs[lane];
        queues.next[lane] = program->samples;
        queues.end[lane] = program->samples + program->sample_count;
        any_offsets = program->inertia.offsets ? program->inertia.offsets : any_offsets;
    }
    stage_lanes lanes;
    lanes.asset = group->asset;
    take_weighted(&lanes, &queues, 0);
    if (run_base(&lanes, !any_offsets && next_stage(&queues) == UINT32_MAX, tracks, locals)) {
        return;
    }
    for (uint32_t stage = next_stage(&queues); stage != UINT32_MAX; stage = next_stage(&queues)) {
        run_layer(&lanes, &queues, stage, tracks, locals);
    }
    if (any_offsets) {
        add_inertia(group, any_offsets, tracks, locals);
    }
    normalize_rotations(tracks->rotations, tracks->rotations + tracks->rotation_count, locals);
}
