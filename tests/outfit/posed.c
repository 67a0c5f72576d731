#include "outfit/posed.h"

test_posed test_pose_level(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment) {
    mu_posed_mesh mesh;
    assert_done(job, mu_posed_mesh_init(job, &job->arena, model, &model->levels[level], 0, &mesh));
    mu_posed_mesh_sample(&mesh, moment);
    return (test_posed){mesh.positions, mesh.surface.vertex_count};
}

test_posed test_pose_look(muster_job *job, const test_fitting *fitting, uint32_t level, mu_moment moment) {
    mu_model *dressed = mu_wardrobe_dress(job, &fitting->fitted, fitting->look);
    assert_done(job, dressed);
    test_posed result = test_pose_level(job, dressed, level, moment);
    muster_model_destroy(dressed);
    return result;
}

float test_distance_to(test_posed mesh, mu_vec3 point) {
    float least = INFINITY;
    for (uint32_t i = 0; i < mesh.count; i++) {
        least = fminf(least, mu_distance(mesh.positions[i], point));
    }
    return least;
}

size_t test_count_ring(test_posed mesh, float radius, float bottom, float top) {
    size_t count = 0;
    for (uint32_t i = 0; i < mesh.count; i++) {
        mu_vec3 p = mesh.positions[i];
        count += fabsf(hypotf(p.x, p.z) - radius) < 0.009F && p.y > bottom && p.y < top;
    }
    return count;
}
