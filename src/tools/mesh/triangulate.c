#include "tools/mesh/triangulate.h"

#include <string.h>

typedef struct outline {
    const mu_vec3 *positions;
    const uint32_t *corners;
    size_t count;
    mu_vec3 normal;
} outline;

static mu_vec3 corner_at(const outline *shape, size_t index) {
    return shape->positions[shape->corners[index % shape->count]];
}

// Positive where the path from a through b to c turns the way that the polygon does.
static float turn(const outline *shape, mu_vec3 a, mu_vec3 b, mu_vec3 c) {
    return mu_dot(mu_triangle_normal(a, b, c), shape->normal);
}

static bool is_convex(const outline *shape) {
    for (size_t i = 0; i < shape->count; i++) {
        if (turn(shape, corner_at(shape, i), corner_at(shape, i + 1), corner_at(shape, i + 2)) < 0) {
            return false;
        }
    }
    return true;
}

// Whether the three corners from `first` on make a triangle inside the polygon.
static bool is_ear(const outline *shape, size_t first) {
    mu_vec3 a = corner_at(shape, first);
    mu_vec3 b = corner_at(shape, first + 1);
    mu_vec3 c = corner_at(shape, first + 2);
    if (turn(shape, a, b, c) <= 0) {
        return false;
    }
    for (size_t i = 3; i < shape->count; i++) {
        mu_vec3 point = corner_at(shape, first + i);
        if (turn(shape, a, b, point) > 0 && turn(shape, b, c, point) > 0 && turn(shape, c, a, point) >= 0) {
            return false;
        }
    }
    return true;
}

static void write_fan(const outline *shape, uint32_t *triangles) {
    for (size_t i = 2; i < shape->count; i++) {
        *triangles++ = shape->corners[0];
        *triangles++ = shape->corners[i - 1];
        *triangles++ = shape->corners[i];
    }
}

// A polygon that crosses itself runs out of ears; what is left of it becomes a fan.
static void clip_ears(outline shape, uint32_t *triangles) {
    uint32_t left[MU_MAX_CONCAVE_CORNERS];
    memcpy(left, shape.corners, shape.count * sizeof *left);
    shape.corners = left;
    size_t first = 0;
    for (size_t misses = 0; shape.count > 3 && misses < shape.count; first = (first + 1) % shape.count) {
        if (!is_ear(&shape, first)) {
            misses++;
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            *triangles++ = left[(first + i) % shape.count];
        }
        size_t tip = (first + 1) % shape.count;
        shape.count--;
        memmove(left + tip, left + tip + 1, (shape.count - tip) * sizeof *left);
        misses = 0;
    }
    write_fan(&shape, triangles);
}

bool mu_triangulate(const mu_vec3 *positions, const uint32_t *corners, size_t count, uint32_t *triangles) {
    outline shape = {positions, corners, count, {0, 0, 0}};
    for (size_t i = 2; i < count; i++) {
        mu_vec3 part =
            mu_triangle_normal(corner_at(&shape, 0), corner_at(&shape, i - 1), corner_at(&shape, i));
        shape.normal = mu_add(shape.normal, part);
    }
    bool convex = count == 3 || is_convex(&shape);
    if (convex || count > MU_MAX_CONCAVE_CORNERS) {
        write_fan(&shape, triangles);
        return convex;
    }
    clip_ears(shape, triangles);
    return true;
}
