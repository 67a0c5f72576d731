// One channel of a colour, from 0 to 1, between sRGB and linear light.
#ifndef MU_TOOLS_IMAGE_COLOUR_H
#define MU_TOOLS_IMAGE_COLOUR_H

#include "base/math.h"

static inline float mu_linear_from_srgb(float level) {
    return level <= 0.04045F ? level / 12.92F : powf((level + 0.055F) / 1.055F, 2.4F);
}

static inline float mu_srgb_from_linear(float level) {
    return level <= 0.0031308F ? level * 12.92F : 1.055F * powf(level, 1 / 2.4F) - 0.055F;
}

static inline uint8_t mu_byte_from_level(float level) {
    return (uint8_t)lrintf(UINT8_MAX * mu_clamp(level, 0, 1));
}

#endif
