// Finding the body triangle under each vertex, and how it would move the vertex.
//
// A smooth anchor is a Phong projection: the point q of the body whose interpolated normal n(q) passes
// through the vertex p. From the closest point, each step moves q by what n leaves of the offset,
//
//     r = (p - q) - n (n . (p - q)),
//
// and then back onto the body. The smooth normal is the only axis of a frame that is the same from both
// sides of an edge, so an offset along it cannot crack.
#include "base/assert.h"
#include "tools/garment/solver.h"

// In distances to the closest point.
#define MAX_DETOUR 1.3F // an anchor any further off is probably on another feature
#define CONVERGED 0.01F // a smaller residual is not worth another step

#define BACKTRACK 0.4F // shortens the step after one that overshot, as on a tight curve
enum {
    PROJECTION_STEPS = 4,
    VERTICES_PER_TASK = 256
};

// The longest edge comes first, since it gives the steadiest frame.
static mu_vertex_binding bind_to_point(const mu_garment_body *body, mu_surface_point point) {
    const uint32_t *corners = body->indices + 3 * (size_t)point.triangle;
    uint32_t first = 0;
    float longest = 0;
    for (uint32_t i = 0; i < 3; i++) {
        float length = mu_edge_length(corners, body->rest.positions, i);
        first = length > longest ? i : first;
        longest = MU_MAX(longest, length);
    }
    uint32_t vertices[3];
    float weights[3];
    for (uint32_t i = 0; i < 3; i++) {
        vertices[i] = corners[(first + i) % 3];
        weights[i] = mu_barycentric(point, (first + i) % 3);
    }
    return mu_vertex_binding_make(vertices, weights, 3);
}

static mu_vec3 body_position(const mu_garment_body *body, mu_surface_point point) {
    return mu_interpolate(point, body->rest.positions, body->indices);
}

static mu_vec3 residual_at(const mu_garment_body *body, mu_surface_point point, mu_vec3 position) {
    mu_vec3 offset = mu_sub(position, body_position(body, point));
    mu_vec3 normal = mu_normalize(mu_interpolate(point, body->rest.normals, body->indices));
    return mu_add_scaled(offset, normal, -mu_dot(offset, normal));
}

static mu_surface_point project(const mu_garment_body *body, mu_hit closest, mu_vec3 position) {
    mu_surface_point best = closest.at;
    mu_vec3 residual = residual_at(body, best, position);
    float step_size = 1;
    for (int step = 0; step < PROJECTION_STEPS && mu_length(residual) > CONVERGED * closest.distance;
         step++) {
        mu_vec3 aim = mu_add_scaled(body_position(body, best), residual, step_size);
        mu_surface_point next = mu_bvh_closest(&body->bvh, aim, best.triangle).at;
        mu_vec3 next_residual = residual_at(body, next, position);
        if (mu_length(next_residual) < mu_length(residual) &&
            mu_distance(position, body_position(body, next)) <= MAX_DETOUR * closest.distance) {
            best = next;
            residual = next_residual;
        } else {
            step_size *= BACKTRACK;
        }
    }
    return best;
}

typedef struct anchor_search {
    const mu_binding_problem *problem;
    bool smooth;
} anchor_search;

static void anchor_vertices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const anchor_search *search = context;
    const mu_garment_body *body = search->problem->body;
    uint32_t hint = MU_NO_TRIANGLE;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_vec3 position = search->problem->graph.positions[i];
        mu_hit closest = mu_bvh_closest(&body->bvh, position, hint);
        hint = closest.at.triangle;
        mu_surface_point point = search->smooth ? project(body, closest, position) : closest.at;
        const mu_vec3 *to_skin = search->problem->to_skin;
        if (to_skin && mu_length(to_skin[i]) > 0) {
            point = mu_bvh_closest(&body->bvh, mu_add(position, to_skin[i]), hint).at;
        }
        search->problem->anchors[i] = (mu_anchor){bind_to_point(body, point), closest.distance, .guide = i};
    }
}

bool mu_find_anchors(mu_binding_problem *problem, bool smooth) {
    problem->anchors = MU_NEW(problem->arena, mu_anchor, problem->graph.vertex_count);
    if (!mu_job_check(problem->job, problem->arena)) {
        return false;
    }
    anchor_search search = {problem, smooth};
    mu_parallel_for(problem->job->tasks, problem->graph.vertex_count, VERTICES_PER_TASK, anchor_vertices,
                    &search);
    return true;
}

typedef struct anchor_motion {
    const mu_binding_problem *problem;
    mu_vertex_motion *motions;
} anchor_motion;

// The anchor gives the position. The bones give the rotation, which is smooth where a triangle's own shears.
static void move_vertices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const anchor_motion *work = context;
    const mu_binding_problem *problem = work->problem;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        const mu_vertex_binding *anchor = &problem->anchors[i].binding;
        mu_vertex_path path;
        mu_trace_binding(problem, anchor, i, &path);
        for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
            mu_matrix *motion = &work->motions[i].poses[pose];
            for (uint32_t slot = 0; slot < anchor->count; slot++) {
                mu_matrix_accumulate(motion, &problem->trajectories[anchor->vertices[slot]]->transforms[pose],
                                     mu_vertex_binding_weight(anchor, slot));
            }
            mu_vec3 skinned = mu_matrix_point(motion, problem->graph.positions[i]);
            mu_vertex_motion_shift(&work->motions[i], pose, mu_sub(path.poses[pose], skinned));
        }
    }
}

static void allocate_trajectories(mu_binding_problem *problem) {
    uint32_t body_vertex_count = problem->body->rest.surface.vertex_count;
    bool *used = MU_NEW(problem->arena, bool, body_vertex_count);
    uint32_t used_count = 0;
    for (uint32_t i = 0; used && i < problem->graph.vertex_count; i++) {
        for (uint32_t slot = 0; slot < 3; slot++) {
            uint32_t vertex = problem->anchors[i].binding.vertices[slot];
            used_count += !used[vertex];
            used[vertex] = true;
        }
    }
    mu_body_trajectory *next = MU_NEW(problem->arena, mu_body_trajectory, used_count);
    problem->trajectories = MU_NEW(problem->arena, mu_body_trajectory *, body_vertex_count);
    for (uint32_t vertex = 0; used && !problem->arena->failed && vertex < body_vertex_count; vertex++) {
        problem->trajectories[vertex] = used[vertex] ? next++ : NULL;
    }
}

mu_vertex_motion *mu_follow_anchors(mu_binding_problem *problem) {
    MU_ASSERT(problem->anchors && !problem->trajectories);
    anchor_motion work = {problem, MU_NEW(problem->arena, mu_vertex_motion, problem->graph.vertex_count)};
    allocate_trajectories(problem);
    if (!mu_job_check(problem->job, problem->arena) ||
        !mu_garment_body_record(problem->job, problem->body, problem->trajectories)) {
        return NULL;
    }
    mu_parallel_for(problem->job->tasks, problem->graph.vertex_count, VERTICES_PER_TASK, move_vertices,
                    &work);
    return work.motions;
}
