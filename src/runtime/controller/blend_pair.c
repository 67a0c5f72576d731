#include "runtime/controller/blend_pair.h"

// Bounds the work of one enormous step. Further loops still move the root, but emit no events.
#define MAX_LOOP_EVENTS 1024U
#define MAX_LOOPS 1e9F // so that the count fits 32 bits

// Rigid motions of the ground plane compose as (p1, a1) (p2, a2) = (p1 + R(a1) p2, a1 + a2), with R a
// rotation about Y.
mu_root_motion mu_root_motion_chain(mu_root_motion first, mu_root_motion second) {
    float cosine = first.turn == 0 ? 1 : cosf(first.turn);
    float sine = first.turn == 0 ? 0 : sinf(first.turn);
    return (mu_root_motion){first.x + cosine * second.x + sine * second.z,
                            first.z + cosine * second.z - sine * second.x, first.turn + second.turn};
}

void mu_root_motion_apply(mu_root_motion motion, muster_transform *transform) {
    mu_vec3 step = {motion.x * transform->scale.x, 0, motion.z * transform->scale.z};
    transform->translation = mu_add(transform->translation, mu_quat_rotate(transform->rotation, step));
    if (motion.turn != 0) {
        bool mirrored = transform->scale.x * transform->scale.z < 0;
        mu_quat turn = mu_quat_from_axis_angle(mu_v3(0, 1, 0), mirrored ? -motion.turn : motion.turn);
        transform->rotation = mu_quat_normalize(mu_quat_multiply(transform->rotation, turn));
    }
}

static mu_root_motion root_at(const mu_controller *controller, const mu_timeline *clip, float phase) {
    float position = phase * (float)(clip->root_key_count - 1);
    uint32_t key = MU_MIN((uint32_t)position, clip->root_key_count - 2);
    const mu_root_motion *keys = &controller->root_keys[clip->first_root_key + key];
    return mu_root_motion_lerp(keys[0], keys[1], position - (float)key);
}

// inverse(start) end = (R(-a_start) (p_end - p_start), a_end - a_start)
static mu_root_motion root_between(const mu_controller *controller, const mu_timeline *clip, float from,
                                   float to) {
    mu_root_motion start = root_at(controller, clip, from);
    mu_root_motion end = root_at(controller, clip, to);
    mu_root_motion turn_back = {0, 0, -start.turn};
    return mu_root_motion_chain(turn_back, (mu_root_motion){end.x - start.x, end.z - start.z, end.turn});
}

// By repeated squaring.
static mu_root_motion repeated(mu_root_motion once, uint32_t times) {
    mu_root_motion total = {0};
    for (; times > 0; times /= 2) {
        total = times % 2 ? mu_root_motion_chain(total, once) : total;
        once = mu_root_motion_chain(once, once);
    }
    return total;
}

// A run through a clip, which passes its end `wraps` times on the way.
typedef struct phase_range {
    float from, to;
    uint32_t wraps;
} phase_range;

static mu_root_motion root_over(const mu_controller *controller, uint32_t clip_index, phase_range range) {
    const mu_timeline *clip = &controller->clips[clip_index];
    if (clip->root_key_count == 0) {
        return (mu_root_motion){0};
    }
    if (range.wraps == 0) {
        return root_between(controller, clip, range.from, range.to);
    }
    mu_root_motion motion = root_between(controller, clip, range.from, 1);
    motion = mu_root_motion_chain(motion, repeated(root_between(controller, clip, 0, 1), range.wraps - 1));
    return mu_root_motion_chain(motion, root_between(controller, clip, 0, range.to));
}

// The range leaves `to` out, so that two steps never share a marker, unless it is the clip's end.
static void emit_markers(const mu_controller *controller, uint32_t clip_index, float from, float to,
                         mu_event_sink sink) {
    const mu_timeline *clip = &controller->clips[clip_index];
    for (uint32_t i = 0; i < clip->marker_count; i++) {
        const mu_marker *marker = &controller->markers[clip->first_marker + i];
        if (marker->phase >= from && (marker->phase < to || to == 1)) {
            mu_emit_event(sink, MU_ANIMATION_MARKER, marker->event);
        }
    }
}

static void emit_events(const mu_controller *controller, uint32_t clip, phase_range range,
                        mu_event_sink sink) {
    float from = range.from;
    for (uint32_t i = 0; i < MU_MIN(range.wraps, MAX_LOOP_EVENTS); i++) {
        emit_markers(controller, clip, from, 1, sink);
        mu_emit_event(sink, MU_ANIMATION_LOOPED, clip);
        from = 0;
    }
    emit_markers(controller, clip, from, range.to, sink);
    if (range.to == 1) {
        mu_emit_event(sink, MU_ANIMATION_FINISHED, clip);
    }
}

mu_root_motion mu_blend_pair_advance(const mu_controller *controller, const mu_blend_pair *pair, float *phase,
                                     float amount, mu_event_sink sink) {
    if (pair->clips[0] == MU_NO_INDEX || !(amount > 0) || (*phase >= 1 && !pair->loops)) {
        return (mu_root_motion){0};
    }
    phase_range range = {*phase, *phase + MU_MIN(amount, MAX_LOOPS), 0};
    if (!pair->loops && range.to >= 1 - MU_END_EPSILON) {
        range.to = 1;
    } else if (range.to >= 1) {
        range.wraps = (uint32_t)range.to;
        range.to -= (float)range.wraps;
    }
    *phase = range.to;
    if (sink.listener) {
        // Only the stronger clip of a blend emits events, or every footstep would sound twice.
        emit_events(controller, pair->clips[pair->blend > 0.5F], range, sink);
    }
    if (controller->header.root_key_count == 0) {
        return (mu_root_motion){0};
    }
    return mu_root_motion_lerp(root_over(controller, pair->clips[0], range),
                               root_over(controller, pair->clips[1], range), pair->blend);
}
