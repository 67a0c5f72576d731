// Rotations that line directions and frames up with each other.
#ifndef MU_TOOLS_RIG_ROTATION_H
#define MU_TOOLS_RIG_ROTATION_H

#include "base/math.h"

#define MU_DEGREES(angle) ((angle) * (MU_PI / 180))

// Between two vectors of any length. Zero if either is zero.
static inline float mu_angle_between(mu_vec3 a, mu_vec3 b) {
    return atan2f(mu_length(mu_cross(a, b)), mu_dot(a, b));
}

// The part of `v` that is perpendicular to a unit axis.
static inline mu_vec3 mu_perpendicular_part(mu_vec3 v, mu_vec3 axis) {
    return mu_add_scaled(v, axis, -mu_dot(v, axis));
}

static inline mu_quat mu_rotation_of(const mu_matrix *matrix) {
    return mu_matrix_decompose(matrix).rotation;
}

// The rotation that takes orientation `from` to orientation `to`.
static inline mu_quat mu_rotation_delta(mu_quat from, mu_quat to) {
    return mu_quat_multiply(to, mu_quat_conjugate(from));
}

// Of the rotation between two orientations, from 0 to pi.
float mu_rotation_angle(mu_quat a, mu_quat b);

// `rotation`, followed by the least swing that makes it take `from` to the direction of `to`.
mu_quat mu_rotation_aim(mu_quat rotation, mu_vec3 from, mu_vec3 to);

// `rotation`, followed by the twist about `axis` that brings its image of `from` nearest to `to`.
mu_quat mu_rotation_twist(mu_quat rotation, mu_vec3 axis, mu_vec3 from, mu_vec3 to);

// The nearest matrix that only swaps and negates axes.
mu_matrix mu_nearest_axis_swap(const mu_matrix *matrix);

// The nearest of the 24 orientations whose axes lie along the world's.
mu_quat mu_rotation_snap(mu_quat rotation);

// `matrix` with its axes turned in world space, and its origin at `position`.
mu_matrix mu_matrix_turned(const mu_matrix *matrix, mu_quat rotation, mu_vec3 position);

// The uniform scale that changes volume as much as the matrix does.
static inline float mu_matrix_mean_scale(const mu_matrix *matrix) {
    return cbrtf(fabsf(mu_matrix_determinant(matrix)));
}

// `matrix` with no translation, times `factor`.
mu_matrix mu_matrix_linear(const mu_matrix *matrix, float factor);

// inverse(a) b. A singular `a` counts as the identity.
mu_matrix mu_matrix_relative(const mu_matrix *a, const mu_matrix *b);

#endif
