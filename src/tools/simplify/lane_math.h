// Quadrics and closest points on the vector layer, for the simplifier's kernels.
#ifndef MU_TOOLS_SIMPLIFY_LANE_MATH_H
#define MU_TOOLS_SIMPLIFY_LANE_MATH_H

#include "tools/simplify/lanes.h"

typedef struct mu_quadric8 {
    mu_v8 diagonal;
    mu_v8 mixed;
    mu_v8 b;
    mu_f8 c;
} mu_quadric8;

// The closest point of a triangle to a query, per lane.
typedef struct mu_hit8 {
    mu_f8 u, v;
    mu_f8 distance_squared;
    mu_f8 inside; // a mask: not on an edge
    mu_v8 offset; // from the query to the point
    mu_v8 normal; // the triangle's, of any length
} mu_hit8;

MU_INLINE mu_v8 mu_lane_load(const mu_lane_point *point) {
    return mu_v8_load(point->xyz);
}

MU_INLINE mu_v8 mu_lane_zero(void) {
    return mu_v8_splat(0, 0, 0);
}

MU_INLINE mu_v8 mu_lane_interpolate(const uint32_t *indices, const mu_lane_point *posed,
                                    mu_surface_point at) {
    const uint32_t *points = indices + 3 * (size_t)at.triangle;
    mu_v8 position = mu_v8_scale(mu_lane_load(&posed[points[0]]), mu_f8_splat(1 - at.u - at.v));
    position = mu_v8_add_scaled(position, mu_lane_load(&posed[points[1]]), mu_f8_splat(at.u));
    return mu_v8_add_scaled(position, mu_lane_load(&posed[points[2]]), mu_f8_splat(at.v));
}

MU_INLINE mu_quadric8 mu_quadric_load(const mu_lane_quadric *q) {
    return (mu_quadric8){mu_lane_load(&q->diagonal), mu_lane_load(&q->mixed), mu_lane_load(&q->b),
                         mu_f8_load(q->c)};
}

MU_INLINE void mu_quadric_store(mu_lane_quadric *to, mu_quadric8 q) {
    mu_v8_store(to->diagonal.xyz, q.diagonal);
    mu_v8_store(to->mixed.xyz, q.mixed);
    mu_v8_store(to->b.xyz, q.b);
    mu_f8_store(to->c, q.c);
}

// sum += q * weight
MU_INLINE void mu_quadric_add(mu_lane_quadric *sum, const mu_quadric8 *q, mu_f8 weight) {
    mu_v8_store(sum->diagonal.xyz, mu_v8_add_scaled(mu_lane_load(&sum->diagonal), q->diagonal, weight));
    mu_v8_store(sum->mixed.xyz, mu_v8_add_scaled(mu_lane_load(&sum->mixed), q->mixed, weight));
    mu_v8_store(sum->b.xyz, mu_v8_add_scaled(mu_lane_load(&sum->b), q->b, weight));
    mu_f8_store(sum->c, mu_f8_madd(q->c, weight, mu_f8_load(sum->c)));
}

// The squared distance from a plane that the point now lies `height` above, plus `slide` times the
// squared distance moved.
MU_INLINE mu_quadric8 mu_quadric_from_plane(mu_v8 n, mu_f8 height, float slide) {
    mu_f8 even = mu_f8_splat(slide);
    return (mu_quadric8){
        .diagonal = {mu_f8_madd(n.x, n.x, even), mu_f8_madd(n.y, n.y, even), mu_f8_madd(n.z, n.z, even)},
        .mixed = {mu_f8_mul(n.y, n.z), mu_f8_mul(n.z, n.x), mu_f8_mul(n.x, n.y)},
        .b = mu_v8_scale(n, height),
        .c = mu_f8_mul(height, height),
    };
}

// A times d
MU_INLINE mu_v8 mu_quadric_times(const mu_quadric8 *q, mu_v8 d) {
    mu_f8 x = mu_v8_dot((mu_v8){q->diagonal.x, q->mixed.z, q->mixed.y}, d);
    mu_f8 y = mu_v8_dot((mu_v8){q->mixed.z, q->diagonal.y, q->mixed.x}, d);
    mu_f8 z = mu_v8_dot((mu_v8){q->mixed.y, q->mixed.x, q->diagonal.z}, d);
    return (mu_v8){x, y, z};
}

// The same error, measured from the point moved by d: b gains A d, and c gains d'Ad + 2b'd.
MU_INLINE mu_quadric8 mu_quadric_move(mu_quadric8 q, mu_v8 d) {
    mu_v8 b = mu_v8_add(q.b, mu_quadric_times(&q, d));
    q.c = mu_f8_add(q.c, mu_v8_dot(mu_v8_add(q.b, b), d));
    q.b = b;
    return q;
}

MU_INLINE mu_f8 mu_lane_divide(mu_f8 a, mu_f8 positive) {
    return mu_f8_div(a, mu_f8_max(positive, mu_f8_splat(1e-30F)));
}

// How far along an edge its closest point lies. `start` is measured from the query.
MU_INLINE mu_f8 mu_lane_along_edge(mu_v8 start, mu_v8 edge) {
    mu_f8 along = mu_lane_divide(mu_f8_negate(mu_v8_dot(start, edge)), mu_v8_dot(edge, edge));
    return mu_f8_min(mu_f8_max(along, mu_f8_zero()), mu_f8_splat(1));
}

// Keeps the nearer point in each lane, and returns the mask of those that changed.
MU_INLINE mu_f8 mu_hit8_keep_nearer(mu_hit8 *best, mu_f8 u, mu_f8 v, mu_v8 offset) {
    mu_f8 distance_squared = mu_v8_dot(offset, offset);
    mu_f8 nearer = mu_f8_less(distance_squared, best->distance_squared);
    best->u = mu_f8_select(nearer, u, best->u);
    best->v = mu_f8_select(nearer, v, best->v);
    best->offset = mu_v8_select(nearer, offset, best->offset);
    best->distance_squared = mu_f8_min(distance_squared, best->distance_squared);
    return nearer;
}

// Projects the query onto the plane, and tries the three edges only if some lane falls outside. The
// BVH has another form of this, which reads terms that it stores per triangle and so never divides.
MU_INLINE mu_hit8 mu_closest_on_triangle(mu_v8 query, mu_v8 a, mu_v8 b, mu_v8 c) {
    mu_f8 zero = mu_f8_zero();
    mu_f8 one = mu_f8_splat(1);
    mu_v8 start = mu_v8_sub(a, query);
    mu_v8 ab = mu_v8_sub(b, a);
    mu_v8 ac = mu_v8_sub(c, a);
    mu_hit8 hit = {.normal = mu_v8_cross(ab, ac)};
    mu_v8 dual = mu_v8_cross(hit.normal, start);
    mu_f8 scale = mu_lane_divide(one, mu_v8_dot(hit.normal, hit.normal));
    hit.u = mu_f8_negate(mu_f8_mul(mu_v8_dot(dual, ac), scale));
    hit.v = mu_f8_mul(mu_v8_dot(dual, ab), scale);
    mu_f8 least_weight = mu_f8_min(mu_f8_min(hit.u, hit.v), mu_f8_sub(one, mu_f8_add(hit.u, hit.v)));
    hit.inside = mu_f8_less(zero, least_weight);
    hit.offset = mu_v8_add_scaled(mu_v8_add_scaled(start, ab, hit.u), ac, hit.v);
    hit.distance_squared = mu_f8_select(hit.inside, mu_v8_dot(hit.offset, hit.offset), mu_f8_splat(INFINITY));
    if (mu_f8_bits(hit.inside) == 0xFF) {
        return hit;
    }
    mu_f8 t = mu_lane_along_edge(start, ab);
    mu_hit8_keep_nearer(&hit, t, zero, mu_v8_add_scaled(start, ab, t));
    t = mu_lane_along_edge(start, ac);
    mu_hit8_keep_nearer(&hit, zero, t, mu_v8_add_scaled(start, ac, t));
    mu_v8 from_b = mu_v8_sub(b, query);
    mu_v8 bc = mu_v8_sub(c, b);
    t = mu_lane_along_edge(from_b, bc);
    mu_hit8_keep_nearer(&hit, mu_f8_sub(one, t), t, mu_v8_add_scaled(from_b, bc, t));
    return hit;
}

#endif
