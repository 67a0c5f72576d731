// Moving what a character plays from one asset's controller to another's, by name.
#include "runtime/controller/layer_switch.h"

#include <string.h>

typedef struct carrier {
    const mu_animator *to, *from;
    const muster_asset *to_asset, *from_asset;
} carrier;

static uint32_t find_again(const carrier *work, muster_name_type type, uint32_t index) {
    const char *name = muster_asset_name(work->from_asset, type, index);
    const char *in_place = muster_asset_name(work->to_asset, type, index);
    return in_place && strcmp(in_place, name) == 0 ? index : muster_asset_find(work->to_asset, type, name);
}

// A clip that was only renamed is known by its place and its length.
static uint32_t find_clip(const carrier *work, uint32_t clip) {
    uint32_t found = find_again(work, MUSTER_NAME_CLIP, clip);
    bool renamed = found == MUSTER_NONE &&
                   work->to_asset->info.clip_count == work->from_asset->info.clip_count &&
                   work->to_asset->clips[clip].duration == work->from_asset->clips[clip].duration;
    return renamed ? clip : found;
}

// MUSTER_NONE unless that layer has it.
static uint32_t find_state(const carrier *work, uint32_t state, uint32_t layer) {
    uint32_t found = find_again(work, MUSTER_NAME_STATE, state);
    return found != MUSTER_NONE && mu_layer_of_state(work->to->controller, found) == layer ? found
                                                                                           : MUSTER_NONE;
}

static void carry_parameters(const carrier *work) {
    const mu_controller *from = work->from->controller;
    for (uint32_t i = 0; i < from->header.parameter_count; i++) {
        uint32_t found = find_again(work, MUSTER_NAME_PARAMETER, i);
        const mu_parameter *parameter =
            found == MUSTER_NONE ? NULL : &work->to->controller->parameters[found];
        if (parameter && parameter->type == from->parameters[i].type) {
            mu_animator_set(work->to, found, mu_animator_get(work->from, i));
            if (parameter->smoothing > 0) {
                work->to->numbers[parameter->slot + 1] = mu_animator_smoothed(work->from, i, 0);
            }
        }
    }
}

// The new layer is the one that has the old one's state, and for a played clip the one in the same place.
static uint32_t find_layer(const carrier *work, uint32_t layer) {
    uint32_t state = mu_animator_state(work->from, layer, 0);
    if (state == MUSTER_NONE) {
        return layer < work->to->layer_count ? layer : MUSTER_NONE;
    }
    state = find_again(work, MUSTER_NAME_STATE, state);
    return state == MUSTER_NONE ? MUSTER_NONE : mu_layer_of_state(work->to->controller, state);
}

// Renumbers one side in place. False if the new asset lacks it.
static bool carry_side(const carrier *work, uint32_t layer, int side, mu_layer_state *state,
                       mu_direct *direct) {
    if (state->states[side] != MU_DIRECT_STATE) {
        uint32_t found = find_state(work, state->states[side], layer);
        state->states[side] = (uint8_t)found;
        return found != MUSTER_NONE;
    }
    uint16_t *clips = direct->sides[side].clips;
    for (int i = 0; i < 2 && clips[0] != MU_REST_CLIP; i++) {
        uint32_t found = find_clip(work, clips[i]);
        if (found == MUSTER_NONE) {
            return false;
        }
        clips[i] = (uint16_t)found;
    }
    return true;
}

static bool carry_transition(const carrier *work, mu_layer_state *state) {
    const mu_controller *controller = work->to->controller;
    if (state->transition == MU_DIRECT_TRANSITION) {
        return true;
    }
    if (state->states[1] == MU_DIRECT_STATE) {
        return false;
    }
    const mu_state *left = &controller->states[state->states[1]];
    for (uint32_t i = left->first_transition; i < left->first_transition + left->transition_count; i++) {
        if (controller->transitions[i].target == state->states[0] && controller->transitions[i].fade > 0) {
            state->transition = (uint16_t)i;
            return true;
        }
    }
    return false;
}

static void carry_way_home(const carrier *work, uint32_t layer, mu_direct *direct) {
    if (work->to->controller->header.layer_count == 0) {
        direct->resume_fade = MU_NEVER_RESUMES;
        return;
    }
    uint32_t home = find_state(work, direct->home_state, layer);
    direct->home_state = (uint8_t)(home == MUSTER_NONE ? work->to->controller->layers[layer].start : home);
}

// Returns the new layer's bit, or zero if there is none.
static uint32_t carry_layer(const carrier *work, uint32_t from_layer, bool from_code) {
    uint32_t layer = find_layer(work, from_layer);
    mu_layer_state state = work->from->layers[from_layer];
    mu_direct direct = from_code ? work->from->direct[from_layer] : (mu_direct){0};
    if (layer >= work->to->layer_count || !carry_side(work, layer, 0, &state, &direct)) {
        return 0;
    }
    if (state.fading > 0 &&
        !(carry_side(work, layer, 1, &state, &direct) && carry_transition(work, &state))) {
        state.fading = state.other = 0;
    }
    if (state.states[0] == MU_DIRECT_STATE) {
        carry_way_home(work, layer, &direct);
    }
    work->to->layers[layer] = state;
    if (from_code) {
        work->to->direct[layer] = direct;
    }
    return 1U << layer;
}

void mu_animator_carry_over(const mu_animator *to, const muster_asset *to_asset, const mu_animator *from,
                            const muster_asset *from_asset) {
    const carrier work = {to, from, to_asset, from_asset};
    mu_animator_start(to, 0);
    *to->speed = *from->speed;
    carry_parameters(&work);
    // A character that had no controller played clips for want of one, and one that had no clips stood still.
    bool gains_controller =
        from->controller->header.layer_count == 0 && to->controller->header.layer_count > 0;
    bool from_code = mu_animator_is_from_code(from);
    uint32_t carried = 0;
    for (uint32_t i = 0; !gains_controller && from_asset->info.clip_count > 0 && i < from->layer_count; i++) {
        carried |= carry_layer(&work, i, from_code);
    }
    // A played clip keeps the whole body.
    for (uint32_t i = 1; to->layers[0].states[0] == MU_DIRECT_STATE && i < to->layer_count; i++) {
        if (!(carried >> i & 1)) {
            to->direct[i] = (mu_direct){0};
            mu_animator_silence(to, i, 0);
        }
    }
}
