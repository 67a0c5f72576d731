#include "tools/mesh/weight_solver.h"

#include "base/math.h"

#include <string.h>

// Some of the candidates, with the best weights for them.
typedef struct blend {
    uint32_t count;
    uint32_t members[MU_MAX_CANDIDATES];
    double weights[MU_MAX_CANDIDATES];
    double error;
} blend;

void mu_weight_problem_pull(mu_weight_problem *problem, const float *prior, float strength) {
    float prior_squared = 0;
    for (uint32_t i = 0; i < problem->count; i++) {
        prior_squared += prior[i] * prior[i];
    }
    for (uint32_t i = 0; i < problem->count; i++) {
        for (uint32_t j = 0; j < problem->count; j++) {
            problem->gram[i][j] += strength * ((float)(i == j) - (prior[i] + prior[j]) + prior_squared);
        }
    }
}

// Half the error's slope toward one candidate.
static double slope(const mu_weight_problem *problem, const blend *mix, uint32_t candidate) {
    double sum = 0;
    for (uint32_t i = 0; i < mix->count; i++) {
        sum += problem->gram[candidate][mix->members[i]] * mix->weights[i];
    }
    return sum;
}

static blend best_single(const mu_weight_problem *problem) {
    blend best = {.count = 1, .weights = {1}, .error = problem->gram[0][0]};
    for (uint32_t i = 1; i < problem->count; i++) {
        if (problem->gram[i][i] < best.error) {
            best.members[0] = i;
            best.error = problem->gram[i][i];
        }
    }
    return best;
}

static blend best_pair(const mu_weight_problem *problem) {
    blend best = best_single(problem);
    for (uint32_t i = 0; i < problem->count; i++) {
        for (uint32_t j = i + 1; j < problem->count; j++) {
            double toward_j = (double)problem->gram[i][i] - problem->gram[i][j];
            double toward_i = (double)problem->gram[j][j] - problem->gram[i][j];
            if (toward_i <= 0 || toward_j <= 0) {
                continue;
            }
            double share = toward_j / (toward_i + toward_j);
            double error = problem->gram[i][i] - share * toward_j;
            if (error < best.error) {
                best = (blend){2, {i, j}, {1 - share, share}, error};
            }
        }
    }
    return best;
}

// The best weights that sum to one, of either sign. The first member takes what the others leave.
static void solve_unbounded(const mu_weight_problem *problem, blend *mix) {
    double rows[MU_MAX_CANDIDATES][MU_MAX_CANDIDATES];
    uint32_t count = mix->count;
    const float *first = problem->gram[mix->members[0]];
    double base = first[mix->members[0]];
    for (uint32_t i = 1; i < count; i++) {
        const float *row = problem->gram[mix->members[i]];
        rows[i][0] = base - first[mix->members[i]]; // column 0 is the right-hand side
        for (uint32_t j = 1; j < count; j++) {
            rows[i][j] = rows[i][0] + row[mix->members[j]] - first[mix->members[j]];
        }
        double noise = 1e-7 * (base + row[mix->members[i]]) + 1e-35;
        for (uint32_t k = 1; k < i; k++) {
            double factor = rows[i][k] / rows[k][k];
            rows[i][0] -= factor * rows[k][0];
            for (uint32_t j = k + 1; j < count; j++) {
                rows[i][j] -= factor * rows[k][j];
            }
        }
        rows[i][i] = MU_MAX(rows[i][i], noise);
    }
    mix->weights[0] = 1;
    for (uint32_t i = count - 1; i >= 1 && i < count; i--) {
        double rest = rows[i][0];
        for (uint32_t j = i + 1; j < count; j++) {
            rest -= rows[i][j] * mix->weights[j];
        }
        mix->weights[i] = rest / rows[i][i];
        mix->weights[0] -= mix->weights[i];
    }
}

static void remove_member(blend *mix, uint32_t place) {
    mix->members[place] = mix->members[--mix->count];
}

// Drops the most negative member until none is negative.
static void solve_members(const mu_weight_problem *problem, blend *mix) {
    for (;;) {
        solve_unbounded(problem, mix);
        uint32_t lowest = 0;
        for (uint32_t i = 1; i < mix->count; i++) {
            lowest = mix->weights[i] < mix->weights[lowest] ? i : lowest;
        }
        if (mix->weights[lowest] > 0 || mix->count == 1) {
            break;
        }
        remove_member(mix, lowest);
    }
    mix->error = 0;
    for (uint32_t i = 0; i < mix->count; i++) {
        mix->error += mix->weights[i] * slope(problem, mix, mix->members[i]);
    }
}

// Adds the candidate that lowers the error fastest. False if none does.
static bool grow(const mu_weight_problem *problem, blend *mix) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < mix->count; i++) {
        taken |= 1U << mix->members[i];
    }
    blend grown = *mix;
    double steepest = mix->error;
    for (uint32_t candidate = 0; candidate < problem->count; candidate++) {
        double toward = taken >> candidate & 1 ? steepest : slope(problem, mix, candidate);
        if (toward < steepest) {
            steepest = toward;
            grown.members[mix->count] = candidate;
            grown.count = mix->count + 1;
        }
    }
    if (grown.count == mix->count) {
        return false;
    }
    solve_members(problem, &grown);
    if (!(grown.error < mix->error)) {
        return false;
    }
    *mix = grown;
    return true;
}

// Removes the member that is missed least.
static blend shrink(const mu_weight_problem *problem, const blend *mix) {
    blend best = *mix;
    for (uint32_t place = 0; place < mix->count; place++) {
        blend smaller = *mix;
        remove_member(&smaller, place);
        solve_members(problem, &smaller);
        if (place == 0 || smaller.error < best.error) {
            best = smaller;
        }
    }
    return best;
}

float mu_weight_problem_solve(const mu_weight_problem *problem, uint32_t limit, float *weights) {
    blend best = limit <= 1 ? best_single(problem) : best_pair(problem);
    if (limit > 2) {
        blend mix = best;
        for (uint32_t step = 0; step < problem->count && grow(problem, &mix); step++) {
            best = mix.count <= limit ? mix : best;
        }
        while (mix.count > limit) {
            mix = shrink(problem, &mix);
        }
        best = mix.error < best.error ? mix : best;
    }
    memset(weights, 0, problem->count * sizeof *weights);
    for (uint32_t i = 0; i < best.count; i++) {
        weights[best.members[i]] = (float)best.weights[i];
    }
    return (float)MU_MAX(best.error, 0);
}
