// The controller section of a .muster file: each clip's length, events and root motion, the state machines
// and the IK chains. An asset without a controller has the clips alone, and no layers.
//
// The section is the header and then each array of mu_controller, in that order and unpadded. Version 2 added
// fields at the ends of the records, all of which mean at zero what version 1 did.
#ifndef MU_RUNTIME_ASSET_CONTROLLER_H
#define MU_RUNTIME_ASSET_CONTROLLER_H

#include "base/memory.h"
#include "muster/controller.h"

#define MU_CONTROLLER_VERSION 2
#define MU_MAX_NUMBERS 128 // floats and ints together; a smoothed float counts twice
#define MU_MAX_FLAGS 128   // bools and triggers together
#define MU_MAX_STATES 255
#define MU_MAX_TRANSITIONS 65535
#define MU_MAX_BLEND_POINTS 64 // of a 2D blend
#define MU_MAX_SYNC_EVENTS 16
#define MU_MAX_IK_CHAINS 16
#define MU_MAX_CHAIN_BONES 8
#define MU_MAX_IK_JOINTS 64 // the bones of all chains, their sockets' joints, and all above them
#define MU_MAX_SPEED 1000.0F
#define MU_MAX_FADE 1000.0F // seconds
#define MU_MAX_INT 16777216 // a float holds every whole number up to here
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
    uint32_t mask_count; // the asset's joints, for each layer but the first
    uint32_t event_count;
    uint32_t text_size; // names are offsets into the text, which ends in a zero
    // Version 2.
    uint32_t triangle_count;
    uint32_t sync_phase_count;
    uint32_t chain_count;
    uint32_t plays_backwards; // otherwise a state's speed stops at zero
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
    MU_PARAMETER_TRIGGER,
    MU_PARAMETER_INT,
    MU_PARAMETER_TYPE_COUNT
} mu_parameter_type;

typedef struct mu_parameter {
    uint32_t name;
    uint32_t type;
    uint32_t slot; // among the numbers, or among the flags
    float initial;
    // Version 2.
    float smoothing; // a time constant in seconds; above zero, the next slot has the value that blends follow
} mu_parameter;

#define MU_REFERENCE_REST (UINT32_MAX - 1)
#define MU_REFERENCE_OWN_START UINT32_MAX // of a layer: the first frame of whichever clip is played

// The pose that an additive clip is a difference from.
typedef struct mu_reference_pose {
    uint32_t clip;
    float time;
} mu_reference_pose;

typedef struct mu_controller_layer {
    uint32_t name;
    uint32_t first_state;
    uint32_t state_count;
    uint32_t start;            // one of those states
    float weight;              // 0 to 1; the base layer's is 1
    uint32_t weight_parameter; // a number that scales the weight, or MU_NO_INDEX
    // Version 2.
    uint32_t additive;
    mu_reference_pose reference; // for clips that the host plays on it
} mu_controller_layer;

typedef enum mu_blend_type {
    MU_BLEND_1D,          // points ascend strictly by x
    MU_BLEND_DIRECTIONAL, // x is a radius and y an angle. They ascend by angle and then radius, after any
                          // centre
    MU_BLEND_FREEFORM     // the corners of triangles
} mu_blend_type;

typedef struct mu_state {
    uint32_t name;
    uint32_t first_point; // one point is a clip, more are a blend, and none shows the layers below
    uint32_t point_count;
    uint32_t blend_parameter; // a number, or MU_NO_INDEX
    uint32_t speed_parameter; // a number that scales the speed, or MU_NO_INDEX
    float speed;
    uint32_t loops;
    uint32_t first_transition; // in order of priority
    uint32_t transition_count;
    // Version 2.
    uint32_t blend_type;
    uint32_t y_parameter;    // of a 2D blend
    float axis_scales[2];    // of a freeform blend: from its parameters to its points
    uint32_t first_triangle; // of a freeform blend
    uint32_t triangle_count;
    // Per point, `sync_count` phases of its clip that ascend within one loop: the first is below 1.
    uint32_t first_sync_phase;
    uint32_t sync_count;         // 0 keeps the clips in step by phase
    mu_reference_pose reference; // on an additive layer
} mu_state;

typedef struct mu_blend_point {
    uint32_t clip;
    float x;
    // Version 2.
    float y;
} mu_blend_point;

// Among a state's points, counter-clockwise.
typedef struct mu_blend_triangle {
    uint8_t corners[3];
    uint8_t spare;
} mu_blend_triangle;

typedef struct mu_transition {
    uint32_t target;
    float fade;      // seconds
    uint32_t at_end; // waits until the fade would end with the state, which must not loop
    uint32_t first_condition;
    uint32_t condition_count; // all must hold
    // Version 2.
    uint32_t interrupts; // it does not wait for a fade, and blends inertially
    uint32_t keeps_phase;
    float offset; // 0 to 1, added to the phase that the target starts at
} mu_transition;

// Bools and triggers count as 0 or 1.
typedef enum mu_comparison {
    MU_ABOVE,
    MU_BELOW,
    MU_AT_LEAST,
    MU_AT_MOST,
    MU_EQUAL,
    MU_NOT_EQUAL
} mu_comparison;

typedef struct mu_condition {
    uint32_t parameter;
    uint32_t comparison;
    float value;
} mu_condition;

typedef enum mu_chain_type {
    MU_CHAIN_LOOK_AT,
    MU_CHAIN_TWO_BONE
} mu_chain_type;

typedef struct mu_chain_bone {
    uint32_t joint; // below the bone before, and with a rotation track
    float share;    // look-at: of the turn that is left when its turn comes, 0 to 1
    float limit;    // look-at: radians from the animated pose, 0 to pi
} mu_chain_bone;

typedef struct mu_ik_chain {
    uint32_t name;
    uint32_t type;
    uint32_t bone_count; // 3 for a two-bone chain, whose last is the hand or the foot
    mu_chain_bone bones[MU_MAX_CHAIN_BONES];
    // A unit vector. Look-at: forwards, in the last bone's space. Two-bone: where a straight limb's middle
    // goes as it bends, in the first bone's space.
    muster_vec3 axis;
    uint32_t anchor;             // the joint that local targets follow, or MU_NO_INDEX
    muster_matrix anchor_offset; // their space, relative to that joint
    float fade_start, fade_end;  // metres from the nearest view
} mu_ik_chain;

// What the runtime knows of a clip beyond its timeline.
typedef struct mu_clip_traits {
    bool is_still; // no track moves in it
    bool is_pose;  // it is a key pose, whose length means nothing in a blend
    bool turns;    // its root motion does
} mu_clip_traits;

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
    const float *mask; // how much of each layer but the first each joint takes, 0 to 1
    const uint32_t *event_names;
    const mu_blend_triangle *triangles;
    const float *sync_phases;
    const mu_ik_chain *chains;
    const char *text;

    // Worked out when it is opened.
    mu_clip_traits *traits; // per clip
    uint32_t number_count;  // slots
    uint32_t flag_words;    // of 32 bits
    bool smooths;           // some parameter does
} mu_controller;

// `data` is aligned to 4 and outlives the view, as does `arena`. A controller that opens is safe to play; the
// caller checks that its IK chains suit the skeleton.
bool mu_controller_open(mu_controller *controller, mu_arena *arena, const void *data, size_t size,
                        uint32_t version, uint32_t clip_count, uint32_t joint_count, muster_error *error);

// Notes that no track moves in a clip.
void mu_controller_mark_still(mu_controller *controller, uint32_t clip);

// Each gives NULL for an index past the end.
const char *mu_controller_parameter_name(const mu_controller *controller, uint32_t parameter);
const char *mu_controller_state_name(const mu_controller *controller, uint32_t state);
const char *mu_controller_event_name(const mu_controller *controller, uint32_t event);
const char *mu_controller_layer_name(const mu_controller *controller, uint32_t layer);
const char *mu_controller_chain_name(const mu_controller *controller, uint32_t chain);

// Of a mu_parameter_type, as a controller's file spells it.
const char *mu_parameter_type_name(uint32_t type);

static inline bool mu_parameter_is_number(const mu_parameter *parameter) {
    return parameter->type == MU_PARAMETER_FLOAT || parameter->type == MU_PARAMETER_INT;
}

static inline bool mu_layer_has_state(const mu_controller_layer *layer, uint32_t state) {
    return state >= layer->first_state && state - layer->first_state < layer->state_count;
}

// The layer count if no layer has it.
static inline uint32_t mu_layer_of_state(const mu_controller *controller, uint32_t state) {
    uint32_t layer = 0;
    while (layer < controller->header.layer_count && !mu_layer_has_state(&controller->layers[layer], state)) {
        layer++;
    }
    return layer;
}

#endif
