// The vertices that looks share. A source mesh's are followed by a tucked copy of one for each of its tucks,
// so a look takes or leaves a tuck by its indices alone.
#ifndef MU_RUNTIME_OUTFIT_REBUILD_VERTICES_H
#define MU_RUNTIME_OUTFIT_REBUILD_VERTICES_H

#include "base/thread.h"
#include "runtime/outfit/wardrobe_asset.h"

// What a wardrobe's rebuilds share, or those of one shape. The first rebuild that needs a mesh makes it.
typedef struct mu_vertex_store {
    uint64_t first_id;                 // of the source meshes' vertices, in their order
    mu_atomic kilobytes;               // that have been made
    mu_monitor lock;                   // guards the fields below
    mu_arena arena;                    // which the store itself is in
    const muster_mesh **meshes;        // per source mesh
    const struct mu_zone_list **zones; // per source mesh
} mu_vertex_store;

// The values of the float parameters.
typedef struct mu_shape {
    bool *baked;    // per morph: it belongs to a float parameter
    float *weights; // per morph, where it is baked
} mu_shape;

// A copy of some of a mesh's vertices, to be given a shape.
typedef struct mu_shaped_vertices {
    const uint8_t *used;   // per vertex of the mesh; NULL if all were copied
    const uint32_t *remap; // where each used vertex went
    uint32_t count;
    mu_vec3 *positions;
    mu_vec3 *normals;
    float *tangents;
} mu_shaped_vertices;

void mu_shape_apply(const mu_shape *shape, const muster_mesh *mesh, const mu_shaped_vertices *copy);

// For whoever holds the lock.
static inline void mu_vertex_store_count(mu_vertex_store *store, size_t bytes) {
    mu_atomic_add(&store->kilobytes, (uint32_t)((bytes + 1023) / 1024));
}

// The two below may run on any thread. Their meshes have no indices, and are NULL if memory ran out.

// The float parameters are still morphs in it.
const muster_mesh *mu_tucked_vertices(mu_vertex_store *store, const mu_wardrobe_asset *wardrobe,
                                      uint32_t source);

// `tucked` in the store's one shape. It shares the arrays that the shape does not change.
const muster_mesh *mu_shaped_mesh(mu_vertex_store *store, const mu_shape *shape, const muster_mesh *tucked,
                                  uint32_t source);

#endif
