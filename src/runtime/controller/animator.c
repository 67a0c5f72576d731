// An animator's memory and its parameters.
#include "runtime/controller/layer_switch.h"

#include <string.h>

_Static_assert(sizeof(mu_layer_state) == 16 && sizeof(mu_direct) == 40, "a character's state has a budget");

static bool layer_is_from_code(const mu_layer_state *layer) {
    return layer->states[0] == MU_DIRECT_STATE ||
           (layer->fading > 0 &&
            (layer->states[1] == MU_DIRECT_STATE || layer->transition == MU_DIRECT_TRANSITION));
}

bool mu_animator_is_from_code(const mu_animator *animator) {
    bool from_code = false;
    for (uint32_t i = 0; i < animator->layer_count; i++) {
        from_code |= layer_is_from_code(&animator->layers[i]);
    }
    return from_code;
}

mu_animator mu_animator_clone(const mu_animator *animator, mu_animator_copy *copy) {
    memcpy(copy, animator->layers,
           mu_animator_size(animator->controller, mu_animator_is_from_code(animator)));
    return mu_animator_open(animator->controller, copy);
}

void mu_animator_set(const mu_animator *animator, uint32_t parameter, float value) {
    const mu_parameter *found = &animator->controller->parameters[parameter];
    if (mu_parameter_is_number(found)) {
        animator->numbers[found->slot] = value;
        return;
    }
    uint32_t *word = &animator->flags[found->slot / 32];
    *word = (*word & ~(UINT32_C(1) << found->slot % 32)) | (uint32_t)(value != 0) << found->slot % 32;
}

void mu_animator_start(const mu_animator *animator, float phase) {
    const mu_controller *controller = animator->controller;
    memset(animator->layers, 0, mu_animator_size(controller, false));
    *animator->speed = 1;
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        mu_animator_set(animator, i, parameter->initial);
        if (parameter->smoothing > 0) {
            animator->numbers[parameter->slot + 1] = parameter->initial;
        }
    }
    for (uint32_t i = 0; i < controller->header.layer_count; i++) {
        uint8_t start = (uint8_t)controller->layers[i].start;
        animator->layers[i] = (mu_layer_state){.states = {start, start}};
        mu_start_at_phase(animator, i, controller->states[start].loops ? phase : 0, true);
    }
    if (controller->header.layer_count == 0) {
        uint16_t clip = controller->header.clip_count > 0 ? 0 : MU_REST_CLIP;
        animator->layers[0] = (mu_layer_state){.phase = phase, .states = {MU_DIRECT_STATE, MU_DIRECT_STATE}};
        animator->direct[0] =
            (mu_direct){.sides = {{{clip, clip}, 0, 1}}, .loops = {true}, .resume_fade = MU_NEVER_RESUMES};
    }
}

static bool is_fraction(double value) {
    return value >= 0 && value <= 1;
}

static bool playback_is_valid(const mu_controller *controller, const mu_playback *playback) {
    uint32_t count = controller->header.clip_count;
    return (playback->clips[0] == MU_REST_CLIP ||
            (playback->clips[0] < count && playback->clips[1] < count)) &&
           is_fraction(playback->blend) && isfinite(playback->speed);
}

static bool has_state(const mu_controller *controller, uint32_t layer, uint32_t state) {
    return layer < controller->header.layer_count && mu_layer_has_state(&controller->layers[layer], state);
}

static bool side_is_valid(const mu_animator *animator, uint32_t layer, int side) {
    uint32_t state = animator->layers[layer].states[side];
    return is_fraction(mu_layer_phase(&animator->layers[layer], side)) &&
           (state == MU_DIRECT_STATE
                ? playback_is_valid(animator->controller, &animator->direct[layer].sides[side])
                : has_state(animator->controller, layer, state));
}

static bool way_home_is_valid(const mu_controller *controller, uint32_t layer, const mu_direct *direct) {
    if (controller->header.layer_count == 0) {
        return direct->resume_fade == MU_NEVER_RESUMES;
    }
    return has_state(controller, layer, direct->home_state) && is_fraction(direct->home_phase) &&
           isfinite(direct->resume_fade);
}

static bool layer_is_valid(const mu_animator *animator, uint32_t index) {
    const mu_controller *controller = animator->controller;
    const mu_layer_state *layer = &animator->layers[index];
    if (!is_fraction(layer->fading) || !is_fraction(layer->phase) || !side_is_valid(animator, index, 0) ||
        (layer->states[0] == MU_DIRECT_STATE &&
         !way_home_is_valid(controller, index, &animator->direct[index]))) {
        return false;
    }
    return layer->fading == 0 ||
           (side_is_valid(animator, index, 1) &&
            (layer->transition == MU_DIRECT_TRANSITION ||
             layer->transition < controller->header.transition_count) &&
            mu_layer_fade(animator, index) > 0 && isfinite(mu_layer_fade(animator, index)));
}

bool mu_animator_is_valid(const mu_animator *animator, size_t size) {
    const mu_controller *controller = animator->controller;
    if (size < mu_animator_size(controller, false) ||
        size < mu_animator_size(controller, mu_animator_is_from_code(animator))) {
        return false;
    }
    bool valid = *animator->speed >= 0 && isfinite(*animator->speed);
    for (uint32_t i = 0; i < controller->number_count; i++) {
        valid &= isfinite(animator->numbers[i]) != 0;
    }
    for (uint32_t i = 0; valid && i < animator->layer_count; i++) {
        valid = layer_is_valid(animator, i);
    }
    return valid;
}
