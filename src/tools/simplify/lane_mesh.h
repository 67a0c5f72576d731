// Welded triangles in every training pose: the form of both the source and a level being made.
// A "point" is a welded vertex, a "corner" a position in the index buffer, and a "vertex" what is stored.
#ifndef MU_TOOLS_SIMPLIFY_LANE_MESH_H
#define MU_TOOLS_SIMPLIFY_LANE_MESH_H

#include "tools/mesh/adjacency.h"
#include "tools/mesh/bvh.h"
#include "tools/simplify/lanes.h"

#define MU_NO_POINT UINT32_MAX

typedef struct mu_lane_mesh {
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t *indices; // three points per triangle
    mu_adjacency adjacency;
    mu_lane_point *posed;         // block by block
    mu_lane_point *morph_offsets; // what morphs add in bind space; NULL if they add nothing in any pose
} mu_lane_mesh;

// A point at which the distance to the other mesh is taken, and the area that it stands for.
typedef struct mu_area_sample {
    mu_surface_point at;
    float area;
} mu_area_sample;

typedef MU_LIST(mu_area_sample) mu_area_samples;

// The first of a point's corners.
static inline uint32_t mu_lane_mesh_corner_of(const mu_lane_mesh *mesh, uint32_t point) {
    return mesh->adjacency.fan_corners[mesh->adjacency.fan_starts[point]];
}

static inline mu_lane_point *mu_lane_mesh_block(const mu_lane_mesh *mesh, uint32_t block) {
    return mesh->posed + (size_t)block * mesh->point_count;
}

static inline mu_vec3 mu_lane_mesh_point(const mu_lane_mesh *mesh, uint32_t pose, uint32_t point) {
    return mu_lane_get(&mu_lane_mesh_block(mesh, pose / MU_LANES)[point], pose % MU_LANES);
}

// Builds the adjacency. False if memory ran out.
static inline bool mu_lane_mesh_link(mu_lane_mesh *mesh, mu_arena *arena) {
    return mu_adjacency_build(arena, mesh->indices, mesh->triangle_count, mesh->point_count,
                              &mesh->adjacency);
}

// Copy one point's entries, one per block, out of and into `posed` or `morph_offsets`. NULL reads as zero.
void mu_lane_mesh_read(const mu_lane_mesh *mesh, const mu_lane_point *all, uint32_t block_count,
                       uint32_t point, mu_lane_point *blocks);
void mu_lane_mesh_write(const mu_lane_mesh *mesh, mu_lane_point *all, uint32_t block_count, uint32_t point,
                        const mu_lane_point *blocks);

mu_vec3 mu_lane_mesh_interpolate(const mu_lane_mesh *mesh, uint32_t pose, mu_surface_point at);

// Twice as long as the triangle's area.
mu_vec3 mu_lane_mesh_normal(const mu_lane_mesh *mesh, uint32_t pose, uint32_t triangle);

// The mean over the first block's poses, since one pose may flatten a triangle.
float mu_lane_mesh_area(const mu_lane_mesh *mesh, uint32_t triangle);

// Every point, in order, then the centre of every triangle, in order, then the middle of every edge
// of a triangle larger than `edges_above`. False if memory ran out.
bool mu_lane_mesh_samples(const mu_lane_mesh *mesh, float edges_above, mu_arena *arena,
                          mu_area_samples *samples);

bool mu_lane_mesh_bvh(muster_job *job, mu_arena *arena, const mu_lane_mesh *mesh, uint32_t pose,
                      mu_posed_bvh *bvh);

#endif
