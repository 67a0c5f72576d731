// What each tool of the public API gives, against the known shapes of inputs.h.
#include "inputs.h"
#include "support/testing.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The number at a path of keys and indices, such as "levels/0/triangles".
static double figure(const muster_result *result, const char *path) {
    json_t *root = json_loads(muster_result_json(result), 0, NULL);
    const json_t *value = root;
    while (*path) {
        size_t length = strcspn(path, "/");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '/');
    }
    assert_true(json_is_number(value));
    double number = json_number_value(value);
    json_decref(root);
    return number;
}

// `paths` end with NULL.
static void check_paths(const muster_result *result, const char *const *paths) {
    size_t count = 0;
    for (; paths[count]; count++) {
        assert_non_null(muster_result_file(result, count));
        assert_string_equal(muster_result_file(result, count)->path, paths[count]);
    }
    assert_null(muster_result_file(result, count));
}

#define assert_paths(result, ...) check_paths(result, (const char *const[]){__VA_ARGS__, NULL})

static muster_result *inspect_first_file(muster_job *job, const muster_result *result) {
    const muster_file *file = muster_result_file(result, 0);
    muster_model *model = muster_model_load_memory(job, "in_memory.glb", file->data, file->size, NULL);
    muster_result *inspected = model ? muster_inspect_model(job, model) : NULL;
    assert_done(job, inspected);
    muster_model_destroy(model);
    return inspected;
}

static void a_result_outlives_its_job_and_is_written_only_when_saved(void **state) {
    remove("copy/a.glb");
    muster_job *other = muster_job_create(NULL, NULL);
    muster_model *body = load(other, BODY);
    muster_result *result = muster_export_model(other, body, "copy/a.glb");
    muster_model_destroy(body);
    muster_job_destroy(other);
    assert_paths(result, "copy/a.glb");
    assert_false(exists("copy/a.glb"));
    assert_done(*state, muster_result_save(*state, result));
    muster_model_destroy(load(*state, "copy/a.glb"));
    muster_result_destroy(result);
}

static void a_model_and_its_bake_are_inspected(void **state) {
    muster_model *body = load(*state, BODY);
    muster_result *results[] = {muster_inspect_model(*state, body), muster_inspect_asset(*state, BODY_ASSET)};
    assert_near(figure(results[0], "size_m/1"), 2, 1e-6);
    for (int i = 0; i < 2; i++) {
        assert_near(figure(results[i], "levels/0/triangles"), BODY_TRIANGLES, 0);
        assert_near(figure(results[i], "clips/0/duration"), 1, 1e-6);
        assert_null(muster_result_file(results[i], 0));
        muster_result_destroy(results[i]);
    }
    muster_model_destroy(body);
}

static double leftmost_vertex(const muster_file *obj) {
    char *text = memcpy(calloc(obj->size + 1, 1), obj->data, obj->size);
    double least = INFINITY;
    for (const char *line = strstr(text, "\nv "); line; line = strstr(line + 1, "\nv ")) {
        least = fmin(least, strtod(line + strlen("\nv "), NULL));
    }
    free(text);
    return least;
}

static void a_model_and_its_bake_are_posed(void **state) {
    muster_model *body = load(*state, BODY);
    muster_pose_options options;
    muster_pose_options_init(&options, sizeof options);
    options.clip = "bend";
    options.seconds = 1;
    muster_result *results[] = {muster_pose_model(*state, body, "a.obj", &options),
                                muster_pose_asset(*state, BODY_ASSET, "a.obj", &options)};
    for (int i = 0; i < 2; i++) {
        assert_paths(results[i], "a.obj");
        assert_near(leftmost_vertex(muster_result_file(results[i], 0)), -1, 1e-3); // the top half lies flat
        muster_result_destroy(results[i]);
    }
    muster_model_destroy(body);
}

static void measuring_finds_the_gap_between_two_tubes(void **state) {
    muster_model *body = load(*state, BODY);
    muster_model *sleeve = load(*state, SLEEVE);
    const muster_model *models[] = {body, sleeve};
    muster_measure_options options;
    muster_measure_options_init(&options, sizeof options);
    options.max_error_mm = 1;
    muster_result *result = muster_measure(*state, body, models, 2, &options);
    assert_done(*state, result);
    assert_at_most(figure(result, "levels/0/all_frames_max_mm"), 0.01);
    assert_near(figure(result, "levels/1/rest_max_mm"), 1000 * (SLEEVE_RADIUS - BODY_RADIUS), 0.01);
    assert_contains(muster_result_json(result), "\"error\": \"" SLEEVE ": LOD0 is up to");
    muster_result_destroy(result);
    muster_model_destroy(sleeve);
    muster_model_destroy(body);
}

static void levels_are_exported_for_each_engine(void **state) {
    muster_job *job = *state;
    muster_model *body = load(job, BODY);
    muster_lod_options lod;
    muster_lod_options_init(&lod, sizeof lod);
    lod.levels = (muster_strings){(const char *[]){"30tris:2"}, 1};
    assert_done(job, muster_check_levels(job, &lod));
    muster_export_levels_options options;
    muster_export_levels_options_init(&options, sizeof options);
    options.lod = &lod;
    options.split = true;
    muster_result *result = muster_export_levels(job, body, "lod", &options);
    assert_paths(result, "lod/body.glb", "lod/body.html", "lod/body_LOD0.glb", "lod/body_LOD1.glb",
                 "lod/body.lod.json");
    muster_result *inspected = inspect_first_file(job, result);
    assert_in_range(figure(inspected, "levels/1/triangles"), 20, 30);
    assert_done(job, muster_result_save(job, result));
    muster_result_destroy(inspected);
    muster_result_destroy(result);

    options.split = false;
    options.engine = MUSTER_ENGINE_UNITY;
    result = muster_export_levels(job, body, "lod", &options);
    assert_paths(result, "lod/body.fbx", "lod/Editor/MusterSetUp.cs", "lod/body.html", "lod/body.lod.json");
    assert_true(exists("lod/body_LOD1.glb"));
    assert_done(job, muster_result_save(job, result));
    assert_false(exists("lod/body_LOD1.glb"));
    muster_result_destroy(result);

    options.max_error_mm = 0.01F;
    result = muster_export_levels(job, body, "lod", &options);
    assert_true(figure(result, "levels/1/all_frames_max_mm") > 0.01);
    assert_null(muster_result_file(result, 0));
    assert_false(muster_result_save(job, result));
    assert_int_equal(muster_job_error(job)->status, MUSTER_ERROR_LIMIT);
    muster_result_destroy(result);
    muster_model_destroy(body);
}

static void a_garment_is_exported_with_its_figures(void **state) {
    muster_model *body = load(*state, BODY);
    muster_model *sleeve = load(*state, SLEEVE);
    muster_result *result = muster_export_garment(*state, body, sleeve, "sleeve.muster", NULL);
    assert_paths(result, "sleeve.muster", "sleeve.wrap.html");
    assert_near(figure(result, "distance_mm/max"), 1000 * (SLEEVE_RADIUS - BODY_RADIUS), 0.01);
    muster_baked *baked = muster_bake_garment(*state, body, sleeve, NULL);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    assert_int_equal(muster_result_file(result, 0)->size, size);
    assert_memory_equal(muster_result_file(result, 0)->data, data, size);
    muster_baked_destroy(baked);
    muster_result_destroy(result);

    muster_export_garment_options options;
    muster_export_garment_options_init(&options, sizeof options);
    assert_true(options.report);
    options.report = false;
    result = muster_export_garment(*state, body, sleeve, "sleeve.glb", &options);
    assert_paths(result, "sleeve.glb");
    muster_result_destroy(result);
    muster_model_destroy(sleeve);
    muster_model_destroy(body);
}

static void a_part_takes_the_place_of_a_region(void **state) {
    muster_dress_options options;
    muster_dress_options_init(&options, sizeof options);
    options.parts = (muster_strings){(const char *[]){SLEEVE}, 1};
    options.replaced = (muster_strings){(const char *[]){"all"}, 1};
    muster_result *result = muster_dress(*state, BODY, "dressed.glb", &options);
    assert_done(*state, result);
    assert_near(figure(result, "levels/0/hidden_triangles"), BODY_TRIANGLES, 0);
    muster_result *inspected = inspect_first_file(*state, result);
    assert_near(figure(inspected, "levels/0/triangles"), BODY_TRIANGLES, 0);
    assert_near(figure(inspected, "size_m/2"), 2 * SLEEVE_RADIUS, 1e-5);
    muster_result_destroy(inspected);
    muster_result_destroy(result);
}

static void a_draft_can_be_worn_and_is_never_replaced(void **state) {
    remove("draft.json");
    muster_result *result = muster_draft_wardrobe(*state, BODY, "parts", "draft.json", NULL);
    assert_done(*state, result && muster_result_save(*state, result));
    assert_near(figure(result, "parts"), 1, 0);
    muster_dress_options options;
    muster_dress_options_init(&options, sizeof options);
    options.wardrobe_path = "draft.json";
    options.items = (muster_strings){(const char *[]){"sleeve"}, 1};
    muster_result *dressed = muster_dress(*state, BODY, "dressed.glb", &options);
    assert_done(*state, dressed);
    assert_near(figure(dressed, "levels/0/triangles") + figure(dressed, "levels/0/hidden_triangles"),
                2 * BODY_TRIANGLES, 0);
    assert_null(muster_draft_wardrobe(*state, BODY, "parts", "draft.json", NULL));
    assert_contains(muster_job_error(*state)->message, "draft.json: exists");
    muster_result_destroy(dressed);
    muster_result_destroy(result);
}

static void a_crowd_is_timed_on_the_threads_of_the_job(void **state) {
    muster_bench_options options;
    muster_bench_options_init(&options, sizeof options);
    options.character_count = 9;
    options.frame_count = 1;
    muster_result *result = muster_bench(*state, BODY_ASSET, &options);
    assert_done(*state, result);
    assert_near(figure(result, "count"), 9, 0);
    assert_near(figure(result, "threads"), 2, 0);
    assert_near(figure(result, "palette_entries"), 2, 0);
    muster_result_destroy(result);
}

static void text_is_made_printable(void **state) {
    (void)state;
    char text[] = "\033[2J\xC3\xA9\xFF\n";
    muster_make_printable(text);
    assert_string_equal(text, "?[2J\xC3\xA9??");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_result_outlives_its_job_and_is_written_only_when_saved),
        TEST_WITH_JOB(a_model_and_its_bake_are_inspected),
        TEST_WITH_JOB(a_model_and_its_bake_are_posed),
        TEST_WITH_JOB(measuring_finds_the_gap_between_two_tubes),
        TEST_WITH_JOB(levels_are_exported_for_each_engine),
        TEST_WITH_JOB(a_garment_is_exported_with_its_figures),
        TEST_WITH_JOB(a_part_takes_the_place_of_a_region),
        TEST_WITH_JOB(a_draft_can_be_worn_and_is_never_replaced),
        TEST_WITH_JOB(a_crowd_is_timed_on_the_threads_of_the_job),
        cmocka_unit_test(text_is_made_printable),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
