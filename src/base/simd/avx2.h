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

#endif
