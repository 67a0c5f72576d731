// The steps of shading that the renderer's kernel shares with the one that differentiates it.
#ifndef MU_TOOLS_MEASURE_SHADING_MATH_H
#define MU_TOOLS_MEASURE_SHADING_MATH_H

#include "tools/measure/renderer.h"

// A blend of the square and the fourth root is within 1% of a gamma of 2.2, and needs no powf().
#define MU_SQUARE_ROOT_SHARE 0.87F

MU_INLINE mu_f8 mu_varyings_load(const mu_varyings *varyings) {
    return mu_f8_load(&varyings->normal.x);
}

MU_INLINE mu_varyings mu_varyings_at(const mu_shaded_triangle *triangle, int32_t x, int32_t y) {
    mu_f8 in_row = mu_f8_madd(mu_varyings_load(&triangle->down), mu_f8_splat((float)y + 0.5F - triangle->y),
                              mu_varyings_load(&triangle->first));
    mu_f8 values =
        mu_f8_madd(mu_varyings_load(&triangle->across), mu_f8_splat((float)x + 0.5F - triangle->x), in_row);
    mu_varyings result;
    memcpy(&result, &values, sizeof result);
    return result;
}

// The first sample from `x` on that has another id, or `end`.
MU_INLINE int32_t mu_run_end(const uint32_t *ids, int32_t x, int32_t end) {
    uint32_t id = ids[x];
    while (id == MU_NO_TRIANGLE && x + MU_LANES <= end &&
           (ids[x] & ids[x + 1] & ids[x + 2] & ids[x + 3] & ids[x + 4] & ids[x + 5] & ids[x + 6] &
            ids[x + 7]) == MU_NO_TRIANGLE) {
        x += MU_LANES;
    }
    while (x < end && ids[x] == id) {
        x++;
    }
    return x;
}

// A pixel's mean RGB and coverage, in both quads. `rgba` is its first sample.
MU_INLINE mu_f8 mu_pixel_mean(const float *rgba, int32_t samples, int32_t row_width) {
    mu_f8 sum = mu_f8_zero();
    for (int32_t y = 0; y < samples; y++) {
        for (int32_t x = 0; x < samples; x += 2) {
            sum = mu_f8_add(sum, mu_f8_load(rgba + 4 * ((size_t)y * row_width + x)));
        }
    }
    float halves[MU_LANES];
    mu_f8_store(halves, sum);
    sum = mu_f8_add(sum, mu_quads_load(halves + 4, halves));
    return mu_f8_mul(sum, mu_f8_splat(1 / (float)(samples * samples)));
}

MU_INLINE mu_f8 mu_grounds(void) {
    static const float grounds[MU_LANES] = {MU_DARK_GROUND,  MU_DARK_GROUND,  MU_DARK_GROUND,  0,
                                            MU_LIGHT_GROUND, MU_LIGHT_GROUND, MU_LIGHT_GROUND, 0};
    return mu_f8_load(grounds);
}

// Linear light, from 0 to 1.
MU_INLINE mu_f8 mu_over_grounds(mu_f8 mean) {
    mu_f8 spread[4];
    mu_quads_spread(mean, spread);
    mu_f8 light = mu_f8_madd(mu_grounds(), mu_f8_sub(mu_f8_splat(1), spread[3]), mean);
    return mu_f8_min(mu_f8_max(light, mu_f8_zero()), mu_f8_splat(1));
}

MU_INLINE mu_f8 mu_gamma_encode(mu_f8 light) {
    mu_f8 root = mu_f8_sqrt(light);
    return mu_f8_madd(root, mu_f8_splat(MU_SQUARE_ROOT_SHARE),
                      mu_f8_mul(mu_f8_sqrt(root), mu_f8_splat(1 - MU_SQUARE_ROOT_SHARE)));
}

// An encoded pixel's colours from 0 to 1, and zero in place of its coverage.
MU_INLINE mu_f8 mu_pixel_colours(const uint8_t *pixel) {
    static const float scales[MU_LANES] = {1.0F / 255, 1.0F / 255, 1.0F / 255, 0,
                                           1.0F / 255, 1.0F / 255, 1.0F / 255, 0};
    return mu_f8_mul(mu_f8_from_uint8(pixel), mu_f8_load(scales));
}

// How far a pixel's colours lie outside the range of the nine nearest in another picture.
MU_INLINE mu_f8 mu_outside_range(const uint8_t *pixel, const uint8_t *other, int32_t width) {
    mu_f8 least = mu_f8_splat(1);
    mu_f8 most = mu_f8_zero();
    for (ptrdiff_t i = 0; i < 9; i++) {
        mu_f8 nearby = mu_pixel_colours(other + ((i / 3 - 1) * width + i % 3 - 1) * MU_PIXEL_BYTES);
        least = mu_f8_min(least, nearby);
        most = mu_f8_max(most, nearby);
    }
    return mu_f8_max(mu_f8_sub(least, mu_pixel_colours(pixel)), mu_f8_sub(mu_pixel_colours(pixel), most));
}

// The larger of that both ways, for one pixel of two pictures.
MU_INLINE mu_f8 mu_stray_distance(const uint8_t *a, const uint8_t *b, int32_t width) {
    return mu_f8_max(mu_outside_range(a, b, width), mu_outside_range(b, a, width));
}

#endif
