// What one character plays: its controller, or clips that the host names. These functions touch
// nothing but their arguments, so any thread may run them.
#ifndef MU_RUNTIME_CONTROLLER_ANIMATOR_H
#define MU_RUNTIME_CONTROLLER_ANIMATOR_H

#include "runtime/asset/controller.h"
#include "runtime/pose/clip_mix.h"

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
            float fade_rate; // per second
        } direct;
    };
} mu_animator;

#define MU_CONTROLLED (UINT32_C(1) << MU_MAX_FLAGS)

typedef enum mu_animation_event_type {
    MU_ANIMATION_MARKER,   // `index` is the event
    MU_ANIMATION_LOOPED,   // `index` is the clip
    MU_ANIMATION_FINISHED, // `index` is the clip, which does not loop
    MU_ANIMATION_ENTERED   // `index` is the state
} mu_animation_event_type;

typedef struct mu_animation_event {
    mu_animation_event_type type;
    uint32_t index;
    uint32_t layer;
} mu_animation_event;

// Called on the advancing thread, in order of time within a layer.
typedef struct mu_event_listener {
    void (*on_event)(void *context, const mu_animation_event *event);
    void *context;
} mu_event_listener;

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
                                   const mu_event_listener *listener);

void mu_animator_mix(const mu_animator *animator, const mu_controller *controller, mu_clip_mix *mix);

// `first`, and then `second` from where that ends.
mu_root_motion mu_root_motion_chain(mu_root_motion first, mu_root_motion second);

void mu_root_motion_apply(mu_root_motion motion, muster_transform *transform);

#endif
