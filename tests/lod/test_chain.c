// Whole chains of small characters, through the library.
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/lod/chain_builder.h"
#include "tools/lod/spec.h"

#include <string.h>

#define STRINGS(...)                                                                                         \
    ((muster_strings){(const char *[]){__VA_ARGS__}, MU_COUNT(((const char *[]){__VA_ARGS__}))})

static muster_lod_options options_for(muster_strings levels) {
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = levels;
    return options;
}

static muster_chain *build(muster_job *job, const mu_model *model, muster_strings levels) {
    muster_lod_options options = options_for(levels);
    muster_chain *chain = muster_chain_build(job, model, &options);
    assert_done(job, chain);
    return chain;
}

static void finish(muster_chain *chain, mu_model *model) {
    muster_chain_destroy(chain);
    muster_model_destroy(model);
}

static bool warns(const muster_chain *chain, const char *part) {
    for (size_t i = 0; i < chain->warnings.count; i++) {
        if (strstr(chain->warnings.items[i], part)) {
            return true;
        }
    }
    return false;
}

static void specs_are_read_and_wrong_ones_explained(void **state) {
    muster_job *job = *state;
    mu_level_specs specs;
    assert_done(job,
                mu_level_specs_parse(job, &job->arena,
                                     STRINGS("0.5", "900tris:3:face,rig:Toe*,24bones", "2.5mm:8"), &specs));
    const mu_level_spec *read = specs.items;
    assert_true(read[0].unit == MU_SIZE_RATIO && read[0].size == 0.5 && read[0].influences == 4);
    assert_true(read[1].unit == MU_SIZE_TRIANGLES && read[1].size == 900 && read[1].bone_limit == 24);
    assert_int_equal(read[1].dropped.count, 2);
    assert_string_equal(read[1].dropped.items[1], "rig:Toe*");
    assert_true(read[2].unit == MU_SIZE_ERROR && read[2].size == 2.5 && read[2].influences == 8);
    const char *wrong[] = {"",        "0",   "-1",    "50",    "nan",       "0,5",
                           "1.5tris", "0mm", "0.5:0", "0.5:9", "0.5:twist", "0.5:2:0bones"};
    for (size_t i = 0; i < MU_COUNT(wrong); i++) {
        assert_false(mu_level_specs_parse(job, &job->arena, STRINGS(wrong[i]), &specs));
        assert_int_equal(job->error.status, MUSTER_ERROR_ARGUMENT);
    }
    assert_false(mu_level_specs_parse(job, &job->arena, STRINGS("0.1", "0.5"), &specs));
    assert_contains(job->error.message, "fine to coarse");
}

static muster_chain with_errors(float first, float second, float third) {
    muster_chain chain = {.level_count = 4, .bounds.max.y = 1.8F, .pixel_budget = 1, .screen_pixels = 1080};
    chain.levels[1].error.all_frames_max = first;
    chain.levels[2].error.all_frames_max = second;
    chain.levels[3].error.all_frames_max = third;
    return chain;
}

static uint32_t set_heights(muster_chain *chain) {
    const mu_level_plan plan = {0};
    return mu_set_screen_heights(
        &(mu_chain_builder){.chain = chain, .cull_below = 0.01F, .level_plans = {NULL, &plan, &plan, &plan}});
}

static void a_switch_height_puts_the_next_levels_error_at_the_pixel_budget(void **state) {
    (void)state;
    muster_chain chain = with_errors(0.004F, 0.01F, 0.05F);
    assert_int_equal(set_heights(&chain), 0);
    for (int i = 0; i < 3; i++) {
        float pixels_a_metre = chain.levels[i].screen_height * 1080 / 1.8F;
        assert_near(chain.levels[i + 1].error.all_frames_max * pixels_a_metre, 1, 1e-5);
    }
    assert_near(chain.levels[3].screen_height, 0.01F, 0);
}

static void heights_descend_strictly_whatever_the_errors(void **state) {
    (void)state;
    const float errors[][3] = {{0.01F, 0.004F, 0.05F}, {0, 0, 0}, {0.01F, 0.01F, 0.01F}, {0.004F, 9, 9}};
    for (size_t row = 0; row < MU_COUNT(errors); row++) {
        muster_chain chain = with_errors(errors[row][0], errors[row][1], errors[row][2]);
        assert_int_equal(set_heights(&chain), row == 3 ? 2 : 0);
        assert_at_most(chain.levels[0].screen_height, 1);
        for (int i = 0; i < 3; i++) {
            assert_true(chain.levels[i].screen_height > chain.levels[i + 1].screen_height);
        }
    }
}

static void every_level_is_smaller_and_within_what_was_asked(void **state) {
    mu_model *tube = test_tube(*state, 13, 10);
    muster_chain *chain = build(*state, tube, STRINGS("1:2", "120tris:2", "120tris:1", "0.2:1"));
    assert_int_equal(muster_chain_model(chain)->level_count, 5);
    assert_int_equal(chain->result->levels[0].parts.items[0].mesh, 0);
    const size_t budgets[] = {240, 240, 120, 120, 48};
    for (uint32_t i = 1; i < 5; i++) {
        const mu_chain_level *level = &chain->levels[i];
        assert_true(level->counts.triangles < level[-1].counts.triangles);
        assert_true(level->counts.vertices < level[-1].counts.vertices);
        assert_in_range(mu_level_triangle_count(chain->result, &chain->result->levels[i]), budgets[i] * 3 / 4,
                        budgets[i]);
        assert_in_range(level->counts.influences, 1, i < 3 ? 2 : 1);
        assert_int_equal(level->weights == MU_WEIGHTS_FITTED,
                         level->fitted.training.rms < level->cut.training.rms);
        assert_at_most(level->error.motion.max, level->error.all_frames_max);
    }
    assert_int_equal(tube->level_count, 1);
    assert_contains(muster_chain_json(*state, chain), "\"asked\": \"120tris:1\"");
    finish(chain, tube);
}

static void a_level_can_ask_for_an_error(void **state) {
    mu_model *tube = test_tube(*state, 17, 16);
    muster_chain *chain = build(*state, tube, STRINGS("12mm:2"));
    assert_at_most(chain->levels[1].error.all_frames_max, 0.012);
    assert_at_most(chain->levels[1].counts.triangles, 200);
    finish(chain, tube);
    tube = test_tube(*state, 7, 6);
    chain = build(*state, tube, STRINGS("1mm:1:upper"));
    assert_true(warns(chain, "LOD1 misses '1mm:1:upper'"));
    finish(chain, tube);
}

static void the_chain_ends_where_nothing_smaller_exists(void **state) {
    mu_model *tube = test_tube(*state, 2, 3);
    muster_chain *chain = build(*state, tube, STRINGS("1tris", "1tris", "1tris"));
    assert_true(chain->level_count < 3 && chain->result->level_count == chain->level_count);
    assert_true(warns(chain, "the chain ends"));
    finish(chain, tube);
}

static void a_fist_that_every_clip_holds_ends_up_in_the_vertices(void **state) {
    mu_model *hand = test_tube(*state, 21, 8);
    hand->nodes.items[1].name = "finger";
    float *keys = hand->clips.items[0].channels[0].values;
    memcpy(keys, keys + 4, 4 * sizeof *keys);
    muster_chain *chain = build(*state, hand, STRINGS("0.5:2:fingers"));
    assert_int_equal(chain->levels[1].counts.bones, 1);
    assert_at_most(chain->levels[1].error.all_frames_max, 0.03); // the open finger is 1 m away
    assert_true(warns(chain, "off at rest"));
    finish(chain, hand);
}

static void a_socket_on_a_dropped_bone_still_moves_with_it(void **state) {
    muster_job *job = *state;
    mu_model *tube = test_tube(job, 7, 6);
    int32_t socket = test_add_node(tube, MU_SOCKET_PREFIX "tip", 1, mu_v3(0, 1, 0));
    muster_chain *chain = build(job, tube, STRINGS("0.5:2:upper"));
    assert_int_equal(chain->levels[1].counts.bones, 1);
    mu_pose pose;
    assert_true(mu_pose_init(&pose, &job->arena, chain->result));
    mu_pose_sample(&pose, (mu_moment){0, 1});
    assert_vec3_near(mu_matrix_column(&pose.worlds[socket], 3), mu_v3(-1, 1, 0), 1e-5);
    finish(chain, tube);
}

static void levels_stay_in_place_when_the_rest_pose_is_not_the_bind_pose(void **state) {
    mu_model *tube = test_tube(*state, 13, 10);
    tube->nodes.items[0].rest.translation = mu_v3(3, 0, 1);
    tube->nodes.items[1].rest.rotation = mu_quat_from_axis_angle(mu_v3(0, 0, 1), 0.7F);
    muster_chain *chain = build(*state, tube, STRINGS("0.5:2"));
    assert_at_most(chain->levels[1].error.rest.max, 0.02);
    assert_at_most(chain->levels[1].error.all_frames_max, 0.02);
    finish(chain, tube);
}

static void kept_bones_stay_and_unchosen_clips_are_still_written(void **state) {
    mu_model *tube = test_tube(*state, 7, 6);
    test_add_turn(tube, "", 1, mu_v3(1, 0, 0), 1);
    muster_lod_options options = options_for(STRINGS("0.5:2:up*"));
    options.kept_bones = STRINGS("upper");
    options.excluded_clips = STRINGS("bend");
    muster_chain *chain = muster_chain_build(*state, tube, &options);
    assert_done(*state, chain);
    assert_int_equal(chain->levels[1].counts.bones, 2);
    assert_int_equal(chain->source->clips.count, 1);
    assert_string_equal(chain->source->clips.items[0].name, "#1");
    assert_int_equal(chain->result->clips.count, 2);
    assert_string_equal(chain->result->clips.items[1].name, "");
    finish(chain, tube);
}

static bool cancel_late(void *user, const char *stage, float fraction) {
    (void)stage;
    float *latest = user;
    assert_true(fraction >= *latest);
    *latest = fraction;
    return fraction < 0.8F;
}

static void progress_rises_and_can_cancel(void **state) {
    muster_job *job = *state;
    float latest = 0;
    job->options.progress = cancel_late;
    job->options.user = &latest;
    mu_model *tube = test_tube(job, 7, 6);
    assert_null(muster_chain_build(job, tube, NULL));
    assert_int_equal(job->error.status, MUSTER_ERROR_CANCELLED);
    muster_model_destroy(tube);
}

static bool build_and_describe(muster_job *job, void *model) {
    muster_lod_options options = options_for(STRINGS("0.7:1:twist,1bones"));
    muster_chain *chain = muster_chain_build(job, model, &options);
    bool ok = chain && muster_chain_json(job, chain);
    muster_chain_destroy(chain);
    return ok;
}

static bool build_by_picture(muster_job *job, void *model) {
    muster_lod_options options = options_for(STRINGS("4px"));
    muster_chain *chain = muster_chain_build(job, model, &options);
    muster_chain_destroy(chain);
    return chain != NULL;
}

static void any_allocation_may_fail(void **state) {
    mu_model *tube = test_tube(*state, 3, 3);
    tube->clips.count = 0;
    tube->nodes.items[1].parent = MU_NONE; // with nothing to bend there are few frames, so this is quick
    test_allocations_failing(3, build_and_describe, tube);
    test_allocations_failing(97, build_by_picture, tube);
    muster_model_destroy(tube);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(specs_are_read_and_wrong_ones_explained),
        cmocka_unit_test(a_switch_height_puts_the_next_levels_error_at_the_pixel_budget),
        cmocka_unit_test(heights_descend_strictly_whatever_the_errors),
        TEST_WITH_JOB(every_level_is_smaller_and_within_what_was_asked),
        TEST_WITH_JOB(a_level_can_ask_for_an_error),
        TEST_WITH_JOB(the_chain_ends_where_nothing_smaller_exists),
        TEST_WITH_JOB(a_fist_that_every_clip_holds_ends_up_in_the_vertices),
        TEST_WITH_JOB(a_socket_on_a_dropped_bone_still_moves_with_it),
        TEST_WITH_JOB(levels_stay_in_place_when_the_rest_pose_is_not_the_bind_pose),
        TEST_WITH_JOB(kept_bones_stay_and_unchosen_clips_are_still_written),
        TEST_WITH_JOB(progress_rises_and_can_cancel),
        TEST_WITH_JOB(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
