// Four floats per vector on SSE2: one half of portable.h.
#ifndef MU_BASE_SIMD_SSE2_H
#define MU_BASE_SIMD_SSE2_H

#include <emmintrin.h>

#define MU_SIMD_NAME "sse2"

typedef __m128 mu_f4;

MU_INLINE mu_f4 mu_f4_splat(float value) {
    return _mm_set1_ps(value);
}

MU_INLINE mu_f4 mu_f4_load(const float *from) {
    return _mm_loadu_ps(from);
}

MU_INLINE void mu_f4_store(float *to, mu_f4 a) {
    _mm_storeu_ps(to, a);
}

MU_INLINE mu_f4 mu_f4_add(mu_f4 a, mu_f4 b) {
    return _mm_add_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_sub(mu_f4 a, mu_f4 b) {
    return _mm_sub_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_mul(mu_f4 a, mu_f4 b) {
    return _mm_mul_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_div(mu_f4 a, mu_f4 b) {
    return _mm_div_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_min(mu_f4 a, mu_f4 b) {
    return _mm_min_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_max(mu_f4 a, mu_f4 b) {
    return _mm_max_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_and(mu_f4 a, mu_f4 b) {
    return _mm_and_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_or(mu_f4 a, mu_f4 b) {
    return _mm_or_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_xor(mu_f4 a, mu_f4 b) {
    return _mm_xor_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_andnot(mu_f4 a, mu_f4 b) {
    return _mm_andnot_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_less(mu_f4 a, mu_f4 b) {
    return _mm_cmplt_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_less_equal(mu_f4 a, mu_f4 b) {
    return _mm_cmple_ps(a, b);
}

MU_INLINE mu_f4 mu_f4_sqrt(mu_f4 a) {
    return _mm_sqrt_ps(a);
}

MU_INLINE uint32_t mu_f4_bits(mu_f4 mask) {
    return (uint32_t)_mm_movemask_ps(mask);
}

MU_INLINE mu_f4 mu_f4_mix_int16(const int16_t *before, const int16_t *after, const int16_t *weights) {
    __m128i pairs =
        _mm_unpacklo_epi16(_mm_loadl_epi64((const void *)before), _mm_loadl_epi64((const void *)after));
    return _mm_cvtepi32_ps(_mm_madd_epi16(pairs, _mm_loadu_si128((const void *)weights)));
}

MU_INLINE void mu_f4_transpose(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    _MM_TRANSPOSE4_PS(*a, *b, *c, *d);
}

MU_INLINE void mu_f4_stream(float *to, mu_f4 a) {
    _mm_stream_ps(to, a);
}

// Built in registers: a vector load of four separate stores would stall.
MU_INLINE mu_f4 mu_f4_set(float a, float b, float c, float d) {
    return _mm_setr_ps(a, b, c, d);
}

MU_INLINE void mu_stream_words(void *to, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    _mm_stream_si128(to, _mm_setr_epi32((int)a, (int)b, (int)c, (int)d));
}

MU_INLINE void mu_finish_streaming(void) {
    _mm_sfence();
}

#endif
