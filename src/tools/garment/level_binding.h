// Binding one level of a garment.
#ifndef MU_TOOLS_GARMENT_LEVEL_BINDING_H
#define MU_TOOLS_GARMENT_LEVEL_BINDING_H

#include "tools/garment/poser.h"
#include "tools/garment/vertex_binding.h"

// The arrays have an entry for each vertex of `rest`.
typedef struct mu_level_binding {
    mu_rest_shape rest;
    mu_vertex_binding *ties;
    float *distances; // to the body's closest point
    uint32_t rejected_count;
    mu_binding packed; // positions and normals alone
} mu_level_binding;

// The shape's arrays must outlive the result.
bool mu_level_binding_solve(muster_job *job, mu_arena *arena, const mu_garment_body *body,
                            const mu_rest_shape *garment, bool plain, mu_level_binding *binding);

// Follows a posed body on the calling thread. `normals` may be NULL.
void mu_level_binding_follow(const muster_job *job, const mu_level_binding *binding, const mu_poser *body,
                             mu_vec3 *positions, mu_vec3 *normals);

#endif
