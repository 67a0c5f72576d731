// Binding one level of a garment.
#ifndef MU_TOOLS_GARMENT_LEVEL_BINDING_H
#define MU_TOOLS_GARMENT_LEVEL_BINDING_H

#include "tools/garment/poser.h"
#include "tools/garment/vertex_binding.h"

// The arrays have an entry for each vertex of `rest`.
typedef struct mu_bound {
    mu_rest_shape rest;
    mu_tie *ties;
    float *distances; // to the body's closest point
    uint32_t refused_count;
    mu_binding binding; // positions and normals alone
} mu_bound;

// The shape's arrays must outlive the result.
bool mu_bind_shape(muster_job *job, mu_arena *arena, const mu_bind_body *body, const mu_rest_shape *garment,
                   bool plain, mu_bound *bound);

// Follows a posed body on the calling thread. `normals` may be NULL.
void mu_bound_follow(const muster_job *job, const mu_bound *bound, const mu_poser *body, mu_vec3 *positions,
                     mu_vec3 *normals);

#endif
