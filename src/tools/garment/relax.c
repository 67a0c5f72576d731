// Smoothing the vertices' motion over the cloth. Whole matrices are averaged, not positions, so folds keep
// their shape. With A_i the motion that its anchor gives vertex i, the relaxed motion M_i solves
//
//     a_i (M_i - A_i) + sum_j w_ij (M_i - M_j) = 0
//
// over its edges, where a_i is 1, or 0 if the anchor is rejected. For edge lengths l_ij that sum to L_i,
//
//     w_ij = 4 r_i^2 / (L_i l_ij) + t_ij.
//
// The first term makes the sum -r^2 times the scale-dependent umbrella Laplacian (Desbrun and others,
// "Implicit Fairing of Irregular Meshes", 1999). So this is the screened Poisson equation
// (1 - r^2 Laplacian) M = A, which blurs motion over a radius r. That radius grows with the distance from
// the body. A rejected vertex is interpolated harmonically from its neighbours.
//
// The tension t_ij starts at zero. After each solve it is raised on the edges that still grow beyond their
// limits, as in iteratively reweighted least squares. Each solve is Gauss-Seidel with successive
// over-relaxation (SOR), on only the vertices whose neighbourhood has changed.
#include "base/assert.h"
#include "tools/garment/solver.h"

// In body sizes.
#define SKIN_TIGHT 0.006F   // cloth closer than this follows its anchor alone
#define CONVERGED 2e-5F     // a vertex that moves less in a sweep is left alone
#define SHORTEST_EDGE 1e-4F // keeps the weights finite

#define RADIUS_PER_DISTANCE 1.5F // r, for each metre from the body beyond SKIN_TIGHT
#define SOR_FACTOR 1.5F
#define SOR_LEAST_WEIGHT 3 // below this total weight the anchor dominates, and plain steps converge at once

// An edge may grow as skin does at a joint: by its own length and a little of the body's size.
// That is then kept between two shares of the worst growth that the anchors alone give. Above, the
// worst place would not improve; below, a skirt would hold still while the legs came through it.
#define FAIR_STRETCH 1.0F
#define FAIR_SIZE 0.005F
#define LEAST_SHARE 0.35F
#define WORST_SHARE 0.7F
// This much is always allowed: resisting a body that swells would only sink the cloth into it.
#define FREE_STRETCH 0.4F
#define FREE_SIZE 0.0005F

// Strain is growth over its limit.
#define STRAIN_TOLERANCE 1.02F // edges near their limits would otherwise keep the rounds going
#define MAX_STRAIN_STEP 3      // a weight grows by no more than this factor in a round, or it overshoots
#define SEED_TENSION 0.3F      // lets tension grow on tight cloth, whose weights start at zero

enum {
    ROUNDS = 12,
    MAX_SWEEPS = 60,
    LINK_INTERVAL = 4, // sweeps; no edge leads back along a link to say that its far end has moved
    MOTION_FLOATS = sizeof(mu_vertex_motion) / sizeof(float)
};

typedef struct relaxation {
    const mu_binding_problem *problem;
    const mu_garment_graph *graph;
    const mu_vertex_motion *anchored;
    mu_target_motion target;
    mu_vertex_path *paths;
    float *smoothing; // per edge: the first term of w
    float *tensions;  // per edge: t
    bool *active;     // per vertex: a neighbour or a weight has changed
} relaxation;

static void set_smoothing(const relaxation *work, uint32_t vertex) {
    const mu_garment_graph *graph = work->graph;
    const mu_anchor *anchor = &work->problem->anchors[vertex];
    float size = work->problem->body->size;
    float total_length = 0;
    for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
        total_length += MU_MAX(graph->edges.items[i].length, SHORTEST_EDGE * size);
    }
    float radius = RADIUS_PER_DISTANCE * MU_MAX(anchor->distance - SKIN_TIGHT * size, 0);
    float strength = anchor->rejected ? total_length * total_length : 4 * radius * radius;
    for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
        work->smoothing[i] =
            strength / (total_length * MU_MAX(graph->edges.items[i].length, SHORTEST_EDGE * size));
    }
    work->active[vertex] = strength > 0;
}

static void accumulate(float *restrict sum, const mu_vertex_motion *motion, float weight) {
    const float *values = (const float *)motion;
    for (size_t i = 0; i < MOTION_FLOATS; i++) {
        sum[i] += values[i] * weight;
    }
}

// One SOR step. Returns how far the vertex was from its solution, in the pose where that is most.
static float relax_vertex(const relaxation *work, uint32_t vertex) {
    const mu_garment_graph *graph = work->graph;
    mu_vertex_motion *motions = work->target.motions;
    if (work->problem->anchors[vertex].pin) {
        return 0;
    }
    mu_vertex_motion residual = {0};
    float total = work->problem->anchors[vertex].rejected ? 0 : 1;
    bool has_link = false; // SOR is sure to converge only where edges run both ways
    accumulate((float *)&residual, &work->anchored[vertex], total);
    for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
        float weight = work->smoothing[i] + work->tensions[i];
        accumulate((float *)&residual, &motions[graph->edges.items[i].to], weight);
        total += weight;
        has_link |= graph->edges.items[i].is_link;
    }
    float factor = has_link || total < SOR_LEAST_WEIGHT ? 1 : SOR_FACTOR;
    accumulate((float *)&residual, &motions[vertex], -total);
    accumulate((float *)&motions[vertex], &residual, factor / total);
    float furthest = 0;
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_vec3 moved = mu_matrix_point(&residual.poses[pose], graph->positions[vertex]);
        furthest = MU_MAX(furthest, mu_dot(moved, moved));
    }
    return sqrtf(furthest) / total;
}

static void solve(const relaxation *work) {
    const mu_garment_graph *graph = work->graph;
    const mu_garment_edge *edges = graph->edges.items;
    bool moving = true;
    for (int sweep = 1; moving && sweep <= MAX_SWEEPS; sweep++) {
        moving = false;
        for (size_t i = 0; sweep % LINK_INTERVAL == 0 && i < graph->edges.count; i++) {
            work->active[edges[i].from] |= edges[i].is_link;
        }
        for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
            if (!work->active[vertex]) {
                continue;
            }
            work->active[vertex] = relax_vertex(work, vertex) > CONVERGED * work->problem->body->size;
            moving |= work->active[vertex];
            for (uint32_t i = graph->first_edges[vertex]; i < graph->first_edges[vertex + 1]; i++) {
                work->active[edges[i].to] |= work->active[vertex];
            }
        }
    }
}

static float growth_limit(float length, float body_size, float worst) {
    float fair = FAIR_STRETCH * length + FAIR_SIZE * body_size;
    float least = FREE_STRETCH * length + FREE_SIZE * body_size;
    return MU_MAX(mu_clamp(fair, LEAST_SHARE * worst, WORST_SHARE * worst), least);
}

static void set_limits(const relaxation *work) {
    const mu_garment_graph *graph = work->graph;
    float size = work->problem->body->size;
    mu_edge_growth worst = {0};
    mu_trace_motions(graph, work->anchored, work->paths);
    for (size_t i = 0; i < graph->edges.count; i++) {
        mu_edge_growth growth = mu_measure_growth(work->problem, work->paths, i);
        worst.authored = MU_MAX(worst.authored, growth.authored);
        worst.synthetic = MU_MAX(worst.synthetic, growth.synthetic);
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        float length = graph->edges.items[i].length;
        work->target.limits[i].authored = growth_limit(length, size, worst.authored);
        work->target.limits[i].synthetic =
            growth_limit(length, size, MU_MAX(worst.synthetic, worst.authored));
    }
}

// False if no edge grows too much.
static bool raise_tensions(const relaxation *work) {
    bool any = false;
    mu_trace_motions(work->graph, work->target.motions, work->paths);
    for (size_t i = 0; i < work->graph->edges.count; i++) {
        float strain = mu_measure_strain(work->problem, work->paths, work->target.limits, i);
        if (strain > STRAIN_TOLERANCE) {
            float weight = work->smoothing[i] + work->tensions[i];
            work->tensions[i] += (weight + SEED_TENSION) * (MU_MIN(strain, MAX_STRAIN_STEP) - 1);
            work->active[work->graph->edges.items[i].from] = true;
            any = true;
        }
    }
    return any;
}

bool mu_relax_motion(const mu_binding_problem *problem, const mu_vertex_motion *anchored,
                     mu_target_motion *target) {
    mu_arena *arena = problem->arena;
    const mu_garment_graph *graph = &problem->graph;
    MU_ASSERT(graph->first_edges[graph->vertex_count] == graph->edges.count); // the links are sorted in
    target->motions = MU_NEW(arena, mu_vertex_motion, graph->vertex_count);
    target->limits = MU_NEW(arena, mu_edge_growth, graph->edges.count);
    relaxation work = {problem, graph, anchored, .target = *target};
    work.paths = MU_NEW(arena, mu_vertex_path, graph->vertex_count);
    work.smoothing = MU_NEW(arena, float, graph->edges.count);
    work.tensions = MU_NEW(arena, float, graph->edges.count);
    work.active = MU_NEW(arena, bool, graph->vertex_count);
    if (!mu_job_check(problem->job, arena)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const mu_anchor *anchor = &problem->anchors[vertex];
        target->motions[vertex] = anchored[anchor->pin ? vertex : anchor->guide];
        set_smoothing(&work, vertex);
    }
    set_limits(&work);
    solve(&work);
    for (int round = 0; round < ROUNDS && raise_tensions(&work); round++) {
        solve(&work);
    }
    mu_arena_release(arena, work.paths);
    return true;
}
