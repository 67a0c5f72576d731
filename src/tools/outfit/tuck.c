// Tucking in: skin that stays, and that would come through a part in some pose, sinks beneath it
// while the part is worn. Removing that skin instead would leave a hole at every collar and cuff.
#include "tools/outfit/marking.h"

#include <stdlib.h>
#include <string.h>

// In body sizes.
#define DEEPEST 0.008F // a tuck; more would disfigure what shows
#define CLOTH_NEAR 0.04F
#define CLEARANCE 0.001F
#define SHALLOWEST 0.0001F

#define DEEPEST_SHARE 0.25F // of the body's thickness there
#define STEEPEST_SLOPE 0.8F
#define SMOOTHING_PASSES 3
#define TRIANGLES_A_TASK 32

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
typedef struct suspect {
    uint32_t triangle;
    float allowed[SAMPLE_COUNT];
    float needed[SAMPLE_COUNT];
} suspect;

typedef struct tucked_part {
    mu_shell shell;
    MU_LIST(suspect) suspects;
    MU_LIST(uint32_t) pinned; // points
} tucked_part;

struct mu_tucker {
    muster_job *job;
    mu_arena *arena;
    mu_dummy *dummy;
    mu_shell body;
    tucked_part *parts;
    // The rest are by vertex.
    mu_vec3 *inward; // in the mesh's space, and a metre long in the world's
    mu_vec3 *posed_positions;
    mu_vec3 *posed_inward;
    float *depths;
};

static mu_vec3 interpolate(const mu_vec3 *values, const uint32_t *corners, const float *weights) {
    mu_vec3 sum = mu_scale(values[corners[0]], weights[0]);
    return mu_add_scaled(mu_add_scaled(sum, values[corners[1]], weights[1]), values[corners[2]], weights[2]);
}

// Each point gets the sum of the normals of its triangles: their own, or else those of their corners.
static void gather_normals(const mu_tucker *tucker, const mu_vec3 *from, mu_vec3 *to) {
    const mu_dummy *dummy = tucker->dummy;
    memset(to, 0, dummy->surface.vertex_count * sizeof *to);
    for (size_t triangle = 0; triangle < tucker->body.triangle_count; triangle++) {
        const uint32_t *corners = tucker->body.indices + 3 * triangle;
        uint32_t points[3] = {dummy->points[corners[0]], dummy->points[corners[1]],
                              dummy->points[corners[2]]};
        mu_vec3 normal = mu_corners_normal(corners, dummy->rest);
        if (from) {
            normal = mu_scale(mu_normalize(mu_corners_centre(points, from)), mu_length(normal));
        }
        for (int i = 0; i < 3; i++) {
            to[points[i]] = mu_add(to[points[i]], normal);
        }
    }
    for (uint32_t point = 0; point < dummy->surface.vertex_count; point++) {
        to[point] = mu_normalize(to[point]);
    }
}

// Along smoothed normals, so that sunk muscles and creases do not cross each other.
static void find_directions(const mu_tucker *tucker) {
    mu_dummy *dummy = tucker->dummy;
    mu_vec3 *normals = tucker->posed_inward;
    gather_normals(tucker, NULL, normals);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memcpy(tucker->inward, normals, dummy->surface.vertex_count * sizeof *normals);
        gather_normals(tucker, tucker->inward, normals);
    }
    mu_dummy_pose(dummy, MU_REST_TRIAL, tucker->posed_positions);
    for (uint32_t vertex = 0; vertex < dummy->surface.vertex_count; vertex++) {
        mu_matrix to_world = mu_surface_vertex_matrix(&dummy->surface, dummy->palette, vertex);
        mu_matrix to_mesh;
        (void)mu_matrix_invert(&to_world, &to_mesh);
        tucker->inward[vertex] = mu_matrix_vector(&to_mesh, mu_scale(normals[dummy->points[vertex]], -1));
    }
}

static void pose(mu_tucker *tucker, mu_trial trial) {
    mu_dummy_pose(tucker->dummy, trial, tucker->posed_positions);
    for (uint32_t vertex = 0; vertex < tucker->dummy->surface.vertex_count; vertex++) {
        if (mu_dot(tucker->inward[vertex], tucker->inward[vertex]) > 0) {
            mu_matrix blend =
                mu_surface_vertex_matrix(&tucker->dummy->surface, tucker->dummy->palette, vertex);
            tucker->posed_inward[vertex] = mu_matrix_vector(&blend, tucker->inward[vertex]);
        }
    }
}

mu_tucker *mu_tucker_create(muster_job *job, mu_arena *arena, mu_dummy *dummy) {
    uint32_t vertex_count = dummy->surface.vertex_count;
    mu_tucker made = {.job = job, .arena = arena, .dummy = dummy};
    made.parts = MU_NEW(arena, tucked_part, dummy->fitted->wardrobe->parts.count);
    made.inward = MU_NEW(arena, mu_vec3, vertex_count);
    made.posed_positions = MU_NEW(arena, mu_vec3, vertex_count);
    made.posed_inward = MU_NEW(arena, mu_vec3, vertex_count);
    made.depths = MU_NEW(arena, float, vertex_count);
    mu_tucker *tucker = MU_COPY(arena, mu_tucker, &made, 1);
    if (!mu_job_check(job, arena) || !mu_shell_init(job, arena, dummy, MU_BODY, false, &tucker->body)) {
        return NULL;
    }
    find_directions(tucker);
    pose(tucker, MU_REST_TRIAL);
    return tucker;
}

// A sample of the skin in the latest pose.
typedef struct probe {
    mu_vec3 point;
    mu_vec3 inward, outward;
} probe;

static probe place_probe(const mu_tucker *tucker, uint32_t triangle, size_t sample) {
    const uint32_t *corners = mu_dummy_corners(tucker->dummy, triangle);
    mu_vec3 inward = mu_normalize(interpolate(tucker->posed_inward, corners, samples[sample]));
    return (probe){interpolate(tucker->posed_positions, corners, samples[sample]), inward,
                   mu_scale(inward, -1)};
}

// How deep the skin must sink to clear the cloth: 0 if it already does, and infinite if there is no
// cloth above it, nor within `reach` below.
static float find_depth(const mu_shell *cloth, probe skin, float reach, float size) {
    float clearance = CLEARANCE * size;
    mu_vec3 raised = mu_add_scaled(skin.point, skin.outward, clearance);
    if (!isinf(mu_shell_cast(cloth, raised, skin.outward, CLOTH_NEAR * size, skin.outward))) {
        return 0;
    }
    return mu_shell_cast(cloth, raised, skin.inward, reach + clearance, skin.outward);
}

// At rest.
static float deepest_at(const mu_tucker *tucker, mu_vec3 point, mu_vec3 inward) {
    float deepest = DEEPEST * tucker->dummy->size;
    mu_vec3 inside = mu_add_scaled(point, inward, SHALLOWEST * tucker->dummy->size);
    float thickness = mu_shell_cast(&tucker->body, inside, inward, deepest / DEEPEST_SHARE, inward);
    return MU_MIN(DEEPEST_SHARE * thickness, deepest);
}

// False if the part is nowhere near the triangle at rest.
static bool examine(const mu_tucker *tucker, const mu_shell *cloth, suspect *examined) {
    float size = tucker->dummy->size;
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

static bool touches(const mu_dummy *dummy, const mu_shell *cloth, uint32_t vertex) {
    mu_bvh_query query = {
        .point = dummy->rest[vertex], .hint = MU_NO_TRIANGLE, .reach = SHALLOWEST * dummy->size};
    return mu_bvh_search(&cloth->tree, &query).at.triangle != MU_NO_TRIANGLE;
}

// An edge of the skin may be sewn to another mesh, as in a modular character. Moving it would open a crack.
static void pin_seams(const mu_tucker *tucker, uint32_t triangle, const uint8_t *fates, tucked_part *part) {
    const mu_dummy *dummy = tucker->dummy;
    for (uint32_t edge = 0; edge < 3; edge++) {
        uint32_t other = dummy->neighbours[3 * (size_t)triangle + edge];
        for (uint32_t end = 0; end < 2 && (other == MU_NO_TRIANGLE || fates[other] != MU_KEPT); end++) {
            uint32_t vertex = mu_dummy_corners(dummy, triangle)[(edge + end) % 3];
            if (other == MU_NO_TRIANGLE || touches(dummy, &part->shell, vertex)) {
                (void)MU_LIST_PUSH(tucker->arena, &part->pinned, dummy->points[vertex]);
            }
        }
    }
}

bool mu_tucker_add_part(mu_tucker *tucker, uint32_t part, const uint8_t *fates) {
    const mu_dummy *dummy = tucker->dummy;
    tucked_part *added = &tucker->parts[part];
    if (!mu_shell_init(tucker->job, tucker->arena, dummy, part, true, &added->shell)) {
        return false;
    }
    for (uint32_t i = 0; i < tucker->body.triangle_count; i++) {
        suspect examined = {.triangle = tucker->body.triangles[i]};
        mu_vec3 centre = mu_corners_centre(mu_dummy_corners(dummy, examined.triangle), dummy->rest);
        if (fates[examined.triangle] != MU_KEPT ||
            !mu_bounds_contain(added->shell.bounds, centre, 2 * CLOTH_NEAR * dummy->size)) {
            continue;
        }
        pin_seams(tucker, examined.triangle, fates, added);
        if (examine(tucker, &added->shell, &examined)) {
            (void)MU_LIST_PUSH(tucker->arena, &added->suspects, examined);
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
        suspect *tested = &test->part->suspects.items[index];
        for (size_t i = 0; i < SAMPLE_COUNT; i++) {
            if (tested->allowed[i] == 0) {
                continue;
            }
            probe skin = place_probe(test->tucker, tested->triangle, i);
            float depth = find_depth(&test->part->shell, skin, tested->allowed[i], test->tucker->dummy->size);
            tested->needed[i] = isinf(depth) ? tested->needed[i] : MU_MAX(tested->needed[i], depth);
        }
    }
}

static void test_trial(mu_tucker *tucker, mu_trial trial) {
    pose(tucker, trial);
    for (size_t part = 0; part < tucker->dummy->fitted->wardrobe->parts.count; part++) {
        depth_test test = {tucker, &tucker->parts[part]};
        uint32_t count = (uint32_t)test.part->suspects.count;
        if (count > 0) {
            mu_shell_move(&test.part->shell, tucker->posed_positions);
            mu_parallel_for(tucker->job->tasks, count, TRIANGLES_A_TASK, deepen_range, &test);
        }
    }
}

// Sinks the corners that each sample lies between.
static void sink(const mu_tucker *tucker, const suspect *sunk) {
    const uint32_t *corners = mu_dummy_corners(tucker->dummy, sunk->triangle);
    for (size_t sample = 0; sample < SAMPLE_COUNT; sample++) {
        for (int i = 0; i < 3; i++) {
            float *depth = &tucker->depths[tucker->dummy->points[corners[i]]];
            *depth = samples[sample][i] > 0 ? MU_MAX(*depth, sunk->needed[sample]) : *depth;
        }
    }
}

static void find_depths(const mu_tucker *tucker, const tucked_part *tucked) {
    const mu_dummy *dummy = tucker->dummy;
    memset(tucker->depths, 0, dummy->surface.vertex_count * sizeof *tucker->depths);
    for (size_t i = 0; i < tucked->suspects.count; i++) {
        sink(tucker, &tucked->suspects.items[i]);
    }
    mu_dummy_spread(dummy, NULL, STEEPEST_SLOPE, tucker->depths);
    for (size_t i = 0; i < tucked->pinned.count; i++) {
        tucker->depths[tucked->pinned.items[i]] = 0;
    }
    for (uint32_t point = 0; point < dummy->surface.vertex_count; point++) {
        if (tucker->depths[point] > 0) {
            float deepest = deepest_at(tucker, dummy->rest[point], mu_normalize(tucker->posed_inward[point]));
            tucker->depths[point] = MU_MIN(tucker->depths[point], deepest);
        }
    }
}

static void list_tucks(const mu_tucker *tucker, uint32_t part, mu_arena *arena, mu_tuck_list *tucks) {
    const mu_dummy *dummy = tucker->dummy;
    find_depths(tucker, &tucker->parts[part]);
    for (uint32_t vertex = 0; vertex < dummy->surface.vertex_count; vertex++) {
        float depth = tucker->depths[dummy->points[vertex]];
        if (depth > SHALLOWEST * dummy->size) {
            (void)MU_LIST_PUSH(arena, tucks,
                               (mu_tuck){vertex, part, mu_scale(tucker->inward[vertex], depth)});
        }
    }
}

static int compare_tucks(const void *a, const void *b) {
    const mu_tuck *first = a;
    const mu_tuck *second = b;
    float deeper = mu_length(first->offset) - mu_length(second->offset);
    if (first->vertex != second->vertex) {
        return first->vertex < second->vertex ? -1 : 1;
    }
    if (deeper != 0) {
        return deeper > 0 ? -1 : 1;
    }
    return first->part < second->part ? -1 : 1;
}

bool mu_tucker_finish(mu_tucker *tucker, const mu_trial_list *trials, mu_arena *arena, mu_tuck_list *tucks) {
    for (size_t i = 0; i < trials->count; i++) {
        if (!mu_progress(tucker->job, "Tucking skin in", (float)i / (float)trials->count)) {
            return false;
        }
        test_trial(tucker, trials->items[i]);
    }
    pose(tucker, MU_REST_TRIAL);
    for (uint32_t part = 0; part < tucker->dummy->fitted->wardrobe->parts.count; part++) {
        if (tucker->parts[part].suspects.count > 0) {
            list_tucks(tucker, part, arena, tucks);
        }
    }
    if (tucks->count > 0) {
        qsort(tucks->items, tucks->count, sizeof *tucks->items, compare_tucks);
    }
    return mu_job_check(tucker->job, arena);
}
