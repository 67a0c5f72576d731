// What one character plays: its controller, or clips that the host names. These functions touch
// nothing but their arguments, so any thread may run them.
#ifndef MU_RUNTIME_CONTROLLER_ANIMATOR_H
#define MU_RUNTIME_CONTROLLER_ANIMATOR_H

#include "runtime/controller/controller.h"

#define MU_MAX_MIXED_CLIPS 8 // two layers, each fading between two blends of two clips

// One clip, or two blended in step with each other.
typedef struct mu_playback {
    uint16_t clips[2];
    float blend; // the second clip's weight
    float phase; // 0 to 1 through the clips
    float speed; // zero or more
    bool loops;
    bool ended; // set by the animator
} mu_playback;

typedef struct mu_layer_state {
    float phases[2];     // of the current state, and of the one that fades out
    float fading;        // the weight of the one that fades out
    uint8_t states[2];   // as the phases
    uint16_t transition; // the one that is fading
} mu_layer_state;

// 64 bytes. All zero is the rest pose.
typedef struct mu_animator {
    float speed;    // scales time for all that the character plays; zero or more
    uint32_t flags; // a bit for each bool and trigger, and MU_CONTROLLED
    union {
        struct {
            mu_layer_state layers[MU_MAX_LAYERS];
            float floats[MU_MAX_FLOATS];
        } machine;
        struct {
            mu_playback playing[2]; // the current one, and the one that fades out
            uint32_t count;         // of those in use
            float fading;
            float fade_rate; // a second
        } direct;
    };
} mu_animator;

#define MU_CONTROLLED (UINT32_C(1) << MU_MAX_FLAGS)

typedef struct mu_mixed_clip {
    uint32_t clip;
    float time;   // seconds, 0 to the clip's length
    float weight; // above zero
} mu_mixed_clip;

// The pose to evaluate; with no clips, the rest pose. The first `base_count` weights sum to one.
// The others belong to the masked layer and sum to `layer_weight`. At joint j, a base clip counts
// weight * (1 - layer_weight * mask[j]), and a layer clip weight * mask[j]. Morph tracks blend the
// same way, with a mask of 1 for a morph that the layer's clip animates.
typedef struct mu_clip_mix {
    uint32_t count;
    uint32_t base_count;
    float layer_weight;
    mu_mixed_clip clips[MU_MAX_MIXED_CLIPS];
} mu_clip_mix;

typedef enum mu_signal_type {
    MU_SIGNAL_MARKER,   // `index` is the event
    MU_SIGNAL_LOOPED,   // `index` is the clip
    MU_SIGNAL_FINISHED, // `index` is the clip, which does not loop
    MU_SIGNAL_ENTERED   // `index` is the state
} mu_signal_type;

typedef struct mu_signal {
    mu_signal_type type;
    uint32_t index;
    uint32_t layer;
} mu_signal;

// Called on the advancing thread, in order of time within a layer.
typedef struct mu_listener {
    void (*hear)(void *context, const mu_signal *signal);
    void *context;
} mu_listener;

// Starts the controller afresh. Without one, loops the first clip, if there is any. `phase` is 0 to 1.
void mu_animator_start(mu_animator *animator, const mu_controller *controller, float phase);

// Leaves the controller, and cross-fades from what is playing. The caller checks the clips and numbers.
void mu_animator_play(mu_animator *animator, const mu_controller *controller, const mu_playback *playback,
                      float fade_seconds);

// Changes the blend of what mu_animator_play() started. False under the controller.
bool mu_animator_set_blend(mu_animator *animator, float blend);

// For a bool or a trigger, any value but zero sets it. A trigger stays set until a transition takes
// it. False if there is no such parameter, the value is not finite, or the controller is not playing.
bool mu_animator_set(mu_animator *animator, const mu_controller *controller, uint32_t parameter, float value);
float mu_animator_get(const mu_animator *animator, const mu_controller *controller, uint32_t parameter);

// The layer's current state, or MU_NO_INDEX.
uint32_t mu_animator_state(const mu_animator *animator, const mu_controller *controller, uint32_t layer);

// Moves on by any finite time of zero or more, with the result that many smaller steps would give.
// Returns the root motion over that time. `listener` may be NULL.
mu_root_motion mu_animator_advance(mu_animator *animator, const mu_controller *controller, float seconds,
                                   const mu_listener *listener);

void mu_animator_mix(const mu_animator *animator, const mu_controller *controller, mu_clip_mix *mix);

// `first`, and then `second` from where that ends.
mu_root_motion mu_root_motion_chain(mu_root_motion first, mu_root_motion second);

void mu_root_motion_apply(mu_root_motion motion, muster_transform *transform);

#endif
