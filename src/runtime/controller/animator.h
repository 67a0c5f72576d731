// What one character plays: its controller's states, or clips that the host names. These functions touch
// nothing but their arguments, so any thread may run them.
//
// An animator's memory is sized by its controller: a record per layer, the speed, the flags and the numbers.
// A mu_direct per layer follows, but only those that the host steers from code need room for it.
#ifndef MU_RUNTIME_CONTROLLER_ANIMATOR_H
#define MU_RUNTIME_CONTROLLER_ANIMATOR_H

#include "muster/frame.h"
#include "runtime/pose/program.h"

// Rounding must not keep a fade or a clip a hair short of its end.
#define MU_END_EPSILON 1e-6F

#define MU_DIRECT_STATE UINT8_MAX       // in place of a state: the side's mu_playback
#define MU_DIRECT_TRANSITION UINT16_MAX // in place of a transition: the mu_direct has the fade

// A layer has two sides: 0 is what it plays, and 1 is what fades out.
typedef struct mu_layer_state {
    float phase; // of side 0, from 0 to 1
    // During a fade, the phase of side 1. Otherwise what rounding left out of `phase`, which a long clip
    // needs.
    float other;
    float fading; // the weight of side 1
    uint8_t states[2];
    uint16_t transition; // the one that is fading
} mu_layer_state;

// One clip, or two blended in step with each other.
typedef struct mu_playback {
    uint16_t clips[2]; // MU_REST_CLIP: none
    float blend;       // the second clip's weight
    float speed;
} mu_playback;

// In place of the seconds of a fade back into the controller.
#define MU_NEVER_RESUMES (-1.0F)
#define MU_RESUMES_WITH_BASE (-2.0F)

typedef struct mu_direct {
    mu_playback sides[2];
    uint8_t loops[2];
    uint8_t plays_out;  // the fade was timed to end with side 1
    uint8_t home_state; // to resume, with its phase
    float home_phase;
    float fade; // seconds
    float resume_fade;
} mu_direct;

// Pointers into an animator's memory.
typedef struct mu_animator {
    const mu_controller *controller;
    uint32_t layer_count; // one without a controller
    mu_layer_state *layers;
    float *speed; // scales time for all that the character plays; zero or more
    uint32_t *flags;
    float *numbers;
    mu_direct *direct;
} mu_animator;

// Room for any animator.
typedef struct mu_animator_copy {
    mu_layer_state layers[MUSTER_MAX_LAYERS];
    float speed;
    uint32_t flags[MU_MAX_FLAGS / 32];
    float numbers[MU_MAX_NUMBERS];
    mu_direct direct[MUSTER_MAX_LAYERS];
} mu_animator_copy;

// In bytes. An asset without a controller is always steered from code.
static inline uint32_t mu_animator_size(const mu_controller *controller, bool from_code) {
    size_t layer_size = sizeof(mu_layer_state);
    layer_size += from_code || controller->header.layer_count == 0 ? sizeof(mu_direct) : 0;
    return (uint32_t)(MU_MAX(controller->header.layer_count, 1) * layer_size +
                      sizeof(float) * (1 + controller->flag_words + controller->number_count));
}

static inline mu_animator mu_animator_open(const mu_controller *controller, void *memory) {
    mu_animator animator;
    animator.controller = controller;
    animator.layer_count = MU_MAX(controller->header.layer_count, 1);
    animator.layers = memory;
    animator.speed = (float *)(animator.layers + animator.layer_count);
    animator.flags = (uint32_t *)(animator.speed + 1);
    animator.numbers = (float *)(animator.flags + controller->flag_words);
    animator.direct = (mu_direct *)(animator.numbers + controller->number_count);
    return animator;
}

// Whether it needs its mu_direct records.
bool mu_animator_is_from_code(const mu_animator *animator);

// Copies as much as it needs.
mu_animator mu_animator_clone(const mu_animator *animator, mu_animator_copy *copy);

// Whether `size` bytes from anywhere hold an animator that is safe to play.
bool mu_animator_is_valid(const mu_animator *animator, size_t size);

typedef struct mu_animation_event {
    muster_event_type type;
    uint32_t value;
    uint32_t layer;
    uint32_t clip; // or MUSTER_NONE
    float weight;
} mu_animation_event;

// A cut from one animator's pose to the other's, which inertial blending must hide.
typedef struct mu_cut {
    const mu_animator *before, *after;
    float fade;    // seconds
    float elapsed; // of the character's time, since the step began
} mu_cut;

// Both callbacks may be NULL. Events come in order of time within a clip.
typedef struct mu_listener {
    void (*on_event)(void *context, const mu_animation_event *event);
    void (*on_cut)(void *context, const mu_cut *cut);
    void *context;
} mu_listener;

// Starts the controller afresh. Without one, loops the first clip, if there is any. `phase` is 0 to 1.
void mu_animator_start(const mu_animator *animator, float phase);

// For a bool or a trigger, any value but zero sets it. The caller checks the index and the value.
void mu_animator_set(const mu_animator *animator, uint32_t parameter, float value);

static inline float mu_animator_get(const mu_animator *animator, uint32_t parameter) {
    const mu_parameter *found = &animator->controller->parameters[parameter];
    return mu_parameter_is_number(found) ? animator->numbers[found->slot]
                                         : (float)(animator->flags[found->slot / 32] >> found->slot % 32 & 1);
}

// A number as blends, speeds and weights see it, which is smoothed. MU_NO_INDEX gives `otherwise`.
static inline float mu_animator_smoothed(const mu_animator *animator, uint32_t parameter, float otherwise) {
    if (parameter == MU_NO_INDEX) {
        return otherwise;
    }
    const mu_parameter *found = &animator->controller->parameters[parameter];
    return animator->numbers[found->slot + (found->smoothing > 0)];
}

// MUSTER_NONE for a clip that the host plays, or past the last layer.
static inline uint32_t mu_animator_state(const mu_animator *animator, uint32_t layer, int side) {
    bool exists = layer < animator->layer_count && animator->layers[layer].states[side] != MU_DIRECT_STATE;
    return exists ? animator->layers[layer].states[side] : MUSTER_NONE;
}

typedef struct mu_play_request {
    mu_playback playback;
    bool loops;
    float phase;
    float fade;
    float resume_fade;
} mu_play_request;

// The host's three ways to steer. They need room for the mu_direct records, and the caller checks their
// arguments. A layer may be MUSTER_ALL_LAYERS. Each returns whether it made a cut, in place of a cross-fade.
bool mu_animator_play(const mu_animator *animator, uint32_t layer, const mu_play_request *request);
bool mu_animator_resume(const mu_animator *animator, uint32_t layer, float fade, const mu_listener *listener);
bool mu_animator_enter(const mu_animator *animator, uint32_t state, float fade, float phase,
                       const mu_listener *listener);

// Has an upper layer play nothing until the base resumes. It needs and returns what those three do.
bool mu_animator_silence(const mu_animator *animator, uint32_t layer, float fade);

typedef struct mu_step {
    float seconds;   // finite, and zero or more
    uint32_t frames; // that they span, which scales the limits on events
    bool wants_root_motion;
    mu_listener listener;
} mu_step;

typedef struct mu_step_result {
    mu_root_motion root_motion;
    float seconds; // of the character's time
    bool changed_pose;
    bool cut;
} mu_step_result;

// Moves on, with the result that many smaller steps would give.
mu_step_result mu_animator_advance(const mu_animator *animator, const mu_step *step);

// Writes up to MU_MAX_SAMPLES, and returns their number. With a `lead`, they are those of that many seconds
// later, as if no clip looped and no transition came.
uint32_t mu_animator_samples(const mu_animator *animator, float lead, mu_clip_sample *samples);

// Starts `to`, and gives it the parameters, states and clips of `from` that have the same names. It needs
// room for the mu_direct records if `from` does.
void mu_animator_carry_over(const mu_animator *to, const muster_asset *to_asset, const mu_animator *from,
                            const muster_asset *from_asset);

#endif
