// The Delaunay triangulation of a few points in a plane. It takes time in the fourth power of their number.
#ifndef MU_TOOLS_MESH_DELAUNAY_H
#define MU_TOOLS_MESH_DELAUNAY_H

#include <stdint.h>

// `positions` has two floats per point, over an extent of about one, with no two the same. `corners` has room
// for three per triangle, of which there are fewer than twice the points. They run counter-clockwise. Returns
// their number, which is zero for points on one line.
uint32_t mu_delaunay(const float *positions, uint32_t count, uint32_t *corners);

#endif
