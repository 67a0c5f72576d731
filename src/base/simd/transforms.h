// Quaternions and affine matrices, eight at a time.
#ifndef MU_BASE_SIMD_TRANSFORMS_H
#define MU_BASE_SIMD_TRANSFORMS_H

#include "base/simd/simd.h"

// Also any four floats of each of eight records.
typedef struct mu_q8 {
    mu_v8 xyz;
    mu_f8 w;
} mu_q8;

// As four columns.
typedef struct mu_m8 {
    mu_v8 x, y, z, translation;
} mu_m8;

// From four vectors of quads, as simd.h describes them.
MU_INLINE mu_q8 mu_q8_from_quads(mu_f8 a, mu_f8 b, mu_f8 c, mu_f8 d) {
    mu_quads_transpose(&a, &b, &c, &d);
    return (mu_q8){{a, b, c}, d};
}

MU_INLINE mu_f8 mu_quads_of_records(const void *const *records, size_t offset, int quad) {
    return mu_quads_load((const char *)records[quad] + offset, (const char *)records[quad + 4] + offset);
}

// The four floats at `offset` bytes into each of eight records.
MU_INLINE mu_q8 mu_q8_gather(const void *const *records, size_t offset) {
    return mu_q8_from_quads(mu_quads_of_records(records, offset, 0), mu_quads_of_records(records, offset, 1),
                            mu_quads_of_records(records, offset, 2), mu_quads_of_records(records, offset, 3));
}

MU_INLINE mu_q8 mu_q8_of(muster_quat q) {
    return (mu_q8){mu_v8_splat(q.x, q.y, q.z), mu_f8_splat(q.w)};
}

MU_INLINE mu_q8 mu_q8_identity(void) {
    return mu_q8_of((muster_quat){0, 0, 0, 1});
}

MU_INLINE mu_q8 mu_q8_load(const float *from) {
    return (mu_q8){mu_v8_load(from), mu_f8_load(from + 3 * MU_LANES)};
}

MU_INLINE void mu_q8_store(float *to, mu_q8 q) {
    mu_v8_store(to, q.xyz);
    mu_f8_store(to + 3 * MU_LANES, q.w);
}

MU_INLINE mu_f8 mu_q8_dot(mu_q8 a, mu_q8 b) {
    return mu_f8_add(mu_f8_madd(a.xyz.x, b.xyz.x, mu_f8_mul(a.xyz.y, b.xyz.y)),
                     mu_f8_madd(a.xyz.z, b.xyz.z, mu_f8_mul(a.w, b.w)));
}

MU_INLINE mu_q8 mu_q8_scale(mu_q8 q, mu_f8 factor) {
    return (mu_q8){mu_v8_scale(q.xyz, factor), mu_f8_mul(q.w, factor)};
}

// a + b * factor
MU_INLINE mu_q8 mu_q8_add_scaled(mu_q8 a, mu_q8 b, mu_f8 factor) {
    return (mu_q8){mu_v8_add_scaled(a.xyz, b.xyz, factor), mu_f8_madd(b.w, factor, a.w)};
}

MU_INLINE mu_q8 mu_q8_select(mu_f8 mask, mu_q8 a, mu_q8 b) {
    return (mu_q8){mu_v8_select(mask, a.xyz, b.xyz), mu_f8_select(mask, a.w, b.w)};
}

// Zero stays zero, and no component is a negative zero.
MU_INLINE mu_q8 mu_q8_to_length(mu_q8 q, float length) {
    const float least_squared = 1e-30F;
    mu_f8 now = mu_f8_sqrt(mu_f8_max(mu_q8_dot(q, q), mu_f8_splat(least_squared)));
    return mu_q8_add_scaled(mu_q8_of((muster_quat){0, 0, 0, 0}), q, mu_f8_div(mu_f8_splat(length), now));
}

// The same rotation the other way, at the opposite sign.
MU_INLINE mu_q8 mu_q8_invert(mu_q8 q) {
    return (mu_q8){q.xyz, mu_f8_negate(q.w)};
}

// b first, then a.
MU_INLINE mu_q8 mu_q8_multiply(mu_q8 a, mu_q8 b) {
    mu_v8 xyz = mu_v8_add_scaled(mu_v8_add_scaled(mu_v8_cross(a.xyz, b.xyz), a.xyz, b.w), b.xyz, a.w);
    return (mu_q8){xyz, mu_f8_sub(mu_f8_mul(a.w, b.w), mu_v8_dot(a.xyz, b.xyz))};
}

// `q` has unit length.
MU_INLINE mu_v8 mu_q8_rotate(mu_q8 q, mu_v8 v) {
    mu_v8 turn = mu_v8_scale(mu_v8_cross(q.xyz, v), mu_f8_splat(2));
    return mu_v8_add(mu_v8_add_scaled(v, turn, q.w), mu_v8_cross(q.xyz, turn));
}

MU_INLINE mu_v8 mu_v8_of_column(const muster_matrix *matrix, int column) {
    return mu_v8_splat(matrix->m[0][column], matrix->m[1][column], matrix->m[2][column]);
}

MU_INLINE mu_m8 mu_m8_of(const muster_matrix *matrix) {
    return (mu_m8){mu_v8_of_column(matrix, 0), mu_v8_of_column(matrix, 1), mu_v8_of_column(matrix, 2),
                   mu_v8_of_column(matrix, 3)};
}

// From eight muster_matrix.
MU_INLINE mu_m8 mu_m8_gather(const void *const *matrices) {
    mu_q8 x = mu_q8_gather(matrices, 0);
    mu_q8 y = mu_q8_gather(matrices, 4 * sizeof(float));
    mu_q8 z = mu_q8_gather(matrices, 8 * sizeof(float));
    return (mu_m8){{x.xyz.x, y.xyz.x, z.xyz.x},
                   {x.xyz.y, y.xyz.y, z.xyz.y},
                   {x.xyz.z, y.xyz.z, z.xyz.z},
                   {x.w, y.w, z.w}};
}

MU_INLINE mu_v8 mu_m8_vector(const mu_m8 *m, mu_v8 v) {
    return mu_v8_add_scaled(mu_v8_add_scaled(mu_v8_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

MU_INLINE mu_v8 mu_m8_point(const mu_m8 *m, mu_v8 p) {
    return mu_v8_add(mu_m8_vector(m, p), m->translation);
}

// b first, then a.
MU_INLINE mu_m8 mu_m8_multiply(const mu_m8 *a, const mu_m8 *b) {
    return (mu_m8){mu_m8_vector(a, b->x), mu_m8_vector(a, b->y), mu_m8_vector(a, b->z),
                   mu_m8_point(a, b->translation)};
}

#endif
