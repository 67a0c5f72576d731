// Joins a level's meshes into one, on one skin. Rigid parts are skinned into it.
#ifndef MU_TOOLS_PROXY_MERGE_H
#define MU_TOOLS_PROXY_MERGE_H

#include "tools/model/posed_mesh.h"

typedef struct mu_merge_options {
    const bool *moving_nodes; // per node: whether any clip has keys for it, even one that is not fitted
    float least_morph;        // metres: a part whose morphs move less does not get to keep them
} mu_merge_options;

// Adds a mesh to `model`, and a skin if none has all the joints. The mesh has the vertices and triangles of
// `rest` in their order, with positions, weights and morphs alone. It stands on one part's node, since clips
// reach morphs through a node, and has that part's morphs. Other parts' morphs join those of the same name,
// or stay as they are at rest.
bool mu_merge_parts(muster_job *job, mu_model *model, const mu_posed_mesh *rest, mu_merge_options options,
                    mu_part *merged);

// The furthest that a morph of a submesh moves a vertex, in metres.
float mu_morph_reach(const mu_posed_mesh *rest, const mu_submesh *submesh, uint32_t morph);

#endif
