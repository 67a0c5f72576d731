// Texture lookup, as a GPU does it without mip maps.
#ifndef MU_TOOLS_IMAGE_SAMPLER_H
#define MU_TOOLS_IMAGE_SAMPLER_H

#include "tools/image/pixels.h"

#include <stdbool.h>

typedef enum mu_texture_wrap {
    MU_TEXTURE_REPEAT,
    MU_TEXTURE_CLAMP,
    MU_TEXTURE_MIRROR
} mu_texture_wrap;

typedef struct mu_texture_sampler {
    mu_pixels pixels;        // must have some
    mu_texture_wrap wrap[2]; // across, then down
    bool nearest;            // otherwise bilinear
    const float *decode;     // 256 values, from mu_decode_table(); alpha is always linear
} mu_texture_sampler;

// Writes the linear value of each byte of a colour channel.
void mu_decode_table(bool srgb, float table[256]);

// Adds `weight` times the linear RGBA at a position in texels, where the first texel's centre is at
// (0.5, 0.5).
void mu_texture_accumulate(const mu_texture_sampler *sampler, double x, double y, float weight, float sum[4]);

#endif
