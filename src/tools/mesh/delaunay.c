// Lifted onto a paraboloid, the points' lower hull is the triangulation. Each is lifted a hair further by its
// own amount, which settles ties such as the four corners of a square.
#include "tools/mesh/delaunay.h"

#include "base/random.h"

#include <math.h>

#define TIE_BREAK 1e-9
#define LEAST_AREA 1e-6 // twice a triangle's; less is three points on a line, but for rounding

// Relative to the point `from`.
static void lift(const float *positions, size_t point, size_t from, double lifted[3]) {
    lifted[0] = (double)positions[2 * point] - positions[2 * from];
    lifted[1] = (double)positions[2 * point + 1] - positions[2 * from + 1];
    lifted[2] =
        lifted[0] * lifted[0] + lifted[1] * lifted[1] +
        TIE_BREAK * ((double)mu_random_unit(&(mu_random){point}) - mu_random_unit(&(mu_random){from}));
}

// Whether the corners run counter-clockwise, with no other point inside their circle.
static bool is_face(const float *positions, uint32_t count, const uint32_t corners[3]) {
    double u[3], v[3];
    lift(positions, corners[1], corners[0], u);
    lift(positions, corners[2], corners[0], v);
    const double normal[3] = {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                              u[0] * v[1] - u[1] * v[0]};
    bool is_empty = normal[2] > LEAST_AREA;
    for (uint32_t i = 0; is_empty && i < count; i++) {
        double other[3];
        lift(positions, i, corners[0], other);
        is_empty = i == corners[1] || i == corners[2] ||
                   normal[0] * other[0] + normal[1] * other[1] + normal[2] * other[2] >= 0;
    }
    return is_empty;
}

uint32_t mu_delaunay(const float *positions, uint32_t count, uint32_t *corners) {
    size_t found = 0;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = a + 1; b < count; b++) {
            for (uint32_t c = a + 1; c < count && found + 1 < (size_t)2 * count; c++) {
                uint32_t *next = &corners[3 * found];
                next[0] = a;
                next[1] = b;
                next[2] = c;
                found += is_face(positions, count, next);
            }
        }
    }
    return (uint32_t)found;
}
