// Tucking in: skin that stays, and that would come through a part in some pose, sinks beneath it
// while the part is worn. Removing that skin instead would leave a hole at every collar and cuff.
//
// A vertex's depth is the most that any sample of its triangles needs in any pose. The depths then spread,
// so that d_b >= d_a - STEEPEST_SLOPE |a - b| along every edge, and are last limited by the body's thickness.
#include "tools/outfit/marking.h"

#include "base/assert.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

// In body sizes.
#define DEEPEST 0.008F     // a tuck; more would disfigure what shows
#define CLEARANCE 0.001F   // kept between tucked skin and the cloth, against z-fighting
#define SHALLOWEST 0.0001F // a tuck that is worth storing; things this near each other touch

#define DEEPEST_SHARE 0.25F // of the body's thickness there
#define STEEPEST_SLOPE 0.8F // of the skin around a tuck; a steeper step shows as a crease
#define SMOOTHING_PASSES 3
#define TRIANGLES_PER_TASK 32

// Where a triangle is tested, as the weights of its corners.
static const float samples[][3] = {
    {1, 0, 0},
    {0, 1, 0},
    {0, 0, 1},
    {0.5F, 0.5F, 0},
    {0, 0.5F, 0.5F},
    {0.5F, 0, 0.5F},
    {1.0F / 3, 1.0F / 3, 1.0F / 3},
};

#define SAMPLE_COUNT MU_COUNT(samples)

// A triangle of skin that lies alongside a part. The depths are in metres, for each sample.
typedef struct nearby_triangle {
    uint32_t triangle;
    float allowed[SAMPLE_COUNT];
    float needed[SAMPLE_COUNT];
} nearby_triangle;

typedef struct tucked_part {
    mu_part_bvh cloth;
    MU_LIST(nearby_triangle) nearby;
    MU_LIST(uint32_t) pinned; // welded vertices
} tucked_part;

struct mu_tucker {
    muster_job *job;
    mu_arena *arena;
    mu_posed_level *posed;
    mu_part_bvh body;
    tucked_part *parts;
    // The rest are per vertex.
    mu_vec3 *inward; // in the mesh's space, and a metre long in the world's
    mu_vec3 *posed_inward;
    float *depths;
};

static mu_vec3 interpolate(const mu_vec3 *values, const uint32_t *corners, const float *weights) {
    mu_vec3 sum = mu_scale(values[corners[0]], weights[0]);
    return mu_add_scaled(mu_add_scaled(sum, values[corners[1]], weights[1]), values[corners[2]], weights[2]);
}

// Each welded vertex gets the sum of the normals of its triangles: their own, or else those of their corners.
static void gather_normals(const mu_tucker *tucker, const mu_vec3 *from, mu_vec3 *to) {
    const mu_posed_level *posed = tucker->posed;
    memset(to, 0, posed->mesh.surface.vertex_count * sizeof *to);
    for (size_t triangle = 0; triangle < tucker->body.triangle_count; triangle++) {
        const uint32_t *corners = mu_posed_level_corners(posed, tucker->body.triangles[triangle]);
        const uint32_t *welded = posed->welded_indices + 3 * (size_t)tucker->body.triangles[triangle];
        mu_vec3 normal = mu_corners_normal(corners, posed->rest);
        if (from) {
            normal = mu_scale(mu_normalize(mu_corners_centre(welded, from)), mu_length(normal));
        }
        for (int i = 0; i < 3; i++) {
            to[welded[i]] = mu_add(to[welded[i]], normal);
        }
    }
    for (uint32_t vertex = 0; vertex < posed->mesh.surface.vertex_count; vertex++) {
        to[vertex] = mu_normalize(to[vertex]);
    }
}

// Along smoothed normals, so that sunk muscles and creases do not cross each other.
static void find_directions(const mu_tucker *tucker) {
    mu_posed_level *posed = tucker->posed;
    mu_vec3 *normals = tucker->posed_inward;
    gather_normals(tucker, NULL, normals);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memcpy(tucker->inward, normals, posed->mesh.surface.vertex_count * sizeof *normals);
        gather_normals(tucker, tucker->inward, normals);
    }
    MU_ASSERT(posed->at_rest);
    for (uint32_t vertex = 0; vertex < posed->mesh.surface.vertex_count; vertex++) {
        mu_matrix to_world = mu_surface_vertex_matrix(&posed->mesh.surface, posed->mesh.palette, vertex);
        mu_matrix to_mesh;
        (void)mu_matrix_invert(&to_world, &to_mesh);
        tucker->inward[vertex] = mu_matrix_vector(&to_mesh, mu_scale(normals[posed->welded[vertex]], -1));
    }
}

static void pose_skin(mu_tucker *tucker, mu_test_pose pose) {
    mu_posed_level_sample(tucker->posed, pose);
    for (uint32_t vertex = 0; vertex < tucker->posed->mesh.surface.vertex_count; vertex++) {
        if (mu_dot(tucker->inward[vertex], tucker->inward[vertex]) > 0) {
            mu_matrix blend =
                mu_surface_vertex_matrix(&tucker->posed->mesh.surface, tucker->posed->mesh.palette, vertex);
            tucker->posed_inward[vertex] = mu_matrix_vector(&blend, tucker->inward[vertex]);
        }
    }
}

mu_tucker *mu_tucker_create(muster_job *job, mu_arena *arena, mu_posed_level *posed) {
    uint32_t vertex_count = posed->mesh.surface.vertex_count;
    mu_tucker made = {.job = job, .arena = arena, .posed = posed};
    made.parts = MU_NEW(arena, tucked_part, posed->fitted->wardrobe->parts.count);
    made.inward = MU_NEW(arena, mu_vec3, vertex_count);
    made.posed_inward = MU_NEW(arena, mu_vec3, vertex_count);
    made.depths = MU_NEW(arena, float, vertex_count);
    mu_tucker *tucker = MU_COPY(arena, mu_tucker, &made, 1);
    if (!mu_job_check(job, arena) || !mu_part_bvh_init(job, arena, posed, MU_BODY, false, &tucker->body)) {
        return NULL;
    }
    find_directions(tucker);
    pose_skin(tucker, MU_TEST_POSE_REST);
    return tucker;
}

// A sample of the skin in the latest pose.
typedef struct probe {
    mu_vec3 point;
    mu_vec3 inward, outward;
} probe;

static probe place_probe(const mu_tucker *tucker, uint32_t triangle, size_t sample) {
    const uint32_t *corners = mu_posed_level_corners(tucker->posed, triangle);
    mu_vec3 inward = mu_normalize(interpolate(tucker->posed_inward, corners, samples[sample]));
    return (probe){interpolate(tucker->posed->mesh.positions, corners, samples[sample]), inward,
                   mu_scale(inward, -1)};
}

// How deep the skin must sink to clear the cloth: 0 if it already does, and infinite if there is no
// cloth above it, nor within `reach` below.
static float find_depth(const mu_part_bvh *cloth, probe skin, float reach, float size) {
    float clearance = CLEARANCE * size;
    mu_vec3 raised = mu_add_scaled(skin.point, skin.outward, clearance);
    if (mu_occluder_blocks(&cloth->occluder, raised, skin.outward, MU_CLOTH_REACH * size, skin.outward)) {
        return 0;
    }
    return mu_occluder_cast(&cloth->occluder, raised, skin.inward, reach + clearance, skin.outward);
}

// At rest.
static float deepest_at(const mu_tucker *tucker, mu_vec3 point, mu_vec3 inward) {
    float deepest = DEEPEST * tucker->posed->body_size;
    mu_vec3 inside = mu_add_scaled(point, inward, SHALLOWEST * tucker->posed->body_size);
    float thickness =
        mu_occluder_cast(&tucker->body.occluder, inside, inward, deepest / DEEPEST_SHARE, inward);
    return MU_MIN(DEEPEST_SHARE * thickness, deepest);
}

// False if the part is nowhere near the triangle at rest.
static bool examine(const mu_tucker *tucker, const mu_part_bvh *cloth, nearby_triangle *examined) {
    float size = tucker->posed->body_size;
    bool alongside = false;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        probe skin = place_probe(tucker, examined->triangle, i);
        float deepest = deepest_at(tucker, skin.point, skin.inward);
        float depth = find_depth(cloth, skin, deepest, size);
        alongside |= !isinf(depth);
        examined->needed[i] = isinf(depth) ? 0 : depth;
        examined->allowed[i] = isinf(depth) ? 0 : deepest;
    }
    return alongside;
}

// An edge of the skin may be sewn to another mesh, as in a modular character. Moving it would open a crack.
static void pin_seams(const mu_tucker *tucker, uint32_t triangle, const uint8_t *states, tucked_part *part) {
    const mu_posed_level *posed = tucker->posed;
    for (uint32_t edge = 0; edge < 3; edge++) {
        uint32_t other = mu_posed_level_neighbour(posed, 3 * triangle + edge);
        for (uint32_t end = 0; end < 2 && (other == MU_NO_TRIANGLE || states[other] != MU_TRIANGLE_KEPT);
             end++) {
            uint32_t vertex = mu_posed_level_corners(posed, triangle)[(edge + end) % 3];
            if (other == MU_NO_TRIANGLE || mu_occluder_is_near(&part->cloth.occluder, posed->rest[vertex],
                                                               SHALLOWEST * posed->body_size)) {
                (void)MU_LIST_PUSH(tucker->arena, &part->pinned, posed->welded[vertex]);
            }
        }
    }
}

bool mu_tucker_add_part(mu_tucker *tucker, uint32_t part, const uint8_t *states) {
    const mu_posed_level *posed = tucker->posed;
    MU_ASSERT(posed->at_rest);
    tucked_part *added = &tucker->parts[part];
    if (!mu_part_bvh_init(tucker->job, tucker->arena, posed, part, true, &added->cloth)) {
        return false;
    }
    for (uint32_t i = 0; i < tucker->body.triangle_count; i++) {
        nearby_triangle examined = {.triangle = tucker->body.triangles[i]};
        mu_vec3 centre = mu_posed_level_centre(posed, examined.triangle);
        if (states[examined.triangle] != MU_TRIANGLE_KEPT ||
            !mu_bounds_contain(added->cloth.bounds, centre, 2 * MU_CLOTH_REACH * posed->body_size)) {
            continue;
        }
        pin_seams(tucker, examined.triangle, states, added);
        if (examine(tucker, &added->cloth, &examined)) {
            (void)MU_LIST_PUSH(tucker->arena, &added->nearby, examined);
        }
    }
    return mu_job_check(tucker->job, tucker->arena);
}

typedef struct depth_test {
    const mu_tucker *tucker;
    tucked_part *part;
} depth_test;

static void deepen_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const depth_test *test = context;
    (void)worker;
    for (uint32_t index = begin; index < end; index++) {
        nearby_triangle *tested = &test->part->nearby.items[index];
        for (size_t i = 0; i < SAMPLE_COUNT; i++) {
            if (tested->allowed[i] == 0) {
                continue;
            }
            probe skin = place_probe(test->tucker, tested->triangle, i);
            float depth =
                find_depth(&test->part->cloth, skin, tested->allowed[i], test->tucker->posed->body_size);
            tested->needed[i] = isinf(depth) ? tested->needed[i] : MU_MAX(tested->needed[i], depth);
        }
    }
}

static void test_in_pose(mu_tucker *tucker, mu_test_pose pose) {
    pose_skin(tucker, pose);
    for (size_t part = 0; part < tucker->posed->fitted->wardrobe->parts.count; part++) {
        depth_test test = {tucker, &tucker->parts[part]};
        uint32_t count = (uint32_t)test.part->nearby.count;
        if (count > 0) {
            mu_occluder_move(&test.part->cloth.occluder, tucker->posed->mesh.positions);
            mu_parallel_for(tucker->job->tasks, count, TRIANGLES_PER_TASK, deepen_range, &test);
        }
    }
}

// Sinks the corners that each sample lies between.
static void sink(const mu_tucker *tucker, const nearby_triangle *sunk) {
    const uint32_t *corners = mu_posed_level_corners(tucker->posed, sunk->triangle);
    for (size_t sample = 0; sample < SAMPLE_COUNT; sample++) {
        for (int i = 0; i < 3; i++) {
            float *depth = &tucker->depths[tucker->posed->welded[corners[i]]];
            *depth = samples[sample][i] > 0 ? MU_MAX(*depth, sunk->needed[sample]) : *depth;
        }
    }
}

static void find_depths(const mu_tucker *tucker, const tucked_part *tucked) {
    const mu_posed_level *posed = tucker->posed;
    memset(tucker->depths, 0, posed->mesh.surface.vertex_count * sizeof *tucker->depths);
    for (size_t i = 0; i < tucked->nearby.count; i++) {
        sink(tucker, &tucked->nearby.items[i]);
    }
    mu_posed_level_spread(posed, NULL, STEEPEST_SLOPE, tucker->depths);
    for (size_t i = 0; i < tucked->pinned.count; i++) {
        tucker->depths[tucked->pinned.items[i]] = 0;
    }
    for (uint32_t vertex = 0; vertex < posed->mesh.surface.vertex_count; vertex++) {
        if (tucker->depths[vertex] > 0) {
            float deepest =
                deepest_at(tucker, posed->rest[vertex], mu_normalize(tucker->posed_inward[vertex]));
            tucker->depths[vertex] = MU_MIN(tucker->depths[vertex], deepest);
        }
    }
}

static void list_tucks(const mu_tucker *tucker, uint32_t part, mu_arena *arena, mu_tuck_list *tucks) {
    const mu_posed_level *posed = tucker->posed;
    find_depths(tucker, &tucker->parts[part]);
    for (uint32_t vertex = 0; vertex < posed->mesh.surface.vertex_count; vertex++) {
        float depth = tucker->depths[posed->welded[vertex]];
        if (depth > SHALLOWEST * posed->body_size) {
            (void)MU_LIST_PUSH(arena, tucks,
                               (mu_tuck){vertex, part, mu_scale(tucker->inward[vertex], depth)});
        }
    }
}

static int compare_tucks(const void *a, const void *b) {
    const mu_tuck *first = a;
    const mu_tuck *second = b;
    if (first->vertex != second->vertex) {
        return MU_COMPARE(first->vertex, second->vertex);
    }
    int deepest_first = MU_COMPARE(mu_length(second->offset), mu_length(first->offset));
    return deepest_first ? deepest_first : MU_COMPARE(first->part, second->part);
}

bool mu_tucker_finish(mu_tucker *tucker, const mu_test_pose_list *poses, mu_arena *arena,
                      mu_tuck_list *tucks) {
    for (size_t i = 0; i < poses->count; i++) {
        if (!mu_progress(tucker->job, "Tucking skin in", (float)i / (float)poses->count)) {
            return false;
        }
        test_in_pose(tucker, poses->items[i]);
    }
    pose_skin(tucker, MU_TEST_POSE_REST);
    for (uint32_t part = 0; part < tucker->posed->fitted->wardrobe->parts.count; part++) {
        if (tucker->parts[part].nearby.count > 0) {
            list_tucks(tucker, part, arena, tucks);
        }
    }
    if (tucks->count > 0) {
        qsort(tucks->items, tucks->count, sizeof *tucks->items, compare_tucks);
    }
    return mu_job_check(tucker->job, arena);
}
