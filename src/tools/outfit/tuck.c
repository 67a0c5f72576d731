// Tucking in: skin or cloth that stays, and that would come through a higher layer in some pose, sinks
// beneath it while that is worn. Removing it instead would leave a hole at every collar and cuff.
//
// A vertex's depth is the most that any sample of its triangles needs in any pose. The depths then spread,
// so that d_b >= d_a - STEEPEST_SLOPE |a - b| along every edge, and are last limited by the body's thickness.
// What shows at rest sinks only a little, whatever a pose asks, and that limit eases off under the cloth.
// A shirt that sinks under a coat takes the skin along: with both worn, a sample of skin needs what it needed
// under the shirt, plus the shirt's depth above it. So the layers are finished from the top down.
#include "tools/outfit/marking.h"

#include "tools/outfit/tuck_depth.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

// In body sizes. Kept between what is tucked in and the cloth, against z-fighting and untested poses.
#define SKIN_CLEARANCE 0.001F
#define GARMENT_CLEARANCE 0.002F
#define UNPOSED_CLEARANCE 0.003F

#define LEAST_COVERED_WEIGHT 0.3F // of a sample's corners, for those to do all the sinking
#define STEEPEST_SLOPE 0.8F       // of the surface around a tuck; a steeper step shows as a crease
#define EASING_SLOPE 0.25F        // of the limit, under the cloth; a steeper one opens a gap inside a collar

typedef struct vertex_depth {
    uint32_t vertex; // welded
    float depth;
} vertex_depth;

// How a part sinks under `top`, or under `top` and a part between the two.
typedef struct tuck_set {
    uint32_t top;
    uint32_t between; // MUSTER_NONE if there is none
    MU_LIST(vertex_depth) depths;
} tuck_set;

typedef MU_LIST(uint32_t) vertex_list;

typedef struct tucked_pair {
    mu_depth_test test;
    vertex_list pinned; // welded vertices
    bool *shows;        // per welded vertex: it is kept, and at rest the upper part is not over it
} tucked_pair;

typedef struct tucked_part {
    mu_tuck_surface surface;    // all zero until a higher layer is near
    MU_LIST(tucked_pair) pairs; // with the parts above it that are tested in motion
    MU_LIST(tuck_set) sets;
} tucked_part;

struct mu_tucker {
    muster_job *job;
    mu_arena *arena;
    mu_posed_part *parts;
    tucked_part *tucked; // per part
    // Scratch, per vertex of one part.
    float *depths;
    float *own_depths;
    float *upper_depths;
    float *nearness;
    bool *is_covered;
};

mu_tucker *mu_tucker_create(muster_job *job, mu_arena *arena, mu_posed_part *parts) {
    uint32_t vertex_count = parts->level->mesh.surface.vertex_count;
    mu_tucker made = {job, arena, parts,
                      .tucked = MU_NEW(arena, tucked_part, parts->level->fitted->wardrobe->parts.count)};
    made.depths = MU_NEW(arena, float, vertex_count);
    made.own_depths = MU_NEW(arena, float, vertex_count);
    made.upper_depths = MU_NEW(arena, float, vertex_count);
    made.nearness = MU_NEW(arena, float, vertex_count);
    made.is_covered = MU_NEW(arena, bool, vertex_count);
    mu_tucker *tucker = MU_COPY(arena, mu_tucker, &made, 1);
    return mu_job_check(job, arena) ? tucker : NULL;
}

static bool has_vertex_at(const mu_posed_part *part, mu_vec3 point) {
    float reach = MU_SHALLOWEST_TUCK * part->level->body_size;
    mu_bvh_query query = {point, MU_NO_TRIANGLE, .reach = reach};
    uint32_t triangle = mu_bvh_search(&part->surface.bvh, &query).at.triangle;
    for (int i = 0; triangle != MU_NO_TRIANGLE && i < 3; i++) {
        if (mu_distance(part->rest[mu_posed_part_corners(part, triangle)[i]], point) <= reach) {
            return true;
        }
    }
    return false;
}

// An edge may be sewn to another mesh, as in a modular character, and moving it would open a crack. Any open
// border of the body may be. A garment's is a hem, unless it ends on a vertex of the body.
static bool is_sewn(const mu_posed_part *lower, const mu_posed_part *upper, uint32_t vertex, bool on_border) {
    if (!on_border) {
        return mu_occluder_is_near(upper->opaque, lower->rest[vertex],
                                   MU_SHALLOWEST_TUCK * lower->level->body_size) &&
               (lower->index == MU_BODY || has_vertex_at(upper, lower->rest[vertex]));
    }
    return lower->index == MU_BODY || has_vertex_at(mu_posed_part_body(lower), lower->rest[vertex]);
}

static void pin_seams(mu_arena *arena, tucked_pair *pair, const uint8_t *states) {
    const mu_posed_part *lower = pair->test.lower->part;
    for (uint32_t corner = 0; corner < 3 * lower->triangle_count; corner++) {
        uint32_t other = mu_posed_part_neighbour(lower, corner);
        if (states[corner / 3] != MU_TRIANGLE_KEPT ||
            (other != MU_NO_TRIANGLE && states[other] == MU_TRIANGLE_KEPT)) {
            continue;
        }
        const uint32_t ends[2] = {lower->welded_indices[corner],
                                  lower->welded_indices[mu_next_corner(corner)]};
        for (int i = 0; i < 2; i++) {
            if (is_sewn(lower, pair->test.upper, ends[i], other == MU_NO_TRIANGLE)) {
                (void)MU_LIST_PUSH(arena, &pair->pinned, ends[i]);
            }
        }
    }
}

// Flags the vertices that lie under the upper part, or come through it, in some pose; none unless `wanted`.
static void flag_covered(const mu_tucker *tucker, const mu_depth_test *test, bool wanted) {
    const mu_posed_part *lower = test->lower->part;
    memset(tucker->is_covered, false, lower->vertex_count);
    for (size_t i = 0; wanted && i < test->samples.count; i++) {
        const mu_depth_sample *sample = &test->samples.items[i];
        for (uint32_t corner = 0; !sample->of_upper && corner < 3; corner++) {
            if (mu_barycentric(sample->lower, corner) == 1 && !isinf(sample->needed)) {
                tucker->is_covered[lower->welded_indices[3 * (size_t)sample->lower.triangle + corner]] = true;
            }
        }
    }
}

// At rest.
static void flag_showing(const mu_tucker *tucker, tucked_pair *pair, const uint8_t *states) {
    const mu_posed_part *lower = pair->test.lower->part;
    pair->shows = MU_NEW(tucker->arena, bool, lower->vertex_count);
    flag_covered(tucker, &pair->test, true);
    for (uint32_t corner = 0; pair->shows && corner < 3 * lower->triangle_count; corner++) {
        uint32_t vertex = lower->welded_indices[corner];
        pair->shows[vertex] |= states[corner / 3] == MU_TRIANGLE_KEPT && !tucker->is_covered[vertex];
    }
}

// Sinks the corners that a sample lies between, and returns whether it needs that. A coarse triangle may
// reach from a collar to the chin, so its covered corners sink further in place of the others, if they can.
static bool sink(const mu_tucker *tucker, const mu_posed_part *part, mu_surface_point at, float depth) {
    const uint32_t *corners = part->welded_indices + 3 * (size_t)at.triangle;
    float covered_weight = 0;
    for (uint32_t i = 0; i < 3; i++) {
        covered_weight += tucker->is_covered[corners[i]] ? mu_barycentric(at, i) : 0;
    }
    bool spares = covered_weight > LEAST_COVERED_WEIGHT;
    for (uint32_t i = 0; depth > 0 && i < 3; i++) {
        if (mu_barycentric(at, i) > 0 && (!spares || tucker->is_covered[corners[i]])) {
            tucker->depths[corners[i]] =
                MU_MAX(tucker->depths[corners[i]], spares ? depth / covered_weight : depth);
        }
    }
    return depth > 0;
}

static void limit_what_shows(const mu_tucker *tucker, const tucked_pair *pair, const float *limits) {
    const mu_tuck_surface *surface = pair->test.lower;
    uint32_t vertex_count = surface->part->vertex_count;
    float excess = 0;
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        tucker->depths[vertex] = MU_MIN(tucker->depths[vertex], limits[vertex]);
        excess = MU_MAX(excess, tucker->depths[vertex] - surface->deepest_open[vertex]);
    }
    if (excess == 0) {
        return;
    }
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        tucker->nearness[vertex] = pair->shows[vertex] ? excess : 0;
    }
    mu_posed_part_spread(surface->part, NULL, EASING_SLOPE, tucker->nearness);
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        float limit = surface->deepest_open[vertex] + excess - tucker->nearness[vertex];
        tucker->depths[vertex] = MU_MIN(tucker->depths[vertex], limit);
    }
}

// Spreads and limits the tucker's depths, and keeps as a set those that exceed `least`, which may be NULL.
static void add_set(mu_tucker *tucker, const tucked_pair *pair, tuck_set set, const float *least) {
    const mu_tuck_surface *surface = pair->test.lower;
    mu_posed_part_spread(surface->part, NULL, STEEPEST_SLOPE, tucker->depths);
    limit_what_shows(tucker, pair, least ? surface->deepest_under : surface->deepest);
    for (size_t i = 0; i < pair->pinned.count; i++) {
        tucker->depths[pair->pinned.items[i]] = 0;
    }
    for (uint32_t vertex = 0; vertex < surface->part->vertex_count; vertex++) {
        float depth = tucker->depths[vertex];
        if (depth > (least ? least[vertex] : 0) + MU_SHALLOWEST_TUCK * surface->part->level->body_size) {
            (void)MU_LIST_PUSH(tucker->arena, &set.depths, (vertex_depth){vertex, depth});
        }
    }
    if (set.depths.count > 0) {
        (void)MU_LIST_PUSH(tucker->arena, &tucker->tucked[surface->part->index].sets, set);
    }
}

// Leaves the depths in the tucker too.
static void add_own_set(mu_tucker *tucker, const tucked_pair *pair) {
    const mu_posed_part *lower = pair->test.lower->part;
    memset(tucker->depths, 0, lower->vertex_count * sizeof *tucker->depths);
    flag_covered(tucker, &pair->test, lower->index != MU_BODY); // skin by itself never sinks far
    bool any = false;
    for (size_t i = 0; i < pair->test.samples.count; i++) {
        any |= sink(tucker, lower, pair->test.samples.items[i].lower, pair->test.samples.items[i].needed);
    }
    if (any) {
        add_set(tucker, pair, (tuck_set){pair->test.upper->index, .between = MUSTER_NONE}, NULL);
    }
}

bool mu_tucker_add_pair(mu_tucker *tucker, const mu_part_pair *pair, const uint8_t *states) {
    tucked_part *lower = &tucker->tucked[pair->lower];
    if (!lower->surface.part) {
        mu_tuck_surface_init(tucker->arena, &tucker->parts[pair->lower], &lower->surface);
    }
    if (!mu_job_check(tucker->job, tucker->arena)) {
        return false;
    }
    bool posed = pair->test == MU_PAIR_IN_MOTION;
    float clearance = pair->lower == MU_BODY ? SKIN_CLEARANCE : posed ? GARMENT_CLEARANCE : UNPOSED_CLEARANCE;
    tucked_pair added = {.test = {&lower->surface, &tucker->parts[pair->upper],
                                  clearance * tucker->parts->level->body_size, .slides = posed}};
    mu_depth_test_begin(tucker->arena, &added.test, states);
    if (added.test.samples.count > 0) {
        pin_seams(tucker->arena, &added, states);
        flag_showing(tucker, &added, states);
    }
    if (!mu_job_check(tucker->job, tucker->arena)) {
        return false;
    }
    if (!posed) {
        add_own_set(tucker, &added);
        mu_arena_release(tucker->arena, added.test.samples.items);
        mu_arena_release(tucker->arena, added.pinned.items);
        mu_arena_release(tucker->arena, added.shows);
    } else if (added.test.samples.count > 0) {
        (void)MU_LIST_PUSH(tucker->arena, &lower->pairs, added);
    }
    return mu_job_check(tucker->job, tucker->arena);
}

static void test_in_pose(const mu_tucker *tucker, size_t part_count, mu_test_pose pose) {
    mu_posed_parts_sample(tucker->parts, pose);
    for (const tucked_part *part = tucker->tucked; part < tucker->tucked + part_count; part++) {
        if (part->pairs.count > 0) {
            mu_tuck_surface_pose(&part->surface);
        }
        for (size_t i = 0; i < part->pairs.count; i++) {
            mu_depth_test_pose(tucker->job, &part->pairs.items[i].test);
        }
    }
}

// Writes the most that each vertex of the part sinks while `top` is worn. Returns whether any does.
static bool gather_depths(const tucked_part *part, uint32_t top, float *depths) {
    bool any = false;
    for (const tuck_set *set = part->sets.items; set && set < part->sets.items + part->sets.count; set++) {
        if (set->top == top && !any) {
            memset(depths, 0, part->surface.part->vertex_count * sizeof *depths);
            any = true;
        }
        for (size_t i = 0; set->top == top && i < set->depths.count; i++) {
            vertex_depth sunk = set->depths.items[i];
            depths[sunk.vertex] = MU_MAX(depths[sunk.vertex], sunk.depth);
        }
    }
    return any;
}

// The deepest of the corners of the upper part's triangle that lies over the sample.
static float depth_above(const mu_depth_test *test, mu_depth_sample *sample, const float *upper_depths) {
    const mu_posed_part *lower = test->lower->part;
    if (sample->upper.triangle == MU_NO_TRIANGLE) {
        mu_vec3 point = mu_interpolate(sample->lower, lower->rest, lower->indices);
        sample->upper = mu_bvh_closest(&test->upper->surface.bvh, point, MU_NO_TRIANGLE).at;
    }
    const uint32_t *corners = test->upper->welded_indices + 3 * (size_t)sample->upper.triangle;
    return MU_MAX(MU_MAX(upper_depths[corners[0]], upper_depths[corners[1]]), upper_depths[corners[2]]);
}

// Sinks the lower part further, for each part under which the upper one sinks.
static void follow_upper(mu_tucker *tucker, const tucked_pair *pair, size_t part_count) {
    const mu_posed_part *lower = pair->test.lower->part;
    const tucked_part *upper = &tucker->tucked[pair->test.upper->index];
    memcpy(tucker->own_depths, tucker->depths, lower->vertex_count * sizeof *tucker->depths);
    flag_covered(tucker, &pair->test, true);
    for (uint32_t top = 0; upper->sets.count > 0 && top < part_count; top++) {
        if (!gather_depths(upper, top, tucker->upper_depths)) {
            continue;
        }
        memset(tucker->depths, 0, lower->vertex_count * sizeof *tucker->depths);
        bool any = false;
        for (size_t i = 0; i < pair->test.samples.count; i++) {
            mu_depth_sample *sample = &pair->test.samples.items[i];
            float above = depth_above(&pair->test, sample, tucker->upper_depths);
            any |= above > 0 && sink(tucker, lower, sample->lower, sample->needed + above);
        }
        if (any) {
            add_set(tucker, pair, (tuck_set){top, .between = pair->test.upper->index}, tucker->own_depths);
        }
    }
}

static void list_tucks(const mu_tucker *tucker, const tucked_part *tucked, const tuck_set *set,
                       mu_fitted_wardrobe *fitted) {
    const mu_posed_part *part = tucked->surface.part;
    uint32_t when = set->between == MUSTER_NONE
                        ? set->top
                        : MU_TUCK_CONDITION + mu_wardrobe_condition(fitted, 1 + set->top, set->between, true);
    memset(tucker->depths, 0, part->vertex_count * sizeof *tucker->depths);
    for (size_t i = 0; i < set->depths.count; i++) {
        tucker->depths[set->depths.items[i].vertex] = set->depths.items[i].depth;
    }
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        float depth = tucker->depths[part->welded[vertex]];
        if (depth > 0) {
            mu_tuck tuck = {part->first_vertex + vertex, when,
                            mu_scale(tucked->surface.inward[vertex], depth)};
            (void)MU_LIST_PUSH(&fitted->model->arena, &part->level->merged->tucks, tuck);
        }
    }
}

static int compare_tucks(const void *a, const void *b) {
    const mu_tuck *first = a;
    const mu_tuck *second = b;
    if (first->vertex != second->vertex) {
        return MU_COMPARE(first->vertex, second->vertex);
    }
    int deepest_first =
        MU_COMPARE(mu_dot(second->offset, second->offset), mu_dot(first->offset, first->offset));
    return deepest_first ? deepest_first : MU_COMPARE(first->part, second->part);
}

bool mu_tucker_finish(mu_tucker *tucker, const mu_test_pose_list *poses, mu_fitted_wardrobe *fitted) {
    size_t part_count = fitted->wardrobe->parts.count;
    mu_keyed_index top_down[MU_MAX_WARDROBE_PARTS];
    bool any_pairs = false;
    for (uint32_t part = 0; part < part_count; part++) {
        top_down[part] = (mu_keyed_index){-(double)tucker->parts[part].layer, part};
        any_pairs |= tucker->tucked[part].pairs.count > 0;
    }
    qsort(top_down, part_count, sizeof *top_down, mu_compare_keyed_indices);
    for (size_t i = 1; any_pairs && i < poses->count; i++) { // the first is at rest
        if (!mu_progress(tucker->job, "Tucking layers in", (float)i / (float)poses->count)) {
            return false;
        }
        test_in_pose(tucker, part_count, poses->items[i]);
    }
    mu_posed_parts_sample(tucker->parts, MU_TEST_POSE_REST);
    for (size_t rank = 0; rank < part_count; rank++) {
        const tucked_part *part = &tucker->tucked[top_down[rank].index];
        for (size_t i = 0; i < part->pairs.count; i++) {
            add_own_set(tucker, &part->pairs.items[i]);
            follow_upper(tucker, &part->pairs.items[i], part_count);
        }
        for (size_t i = 0; i < part->sets.count; i++) {
            list_tucks(tucker, part, &part->sets.items[i], fitted);
        }
    }
    mu_tuck_list *tucks = &tucker->parts->level->merged->tucks;
    if (tucks->count > 0) {
        qsort(tucks->items, tucks->count, sizeof *tucks->items, compare_tucks);
    }
    return mu_job_check(tucker->job, tucker->arena) && mu_job_check(tucker->job, &fitted->model->arena);
}
