// A merged level that can be posed, with how its triangles join up, and its parts to cast rays at.
#ifndef MU_TOOLS_OUTFIT_POSED_LEVEL_H
#define MU_TOOLS_OUTFIT_POSED_LEVEL_H

#include "tools/garment/occluder.h"
#include "tools/mesh/adjacency.h"
#include "tools/model/posed_mesh.h"
#include "tools/outfit/fitting.h"

// A pose and a shape in which parts are tested against the skin.
typedef struct mu_test_pose {
    mu_moment moment;
    int32_t morph; // or MU_NONE; it has `weight` wherever the moment leaves the morphs alone
    float weight;
} mu_test_pose;

typedef MU_LIST(mu_test_pose) mu_test_pose_list;

#define MU_TEST_POSE_REST ((mu_test_pose){MU_REST, MU_NONE, 0})

typedef struct mu_posed_level {
    const mu_fitted_wardrobe *fitted;
    mu_merged_level *merged;
    mu_posed_mesh mesh; // in the latest pose; a function that poses it leaves it at rest
    bool at_rest;
    const mu_vec3 *rest; // the positions at rest, whatever the pose
    float body_size;     // the body's longest side: the unit of "in body sizes"
    // Parts are never welded to each other.
    uint32_t *welded;         // per vertex, as from mu_weld()
    uint32_t *welded_indices; // per corner
    mu_adjacency adjacency;   // of `welded_indices`
} mu_posed_level;

// Starts at rest.
bool mu_posed_level_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                         mu_posed_level *posed);

void mu_posed_level_sample(mu_posed_level *posed, mu_test_pose pose);

// Raises values, which are per welded vertex, until none falls along an edge faster than `slope` per metre.
// `through` flags the triangles whose edges count; NULL is all.
void mu_posed_level_spread(const mu_posed_level *posed, const bool *through, float slope, float *values);

static inline const uint32_t *mu_posed_level_corners(const mu_posed_level *posed, uint32_t triangle) {
    return posed->mesh.surface.indices + 3 * (size_t)triangle;
}

// At rest.
static inline mu_vec3 mu_posed_level_centre(const mu_posed_level *posed, uint32_t triangle) {
    return mu_corners_centre(mu_posed_level_corners(posed, triangle), posed->rest);
}

static inline uint32_t mu_posed_level_part(const mu_posed_level *posed, uint32_t triangle) {
    return posed->fitted->part_meshes.items[posed->merged->part_meshes[triangle]].part;
}

// The triangle across the edge that a corner starts, or MU_NO_TRIANGLE.
static inline uint32_t mu_posed_level_neighbour(const mu_posed_level *posed, uint32_t corner) {
    return mu_adjacency_neighbour(&posed->adjacency, corner);
}

// The triangles of one part of a level.
typedef struct mu_part_bvh {
    mu_occluder occluder;
    uint32_t *triangles; // per triangle of the occluder: the level's
    uint32_t triangle_count;
    mu_bounds bounds; // at rest
} mu_part_bvh;

// Starts at rest. With `opaque_only`, it leaves out what can be seen through.
bool mu_part_bvh_init(muster_job *job, mu_arena *arena, const mu_posed_level *posed, uint32_t part,
                      bool opaque_only, mu_part_bvh *bvh);

// How far below a point of skin the cloth is that it has come through, or infinity beyond `reach`.
// Cloth on the far side of a limb does not count: a hand may hang beside a skirt.
float mu_poke_depth(const mu_part_bvh *cloth, const mu_part_bvh *body, mu_vec3 point, mu_vec3 outward,
                    float reach);

#endif
