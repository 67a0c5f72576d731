// Posing as the guide describes it, one joint at a time and in double precision. It shares nothing with the
// kernel but the keys, which it reads through muster_sample().
#ifndef TEST_RUNTIME_REFERENCE_H
#define TEST_RUNTIME_REFERENCE_H

#include "stage.h"

#define REFERENCE_JOINTS 128

typedef struct reference_vector {
    double x, y, z;
} reference_vector;

typedef struct reference_rotation {
    double x, y, z, w;
} reference_rotation;

typedef struct reference_local {
    reference_vector translation, scale;
    reference_rotation rotation;
} reference_local;

typedef struct reference_pose {
    const muster_asset *asset;
    reference_local locals[REFERENCE_JOINTS];
} reference_pose;

typedef struct reference_layer {
    const char *mask_root; // NULL: every joint
    double mask_weight;    // from there down
    bool is_additive;
    uint32_t reference_clip; // at its start; may be MUSTER_REST_POSE
} reference_layer;

reference_vector reference_widen(mu_vec3 v);
reference_vector reference_add_scaled(reference_vector a, reference_vector b, double factor);
double reference_dot(reference_vector a, reference_vector b);
double reference_distance(reference_vector a, reference_vector b);
reference_vector reference_direction(reference_vector from, reference_vector to);

// Of the clips that muster_get_playing_clips() gives. `layers` describes each that plays; the first is
// unused.
void reference_blend(const muster_world *world, muster_character character, const reference_layer *layers,
                     reference_pose *pose);

// Scales a joint's difference between two poses by `weight`, and puts it on `pose`.
void reference_add_offset(reference_pose *pose, const reference_pose *from, const reference_pose *to,
                          double weight);

// A point of a joint's own space, in model space.
reference_vector reference_point(const reference_pose *pose, uint32_t joint, reference_vector point);

// Turns a joint about its own origin, by `share` of the shortest turn between two directions of model space,
// and by `limit` radians at most.
void reference_turn(reference_pose *pose, uint32_t joint, reference_vector from, reference_vector to,
                    double share, double limit);

// The largest difference in any element, of the joints that queries give and of the palette that is drawn.
double reference_error(test_stage *stage, muster_character character, const reference_pose *pose);

#endif
