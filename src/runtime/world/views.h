// The cameras and lights of a world, and its settings for choosing levels.
#ifndef MU_RUNTIME_WORLD_VIEWS_H
#define MU_RUNTIME_WORLD_VIEWS_H

#include "base/math.h"
#include "muster/world.h"

// A view, ready for testing spheres. Sides are for x and then y.
typedef struct mu_frustum {
    mu_vec3 position, right, up, forward;
    float side_cosines[2], side_sines[2], side_offsets[2];
    float near_distance, far_distance;
    float height_factor; // times size, and over distance unless it is orthographic: screen height
    bool orthographic, culls, chooses_lod, is_shadow;
} mu_frustum;

typedef struct mu_view_set {
    mu_frustum frustums[MUSTER_MAX_VIEWS];
    uint32_t count;
    uint32_t shadow_views; // a bit for each that has a shadow resolution
    float level_hysteresis;
    bool ignores_animation_lod;
} mu_view_set;

#endif
