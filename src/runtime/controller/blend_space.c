// The weights of a blend's clips. Each kind is continuous in its parameters, and plays a clip alone at its
// point.
#include "runtime/controller/motion.h"

#include <float.h>

#define SAME_ANGLE 2e-6F // radians; so that rounding does not bring a second direction's clips in
#define FURTHEST 1e12F   // past every point, and small enough to square

typedef struct weight_list {
    uint32_t *points;
    float *weights;
    uint32_t count;
} weight_list;

static void add_weight(weight_list *list, uint32_t point, float weight) {
    if (!(weight > 0)) {
        return;
    }
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->points[i] == point) {
            list->weights[i] += weight;
            return;
        }
    }
    list->points[list->count] = point;
    list->weights[list->count++] = weight;
}

// Along a line that has the point `before`, and then those from `next` up to `end`, ascending by x.
static void blend_along(const mu_blend_point *points, uint32_t before, uint32_t next, uint32_t end, float x,
                        float weight, weight_list *list) {
    for (; next < end && x >= points[next].x; next++) {
        before = next;
    }
    float share =
        next < end && x > points[before].x ? (x - points[before].x) / (points[next].x - points[before].x) : 0;
    add_weight(list, before, weight * (1 - share));
    add_weight(list, next, weight * share);
}

// The points of one direction start at `first`, and go outwards from any centre.
static void blend_outwards(const mu_blend_point *points, uint32_t count, uint32_t first, float radius,
                           float weight, weight_list *list) {
    uint32_t end = first + 1;
    while (end < count && points[end].y == points[first].y) {
        end++;
    }
    bool has_centre = points[0].x == 0;
    blend_along(points, has_centre ? 0 : first, has_centre ? first : first + 1, end, radius, weight, list);
}

// atan2f(), to 3e-7, at a quarter of its cost. The series is 4.4.49 of Abramowitz and Stegun.
static float angle_of(float x, float y) {
    float t = MU_MIN(fabsf(x), fabsf(y)) / MU_MAX(MU_MAX(fabsf(x), fabsf(y)), FLT_MIN);
    float t2 = t * t;
    float t4 = t2 * t2;
    float even = 1 + t4 * (0.1999355085F + t4 * (0.1065626393F + t4 * (0.0429096138F + t4 * 0.0028662257F)));
    float odd = 0.3333314528F + t4 * (0.1420889944F + t4 * (0.0752896400F + t4 * 0.0161657367F));
    float angle = t * (even - t2 * odd);
    angle = MU_PI / 4 - copysignf(MU_PI / 4 - angle, fabsf(x) - fabsf(y));
    return copysignf(MU_PI / 2 - copysignf(MU_PI / 2 - angle, x), y);
}

// Between the two directions on either side, by angle, and along each by radius.
static void blend_directional(const mu_blend_point *points, uint32_t count, float x, float y,
                              weight_list *list) {
    float angle = angle_of(x, y);
    uint32_t first = points[0].x == 0;
    uint32_t after = first;
    while (after < count && points[after].y <= angle) {
        after++;
    }
    uint32_t before = after == first ? count - 1 : after - 1;
    while (before > first && points[before - 1].y == points[before].y) {
        before--;
    }
    float from = points[before].y - (after == first ? 2 * MU_PI : 0);
    float to = after == count ? points[first].y + 2 * MU_PI : points[after].y;
    float share = to > from ? mu_clamp((angle - from) / (to - from), 0, 1) : 0;
    share = angle - from < SAME_ANGLE ? 0 : to - angle < SAME_ANGLE ? 1 : share;
    float radius = sqrtf(x * x + y * y);
    blend_outwards(points, count, before, radius, 1 - share, list);
    blend_outwards(points, count, after == count ? first : after, radius, share, list);
}

// Twice the area of the triangle from (x, y) to a and b.
static float signed_area(const mu_blend_point *a, const mu_blend_point *b, float x, float y) {
    return (a->x - x) * (b->y - y) - (b->x - x) * (a->y - y);
}

static bool blend_inside(const mu_blend_point *points, const uint8_t *corners, float x, float y,
                         weight_list *list) {
    float areas[3];
    for (int i = 0; i < 3; i++) {
        areas[i] = signed_area(&points[corners[(i + 1) % 3]], &points[corners[(i + 2) % 3]], x, y);
    }
    float total = areas[0] + areas[1] + areas[2];
    if (!(areas[0] >= 0 && areas[1] >= 0 && areas[2] >= 0 && total > 0)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        add_weight(list, corners[i], areas[i] / total);
    }
    return true;
}

// In double precision, since from far away all edges are at nearly one distance.
static void blend_on_nearest_edge(const mu_blend_point *points, const mu_blend_triangle *triangles,
                                  uint32_t count, double x, double y, weight_list *list) {
    uint32_t ends[2] = {0, 0};
    float share = 0;
    double nearest = INFINITY;
    for (uint32_t edge = 0; edge < 3 * count; edge++) {
        uint32_t a = triangles[edge / 3].corners[edge % 3];
        uint32_t b = triangles[edge / 3].corners[(edge + 1) % 3];
        double along_x = points[b].x - points[a].x, along_y = points[b].y - points[a].y;
        double off_x = x - points[a].x, off_y = y - points[a].y;
        double t =
            (off_x * along_x + off_y * along_y) / MU_MAX(along_x * along_x + along_y * along_y, MU_TINY);
        t = MU_MIN(MU_MAX(t, 0), 1);
        off_x -= t * along_x;
        off_y -= t * along_y;
        if (off_x * off_x + off_y * off_y < nearest) {
            nearest = off_x * off_x + off_y * off_y;
            ends[0] = a;
            ends[1] = b;
            share = (float)t;
        }
    }
    add_weight(list, ends[0], 1 - share);
    add_weight(list, ends[1], share);
}

// Barycentric within the triangles, and outside them as at the nearest point of their hull.
static void blend_freeform(const mu_controller *controller, const mu_state *state, float x, float y,
                           weight_list *list) {
    const mu_blend_point *points = &controller->points[state->first_point];
    const mu_blend_triangle *triangles = &controller->triangles[state->first_triangle];
    x = mu_clamp(x * state->axis_scales[0], -FURTHEST, FURTHEST);
    y = mu_clamp(y * state->axis_scales[1], -FURTHEST, FURTHEST);
    for (uint32_t i = 0; i < state->triangle_count; i++) {
        if (blend_inside(points, triangles[i].corners, x, y, list)) {
            return;
        }
    }
    blend_on_nearest_edge(points, triangles, state->triangle_count, x, y, list);
}

uint32_t mu_blend_weights(const mu_controller *controller, const mu_state *state, float x, float y,
                          uint32_t points[MU_MAX_BLENDED_CLIPS], float weights[MU_MAX_BLENDED_CLIPS]) {
    weight_list list = {points, weights, 0};
    const mu_blend_point *first = &controller->points[state->first_point];
    if (state->blend_type == MU_BLEND_FREEFORM) {
        blend_freeform(controller, state, x, y, &list);
    } else if (state->blend_type == MU_BLEND_DIRECTIONAL) {
        blend_directional(first, state->point_count, x, y, &list);
    } else if (state->point_count > 0) {
        blend_along(first, 0, 1, state->point_count, x, 1, &list);
    }
    return list.count;
}
