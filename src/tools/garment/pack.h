// Packing a level's vertex bindings into the blocks that the runtime reads.
#ifndef MU_TOOLS_GARMENT_PACK_H
#define MU_TOOLS_GARMENT_PACK_H

#include "tools/garment/vertex_binding.h"

// The arrays are per garment vertex, at rest and in the body's world space.
typedef struct mu_pack_source {
    uint32_t vertex_count;
    const mu_vertex_binding *bindings;
    const mu_vec3 *positions;
    const mu_vec3 *normals;
    const float *tangents;  // NULL, or four per vertex
    const mu_morph *morphs; // the garment's own
    uint32_t morph_count;
    bool flat; // the plain binding, whose frames take the triangle's normal
} mu_pack_source;

// The binding's arrays are allocated from `arena`.
bool mu_binding_pack(muster_job *job, mu_arena *arena, const mu_posed_mesh *body,
                     const mu_pack_source *source, mu_binding *binding);

#endif
