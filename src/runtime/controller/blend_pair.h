// A blend pair is what a state or a playback comes down to: one or two clips that run in step.
#ifndef MU_RUNTIME_CONTROLLER_BLEND_PAIR_H
#define MU_RUNTIME_CONTROLLER_BLEND_PAIR_H

#include "base/math.h"
#include "runtime/controller/animator.h"

// Rounding must not keep a fade or a clip a hair short of its end.
#define MU_END_EPSILON 1e-6F

typedef struct mu_blend_pair {
    uint32_t clips[2]; // MU_NO_INDEX: nothing plays
    float blend;       // the second clip's weight
    float speed;
    bool loops;
} mu_blend_pair;

// Where one layer's events go.
typedef struct mu_event_sink {
    const mu_event_listener *listener;
    uint32_t layer;
} mu_event_sink;

static inline void mu_emit_event(mu_event_sink sink, mu_animation_event_type type, uint32_t index) {
    if (sink.listener) {
        sink.listener->on_event(sink.listener->context, &(mu_animation_event){type, index, sink.layer});
    }
}

// Phase per second: speed / lerp(first duration, second duration, blend), which keeps the clips in step.
static inline float mu_blend_pair_rate(const mu_controller *controller, const mu_blend_pair *pair) {
    const float shortest = 1e-4F; // below it, a clip is a held pose
    if (pair->clips[0] == MU_NO_INDEX) {
        return 0;
    }
    float first = controller->clips[pair->clips[0]].duration;
    float duration = first + pair->blend * (controller->clips[pair->clips[1]].duration - first);
    return duration < shortest && pair->loops ? 0 : pair->speed / MU_MAX(duration, shortest);
}

// Moves `phase` on by `amount`, emits the events that it passes, and returns the root motion.
mu_root_motion mu_blend_pair_advance(const mu_controller *controller, const mu_blend_pair *pair, float *phase,
                                     float amount, mu_event_sink sink);

// Adds the pair's clips, with `weight` shared between them.
static inline void mu_blend_pair_mix(const mu_controller *controller, const mu_blend_pair *pair, float phase,
                                     float weight, mu_clip_mix *mix) {
    float weights[2] = {weight * (1 - pair->blend), weight * pair->blend};
    for (int i = 0; i < 2; i++) {
        if (weights[i] > 0 && pair->clips[i] != MU_NO_INDEX) {
            float time = phase * controller->clips[pair->clips[i]].duration;
            mix->clips[mix->count++] = (mu_mixed_clip){pair->clips[i], time, weights[i]};
        }
    }
}

static inline mu_root_motion mu_root_motion_lerp(mu_root_motion a, mu_root_motion b, float t) {
    return (mu_root_motion){a.x + t * (b.x - a.x), a.z + t * (b.z - a.z), a.turn + t * (b.turn - a.turn)};
}

#endif
