#include "runtime/controller/machine.h"

#include <float.h>
#include <string.h>

_Static_assert(sizeof(mu_animator) == 64, "a character's state has a budget");

static bool is_controlled(const mu_animator *animator) {
    return (animator->flags & MU_CONTROLLED) != 0;
}

static mu_blend_pair pair_of(const mu_playback *playback) {
    return (mu_blend_pair){
        {playback->clips[0], playback->clips[1]}, playback->blend, playback->speed, playback->loops};
}

void mu_animator_start(mu_animator *animator, const mu_controller *controller, float phase) {
    memset(animator, 0, sizeof *animator);
    animator->speed = 1;
    if (controller->header.layer_count > 0) {
        mu_machine_start(animator, controller, phase);
    } else if (controller->header.clip_count > 0) {
        animator->direct.playing[0] = (mu_playback){.phase = phase, .speed = 1, .loops = true};
        animator->direct.count = 1;
    }
}

// What a new fade starts from. In the middle of another fade, that is its stronger side.
static mu_playback strongest_playback(const mu_animator *animator, const mu_controller *controller) {
    if (!is_controlled(animator)) {
        return animator->direct.playing[animator->direct.fading > 0.5F];
    }
    const mu_layer_state *layer = &animator->machine.layers[0];
    int side = layer->fading > 0.5F;
    mu_blend_pair pair = mu_machine_blend_pair(animator, controller, layer->states[side]);
    return (mu_playback){
        .clips = {(uint16_t)pair.clips[0], (uint16_t)pair.clips[1]},
        .blend = pair.blend,
        .phase = layer->phases[side],
        .speed = pair.speed,
        .loops = pair.loops,
    };
}

void mu_animator_play(mu_animator *animator, const mu_controller *controller, const mu_playback *playback,
                      float fade_seconds) {
    bool fades = fade_seconds > MU_END_EPSILON && (is_controlled(animator) || animator->direct.count > 0);
    mu_playback old = fades ? strongest_playback(animator, controller) : *playback;
    animator->flags = 0;
    animator->direct.playing[0] = *playback;
    animator->direct.playing[1] = old;
    animator->direct.count = fades ? 2 : 1;
    animator->direct.fading = fades ? 1 : 0;
    animator->direct.fade_rate = fades ? 1 / fade_seconds : 0;
}

bool mu_animator_set_blend(mu_animator *animator, float blend) {
    if (is_controlled(animator)) {
        return false;
    }
    animator->direct.playing[0].blend = blend;
    return true;
}

bool mu_animator_set(mu_animator *animator, const mu_controller *controller, uint32_t parameter,
                     float value) {
    if (!is_controlled(animator) || parameter >= controller->header.parameter_count || !isfinite(value)) {
        return false;
    }
    uint32_t slot = controller->parameters[parameter].slot;
    if (controller->parameters[parameter].type == MU_PARAMETER_FLOAT) {
        animator->machine.floats[slot] = value;
    } else {
        animator->flags = (animator->flags & ~(UINT32_C(1) << slot)) | (uint32_t)(value != 0) << slot;
    }
    return true;
}

float mu_animator_get(const mu_animator *animator, const mu_controller *controller, uint32_t parameter) {
    if (!is_controlled(animator) || parameter >= controller->header.parameter_count) {
        return 0;
    }
    uint32_t slot = controller->parameters[parameter].slot;
    bool is_float = controller->parameters[parameter].type == MU_PARAMETER_FLOAT;
    return is_float ? animator->machine.floats[slot] : (float)(animator->flags >> slot & 1);
}

uint32_t mu_animator_state(const mu_animator *animator, const mu_controller *controller, uint32_t layer) {
    bool exists = is_controlled(animator) && layer < controller->header.layer_count;
    return exists ? animator->machine.layers[layer].states[0] : MU_NO_INDEX;
}

static mu_root_motion advance_playback(mu_playback *playback, const mu_controller *controller, float seconds,
                                       const mu_event_listener *listener) {
    mu_blend_pair pair = pair_of(playback);
    float amount = seconds * mu_blend_pair_rate(controller, &pair);
    // Most steps of most characters pass nothing worth telling.
    bool is_plain = (controller->header.marker_count | controller->header.root_key_count) == 0;
    if (is_plain && playback->phase + amount < 1 - MU_END_EPSILON) {
        playback->phase += amount;
        return (mu_root_motion){0};
    }
    mu_root_motion motion =
        mu_blend_pair_advance(controller, &pair, &playback->phase, amount, (mu_event_sink){listener, 0});
    playback->ended = !playback->loops && playback->phase >= 1;
    return motion;
}

static mu_root_motion advance_fade(mu_animator *animator, const mu_controller *controller, float seconds,
                                   const mu_event_listener *listener) {
    mu_playback *playing = animator->direct.playing;
    float before = animator->direct.fading;
    float overlap = MU_MIN(seconds, before / animator->direct.fade_rate);
    mu_root_motion old = advance_playback(&playing[1], controller, overlap, listener);
    mu_root_motion motion = advance_playback(&playing[0], controller, overlap, listener);
    animator->direct.fading = before - overlap * animator->direct.fade_rate;
    if (animator->direct.fading <= MU_END_EPSILON) {
        animator->direct.fading = 0;
        animator->direct.count = 1;
    }
    motion = mu_root_motion_lerp(motion, old, (before + animator->direct.fading) / 2);
    return mu_root_motion_chain(motion,
                                advance_playback(&playing[0], controller, seconds - overlap, listener));
}

mu_root_motion mu_animator_advance(mu_animator *animator, const mu_controller *controller, float seconds,
                                   const mu_event_listener *listener) {
    seconds = MU_MIN(seconds * animator->speed, FLT_MAX);
    if (is_controlled(animator)) {
        return mu_machine_advance(animator, controller, seconds, listener);
    }
    if (animator->direct.count == 1) {
        return advance_playback(&animator->direct.playing[0], controller, seconds, listener);
    }
    return animator->direct.count ? advance_fade(animator, controller, seconds, listener)
                                  : (mu_root_motion){0};
}

void mu_animator_mix(const mu_animator *animator, const mu_controller *controller, mu_clip_mix *mix) {
    mix->count = 0;
    mix->layer_weight = 0;
    if (is_controlled(animator)) {
        mu_machine_mix(animator, controller, mix);
        return;
    }
    for (uint32_t i = 0; i < animator->direct.count; i++) {
        const mu_playback *playback = &animator->direct.playing[i];
        mu_blend_pair pair = pair_of(playback);
        float weight = i == 0 ? 1 - animator->direct.fading : animator->direct.fading;
        mu_blend_pair_mix(controller, &pair, playback->phase, weight, mix);
    }
    mix->base_count = mix->count;
}
