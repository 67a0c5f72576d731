// Packing a level's ties into the binding that the runtime reads.
#ifndef MU_TOOLS_GARMENT_PACK_H
#define MU_TOOLS_GARMENT_PACK_H

#include "tools/garment/vertex_binding.h"

// Each array has an entry a garment vertex, at rest and in the body's world space.
typedef struct mu_pack_source {
    uint32_t vertex_count;
    const mu_vertex_binding *ties;
    const mu_vec3 *positions;
    const mu_vec3 *normals;
    const float *tangents;  // NULL, or four a vertex
    const mu_morph *morphs; // the garment's own
    uint32_t morph_count;
    bool flat;
} mu_pack_source;

// The binding's arrays are allocated from `arena`.
bool mu_binding_pack(muster_job *job, mu_arena *arena, const mu_rest_shape *body,
                     const mu_pack_source *source, mu_binding *binding);

#endif
