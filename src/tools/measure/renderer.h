// Draws a level as the picture meter sees it: orthographic and supersampled, with base colour, alpha,
// emission, vertex normals and one diffuse light. A renderer serves one thread.
#ifndef MU_TOOLS_MEASURE_RENDERER_H
#define MU_TOOLS_MEASURE_RENDERER_H

#include "tools/image/raster.h"
#include "tools/measure/appearance.h"
#include "tools/model/posed_mesh.h"

#define MU_AMBIENT_LIGHT 0.25F
#define MU_DIRECT_LIGHT 0.75F

// A pixel of a picture is gamma-encoded RGB and coverage over a dark ground, then the same over a light one,
// so that no colour of figure hides its own outline.
#define MU_PIXEL_BYTES 8
#define MU_DARK_GROUND 0.05F
#define MU_LIGHT_GROUND 0.5F

typedef struct mu_viewport {
    mu_matrix to_samples; // from the world
    mu_vec3 light;
    int32_t width; // pixels
    int32_t height;
    uint32_t group;  // the parts of no other are drawn
    int32_t samples; // across a pixel; even
} mu_viewport;

// What is interpolated across a triangle: one vector.
typedef struct mu_varyings {
    mu_vec3 normal; // in the view's axes
    float uv[2];
    float rgb[3];
} mu_varyings;

// A triangle's varyings as planes over the samples, and its texture.
typedef struct mu_shaded_triangle {
    mu_varyings first, across, down;
    float x, y; // of its first corner
    const mu_mip_map *map;
    const mu_mip *mip;
    uint32_t drawing; // the renderer's, when the rest was set
    bool emits;
} mu_shaded_triangle;

typedef struct mu_renderer mu_renderer;

typedef struct mu_shading_kernel {
    // Writes a row of samples as linear RGB and coverage.
    void (*shade_row)(mu_renderer *renderer, int32_t y, float *rgba);

    // Averages a pixel row's rows of samples, which follow each other, into encoded pixels.
    void (*resolve_row)(const mu_renderer *renderer, const float *rgba, uint8_t *pixels);
} mu_shading_kernel;

MU_DECLARE_KERNEL(const mu_shading_kernel, mu_shading_kernels);

struct mu_renderer {
    const mu_appearance *appearance;
    mu_raster_function *rasterise;
    const mu_shading_kernel *kernel;
    mu_viewport viewport;
    uint32_t drawing;              // counts them
    mu_vec3 *points;               // per vertex, in samples
    mu_varyings *varyings;         // per vertex
    mu_shaded_triangle *triangles; // set when first seen in a drawing
    mu_raster_band band;           // the whole viewport
    float *rows;                   // of samples, for one row of pixels
};

// The samples of a viewport, with the rows' padding.
static inline size_t mu_viewport_samples(const mu_viewport *viewport) {
    return (size_t)mu_raster_width(viewport->width * viewport->samples) * viewport->height *
           viewport->samples;
}

// Sets `to_samples`, once `samples` is set: a point goes to `scale` times its place in `axes` plus `offset`,
// in pixels.
void mu_viewport_aim(mu_viewport *viewport, const mu_matrix *axes, float scale, mu_vec3 offset);

// `count` renderers that can draw any of the viewports. NULL if memory ran out.
mu_renderer *mu_renderers_create(const muster_job *job, mu_arena *arena, const mu_appearance *appearance,
                                 const mu_viewport *viewports, uint32_t viewport_count, uint32_t count);

// Sets `points` and the normals from a posed mesh, and rasterises.
void mu_renderer_draw(mu_renderer *renderer, const mu_viewport *viewport, const mu_posed_mesh *mesh);

// Rasterises the `points` that the caller has set. `palette` tells which rigid parts are mirrored.
void mu_renderer_rasterise(mu_renderer *renderer, const mu_viewport *viewport, const mu_matrix *palette);

// Shades what was rasterised, into MU_PIXEL_BYTES for each pixel.
void mu_renderer_resolve(mu_renderer *renderer, uint8_t *pixels);

#endif
