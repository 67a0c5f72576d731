// Pictures of posed surfaces, drawn with no GPU. They are the same at any thread count.
#ifndef MU_TOOLS_MEASURE_PICTURE_H
#define MU_TOOLS_MEASURE_PICTURE_H

#include "tools/image/codec.h"
#include "tools/measure/appearance.h"
#include "tools/model/posed_mesh.h"

typedef enum mu_draw_style {
    MU_SHADED,
    MU_WIREFRAME,
    MU_HEAT
} mu_draw_style;

// One surface in one pose, and how to draw it.
typedef struct mu_drawable {
    const mu_surface *surface;
    mu_vec3 *positions;
    mu_vec3 *normals;                 // NULL or zero: flat shading
    const mu_texture_cache *textures; // NULL: plain grey
    mu_draw_style style;
    const float *heat; // for MU_HEAT: per vertex, from 0 up to `heat_limit`
    float heat_limit;
} mu_drawable;

// Orthographic. At a yaw of zero it looks at a character that faces +Z; a positive pitch looks down.
typedef struct mu_camera {
    uint32_t width; // pixels
    uint32_t height;
    float yaw; // radians
    float pitch;
    mu_vec3 centre;
    float half_height; // metres
} mu_camera;

// The mesh, shaded, in whatever pose it has when it is drawn. `textures` may be NULL.
static inline mu_drawable mu_drawable_make(const mu_posed_mesh *mesh, const mu_texture_cache *textures) {
    return (mu_drawable){&mesh->surface, mesh->positions, mesh->normals, textures, .style = MU_SHADED};
}

// Sets the camera's centre and half height so that the drawables just fit.
void mu_camera_frame(mu_camera *camera, const mu_drawable *drawables, size_t count);

// Writes where positions lie in the picture, as the rasteriser takes them.
void mu_camera_project(const mu_camera *camera, float samples_per_pixel, const mu_vec3 *positions,
                       size_t count, mu_vec3 *points);

// Draws them together, anti-aliased, on an opaque background.
bool mu_picture_draw(muster_job *job, mu_arena *arena, const mu_camera *camera, const mu_drawable *drawables,
                     size_t count, mu_pixels *pixels);

// The heat map's sRGB colour, from 0 to 1, at a fraction of the limit.
mu_vec3 mu_heat_colour(float fraction);

#endif
