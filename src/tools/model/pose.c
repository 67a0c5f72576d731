#include "tools/model/pose.h"

#include "base/assert.h"

#include <string.h>

// Where a time lies between two keys. Outside the keys, `fraction` is 0.
typedef struct span {
    uint32_t key;
    float fraction;
    float duration;
} span;

static span find_span(const mu_channel *channel, float time) {
    MU_ASSERT(channel->key_count > 0);
    const float *times = channel->times;
    uint32_t low = 0;
    uint32_t high = channel->key_count - 1;
    if (time <= times[low] || time >= times[high]) {
        return (span){.key = time <= times[low] ? low : high};
    }
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (times[middle] <= time) {
            low = middle;
        } else {
            high = middle;
        }
    }
    float duration = times[high] - times[low];
    return (span){low, channel->interpolation == MU_STEP ? 0 : (time - times[low]) / duration, duration};
}

// glTF's Hermite spline. With m0 and m1 the tangents times the span's duration,
//     p(t) = p0 + (3 t^2 - 2 t^3) (p1 - p0) + t (1 - t) ((1 - t) m0 - t m1).
static float sample_cubic(const mu_channel *channel, span at, uint32_t component) {
    size_t width = channel->width;
    const float *from = channel->values + (3 * (size_t)at.key + 1) * width + component;
    float t = at.fraction;
    if (t == 0) {
        return from[0];
    }
    float out_tangent = from[width] * at.duration;
    float in_tangent = from[2 * width] * at.duration;
    float ease = t * t * (3 - 2 * t);
    float tangents = t * (1 - t) * ((1 - t) * out_tangent - t * in_tangent);
    return from[0] + ease * (from[3 * width] - from[0]) + tangents;
}

static float sample_component(const mu_channel *channel, span at, uint32_t component) {
    if (channel->interpolation == MU_CUBIC) {
        return sample_cubic(channel, at, component);
    }
    const float *from = channel->values + (size_t)at.key * channel->width + component;
    return at.fraction == 0 ? from[0] : from[0] + at.fraction * (from[channel->width] - from[0]);
}

static mu_quat sample_rotation(const mu_channel *channel, span at) {
    if (channel->interpolation == MU_LINEAR && at.fraction > 0) {
        mu_quat keys[2];
        memcpy(keys, channel->values + 4 * (size_t)at.key, sizeof keys);
        return mu_quat_slerp(mu_quat_normalize(keys[0]), mu_quat_normalize(keys[1]), at.fraction);
    }
    float q[4];
    for (uint32_t i = 0; i < 4; i++) {
        q[i] = sample_component(channel, at, i);
    }
    return mu_quat_normalize((mu_quat){q[0], q[1], q[2], q[3]});
}

static mu_vec3 sample_vector(const mu_channel *channel, span at) {
    return mu_v3(sample_component(channel, at, 0), sample_component(channel, at, 1),
                 sample_component(channel, at, 2));
}

void mu_channel_sample(const mu_channel *channel, float key_time, float *value) {
    span at = find_span(channel, key_time);
    if (channel->target == MU_ROTATION) {
        mu_quat rotation = sample_rotation(channel, at);
        memcpy(value, &rotation, sizeof rotation);
        return;
    }
    for (uint32_t i = 0; i < channel->width; i++) {
        value[i] = sample_component(channel, at, i);
    }
}

bool mu_pose_init(mu_pose *pose, mu_arena *arena, const mu_model *model) {
    size_t count = model->nodes.count;
    *pose = (mu_pose){.model = model};
    pose->order = mu_model_node_order(model, arena);
    pose->locals = MU_NEW(arena, mu_transform, count);
    pose->worlds = MU_NEW(arena, mu_matrix, count);
    pose->morph_channels = MU_NEW(arena, const mu_channel *, count);
    if (arena->failed) {
        return false;
    }
    mu_pose_sample(pose, MU_REST);
    return true;
}

static void apply_channel(mu_pose *pose, const mu_channel *channel) {
    mu_transform *local = &pose->locals[channel->node];
    span at = find_span(channel, pose->key_time);
    switch (channel->target) {
    case MU_TRANSLATION:
        local->translation = sample_vector(channel, at);
        break;
    case MU_ROTATION:
        local->rotation = sample_rotation(channel, at);
        break;
    case MU_SCALE:
        local->scale = sample_vector(channel, at);
        break;
    case MU_MORPH_WEIGHTS:
        pose->morph_channels[channel->node] = channel;
        break;
    }
}

void mu_pose_sample(mu_pose *pose, mu_moment moment) {
    const mu_model *model = pose->model;
    MU_ASSERT(moment.clip == MU_NONE || (size_t)moment.clip < model->clips.count);
    for (size_t node = 0; node < model->nodes.count; node++) {
        pose->locals[node] = model->nodes.items[node].rest;
        pose->morph_channels[node] = NULL;
    }
    if (moment.clip != MU_NONE) {
        const mu_clip *clip = &model->clips.items[moment.clip];
        pose->key_time = mu_clamp(clip->start + moment.time, clip->start, clip->end);
        for (uint32_t i = 0; i < clip->channel_count; i++) {
            apply_channel(pose, &clip->channels[i]);
        }
    }
    mu_pose_update(pose);
}

void mu_pose_update(mu_pose *pose) {
    for (size_t i = 0; i < pose->model->nodes.count; i++) {
        int32_t node = pose->order[i];
        int32_t parent = pose->model->nodes.items[node].parent;
        mu_matrix local = mu_matrix_from_transform(&pose->locals[node]);
        pose->worlds[node] = parent == MU_NONE ? local : mu_matrix_multiply(&pose->worlds[parent], &local);
    }
}

float mu_pose_morph_weight(const mu_pose *pose, const mu_part *part, uint32_t morph) {
    const mu_channel *channel = pose->morph_channels[part->node];
    if (channel && morph < channel->width) {
        return sample_component(channel, find_span(channel, pose->key_time), morph);
    }
    const mu_mesh *mesh = &pose->model->meshes.items[part->mesh];
    MU_ASSERT(morph < mesh->morph_count);
    return part->morph_weights ? part->morph_weights[morph] : mesh->morph_weights[morph];
}
