// A level in the making, and the stages that it goes through. Each returns false with the job's
// error set, and allocates its results from `arena`.
#ifndef MU_TOOLS_SIMPLIFY_REDUCED_MESH_H
#define MU_TOOLS_SIMPLIFY_REDUCED_MESH_H

#include "tools/simplify/level_setup.h"

// One mesh's samples, and where they meet the other mesh.
typedef struct mu_correspondence {
    mu_area_samples samples;
    uint32_t *hints;           // block by block: the triangle to search from; MU_NO_TRIANGLE: left out
    mu_surface_point *closest; // the closest point in the reference pose
    float *peaks;              // block by block: the largest squared distance
} mu_correspondence;

typedef struct mu_reduced_mesh {
    mu_lane_mesh mesh;
    mu_bind_vertex *vertices;
    uint32_t *source_points; // per point: the nearest of the source's points that it replaced
    uint32_t *point_remap;   // per source point: the one that replaced it, or MU_NO_POINT

    mu_vec3 *initial_normals; // per triangle, in the reference pose, before any refinement
    mu_correspondence from_source;
    mu_correspondence from_level;
    mu_lane_quadric *quadrics; // block by block: each point's error by the latest closest points
    float rms;                 // in training
    float peak;                // the largest error in training
} mu_reduced_mesh;

// Collapses edges and removes components until the triangles are within the budget.
bool mu_collapse_edges(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                       mu_reduced_mesh *reduced);

// Moves the vertices and their weights toward the source's surface. A second call carries on.
bool mu_refine_vertices(muster_job *job, mu_arena *arena, const mu_level_setup *setup, int pass_count,
                        mu_reduced_mesh *reduced);

// Gives it normals, texture coordinates and morphs, and splits it into the source's meshes.
bool mu_emit_meshes(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                    const mu_reduced_mesh *reduced, mu_simplified *result);

#endif
