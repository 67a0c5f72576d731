#include "tools/outfit/posed_level.h"

#include <stdlib.h>
#include <string.h>

// Something with a key, to bring equal ones together.
typedef struct keyed {
    uint32_t key[4];
    uint32_t index;
} keyed;

static int compare_keyed(const void *a, const void *b) {
    return memcmp(a, b, sizeof(keyed));
}

static bool same_key(const keyed *a, const keyed *b) {
    return memcmp(a->key, b->key, sizeof a->key) == 0;
}

static void weld(mu_dummy *dummy, keyed *sorted) {
    uint32_t count = dummy->surface.vertex_count;
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        mu_vec3 position = mu_add(dummy->rest[vertex], mu_v3(0, 0, 0)); // makes -0 into 0
        sorted[vertex] = (keyed){.index = vertex};
        memcpy(sorted[vertex].key, &position, sizeof position);
    }
    for (uint32_t i = 0; i < 3 * dummy->surface.triangle_count; i++) {
        sorted[dummy->surface.indices[i]].key[3] = mu_dummy_part(dummy, i / 3);
    }
    qsort(sorted, count, sizeof *sorted, compare_keyed);
    for (uint32_t first = 0, i = 0; i < count; i++) {
        first = same_key(&sorted[first], &sorted[i]) ? first : i;
        dummy->points[sorted[i].index] = sorted[first].index;
    }
}

static void find_neighbours(mu_dummy *dummy, keyed *sorted) {
    uint32_t count = 3 * dummy->surface.triangle_count;
    for (uint32_t corner = 0; corner < count; corner++) {
        const uint32_t *corners = mu_dummy_corners(dummy, corner / 3);
        uint32_t a = dummy->points[corners[corner % 3]];
        uint32_t b = dummy->points[corners[(corner + 1) % 3]];
        sorted[corner] = (keyed){{MU_MIN(a, b), MU_MAX(a, b)}, corner};
        dummy->neighbours[corner] = MU_NO_TRIANGLE;
    }
    qsort(sorted, count, sizeof *sorted, compare_keyed);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (same_key(&sorted[i], &sorted[i + 1])) {
            dummy->neighbours[sorted[i].index] = sorted[i + 1].index / 3;
            dummy->neighbours[sorted[i + 1].index] = sorted[i].index / 3;
        }
    }
}

static float measure_body(const mu_dummy *dummy) {
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < 3 * dummy->surface.triangle_count; i++) {
        if (mu_dummy_part(dummy, i / 3) == MU_BODY) {
            bounds = mu_bounds_include(bounds, dummy->rest[dummy->surface.indices[i]]);
        }
    }
    return mu_bounds_size(bounds);
}

bool mu_dummy_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                   mu_dummy *dummy) {
    mu_merged_level *merged = &fitted->levels[level];
    *dummy = (mu_dummy){.fitted = fitted, .merged = merged, .model = *fitted->model};
    dummy->mesh =
        (mu_mesh){.name = "", .primitive_count = 1, .morph_count = (uint32_t)fitted->morph_names.count};
    dummy->mesh.primitives = MU_COPY(arena, mu_primitive, &merged->all, 1);
    dummy->mesh.morph_weights = MU_COPY(arena, float, fitted->morph_weights, dummy->mesh.morph_count);
    dummy->model.meshes.items = &dummy->mesh;
    dummy->model.meshes.count = 1;
    dummy->model.skins.items = &fitted->skin;
    dummy->model.skins.count = 1;
    mu_part part = {.node = fitted->node};
    mu_level alone = {.parts = {&part, 1, 1}};
    dummy->rest = MU_NEW(arena, mu_vec3, merged->all.vertex_count);
    dummy->points = MU_NEW(arena, uint32_t, merged->all.vertex_count);
    dummy->neighbours = MU_NEW(arena, uint32_t, merged->all.index_count);
    dummy->palette = MU_NEW(arena, mu_matrix, fitted->skin.joint_count);
    keyed *sorted = MU_NEW(arena, keyed, MU_MAX(merged->all.vertex_count, merged->all.index_count));
    (void)mu_pose_init(&dummy->pose, arena, &dummy->model);
    if (!mu_job_check(job, arena) || !mu_surface_init(job, arena, &dummy->model, &alone, &dummy->surface)) {
        return false;
    }
    mu_dummy_pose(dummy, MU_REST_TRIAL, dummy->rest);
    dummy->size = measure_body(dummy);
    weld(dummy, sorted);
    find_neighbours(dummy, sorted);
    mu_arena_release(arena, sorted);
    return true;
}

void mu_dummy_pose(mu_dummy *dummy, mu_trial trial, mu_vec3 *positions) {
    for (int32_t i = 0; i < (int32_t)dummy->mesh.morph_count; i++) {
        dummy->mesh.morph_weights[i] = i == trial.morph ? trial.weight : dummy->fitted->morph_weights[i];
    }
    mu_pose_sample(&dummy->pose, trial.moment);
    mu_surface_pose(&dummy->surface, &dummy->pose, dummy->palette, positions, NULL);
}

static bool spread_along(const mu_dummy *dummy, uint32_t from, uint32_t to, float slope, float *values) {
    if (values[from] <= values[to]) {
        return false;
    }
    float reached = values[from] - slope * mu_distance(dummy->rest[from], dummy->rest[to]);
    bool raised = reached > values[to];
    values[to] = MU_MAX(values[to], reached);
    return raised;
}

void mu_dummy_spread(const mu_dummy *dummy, const bool *through, float slope, float *values) {
    for (bool raised = true; raised;) {
        raised = false;
        for (uint32_t triangle = 0; triangle < dummy->surface.triangle_count; triangle++) {
            const uint32_t *corners = mu_dummy_corners(dummy, triangle);
            for (int i = 0; i < 3 && (!through || through[triangle]); i++) {
                uint32_t a = dummy->points[corners[i]];
                uint32_t b = dummy->points[corners[(i + 1) % 3]];
                raised |=
                    spread_along(dummy, a, b, slope, values) || spread_along(dummy, b, a, slope, values);
            }
        }
    }
}

static bool is_in_shell(const mu_dummy *dummy, uint32_t triangle, uint32_t part, bool opaque_only) {
    int32_t material = dummy->merged->materials[triangle];
    bool opaque = material == MU_NONE || dummy->model.materials.items[material].alpha == MU_ALPHA_OPAQUE;
    return mu_dummy_part(dummy, triangle) == part && (opaque || !opaque_only);
}

bool mu_shell_init(muster_job *job, mu_arena *arena, const mu_dummy *dummy, uint32_t part, bool opaque_only,
                   mu_shell *shell) {
    *shell = (mu_shell){.bounds = mu_bounds_empty()};
    size_t count = 0;
    for (uint32_t triangle = 0; triangle < dummy->surface.triangle_count; triangle++) {
        count += is_in_shell(dummy, triangle, part, opaque_only);
    }
    shell->triangles = MU_NEW(arena, uint32_t, count);
    shell->indices = MU_NEW(arena, uint32_t, 3 * count);
    for (uint32_t triangle = 0; !arena->failed && triangle < dummy->surface.triangle_count; triangle++) {
        if (!is_in_shell(dummy, triangle, part, opaque_only)) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = mu_dummy_corners(dummy, triangle)[i];
            shell->indices[3 * (size_t)shell->triangle_count + i] = vertex;
            shell->bounds = mu_bounds_include(shell->bounds, dummy->rest[vertex]);
        }
        shell->triangles[shell->triangle_count++] = triangle;
    }
    const mu_bvh *tree =
        arena->failed ? NULL : mu_bvh_build(job, arena, dummy->rest, shell->indices, shell->triangle_count);
    if (!tree || !mu_posed_bvh_init(&shell->tree, arena, tree)) {
        return mu_fail_memory(&job->error);
    }
    mu_shell_move(shell, dummy->rest);
    return true;
}

void mu_shell_move(mu_shell *shell, const mu_vec3 *positions) {
    shell->positions = positions;
    mu_bvh_refit(&shell->tree, positions);
}

typedef struct facing_test {
    const mu_shell *shell;
    mu_vec3 facing;
} facing_test;

static bool faces_along(void *context, uint32_t triangle) {
    const facing_test *test = context;
    const uint32_t *corners = test->shell->indices + 3 * (size_t)triangle;
    return mu_dot(mu_corners_normal(corners, test->shell->positions), test->facing) > 0;
}

float mu_shell_cast(const mu_shell *shell, mu_vec3 from, mu_vec3 direction, float reach, mu_vec3 facing) {
    facing_test test = {shell, facing};
    mu_bvh_query query = {from, MU_NO_TRIANGLE, reach, mu_dot(facing, facing) > 0 ? faces_along : NULL,
                          &test};
    return mu_bvh_cast(&shell->tree, &query, direction).distance;
}

float mu_shell_depth(const mu_shell *cloth, const mu_shell *body, mu_vec3 point, mu_vec3 outward,
                     float reach) {
    mu_vec3 inward = mu_scale(outward, -1);
    float depth = mu_shell_cast(cloth, point, inward, reach, outward);
    bool is_beyond = !isinf(depth) && depth > 0 && !isinf(mu_shell_cast(body, point, inward, depth, inward));
    return is_beyond ? INFINITY : depth;
}
