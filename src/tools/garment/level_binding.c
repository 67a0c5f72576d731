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

static bool keep_ties(const mu_cloth *cloth, mu_arena *arena, mu_bound *bound) {
    uint32_t count = bound->rest.surface.vertex_count;
    bound->ties = MU_NEW(arena, mu_tie, count);
    bound->distances = MU_NEW(arena, float, count);
    if (!mu_job_check(cloth->job, arena)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        const mu_knot *knot = &cloth->knots[cloth->knot_of_vertex[vertex]];
        bound->ties[vertex] = knot->tie;
        bound->distances[vertex] = knot->distance;
        bound->refused_count += knot->refused;
    }
    return true;
}

bool mu_bind_shape(muster_job *job, mu_arena *arena, const mu_bind_body *body, const mu_rest_shape *garment,
                   bool plain, mu_bound *bound) {
    *bound = (mu_bound){.rest = *garment};
    mu_arena scratch = mu_job_arena(job);
    mu_cloth cloth = {.job = job, .arena = &scratch, .body = body, .rest = &bound->rest};
    bool ok = tie_cloth(&cloth, plain) && keep_ties(&cloth, arena, bound);
    mu_arena_clear(&scratch);
    mu_pack_source source = {.vertex_count = bound->rest.surface.vertex_count,
                             .ties = bound->ties,
                             .positions = bound->rest.positions,
                             .normals = bound->rest.normals,
                             .flat = plain};
    return ok && mu_binding_pack(job, arena, &body->rest, &source, &bound->binding);
}

void mu_bound_follow(const muster_job *job, const mu_bound *bound, const mu_poser *body, mu_vec3 *positions,
                     mu_vec3 *normals) {
    mu_follow pass = mu_follow_packed(&bound->binding, body->positions, body->normals, positions, normals);
    mu_follow_run(&pass, NULL, job->use_avx2);
}
