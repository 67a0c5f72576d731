// The tools of the public API, given wrong arguments and an allocator that fails.
#include "inputs.h"
#include "support/testing.h"

#include <stdio.h>

#define assert_refused(job, call, part)                                                                      \
    (assert_false(call), assert_int_equal(muster_job_error(job)->status, MUSTER_ERROR_ARGUMENT),             \
     assert_contains(muster_job_error(job)->message, part))

static bool read_nothing(void *user, const char *path, const void **data, size_t *size) {
    (void)user, (void)path;
    *data = NULL;
    *size = 0;
    return false;
}

static void missing_arguments_are_refused_by_name(void **state) {
    muster_job *job = *state;
    muster_model *body = load(job, BODY);
    const muster_model *models[] = {body, NULL};
    assert_refused(job, muster_export_model(job, NULL, "a.glb"), "muster_export_model");
    assert_refused(job, muster_export_levels(job, body, NULL, NULL), "muster_export_levels");
    assert_refused(job, muster_export_garment(job, body, NULL, "a.glb", NULL), "a garment");
    assert_refused(job, muster_export_garment(job, body, body, "a.txt", NULL), ".muster");
    assert_refused(job, muster_inspect_model(job, NULL), "muster_inspect_model");
    assert_refused(job, muster_inspect_asset(job, NULL), "muster_inspect_asset");
    assert_refused(job, muster_pose_model(job, body, NULL, NULL), "muster_pose_model");
    assert_refused(job, muster_pose_asset(job, NULL, "a.obj", NULL), "muster_pose_asset");
    assert_refused(job, muster_measure(job, body, models, 0, NULL), "muster_measure");
    assert_refused(job, muster_measure(job, body, models, 2, NULL), "muster_measure");
    assert_refused(job, muster_bench(job, NULL, NULL), "muster_bench");
    assert_refused(job, muster_dress(job, BODY, "a.obj", NULL), ".fbx");
    assert_refused(job, muster_draft_wardrobe(job, BODY, NULL, "a.json", NULL), "muster_draft_wardrobe");
    assert_refused(job, muster_model_attach(job, body, body, NULL), "muster_model_attach");
    assert_refused(job, muster_result_save(job, NULL), "muster_result_save");
    assert_null(muster_result_json(NULL));
    assert_null(muster_result_file(NULL, 0));
    muster_result_destroy(NULL);
    muster_model_destroy(body);
}

static void wrong_options_are_refused(void **state) {
    muster_job *job = *state;
    muster_model *body = load(job, BODY);
    const muster_model *model = body;
    const muster_strings hole = {(const char *[]){NULL}, 1};
    const muster_strings word = {(const char *[]){"2"}, 1};
#define WITH(type, ...) (&(type){.size = sizeof(type), __VA_ARGS__})
    assert_refused(job, muster_check_levels(job, WITH(muster_lod_options, .levels = word)), "level '2'");
    assert_refused(job, muster_check_levels(job, WITH(muster_lod_options, .levels = hole)), "its levels");
    assert_refused(job, muster_chain_build(job, body, WITH(muster_lod_options, .kept_bones = hole)),
                   "its kept_bones");
    const muster_lod_options *no_clip = WITH(muster_lod_options, .excluded_clips = hole);
    assert_refused(job, muster_measure(job, body, &model, 1, WITH(muster_measure_options, .lod = no_clip)),
                   "its excluded_clips");
    assert_refused(job, muster_export_levels(job, body, "a", &(muster_export_levels_options){0}), "_init");
    assert_refused(job,
                   muster_export_levels(job, body, "a", WITH(muster_export_levels_options, .engine = 99)),
                   "engine");
    assert_refused(job,
                   muster_measure(job, body, &model, 1, WITH(muster_measure_options, .max_error_mm = NAN)),
                   "max_error_mm");
    assert_refused(job, muster_pose_model(job, body, "a.obj", WITH(muster_pose_options, .seconds = NAN)),
                   "time");
    assert_refused(job, muster_pose_model(job, body, "a.obj", WITH(muster_pose_options, .level = 8)),
                   "no LOD8");
    assert_refused(job,
                   muster_pose_asset(job, BODY_ASSET, "a.obj", WITH(muster_pose_options, .clip = "bent")),
                   "'bend'");
    assert_refused(job, muster_bench(job, BODY_ASSET, WITH(muster_bench_options, .character_count = 1)),
                   "one frame");
    assert_refused(job, muster_dress(job, BODY, "a.glb", WITH(muster_dress_options, .parts = hole)),
                   "each entry");
    assert_refused(job, muster_dress(job, BODY, "a.glb", WITH(muster_dress_options, .items = word)),
                   "wardrobe");
    assert_refused(job, muster_dress(job, BODY, "a.glb", WITH(muster_dress_options, .replaced = word)),
                   "a part");
    muster_model_destroy(body);
}

static void no_output_replaces_an_input(void **state) {
    muster_job *job = *state;
    muster_model *body = load(job, BODY);
    muster_result *result = muster_export_model(job, body, BODY);
    assert_false(muster_result_save(job, result));
    assert_contains(muster_job_error(job)->message, "is an input");
    muster_job *other = muster_job_create(NULL, NULL);
    assert_false(muster_result_save(other, result));
    assert_contains(muster_job_error(other)->message, "is an input");
    muster_job_destroy(other);
    muster_result_destroy(result);

    result = muster_export_model(job, body, "later/body.glb");
    assert_done(job, muster_result_save(job, result));
    muster_result_destroy(result);
    muster_export_levels_options options;
    muster_export_levels_options_init(&options, sizeof options);
    options.other_inputs = (muster_strings){(const char *[]){"later/body.glb"}, 1};
    assert_null(muster_export_levels(job, body, "later", &options));
    assert_contains(muster_job_error(job)->message, "later/body.glb: is an input");
    muster_model_destroy(body);
}

typedef enum tool {
    EXPORT_MODEL,
    EXPORT_LEVELS,
    EXPORT_GARMENT,
    INSPECT_MODEL,
    INSPECT_ASSET,
    POSE_MODEL,
    POSE_ASSET,
    MEASURE,
    BENCH,
    DRESS,
    DRAFT,
    TOOL_COUNT
} tool;

typedef struct trial {
    tool tool;
    const muster_model *body;
    const muster_model *sleeve;
    const muster_model *prop; // with no motion, its levels take few allocations
} trial;

static muster_result *run_tool(muster_job *job, const trial *run) {
    muster_lod_options lod;
    muster_lod_options_init(&lod, sizeof lod);
    lod.levels = (muster_strings){(const char *[]){"0.5"}, 1};
    lod.rounds = 0;
    const muster_strings parts = {(const char *[]){SLEEVE}, 1};
    switch (run->tool) {
    case EXPORT_MODEL:
        return muster_export_model(job, run->body, "short/a.gltf");
    case EXPORT_LEVELS: // for Unity, which gets no report: drawing one each time would take minutes
        return muster_export_levels(job, run->prop, "short",
                                    WITH(muster_export_levels_options, .engine = MUSTER_ENGINE_UNITY,
                                         .lod = &lod, .max_error_mm = INFINITY, .split = true,
                                         .other_inputs = parts));
    case EXPORT_GARMENT:
        return muster_export_garment(job, run->body, run->sleeve, "short/a.muster",
                                     WITH(muster_export_garment_options, .report = false));
    case INSPECT_MODEL:
        return muster_inspect_model(job, run->body);
    case INSPECT_ASSET:
        return muster_inspect_asset(job, BODY_ASSET);
    case POSE_MODEL:
        return muster_pose_model(job, run->body, "short/a.obj", NULL);
    case POSE_ASSET:
        return muster_pose_asset(job, BODY_ASSET, "short/a.obj", WITH(muster_pose_options, .clip = "#0"));
    case MEASURE:
        return muster_measure(job, run->body, &run->sleeve, 1, NULL);
    case BENCH:
        return muster_bench(job, BODY_ASSET,
                            WITH(muster_bench_options, .character_count = 2, .frame_count = 1));
    case DRESS:
        return muster_dress(job, BODY, "short/a.glb", WITH(muster_dress_options, .parts = parts));
    default:
        remove("short.json");
        return muster_draft_wardrobe(job, BODY, "parts", "short.json", NULL);
    }
}

static bool run_and_save(muster_job *job, void *context) {
    muster_result *result = run_tool(job, context);
    bool saved = result && muster_result_save(job, result);
    muster_result_destroy(result);
    return saved;
}

static void every_tool_survives_each_allocation_failing(void **state) {
    muster_model *body = load(*state, BODY);
    muster_model *sleeve = load(*state, SLEEVE);
    const char pyramid[] =
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0.5 0.5 0.1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";
    muster_model *prop = muster_model_load_memory(*state, "prop.obj", pyramid, sizeof pyramid - 1, NULL);
    for (trial run = {0, body, sleeve, prop}; run.tool < TOOL_COUNT; run.tool++) {
        bool draws_pictures = run.tool == EXPORT_LEVELS || run.tool == MEASURE;
        test_allocations_failing(draws_pictures ? 5 : 1, run_and_save, &run);
    }
    muster_model_destroy(prop);
    muster_model_destroy(sleeve);
    muster_model_destroy(body);
}

static void a_draft_does_not_go_past_a_callback_to_the_disk(void **state) {
    muster_job *job = *state;
    job->options.read_file = read_nothing;
    assert_refused(job, muster_draft_wardrobe(job, BODY, "parts", "a.json", NULL), "read_file");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(missing_arguments_are_refused_by_name),
        TEST_WITH_JOB(wrong_options_are_refused),
        TEST_WITH_JOB(no_output_replaces_an_input),
        TEST_WITH_JOB(every_tool_survives_each_allocation_failing),
        TEST_WITH_JOB(a_draft_does_not_go_past_a_callback_to_the_disk),
    };
    return cmocka_run_group_tests(tests, write_inputs, NULL);
}
