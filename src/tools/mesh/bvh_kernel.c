// Refitting and searching the tree, eight boxes or triangles at a time.
#include "base/simd/simd.h"
#include "tools/mesh/bvh_layout.h"

#define STACK_SIZE (MU_BVH_MAX_DEPTH * MU_BVH_WIDTH)
#define NO_LEAF UINT32_MAX
#define EDGE_SLACK 1e-6F // keeps a ray from slipping between two triangles

MU_INLINE mu_v8 lower(mu_v8 a, mu_v8 b) {
    return (mu_v8){mu_f8_min(a.x, b.x), mu_f8_min(a.y, b.y), mu_f8_min(a.z, b.z)};
}

MU_INLINE mu_v8 upper(mu_v8 a, mu_v8 b) {
    return (mu_v8){mu_f8_max(a.x, b.x), mu_f8_max(a.y, b.y), mu_f8_max(a.z, b.z)};
}

MU_INLINE float lane_of(mu_f8 a, uint32_t lane) {
    float lanes[MU_LANES];
    mu_f8_store(lanes, a);
    return lanes[lane];
}

MU_INLINE float greatest(mu_f8 a) {
    return -mu_f8_least(mu_f8_negate(a));
}

MU_INLINE void set_lane(float *vectors, uint32_t lane, mu_vec3 value) {
    vectors[lane] = value.x;
    vectors[MU_LANES + lane] = value.y;
    vectors[2 * MU_LANES + lane] = value.z;
}

MU_INLINE mu_v8 gather(const mu_vec3 *positions, const uint32_t *vertices) {
    mu_bvh_vectors lanes;
    for (uint32_t lane = 0; lane < MU_LANES; lane++) {
        set_lane(lanes, lane, positions[vertices[lane]]);
    }
    return mu_v8_load(lanes);
}

// Zero for a vector with no length, which makes its edge a point.
MU_INLINE mu_f8 inverse_square(mu_v8 a) {
    mu_f8 square = mu_v8_dot(a, a);
    mu_f8 tiny = mu_f8_splat(1e-36F);
    return mu_f8_and(mu_f8_less(tiny, square), mu_f8_div(mu_f8_splat(1), mu_f8_max(square, tiny)));
}

MU_INLINE void set_box(mu_bvh_boxes *boxes, uint32_t slot, mu_v8 min, mu_v8 max) {
    set_lane(boxes->min, slot, mu_v3(mu_f8_least(min.x), mu_f8_least(min.y), mu_f8_least(min.z)));
    set_lane(boxes->max, slot, mu_v3(greatest(max.x), greatest(max.y), greatest(max.z)));
}

MU_INLINE void fill_packet(mu_bvh_packet *packet, mu_v8 a, mu_v8 b, mu_v8 c) {
    mu_v8 ab = mu_v8_sub(b, a);
    mu_v8 ac = mu_v8_sub(c, a);
    mu_v8 normal = mu_v8_cross(ab, ac);
    normal = mu_v8_scale(normal, inverse_square(normal));
    mu_v8_store(packet->a, a);
    mu_v8_store(packet->ab, ab);
    mu_v8_store(packet->ac, ac);
    mu_v8_store(packet->to_u, mu_v8_cross(ac, normal));
    mu_v8_store(packet->to_v, mu_v8_cross(normal, ab));
    mu_f8_store(packet->inverse_squares[0], inverse_square(ab));
    mu_f8_store(packet->inverse_squares[1], inverse_square(ac));
    mu_f8_store(packet->inverse_squares[2], inverse_square(mu_v8_sub(c, b)));
}

static void refit(mu_posed_bvh *posed, const mu_vec3 *positions) {
    const mu_bvh *tree = posed->tree;
    for (size_t index = tree->nodes.count; index-- > 0;) {
        const mu_bvh_node *node = &tree->nodes.items[index];
        mu_bvh_boxes *boxes = &posed->boxes[index];
        mu_v8_store(boxes->min, mu_v8_splat(INFINITY, INFINITY, INFINITY));
        mu_v8_store(boxes->max, mu_v8_splat(-INFINITY, -INFINITY, -INFINITY));
        for (uint32_t slot = 0; slot < node->child_count; slot++) {
            uint32_t child = node->children[slot] & ~MU_BVH_LEAF;
            if (!(node->children[slot] & MU_BVH_LEAF)) {
                set_box(boxes, slot, mu_v8_load(posed->boxes[child].min),
                        mu_v8_load(posed->boxes[child].max));
                continue;
            }
            const mu_bvh_leaf *leaf = &tree->leaves.items[child];
            mu_v8 a = gather(positions, leaf->corners[0]);
            mu_v8 b = gather(positions, leaf->corners[1]);
            mu_v8 c = gather(positions, leaf->corners[2]);
            fill_packet(&posed->packets[child], a, b, c);
            set_box(boxes, slot, lower(lower(a, b), c), upper(upper(a, b), c));
        }
    }
}

// The nearest point on each of eight triangles.
typedef struct nearest {
    mu_f8 square, u, v;
} nearest;

// a - b * factor
MU_INLINE mu_v8 minus_scaled(mu_v8 a, mu_v8 b, mu_f8 factor) {
    return (mu_v8){mu_f8_nmadd(b.x, factor, a.x), mu_f8_nmadd(b.y, factor, a.y),
                   mu_f8_nmadd(b.z, factor, a.z)};
}

// Returns the squared distance, and how far along the edge the nearest point is.
MU_INLINE mu_f8 edge_distance(mu_v8 offset, mu_v8 edge, const float *inverse_squares, mu_f8 *along) {
    mu_f8 t = mu_f8_mul(mu_v8_dot(offset, edge), mu_f8_load(inverse_squares));
    *along = mu_f8_min(mu_f8_max(t, mu_f8_zero()), mu_f8_splat(1));
    mu_v8 gap = minus_scaled(offset, edge, *along);
    return mu_v8_dot(gap, gap);
}

MU_INLINE nearest nearer(nearest best, mu_f8 square, mu_f8 u, mu_f8 v) {
    mu_f8 wins = mu_f8_less(square, best.square);
    return (nearest){mu_f8_min(square, best.square), mu_f8_select(wins, u, best.u),
                     mu_f8_select(wins, v, best.v)};
}

// Every candidate is a true point of its triangle, so a sliver can never seem closer than it is.
MU_INLINE nearest nearest_in_packet(const mu_bvh_packet *packet, mu_v8 point) {
    mu_f8 zero = mu_f8_zero();
    mu_f8 one = mu_f8_splat(1);
    mu_v8 ab = mu_v8_load(packet->ab);
    mu_v8 ac = mu_v8_load(packet->ac);
    mu_v8 offset = mu_v8_sub(point, mu_v8_load(packet->a));
    mu_f8 u = mu_f8_min(mu_f8_max(mu_v8_dot(offset, mu_v8_load(packet->to_u)), zero), one);
    mu_f8 v = mu_f8_min(mu_f8_max(mu_v8_dot(offset, mu_v8_load(packet->to_v)), zero), mu_f8_sub(one, u));
    mu_v8 gap = minus_scaled(minus_scaled(offset, ab, u), ac, v);
    nearest best = {mu_v8_dot(gap, gap), u, v};
    mu_f8 t;
    mu_f8 square = edge_distance(offset, ab, packet->inverse_squares[0], &t);
    best = nearer(best, square, t, zero);
    square = edge_distance(offset, ac, packet->inverse_squares[1], &t);
    best = nearer(best, square, zero, t);
    square = edge_distance(mu_v8_sub(offset, ab), mu_v8_sub(ac, ab), packet->inverse_squares[2], &t);
    return nearer(best, square, mu_f8_sub(one, t), t);
}

MU_INLINE mu_f8 box_squares(const mu_bvh_boxes *boxes, mu_v8 point) {
    mu_v8 gap = mu_v8_sub(lower(upper(point, mu_v8_load(boxes->min)), mu_v8_load(boxes->max)), point);
    return mu_v8_dot(gap, gap);
}

// The best triangle so far, by squared distance or by length along a ray.
typedef struct candidate {
    float key;
    uint32_t leaf;
    uint32_t lane;
} candidate;

typedef struct pending {
    float key;
    uint32_t child;
} pending;

MU_INLINE void keep_best(candidate *best, mu_f8 keys, uint32_t leaf) {
    uint32_t better = mu_f8_bits(mu_f8_less(keys, mu_f8_splat(best->key)));
    if (better) {
        // The minimum with the old key also removes any NaN.
        float least = mu_f8_least(mu_f8_min(keys, mu_f8_splat(best->key)));
        *best =
            (candidate){least, leaf, mu_first_lane(mu_f8_bits(mu_f8_less_equal(keys, mu_f8_splat(least))))};
    }
}

// `filter` may be NULL.
MU_INLINE void keep_best_filtered(candidate *best, mu_f8 keys, const mu_bvh *tree, uint32_t leaf,
                                  const mu_bvh_query *filter) {
    if (!filter) {
        keep_best(best, keys, leaf);
        return;
    }
    float lanes[MU_LANES];
    mu_f8_store(lanes, keys);
    for (uint32_t bits = mu_f8_bits(mu_f8_less(keys, mu_f8_splat(best->key))); bits; bits &= bits - 1) {
        uint32_t lane = mu_first_lane(bits);
        if (lanes[lane] < best->key &&
            filter->accept(filter->context, tree->leaves.items[leaf].triangles[lane])) {
            *best = (candidate){lanes[lane], leaf, lane};
        }
    }
}

// Pushes the children whose keys are under the limit, with the nearest on top.
MU_INLINE pending *push_children(pending *top, const mu_bvh_node *node, mu_f8 keys, float limit) {
    uint32_t bits = mu_f8_bits(mu_f8_less(keys, mu_f8_splat(limit))) & ((1U << node->child_count) - 1);
    if (!bits) {
        return top;
    }
    float lanes[MU_LANES];
    mu_f8_store(lanes, keys);
    uint32_t first = mu_first_lane(bits);
    for (bits &= bits - 1; bits; bits &= bits - 1) {
        uint32_t lane = mu_first_lane(bits);
        uint32_t later = lanes[lane] < lanes[first] ? first : lane;
        first ^= lane ^ later;
        *top++ = (pending){lanes[later], node->children[later]};
    }
    *top++ = (pending){lanes[first], node->children[first]};
    return top;
}

// `limit` and `enough` are squared distances.
MU_INLINE candidate find_nearest(const mu_posed_bvh *posed, mu_v8 point, uint32_t hint, float limit,
                                 float enough, const mu_bvh_query *filter) {
    const mu_bvh *tree = posed->tree;
    candidate best = {limit, NO_LEAF, 0};
    uint32_t hinted = hint < tree->triangle_count ? tree->leaf_of_triangle[hint] : NO_LEAF;
    if (hinted != NO_LEAF) {
        keep_best_filtered(&best, nearest_in_packet(&posed->packets[hinted], point).square, tree, hinted,
                           filter);
    }
    pending stack[STACK_SIZE];
    pending *top = stack;
    *top++ = (pending){0, 0};
    while (top > stack && best.key > enough) {
        pending next = *--top;
        uint32_t index = next.child & ~MU_BVH_LEAF;
        if (next.key >= best.key) {
            continue;
        }
        if (!(next.child & MU_BVH_LEAF)) {
            top = push_children(top, &tree->nodes.items[index], box_squares(&posed->boxes[index], point),
                                best.key);
        } else if (index != hinted) {
            keep_best_filtered(&best, nearest_in_packet(&posed->packets[index], point).square, tree, index,
                               filter);
        }
    }
    return best;
}

static mu_hit search(const mu_posed_bvh *posed, const mu_bvh_query *query) {
    mu_v8 point = mu_v8_of(query->point);
    float limit = query->reach > 0 ? query->reach * query->reach : INFINITY;
    candidate best = query->accept ? find_nearest(posed, point, query->hint, limit, 0, query)
                                   : find_nearest(posed, point, query->hint, limit, 0, NULL);
    if (best.leaf == NO_LEAF) {
        return MU_NO_HIT;
    }
    nearest found = nearest_in_packet(&posed->packets[best.leaf], point);
    uint32_t triangle = posed->tree->leaves.items[best.leaf].triangles[best.lane];
    return (mu_hit){{triangle, lane_of(found.u, best.lane), lane_of(found.v, best.lane)}, sqrtf(best.key)};
}

static float distance(const mu_posed_bvh *posed, mu_vec3 point, float enough, uint32_t *hint) {
    candidate best = find_nearest(posed, mu_v8_of(point), *hint, INFINITY, enough * enough, NULL);
    if (best.leaf != NO_LEAF) {
        *hint = posed->tree->leaves.items[best.leaf].triangles[best.lane];
    }
    return sqrtf(best.key);
}

typedef struct ray {
    mu_v8 origin, direction, inverse;
} ray;

typedef struct crossing {
    mu_f8 length, u, v; // the length is infinite for a miss
} crossing;

// Moeller and Trumbore's test. A zero determinant gives NaN or infinity, which fail the comparisons.
MU_INLINE crossing cross_packet(const mu_bvh_packet *packet, const ray *line) {
    mu_v8 ab = mu_v8_load(packet->ab);
    mu_v8 ac = mu_v8_load(packet->ac);
    mu_v8 offset = mu_v8_sub(line->origin, mu_v8_load(packet->a));
    mu_v8 side = mu_v8_cross(line->direction, ac);
    mu_v8 up = mu_v8_cross(offset, ab);
    mu_f8 inverse = mu_f8_div(mu_f8_splat(1), mu_v8_dot(ab, side));
    mu_f8 u = mu_f8_mul(mu_v8_dot(offset, side), inverse);
    mu_f8 v = mu_f8_mul(mu_v8_dot(line->direction, up), inverse);
    mu_f8 length = mu_f8_mul(mu_v8_dot(ac, up), inverse);
    mu_f8 slack = mu_f8_splat(-EDGE_SLACK);
    mu_f8 inside = mu_f8_and(mu_f8_less_equal(slack, u), mu_f8_less_equal(slack, v));
    inside = mu_f8_and(inside, mu_f8_less_equal(mu_f8_add(u, v), mu_f8_splat(1 + EDGE_SLACK)));
    inside = mu_f8_and(inside, mu_f8_less_equal(mu_f8_zero(), length));
    return (crossing){mu_f8_select(inside, length, mu_f8_splat(INFINITY)), u, v};
}

// Narrows the stretch of the ray that lies in the boxes by one axis. A NaN comes from a ray along
// a box's very side, and narrows nothing.
MU_INLINE void clip_to_slab(mu_f8 low, mu_f8 high, mu_f8 inverse, mu_f8 *enter, mu_f8 *leave) {
    mu_f8 backwards = mu_f8_less(inverse, mu_f8_zero());
    *enter = mu_f8_max(mu_f8_mul(mu_f8_select(backwards, high, low), inverse), *enter);
    *leave = mu_f8_min(mu_f8_mul(mu_f8_select(backwards, low, high), inverse), *leave);
}

MU_INLINE mu_f8 box_entries(const mu_bvh_boxes *boxes, const ray *line) {
    mu_v8 low = mu_v8_sub(mu_v8_load(boxes->min), line->origin);
    mu_v8 high = mu_v8_sub(mu_v8_load(boxes->max), line->origin);
    mu_f8 enter = mu_f8_zero();
    mu_f8 leave = mu_f8_splat(INFINITY);
    clip_to_slab(low.x, high.x, line->inverse.x, &enter, &leave);
    clip_to_slab(low.y, high.y, line->inverse.y, &enter, &leave);
    clip_to_slab(low.z, high.z, line->inverse.z, &enter, &leave);
    mu_f8 crosses = mu_f8_less_equal(enter, mu_f8_mul(leave, mu_f8_splat(1 + EDGE_SLACK)));
    return mu_f8_select(crosses, enter, mu_f8_splat(INFINITY));
}

static mu_hit cast(const mu_posed_bvh *posed, const mu_bvh_query *query, mu_vec3 direction) {
    const mu_bvh *tree = posed->tree;
    ray line = {mu_v8_of(query->point), mu_v8_of(direction),
                mu_v8_splat(1 / direction.x, 1 / direction.y, 1 / direction.z)};
    candidate best = {query->reach > 0 ? query->reach : INFINITY, NO_LEAF, 0};
    pending stack[STACK_SIZE];
    pending *top = stack;
    *top++ = (pending){0, 0};
    while (top > stack) {
        pending next = *--top;
        uint32_t index = next.child & ~MU_BVH_LEAF;
        if (next.key >= best.key) {
            continue;
        }
        if (next.child & MU_BVH_LEAF) {
            mu_f8 lengths = cross_packet(&posed->packets[index], &line).length;
            keep_best_filtered(&best, lengths, tree, index, query->accept ? query : NULL);
        } else {
            top = push_children(top, &tree->nodes.items[index], box_entries(&posed->boxes[index], &line),
                                best.key);
        }
    }
    if (best.leaf == NO_LEAF) {
        return MU_NO_HIT;
    }
    crossing found = cross_packet(&posed->packets[best.leaf], &line);
    uint32_t triangle = tree->leaves.items[best.leaf].triangles[best.lane];
    return (mu_hit){{triangle, lane_of(found.u, best.lane), lane_of(found.v, best.lane)}, best.key};
}

const mu_bvh_kernel MU_KERNEL(mu_bvh_kernel) = {refit, search, distance, cast};
