// Rasterises triangles into a visibility buffer: the nearest triangle at each sample, to be shaded
// afterwards. There is no perspective and no culling. Threads draw separate bands of rows.
#ifndef MU_TOOLS_IMAGE_RASTER_H
#define MU_TOOLS_IMAGE_RASTER_H

#include "tools/mesh/surface_point.h"

typedef struct mu_raster_mesh {
    const mu_vec3 *positions; // in samples, with Y down and Z toward the eye
    const uint32_t *indices;
    uint32_t triangle_count;
    bool (*alpha_test)(const void *context, mu_surface_point point); // false discards; NULL keeps all
    const void *context;
} mu_raster_mesh;

typedef struct mu_fragment {
    const mu_raster_mesh *mesh; // NULL: the background
    uint32_t triangle;
    float depth;
} mu_fragment;

// The rows of samples from `top` up to `bottom`, which is left out. Zero the fragments to clear it.
typedef struct mu_raster_band {
    mu_fragment *fragments;
    int32_t width;
    int32_t top;
    int32_t bottom;
} mu_raster_band;

// A triangle after set-up. Corner i's barycentric weight at (x, y) is the dot product of planes[i]
// with (x - corners[0].x, y - corners[0].y, 1).
typedef struct mu_raster_triangle {
    uint32_t index;
    mu_vec3 corners[3];
    mu_vec3 planes[3];
    bool front_facing;
} mu_raster_triangle;

// False if the triangle covers nothing.
bool mu_raster_triangle_init(mu_raster_triangle *triangle, const mu_raster_mesh *mesh, uint32_t index);

// The point of the triangle's plane at the centre of a sample.
static inline mu_surface_point mu_raster_point(const mu_raster_triangle *triangle, int32_t x, int32_t y) {
    mu_vec3 origin = triangle->corners[0];
    mu_vec3 at = mu_v3((float)x + 0.5F - origin.x, (float)y + 0.5F - origin.y, 1);
    return (mu_surface_point){triangle->index, mu_dot(triangle->planes[1], at),
                              mu_dot(triangle->planes[2], at)};
}

// Draws with a depth test. The fragments point at `mesh`, which must outlive them.
void mu_raster_draw(const mu_raster_band *band, const mu_raster_mesh *mesh);

#endif
