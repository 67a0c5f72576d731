// How much two pictures differ, summed over a rectangle of their pixels.
#ifndef MU_TOOLS_MEASURE_COMPARE_KERNEL_H
#define MU_TOOLS_MEASURE_COMPARE_KERNEL_H

#include "base/cpu.h"

#include <stdint.h>

#define MU_STRAY_DIFFERENCE 0.12F // of the encoded range

// `right` and `bottom` are left out. It keeps a pixel away from the picture's sides.
typedef struct mu_pixel_box {
    int32_t left, top, right, bottom;
} mu_pixel_box;

typedef struct mu_picture_sums {
    double squared_change; // over all six colour channels
    double pixels;         // stray or covered
} mu_picture_sums;

typedef struct mu_compare_kernel {
    // The change from moving a picture by one pixel, as the mean of across and down, and the pixels covered.
    mu_picture_sums (*shift)(const uint8_t *pixels, int32_t width, mu_pixel_box box);

    // The change between two pictures, and the stray pixels: those whose colour in either picture is
    // MU_STRAY_DIFFERENCE outside the range of the nine nearest in the other.
    mu_picture_sums (*compare)(const uint8_t *a, const uint8_t *b, int32_t width, mu_pixel_box box);
} mu_compare_kernel;

MU_DECLARE_KERNEL(const mu_compare_kernel, mu_compare_kernels);

#endif
