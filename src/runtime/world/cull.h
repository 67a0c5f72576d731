// Frustum culling and the choice of level and band, for eight characters of any kinds.
#ifndef MU_RUNTIME_WORLD_CULL_H
#define MU_RUNTIME_WORLD_CULL_H

#include "runtime/pose/kernel.h"
#include "runtime/world/characters.h"
#include "runtime/world/views.h"

// What culling needs of a kind, in rows of four floats.
typedef struct mu_cull_params {
    mu_vec3 centre;
    float size;
    mu_vec3 reference;
    float last_threshold;
    mu_vec3 band_point;
    float band_hysteresis;
    float thresholds[MUSTER_MAX_LEVELS];    // zero past the last
    float band_distances[MUSTER_MAX_BANDS]; // infinite past the last
} mu_cull_params;

typedef struct mu_cull_query {
    const mu_character *characters; // eight in a row
    const mu_cull_params *params[MU_GROUP];
    mu_lanes has_hysteresis; // 1 where hysteresis applies, and otherwise 0
    const mu_frustum *views;
    uint32_t view_count;
    float level_hysteresis;
    float cutoff; // the budget's, or 0
} mu_cull_query;

// A level or a band may stay as it is while it lies in its range. One past the last level is hidden.
typedef struct mu_cull_result {
    mu_lanes views; // a bit for each whose frustum it is in
    mu_lanes finest, coarsest;
    mu_lanes nearest, farthest;
    mu_lanes height;          // on screen: the largest in a view that chooses levels
    mu_lanes budgeted_height; // what the budget makes of that
    mu_lanes shadow_height;   // the largest in a shadow's view that it is in
} mu_cull_result;

// Eight characters in a row, of which a pass may leave some out.
typedef struct mu_culled_group {
    mu_character *characters;
    const struct mu_kind *kinds[MU_GROUP]; // NULL for those
    mu_cull_result result;
} mu_culled_group;

// One character's, from that result.
typedef struct mu_heights {
    float camera, budgeted, shadow;
} mu_heights;

typedef void mu_cull_kernel(const mu_cull_query *query, mu_cull_result *result);
MU_DECLARE_KERNEL(mu_cull_kernel, mu_cull_group);

#endif
