// Lays a mesh out in a small texture of its own. Charts are planar projections, each in a cell with a gutter.
#ifndef MU_TOOLS_MESH_UV_LAYOUT_H
#define MU_TOOLS_MESH_UV_LAYOUT_H

#include "base/memory.h"
#include "tools/mesh/surface_point.h"

// Cells start at multiples of 4 texels and keep 2 free all round. So a bilinear lookup in any of the first
// three mip levels reads its own cell alone.
#define MU_CELL_ALIGNMENT 4
#define MU_CELL_GUTTER 2

typedef struct mu_uv_cell {
    uint32_t left, top, width, height; // in texels
    const uint32_t *triangles;         // of its chart
    uint32_t triangle_count;
} mu_uv_cell;

typedef struct mu_uv_layout {
    uint32_t width; // powers of two
    uint32_t height;
    float *uvs; // two per corner, from 0 to 1; corners of one vertex in one chart have the same bits
    mu_uv_cell *cells;
    uint32_t cell_count;
} mu_uv_layout;

typedef struct mu_uv_input {
    const mu_vec3 *positions;
    uint32_t vertex_count;
    const uint32_t *indices; // welded
    uint32_t triangle_count;
    const float *magnifications; // per triangle: its texels are this much finer; a chart has one value
    float density;               // the fewest texels per unit of length
    uint32_t largest_side;       // exceeded only if the cells need it
} mu_uv_input;

// The texture is the smallest that has the density, and is then filled. False if memory ran out.
bool mu_uv_layout_build(mu_arena *arena, const mu_uv_input *input, mu_uv_layout *layout);

#endif
