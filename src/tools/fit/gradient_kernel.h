// The gradient of one picture's squared difference from its reference, by the vertices and the texels.
#ifndef MU_TOOLS_FIT_GRADIENT_KERNEL_H
#define MU_TOOLS_FIT_GRADIENT_KERNEL_H

#include "tools/measure/renderer.h"

// In the view's axes, with positions in samples.
typedef struct mu_view_gradient {
    mu_vec3 position;
    mu_vec3 normal;
} mu_view_gradient;

typedef struct mu_gradient_pass {
    mu_renderer *renderer;      // has rasterised the level
    const uint32_t *points;     // per vertex: the same for those that are welded
    const uint8_t *reference;   // the source's pixels
    float *samples;             // scratch: RGBA for each of the viewport's
    uint8_t *pixels;            // scratch: the level's
    float *residuals;           // scratch: RGBA for each pixel
    mu_view_gradient *vertices; // added to
    float *texels; // NULL, or added to: laid out as the one mip level that the level is drawn with
} mu_gradient_pass;

typedef void mu_gradient_function(const mu_gradient_pass *pass);

MU_DECLARE_KERNEL(mu_gradient_function, mu_find_gradient);

#endif
