// Resampling a whole image.
#ifndef MU_TOOLS_IMAGE_RESIZE_H
#define MU_TOOLS_IMAGE_RESIZE_H

#include "base/memory.h"
#include "tools/image/pixels.h"

// It decides how pixels are averaged.
typedef enum mu_pixel_meaning {
    MU_PIXELS_LINEAR,
    MU_PIXELS_NORMALS,          // the average has unit length
    MU_PIXELS_SRGB,             // in linear light
    MU_PIXELS_SRGB_WITH_OPACITY // and weighted by alpha, so that what is not seen does not bleed in
} mu_pixel_meaning;

// Each new pixel is the average of the area that it covers. It has no pixels if memory ran out.
mu_pixels mu_image_resize(mu_arena *arena, const mu_pixels *from, mu_pixel_meaning meaning, uint32_t width,
                          uint32_t height);

#endif
