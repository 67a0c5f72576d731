// A motion is what one side of a layer comes down to at the present parameters: clips that run in step.
#ifndef MU_RUNTIME_CONTROLLER_MOTION_H
#define MU_RUNTIME_CONTROLLER_MOTION_H

#include "runtime/controller/animator.h"

typedef struct mu_motion {
    uint32_t count;
    uint32_t clips[MU_MAX_BLENDED_CLIPS];
    float weights[MU_MAX_BLENDED_CLIPS];            // above zero, and summing to one
    const float *sync_phases[MU_MAX_BLENDED_CLIPS]; // `sync_count` each
    // With sync events, a motion's phase has an equal share for each, and runs faster where they are closer.
    uint32_t sync_count;
    float length; // seconds of one pass
    float speed;
    bool loops;
} mu_motion;

// A run through a motion or a clip, which passes its end `wraps` times on the way: backwards, below zero.
typedef struct mu_phase_range {
    double from, to;
    int32_t wraps;
} mu_phase_range;

void mu_find_motion(const mu_animator *animator, uint32_t layer, int side, mu_motion *motion);

// Which of a blend's points play, and how much. Returns their number.
uint32_t mu_blend_weights(const mu_controller *controller, const mu_state *state, float x, float y,
                          uint32_t points[MU_MAX_BLENDED_CLIPS], float weights[MU_MAX_BLENDED_CLIPS]);

// Passes per second; below zero, backwards.
static inline double mu_motion_rate(const mu_motion *motion) {
    const float shortest = 1e-4F; // below it, a clip is a held pose
    return motion->length < shortest && motion->loops
               ? 0
               : motion->speed / (double)MU_MAX(motion->length, shortest);
}

// The weighted mean of the clips' lengths. A key pose has none to speak of, so the other clips decide.
float mu_motion_length(const mu_controller *controller, const mu_motion *motion);

// The first of the clips with the most weight, or 0 if it has none.
static inline uint32_t mu_motion_heaviest(const mu_motion *motion) {
    uint32_t heaviest = 0;
    for (uint32_t i = 1; i < motion->count; i++) {
        heaviest = motion->weights[i] > motion->weights[heaviest] ? i : heaviest;
    }
    return heaviest;
}

// Progress is the share of a pass's time that has gone, which differs from the phase only with sync events.
double mu_motion_progress(const mu_controller *controller, const mu_motion *motion, double phase);
double mu_motion_phase(const mu_controller *controller, const mu_motion *motion, double progress);

// Those of a character that plays the motion alone: up to MU_MAX_BLENDED_CLIPS. Returns their number.
uint32_t mu_motion_samples(const mu_controller *controller, const mu_motion *motion, double progress,
                           mu_clip_sample *samples);

// Where a phase gets to in that many seconds.
mu_phase_range mu_motion_travel(const mu_controller *controller, const mu_motion *motion, double phase,
                                double seconds);

// The same run in the phase of one of its clips.
mu_phase_range mu_motion_clip_range(const mu_motion *motion, uint32_t index, mu_phase_range range);

// 0 to 1.
static inline double mu_layer_phase(const mu_layer_state *layer, int side) {
    if (layer->fading > 0) {
        return side == 0 ? layer->phase : layer->other;
    }
    return (double)layer->phase + layer->other;
}

static inline float mu_layer_weight(const mu_animator *animator, uint32_t layer) {
    if (layer == 0) {
        return 1;
    }
    const mu_controller_layer *stored = &animator->controller->layers[layer];
    return mu_clamp(stored->weight * mu_animator_smoothed(animator, stored->weight_parameter, 1), 0, 1);
}

// Seconds, of the whole fade that the layer is in.
static inline float mu_layer_fade(const mu_animator *animator, uint32_t layer) {
    uint32_t transition = animator->layers[layer].transition;
    return transition == MU_DIRECT_TRANSITION ? animator->direct[layer].fade
                                              : animator->controller->transitions[transition].fade;
}

#endif
