#include "tools/bake/clip_sampler.h"

#include "base/assert.h"
#include "tools/model/key_rate.h"

#include <string.h>

static mu_clip_pose make_pose(const mu_clip_sampler *sampler) {
    mu_clip_pose pose;
    pose.locals = MU_NEW(sampler->input->arena, mu_transform, sampler->skeleton->joints.count);
    pose.weights = MU_NEW(sampler->input->arena, float, sampler->morphs->sources.count);
    return pose;
}

bool mu_clip_sampler_init(mu_clip_sampler *sampler, const mu_baked_skeleton *skeleton,
                          const mu_baked_morphs *morphs, mu_baked_bounds *bounds) {
    MU_ASSERT(bounds->joint_count == skeleton->joints.count);
    *sampler = (mu_clip_sampler){
        .input = skeleton->rig->input, .skeleton = skeleton, .morphs = morphs, .bounds = bounds};
    sampler->start = make_pose(sampler);
    for (size_t i = 0; i < MU_COUNT(sampler->poses); i++) {
        sampler->poses[i] = make_pose(sampler);
    }
    for (size_t i = 0; i < MU_COUNT(sampler->matrices); i++) {
        sampler->matrices[i] = MU_NEW(sampler->input->arena, mu_matrix, sampler->skeleton->joints.count);
    }
    sampler->joint_errors = MU_NEW(sampler->input->arena, float, skeleton->joints.count);
    uint32_t widest = 0;
    for (size_t i = 0; i < sampler->input->model->clips.count; i++) {
        const mu_clip *clip = &sampler->input->model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            widest = MU_MAX(widest, clip->channels[j].width);
        }
    }
    sampler->channel_value = MU_NEW(sampler->input->arena, float, widest);
    return !sampler->input->arena->failed;
}

static bool morph_moves(const mu_channel *channel, uint32_t index) {
    bool moves = false;
    for (uint32_t key = 0; key < channel->key_count; key++) {
        const float *value = mu_channel_key(channel, key) + index;
        moves |= *value != mu_channel_key(channel, 0)[index];
        moves |= channel->interpolation == MU_CUBIC &&
                 (*(value - channel->width) != 0 || value[channel->width] != 0);
    }
    return moves;
}

static void bind_channel(mu_clip_sampler *sampler, const mu_channel *channel) {
    uint32_t joint = sampler->skeleton->node_joints[channel->node];
    if (channel->target != MU_MORPH_WEIGHTS && joint != MUSTER_NONE) {
        (void)MU_LIST_PUSH(sampler->input->arena, &sampler->bindings,
                           (mu_channel_binding){channel, joint, mu_channel_moves(channel)});
    }
    for (uint32_t i = 0; channel->target == MU_MORPH_WEIGHTS && i < sampler->morphs->sources.count; i++) {
        const mu_morph_source *source = &sampler->morphs->sources.items[i];
        if (mu_channel_drives_morph(channel, source)) {
            (void)MU_LIST_PUSH(sampler->input->arena, &sampler->bindings,
                               (mu_channel_binding){channel, i, morph_moves(channel, source->index)});
        }
    }
}

static void apply_channels(const mu_clip_sampler *sampler, float key_time, bool moving_only,
                           const mu_clip_pose *pose) {
    const mu_channel *sampled = NULL; // one channel drives all of a mesh's morphs
    for (size_t i = 0; i < sampler->bindings.count; i++) {
        const mu_channel_binding *binding = &sampler->bindings.items[i];
        if (moving_only && !binding->moves) {
            continue;
        }
        if (!sampled || binding->channel != sampled) {
            sampled = binding->channel;
            mu_channel_sample(sampled, key_time, sampler->channel_value);
        }
        const float *value = sampler->channel_value;
        switch (sampled->target) {
        case MU_TRANSLATION:
            pose->locals[binding->owner].translation = mu_v3(value[0], value[1], value[2]);
            break;
        case MU_ROTATION:
            pose->locals[binding->owner].rotation = (mu_quat){value[0], value[1], value[2], value[3]};
            break;
        case MU_SCALE:
            pose->locals[binding->owner].scale = mu_bake_tidy_scale(mu_v3(value[0], value[1], value[2]));
            break;
        case MU_MORPH_WEIGHTS:
            pose->weights[binding->owner] = value[sampler->morphs->sources.items[binding->owner].index];
            break;
        }
    }
}

static void find_matrices(const mu_clip_sampler *sampler, const mu_transform *locals, mu_matrix *matrices) {
    for (size_t i = 0; i < sampler->skeleton->joints.count; i++) {
        uint32_t parent = sampler->skeleton->joints.items[i].parent;
        mu_matrix local = mu_matrix_from_transform(&locals[i]);
        matrices[i] = parent == MUSTER_NONE ? local : mu_matrix_multiply(&matrices[parent], &local);
    }
}

void mu_clip_sampler_bound(mu_clip_sampler *sampler, const mu_clip_pose *pose) {
    find_matrices(sampler, pose->locals, sampler->matrices[0]);
    mu_baked_bounds_include(sampler->bounds, sampler->matrices[0]);
}

bool mu_clip_sampler_select(mu_clip_sampler *sampler, const mu_clip *clip) {
    sampler->clip = clip;
    sampler->bindings.count = 0;
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        bind_channel(sampler, &clip->channels[i]);
    }
    for (size_t i = 0; i < sampler->skeleton->joints.count; i++) {
        sampler->start.locals[i] = sampler->skeleton->joints.items[i].rest;
    }
    for (size_t i = 0; i < sampler->morphs->sources.count; i++) {
        sampler->start.weights[i] = sampler->morphs->sources.items[i].rest_weight;
    }
    apply_channels(sampler, clip ? clip->start : 0, false, &sampler->start);
    mu_clip_sampler_bound(sampler, &sampler->start);
    return !sampler->input->arena->failed;
}

void mu_clip_sampler_sample(const mu_clip_sampler *sampler, float key_time, const mu_clip_pose *pose) {
    memcpy(pose->locals, sampler->start.locals, sampler->skeleton->joints.count * sizeof *pose->locals);
    memcpy(pose->weights, sampler->start.weights, sampler->morphs->sources.count * sizeof *pose->weights);
    apply_channels(sampler, key_time, true, pose);
}

// As the runtime does it: a lerp of the quaternions, normalised later.
static mu_transform lerp_frames(const mu_transform *a, const mu_transform *b, float t) {
    mu_quat p = a->rotation;
    mu_quat q = b->rotation;
    float from = 1 - t;
    float to = mu_quat_dot(p, q) < 0 ? -t : t;
    return (mu_transform){
        mu_lerp(a->translation, b->translation, t),
        {p.x * from + q.x * to, p.y * from + q.y * to, p.z * from + q.z * to, p.w * from + q.w * to},
        mu_lerp(a->scale, b->scale, t),
    };
}

static float error_at(mu_clip_sampler *sampler, float key_time, float fraction) {
    const mu_clip_pose *from = &sampler->poses[0];
    const mu_clip_pose *to = &sampler->poses[1];
    const mu_clip_pose *exact = &sampler->poses[2];
    mu_clip_sampler_sample(sampler, key_time, exact);
    mu_clip_sampler_bound(sampler, exact);
    for (size_t i = 0; i < sampler->skeleton->joints.count; i++) {
        exact->locals[i] = lerp_frames(&from->locals[i], &to->locals[i], fraction);
    }
    find_matrices(sampler, exact->locals, sampler->matrices[1]);
    float morph_error = 0;
    for (size_t i = 0; i < sampler->morphs->sources.count; i++) {
        float mixed = from->weights[i] + fraction * (to->weights[i] - from->weights[i]);
        morph_error += fabsf(mixed - exact->weights[i]) * sampler->bounds->morph_reaches[i];
    }
    float error = morph_error;
    for (uint32_t i = 0; i < sampler->skeleton->joints.count; i++) {
        float own = morph_error +
                    mu_baked_bounds_distance(sampler->bounds, i, sampler->matrices[0], sampler->matrices[1]);
        sampler->joint_errors[i] = MU_MAX(sampler->joint_errors[i], own);
        error = MU_MAX(error, own);
    }
    return error;
}

float mu_clip_sampler_error(mu_clip_sampler *sampler, float from, float to, const float *times,
                            size_t count) {
    mu_clip_sampler_sample(sampler, from, &sampler->poses[0]);
    mu_clip_sampler_sample(sampler, to, &sampler->poses[1]);
    memset(sampler->joint_errors, 0, sampler->skeleton->joints.count * sizeof *sampler->joint_errors);
    float worst = 0;
    for (size_t i = 0; i < count; i++) {
        float error = error_at(sampler, times[i], to > from ? (times[i] - from) / (to - from) : 0);
        worst = MU_MAX(worst, error);
    }
    return worst;
}
