// Giving the garment the body's clips. Their morph channels move from the body's meshes to its own.
#include "base/assert.h"
#include "tools/garment/garment_fit.h"

#define RESAMPLING_RATE 60.0F       // keys per second, where several meshes' channels become one
#define MAX_RESAMPLED_KEYS 36000.0F // ten minutes at that rate; a stray key must not take all memory

// The clip's channel for one of the garment's morphs, or NULL.
static const mu_channel *channel_of(const mu_garment_fit *fit, const mu_clip *clip, uint32_t morph) {
    for (uint32_t i = 0; morph < fit->body_morphs.count && i < clip->channel_count; i++) {
        const mu_body_morph *source = &fit->body_morphs.items[morph];
        const mu_channel *channel = &clip->channels[i];
        if (channel->target == MU_MORPH_WEIGHTS && channel->node == source->submesh->part.node &&
            source->index < channel->width) {
            return channel;
        }
    }
    return NULL;
}

// The same keys, with the garment's morphs for columns.
static void copy_keys(const mu_garment_fit *fit, const mu_clip *clip, const mu_channel *from,
                      mu_channel *to) {
    size_t rows_per_key = from->interpolation == MU_CUBIC ? 3 : 1;
    size_t row_count = mu_channel_value_count(from);
    to->interpolation = from->interpolation;
    to->key_count = from->key_count;
    to->times = from->times;
    to->values = MU_NEW(&fit->garment->arena, float, row_count * to->width);
    for (uint32_t morph = 0; to->values && morph < to->width; morph++) {
        bool animated = channel_of(fit, clip, morph) != NULL;
        for (size_t row = 0; row < row_count; row++) {
            float *value = &to->values[row * to->width + morph];
            if (animated) {
                *value = from->values[row * from->width + fit->body_morphs.items[morph].index];
            } else if (row % rows_per_key == rows_per_key / 2) { // not a tangent
                *value = mu_garment_fit_mesh(fit)->morph_weights[morph];
            }
        }
    }
}

static void resample_keys(const mu_garment_fit *fit, int32_t clip_index, mu_pose *pose, mu_channel *to) {
    const mu_clip *clip = &fit->body_model->clips.items[clip_index];
    mu_arena *arena = &fit->garment->arena;
    float duration = clip->end - clip->start;
    to->key_count = 1 + (uint32_t)ceilf(MU_MIN(duration * RESAMPLING_RATE, MAX_RESAMPLED_KEYS));
    to->times = MU_NEW(arena, float, to->key_count);
    to->values = MU_NEW(arena, float, (size_t)to->key_count * to->width);
    for (size_t key = 0; !arena->failed && key < to->key_count; key++) {
        float time = duration * (float)key / (float)MU_MAX(to->key_count - 1, 1);
        mu_pose_sample(pose, (mu_moment){clip_index, time});
        to->times[key] = clip->start + time;
        for (uint32_t morph = 0; morph < to->width; morph++) {
            float *value = &to->values[key * to->width + morph];
            *value = mu_garment_fit_mesh(fit)->morph_weights[morph];
            if (morph < fit->body_morphs.count) {
                const mu_body_morph *source = &fit->body_morphs.items[morph];
                *value = mu_pose_morph_weight(pose, &source->submesh->part, source->index);
            }
        }
    }
}

static void add_morph_channel(const mu_garment_fit *fit, int32_t clip_index, mu_pose *pose, mu_clip *copy) {
    const mu_clip *clip = &fit->body_model->clips.items[clip_index];
    const mu_channel *only = NULL;
    bool several = false;
    for (uint32_t morph = 0; morph < fit->body_morphs.count; morph++) {
        const mu_channel *source = channel_of(fit, clip, morph);
        several |= source && only && source != only;
        only = source ? source : only;
    }
    if (!only) {
        return;
    }
    mu_channel *channel = &copy->channels[copy->channel_count++];
    *channel = (mu_channel){.node = fit->garment->levels[0].parts.items[0].node,
                            .target = MU_MORPH_WEIGHTS,
                            .width = mu_garment_fit_mesh(fit)->morph_count};
    if (several) {
        resample_keys(fit, clip_index, pose, channel);
    } else {
        copy_keys(fit, clip, only, channel);
    }
}

bool mu_garment_transfer_clips(mu_garment_fit *fit) {
    const mu_model *body = fit->body_model;
    mu_model *garment = fit->garment;
    MU_ASSERT(garment->skins.count == 1 && garment->clips.count == 0);
    mu_pose pose;
    if (!mu_pose_init(&pose, &fit->arena, body)) {
        return mu_fail_memory(&fit->job->error);
    }
    for (uint32_t i = 0; i < fit->own_morph_count; i++) {
        mu_garment_fit_mesh(fit)->morph_weights[fit->body_morphs.count + i] = fit->own_morph_weights[i];
    }
    for (size_t i = 0; i < body->clips.count; i++) {
        const mu_clip *clip = &body->clips.items[i];
        mu_clip copy = *clip;
        copy.channel_count = 0;
        copy.channels = MU_NEW(&garment->arena, mu_channel, (size_t)clip->channel_count + 1);
        if (!copy.channels) {
            break;
        }
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            if (clip->channels[j].target != MU_MORPH_WEIGHTS) {
                copy.channels[copy.channel_count++] = clip->channels[j];
            }
        }
        add_morph_channel(fit, (int32_t)i, &pose, &copy);
        (void)MU_LIST_PUSH(&garment->arena, &garment->clips, copy);
    }
    return mu_job_check(fit->job, &garment->arena);
}

// The keys that held the old rest pose come after the body's own, and before the garment's morph channel.
bool mu_garment_restore_rest(const mu_garment_fit *fit, mu_model *garment) {
    const mu_model *body = fit->original_body;
    for (size_t node = 0; node < body->nodes.count; node++) {
        garment->nodes.items[node].rest = body->nodes.items[node].rest;
    }
    for (size_t i = 0; i < garment->clips.count; i++) {
        mu_clip *clip = &garment->clips.items[i];
        uint32_t count = 0;
        for (uint32_t j = 0; j < body->clips.items[i].channel_count; j++) {
            count += body->clips.items[i].channels[j].target != MU_MORPH_WEIGHTS;
        }
        clip->channels = MU_COPY(&garment->arena, mu_channel, clip->channels, clip->channel_count);
        if (clip->channels && clip->channel_count > count &&
            clip->channels[clip->channel_count - 1].target == MU_MORPH_WEIGHTS) {
            clip->channels[count++] = clip->channels[clip->channel_count - 1];
        }
        clip->channel_count = count;
    }
    return mu_job_check(fit->job, &garment->arena);
}
