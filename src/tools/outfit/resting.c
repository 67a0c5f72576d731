#include "tools/outfit/resting.h"

bool mu_resting_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                     mu_resting *resting) {
    mu_pose pose;
    if (!mu_surface_init(job, arena, model, level, &resting->surface)) {
        return false;
    }
    resting->palette = MU_NEW(arena, mu_matrix, resting->surface.bone_count);
    resting->positions = MU_NEW(arena, mu_vec3, resting->surface.vertex_count);
    (void)mu_pose_init(&pose, arena, model);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    mu_surface_pose(&resting->surface, &pose, resting->palette, resting->positions, NULL);
    return true;
}

bool mu_resting_index(muster_job *job, mu_arena *arena, const mu_resting *resting, mu_posed_bvh *tree) {
    const mu_surface *surface = &resting->surface;
    const mu_bvh *built =
        mu_bvh_build(job, arena, resting->positions, surface->indices, surface->triangle_count);
    if (!built || !mu_posed_bvh_init(tree, arena, built)) {
        return mu_fail_memory(&job->error);
    }
    mu_bvh_refit(tree, resting->positions);
    return true;
}
