// An image in memory.
#ifndef MU_TOOLS_IMAGE_PIXELS_H
#define MU_TOOLS_IMAGE_PIXELS_H

#include <stdint.h>

typedef struct mu_pixels {
    uint32_t width;
    uint32_t height;
    uint8_t *rgba; // rows from the top; NULL if there is no image
} mu_pixels;

#endif
