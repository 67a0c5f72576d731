#include "base/random.h"
#include "support/testing.h"
#include "tools/mesh/weight_solver.h"

enum {
    BONES = 4,
    DIMENSIONS = 6,
    GRID = 20
};

static mu_weight_problem random_problem(mu_random *random) {
    mu_weight_problem problem = {.count = BONES};
    for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
        float misses[BONES];
        for (int i = 0; i < BONES; i++) {
            misses[i] = mu_random_unit(random) - 0.5F;
        }
        for (int i = 0; i < BONES * BONES; i++) {
            problem.gram[i / BONES][i % BONES] += misses[i / BONES] * misses[i % BONES];
        }
    }
    return problem;
}

static double error_of(const mu_weight_problem *problem, const float *weights) {
    double error = 0;
    for (int i = 0; i < BONES * BONES; i++) {
        error += (double)weights[i / BONES] * problem->gram[i / BONES][i % BONES] * weights[i % BONES];
    }
    return error;
}

static uint32_t count_used(const float *weights) {
    uint32_t used = 0;
    for (int i = 0; i < BONES; i++) {
        assert_at_most(0, weights[i]);
        used += weights[i] > 0;
    }
    return used;
}

static double best_on_a_grid(const mu_weight_problem *problem, uint32_t limit) {
    double best = INFINITY;
    for (int a = 0; a <= GRID; a++) {
        for (int b = 0; a + b <= GRID; b++) {
            for (int c = 0; a + b + c <= GRID; c++) {
                const float weights[] = {(float)a / GRID, (float)b / GRID, (float)c / GRID,
                                         (float)(GRID - a - b - c) / GRID};
                best = count_used(weights) <= limit ? fmin(best, error_of(problem, weights)) : best;
            }
        }
    }
    return best;
}

static void the_solution_is_as_good_as_a_search_of_all_weights(void **state) {
    (void)state;
    mu_random random = {7};
    for (uint32_t trial = 0; trial < 400; trial++) {
        mu_weight_problem problem = random_problem(&random);
        uint32_t limit = 1 + trial % BONES;
        float weights[BONES];
        float error = mu_weight_problem_solve(&problem, limit, weights);
        assert_in_range(count_used(weights), 1, limit);
        assert_near(weights[0] + weights[1] + weights[2] + weights[3], 1, 1e-5);
        assert_near(error, error_of(&problem, weights), 1e-5);
        assert_at_most(error, best_on_a_grid(&problem, limit) + 1e-5);
    }
}

static void the_pull_decides_between_bones_that_move_alike(void **state) {
    (void)state;
    mu_weight_problem problem = {.count = 3};
    const float prior[] = {0.2F, 0.5F, 0.3F};
    float weights[3];
    mu_weight_problem_pull(&problem, prior, 1e-6F);
    mu_weight_problem_solve(&problem, 4, weights);
    assert_near(weights[0], 0.2, 1e-4);
    mu_weight_problem_solve(&problem, 2, weights);
    assert_near(weights[0], 0, 0);
    assert_near(weights[1], 0.6, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_solution_is_as_good_as_a_search_of_all_weights),
        cmocka_unit_test(the_pull_decides_between_bones_that_move_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
