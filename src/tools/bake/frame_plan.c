// Choosing when a baked clip has its frames.
#include "tools/bake/clip_sampler.h"
#include "tools/model/key_rate.h"
#include "tools/support/sort.h"

#include <stdlib.h>

// Of the tolerance. The remainder is for 16-bit rotations and for what the probes miss.
#define INTERPOLATION_BUDGET 0.75F
#define DEEPEST_SPLIT 10   // halvings between two keys, which bounds what a wild key can cost
#define HIGHEST_MULTIPLE 4 // of the source's rate
// Even frames need no search at run time, which is worth this many times the frames.
#define EVEN_FRAMES_WORTH 2
#define SAME_TIME 1e-6F // seconds; channels round one frame's time differently

// Where channels share no key times, a frame at each would cost keys times joints. A vast clip with this many
// times the keys of its busiest channel starts from a few of them, and halves its spans only so often.
#define SCATTERED_KEYS 32
#define DEEPEST_SCATTERED_SPLIT 3
#define LEAST_SCATTERED_SPANS 256

// A time at which some moving channel has a key.
typedef struct source_key {
    float time; // first, for mu_compare_floats()
    bool jumps;
    float sharpness; // how much the channel's slope changes there
} source_key;

typedef struct planner {
    mu_clip_sampler *sampler;
    mu_arena *arena;
    float tolerance;
    MU_LIST(source_key) keys;
    MU_LIST(float) test_times; // scratch
    bool jumps;
    size_t stride;             // every so many keys get a frame
    const source_key *skipped; // those without one, in the span being planned
    size_t skipped_count;
} planner;

static bool jumps_at(const mu_channel *channel, uint32_t key) {
    if (key == 0 || (channel->interpolation != MU_STEP && channel->times[key] > channel->times[key - 1])) {
        return false;
    }
    bool differs = false;
    for (uint32_t i = 0; i < channel->width; i++) {
        differs |= mu_channel_key(channel, key)[i] != mu_channel_key(channel, key - 1)[i];
    }
    return differs;
}

static float sharpness_at(const mu_channel *channel, uint32_t key) {
    float most = 0;
    for (uint32_t i = 0; key > 0 && key + 1 < channel->key_count && i < channel->width; i++) {
        const float *times = channel->times + key;
        float value = mu_channel_key(channel, key)[i];
        float before =
            (value - mu_channel_key(channel, key - 1)[i]) / MU_MAX(times[0] - times[-1], SAME_TIME);
        float after = (mu_channel_key(channel, key + 1)[i] - value) / MU_MAX(times[1] - times[0], SAME_TIME);
        most = MU_MAX(most, fabsf(after - before));
    }
    return most;
}

static void merge_key_times(planner *work) {
    source_key *keys = work->keys.items;
    qsort(keys, work->keys.count, sizeof *keys, mu_compare_floats);
    size_t kept = 1;
    for (size_t i = 1; i < work->keys.count; i++) {
        source_key *last = &keys[kept - 1];
        bool is_noise = keys[i].time - last->time < SAME_TIME && !keys[i].jumps && i + 1 < work->keys.count;
        if (keys[i].time == last->time || is_noise) {
            last->jumps |= keys[i].jumps;
        } else {
            keys[kept++] = keys[i];
        }
        work->jumps |= keys[i].jumps;
    }
    work->keys.count = kept;
}

static bool gather_key_times(planner *work) {
    const mu_clip_sampler *sampler = work->sampler;
    (void)MU_LIST_PUSH(work->arena, &work->keys, (source_key){.time = sampler->clip->start});
    (void)MU_LIST_PUSH(work->arena, &work->keys, (source_key){.time = sampler->clip->end});
    const mu_channel *last = NULL;
    size_t busiest = 1;
    for (size_t i = 0; i < sampler->bindings.count; i++) {
        const mu_channel_binding *binding = &sampler->bindings.items[i];
        if (!binding->moves || binding->channel == last) {
            continue;
        }
        last = binding->channel;
        busiest = MU_MAX(busiest, last->key_count);
        for (uint32_t key = 0; key < last->key_count; key++) {
            source_key added = {last->times[key], jumps_at(last, key), sharpness_at(last, key)};
            (void)MU_LIST_PUSH(work->arena, &work->keys, added);
        }
    }
    if (!work->arena->failed) {
        merge_key_times(work);
    }
    size_t count = work->keys.count;
    bool is_scattered =
        count > SCATTERED_KEYS * busiest && count * sampler->skeleton->joints.count > MU_MOST_REDUCED_POSES;
    work->stride = is_scattered ? count / MU_MAX(2 * busiest, LEAST_SCATTERED_SPANS) + 1 : 1;
    return !work->arena->failed;
}

// An nlerp strays furthest from the slerp a fifth of the way along; a curve, half way.
static const float test_fractions[] = {0.21F, 0.5F, 0.79F};

static void add_tests(planner *work, float from, float to) {
    for (size_t i = 0; i < MU_COUNT(test_fractions); i++) {
        (void)MU_LIST_PUSH(work->arena, &work->test_times, from + test_fractions[i] * (to - from));
    }
}

static float test_span(planner *work, float from, float to) {
    return mu_clip_sampler_error(work->sampler, from, to, work->test_times.items, work->test_times.count);
}

// `errors` are those of the span that ends there, per joint, or NULL if it has no length.
static void add_frame(planner *work, mu_frame_plan *plan, mu_frame_time frame, const float *errors) {
    size_t count = work->sampler->skeleton->joints.count;
    (void)MU_LIST_PUSH(work->arena, &plan->frames, frame);
    if (plan->frames.count * count > MU_MOST_REDUCED_POSES) {
        plan->joint_errors.count = 0;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        (void)MU_LIST_PUSH(work->arena, &plan->joint_errors, errors ? errors[i] : 0);
    }
}

// Gives up at the first span that misses.
static bool try_even_frames(planner *work, uint32_t intervals, mu_frame_plan *plan) {
    const mu_clip *clip = work->sampler->clip;
    *plan = (mu_frame_plan){.is_even = true};
    float from = clip->start;
    size_t next_key = 0;
    add_frame(work, plan, (mu_frame_time){from, from}, NULL);
    for (uint32_t i = 1; i <= intervals && plan->error <= work->tolerance; i++) {
        float to = (float)(clip->start + ((double)clip->end - clip->start) * i / intervals);
        work->test_times.count = 0;
        add_tests(work, from, to);
        for (; next_key < work->keys.count && work->keys.items[next_key].time <= to; next_key++) {
            (void)MU_LIST_PUSH(work->arena, &work->test_times, work->keys.items[next_key].time);
        }
        float error = test_span(work, from, to);
        plan->error = MU_MAX(plan->error, error);
        add_frame(work, plan, (mu_frame_time){to, to}, work->sampler->joint_errors);
        from = to;
    }
    return plan->error <= work->tolerance;
}

static void test_sharpest_skipped_key(planner *work, float from, float to) {
    const source_key *sharpest = NULL;
    for (size_t i = 0; i < work->skipped_count; i++) {
        const source_key *key = &work->skipped[i];
        if (key->time > from && key->time < to && (!sharpest || key->sharpness > sharpest->sharpness)) {
            sharpest = key;
        }
    }
    (void)(!sharpest || MU_LIST_PUSH(work->arena, &work->test_times, sharpest->time));
}

// Adds the frames after `from`, up to and including `to`.
static void add_span(planner *work, mu_frame_time from, mu_frame_time to, int depth, mu_frame_plan *plan) {
    work->test_times.count = 0;
    add_tests(work, from.key_time, to.key_time);
    test_sharpest_skipped_key(work, from.key_time, to.key_time);
    float error = test_span(work, from.key_time, to.key_time);
    float middle = from.time + (to.time - from.time) / 2;
    bool can_split = depth < (work->stride > 1 ? DEEPEST_SCATTERED_SPLIT : DEEPEST_SPLIT) &&
                     middle > from.key_time && middle < to.key_time &&
                     plan->frames.count < MU_MAX_CLIP_FRAMES;
    if (error > work->tolerance && can_split) {
        add_span(work, from, (mu_frame_time){middle, middle}, depth + 1, plan);
        add_span(work, (mu_frame_time){middle, middle}, to, depth + 1, plan);
        return;
    }
    plan->error = MU_MAX(plan->error, error);
    add_frame(work, plan, to, work->sampler->joint_errors);
}

// A frame at each key, two at a jump, and more between them where the error asks for it.
static void plan_uneven_frames(planner *work, mu_frame_plan *plan) {
    *plan = (mu_frame_plan){0};
    mu_frame_time from = {work->keys.items[0].time, work->keys.items[0].time};
    add_frame(work, plan, from, NULL);
    if (work->keys.items[0].jumps) {
        from.key_time = nextafterf(from.time, INFINITY);
        add_frame(work, plan, from, NULL);
    }
    for (size_t i = 1; i < work->keys.count; i++) {
        source_key next = work->keys.items[i];
        if (i % work->stride != 0 && !next.jumps && i + 1 < work->keys.count) {
            work->skipped_count++;
            continue;
        }
        mu_frame_time to = {next.time, next.jumps ? nextafterf(next.time, -INFINITY) : next.time};
        work->skipped = work->keys.items + i - work->skipped_count;
        add_span(work, from, to, 0, plan);
        work->skipped_count = 0;
        from = (mu_frame_time){next.time, next.time};
        if (next.jumps) {
            add_frame(work, plan, from, NULL);
        }
    }
}

static void choose_plan(planner *work, mu_frame_plan *plan) {
    size_t intervals = work->keys.count > 2 ? mu_clip_source_intervals(work->sampler->clip) : 1;
    bool may_be_even = (!work->jumps || work->keys.count == 1) && work->stride == 1;
    size_t multiple = 1;
    if (may_be_even && intervals <= EVEN_FRAMES_WORTH * work->keys.count) {
        if (try_even_frames(work, (uint32_t)intervals, plan)) {
            return;
        }
        multiple++;
    }
    plan_uneven_frames(work, plan);
    size_t most = MU_MIN(EVEN_FRAMES_WORTH * plan->frames.count, MU_MAX_CLIP_FRAMES);
    for (; may_be_even && multiple <= HIGHEST_MULTIPLE && intervals * multiple <= most; multiple++) {
        mu_frame_plan even;
        if (try_even_frames(work, (uint32_t)(intervals * multiple), &even)) {
            *plan = even;
            return;
        }
    }
}

bool mu_plan_frames(mu_clip_sampler *sampler, mu_arena *arena, mu_frame_plan *plan) {
    planner work = {.sampler = sampler, .arena = arena};
    work.tolerance = INTERPOLATION_BUDGET * MU_POSE_TOLERANCE * sampler->bounds->reference_size;
    if (gather_key_times(&work)) {
        choose_plan(&work, plan);
    }
    return mu_job_check(sampler->input->job, arena);
}
