#include "tools/garment/level_binding.h"

#include "tools/garment/graph.h"
#include "tools/garment/pack.h"

static bool tie_cloth(mu_cloth *cloth, bool plain) {
    if (!mu_cloth_weave(cloth)) {
        return false;
    }
    mu_cloth_anchor(cloth, !plain);
    return plain ||
           (mu_cloth_track(cloth) && mu_cloth_refuse(cloth) && mu_progress(cloth->job, "binding", 0.3F) &&
            mu_cloth_relax(cloth) && mu_progress(cloth->job, "binding", 0.6F) &&
            mu_cloth_retie(cloth, NULL) && mu_cloth_lift(cloth));
}

static bool keep_ties(const mu_cloth *cloth, mu_arena *arena, mu_level_binding *binding) {
    uint32_t count = binding->rest.surface.vertex_count;
    binding->ties = MU_NEW(arena, mu_vertex_binding, count);
    binding->distances = MU_NEW(arena, float, count);
    if (!mu_job_check(cloth->job, arena)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const mu_knot *knot = &cloth->knots[cloth->knot_of_vertex[vertex]];
        binding->ties[vertex] = knot->tie;
        binding->distances[vertex] = knot->distance;
        binding->rejected_count += knot->refused;
    }
    return true;
}

bool mu_level_binding_solve(muster_job *job, mu_arena *arena, const mu_garment_body *body,
                            const mu_rest_shape *garment, bool plain, mu_level_binding *binding) {
    *binding = (mu_level_binding){.rest = *garment};
    mu_arena scratch = mu_job_arena(job);
    mu_cloth cloth = {.job = job, .arena = &scratch, .body = body, .rest = &binding->rest};
    bool ok = tie_cloth(&cloth, plain) && keep_ties(&cloth, arena, binding);
    mu_arena_clear(&scratch);
    mu_pack_source source = {.vertex_count = binding->rest.surface.vertex_count,
                             .ties = binding->ties,
                             .positions = binding->rest.positions,
                             .normals = binding->rest.normals,
                             .flat = plain};
    return ok && mu_binding_pack(job, arena, &body->rest, &source, &binding->packed);
}

void mu_level_binding_follow(const muster_job *job, const mu_level_binding *binding, const mu_poser *body,
                             mu_vec3 *positions, mu_vec3 *normals) {
    mu_follow pass = mu_follow_packed(&binding->packed, body->positions, body->normals, positions, normals);
    mu_follow_run(&pass, NULL, job->use_avx2);
}
