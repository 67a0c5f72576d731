#include "simplify/simplified.h"

#include "tools/model/weights.h"

static void check_primitive(const mu_primitive *primitive, uint32_t influences) {
    for (uint32_t i = 0; i < primitive->index_count; i++) {
        assert_true(primitive->indices[i] < primitive->vertex_count);
    }
    assert_true(primitive->influence_count <= influences);
    for (size_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        assert_at_most(mu_length(primitive->positions[vertex]), 1e4);
        if (primitive->normals) {
            assert_near(mu_length(primitive->normals[vertex]), 1, 1e-4);
        }
        float sum = 0;
        for (size_t slot = 0; slot < primitive->influence_count; slot++) {
            const float *weight = &primitive->weights[vertex * primitive->influence_count + slot];
            assert_true(*weight == 0 || *weight >= MU_SMALLEST_WEIGHT);
            assert_true(slot == 0 || weight[0] <= weight[-1]);
            sum += *weight;
        }
        assert_near(sum, primitive->influence_count > 0, 1e-5);
    }
}

static void add_level(mu_model *model, const mu_mesh *meshes, mu_simplify_request request) {
    mu_level *level = &model->levels[model->level_count++];
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        mu_part part = model->levels[0].parts.items[i];
        part.mesh = (int32_t)model->meshes.count;
        assert_true(MU_LIST_PUSH(&model->arena, &model->meshes, meshes[i]));
        assert_true(MU_LIST_PUSH(&model->arena, &level->parts, part));
        for (uint32_t j = 0; j < meshes[i].primitive_count; j++) {
            check_primitive(&meshes[i].primitives[j], request.influences);
        }
    }
    assert_in_range(mu_level_triangle_count(model, level), 1, request.triangle_count);
}

void add_levels(muster_job *job, mu_model *model, mu_simplify_request request) {
    const mu_moment training[] = {{MU_NONE, 0}, {0, 1}, {0, 0.5F}, {0, 0.25F}, {0, 0.75F}, {0, 0.9F}};
    mu_simplifier *simplifier =
        mu_simplifier_create(job, model, &model->levels[0], training, MU_COUNT(training));
    assert_done(job, simplifier);
    mu_simplified result;
    assert_done(job, mu_simplify(job, simplifier, &request, &model->arena, &result));
    mu_simplifier_destroy(simplifier);
    add_level(model, result.fitted, request);
    add_level(model, result.cut, request);
}

mu_posed_mesh pose_level(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment) {
    mu_posed_mesh posed;
    assert_done(job, mu_posed_mesh_init(job, &job->arena, model, &model->levels[level], 0, &posed));
    mu_posed_mesh_sample(&posed, moment);
    return posed;
}

static float distance_to_triangle(mu_vec3 point, const mu_vec3 *positions, const uint32_t *corners) {
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, positions));
    float nearest = INFINITY;
    bool above = true;
    for (int i = 0; i < 3; i++) {
        mu_vec3 edge = mu_sub(positions[corners[(i + 1) % 3]], positions[corners[i]]);
        mu_vec3 offset = mu_sub(point, positions[corners[i]]);
        float along = mu_clamp(mu_dot(offset, edge) / (mu_dot(edge, edge) + 1e-30F), 0, 1);
        nearest = fminf(nearest, mu_distance(offset, mu_scale(edge, along)));
        above &= mu_dot(mu_cross(edge, offset), normal) > 0;
    }
    return above ? fabsf(mu_dot(mu_sub(point, positions[corners[0]]), normal)) : nearest;
}

static float distance_to_level(mu_vec3 point, const mu_posed_mesh *level) {
    float nearest = INFINITY;
    for (size_t i = 0; i < level->surface.triangle_count; i++) {
        nearest =
            fminf(nearest, distance_to_triangle(point, level->positions, level->surface.indices + 3 * i));
    }
    return nearest;
}

static float one_way(const mu_posed_mesh *from, const mu_posed_mesh *to) {
    float worst = 0;
    for (size_t i = 0; i < from->surface.vertex_count; i++) {
        worst = fmaxf(worst, distance_to_level(from->positions[i], to));
    }
    for (size_t i = 0; i < from->surface.triangle_count; i++) {
        mu_vec3 centre = mu_corners_centre(from->surface.indices + 3 * i, from->positions);
        worst = fmaxf(worst, distance_to_level(centre, to));
    }
    return worst;
}

float worst_distance(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment) {
    mu_posed_mesh source = pose_level(job, model, 0, moment);
    mu_posed_mesh simplified = pose_level(job, model, level, moment);
    return fmaxf(one_way(&source, &simplified), one_way(&simplified, &source));
}
