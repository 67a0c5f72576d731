// Pictures of posed surfaces, drawn with no GPU. They are the same at any thread count.
#ifndef MU_TOOLS_MEASURE_PICTURE_H
#define MU_TOOLS_MEASURE_PICTURE_H

#include "tools/measure/paint.h"
#include "tools/model/surface.h"

typedef enum mu_style {
    MU_SHADED,
    MU_WIREFRAME,
    MU_HEAT
} mu_style;

// One surface in one pose, and how to draw it.
typedef struct mu_figure {
    const mu_surface *surface;
    mu_vec3 *positions;
    mu_vec3 *normals;      // NULL or zero: flat shading
    const mu_paint *paint; // NULL: plain grey
    mu_style style;
    const float *heat; // for MU_HEAT: a value a vertex, from 0 up to `heat_limit`
    float heat_limit;
} mu_figure;

// Orthographic. At a yaw of zero it looks at a character that faces +Z; a positive pitch looks down.
typedef struct mu_camera {
    uint32_t width; // pixels
    uint32_t height;
    float yaw; // radians
    float pitch;
    mu_vec3 centre;
    float half_height; // metres
} mu_camera;

// A shaded figure of the surface at a moment. `paint` may be NULL.
bool mu_figure_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_surface *surface,
                    mu_moment moment, const mu_paint *paint, mu_figure *figure);

// Sets the camera's centre and half height so that the figures just fit.
void mu_camera_frame(mu_camera *camera, const mu_figure *figures, size_t count);

// Draws the figures together, anti-aliased, on an opaque background.
bool mu_picture_draw(muster_job *job, mu_arena *arena, const mu_camera *camera, const mu_figure *figures,
                     size_t count, mu_pixels *pixels);

// The heat map's sRGB colour, from 0 to 1, at a fraction of the limit.
mu_vec3 mu_heat_colour(float fraction);

#endif
