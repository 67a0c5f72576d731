// How the views see eight characters, of any kinds.
#ifndef MU_RUNTIME_WORLD_CULL_H
#define MU_RUNTIME_WORLD_CULL_H

#include "runtime/pose/kernel.h"
#include "runtime/world/records.h"

// A view, ready for testing spheres. Sides are for x and then y.
typedef struct mu_frustum {
    mu_vec3 position, right, up, forward;
    float side_cosines[2], side_sines[2], side_offsets[2];
    float near_distance, far_distance;
    float height_factor; // times size, and over distance unless it is orthographic: screen height
    bool orthographic, culls, chooses_lod;
} mu_frustum;

// What sight needs of a kind, in rows of four floats.
typedef struct mu_silhouette {
    mu_vec3 centre;
    float size;
    mu_vec3 reference;
    float spare;
    mu_vec3 band_point;
    float band_hysteresis;
    float thresholds[MUSTER_MAX_LEVELS];    // zero past the last
    float band_distances[MUSTER_MAX_BANDS]; // infinite past the last
} mu_silhouette;

typedef struct mu_sight_query {
    const mu_character *bodies; // eight in a row
    const mu_silhouette *silhouettes[MU_GROUP];
    mu_lanes history; // 1 where hysteresis applies, and otherwise 0
    const mu_frustum *views;
    uint32_t view_count;
    float level_hysteresis;
} mu_sight_query;

// A level or a band may stay as it is while it lies in its range. One past the last level is hidden.
typedef struct mu_sighting {
    mu_lanes views; // a bit for each whose frustum it is in
    mu_lanes finest, coarsest;
    mu_lanes nearest, farthest;
} mu_sighting;

typedef void mu_sight_kernel(const mu_sight_query *query, mu_sighting *sighting);
MU_DECLARE_KERNEL(mu_sight_kernel, mu_sight_group);

#endif
