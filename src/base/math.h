// Scalar vectors, quaternions and affine matrices.
#ifndef MU_BASE_MATH_H
#define MU_BASE_MATH_H

#include "muster/base.h"

#include <math.h>

#define MU_MATRIX_FLOATS 12
#define MU_TINY 1e-30F // the least that is divided by: its reciprocal leaves a float room to spare
#define MU_PI 3.14159265358979323846F
#define MU_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MU_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MU_COMPARE(a, b) (((a) > (b)) - ((a) < (b))) // as qsort() wants it

typedef muster_vec3 mu_vec3;
typedef muster_quat mu_quat;
typedef muster_matrix mu_matrix;
typedef muster_transform mu_transform;

typedef struct mu_bounds {
    mu_vec3 min, max;
} mu_bounds;

static inline float mu_clamp(float value, float low, float high) {
    return MU_MIN(MU_MAX(value, low), high);
}

static inline mu_vec3 mu_v3(float x, float y, float z) {
    return (mu_vec3){x, y, z};
}

static inline mu_vec3 mu_add(mu_vec3 a, mu_vec3 b) {
    return mu_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline mu_vec3 mu_sub(mu_vec3 a, mu_vec3 b) {
    return mu_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline mu_vec3 mu_scale(mu_vec3 a, float factor) {
    return mu_v3(a.x * factor, a.y * factor, a.z * factor);
}

// Axis by axis.
static inline mu_vec3 mu_multiply(mu_vec3 a, mu_vec3 b) {
    return mu_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

// a + b * factor
static inline mu_vec3 mu_add_scaled(mu_vec3 a, mu_vec3 b, float factor) {
    return mu_add(a, mu_scale(b, factor));
}

static inline mu_vec3 mu_lerp(mu_vec3 a, mu_vec3 b, float t) {
    return mu_add_scaled(a, mu_sub(b, a), t);
}

static inline float mu_dot(mu_vec3 a, mu_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline mu_vec3 mu_cross(mu_vec3 a, mu_vec3 b) {
    return mu_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float mu_length(mu_vec3 a) {
    return sqrtf(mu_dot(a, a));
}

static inline float mu_distance(mu_vec3 a, mu_vec3 b) {
    return mu_length(mu_sub(a, b));
}

static inline float mu_largest_magnitude(mu_vec3 a) {
    return MU_MAX(MU_MAX(fabsf(a.x), fabsf(a.y)), fabsf(a.z));
}

// Zero stays zero.
static inline mu_vec3 mu_normalize(mu_vec3 a) {
    float length = mu_length(a);
    return length > MU_TINY ? mu_scale(a, 1 / length) : mu_v3(0, 0, 0);
}

// The normal of a counter-clockwise triangle, twice as long as its area.
static inline mu_vec3 mu_triangle_normal(mu_vec3 a, mu_vec3 b, mu_vec3 c) {
    return mu_cross(mu_sub(b, a), mu_sub(c, a));
}

static inline mu_bounds mu_bounds_empty(void) {
    return (mu_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline mu_bounds mu_bounds_include(mu_bounds bounds, mu_vec3 p) {
    bounds.min = mu_v3(MU_MIN(bounds.min.x, p.x), MU_MIN(bounds.min.y, p.y), MU_MIN(bounds.min.z, p.z));
    bounds.max = mu_v3(MU_MAX(bounds.max.x, p.x), MU_MAX(bounds.max.y, p.y), MU_MAX(bounds.max.z, p.z));
    return bounds;
}

// Whether the point is within `margin` of the box, along each axis.
static inline bool mu_bounds_contain(mu_bounds bounds, mu_vec3 p, float margin) {
    return p.x >= bounds.min.x - margin && p.y >= bounds.min.y - margin && p.z >= bounds.min.z - margin &&
           p.x <= bounds.max.x + margin && p.y <= bounds.max.y + margin && p.z <= bounds.max.z + margin;
}

static inline mu_vec3 mu_bounds_centre(mu_bounds bounds) {
    return mu_lerp(bounds.min, bounds.max, 0.5F);
}

// The longest side.
static inline float mu_bounds_size(mu_bounds bounds) {
    mu_vec3 extent = mu_sub(bounds.max, bounds.min);
    return MU_MAX(MU_MAX(extent.x, extent.y), MU_MAX(extent.z, 0));
}

static inline mu_quat mu_quat_identity(void) {
    return (mu_quat){0, 0, 0, 1};
}

static inline mu_quat mu_quat_conjugate(mu_quat q) {
    return (mu_quat){-q.x, -q.y, -q.z, q.w};
}

static inline float mu_quat_dot(mu_quat a, mu_quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

mu_quat mu_quat_multiply(mu_quat a, mu_quat b); // b first, then a
mu_quat mu_quat_normalize(mu_quat q);           // zero gives the identity
mu_quat mu_quat_from_axis_angle(mu_vec3 unit_axis, float radians);
mu_quat mu_quat_slerp(mu_quat a, mu_quat b, float t); // the short way round
mu_vec3 mu_quat_rotate(mu_quat q, mu_vec3 v);

static inline mu_transform mu_transform_identity(void) {
    return (mu_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
}

static inline mu_matrix mu_matrix_identity(void) {
    return (mu_matrix){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
}

// Column 3 is the translation.
static inline mu_vec3 mu_matrix_column(const mu_matrix *a, int column) {
    return mu_v3(a->m[0][column], a->m[1][column], a->m[2][column]);
}

static inline mu_vec3 mu_matrix_vector(const mu_matrix *a, mu_vec3 v) {
    float x = a->m[0][0] * v.x + a->m[0][1] * v.y + a->m[0][2] * v.z;
    float y = a->m[1][0] * v.x + a->m[1][1] * v.y + a->m[1][2] * v.z;
    float z = a->m[2][0] * v.x + a->m[2][1] * v.y + a->m[2][2] * v.z;
    return mu_v3(x, y, z);
}

static inline mu_vec3 mu_matrix_transposed_vector(const mu_matrix *a, mu_vec3 v) {
    return mu_v3(mu_dot(mu_matrix_column(a, 0), v), mu_dot(mu_matrix_column(a, 1), v),
                 mu_dot(mu_matrix_column(a, 2), v));
}

static inline mu_vec3 mu_matrix_point(const mu_matrix *a, mu_vec3 p) {
    return mu_add(mu_matrix_vector(a, p), mu_matrix_column(a, 3));
}

// sum += a * weight, as linear blend skinning does.
static inline void mu_matrix_accumulate(mu_matrix *sum, const mu_matrix *a, float weight) {
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            sum->m[row][column] += a->m[row][column] * weight;
        }
    }
}

mu_matrix mu_matrix_from_columns(mu_vec3 x, mu_vec3 y, mu_vec3 z, mu_vec3 translation);
mu_matrix mu_matrix_from_transform(const mu_transform *transform);
mu_matrix mu_matrix_multiply(const mu_matrix *a, const mu_matrix *b); // b first, then a
float mu_matrix_determinant(const mu_matrix *a);

// Whether no two elements differ by more than `tolerance`.
bool mu_matrix_near(const mu_matrix *a, const mu_matrix *b, float tolerance);

// At least the most that the matrix lengthens a vector, and exactly that unless it shears.
float mu_matrix_stretch(const mu_matrix *matrix);

// False, and the identity, if the matrix is singular.
bool mu_matrix_invert(const mu_matrix *a, mu_matrix *inverse);

// Turns a normal, which stays perpendicular under non-uniform scale. The result has unit length.
mu_vec3 mu_matrix_normal(const mu_matrix *a, mu_vec3 normal);

// Shear is lost. A mirror becomes a negative X scale.
mu_transform mu_matrix_decompose(const mu_matrix *a);

#endif
