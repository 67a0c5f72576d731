// The vector layer as two halves of four floats: SSE2, NEON, SIMD128 or plain C, whichever every
// processor of the target has. Include base/simd/simd.h, not this file.
#ifndef MU_BASE_SIMD_PORTABLE_H
#define MU_BASE_SIMD_PORTABLE_H

#if !defined(MU_SIMD_SCALAR) && (defined(__SSE2__) || defined(_M_X64))
#include "base/simd/sse2.h"
#elif !defined(MU_SIMD_SCALAR) && (defined(__aarch64__) || defined(_M_ARM64))
#include "base/simd/neon.h"
#elif !defined(MU_SIMD_SCALAR) && defined(__wasm_simd128__)
#include "base/simd/simd128.h"
#else
#include "base/simd/scalar.h"
#endif

// Only x86 has non-temporal stores that help.
#ifndef MU_BASE_SIMD_SSE2_H
MU_INLINE void mu_f4_stream(float *to, mu_f4 a) {
    mu_f4_store(to, a);
}

MU_INLINE mu_f4 mu_f4_set(float a, float b, float c, float d) {
    return mu_f4_load((const float[]){a, b, c, d});
}

MU_INLINE void mu_stream_words(void *to, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    memcpy(to, (const uint32_t[]){a, b, c, d}, 4 * sizeof a);
}

MU_INLINE void mu_finish_streaming(void) {
}
#endif

typedef struct mu_f8 {
    mu_f4 low, high;
} mu_f8;

MU_INLINE mu_f8 mu_f8_splat(float value) {
    return (mu_f8){mu_f4_splat(value), mu_f4_splat(value)};
}

MU_INLINE mu_f8 mu_f8_load(const float *from) {
    return (mu_f8){mu_f4_load(from), mu_f4_load(from + 4)};
}

MU_INLINE void mu_f8_store(float *to, mu_f8 a) {
    mu_f4_store(to, a.low);
    mu_f4_store(to + 4, a.high);
}

#define MU_DEFINE_BY_HALVES(eight, four)                                                                     \
    MU_INLINE mu_f8 eight(mu_f8 a, mu_f8 b) {                                                                \
        return (mu_f8){four(a.low, b.low), four(a.high, b.high)};                                            \
    }

MU_DEFINE_BY_HALVES(mu_f8_add, mu_f4_add)
MU_DEFINE_BY_HALVES(mu_f8_sub, mu_f4_sub)
MU_DEFINE_BY_HALVES(mu_f8_mul, mu_f4_mul)
MU_DEFINE_BY_HALVES(mu_f8_div, mu_f4_div)
MU_DEFINE_BY_HALVES(mu_f8_min, mu_f4_min)
MU_DEFINE_BY_HALVES(mu_f8_max, mu_f4_max)
MU_DEFINE_BY_HALVES(mu_f8_and, mu_f4_and)
MU_DEFINE_BY_HALVES(mu_f8_or, mu_f4_or)
MU_DEFINE_BY_HALVES(mu_f8_xor, mu_f4_xor)
MU_DEFINE_BY_HALVES(mu_f8_andnot, mu_f4_andnot)
MU_DEFINE_BY_HALVES(mu_f8_less, mu_f4_less)
MU_DEFINE_BY_HALVES(mu_f8_less_equal, mu_f4_less_equal)

MU_INLINE mu_f8 mu_f8_sqrt(mu_f8 a) {
    return (mu_f8){mu_f4_sqrt(a.low), mu_f4_sqrt(a.high)};
}

MU_INLINE mu_f8 mu_f8_madd(mu_f8 a, mu_f8 b, mu_f8 c) {
    return mu_f8_add(mu_f8_mul(a, b), c);
}

MU_INLINE mu_f8 mu_f8_nmadd(mu_f8 a, mu_f8 b, mu_f8 c) {
    return mu_f8_sub(c, mu_f8_mul(a, b));
}

MU_INLINE mu_f8 mu_f8_select(mu_f8 mask, mu_f8 a, mu_f8 b) {
    return mu_f8_or(mu_f8_and(mask, a), mu_f8_andnot(mask, b));
}

MU_INLINE uint32_t mu_f8_bits(mu_f8 mask) {
    return mu_f4_bits(mask.low) | mu_f4_bits(mask.high) << 4;
}

MU_INLINE float mu_f8_sum(mu_f8 a) {
    float four[4];
    mu_f4_store(four, mu_f4_add(a.low, a.high));
    return (four[0] + four[2]) + (four[1] + four[3]);
}

MU_INLINE float mu_f8_least(mu_f8 a) {
    float four[4];
    mu_f4_store(four, mu_f4_min(a.low, a.high));
    float even = four[0] < four[2] ? four[0] : four[2];
    float odd = four[1] < four[3] ? four[1] : four[3];
    return even < odd ? even : odd;
}

MU_INLINE mu_f8 mu_quads_load(const void *low, const void *high) {
    return (mu_f8){mu_f4_load(low), mu_f4_load(high)};
}

MU_INLINE void mu_quads_spread(mu_f8 quads, mu_f8 spread[4]) {
    float values[MU_LANES];
    mu_f8_store(values, quads);
    for (int i = 0; i < 4; i++) {
        spread[i] = (mu_f8){mu_f4_splat(values[i]), mu_f4_splat(values[i + 4])};
    }
}

MU_INLINE void mu_quads_transpose(mu_f8 *a, mu_f8 *b, mu_f8 *c, mu_f8 *d) {
    mu_f4_transpose(&a->low, &b->low, &c->low, &d->low);
    mu_f4_transpose(&a->high, &b->high, &c->high, &d->high);
}

typedef struct mu_mix_weights {
    const int16_t *low, *high;
} mu_mix_weights;

MU_INLINE mu_mix_weights mu_mix_weights_load(const int16_t *low, const int16_t *high) {
    return (mu_mix_weights){low, high};
}

MU_INLINE mu_mix_weights mu_mix_weights_load_both(const int16_t *both) {
    return (mu_mix_weights){both, both + 8};
}

MU_INLINE mu_f8 mu_quads_mix_int16(const int16_t *low_before, const int16_t *low_after,
                                   const int16_t *high_before, const int16_t *high_after,
                                   mu_mix_weights weights) {
    return (mu_f8){mu_f4_mix_int16(low_before, low_after, weights.low),
                   mu_f4_mix_int16(high_before, high_after, weights.high)};
}

MU_INLINE void mu_quads_stream(float *to, const float *first, const float *second) {
    mu_f4_stream(to, mu_f4_load(first));
    mu_f4_stream(to + 4, mu_f4_load(second));
}

// Compilers turn this loop into the target's own conversions.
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
