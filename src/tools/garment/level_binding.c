#include "tools/garment/level_binding.h"

#include "base/assert.h"
#include "tools/garment/pack.h"
#include "tools/garment/solver.h"

static bool build_graph(mu_binding_problem *problem) {
    const mu_surface *surface = &problem->garment->surface;
    mu_rest_weld weld;
    if (!mu_rest_mesh_weld(problem->job, problem->arena, problem->garment, &weld)) {
        return false;
    }
    mu_garment_graph_input mesh = {problem->garment->positions, weld.normals,     weld.welded,
                                   surface->vertex_count,       surface->indices, surface->triangle_count};
    return mu_garment_graph_build(problem->arena, &mesh, &problem->graph) ||
           mu_fail_memory(&problem->job->error);
}

// A pinned vertex moves by its weights. The cloth next to it is let go, so that it bridges to the rest.
static void apply_pins(mu_binding_problem *problem, const mu_pins *pins, mu_vertex_motion *motions) {
    const mu_garment_graph *graph = &problem->graph;
    for (uint32_t i = 0; i < problem->garment->surface.vertex_count; i++) {
        uint32_t vertex = graph->of_mesh_vertex[i];
        for (uint32_t pose = 0; pins->vertices[i].piece != MU_NOT_PINNED && pose < MU_GARMENT_POSES; pose++) {
            problem->anchors[vertex].pin = &pins->vertices[i];
            motions[vertex].poses[pose] = mu_pin_motion(pins, &pins->vertices[i], pose);
        }
    }
    for (size_t i = 0; i < graph->edges.count; i++) {
        mu_anchor *anchor = &problem->anchors[graph->edges.items[i].from];
        anchor->rejected |= !anchor->pin && problem->anchors[graph->edges.items[i].to].pin;
    }
}

// All of a rigid piece takes one frame, that of the vertex nearest to its middle.
static bool share_rigid_bindings(const mu_binding_problem *problem, const mu_pins *pins,
                                 mu_vertex_binding *bindings) {
    typedef struct piece {
        mu_vec3 sum;
        float count;
        float least;
        mu_vertex_binding binding;
    } piece;
    uint32_t count = problem->garment->surface.vertex_count;
    uint32_t last = 0;
    for (uint32_t i = 0; i < count; i++) {
        last = MU_MAX(last, pins->vertices[i].piece);
    }
    piece *pieces = MU_NEW(problem->arena, piece, (size_t)last + 1);
    for (uint32_t step = 0; pieces && step < 3 * count; step++) {
        uint32_t i = step % count;
        piece *own = &pieces[pins->vertices[i].piece];
        mu_vec3 position = problem->garment->positions[i];
        mu_vertex_binding *binding = &bindings[problem->graph.of_mesh_vertex[i]];
        if (step < count) {
            *own = (piece){mu_add(own->sum, position), own->count + 1, INFINITY, *binding};
        } else if (step >= 2 * count) {
            *binding = pins->vertices[i].piece >= MU_FIRST_RIGID_PIECE ? own->binding : *binding;
        } else if (mu_distance(position, mu_scale(own->sum, 1 / own->count)) < own->least) {
            own->least = mu_distance(position, mu_scale(own->sum, 1 / own->count));
            own->binding = *binding;
        }
    }
    return mu_job_check(problem->job, problem->arena);
}

// Anchors the graph, and gives how the trusted anchors move it. NULL on failure.
static mu_vertex_motion *anchor_cloth(mu_binding_problem *problem) {
    mu_vertex_motion *anchored =
        mu_find_anchors(problem, true) && mu_orient_cloth(problem) ? mu_follow_anchors(problem) : NULL;
    return anchored && mu_reject_anchors(problem, anchored) ? anchored : NULL;
}

// The motion comes from `guide`, which may lie on worn layers, and the bindings from `problem`. The two may
// be one.
static bool solve(mu_binding_problem *guide, mu_binding_problem *problem, const mu_pins *pins,
                  mu_vertex_binding *bindings) {
    muster_job *job = problem->job;
    if (guide != problem && !anchor_cloth(problem)) {
        return false;
    }
    guide->graph = problem->graph;
    mu_vertex_motion *anchored = anchor_cloth(guide);
    if (!anchored) {
        return false;
    }
    problem->graph = guide->graph; // with its further links
    if (pins) {
        apply_pins(guide, pins, anchored);
    }
    for (uint32_t i = 0; i < problem->graph.vertex_count; i++) {
        problem->anchors[i].pin = guide->anchors[i].pin;
        problem->anchors[i].distance = guide->anchors[i].distance;
    }
    mu_target_motion target;
    return mu_progress(job, "binding", 0.3F) && mu_relax_motion(guide, anchored, &target) &&
           mu_progress(job, "binding", 0.6F) && mu_solve_bindings(problem, target.motions, NULL, bindings) &&
           mu_fix_penetration(problem, &target, bindings);
}

static bool bind_vertices(mu_binding_problem *guide, const mu_pins *pins, bool plain,
                          mu_level_binding *binding) {
    mu_garment_body bare = *guide->body;
    mu_binding_problem on_bare = *guide;
    mu_binding_problem *problem = bare.driver ? &on_bare : guide;
    bare.bvh = bare.driver ? *bare.driver : bare.bvh;
    on_bare.body = &bare;
    if (!build_graph(problem)) {
        return false;
    }
    mu_vertex_binding *solved = MU_NEW(problem->arena, mu_vertex_binding, problem->graph.vertex_count);
    mu_vec3 *to_skin = pins ? MU_NEW(problem->arena, mu_vec3, problem->graph.vertex_count) : NULL;
    for (uint32_t i = 0; to_skin && i < problem->garment->surface.vertex_count; i++) {
        to_skin[problem->graph.of_mesh_vertex[i]] = pins->vertices[i].to_skin;
    }
    problem->to_skin = guide->to_skin = to_skin;
    if (!mu_job_check(problem->job, problem->arena) ||
        !(plain ? mu_find_anchors(problem, false) : solve(guide, problem, pins, solved))) {
        return false;
    }
    for (uint32_t i = 0; plain && i < problem->graph.vertex_count; i++) {
        solved[i] = problem->anchors[i].binding;
    }
    if (pins && !share_rigid_bindings(problem, pins, solved)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < binding->rest.surface.vertex_count; vertex++) {
        uint32_t welded = problem->graph.of_mesh_vertex[vertex];
        const mu_anchor *anchor = &problem->anchors[welded];
        binding->vertices[vertex] = solved[welded];
        binding->distances[vertex] = anchor->distance;
        binding->rejected_count += anchor->rejected;
    }
    return true;
}

bool mu_level_binding_solve(muster_job *job, mu_arena *arena, const mu_garment_body *body,
                            const mu_posed_mesh *garment, const mu_pins *pins, bool plain,
                            mu_level_binding *binding) {
    uint32_t count = garment->surface.vertex_count;
    *binding = (mu_level_binding){.rest = *garment,
                                  .vertices = MU_NEW(arena, mu_vertex_binding, count),
                                  .distances = MU_NEW(arena, float, count)};
    mu_arena scratch = mu_job_arena(job);
    mu_binding_problem problem = {.job = job, .arena = &scratch, .body = body, .garment = garment};
    bool ok = mu_job_check(job, arena) &&
              bind_vertices(&problem, pins && pins->vertices ? pins : NULL, plain, binding);
    mu_arena_clear(&scratch);
    mu_pack_source source = {.vertex_count = count,
                             .bindings = binding->vertices,
                             .positions = garment->positions,
                             .normals = garment->normals,
                             .flat = plain};
    return ok && mu_binding_pack(job, arena, &body->rest, &source, &binding->packed);
}

void mu_level_binding_follow(const muster_job *job, const mu_level_binding *binding,
                             const mu_posed_mesh *body, mu_vec3 *positions, mu_vec3 *normals) {
    MU_ASSERT(body->with & MU_WITH_ENGINE_NORMALS);
    MU_ASSERT(body->surface.vertex_count == binding->packed.body_vertex_count);
    mu_follow pass = mu_follow_packed(&binding->packed, body->positions, body->normals, positions, normals);
    mu_follow_run(&pass, NULL, job->use_avx2);
}
