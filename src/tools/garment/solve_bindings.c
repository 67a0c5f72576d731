// Choosing the few body vertices, and their weights, that move a vertex most like its target motion M.
// This is the problem of fitting skin weights, with body vertices for bones.
//
// Let the vertex lie at p, a height h above the skin. A body vertex j is at x_j with normal n_j at rest,
// and at x_jf with n_jf in pose f. Bound to j alone, the vertex would have the residual r_j, which stacks
//
//     (x_jf + h n_jf) - M_f (x_j + h n_j)      for each pose: the error in position,
//     TILT_COST (n_jf - M_f n_j)               for each pose: the error in the frame's normal,
//     SIDEWAYS_COST sqrt(F) (x_j + h n_j - p)  once, for F poses: the offset that is not along the normal.
//
// Weights w that are not negative and sum to one then cost
//
//     |sum_j w_j r_j|^2 + sum_j w_j s_j = w' G w,   G_ij = r_i . r_j + (s_i + s_j) / 2,
//
// where s_j charges for the distance to j. There are too many candidates to solve for at once, so an active
// set grows greedily, by the fully corrective Frank-Wolfe method. The model leaves out the frame's twist
// about its normal, so the axis is chosen afterwards, and the result is judged by the kernel's own formula.
#include "base/assert.h"
#include "tools/garment/solver.h"
#include "tools/mesh/weight_solver.h"

// In body sizes, as RMS errors.
#define SLOT_WORTH 2e-4F   // the least that further slots must gain, since each costs time in every frame
#define CLOSE_ENOUGH 1e-4F // an anchor with less error is kept
#define RETRY_ERROR 5e-4F  // a binding with more is solved once more, from its own height

// Lengths that weigh as much as an error of position in every pose.
#define SIDEWAYS_COST 0.1F // of each metre of offset that is not along the normal
#define TILT_COST 0.004F   // in body sizes, of a normal that is a radian off
#define SPREAD_COST 0.003F // of each metre to a body vertex

#define LEAST_GAIN 0.002F // of the error; a candidate that removes less is not worth another solve

// Choosing a frame's axis. The costs are against the squared tangent of its twist in one pose.
#define SHORTEST_AXIS 1e-6F    // in body sizes
#define SHORT_AXIS_COST 1e-3F  // in body sizes, over the length: a long axis is steadier in unseen motion
#define SHRINK_COST 0.01F      // over the share of its length that is left in a pose
#define LEAST_SHARE 0.05F      // of that length, which bounds the cost of an axis that collapses or flips
#define LEAST_DETERMINANT 0.5F // of a frame, which has 1 unless it is degenerate and has 0

enum {
    MAX_CANDIDATES = 112,
    MAX_VISITED = 800,  // garment vertices
    NEAR_VERTICES = 12, // these give their whole anchor as candidates
    THINNING = 24,      // the rest give one corner, and after every so many one more is skipped between them
    GREEDY_STEPS = 12,
    RESIDUAL_VECTORS = 2 * MU_GARMENT_POSES + 4, // padded to a multiple of four floats
    RESIDUAL_FLOATS = 3 * RESIDUAL_VECTORS,
    VERTICES_PER_TASK = 32
};

typedef struct candidate {
    mu_vec3 residual[RESIDUAL_VECTORS]; // r
    float spread;                       // s
    uint32_t body_vertex;
} candidate;

// One worker's state.
typedef struct solver {
    const mu_binding_problem *problem;
    const mu_vertex_motion *motions;
    const bool *chosen;
    mu_vertex_binding *bindings;
    uint32_t vertex;  // the one being solved
    uint32_t *visits; // per vertex: one more than the last vertex whose search came by
    uint32_t queue[MAX_VISITED];
    candidate candidates[MAX_CANDIDATES];
    uint32_t candidate_count;
    // The active set.
    uint32_t active[MU_MAX_CANDIDATES];
    float weights[MU_MAX_CANDIDATES];
    mu_weight_problem system;
} solver;

static const mu_vertex_binding *trusted_anchor(const solver *work, uint32_t vertex) {
    const mu_anchor *anchors = work->problem->anchors;
    return &anchors[anchors[vertex].guide].binding;
}

static void add_candidate(solver *work, uint32_t body_vertex) {
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        if (work->candidates[i].body_vertex == body_vertex) {
            return;
        }
    }
    if (work->candidate_count < MAX_CANDIDATES) {
        work->candidates[work->candidate_count++].body_vertex = body_vertex;
    }
}

// Breadth first along the cloth, so that a limb that is merely near gives none.
static void gather_candidates(solver *work) {
    const mu_garment_graph *graph = &work->problem->graph;
    uint32_t queued = 1;
    uint32_t next_sampled = 0;
    work->candidate_count = 0;
    work->queue[0] = work->vertex;
    work->visits[work->vertex] = work->vertex + 1;
    for (uint32_t next = 0; next < queued; next++) {
        uint32_t vertex = work->queue[next];
        if (next < NEAR_VERTICES) {
            for (uint32_t slot = 0; slot < 3; slot++) {
                add_candidate(work, trusted_anchor(work, vertex)->vertices[slot]);
            }
        } else if (next >= next_sampled) {
            add_candidate(work, trusted_anchor(work, vertex)->vertices[next % 3]);
            next_sampled = next + 1 + next / THINNING;
        }
        for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
            uint32_t to = graph->edges.items[i].to;
            if (work->visits[to] != work->vertex + 1 && queued < MAX_VISITED) {
                work->visits[to] = work->vertex + 1;
                work->queue[queued++] = to;
            }
        }
    }
    MU_ASSERT(work->candidate_count >= 3); // the first anchor's triangle has an area
}

static void measure_candidate(const solver *work, candidate *measured, float height) {
    const mu_garment_body *body = work->problem->body;
    const mu_body_trajectory *trajectory = work->problem->trajectories[measured->body_vertex];
    mu_vec3 normal = body->rest.normals[measured->body_vertex];
    mu_vec3 above = mu_add_scaled(body->rest.positions[measured->body_vertex], normal, height);
    float tilt_cost = TILT_COST * body->size;
    for (size_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        const mu_matrix *motion = &work->motions[work->vertex].poses[pose];
        mu_vec3 moved = mu_add_scaled(trajectory->positions[pose], trajectory->normals[pose], height);
        mu_vec3 tilt = mu_sub(trajectory->normals[pose], mu_matrix_vector(motion, normal));
        measured->residual[2 * pose] = mu_sub(moved, mu_matrix_point(motion, above));
        measured->residual[2 * pose + 1] = mu_scale(tilt, tilt_cost);
    }
    mu_vec3 apart =
        mu_scale(mu_sub(above, work->problem->graph.positions[work->vertex]), sqrtf(MU_GARMENT_POSES));
    measured->residual[2 * MU_GARMENT_POSES] = mu_scale(apart, SIDEWAYS_COST);
    measured->spread = mu_dot(apart, apart) * SPREAD_COST * SPREAD_COST;
}

// An element of G. It keeps four sums, so that the compiler may use a vector.
static float gram(const candidate *a, const candidate *b) {
    const float *left = (const float *)a->residual;
    const float *right = (const float *)b->residual;
    float sums[4] = {0};
    for (size_t i = 0; i < RESIDUAL_FLOATS; i += 4) {
        for (size_t lane = 0; lane < 4; lane++) {
            sums[lane] += left[i + lane] * right[i + lane];
        }
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]) + (a->spread + b->spread) / 2;
}

static void activate(solver *work, uint32_t row, uint32_t index) {
    mu_weight_problem *system = &work->system;
    work->active[row] = index;
    system->count = MU_MAX(system->count, row + 1);
    for (uint32_t i = 0; i < system->count; i++) {
        system->gram[row][i] = gram(&work->candidates[index], &work->candidates[work->active[i]]);
        system->gram[i][row] = system->gram[row][i];
    }
}

// The candidate toward which the present blend improves most, or MAX_CANDIDATES if none does. A share t of
// the way there, the error is e - 2 t slope + t^2 curvature, which falls by slope^2 / curvature at best.
static uint32_t most_promising(const solver *work, const float *lone_errors, float error) {
    candidate blend = {0};
    for (uint32_t i = 0; i < work->system.count; i++) {
        const candidate *member = &work->candidates[work->active[i]];
        for (size_t j = 0; work->weights[i] > 0 && j < RESIDUAL_VECTORS; j++) {
            blend.residual[j] = mu_add_scaled(blend.residual[j], member->residual[j], work->weights[i]);
        }
        blend.spread += member->spread * work->weights[i];
    }
    uint32_t best = MAX_CANDIDATES;
    float best_gain = LEAST_GAIN * error;
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        float shared = gram(&blend, &work->candidates[i]);
        float slope = error - shared;
        float curvature = slope + lone_errors[i] - shared;
        float gain = slope > 0 ? slope * slope / MU_MAX(curvature, slope) : 0;
        if (gain > best_gain) {
            best = i;
            best_gain = gain;
        }
    }
    return best;
}

static uint32_t lightest_row(const solver *work) {
    uint32_t row = 3; // the anchor's corners stay, so that there is always an edge for the frame's axis
    for (uint32_t i = row; i < work->system.count; i++) {
        row = work->weights[i] < work->weights[row] ? i : row;
    }
    return row;
}

static void solve_weights(solver *work, float height) {
    float lone_errors[MAX_CANDIDATES];
    for (uint32_t i = 0; i < work->candidate_count; i++) {
        measure_candidate(work, &work->candidates[i], height);
        lone_errors[i] = gram(&work->candidates[i], &work->candidates[i]);
    }
    work->system.count = 0;
    for (uint32_t i = 0; i < 3; i++) {
        activate(work, i, i);
    }
    for (int step = 0; step < GREEDY_STEPS; step++) {
        float error = mu_weight_problem_solve(&work->system, MU_MAX_CANDIDATES, work->weights);
        uint32_t next = most_promising(work, lone_errors, error);
        if (next == MAX_CANDIDATES) {
            break;
        }
        activate(work, work->system.count < MU_MAX_CANDIDATES ? work->system.count : lightest_row(work),
                 next);
    }
    // Use the fewest slots that are nearly as good as all.
    float slack = SLOT_WORTH * work->problem->body->size * sqrtf(MU_GARMENT_POSES);
    float best = sqrtf(mu_weight_problem_solve(&work->system, MU_BINDING_SLOTS, work->weights));
    for (uint32_t slots = 3; slots <= MU_BINDING_SLOTS; slots++) {
        if (sqrtf(mu_weight_problem_solve(&work->system, slots, work->weights)) <= best + slack) {
            break;
        }
    }
}

// The active candidates with a weight, and others to make up three.
static mu_vertex_binding binding_from_weights(const solver *work) {
    uint32_t vertices[MU_BINDING_SLOTS];
    float weights[MU_BINDING_SLOTS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->system.count; i++) {
        if (work->weights[i] > 0) {
            vertices[count] = work->candidates[work->active[i]].body_vertex;
            weights[count++] = work->weights[i];
        }
    }
    for (uint32_t i = 0; count < 3; i++) {
        if (!(work->weights[i] > 0)) {
            vertices[count] = work->candidates[work->active[i]].body_vertex;
            weights[count++] = 0;
        }
    }
    return mu_vertex_binding_make(vertices, weights, count);
}

static void swap_slots(mu_vertex_binding *binding, uint32_t a, uint32_t b) {
    mu_vertex_binding before = *binding;
    binding->vertices[a] = before.vertices[b];
    binding->weights[a] = before.weights[b];
    binding->vertices[b] = before.vertices[a];
    binding->weights[b] = before.weights[a];
}

// How far the line between two body vertices twists about the normal, beyond what the target does.
static float axis_cost(const solver *work, uint32_t from, uint32_t to, mu_vec3 normal) {
    const mu_garment_body *body = work->problem->body;
    mu_body_trajectory *const *trajectories = work->problem->trajectories;
    mu_vec3 across = mu_cross(normal, mu_sub(body->rest.positions[to], body->rest.positions[from]));
    mu_vec3 along = mu_cross(across, normal);
    float length = mu_length(across);
    if (length < SHORTEST_AXIS * body->size) {
        return INFINITY;
    }
    float sum = SHORT_AXIS_COST * body->size / length;
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        const mu_matrix *motion = &work->motions[work->vertex].poses[pose];
        mu_vec3 line = mu_sub(trajectories[to]->positions[pose], trajectories[from]->positions[pose]);
        float aside = mu_dot(line, mu_matrix_vector(motion, across));
        float ahead = MU_MAX(mu_dot(line, mu_matrix_vector(motion, along)), LEAST_SHARE * length * length);
        sum += aside * aside / (ahead * ahead) + SHRINK_COST * length * length / ahead;
    }
    return sum;
}

// Puts first the two slots whose line makes the best X axis.
static void choose_axis(const solver *work, mu_vertex_binding *binding) {
    mu_matrix rest = mu_binding_rest_frame(work->problem, binding);
    uint32_t best[2] = {0, 1};
    float least = INFINITY;
    for (uint32_t a = 0; a < binding->count; a++) {
        for (uint32_t b = a + 1; b < binding->count; b++) {
            float cost =
                axis_cost(work, binding->vertices[a], binding->vertices[b], mu_matrix_column(&rest, 2));
            if (cost < least) {
                least = cost;
                best[0] = a;
                best[1] = b;
            }
        }
    }
    swap_slots(binding, 0, best[0]);
    swap_slots(binding, 1, best[1]);
}

// The RMS distance from the target.
static float binding_error(const solver *work, const mu_vertex_binding *binding) {
    mu_matrix rest = mu_binding_rest_frame(work->problem, binding);
    if (mu_matrix_determinant(&rest) < LEAST_DETERMINANT) {
        return INFINITY;
    }
    mu_vec3 position = work->problem->graph.positions[work->vertex];
    mu_vertex_path path;
    mu_trace_binding(work->problem, binding, work->vertex, &path);
    float sum = 0;
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_vec3 error =
            mu_sub(path.poses[pose], mu_matrix_point(&work->motions[work->vertex].poses[pose], position));
        sum += mu_dot(error, error);
    }
    return sqrtf(sum / MU_GARMENT_POSES);
}

static mu_vertex_binding best_binding(solver *work) {
    const mu_binding_problem *problem = work->problem;
    mu_vertex_binding best = *trusted_anchor(work, work->vertex);
    choose_axis(work, &best);
    float least = problem->anchors[work->vertex].rejected ? INFINITY : binding_error(work, &best);
    if (least < CLOSE_ENOUGH * problem->body->size) {
        return best;
    }
    gather_candidates(work);
    const float worth_trying[] = {0, RETRY_ERROR * problem->body->size};
    mu_vertex_binding latest = best;
    for (size_t attempt = 0; attempt < MU_COUNT(worth_trying) && least > worth_trying[attempt]; attempt++) {
        mu_matrix rest = mu_binding_rest_frame(problem, &latest);
        solve_weights(work, mu_frame_offset(&rest, problem->graph.positions[work->vertex]).z);
        latest = binding_from_weights(work);
        choose_axis(work, &latest);
        float error = binding_error(work, &latest);
        if (error < least) {
            best = latest;
            least = error;
        }
    }
    return best;
}

static void solve_vertices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    solver *work = (solver *)context + worker;
    for (work->vertex = begin; work->vertex < end; work->vertex++) {
        if (!work->chosen || work->chosen[work->vertex]) {
            work->bindings[work->vertex] = best_binding(work);
        }
    }
}

bool mu_solve_bindings(const mu_binding_problem *problem, const mu_vertex_motion *motions, const bool *chosen,
                       mu_vertex_binding *bindings) {
    mu_arena scratch = mu_job_arena(problem->job);
    uint32_t worker_count = mu_tasks_worker_count(problem->job->tasks);
    solver *solvers = MU_NEW(&scratch, solver, worker_count);
    for (uint32_t i = 0; solvers && i < worker_count; i++) {
        solvers[i].problem = problem;
        solvers[i].motions = motions;
        solvers[i].chosen = chosen;
        solvers[i].bindings = bindings;
        solvers[i].visits = MU_NEW(&scratch, uint32_t, problem->graph.vertex_count);
    }
    bool ok = mu_job_check(problem->job, &scratch);
    if (ok) {
        mu_parallel_for(problem->job->tasks, problem->graph.vertex_count, VERTICES_PER_TASK, solve_vertices,
                        solvers);
    }
    mu_arena_clear(&scratch);
    return ok;
}
