// A cue is what a state or a playback comes down to: one or two clips that run in step.
#ifndef MU_RUNTIME_CONTROLLER_BLEND_PAIR_H
#define MU_RUNTIME_CONTROLLER_BLEND_PAIR_H

#include "base/math.h"
#include "runtime/controller/animator.h"

// Rounding must not keep a fade or a clip a hair short of its end.
#define MU_NEARLY_OVER 1e-6F

typedef struct mu_cue {
    uint32_t clips[2]; // MU_NO_INDEX: nothing plays
    float blend;       // the second clip's weight
    float speed;
    bool loops;
} mu_cue;

// Who hears of the events that a cue passes.
typedef struct mu_audience {
    const mu_event_listener *listener;
    uint32_t layer;
} mu_audience;

static inline void mu_audience_tell(mu_audience audience, mu_animation_event_type type, uint32_t index) {
    if (audience.listener) {
        audience.listener->hear(audience.listener->context,
                                &(mu_animation_event){type, index, audience.layer});
    }
}

// Phase a second.
static inline float mu_cue_rate(const mu_controller *controller, const mu_cue *cue) {
    const float shortest = 1e-4F; // below it, a clip is a held pose
    if (cue->clips[0] == MU_NO_INDEX) {
        return 0;
    }
    float first = controller->clips[cue->clips[0]].duration;
    float duration = first + cue->blend * (controller->clips[cue->clips[1]].duration - first);
    return duration < shortest && cue->loops ? 0 : cue->speed / MU_MAX(duration, shortest);
}

// Moves `phase` on by `amount`, tells of what that passes, and returns the root motion.
mu_root_motion mu_cue_run(const mu_controller *controller, const mu_cue *cue, float *phase, float amount,
                          mu_audience audience);

// Adds the cue's clips, with `weight` shared between them.
static inline void mu_cue_mix(const mu_controller *controller, const mu_cue *cue, float phase, float weight,
                              mu_clip_mix *mix) {
    float weights[2] = {weight * (1 - cue->blend), weight * cue->blend};
    for (int i = 0; i < 2; i++) {
        if (weights[i] > 0 && cue->clips[i] != MU_NO_INDEX) {
            float time = phase * controller->clips[cue->clips[i]].duration;
            mix->clips[mix->count++] = (mu_mixed_clip){cue->clips[i], time, weights[i]};
        }
    }
}

static inline mu_root_motion mu_root_motion_lerp(mu_root_motion a, mu_root_motion b, float t) {
    return (mu_root_motion){a.x + t * (b.x - a.x), a.z + t * (b.z - a.z), a.turn + t * (b.turn - a.turn)};
}

#endif
