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

// A binding per vertex of the graph. NULL on failure.
static const mu_vertex_binding *solve(mu_binding_problem *problem) {
    muster_job *job = problem->job;
    mu_vertex_binding *bindings = MU_NEW(problem->arena, mu_vertex_binding, problem->graph.vertex_count);
    const mu_vertex_motion *anchored = mu_follow_anchors(problem);
    mu_target_motion target;
    bool ok = anchored && mu_reject_anchors(problem, anchored) && mu_progress(job, "binding", 0.3F) &&
              mu_relax_motion(problem, anchored, &target) && mu_progress(job, "binding", 0.6F) &&
              mu_solve_bindings(problem, target.motions, NULL, bindings) &&
              mu_fix_penetration(problem, &target, bindings);
    return ok ? bindings : NULL;
}

static bool bind_vertices(mu_binding_problem *problem, bool plain, mu_level_binding *binding) {
    if (!build_graph(problem) || !mu_find_anchors(problem, !plain)) {
        return false;
    }
    const mu_vertex_binding *solved = plain ? NULL : solve(problem);
    if (!plain && !solved) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < binding->rest.surface.vertex_count; vertex++) {
        uint32_t welded = problem->graph.of_mesh_vertex[vertex];
        const mu_anchor *anchor = &problem->anchors[welded];
        binding->vertices[vertex] = plain ? anchor->binding : solved[welded];
        binding->distances[vertex] = anchor->distance;
        binding->rejected_count += anchor->rejected;
    }
    return true;
}

bool mu_level_binding_solve(muster_job *job, mu_arena *arena, const mu_garment_body *body,
                            const mu_posed_mesh *garment, bool plain, mu_level_binding *binding) {
    uint32_t count = garment->surface.vertex_count;
    *binding = (mu_level_binding){.rest = *garment,
                                  .vertices = MU_NEW(arena, mu_vertex_binding, count),
                                  .distances = MU_NEW(arena, float, count)};
    mu_arena scratch = mu_job_arena(job);
    mu_binding_problem problem = {.job = job, .arena = &scratch, .body = body, .garment = garment};
    bool ok = mu_job_check(job, arena) && bind_vertices(&problem, plain, binding);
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
