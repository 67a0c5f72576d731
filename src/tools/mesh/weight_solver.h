// The best skin weights for one vertex, from a few candidate bones.
#ifndef MU_TOOLS_MESH_WEIGHT_SOLVER_H
#define MU_TOOLS_MESH_WEIGHT_SOLVER_H

#include <stdint.h>

#define MU_MAX_CANDIDATES 12

// Let r[j] be how far the vertex lands from its target when bone j alone moves it. Weights sum to
// one, so a blend's residual is the sum of w[j] r[j], and its squared error is w' G w with
// G[i][j] = r[i] . r[j], summed over the poses. Any positive semi-definite metric may replace the dot.
typedef struct mu_weight_problem {
    uint32_t count;
    float gram[MU_MAX_CANDIDATES][MU_MAX_CANDIDATES]; // symmetric
} mu_weight_problem;

// Regularises: adds `strength` times the squared distance to the weights `prior`. A light one settles the
// choice between bones that move alike in every pose.
void mu_weight_problem_pull(mu_weight_problem *problem, const float *prior, float strength);

// Writes `count` weights: none negative, at most `limit` positive, summing to one. Returns the error.
float mu_weight_problem_solve(const mu_weight_problem *problem, uint32_t limit, float *weights);

#endif
