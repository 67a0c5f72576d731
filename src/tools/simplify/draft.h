// A level in the making, and the stages that it goes through. Each returns false with the job's
// error set, and allocates its results from `arena`.
#ifndef MU_TOOLS_SIMPLIFY_DRAFT_H
#define MU_TOOLS_SIMPLIFY_DRAFT_H

#include "tools/simplify/plan.h"

// One mesh's samples, and where they meet the other mesh.
typedef struct mu_matching {
    mu_sample_list samples;
    uint32_t *homes;          // block by block: the other's triangle to search from; MU_ABSENT: left out
    mu_surface_point *places; // the closest point in the usual pose
    float *peaks;             // block by block: the largest squared distance
} mu_matching;

typedef struct mu_draft {
    mu_lane_mesh mesh;
    mu_vertex *vertices;
    uint32_t *origins;    // for each point, the source's that it lies nearest among those it replaced
    uint32_t *successors; // for each of the source's points, the one that replaced it, or MU_ABSENT

    mu_vec3 *facings; // each triangle's unit normal in the usual pose, before any refinement
    mu_matching from_source;
    mu_matching from_level;
    mu_lane_quadric *pulls; // block by block: what the latest matching asks of each point
    float rms;              // in training
    float peak;
} mu_draft;

// Collapses edges and removes pieces until the triangles are within the budget.
bool mu_draft_collapse(muster_job *job, mu_arena *arena, const mu_plan *plan, mu_draft *draft);

// Moves the vertices and their weights toward the source's surface. A second call carries on.
bool mu_draft_refine(muster_job *job, mu_arena *arena, const mu_plan *plan, int pass_count, mu_draft *draft);

// Gives it normals, texture coordinates and morphs, and splits it into the source's meshes.
bool mu_draft_emit(muster_job *job, mu_arena *arena, const mu_plan *plan, const mu_draft *draft,
                   mu_simplified *result);

#endif
