// Steering a character's controller from code, and reading what it plays. What is read is the state as of
// the latest frame and the calls since, whatever the character's interval. See docs/controllers.md.
#ifndef MUSTER_CONTROLLER_H
#define MUSTER_CONTROLLER_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

#define MUSTER_MAX_LAYERS 8
#define MUSTER_MAX_PLAYING_CLIPS 64 // on one character
#define MUSTER_ALL_LAYERS UINT32_C(0xFFFF)
#define MUSTER_KEEP_PHASE (-1.0F)

// Sets an int parameter, from -16,777,216 to 16,777,216. muster_find() gives its index.
MUSTER_API bool muster_set_int(muster_world *world, muster_character character, uint32_t parameter,
                               int32_t value);

// Takes back a trigger that no transition has taken yet.
MUSTER_API bool muster_clear_trigger(muster_world *world, muster_character character, uint32_t parameter);

// A parameter of any type. A bool or a trigger is 0 or 1.
MUSTER_API bool muster_get_parameter(const muster_world *world, muster_character character,
                                     uint32_t parameter, float *value);

// Interrupts the state's layer, and blends into the state over `fade` seconds. `phase` is 0 to 1, or
// MUSTER_KEEP_PHASE.
MUSTER_API bool muster_enter_state(muster_world *world, muster_character character, uint32_t state,
                                   float fade, float phase);

// muster_play(), on one layer alone and through its mask. On any layer but the first, MUSTER_REST_POSE shows
// the layers below.
MUSTER_API bool muster_play_on_layer(muster_world *world, muster_character character, uint32_t layer,
                                     uint32_t clip, const muster_play_options *options);

// Fades a layer, or MUSTER_ALL_LAYERS, from a played clip back to the state that it left. Parameters are
// kept, and may be set in the meantime.
MUSTER_API bool muster_resume(muster_world *world, muster_character character, uint32_t layer, float fade);

typedef struct muster_layer_state {
    uint32_t size;
    uint32_t state;          // MUSTER_NONE while a clip plays in place of the controller
    float phase;             // 0 to 1
    float duration;          // seconds of one pass, at a speed of one
    float speed;             // without the character's own
    float weight;            // of the layer
    uint32_t previous_state; // the one that is fading out, or MUSTER_NONE
    float previous_weight;   // what is left of the fade, from 1 down to 0
} muster_layer_state;

// An asset without a controller has layer 0 alone. `size` is the size of the caller's struct.
MUSTER_API bool muster_get_layer_state(const muster_world *world, muster_character character, uint32_t layer,
                                       muster_layer_state *state, size_t size);

// This struct will not grow.
typedef struct muster_playing_clip {
    uint32_t clip;
    uint32_t layer;
    float time;   // seconds
    float weight; // with its blend, its fade and its layer, but not the mask
} muster_playing_clip;

// Returns how many clips have a weight, and writes up to `capacity` of them, in order of layer.
MUSTER_API uint32_t muster_get_playing_clips(const muster_world *world, muster_character character,
                                             muster_playing_clip *clips, uint32_t capacity);

#ifdef __cplusplus
}
#endif

#endif
