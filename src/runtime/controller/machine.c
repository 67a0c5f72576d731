#include "runtime/controller/machine.h"

// Ends a step whose transitions go round in a circle. What time is left plays with none.
#define MAX_SEGMENTS 256

static float float_or(const mu_animator *animator, const mu_controller *controller, uint32_t parameter,
                      float otherwise) {
    return parameter == MU_NO_INDEX ? otherwise
                                    : animator->machine.floats[controller->parameters[parameter].slot];
}

void mu_machine_start(mu_animator *animator, const mu_controller *controller, float phase) {
    animator->flags = MU_CONTROLLED;
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        mu_animator_set(animator, controller, i, controller->parameters[i].initial);
    }
    for (uint32_t i = 0; i < controller->header.layer_count; i++) {
        uint32_t start = controller->layers[i].start;
        animator->machine.layers[i] = (mu_layer_state){
            .phases = {controller->states[start].loops ? phase : 0, 0},
            .states = {(uint8_t)start, (uint8_t)start},
        };
    }
}

mu_blend_pair mu_machine_blend_pair(const mu_animator *animator, const mu_controller *controller,
                                    uint32_t state_index) {
    const mu_state *state = &controller->states[state_index];
    float speed = state->speed * float_or(animator, controller, state->speed_parameter, 1);
    mu_blend_pair pair = {{MU_NO_INDEX, MU_NO_INDEX}, 0, mu_clamp(speed, 0, MU_MAX_SPEED), state->loops != 0};
    if (state->point_count == 0) {
        return pair;
    }
    float position = float_or(animator, controller, state->blend_parameter, 0);
    const mu_blend_point *point = &controller->points[state->first_point];
    const mu_blend_point *last = point + state->point_count - 1;
    while (point < last && position >= point[1].position) {
        point++;
    }
    pair.clips[0] = pair.clips[1] = point->clip;
    if (point < last && position > point->position) {
        pair.clips[1] = point[1].clip;
        pair.blend = (position - point->position) / (point[1].position - point->position);
    }
    return pair;
}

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
    }
    return false;
}

static bool conditions_hold(const mu_animator *animator, const mu_controller *controller,
                            const mu_transition *transition) {
    for (uint32_t i = 0; i < transition->condition_count; i++) {
        const mu_condition *condition = &controller->conditions[transition->first_condition + i];
        if (!compare(condition, mu_animator_get(animator, controller, condition->parameter))) {
            return false;
        }
    }
    return true;
}

static uint32_t triggers_of(const mu_controller *controller, const mu_transition *transition) {
    uint32_t triggers = 0;
    for (uint32_t i = 0; i < transition->condition_count; i++) {
        uint32_t index = controller->conditions[transition->first_condition + i].parameter;
        const mu_parameter *parameter = &controller->parameters[index];
        triggers |= parameter->type == MU_PARAMETER_TRIGGER ? UINT32_C(1) << parameter->slot : 0;
    }
    return triggers;
}

// Seconds until a fade that ends with the layer's state must begin.
static float time_to_exit(const mu_animator *animator, const mu_controller *controller,
                          const mu_layer_state *layer, float fade) {
    mu_blend_pair pair = mu_machine_blend_pair(animator, controller, layer->states[0]);
    float rate = mu_blend_pair_rate(controller, &pair);
    float phase_left = 1 - layer->phases[0] - fade * rate;
    if (phase_left <= MU_END_EPSILON) {
        return 0;
    }
    return rate > 0 ? phase_left / rate : INFINITY;
}

// The layer's next change, if the parameters stay as they are.
typedef struct change {
    float wait;
    uint32_t transition; // MU_NO_INDEX: the end of a fade, or nothing at all
} change;

static change next_change(const mu_animator *animator, const mu_controller *controller,
                          const mu_layer_state *layer) {
    if (layer->fading > 0) {
        // Cutting a fade short would need a third pose, or make a jump.
        return (change){layer->fading * controller->transitions[layer->transition].fade, MU_NO_INDEX};
    }
    change next = {INFINITY, MU_NO_INDEX};
    const mu_state *state = &controller->states[layer->states[0]];
    for (uint32_t i = 0; i < state->transition_count && next.wait > 0; i++) {
        const mu_transition *transition = &controller->transitions[state->first_transition + i];
        if (conditions_hold(animator, controller, transition)) {
            float wait = transition->at_end ? time_to_exit(animator, controller, layer, transition->fade) : 0;
            next = wait < next.wait ? (change){wait, state->first_transition + i} : next;
        }
    }
    return next;
}

static void end_fade(const mu_animator *animator, const mu_controller *controller, mu_layer_state *layer,
                     mu_event_sink sink) {
    layer->fading = 0;
    if (controller->transitions[layer->transition].at_end) {
        // The state has played out, even if rounding or a change of speed left it short.
        mu_blend_pair pair = mu_machine_blend_pair(animator, controller, layer->states[1]);
        mu_blend_pair_advance(controller, &pair, &layer->phases[1], 1, sink);
    }
}

static void enter(const mu_animator *animator, const mu_controller *controller, mu_layer_state *layer,
                  uint32_t index, mu_event_sink sink) {
    const mu_transition *transition = &controller->transitions[index];
    *layer = (mu_layer_state){
        .phases = {0, layer->phases[0]},
        .fading = 1,
        .states = {(uint8_t)transition->target, layer->states[0]},
        .transition = (uint16_t)index,
    };
    if (transition->fade == 0) {
        end_fade(animator, controller, layer, sink);
    }
    mu_emit_event(sink, MU_ANIMATION_ENTERED, transition->target);
}

// Takes the transitions that are due, and returns how long the layers may then play undisturbed.
// Every layer sees a trigger before any clears it.
static float take_transitions(mu_animator *animator, const mu_controller *controller,
                              const mu_event_listener *listener) {
    float wait = INFINITY;
    uint32_t taken = 0;
    for (uint32_t i = 0; i < controller->header.layer_count; i++) {
        mu_layer_state *layer = &animator->machine.layers[i];
        change next = next_change(animator, controller, layer);
        if (next.transition != MU_NO_INDEX && next.wait == 0) {
            taken |= triggers_of(controller, &controller->transitions[next.transition]);
            enter(animator, controller, layer, next.transition, (mu_event_sink){listener, i});
        }
        wait = MU_MIN(wait, next.wait);
    }
    animator->flags &= ~taken;
    return wait;
}

static mu_root_motion advance_state(const mu_animator *animator, const mu_controller *controller,
                                    uint32_t state, float *phase, float seconds, mu_event_sink sink) {
    mu_blend_pair pair = mu_machine_blend_pair(animator, controller, state);
    return mu_blend_pair_advance(controller, &pair, phase, seconds * mu_blend_pair_rate(controller, &pair),
                                 sink);
}

static mu_root_motion advance_layer(mu_animator *animator, const mu_controller *controller, float seconds,
                                    mu_event_sink sink) {
    mu_layer_state *layer = &animator->machine.layers[sink.layer];
    mu_root_motion motion =
        advance_state(animator, controller, layer->states[0], &layer->phases[0], seconds, sink);
    if (layer->fading == 0) {
        return motion;
    }
    mu_root_motion old =
        advance_state(animator, controller, layer->states[1], &layer->phases[1], seconds, sink);
    float fade = controller->transitions[layer->transition].fade;
    float before = layer->fading;
    layer->fading = seconds < before * fade ? before - seconds / fade : 0;
    if (layer->fading <= MU_END_EPSILON) {
        end_fade(animator, controller, layer, sink);
    }
    return mu_root_motion_lerp(motion, old, (before + layer->fading) / 2);
}

mu_root_motion mu_machine_advance(mu_animator *animator, const mu_controller *controller, float seconds,
                                  const mu_event_listener *listener) {
    mu_root_motion motion = {0};
    for (uint32_t segment = 0;; segment++) {
        float wait = segment < MAX_SEGMENTS ? take_transitions(animator, controller, listener) : INFINITY;
        float step = MU_MIN(wait, seconds);
        for (uint32_t i = 0; i < controller->header.layer_count; i++) {
            mu_root_motion moved = advance_layer(animator, controller, step, (mu_event_sink){listener, i});
            motion = i == 0 ? mu_root_motion_chain(motion, moved) : motion;
        }
        if (wait > seconds) {
            return motion;
        }
        seconds -= step;
    }
}

static void mix_layer(const mu_animator *animator, const mu_controller *controller, uint32_t index,
                      float weight, mu_clip_mix *mix) {
    const mu_layer_state *layer = &animator->machine.layers[index];
    mu_blend_pair pair = mu_machine_blend_pair(animator, controller, layer->states[0]);
    mu_blend_pair_mix(controller, &pair, layer->phases[0], weight * (1 - layer->fading), mix);
    if (layer->fading > 0) {
        pair = mu_machine_blend_pair(animator, controller, layer->states[1]);
        mu_blend_pair_mix(controller, &pair, layer->phases[1], weight * layer->fading, mix);
    }
}

void mu_machine_mix(const mu_animator *animator, const mu_controller *controller, mu_clip_mix *mix) {
    mix_layer(animator, controller, 0, 1, mix);
    mix->base_count = mix->count;
    if (controller->header.layer_count > 1) {
        const mu_controller_layer *layer = &controller->layers[1];
        float weight = layer->weight * float_or(animator, controller, layer->weight_parameter, 1);
        mix_layer(animator, controller, 1, mu_clamp(weight, 0, 1), mix);
    }
    for (uint32_t i = mix->base_count; i < mix->count; i++) {
        mix->layer_weight += mix->clips[i].weight;
    }
}
