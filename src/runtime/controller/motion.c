#include "runtime/controller/motion.h"

#define MAX_WRAPS 1e9 // so that the count fits 32 bits

static void find_state_motion(const mu_animator *animator, const mu_state *state, mu_motion *motion) {
    const mu_controller *controller = animator->controller;
    float speed = state->speed * mu_animator_smoothed(animator, state->speed_parameter, 1);
    motion->speed = mu_clamp(speed, controller->header.plays_backwards ? -MU_MAX_SPEED : 0, MU_MAX_SPEED);
    motion->loops = state->loops != 0;
    motion->sync_count = state->sync_count;
    motion->count = 0;
    if (state->point_count == 0) {
        return;
    }
    float x = mu_animator_smoothed(animator, state->blend_parameter, 0);
    float y = state->blend_type == MU_BLEND_1D ? 0 : mu_animator_smoothed(animator, state->y_parameter, 0);
    uint32_t points[MU_MAX_BLENDED_CLIPS];
    motion->count = mu_blend_weights(controller, state, x, y, points, motion->weights);
    for (uint32_t i = 0; i < motion->count; i++) {
        motion->clips[i] = controller->points[state->first_point + points[i]].clip;
        motion->sync_phases[i] =
            &controller->sync_phases[state->first_sync_phase + (size_t)points[i] * state->sync_count];
    }
}

static void find_played_motion(const mu_direct *direct, int side, mu_motion *motion) {
    const mu_playback *playback = &direct->sides[side];
    motion->speed = playback->speed;
    motion->loops = direct->loops[side] != 0;
    motion->sync_count = 0;
    motion->clips[0] = playback->clips[playback->blend == 1];
    motion->clips[1] = playback->clips[1];
    motion->weights[0] = playback->blend == 1 ? 1 : 1 - playback->blend;
    motion->weights[1] = playback->blend;
    motion->count = playback->clips[0] == MU_REST_CLIP           ? 0
                    : playback->blend > 0 && playback->blend < 1 ? 2
                                                                 : 1;
}

float mu_motion_length(const mu_controller *controller, const mu_motion *motion) {
    float length = 0;
    float moving_length = 0;
    float moving_weight = 0;
    for (uint32_t i = 0; i < motion->count; i++) {
        float weight = controller->traits[motion->clips[i]].is_pose ? 0 : motion->weights[i];
        float duration = controller->clips[motion->clips[i]].duration;
        length += motion->weights[i] * duration;
        moving_length += weight * duration;
        moving_weight += weight;
    }
    return moving_weight > 0 ? moving_length / moving_weight : length;
}

void mu_find_motion(const mu_animator *animator, uint32_t layer, int side, mu_motion *motion) {
    const mu_controller *controller = animator->controller;
    uint32_t state = animator->layers[layer].states[side];
    if (state == MU_DIRECT_STATE) {
        find_played_motion(&animator->direct[layer], side, motion);
    } else {
        find_state_motion(animator, &controller->states[state], motion);
    }
    motion->length = motion->count == 1 ? controller->clips[motion->clips[0]].duration
                                        : mu_motion_length(controller, motion);
}

// The clip's phase at a sync event. The one after the last is the first again, a loop later.
static double sync_phase(const mu_motion *motion, uint32_t index, uint32_t event) {
    return event < motion->sync_count ? motion->sync_phases[index][event]
                                      : motion->sync_phases[index][0] + 1.0;
}

// When each sync event falls, as a share of the blend's own time, with one more entry for the end.
static void find_sync_times(const mu_controller *controller, const mu_motion *motion, double *times) {
    for (uint32_t event = 0; event <= motion->sync_count; event++) {
        times[event] = 1e-9 * event; // so that they ascend even if no clip has a length
        for (uint32_t i = 0; i < motion->count; i++) {
            double length = (double)motion->weights[i] * controller->clips[motion->clips[i]].duration;
            times[event] += length * (sync_phase(motion, i, event) - sync_phase(motion, i, 0));
        }
    }
    for (uint32_t event = 0; event <= motion->sync_count; event++) {
        times[event] /= times[motion->sync_count];
    }
}

// Splits a phase into the sync event before it, and the fraction of the way to the next.
static uint32_t sync_event_at(const mu_motion *motion, double phase, double *fraction) {
    double position = phase * motion->sync_count;
    uint32_t event = MU_MIN((uint32_t)position, motion->sync_count - 1);
    *fraction = position - event;
    return event;
}

static mu_phase_range wrap(double from, double amount) {
    double to = from + amount;
    if (to >= 0 && to < 1) {
        return (mu_phase_range){from, to, 0};
    }
    to = MU_MIN(MU_MAX(to, -MAX_WRAPS), MAX_WRAPS);
    double wraps = floor(to);
    return (mu_phase_range){from, to - wraps, (int32_t)wraps};
}

static double progress_at(const mu_motion *motion, const double *times, double phase) {
    double fraction;
    uint32_t event = sync_event_at(motion, phase, &fraction);
    return times[event] + fraction * (times[event + 1] - times[event]);
}

static double phase_at(const mu_motion *motion, const double *times, double progress) {
    uint32_t event = 0;
    while (event + 1 < motion->sync_count && progress >= times[event + 1]) {
        event++;
    }
    double fraction = (progress - times[event]) / MU_MAX(times[event + 1] - times[event], MU_TINY);
    return (event + MU_MIN(fraction, 1)) / motion->sync_count;
}

double mu_motion_progress(const mu_controller *controller, const mu_motion *motion, double phase) {
    double times[MU_MAX_SYNC_EVENTS + 1];
    if (motion->sync_count == 0 || motion->count == 0) {
        return phase;
    }
    find_sync_times(controller, motion, times);
    return progress_at(motion, times, phase);
}

double mu_motion_phase(const mu_controller *controller, const mu_motion *motion, double progress) {
    double times[MU_MAX_SYNC_EVENTS + 1];
    if (motion->sync_count == 0 || motion->count == 0) {
        return progress;
    }
    find_sync_times(controller, motion, times);
    return phase_at(motion, times, progress);
}

static mu_phase_range travel_in_sync(const mu_controller *controller, const mu_motion *motion, double phase,
                                     double amount) {
    double times[MU_MAX_SYNC_EVENTS + 1];
    find_sync_times(controller, motion, times);
    mu_phase_range range = wrap(progress_at(motion, times, phase), amount);
    double to = phase_at(motion, times, range.to);
    if (range.wraps == 0) { // rounding must not take it against its direction
        to = amount > 0 ? MU_MAX(to, phase) : MU_MIN(to, phase);
    }
    return (mu_phase_range){phase, to, range.wraps};
}

mu_phase_range mu_motion_travel(const mu_controller *controller, const mu_motion *motion, double phase,
                                double seconds) {
    double amount = motion->count > 0 ? seconds * mu_motion_rate(motion) : 0;
    if (amount == 0) {
        return (mu_phase_range){phase, phase, 0};
    }
    if (motion->sync_count > 0) {
        return travel_in_sync(controller, motion, phase, amount);
    }
    if (motion->loops) {
        return wrap(phase, amount);
    }
    double to = phase + amount;
    if (amount > 0) {
        return (mu_phase_range){phase, to >= 1 - MU_END_EPSILON ? 1 : to, 0};
    }
    return (mu_phase_range){phase, to <= MU_END_EPSILON ? 0 : to, 0};
}

// It may lie in the clip's next loop, which `*wraps` then counts.
static double clip_phase(const mu_motion *motion, uint32_t index, double phase, int32_t *wraps) {
    double fraction;
    uint32_t event = sync_event_at(motion, phase, &fraction);
    double start = sync_phase(motion, index, event);
    double unwrapped = start + fraction * (sync_phase(motion, index, event + 1) - start);
    *wraps = unwrapped >= 1;
    return unwrapped - *wraps;
}

mu_phase_range mu_motion_clip_range(const mu_motion *motion, uint32_t index, mu_phase_range range) {
    if (motion->sync_count == 0) {
        return range;
    }
    int32_t before, after;
    range.from = clip_phase(motion, index, range.from, &before);
    range.to = clip_phase(motion, index, range.to, &after);
    range.wraps += after - before;
    return range;
}
