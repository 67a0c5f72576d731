// Keeping the body inside. A binding cannot react to a collision, but among the bindings that give the same
// rest pose there are some that stay further out in the poses where the skin would show. Each round lifts
// the target motion over the skin that pokes through, and solves the lifted vertices again.
#include "tools/garment/occluder.h"
#include "tools/garment/solver.h"

#include <string.h>

// In body sizes.
#define MARGIN 0.002F   // the clearance sought, or half of that at rest if that is less
#define MAX_LIFT 0.008F // in a round. Anything deeper is one limb passing through another

#define OVERSHOOT 1.5F  // a binding meets its target only in part
#define MAX_STRAIN 1.4F // times an edge's limit; a tear is worse than a little skin
#define BARE (-1.0F)    // in place of a margin
enum {
    ROUNDS = 3,
    UNDO_PASSES = 8, // undoing one vertex can overstretch an edge of the next
    POSES_PER_TASK = 4
};

// The arrays are per garment vertex.
typedef struct worker_state {
    mu_posed_mesh *body;
    mu_occluder cloth;
    mu_vec3 *positions;
    mu_vec3 *lifts;
    bool *lifted; // in any of this worker's poses
} worker_state;

typedef struct lifting {
    const mu_binding_problem *problem;
    const mu_garment_graph *graph;
    mu_target_motion *target;
    mu_vertex_binding *bindings;
    mu_vertex_path *paths; // as the bindings give them
    worker_state *workers;
    float *margins; // per body vertex
    // Of the present round.
    mu_vertex_binding *earlier_bindings;
    float *earlier_strains; // per edge
    bool *lifted;
} lifting;

static void find_lifts(const lifting *work, worker_state *own) {
    const mu_garment_body *body = work->problem->body;
    memset(own->lifts, 0, work->graph->vertex_count * sizeof *own->lifts);
    for (uint32_t vertex = 0; vertex < body->rest.surface.vertex_count; vertex++) {
        if (work->margins[vertex] == BARE) {
            continue;
        }
        mu_vec3 normal = own->body->normals[vertex];
        mu_vec3 raised = mu_add_scaled(own->body->positions[vertex], normal, work->margins[vertex]);
        mu_hit hit = mu_skin_poke(&own->cloth, raised, normal, body->size);
        for (uint32_t i = 0; hit.at.triangle != MU_NO_TRIANGLE && i < 3; i++) {
            mu_vec3 *lift = &own->lifts[work->graph->indices[3 * (size_t)hit.at.triangle + i]];
            float nearness = MU_MIN(3 * mu_barycentric(hit.at, i), 1); // all are 1 for a hit at the centre
            float height = MU_MIN(OVERSHOOT * hit.distance, MAX_LIFT * body->size) * nearness;
            *lift = height > mu_length(*lift) ? mu_scale(normal, height) : *lift;
        }
    }
}

static void lift_poses(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const lifting *work = context;
    worker_state *own = &work->workers[worker];
    for (uint32_t pose = begin; pose < end; pose++) {
        mu_posed_mesh_sample(own->body, work->problem->body->training.moments[pose]);
        for (uint32_t i = 0; i < work->graph->vertex_count; i++) {
            own->positions[i] = work->paths[i].poses[pose];
        }
        mu_occluder_move(&own->cloth, own->positions);
        find_lifts(work, own);
        for (uint32_t i = 0; i < work->graph->vertex_count; i++) {
            if (work->problem->anchors[i].pin) {
                continue;
            }
            mu_vertex_motion_shift(&work->target->motions[i], pose, own->lifts[i]);
            own->lifted[i] |= mu_length(own->lifts[i]) > 0;
        }
    }
}

static void lift_target(lifting *work) {
    mu_tasks *tasks = work->problem->job->tasks;
    mu_parallel_for(tasks, MU_GARMENT_POSES, POSES_PER_TASK, lift_poses, work);
    for (uint32_t i = 0; i < work->graph->vertex_count; i++) {
        work->lifted[i] = false;
        for (uint32_t worker = 0; worker < mu_tasks_worker_count(tasks); worker++) {
            work->lifted[i] |= work->workers[worker].lifted[i];
            work->workers[worker].lifted[i] = false;
        }
    }
}

static void update_path(const lifting *work, uint32_t vertex) {
    mu_trace_binding(work->problem, &work->bindings[vertex], vertex, &work->paths[vertex]);
}

static float strain_of(const lifting *work, size_t edge) {
    return mu_measure_strain(work->problem, work->paths, work->target->limits, edge);
}

// Takes back the new bindings that overstretch an edge. False if there are none.
static bool undo_tears(const lifting *work) {
    bool any = false;
    for (size_t i = 0; i < work->graph->edges.count; i++) {
        uint32_t vertex = work->graph->edges.items[i].from;
        if (work->lifted[vertex] && strain_of(work, i) > MU_MAX(work->earlier_strains[i], MAX_STRAIN)) {
            work->bindings[vertex] = work->earlier_bindings[vertex];
            work->lifted[vertex] = false;
            update_path(work, vertex);
            any = true;
        }
    }
    return any;
}

static bool solve_lifted(const lifting *work) {
    for (size_t i = 0; i < work->graph->edges.count; i++) {
        work->earlier_strains[i] = strain_of(work, i);
    }
    memcpy(work->earlier_bindings, work->bindings, work->graph->vertex_count * sizeof *work->bindings);
    if (!mu_solve_bindings(work->problem, work->target->motions, work->lifted, work->bindings)) {
        return false;
    }
    for (uint32_t i = 0; i < work->graph->vertex_count; i++) {
        if (work->lifted[i]) {
            update_path(work, i);
        }
    }
    for (int pass = 0; pass < UNDO_PASSES && undo_tears(work); pass++) {
    }
    return true;
}

static bool allocate(lifting *work, const mu_occluder *cloth) {
    const mu_binding_problem *problem = work->problem;
    mu_arena *arena = problem->arena;
    uint32_t vertex_count = work->graph->vertex_count;
    uint32_t worker_count = mu_tasks_worker_count(problem->job->tasks);
    work->paths = MU_NEW(arena, mu_vertex_path, vertex_count);
    work->margins = MU_NEW(arena, float, problem->body->rest.surface.vertex_count);
    work->earlier_bindings = MU_NEW(arena, mu_vertex_binding, vertex_count);
    work->earlier_strains = MU_NEW(arena, float, work->graph->edges.count);
    work->lifted = MU_NEW(arena, bool, vertex_count);
    work->workers = MU_NEW(arena, worker_state, worker_count);
    for (uint32_t i = 0; !arena->failed && i < worker_count; i++) {
        work->workers[i] = (worker_state){.body = mu_garment_body_copies(arena, problem->body, 1),
                                          .cloth = mu_occluder_copy(arena, cloth),
                                          .positions = MU_NEW(arena, mu_vec3, vertex_count),
                                          .lifts = MU_NEW(arena, mu_vec3, vertex_count),
                                          .lifted = MU_NEW(arena, bool, vertex_count)};
    }
    return mu_job_check(problem->job, arena);
}

static void set_margins(const lifting *work, const mu_occluder *cloth) {
    const mu_garment_body *body = work->problem->body;
    for (uint32_t i = 0; i < body->rest.surface.vertex_count; i++) {
        float clearance =
            mu_skin_clearance(cloth, body->rest.positions[i], body->rest.normals[i], body->size);
        work->margins[i] =
            isinf(clearance) || body->welded[i] != i ? BARE : MU_MIN(clearance / 2, MARGIN * body->size);
    }
}

bool mu_fix_penetration(const mu_binding_problem *problem, mu_target_motion *target,
                        mu_vertex_binding *bindings) {
    const mu_garment_graph *graph = &problem->graph;
    lifting work = {problem, graph, target, .bindings = bindings};
    mu_occluder cloth;
    if (!mu_occluder_init(problem->job, problem->arena, graph->positions, graph->indices,
                          graph->triangle_count, &cloth) ||
        !allocate(&work, &cloth)) {
        return false;
    }
    set_margins(&work, &cloth);
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        update_path(&work, i);
    }
    bool ok = true;
    for (int round = 0; ok && round < ROUNDS; round++) {
        lift_target(&work);
        ok = solve_lifted(&work);
    }
    return ok;
}
