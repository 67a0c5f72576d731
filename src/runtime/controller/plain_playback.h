// A fast case for the plainest crowds: an asset with no states, and one clip or two that do not fade. Each
// gives what the general call does.
#ifndef MU_RUNTIME_CONTROLLER_PLAIN_PLAYBACK_H
#define MU_RUNTIME_CONTROLLER_PLAIN_PLAYBACK_H

#include "runtime/controller/animator.h"

// The memory of an animator with no states and no parameters.
typedef struct mu_plain_animator {
    mu_layer_state layer;
    float speed;
    mu_direct direct;
} mu_plain_animator;

static inline bool mu_is_plain_playback(const mu_controller *controller, const mu_plain_animator *animator) {
    const mu_playback *playback = animator->direct.sides;
    return (controller->header.layer_count | controller->header.parameter_count) == 0 &&
           animator->layer.fading == 0 && playback->clips[0] != MU_REST_CLIP && playback->blend < 1;
}

// mu_animator_samples(), for the memory of any animator.
static inline uint32_t mu_samples_of(const mu_controller *controller, void *memory, mu_clip_sample *samples) {
    const mu_plain_animator *animator = memory;
    if (!mu_is_plain_playback(controller, animator)) {
        mu_animator general = mu_animator_open(controller, memory);
        return mu_animator_samples(&general, 0, samples);
    }
    const mu_playback *playback = animator->direct.sides;
    const mu_timeline *clips = controller->clips;
    float phase = animator->layer.phase;
    samples[0] = (mu_clip_sample){playback->clips[0], 0, phase * clips[playback->clips[0]].duration,
                                  1 - playback->blend};
    if (playback->blend == 0) {
        return 1;
    }
    samples[1] =
        (mu_clip_sample){playback->clips[1], 0, phase * clips[playback->clips[1]].duration, playback->blend};
    return 2;
}

// mu_animator_advance() for the memory of any animator, if it is plain and the step changes its pose, with no
// event and no root motion. Otherwise it changes nothing, and is false.
static inline bool mu_plain_advance(const mu_controller *controller, void *memory, float seconds) {
    mu_plain_animator *animator = memory;
    if (!mu_is_plain_playback(controller, animator)) {
        return false;
    }
    const mu_playback *playback = animator->direct.sides;
    mu_clip_traits first = controller->traits[playback->clips[0]];
    mu_clip_traits second = controller->traits[playback->clips[1]];
    if (controller->header.marker_count + controller->header.root_key_count > 0 || first.is_still ||
        first.is_pose || second.is_pose) {
        return false;
    }
    float length = (1 - playback->blend) * controller->clips[playback->clips[0]].duration +
                   playback->blend * controller->clips[playback->clips[1]].duration;
    mu_layer_state *layer = &animator->layer;
    double amount = (double)(seconds * animator->speed) * playback->speed / length;
    double to = (double)layer->phase + layer->other + amount;
    if (!(amount > 0 && to < 1 - MU_END_EPSILON)) {
        return false;
    }
    layer->phase = (float)to;
    layer->other = (float)(to - (float)to);
    return true;
}

#endif
