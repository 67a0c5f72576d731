// Choosing when a baked clip has its frames.
#include "tools/bake/clip_sampler.h"
#include "tools/bake/key_rate.h"

#include <stdlib.h>

// Of the tolerance. The remainder is for 16-bit rotations and for what the probes miss.
#define INTERPOLATION_SHARE 0.75F
#define DEEPEST_SPLIT 10
#define HIGHEST_MULTIPLE 4
// Even frames need no search at run time, which is worth this many times the frames.
#define EVEN_FRAMES_WORTH 2
#define SAME_TIME 1e-6F

// A time at which some moving channel has a key.
typedef struct knot {
    float time;
    bool jumps;
} knot;

typedef struct planner {
    mu_clip_sampler *sampler;
    mu_arena *arena;
    float tolerance;
    MU_LIST(knot) knots;
    MU_LIST(float) tests; // scratch
    bool jumps;
} planner;

static int compare_knots(const void *left, const void *right) {
    float a = ((const knot *)left)->time;
    float b = ((const knot *)right)->time;
    return (a > b) - (a < b);
}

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

static void merge_knots(planner *work) {
    knot *knots = work->knots.items;
    qsort(knots, work->knots.count, sizeof *knots, compare_knots);
    size_t kept = 1;
    for (size_t i = 1; i < work->knots.count; i++) {
        knot *last = &knots[kept - 1];
        bool is_noise =
            knots[i].time - last->time < SAME_TIME && !knots[i].jumps && i + 1 < work->knots.count;
        if (knots[i].time == last->time || is_noise) {
            last->jumps |= knots[i].jumps;
        } else {
            knots[kept++] = knots[i];
        }
        work->jumps |= knots[i].jumps;
    }
    work->knots.count = kept;
}

static bool gather_knots(planner *work) {
    const mu_clip_sampler *sampler = work->sampler;
    (void)MU_LIST_PUSH(work->arena, &work->knots, (knot){sampler->clip->start, false});
    (void)MU_LIST_PUSH(work->arena, &work->knots, (knot){sampler->clip->end, false});
    const mu_channel *last = NULL;
    for (size_t i = 0; i < sampler->drivers.count; i++) {
        const mu_driver *driver = &sampler->drivers.items[i];
        if (!driver->moves || driver->channel == last) {
            continue;
        }
        last = driver->channel;
        for (uint32_t key = 0; key < last->key_count; key++) {
            (void)MU_LIST_PUSH(work->arena, &work->knots, (knot){last->times[key], jumps_at(last, key)});
        }
    }
    if (!work->arena->failed) {
        merge_knots(work);
    }
    return !work->arena->failed;
}

// A normalised line strays furthest from the arc a fifth of the way along; a curve, half way.
static const float test_fractions[] = {0.21F, 0.5F, 0.79F};

static void add_tests(planner *work, float from, float to) {
    for (size_t i = 0; i < MU_COUNT(test_fractions); i++) {
        (void)MU_LIST_PUSH(work->arena, &work->tests, from + test_fractions[i] * (to - from));
    }
}

static float test_span(planner *work, float from, float to) {
    return mu_clip_sampler_error(work->sampler, from, to, work->tests.items, work->tests.count);
}

// Gives up at the first span that misses.
static bool try_even_frames(planner *work, uint32_t intervals, mu_frame_plan *plan) {
    const mu_clip *clip = work->sampler->clip;
    *plan = (mu_frame_plan){.is_even = true};
    float from = clip->start;
    size_t next_knot = 0;
    (void)MU_LIST_PUSH(work->arena, &plan->frames, (mu_frame_time){from, from});
    for (uint32_t i = 1; i <= intervals && plan->error <= work->tolerance; i++) {
        float to = (float)(clip->start + ((double)clip->end - clip->start) * i / intervals);
        work->tests.count = 0;
        add_tests(work, from, to);
        for (; next_knot < work->knots.count && work->knots.items[next_knot].time <= to; next_knot++) {
            (void)MU_LIST_PUSH(work->arena, &work->tests, work->knots.items[next_knot].time);
        }
        float error = test_span(work, from, to);
        plan->error = MU_MAX(plan->error, error);
        (void)MU_LIST_PUSH(work->arena, &plan->frames, (mu_frame_time){to, to});
        from = to;
    }
    return plan->error <= work->tolerance;
}

// Adds the frames after `from`, up to and including `to`.
static void add_span(planner *work, mu_frame_time from, mu_frame_time to, int depth, mu_frame_plan *plan) {
    work->tests.count = 0;
    add_tests(work, from.key_time, to.key_time);
    float error = test_span(work, from.key_time, to.key_time);
    float middle = from.time + (to.time - from.time) / 2;
    bool can_split = depth < DEEPEST_SPLIT && middle > from.key_time && middle < to.key_time &&
                     plan->frames.count < MU_MAX_CLIP_FRAMES;
    if (error > work->tolerance && can_split) {
        add_span(work, from, (mu_frame_time){middle, middle}, depth + 1, plan);
        add_span(work, (mu_frame_time){middle, middle}, to, depth + 1, plan);
        return;
    }
    plan->error = MU_MAX(plan->error, error);
    (void)MU_LIST_PUSH(work->arena, &plan->frames, to);
}

// A frame at each knot, two at a jump, and more between them where the error asks for it.
static void plan_uneven_frames(planner *work, mu_frame_plan *plan) {
    *plan = (mu_frame_plan){0};
    mu_frame_time from = {work->knots.items[0].time, work->knots.items[0].time};
    (void)MU_LIST_PUSH(work->arena, &plan->frames, from);
    if (work->knots.items[0].jumps) {
        from.key_time = nextafterf(from.time, INFINITY);
        (void)MU_LIST_PUSH(work->arena, &plan->frames, from);
    }
    for (size_t i = 1; i < work->knots.count; i++) {
        knot next = work->knots.items[i];
        mu_frame_time to = {next.time, next.jumps ? nextafterf(next.time, -INFINITY) : next.time};
        add_span(work, from, to, 0, plan);
        from = (mu_frame_time){next.time, next.time};
        if (next.jumps) {
            (void)MU_LIST_PUSH(work->arena, &plan->frames, from);
        }
    }
}

static void choose_plan(planner *work, mu_frame_plan *plan) {
    size_t intervals = work->knots.count > 2 ? mu_clip_source_intervals(work->sampler->clip) : 1;
    bool may_be_even = !work->jumps || work->knots.count == 1;
    size_t multiple = 1;
    if (may_be_even && intervals <= EVEN_FRAMES_WORTH * work->knots.count) {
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
    work.tolerance = INTERPOLATION_SHARE * MU_POSE_TOLERANCE * sampler->baker->info.reference_size;
    if (gather_knots(&work)) {
        choose_plan(&work, plan);
    }
    return mu_job_check(sampler->baker->job, arena);
}
