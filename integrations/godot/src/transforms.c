#include "transforms.h"

#include <math.h>

// From the largest of the four components, which is the stable one (Shepperd, 1978).
static muster_quat to_rotation(float m[3][3]) {
    float candidates[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]}};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = candidates[i][i] > candidates[best][best] ? i : best;
    }
    const float *q = candidates[best];
    float scale = 1 / sqrtf(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    return (muster_quat){q[0] * scale, q[1] * scale, q[2] * scale, q[3] * scale};
}

muster_transform decompose(const muster_matrix *matrix) {
    const float(*m)[4] = matrix->m;
    float determinant = m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) -
                        m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
                        m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
    float scale[3];
    float axes[3][3];
    for (int column = 0; column < 3; column++) {
        scale[column] =
            sqrtf(m[0][column] * m[0][column] + m[1][column] * m[1][column] + m[2][column] * m[2][column]);
        scale[column] *= column == 0 && determinant < 0 ? -1 : 1;
        for (int row = 0; row < 3; row++) {
            axes[row][column] = scale[column] != 0 ? m[row][column] / scale[column] : (float)(row == column);
        }
    }
    return (muster_transform){{m[0][3], m[1][3], m[2][3]}, to_rotation(axes), {scale[0], scale[1], scale[2]}};
}

muster_transform to_transform(gd_variant transform) {
    const gd_transform *given = gd_contents(&transform);
    const float(*b)[3] = given->basis;
    return decompose(&(muster_matrix){{{b[0][0], b[0][1], b[0][2], given->origin.x},
                                       {b[1][0], b[1][1], b[1][2], given->origin.y},
                                       {b[2][0], b[2][1], b[2][2], given->origin.z}}});
}

gd_variant from_transform(const muster_transform *transform) {
    muster_quat q = transform->rotation;
    muster_vec3 s = transform->scale;
    gd_transform made = {{{(1 - 2 * (q.y * q.y + q.z * q.z)) * s.x, 2 * (q.x * q.y - q.w * q.z) * s.y,
                           2 * (q.x * q.z + q.w * q.y) * s.z},
                          {2 * (q.x * q.y + q.w * q.z) * s.x, (1 - 2 * (q.x * q.x + q.z * q.z)) * s.y,
                           2 * (q.y * q.z - q.w * q.x) * s.z},
                          {2 * (q.x * q.z - q.w * q.y) * s.x, 2 * (q.y * q.z + q.w * q.x) * s.y,
                           (1 - 2 * (q.x * q.x + q.y * q.y)) * s.z}},
                         transform->translation};
    return gd_wrap(GD_TYPE(TRANSFORM3D), &made);
}

gd_variant from_matrix(const muster_matrix *matrix) {
    const float(*m)[4] = matrix->m;
    gd_transform made = {
        {{m[0][0], m[0][1], m[0][2]}, {m[1][0], m[1][1], m[1][2]}, {m[2][0], m[2][1], m[2][2]}},
        {m[0][3], m[1][3], m[2][3]}};
    return gd_wrap(GD_TYPE(TRANSFORM3D), &made);
}

gd_variant from_bounds(muster_bounds bounds) {
    muster_vec3 box[2] = {
        bounds.min, {bounds.max.x - bounds.min.x, bounds.max.y - bounds.min.y, bounds.max.z - bounds.min.z}};
    return gd_wrap(GD_TYPE(AABB), box);
}
