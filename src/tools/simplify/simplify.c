#include "tools/simplify/simplify.h"

#include "base/assert.h"
#include "tools/simplify/reduced_mesh.h"
#include "tools/simplify/tuning.h"

#define NEAR_CORNER 0.2F // a sample counts for the corners whose barycentric weights are above this

struct mu_simplifier {
    mu_arena arena;
    mu_source source;
};

// A reduced mesh with the memory that it lives in.
typedef struct attempt {
    mu_arena arena;
    mu_reduced_mesh reduced;
} attempt;

mu_simplifier *mu_simplifier_create(muster_job *job, const mu_model *model, const mu_level *source,
                                    const mu_moment *training, uint32_t training_count) {
    if (training_count < 1 || training_count > MU_MAX_TRAINING_POSES) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "%s: give 1 to %d training poses", model->path,
                     MU_MAX_TRAINING_POSES);
        return NULL;
    }
    mu_arena arena = mu_job_arena(job);
    mu_simplifier *simplifier = MU_NEW(&arena, mu_simplifier, 1);
    bool ok = mu_job_check(job, &arena) &&
              mu_source_init(job, &arena, model, source, training, training_count, &simplifier->source);
    if (ok && simplifier->source.mesh.triangle_count == 0) {
        ok = MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                         "%s: has no triangle with any area; export the mesh with its faces", model->path);
    }
    if (!ok) {
        mu_arena_clear(&arena);
        return NULL;
    }
    simplifier->arena = arena;
    return simplifier;
}

void mu_simplifier_destroy(mu_simplifier *simplifier) {
    if (simplifier) {
        mu_arena_clear(&simplifier->arena);
    }
}

// Raises each of the level's points to the largest squared distance of the samples beside it.
static void gather_peaks(const mu_level_setup *setup, const mu_reduced_mesh *reduced, bool from_level,
                         float *peaks) {
    const mu_correspondence *correspondence = from_level ? &reduced->from_level : &reduced->from_source;
    size_t count = correspondence->samples.count;
    for (size_t i = 0; i < count; i++) {
        mu_surface_point at = from_level ? correspondence->samples.items[i].at : correspondence->closest[i];
        for (size_t block = 0; at.triangle != MU_NO_TRIANGLE && block < setup->source->rig.block_count;
             block++) {
            for (uint32_t corner = 0; corner < 3; corner++) {
                float *peak = &peaks[reduced->mesh.indices[3 * at.triangle + corner]];
                *peak = mu_barycentric(at, corner) > NEAR_CORNER
                            ? MU_MAX(*peak, correspondence->peaks[block * count + i])
                            : *peak;
            }
        }
    }
}

// Makes the points with the largest errors dearer to collapse in the next round.
static bool raise_importance(muster_job *job, mu_level_setup *setup, attempt *last) {
    const mu_reduced_mesh *reduced = &last->reduced;
    float *peaks = MU_NEW(&last->arena, float, reduced->mesh.point_count);
    if (!mu_job_check(job, &last->arena)) {
        return false;
    }
    gather_peaks(setup, reduced, false, peaks);
    gather_peaks(setup, reduced, true, peaks);
    for (uint32_t point = 0; point < setup->source->mesh.point_count; point++) {
        if (reduced->point_remap[point] != MU_NO_POINT && reduced->peak > 0) {
            float relative_error = peaks[reduced->point_remap[point]] / (reduced->peak * reduced->peak);
            setup->importance[point] *= 1 + MU_IMPORTANCE_GAIN * relative_error;
        }
    }
    return true;
}

static float error_product(const mu_reduced_mesh *reduced) {
    return reduced->rms * reduced->peak;
}

static bool run_rounds(muster_job *job, mu_level_setup *setup, uint32_t rounds, attempt *best) {
    bool ok = true;
    for (uint32_t round = 0; ok && round <= rounds; round++) {
        attempt next = {.arena = mu_job_arena(job)};
        ok = mu_collapse_edges(job, &next.arena, setup, &next.reduced) &&
             mu_refine_vertices(job, &next.arena, setup, MU_TRIAL_PASSES, &next.reduced);
        ok = ok && (round == rounds || raise_importance(job, setup, &next));
        if (ok && (round == 0 || error_product(&next.reduced) < error_product(&best->reduced))) {
            attempt worse = *best;
            *best = next;
            next = worse;
        }
        mu_arena_clear(&next.arena);
    }
    return ok;
}

bool mu_simplify(muster_job *job, mu_simplifier *simplifier, const mu_simplify_request *request,
                 mu_arena *arena, mu_simplified *result) {
    mu_arena scratch = mu_job_arena(job);
    attempt best = {.arena = mu_job_arena(job)};
    mu_level_setup setup;
    bool ok =
        mu_level_setup_init(&setup, &scratch, &simplifier->source, request) || mu_fail_memory(&job->error);
    ok = ok && run_rounds(job, &setup, setup.weights_only ? 0 : request->rounds, &best);
    ok = ok &&
         (setup.weights_only || mu_refine_vertices(job, &best.arena, &setup, MU_FINAL_PASSES, &best.reduced));
    MU_ASSERT(!ok || best.reduced.mesh.triangle_count <= MU_MAX(setup.triangle_count, 1));
    ok = ok && mu_emit_meshes(job, arena, &setup, &best.reduced, result);
    mu_arena_clear(&best.arena);
    mu_arena_clear(&scratch);
    return ok;
}
