// Indexing a mesh that its file gives corner by corner.
#ifndef MU_TOOLS_IO_COMMON_CORNERS_H
#define MU_TOOLS_IO_COMMON_CORNERS_H

#include "base/memory.h"

// Makes one vertex of all corners that are equal byte for byte. `corners` holds `count` of `size` bytes
// each, and then starts with the vertices in the order of their first use. Writes each corner's vertex to
// `indices`, and returns the number of vertices. If memory runs out, `scratch` has failed.
uint32_t mu_weld_corners(mu_arena *scratch, void *corners, uint32_t count, size_t size, uint32_t *indices);

#endif
