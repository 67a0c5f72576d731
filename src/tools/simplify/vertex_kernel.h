// Placing one vertex so that it suits every training pose at once. Each array here has an entry
// for each of the rig's blocks.
#ifndef MU_TOOLS_SIMPLIFY_VERTEX_KERNEL_H
#define MU_TOOLS_SIMPLIFY_VERTEX_KERNEL_H

#include "tools/simplify/lanes.h"

typedef struct mu_vertex_problem {
    mu_lane_quadric quadrics[MU_MAX_BLOCKS];
    mu_lane_point posed[MU_MAX_BLOCKS];         // where the quadrics measure from
    mu_lane_point morph_offsets[MU_MAX_BLOCKS]; // what morphs add in bind space
    mu_skinning prior;                          // the bones to choose from, with the source's weights
    uint32_t influence_limit;
    bool position_locked;
} mu_vertex_problem;

typedef struct mu_edge_end {
    const mu_lane_quadric *quadrics;
    mu_lane_point posed[MU_MAX_BLOCKS];
} mu_edge_end;

typedef struct mu_vertex_kernel {
    // Writes where the vertex is in each pose.
    void (*pose)(const mu_lane_rig *rig, const mu_bind_vertex *vertex, const mu_lane_point *offsets,
                 mu_lane_point *posed);

    // Improves the position, then the weights, then the position again.
    void (*solve)(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_bind_vertex *vertex);

    // Improves the position alone.
    void (*solve_position)(const mu_lane_rig *rig, const mu_vertex_problem *problem, mu_bind_vertex *vertex);

    // Sums the problems of an edge's ends, measuring from the best point on the edge. Returns how far
    // along that is. Where it makes no difference, that is `preferred`.
    float (*merge_edge)(const mu_lane_rig *rig, const mu_edge_end ends[2], float preferred,
                        mu_vertex_problem *problem);

    // Makes the problem measure from where the vertex is, and returns its error there.
    float (*recentre)(const mu_lane_rig *rig, mu_vertex_problem *problem, const mu_bind_vertex *vertex);
} mu_vertex_kernel;

MU_DECLARE_KERNEL(const mu_vertex_kernel, mu_vertex_kernels);

#endif
