// Shadows and items that take levels by their own sizes.
#include "runtime/asset/asset.h"
#include "stage.h"

#define FRAME 0.125F
#define ROD 1 // a user id
#define SHADOW 1

static int32_t level_in(const test_stage *stage, uint32_t view, muster_character character,
                        uint32_t user_id) {
    const muster_batch *batch = test_find_in(stage, view, character, user_id).batch;
    return batch ? (int32_t)batch->level : MUSTER_HIDDEN;
}

// The puppet has that height on screen, and that many texels in a shadow map of 2048.
static void set_views(test_stage *stage, float screen_height, float texels) {
    const muster_asset_info *info = muster_asset_get_info(stage->puppet.asset);
    mu_vec3 target = info->reference_point;
    float distance = info->reference_size / (2 * screen_height * tanf(MU_PI / 8));
    muster_view views[] = {test_view(mu_add(target, mu_v3(0, 0, distance)), target),
                           test_view(mu_add(target, mu_v3(9, 9, 0)), target)};
    views[SHADOW].vertical_fov = 0;
    views[SHADOW].shadow_resolution = 2048;
    views[SHADOW].half_height = info->reference_size * 1024 / texels;
    assert_true(muster_set_views(stage->world, views, 2));
}

static muster_item give_rod(test_stage *stage, muster_character body, float scale) {
    muster_item rod = muster_spawn_item(stage->world, stage->rod.kind);
    mu_transform offset = {{0, 0, 0}, mu_quat_identity(), {scale, scale, scale}};
    assert_true(muster_set_item_user_id(stage->world, rod, ROD));
    assert_true(muster_attach(stage->world, rod, body, 0, &offset));
    return rod;
}

// The levels end at 432, 216 and 10.8 pixels.
static void a_shadow_draws_the_level_of_its_texels_in_the_same_pose(void **state) {
    test_stage *stage = *state;
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    give_rod(stage, body, 1);
    const struct {
        float height, texels;
        int32_t level, shadow_level;
    } cases[] = {{0.5F, 440, 0, 0}, {0.5F, 425, 0, 1}, {0.5F, 20, 0, 2},
                 {0.3F, 20, 1, 2},  {0.3F, 900, 1, 1}, {0.5F, 10, 0, MUSTER_HIDDEN},
                 {0.1F, 900, 2, 2}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        set_views(stage, cases[i].height, cases[i].texels);
        test_step(stage, FRAME);
        mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, FRAME * (float)(i + 1));
        assert_int_equal(level_in(stage, 0, body, 0), cases[i].level);
        assert_int_equal(level_in(stage, SHADOW, body, 0), cases[i].shadow_level);
        assert_int_equal(level_in(stage, SHADOW, body, ROD), MU_MIN(cases[i].shadow_level, 1));
        assert_at_most(test_drawn_error(stage, body, &pose), TEST_TOLERANCE);
        if (cases[i].shadow_level != MUSTER_HIDDEN) {
            assert_at_most(test_drawn_error_in(stage, SHADOW, body, &pose), TEST_TOLERANCE);
        }
    }
}

static void a_shared_pose_has_its_shadow_level_too(void **state) {
    test_stage *stage = *state;
    assert_true(muster_share_poses(stage->world, 0.2F, 1 << 20));
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    set_views(stage, 0.5F, 20);
    assert_int_equal(test_step(stage, 0.5F)->shared_count, 1);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.5F);
    assert_int_equal(level_in(stage, SHADOW, body, 0), 2);
    assert_at_most(test_drawn_error(stage, body, &pose), TEST_TOLERANCE);
    assert_at_most(test_drawn_error_in(stage, SHADOW, body, &pose), TEST_TOLERANCE);
    assert_true(muster_set_level(stage->world, body, 1));
    test_step(stage, 0);
    assert_int_equal(level_in(stage, SHADOW, body, 0), 1);
}

// Returns the puppet's screen height at which the rod, at a scale of one, has a height of one.
static float use_pictures(test_stage *stage) {
    stage->rod.asset->info.levels_by_picture = true;
    assert_true(muster_set_thresholds(stage->world, stage->rod.kind, (float[]){0.1F, 0.03F}, 2));
    const muster_asset *puppet = stage->puppet.asset;
    return puppet->info.reference_size /
           (stage->rod.asset->info.reference_size * puppet->file_sockets[0].stretch);
}

static void an_item_with_pictures_goes_by_its_own_size(void **state) {
    test_stage *stage = *state;
    float unit = use_pictures(stage);
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){9, 8, 0.01F * unit}, 3));
    assert_true(muster_set_level_hysteresis(stage->world, 0.1F));
    muster_character bodies[2];
    muster_item rods[2];
    for (int i = 0; i < 2; i++) {
        bodies[i] = muster_spawn(stage->world, stage->puppet.kind, NULL);
        rods[i] = give_rod(stage, bodies[i], i ? 10 : 1);
    }
    const float heights[] = {0.095F, 0.105F, 0.115F, 0.095F, 0.085F, 0.028F, 0.026F, 0.032F, 0.005F};
    const int32_t levels[] = {1, 1, 0, 0, 1, 1, MUSTER_HIDDEN, MUSTER_HIDDEN, MUSTER_HIDDEN};
    for (size_t i = 0; i < MU_COUNT(heights); i++) {
        test_view_at_height(stage, heights[i] * unit);
        test_step(stage, FRAME);
        assert_int_equal(level_in(stage, 0, bodies[0], ROD), levels[i]);
        assert_int_equal(level_in(stage, 0, bodies[1], ROD), heights[i] > 0.01F ? 0 : MUSTER_HIDDEN);
        muster_item_state item;
        assert_true(muster_get_item_state(stage->world, rods[0], &item, sizeof item));
        assert_int_equal(item.level, levels[i]);
    }
}

static void a_dropped_out_item_comes_back_between_turns_of_a_shared_pose(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(128);
    test_stage_rebuild(stage, NULL, &lod);
    float unit = use_pictures(stage);
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){9, 8, 0}, 3));
    assert_true(muster_share_poses(stage->world, 0.2F, 1 << 20));
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_item rod = give_rod(stage, body, 2);
    const float heights[] = {0.001F, 0.0149F, 0.0151F, 0.001F, 0.001F, 0.06F, 0.001F, 0.001F};
    const int32_t levels[] = {MUSTER_HIDDEN, MUSTER_HIDDEN, 1, MUSTER_HIDDEN, MUSTER_HIDDEN, 0,
                              MUSTER_HIDDEN, MUSTER_HIDDEN};
    for (size_t i = 0; i < MU_COUNT(heights); i++) {
        test_view_at_height(stage, heights[i] * unit);
        assert_int_equal(test_step(stage, FRAME)->shared_count, 1);
        assert_int_equal(level_in(stage, 0, body, ROD), levels[i]);
    }
    assert_true(muster_set_thresholds(stage->world, stage->rod.kind, (float[]){0.001F, 0}, 2));
    test_step(stage, 0);
    assert_int_equal(level_in(stage, 0, body, ROD), 0);
    assert_true(muster_set_item_level(stage->world, rod, 1));
    test_step(stage, FRAME);
    assert_int_equal(level_in(stage, 0, body, ROD), 1);
}

static void an_item_with_pictures_may_cast_no_shadow(void **state) {
    test_stage *stage = *state;
    float unit = use_pictures(stage);
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){9, 8, 0}, 3));
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    give_rod(stage, body, 1);
    const float shadow_heights[] = {0.2F, 0.05F, 0.02F};
    const int32_t levels[] = {0, 1, MUSTER_HIDDEN};
    for (size_t i = 0; i < MU_COUNT(levels); i++) {
        set_views(stage, 0.2F * unit, 1080 * shadow_heights[i] * unit);
        test_step(stage, FRAME);
        assert_int_equal(level_in(stage, 0, body, ROD), 0);
        assert_int_equal(level_in(stage, SHADOW, body, ROD), levels[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_BOTH_KERNELS(a_shadow_draws_the_level_of_its_texels_in_the_same_pose),
        TEST_ON_STAGE(a_shared_pose_has_its_shadow_level_too),
        TEST_ON_STAGE(an_item_with_pictures_goes_by_its_own_size),
        TEST_ON_STAGE(a_dropped_out_item_comes_back_between_turns_of_a_shared_pose),
        TEST_ON_STAGE(an_item_with_pictures_may_cast_no_shadow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
