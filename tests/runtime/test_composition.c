// Riders, dropped items, queries on a world, and calls on arrays.
#include "player.h"

static mu_vec3 socket_position(const test_stage *stage, muster_character character, uint32_t socket) {
    mu_matrix matrix;
    assert_true(muster_get_socket(stage->world, character, socket, &matrix));
    return mu_matrix_column(&matrix, 3);
}

static mu_vec3 drawn_position(const test_stage *stage, muster_character character, uint32_t user_id) {
    assert_non_null(test_find(stage, character, user_id).instance);
    return mu_matrix_column(&test_find(stage, character, user_id).instance->transform, 3);
}

// Each rider has a lower index than its carrier, and so would come first in a frame.
static void riders_follow_their_sockets_and_levels_in_the_same_frame(void **state) {
    test_stage *stage = *state;
    muster_character stack[3];
    for (int i = 0; i < 3; i++) {
        stack[i] = muster_spawn(stage->world, stage->puppet.kind, NULL);
    }
    assert_true(muster_mount(stage->world, stack[0], stack[1], 0, NULL) &&
                muster_mount(stage->world, stack[1], stack[2], 1, NULL));
    assert_refused(stage, muster_mount(stage->world, stack[2], stack[0], 0, NULL), "itself");
    for (int frame = 0; frame < 9; frame++) {
        mu_transform place = test_at((float)frame, 0, 0);
        assert_true(muster_move(stage->world, stack[2], &place) &&
                    muster_set_level(stage->world, stack[2], frame % 3));
        test_step(stage, 0.1F);
        for (uint32_t i = 0; i < 2; i++) {
            assert_vec3_near(drawn_position(stage, stack[i], 0), socket_position(stage, stack[i + 1], i),
                             1e-5);
            assert_int_equal(test_state(stage, stack[i]).level, frame % 3);
        }
    }
    mu_vec3 left = test_position(stage, stack[1]);
    assert_true(muster_despawn(stage->world, stack[2]));
    test_step(stage, 0.1F);
    assert_int_equal(muster_get_carrier(stage->world, stack[1]).generation, 0);
    assert_vec3_near(test_position(stage, stack[1]), left, 1e-6);
}

static void a_dropped_item_stays_where_it_was_until_it_is_picked_up(void **state) {
    test_stage *stage = *state;
    muster_character puppet = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_item rod = muster_spawn_item(stage->world, stage->rod.kind);
    assert_refused(stage, muster_drop(stage->world, rod, NULL), "transform");
    assert_true(muster_set_item_user_id(stage->world, rod, 7) &&
                muster_attach(stage->world, rod, puppet, 0, NULL));
    test_step(stage, 0.3F);
    mu_matrix held = test_find(stage, puppet, 7).instance->transform;
    assert_true(muster_drop(stage->world, rod, NULL) && muster_despawn(stage->world, puppet));
    test_step(stage, 0.3F);
    assert_at_most(
        test_matrix_distance(&test_find(stage, (muster_character){0}, 7).instance->transform, &held), 1e-4);
    assert_int_equal(muster_list_characters(stage->world, NULL, 0), 0);
    test_look_away(stage);
    assert_int_equal(test_step(stage, 0.1F)->instance_count, 0);
    assert_true(
        muster_attach(stage->world, rod, muster_spawn(stage->world, stage->puppet.kind, NULL), 0, NULL));
    test_step(stage, 0.1F);
}

static void a_ray_meets_the_nearest_bone(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    mu_transform behind = test_at(0, 0, -3);
    muster_character far = muster_spawn(stage->world, stage->guest.kind, &behind);
    muster_character near = test_spawn_guest(stage, 0);
    test_look_away(stage);
    test_run(stage, 1);
    muster_ray ray = {{0, 1.68F, 5}, {0, 0, -2}, INFINITY, {0, 0}};
    muster_hit hit;
    assert_true(muster_pick(stage->world, &ray, &hit, sizeof hit) && hit.character.index == near.index);
    assert_int_equal(hit.joint, test_index(stage, MUSTER_NAME_JOINT, "head"));
    assert_near(hit.distance, 4.88, 0.06);
    assert_near(hit.position.z, 5 - hit.distance, 1e-5);
    ray.ignore = near;
    assert_true(muster_pick(stage->world, &ray, &hit, sizeof hit) && hit.character.index == far.index);
    ray.max_distance = 7;
    assert_false(muster_pick(stage->world, &ray, &hit, sizeof hit));
    ray = (muster_ray){{0, 0.3F, 5}, {0, 0, -1}, INFINITY, {0, 0}}; // between the shins
    assert_false(muster_pick(stage->world, &ray, &hit, sizeof hit));
    ray.origin.x = test_joint(stage, near, "calf_l", MUSTER_SPACE_WORLD).translation.x;
    assert_true(muster_pick(stage->world, &ray, &hit, sizeof hit));
    assert_int_equal(hit.joint, test_index(stage, MUSTER_NAME_JOINT, "calf_l"));
}

static void a_world_lists_and_bounds_what_it_holds(void **state) {
    test_stage *stage = *state;
    muster_bounds bounds;
    assert_false(muster_get_world_bounds(stage->world, &bounds));
    muster_character crowd[3];
    for (int i = 0; i < 3; i++) {
        mu_transform place = test_at(1000 * (float)i, 0, 0);
        crowd[i] = muster_spawn(stage->world, stage->puppet.kind, &place);
    }
    assert_true(muster_despawn(stage->world, crowd[0]));
    muster_character listed[2] = {0};
    assert_int_equal(muster_list_characters(stage->world, listed, 1), 2);
    assert_true(listed[0].index == crowd[1].index && listed[1].generation == 0);
    assert_int_equal(muster_list_kinds(stage->world, NULL, 0), 2);
    assert_true(muster_character_is_valid(stage->world, crowd[1]) &&
                muster_kind_is_valid(stage->world, stage->rod.kind));
    assert_false(muster_character_is_valid(stage->world, crowd[0]) ||
                 muster_item_is_valid(stage->world, (muster_item){UINT32_MAX, 1}));
    assert_true(muster_get_world_bounds(stage->world, &bounds));
    assert_true(bounds.min.x > 500 && bounds.min.x < 1000 && bounds.max.x > 2000);
    assert_true(muster_get_bounds(stage->world, crowd[1], &bounds) && bounds.max.x > 1000 &&
                bounds.max.x < 1500);
}

static void shifting_the_origin_moves_everything_and_makes_no_motion(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    mu_transform place = test_at(1000, 0, 0);
    muster_character player = muster_spawn(stage->world, stage->guest.kind, &place);
    muster_ik_target target = test_target(mu_v3(1002, 1.5F, 3));
    test_aim(stage, player, "gaze", &target);
    assert_true(muster_set_speed(stage->world, player, 0));
    test_run(stage, 2);
    mu_quat looking = test_joint(stage, player, "head", MUSTER_SPACE_MODEL).rotation;
    assert_true(muster_shift_origin(stage->world, mu_v3(999, 0, 0)));
    test_run(stage, 1);
    const muster_instance *drawn = test_find(stage, player, 0).instance;
    assert_true(drawn->transform.m[0][3] == 1 && drawn->previous_transform.m[0][3] == 1);
    assert_near(mu_quat_dot(test_joint(stage, player, "head", MUSTER_SPACE_MODEL).rotation, looking), 1,
                1e-6);
    muster_timings timings;
    muster_get_timings(stage->world, &timings, sizeof timings);
    assert_true(timings.visibility >= 0 && timings.posing >= 0);
}

static void bulk_calls_skip_what_single_calls_refuse(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character crowd[] = {test_spawn_guest(stage, 0), {9, 9}, test_spawn_guest(stage, 0)};
    mu_transform places[] = {test_at(1, 0, 0), test_at(2, 0, 0), test_at(3, 0, 0)};
    assert_int_equal(muster_move_many(stage->world, crowd, places, 3), 2);
    assert_contains(muster_world_error(stage->world)->message, "stale");
    mu_transform read[3];
    assert_int_equal(muster_get_transforms(stage->world, crowd, read, 3), 2);
    assert_true(read[0].translation.x == 1 && read[1].translation.x == 0 && read[2].translation.x == 3);
    uint32_t speed = test_index(stage, MUSTER_NAME_PARAMETER, "speed");
    assert_int_equal(muster_set_parameters(stage->world, crowd, speed, (float[]){NAN, 1, 3.5F}, 3), 1);
    assert_near(test_clip_weight(stage, crowd[2], "Run"), 1, 0);
}

static void an_image_has_an_id_that_never_comes_back(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    const muster_image *image = muster_asset_image(stage->guest.asset, 0);
    uint64_t first = muster_get_image_id(stage->world, image);
    assert_true(first != 0 && muster_release(stage->world, stage->guest.kind));
    test_run(stage, 1);
    uint32_t retired = test_count_events(stage, MUSTER_EVENT_IMAGES_RETIRED, 1);
    test_run(stage, 1);
    assert_int_equal(retired + test_count_events(stage, MUSTER_EVENT_IMAGES_RETIRED, 1), 1);
    assert_int_equal(muster_get_image_id(stage->world, image), 0);
    muster_prepare(stage->world, stage->guest.asset, NULL, NULL);
    assert_true(muster_get_image_id(stage->world, image) > first);
}

static void palettes_are_kept_only_for_those_in_view(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    for (int i = 0; i < 2000; i++) {
        mu_transform place = test_at(0, 0, i % 2 ? 20 : -20);
        muster_spawn(stage->world, stage->guest.kind, &place);
    }
    uint32_t first_count = 0;
    for (int turn = 0; turn < 3; turn++) {
        muster_view view = test_view(mu_v3(0, 1, 0), mu_v3(0, 1, turn % 2 ? 1 : -1));
        assert_true(muster_set_views(stage->world, &view, 1));
        const muster_frame *frame = test_step(stage, TEST_FRAME);
        first_count = turn == 0 ? frame->palette_count : first_count;
        assert_true(frame->instance_count == 1000 && frame->palette_count == first_count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(riders_follow_their_sockets_and_levels_in_the_same_frame),
        TEST_ON_STAGE(a_dropped_item_stays_where_it_was_until_it_is_picked_up),
        TEST_ON_STAGE(a_ray_meets_the_nearest_bone),
        TEST_ON_STAGE(a_world_lists_and_bounds_what_it_holds),
        TEST_ON_STAGE(shifting_the_origin_moves_everything_and_makes_no_motion),
        TEST_ON_STAGE(bulk_calls_skip_what_single_calls_refuse),
        TEST_ON_STAGE(an_image_has_an_id_that_never_comes_back),
        TEST_ON_STAGE(palettes_are_kept_only_for_those_in_view),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
