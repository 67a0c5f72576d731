// Quadrics know planes, not surfaces. So this alternates, as in Hoppe and others, "Mesh Optimization",
// 1993: it finds the closest points both ways in every training pose, and then solves each vertex's
// position and weights against them.
#include "base/assert.h"
#include "tools/simplify/match_kernel.h"
#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

#include <string.h>

#define POINTS_PER_TASK 128
#define OWN_BONE_BLEND 1e-3F // keeps a point's bones as candidates, with no say in the prior

// The first pass knows no RMS yet, so it has no fourth-power term, and searches widely.
#define FIRST_PEAK_ONSET 1e3F
#define FIRST_WIDE_SEARCH 1e-3F
#define MIN_RMS 1e-6F // rounding

typedef struct refiner {
    const mu_level_setup *setup;
    mu_reduced_mesh *reduced;
    const mu_match_kernel *kernel;
    mu_match_pass passes[MU_MAX_BLOCKS][2];
    mu_bind_vertex *previous;
    bool *reverted; // points whose move was undone in this pass
} refiner;

static uint32_t triangle_at(const mu_lane_mesh *mesh, uint32_t point) {
    return point == MU_NO_POINT ? MU_NO_TRIANGLE : mu_lane_mesh_corner_of(mesh, point) / 3;
}

// `counterparts` gives a point of the other mesh for each of this one's.
static bool start_correspondence(mu_arena *arena, const mu_lane_mesh *mesh, const mu_lane_mesh *other,
                                 const uint32_t *counterparts, uint32_t block_count,
                                 mu_correspondence *correspondence) {
    size_t count = correspondence->samples.count;
    correspondence->hints = MU_NEW(arena, uint32_t, block_count * count);
    correspondence->peaks = MU_NEW(arena, float, block_count *count);
    correspondence->closest = MU_NEW(arena, mu_surface_point, count);
    for (size_t i = 0; !arena->failed && i < count; i++) {
        mu_surface_point at = correspondence->samples.items[i].at;
        uint32_t nearest = at.v >= 0.5F ? 2 : at.u >= 0.5F;
        uint32_t hint = triangle_at(other, counterparts[mesh->indices[3 * at.triangle + nearest]]);
        correspondence->closest[i].triangle = hint;
        for (size_t block = 0; block < block_count; block++) {
            correspondence->hints[block * count + i] = hint;
        }
    }
    return !arena->failed;
}

static bool start(mu_arena *arena, const mu_level_setup *setup, mu_reduced_mesh *reduced) {
    const mu_source *source = setup->source;
    const mu_lane_mesh *level = &reduced->mesh;
    reduced->quadrics = MU_NEW(arena, mu_lane_quadric, (size_t)source->rig.block_count * level->point_count);
    reduced->initial_normals = MU_NEW(arena, mu_vec3, level->triangle_count);
    for (uint32_t triangle = 0; reduced->initial_normals && triangle < level->triangle_count; triangle++) {
        reduced->initial_normals[triangle] =
            mu_normalize(mu_lane_mesh_normal(level, setup->reference_pose, triangle));
    }
    // A source triangle much smaller than the level's needs few samples.
    float edges_above = source->area / (float)level->triangle_count;
    return mu_lane_mesh_samples(&source->mesh, edges_above, arena, &reduced->from_source.samples) &&
           mu_lane_mesh_samples(level, -1, arena, &reduced->from_level.samples) &&
           start_correspondence(arena, &source->mesh, level, reduced->point_remap, source->rig.block_count,
                                &reduced->from_source) &&
           start_correspondence(arena, level, &source->mesh, reduced->source_points, source->rig.block_count,
                                &reduced->from_level);
}

static void match_blocks(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    refiner *work = context;
    for (uint32_t block = begin; block < end; block++) {
        memset(work->passes[block][0].quadrics, 0, work->reduced->mesh.point_count * sizeof(mu_lane_quadric));
        for (int side = 0; side < 2; side++) {
            mu_match_pass pass = work->passes[block][side]; // a copy, so that threads share no cache line
            work->kernel->match(&pass);
            if (!pass.from_level && !work->setup->weights_only) {
                work->kernel->separate_layers(&pass);
            }
            work->passes[block][side] = pass;
        }
    }
}

static void match(muster_job *job, refiner *work) {
    mu_reduced_mesh *reduced = work->reduced;
    bool first = reduced->rms == 0;
    uint32_t block_count = work->setup->source->rig.block_count;
    float typical = MU_MAX(reduced->rms, MIN_RMS);
    for (uint32_t block = 0; block < block_count; block++) {
        for (int side = 0; side < 2; side++) {
            work->passes[block][side] = (mu_match_pass){
                .setup = work->setup,
                .level = &reduced->mesh,
                .correspondence = side ? &reduced->from_level : &reduced->from_source,
                .from_level = side,
                .block = block,
                .typical_error = typical,
                .peak_onset = first ? FIRST_PEAK_ONSET : MU_PEAK_ONSET * typical,
                .wide_above = first ? FIRST_WIDE_SEARCH : MU_WIDE_SEARCH_ONSET * typical,
                .quadrics = reduced->quadrics + (size_t)block * reduced->mesh.point_count,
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
    reduced->rms = (float)sqrt(squared_error / (work->passes[0][0].area + work->passes[0][1].area + 1e-30));
    reduced->peak = sqrtf(squared_peak);
}

static bool stays_put(const refiner *work, uint32_t point) {
    return work->setup->weights_only ||
           mu_source_is_locked(work->setup->source, work->reduced->source_points[point]);
}

// A point's bones are those of the source where it lies, and the ones that it already has.
static mu_skinning candidate_bones(const refiner *work, uint32_t point) {
    if (stays_put(work, point)) {
        return work->setup->initial_vertices[work->reduced->source_points[point]].skinning;
    }
    mu_skinning bones = mu_level_setup_skinning(work->setup, work->reduced->from_level.closest[point]);
    mu_skinning_add(&bones, &work->previous[point].skinning, OWN_BONE_BLEND);
    return mu_skinning_cut(bones, MU_MAX(MU_CANDIDATE_BONES, work->setup->influence_limit));
}

// A point's morphs are the source's where it lies.
static void find_morph_offsets(const refiner *work, uint32_t point, mu_lane_point *offsets) {
    const mu_lane_mesh *source = &work->setup->source->mesh;
    mu_surface_point at =
        stays_put(work, point)
            ? mu_corner_point(mu_lane_mesh_corner_of(source, work->reduced->source_points[point]))
            : work->reduced->from_level.closest[point];
    for (size_t block = 0; block < work->setup->source->rig.block_count; block++) {
        offsets[block] = (mu_lane_point){0};
        for (uint32_t i = 0; source->morph_offsets && i < 3; i++) {
            const mu_lane_point *offset =
                &source->morph_offsets[block * source->point_count + source->indices[3 * at.triangle + i]];
            mu_lane_accumulate(&offsets[block], offset, mu_barycentric(at, i));
        }
    }
}

static void pose_point(refiner *work, uint32_t point, const mu_lane_point *offsets) {
    const mu_source *source = work->setup->source;
    mu_lane_mesh *mesh = &work->reduced->mesh;
    mu_lane_point posed[MU_MAX_BLOCKS];
    source->kernel->pose(&source->rig, &work->reduced->vertices[point], offsets, posed);
    mu_lane_mesh_write(mesh, mesh->posed, source->rig.block_count, point, posed);
}

static void solve_points(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    refiner *work = context;
    const mu_level_setup *setup = work->setup;
    const mu_source *source = setup->source;
    mu_reduced_mesh *reduced = work->reduced;
    mu_vertex_problem problem = {.influence_limit = setup->influence_limit};
    for (uint32_t point = begin; point < end; point++) {
        work->previous[point] = reduced->vertices[point];
        work->reverted[point] = false;
        problem.prior = candidate_bones(work, point);
        problem.position_locked = stays_put(work, point);
        if (problem.position_locked && problem.prior.count <= setup->influence_limit) {
            continue;
        }
        for (size_t block = 0; block < source->rig.block_count; block++) {
            problem.quadrics[block] = reduced->quadrics[block * reduced->mesh.point_count + point];
        }
        mu_lane_mesh_read(&reduced->mesh, reduced->mesh.posed, source->rig.block_count, point, problem.posed);
        find_morph_offsets(work, point, problem.morph_offsets);
        source->kernel->solve(&source->rig, &problem, &reduced->vertices[point]);
        MU_ASSERT(reduced->vertices[point].skinning.count <= MU_MAX_LEVEL_INFLUENCES);
        pose_point(work, point, problem.morph_offsets);
    }
}

// A face is sound if it faces as it did before refinement, or as the source does under it.
static bool is_flipped(const refiner *work, uint32_t triangle) {
    const mu_reduced_mesh *reduced = work->reduced;
    uint32_t pose = work->setup->reference_pose;
    mu_vec3 normal = mu_normalize(mu_lane_mesh_normal(&reduced->mesh, pose, triangle));
    if (mu_dot(normal, reduced->initial_normals[triangle]) >= MU_REFINE_FLIP_COSINE) {
        return false;
    }
    uint32_t under = reduced->from_level.closest[reduced->mesh.point_count + triangle].triangle;
    return mu_dot(normal, mu_normalize(mu_lane_mesh_normal(&work->setup->source->mesh, pose, under))) <
           MU_REFINE_FLIP_COSINE;
}

// A spike looks worse than any flip that pulling it in may cause.
static bool is_spike(const refiner *work, uint32_t point) {
    const mu_correspondence *correspondence = &work->reduced->from_level;
    float limit = MU_SPIKE_ONSET * work->reduced->rms;
    return correspondence
               ->peaks[work->setup->reference_pose / MU_LANES * correspondence->samples.count + point] >
           limit * limit;
}

// Returns whether it moved a point back, which may flip another face in turn.
static bool undo_flips(refiner *work) {
    mu_reduced_mesh *reduced = work->reduced;
    bool undone = false;
    for (uint32_t triangle = 0; triangle < reduced->mesh.triangle_count; triangle++) {
        if (!is_flipped(work, triangle)) {
            continue;
        }
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t point = reduced->mesh.indices[3 * triangle + i];
            if (!work->reverted[point] && !is_spike(work, point)) {
                mu_lane_point offsets[MU_MAX_BLOCKS];
                find_morph_offsets(work, point, offsets);
                reduced->vertices[point] = work->previous[point];
                pose_point(work, point, offsets);
                work->reverted[point] = undone = true;
            }
        }
    }
    return undone;
}

static void run_passes(muster_job *job, refiner *work, int pass_count) {
    mu_reduced_mesh *reduced = work->reduced;
    for (int pass = 0; pass < pass_count; pass++) {
        mu_parallel_for(job->tasks, reduced->mesh.point_count, POINTS_PER_TASK, solve_points, work);
        while (undo_flips(work)) {
        }
        match(job, work);
    }
}

bool mu_refine_vertices(muster_job *job, mu_arena *arena, const mu_level_setup *setup, int pass_count,
                        mu_reduced_mesh *reduced) {
    mu_arena scratch = mu_job_arena(job);
    uint32_t point_count = reduced->mesh.point_count;
    refiner work = {
        .setup = setup, .reduced = reduced, .kernel = MU_PICK_KERNEL(job->use_avx2, mu_match_kernels)};
    work.previous = MU_NEW(&scratch, mu_bind_vertex, point_count);
    work.reverted = MU_NEW(&scratch, bool, point_count);
    bool is_new = !reduced->quadrics;
    bool ok = !scratch.failed && (!is_new || start(arena, setup, reduced));
    if (ok && is_new) {
        match(job, &work);
    }
    if (ok) {
        run_passes(job, &work, pass_count);
    }
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
