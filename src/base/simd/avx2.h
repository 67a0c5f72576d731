// The vector layer on AVX2 with FMA. Include base/simd/simd.h, not this file.
#ifndef MU_BASE_SIMD_AVX2_H
#define MU_BASE_SIMD_AVX2_H

#include <immintrin.h>

#define MU_SIMD_NAME "avx2"

typedef __m256 mu_f8;

MU_INLINE mu_f8 mu_f8_splat(float value) {
    return _mm256_set1_ps(value);
}

MU_INLINE mu_f8 mu_f8_load(const float *from) {
    return _mm256_loadu_ps(from);
}

MU_INLINE void mu_f8_store(float *to, mu_f8 a) {
    _mm256_storeu_ps(to, a);
}

MU_INLINE mu_f8 mu_f8_add(mu_f8 a, mu_f8 b) {
    return _mm256_add_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_sub(mu_f8 a, mu_f8 b) {
    return _mm256_sub_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_mul(mu_f8 a, mu_f8 b) {
    return _mm256_mul_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_div(mu_f8 a, mu_f8 b) {
    return _mm256_div_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_min(mu_f8 a, mu_f8 b) {
    return _mm256_min_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_max(mu_f8 a, mu_f8 b) {
    return _mm256_max_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_and(mu_f8 a, mu_f8 b) {
    return _mm256_and_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_or(mu_f8 a, mu_f8 b) {
    return _mm256_or_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_xor(mu_f8 a, mu_f8 b) {
    return _mm256_xor_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_andnot(mu_f8 a, mu_f8 b) {
    return _mm256_andnot_ps(a, b);
}

MU_INLINE mu_f8 mu_f8_sqrt(mu_f8 a) {
    return _mm256_sqrt_ps(a);
}

MU_INLINE mu_f8 mu_f8_madd(mu_f8 a, mu_f8 b, mu_f8 c) {
    return _mm256_fmadd_ps(a, b, c);
}

MU_INLINE mu_f8 mu_f8_nmadd(mu_f8 a, mu_f8 b, mu_f8 c) {
    return _mm256_fnmadd_ps(a, b, c);
}

MU_INLINE mu_f8 mu_f8_less(mu_f8 a, mu_f8 b) {
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

MU_INLINE mu_f8 mu_f8_less_equal(mu_f8 a, mu_f8 b) {
    return _mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

MU_INLINE mu_f8 mu_f8_select(mu_f8 mask, mu_f8 a, mu_f8 b) {
    return _mm256_blendv_ps(b, a, mask);
}

MU_INLINE uint32_t mu_f8_bits(mu_f8 mask) {
    return (uint32_t)_mm256_movemask_ps(mask);
}

MU_INLINE float mu_f8_sum(mu_f8 a) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
}

MU_INLINE float mu_f8_least(mu_f8 a) {
    __m128 four = _mm_min_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    __m128 two = _mm_min_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_min_ss(two, _mm_movehdup_ps(two)));
}

MU_INLINE mu_f8 mu_quads_load(const void *low, const void *high) {
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)), _mm_loadu_ps(high), 1);
}

MU_INLINE void mu_quads_spread(mu_f8 quads, mu_f8 spread[4]) {
    spread[0] = _mm256_shuffle_ps(quads, quads, 0x00);
    spread[1] = _mm256_shuffle_ps(quads, quads, 0x55);
    spread[2] = _mm256_shuffle_ps(quads, quads, 0xAA);
    spread[3] = _mm256_shuffle_ps(quads, quads, 0xFF);
}

MU_INLINE void mu_quads_transpose(mu_f8 *a, mu_f8 *b, mu_f8 *c, mu_f8 *d) {
    __m256 ab_low = _mm256_unpacklo_ps(*a, *b);
    __m256 ab_high = _mm256_unpackhi_ps(*a, *b);
    __m256 cd_low = _mm256_unpacklo_ps(*c, *d);
    __m256 cd_high = _mm256_unpackhi_ps(*c, *d);
    *a = _mm256_shuffle_ps(ab_low, cd_low, 0x44);
    *b = _mm256_shuffle_ps(ab_low, cd_low, 0xEE);
    *c = _mm256_shuffle_ps(ab_high, cd_high, 0x44);
    *d = _mm256_shuffle_ps(ab_high, cd_high, 0xEE);
}

MU_INLINE __m256i mu_quads_load_int16(const int16_t *low, const int16_t *high) {
    __m256i halves = _mm256_castsi128_si256(_mm_loadu_si128((const void *)low));
    return _mm256_inserti128_si256(halves, _mm_loadu_si128((const void *)high), 1);
}

typedef __m256i mu_mix_weights;

MU_INLINE mu_mix_weights mu_mix_weights_load(const int16_t *low, const int16_t *high) {
    return mu_quads_load_int16(low, high);
}

MU_INLINE mu_mix_weights mu_mix_weights_load_both(const int16_t *both) {
    return _mm256_loadu_si256((const void *)both);
}

MU_INLINE mu_f8 mu_quads_mix_int16(const int16_t *low_before, const int16_t *low_after,
                                   const int16_t *high_before, const int16_t *high_after,
                                   mu_mix_weights weights) {
    __m256i pairs = _mm256_unpacklo_epi16(mu_quads_load_int16(low_before, high_before),
                                          mu_quads_load_int16(low_after, high_after));
    return _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, weights));
}

MU_INLINE void mu_quads_stream(float *to, const float *first, const float *second) {
    _mm256_stream_ps(to, mu_quads_load(first, second));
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

MU_INLINE void mu_finish_streaming(void) {
    _mm_sfence();
}

#endif
