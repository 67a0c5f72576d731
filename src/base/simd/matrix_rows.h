// Inline matrix arithmetic, one row per vector, for the loops that run for every instance.
#ifndef MU_BASE_SIMD_MATRIX_ROWS_H
#define MU_BASE_SIMD_MATRIX_ROWS_H

#include "base/math.h"
#include "base/simd/simd.h"

typedef struct mu_rows {
    mu_f4 x, y, z;
} mu_rows;

MU_INLINE mu_rows mu_rows_from_transform(const mu_transform *transform) {
    mu_quat q = transform->rotation;
    mu_vec3 t = transform->translation;
    mu_vec3 twice = {2 * q.x, 2 * q.y, 2 * q.z};
    mu_vec3 squares = {q.x * twice.x, q.y * twice.y, q.z * twice.z};
    mu_vec3 mixed = {q.y * twice.z, q.x * twice.z, q.x * twice.y};
    mu_vec3 turn = mu_scale(twice, q.w);
    mu_f4 scale = mu_f4_set(transform->scale.x, transform->scale.y, transform->scale.z, 1);
    return (mu_rows){
        mu_f4_mul(mu_f4_set(1 - squares.y - squares.z, mixed.z - turn.z, mixed.y + turn.y, t.x), scale),
        mu_f4_mul(mu_f4_set(mixed.z + turn.z, 1 - squares.x - squares.z, mixed.x - turn.x, t.y), scale),
        mu_f4_mul(mu_f4_set(mixed.y - turn.y, mixed.x + turn.x, 1 - squares.x - squares.y, t.z), scale),
    };
}

MU_INLINE mu_rows mu_rows_load(const mu_matrix *matrix) {
    return (mu_rows){mu_f4_load(matrix->m[0]), mu_f4_load(matrix->m[1]), mu_f4_load(matrix->m[2])};
}

MU_INLINE void mu_rows_store(mu_matrix *matrix, mu_rows rows) {
    mu_f4_store(matrix->m[0], rows.x);
    mu_f4_store(matrix->m[1], rows.y);
    mu_f4_store(matrix->m[2], rows.z);
}

MU_INLINE void mu_rows_stream(mu_matrix *matrix, mu_rows rows) {
    mu_f4_stream(matrix->m[0], rows.x);
    mu_f4_stream(matrix->m[1], rows.y);
    mu_f4_stream(matrix->m[2], rows.z);
}

MU_INLINE mu_f4 mu_row_multiply(const float *row, mu_rows right) {
    static const float last_row[4] = {0, 0, 0, 1};
    mu_f4 first = mu_f4_add(mu_f4_mul(mu_f4_splat(row[0]), right.x), mu_f4_mul(mu_f4_splat(row[1]), right.y));
    mu_f4 second = mu_f4_add(mu_f4_mul(mu_f4_splat(row[2]), right.z),
                             mu_f4_mul(mu_f4_splat(row[3]), mu_f4_load(last_row)));
    return mu_f4_add(first, second);
}

MU_INLINE mu_rows mu_rows_multiply(const mu_matrix *left, const mu_matrix *right) {
    mu_rows rows = mu_rows_load(right);
    return (mu_rows){mu_row_multiply(left->m[0], rows), mu_row_multiply(left->m[1], rows),
                     mu_row_multiply(left->m[2], rows)};
}

#endif
