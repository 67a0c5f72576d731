// Closest points and ray casts on a triangle mesh that moves. The tree is built once, and each pose
// or thread refits a copy of its boxes. Any number of threads may search one copy. Triangles may be
// degenerate, and there may be none.
#ifndef MU_TOOLS_MESH_BVH_H
#define MU_TOOLS_MESH_BVH_H

#include "tools/mesh/surface_point.h"
#include "tools/support/job.h"

typedef struct mu_bvh mu_bvh;

// The tree in one pose. It takes about 100 bytes per triangle, and keeps no pointer to the positions.
typedef struct mu_posed_bvh {
    const mu_bvh *tree;
    struct mu_bvh_boxes *boxes;
    struct mu_bvh_packet *packets;
} mu_posed_bvh;

typedef struct mu_hit {
    mu_surface_point at;
    float distance;
} mu_hit;

// What a search gives if it finds nothing.
#define MU_NO_HIT ((mu_hit){{MU_NO_TRIANGLE, 0, 0}, INFINITY})

typedef struct mu_bvh_query {
    mu_vec3 point;
    uint32_t hint;                                    // a triangle that is probably close, or MU_NO_TRIANGLE
    float reach;                                      // look no further than this; 0: no limit
    bool (*accept)(void *context, uint32_t triangle); // NULL accepts all
    void *context;
} mu_bvh_query;

// `positions` should be a typical pose. The indices are copied. NULL if memory ran out.
mu_bvh *mu_bvh_build(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                     uint32_t triangle_count);

// Builds a tree and fits it to the same positions, ready to search. False, with the job's error set,
// if memory ran out.
bool mu_posed_bvh_build(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                        uint32_t triangle_count, mu_posed_bvh *posed);

// Another copy of a tree's boxes. False if memory ran out. Refit it before the first search.
bool mu_posed_bvh_init(mu_posed_bvh *posed, mu_arena *arena, const mu_bvh *tree);

void mu_bvh_refit(mu_posed_bvh *posed, const mu_vec3 *positions);

// A good hint, such as the previous query's triangle, halves the time. It decides only between ties.
mu_hit mu_bvh_closest(const mu_posed_bvh *posed, mu_vec3 point, uint32_t hint);
mu_hit mu_bvh_search(const mu_posed_bvh *posed, const mu_bvh_query *query);

// The distance alone; `hint` becomes the triangle found. The search stops at the first triangle
// within `enough`, so only a larger result is exact.
float mu_bvh_distance(const mu_posed_bvh *posed, mu_vec3 point, float enough, uint32_t *hint);

// The first triangle, facing either way, on the ray from the query's point. `reach` and the
// distance are in lengths of `direction`. The hint is not used.
mu_hit mu_bvh_cast(const mu_posed_bvh *posed, const mu_bvh_query *query, mu_vec3 direction);

#endif
