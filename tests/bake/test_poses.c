// Baked clips give the source's poses, from as few keys as that takes.
#include "fixture.h"

#include "runtime/asset/asset.h"

#define TOLERANCE 0.001
enum {
    LOWER,
    UPPER,
    TUBE
};

static void start_clip(bake_fixture *fixture) {
    fixture->model->clips.count = 0;
    assert_true(MU_LIST_PUSH(&fixture->model->arena, &fixture->model->clips, (mu_clip){.name = "test"}));
}

// Swings the upper joint for one second.
static void add_swing(bake_fixture *fixture, uint32_t rate, float radians, float start) {
    float times[61];
    mu_quat keys[61];
    for (uint32_t i = 0; i <= rate; i++) {
        times[i] = start + (float)i / (float)rate;
        keys[i] = mu_quat_from_axis_angle(mu_v3(0, 0, 1), i % 2 ? radians : 0);
    }
    fixture_add_channel(fixture,
                        (mu_channel){UPPER, MU_ROTATION, MU_LINEAR, 4, rate + 1, times, (float *)keys, NULL});
}

static void a_gentle_clip_keeps_its_rate_and_its_one_track(void **state) {
    bake_fixture *fixture = *state;
    start_clip(fixture);
    add_swing(fixture, 24, 0.2F, 3);
    fixture_add_channel(fixture, (mu_channel){UPPER, MU_SCALE, MU_STEP, 3, 2, (float[]){3, 4},
                                              (float[]){1, 1, 1, 1, 1.000001F, 1}, NULL});
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(asset->track_count, 1);
    assert_int_equal(asset->file_clips[0].frame_count, 25);
    assert_int_equal(asset->file_clips[0].first_time, MUSTER_NONE);
    assert_near(muster_asset_clip(asset, 0)->duration, 1, 1e-6);
    assert_int_equal(asset->levels[0].entries[1].correction, MUSTER_NONE);
    assert_at_most(fixture_worst_error(fixture, 200), TOLERANCE);
}

static void a_violent_clip_gets_a_higher_rate(void **state) {
    bake_fixture *fixture = *state;
    start_clip(fixture);
    add_swing(fixture, 24, 1.2F, 0);
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(asset->file_clips[0].frame_count, 49);
    assert_int_equal(asset->file_clips[0].first_time, MUSTER_NONE);
    assert_at_most(fixture_worst_error(fixture, 400), TOLERANCE);
}

static void a_half_turn_between_two_keys_is_followed(void **state) {
    bake_fixture *fixture = *state;
    test_add_turn(fixture->model, "spin", LOWER, mu_v3(1, 0, 0), 3.14F);
    fixture_bake(fixture);
    assert_at_most(fixture_worst_error(fixture, 200), TOLERANCE);
}

static void steps_stay_sharp(void **state) {
    bake_fixture *fixture = *state;
    float times[] = {0, 0.37F, 1};
    float positions[] = {0, 0, 0, 1, 0, 0, 1, 0, 2};
    fixture_add_channel(fixture, (mu_channel){LOWER, MU_TRANSLATION, MU_STEP, 3, 3, times, positions, NULL});
    fixture_bake(fixture);
    const float moments[] = {0.36999F, 0.37F, 0.37001F, 0.99999F, 1};
    for (size_t i = 0; i < MU_COUNT(moments); i++) {
        assert_at_most(fixture_error_at(fixture, (mu_moment){0, moments[i]}), TOLERANCE);
    }
    assert_at_most(fixture_worst_error(fixture, 100), TOLERANCE);
}

static void two_linear_keys_at_one_time_are_a_step(void **state) {
    bake_fixture *fixture = *state;
    float times[] = {0, 0.5F, 0.5F, 1};
    float positions[] = {0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0};
    fixture_add_channel(fixture,
                        (mu_channel){LOWER, MU_TRANSLATION, MU_LINEAR, 3, 4, times, positions, NULL});
    fixture_bake(fixture);
    assert_at_most(fixture_error_at(fixture, (mu_moment){0, 0.4999F}), TOLERANCE);
    assert_at_most(fixture_error_at(fixture, (mu_moment){0, 0.5F}), TOLERANCE);
}

static void a_curve_between_equal_keys_is_followed(void **state) {
    bake_fixture *fixture = *state;
    start_clip(fixture);
    float curve[] = {0, 0, 0, 0, 0, 0, 5, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 0};
    fixture_add_channel(fixture,
                        (mu_channel){LOWER, MU_TRANSLATION, MU_CUBIC, 3, 2, (float[]){0, 2}, curve, NULL});
    fixture_bake(fixture);
    assert_at_most(fixture_worst_error(fixture, 400), TOLERANCE);
}

static void a_long_clip_with_few_keys_stays_small(void **state) {
    bake_fixture *fixture = *state;
    start_clip(fixture);
    float times[] = {0, 0.01F, 3600};
    float positions[] = {0, 0, 0, 1, 0, 0, 1, 0, 2};
    fixture_add_channel(fixture,
                        (mu_channel){LOWER, MU_TRANSLATION, MU_LINEAR, 3, 3, times, positions, NULL});
    assert_int_equal(fixture_bake(fixture)->file_clips[0].frame_count, 3);
    assert_at_most(fixture_error_at(fixture, (mu_moment){0, 0.005F}), TOLERANCE);
}

static void a_clip_of_one_key_is_a_held_pose(void **state) {
    bake_fixture *fixture = *state;
    start_clip(fixture);
    fixture_add_channel(fixture, (mu_channel){UPPER, MU_TRANSLATION, MU_LINEAR, 3, 1, (float[]){2},
                                              (float[]){1, 1, 0}, NULL});
    assert_true(MU_LIST_PUSH(&fixture->model->arena, &fixture->model->clips, (mu_clip){.name = "empty"}));
    assert_near(muster_asset_clip(fixture_bake(fixture), 0)->duration, 0, 0);
    assert_at_most(fixture_worst_error(fixture, 2), TOLERANCE);
}

static void uneven_negative_and_zero_scales_are_kept(void **state) {
    bake_fixture *fixture = *state;
    mu_node *nodes = fixture->model->nodes.items;
    nodes[LOWER].rest.rotation = mu_quat_from_axis_angle(mu_v3(1, 0, 0), 0.4F);
    nodes[UPPER].rest.scale = mu_v3(-1, 1, 1);
    mu_transform bind = {{0, 0.1F, 0}, mu_quat_from_axis_angle(mu_v3(0, 0.6F, 0.8F), 1), {1, 1, 1}};
    fixture->model->skins.items[0].inverse_binds[0] = mu_matrix_from_transform(&bind);
    float scales[] = {1, 1, 1, 0, 0, 0, 2, 0.5F, -1};
    fixture_add_channel(fixture,
                        (mu_channel){LOWER, MU_SCALE, MU_LINEAR, 3, 3, (float[]){0, 0.5F, 1}, scales, NULL});
    fixture_bake(fixture);
    assert_at_most(fixture_worst_error(fixture, 100), TOLERANCE);
}

static void an_armature_scaled_by_100_is_measured_in_metres(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    int32_t armature = test_add_node(model, "Armature", MU_NONE, mu_v3(0, 0, 0));
    model->nodes.items[armature].rest.scale = mu_v3(100, 100, 100);
    model->nodes.items[LOWER].parent = armature;
    model->nodes.items[UPPER].rest.translation.y = 0.01F;
    mu_matrix *binds = model->skins.items[0].inverse_binds;
    for (int i = 0; i < 2; i++) {
        mu_matrix bind = binds[i];
        mu_matrix_accumulate(&binds[i], &bind, -0.99F);
    }
    const muster_asset *asset = fixture_bake(fixture);
    assert_near(muster_asset_get_info(asset)->reference_size, 2, 1e-4);
    assert_false(asset->folded_joints[2].kernel.scales);
    assert_at_most(fixture_worst_error(fixture, 100), TOLERANCE);
}

static void two_skins_with_different_binds_both_stay_in_place(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    mu_skin other = model->skins.items[0];
    other.inverse_binds = MU_COPY(&model->arena, mu_matrix, other.inverse_binds, 2);
    other.inverse_binds[1].m[0][3] = 0.5F;
    other.inverse_binds[1].m[0][1] = 0.2F;
    assert_true(MU_LIST_PUSH(&model->arena, &model->skins, other));
    mu_primitive sleeve = test_tube_primitive(&model->arena, 5, 4, 0.2F);
    test_add_part(model, "sleeve", &sleeve, 1);
    assert_int_equal(muster_asset_level(fixture_bake(fixture), 0)->entry_count, 3);
    assert_at_most(fixture_worst_error(fixture, 50), TOLERANCE);
}

static void a_root_that_walks_far_and_a_joint_that_grows_are_within_the_bounds(void **state) {
    bake_fixture *fixture = *state;
    float times[] = {0, 1};
    fixture_add_channel(fixture, (mu_channel){LOWER, MU_TRANSLATION, MU_LINEAR, 3, 2, times,
                                              (float[]){0, 0, 0, 0, 0, 10}, NULL});
    fixture_add_channel(
        fixture, (mu_channel){UPPER, MU_SCALE, MU_LINEAR, 3, 2, times, (float[]){1, 1, 1, 50, 50, 50}, NULL});
    float radius = muster_asset_get_info(fixture_bake(fixture))->bounds_radius;
    assert_true(radius > 50 && radius < 60);
    // At 50 m from its joint, the last bit of a 16-bit rotation is worth another tolerance.
    assert_at_most(fixture_worst_error(fixture, 100), 2 * TOLERANCE);
}

static void morphs_of_one_name_are_one_unless_they_move_differently(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive sleeve = test_tube_primitive(&fixture->model->arena, 5, 4, 0.2F);
    test_add_part(fixture->model, "sleeve", &sleeve, 0);
    for (size_t part = 0; part < 2; part++) {
        fixture_add_morph(fixture, part, "stout", mu_v3(0.3F, 0, 0));
        fixture_add_morph(fixture, part, "smile", mu_v3(0, 0, 0.2F));
        float weights[] = {0, 0, 2, (float)part - 0.5F};
        fixture_add_channel(fixture, (mu_channel){TUBE + (int32_t)part, MU_MORPH_WEIGHTS, MU_LINEAR, 2, 2,
                                                  (float[]){0, 1}, weights, NULL});
    }
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(muster_asset_get_info(asset)->morph_count, 3);
    assert_string_equal(muster_asset_morph(asset, 2)->name, "smile");
    assert_at_most(fixture_worst_error(fixture, 50), TOLERANCE);
}

static void the_same_input_gives_the_same_bytes(void **state) {
    bake_fixture *fixture = *state;
    fixture_bake(fixture);
    muster_baked *again = muster_bake(fixture->job, fixture->model, NULL);
    size_t sizes[2];
    const void *first = muster_baked_data(fixture->baked, &sizes[0]);
    const void *second = muster_baked_data(again, &sizes[1]);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(first, second, sizes[0]);
    muster_baked_destroy(again);
}

static bool bake_once(muster_job *job, void *context) {
    const bake_fixture *fixture = context;
    muster_baked *baked = muster_bake(job, fixture->model, &fixture->options);
    muster_baked_destroy(baked);
    return baked != NULL;
}

static void every_failed_allocation_is_reported(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive prop = test_tube_primitive(&fixture->model->arena, 3, 3, 0.2F);
    test_add_part(fixture->model, "prop", &prop, MU_NONE);
    fixture->model->nodes.items[TUBE + 1].parent = UPPER;
    test_add_node(fixture->model, "attachment.tip", UPPER, mu_v3(0, 1, 0));
    fixture_add_morph(fixture, 0, "stout", mu_v3(0.3F, 0, 0));
    fixture_add_channel(fixture, (mu_channel){TUBE, MU_MORPH_WEIGHTS, MU_STEP, 1, 2, (float[]){0, 0.5F},
                                              (float[]){0, 1}, NULL});
    fixture->options.skeleton = "lower";
    fixture_set_controller(fixture,
                           "{\"version\": 1, \"parameters\": {\"go\": \"trigger\"},"
                           " \"clips\": {\"bend\": {\"events\": [{\"name\": \"a\", \"time\": 0}], "
                           "\"root_motion\": {\"bone\": \"lower\"}}},"
                           " \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\", \"then\": \"a\"}},"
                           " \"transitions\": [{\"to\": \"a\", \"when\": \"go\"}]}, {\"mask\": "
                           "{\"upper\": 1}, \"states\": {\"b\": {}}}]}");
    fixture_bake(fixture);
    test_every_allocation_failing(bake_once, fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(a_gentle_clip_keeps_its_rate_and_its_one_track),
        TEST_WITH_FIXTURE(a_violent_clip_gets_a_higher_rate),
        TEST_WITH_FIXTURE(a_half_turn_between_two_keys_is_followed),
        TEST_WITH_FIXTURE(steps_stay_sharp),
        TEST_WITH_FIXTURE(two_linear_keys_at_one_time_are_a_step),
        TEST_WITH_FIXTURE(a_curve_between_equal_keys_is_followed),
        TEST_WITH_FIXTURE(a_long_clip_with_few_keys_stays_small),
        TEST_WITH_FIXTURE(a_clip_of_one_key_is_a_held_pose),
        TEST_WITH_FIXTURE(uneven_negative_and_zero_scales_are_kept),
        TEST_WITH_FIXTURE(an_armature_scaled_by_100_is_measured_in_metres),
        TEST_WITH_FIXTURE(two_skins_with_different_binds_both_stay_in_place),
        TEST_WITH_FIXTURE(a_root_that_walks_far_and_a_joint_that_grows_are_within_the_bounds),
        TEST_WITH_FIXTURE(morphs_of_one_name_are_one_unless_they_move_differently),
        TEST_WITH_FIXTURE(the_same_input_gives_the_same_bytes),
        TEST_WITH_FIXTURE(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
