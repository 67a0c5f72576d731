// Look-at, two-bone IK and overrides, against the reference.
#include "player.h"
#include "reference.h"

#include "base/random.h"

#define CROWD 11
#define CLOSE 1e-3
#define GUARD_JOINTS 62

static const reference_layer base_only[4];

static mu_vec3 random_offset(mu_random *random, float size) {
    float x = mu_random_unit(random) - 0.5F;
    float y = mu_random_unit(random) - 0.5F;
    return mu_scale(mu_v3(x, y, mu_random_unit(random) - 0.5F), 2 * size);
}

static void spawn_walkers(test_stage *stage, muster_character *crowd) {
    test_invite_player(stage);
    for (int i = 0; i < CROWD; i++) {
        crowd[i] = test_spawn_guest(stage, (float)i / CROWD);
        test_set(stage, crowd[i], "forward", 0.2F * (float)i);
    }
    test_step(stage, 2);
}

static reference_vector origin_of(const reference_pose *pose, uint32_t joint) {
    return reference_point(pose, joint, (reference_vector){0});
}

// The guard's joints have the model's axes at rest, so the head looks along its own Z.
static void look_at(test_stage *stage, reference_pose *pose, reference_vector target) {
    const uint32_t bones[] = {test_index(stage, MUSTER_NAME_JOINT, "neck_01"),
                              test_index(stage, MUSTER_NAME_JOINT, "head")};
    for (int i = 0; i < 2; i++) {
        reference_vector head = origin_of(pose, bones[1]);
        reference_vector ahead = reference_point(pose, bones[1], (reference_vector){0, 0, 1});
        reference_turn(pose, bones[i], reference_direction(head, ahead), reference_direction(head, target),
                       i == 0 ? 0.4 : 1, (i == 0 ? 30 : 45) * (double)MU_PI / 180);
    }
}

static void a_look_at_matches_the_reference_within_and_past_its_limits(void **state) {
    test_stage *stage = *state;
    muster_character crowd[CROWD];
    mu_vec3 targets[CROWD];
    spawn_walkers(stage, crowd);
    for (int i = 0; i < CROWD; i++) {
        float angle = 0.4F * (float)(i - 5);
        targets[i] = mu_v3(3 * sinf(angle), 1 + 0.15F * (float)i, 3 * cosf(angle));
        muster_ik_target target = test_target(targets[i]);
        test_aim(stage, crowd[i], "gaze", i == 3 ? NULL : &target);
    }
    test_run(stage, 1);
    for (int i = 0; i < CROWD; i++) {
        reference_pose pose;
        reference_blend(stage->world, crowd[i], base_only, &pose);
        if (i != 3) {
            look_at(stage, &pose, reference_widen(targets[i]));
        }
        assert_at_most(reference_error(stage, crowd[i], &pose), CLOSE);
    }
}

// By the law of cosines.
static reference_vector knee_for(const reference_vector limb[3], reference_vector target,
                                 reference_vector pole) {
    double upper = reference_distance(limb[0], limb[1]);
    double lower = reference_distance(limb[1], limb[2]);
    double span = reference_distance(limb[0], target);
    double along = (upper * upper - lower * lower + span * span) / (2 * span);
    reference_vector way = reference_direction(limb[0], target);
    reference_vector to_pole = reference_add_scaled(pole, limb[0], -1);
    reference_vector aside = reference_direction(
        (reference_vector){0}, reference_add_scaled(to_pole, way, -reference_dot(to_pole, way)));
    return reference_add_scaled(reference_add_scaled(limb[0], way, along), aside,
                                sqrt(upper * upper - along * along));
}

static void two_bones_reach_their_target_and_bend_to_their_pole(void **state) {
    test_stage *stage = *state;
    static const char *const leg[] = {"thigh_l", "calf_l", "foot_l"};
    muster_character crowd[CROWD];
    muster_ik_target targets[CROWD];
    spawn_walkers(stage, crowd);
    mu_random random = {5};
    mu_transform place = {{3, 1, -2}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), 2), {2, 2, 2}};
    mu_matrix to_world = mu_matrix_from_transform(&place);
    for (int i = 0; i < CROWD; i++) {
        targets[i] = test_target(mu_add(mu_v3(0.15F, 0.4F, 0.1F), random_offset(&random, 0.2F)));
        targets[i].pole = mu_add(mu_v3(0.2F, 0.7F, 1), random_offset(&random, 0.5F));
        targets[i].pole_weight = 1;
        muster_ik_target in_world = targets[i];
        in_world.position = mu_matrix_point(&to_world, in_world.position);
        in_world.pole = mu_matrix_point(&to_world, in_world.pole);
        assert_true(muster_teleport(stage->world, crowd[i], &place));
        test_aim(stage, crowd[i], "left_leg", &in_world);
    }
    test_run(stage, 1);
    for (int i = 0; i < CROWD; i++) {
        reference_pose pose;
        reference_blend(stage->world, crowd[i], base_only, &pose);
        reference_vector limb[3];
        for (int j = 0; j < 3; j++) {
            limb[j] = origin_of(&pose, test_index(stage, MUSTER_NAME_JOINT, leg[j]));
        }
        limb[1] = knee_for(limb, reference_widen(targets[i].position), reference_widen(targets[i].pole));
        limb[2] = reference_widen(targets[i].position);
        for (int j = 0; j < 3; j++) {
            mu_transform solved = test_joint(stage, crowd[i], leg[j], MUSTER_SPACE_MODEL);
            assert_at_most(reference_distance(reference_widen(solved.translation), limb[j]), 1e-4);
            mu_quat q = test_joint(stage, crowd[i], leg[j], MUSTER_SPACE_LOCAL).rotation;
            pose.locals[test_index(stage, MUSTER_NAME_JOINT, leg[j])].rotation =
                (reference_rotation){q.x, q.y, q.z, q.w};
        }
        assert_at_most(reference_error(stage, crowd[i], &pose), CLOSE);
    }
}

static mu_vec3 foot_of(const test_stage *stage, muster_character character) {
    return test_joint(stage, character, "foot_l", MUSTER_SPACE_WORLD).translation;
}

static void a_limb_stretches_towards_what_it_cannot_reach(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    test_step(stage, 0);
    mu_vec3 hip = test_joint(stage, player, "thigh_l", MUSTER_SPACE_WORLD).translation;
    const mu_vec3 ways[] = {{0, 0, 50}, {0, 50, 0}, {0, 0, 0}, {1e15F, 0, 0}};
    for (size_t i = 0; i < MU_COUNT(ways); i++) {
        muster_ik_target target = test_target(mu_add(hip, ways[i]));
        test_aim(stage, player, "left_leg", &target);
        test_step(stage, 0);
        mu_vec3 reached = mu_sub(foot_of(stage, player), hip);
        assert_true(i == 2 ? mu_length(reached) < 0.1F : mu_dot(reached, mu_normalize(ways[i])) > 0.8F);
    }
}

static void a_foot_keeps_its_height_and_angle_above_a_slope(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    test_step(stage, 0);
    mu_transform flat = test_joint(stage, player, "foot_l", MUSTER_SPACE_WORLD);
    muster_ik_target ground = test_target(mu_v3(0, 0.1F, 0));
    ground.normal = mu_v3(-0.3F, 1, 0);
    test_aim(stage, player, "left_leg", &ground);
    test_step(stage, 0);
    mu_transform planted = test_joint(stage, player, "foot_l", MUSTER_SPACE_WORLD);
    assert_vec3_near(planted.translation,
                     mu_add(flat.translation, mu_v3(0, 0.1F + 0.3F * flat.translation.x, 0)), 1e-4);
    mu_quat tilt = mu_quat_multiply(planted.rotation, mu_quat_conjugate(flat.rotation));
    assert_vec3_near(mu_quat_rotate(tilt, mu_v3(0, 1, 0)), mu_normalize(ground.normal), 1e-4);
}

static void a_second_hand_holds_the_weapon_through_any_aim(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    muster_ik_target grip = test_target(mu_v3(0.06F, -0.03F, 0.08F));
    grip.space = MUSTER_SPACE_LOCAL;
    grip.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), -1);
    grip.rotation_weight = 1;
    test_aim(stage, player, "left_arm", &grip);
    test_set(stage, player, "aiming", 1);
    test_step(stage, 1);
    for (int i = 0; i < 10; i++) {
        test_set(stage, player, "yaw", 12 * (float)(i - 5));
        test_set(stage, player, "hit", (float)(i % 2));
        test_step(stage, 0.09F);
        mu_matrix socket;
        assert_true(muster_get_socket(stage->world, player,
                                      test_index(stage, MUSTER_NAME_SOCKET, "attachment.right.crossbow"),
                                      &socket));
        mu_transform hand = test_joint(stage, player, "hand_l", MUSTER_SPACE_WORLD);
        assert_vec3_near(hand.translation, mu_matrix_point(&socket, grip.position), 1e-4);
        assert_vec3_near(mu_quat_rotate(hand.rotation, mu_v3(1, 0, 0)),
                         mu_matrix_vector(&socket, mu_quat_rotate(grip.rotation, mu_v3(1, 0, 0))), 1e-3);
    }
}

static void ik_has_a_weight_and_fades_with_distance(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    assert_true(muster_set_speed(stage->world, player, 0));
    test_run(stage, 1);
    mu_vec3 rest = foot_of(stage, player);
    const float cases[][3] = {{5, 1, 1}, {5, 0.5F, 0.5F}, {30, 1, 0.5F}, {45, 1, 0}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        muster_view view = test_view(mu_v3(0, 0, cases[i][0]), mu_v3(0, 0, 0));
        muster_ik_target target = test_target(mu_add(rest, mu_v3(0, 0.3F, 0)));
        target.weight = cases[i][1];
        assert_true(muster_set_views(stage->world, &view, 1));
        test_aim(stage, player, "left_leg", &target);
        test_run(stage, 1);
        assert_near(foot_of(stage, player).y - rest.y, 0.3 * cases[i][2], 1e-3);
    }
}

static void wrong_targets_are_refused(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    muster_ik_target target = test_target(mu_v3(NAN, 0, 0));
    uint32_t gaze = test_index(stage, MUSTER_NAME_IK_CHAIN, "gaze");
    assert_refused(stage, muster_set_ik(stage->world, player, gaze, &target), "finite");
    target = test_target(mu_v3(0, 0, 0));
    assert_refused(stage, muster_set_ik(stage->world, player, 4, &target), "chain");
    target.space = MUSTER_SPACE_LOCAL;
    assert_refused(stage, muster_set_ik(stage->world, player, gaze, &target), "socket");
}

static void a_whole_pose_goes_in_as_it_came_out_and_is_still_culled(void **state) {
    test_stage *stage = *state;
    muster_character crowd[CROWD];
    spawn_walkers(stage, crowd);
    mu_transform place = {{5, 0, 1}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), 1), {1, 1, 1}};
    assert_true(muster_teleport(stage->world, crowd[0], &place) &&
                muster_teleport(stage->world, crowd[9], &place));
    for (int round = 0; round < 4; round++) {
        muster_space space = (muster_space)(round % 3);
        mu_transform joints[GUARD_JOINTS];
        if (round == 3) {
            test_look_away(stage);
        }
        assert_true(muster_evaluate(stage->world, 0.1F) &&
                    muster_get_pose(stage->world, crowd[9], space, joints, GUARD_JOINTS) &&
                    muster_set_pose(stage->world, crowd[0], space, joints, GUARD_JOINTS) &&
                    muster_commit(stage->world));
        reference_pose pose;
        reference_blend(stage->world, crowd[9], base_only, &pose);
        assert_true(round == 3 ? muster_get_frame(stage->world)->instance_count == 0
                               : reference_error(stage, crowd[0], &pose) < CLOSE);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_BOTH_KERNELS(a_look_at_matches_the_reference_within_and_past_its_limits),
        TEST_ON_BOTH_KERNELS(two_bones_reach_their_target_and_bend_to_their_pole),
        TEST_ON_STAGE(a_limb_stretches_towards_what_it_cannot_reach),
        TEST_ON_BOTH_KERNELS(a_foot_keeps_its_height_and_angle_above_a_slope),
        TEST_ON_BOTH_KERNELS(a_second_hand_holds_the_weapon_through_any_aim),
        TEST_ON_STAGE(ik_has_a_weight_and_fades_with_distance),
        TEST_ON_STAGE(wrong_targets_are_refused),
        TEST_ON_BOTH_KERNELS(a_whole_pose_goes_in_as_it_came_out_and_is_still_culled),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
