#include "tools/outfit/posed_level.h"

// Poses a model whose one mesh is the merged level as it is now. The mesh has morph weights of its own.
static bool init_mesh(muster_job *job, mu_arena *arena, mu_posed_level *posed) {
    const mu_fitted_wardrobe *fitted = posed->fitted;
    mu_mesh mesh = {.name = "", .primitive_count = 1, .morph_count = (uint32_t)fitted->morphs.names.count};
    mesh.primitives = MU_COPY(arena, mu_primitive, &posed->merged->primitive, 1);
    mesh.morph_weights = MU_COPY(arena, float, fitted->morphs.weights, mesh.morph_count);
    mu_model model = *fitted->model;
    model.meshes.items = MU_COPY(arena, mu_mesh, &mesh, 1);
    model.skins.items = MU_COPY(arena, mu_skin, &fitted->skin, 1);
    model.meshes.count = model.skins.count = 1;
    const mu_model *kept = MU_COPY(arena, mu_model, &model, 1);
    mu_part part = {.node = fitted->node, .morph_weights = mesh.morph_weights};
    mu_level level = {.parts = {&part, 1, 1}};
    return mu_job_check(job, arena) && mu_posed_mesh_init(job, arena, kept, &level, 0, &posed->mesh);
}

static float measure_body(const mu_posed_level *posed) {
    const mu_surface *surface = &posed->mesh.surface;
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        if (mu_posed_level_part(posed, corner / 3) == MU_BODY) {
            bounds = mu_bounds_include(bounds, posed->rest[surface->indices[corner]]);
        }
    }
    return mu_bounds_size(bounds);
}

bool mu_posed_level_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                         mu_posed_level *posed) {
    *posed = (mu_posed_level){.fitted = fitted, .merged = &fitted->levels[level], .at_rest = true};
    if (!init_mesh(job, arena, posed)) {
        return false;
    }
    posed->rest = MU_COPY(arena, mu_vec3, posed->mesh.positions, posed->mesh.surface.vertex_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    posed->body_size = measure_body(posed);
    return true;
}

void mu_posed_level_sample(mu_posed_level *posed, mu_test_pose pose) {
    const mu_outfit_morphs *morphs = &posed->fitted->morphs;
    float *weights = posed->mesh.pose.model->meshes.items[0].morph_weights;
    for (int32_t i = 0; i < (int32_t)morphs->names.count; i++) {
        weights[i] = i == pose.morph ? pose.weight : morphs->weights[i];
    }
    mu_posed_mesh_sample(&posed->mesh, pose.moment);
    posed->at_rest = pose.moment.clip == MU_NONE && pose.morph == MU_NONE;
}
