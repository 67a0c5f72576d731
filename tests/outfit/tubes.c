#include "outfit/tubes.h"

#include "tools/support/file.h"

#include <string.h>

mu_primitive *test_first_primitive(const mu_model *model) {
    return model->meshes.items[model->levels[0].parts.items[0].mesh].primitives;
}

mu_model *test_body(muster_job *job, uint32_t rings) {
    static const char *names[] = {"wide", "bump"};
    mu_model *body = test_tube(job, rings, 12);
    mu_arena *arena = &body->arena;
    mu_mesh *mesh = body->meshes.items;
    mu_primitive *primitive = mesh->primitives;
    mesh->morph_count = 2;
    mesh->morph_names = names;
    mesh->morph_weights = MU_NEW(arena, float, 2);
    primitive->morphs = MU_NEW(arena, mu_morph, 2);
    mu_vec3 *wide = primitive->morphs[0].positions = MU_NEW(arena, mu_vec3, primitive->vertex_count);
    mu_vec3 *bump = primitive->morphs[1].positions = MU_NEW(arena, mu_vec3, primitive->vertex_count);
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        wide[i] = mu_scale(primitive->normals[i], TEST_WIDENING);
        bump[i] = mu_v3(primitive->positions[i].y < 0.5F ? 0.005F : 0, 0, 0);
    }
    test_add_node(body, "attachment.hand", 1, mu_v3(0, 1, 0));
    test_add_node(body, "attachment.back", 0, mu_v3(0, 0.5F, -0.2F));
    return body;
}

mu_model *test_sleeve(muster_job *job, float radius, float bottom, float top) {
    mu_model *sleeve = test_tube(job, 13, 12);
    mu_primitive *primitive = test_first_primitive(sleeve);
    sleeve->clips.count = 0;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        mu_vec3 *position = &primitive->positions[i];
        float height = bottom + position->y / 2 * (top - bottom);
        *position = mu_scale(*position, radius / TEST_BODY_RADIUS);
        position->y = height;
        float upper = mu_clamp((height - 0.9F) / 0.2F, 0, 1);
        uint16_t *joints = primitive->joints + i * primitive->influence_count;
        float *weights = primitive->weights + i * primitive->influence_count;
        weights[0] = MU_MAX(upper, 1 - upper);
        weights[1] = 1 - weights[0];
        joints[0] = upper > 0.5F;
        joints[1] = weights[1] > 0 && !joints[0];
    }
    return sleeve;
}

mu_model *test_unskinned_sleeve(muster_job *job, float radius, float bottom, float top) {
    mu_model *sleeve = test_sleeve(job, radius, bottom, top);
    mu_primitive *primitive = test_first_primitive(sleeve);
    primitive->influence_count = 0;
    primitive->joints = NULL;
    primitive->weights = NULL;
    sleeve->skins.count = 0;
    sleeve->levels[0].parts.items[0].skin = MU_NONE;
    return sleeve;
}

// The job forgets its inputs, since it would refuse to replace them.
void test_save(muster_job *job, mu_model *model, const char *path) {
    job->inputs.count = 0;
    assert_done(job, muster_model_save(job, model, path));
    muster_model_destroy(model);
}

void test_write_json(muster_job *job, const char *path, const char *text) {
    char *json = mu_arena_string(&job->arena, text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    job->inputs.count = 0;
    assert_done(job, mu_file_write(job, path, (mu_bytes){(const uint8_t *)json, strlen(json)}));
}

bool test_fit(muster_job *job, const char *members, test_fitting *fitting) {
    *fitting = (test_fitting){0};
    test_write_json(job, "wardrobe.json", mu_arena_format(&job->arena, "{'version': 1, %s}", members));
    bool done = mu_wardrobe_read(job, "wardrobe.json", &fitting->wardrobe) &&
                mu_fitted_wardrobe_load(job, &fitting->wardrobe, NULL, &fitting->fitted);
    mu_wardrobe_resolve_look(&fitting->wardrobe, NULL, 0, fitting->look);
    return done;
}

void test_fitting_clear(test_fitting *fitting) {
    mu_fitted_wardrobe_release(&fitting->fitted);
    mu_arena_clear(&fitting->wardrobe.arena);
}

void test_choose_look(muster_job *job, test_fitting *fitting, const char *const *items) {
    mu_item_placement placed[16];
    size_t count = 0;
    for (; items[count]; count++) {
        assert_done(job, mu_wardrobe_place_item(job, &fitting->wardrobe, items[count], placed, count,
                                                &placed[count]));
    }
    mu_wardrobe_resolve_look(&fitting->wardrobe, placed, count, fitting->look);
}
