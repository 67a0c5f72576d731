// Interrupting, and steering from code: no sequence of calls makes a pose jump.
#include "player.h"
#include "reference.h"

#include "base/random.h"

#include <string.h>

#define GUARD_JOINTS 62

// Of any joint in model space, since the last call.
static float largest_move(test_stage *stage, muster_character character, mu_transform *before) {
    mu_transform now[GUARD_JOINTS];
    assert_true(muster_get_pose(stage->world, character, MUSTER_SPACE_MODEL, now, GUARD_JOINTS));
    float largest = 0;
    for (int i = 0; i < GUARD_JOINTS; i++) {
        largest = fmaxf(largest, mu_distance(now[i].translation, before[i].translation));
        before[i] = now[i];
    }
    return largest;
}

static muster_play_options fading(float seconds) {
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.fade = seconds;
    return options;
}

static void steer_at_random(test_stage *stage, muster_character player, mu_random *random) {
    const muster_asset_info *info = muster_asset_get_info(stage->guest.asset);
    muster_play_options options = fading(0.25F);
    options.phase = mu_random_unit(random) / 2;
    options.loop = false;
    options.resume = mu_random_unit(random) < 0.5F;
    uint32_t clip = mu_random_below(random, info->clip_count);
    switch (mu_random_below(random, 7)) {
    case 0:
        assert_true(muster_play(stage->world, player, clip, &options));
        break;
    case 1:
        assert_true(muster_play_on_layer(stage->world, player, mu_random_below(random, 2), clip, &options));
        break;
    case 2:
        assert_true(muster_resume(stage->world, player, MUSTER_ALL_LAYERS, 0.25F));
        break;
    case 3:
        assert_true(
            muster_enter_state(stage->world, player, mu_random_below(random, 8), 0.25F, options.phase));
        break;
    case 4:
        test_set(stage, player, "hit", 1);
        break;
    case 5:
        test_set(stage, player, "health", (float)mu_random_below(random, 3));
        break;
    default:
        test_set(stage, player, "aiming", options.resume);
        test_set(stage, player, "forward", 4 * options.phase);
    }
}

// In a step this short, the fastest honest motion is a few millimetres.
static void no_sequence_of_calls_makes_a_pose_jump(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character player = test_spawn_guest(stage, 0);
    mu_transform before[GUARD_JOINTS] = {0};
    mu_random random = {11};
    test_run(stage, 1);
    largest_move(stage, player, before);
    for (int step = 0; step < 12000; step++) {
        while (mu_random_unit(&random) < (step % 100 == 0 ? 0.7F : 0.005F)) {
            steer_at_random(stage, player, &random);
        }
        assert_true(muster_update(stage->world, 0.001F));
        assert_at_most(largest_move(stage, player, before), 0.04);
    }
    assert_world_valid(stage->world);
}

// Both states are single poses, so the offset has no velocity.
static void an_inertial_blend_matches_the_reference(void **state) {
    test_stage *stage = *state;
    test_invite_with(stage, test_player_model(stage->job),
                     "{'version': 2, 'layers': [{'start': 'a', 'states': {'a': {'clip': 'AimLeft'}, "
                     "'b': {'clip': 'AimDown'}}}]}");
    muster_character player = test_spawn_guest(stage, 0);
    reference_pose old, pose, wanted;
    test_run(stage, 1);
    reference_blend(stage->world, player, (reference_layer[1]){{0}}, &old);
    assert_true(muster_enter_state(stage->world, player, test_index(stage, MUSTER_NAME_STATE, "b"), 0.5F, 0));
    reference_blend(stage->world, player, (reference_layer[1]){{0}}, &pose);
    for (int step = 1; step <= 6; step++) {
        test_step(stage, 0.1F);
        double done = fmin(step / 5.0, 1);
        wanted = pose;
        reference_add_offset(&wanted, &pose, &old, 1 - done * done * (3 - 2 * done));
        assert_at_most(reference_error(stage, player, &wanted), 3e-4);
    }
    assert_int_equal(test_step(stage, 0.1F)->posed_count, 0);
}

static void resuming_fades_and_keeps_the_parameters(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = test_spawn_guest(stage, 0);
    test_set(stage, guard, "speed", 1.2F);
    muster_play_options options = fading(0.1F);
    options.loop = false;
    options.resume = true;
    assert_true(muster_play(stage->world, guard, test_index(stage, MUSTER_NAME_CLIP, "Attack"), &options));
    test_step(stage, 0.5F);
    assert_int_equal(test_layer(stage, guard, 0).state, MUSTER_NONE);
    test_step(stage, 0.6F);
    assert_near(test_clip_weight(stage, guard, "Attack"), 0.5, 1e-3);
    test_step(stage, 0.2F);
    assert_near(test_clip_weight(stage, guard, "Walk"), 1, 1e-6);
}

static void a_clip_on_one_layer_leaves_the_others_playing(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character plain = test_spawn_guest(stage, 0);
    muster_character busy = test_spawn_guest(stage, 0);
    test_set(stage, plain, "speed", 1.2F);
    test_set(stage, busy, "speed", 1.2F);
    assert_true(muster_play_on_layer(stage->world, busy, test_index(stage, MUSTER_NAME_LAYER, "upper body"),
                                     test_index(stage, MUSTER_NAME_CLIP, "Shoot"), NULL));
    test_step(stage, 0.7F);
    assert_vec3_near(test_joint(stage, busy, "foot_l", MUSTER_SPACE_MODEL).translation,
                     test_joint(stage, plain, "foot_l", MUSTER_SPACE_MODEL).translation, 1e-5);
    assert_true(test_joint(stage, busy, "hand_r", MUSTER_SPACE_MODEL).translation.y > 1.2F);
    assert_refused(stage, muster_play_on_layer(stage->world, busy, 2, 0, NULL), "layer");
}

static const char fighter[] =
    "{'version': 2, 'parameters': {'attack': 'trigger', 'hurt': 'trigger', 'run': 'bool', 'jog': 'bool'},"
    "'clips': {'Attack': {'events': [{'name': 'hit', 'time': 0.15}]}}, 'layers': [{'start': 'walk', "
    "'states': {"
    "'walk': {'clip': 'Walk'}, 'run': {'clip': 'Run'}, 'jog': {'clip': 'Run'},"
    "'swing': {'clip': 'Attack', 'then': 'walk'}, 'dead': {'clip': 'Fall', 'loop': false}},"
    "'transitions': [{'to': 'dead', 'when': 'hurt', 'interrupt': true, 'fade': %s},"
    "{'from': 'walk', 'to': 'swing', 'when': 'attack', 'fade': 0.3},"
    "{'from': 'walk', 'to': 'run', 'when': 'run', 'keep_phase': true},"
    "{'from': 'walk', 'to': 'jog', 'when': 'jog', 'offset': 0.25}]}]}";

static void invite_fighter(test_stage *stage, const char *fade) {
    const char *gap = strstr(fighter, "%s");
    test_invite_with(
        stage, test_player_model(stage->job),
        mu_arena_format(&stage->job->arena, "%.*s%s%s", (int)(gap - fighter), fighter, fade, gap + 2));
}

static void a_death_interrupts_a_fade_and_silences_the_attack(void **state) {
    test_stage *stage = *state;
    invite_fighter(stage, "0.2");
    muster_character victim = test_spawn_guest(stage, 0);
    muster_character other = test_spawn_guest(stage, 0);
    muster_character calm = test_spawn_guest(stage, 0);
    test_set(stage, victim, "attack", 1);
    test_set(stage, other, "attack", 1);
    test_set(stage, calm, "attack", 1);
    assert_true(muster_clear_trigger(stage->world, calm, test_index(stage, MUSTER_NAME_PARAMETER, "attack")));
    test_step(stage, 0.1F);
    test_set(stage, victim, "hurt", 1);
    const muster_frame *frame = test_step(stage, 0.1F);
    assert_int_equal(test_layer(stage, victim, 0).state, test_index(stage, MUSTER_NAME_STATE, "dead"));
    assert_int_equal(test_layer(stage, calm, 0).state, test_index(stage, MUSTER_NAME_STATE, "walk"));
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_CLIP, 0), 1);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_CLIP) {
            assert_int_equal(event->character.index, other.index);
            assert_int_equal(event->clip, test_index(stage, MUSTER_NAME_CLIP, "Attack"));
            assert_near(event->weight, 0.5, 1e-3);
        }
    }
}

static void a_transition_keeps_the_phase_or_takes_an_offset(void **state) {
    test_stage *stage = *state;
    invite_fighter(stage, "0.2");
    for (int i = 0; i < 4; i++) {
        muster_character runner = test_spawn_guest(stage, 0.23F * (float)i);
        muster_character jogger = test_spawn_guest(stage, 0.23F * (float)i);
        test_set(stage, runner, "run", 1);
        test_set(stage, jogger, "jog", 1);
        test_step(stage, 0.07F);
        assert_near(test_layer(stage, runner, 0).phase, 0.23 * i + 0.1, 1e-4);
        assert_near(test_layer(stage, jogger, 0).phase, 0.35, 1e-4);
    }
}

static void a_corpse_stays_down_through_a_rebake_and_costs_nothing(void **state) {
    test_stage *stage = *state;
    invite_fighter(stage, "0.3");
    size_t size;
    const void *data = muster_baked_data(stage->guest.baked, &size);
    muster_asset *rebake =
        muster_asset_load(mu_arena_copy(&stage->job->arena, data, 1, size), size, NULL, NULL);
    invite_fighter(stage, "0.2");
    muster_character corpse = test_spawn_guest(stage, 0);
    test_set(stage, corpse, "hurt", 1);
    test_set(stage, corpse, "run", 1);
    test_step(stage, 2);
    test_run(stage, 1);
    const muster_frame *frame = test_step(stage, TEST_FRAME);
    assert_true(frame->posed_count == 0 && frame->changed_count == 0 && frame->instance_count == 1);
    assert_true(muster_set_kind(stage->world, corpse, muster_prepare(stage->world, rebake, NULL, NULL)));
    test_run(stage, 1);
    float runs;
    assert_true(
        muster_get_parameter(stage->world, corpse, test_index(stage, MUSTER_NAME_PARAMETER, "run"), &runs));
    assert_near(runs, 1, 0);
    assert_at_most(test_joint(stage, corpse, "head", MUSTER_SPACE_MODEL).translation.y, 0.3);
    test_stage_rebuild(stage, NULL, NULL);
    muster_asset_destroy(rebake);
}

static void a_missing_second_clip_can_be_refused(void **state) {
    test_stage *stage = *state;
    muster_character puppet = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_play_options options = fading(0);
    options.second_clip = muster_find(stage->world, stage->puppet.kind, MUSTER_NAME_CLIP, "wvae");
    assert_true(muster_play(stage->world, puppet, PUPPET_WAVE, &options));
    options.require_second_clip = true;
    assert_refused(stage, muster_play(stage->world, puppet, PUPPET_WAVE, &options), "clip");
}

static void a_new_blend_leaves_a_clip_on_another_layer_alone(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = test_spawn_guest(stage, 0);
    muster_play_options options = fading(0);
    options.blend = 0.25F;
    options.second_clip = test_index(stage, MUSTER_NAME_CLIP, "Run");
    assert_true(muster_play(stage->world, guard, test_index(stage, MUSTER_NAME_CLIP, "Walk"), &options));
    options.second_clip = test_index(stage, MUSTER_NAME_CLIP, "Attack");
    assert_true(
        muster_play_on_layer(stage->world, guard, 1, test_index(stage, MUSTER_NAME_CLIP, "Shoot"), &options));
    assert_true(muster_set_blend(stage->world, guard, 0.9F));
    assert_near(test_clip_weight(stage, guard, "Run"), 0.9, 1e-6);
    assert_near(test_clip_weight(stage, guard, "Attack"), 0.25, 1e-6);
}

static void a_played_clip_keeps_the_whole_body_in_a_kind_with_more_layers(void **state) {
    test_stage *stage = *state;
    test_invite_with(stage, test_player_model(stage->job),
                     "{'version': 2, 'layers': [{'start': 'a', 'states': {'a': {'clip': 'Walk'}}}]}");
    size_t size;
    const void *data = muster_baked_data(stage->guest.baked, &size);
    muster_asset *plain =
        muster_asset_load(mu_arena_copy(&stage->job->arena, data, 1, size), size, NULL, NULL);
    test_invite_with(stage, test_player_model(stage->job),
                     "{'version': 2, 'layers': [{'start': 'a', 'states': {'a': {'clip': 'Walk'}}}, "
                     "{'start': 'b', 'states': {'b': {'clip': 'Shoot'}}}]}");
    muster_character guard =
        muster_spawn(stage->world, muster_prepare(stage->world, plain, NULL, NULL), NULL);
    assert_true(muster_play(stage->world, guard, muster_asset_find(plain, MUSTER_NAME_CLIP, "Run"), NULL) &&
                muster_set_kind(stage->world, guard, stage->guest.kind));
    test_run(stage, 1);
    assert_true(test_clip_weight(stage, guard, "Run") == 1 && test_clip_weight(stage, guard, "Shoot") == 0);
    assert_true(muster_resume(stage->world, guard, 0, 0));
    assert_near(test_clip_weight(stage, guard, "Shoot"), 1, 0);
    test_stage_rebuild(stage, NULL, NULL);
    muster_asset_destroy(plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(no_sequence_of_calls_makes_a_pose_jump),
        TEST_ON_BOTH_KERNELS(an_inertial_blend_matches_the_reference),
        TEST_ON_STAGE(resuming_fades_and_keeps_the_parameters),
        TEST_ON_STAGE(a_clip_on_one_layer_leaves_the_others_playing),
        TEST_ON_STAGE(a_death_interrupts_a_fade_and_silences_the_attack),
        TEST_ON_STAGE(a_transition_keeps_the_phase_or_takes_an_offset),
        TEST_ON_STAGE(a_corpse_stays_down_through_a_rebake_and_costs_nothing),
        TEST_ON_STAGE(a_missing_second_clip_can_be_refused),
        TEST_ON_STAGE(a_new_blend_leaves_a_clip_on_another_layer_alone),
        TEST_ON_STAGE(a_played_clip_keeps_the_whole_body_in_a_kind_with_more_layers),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
