#include "player.h"

#include "tools/support/file.h"

#include <string.h>

mu_model *test_player_model(muster_job *job) {
    const char *clips = test_source_path(job, "assets/moves.glb");
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.clip_files = &clips;
    options.clip_file_count = 1;
    return muster_model_load(job, test_source_path(job, "assets/guard.glb"), &options);
}

static void invite(test_stage *stage, mu_model *source, const char *controller_path) {
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.controller_path = controller_path;
    test_invite(stage, source, &options);
}

void test_invite_player(test_stage *stage) {
    invite(stage, test_player_model(stage->job),
           test_source_path(stage->job, "assets/player.controller.json"));
}

// A job does not overwrite what it has read, so each file has a name of its own.
const char *test_write_json(test_stage *stage, const char *text) {
    static int count;
    char *json = mu_arena_string(&stage->job->arena, text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    const char *path = mu_arena_format(&stage->job->arena, "written_%d.json", count++);
    assert_done(stage->job, mu_file_write(stage->job, path, (mu_bytes){(const uint8_t *)json, strlen(json)}));
    return path;
}

void test_invite_with(test_stage *stage, mu_model *source, const char *controller) {
    invite(stage, source, test_write_json(stage, controller));
}

uint32_t test_index(const test_stage *stage, muster_name_type type, const char *name) {
    uint32_t index = muster_find(stage->world, stage->guest.kind, type, name);
    assert_int_not_equal(index, MUSTER_NONE);
    return index;
}

muster_character test_spawn_guest(test_stage *stage, float phase) {
    muster_spawn_options options;
    muster_spawn_options_init(&options, sizeof options);
    options.phase = phase;
    muster_character character = muster_spawn_with(stage->world, stage->guest.kind, NULL, &options);
    assert_int_not_equal(character.generation, 0);
    return character;
}

void test_set(test_stage *stage, muster_character character, const char *parameter, float value) {
    uint32_t index = test_index(stage, MUSTER_NAME_PARAMETER, parameter);
    assert_int_equal(muster_set_parameters(stage->world, &character, index, &value, 1), 1);
}

void test_run(test_stage *stage, uint32_t frames) {
    for (uint32_t i = 0; i < frames; i++) {
        test_step(stage, TEST_FRAME);
    }
}

mu_transform test_joint(const test_stage *stage, muster_character character, const char *joint,
                        muster_space space) {
    mu_transform transform;
    assert_true(muster_get_joint(stage->world, character, test_index(stage, MUSTER_NAME_JOINT, joint), space,
                                 &transform));
    return transform;
}

mu_vec3 test_position(const test_stage *stage, muster_character character) {
    mu_transform transform;
    assert_true(muster_get_transform(stage->world, character, &transform));
    return transform.translation;
}

muster_layer_state test_layer(const test_stage *stage, muster_character character, uint32_t layer) {
    muster_layer_state state;
    assert_true(muster_get_layer_state(stage->world, character, layer, &state, sizeof state));
    return state;
}

float test_clip_weight(const test_stage *stage, muster_character character, const char *clip) {
    muster_playing_clip clips[MUSTER_MAX_PLAYING_CLIPS];
    uint32_t count = muster_get_playing_clips(stage->world, character, clips, MU_COUNT(clips));
    float weight = 0;
    for (uint32_t i = 0; i < count; i++) {
        weight += clips[i].clip == test_index(stage, MUSTER_NAME_CLIP, clip) ? clips[i].weight : 0;
    }
    return weight;
}

muster_ik_target test_target(mu_vec3 position) {
    muster_ik_target target;
    muster_ik_target_init(&target, sizeof target);
    target.position = position;
    return target;
}

void test_aim(test_stage *stage, muster_character character, const char *chain,
              const muster_ik_target *target) {
    assert_true(
        muster_set_ik(stage->world, character, test_index(stage, MUSTER_NAME_IK_CHAIN, chain), target));
}
