// The checks on a chain of levels, and what a bake skips.
#include "fixture.h"

#include "tools/bake/bake.h"

// Returns the new level's one part, which is a tube.
static mu_part *add_level(bake_fixture *fixture, uint32_t rings, uint32_t sides, float screen_height) {
    mu_model *model = fixture->model;
    mu_primitive tube = test_tube_primitive(&model->arena, rings, sides, 0.1F);
    size_t index = test_add_part(model, "coarse", &tube, 0);
    mu_level *level = &model->levels[model->level_count++];
    *level = (mu_level){.screen_height = screen_height};
    assert_true(MU_LIST_PUSH(&model->arena, &level->parts, model->levels[0].parts.items[index]));
    model->levels[0].parts.count--;
    return level->parts.items;
}

static mu_primitive *primitive_of(bake_fixture *fixture, const mu_part *part) {
    return fixture->model->meshes.items[part->mesh].primitives;
}

static void assert_heights(const muster_asset *asset, const float *heights, uint32_t count) {
    assert_int_equal(muster_asset_get_info(asset)->level_count, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_near(muster_asset_level(asset, i)->screen_height, heights[i], 0);
    }
}

static void thresholds_come_from_the_options_the_file_or_a_default(void **state) {
    bake_fixture *fixture = *state;
    assert_heights(fixture_bake(fixture), (float[]){0.01F}, 1);
    add_level(fixture, 7, 6, 0);
    add_level(fixture, 4, 4, 0);
    assert_int_equal(fixture->job->warnings.count, 0);
    assert_heights(fixture_bake(fixture), (float[]){0.4F, 0.2F, 0.01F}, 3);
    assert_int_equal(fixture_warnings(fixture, "--thresholds"), 1);
    const float in_file[] = {0.5F, 0.3F, 0.02F};
    for (int i = 0; i < 3; i++) {
        fixture->model->levels[i].screen_height = in_file[i];
    }
    assert_heights(fixture_bake(fixture), in_file, 3);
    fixture->options.thresholds = (const float[]){2, 1, 0.5F};
    fixture->options.threshold_count = 3;
    assert_heights(fixture_bake(fixture), fixture->options.thresholds, 3);
    assert_int_equal(muster_asset_level(fixture->asset, 2)->triangle_count, 3 * 4 * 2);
}

static void bad_thresholds_are_refused_by_name(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->levels[0].screen_height = 0.3F;
    add_level(fixture, 4, 4, 0.3F);
    fixture_assert_refused(fixture, "LOD1 (0.3) is not below that of LOD0");
    const float bad[] = {0, -1, NAN, INFINITY};
    for (size_t i = 0; i < MU_COUNT(bad); i++) {
        fixture->model->levels[1].screen_height = bad[i];
        fixture_assert_refused(fixture, "threshold of LOD1");
    }
    fixture->options.thresholds = (const float[]){0.5F};
    fixture->options.threshold_count = 1;
    fixture_assert_refused(fixture, "1 thresholds were given for 2 levels");
}

static void a_level_must_be_lighter_than_the_last(void **state) {
    bake_fixture *fixture = *state;
    mu_part *part = add_level(fixture, 11, 8, 0);
    fixture_assert_refused(fixture, "LOD1 has 160 triangles and LOD0 has 160");
    primitive_of(fixture, part)->index_count -= 3;
    fixture_assert_refused(fixture, "LOD1 has 99 vertices and LOD0 has 99");
}

static void levels_share_no_mesh_but_may_share_a_part(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    mu_primitive belt = test_tube_primitive(&model->arena, 2, 4, 0.2F);
    size_t index = test_add_part(model, "belt", &belt, 0);
    add_level(fixture, 4, 4, 0);
    assert_true(MU_LIST_PUSH(&model->arena, &model->levels[1].parts, model->levels[0].parts.items[index]));
    assert_int_equal(muster_asset_level(fixture_bake(fixture), 1)->mesh_count, 2);
    model->levels[1].parts.items[1].node = test_add_node(model, "belt_LOD1", MU_NONE, mu_v3(0, 0, 0));
    fixture_assert_refused(fixture, "LOD1 shares the mesh 'belt' with LOD0");
}

static void an_empty_level_is_refused(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->level_count = 2;
    fixture_assert_refused(fixture, "LOD1 is empty");
}

static void a_level_of_skipped_things_is_left_out(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    model->levels[0].screen_height = 0.5F;
    primitive_of(fixture, add_level(fixture, 9, 8, 0.4F))->topology = MU_LINES;
    add_level(fixture, 8, 8, 0.3F)->skin = MU_NONE;
    model->levels[model->level_count++] = (mu_level){.screen_height = 0.2F, .has_camera_or_light = true};
    int32_t lamp = test_add_node(model, "lamp", MU_NONE, mu_v3(0, 0, 0));
    model->nodes.items[lamp].camera_or_light = "light";
    add_level(fixture, 4, 4, 0.1F);
    assert_heights(fixture_bake(fixture), (float[]){0.5F, 0.1F}, 2);
    assert_int_equal(fixture_warnings(fixture, "points and lines of 'coarse'"), 1);
    assert_int_equal(fixture_warnings(fixture, "a rigid mesh under no bone"), 1);
    assert_int_equal(fixture_warnings(fixture, "the light 'lamp'"), 1);
    assert_int_equal(fixture_warnings(fixture, "left out LOD"), 3);
}

static void a_model_with_nothing_to_draw_is_refused(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->meshes.items[0].primitives->topology = MU_POINTS;
    fixture_assert_refused(fixture, "no mesh to bake");
}

static void a_coarse_level_s_morph_follows_the_first_s(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    mu_part coarse = *add_level(fixture, 4, 4, 0);
    model->levels[0].parts.count++;
    fixture_add_morph(fixture, 0, "stout", mu_v3(1, 0, 0));
    fixture_add_morph(fixture, 1, "stout", mu_v3(1, 0, 0));
    model->levels[0].parts.count--;
    fixture_add_channel(
        fixture, (mu_channel){2, MU_MORPH_WEIGHTS, MU_LINEAR, 1, 2, (float[]){0, 1}, (float[]){0, 1}, NULL});
    assert_int_equal(muster_asset_get_info(fixture_bake(fixture))->morph_count, 1);
    mu_vec3 wanted = mu_add(primitive_of(fixture, &coarse)->positions[0], mu_v3(0.5F, 0, 0));
    assert_vec3_near(fixture_positions(fixture, 1, (mu_moment){0, 0.5F})[0], wanted, 1e-5);
}

static void outfit_parts_are_baked_but_not_drawn(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive cloak = test_tube_primitive(&fixture->model->arena, 3, 4, 3);
    size_t index = test_add_part(fixture->model, "cloak", &cloak, 0);
    mu_part_list outfit_parts = {&fixture->model->levels[0].parts.items[index], 1, 1};
    fixture->model->levels[0].parts.count--;
    mu_baker baker;
    mu_bytes file;
    assert_done(fixture->job, mu_baker_run(&baker, fixture->job, &fixture->job->arena, fixture->model, NULL,
                                           &outfit_parts) &&
                                  mu_baker_write(&baker, &fixture->job->arena, &file));
    assert_int_equal(baker.mesh_set.levels[0].mesh_count, 1);
    assert_int_equal(baker.mesh_set.levels[0].source_mesh_count, 1);
    assert_near(baker.levels.reference_size, 2, 1e-6);
    assert_true(baker.bounds.radius > 3);
}

static void the_animation_lod_is_baked_and_checked(void **state) {
    bake_fixture *fixture = *state;
    muster_animation_lod lod = {sizeof lod, 3, {8, 16}, {1, 2, 4}, 0.5F, {0, 1, 0}, 8, false};
    fixture->options.animation_lod = &lod;
    const muster_asset *asset = fixture_bake(fixture);
    muster_world *world = muster_world_create(NULL, NULL);
    assert_int_not_equal(muster_prepare(world, asset, NULL, NULL).generation, 0);
    assert_int_not_equal(muster_prepare(world, asset, &lod, NULL).generation, 0);
    lod.distances[1] = 20;
    assert_int_equal(muster_prepare(world, asset, &lod, NULL).generation, 0);
    muster_world_destroy(world);
    lod.distances[1] = 4;
    assert_null(muster_bake(fixture->job, fixture->model, &fixture->options));
    assert_int_equal(muster_job_error(fixture->job)->status, MUSTER_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(thresholds_come_from_the_options_the_file_or_a_default),
        TEST_WITH_FIXTURE(bad_thresholds_are_refused_by_name),
        TEST_WITH_FIXTURE(a_level_must_be_lighter_than_the_last),
        TEST_WITH_FIXTURE(levels_share_no_mesh_but_may_share_a_part),
        TEST_WITH_FIXTURE(an_empty_level_is_refused),
        TEST_WITH_FIXTURE(a_level_of_skipped_things_is_left_out),
        TEST_WITH_FIXTURE(a_model_with_nothing_to_draw_is_refused),
        TEST_WITH_FIXTURE(a_coarse_level_s_morph_follows_the_first_s),
        TEST_WITH_FIXTURE(outfit_parts_are_baked_but_not_drawn),
        TEST_WITH_FIXTURE(the_animation_lod_is_baked_and_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
