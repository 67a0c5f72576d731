// Making a look's meshes: gather the triangles whose conditions hold, and add the float parameters.
#ifndef MU_RUNTIME_OUTFIT_REBUILD_H
#define MU_RUNTIME_OUTFIT_REBUILD_H

#include "runtime/outfit/wardrobe_asset.h"

// One block of memory, for mu_release(), which starts with this.
typedef struct mu_merged_meshes {
    size_t size;
    const muster_mesh *meshes[MUSTER_MAX_LEVELS];
    uint32_t mesh_counts[MUSTER_MAX_LEVELS];
    float margin;                  // the most that the float parameters move a vertex, in metres
    struct mu_merged_meshes *next; // for whoever owns it
} mu_merged_meshes;

// May run on any thread. NULL if memory ran out.
mu_merged_meshes *mu_rebuild(const mu_wardrobe_asset *wardrobe, const uint32_t *key,
                             const muster_allocator *allocator);

#endif
