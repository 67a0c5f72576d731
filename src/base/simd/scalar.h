// Four floats per vector in plain C: one half of portable.h.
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

#define MU_DEFINE_BY_LANES(name, field, expression)                                                          \
    MU_INLINE mu_f4 name(mu_f4 a, mu_f4 b) {                                                                 \
        for (int i = 0; i < 4; i++) {                                                                        \
            a.field[i] = (expression);                                                                       \
        }                                                                                                    \
        return a;                                                                                            \
    }

MU_DEFINE_BY_LANES(mu_f4_add, f, a.f[i] + b.f[i])
MU_DEFINE_BY_LANES(mu_f4_sub, f, a.f[i] - b.f[i])
MU_DEFINE_BY_LANES(mu_f4_mul, f, a.f[i] * b.f[i])
MU_DEFINE_BY_LANES(mu_f4_div, f, a.f[i] / b.f[i])
MU_DEFINE_BY_LANES(mu_f4_min, f, a.f[i] < b.f[i] ? a.f[i] : b.f[i])
MU_DEFINE_BY_LANES(mu_f4_max, f, a.f[i] > b.f[i] ? a.f[i] : b.f[i])
MU_DEFINE_BY_LANES(mu_f4_and, u, a.u[i] & b.u[i])
MU_DEFINE_BY_LANES(mu_f4_or, u, a.u[i] | b.u[i])
MU_DEFINE_BY_LANES(mu_f4_xor, u, a.u[i] ^ b.u[i])
MU_DEFINE_BY_LANES(mu_f4_andnot, u, ~a.u[i] & b.u[i])
MU_DEFINE_BY_LANES(mu_f4_less, u, a.f[i] < b.f[i] ? UINT32_MAX : 0)
MU_DEFINE_BY_LANES(mu_f4_less_equal, u, a.f[i] <= b.f[i] ? UINT32_MAX : 0)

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

MU_INLINE mu_f4 mu_f4_mix_int16(const int16_t *before, const int16_t *after, const int16_t *weights) {
    mu_f4 mixed;
    for (int i = 0; i < 4; i++) {
        mixed.f[i] = (float)(before[i] * weights[0] + after[i] * weights[1]);
    }
    return mixed;
}

MU_INLINE void mu_f4_transpose(mu_f4 *a, mu_f4 *b, mu_f4 *c, mu_f4 *d) {
    const mu_f4 rows[4] = {*a, *b, *c, *d};
    for (int i = 0; i < 4; i++) {
        a->f[i] = rows[i].f[0];
        b->f[i] = rows[i].f[1];
        c->f[i] = rows[i].f[2];
        d->f[i] = rows[i].f[3];
    }
}

#endif
