// Steering an animator from code.
#include "runtime/controller/clip_events.h"
#include "runtime/controller/layer_switch.h"

#define NO_CLIPS ((mu_playback){{MU_REST_CLIP, MU_REST_CLIP}, 0, 1})

static bool plays_nothing(const mu_animator *animator, uint32_t layer) {
    mu_motion motion;
    mu_find_motion(animator, layer, 0, &motion);
    return motion.count == 0;
}

// A one-shot that is left is over, so the way back leads to the state after it.
static void remember_home(const mu_animator *animator, uint32_t layer) {
    const mu_controller *controller = animator->controller;
    mu_direct *direct = &animator->direct[layer];
    direct->home_state = animator->layers[layer].states[0];
    direct->home_phase = animator->layers[layer].phase;
    const mu_state *state = &controller->states[direct->home_state];
    for (uint32_t i = 0; i < state->transition_count; i++) {
        const mu_transition *transition = &controller->transitions[state->first_transition + i];
        if (transition->at_end && transition->condition_count == 0) {
            direct->home_state = (uint8_t)transition->target;
            direct->home_phase = 0;
            return;
        }
    }
}

static bool play_on_layer(const mu_animator *animator, uint32_t layer, const mu_play_request *request) {
    mu_direct *direct = &animator->direct[layer];
    if (animator->layers[layer].states[0] != MU_DIRECT_STATE) {
        remember_home(animator, layer);
    }
    bool from_nothing = plays_nothing(animator, layer);
    bool to_nothing = request->playback.clips[0] == MU_REST_CLIP;
    bool cut = false;
    if (from_nothing && to_nothing && request->fade > MU_END_EPSILON) {
        animator->layers[layer].states[0] = MU_DIRECT_STATE; // any fade out goes on
    } else {
        // The rest pose is no clip, so the base cannot cross-fade with it.
        bool inertial = layer == 0 && (from_nothing || to_nothing);
        cut = mu_switch_layer(
            animator, layer,
            (mu_layer_switch){MU_DIRECT_STATE, MU_DIRECT_TRANSITION, request->fade, inertial});
    }
    direct->sides[0] = request->playback;
    direct->loops[0] = request->loops;
    direct->resume_fade = request->resume_fade;
    mu_start_at_phase(animator, layer, request->phase, true);
    return cut;
}

bool mu_animator_silence(const mu_animator *animator, uint32_t layer, float fade) {
    return play_on_layer(animator, layer, &(mu_play_request){NO_CLIPS, true, 0, fade, MU_RESUMES_WITH_BASE});
}

bool mu_animator_play(const mu_animator *animator, uint32_t layer, const mu_play_request *request) {
    if (layer != MUSTER_ALL_LAYERS) {
        return play_on_layer(animator, layer, request);
    }
    bool cut = play_on_layer(animator, 0, request);
    for (uint32_t i = 1; i < animator->layer_count; i++) {
        cut |= mu_animator_silence(animator, i, request->fade);
    }
    return cut;
}

static bool resume_layer(const mu_animator *animator, uint32_t layer, float fade,
                         const mu_listener *listener) {
    const mu_direct *direct = &animator->direct[layer];
    bool from_nothing = plays_nothing(animator, layer);
    bool cut = false;
    if (from_nothing && animator->controller->states[direct->home_state].point_count == 0 &&
        fade > MU_END_EPSILON) {
        animator->layers[layer].states[0] = direct->home_state; // its transitions need not wait for a fade
    } else {
        cut = mu_switch_layer(
            animator, layer,
            (mu_layer_switch){direct->home_state, MU_DIRECT_TRANSITION, fade, layer == 0 && from_nothing});
        mu_start_at_phase(animator, layer, direct->home_phase, false);
    }
    mu_emit_state(listener, layer, direct->home_state);
    return cut;
}

// The layers that muster_play() silenced come back with the base.
static bool resume_silenced(const mu_animator *animator, float fade, bool all, const mu_listener *listener) {
    bool cut = false;
    for (uint32_t i = 1; i < animator->layer_count; i++) {
        if (animator->layers[i].states[0] == MU_DIRECT_STATE &&
            (all || animator->direct[i].resume_fade == MU_RESUMES_WITH_BASE)) {
            cut |= resume_layer(animator, i, fade, listener);
        }
    }
    return cut;
}

bool mu_animator_resume(const mu_animator *animator, uint32_t layer, float fade,
                        const mu_listener *listener) {
    bool all = layer == MUSTER_ALL_LAYERS;
    uint32_t first = all ? 0 : layer;
    bool cut =
        animator->layers[first].states[0] == MU_DIRECT_STATE && resume_layer(animator, first, fade, listener);
    return (first == 0 && resume_silenced(animator, fade, all, listener)) || cut;
}

bool mu_animator_enter(const mu_animator *animator, uint32_t state, float fade, float phase,
                       const mu_listener *listener) {
    uint32_t layer = mu_layer_of_state(animator->controller, state);
    bool keeps = phase == MUSTER_KEEP_PHASE;
    double start = keeps ? mu_layer_phase(&animator->layers[layer], 0) : phase;
    bool cut = mu_switch_layer(animator, layer, (mu_layer_switch){state, MU_DIRECT_TRANSITION, fade, true});
    mu_start_at_phase(animator, layer, start, !keeps);
    mu_emit_state(listener, layer, state);
    return (layer == 0 && resume_silenced(animator, fade, false, listener)) || cut;
}
