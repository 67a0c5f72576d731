// One part of a posed level, the body included: how its triangles join up, and a BVH to cast rays at. Its
// triangles and vertices are numbered from its own first, so work on a part costs nothing for the others.
#ifndef MU_TOOLS_OUTFIT_POSED_PART_H
#define MU_TOOLS_OUTFIT_POSED_PART_H

#include "tools/garment/occluder.h"
#include "tools/mesh/adjacency.h"
#include "tools/outfit/posed_level.h"

typedef struct mu_posed_part {
    mu_posed_level *level;
    uint32_t index; // in the wardrobe
    uint32_t layer;
    uint32_t first_triangle, triangle_count; // in the level
    uint32_t first_vertex, vertex_count;
    uint32_t *indices;
    const mu_vec3 *rest;
    const mu_vec3 *positions; // in the level's latest pose, like the occluders
    mu_bounds bounds;         // at rest
    uint32_t *welded;         // per vertex, as from mu_weld()
    uint32_t *welded_indices; // per corner
    mu_adjacency adjacency;   // of `welded_indices`
    mu_occluder surface;
    mu_occluder *opaque; // `surface`, unless some of that can be seen through
} mu_posed_part;

// One for each of the wardrobe's parts, at rest. The level has no caps yet. NULL on failure.
mu_posed_part *mu_posed_parts_create(muster_job *job, mu_arena *arena, mu_posed_level *level);

// Poses the level and all its parts.
void mu_posed_parts_sample(mu_posed_part *parts, mu_test_pose pose);

// Raises values, which are per welded vertex, until none falls along an edge faster than `slope` per metre.
// `through` flags the triangles whose edges count; NULL is all.
void mu_posed_part_spread(const mu_posed_part *part, const bool *through, float slope, float *values);

static inline const uint32_t *mu_posed_part_corners(const mu_posed_part *part, uint32_t triangle) {
    return part->indices + 3 * (size_t)triangle;
}

// At rest.
static inline mu_vec3 mu_posed_part_centre(const mu_posed_part *part, uint32_t triangle) {
    return mu_corners_centre(mu_posed_part_corners(part, triangle), part->rest);
}

// At rest, and twice as long as the triangle's area.
static inline mu_vec3 mu_posed_part_normal(const mu_posed_part *part, uint32_t triangle) {
    return mu_corners_normal(mu_posed_part_corners(part, triangle), part->rest);
}

// The triangle across the edge that a corner starts, or MU_NO_TRIANGLE.
static inline uint32_t mu_posed_part_neighbour(const mu_posed_part *part, uint32_t corner) {
    return mu_adjacency_neighbour(&part->adjacency, corner);
}

static inline bool mu_posed_part_is_held(const mu_posed_part *part, uint32_t triangle) {
    return part->level->fitted->part_meshes
        .items[part->level->merged->part_meshes[part->first_triangle + triangle]]
        .is_held;
}

static inline const mu_posed_part *mu_posed_part_body(const mu_posed_part *part) {
    return part - part->index;
}

// How far below a point of skin the cloth is that it has come through, or infinity beyond `reach`.
// Cloth on the far side of a limb does not count: a hand may hang beside a skirt.
float mu_poke_depth(const mu_occluder *cloth, const mu_occluder *body, mu_vec3 point, mu_vec3 outward,
                    float reach);

#endif
