// Storing eight vectors one after another, as x y z x y z and so on.
#ifndef MU_BASE_SIMD_INTERLEAVE_H
#define MU_BASE_SIMD_INTERLEAVE_H

#include "base/simd/simd.h"

#ifdef MU_BUILDING_AVX2

// The comments name the low half of each vector; the high half holds vertices 4 to 7 alike.
MU_INLINE void mu_interleave3(float *to, mu_v8 a) {
    __m256 xy = _mm256_shuffle_ps(a.x, a.y, _MM_SHUFFLE(2, 0, 2, 0));   // x0 x2 y0 y2
    __m256 yz = _mm256_shuffle_ps(a.y, a.z, _MM_SHUFFLE(3, 1, 3, 1));   // y1 y3 z1 z3
    __m256 zx = _mm256_shuffle_ps(a.z, a.x, _MM_SHUFFLE(3, 1, 2, 0));   // z0 z2 x1 x3
    __m256 first = _mm256_shuffle_ps(xy, zx, _MM_SHUFFLE(2, 0, 2, 0));  // x0 y0 z0 x1
    __m256 second = _mm256_shuffle_ps(yz, xy, _MM_SHUFFLE(3, 1, 2, 0)); // y1 z1 x2 y2
    __m256 third = _mm256_shuffle_ps(zx, yz, _MM_SHUFFLE(3, 1, 3, 1));  // z2 x3 y3 z3
    _mm256_storeu_ps(to, _mm256_permute2f128_ps(first, second, 0x20));
    _mm256_storeu_ps(to + 8, _mm256_blend_ps(third, first, 0xF0));
    _mm256_storeu_ps(to + 16, _mm256_permute2f128_ps(second, third, 0x31));
}

MU_INLINE void mu_interleave4(float *to, mu_v8 a, mu_f8 w) {
    mu_quads_transpose(&a.x, &a.y, &a.z, &w);
    _mm256_storeu_ps(to, _mm256_permute2f128_ps(a.x, a.y, 0x20));
    _mm256_storeu_ps(to + 8, _mm256_permute2f128_ps(a.z, w, 0x20));
    _mm256_storeu_ps(to + 16, _mm256_permute2f128_ps(a.x, a.y, 0x31));
    _mm256_storeu_ps(to + 24, _mm256_permute2f128_ps(a.z, w, 0x31));
}

#else

// Compilers turn these loops into the target's own shuffles or interleaving stores.
MU_INLINE void mu_interleave3(float *to, mu_v8 a) {
    float rows[3 * MU_LANES];
    mu_v8_store(rows, a);
    for (int lane = 0; lane < MU_LANES; lane++) {
        for (int axis = 0; axis < 3; axis++) {
            to[3 * lane + axis] = rows[axis * MU_LANES + lane];
        }
    }
}

MU_INLINE void mu_interleave4(float *to, mu_v8 a, mu_f8 w) {
    float rows[4 * MU_LANES];
    mu_v8_store(rows, a);
    mu_f8_store(rows + 3 * MU_LANES, w);
    for (int lane = 0; lane < MU_LANES; lane++) {
        for (int axis = 0; axis < 4; axis++) {
            to[4 * lane + axis] = rows[axis * MU_LANES + lane];
        }
    }
}

#endif

#endif
