#include "tools/measure/error_meter.h"

#include "base/assert.h"
#include "base/thread.h"
#include "tools/measure/probes.h"
#include "tools/measure/rig_map.h"

enum {
    MAX_WORKERS = 16 // each holds every level in one pose, so this bounds the memory
};

typedef struct worker_meshes {
    mu_posed_mesh meshes[1 + MU_MAX_MEASURED_LEVELS]; // the source, then the candidates
} worker_meshes;

struct mu_error_meter {
    mu_rig_map maps[MU_MAX_MEASURED_LEVELS];
    mu_probes on_source[MU_MAX_MEASURED_LEVELS];
    mu_probes on_level[MU_MAX_MEASURED_LEVELS];
    uint32_t candidate_count;
    worker_meshes workers[MAX_WORKERS];
    uint32_t worker_count;
};

typedef struct frame_queue {
    mu_error_meter *meter;
    mu_frame_errors *frames;
    uint32_t count;
    mu_atomic next;
} frame_queue;

static bool init_mesh(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                      mu_posed_mesh *mesh) {
    return mu_posed_mesh_init(job, arena, model, level, MU_WITH_BVH, mesh) &&
           (mesh->surface.triangle_count > 0 ||
            MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to measure; export it with its mesh",
                        model->path));
}

static bool init_candidate(muster_job *job, mu_arena *arena, const mu_model *source,
                           const mu_candidate *candidate, mu_posed_mesh *mesh, mu_rig_map *map) {
    return init_mesh(job, arena, candidate->model, candidate->level, mesh) &&
           mu_rig_map_init(job, arena, source, candidate->level, mesh, map);
}

// The first worker's meshes are copied for the others.
static bool add_workers(muster_job *job, mu_arena *arena, mu_error_meter *meter) {
    meter->worker_count = MU_MIN(mu_tasks_worker_count(job->tasks), MAX_WORKERS);
    for (uint32_t i = 0; i <= meter->candidate_count; i++) {
        const mu_posed_mesh *copies =
            mu_posed_mesh_copies(arena, &meter->workers[0].meshes[i], MU_WITH_BVH, meter->worker_count - 1);
        for (uint32_t worker = 1; copies && worker < meter->worker_count; worker++) {
            meter->workers[worker].meshes[i] = copies[worker - 1];
        }
    }
    return mu_job_check(job, arena);
}

mu_error_meter *mu_error_meter_create(muster_job *job, mu_arena *arena, const mu_model *source,
                                      const mu_candidate *candidates, uint32_t candidate_count) {
    MU_ASSERT(candidate_count <= MU_MAX_MEASURED_LEVELS);
    mu_error_meter *meter = MU_NEW(arena, mu_error_meter, 1);
    if (!mu_job_check(job, arena)) {
        return NULL;
    }
    meter->candidate_count = candidate_count;
    mu_posed_mesh *original = meter->workers[0].meshes;
    bool ok = init_mesh(job, arena, source, &source->levels[0], original);
    for (uint32_t i = 0; ok && i < candidate_count; i++) {
        mu_posed_mesh *level = original + 1 + i;
        ok = init_candidate(job, arena, source, &candidates[i], level, &meter->maps[i]);
        if (ok && !(mu_probes_init(arena, original, candidates[i].counted, level, &meter->on_source[i]) &&
                    mu_probes_init(arena, level, NULL, original, &meter->on_level[i]))) {
            ok = mu_fail_memory(&job->error);
        }
    }
    return ok && add_workers(job, arena, meter) ? meter : NULL;
}

static void measure_frame(const mu_error_meter *meter, worker_meshes *worker, mu_frame_errors *frame,
                          uint32_t subset) {
    mu_posed_mesh *source = worker->meshes;
    mu_posed_mesh_sample(source, frame->moment);
    for (uint32_t i = 0; i < meter->candidate_count; i++) {
        if (!(frame->candidates >> i & 1)) {
            continue;
        }
        mu_posed_mesh *level = source + 1 + i;
        mu_rig_map_pose(&meter->maps[i], frame->moment, &source->pose, level);
        float largest = frame->largest[i];
        if (frame->with_mean) {
            double forward = mu_probes_mean_square(&meter->on_source[i], subset, source, level, &largest);
            double backward = mu_probes_mean_square(&meter->on_level[i], subset, level, source, &largest);
            frame->mean_square[i] = (float)((forward + backward) / 2);
        }
        largest = mu_probes_largest(&meter->on_source[i], source, level, largest);
        frame->largest[i] = mu_probes_largest(&meter->on_level[i], level, source, largest);
    }
}

static void run_worker(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)end;
    (void)worker;
    frame_queue *work = context;
    for (uint32_t i = mu_atomic_add(&work->next, 1); i < work->count; i = mu_atomic_add(&work->next, 1)) {
        if (work->frames[i].candidates) {
            measure_frame(work->meter, &work->meter->workers[begin], &work->frames[i], i % MU_PROBE_SUBSETS);
        }
    }
}

void mu_error_meter_run(muster_job *job, mu_error_meter *meter, mu_frame_errors *frames, uint32_t count) {
    frame_queue work = {.meter = meter, .frames = frames, .count = count};
    mu_parallel_for(job->tasks, meter->worker_count, 1, run_worker, &work);
}

static float *vertex_distances(mu_arena *arena, const mu_posed_mesh *from, const bool *counted,
                               const mu_posed_mesh *to) {
    float *distances = MU_NEW(arena, float, from->surface.vertex_count);
    uint32_t hint = MU_NO_TRIANGLE;
    for (size_t corner = 0; distances && corner < 3 * (size_t)from->surface.triangle_count; corner++) {
        uint32_t vertex = from->surface.indices[corner];
        if (distances[vertex] == 0 && (!counted || counted[corner / 3])) {
            distances[vertex] = mu_bvh_distance(&to->bvh, from->positions[vertex], 0, &hint);
        }
    }
    return distances;
}

bool mu_measure_vertices(muster_job *job, mu_arena *arena, const mu_model *source,
                         const mu_candidate *candidate, mu_moment moment, mu_vertex_errors *errors) {
    mu_arena scratch = mu_job_arena(job);
    mu_posed_mesh original;
    mu_posed_mesh level;
    mu_rig_map map;
    bool ok = init_mesh(job, &scratch, source, &source->levels[0], &original) &&
              init_candidate(job, &scratch, source, candidate, &level, &map);
    if (ok) {
        mu_posed_mesh_sample(&original, moment);
        mu_rig_map_pose(&map, moment, &original.pose, &level);
        errors->source = vertex_distances(arena, &original, candidate->counted, &level);
        errors->level = vertex_distances(arena, &level, NULL, &original);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, arena);
}
