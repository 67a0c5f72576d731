// Matching, retargeting and refitting, with an allocator that fails.
#include "muster/build.h"
#include "support/testing.h"

// `context` has the paths of a humanoid, of another rig, and of another export of the first.
static bool take_clips(muster_job *job, void *context) {
    const char *const *paths = context;
    muster_load_options load;
    muster_load_options_init(&load, sizeof load);
    load.clip_files = paths + 1;
    load.clip_file_count = 2;
    muster_model *body = muster_model_load(job, paths[0], &load);
    muster_result *match = body ? muster_inspect_match(job, body, paths[2], NULL) : NULL;
    bool done = match != NULL;
    muster_result_destroy(match);
    muster_model_destroy(body);
    return done;
}

// `context` has two humanoids. The second serves as a garment too.
static bool refit(muster_job *job, void *context) {
    const muster_model *const *models = context;
    muster_bind_options bind;
    muster_bind_options_init(&bind, sizeof bind);
    bind.made_for = models[1];
    bind.over = models;
    bind.over_count = 1;
    bind.excluded_bones = (muster_strings){(const char *[]){"RightHand+"}, 1};
    bind.rigid = (muster_strings){(const char *[]){"box:-1,1.4,-1,1,2,1"}, 1};
    bind.keep_weights = (muster_strings){(const char *[]){"box:-1,0,-1,1,0.6,1"}, 1};
    muster_baked *baked = muster_bake_garment(job, models[0], models[1], &bind);
    bool done = baked != NULL;
    muster_baked_destroy(baked);
    return done;
}

static void each_allocation_may_fail(void **state) {
    const char *paths[] = {test_source_path(*state, "tests/fuzz/linked/figure.glb"),
                           test_source_path(*state, "tests/fuzz/corpus/rigs/mixamo.gltf"),
                           test_source_path(*state, "tests/fuzz/corpus/rigs/centimetres.gltf")};
    test_every_allocation_failing(take_clips, paths);
    muster_model *models[] = {muster_model_load(*state, paths[0], NULL),
                              muster_model_load(*state, paths[1], NULL)};
    assert_done(*state, refit(*state, models));
    test_every_allocation_failing(refit, models);
    muster_model_destroy(models[0]);
    muster_model_destroy(models[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST_WITH_JOB(each_allocation_may_fail)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
