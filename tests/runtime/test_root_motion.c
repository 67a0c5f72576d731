// Root motion in clips that are hard on it.
#include "player.h"

#define ROLL_KEYS 33

// A whole turn about X, as the root goes along it, with the slight lean that any real roll has.
static mu_model *rolling_puppet(muster_job *job, float heading) {
    mu_model *puppet = test_puppet(job);
    mu_clip *clip = &puppet->clips.items[PUPPET_LEAVE];
    float *times = MU_NEW(&puppet->arena, float, ROLL_KEYS);
    mu_quat *keys = MU_NEW(&puppet->arena, mu_quat, ROLL_KEYS);
    for (int i = 0; i < ROLL_KEYS; i++) {
        times[i] = (float)i / (ROLL_KEYS - 1);
        mu_quat roll =
            mu_quat_multiply(mu_quat_from_axis_angle(mu_v3(0, 0, 1), 0.1F * sinf(MU_PI * times[i])),
                             mu_quat_from_axis_angle(mu_v3(1, 0, 0), 2 * MU_PI * times[i]));
        keys[i] = mu_quat_multiply(mu_quat_from_axis_angle(mu_v3(0, 1, 0), heading * times[i]), roll);
    }
    clip->channels[clip->channel_count++] = (mu_channel){.node = 0,
                                                         .target = MU_ROTATION,
                                                         .interpolation = MU_LINEAR,
                                                         .width = 4,
                                                         .key_count = ROLL_KEYS,
                                                         .times = times,
                                                         .values = (float *)keys};
    return puppet;
}

static void a_roll_is_not_a_turn(void **state) {
    test_stage *stage = *state;
    for (int turns = 0; turns < 2; turns++) {
        test_invite_with(
            stage, rolling_puppet(stage->job, (float)turns),
            "{'version': 1, 'clips': {'leave': {'root_motion': {'bone': 'root', 'turn': true}}}}");
        muster_character puppet = test_spawn_guest(stage, 0);
        assert_true(muster_set_root_motion(stage->world, puppet, MUSTER_ROOT_MOTION_APPLY));
        test_play(stage, puppet, PUPPET_LEAVE, 0, 1);
        for (int step = 1; step <= 20; step++) {
            test_step(stage, 0.05F);
            mu_transform place;
            assert_true(muster_get_transform(stage->world, puppet, &place));
            assert_near(2 * atan2f(place.rotation.y, place.rotation.w), 0.05 * step * turns, 0.15);
        }
    }
}

static void a_single_pose_in_a_blend_does_not_hurry_the_walk(void **state) {
    test_stage *stage = *state;
    test_invite_with(
        stage, test_player_model(stage->job),
        "{'version': 1, 'parameters': {'speed': 'float'},"
        "'clips': {'Walk': {'root_motion': {'velocity': [0, 0, 1.2]}}}, 'layers': [{'states': {'move': "
        "{'blend': {'parameter': 'speed', 'clips': [{'clip': 'Aim', 'at': 0}, {'clip': 'Walk', 'at': "
        "1.2}]}}}}]}");
    muster_character guard = test_spawn_guest(stage, 0);
    assert_true(muster_set_root_motion(stage->world, guard, MUSTER_ROOT_MOTION_APPLY));
    test_set(stage, guard, "speed", 0.12F);
    test_run(stage, 90);
    assert_near(test_position(stage, guard).z, 0.18, 1e-4);
    assert_near(test_layer(stage, guard, 0).phase, 0.5, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(a_roll_is_not_a_turn),
        TEST_ON_STAGE(a_single_pose_in_a_blend_does_not_hurry_the_walk),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
