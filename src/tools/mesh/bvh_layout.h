// What the tree's builder and its kernel share. Nodes have eight children and leaves eight
// triangles, one per vector lane.
#ifndef MU_TOOLS_MESH_BVH_LAYOUT_H
#define MU_TOOLS_MESH_BVH_LAYOUT_H

#include "base/cpu.h"
#include "tools/mesh/bvh.h"

#define MU_BVH_WIDTH 8
#define MU_BVH_MAX_DEPTH 32
#define MU_BVH_LEAF 0x80000000U // set in a child that is a leaf

// The root is node 0, and a node comes before its children.
typedef struct mu_bvh_node {
    uint32_t children[MU_BVH_WIDTH];
    uint32_t child_count;
} mu_bvh_node;

// A leaf that is not full repeats its last triangle.
typedef struct mu_bvh_leaf {
    uint32_t triangles[MU_BVH_WIDTH];
    uint32_t corners[3][MU_BVH_WIDTH];
} mu_bvh_leaf;

typedef float mu_bvh_vectors[3 * MU_BVH_WIDTH]; // as mu_v8_load() reads them

// The boxes of one node's children.
typedef struct mu_bvh_boxes {
    mu_bvh_vectors min, max;
} mu_bvh_boxes;

// A leaf's triangles in one pose.
typedef struct mu_bvh_packet {
    mu_bvh_vectors a, ab, ac;
    mu_bvh_vectors to_u, to_v;              // dotted with p - a, they give p's barycentrics
    float inverse_squares[3][MU_BVH_WIDTH]; // of the lengths of ab, ac and bc
} mu_bvh_packet;

typedef struct mu_bvh_kernel {
    void (*refit)(mu_posed_bvh *posed, const mu_vec3 *positions);
    mu_hit (*search)(const mu_posed_bvh *posed, const mu_bvh_query *query);
    float (*distance)(const mu_posed_bvh *posed, mu_vec3 point, float enough, uint32_t *hint);
    mu_hit (*cast)(const mu_posed_bvh *posed, const mu_bvh_query *query, mu_vec3 direction);
} mu_bvh_kernel;

MU_DECLARE_KERNEL(const mu_bvh_kernel, mu_bvh_kernel);

struct mu_bvh {
    const mu_bvh_kernel *kernel;
    MU_LIST(mu_bvh_node) nodes;
    MU_LIST(mu_bvh_leaf) leaves;
    uint32_t *leaf_of_triangle;
    uint32_t triangle_count;
};

#endif
