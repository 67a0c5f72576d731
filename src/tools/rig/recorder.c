#include "tools/rig/recorder.h"

#include "tools/model/key_rate.h"

#include <string.h>

#define LEAST_RATE 23.9 // frames per second: between them the result is only interpolated
#define MOST_RATE 240.0
#define MOST_KEYS (1U << 24) // in one clip
#define ROUNDING 2e-5F       // of a value's size, after a trip through world space

static bool only_steps(const mu_clip *clip) {
    bool steps = true;
    for (const mu_channel *channel = clip->channels; channel < clip->channels + clip->channel_count;
         channel++) {
        steps &= channel->interpolation == MU_STEP || !mu_channel_moves(channel);
    }
    return steps;
}

static double count_intervals(const mu_clip *clip) {
    double duration = (double)clip->end - clip->start;
    double source = mu_clip_source_intervals(clip);
    return fmin(source * ceil(duration * LEAST_RATE / source), ceil(duration * MOST_RATE));
}

bool mu_recorder_init(muster_job *job, mu_arena *scratch, const mu_model *source, const mu_clip *clip,
                      const mu_model *model, const bool *recorded, mu_recorder *recorder) {
    *recorder = (mu_recorder){.model = model, .interpolation = only_steps(clip) ? MU_STEP : MU_LINEAR};
    for (int32_t node = 0; node < (int32_t)model->nodes.count; node++) {
        if (recorded[node]) {
            (void)MU_LIST_PUSH(scratch, &recorder->nodes, node);
        }
    }
    if (recorder->nodes.count == 0) {
        return mu_job_check(job, scratch);
    }
    double intervals = count_intervals(clip);
    if (!((intervals + 1) * (double)recorder->nodes.count <= MOST_KEYS)) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_LIMIT,
            "%s: '%s' lasts %.0f s, which is too long to fit to %s; split it, or remove stray keys",
            source->path, clip->name, (double)clip->end - clip->start, model->path);
    }
    recorder->frame_count = (uint32_t)intervals + 1;
    recorder->times = MU_NEW(scratch, float, recorder->frame_count);
    recorder->locals = MU_NEW(scratch, mu_transform, recorder->frame_count * recorder->nodes.count);
    for (uint32_t frame = 0; recorder->times && frame < recorder->frame_count; frame++) {
        recorder->times[frame] =
            (float)(clip->start + ((double)clip->end - clip->start) * frame / fmax(intervals, 1));
    }
    return mu_job_check(job, scratch);
}

void mu_recorder_store(mu_recorder *recorder, uint32_t frame, const mu_transform *locals) {
    for (size_t i = 0; i < recorder->nodes.count; i++) {
        mu_transform *stored = &recorder->locals[i * recorder->frame_count + frame];
        *stored = locals[recorder->nodes.items[i]];
        mu_quat q = stored->rotation;
        if (frame > 0 && mu_quat_dot(q, stored[-1].rotation) < 0) {
            stored->rotation = (mu_quat){-q.x, -q.y, -q.z, -q.w};
        }
    }
}

static const void *part_of(const mu_transform *local, mu_target target) {
    return target == MU_TRANSLATION ? (const void *)&local->translation
           : target == MU_ROTATION  ? (const void *)&local->rotation
                                    : (const void *)&local->scale;
}

static bool are_same(const mu_transform *a, const mu_transform *b, mu_target target) {
    if (target == MU_ROTATION) {
        mu_quat delta = mu_quat_multiply(a->rotation, mu_quat_conjugate(b->rotation));
        return mu_length(mu_v3(delta.x, delta.y, delta.z)) <= ROUNDING;
    }
    const mu_vec3 *first = part_of(a, target);
    const mu_vec3 *second = part_of(b, target);
    const float least_size = 0.25F; // a short bone keeps the rounding of its place in the world
    return mu_distance(*first, *second) <= ROUNDING * MU_MAX(mu_length(*first), least_size);
}

// `stride` is 0 to repeat one transform.
static void add_channel(mu_arena *arena, mu_channel channel, const mu_transform *locals, size_t stride,
                        mu_channel_list *channels) {
    channel.width = channel.target == MU_ROTATION ? 4 : 3;
    channel.values = MU_NEW(arena, float, (size_t)channel.key_count *channel.width);
    for (size_t key = 0; channel.values && key < channel.key_count; key++) {
        memcpy(channel.values + key * channel.width, part_of(&locals[key * stride], channel.target),
               channel.width * sizeof(float));
    }
    if (channel.times && channel.values) {
        (void)MU_LIST_PUSH(arena, channels, channel);
    }
}

void mu_hold_transform(mu_arena *arena, const mu_model *model, mu_channel held, const mu_transform *local,
                       const mu_clip *clip, mu_channel_list *channels) {
    if (!are_same(local, &model->nodes.items[held.node].rest, held.target)) {
        const float times[] = {clip->start, clip->end};
        held.key_count = clip->end > clip->start ? 2 : 1;
        held.times = MU_COPY(arena, float, times, held.key_count);
        add_channel(arena, held, local, 0, channels);
    }
}

void mu_recorder_finish(const mu_recorder *recorder, mu_arena *arena, mu_channel_list *channels) {
    uint32_t count = recorder->frame_count;
    float *times = MU_COPY(arena, float, recorder->times, count);
    for (size_t i = 0; i < recorder->nodes.count; i++) {
        const mu_transform *locals = &recorder->locals[i * count];
        for (mu_target target = MU_TRANSLATION; target <= MU_SCALE; target++) {
            mu_channel channel = {recorder->nodes.items[i], target, recorder->interpolation,
                                  .key_count = count, .times = times};
            uint32_t frame = 1;
            while (frame < count && are_same(&locals[frame], locals, target)) {
                frame++;
            }
            // A clip needs a channel, even if it only holds the rest pose.
            bool is_last = i + 1 == recorder->nodes.count && target == MU_SCALE;
            if (frame < count || (is_last && channels->count == 0)) {
                add_channel(arena, channel, locals, 1, channels);
            } else {
                mu_clip range = {.start = recorder->times[0], .end = recorder->times[count - 1]};
                mu_hold_transform(arena, recorder->model, channel, locals, &range, channels);
            }
        }
    }
}
