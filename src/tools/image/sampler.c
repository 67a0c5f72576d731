#include "tools/image/sampler.h"

#include "tools/image/colour.h"

#include <stddef.h>

#define FARTHEST_TEXEL 1e15 // keeps a wild texture coordinate within an integer's range

void mu_decode_table(bool srgb, float table[256]) {
    for (int i = 0; i < 256; i++) {
        table[i] = srgb ? mu_linear_from_srgb((float)i / 255) : (float)i / 255;
    }
}

static size_t wrap_texel(int64_t texel, int64_t side, mu_texture_wrap wrap) {
    if (texel >= 0 && texel < side) {
        return (size_t)texel;
    }
    if (wrap == MU_TEXTURE_CLAMP) {
        return texel < 0 ? 0 : (size_t)side - 1;
    }
    int64_t period = wrap == MU_TEXTURE_MIRROR ? 2 * side : side;
    int64_t inside = (texel % period + period) % period;
    return (size_t)(inside < side ? inside : period - 1 - inside);
}

// The two texels around a position on one axis.
typedef struct texel_pair {
    size_t texels[2];
    float weights[2];
} texel_pair;

static texel_pair find_pair(double position, uint32_t side, mu_texture_wrap wrap, bool nearest) {
    double centred = fabs(position) < FARTHEST_TEXEL ? position - 0.5 : 0;
    double below = floor(centred);
    float second = nearest ? (float)(centred - below >= 0.5) : (float)(centred - below);
    return (texel_pair){{wrap_texel((int64_t)below, side, wrap), wrap_texel((int64_t)below + 1, side, wrap)},
                        {1 - second, second}};
}

void mu_texture_accumulate(const mu_texture_sampler *sampler, double x, double y, float weight,
                           float sum[4]) {
    const mu_pixels *pixels = &sampler->pixels;
    texel_pair across = find_pair(x, pixels->width, sampler->wrap[0], sampler->nearest);
    texel_pair down = find_pair(y, pixels->height, sampler->wrap[1], sampler->nearest);
    for (int corner = 0; corner < 4; corner++) {
        float texel_weight = weight * across.weights[corner % 2] * down.weights[corner / 2];
        if (texel_weight == 0) {
            continue;
        }
        const uint8_t *texel =
            pixels->rgba + 4 * (down.texels[corner / 2] * pixels->width + across.texels[corner % 2]);
        for (int channel = 0; channel < 3; channel++) {
            sum[channel] += texel_weight * sampler->decode[texel[channel]];
        }
        sum[3] += texel_weight * ((float)texel[3] / 255);
    }
}
