#include "tools/rig/rotation.h"

#define PARALLEL 1e-6F // the sine below which two directions span no plane

float mu_rotation_angle(mu_quat a, mu_quat b) {
    mu_quat delta = mu_rotation_delta(a, b);
    return 2 * atan2f(mu_length(mu_v3(delta.x, delta.y, delta.z)), fabsf(delta.w));
}

mu_quat mu_rotation_aim(mu_quat rotation, mu_vec3 from, mu_vec3 to) {
    from = mu_normalize(mu_quat_rotate(rotation, from));
    to = mu_normalize(to);
    mu_vec3 axis = mu_cross(from, to);
    if (mu_length(axis) < PARALLEL) {
        axis = mu_cross(from, fabsf(from.y) < 0.5F ? mu_v3(0, 1, 0) : mu_v3(0, 0, 1));
    }
    mu_quat swing = mu_quat_from_axis_angle(mu_normalize(axis), mu_angle_between(from, to));
    return mu_quat_normalize(mu_quat_multiply(swing, rotation));
}

mu_quat mu_rotation_twist(mu_quat rotation, mu_vec3 axis, mu_vec3 from, mu_vec3 to) {
    axis = mu_normalize(axis);
    from = mu_perpendicular_part(mu_quat_rotate(rotation, from), axis);
    float angle = atan2f(mu_dot(mu_cross(from, to), axis), mu_dot(from, to));
    return mu_quat_normalize(mu_quat_multiply(mu_quat_from_axis_angle(axis, angle), rotation));
}

mu_matrix mu_nearest_axis_swap(const mu_matrix *matrix) {
    // Of the six permutations, the one that picks the largest elements.
    mu_matrix nearest = mu_matrix_identity();
    float most = -1;
    for (int permutation = 0; permutation < 6; permutation++) {
        mu_matrix swap = {0};
        float sum = 0;
        for (int row = 0; row < 3; row++) {
            int column = (permutation + (permutation < 3 ? row : 3 - row)) % 3;
            swap.m[row][column] = copysignf(1, matrix->m[row][column]);
            sum += fabsf(matrix->m[row][column]);
        }
        if (sum > most) {
            most = sum;
            nearest = swap;
        }
    }
    return nearest;
}

mu_quat mu_rotation_snap(mu_quat rotation) {
    mu_matrix matrix = mu_matrix_from_transform(&(mu_transform){.rotation = rotation, .scale = {1, 1, 1}});
    matrix = mu_nearest_axis_swap(&matrix);
    return mu_rotation_of(&matrix);
}

mu_matrix mu_matrix_turned(const mu_matrix *matrix, mu_quat rotation, mu_vec3 position) {
    return mu_matrix_from_columns(mu_quat_rotate(rotation, mu_matrix_column(matrix, 0)),
                                  mu_quat_rotate(rotation, mu_matrix_column(matrix, 1)),
                                  mu_quat_rotate(rotation, mu_matrix_column(matrix, 2)), position);
}

mu_matrix mu_matrix_linear(const mu_matrix *matrix, float factor) {
    return mu_matrix_from_columns(mu_scale(mu_matrix_column(matrix, 0), factor),
                                  mu_scale(mu_matrix_column(matrix, 1), factor),
                                  mu_scale(mu_matrix_column(matrix, 2), factor), mu_v3(0, 0, 0));
}

mu_matrix mu_matrix_relative(const mu_matrix *a, const mu_matrix *b) {
    mu_matrix inverse;
    (void)mu_matrix_invert(a, &inverse);
    return mu_matrix_multiply(&inverse, b);
}
