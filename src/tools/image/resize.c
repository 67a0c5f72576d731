#include "tools/image/resize.h"

#include "base/math.h"
#include "tools/image/colour.h"

#define LEAST_OPACITY 0.001F // as a weight, so that a wholly clear area keeps its colour

typedef struct resizer {
    const mu_pixels *from;
    mu_pixel_meaning meaning;
    uint32_t width, height;
    float values[UINT8_MAX + 1]; // of each byte of red, green or blue
} resizer;

// How much of old pixel `old` lies in new pixel `at`, along a side that goes from `from` pixels to `to`.
static float overlap(uint32_t old, uint32_t from, uint32_t at, uint32_t to) {
    return (float)(MU_MIN((old + 1) * to, (at + 1) * from) - MU_MAX(old * to, at * from));
}

static void average(const resizer *work, uint32_t x, uint32_t y, float mean[4]) {
    const mu_pixels *from = work->from;
    float sums[4] = {0};
    float colour_weight = 0;
    for (uint32_t row = y * from->height / work->height; row * work->height < (y + 1) * from->height; row++) {
        float tall = overlap(row, from->height, y, work->height);
        for (uint32_t column = x * from->width / work->width; column * work->width < (x + 1) * from->width;
             column++) {
            const uint8_t *pixel = from->rgba + 4 * ((size_t)row * from->width + column);
            float area = tall * overlap(column, from->width, x, work->width);
            float alpha = (float)pixel[3] / UINT8_MAX;
            float weight =
                work->meaning == MU_PIXELS_SRGB_WITH_OPACITY ? area * (alpha + LEAST_OPACITY) : area;
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += weight * work->values[pixel[channel]];
            }
            sums[3] += area * alpha;
            colour_weight += weight;
        }
    }
    for (int channel = 0; channel < 3; channel++) {
        mean[channel] = sums[channel] / colour_weight;
    }
    mean[3] = sums[3] / ((float)from->width * (float)from->height);
}

static void write_pixel(mu_pixel_meaning meaning, float mean[4], uint8_t *pixel) {
    float length = sqrtf(mean[0] * mean[0] + mean[1] * mean[1] + mean[2] * mean[2] + MU_TINY);
    for (int channel = 0; channel < 3 && meaning != MU_PIXELS_LINEAR; channel++) {
        mean[channel] = meaning == MU_PIXELS_NORMALS ? 0.5F + 0.5F * mean[channel] / length
                                                     : mu_srgb_from_linear(mean[channel]);
    }
    for (int channel = 0; channel < 4; channel++) {
        pixel[channel] = (uint8_t)lroundf(mu_clamp(mean[channel], 0, 1) * UINT8_MAX);
    }
}

mu_pixels mu_image_resize(mu_arena *arena, const mu_pixels *from, mu_pixel_meaning meaning, uint32_t width,
                          uint32_t height) {
    resizer work = {from, meaning, width, .height = height};
    for (int i = 0; i <= UINT8_MAX; i++) {
        float level = (float)i / UINT8_MAX;
        work.values[i] = meaning == MU_PIXELS_LINEAR    ? level
                         : meaning == MU_PIXELS_NORMALS ? 2 * level - 1
                                                        : mu_linear_from_srgb(level);
    }
    mu_pixels to = {width, height, MU_NEW(arena, uint8_t, 4 * (size_t)width * height)};
    for (uint32_t y = 0; to.rgba && y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            float mean[4];
            average(&work, x, y, mean);
            write_pixel(meaning, mean, to.rgba + 4 * ((size_t)y * width + x));
        }
    }
    return to;
}
