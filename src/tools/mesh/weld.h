// Finds the vertices that exporters split along seams and hard edges.
#ifndef MU_TOOLS_MESH_WELD_H
#define MU_TOOLS_MESH_WELD_H

#include "base/math.h"
#include "base/memory.h"

// Of the mesh's size: rounding, and nothing that an artist made.
#define MU_WELD_TOLERANCE 2e-6F

// The same once vertices have been taken into another space, which rounds more.
#define MU_MOVED_WELD_TOLERANCE 2e-5F

// The fraction of their skin weights in which two vertices may differ and still move as one. It covers
// weights that were stored in bytes.
#define MU_WELD_WEIGHT_TOLERANCE 0.01F

#define MU_SAME_NORMAL_COSINE 0.999F // 2.6 degrees, which covers normals stored in bytes

typedef struct mu_weld_input {
    const mu_vec3 *positions;
    uint32_t vertex_count;
    float tolerance;         // the largest distance between two vertices that are welded
    const float *tolerances; // NULL, or one per vertex in place of `tolerance`
    bool (*accept)(const void *context, uint32_t a, uint32_t b); // NULL welds all that lie together
    const void *context;
} mu_weld_input;

// Returns, per vertex, the one vertex that stands for all those welded to it. That one stands for
// itself. NULL if memory ran out.
uint32_t *mu_weld(mu_arena *arena, const mu_weld_input *input);

#endif
