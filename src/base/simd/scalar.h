// Four floats a vector in plain C: one half of simd_portable.h.
#ifndef MU_BASE_SIMD_SCALAR_H
#define MU_BASE_SIMD_SCALAR_H

#include <math.h>

#define MU_SIMD_NAME "scalar"

typedef union mu_f4 {
    float f[4];
    uint32_t u[4];
} mu_f4;

MU_INLINE mu_f4 mu_f4_splat(float value) {
    return (mu_f4){{value, value, value, value}};
}

MU_INLINE mu_f4 mu_f4_load(const float *from) {
    return (mu_f4){{from[0], from[1], from[2], from[3]}};
}

MU_INLINE void mu_f4_store(float *to, mu_f4 a) {
    for (int i = 0; i < 4; i++) {
        to[i] = a.f[i];
    }
}

MU_INLINE mu_f4 mu_f4_add(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] += b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_sub(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] -= b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_mul(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] *= b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_div(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] /= b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_min(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] = a.f[i] < b.f[i] ? a.f[i] : b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_max(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.f[i] = a.f[i] > b.f[i] ? a.f[i] : b.f[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_and(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] &= b.u[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_or(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] |= b.u[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_xor(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] ^= b.u[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_andnot(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] = ~a.u[i] & b.u[i];
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_less(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] = a.f[i] < b.f[i] ? UINT32_MAX : 0;
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_less_equal(mu_f4 a, mu_f4 b) {
    for (int i = 0; i < 4; i++) {
        a.u[i] = a.f[i] <= b.f[i] ? UINT32_MAX : 0;
    }
    return a;
}

MU_INLINE mu_f4 mu_f4_sqrt(mu_f4 a) {
    for (int i = 0; i < 4; i++) {
        a.f[i] = sqrtf(a.f[i]);
    }
    return a;
}

MU_INLINE uint32_t mu_f4_bits(mu_f4 mask) {
    uint32_t bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (mask.u[i] >> 31) << i;
    }
    return bits;
}

#endif
