// Welded triangles in every training pose: the form of both the source and a level being made.
#ifndef MU_TOOLS_SIMPLIFY_LANE_MESH_H
#define MU_TOOLS_SIMPLIFY_LANE_MESH_H

#include "tools/simplify/lanes.h"

#define MU_ABSENT UINT32_MAX // no point, corner or triangle

typedef struct mu_lane_mesh {
    uint32_t point_count;
    uint32_t triangle_count;
    uint32_t *corners;      // three points a triangle
    uint32_t *fan_starts;   // a point's corners are fan_corners[fan_starts[p]] up to the next point's
    uint32_t *fan_corners;  // positions in `corners`
    uint32_t *twins;        // for the edge that a corner starts, another triangle's corner that starts it too
    mu_lane_point *posed;   // block by block
    mu_lane_point *offsets; // what morphs add in bind space; NULL if they add nothing in any pose
} mu_lane_mesh;

// A point at which the distance to the other mesh is taken, and the area that it stands for.
typedef struct mu_sample {
    mu_surface_point place;
    float area;
} mu_sample;

typedef MU_LIST(mu_sample) mu_sample_list;

static inline uint32_t mu_fan_size(const mu_lane_mesh *mesh, uint32_t point) {
    return mesh->fan_starts[point + 1] - mesh->fan_starts[point];
}

static inline mu_lane_point *mu_lane_mesh_block(const mu_lane_mesh *mesh, uint32_t block) {
    return mesh->posed + (size_t)block * mesh->point_count;
}

static inline mu_vec3 mu_lane_mesh_point(const mu_lane_mesh *mesh, uint32_t pose, uint32_t point) {
    return mu_lane_get(&mu_lane_mesh_block(mesh, pose / MU_LANES)[point], pose % MU_LANES);
}

// Fills the fans and twins in from the corners. False if memory ran out.
bool mu_lane_mesh_link(mu_lane_mesh *mesh, mu_arena *arena);

// Copy one point's entries, one a block, out of and into `posed` or `offsets`. NULL reads as zero.
void mu_lane_mesh_read(const mu_lane_mesh *mesh, const mu_lane_point *all, uint32_t block_count,
                       uint32_t point, mu_lane_point *blocks);
void mu_lane_mesh_write(const mu_lane_mesh *mesh, mu_lane_point *all, uint32_t block_count, uint32_t point,
                        const mu_lane_point *blocks);

mu_vec3 mu_lane_mesh_place(const mu_lane_mesh *mesh, uint32_t pose, mu_surface_point place);

// Twice as long as the triangle's area.
mu_vec3 mu_lane_mesh_normal(const mu_lane_mesh *mesh, uint32_t pose, uint32_t triangle);

// The mean over the first block's poses, since one pose may flatten a triangle.
float mu_lane_mesh_area(const mu_lane_mesh *mesh, uint32_t triangle);

// Every point, in order, then the middle of every triangle, in order, then the middle of every edge
// of a triangle larger than `edges_above`. False if memory ran out.
bool mu_lane_mesh_samples(const mu_lane_mesh *mesh, float edges_above, mu_arena *arena,
                          mu_sample_list *samples);

#endif
