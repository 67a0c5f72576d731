// Splitting a source mesh into zones, such as the head with whatever lies on it, for instancing. A look draws
// one piece from each zone: those of its triangles that show, with their tucks. Looks that agree within a
// zone have the same piece, and share its draw.
#ifndef MU_RUNTIME_OUTFIT_REBUILD_ZONES_H
#define MU_RUNTIME_OUTFIT_REBUILD_ZONES_H

#include "runtime/outfit/rebuild_vertices.h"

#define MU_MAX_ZONES 16 // of one source mesh; a character takes an instance for each

// Triangles of a source mesh, with indices of that mesh's size.
typedef struct mu_zone {
    const void *indices;
    const mu_stored_triangle_range *ranges;
    uint32_t range_count;
} mu_zone;

typedef struct mu_zone_list {
    mu_zone zones[MU_MAX_ZONES];
    uint32_t count;
} mu_zone_list;

// May run on any thread. NULL if memory ran out.
const mu_zone_list *mu_source_zones(mu_vertex_store *store, const mu_wardrobe_asset *wardrobe,
                                    uint32_t source);

#endif
