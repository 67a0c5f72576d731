// Moves an animator on in time. A step is cut into segments at every transition and every fade's end, so its
// length makes no difference to where the character gets to.
#include "runtime/controller/clip_events.h"
#include "runtime/controller/layer_switch.h"
#include "runtime/controller/root_motion.h"

#include <float.h>

// Ends a step whose transitions go round in a circle. What time is left plays with none.
#define MAX_CHANGES 256

// An enormous step still moves all the way, but tells of little. Each frame that it spans adds one to both.
#define REPEATED_EVENTS 24 // from whole loops
#define HEARD_CHANGES 12   // transitions and fades' ends, after which only the last states are told

// While a parameter is being smoothed, segments are at most this many seconds.
#define SMOOTHING_SEGMENT (1.0 / 60)
#define MAX_SMOOTHING_SEGMENTS 1024
#define SETTLED 1e-4F

typedef struct stepper {
    const mu_animator *animator;
    const mu_step *step;
    const mu_listener *listener; // for events; NULL while they are dropped
    int32_t repeats_left;
    uint32_t untold_layers; // a bit for each whose state was entered while events were dropped
    double elapsed;
    mu_step_result result;
} stepper;

static bool compare(const mu_condition *condition, float value) {
    switch ((mu_comparison)condition->comparison) {
    case MU_ABOVE:
        return value > condition->value;
    case MU_BELOW:
        return value < condition->value;
    case MU_AT_LEAST:
        return value >= condition->value;
    case MU_AT_MOST:
        return value <= condition->value;
    case MU_EQUAL:
        return value == condition->value;
    case MU_NOT_EQUAL:
        return value != condition->value;
    }
    return false;
}

static bool conditions_hold(const mu_animator *animator, const mu_transition *transition) {
    for (uint32_t i = 0; i < transition->condition_count; i++) {
        const mu_condition *condition = &animator->controller->conditions[transition->first_condition + i];
        if (!compare(condition, mu_animator_get(animator, condition->parameter))) {
            return false;
        }
    }
    return true;
}

static void clear_triggers(const mu_animator *animator, const mu_transition *transition) {
    for (uint32_t i = 0; i < transition->condition_count; i++) {
        uint32_t parameter = animator->controller->conditions[transition->first_condition + i].parameter;
        if (animator->controller->parameters[parameter].type == MU_PARAMETER_TRIGGER) {
            mu_animator_set(animator, parameter, 0);
        }
    }
}

// Seconds until a fade that ends with what the layer plays must begin.
static double time_to_exit(const mu_animator *animator, uint32_t layer, float fade) {
    mu_motion motion;
    mu_find_motion(animator, layer, 0, &motion);
    double rate = motion.count > 0 ? fabs(mu_motion_rate(&motion)) : 0;
    double phase = mu_layer_phase(&animator->layers[layer], 0);
    double phase_left = (motion.speed < 0 ? phase : 1 - phase) - fade * rate;
    if (phase_left <= MU_END_EPSILON) {
        return 0;
    }
    return rate > 0 ? phase_left / rate : INFINITY;
}

// The layer's next change, if the parameters stay as they are.
typedef struct change {
    double wait;
    uint32_t transition; // MU_DIRECT_TRANSITION: resuming. MU_NO_INDEX: the end of a fade, or nothing at all
} change;

static change next_change(const mu_animator *animator, uint32_t index) {
    const mu_layer_state *layer = &animator->layers[index];
    bool fading = layer->fading > 0;
    change next = {fading ? (double)layer->fading * mu_layer_fade(animator, index) : INFINITY, MU_NO_INDEX};
    if (layer->states[0] == MU_DIRECT_STATE) {
        const mu_direct *direct = &animator->direct[index];
        bool resumes = direct->resume_fade >= 0 && !fading;
        return resumes ? (change){time_to_exit(animator, index, direct->resume_fade), MU_DIRECT_TRANSITION}
                       : next;
    }
    const mu_state *state = &animator->controller->states[layer->states[0]];
    for (uint32_t i = 0; i < state->transition_count && next.wait > 0; i++) {
        const mu_transition *transition = &animator->controller->transitions[state->first_transition + i];
        if ((!fading || transition->interrupts) && conditions_hold(animator, transition)) {
            double wait = transition->at_end
                              ? time_to_exit(animator, index, transition->interrupts ? 0 : transition->fade)
                              : 0;
            next = wait < next.wait ? (change){wait, state->first_transition + i} : next;
        }
    }
    return next;
}

static mu_event_sink sink_of(stepper *work, uint32_t layer) {
    return (mu_event_sink){work->listener, layer, &work->repeats_left};
}

// A side that was timed to end now has played out, even if rounding or a change of speed left it short.
static void play_out(stepper *work, uint32_t layer, int side, float weight) {
    mu_motion motion;
    mu_find_motion(work->animator, layer, side, &motion);
    mu_phase_range range = {mu_layer_phase(&work->animator->layers[layer], side), motion.speed < 0 ? 0 : 1,
                            0};
    if (work->listener && motion.count > 0 && !motion.loops && range.from != range.to) {
        weight *= mu_layer_weight(work->animator, layer);
        mu_emit_clip_events(work->animator->controller, &motion, range, (const float[]){weight, weight},
                            sink_of(work, layer));
    }
}

static bool take_transition(stepper *work, uint32_t layer, uint32_t index) {
    const mu_animator *animator = work->animator;
    const mu_transition *transition = &animator->controller->transitions[index];
    if (transition->at_end && (transition->interrupts || transition->fade <= MU_END_EPSILON)) {
        play_out(work, layer, 0, 1);
    }
    double phase = transition->offset;
    if (transition->keeps_phase) {
        phase += mu_layer_phase(&animator->layers[layer], 0);
        phase -= floor(phase);
    }
    bool cut = mu_switch_layer(
        animator, layer,
        (mu_layer_switch){transition->target, index, transition->fade, transition->interrupts});
    mu_start_at_phase(animator, layer, phase, true);
    mu_emit_state(work->listener, layer, transition->target);
    return cut;
}

static bool resume(stepper *work, uint32_t layer) {
    mu_direct *direct = &work->animator->direct[layer];
    if (direct->resume_fade <= MU_END_EPSILON) {
        play_out(work, layer, 0, 1);
    }
    bool cut = mu_animator_resume(work->animator, layer, direct->resume_fade, work->listener);
    direct->plays_out = true;
    return cut;
}

static void take_changes(stepper *work, const change *changes) {
    const mu_animator *animator = work->animator;
    const mu_transition *transitions = animator->controller->transitions;
    const mu_listener *listener = &work->step->listener;
    mu_animator_copy copy;
    mu_animator before = listener->on_cut ? mu_animator_clone(animator, &copy) : *animator;
    mu_cut cut = {&before, animator, 0, (float)work->elapsed};
    for (uint32_t i = 0; i < animator->layer_count; i++) {
        uint32_t index = changes[i].transition;
        if (index == MU_NO_INDEX || changes[i].wait > 0) {
            continue;
        }
        bool resumes = index == MU_DIRECT_TRANSITION;
        float fade = resumes ? animator->direct[i].resume_fade : transitions[index].fade;
        if (resumes ? resume(work, i) : take_transition(work, i, index)) {
            cut.fade = MU_MAX(cut.fade, fade);
        }
        if (!resumes) {
            clear_triggers(animator, &transitions[index]);
        }
        work->untold_layers |= (uint32_t)!work->listener << i;
    }
    work->result.changed_pose = true;
    work->result.cut |= cut.fade > 0;
    if (cut.fade > 0 && listener->on_cut) {
        listener->on_cut(listener->context, &cut);
    }
}

// Takes the transitions that are due, and returns how long the layers may then play undisturbed.
// Every layer sees a trigger before any clears it.
static double take_transitions(stepper *work) {
    change changes[MUSTER_MAX_LAYERS];
    double wait = INFINITY;
    bool any_due = false;
    for (uint32_t i = 0; i < work->animator->layer_count; i++) {
        changes[i] = next_change(work->animator, i);
        any_due |= changes[i].transition != MU_NO_INDEX && changes[i].wait == 0;
        wait = MU_MIN(wait, changes[i].wait);
    }
    if (any_due) {
        take_changes(work, changes);
    }
    return wait;
}

static bool moves(const mu_controller *controller, const mu_motion *motion) {
    bool any = false;
    for (uint32_t i = 0; i < motion->count; i++) {
        any |= !controller->traits[motion->clips[i]].is_still;
    }
    return any;
}

// `weights` are the side's at the segment's two ends. Events go by the phase as it is stored, so that the
// next segment starts exactly where this one ends.
static void advance_side(stepper *work, uint32_t index, int side, const mu_motion *motion, double seconds,
                         const float weights[2]) {
    const mu_controller *controller = work->animator->controller;
    mu_layer_state *layer = &work->animator->layers[index];
    mu_phase_range range = mu_motion_travel(controller, motion, mu_layer_phase(layer, side), seconds);
    if (range.to == range.from && range.wraps == 0) {
        return;
    }
    *(side == 0 ? &layer->phase : &layer->other) = (float)range.to;
    if (layer->fading == 0) {
        layer->other = (float)(range.to - layer->phase);
    }
    range.to = mu_layer_phase(layer, side);
    work->result.changed_pose |= weights[1] > 0 && moves(controller, motion);
    if (work->listener && (controller->header.marker_count > 0 || range.wraps != 0 || !motion->loops)) {
        mu_emit_clip_events(controller, motion, range, weights, sink_of(work, index));
    }
}

static void advance_fade(stepper *work, uint32_t index, const mu_motion motions[2], double seconds,
                         float weight) {
    const mu_animator *animator = work->animator;
    mu_layer_state *layer = &animator->layers[index];
    float before = layer->fading;
    float after = (float)(before - seconds / mu_layer_fade(animator, index));
    after = after > MU_END_EPSILON ? after : 0;
    advance_side(work, index, 0, &motions[0], seconds,
                 (const float[]){weight * (1 - before), weight * (1 - after)});
    advance_side(work, index, 1, &motions[1], seconds, (const float[]){weight * before, weight * after});
    work->result.changed_pose |= weight > 0 && after != before;
    if (after == 0) {
        if (layer->transition == MU_DIRECT_TRANSITION
                ? animator->direct[index].plays_out
                : animator->controller->transitions[layer->transition].at_end) {
            play_out(work, index, 1, 0);
        }
        layer->other = 0;
    }
    layer->fading = after;
}

// Such as an aim offset, whose weights are dear to find and make no difference to its time.
static bool loops_clips_of_no_length(const mu_animator *animator, uint32_t layer) {
    const mu_controller *controller = animator->controller;
    uint32_t index = mu_animator_state(animator, layer, 0);
    const mu_state *state = index == MUSTER_NONE ? NULL : &controller->states[index];
    bool holds = state && state->loops;
    for (uint32_t i = 0; holds && i < state->point_count; i++) {
        holds = controller->clips[controller->points[state->first_point + i].clip].duration == 0;
    }
    return holds;
}

static void advance_layer(stepper *work, uint32_t index, double seconds) {
    const mu_animator *animator = work->animator;
    bool fading = animator->layers[index].fading > 0;
    if (index > 0 && !fading && loops_clips_of_no_length(animator, index)) {
        return;
    }
    mu_motion motions[2];
    for (int side = 0; side <= fading; side++) {
        mu_find_motion(animator, index, side, &motions[side]);
    }
    if (index == 0 && work->step->wants_root_motion && animator->controller->header.root_key_count > 0) {
        work->result.root_motion =
            mu_root_motion_chain(work->result.root_motion, mu_base_root_motion(animator, motions, seconds));
    }
    float weight = mu_layer_weight(animator, index);
    if (fading) {
        advance_fade(work, index, motions, seconds, weight);
    } else if (motions[0].count > 0) {
        advance_side(work, index, 0, motions, seconds, (const float[]){weight, weight});
    }
}

// Each smoothed value decays towards its parameter. Returns whether any was still on its way.
static bool smooth(const mu_animator *animator, float seconds) {
    const mu_controller *controller = animator->controller;
    bool any = false;
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        float *value = parameter->smoothing > 0 ? &animator->numbers[parameter->slot] : NULL;
        if (!value || value[1] == value[0]) {
            continue;
        }
        any = true;
        if (seconds > 0) {
            double gap = ((double)value[1] - value[0]) * expf(-seconds / parameter->smoothing);
            value[1] = fabs(gap) > SETTLED * MU_MAX(fabsf(value[0]), 1) ? (float)(value[0] + gap) : value[0];
        }
    }
    return any;
}

// Skipped frames are taken to be of one length, and each divides into equal pieces as it would have alone.
// The layers play each piece at the values of its middle.
static double begin_smoothing(stepper *work, double seconds, double left, uint32_t *segments) {
    if (++*segments > MAX_SMOOTHING_SEGMENTS) {
        smooth(work->animator, INFINITY);
        return seconds;
    }
    double frame = (double)work->result.seconds / MU_MAX(work->step->frames, 1);
    double later_frames = MU_MAX(ceil(left / frame - 1e-3), 1) - 1;
    seconds = MU_MIN(seconds, left - later_frames * frame);
    seconds /= MU_MAX(ceil(seconds / SMOOTHING_SEGMENT - 1e-3), 1);
    smooth(work->animator, (float)(seconds / 2));
    return seconds;
}

static void tell_last_states(const stepper *work) {
    for (uint32_t i = 0; work->untold_layers >> i; i++) {
        if (work->untold_layers >> i & 1) {
            mu_emit_state(&work->step->listener, i, work->animator->layers[i].states[0]);
        }
    }
}

mu_step_result mu_animator_advance(const mu_animator *animator, const mu_step *step) {
    stepper work = {.animator = animator,
                    .step = step,
                    .listener = step->listener.on_event ? &step->listener : NULL,
                    .repeats_left = REPEATED_EVENTS + (int32_t)step->frames};
    work.result.seconds = MU_MIN(step->seconds * *animator->speed, FLT_MAX);
    double left = work.result.seconds;
    uint32_t smoothing_segments = 0;
    for (uint32_t changes = 0;;) {
        double wait = changes < MAX_CHANGES + step->frames ? take_transitions(&work) : INFINITY;
        double seconds = MU_MIN(wait, left);
        bool smooths = animator->controller->smooths && seconds > 0 && smooth(animator, 0);
        if (smooths) {
            seconds = begin_smoothing(&work, seconds, left, &smoothing_segments);
        }
        for (uint32_t i = 0; i < animator->layer_count; i++) {
            advance_layer(&work, i, seconds);
        }
        if (smooths) {
            smooth(animator, (float)(seconds / 2));
            work.result.changed_pose = true;
        }
        if (seconds == left && wait > left) {
            break;
        }
        left -= seconds;
        work.elapsed += seconds;
        changes += seconds == wait;
        work.listener = changes > HEARD_CHANGES + step->frames ? NULL : work.listener;
    }
    tell_last_states(&work);
    return work.result;
}
