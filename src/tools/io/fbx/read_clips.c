// Turning sampled takes into clips.
#include "tools/io/fbx/curve.h"
#include "tools/io/fbx/take.h"
#include "tools/model/name_match.h"

#include <string.h>

#define ROUNDING 1e-6F  // of a value's size: a few units in a float's last place
#define LEAST_SIZE 0.1F // a value near zero keeps the rounding of the larger ones that it came from
#define LONGEST_JUMP (1.1 * MU_FBX_JUMP_SECONDS) // with room for times that were rounded to floats

typedef struct clip_maker {
    mu_fbx_reader *reader;
    mu_arena arena;
    MU_LIST(mu_channel) channels;
} clip_maker;

// Equal but for the rounding of the arithmetic that made them.
static bool same_value(const float *a, const float *b, uint32_t width) {
    for (uint32_t i = 0; i < width; i++) {
        if (fabsf(a[i] - b[i]) > ROUNDING * MU_MAX(fabsf(a[i]), LEAST_SIZE)) {
            return false;
        }
    }
    return true;
}

// Whether the channel only ever holds still or jumps.
static bool is_stepped(const mu_channel *channel) {
    uint32_t held = 0;
    bool after_jump = false;
    for (uint32_t key = 1; key < channel->key_count; key++) {
        bool moves = !same_value(mu_channel_key(channel, held), mu_channel_key(channel, key), channel->width);
        if (moves && (after_jump || channel->times[key] - channel->times[key - 1] > LONGEST_JUMP)) {
            return false;
        }
        after_jump = moves;
        held = moves ? key : held;
    }
    return true;
}

// Keeps the first key, the jumps, and the last key, which gives the clip its length.
static void keep_steps(mu_channel *channel) {
    uint32_t kept = 1;
    for (uint32_t key = 1; key < channel->key_count; key++) {
        bool jumps =
            !same_value(mu_channel_key(channel, kept - 1), mu_channel_key(channel, key), channel->width);
        if (jumps || key + 1 == channel->key_count) {
            channel->times[kept] = channel->times[key];
            memmove(channel->values + (size_t)kept * channel->width,
                    mu_channel_key(channel, jumps ? key : kept - 1), channel->width * sizeof(float));
            channel->interpolation = jumps ? MU_STEP : channel->interpolation;
            kept++;
        }
    }
    channel->key_count = kept;
}

// `channel` has its values, which this may change. It is left out if it stays at `rest`, unless that is NULL.
static void add_channel(clip_maker *maker, const mu_fbx_track *track, mu_channel channel, const float *rest) {
    mu_arena *arena = &maker->reader->model->arena;
    channel.key_count = (uint32_t)track->count;
    channel.times = MU_NEW(&maker->arena, float, track->count);
    if (!channel.times) {
        return;
    }
    for (size_t i = 0; i < track->count; i++) {
        channel.times[i] = (float)track->times[i];
    }
    if (is_stepped(&channel)) {
        keep_steps(&channel);
        if (rest && channel.interpolation != MU_STEP && same_value(channel.values, rest, channel.width)) {
            return;
        }
    }
    channel.times = MU_COPY(arena, float, channel.times, channel.key_count);
    channel.values = MU_COPY(arena, float, channel.values, (size_t)channel.key_count *channel.width);
    MU_LIST_PUSH(&maker->arena, &maker->channels, channel);
}

static void store_component(const mu_transform *transform, mu_target target, float *value) {
    if (target == MU_ROTATION) {
        memcpy(value, &transform->rotation, sizeof transform->rotation);
    } else {
        memcpy(value, target == MU_SCALE ? &transform->scale : &transform->translation, sizeof(mu_vec3));
    }
}

// A channel that the file keys is kept even at rest: the clip may be meant for another file's skeleton.
static void add_transform_channel(clip_maker *maker, const mu_fbx_track *track,
                                  const mu_transform *transforms, mu_channel channel, bool keyed) {
    channel.width = channel.target == MU_ROTATION ? 4 : 3;
    channel.values = MU_NEW(&maker->arena, float, track->count *channel.width);
    if (!channel.values) {
        return;
    }
    for (size_t i = 0; i < track->count; i++) {
        store_component(&transforms[i], channel.target, channel.values + i * channel.width);
    }
    float rest[4];
    store_component(&maker->reader->model->nodes.items[channel.node].rest, channel.target, rest);
    add_channel(maker, track, channel, keyed ? NULL : rest);
}

static void add_node_channels(clip_maker *maker, const mu_fbx_track *track) {
    const mu_fbx_node *fbx_node = &maker->reader->fbx_nodes[track->fbx_node];
    mu_transform *transforms = MU_NEW(&maker->arena, mu_transform, track->count);
    if (!transforms) {
        return;
    }
    for (size_t i = 0; i < track->count; i++) {
        transforms[i] = mu_fbx_node_transform(maker->reader, fbx_node, &track->poses[i]);
        mu_quat q = transforms[i].rotation;
        if (i > 0 && mu_quat_dot(q, transforms[i - 1].rotation) < 0) {
            transforms[i].rotation = (mu_quat){-q.x, -q.y, -q.z, -q.w};
        }
    }
    for (mu_target target = MU_TRANSLATION; target <= MU_SCALE; target++) {
        mu_channel channel = {.node = track->fbx_node, .target = target};
        add_transform_channel(maker, track, transforms, channel, track->keyed[target]);
    }
    if (fbx_node->needs_helper) {
        for (size_t i = 0; i < track->count; i++) {
            transforms[i].scale = track->poses[i].local.scale;
        }
        mu_channel channel = {.node = fbx_node->scale_node, .target = MU_SCALE};
        add_transform_channel(maker, track, transforms, channel, false);
    }
}

// Mixamo gives every take one name, so its file's says more.
static const char *clip_name(mu_model *model, const char *take) {
    return strcmp(take, "mixamo.com") == 0 ? mu_clip_name_from_path(&model->arena, model->path)
                                           : mu_arena_string(&model->arena, take);
}

static bool make_clip(clip_maker *maker, const mu_fbx_take *take) {
    mu_model *model = maker->reader->model;
    for (size_t i = 0; i < take->tracks.count; i++) {
        const mu_fbx_track *track = &take->tracks.items[i];
        const mu_fbx_node *fbx_node = &maker->reader->fbx_nodes[track->fbx_node];
        if (track->poses) {
            add_node_channels(maker, track);
        } else if (fbx_node->part_node != MU_NONE) {
            mu_channel channel = {.node = fbx_node->part_node,
                                  .target = MU_MORPH_WEIGHTS,
                                  .width = (uint32_t)fbx_node->morphs.count,
                                  .values = track->weights};
            add_channel(maker, track, channel, NULL);
        }
        mu_arena_release(&maker->reader->arena, track->poses);
    }
    mu_clip clip = {
        .name = clip_name(model, take->name),
        .channels = MU_COPY(&model->arena, mu_channel, maker->channels.items, maker->channels.count),
        .channel_count = (uint32_t)maker->channels.count,
    };
    if (!mu_job_check(maker->reader->job, &maker->arena) ||
        !mu_job_check(maker->reader->job, &model->arena)) {
        return false;
    }
    if (clip.channel_count > 0) {
        mu_clip_update_range(&clip);
        MU_LIST_PUSH(&model->arena, &model->clips, clip);
    }
    return true;
}

bool mu_fbx_make_clips(mu_fbx_reader *reader) {
    bool done = true;
    for (size_t i = 0; done && i < reader->takes.count; i++) {
        clip_maker maker = {.reader = reader, .arena = mu_job_arena(reader->job)};
        done = make_clip(&maker, reader->takes.items[i]);
        mu_arena_clear(&maker.arena);
    }
    return done;
}
