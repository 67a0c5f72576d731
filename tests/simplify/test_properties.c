// Whatever the mesh, a level is well formed and within its budgets: add_levels() asserts that.
#include "base/random.h"
#include "simplify/simplified.h"

static mu_vec3 random_point(mu_random *random) {
    float x = mu_random_unit(random);
    float y = mu_random_unit(random);
    return mu_v3(x, 2 * y, mu_random_unit(random));
}

static void random_soups_of_degenerate_and_tangled_triangles(void **state) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        mu_random random = {seed};
        mu_model *tube = test_tube(*state, 8, 6);
        mu_primitive *soup = tube->meshes.items[0].primitives;
        uint32_t changes = mu_random_below(&random, 2 * soup->index_count);
        for (uint32_t i = 0; i < changes; i++) {
            uint32_t vertex = mu_random_below(&random, soup->vertex_count);
            soup->indices[mu_random_below(&random, soup->index_count)] = vertex;
            if (i % 7 == 0) {
                soup->positions[vertex] = i % 2 ? random_point(&random) : soup->positions[0];
            }
        }
        mu_simplify_request request = {.triangle_count = 4 + mu_random_below(&random, 80),
                                       .influences = 1 + seed % 2,
                                       .rounds = seed % 3};
        add_levels(*state, tube, request);
        muster_model_destroy(tube);
    }
}

static void hundreds_of_separate_cards_meet_the_budget_and_keep_the_lone_one(void **state) {
    mu_model *tube = test_tube(*state, 2, 3);
    mu_random random = {1};
    for (int card = 0; card <= 300; card++) {
        mu_primitive quad = test_tube_primitive(&tube->arena, 2, 3, 0.01F);
        mu_vec3 root = card == 300 ? mu_v3(-1, 0, 0) : mu_scale(random_point(&random), 0.1F);
        quad.index_count = 6;
        for (uint32_t i = 0; i < quad.vertex_count; i++) {
            quad.positions[i].y *= 0.05F;
            quad.positions[i] = mu_add(quad.positions[i], root);
        }
        test_add_part(tube, "card", &quad, MU_NONE);
    }
    add_levels(*state, tube, (mu_simplify_request){.triangle_count = 60, .influences = 2});
    assert_in_range(mu_level_triangle_count(tube, &tube->levels[1]), 58, 60);
    assert_int_equal(tube->meshes.items[tube->levels[1].parts.items[301].mesh].primitive_count, 1);
    muster_model_destroy(tube);
}

static void a_flat_shaded_box_meets_the_budget_and_keeps_its_hard_edges(void **state) {
    mu_model *box = test_tube(*state, 21, 4);
    mu_primitive *flat = box->meshes.items[0].primitives;
    mu_primitive smooth = *flat;
    *flat = (mu_primitive){
        .material = MU_NONE, .vertex_count = smooth.index_count, .index_count = smooth.index_count};
    flat->indices = MU_NEW(&box->arena, uint32_t, flat->index_count);
    flat->positions = MU_NEW(&box->arena, mu_vec3, flat->index_count);
    flat->normals = MU_NEW(&box->arena, mu_vec3, flat->index_count);
    for (uint32_t i = 0; i < flat->index_count; i++) {
        const uint32_t *face = smooth.indices + (i - i % 3);
        const mu_vec3 *at = smooth.positions;
        flat->indices[i] = i;
        flat->positions[i] = at[smooth.indices[i]];
        flat->normals[i] = mu_normalize(mu_triangle_normal(at[face[0]], at[face[1]], at[face[2]]));
    }
    add_levels(*state, box, (mu_simplify_request){.triangle_count = 8, .influences = 1});
    assert_at_most(worst_distance(*state, box, 1, MU_REST), 0.001);
    const mu_primitive *level = box->meshes.items[1].primitives;
    assert_int_equal(level->vertex_count, 16);
    for (uint32_t i = 0; i < level->vertex_count; i++) {
        assert_near(fabsf(level->normals[i].x), sqrt(0.5), 0.01);
    }
    muster_model_destroy(box);
}

static bool simplify_once(muster_job *job, void *context) {
    const mu_model *tube = context;
    const mu_moment training[] = {{MU_NONE, 0}, {0, 1}};
    mu_simplifier *simplifier = mu_simplifier_create(job, tube, &tube->levels[0], training, 2);
    mu_simplify_request coarser = {.triangle_count = 30, .influences = 1, .rounds = 1};
    mu_simplify_request reweighed = {.triangle_count = SIZE_MAX, .influences = 1};
    mu_arena arena = mu_job_arena(job);
    mu_simplified result;
    bool ok = simplifier && mu_simplify(job, simplifier, &coarser, &arena, &result) &&
              mu_simplify(job, simplifier, &reweighed, &arena, &result);
    mu_arena_clear(&arena);
    mu_simplifier_destroy(simplifier);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    mu_model *tube = test_tube(*state, 5, 4);
    mu_primitive inner = test_tube_primitive(&tube->arena, 5, 4, 0.09F);
    test_add_part(tube, "inner", &inner, 0);
    test_every_allocation_failing(simplify_once, tube);
    muster_model_destroy(tube);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(random_soups_of_degenerate_and_tangled_triangles),
        TEST_WITH_JOB(hundreds_of_separate_cards_meet_the_budget_and_keep_the_lone_one),
        TEST_WITH_JOB(a_flat_shaded_box_meets_the_budget_and_keeps_its_hard_edges),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
