#include "tools/measure/compare_kernel.h"

#include "tools/measure/shading_math.h"

static mu_picture_sums shift(const uint8_t *pixels, int32_t width, mu_pixel_box box) {
    mu_picture_sums sums = {0};
    for (int32_t y = box.top; y < box.bottom; y++) {
        mu_f8 row = mu_f8_zero();
        uint32_t coverage = 0;
        for (int32_t x = box.left; x < box.right; x++) {
            const uint8_t *pixel = pixels + ((size_t)y * width + x) * MU_PIXEL_BYTES;
            mu_f8 across = mu_f8_sub(mu_pixel_colours(pixel + MU_PIXEL_BYTES), mu_pixel_colours(pixel));
            mu_f8 down =
                mu_f8_sub(mu_pixel_colours(pixel + (size_t)width * MU_PIXEL_BYTES), mu_pixel_colours(pixel));
            row = mu_f8_madd(across, across, mu_f8_madd(down, down, row));
            coverage += pixel[3];
        }
        sums.squared_change += mu_f8_sum(row) / 2;
        sums.pixels += coverage / 255.0;
    }
    return sums;
}

static mu_picture_sums compare(const uint8_t *a, const uint8_t *b, int32_t width, mu_pixel_box box) {
    mu_picture_sums sums = {0};
    for (int32_t y = box.top; y < box.bottom; y++) {
        mu_f8 row = mu_f8_zero();
        for (int32_t x = box.left; x < box.right; x++) {
            size_t at = ((size_t)y * width + x) * MU_PIXEL_BYTES;
            mu_f8 first = mu_pixel_colours(a + at);
            mu_f8 second = mu_pixel_colours(b + at);
            mu_f8 change = mu_f8_abs(mu_f8_sub(first, second));
            row = mu_f8_madd(change, change, row);
            if (mu_f8_bits(mu_f8_less(mu_f8_splat(MU_STRAY_DIFFERENCE), change))) {
                mu_f8 outside = mu_stray_distance(a + at, b + at, width);
                sums.pixels += mu_f8_bits(mu_f8_less(mu_f8_splat(MU_STRAY_DIFFERENCE), outside)) != 0;
            }
        }
        sums.squared_change += mu_f8_sum(row);
    }
    return sums;
}

const mu_compare_kernel MU_KERNEL(mu_compare_kernels) = {shift, compare};
