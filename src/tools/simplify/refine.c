// Quadrics know planes, not surfaces. This measures the real distance both ways in every training
// pose, and solves each vertex's position and weights against it, over and over.
#include "tools/simplify/match_kernel.h"
#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

#include <string.h>

enum {
    CANDIDATE_BONES = 8,
    POINTS_A_TASK = 128
};

typedef struct refiner {
    const mu_plan *plan;
    mu_draft *draft;
    const mu_match_kernel *kernel;
    mu_match_pass passes[MU_MAX_BLOCKS][2];
    mu_vertex *previous;
    bool *held; // points whose move was undone in this pass
} refiner;

static uint32_t triangle_at(const mu_lane_mesh *mesh, uint32_t point) {
    return point == MU_ABSENT ? MU_ABSENT : mesh->fan_corners[mesh->fan_starts[point]] / 3;
}

// `counterparts` gives a point of the other mesh for each of this one's.
static bool start_matching(mu_arena *arena, const mu_lane_mesh *mesh, const mu_lane_mesh *other,
                           const uint32_t *counterparts, uint32_t block_count, mu_matching *matching) {
    size_t count = matching->samples.count;
    matching->homes = MU_NEW(arena, uint32_t, block_count * count);
    matching->peaks = MU_NEW(arena, float, block_count *count);
    matching->places = MU_NEW(arena, mu_surface_point, count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        mu_surface_point place = matching->samples.items[i].place;
        uint32_t nearest = place.v >= 0.5F ? 2 : place.u >= 0.5F;
        uint32_t home = triangle_at(other, counterparts[mesh->corners[3 * place.triangle + nearest]]);
        matching->places[i].triangle = home;
        for (size_t block = 0; block < block_count; block++) {
            matching->homes[block * count + i] = home;
        }
    }
    return !arena->failed;
}

static bool start(mu_arena *arena, const mu_plan *plan, mu_draft *draft) {
    const mu_source *source = plan->source;
    const mu_lane_mesh *level = &draft->mesh;
    draft->pulls = MU_NEW(arena, mu_lane_quadric, (size_t)source->rig.block_count * level->point_count);
    draft->facings = MU_NEW(arena, mu_vec3, level->triangle_count);
    for (uint32_t triangle = 0; draft->facings && triangle < level->triangle_count; triangle++) {
        draft->facings[triangle] = mu_normalize(mu_lane_mesh_normal(level, plan->usual_pose, triangle));
    }
    // A source triangle much smaller than the level's needs few samples.
    float edges_above = source->area / (float)level->triangle_count;
    return mu_lane_mesh_samples(&source->mesh, edges_above, arena, &draft->from_source.samples) &&
           mu_lane_mesh_samples(level, -1, arena, &draft->from_level.samples) &&
           start_matching(arena, &source->mesh, level, draft->successors, source->rig.block_count,
                          &draft->from_source) &&
           start_matching(arena, level, &source->mesh, draft->origins, source->rig.block_count,
                          &draft->from_level);
}

static void match_blocks(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    refiner *work = context;
    for (uint32_t block = begin; block < end; block++) {
        memset(work->passes[block][0].pulls, 0, work->draft->mesh.point_count * sizeof(mu_lane_quadric));
        for (int side = 0; side < 2; side++) {
            mu_match_pass pass = work->passes[block][side]; // a copy, so that threads share no cache line
            work->kernel->match(&pass);
            if (!pass.from_level && !work->plan->weights_only) {
                work->kernel->separate_layers(&pass);
            }
            work->passes[block][side] = pass;
        }
    }
}

static void match(muster_job *job, refiner *work) {
    mu_draft *draft = work->draft;
    bool first = draft->rms == 0; // it knows no error yet, and starts from rough homes
    uint32_t block_count = work->plan->source->rig.block_count;
    float typical = MU_MAX(draft->rms, 1e-6F);
    for (uint32_t block = 0; block < block_count; block++) {
        for (int side = 0; side < 2; side++) {
            work->passes[block][side] = (mu_match_pass){
                .plan = work->plan,
                .level = &draft->mesh,
                .matching = side ? &draft->from_level : &draft->from_source,
                .from_level = side,
                .block = block,
                .typical_error = typical,
                .peak_onset = first ? 1e3F : MU_PEAK_ONSET * typical,
                .wide_above = first ? 1e-3F : 3 * typical,
                .pulls = draft->pulls + (size_t)block * draft->mesh.point_count,
            };
        }
    }
    mu_parallel_for(job->tasks, block_count, 1, match_blocks, work);
    double squared_error = 0;
    float squared_peak = 0;
    for (uint32_t i = 0; i < 2 * block_count; i++) {
        const mu_match_pass *pass = &work->passes[i / 2][i % 2];
        squared_error += pass->squared_error;
        squared_peak = MU_MAX(squared_peak, pass->squared_peak);
    }
    draft->rms = (float)sqrt(squared_error / (work->passes[0][0].area + work->passes[0][1].area + 1e-30));
    draft->peak = sqrtf(squared_peak);
}

// A point's bones are those of the source where it lies, and the ones that it already has.
static mu_skinning candidate_bones(const refiner *work, uint32_t point) {
    if (work->plan->weights_only) {
        return work->plan->starts[work->draft->origins[point]].skinning;
    }
    mu_skinning bones = mu_plan_skinning(work->plan, work->draft->from_level.places[point]);
    mu_skinning_add(&bones, &work->previous[point].skinning, 1e-3F);
    return mu_skinning_cut(bones, MU_MAX(CANDIDATE_BONES, work->plan->influence_limit));
}

// A point's morphs are the source's where it lies.
static void find_offsets(const refiner *work, uint32_t point, mu_lane_point *offsets) {
    const mu_lane_mesh *source = &work->plan->source->mesh;
    mu_surface_point place =
        work->plan->weights_only
            ? mu_corner_point(source->fan_corners[source->fan_starts[work->draft->origins[point]]])
            : work->draft->from_level.places[point];
    for (size_t block = 0; block < work->plan->source->rig.block_count; block++) {
        offsets[block] = (mu_lane_point){0};
        for (uint32_t i = 0; source->offsets && i < 3; i++) {
            const mu_lane_point *offset =
                &source->offsets[block * source->point_count + source->corners[3 * place.triangle + i]];
            mu_lane_accumulate(&offsets[block], offset, mu_barycentric(place, i));
        }
    }
}

static void pose_point(refiner *work, uint32_t point, const mu_lane_point *offsets) {
    const mu_source *source = work->plan->source;
    mu_lane_mesh *mesh = &work->draft->mesh;
    mu_lane_point posed[MU_MAX_BLOCKS];
    source->kernel->pose(&source->rig, &work->draft->vertices[point], offsets, posed);
    mu_lane_mesh_write(mesh, mesh->posed, source->rig.block_count, point, posed);
}

static void solve_points(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    refiner *work = context;
    const mu_plan *plan = work->plan;
    const mu_source *source = plan->source;
    mu_draft *draft = work->draft;
    mu_vertex_problem problem = {.influence_limit = plan->influence_limit,
                                 .position_locked = plan->weights_only};
    for (uint32_t point = begin; point < end; point++) {
        work->previous[point] = draft->vertices[point];
        work->held[point] = false;
        problem.prior = candidate_bones(work, point);
        if (plan->weights_only && problem.prior.count <= plan->influence_limit) {
            continue;
        }
        for (size_t block = 0; block < source->rig.block_count; block++) {
            problem.quadrics[block] = draft->pulls[block * draft->mesh.point_count + point];
        }
        mu_lane_mesh_read(&draft->mesh, draft->mesh.posed, source->rig.block_count, point, problem.posed);
        find_offsets(work, point, problem.offsets);
        source->kernel->solve(&source->rig, &problem, &draft->vertices[point]);
        pose_point(work, point, problem.offsets);
    }
}

// A face is sound if it faces as it did before refinement, or as the source does under it.
static bool is_folded(const refiner *work, uint32_t triangle) {
    const mu_draft *draft = work->draft;
    uint32_t pose = work->plan->usual_pose;
    mu_vec3 normal = mu_normalize(mu_lane_mesh_normal(&draft->mesh, pose, triangle));
    if (mu_dot(normal, draft->facings[triangle]) >= MU_REFINE_TURN) {
        return false;
    }
    uint32_t under = draft->from_level.places[draft->mesh.point_count + triangle].triangle;
    return mu_dot(normal, mu_normalize(mu_lane_mesh_normal(&work->plan->source->mesh, pose, under))) <
           MU_REFINE_TURN;
}

// A spike looks worse than any fold that pulling it in may cause.
static bool is_spike(const refiner *work, uint32_t point) {
    const mu_matching *matching = &work->draft->from_level;
    float limit = MU_SPIKE_ONSET * work->draft->rms;
    return matching->peaks[work->plan->usual_pose / MU_LANES * matching->samples.count + point] >
           limit * limit;
}

// Returns whether it moved a point back, which may fold another face in turn.
static bool undo_folds(refiner *work) {
    mu_draft *draft = work->draft;
    bool undone = false;
    for (uint32_t triangle = 0; triangle < draft->mesh.triangle_count; triangle++) {
        if (!is_folded(work, triangle)) {
            continue;
        }
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t point = draft->mesh.corners[3 * triangle + i];
            if (!work->held[point] && !is_spike(work, point)) {
                mu_lane_point offsets[MU_MAX_BLOCKS];
                find_offsets(work, point, offsets);
                draft->vertices[point] = work->previous[point];
                pose_point(work, point, offsets);
                work->held[point] = undone = true;
            }
        }
    }
    return undone;
}

static void run_passes(muster_job *job, refiner *work, int pass_count) {
    mu_draft *draft = work->draft;
    for (int pass = 0; pass < pass_count; pass++) {
        mu_parallel_for(job->tasks, draft->mesh.point_count, POINTS_A_TASK, solve_points, work);
        while (undo_folds(work)) {
        }
        match(job, work);
    }
}

bool mu_draft_refine(muster_job *job, mu_arena *arena, const mu_plan *plan, int pass_count, mu_draft *draft) {
    mu_arena scratch = mu_job_arena(job);
    uint32_t point_count = draft->mesh.point_count;
    refiner work = {.plan = plan, .draft = draft, .kernel = MU_PICK_KERNEL(job->use_avx2, mu_match_kernels)};
    work.previous = MU_NEW(&scratch, mu_vertex, point_count);
    work.held = MU_NEW(&scratch, bool, point_count);
    bool is_new = !draft->pulls;
    bool ok = !scratch.failed && (!is_new || start(arena, plan, draft));
    if (ok && is_new) {
        match(job, &work);
    }
    if (ok) {
        run_passes(job, &work, pass_count);
    }
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
