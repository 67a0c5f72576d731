// Making a look's meshes: gather the triangles whose conditions hold, with their tucks and the float
// parameters.
#ifndef MU_RUNTIME_OUTFIT_REBUILD_H
#define MU_RUNTIME_OUTFIT_REBUILD_H

#include "runtime/outfit/rebuild_vertices.h"
#include "runtime/world/hooks.h"

// One block of memory, for mu_release(), which starts with this.
typedef struct mu_merged_meshes {
    _Alignas(uint64_t) size_t size;
    const muster_mesh *meshes; // level after level
    mu_mesh_sharing *sharing;  // per mesh, with its `vertices_id` alone
    uint32_t mesh_count;
    uint32_t mesh_counts[MUSTER_MAX_LEVELS];
    float margin;                  // the most that the float parameters move a vertex, in metres
    struct mu_merged_meshes *next; // for whoever owns it
} mu_merged_meshes;

// It lies just before a piece's indices, and with them tells the piece from any other.
typedef struct mu_piece_header {
    uint64_t hash; // of the rest
    uint64_t vertices_id;
} mu_piece_header;

typedef struct mu_rebuild_order {
    const mu_wardrobe_asset *wardrobe;
    const uint32_t *key;
    const muster_allocator *allocator;
    mu_vertex_store *tucked; // the wardrobe's
    mu_vertex_store
        *shaped;          // that of the key's floats; NULL for pieces to instance, which keep them as morphs
    bool copies_vertices; // though it could share the shaped ones
} mu_rebuild_order;

// May run on any thread. NULL if memory ran out.
mu_merged_meshes *mu_rebuild(const mu_rebuild_order *order);

#endif
