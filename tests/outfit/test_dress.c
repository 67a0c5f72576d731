// The merge: skeletons, levels and morphs.
#include "outfit/posed.h"
#include "outfit/ray_check.h"
#include "outfit/tubes.h"

#include "muster/lod.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/outfit/fitting.h"
#include "tools/outfit/preflight.h"
#include "tools/rig/find_bone.h"

#include <string.h>

#define WEARING(...) ((const char *const[]){__VA_ARGS__, NULL})

// Where the clip "bend" takes a point of the upper bone.
static mu_vec3 bend(mu_vec3 point) {
    return mu_v3(1 - point.y, 1 + point.x, point.z);
}

// The joints are swapped, and the mesh is stored 5 m away, which only the inverse binds undo.
static void disguise(mu_model *sleeve) {
    mu_skin *skin = sleeve->skins.items;
    mu_primitive *primitive = test_first_primitive(sleeve);
    mu_matrix binds[2] = {skin->inverse_binds[1], skin->inverse_binds[0]};
    for (int i = 0; i < 2; i++) {
        skin->joints[i] = 1 - i;
        skin->inverse_binds[i] = binds[i];
        skin->inverse_binds[i].m[0][3] -= 5;
    }
    for (size_t i = 0; i < (size_t)primitive->vertex_count * primitive->influence_count; i++) {
        primitive->joints[i] = primitive->weights[i] > 0 && !primitive->joints[i];
        primitive->positions[i / primitive->influence_count].x += i % primitive->influence_count == 0 ? 5 : 0;
    }
    sleeve->nodes.items[1].name = "rig:upper";
}

static void other_binds_joint_orders_and_extra_bones_stay_in_place(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_sleeve(job, 0.12F, 1.2F, 1.4F), "plain.glb");
    mu_model *disguised = test_sleeve(job, 0.13F, 1.5F, 1.7F);
    disguise(disguised);
    test_save(job, disguised, "disguised.glb");
    mu_model *tassel = test_sleeve(job, 0.14F, 1.8F, 1.9F);
    tassel->skins.items[0].joints[1] = test_add_node(tassel, "tassel", 1, mu_v3(0, 0.5F, 0));
    tassel->skins.items[0].inverse_binds[1].m[1][3] = -1.5F;
    test_save(job, tassel, "tassel.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'parts': {'a': {'file': 'plain.glb'}, "
                              "'b': {'file': 'disguised.glb'}, 'c': {'file': 'tassel.glb'}}",
                              &fitting));
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    assert_int_equal(dressed->meshes.count, 1);
    assert_int_equal(dressed->meshes.items[0].primitive_count, 1);
    test_save(job, dressed, "dressed.glb");
    dressed = muster_model_load(job, "dressed.glb", NULL);
    assert_int_equal(dressed->skins.count, 1);
    assert_int_equal(dressed->nodes.items[mu_match_node(dressed, "tassel")].parent, 1);
    test_posed bent = test_pose_level(job, dressed, 0, TEST_BENT);
    const mu_vec3 at_rest[] = {{0.12F, 1.2F, 0}, {0.13F, 1.7F, 0}, {0.14F, 1.9F, 0}};
    for (size_t i = 0; i < MU_COUNT(at_rest); i++) {
        assert_at_most(test_distance_to(bent, bend(at_rest[i])), 1e-5);
    }
    muster_model_destroy(dressed);
    test_fitting_clear(&fitting);
}

static void assert_sound(muster_job *job, const test_fitting *fitting, uint32_t level) {
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_worn(&fitting->wardrobe, fitting->look, worn);
    test_ray_counts counts = {0};
    test_cast_rays(job, &fitting->fitted, worn, level, MU_REST, 90, &counts);
    test_cast_rays(job, &fitting->fitted, worn, level, TEST_BENT, 90, &counts);
    assert_true(counts.seen > 3000);
    assert_int_equal(counts.insides, 0);
    assert_int_equal(counts.gaps, 0);
}

static void check_hidden_at_every_level(muster_job *job, const char *members) {
    test_fitting fitting;
    assert_done(job, test_fit(job, members, &fitting));
    assert_int_equal(fitting.fitted.model->level_count, 3);
    for (uint32_t level = 0; level < 3; level++) {
        assert_true(mu_wardrobe_count_hidden(&fitting.fitted, fitting.look, level) > 0);
        assert_sound(job, &fitting, level);
        assert_at_most(
            test_distance_to(test_pose_look(job, &fitting, level, TEST_BENT), bend(mu_v3(0.115F, 1.7F, 0))),
            0.06);
    }
    test_posed rest = test_pose_look(job, &fitting, 0, MU_REST);
    assert_int_equal(test_count_ring(rest, TEST_BODY_RADIUS, 0.55F, 1.45F), 0);
    assert_true(test_count_ring(rest, TEST_BODY_RADIUS, 0.31F, 0.5F) > 0);
    test_fitting_clear(&fitting);
}

static void skin_under_a_wrapped_garment_goes_at_every_level(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 41), "body.glb");
    test_save(job, test_unskinned_sleeve(job, 0.115F, 0.3F, 1.7F), "sleeve.glb");
    check_hidden_at_every_level(
        job, "'body': 'body.glb', 'levels': ['0.6:4', '0.35:2'], 'parts': {'a': {'file': 'sleeve.glb'}}");
}

static void parts_get_levels_that_match_the_bodys(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 41);
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){(const char *const[]){"0.7:4", "0.5:2"}, 2};
    muster_chain *chain = muster_chain_build(job, body, &options);
    assert_done(job, chain && muster_model_save(job, muster_chain_model(chain), "levels.glb"));
    muster_chain_destroy(chain);
    muster_model_destroy(body);
    test_save(job, test_sleeve(job, 0.115F, 0.3F, 1.7F), "sleeve.glb");
    check_hidden_at_every_level(job, "'body': 'levels.glb', 'parts': {'a': {'file': 'sleeve.glb'}}");
}

// A top and a bottom that meet along one ring, around a body that they replace.
static void a_border_that_parts_share_stays_closed(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_sleeve(job, 0.15F, 0, 1), "bottom.glb");
    test_save(job, test_sleeve(job, 0.15F, 1, 2), "top.glb");
    test_fitting fitting;
    assert_done(job,
                test_fit(job,
                         "'body': 'body.glb', 'levels': ['0.25:2'], 'parts': {'a': {'file': 'bottom.glb',"
                         "'hide': 'all'}, 'b': {'file': 'top.glb'}}",
                         &fitting));
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    const mu_primitive *coarse = dressed->meshes.items[1].primitives;
    test_posed bent = test_pose_level(job, dressed, 1, TEST_BENT);
    size_t open_edges = 0;
    for (uint32_t i = 0; i < coarse->index_count; i++) {
        uint32_t from = coarse->indices[i];
        uint32_t to = coarse->indices[i - i % 3 + (i + 1) % 3];
        bool closed = fabsf(coarse->positions[from].y - 1) > 0.5F;
        for (uint32_t j = 0; !closed && j < coarse->index_count; j++) {
            closed = mu_distance(bent.positions[coarse->indices[j]], bent.positions[to]) < 1e-6F &&
                     mu_distance(bent.positions[coarse->indices[j - j % 3 + (j + 1) % 3]],
                                 bent.positions[from]) < 1e-6F;
        }
        open_edges += !closed;
    }
    assert_in_range(coarse->index_count / 3, 20, 12 * 12 * 2);
    assert_int_equal(open_edges, 0);
    muster_model_destroy(dressed);
    test_fitting_clear(&fitting);
}

// As a flat-shaded mesh is exported: no two triangles share a vertex.
static mu_model *facet(mu_model *model) {
    mu_primitive *primitive = test_first_primitive(model);
    uint32_t count = primitive->index_count;
    *primitive = mu_primitive_select(&model->arena, primitive, 0, primitive->indices, count);
    primitive->index_count = count;
    primitive->indices = mu_sets_create(&model->arena, count);
    return model;
}

static float area_of_part(const mu_fitted_wardrobe *fitted, uint32_t level, uint32_t part, size_t *count) {
    const mu_merged_level *merged = &fitted->levels[level];
    float area = 0;
    *count = 0;
    for (size_t i = 0; i < merged->triangle_count; i++) {
        if (fitted->part_meshes.items[merged->part_meshes[i]].part == part) {
            area +=
                mu_length(mu_corners_normal(merged->primitive.indices + 3 * i, merged->primitive.positions));
            ++*count;
        }
    }
    return area;
}

static void parts_that_copy_the_body_and_each_other_stay_whole(void **state) {
    muster_job *job = *state;
    test_save(job, facet(test_sleeve(job, 0.1F, 0, 2)), "copy.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'copy.glb', 'levels': ['0.4:2'], 'parts': {'a': {'file': 'copy.glb'},"
                              "'b': {'file': 'copy.glb'}, 'c': {'file': 'copy.glb'}}, 'parameters': {'skin':"
                              "{'type': 'option', 'parts': ['a', 'b', 'c']}}",
                              &fitting));
    for (uint32_t part = 0; part < 4; part++) {
        size_t fine_count;
        size_t coarse_count;
        float fine = area_of_part(&fitting.fitted, 0, part, &fine_count);
        float coarse = area_of_part(&fitting.fitted, 1, part, &coarse_count);
        assert_at_most(fabsf(coarse / fine - 1), 0.1);
        assert_in_range(coarse_count, fine_count / 4, fine_count / 2);
    }
    test_fitting_clear(&fitting);
}

static void a_part_hides_another_and_a_float_shapes_them_all(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 21), "body.glb");
    test_save(job, test_sleeve(job, 0.12F, 1.2F, 1.8F), "hair.glb");
    test_save(job, test_unskinned_sleeve(job, 0.16F, 1.5F, 1.9F), "hood.glb");
    test_fitting fitting;
    assert_done(
        job,
        test_fit(
            job,
            "'body': 'body.glb', 'containers': {'worn': 2},"
            "'parts': {'hair': {'file': 'hair.glb'}, 'hood': {'file': 'hood.glb', 'hide': {'of': 'hair'}}},"
            "'parameters': {'hood': {'type': 'bool', 'parts': 'hood'}, 'girth': {'type': 'float', 'morph': "
            "'wide'}},"
            "'items': {'hood': {'parameters': {'set': {'hood': true}}}, 'feast': {'parameters': {'set': "
            "{'girth': 1}}}}",
            &fitting));
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), 0.12F, 1, 2), 13 * 13);
    test_choose_look(job, &fitting, WEARING("hood"));
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), 0.12F, 1, 2), 0);
    test_choose_look(job, &fitting, WEARING("feast"));
    test_posed wide = test_pose_look(job, &fitting, 0, MU_REST);
    assert_int_equal(test_count_ring(wide, 0.12F + TEST_WIDENING, 1, 2), 13 * 13);
    assert_int_equal(test_count_ring(wide, TEST_BODY_RADIUS + TEST_WIDENING, -1, 0.95F), 10 * 13);
    test_choose_look(job, &fitting, WEARING("feast", "hood"));
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), 0.16F + TEST_WIDENING, 1, 2),
                     13 * 13);
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    assert_int_equal(dressed->meshes.items[0].morph_count, 1);
    assert_string_equal(dressed->meshes.items[0].morph_names[0], "bump");
    muster_model_destroy(dressed);
    test_fitting_clear(&fitting);
}

static void clips_still_move_the_morphs(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 5);
    mu_channel channel = {body->levels[0].parts.items[0].node,
                          MU_MORPH_WEIGHTS,
                          MU_LINEAR,
                          2,
                          2,
                          (float[]){0, 1},
                          (float[]){0, 0, 1, 1},
                          NULL};
    assert_true(MU_LIST_PUSH(&body->arena, &body->clips, (mu_clip){"swell", 0, 1, &channel, 1, NULL}));
    test_save(job, body, "body.glb");
    test_fitting fitting;
    assert_done(
        job, test_fit(job, "'body': 'body.glb', 'parameters': {'girth': {'type': 'float', 'morph': 'wide'}}",
                      &fitting));
    assert_at_most(
        test_distance_to(test_pose_look(job, &fitting, 0, (mu_moment){1, 0.5F}), mu_v3(0.1025F, 0, 0)), 1e-6);
    test_fitting_clear(&fitting);
}

static void a_wrapped_part_follows_a_morph_that_has_no_name(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 5);
    body->meshes.items[0].morph_names = (const char *[]){"", ""};
    mu_channel channel = {.node = body->levels[0].parts.items[0].node,
                          .target = MU_MORPH_WEIGHTS,
                          .interpolation = MU_LINEAR,
                          .width = 2,
                          .key_count = 2,
                          .times = (float[]){0, 1},
                          .values = (float[]){0, 0, 1, 0}};
    assert_true(MU_LIST_PUSH(&body->arena, &body->clips, (mu_clip){"swell", 0, 1, &channel, 1, NULL}));
    mu_moment swollen = {(int32_t)body->clips.count - 1, 1};
    test_save(job, body, "body.glb");
    mu_model *hood = test_unskinned_sleeve(job, 0.16F, 1.5F, 1.9F);
    hood->meshes.items[0].name = "hood";
    test_save(job, hood, "hood.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'hood.glb'}}", &fitting));
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, swollen), 0.16F + TEST_WIDENING, 1, 2),
                     13 * 13);
    assert_int_equal(fitting.fitted.morphs.names.count, 2);
    test_fitting_clear(&fitting);
}

static void a_part_made_over_a_morphed_body_is_not_morphed_twice(void **state) {
    muster_job *job = *state;
    mu_model *body = test_body(job, 21);
    body->meshes.items[0].morph_weights[0] = 1;
    test_save(job, body, "body.glb");
    test_save(job, test_sleeve(job, 0.16F, 1.2F, 1.8F), "coat.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'parts': {'coat': {'file': 'coat.glb'}},"
                              "'parameters': {'girth': {'type': 'float', 'morph': 'wide', 'default': 1}}",
                              &fitting));
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), 0.16F, 1, 2), 13 * 13);
    fitting.look[0].numbers[0] = 0;
    assert_int_equal(test_count_ring(test_pose_look(job, &fitting, 0, MU_REST), 0.16F - TEST_WIDENING, 1, 2),
                     13 * 13);
    test_fitting_clear(&fitting);
}

static void a_part_whose_bones_have_no_names_is_explained(void **state) {
    muster_job *job = *state;
    test_save(job, test_body(job, 5), "body.glb");
    mu_model *coat = test_sleeve(job, 0.16F, 1.2F, 1.8F);
    for (size_t i = 0; i < coat->nodes.count; i++) {
        coat->nodes.items[i].name = "";
    }
    test_save(job, coat, "coat.glb");
    test_fitting fitting;
    assert_false(test_fit(job, "'body': 'body.glb', 'parts': {'coat': {'file': 'coat.glb'}}", &fitting));
    assert_contains(job->error.message, "coat.glb: its bones have no names");
    test_fitting_clear(&fitting);
}

static void mistakes_that_only_the_models_reveal_name_their_line(void **state) {
    static const char *const cases[][2] = {
        {"'parts': {'a': {'file': 'sleeve.glb', 'replace': 'uper'}}",
         "wardrobe.json:2: 'body' has no mesh or bone 'uper'; did you mean 'upper'?"},
        {"'parts': {'a': {'file': 'sleeve.glb', 'hide': {'bones': 'lowr'}}}", "did you mean 'lower'?"},
        {"'parts': {'a': {'file': 'absent.glb'}}", "wardrobe.json:2: "},
        {"'parts': {'a': {'file': 'sleeve.glb', 'meshes': 'x'}}", "has no mesh 'x'"},
        {"'parts': {'a': {'file': 'alien.glb'}}", "none of its bones"},
        {"'parameters': {'a': {'type': 'float', 'morph': 'wid'}}",
         "wardrobe.json:2: no morph is named 'wid'; did you mean 'wide'?"},
        {"'levels': ['half']", "wardrobe.json:2: "},
    };
    muster_job *job = *state;
    test_save(job, test_body(job, 5), "body.glb");
    test_save(job, test_sleeve(job, 0.12F, 0, 1), "sleeve.glb");
    mu_model *alien = test_sleeve(job, 0.12F, 0, 1);
    alien->nodes.items[0].name = "tentacle";
    alien->nodes.items[1].name = "tip";
    test_save(job, alien, "alien.glb");
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        test_fitting fitting;
        assert_false(
            test_fit(job, mu_arena_format(&job->arena, "'body': 'body.glb',\n%s", cases[i][0]), &fitting));
        assert_contains(job->error.message, cases[i][1]);
        test_fitting_clear(&fitting);
    }
}

static bool fit_models(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models,
                       mu_fitted_wardrobe *fitted) {
    *fitted = (mu_fitted_wardrobe){.wardrobe = wardrobe, .sources.arena = mu_job_arena(job)};
    fitted->part_models = models;
    return mu_preflight_names(job, wardrobe, models) && mu_fitted_wardrobe_fit(job, fitted);
}

static bool fit_and_wear(muster_job *job, void *context) {
    mu_wardrobe wardrobe;
    mu_fitted_wardrobe fitted = {0};
    mu_region region;
    bool done = mu_wardrobe_init(job, "body", &wardrobe) && mu_wardrobe_add_part(job, &wardrobe, "sleeve") &&
                mu_region_from_text(job, "overlap", "test", &region);
    region.capped = true;
    done = done &&
           (MU_LIST_PUSH(&wardrobe.arena, &wardrobe.parts.items[1].removes, region) ||
            mu_fail_memory(&job->error)) &&
           fit_models(job, &wardrobe, context, &fitted);
    mu_model *dressed = done ? mu_wardrobe_dress(job, &fitted, NULL) : NULL;
    muster_model_destroy(dressed);
    mu_fitted_wardrobe_release(&fitted);
    mu_arena_clear(&wardrobe.arena);
    return dressed != NULL;
}

static void any_allocation_may_fail(void **state) {
    muster_job *job = *state;
    mu_model *models[] = {test_body(job, 4), test_tube(job, 2, 4)};
    mu_primitive *sleeve = test_first_primitive(models[1]);
    for (uint32_t i = 0; i < sleeve->vertex_count; i++) {
        sleeve->positions[i].y /= 3;
    }
    mu_material red = mu_material_default();
    red.base_colour[1] = 0;
    assert_true(MU_LIST_PUSH(&models[1]->arena, &models[1]->materials, red));
    sleeve->material = 0;
    test_every_allocation_failing(fit_and_wear, models);
    muster_model_destroy(models[0]);
    muster_model_destroy(models[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(other_binds_joint_orders_and_extra_bones_stay_in_place),
        TEST_WITH_JOB(skin_under_a_wrapped_garment_goes_at_every_level),
        TEST_WITH_JOB(parts_get_levels_that_match_the_bodys),
        TEST_WITH_JOB(a_border_that_parts_share_stays_closed),
        TEST_WITH_JOB(parts_that_copy_the_body_and_each_other_stay_whole),
        TEST_WITH_JOB(a_part_hides_another_and_a_float_shapes_them_all),
        TEST_WITH_JOB(clips_still_move_the_morphs),
        TEST_WITH_JOB(a_wrapped_part_follows_a_morph_that_has_no_name),
        TEST_WITH_JOB(a_part_made_over_a_morphed_body_is_not_morphed_twice),
        TEST_WITH_JOB(a_part_whose_bones_have_no_names_is_explained),
        TEST_WITH_JOB(mistakes_that_only_the_models_reveal_name_their_line),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
