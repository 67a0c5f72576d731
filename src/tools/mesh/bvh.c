// Builds the tree from the top, splitting by the surface-area heuristic.
#include "tools/mesh/bvh_layout.h"

enum {
    BINS = 12,
    BALANCED_BELOW = MU_BVH_MAX_DEPTH - 14 // deeper nodes split by count, which bounds the depth
};

typedef struct item {
    mu_bounds bounds;
    uint32_t triangle;
} item;

typedef struct group {
    item *items;
    uint32_t count;
    mu_bounds bounds;
} group;

typedef struct builder {
    mu_arena *arena;
    mu_bvh *tree;
    const uint32_t *indices;
} builder;

// Bins run along one axis of a group's box.
typedef struct binning {
    int axis;
    float start;
    float scale;
} binning;

static inline mu_bounds merge(mu_bounds a, mu_bounds b) {
    a.min = mu_v3(MU_MIN(a.min.x, b.min.x), MU_MIN(a.min.y, b.min.y), MU_MIN(a.min.z, b.min.z));
    a.max = mu_v3(MU_MAX(a.max.x, b.max.x), MU_MAX(a.max.y, b.max.y), MU_MAX(a.max.z, b.max.z));
    return a;
}

static float half_area(mu_bounds bounds) {
    mu_vec3 side = mu_sub(bounds.max, bounds.min);
    return side.x * side.y + side.y * side.z + side.z * side.x;
}

static float cost_of(mu_bounds bounds, uint32_t count) {
    uint32_t leaves = (count + MU_BVH_WIDTH - 1) / MU_BVH_WIDTH;
    return half_area(bounds) * (float)leaves;
}

static inline float component(mu_vec3 a, int axis) {
    return axis == 0 ? a.x : (axis == 1 ? a.y : a.z);
}

static group make_group(item *items, uint32_t count) {
    group made = {items, count, mu_bounds_empty()};
    for (uint32_t i = 0; i < count; i++) {
        made.bounds = merge(made.bounds, items[i].bounds);
    }
    return made;
}

static binning make_binning(const group *whole, int axis) {
    float start = component(whole->bounds.min, axis);
    float length = component(whole->bounds.max, axis) - start;
    return (binning){axis, start, length > 0 ? BINS / length : 0};
}

static inline uint32_t bin_of(const binning *bins, const item *one) {
    float centre = 0.5F * (component(one->bounds.min, bins->axis) + component(one->bounds.max, bins->axis));
    return (uint32_t)mu_clamp((centre - bins->start) * bins->scale, 0, BINS - 1);
}

// Returns the first bin of the second half, or 0 if no split costs less than `best_cost`.
static uint32_t cheapest_split(const group *whole, const binning *bins, float *best_cost) {
    mu_bounds bounds[BINS];
    uint32_t counts[BINS] = {0};
    for (uint32_t bin = 0; bin < BINS; bin++) {
        bounds[bin] = mu_bounds_empty();
    }
    for (uint32_t i = 0; i < whole->count; i++) {
        uint32_t bin = bin_of(bins, &whole->items[i]);
        bounds[bin] = merge(bounds[bin], whole->items[i].bounds);
        counts[bin]++;
    }
    mu_bounds above[BINS];
    above[BINS - 1] = bounds[BINS - 1];
    for (uint32_t bin = BINS - 2; bin > 0; bin--) {
        above[bin] = merge(above[bin + 1], bounds[bin]);
    }
    mu_bounds below = mu_bounds_empty();
    uint32_t count = 0;
    uint32_t best = 0;
    for (uint32_t bin = 1; bin < BINS; bin++) {
        below = merge(below, bounds[bin - 1]);
        count += counts[bin - 1];
        float cost = cost_of(below, count) + cost_of(above[bin], whole->count - count);
        if (count > 0 && count < whole->count && cost < *best_cost) {
            *best_cost = cost;
            best = bin;
        }
    }
    return best;
}

// Reorders the items, and returns how many form the first half.
static uint32_t partition(const group *whole) {
    float cost = INFINITY;
    binning best = {0};
    uint32_t border = 0;
    for (int axis = 0; axis < 3; axis++) {
        binning bins = make_binning(whole, axis);
        uint32_t bin = cheapest_split(whole, &bins, &cost);
        if (bin > 0) {
            best = bins;
            border = bin;
        }
    }
    if (border == 0) {
        return whole->count / 2;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < whole->count; i++) {
        item one = whole->items[i];
        if (bin_of(&best, &one) < border) {
            whole->items[i] = whole->items[count];
            whole->items[count++] = one;
        }
    }
    return count;
}

static group *next_to_split(group *groups, uint32_t count, bool balanced) {
    group *largest = NULL;
    for (group *one = groups; one < groups + count; one++) {
        if (one->count > MU_BVH_WIDTH &&
            (!largest || (balanced ? one->count > largest->count
                                   : half_area(one->bounds) > half_area(largest->bounds)))) {
            largest = one;
        }
    }
    return largest;
}

static uint32_t add_leaf(builder *build, const group *members) {
    mu_bvh *tree = build->tree;
    uint32_t index = (uint32_t)tree->leaves.count;
    mu_bvh_leaf leaf;
    for (uint32_t lane = 0; lane < MU_BVH_WIDTH; lane++) {
        uint32_t triangle = members->items[MU_MIN(lane, members->count - 1)].triangle;
        leaf.triangles[lane] = triangle;
        tree->leaf_of_triangle[triangle] = index;
        for (size_t corner = 0; corner < 3; corner++) {
            leaf.corners[corner][lane] = build->indices[3 * (size_t)triangle + corner];
        }
    }
    (void)MU_LIST_PUSH(build->arena, &tree->leaves, leaf);
    return index | MU_BVH_LEAF;
}

static uint32_t add_node(builder *build, group whole, uint32_t depth) {
    uint32_t index = (uint32_t)build->tree->nodes.count;
    mu_bvh_node node = {.child_count = whole.count > 0};
    if (!MU_LIST_PUSH(build->arena, &build->tree->nodes, node)) {
        return 0;
    }
    bool balanced = depth >= BALANCED_BELOW;
    group groups[MU_BVH_WIDTH];
    groups[0] = whole;
    while (node.child_count < MU_BVH_WIDTH) {
        group *largest = next_to_split(groups, node.child_count, balanced);
        if (!largest) {
            break;
        }
        uint32_t half = balanced ? largest->count / 2 : partition(largest);
        groups[node.child_count++] = make_group(largest->items + half, largest->count - half);
        *largest = make_group(largest->items, half);
    }
    for (uint32_t i = 0; i < node.child_count; i++) {
        bool small = groups[i].count <= MU_BVH_WIDTH;
        node.children[i] = small ? add_leaf(build, &groups[i]) : add_node(build, groups[i], depth + 1);
    }
    build->tree->nodes.items[index] = node;
    return index;
}

mu_bvh *mu_bvh_build(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                     uint32_t triangle_count) {
    mu_bvh *tree = MU_NEW(arena, mu_bvh, 1);
    uint32_t *leaf_of_triangle = MU_NEW(arena, uint32_t, triangle_count);
    item *items = MU_NEW(arena, item, triangle_count);
    if (!mu_job_check(job, arena)) {
        return NULL;
    }
    tree->kernel = MU_PICK_KERNEL(job->use_avx2, mu_bvh_kernel);
    tree->leaf_of_triangle = leaf_of_triangle;
    tree->triangle_count = triangle_count;
    for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
        mu_bounds bounds = mu_bounds_empty();
        for (size_t corner = 0; corner < 3; corner++) {
            bounds = mu_bounds_include(bounds, positions[indices[3 * (size_t)triangle + corner]]);
        }
        items[triangle] = (item){bounds, triangle};
    }
    builder build = {arena, tree, indices};
    add_node(&build, make_group(items, triangle_count), 0);
    mu_arena_release(arena, items);
    return mu_job_check(job, arena) ? tree : NULL;
}

bool mu_posed_bvh_init(mu_posed_bvh *posed, mu_arena *arena, const mu_bvh *tree) {
    posed->tree = tree;
    posed->boxes = MU_NEW(arena, mu_bvh_boxes, tree->nodes.count);
    posed->packets = MU_NEW(arena, mu_bvh_packet, tree->leaves.count);
    return !arena->failed;
}

void mu_bvh_refit(mu_posed_bvh *posed, const mu_vec3 *positions) {
    posed->tree->kernel->refit(posed, positions);
}

bool mu_posed_bvh_build(muster_job *job, mu_arena *arena, const mu_vec3 *positions, const uint32_t *indices,
                        uint32_t triangle_count, mu_posed_bvh *posed) {
    const mu_bvh *tree = mu_bvh_build(job, arena, positions, indices, triangle_count);
    if (!tree || !mu_posed_bvh_init(posed, arena, tree)) {
        return mu_fail_memory(&job->error);
    }
    mu_bvh_refit(posed, positions);
    return true;
}

mu_hit mu_bvh_closest(const mu_posed_bvh *posed, mu_vec3 point, uint32_t hint) {
    mu_bvh_query query = {.point = point, .hint = hint};
    return posed->tree->kernel->search(posed, &query);
}

mu_hit mu_bvh_search(const mu_posed_bvh *posed, const mu_bvh_query *query) {
    return posed->tree->kernel->search(posed, query);
}

float mu_bvh_distance(const mu_posed_bvh *posed, mu_vec3 point, float enough, uint32_t *hint) {
    return posed->tree->kernel->distance(posed, point, enough, hint);
}

mu_hit mu_bvh_cast(const mu_posed_bvh *posed, const mu_bvh_query *query, mu_vec3 direction) {
    return posed->tree->kernel->cast(posed, query, direction);
}
