// Cutting a polygon into triangles.
#ifndef MU_TOOLS_MESH_TRIANGULATE_H
#define MU_TOOLS_MESH_TRIANGULATE_H

#include "base/math.h"

#define MU_MAX_CONCAVE_CORNERS 256

// Writes `count - 2` triangles of `corners`, which index `positions`, in the winding of the polygon.
// False if the polygon is concave and too large, and became a fan all the same.
bool mu_triangulate(const mu_vec3 *positions, const uint32_t *corners, size_t count, uint32_t *triangles);

#endif
