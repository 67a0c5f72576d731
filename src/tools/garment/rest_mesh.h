// A body or a garment in the pose in which the two are bound.
#ifndef MU_TOOLS_GARMENT_REST_MESH_H
#define MU_TOOLS_GARMENT_REST_MESH_H

#include "tools/model/posed_mesh.h"

// Poses a level at rest, with normals as engines skin them. Fails if it is absurdly large.
bool mu_rest_mesh_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                       mu_posed_mesh *rest);

// Both arrays are per vertex.
typedef struct mu_rest_weld {
    uint32_t *welded; // as from mu_weld()
    mu_vec3 *normals; // the area-weighted normal of all the triangles at the welded vertex
} mu_rest_weld;

// Welds the vertices that lie together and move together.
bool mu_rest_mesh_weld(muster_job *job, mu_arena *arena, const mu_posed_mesh *rest, mu_rest_weld *weld);

#endif
