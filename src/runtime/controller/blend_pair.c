#include "runtime/controller/blend_pair.h"

// Bounds the work of one enormous step. Further loops still move the root, but signal nothing.
#define MOST_LOOPS_TOLD 1024U
#define MOST_LOOPS 1e9F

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
    float place = phase * (float)(clip->root_key_count - 1);
    uint32_t key = MU_MIN((uint32_t)place, clip->root_key_count - 2);
    const mu_root_motion *keys = &controller->root_keys[clip->first_root_key + key];
    return mu_root_motion_lerp(keys[0], keys[1], place - (float)key);
}

static mu_root_motion root_between(const mu_controller *controller, const mu_timeline *clip, float from,
                                   float to) {
    mu_root_motion start = root_at(controller, clip, from);
    mu_root_motion end = root_at(controller, clip, to);
    mu_root_motion turn_back = {0, 0, -start.turn};
    return mu_root_motion_chain(turn_back, (mu_root_motion){end.x - start.x, end.z - start.z, end.turn});
}

static mu_root_motion repeated(mu_root_motion once, uint32_t times) {
    mu_root_motion total = {0};
    for (; times > 0; times /= 2) {
        total = times % 2 ? mu_root_motion_chain(total, once) : total;
        once = mu_root_motion_chain(once, once);
    }
    return total;
}

// A run through a clip, which passes its end `wraps` times on the way.
typedef struct stretch {
    float from, to;
    uint32_t wraps;
} stretch;

static mu_root_motion root_over(const mu_controller *controller, uint32_t clip_index, stretch run) {
    const mu_timeline *clip = &controller->clips[clip_index];
    if (clip->root_key_count == 0) {
        return (mu_root_motion){0};
    }
    if (run.wraps == 0) {
        return root_between(controller, clip, run.from, run.to);
    }
    mu_root_motion motion = root_between(controller, clip, run.from, 1);
    motion = mu_root_motion_chain(motion, repeated(root_between(controller, clip, 0, 1), run.wraps - 1));
    return mu_root_motion_chain(motion, root_between(controller, clip, 0, run.to));
}

// The range leaves `to` out, so that two steps never share a marker, unless it is the clip's end.
static void tell_markers(const mu_controller *controller, uint32_t clip_index, float from, float to,
                         mu_audience audience) {
    const mu_timeline *clip = &controller->clips[clip_index];
    for (uint32_t i = 0; i < clip->marker_count; i++) {
        const mu_marker *marker = &controller->markers[clip->first_marker + i];
        if (marker->phase >= from && (marker->phase < to || to == 1)) {
            mu_audience_tell(audience, MU_ANIMATION_MARKER, marker->event);
        }
    }
}

static void tell_stretch(const mu_controller *controller, uint32_t clip, stretch run, mu_audience audience) {
    float from = run.from;
    for (uint32_t i = 0; i < MU_MIN(run.wraps, MOST_LOOPS_TOLD); i++) {
        tell_markers(controller, clip, from, 1, audience);
        mu_audience_tell(audience, MU_ANIMATION_LOOPED, clip);
        from = 0;
    }
    tell_markers(controller, clip, from, run.to, audience);
    if (run.to == 1) {
        mu_audience_tell(audience, MU_ANIMATION_FINISHED, clip);
    }
}

mu_root_motion mu_cue_run(const mu_controller *controller, const mu_cue *cue, float *phase, float amount,
                          mu_audience audience) {
    if (cue->clips[0] == MU_NO_INDEX || !(amount > 0) || (*phase >= 1 && !cue->loops)) {
        return (mu_root_motion){0};
    }
    stretch run = {*phase, *phase + MU_MIN(amount, MOST_LOOPS), 0};
    if (!cue->loops && run.to >= 1 - MU_NEARLY_OVER) {
        run.to = 1;
    } else if (run.to >= 1) {
        run.wraps = (uint32_t)run.to;
        run.to -= (float)run.wraps;
    }
    *phase = run.to;
    if (audience.listener) {
        // The stronger clip speaks for a blend, or every footstep would sound twice.
        tell_stretch(controller, cue->clips[cue->blend > 0.5F], run, audience);
    }
    if (controller->header.root_key_count == 0) {
        return (mu_root_motion){0};
    }
    return mu_root_motion_lerp(root_over(controller, cue->clips[0], run),
                               root_over(controller, cue->clips[1], run), cue->blend);
}
