// The controller section of a .muster file: each clip's length, events and root motion, and the
// state machine. An asset without a controller has the clips alone, and no layers.
//
// The section is the header and then each array of mu_controller, in that order and unpadded.
#ifndef MU_RUNTIME_ASSET_CONTROLLER_H
#define MU_RUNTIME_ASSET_CONTROLLER_H

#include "base/error.h"

#define MU_CONTROLLER_VERSION 1
#define MU_MAX_LAYERS 2 // the base, and one masked layer over it
#define MU_MAX_FLOATS 6
#define MU_MAX_FLAGS 31 // bools and triggers together
#define MU_MAX_STATES 255
#define MU_MAX_TRANSITIONS 65535
#define MU_MAX_SPEED 1000.0F
#define MU_MAX_FADE 1000.0F // seconds
#define MU_NO_INDEX UINT32_MAX

typedef struct mu_controller_header {
    uint32_t clip_count;
    uint32_t marker_count;
    uint32_t root_key_count;
    uint32_t parameter_count;
    uint32_t layer_count;
    uint32_t state_count;
    uint32_t point_count;
    uint32_t transition_count;
    uint32_t condition_count;
    uint32_t mask_count; // the asset's joints, or 0 without a masked layer
    uint32_t event_count;
    uint32_t text_size; // names are offsets into the text, which ends in a zero
} mu_controller_header;

typedef struct mu_timeline {
    float duration;
    uint32_t first_marker;
    uint32_t marker_count;
    uint32_t first_root_key; // evenly spaced over the clip
    uint32_t root_key_count; // 0, or at least 2
} mu_timeline;

// When an event falls in a clip. A clip's markers ascend.
typedef struct mu_marker {
    float phase; // 0 to 1
    uint32_t event;
} mu_marker;

// A move over the ground, in the character's space: a step, and then a turn about Y.
typedef struct mu_root_motion {
    float x, z;
    float turn; // radians
} mu_root_motion;

typedef enum mu_parameter_type {
    MU_PARAMETER_FLOAT,
    MU_PARAMETER_BOOL,
    MU_PARAMETER_TRIGGER
} mu_parameter_type;

typedef struct mu_parameter {
    uint32_t name;
    uint32_t type;
    uint32_t slot; // among the floats, or among the flags
    float initial;
} mu_parameter;

typedef struct mu_controller_layer {
    uint32_t name;
    uint32_t first_state;
    uint32_t state_count;
    uint32_t start;            // one of those states
    float weight;              // 0 to 1; the base layer's is 1
    uint32_t weight_parameter; // a float that scales the weight, or MU_NO_INDEX
} mu_controller_layer;

typedef struct mu_state {
    uint32_t name;
    uint32_t first_point; // one point is a clip, more are a 1D blend, and none shows the layer below
    uint32_t point_count;
    uint32_t blend_parameter; // a float, or MU_NO_INDEX
    uint32_t speed_parameter; // a float that scales the speed, or MU_NO_INDEX
    float speed;
    uint32_t loops;
    uint32_t first_transition; // in order of priority
    uint32_t transition_count;
} mu_state;

// A state's points ascend strictly.
typedef struct mu_blend_point {
    uint32_t clip;
    float position;
} mu_blend_point;

typedef struct mu_transition {
    uint32_t target;
    float fade;      // seconds
    uint32_t at_end; // waits until the fade would end with the state, which must not loop
    uint32_t first_condition;
    uint32_t condition_count; // all must hold
} mu_transition;

// Bools and triggers count as 0 or 1.
typedef enum mu_comparison {
    MU_ABOVE,
    MU_BELOW,
    MU_AT_LEAST,
    MU_AT_MOST
} mu_comparison;

typedef struct mu_condition {
    uint32_t parameter;
    uint32_t comparison;
    float value;
} mu_condition;

// A checked view of the section.
typedef struct mu_controller {
    mu_controller_header header;
    const mu_timeline *clips;
    const mu_marker *markers;
    const mu_root_motion *root_keys; // from the clip's start
    const mu_parameter *parameters;
    const mu_controller_layer *layers;
    const mu_state *states;
    const mu_blend_point *points;
    const mu_transition *transitions;
    const mu_condition *conditions;
    const float *mask; // how much of the masked layer each joint takes, 0 to 1
    const uint32_t *event_names;
    const char *text;
} mu_controller;

// `data` is aligned to 4 and outlives the view. A controller that opens is safe to play.
bool mu_controller_open(mu_controller *controller, const void *data, size_t size, uint32_t clip_count,
                        uint32_t joint_count, muster_error *error);

// Each gives NULL for an index past the end.
const char *mu_controller_parameter_name(const mu_controller *controller, uint32_t parameter);
const char *mu_controller_state_name(const mu_controller *controller, uint32_t state);
const char *mu_controller_event_name(const mu_controller *controller, uint32_t event);

// Of a mu_parameter_type, as a controller's file spells it.
const char *mu_parameter_type_name(uint32_t type);

#endif
