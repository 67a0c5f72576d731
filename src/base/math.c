#include "base/math.h"

mu_quat mu_quat_multiply(mu_quat a, mu_quat b) {
    return (mu_quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
        a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
        a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
    };
}

mu_quat mu_quat_normalize(mu_quat q) {
    float length = sqrtf(mu_quat_dot(q, q));
    if (!(length > MU_TINY)) {
        return mu_quat_identity();
    }
    return (mu_quat){q.x / length, q.y / length, q.z / length, q.w / length};
}

mu_quat mu_quat_from_axis_angle(mu_vec3 unit_axis, float radians) {
    mu_vec3 v = mu_scale(unit_axis, sinf(radians / 2));
    return (mu_quat){v.x, v.y, v.z, cosf(radians / 2)};
}

mu_quat mu_quat_slerp(mu_quat a, mu_quat b, float t) {
    float cosine = mu_quat_dot(a, b);
    float from = 1 - t;
    float to = t;
    const float nearly_parallel = 0.99999F; // past it the sines vanish, and a lerp is as exact
    if (fabsf(cosine) < nearly_parallel) {
        float angle = acosf(fabsf(cosine));
        from = sinf(from * angle);
        to = sinf(to * angle);
    }
    to = cosine < 0 ? -to : to;
    mu_quat mixed = {a.x * from + b.x * to, a.y * from + b.y * to, a.z * from + b.z * to,
                     a.w * from + b.w * to};
    return mu_quat_normalize(mixed);
}

mu_vec3 mu_quat_rotate(mu_quat q, mu_vec3 v) {
    mu_vec3 axis = mu_v3(q.x, q.y, q.z);
    mu_vec3 twice = mu_scale(mu_cross(axis, v), 2);
    return mu_add(mu_add_scaled(v, twice, q.w), mu_cross(axis, twice));
}

mu_matrix mu_matrix_from_columns(mu_vec3 x, mu_vec3 y, mu_vec3 z, mu_vec3 translation) {
    return (mu_matrix){{
        {x.x, y.x, z.x, translation.x},
        {x.y, y.y, z.y, translation.y},
        {x.z, y.z, z.z, translation.z},
    }};
}

mu_matrix mu_matrix_from_transform(const mu_transform *transform) {
    mu_quat q = mu_quat_normalize(transform->rotation);
    mu_vec3 x = {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w)};
    mu_vec3 y = {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w)};
    mu_vec3 z = {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y)};
    mu_vec3 scale = transform->scale;
    return mu_matrix_from_columns(mu_scale(x, scale.x), mu_scale(y, scale.y), mu_scale(z, scale.z),
                                  transform->translation);
}

mu_matrix mu_matrix_multiply(const mu_matrix *a, const mu_matrix *b) {
    mu_matrix product;
    for (int row = 0; row < 3; row++) {
        const float *left = a->m[row];
        for (int column = 0; column < 4; column++) {
            product.m[row][column] =
                left[0] * b->m[0][column] + left[1] * b->m[1][column] + left[2] * b->m[2][column];
        }
        product.m[row][3] += left[3];
    }
    return product;
}

float mu_matrix_determinant(const mu_matrix *a) {
    return mu_dot(mu_matrix_column(a, 0), mu_cross(mu_matrix_column(a, 1), mu_matrix_column(a, 2)));
}

float mu_matrix_stretch(const mu_matrix *matrix) {
    // Gershgorin's bound on the largest eigenvalue of the Gram matrix.
    float largest = 0;
    for (int i = 0; i < 3; i++) {
        float sum = 0;
        for (int j = 0; j < 3; j++) {
            sum += fabsf(mu_dot(mu_matrix_column(matrix, i), mu_matrix_column(matrix, j)));
        }
        largest = MU_MAX(largest, sum);
    }
    return sqrtf(largest);
}

// The inverse transpose times the determinant, which exists for a singular matrix too.
static mu_matrix cofactors(const mu_matrix *a) {
    mu_vec3 x = mu_matrix_column(a, 0);
    mu_vec3 y = mu_matrix_column(a, 1);
    mu_vec3 z = mu_matrix_column(a, 2);
    return mu_matrix_from_columns(mu_cross(y, z), mu_cross(z, x), mu_cross(x, y), mu_v3(0, 0, 0));
}

bool mu_matrix_near(const mu_matrix *a, const mu_matrix *b, float tolerance) {
    bool is_near = true;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            is_near &= fabsf(a->m[row][column] - b->m[row][column]) <= tolerance;
        }
    }
    return is_near;
}

bool mu_matrix_invert(const mu_matrix *a, mu_matrix *inverse) {
    float determinant = mu_matrix_determinant(a);
    if (!(fabsf(determinant) > MU_TINY) || !isfinite(determinant)) {
        *inverse = mu_matrix_identity();
        return false;
    }
    mu_matrix transposed = cofactors(a);
    mu_vec3 translation = mu_matrix_column(a, 3);
    for (int row = 0; row < 3; row++) {
        mu_vec3 axis = mu_scale(mu_matrix_column(&transposed, row), 1 / determinant);
        inverse->m[row][0] = axis.x;
        inverse->m[row][1] = axis.y;
        inverse->m[row][2] = axis.z;
        inverse->m[row][3] = -mu_dot(axis, translation);
    }
    return true;
}

mu_vec3 mu_matrix_normal(const mu_matrix *a, mu_vec3 normal) {
    mu_matrix cofactor = cofactors(a);
    mu_vec3 transformed = mu_normalize(mu_matrix_vector(&cofactor, normal));
    return mu_matrix_determinant(a) < 0 ? mu_scale(transformed, -1) : transformed;
}

// Shepperd's method: start from the largest component, so that nothing small is divided by.
static mu_quat rotation_from_axes(mu_vec3 x, mu_vec3 y, mu_vec3 z) {
    float trace = x.x + y.y + z.z;
    mu_quat q;
    if (trace > 0) {
        q = (mu_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace};
    } else if (x.x > y.y && x.x > z.z) {
        q = (mu_quat){1 + x.x - y.y - z.z, y.x + x.y, z.x + x.z, y.z - z.y};
    } else if (y.y > z.z) {
        q = (mu_quat){y.x + x.y, 1 + y.y - x.x - z.z, z.y + y.z, z.x - x.z};
    } else {
        q = (mu_quat){z.x + x.z, z.y + y.z, 1 + z.z - x.x - y.y, x.y - y.x};
    }
    return mu_quat_normalize(q);
}

mu_transform mu_matrix_decompose(const mu_matrix *a) {
    float mirror = mu_matrix_determinant(a) < 0 ? -1.0F : 1.0F;
    mu_vec3 axes[3];
    float lengths[3];
    for (int i = 0; i < 3; i++) {
        lengths[i] = mu_length(mu_matrix_column(a, i));
        axes[i] = mu_normalize(mu_matrix_column(a, i));
    }
    axes[0] = mu_scale(axes[0], mirror);
    for (int i = 0; i < 3; i++) {
        if (lengths[i] == 0) { // a flattened axis still has a direction
            axes[i] = mu_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
        }
    }
    return (mu_transform){
        .translation = mu_matrix_column(a, 3),
        .rotation = rotation_from_axes(axes[0], axes[1], axes[2]),
        .scale = {lengths[0] * mirror, lengths[1], lengths[2]},
    };
}
