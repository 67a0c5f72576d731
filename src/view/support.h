// What the viewer would get from an engine: vectors, matrices and a clock.
#ifndef VIEW_SUPPORT_H
#define VIEW_SUPPORT_H

#include "program/support.h"

#include <muster/base.h>

#include <math.h>
#include <time.h>

#define PI 3.14159265F

static inline double clock_seconds(void) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

typedef muster_vec3 vec3;

// Row by row, for column vectors.
typedef struct mat4 {
    float m[4][4];
} mat4;

static inline float clamp(float value, float low, float high) {
    return fminf(fmaxf(value, low), high);
}

static inline vec3 add_scaled(vec3 a, vec3 b, float factor) {
    return (vec3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline float dot(vec3 a, vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 matrix_column(const muster_matrix *matrix, int column) {
    return (vec3){matrix->m[0][column], matrix->m[1][column], matrix->m[2][column]};
}

// Standing on the ground, turned about the vertical.
static inline muster_transform standing_at(float x, float z, float heading) {
    return (muster_transform){{x, 0, z}, {0, sinf(heading / 2), 0, cosf(heading / 2)}, {1, 1, 1}};
}

#endif
