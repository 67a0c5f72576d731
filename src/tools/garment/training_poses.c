#include "tools/garment/training_poses.h"

#include "tools/model/training_poses.h"

#define SOFTENING 0.5F
enum {
    MORPH_POSES = 5,   // at most; further morphs share them
    MADE_UP_POSES = 4, // at least, since a game will play clips that are not in the file
};

// Key k sets every `key_count`th morph from k on.
static uint32_t add_morph_clip(mu_model *model, const mu_surface *surface) {
    mu_arena *arena = &model->arena;
    uint32_t key_count = 0;
    for (uint32_t i = 0; i < surface->section_count; i++) {
        key_count = MU_MAX(key_count, MU_MIN(surface->sections[i].morph_count, MORPH_POSES));
    }
    mu_clip clip = {.name = "", .end = MORPH_POSES};
    clip.channels = MU_NEW(arena, mu_channel, surface->section_count);
    for (uint32_t i = 0; !arena->failed && i < surface->section_count; i++) {
        const mu_section *section = &surface->sections[i];
        mu_channel channel = {section->part.node,
                              MU_MORPH_WEIGHTS,
                              MU_STEP,
                              section->morph_count,
                              key_count,
                              MU_NEW(arena, float, key_count),
                              MU_NEW(arena, float, (size_t)key_count * section->morph_count),
                              NULL};
        for (uint32_t key = 0; !arena->failed && key < key_count; key++) {
            channel.times[key] = (float)key;
            for (size_t morph = key; morph < channel.width; morph += key_count) {
                channel.values[key * (size_t)channel.width + morph] = 1;
            }
        }
        if (channel.width > 0) {
            clip.channels[clip.channel_count++] = channel;
        }
    }
    (void)MU_LIST_PUSH(arena, &model->clips, clip);
    return key_count;
}

// Beside real clips, wild poses would cost accuracy in the motion that matters.
static void soften(const mu_model *model, const mu_clip *clip) {
    for (uint32_t index = 0; index < clip->channel_count; index++) {
        const mu_channel *channel = &clip->channels[index];
        mu_quat *keys = (mu_quat *)channel->values;
        for (uint32_t key = 0; channel->target == MU_ROTATION && key < channel->key_count; key++) {
            keys[key] = mu_quat_slerp(model->nodes.items[channel->node].rest.rotation, keys[key], SOFTENING);
        }
    }
}

// The made-up clip goes after the body's own, or is MU_NONE if there are no joints to move.
static bool add_made_up_clip(muster_job *job, mu_model *model, int32_t *clip) {
    mu_clip *own = model->clips.items;
    size_t own_count = model->clips.count;
    bool added = false;
    model->clips.items = NULL;
    model->clips.count = model->clips.capacity = 0;
    if (!mu_add_synthetic_motion(job, model, &added)) {
        return false;
    }
    mu_clip *made_up = model->clips.items;
    if (added && own_count > 0) {
        soften(model, made_up);
    }
    model->clips.items = own;
    model->clips.count = model->clips.capacity = own_count;
    *clip = added ? (int32_t)own_count : MU_NONE;
    return !added || MU_LIST_PUSH(&model->arena, &model->clips, *made_up) || mu_fail_memory(&job->error);
}

bool mu_garment_poses_init(muster_job *job, const mu_model *body, const mu_surface *surface,
                           mu_garment_poses *training) {
    mu_model *model = mu_model_view(job, body);
    int32_t made_up;
    training->model = model;
    if (!model || !add_made_up_clip(job, model, &made_up)) {
        return false;
    }
    uint32_t count = add_morph_clip(model, surface);
    if (!mu_job_check(job, &model->arena) ||
        !mu_frames_choose(job, &model->arena, body, MU_GARMENT_POSES - MADE_UP_POSES - count + 1,
                          &training->frames)) {
        return false;
    }
    for (uint32_t key = 0; key < count; key++) {
        training->moments[key] = (mu_moment){(int32_t)model->clips.count - 1, (float)key};
    }
    for (uint32_t i = 1; i < training->frames.training.count; i++) { // the first is the rest pose
        training->moments[count++] = training->frames.training.items[i];
    }
    training->first_made_up = count;
    float duration = made_up == MU_NONE ? 0 : model->clips.items[made_up].end;
    for (uint32_t i = count; i < MU_GARMENT_POSES; i++) {
        training->moments[i] =
            (mu_moment){made_up, duration * (float)(i - count) / (float)(MU_GARMENT_POSES - count)};
    }
    return true;
}
