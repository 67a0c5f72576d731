#include "tools/bake/clip_set.h"

#include "base/assert.h"
#include "runtime/asset/fold.h"
#include "tools/bake/key_reduction.h"
#include "tools/model/key_rate.h"

#define ROTATION_UNIT 32767.0F
// A constant channel this close to rest is the exporter's rounding, and needs no track.
#define SCALE_ROUNDING 1e-5F       // of the scale
#define TRANSLATION_ROUNDING 5e-6F // of the model's size

// One target of a joint or a morph.
typedef struct track_state {
    bool is_needed;   // by some clip
    mu_key_rate rate; // in the clip being written
    mu_quat previous; // the last rotation written
} track_state;

typedef struct clip_baker {
    const mu_bake_input *input;
    mu_clip_sampler sampler;
    track_state *states; // three per joint, and then one per morph
    mu_section_writer *writer;
    mu_baked_clip_set *set;
    const mu_quat *coarse_keys; // of the clip being written; see mu_key_reduction
} clip_baker;

static track_state *state_of(const clip_baker *baker, mu_target target, size_t owner) {
    size_t joint_count = baker->sampler.skeleton->joints.count;
    return &baker->states[target == MU_MORPH_WEIGHTS ? 3 * joint_count + owner : 3 * owner + target];
}

// Whether a channel that does not move holds its owner away from rest, by more than rounding.
static bool holds_off_rest(const mu_clip_sampler *sampler, const mu_channel_binding *binding) {
    const mu_channel *channel = binding->channel;
    if (channel->target == MU_MORPH_WEIGHTS) {
        return sampler->start.weights[binding->owner] !=
               sampler->morphs->sources.items[binding->owner].rest_weight;
    }
    const mu_transform *rest = &sampler->skeleton->joints.items[binding->owner].rest;
    const mu_transform *held = &sampler->start.locals[binding->owner];
    if (channel->target == MU_ROTATION) {
        return mu_channel_leaves(channel, (const float *)&rest->rotation);
    }
    if (channel->target == MU_SCALE) {
        return mu_distance(held->scale, rest->scale) > SCALE_ROUNDING * mu_length(rest->scale);
    }
    int32_t parent = mu_bake_node(sampler->input, channel->node)->parent;
    float to_metres = parent == MU_NONE ? 1 : mu_matrix_stretch(&sampler->input->rest.worlds[parent]);
    return to_metres == 0 || mu_distance(held->translation, rest->translation) * to_metres >
                                 TRANSLATION_ROUNDING * sampler->bounds->reference_size;
}

static void add_track_if_needed(clip_baker *baker, mu_target target, uint32_t owner) {
    if (state_of(baker, target, owner)->is_needed) {
        (void)MU_LIST_PUSH(baker->input->arena, &baker->set->tracks, (mu_baked_track){target, owner});
    }
}

// In the order that the runtime reads them, so that it walks through each frame.
static bool find_tracks(clip_baker *baker, const mu_controller_draft *controller) {
    const mu_model *model = baker->input->model;
    mu_clip_sampler *sampler = &baker->sampler;
    for (size_t i = 0; i < controller->chains.count; i++) { // IK needs a rotation to write to
        const mu_ik_chain *chain = &controller->chains.items[i];
        for (uint32_t j = 0; j < chain->bone_count; j++) {
            state_of(baker, MU_ROTATION, sampler->skeleton->node_joints[chain->bones[j].joint])->is_needed =
                true;
        }
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        if (!mu_clip_sampler_select(sampler, &model->clips.items[i])) {
            return false;
        }
        for (size_t j = 0; j < sampler->bindings.count; j++) {
            const mu_channel_binding *binding = &sampler->bindings.items[j];
            state_of(baker, binding->channel->target, binding->owner)->is_needed |=
                binding->moves || holds_off_rest(sampler, binding);
        }
    }
    for (uint32_t i = 0; i < sampler->skeleton->joints.count; i++) {
        add_track_if_needed(baker, MU_ROTATION, i);
        add_track_if_needed(baker, MU_TRANSLATION, i);
        add_track_if_needed(baker, MU_SCALE, i);
    }
    for (uint32_t i = 0; i < sampler->morphs->sources.count; i++) {
        add_track_if_needed(baker, MU_MORPH_WEIGHTS, i);
    }
    return !baker->input->arena->failed;
}

static int16_t quantise(float value) {
    return (int16_t)lroundf(mu_clamp(value, -1, 1) * ROTATION_UNIT);
}

// Keeps to the hemisphere of the key before, so that the runtime need not check.
static void write_rotation(clip_baker *baker, track_state *state, mu_quat rotation) {
    mu_quat q = mu_quat_normalize(rotation);
    if (mu_quat_dot(q, state->previous) < 0) {
        q = (mu_quat){-q.x, -q.y, -q.z, -q.w};
    }
    state->previous = q;
    mu_rotation_key key = {quantise(q.x), quantise(q.y), quantise(q.z), quantise(q.w)};
    (void)MU_LIST_PUSH(baker->input->arena, &baker->set->rotation_keys, key);
}

static void write_float(clip_baker *baker, float value) {
    (void)MU_LIST_PUSH(baker->input->arena, &baker->set->float_keys, value);
}

static void write_key(clip_baker *baker, mu_baked_track track, const mu_clip_pose *pose) {
    if (track.target == MU_MORPH_WEIGHTS) {
        write_float(baker, pose->weights[track.owner]);
        return;
    }
    const mu_file_joint *joint = &baker->sampler.skeleton->joints.items[track.owner];
    mu_joint_frame parent = mu_skeleton_frame(baker->sampler.skeleton, joint->parent);
    mu_transform folded = mu_fold(&parent, &joint->frame, &pose->locals[track.owner]);
    if (track.target == MU_ROTATION) {
        write_rotation(baker, state_of(baker, track.target, track.owner), folded.rotation);
        return;
    }
    mu_vec3 value = track.target == MU_SCALE ? folded.scale : folded.translation;
    write_float(baker, value.x);
    write_float(baker, value.y);
    write_float(baker, value.z);
}

static void write_keys(clip_baker *baker, const mu_clip_pose *pose, mu_key_rate rate) {
    for (size_t i = 0; i < baker->set->tracks.count; i++) {
        mu_baked_track track = baker->set->tracks.items[i];
        if (state_of(baker, track.target, track.owner)->rate == rate) {
            write_key(baker, track, pose);
        }
    }
}

// A row at each frame whose number is a multiple of 2^shift, and at the last.
static void write_rows(clip_baker *baker, const mu_frame_plan *plan, mu_key_rate rate, uint32_t shift) {
    mu_clip_sampler *sampler = &baker->sampler;
    uint32_t count = (uint32_t)plan->frames.count;
    for (uint32_t row = 0; row < mu_coarse_row_count(count, shift) && !baker->input->arena->failed; row++) {
        size_t frame = MU_MIN(row << shift, count - 1);
        size_t joint_count = sampler->skeleton->joints.count;
        if (rate == MU_RATE_FULL) {
            mu_clip_sampler_sample(sampler, plan->frames.items[frame].key_time, &sampler->poses[0]);
            mu_clip_sampler_bound(sampler, &sampler->poses[0]);
        }
        for (size_t joint = 0; rate != MU_RATE_FULL && joint < joint_count; joint++) {
            sampler->poses[0].locals[joint].rotation = baker->coarse_keys[frame * joint_count + joint];
        }
        write_keys(baker, &sampler->poses[0], rate);
    }
}

static bool choose_rates(clip_baker *baker, const mu_frame_plan *plan, mu_arena *scratch,
                         mu_file_clip *clip) {
    const mu_baked_clip_set *set = baker->set;
    for (size_t i = 0; i < set->tracks.count; i++) {
        *state_of(baker, set->tracks.items[i].target, set->tracks.items[i].owner) =
            (track_state){true, MU_RATE_CONSTANT, mu_quat_identity()};
    }
    for (size_t i = 0; i < baker->sampler.bindings.count; i++) {
        const mu_channel_binding *binding = &baker->sampler.bindings.items[i];
        track_state *state = state_of(baker, binding->channel->target, binding->owner);
        MU_ASSERT(state->is_needed || !binding->moves);
        state->rate = binding->moves ? MU_RATE_FULL : state->rate;
    }
    size_t joint_count = baker->sampler.skeleton->joints.count;
    mu_key_reduction reduction = {.rates = MU_NEW(scratch, mu_key_rate, joint_count)};
    for (size_t i = 0; reduction.rates && i < joint_count; i++) {
        reduction.rates[i] = state_of(baker, MU_ROTATION, i)->rate;
    }
    if (!mu_job_check(baker->input->job, scratch) ||
        !mu_reduce_keys(&baker->sampler, plan, scratch, &reduction)) {
        return false;
    }
    for (size_t i = 0; i < joint_count; i++) {
        state_of(baker, MU_ROTATION, i)->rate = reduction.rates[i];
    }
    baker->coarse_keys = reduction.keys;
    clip->coarse[0].shift = reduction.shifts[0];
    clip->coarse[1].shift = reduction.shifts[1];
    return true;
}

// The limits on joints and morphs keep each offset clear of its rate's bits.
static void write_key_offsets(clip_baker *baker, mu_file_clip *clip) {
    mu_baked_clip_set *set = baker->set;
    uint32_t rotations[MU_RATE_COUNT] = {0};
    uint32_t floats[MU_RATE_COUNT] = {0};
    clip->first_key_offset = (uint32_t)set->key_offsets.count;
    for (size_t i = 0; i < set->tracks.count; i++) {
        mu_baked_track track = set->tracks.items[i];
        mu_key_rate rate = state_of(baker, track.target, track.owner)->rate;
        uint32_t *end = track.target == MU_ROTATION ? &rotations[rate] : &floats[rate];
        (void)MU_LIST_PUSH(baker->input->arena, &set->key_offsets, (uint16_t)(*end | rate * MU_RATE_UNIT));
        *end += track.target == MU_TRANSLATION || track.target == MU_SCALE ? 3 : 1;
    }
    clip->rotations = (mu_key_block){0, rotations[MU_RATE_CONSTANT], rotations[MU_RATE_FULL]};
    clip->floats = (mu_key_block){0, floats[MU_RATE_CONSTANT], floats[MU_RATE_FULL]};
    clip->coarse[0].row_width = (uint16_t)rotations[MU_RATE_COARSE];
    clip->coarse[1].row_width = (uint16_t)rotations[MU_RATE_COARSER];
}

// For messages: a nameless clip goes by its number.
static const char *label_of(const mu_bake_input *input, const mu_clip *clip) {
    size_t number = (size_t)(clip - input->model->clips.items);
    const char *label = *clip->name ? clip->name : mu_arena_format(input->arena, "#%zu", number);
    return label ? label : "";
}

static bool write_clip(clip_baker *baker, const mu_frame_plan *plan, mu_arena *scratch) {
    MU_ASSERT(plan->frames.count >= 2);
    mu_baked_clip_set *set = baker->set;
    mu_clip_sampler *sampler = &baker->sampler;
    const mu_clip *source = sampler->clip;
    mu_file_clip clip = {
        .name = mu_sections_add_text(baker->writer, source->name),
        .duration = source->end - source->start,
        .frame_count = (uint32_t)plan->frames.count,
        .first_time = plan->is_even ? MUSTER_NONE : (uint32_t)set->float_keys.count,
    };
    if (!choose_rates(baker, plan, scratch, &clip)) {
        return false;
    }
    write_key_offsets(baker, &clip);
    uint64_t frame_keys =
        (uint64_t)plan->frames.count * (clip.rotations.frame_width + clip.coarse[0].row_width +
                                        clip.coarse[1].row_width + clip.floats.frame_width + 1);
    if (frame_keys + set->float_keys.count + set->rotation_keys.count > MU_MAX_BAKED_KEYS) {
        return MU_BAKE_FAIL(baker->input, MUSTER_ERROR_LIMIT,
                            "with '%s' the clips need over %u keys; bake fewer or shorter ones",
                            label_of(baker->input, source), MU_MAX_BAKED_KEYS);
    }
    for (size_t i = 0; !plan->is_even && i < plan->frames.count; i++) {
        write_float(baker, plan->frames.items[i].time - source->start);
    }
    clip.rotations.first = (uint32_t)set->rotation_keys.count;
    clip.floats.first = (uint32_t)set->float_keys.count;
    write_keys(baker, &sampler->start, MU_RATE_CONSTANT);
    write_rows(baker, plan, MU_RATE_FULL, 0);
    for (size_t i = 0; i < MU_COUNT(clip.coarse); i++) {
        if (clip.coarse[i].row_width > 0) {
            write_rows(baker, plan, i == 0 ? MU_RATE_COARSE : MU_RATE_COARSER, clip.coarse[i].shift);
        }
    }
    return MU_LIST_PUSH(baker->input->arena, &set->clips, clip);
}

static bool bake_clip(clip_baker *baker, const mu_clip *clip) {
    const mu_bake_input *input = baker->input;
    mu_arena scratch = mu_job_arena(input->job);
    mu_frame_plan plan = {0};
    bool done = mu_clip_sampler_select(&baker->sampler, clip) &&
                mu_plan_frames(&baker->sampler, &scratch, &plan) && write_clip(baker, &plan, &scratch);
    mu_arena_clear(&scratch);
    if (done && plan.error > MU_POSE_TOLERANCE * baker->sampler.bounds->reference_size) {
        mu_warn(input->job, "%s: clip '%s' strays up to %.1f mm from its source; look for a wild key in it",
                input->model->path, label_of(input, clip), 1000 * (double)plan.error);
    }
    return done;
}

bool mu_bake_clip_set(const mu_baked_skeleton *skeleton, const mu_baked_morphs *morphs,
                      const mu_controller_draft *controller, mu_baked_bounds *bounds,
                      mu_section_writer *writer, mu_baked_clip_set *set) {
    const mu_bake_input *input = skeleton->rig->input;
    size_t count = input->model->clips.count;
    if (count > MU_MAX_CLIPS) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT, "there are over %d clips; export fewer", MU_MAX_CLIPS);
    }
    *set = (mu_baked_clip_set){0};
    clip_baker baker = {.input = input, .writer = writer, .set = set};
    baker.states = MU_NEW(input->arena, track_state, 3 * skeleton->joints.count + morphs->sources.count);
    bool done = baker.states && mu_clip_sampler_init(&baker.sampler, skeleton, morphs, bounds) &&
                mu_clip_sampler_select(&baker.sampler, NULL) && find_tracks(&baker, controller);
    for (size_t i = 0; done && i < count; i++) {
        done = mu_progress(input->job, "baking clips", (float)i / (float)count) &&
               bake_clip(&baker, &input->model->clips.items[i]);
    }
    bounds->radius *= count > 0 ? MU_BOUNDS_MARGIN : 1;
    return done && mu_clip_set_finish(input->arena, set);
}

bool mu_clip_set_finish(mu_arena *arena, mu_baked_clip_set *set) {
    return MU_LIST_PUSH(arena, &set->rotation_keys, (mu_rotation_key){0}) &&
           MU_LIST_PUSH(arena, &set->float_keys, 0.0F);
}
