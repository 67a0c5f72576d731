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
    float score; // its RMS error times its worst, after the trial passes
} attempt;

mu_simplifier *mu_simplifier_create(muster_job *job, const mu_model *model, const mu_level *source,
                                    const mu_moment *training, uint32_t training_count) {
    return mu_simplifier_create_guided(job, model, source, training, training_count, &(mu_guidance){0});
}

mu_simplifier *mu_simplifier_create_guided(muster_job *job, const mu_model *model, const mu_level *source,
                                           const mu_moment *training, uint32_t training_count,
                                           const mu_guidance *guidance) {
    if (training_count < 1 || training_count > MU_MAX_TRAINING_POSES) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "%s: give 1 to %d training poses", model->path,
                     MU_MAX_TRAINING_POSES);
        return NULL;
    }
    mu_arena arena = mu_job_arena(job);
    mu_simplifier *simplifier = MU_NEW(&arena, mu_simplifier, 1);
    bool ok = mu_job_check(job, &arena) && mu_source_init(job, &arena, model, source, training,
                                                          training_count, guidance, &simplifier->source);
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

// Refinement never sees a removed component, so its points' squared distances are taken here, in one pose.
static bool measure_removed(muster_job *job, const mu_level_setup *setup, attempt *made, float *distances) {
    const mu_source *source = setup->source;
    mu_reduced_mesh *reduced = &made->reduced;
    mu_posed_bvh bvh = {0};
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        if (reduced->point_remap[point] != MU_NO_POINT) {
            continue;
        }
        if (!bvh.tree && !mu_lane_mesh_bvh(job, &made->arena, &reduced->mesh, setup->reference_pose, &bvh)) {
            return false;
        }
        mu_vec3 position = mu_lane_mesh_point(&source->mesh, setup->reference_pose, point);
        float distance = mu_bvh_closest(&bvh, position, MU_NO_TRIANGLE).distance;
        distances[point] =
            distance * distance * sqrtf(source->importance[mu_lane_mesh_corner_of(&source->mesh, point) / 3]);
        reduced->peak = fmaxf(reduced->peak, sqrtf(distances[point]));
    }
    return true;
}

// Makes the points with the largest errors dearer to collapse in the next round, and scores this one. A lost
// leg or antenna has so little area that it needs a large step.
static bool review_round(muster_job *job, mu_level_setup *setup, attempt *last) {
    const mu_reduced_mesh *reduced = &last->reduced;
    float *peaks = MU_NEW(&last->arena, float, reduced->mesh.point_count);
    float *removed = MU_NEW(&last->arena, float, setup->source->mesh.point_count);
    if (!mu_job_check(job, &last->arena) || !measure_removed(job, setup, last, removed)) {
        return false;
    }
    gather_peaks(setup, reduced, false, peaks);
    gather_peaks(setup, reduced, true, peaks);
    float spike = reduced->peak / fmaxf(MU_SPIKE_RATIO * reduced->rms, MU_TINY);
    float gain = MU_IMPORTANCE_GAIN * mu_clamp(spike * spike, 1, MU_LARGEST_SPIKE_GAIN);
    for (uint32_t point = 0; reduced->peak > 0 && point < setup->source->mesh.point_count; point++) {
        float squared =
            reduced->point_remap[point] == MU_NO_POINT ? removed[point] : peaks[reduced->point_remap[point]];
        setup->importance[point] *= 1 + gain * squared / (reduced->peak * reduced->peak);
    }
    last->score = reduced->rms * reduced->peak;
    return true;
}

static float face_share(const mu_source *source, const mu_reduced_mesh *reduced) {
    float sum = 0;
    for (uint32_t point = 0; point < reduced->mesh.point_count; point++) {
        sum += mu_source_face(source, reduced->source_points[point]);
    }
    return sum / (float)reduced->mesh.point_count;
}

static bool finish(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                   const mu_simplify_request *request, attempt *best, mu_simplified *result) {
    if (!setup->weights_only && !request->quick &&
        !mu_refine_vertices(job, &best->arena, setup, MU_FINAL_PASSES, &best->reduced)) {
        return false;
    }
    MU_ASSERT(setup->source->locked_points ||
              best->reduced.mesh.triangle_count <= MU_MAX(setup->triangle_count, 1));
    result->rms = best->reduced.rms;
    result->face_share = face_share(setup->source, &best->reduced);
    return mu_emit_meshes(job, arena, setup, &best->reduced, result);
}

static bool list_winner(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                        const mu_simplify_request *request, attempt *winner, mu_simplified *result) {
    mu_simplified *earlier = MU_COPY(arena, mu_simplified, result, 1);
    result->earlier = earlier;
    return mu_job_check(job, arena) && finish(job, arena, setup, request, winner, earlier);
}

bool mu_simplify(muster_job *job, mu_simplifier *simplifier, const mu_simplify_request *request,
                 mu_arena *arena, mu_simplified *result) {
    mu_arena scratch = mu_job_arena(job);
    attempt best = {.arena = mu_job_arena(job)};
    mu_level_setup setup;
    *result = (mu_simplified){0};
    bool ok =
        mu_level_setup_init(&setup, &scratch, &simplifier->source, request) || mu_fail_memory(&job->error);
    uint32_t rounds = setup.weights_only ? 0 : request->rounds;
    for (uint32_t round = 0; ok && round <= rounds; round++) {
        attempt next = {.arena = mu_job_arena(job)};
        ok = mu_collapse_edges(job, &next.arena, &setup, &next.reduced) &&
             mu_refine_vertices(job, &next.arena, &setup, MU_TRIAL_PASSES, &next.reduced) &&
             (rounds == 0 || review_round(job, &setup, &next));
        if (ok && (round == 0 || next.score < best.score)) {
            ok = round == 0 || !request->lists_winners ||
                 list_winner(job, arena, &setup, request, &best, result);
            attempt worse = best;
            best = next;
            next = worse;
        }
        mu_arena_clear(&next.arena);
    }
    ok = ok && finish(job, arena, &setup, request, &best, result);
    mu_arena_clear(&best.arena);
    mu_arena_clear(&scratch);
    return ok;
}
