// What a character does must not depend on how often it is evaluated, nor on the length of the steps.
#include "player.h"

#include "runtime/world/world.h"

static const uint32_t intervals[] = {1, 8, 32};

static muster_character spawn_at_interval(test_stage *stage, uint32_t interval) {
    muster_character character = test_spawn_guest(stage, 0);
    assert_true(muster_set_interval(stage->world, character, interval) &&
                muster_set_root_motion(stage->world, character, MUSTER_ROOT_MOTION_APPLY));
    return character;
}

static uint32_t count_own_events(const test_stage *stage, muster_character character) {
    const muster_frame *frame = muster_get_frame(stage->world);
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        count += muster_frame_event(frame, i)->character.index == character.index;
    }
    return count;
}

static void a_guard_stops_in_the_same_place_at_any_interval(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    for (size_t i = 0; i < MU_COUNT(intervals); i++) {
        muster_character guard = spawn_at_interval(stage, intervals[i]);
        test_set(stage, guard, "speed", 3.5F);
        test_run(stage, 45);
        test_set(stage, guard, "speed", 0);
        test_run(stage, 45);
        assert_vec3_near(test_position(stage, guard), mu_v3(0, 0, 3.5F * 0.75F), 1e-4);
    }
}

static void give_orders(test_stage *stage, muster_character player, int frame) {
    if (frame % 37 == 5) {
        test_set(stage, player, "forward", (float)(frame % 4));
        test_set(stage, player, "leftward", (float)(frame % 3 - 1));
    }
    if (frame % 53 == 9) {
        test_set(stage, player, "hit", 1);
        test_set(stage, player, "aiming", (float)(frame % 2));
        test_set(stage, player, "health", frame == 168 ? 0 : 1);
    }
}

static void a_player_ends_in_the_same_state_seen_or_not_and_on_a_server(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    mu_vec3 place = {0};
    muster_layer_state layers[4];
    uint32_t event_count = 0;
    for (int run = 0; run < 4; run++) {
        muster_world_options options;
        muster_world_options_init(&options, sizeof options);
        options.no_posing = run == 3;
        test_stage_rebuild(stage, &options, NULL);
        muster_character player = spawn_at_interval(stage, intervals[run % 3]);
        uint32_t events = 0;
        for (int frame = 0; frame < 320; frame++) {
            give_orders(stage, player, frame);
            const muster_frame *made = test_step(stage, TEST_FRAME);
            events += made->event_count;
            assert_true(run < 3 || made->posed_count + made->instance_count == 0);
        }
        place = run == 0 ? test_position(stage, player) : place;
        event_count = run == 0 ? events : event_count;
        assert_vec3_near(test_position(stage, player), place, 2e-3);
        assert_int_equal(events, event_count);
        for (uint32_t i = 0; i < MU_COUNT(layers); i++) {
            layers[i] = run == 0 ? test_layer(stage, player, i) : layers[i];
            assert_int_equal(test_layer(stage, player, i).state, layers[i].state);
            assert_near(test_layer(stage, player, i).phase, layers[i].phase, 1e-3);
        }
        assert_true(test_joint(stage, player, "head", MUSTER_SPACE_MODEL).translation.y > 1);
    }
}

static void prompt_events_come_on_their_own_frame_without_posing(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    for (int by_policy = 0; by_policy < 2; by_policy++) {
        muster_animation_lod lod = test_interval(16);
        lod.prompt_events = by_policy;
        test_stage_rebuild(stage, NULL, &lod);
        muster_character near = spawn_at_interval(stage, 1);
        muster_character far = spawn_at_interval(stage, 0);
        assert_true(muster_set_prompt_events(stage->world, far, !by_policy));
        test_set(stage, near, "speed", 3.5F);
        test_set(stage, far, "speed", 3.5F);
        uint32_t posed = 0;
        for (int frame = 0; frame < 160; frame++) {
            posed += test_step(stage, TEST_FRAME)->posed_count;
            assert_int_equal(count_own_events(stage, far), count_own_events(stage, near));
        }
        assert_in_range(posed, 170, 171);
    }
}

static void steps_of_zero_move_nothing_but_still_cull(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = spawn_at_interval(stage, 8);
    test_set(stage, guard, "speed", 3.5F);
    test_run(stage, 47);
    muster_instance before = *test_find(stage, guard, 0).instance;
    for (int frame = 0; frame < 20; frame++) {
        assert_int_equal(test_step(stage, 0)->event_count + muster_get_frame(stage->world)->posed_count, 0);
        assert_memory_equal(&test_find(stage, guard, 0).instance->transform, &before.transform,
                            sizeof(mu_matrix));
    }
    test_look_away(stage);
    assert_int_equal(test_step(stage, 0)->instance_count, 0);
}

static void a_turn_that_is_multiplied_in_every_frame_does_not_pile_up(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = spawn_at_interval(stage, 8);
    assert_true(muster_set_speed(stage->world, guard, 0));
    test_run(stage, 1);
    mu_quat turn = mu_quat_from_axis_angle(mu_v3(0, 1, 0), MU_PI / 18);
    mu_quat wanted = mu_quat_multiply(turn, test_joint(stage, guard, "head", MUSTER_SPACE_LOCAL).rotation);
    for (int frame = 0; frame < 20; frame++) {
        assert_true(muster_evaluate(stage->world, TEST_FRAME));
        mu_transform head = test_joint(stage, guard, "head", MUSTER_SPACE_LOCAL);
        head.rotation = mu_quat_multiply(turn, head.rotation);
        assert_true(muster_set_joint(stage->world, guard, test_index(stage, MUSTER_NAME_JOINT, "head"),
                                     MUSTER_SPACE_LOCAL, &head) &&
                    muster_commit(stage->world));
        assert_near(fabsf(mu_quat_dot(test_joint(stage, guard, "head", MUSTER_SPACE_LOCAL).rotation, wanted)),
                    1, 1e-6);
    }
}

static void small_steps_add_up_far_from_the_origin(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = spawn_at_interval(stage, 1);
    mu_transform place = test_at(0, 0, 20000);
    assert_true(muster_teleport(stage->world, guard, &place));
    test_set(stage, guard, "speed", 1.2F);
    for (int frame = 0; frame < 2400; frame++) {
        assert_true(muster_update(stage->world, 1.0F / 240));
    }
    assert_near(test_position(stage, guard).z, 20012, 0.002);
}

static void a_long_clip_ends_on_time(void **state) {
    test_stage *stage = *state;
    mu_model *slow = test_puppet(stage->job);
    mu_clip *clip = &slow->clips.items[PUPPET_LEAVE];
    clip->end = 600;
    for (int key = 0; key < 3; key++) {
        clip->channels[0].times[key] *= 600;
    }
    test_invite(stage, slow, NULL);
    test_play(stage, test_spawn_guest(stage, 0), PUPPET_LEAVE, 0, 1);
    int frames = 0;
    do {
        assert_true(muster_update(stage->world, 1.0F / 240));
    } while (++frames < 150000 && !test_count_events(stage, MUSTER_EVENT_FINISHED, PUPPET_LEAVE));
    assert_in_range(frames, 600 * 240 - 1, 600 * 240 + 1);
}

static void an_enormous_step_gives_few_events_and_its_memory_back(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    const uint32_t count = 1000;
    for (uint32_t i = 0; i < count; i++) {
        test_set(stage, spawn_at_interval(stage, 1), "speed", 3.5F);
    }
    assert_in_range(test_step(stage, 300)->event_count, count, 48 * count);
    assert_near(test_position(stage, (muster_character){0, 1}).z, 1050, 0.1);
    test_run(stage, 2);
    size_t room = stage->world->output.events.capacity;
    for (uint32_t i = 0; i < stage->world->work.slice_capacity; i++) {
        room += stage->world->work.slices[i].events.capacity;
    }
    assert_at_most(room, 10 * count);
}

static void a_guard_takes_256_bytes_at_most(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = spawn_at_interval(stage, 8);
    test_set(stage, guard, "attack", 1);
    test_run(stage, 20);
    assert_null(mu_extras_at(stage->world, guard.index));
    assert_in_range(sizeof(mu_character_block) / MU_BLOCK + sizeof(mu_pool_slot) + sizeof(mu_root_state) +
                        (size_t)2 * mu_block_of(stage->world, guard.index)->animator_size,
                    0, 256);
}

static void smoothing_gives_the_same_place_at_any_interval_and_frame_rate(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    for (int rate = 50; rate <= 144; rate += 94) {
        muster_character players[] = {spawn_at_interval(stage, 1), spawn_at_interval(stage, 32)};
        for (int frame = 0; frame < 10 * rate; frame++) {
            int order = frame / (rate / 2);
            for (int i = 0; i < 2; i++) {
                test_set(stage, players[i], "forward", order % 2 ? 0 : 3.5F);
                test_set(stage, players[i], "leftward", order % 3 ? 0 : 0.8F);
            }
            assert_true(muster_update(stage->world, 1 / (float)rate));
        }
        assert_true(test_position(stage, players[0]).z > 10);
        assert_vec3_near(test_position(stage, players[1]), test_position(stage, players[0]), 3e-4);
    }
}

static void a_rider_is_in_the_same_place_at_any_interval_of_its_carrier(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character riders[3];
    for (int i = 0; i < 3; i++) {
        muster_character carrier = spawn_at_interval(stage, intervals[i]);
        riders[i] = muster_spawn(stage->world, stage->puppet.kind, NULL);
        assert_true(muster_mount(stage->world, riders[i], carrier,
                                 test_index(stage, MUSTER_NAME_SOCKET, "attachment.right.sword"), NULL) &&
                    muster_set_prompt_events(stage->world, carrier, i == 1));
        test_set(stage, carrier, "speed", 3.5F);
    }
    for (int frame = 0; frame < 45; frame++) {
        test_run(stage, 1);
        assert_vec3_near(test_position(stage, riders[1]), test_position(stage, riders[0]), 1e-4);
        assert_vec3_near(test_position(stage, riders[2]), test_position(stage, riders[0]), 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(a_guard_stops_in_the_same_place_at_any_interval),
        TEST_ON_STAGE(a_player_ends_in_the_same_state_seen_or_not_and_on_a_server),
        TEST_ON_STAGE(prompt_events_come_on_their_own_frame_without_posing),
        TEST_ON_STAGE(steps_of_zero_move_nothing_but_still_cull),
        TEST_ON_STAGE(a_turn_that_is_multiplied_in_every_frame_does_not_pile_up),
        TEST_ON_STAGE(small_steps_add_up_far_from_the_origin),
        TEST_ON_STAGE(a_long_clip_ends_on_time),
        TEST_ON_STAGE(an_enormous_step_gives_few_events_and_its_memory_back),
        TEST_ON_STAGE(a_guard_takes_256_bytes_at_most),
        TEST_ON_STAGE(smoothing_gives_the_same_place_at_any_interval_and_frame_rate),
        TEST_ON_STAGE(a_rider_is_in_the_same_place_at_any_interval_of_its_carrier),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
