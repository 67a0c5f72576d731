#include "tools/io/fbx/euler.h"

#define GIMBAL_LOCK 1e-6 // below this, the rounding of a float quaternion would decide the angle
#define DEGREES_PER_RADIAN 57.29577951308232

static const uint8_t axes[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

mu_quat mu_fbx_euler(const double degrees[3], uint32_t order) {
    mu_quat rotation = mu_quat_identity();
    for (size_t i = 0; i < 3; i++) {
        uint8_t axis = axes[order][i];
        float radians = (float)remainder(degrees[axis], 720) * (MU_PI / 180);
        mu_quat turn = mu_quat_from_axis_angle(mu_v3(axis == 0, axis == 1, axis == 2), radians);
        rotation = mu_quat_multiply(turn, rotation);
    }
    return rotation;
}

// Moves each angle by whole turns to lie nearest its reference, and returns the distance left.
static double unwrap(double degrees[3], const double near[3]) {
    double distance = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        degrees[axis] = near[axis] + remainder(degrees[axis] - near[axis], 360);
        distance += fabs(degrees[axis] - near[axis]);
    }
    return distance;
}

// By the sum and the difference of the outer angles, which stay exact at gimbal lock: there, one of
// them stops mattering, and keeps its earlier value.
static void to_xyz(mu_quat rotation, double degrees[3]) {
    double x = rotation.x;
    double y = rotation.y;
    double z = rotation.z;
    double w = rotation.w;
    double below = hypot(w - y, z + x);
    double above = hypot(w + y, z - x);
    double sum = below > GIMBAL_LOCK ? 2 * atan2(z + x, w - y) * DEGREES_PER_RADIAN : degrees[2] + degrees[0];
    double difference =
        above > GIMBAL_LOCK ? 2 * atan2(z - x, w + y) * DEGREES_PER_RADIAN : degrees[2] - degrees[0];
    double first[3] = {(sum - difference) / 2, 2 * atan2(above, below) * DEGREES_PER_RADIAN - 90,
                       (sum + difference) / 2};
    double second[3] = {first[0] + 180, 180 - first[1], first[2] + 180};
    const double *nearest = unwrap(first, degrees) <= unwrap(second, degrees) ? first : second;
    for (size_t axis = 0; axis < 3; axis++) {
        degrees[axis] = nearest[axis];
    }
}

// Another order is XYZ with the axes renamed. Where that mirrors them, it turns the other way.
void mu_fbx_to_euler(mu_quat rotation, uint32_t order, double degrees[3]) {
    const uint8_t *axis = axes[order];
    const float parts[3] = {rotation.x, rotation.y, rotation.z};
    float sign = order % 2 ? -1 : 1;
    double renamed[3] = {sign * degrees[axis[0]], sign * degrees[axis[1]], sign * degrees[axis[2]]};
    to_xyz((mu_quat){sign * parts[axis[0]], sign * parts[axis[1]], sign * parts[axis[2]], rotation.w},
           renamed);
    for (size_t i = 0; i < 3; i++) {
        degrees[axis[i]] = sign * renamed[i];
    }
}
