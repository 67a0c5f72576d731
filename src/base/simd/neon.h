// Four floats per vector on 64-bit NEON: one half of portable.h.
#ifndef MU_BASE_SIMD_NEON_H
#define MU_BASE_SIMD_NEON_H

#include <arm_neon.h>

#define MU_SIMD_NAME "neon"

typedef float32x4_t mu_f4;

MU_INLINE mu_f4 mu_f4_splat(float value) {
    return vdupq_n_f32(value);
}

MU_INLINE mu_f4 mu_f4_load(const float *from) {
    return vld1q_f32(from);
}

MU_INLINE void mu_f4_store(float *to, mu_f4 a) {
    vst1q_f32(to, a);
}

MU_INLINE mu_f4 mu_f4_add(mu_f4 a, mu_f4 b) {
    return vaddq_f32(a, b);
}

MU_INLINE mu_f4 mu_f4_sub(mu_f4 a, mu_f4 b) {
    return vsubq_f32(a, b);
}

MU_INLINE mu_f4 mu_f4_mul(mu_f4 a, mu_f4 b) {
    return vmulq_f32(a, b);
}

MU_INLINE mu_f4 mu_f4_div(mu_f4 a, mu_f4 b) {
    return vdivq_f32(a, b);
}

// As on x86, min and max give `b` when either is NaN.
MU_INLINE mu_f4 mu_f4_min(mu_f4 a, mu_f4 b) {
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

MU_INLINE mu_f4 mu_f4_max(mu_f4 a, mu_f4 b) {
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

MU_INLINE mu_f4 mu_f4_and(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(vandq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
}

MU_INLINE mu_f4 mu_f4_or(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(vorrq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
}

MU_INLINE mu_f4 mu_f4_xor(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(veorq_u32(vreinterpretq_u32_f32(a), vreinterpretq_u32_f32(b)));
}

MU_INLINE mu_f4 mu_f4_andnot(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(vbicq_u32(vreinterpretq_u32_f32(b), vreinterpretq_u32_f32(a)));
}

MU_INLINE mu_f4 mu_f4_less(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(vcltq_f32(a, b));
}

MU_INLINE mu_f4 mu_f4_less_equal(mu_f4 a, mu_f4 b) {
    return vreinterpretq_f32_u32(vcleq_f32(a, b));
}

MU_INLINE mu_f4 mu_f4_sqrt(mu_f4 a) {
    return vsqrtq_f32(a);
}

MU_INLINE uint32_t mu_f4_bits(mu_f4 mask) {
    static const int32_t shifts[4] = {0, 1, 2, 3};
    uint32x4_t signs = vshrq_n_u32(vreinterpretq_u32_f32(mask), 31);
    return vaddvq_u32(vshlq_u32(signs, vld1q_s32(shifts)));
}

MU_INLINE mu_f4 mu_f4_mix_int16(const int16_t *before, const int16_t *after, const int16_t *weights) {
    int32x4_t sum = vmull_n_s16(vld1_s16(before), weights[0]);
    return vcvtq_f32_s32(vmlal_n_s16(sum, vld1_s16(after), weights[1]));
}

MU_INLINE void mu_f4_transpose(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    float32x4_t ac_low = vzip1q_f32(*a, *c);
    float32x4_t ac_high = vzip2q_f32(*a, *c);
    float32x4_t bd_low = vzip1q_f32(*b, *d);
    float32x4_t bd_high = vzip2q_f32(*b, *d);
    *a = vzip1q_f32(ac_low, bd_low);
    *b = vzip2q_f32(ac_low, bd_low);
    *c = vzip1q_f32(ac_high, bd_high);
    *d = vzip2q_f32(ac_high, bd_high);
}

#endif
