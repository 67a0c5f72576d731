// Blend spaces and layers, in mixed crowds, against the reference.
#include "player.h"
#include "reference.h"

#include "base/random.h"

#define CROWD 21
#define CLOSE 3e-4

static float between(mu_random *random, float low, float high) {
    return low + (high - low) * mu_random_unit(random);
}

static void the_player_matches_the_reference(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    const reference_layer layers[] = {
        {0}, {"spine_01", 1, false, 0}, {"spine_01", 1, true, test_index(stage, MUSTER_NAME_CLIP, "Aim")}};
    muster_character crowd[CROWD];
    mu_random random = {3};
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = test_spawn_guest(stage, mu_random_unit(&random));
    }
    for (int round = 0; round < 4; round++) {
        for (int i = 1; i < CROWD; i++) {
            test_set(stage, crowd[i], "leftward", between(&random, -1, 1));
            test_set(stage, crowd[i], "forward", between(&random, -1.5F, 4));
            test_set(stage, crowd[i], "yaw", between(&random, -70, 70));
            test_set(stage, crowd[i], "pitch", between(&random, -50, 50));
            test_set(stage, crowd[i], "aiming", mu_random_unit(&random) < 0.7F);
        }
        test_step(stage, round % 2 ? 0.4F : 0.11F);
        for (int i = 0; i < CROWD; i++) {
            reference_pose pose;
            reference_blend(stage->world, crowd[i], layers, &pose);
            assert_at_most(reference_error(stage, crowd[i], &pose), CLOSE);
        }
    }
}

// The puppet has uneven and negative scales, and a bind pose that is not its rest. Its keys are far apart,
// and the kernel does not normalise between them before it blends, which shifts the weights a little, so
// only those that land on the keys at 0.4 s are held closely.
static void eight_layers_match_the_reference(void **state) {
    test_stage *stage = *state;
    test_invite_with(
        stage, test_puppet(stage->job),
        "{'version': 2, 'parameters': {'w': 'float'}, 'layers': ["
        "{'states': {'a': {'clip': 'wave'}}},"
        "{'mask': {'spine': 0.5}, 'states': {'b': {'clip': 'stutter'}}},"
        "{'additive': true, 'reference': 'rest', 'weight': 0.6, 'states': {'c': {'clip': 'wave', 'speed': "
        "-1.5}}},"
        "{'mask': {'arm': 1}, 'weight_parameter': 'w', 'states': {'d': {'clip': 'wave', 'speed': 3.5}}},"
        "{'additive': true, 'mask': {'spine': 0.7}, 'states': {'e': {'clip': 'squash'}}},"
        "{'additive': true, 'weight': 0.1, 'states': {'f': {'clip': 'leave'}}},"
        "{'additive': true, 'weight': 0.02, 'states': {'g': {'clip': 'swell'}}},"
        "{'mask': {'leg': 0.3}, 'states': {'h': {'clip': 'stutter', 'speed': 0.5}}}]}");
    const reference_layer layers[] = {{0},
                                      {"spine", 0.5, false, 0},
                                      {NULL, 1, true, MUSTER_REST_POSE},
                                      {"arm", 1, false, 0},
                                      {"spine", 0.7, true, PUPPET_SQUASH},
                                      {NULL, 1, true, PUPPET_LEAVE},
                                      {NULL, 1, true, PUPPET_SWELL},
                                      {"leg", 0.3, false, 0}};
    muster_character crowd[CROWD];
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = test_spawn_guest(stage, i % 2 ? (float)i / CROWD : 0);
        test_set(stage, crowd[i], "w", (float)(i % 3) / 2);
    }
    for (int round = 0; round < 3; round++) {
        test_step(stage, round == 0 ? 0.4F : 0.137F);
        for (int i = 0; i < CROWD; i++) {
            reference_pose pose;
            reference_blend(stage->world, crowd[i], layers, &pose);
            assert_at_most(reference_error(stage, crowd[i], &pose), round == 0 && i % 2 == 0 ? CLOSE : 0.01);
        }
    }
}

static void a_freeform_blend_gives_back_its_parameters(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    test_set(stage, player, "aiming", 1);
    const float cases[][4] = {{20, 10, 20, 10}, {-30, -15, -30, -15}, {60, 0, 60, 0}, {0, 90, 0, 40}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        test_set(stage, player, "yaw", cases[i][0]);
        test_set(stage, player, "pitch", cases[i][1]);
        test_step(stage, 2);
        assert_near(
            60 * (test_clip_weight(stage, player, "AimLeft") - test_clip_weight(stage, player, "AimRight")),
            cases[i][2], 0.01);
        assert_near(
            40 * (test_clip_weight(stage, player, "AimUp") - test_clip_weight(stage, player, "AimDown")),
            cases[i][3], 0.01);
    }
}

static void a_directional_blend_turns_smoothly_and_goes_its_way(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    static const char *const clips[] = {"Idle", "Walk", "Run", "WalkBack", "StrafeLeft", "StrafeRight"};
    muster_character player = test_spawn_guest(stage, 0);
    assert_true(muster_set_root_motion(stage->world, player, MUSTER_ROOT_MOTION_KEEP));
    float before[MU_COUNT(clips)];
    for (int degrees = 0; degrees <= 360; degrees += 2) {
        mu_vec3 way = mu_v3(sinf((float)degrees * MU_PI / 180), 0, cosf((float)degrees * MU_PI / 180));
        test_set(stage, player, "leftward", 0.8F * way.x);
        test_set(stage, player, "forward", 0.8F * way.z);
        mu_transform moved;
        for (int i = 0; i < 2; i++) {
            test_step(stage, 3);
            assert_true(muster_take_root_motion(stage->world, player, &moved));
        }
        assert_true(mu_dot(mu_normalize(moved.translation), way) > 0.98F);
        float total = 0;
        for (size_t i = 0; i < MU_COUNT(clips); i++) {
            float weight = test_clip_weight(stage, player, clips[i]);
            assert_at_most(degrees > 0 ? fabsf(weight - before[i]) : 0, 0.05);
            total += before[i] = weight;
        }
        assert_near(total, 1, 1e-5);
    }
}

static void sync_events_fall_together(void **state) {
    test_stage *stage = *state;
    test_invite_with(stage, test_puppet(stage->job),
                     "{'version': 2, 'parameters': {'x': {'type': 'float', 'default': 0.4}}, 'clips': {"
                     "'wave': {'events': [{'name': 'l', 'time': 0.1}, {'name': 'r', 'time': 0.3}]},"
                     "'squash': {'events': [{'name': 'r', 'time': 0.2}, {'name': 'l', 'time': 0.6}]}},"
                     "'layers': [{'states': {'s': {'blend': {'parameter': 'x', 'sync': ['l', 'r'],"
                     "'clips': [{'clip': 'wave', 'at': 0}, {'clip': 'squash', 'at': 1}]}}}}]}");
    muster_character puppet = test_spawn_guest(stage, 0);
    uint32_t heard = 0;
    for (int frame = 0; frame < 2000; frame++) {
        test_step(stage, 0.001F);
        muster_playing_clip clips[2];
        assert_int_equal(muster_get_playing_clips(stage->world, puppet, clips, 2), 2);
        if (test_count_events(stage, MUSTER_EVENT_CLIP, (int32_t)test_index(stage, MUSTER_NAME_EVENT, "r"))) {
            assert_near(clips[0].time, 0.3, 0.003);
            assert_near(clips[1].time, 0.2, 0.003);
            heard++;
        }
    }
    assert_int_equal(heard, 2);
}

static void a_state_plays_backwards_with_its_events_and_its_motion(void **state) {
    test_stage *stage = *state;
    test_invite_with(
        stage, test_puppet(stage->job),
        "{'version': 2, 'parameters': {'rate': {'type': 'float', 'default': -1}}, 'clips': {'leave': "
        "{'root_motion': {'bone': 'root'}, 'events': [{'name': 'e', 'time': 0.7}]}},"
        "'layers': [{'states': {'s': {'clip': 'leave', 'speed_parameter': 'rate'}}}]}");
    muster_character puppet = test_spawn_guest(stage, 0.5F);
    assert_true(muster_set_root_motion(stage->world, puppet, MUSTER_ROOT_MOTION_APPLY));
    test_step(stage, 0.75F);
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_CLIP, 0), 0);
    assert_near(test_layer(stage, puppet, 0).phase, 0.75, 1e-5);
    test_step(stage, 0.25F);
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_CLIP, 0), 1);
    assert_near(test_position(stage, puppet).x, -10, 1e-3);
}

static void there_is_room_for_many_floats_and_for_ints(void **state) {
    test_stage *stage = *state;
    const char *floats = "";
    for (int i = 0; i < 100; i++) {
        floats = mu_arena_format(&stage->job->arena, "%s'f%d': 'float',", floats, i);
    }
    test_invite_with(
        stage, test_puppet(stage->job),
        mu_arena_format(&stage->job->arena,
                        "{'version': 2, 'parameters': {%s 'n': 'int'}, 'layers': [{'start': 'a',"
                        "'states': {'a': {'clip': 'wave'}, 'b': {'clip': 'squash'}}, 'transitions': "
                        "[{'to': 'b', 'when': ['n == 2', 'f99 > 1']}]}]}",
                        floats));
    muster_character puppet = test_spawn_guest(stage, 0);
    uint32_t number = test_index(stage, MUSTER_NAME_PARAMETER, "n");
    test_set(stage, puppet, "f99", 1.5F);
    for (int32_t value = 3; value >= 2; value--) {
        assert_true(muster_set_int(stage->world, puppet, number, value));
        test_run(stage, 1);
        assert_int_equal(test_layer(stage, puppet, 0).state,
                         test_index(stage, MUSTER_NAME_STATE, value == 2 ? "b" : "a"));
    }
    float read;
    assert_true(muster_get_parameter(stage->world, puppet, number, &read) && read == 2);
    assert_false(muster_set_float(stage->world, puppet, number, 1));
    assert_int_equal(muster_set_parameters(stage->world, &puppet, number, &(float){0.5F}, 1), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_BOTH_KERNELS(the_player_matches_the_reference),
        TEST_ON_BOTH_KERNELS(eight_layers_match_the_reference),
        TEST_ON_STAGE(a_freeform_blend_gives_back_its_parameters),
        TEST_ON_STAGE(a_directional_blend_turns_smoothly_and_goes_its_way),
        TEST_ON_STAGE(sync_events_fall_together),
        TEST_ON_STAGE(a_state_plays_backwards_with_its_events_and_its_motion),
        TEST_ON_STAGE(there_is_room_for_many_floats_and_for_ints),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
