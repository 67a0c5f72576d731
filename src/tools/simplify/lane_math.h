// Quadrics and closest points on the vector layer, for the simplifier's kernels.
#ifndef MU_TOOLS_SIMPLIFY_LANE_MATH_H
#define MU_TOOLS_SIMPLIFY_LANE_MATH_H

#include "tools/simplify/lanes.h"

typedef struct quadric8 {
    mu_v8 diagonal;
    mu_v8 mixed;
    mu_v8 b;
    mu_f8 c;
} quadric8;

// The closest point of a triangle to a query.
typedef struct hit8 {
    mu_f8 u, v;
    mu_f8 distance_squared;
    mu_f8 inside; // a mask: not on an edge
    mu_v8 miss;   // from the query to the point
    mu_v8 normal; // the triangle's, of any length
} hit8;

MU_INLINE mu_v8 load_point(const mu_lane_point *point) {
    return mu_v8_load(point->xyz);
}

MU_INLINE mu_v8 zero_point(void) {
    return mu_v8_splat(0, 0, 0);
}

MU_INLINE mu_v8 place_position(const uint32_t *corners, const mu_lane_point *posed, mu_surface_point place) {
    const uint32_t *points = corners + 3 * (size_t)place.triangle;
    mu_v8 position = mu_v8_scale(load_point(&posed[points[0]]), mu_f8_splat(1 - place.u - place.v));
    position = mu_v8_add_scaled(position, load_point(&posed[points[1]]), mu_f8_splat(place.u));
    return mu_v8_add_scaled(position, load_point(&posed[points[2]]), mu_f8_splat(place.v));
}

MU_INLINE quadric8 load_quadric(const mu_lane_quadric *q) {
    return (quadric8){load_point(&q->diagonal), load_point(&q->mixed), load_point(&q->b), mu_f8_load(q->c)};
}

MU_INLINE void store_quadric(mu_lane_quadric *to, quadric8 q) {
    mu_v8_store(to->diagonal.xyz, q.diagonal);
    mu_v8_store(to->mixed.xyz, q.mixed);
    mu_v8_store(to->b.xyz, q.b);
    mu_f8_store(to->c, q.c);
}

// sum += q * weight
MU_INLINE void add_quadric(mu_lane_quadric *sum, const quadric8 *q, mu_f8 weight) {
    mu_v8_store(sum->diagonal.xyz, mu_v8_add_scaled(load_point(&sum->diagonal), q->diagonal, weight));
    mu_v8_store(sum->mixed.xyz, mu_v8_add_scaled(load_point(&sum->mixed), q->mixed, weight));
    mu_v8_store(sum->b.xyz, mu_v8_add_scaled(load_point(&sum->b), q->b, weight));
    mu_f8_store(sum->c, mu_f8_madd(q->c, weight, mu_f8_load(sum->c)));
}

// The squared distance from a plane that the point now lies `height` above, plus `slide` times the
// squared distance moved.
MU_INLINE quadric8 plane_quadric(mu_v8 n, mu_f8 height, float slide) {
    mu_f8 even = mu_f8_splat(slide);
    return (quadric8){
        .diagonal = {mu_f8_madd(n.x, n.x, even), mu_f8_madd(n.y, n.y, even), mu_f8_madd(n.z, n.z, even)},
        .mixed = {mu_f8_mul(n.y, n.z), mu_f8_mul(n.z, n.x), mu_f8_mul(n.x, n.y)},
        .b = mu_v8_scale(n, height),
        .c = mu_f8_mul(height, height),
    };
}

// A times d
MU_INLINE mu_v8 quadric_times(const quadric8 *q, mu_v8 d) {
    mu_f8 x = mu_v8_dot((mu_v8){q->diagonal.x, q->mixed.z, q->mixed.y}, d);
    mu_f8 y = mu_v8_dot((mu_v8){q->mixed.z, q->diagonal.y, q->mixed.x}, d);
    mu_f8 z = mu_v8_dot((mu_v8){q->mixed.y, q->mixed.x, q->diagonal.z}, d);
    return (mu_v8){x, y, z};
}

// The same error, measured from the point moved by d.
MU_INLINE quadric8 move_quadric(quadric8 q, mu_v8 d) {
    mu_v8 b = mu_v8_add(q.b, quadric_times(&q, d));
    q.c = mu_f8_add(q.c, mu_v8_dot(mu_v8_add(q.b, b), d));
    q.b = b;
    return q;
}

MU_INLINE mu_f8 safe_divide(mu_f8 a, mu_f8 positive) {
    return mu_f8_div(a, mu_f8_max(positive, mu_f8_splat(1e-30F)));
}

// How far along an edge its closest point lies. `start` is measured from the query.
MU_INLINE mu_f8 along_edge(mu_v8 start, mu_v8 edge) {
    mu_f8 along = safe_divide(mu_f8_negate(mu_v8_dot(start, edge)), mu_v8_dot(edge, edge));
    return mu_f8_min(mu_f8_max(along, mu_f8_zero()), mu_f8_splat(1));
}

// Keeps the nearer point in each lane, and returns the mask of those that changed.
MU_INLINE mu_f8 keep_nearer(hit8 *best, mu_f8 u, mu_f8 v, mu_v8 miss) {
    mu_f8 distance_squared = mu_v8_dot(miss, miss);
    mu_f8 nearer = mu_f8_less(distance_squared, best->distance_squared);
    best->u = mu_f8_select(nearer, u, best->u);
    best->v = mu_f8_select(nearer, v, best->v);
    best->miss = mu_v8_select(nearer, miss, best->miss);
    best->distance_squared = mu_f8_min(distance_squared, best->distance_squared);
    return nearer;
}

MU_INLINE hit8 closest_on_triangle(mu_v8 query, mu_v8 a, mu_v8 b, mu_v8 c) {
    mu_f8 zero = mu_f8_zero();
    mu_f8 one = mu_f8_splat(1);
    mu_v8 start = mu_v8_sub(a, query);
    mu_v8 ab = mu_v8_sub(b, a);
    mu_v8 ac = mu_v8_sub(c, a);
    hit8 hit = {.normal = mu_v8_cross(ab, ac)};
    mu_v8 dual = mu_v8_cross(hit.normal, start);
    mu_f8 scale = safe_divide(one, mu_v8_dot(hit.normal, hit.normal));
    hit.u = mu_f8_negate(mu_f8_mul(mu_v8_dot(dual, ac), scale));
    hit.v = mu_f8_mul(mu_v8_dot(dual, ab), scale);
    mu_f8 least_share = mu_f8_min(mu_f8_min(hit.u, hit.v), mu_f8_sub(one, mu_f8_add(hit.u, hit.v)));
    hit.inside = mu_f8_less(zero, least_share);
    hit.miss = mu_v8_add_scaled(mu_v8_add_scaled(start, ab, hit.u), ac, hit.v);
    hit.distance_squared = mu_f8_select(hit.inside, mu_v8_dot(hit.miss, hit.miss), mu_f8_splat(INFINITY));
    if (mu_f8_bits(hit.inside) == 0xFF) {
        return hit;
    }
    mu_f8 t = along_edge(start, ab);
    keep_nearer(&hit, t, zero, mu_v8_add_scaled(start, ab, t));
    t = along_edge(start, ac);
    keep_nearer(&hit, zero, t, mu_v8_add_scaled(start, ac, t));
    mu_v8 from_b = mu_v8_sub(b, query);
    mu_v8 bc = mu_v8_sub(c, b);
    t = along_edge(from_b, bc);
    keep_nearer(&hit, mu_f8_sub(one, t), t, mu_v8_add_scaled(from_b, bc, t));
    return hit;
}

#endif
