#include "tools/simplify/simplify.h"

#include "tools/simplify/draft.h"
#include "tools/simplify/tuning.h"

struct mu_simplifier {
    mu_arena arena;
    mu_source source;
};

// A draft with the memory that it lives in.
typedef struct attempt {
    mu_arena arena;
    mu_draft draft;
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
        mu_arena arena = simplifier->arena; // the simplifier lies inside it
        mu_arena_clear(&arena);
    }
}

// Raises each of the level's points to the largest squared distance of the samples beside it.
static void gather_peaks(const mu_plan *plan, const mu_draft *draft, bool from_level, float *peaks) {
    const mu_matching *matching = from_level ? &draft->from_level : &draft->from_source;
    size_t count = matching->samples.count;
    for (size_t i = 0; i < count; i++) {
        mu_surface_point place = from_level ? matching->samples.items[i].place : matching->places[i];
        for (size_t block = 0; place.triangle != MU_ABSENT && block < plan->source->rig.block_count;
             block++) {
            for (uint32_t corner = 0; corner < 3; corner++) {
                float *peak = &peaks[draft->mesh.corners[3 * place.triangle + corner]];
                *peak = mu_barycentric(place, corner) > 0.2F
                            ? MU_MAX(*peak, matching->peaks[block * count + i])
                            : *peak;
            }
        }
    }
}

// Makes the places that drifted furthest dearer to collapse.
static bool protect(muster_job *job, mu_plan *plan, attempt *last) {
    const mu_draft *draft = &last->draft;
    float *peaks = MU_NEW(&last->arena, float, draft->mesh.point_count);
    if (!mu_job_check(job, &last->arena)) {
        return false;
    }
    gather_peaks(plan, draft, false, peaks);
    gather_peaks(plan, draft, true, peaks);
    for (uint32_t point = 0; point < plan->source->mesh.point_count; point++) {
        if (draft->successors[point] != MU_ABSENT && draft->peak > 0) {
            float drift = peaks[draft->successors[point]] / (draft->peak * draft->peak);
            plan->importance[point] *= 1 + MU_PROTECTION * drift;
        }
    }
    return true;
}

static float badness(const mu_draft *draft) {
    return draft->rms * draft->peak;
}

static bool run_rounds(muster_job *job, mu_plan *plan, uint32_t rounds, attempt *best) {
    bool ok = true;
    for (uint32_t round = 0; ok && round <= rounds; round++) {
        attempt next = {.arena = mu_job_arena(job)};
        ok = mu_draft_collapse(job, &next.arena, plan, &next.draft) &&
             mu_draft_refine(job, &next.arena, plan, MU_TRIAL_PASSES, &next.draft);
        ok = ok && (round == rounds || protect(job, plan, &next));
        if (ok && (round == 0 || badness(&next.draft) < badness(&best->draft))) {
            attempt beaten = *best;
            *best = next;
            next = beaten;
        }
        mu_arena_clear(&next.arena);
    }
    return ok;
}

bool mu_simplify(muster_job *job, mu_simplifier *simplifier, const mu_simplify_request *request,
                 mu_arena *arena, mu_simplified *result) {
    mu_arena scratch = mu_job_arena(job);
    attempt best = {.arena = mu_job_arena(job)};
    mu_plan plan;
    bool ok = mu_plan_init(&plan, &scratch, &simplifier->source, request) || mu_fail_memory(&job->error);
    ok = ok && run_rounds(job, &plan, plan.weights_only ? 0 : request->rounds, &best);
    ok = ok && (plan.weights_only || mu_draft_refine(job, &best.arena, &plan, MU_FINAL_PASSES, &best.draft));
    ok = ok && mu_draft_emit(job, arena, &plan, &best.draft, result);
    mu_arena_clear(&best.arena);
    mu_arena_clear(&scratch);
    return ok;
}
