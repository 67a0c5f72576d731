#include "stage.h"
#include "tools/rig/find_bone.h"

static muster_item spawn_rod(test_stage *stage, uint32_t user_id) {
    muster_item item = muster_spawn_item(stage->world, stage->rod.kind);
    assert_true(muster_set_item_user_id(stage->world, item, user_id));
    return item;
}

static void put_in_hand(test_stage *stage, muster_item item, muster_character body,
                        const mu_transform *offset) {
    uint32_t hand = muster_find_socket(stage->world, stage->puppet.kind, "attachment.hand");
    assert_true(muster_attach(stage->world, item, body, hand, offset));
}

static muster_item_state item_state(const test_stage *stage, muster_item item) {
    muster_item_state state;
    assert_true(muster_get_item_state(stage->world, item, &state, sizeof state));
    return state;
}

static mu_matrix then(mu_matrix parent, mu_transform local) {
    mu_matrix matrix = mu_matrix_from_transform(&local);
    return mu_matrix_multiply(&parent, &matrix);
}

static mu_matrix hand_at(test_stage *stage, mu_transform place, float time) {
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, time);
    mu_matrix body = mu_matrix_from_transform(&place);
    return mu_matrix_multiply(&body, &pose.worlds[mu_match_node(pose.model, "attachment.hand")]);
}

// The frame and the query must agree.
static int32_t drawn_level(const test_stage *stage, muster_character body, muster_item item,
                           uint32_t user_id) {
    test_drawn drawn = test_find(stage, body, user_id);
    int32_t level = drawn.batch ? (int32_t)drawn.batch->level : MUSTER_HIDDEN;
    assert_int_equal(item_state(stage, item).level, level);
    return level;
}

static void assert_drawn_at(const test_stage *stage, muster_character body, muster_item item,
                            uint32_t user_id, mu_matrix expected) {
    const muster_instance *instance = test_find(stage, body, user_id).instance;
    assert_non_null(instance);
    assert_at_most(test_matrix_distance(&instance->transform, &expected), 2 * TEST_TOLERANCE);
    muster_item_state state = item_state(stage, item);
    assert_at_most(test_matrix_distance(&state.transform, &instance->transform), 1e-3);
}

// The last level leaves the hand's joint out, and its socket must move all the same.
static void items_on_items_never_lag_in_any_order_of_creation(void **state) {
    test_stage *stage = *state;
    mu_transform grip = {{0, -0.1F, 0}, mu_quat_from_axis_angle(mu_v3(0, 0, 1), 0.5F), {0.5F, 0.5F, 0.5F}};
    for (int order = 0; order < 4; order++) {
        muster_item rods[2];
        rods[order % 2] = spawn_rod(stage, 1 + order % 2);
        muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
        rods[1 - order % 2] = spawn_rod(stage, 2 - order % 2);
        muster_set_level(stage->world, body, 2);
        for (int i = 0; i < 2; i++) {
            if (i == order / 2) {
                put_in_hand(stage, rods[0], body, &grip);
            } else {
                assert_true(muster_attach_to_item(stage->world, rods[1], rods[0], 0, &grip));
            }
        }
        mu_matrix before = {{{0}}};
        for (int step = 1; step < 4; step++) {
            mu_transform place = {
                {(float)step, 0, 0}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), (float)step), {1, 1, 1}};
            assert_true(muster_move(stage->world, body, &place));
            test_step(stage, 0.3F);
            mu_matrix first = then(hand_at(stage, place, 0.3F * (float)step), grip);
            assert_drawn_at(stage, body, rods[0], 1, first);
            assert_drawn_at(stage, body, rods[1], 2, then(then(first, test_at(0, 2, 0)), grip));
            const muster_instance *instance = test_find(stage, body, 2).instance;
            assert_at_most(test_matrix_distance(&instance->previous_transform,
                                                step == 1 ? &instance->transform : &before),
                           1e-5);
            before = instance->transform;
        }
    }
}

static void equipping_between_evaluations_keeps_the_pose(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(8);
    test_stage_rebuild(stage, NULL, &lod);
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    test_step(stage, 0.1F);
    test_step(stage, 0.1F);
    muster_item rod = spawn_rod(stage, 1);
    put_in_hand(stage, rod, body, NULL);
    mu_pose committed = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.1F);
    for (int x = 1; x <= 2; x++) {
        mu_transform place = test_at((float)x, 0, 0);
        assert_true(muster_move(stage->world, body, &place));
        test_step(stage, 0.1F);
        assert_at_most(test_drawn_error(stage, body, &committed), TEST_TOLERANCE);
        assert_drawn_at(stage, body, rod, 1, hand_at(stage, place, 0.1F));
    }
    assert_true(muster_detach(stage->world, rod));
    for (int number = 5; number <= 8; number++) {
        assert_int_equal(test_step(stage, 0.1F)->instance_count, 1);
    }
    mu_pose later = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.8F);
    assert_at_most(test_drawn_error(stage, body, &later), TEST_TOLERANCE);
}

static void an_automatic_item_follows_the_level_from_first_equip(void **state) {
    test_stage *stage = *state;
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    test_view_at_height(stage, 0.001F);
    test_step(stage, 0);
    muster_item rod = spawn_rod(stage, 1);
    put_in_hand(stage, rod, body, NULL);
    const float heights[] = {0.001F, 0.1F, 0.3F, 0.5F, 0.001F, 0.5F};
    const int32_t levels[] = {MUSTER_HIDDEN, 1, 1, 0, MUSTER_HIDDEN, 0};
    for (size_t i = 0; i < MU_COUNT(heights); i++) {
        test_view_at_height(stage, heights[i]);
        test_step(stage, 0.1F);
        assert_int_equal(drawn_level(stage, body, rod, 1), levels[i]);
    }
    assert_drawn_at(stage, body, rod, 1, hand_at(stage, test_at(0, 0, 0), 0.6F));
}

static void a_manual_item_is_left_to_the_host(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_character body = muster_spawn(world, stage->puppet.kind, NULL);
    muster_item rod = spawn_rod(stage, 1);
    muster_item tassel = spawn_rod(stage, 2);
    put_in_hand(stage, rod, body, NULL);
    assert_true(muster_attach_to_item(world, tassel, rod, 0, NULL));
    assert_false(muster_set_item_level(world, rod, 2));
    assert_true(muster_set_item_level(world, rod, 0));
    test_view_at_height(stage, 0.001F);
    test_step(stage, 0.2F);
    assert_null(test_find(stage, body, 0).batch);
    assert_int_equal(drawn_level(stage, body, rod, 1), 0);
    assert_drawn_at(stage, body, rod, 1, hand_at(stage, test_at(0, 0, 0), 0.2F));

    assert_true(muster_watch(world, body, true));
    test_view_at_height(stage, 0.1F);
    assert_true(muster_evaluate(world, 0.1F));
    int32_t body_level = muster_frame_event(muster_get_frame(world), 0)->value;
    assert_true(muster_set_item_level(world, rod, muster_item_level_for(stage->rod.asset, body_level)));
    assert_true(muster_commit(world));
    assert_int_equal(drawn_level(stage, body, rod, 1), 1);

    assert_true(muster_set_item_level(world, rod, MUSTER_HIDDEN));
    test_step(stage, 0);
    assert_int_equal(drawn_level(stage, body, tassel, 2), MUSTER_HIDDEN);
    assert_true(muster_set_item_level(world, rod, MUSTER_AUTOMATIC));
    test_view_at_height(stage, 0.5F);
    test_step(stage, 0);
    assert_int_equal(drawn_level(stage, body, tassel, 2), 0);
}

static void an_item_outlives_what_carried_it(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_character body = muster_spawn(world, stage->puppet.kind, NULL);
    muster_item rod = spawn_rod(stage, 1);
    muster_item tassel = spawn_rod(stage, 2);
    put_in_hand(stage, rod, body, NULL);
    assert_true(muster_attach_to_item(world, tassel, rod, 0, NULL));
    assert_false(muster_attach_to_item(world, rod, tassel, 0, NULL));
    assert_false(muster_attach_to_item(world, rod, rod, 0, NULL));
    assert_false(muster_attach(world, rod, body, MUSTER_NONE, NULL));
    assert_int_equal(muster_spawn_item(world, stage->puppet.kind).generation, 0);
    assert_int_equal(test_step(stage, 0)->instance_count, 3);

    assert_true(muster_despawn(world, body));
    muster_character heir = muster_spawn(world, stage->puppet.kind, NULL);
    assert_int_equal(test_step(stage, 0)->instance_count, 1);
    assert_int_equal(item_state(stage, tassel).level, MUSTER_HIDDEN);
    put_in_hand(stage, rod, heir, NULL);
    assert_int_equal(test_step(stage, 0)->instance_count, 3);
    assert_true(muster_despawn_item(world, rod));
    assert_false(muster_detach(world, rod));
    assert_int_equal(test_step(stage, 0)->instance_count, 1);
    assert_int_equal(item_state(stage, tassel).body.generation, 0);
}

static void a_long_sword_keeps_its_body_in_view(void **state) {
    test_stage *stage = *state;
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_set_level(stage->world, body, 0);
    muster_item sword = spawn_rod(stage, 1);
    put_in_hand(stage, sword, body, &(mu_transform){{0, 0, 0}, {0, 0, 0, 1}, {1, 20, 1}});
    test_play(stage, body, PUPPET_SWELL, 1, 0);
    test_step(stage, 0);
    muster_item_state held = item_state(stage, sword);
    mu_vec3 tip = mu_matrix_point(&held.transform, mu_v3(0, 2, 0));
    muster_view view = test_view(mu_scale(tip, 0.999F), tip);
    assert_true(muster_set_views(stage->world, &view, 1));
    test_step(stage, 0);
    assert_non_null(test_find(stage, body, 1).batch);
    assert_true(muster_detach(stage->world, sword));
    assert_int_equal(test_step(stage, 0)->instance_count, 0);
}

// The override brings the character into view, which must not move the parents that it was set against.
static void an_override_between_turns_lands_where_it_was_set(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(8);
    test_stage_rebuild(stage, NULL, &lod);
    muster_world *world = stage->world;
    muster_character body = muster_spawn(world, stage->puppet.kind, NULL);
    muster_item rod = spawn_rod(stage, 1);
    put_in_hand(stage, rod, body, NULL);
    muster_set_level(world, body, 0);
    test_look_away(stage);
    assert_int_equal(test_step(stage, 0.1F)->instance_count, 0);
    assert_true(muster_evaluate(world, 0.4F));
    uint32_t hand = muster_find(world, stage->puppet.kind, MUSTER_NAME_JOINT, "hand");
    mu_transform target = test_at(1, 2, 3);
    assert_true(muster_set_joint(world, body, hand, MUSTER_SPACE_WORLD, &target));
    mu_matrix expected = item_state(stage, rod).transform;
    test_view_from(stage, 10);
    assert_true(muster_commit(world));
    assert_drawn_at(stage, body, rod, 1, expected);
}

static void a_new_body_takes_items_by_socket_key(void **state) {
    test_stage *stage = *state;
    mu_model *backless = test_puppet(stage->job);
    backless->nodes.items[mu_match_node(backless, "attachment.back")].name = "hump";
    test_invite(stage, backless, NULL);
    muster_character body = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_item held = spawn_rod(stage, 1);
    muster_item slung = spawn_rod(stage, 2);
    put_in_hand(stage, held, body, NULL);
    assert_true(muster_attach(stage->world, slung, body,
                              muster_find_socket(stage->world, stage->puppet.kind, "attachment.back"), NULL));
    test_step(stage, 0.2F);
    assert_true(muster_release(stage->world, stage->puppet.kind));
    assert_true(muster_set_kind(stage->world, body, stage->guest.kind));
    assert_int_equal(muster_get_asset_state(stage->world, stage->puppet.asset), MUSTER_ASSET_RELEASED);
    test_step(stage, 0.2F);
    assert_drawn_at(stage, body, held, 1, hand_at(stage, test_at(0, 0, 0), 0.4F));
    assert_int_equal(item_state(stage, slung).body.generation, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(items_on_items_never_lag_in_any_order_of_creation),
        TEST_ON_STAGE(equipping_between_evaluations_keeps_the_pose),
        TEST_ON_STAGE(an_automatic_item_follows_the_level_from_first_equip),
        TEST_ON_STAGE(a_manual_item_is_left_to_the_host),
        TEST_ON_STAGE(an_item_outlives_what_carried_it),
        TEST_ON_STAGE(a_long_sword_keeps_its_body_in_view),
        TEST_ON_STAGE(an_override_between_turns_lands_where_it_was_set),
        TEST_ON_STAGE(a_new_body_takes_items_by_socket_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
