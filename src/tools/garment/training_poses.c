#include "tools/garment/training_poses.h"

#define SYNTHETIC_STRENGTH 0.5F // the share of their angles that synthetic poses keep beside real clips
enum {
    MORPH_POSES = 5,     // at most; further morphs share them
    SYNTHETIC_POSES = 4, // at least, since a game will play clips that are not in the file
};

// Key k sets every `key_count`th morph from k on.
static uint32_t add_morph_clip(mu_model *model, const mu_surface *surface) {
    mu_arena *arena = &model->arena;
    uint32_t key_count = 0;
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        key_count = MU_MAX(key_count, MU_MIN(surface->submeshes[i].morph_count, MORPH_POSES));
    }
    mu_clip clip = {.name = "", .end = MORPH_POSES};
    clip.channels = MU_NEW(arena, mu_channel, surface->submesh_count);
    for (uint32_t i = 0; !arena->failed && i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        mu_channel channel = {submesh->part.node,
                              MU_MORPH_WEIGHTS,
                              MU_STEP,
                              submesh->morph_count,
                              key_count,
                              MU_NEW(arena, float, key_count),
                              MU_NEW(arena, float, (size_t)key_count * submesh->morph_count),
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
            keys[key] =
                mu_quat_slerp(model->nodes.items[channel->node].rest.rotation, keys[key], SYNTHETIC_STRENGTH);
        }
    }
}

// The synthetic clip goes after the body's own, or is MU_NONE if there are no joints to move.
static bool add_synthetic_clip(muster_job *job, mu_model *model, int32_t *clip) {
    mu_clip *authored = model->clips.items;
    size_t authored_count = model->clips.count;
    bool added = false;
    model->clips.items = NULL;
    model->clips.count = model->clips.capacity = 0;
    if (!mu_add_synthetic_motion(job, model, &added)) {
        return false;
    }
    mu_clip *synthetic = model->clips.items;
    if (added && authored_count > 0) {
        soften(model, synthetic);
    }
    model->clips.items = authored;
    model->clips.count = model->clips.capacity = authored_count;
    *clip = added ? (int32_t)authored_count : MU_NONE;
    return !added || MU_LIST_PUSH(&model->arena, &model->clips, *synthetic) || mu_fail_memory(&job->error);
}

bool mu_garment_poses_init(muster_job *job, const mu_model *body, const mu_surface *surface, mu_model *view,
                           mu_garment_poses *training) {
    int32_t synthetic;
    if (!add_synthetic_clip(job, view, &synthetic)) {
        return false;
    }
    uint32_t count = add_morph_clip(view, surface);
    if (!mu_job_check(job, &view->arena) ||
        !mu_frames_choose(job, &view->arena, body, MU_GARMENT_POSES - SYNTHETIC_POSES - count + 1,
                          &training->frames)) {
        return false;
    }
    for (uint32_t key = 0; key < count; key++) {
        training->moments[key] = (mu_moment){(int32_t)view->clips.count - 1, (float)key};
    }
    for (uint32_t i = 1; i < training->frames.training.count; i++) { // the first is the rest pose
        training->moments[count++] = training->frames.training.items[i];
    }
    training->first_synthetic = count;
    float duration = synthetic == MU_NONE ? 0 : view->clips.items[synthetic].end;
    for (uint32_t i = count; i < MU_GARMENT_POSES; i++) {
        training->moments[i] =
            (mu_moment){synthetic, duration * (float)(i - count) / (float)(MU_GARMENT_POSES - count)};
    }
    return true;
}
