// Minimises w'G w over w >= 0 with sum(w) = 1 and at most `limit` positive weights.
//
// For one or two bones every set is tried. For more, an active-set method starts from the best pair:
// at the best weights of a set, (G w)[j] equals the error for every member j, so a candidate with a
// lower (G w)[j] would lower the error and is added. Members are then removed down to the limit, least
// useful first. That last step is greedy, and may miss the best set.
#include "tools/mesh/weight_solver.h"

#include "base/assert.h"
#include "base/math.h"

#include <string.h>

#define PIVOT_FLOOR 1e-7 // of the diagonal: a float's rounding, for bones that move alike

// Some of the candidates, with the best weights for them.
typedef struct active_set {
    uint32_t count;
    uint32_t members[MU_MAX_CANDIDATES];
    double weights[MU_MAX_CANDIDATES];
    double error;
} active_set;

// Since sum(w) = 1, |w - p|^2 = w'K w with K[i][j] = (i == j) - p[i] - p[j] + |p|^2.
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

// (G w)[candidate]: half the error's derivative by that weight.
static double slope(const mu_weight_problem *problem, const active_set *set, uint32_t candidate) {
    double sum = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        sum += problem->gram[candidate][set->members[i]] * set->weights[i];
    }
    return sum;
}

static active_set best_single(const mu_weight_problem *problem) {
    active_set best = {.count = 1, .weights = {1}, .error = problem->gram[0][0]};
    for (uint32_t i = 1; i < problem->count; i++) {
        if (problem->gram[i][i] < best.error) {
            best.members[0] = i;
            best.error = problem->gram[i][i];
        }
    }
    return best;
}

// With weights 1 - t and t, the error is least at t = (G[i][i] - G[i][j]) / (G[i][i] - 2 G[i][j] + G[j][j]).
static active_set best_pair(const mu_weight_problem *problem) {
    active_set best = best_single(problem);
    for (uint32_t i = 0; i < problem->count; i++) {
        for (uint32_t j = i + 1; j < problem->count; j++) {
            double toward_j = (double)problem->gram[i][i] - problem->gram[i][j];
            double toward_i = (double)problem->gram[j][j] - problem->gram[i][j];
            if (toward_i <= 0 || toward_j <= 0) {
                continue;
            }
            double t = toward_j / (toward_i + toward_j);
            double error = problem->gram[i][i] - t * toward_j;
            if (error < best.error) {
                best = (active_set){2, {i, j}, {1 - t, t}, error};
            }
        }
    }
    return best;
}

// The best weights that sum to one, of either sign. With w[0] = 1 - the others, they solve
//
//     sum over j > 0 of (G[i][j] - G[i][0] - G[0][j] + G[0][0]) w[j] = G[0][0] - G[i][0],  for i > 0.
//
// That matrix is positive semi-definite, so Gaussian elimination needs no pivoting.
static void solve_unbounded(const mu_weight_problem *problem, active_set *set) {
    double rows[MU_MAX_CANDIDATES][MU_MAX_CANDIDATES];
    uint32_t count = set->count;
    const float *first = problem->gram[set->members[0]];
    double base = first[set->members[0]];
    for (uint32_t i = 1; i < count; i++) {
        const float *row = problem->gram[set->members[i]];
        rows[i][0] = base - first[set->members[i]]; // column 0 is the right-hand side
        for (uint32_t j = 1; j < count; j++) {
            rows[i][j] = rows[i][0] + row[set->members[j]] - first[set->members[j]];
        }
        double min_pivot = PIVOT_FLOOR * (base + row[set->members[i]]) + 1e-35;
        for (uint32_t k = 1; k < i; k++) {
            double factor = rows[i][k] / rows[k][k];
            rows[i][0] -= factor * rows[k][0];
            for (uint32_t j = k + 1; j < count; j++) {
                rows[i][j] -= factor * rows[k][j];
            }
        }
        rows[i][i] = MU_MAX(rows[i][i], min_pivot);
    }
    set->weights[0] = 1;
    for (uint32_t i = count - 1; i >= 1 && i < count; i--) {
        double rest = rows[i][0];
        for (uint32_t j = i + 1; j < count; j++) {
            rest -= rows[i][j] * set->weights[j];
        }
        set->weights[i] = rest / rows[i][i];
        set->weights[0] -= set->weights[i];
    }
}

static void remove_member(active_set *set, uint32_t slot) {
    set->members[slot] = set->members[--set->count];
}

// Drops the most negative member until none is negative.
static void solve_members(const mu_weight_problem *problem, active_set *set) {
    for (;;) {
        solve_unbounded(problem, set);
        uint32_t lowest = 0;
        for (uint32_t i = 1; i < set->count; i++) {
            lowest = set->weights[i] < set->weights[lowest] ? i : lowest;
        }
        if (set->weights[lowest] > 0 || set->count == 1) {
            break;
        }
        remove_member(set, lowest);
    }
    set->error = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        set->error += set->weights[i] * slope(problem, set, set->members[i]);
    }
}

// Adds the candidate that lowers the error fastest. False if none does.
static bool grow(const mu_weight_problem *problem, active_set *set) {
    uint32_t taken = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        taken |= 1U << set->members[i];
    }
    active_set grown = *set;
    double steepest = set->error;
    for (uint32_t candidate = 0; candidate < problem->count; candidate++) {
        double toward = taken >> candidate & 1 ? steepest : slope(problem, set, candidate);
        if (toward < steepest) {
            steepest = toward;
            grown.members[set->count] = candidate;
            grown.count = set->count + 1;
        }
    }
    if (grown.count == set->count) {
        return false;
    }
    solve_members(problem, &grown);
    if (!(grown.error < set->error)) {
        return false;
    }
    *set = grown;
    return true;
}

// Removes the member whose loss raises the error least.
static active_set shrink(const mu_weight_problem *problem, const active_set *set) {
    active_set best = *set;
    for (uint32_t slot = 0; slot < set->count; slot++) {
        active_set smaller = *set;
        remove_member(&smaller, slot);
        solve_members(problem, &smaller);
        if (slot == 0 || smaller.error < best.error) {
            best = smaller;
        }
    }
    return best;
}

float mu_weight_problem_solve(const mu_weight_problem *problem, uint32_t limit, float *weights) {
    MU_ASSERT(problem->count <= MU_MAX_CANDIDATES);
    active_set best = limit <= 1 ? best_single(problem) : best_pair(problem);
    if (limit > 2) {
        active_set set = best;
        for (uint32_t step = 0; step < problem->count && grow(problem, &set); step++) {
            best = set.count <= limit ? set : best;
        }
        while (set.count > limit) {
            set = shrink(problem, &set);
        }
        best = set.error < best.error ? set : best;
    }
    memset(weights, 0, problem->count * sizeof *weights);
    for (uint32_t i = 0; i < best.count; i++) {
        weights[best.members[i]] = (float)best.weights[i];
    }
    return (float)MU_MAX(best.error, 0);
}
