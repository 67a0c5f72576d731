// One channel of a colour, from 0 to 1, between sRGB and linear light.
#ifndef MU_TOOLS_IMAGE_COLOUR_H
#define MU_TOOLS_IMAGE_COLOUR_H

#include <math.h>

static inline float mu_linear_from_srgb(float level) {
    return level <= 0.04045F ? level / 12.92F : powf((level + 0.055F) / 1.055F, 2.4F);
}

static inline float mu_srgb_from_linear(float level) {
    return level <= 0.0031308F ? level * 12.92F : 1.055F * powf(level, 1 / 2.4F) - 0.055F;
}

#endif
