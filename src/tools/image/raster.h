// Rasterises triangles into a visibility buffer: the nearest triangle at each sample, to be shaded
// afterwards. There is no perspective. Threads draw separate bands of rows, or separate pictures.
#ifndef MU_TOOLS_IMAGE_RASTER_H
#define MU_TOOLS_IMAGE_RASTER_H

#include "base/cpu.h"
#include "tools/mesh/surface_point.h"

typedef enum mu_culling {
    MU_CULL_NONE,
    MU_CULL_BACK,
    MU_CULL_FRONT // for a mirrored mesh
} mu_culling;

typedef struct mu_raster_mesh {
    const mu_vec3 *positions; // in samples, with Y down and Z toward the eye
    const uint32_t *indices;
    uint32_t triangle_count;
    uint32_t first_id; // triangle t is drawn as first_id + t
    mu_culling culling;
    // False discards the sample; NULL keeps all. The point's triangle is the id.
    bool (*alpha_test)(const void *context, mu_surface_point point, int32_t x, int32_t y);
    const void *context;
} mu_raster_mesh;

// The rows of samples from `top` up to `bottom`, which is left out.
typedef struct mu_raster_band {
    float *depths;
    uint32_t *ids; // MU_NO_TRIANGLE: the background
    int32_t width; // from mu_raster_width()
    int32_t top;
    int32_t bottom;
} mu_raster_band;

// A triangle after set-up. The barycentric weights of its second and third corner are planes over the
// samples, measured from its first corner.
typedef struct mu_raster_triangle {
    float x, y;
    float u_x, u_y;
    float v_x, v_y;
    float area; // twice the samples covered; negative if it faces the eye
} mu_raster_triangle;

// False if the triangle covers nothing. `corners` points at its three indices.
static inline bool mu_raster_triangle_init(mu_raster_triangle *triangle, const mu_vec3 *positions,
                                           const uint32_t *corners) {
    mu_vec3 first = positions[corners[0]];
    mu_vec3 b = mu_sub(positions[corners[1]], first);
    mu_vec3 c = mu_sub(positions[corners[2]], first);
    float area = b.x * c.y - b.y * c.x;
    bool covers = fabsf(area) >= 1e-6F && fabsf(area) < INFINITY;
    float scale = covers ? 1 / area : 0;
    *triangle =
        (mu_raster_triangle){first.x, first.y, c.y * scale, -c.x * scale, -b.y * scale, b.x * scale, area};
    return covers;
}

// The point of the triangle's plane at the centre of a sample.
static inline mu_surface_point mu_raster_point(const mu_raster_triangle *triangle, uint32_t id, int32_t x,
                                               int32_t y) {
    float across = (float)x + 0.5F - triangle->x;
    float down = (float)y + 0.5F - triangle->y;
    return (mu_surface_point){id, triangle->u_x * across + triangle->u_y * down,
                              triangle->v_x * across + triangle->v_y * down};
}

// The least width that a band may have for so many samples: a whole number of vectors.
static inline int32_t mu_raster_width(int32_t samples) {
    return (samples + 7) & -8;
}

static inline void mu_raster_clear(const mu_raster_band *band) {
    size_t count = (size_t)band->width * (size_t)(band->bottom - band->top);
    for (size_t i = 0; i < count; i++) {
        band->depths[i] = -INFINITY;
        band->ids[i] = MU_NO_TRIANGLE;
    }
}

// Draws with a depth test.
typedef void mu_raster_function(const mu_raster_band *band, const mu_raster_mesh *mesh);

MU_DECLARE_KERNEL(mu_raster_function, mu_raster_draw);

#endif
