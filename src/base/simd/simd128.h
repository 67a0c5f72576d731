// Four floats per vector on WebAssembly SIMD: one half of portable.h.
#ifndef MU_BASE_SIMD_SIMD128_H
#define MU_BASE_SIMD_SIMD128_H

#include <wasm_simd128.h>

#define MU_SIMD_NAME "simd128"

typedef v128_t mu_f4;

MU_INLINE mu_f4 mu_f4_splat(float value) {
    return wasm_f32x4_splat(value);
}

MU_INLINE mu_f4 mu_f4_load(const float *from) {
    return wasm_v128_load(from);
}

MU_INLINE void mu_f4_store(float *to, mu_f4 a) {
    wasm_v128_store(to, a);
}

MU_INLINE mu_f4 mu_f4_add(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_add(a, b);
}

MU_INLINE mu_f4 mu_f4_sub(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_sub(a, b);
}

MU_INLINE mu_f4 mu_f4_mul(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_mul(a, b);
}

MU_INLINE mu_f4 mu_f4_div(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_div(a, b);
}

// The pseudo-minimum and pseudo-maximum are one instruction on x86. With the operands swapped they give `b`
// when either is NaN, as the other instruction sets do.
MU_INLINE mu_f4 mu_f4_min(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_pmin(b, a);
}

MU_INLINE mu_f4 mu_f4_max(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_pmax(b, a);
}

MU_INLINE mu_f4 mu_f4_and(mu_f4 a, mu_f4 b) {
    return wasm_v128_and(a, b);
}

MU_INLINE mu_f4 mu_f4_or(mu_f4 a, mu_f4 b) {
    return wasm_v128_or(a, b);
}

MU_INLINE mu_f4 mu_f4_xor(mu_f4 a, mu_f4 b) {
    return wasm_v128_xor(a, b);
}

// WebAssembly inverts the second operand.
MU_INLINE mu_f4 mu_f4_andnot(mu_f4 a, mu_f4 b) {
    return wasm_v128_andnot(b, a);
}

MU_INLINE mu_f4 mu_f4_less(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_lt(a, b);
}

MU_INLINE mu_f4 mu_f4_less_equal(mu_f4 a, mu_f4 b) {
    return wasm_f32x4_le(a, b);
}

MU_INLINE mu_f4 mu_f4_sqrt(mu_f4 a) {
    return wasm_f32x4_sqrt(a);
}

MU_INLINE uint32_t mu_f4_bits(mu_f4 mask) {
    return wasm_i32x4_bitmask(mask);
}

MU_INLINE mu_f4 mu_f4_mix_int16(const int16_t *before, const int16_t *after, const int16_t *weights) {
    v128_t pairs = wasm_i16x8_shuffle(wasm_v128_load64_zero(before), wasm_v128_load64_zero(after), 0, 8, 1, 9,
                                      2, 10, 3, 11);
    return wasm_f32x4_convert_i32x4(wasm_i32x4_dot_i16x8(pairs, wasm_v128_load(weights)));
}

MU_INLINE void mu_f4_transpose(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    v128_t ab_low = wasm_i32x4_shuffle(*a, *b, 0, 4, 1, 5);
    v128_t ab_high = wasm_i32x4_shuffle(*a, *b, 2, 6, 3, 7);
    v128_t cd_low = wasm_i32x4_shuffle(*c, *d, 0, 4, 1, 5);
    v128_t cd_high = wasm_i32x4_shuffle(*c, *d, 2, 6, 3, 7);
    *a = wasm_i64x2_shuffle(ab_low, cd_low, 0, 2);
    *b = wasm_i64x2_shuffle(ab_low, cd_low, 1, 3);
    *c = wasm_i64x2_shuffle(ab_high, cd_high, 0, 2);
    *d = wasm_i64x2_shuffle(ab_high, cd_high, 1, 3);
}

#endif
