#include "tools/outfit/tuck_depth.h"

#include "tools/outfit/marking.h"

#define SAMPLES_PER_TASK 256
#define SHORTEST_DIRECTION 0.5F // between corners that sink in different directions
#define CORNER_INSET 0.05F      // of the way to the centre
#define ENCLOSING_REACH 0.2F    // in body sizes
#define SAME_FACING 0.5F // the cosine within which the upper part's vertex faces as the lower part does

// A sample of the lower part in the latest pose.
typedef struct probe {
    mu_vec3 point;
    mu_vec3 inward, outward;
    float rate; // how far it sinks when its corners sink by a metre
    float deepest;
} probe;

static probe place_probe(const mu_tuck_surface *lower, mu_surface_point at) {
    const mu_posed_part *part = lower->part;
    mu_vec3 inward = mu_interpolate(at, lower->posed_inward, part->indices);
    probe placed = {mu_interpolate(at, part->positions, part->indices), mu_normalize(inward),
                    .rate = MU_MAX(mu_length(inward), SHORTEST_DIRECTION)};
    placed.outward = mu_scale(placed.inward, -1);
    mu_interpolate_floats(at, lower->deepest, 1, part->indices, &placed.deepest);
    return placed;
}

// How deep the probe must sink to clear the cloth, which is below zero if it already does. Infinite if there
// is no cloth above it, nor within its reach below.
static float find_depth(const mu_depth_test *test, const probe *skin) {
    const mu_occluder *cloth = test->upper->opaque;
    mu_vec3 raised = mu_add_scaled(skin->point, skin->outward, test->clearance);
    if (mu_dot(skin->inward, skin->inward) == 0) {
        return INFINITY;
    }
    float room = mu_occluder_cast(cloth, raised, skin->outward,
                                  MU_CLOTH_REACH * test->upper->level->body_size, skin->outward);
    if (!isinf(room)) {
        return -room;
    }
    return mu_occluder_cast(cloth, raised, skin->inward, skin->deepest + test->clearance, skin->outward) /
           skin->rate;
}

static void test_lower_sample(const mu_depth_test *test, mu_depth_sample *sample) {
    probe skin = place_probe(test->lower, sample->lower);
    float depth = find_depth(test, &skin);
    sample->needed = isinf(depth) ? sample->needed : MU_MAX(sample->needed, depth);
}

// A vertex of the upper part can dip through a large triangle of the lower one, between its samples.
static void test_upper_sample(const mu_depth_test *test, mu_depth_sample *sample) {
    probe near = place_probe(test->lower, sample->lower);
    mu_vec3 vertex = mu_interpolate(sample->upper, test->upper->positions, test->upper->indices);
    mu_bvh_query ray = {mu_add_scaled(vertex, near.inward, test->clearance),
                        .reach = near.deepest + test->clearance};
    mu_hit hit = mu_dot(near.outward, near.outward) > 0
                     ? mu_bvh_cast(&test->lower->part->surface.bvh, &ray, near.outward)
                     : MU_NO_HIT;
    if (hit.at.triangle == MU_NO_TRIANGLE) {
        return;
    }
    probe skin = place_probe(test->lower, hit.at);
    float depth = mu_dot(skin.outward, near.outward) > SAME_FACING ? find_depth(test, &skin) : INFINITY;
    if (!isinf(depth) && depth > sample->needed) {
        sample->needed = depth;
        sample->lower = hit.at;
    }
}

static void test_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const mu_depth_test *test = context;
    (void)worker;
    for (mu_depth_sample *sample = test->samples.items + begin; sample < test->samples.items + end;
         sample++) {
        (sample->of_upper ? test_upper_sample : test_lower_sample)(test, sample);
    }
}

void mu_depth_test_pose(muster_job *job, const mu_depth_test *test) {
    if (test->samples.count > 0) {
        mu_parallel_for(job->tasks, (uint32_t)test->samples.count, SAMPLES_PER_TASK, test_range,
                        (void *)test);
    }
}

// Whether an earlier triangle that is kept has the edge's midpoint as a sample.
static bool shares_edge(const mu_posed_part *part, const uint8_t *states, uint32_t corner) {
    uint32_t other = mu_posed_part_neighbour(part, corner);
    return other < corner / 3 && states[other] == MU_TRIANGLE_KEPT;
}

// How far off the cloth is that a probe lies inside, as an inner thigh does in a skirt, or else infinity.
static float find_enclosing(const mu_depth_test *test, const probe *skin) {
    const mu_occluder *cloth = test->upper->opaque;
    float room = mu_occluder_cast(cloth, skin->point, skin->outward,
                                  ENCLOSING_REACH * test->upper->level->body_size, skin->outward);
    return isinf(room) || mu_occluder_blocks(cloth, skin->point, skin->outward, room, skin->inward) ? INFINITY
                                                                                                    : room;
}

// Skin is tested only where it lies under the part at rest. Cloth also beside that, where a hem slides to.
static void add_lower_sample(mu_arena *arena, mu_depth_test *test, mu_surface_point at) {
    float size = test->upper->level->body_size;
    probe skin = place_probe(test->lower, at);
    if (!mu_bounds_contain(test->upper->bounds, skin.point, MU_CLOTH_REACH * size)) {
        return;
    }
    float depth = find_depth(test, &skin);
    bool slides = test->lower->part->index != MU_BODY && test->slides;
    if (isinf(depth) && slides && mu_dot(skin.inward, skin.inward) > 0) {
        depth = -find_enclosing(test, &skin);
    }
    bool is_beside = isinf(depth) && slides &&
                     mu_occluder_is_near(test->upper->opaque, skin.point, MU_CLOTH_REACH * size / 2);
    if (!isinf(depth) || is_beside) {
        mu_depth_sample sample = {at, {.triangle = MU_NO_TRIANGLE}, .needed = is_beside ? -INFINITY : depth};
        (void)MU_LIST_PUSH(arena, &test->samples, sample);
    }
}

// The corners, the edges' midpoints and the centre of each triangle, each once.
static void add_lower_samples(mu_arena *arena, mu_depth_test *test, const uint8_t *states) {
    static const float midpoints[3][2] = {{0.5F, 0}, {0.5F, 0.5F}, {0, 0.5F}};
    const mu_posed_part *part = test->lower->part;
    bool *sampled = MU_NEW(arena, bool, part->vertex_count);
    for (uint32_t triangle = 0; sampled && triangle < part->triangle_count; triangle++) {
        if (states[triangle] != MU_TRIANGLE_KEPT || mu_posed_part_is_held(part, triangle)) {
            continue;
        }
        add_lower_sample(arena, test, (mu_surface_point){triangle, 1.0F / 3, 1.0F / 3});
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            if (!sampled[part->welded_indices[corner]]) {
                sampled[part->welded_indices[corner]] = true;
                add_lower_sample(arena, test, mu_corner_point(corner));
            }
            if (!shares_edge(part, states, corner)) {
                const float *middle = midpoints[corner % 3];
                add_lower_sample(arena, test, (mu_surface_point){triangle, middle[0], middle[1]});
            }
        }
    }
    mu_arena_release(arena, sampled);
}

static void add_upper_samples(mu_arena *arena, mu_depth_test *test, const uint8_t *states) {
    const mu_posed_part *upper = test->upper;
    for (uint32_t vertex = 0; vertex < upper->vertex_count; vertex++) {
        if (mu_adjacency_fan_size(&upper->adjacency, vertex) == 0) {
            continue;
        }
        mu_bvh_query query = {upper->rest[vertex], MU_NO_TRIANGLE,
                              .reach = MU_CLOTH_REACH * upper->level->body_size / 2};
        mu_surface_point near = mu_bvh_search(&test->lower->part->surface.bvh, &query).at;
        if (near.triangle != MU_NO_TRIANGLE && states[near.triangle] == MU_TRIANGLE_KEPT) {
            // Just inside a triangle, so that a ray through the vertex finds the cloth at a hem too.
            uint32_t corner = upper->adjacency.fan_corners[upper->adjacency.fan_starts[vertex]];
            mu_surface_point at = mu_corner_point(corner);
            at.u += CORNER_INSET * (1.0F / 3 - at.u);
            at.v += CORNER_INSET * (1.0F / 3 - at.v);
            mu_depth_sample sample = {near, at, -INFINITY, true};
            test_upper_sample(test, &sample);
            (void)MU_LIST_PUSH(arena, &test->samples, sample);
        }
    }
}

void mu_depth_test_begin(mu_arena *arena, mu_depth_test *test, const uint8_t *states) {
    add_lower_samples(arena, test, states);
    if (test->slides && test->lower->part->index != MU_BODY) {
        add_upper_samples(arena, test, states);
    }
}
