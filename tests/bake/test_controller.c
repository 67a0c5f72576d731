// A baked controller at play.
#include "fixture.h"

#include "base/random.h"
#include "fuzz/support/play_controller.h"
#include "runtime/asset/asset.h"
#include "runtime/controller/root_motion.h"

#include <string.h>

enum {
    IDLE,
    WALK,
    RUN,
    ATTACK,
    SHOOT
}; // the guard's clips

typedef struct player {
    const muster_asset *asset;
    const mu_controller *controller;
    mu_animator_copy memory;
    mu_root_motion travelled;
    uint32_t heard[MUSTER_EVENT_STATE + 1][8]; // by type and index
} player;

static void hear(void *context, const mu_animation_event *signal) {
    ((player *)context)->heard[signal->type][signal->value]++;
}

static mu_animator *animator_of(player *who, mu_animator *animator) {
    *animator = mu_animator_open(who->controller, &who->memory);
    return animator;
}

#define ANIMATOR(who) animator_of(who, &(mu_animator){0})

static player start(const muster_asset *asset) {
    player made = {.asset = asset, .controller = &asset->controller};
    mu_animator_start(ANIMATOR(&made), 0);
    return made;
}

static player start_guard(bake_fixture *fixture) {
    if (!fixture->asset) {
        fixture_load(fixture, test_source_path(fixture->job, "assets/guard.glb"));
        fixture->model->meshes.items[0].primitives->material = MU_NONE; // his texture is slow to decode
        fixture->options.controller_path = test_source_path(fixture->job, "assets/guard.controller.json");
        fixture_bake(fixture);
    }
    return start(fixture->asset);
}

static void set(player *who, const char *name, float value) {
    mu_animator_set(ANIMATOR(who), muster_asset_find(who->asset, MUSTER_NAME_PARAMETER, name), value);
}

static void advance(player *who, float seconds, uint32_t steps) {
    const mu_step step = {seconds / (float)steps, 1, true, {.on_event = hear, .context = who}};
    for (uint32_t i = 0; i < steps; i++) {
        who->travelled =
            mu_root_motion_chain(who->travelled, mu_animator_advance(ANIMATOR(who), &step).root_motion);
    }
}

typedef struct clip_mix {
    uint32_t count;
    mu_clip_sample clips[MU_MAX_SAMPLES];
} clip_mix;

static clip_mix mix_of(player *who) {
    clip_mix mix;
    mix.count = mu_animator_samples(ANIMATOR(who), 0, mix.clips);
    return mix;
}

static void assert_mixed(player *who, uint32_t index, uint32_t clip, float time, float weight) {
    clip_mix mix = mix_of(who);
    assert_true(index < mix.count);
    assert_int_equal(mix.clips[index].clip, clip);
    assert_near(mix.clips[index].time, time, 1e-3);
    assert_near(mix.clips[index].weight, weight, 1e-3);
}

static void assert_state(player *who, uint32_t layer, const char *name) {
    assert_int_equal(mu_animator_state(ANIMATOR(who), layer, 0),
                     muster_asset_find(who->asset, MUSTER_NAME_STATE, name));
}

static uint32_t times_heard(const player *who, const char *event) {
    return who->heard[MUSTER_EVENT_CLIP][muster_asset_find(who->asset, MUSTER_NAME_EVENT, event)];
}

static void a_blend_keeps_its_clips_in_step(void **state) {
    player guard = start_guard(*state);
    assert_mixed(&guard, 0, IDLE, 0, 1);
    set(&guard, "speed", 1.2F + 0.25F * 2.3F);
    advance(&guard, 0.5F * (0.75F * 1 + 0.25F * 0.7F), 3);
    assert_mixed(&guard, 0, WALK, 0.5F, 0.75F);
    assert_mixed(&guard, 1, RUN, 0.35F, 0.25F);
    set(&guard, "speed", 100);
    assert_mixed(&guard, 0, RUN, 0.35F, 1);
    set(&guard, "speed", -5);
    assert_mixed(&guard, 0, IDLE, 2, 1);
}

static void a_one_shot_fades_in_and_returns(void **state) {
    player guard = start_guard(*state);
    set(&guard, "attack", 1);
    advance(&guard, 0.025F, 1);
    assert_mixed(&guard, 0, ATTACK, 0.025F, 0.25F);
    assert_mixed(&guard, 1, IDLE, 0.025F, 0.75F);
    advance(&guard, 1.075F, 1);
    assert_mixed(&guard, 0, IDLE, 0.1F, 0.5F);
    assert_mixed(&guard, 1, ATTACK, 1.1F, 0.5F);
    advance(&guard, 0.2F, 1);
    assert_mixed(&guard, 0, IDLE, 0.3F, 1);
    assert_int_equal(times_heard(&guard, "hit"), 1);
    assert_int_equal(guard.heard[MUSTER_EVENT_FINISHED][ATTACK], 1);
}

static void the_masked_layer_attacks_while_the_legs_walk(void **state) {
    bake_fixture *fixture = *state;
    player guard = start_guard(fixture);
    set(&guard, "speed", 1.2F);
    set(&guard, "attack", 1);
    advance(&guard, 0.075F, 1);
    assert_state(&guard, 0, "move");
    assert_state(&guard, 1, "swing");
    assert_int_equal(mix_of(&guard).clips[1].stage, MU_STAGES_PER_LAYER);
    assert_mixed(&guard, 0, WALK, 0.075F, 1);
    assert_mixed(&guard, 1, ATTACK, 0.075F, 0.5F);
    const float *mask = guard.controller->mask;
    assert_near(mask[muster_asset_find(fixture->asset, MUSTER_NAME_JOINT, "calf_l")], 0, 0);
    assert_near(mask[muster_asset_find(fixture->asset, MUSTER_NAME_JOINT, "spine_01")], 0.4, 1e-6);
    assert_near(mask[muster_asset_find(fixture->asset, MUSTER_NAME_JOINT, "index_03_r")], 1, 0);
    advance(&guard, 2, 1);
    assert_int_equal(mix_of(&guard).count, 1);
}

static void a_trigger_waits_until_it_is_taken_and_is_taken_once(void **state) {
    player guard = start_guard(*state);
    set(&guard, "attack", 1);
    advance(&guard, 0.5F, 1);
    set(&guard, "attack", 1);
    advance(&guard, 10, 1);
    assert_int_equal(times_heard(&guard, "hit"), 2);
    assert_state(&guard, 0, "move");
}

static void one_long_step_equals_many_short_ones(void **state) {
    mu_random random = {7};
    player smooth = start_guard(*state);
    player jerky = smooth;
    for (int round = 0; round < 60; round++) {
        float speed = mu_random_below(&random, 3) ? 4 * mu_random_unit(&random) : 0;
        const char *trigger = mu_random_below(&random, 2) ? "attack" : "shoot";
        float fires = (float)mu_random_below(&random, 2);
        float seconds = 3 * mu_random_unit(&random);
        for (player *who = &smooth; who; who = who == &smooth ? &jerky : NULL) {
            set(who, "speed", speed);
            set(who, trigger, fires);
            advance(who, seconds, who == &smooth ? 32 : 1);
        }
        clip_mix mix = mix_of(&smooth);
        assert_int_equal(mix_of(&jerky).count, mix.count);
        for (uint32_t i = 0; i < mix.count; i++) {
            assert_mixed(&jerky, i, mix.clips[i].clip, mix.clips[i].time, mix.clips[i].weight);
        }
        assert_memory_equal(smooth.heard, jerky.heard, sizeof smooth.heard);
    }
    assert_true(times_heard(&smooth, "hit") > 5 && times_heard(&smooth, "left_foot") > 20);
    assert_near(smooth.travelled.z, jerky.travelled.z, 0.01);
}

static void events_and_loop_ends_come_once_a_loop(void **state) {
    const uint32_t step_counts[] = {1, 7, 21, 630};
    for (size_t i = 0; i < MU_COUNT(step_counts); i++) {
        player guard = start_guard(*state);
        set(&guard, "speed", 1.2F);
        *ANIMATOR(&guard)->speed = 2;
        advance(&guard, 5.125F, step_counts[i]);
        assert_int_equal(times_heard(&guard, "left_foot"), 11);
        assert_int_equal(times_heard(&guard, "right_foot"), 10);
        assert_int_equal(guard.heard[MUSTER_EVENT_LOOPED][WALK], 10);
        assert_near(guard.travelled.z, 10.25 * 1.2, 1e-3);
    }
}

static void clips_play_by_name_and_cross_fade_from_the_controller(void **state) {
    player guard = start_guard(*state);
    advance(&guard, 1, 1);
    mu_play_request shoot = {
        .playback = {{SHOOT, SHOOT}, 0, 2}, .fade = 0.4F, .resume_fade = MU_NEVER_RESUMES};
    assert_false(mu_animator_play(ANIMATOR(&guard), MUSTER_ALL_LAYERS, &shoot));
    advance(&guard, 0.1F, 1);
    assert_mixed(&guard, 0, SHOOT, 0.2F, 0.25F);
    assert_mixed(&guard, 1, IDLE, 1.1F, 0.75F);
    advance(&guard, 5, 9);
    assert_mixed(&guard, 0, SHOOT, 1.6F, 1);
    assert_int_equal(times_heard(&guard, "release"), 1);
    assert_int_equal(guard.heard[MUSTER_EVENT_FINISHED][SHOOT], 1);
}

static void bools_speeds_and_weights_steer_the_states(void **state) {
    bake_fixture *fixture = *state;
    fixture_set_controller(
        fixture,
        "{\"version\": 1, \"parameters\": {\"down\": {\"type\": \"bool\", \"default\": true},"
        " \"pace\": {\"type\": \"float\", \"default\": 0.5}}, \"layers\": [{\"start\": \"up\", \"fade\": 0,"
        " \"states\": {\"low\": {\"clip\": \"bend\", \"speed\": 0.5, \"speed_parameter\": \"pace\"},"
        " \"up\": {\"clip\": \"bend\", \"loop\": false}},"
        " \"transitions\": [{\"to\": \"low\", \"when\": \"down\"}, {\"to\": \"up\", \"when\": [\"!down\", "
        "\"pace<=0.5\"]}]},"
        " {\"weight\": 0.5, \"weight_parameter\": \"pace\", \"states\": {\"wave\": {\"clip\": \"bend\"}}}]}");
    player tube = start(fixture_bake(fixture));
    assert_state(&tube, 0, "up");
    advance(&tube, 0.8F, 4);
    assert_state(&tube, 0, "low");
    assert_mixed(&tube, 0, 0, 0.2F, 1);
    assert_mixed(&tube, 1, 0, 0.8F, 0.25F);
    set(&tube, "down", 0);
    advance(&tube, 3, 2);
    assert_mixed(&tube, 0, 0, 1, 1);
    assert_int_equal(tube.heard[MUSTER_EVENT_STATE][0] + tube.heard[MUSTER_EVENT_STATE][1], 2);
}

static void a_circle_of_transitions_and_an_endless_step_both_end(void **state) {
    bake_fixture *fixture = *state;
    fixture_set_controller(
        fixture,
        "{\"version\": 1, \"parameters\": {\"x\": \"bool\"}, \"layers\": [{\"start\": \"a\", \"fade\": 0,"
        " \"states\": {\"a\": {\"clip\": \"bend\"}, \"b\": {\"clip\": \"bend\"}},"
        " \"transitions\": [{\"to\": \"a\", \"when\": \"!x\"}, {\"to\": \"b\", \"when\": \"!x\"}]}]}");
    player tube = start(fixture_bake(fixture));
    *ANIMATOR(&tube)->speed = 1000;
    advance(&tube, 3e38F, 1);
    assert_at_most(mix_of(&tube).clips[0].time, 1);
}

static void root_motion_taken_from_a_bone_gives_the_same_path(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    int32_t armature = test_add_node(model, "Armature", MU_NONE, mu_v3(0.5F, 0, 0));
    model->nodes.items[armature].rest.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), 1);
    model->nodes.items[0].parent = armature;
    float times[] = {0, 0.25F, 0.5F, 0.75F, 1};
    mu_vec3 positions[5];
    mu_quat turns[5];
    for (int i = 0; i < 5; i++) {
        positions[i] = mu_v3(times[i] * times[i], 0.1F * times[i], 3 * times[i]);
        turns[i] = mu_quat_from_axis_angle(mu_v3(0, 1, 0), 4 * times[i]);
    }
    fixture_add_channel(fixture,
                        (mu_channel){0, MU_TRANSLATION, MU_LINEAR, 3, 5, times, (float *)positions, NULL});
    fixture_add_channel(fixture, (mu_channel){0, MU_ROTATION, MU_LINEAR, 4, 5, times, (float *)turns, NULL});
    fixture_bake(fixture);
    const mu_vec3 *wanted = fixture_positions(fixture, 0, (mu_moment){0, 0.9F});

    fixture_set_controller(
        fixture,
        "{\"version\": 1, \"clips\": {\"bend\": {\"root_motion\": {\"bone\": \"lower\", \"turn\": true}}}}");
    player tube = start(fixture_bake(fixture));
    assert_at_most(muster_asset_get_info(fixture->asset)->bounds_radius, 1.5);
    advance(&tube, 0.9F, 7);
    assert_near(tube.travelled.turn, 3.6, 1e-3);
    mu_transform transform = mu_transform_identity();
    mu_vec3 step = mu_root_motion_apply(tube.travelled, &transform);
    transform.translation = step;
    mu_matrix to_world = mu_matrix_from_transform(&transform);
    const mu_vec3 *held = fixture_positions(fixture, 0, (mu_moment){0, 0.9F});
    for (uint32_t i = 0; i < muster_asset_level(fixture->asset, 0)->vertex_count; i++) {
        assert_vec3_near(mu_matrix_point(&to_world, held[i]), wanted[i], 0.004);
    }
    player leaper = start(fixture->asset);
    advance(&leaper, 5.3F, 1);
    advance(&tube, 4.4F, 50);
    assert_near(leaper.travelled.x, tube.travelled.x, 1e-3);
    assert_near(leaper.travelled.z, tube.travelled.z, 1e-3);
}

static void a_damaged_section_is_refused_or_safe_to_play(void **state) {
    bake_fixture *fixture = *state;
    start_guard(fixture);
    const muster_asset_info *info = muster_asset_get_info(fixture->asset);
    mu_section_view section = mu_asset_section(fixture->asset, MU_TAG_CONTROLLER);
    uint32_t *words = mu_arena_copy(&fixture->job->arena, section.data, 1, section.size);
    const uint32_t damage[] = {0, 1, 2, 5, 255, 0x7FC00000, 0x7F7FFFFF, 0xBF800000, UINT32_MAX};
    mu_controller controller;
    mu_arena arena = {0};
    size_t refused = 0;
    for (size_t i = 0; i < section.size / 4 * MU_COUNT(damage); i++) {
        memcpy(words, section.data, section.size);
        words[i / MU_COUNT(damage)] = damage[i % MU_COUNT(damage)];
        if (mu_controller_open(&controller, &arena, words, section.size, section.version, info->clip_count,
                               info->joint_count, NULL)) {
            assert_true(fuzz_play_controller(&controller));
        } else {
            refused++;
        }
    }
    assert_true(refused > 500);
    for (size_t size = 0; size < section.size; size++) {
        assert_false(mu_controller_open(&controller, &arena, section.data, size, section.version,
                                        info->clip_count, info->joint_count, NULL));
    }
    mu_arena_clear(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(a_blend_keeps_its_clips_in_step),
        TEST_WITH_FIXTURE(a_one_shot_fades_in_and_returns),
        TEST_WITH_FIXTURE(the_masked_layer_attacks_while_the_legs_walk),
        TEST_WITH_FIXTURE(a_trigger_waits_until_it_is_taken_and_is_taken_once),
        TEST_WITH_FIXTURE(one_long_step_equals_many_short_ones),
        TEST_WITH_FIXTURE(events_and_loop_ends_come_once_a_loop),
        TEST_WITH_FIXTURE(clips_play_by_name_and_cross_fade_from_the_controller),
        TEST_WITH_FIXTURE(bools_speeds_and_weights_steer_the_states),
        TEST_WITH_FIXTURE(a_circle_of_transitions_and_an_endless_step_both_end),
        TEST_WITH_FIXTURE(root_motion_taken_from_a_bone_gives_the_same_path),
        TEST_WITH_FIXTURE(a_damaged_section_is_refused_or_safe_to_play),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
