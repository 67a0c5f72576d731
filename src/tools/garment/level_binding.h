// Binding one level of a garment.
#ifndef MU_TOOLS_GARMENT_LEVEL_BINDING_H
#define MU_TOOLS_GARMENT_LEVEL_BINDING_H

#include "tools/garment/pins.h"
#include "tools/garment/vertex_binding.h"

// The arrays are per vertex of `rest`.
typedef struct mu_level_binding {
    mu_posed_mesh rest;
    mu_vertex_binding *vertices;
    float *distances;        // to the body's closest point
    uint32_t rejected_count; // vertices that follow their neighbours in place of the skin under them
    mu_binding packed;       // for positions and normals alone
} mu_level_binding;

// `garment` is from mu_rest_mesh_init(), and its arrays must outlive the result. A `plain` binding takes
// the closest triangle, and corrects nothing. `pins` may be NULL.
bool mu_level_binding_solve(muster_job *job, mu_arena *arena, const mu_garment_body *body,
                            const mu_posed_mesh *garment, const mu_pins *pins, bool plain,
                            mu_level_binding *binding);

// Follows a posed body on the calling thread. `normals` may be NULL.
void mu_level_binding_follow(const muster_job *job, const mu_level_binding *binding,
                             const mu_posed_mesh *body, mu_vec3 *positions, mu_vec3 *normals);

#endif
