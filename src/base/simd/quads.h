// What the follow kernel needs beyond base/simd/simd.h. It treats a vector as two quads of four floats:
// the low one belongs to vertex i of a block, and the high one to vertex i + 4.
#ifndef MU_BASE_SIMD_QUADS_H
#define MU_BASE_SIMD_QUADS_H

#include "base/simd/simd.h"

#ifdef MU_BUILDING_AVX2

MU_INLINE mu_f8 mu_quads_load(const char *low, const char *high) {
    __m256 first = _mm256_castps128_ps256(_mm_loadu_ps((const float *)low));
    return _mm256_insertf128_ps(first, _mm_loadu_ps((const float *)high), 1);
}

// Fills each quad of spread[i] with its own float i.
MU_INLINE void mu_quads_spread(mu_f8 quads, mu_f8 spread[4]) {
    spread[0] = _mm256_shuffle_ps(quads, quads, 0x00);
    spread[1] = _mm256_shuffle_ps(quads, quads, 0x55);
    spread[2] = _mm256_shuffle_ps(quads, quads, 0xAA);
    spread[3] = _mm256_shuffle_ps(quads, quads, 0xFF);
}

MU_INLINE void mu_quads_transpose(mu_f8 rows[4]) {
    __m256 low01 = _mm256_shuffle_ps(rows[0], rows[1], 0x44);
    __m256 high01 = _mm256_shuffle_ps(rows[0], rows[1], 0xEE);
    __m256 low23 = _mm256_shuffle_ps(rows[2], rows[3], 0x44);
    __m256 high23 = _mm256_shuffle_ps(rows[2], rows[3], 0xEE);
    rows[0] = _mm256_shuffle_ps(low01, low23, 0x88);
    rows[1] = _mm256_shuffle_ps(low01, low23, 0xDD);
    rows[2] = _mm256_shuffle_ps(high01, high23, 0x88);
    rows[3] = _mm256_shuffle_ps(high01, high23, 0xDD);
}

MU_INLINE mu_f8 mu_f8_from_uint8(const uint8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from)));
}

MU_INLINE mu_f8 mu_f8_from_int8(const int8_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from)));
}

MU_INLINE mu_f8 mu_f8_from_int16(const int16_t *from) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from)));
}

#else

MU_INLINE mu_f8 mu_quads_load(const char *low, const char *high) {
    return (mu_f8){mu_f4_load((const float *)low), mu_f4_load((const float *)high)};
}

MU_INLINE void mu_quads_spread(mu_f8 quads, mu_f8 spread[4]) {
    float values[MU_LANES];
    mu_f8_store(values, quads);
    for (int i = 0; i < 4; i++) {
        spread[i] = (mu_f8){mu_f4_splat(values[i]), mu_f4_splat(values[i + 4])};
    }
}

// Compilers turn these loops into the target's own shuffles and conversions.
MU_INLINE void mu_quads_transpose(mu_f8 rows[4]) {
    float before[4][MU_LANES];
    for (int row = 0; row < 4; row++) {
        mu_f8_store(before[row], rows[row]);
    }
    for (int row = 0; row < 4; row++) {
        float after[MU_LANES];
        for (int i = 0; i < 4; i++) {
            after[i] = before[i][row];
            after[i + 4] = before[i][row + 4];
        }
        rows[row] = mu_f8_load(after);
    }
}

#define MU_DEFINE_CONVERSION(name, type)                                                                     \
    MU_INLINE mu_f8 name(const type *from) {                                                                 \
        float values[MU_LANES];                                                                              \
        for (int i = 0; i < MU_LANES; i++) {                                                                 \
            values[i] = (float)from[i];                                                                      \
        }                                                                                                    \
        return mu_f8_load(values);                                                                           \
    }

MU_DEFINE_CONVERSION(mu_f8_from_uint8, uint8_t)
MU_DEFINE_CONVERSION(mu_f8_from_int8, int8_t)
MU_DEFINE_CONVERSION(mu_f8_from_int16, int16_t)

#endif

#endif
