#include "tools/bake/clip_sampler.h"

#include "tools/bake/key_rate.h"

#include <string.h>

static mu_sample make_sample(const mu_baker *baker) {
    mu_sample sample;
    sample.locals = MU_NEW(baker->arena, mu_transform, baker->joints.count + 1);
    sample.weights = MU_NEW(baker->arena, float, baker->morphs.count + 1);
    return sample;
}

bool mu_clip_sampler_init(mu_clip_sampler *sampler, mu_baker *baker, const mu_extent *extents) {
    *sampler = (mu_clip_sampler){.baker = baker, .extents = extents, .start = make_sample(baker)};
    for (size_t i = 0; i < MU_COUNT(sampler->samples); i++) {
        sampler->samples[i] = make_sample(baker);
    }
    for (size_t i = 0; i < MU_COUNT(sampler->models); i++) {
        sampler->models[i] = MU_NEW(baker->arena, mu_matrix, baker->joints.count);
    }
    uint32_t widest = 0;
    for (size_t i = 0; i < baker->model->clips.count; i++) {
        const mu_clip *clip = &baker->model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            widest = MU_MAX(widest, clip->channels[j].width);
        }
    }
    sampler->morph_values = MU_NEW(baker->arena, float, widest);
    return !baker->arena->failed;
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

static void add_drivers(mu_clip_sampler *sampler, const mu_channel *channel) {
    mu_baker *baker = sampler->baker;
    uint32_t joint = baker->node_joints[channel->node];
    if (channel->target != MU_MORPH_WEIGHTS && joint != MUSTER_NONE) {
        (void)MU_LIST_PUSH(baker->arena, &sampler->drivers,
                           (mu_driver){channel, joint, mu_channel_moves(channel)});
    }
    for (uint32_t i = 0; channel->target == MU_MORPH_WEIGHTS && i < baker->morphs.count; i++) {
        const mu_morph_source *source = &baker->morph_sources.items[i];
        if (source->node == channel->node && source->index < channel->width) {
            (void)MU_LIST_PUSH(baker->arena, &sampler->drivers,
                               (mu_driver){channel, i, morph_moves(channel, source->index)});
        }
    }
}

static void apply_drivers(const mu_clip_sampler *sampler, float key_time, bool moving_only,
                          const mu_sample *sample) {
    const mu_channel *sampled = NULL; // one channel drives all of a mesh's morphs
    for (size_t i = 0; i < sampler->drivers.count; i++) {
        const mu_driver *driver = &sampler->drivers.items[i];
        if (moving_only && !driver->moves) {
            continue;
        }
        if (!sampled || driver->channel != sampled) {
            sampled = driver->channel;
            mu_channel_sample(sampled, key_time, sampler->morph_values);
        }
        const float *value = sampler->morph_values;
        switch (sampled->target) {
        case MU_TRANSLATION:
            sample->locals[driver->owner].translation = mu_v3(value[0], value[1], value[2]);
            break;
        case MU_ROTATION:
            sample->locals[driver->owner].rotation = (mu_quat){value[0], value[1], value[2], value[3]};
            break;
        case MU_SCALE:
            sample->locals[driver->owner].scale = mu_bake_tidy_scale(mu_v3(value[0], value[1], value[2]));
            break;
        case MU_MORPH_WEIGHTS:
            sample->weights[driver->owner] = value[sampler->baker->morph_sources.items[driver->owner].index];
            break;
        }
    }
}

static void find_models(const mu_baker *baker, const mu_transform *locals, mu_matrix *models) {
    for (size_t i = 0; i < baker->joints.count; i++) {
        uint32_t parent = baker->joints.items[i].parent;
        mu_matrix local = mu_matrix_from_transform(&locals[i]);
        models[i] = parent == MUSTER_NONE ? local : mu_matrix_multiply(&models[parent], &local);
    }
}

// Leaves the sample's matrices in the first `models`.
void mu_clip_sampler_bound(mu_clip_sampler *sampler, const mu_sample *sample) {
    find_models(sampler->baker, sample->locals, sampler->models[0]);
    mu_extents_include(sampler->baker, sampler->extents, sampler->models[0]);
}

bool mu_clip_sampler_select(mu_clip_sampler *sampler, const mu_clip *clip) {
    mu_baker *baker = sampler->baker;
    sampler->clip = clip;
    sampler->drivers.count = 0;
    for (uint32_t i = 0; clip && i < clip->channel_count; i++) {
        add_drivers(sampler, &clip->channels[i]);
    }
    for (size_t i = 0; i < baker->joints.count; i++) {
        sampler->start.locals[i] = baker->joints.items[i].rest;
    }
    for (size_t i = 0; i < baker->morphs.count; i++) {
        sampler->start.weights[i] = baker->morphs.items[i].rest_weight;
    }
    apply_drivers(sampler, clip ? clip->start : 0, false, &sampler->start);
    mu_clip_sampler_bound(sampler, &sampler->start);
    return !baker->arena->failed;
}

void mu_clip_sampler_sample(const mu_clip_sampler *sampler, float key_time, const mu_sample *sample) {
    memcpy(sample->locals, sampler->start.locals, sampler->baker->joints.count * sizeof *sample->locals);
    memcpy(sample->weights, sampler->start.weights, sampler->baker->morphs.count * sizeof *sample->weights);
    apply_drivers(sampler, key_time, true, sample);
}

// As the runtime does it: a straight line between quaternions, normalised later.
static mu_transform mix_frames(const mu_transform *a, const mu_transform *b, float t) {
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
    mu_baker *baker = sampler->baker;
    const mu_sample *from = &sampler->samples[0];
    const mu_sample *to = &sampler->samples[1];
    const mu_sample *exact = &sampler->samples[2];
    mu_clip_sampler_sample(sampler, key_time, exact);
    mu_clip_sampler_bound(sampler, exact);
    for (size_t i = 0; i < baker->joints.count; i++) {
        exact->locals[i] = mix_frames(&from->locals[i], &to->locals[i], fraction);
    }
    find_models(baker, exact->locals, sampler->models[1]);
    float error = mu_extents_distance(sampler->extents, (uint32_t)baker->joints.count, sampler->models[0],
                                      sampler->models[1]);
    for (size_t i = 0; i < baker->morphs.count; i++) {
        float mixed = from->weights[i] + fraction * (to->weights[i] - from->weights[i]);
        error += fabsf(mixed - exact->weights[i]) * baker->morph_sources.items[i].reach;
    }
    return error;
}

float mu_clip_sampler_error(mu_clip_sampler *sampler, float from, float to, const float *times,
                            size_t count) {
    mu_clip_sampler_sample(sampler, from, &sampler->samples[0]);
    mu_clip_sampler_sample(sampler, to, &sampler->samples[1]);
    float worst = 0;
    for (size_t i = 0; i < count; i++) {
        float error = error_at(sampler, times[i], to > from ? (times[i] - from) / (to - from) : 0);
        worst = MU_MAX(worst, error);
    }
    return worst;
}
