// What the world and the sampler give, held to the source model's own pose.
#include "stage.h"
#include "tools/rig/find_bone.h"

#define CROWD 27 // groups of one clip, mixed groups, and one that is not full

static void use_kernel(test_stage *stage, bool portable) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.portable_kernel = portable;
    test_stage_rebuild(stage, &options, NULL);
}

static uint32_t clip_of(uint32_t i) {
    return i < 16 ? i / 8 : i % PUPPET_SWELL;
}

static void every_clip_and_level_matches_on_both_kernels(void **state) {
    test_stage *stage = *state;
    for (int run = 0; run < 6; run++) {
        use_kernel(stage, run % 2);
        muster_character crowd[CROWD];
        for (uint32_t i = 0; i < CROWD; i++) {
            crowd[i] = muster_spawn(stage->world, stage->puppet.kind, NULL);
            test_play(stage, crowd[i], clip_of(i), (float)i / 40.1F, 1);
            assert_true(muster_set_level(stage->world, crowd[i], run / 2));
        }
        for (int step = 1; step < 4; step++) {
            test_step(stage, 0.21F);
            for (uint32_t i = 0; i < CROWD; i++) {
                float time = (float)i / 40.1F + 0.21F * (float)step;
                mu_pose pose = test_source_pose(stage, &stage->puppet, (int32_t)clip_of(i), time);
                assert_int_equal(test_state(stage, crowd[i]).level, run / 2);
                assert_at_most(test_drawn_error(stage, crowd[i], &pose), TEST_TOLERANCE);
            }
        }
    }
}

static void the_rest_pose_stands_among_playing_characters(void **state) {
    test_stage *stage = *state;
    muster_character playing = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_character resting = muster_spawn(stage->world, stage->puppet.kind, NULL);
    assert_true(muster_play(stage->world, resting, MUSTER_REST_POSE, NULL));
    test_step(stage, 0.25F);
    mu_pose rest = test_source_pose(stage, &stage->puppet, MU_NONE, 0);
    mu_pose wave = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.25F);
    assert_at_most(test_drawn_error(stage, resting, &rest), 1e-4);
    assert_at_most(test_drawn_error(stage, playing, &wave), TEST_TOLERANCE);
}

static void a_step_key_stays_sharp(void **state) {
    test_stage *stage = *state;
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    const float times[] = {0.3999F, 0.4001F, 0.9999F, 1};
    for (size_t i = 0; i < MU_COUNT(times); i++) {
        test_play(stage, character, PUPPET_STUTTER, times[i], 0);
        test_step(stage, 0);
        mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_STUTTER, times[i]);
        assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
    }
}

// The usual blend of local transforms, with `weights[node]` of `other`.
static void blend_into(mu_pose *pose, const mu_pose *other, const float *weights) {
    for (size_t node = 0; node < pose->model->nodes.count; node++) {
        mu_transform *a = &pose->locals[node];
        const mu_transform *b = &other->locals[node];
        float t = weights[node];
        float u = 1 - t;
        float v = mu_quat_dot(a->rotation, b->rotation) < 0 ? -t : t;
        a->rotation = mu_quat_normalize(
            (mu_quat){u * a->rotation.x + v * b->rotation.x, u * a->rotation.y + v * b->rotation.y,
                      u * a->rotation.z + v * b->rotation.z, u * a->rotation.w + v * b->rotation.w});
        a->translation = mu_lerp(a->translation, b->translation, t);
        a->scale = mu_lerp(a->scale, b->scale, t);
    }
    mu_pose_update(pose);
}

static float *weights_of(test_stage *stage, const test_actor *actor, float weight) {
    float *weights = MU_NEW(&stage->job->arena, float, actor->source->nodes.count);
    for (size_t node = 0; node < actor->source->nodes.count; node++) {
        weights[node] = weight;
    }
    return weights;
}

static void blends_and_fades_mix_local_transforms(void **state) {
    test_stage *stage = *state;
    for (int portable = 0; portable < 2; portable++) {
        use_kernel(stage, portable);
        muster_character blended = muster_spawn(stage->world, stage->puppet.kind, NULL);
        muster_character fading = muster_spawn(stage->world, stage->puppet.kind, NULL);
        muster_character plain = muster_spawn(stage->world, stage->puppet.kind, NULL);
        muster_play_options options;
        muster_play_options_init(&options, sizeof options);
        options.fade = 2;
        assert_true(muster_play(stage->world, fading, PUPPET_STUTTER, &options));
        options.fade = 0;
        options.second_clip = PUPPET_STUTTER;
        assert_true(muster_play(stage->world, blended, PUPPET_WAVE, &options));
        assert_true(muster_set_blend(stage->world, blended, 0.3F));
        test_step(stage, 0.6F);
        mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.6F);
        assert_at_most(test_drawn_error(stage, plain, &pose), TEST_TOLERANCE);
        mu_pose other = test_source_pose(stage, &stage->puppet, PUPPET_STUTTER, 0.6F);
        blend_into(&pose, &other, weights_of(stage, &stage->puppet, 0.3F));
        assert_at_most(test_drawn_error(stage, blended, &pose), TEST_TOLERANCE);
        assert_at_most(test_drawn_error(stage, fading, &pose), TEST_TOLERANCE);
    }
}

static int32_t guest_clip(const test_stage *stage, const char *name) {
    return (int32_t)muster_find(stage->world, stage->guest.kind, MUSTER_NAME_CLIP, name);
}

// The mask is the one in the guard's controller.
static void a_masked_layer_attacks_while_the_legs_walk(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_kind kind = stage->guest.kind;
    muster_character guard = muster_spawn(stage->world, kind, NULL);
    assert_true(muster_set_float(stage->world, guard,
                                 muster_find(stage->world, kind, MUSTER_NAME_PARAMETER, "speed"), 1.2F));
    assert_true(muster_trigger(stage->world, guard,
                               muster_find(stage->world, kind, MUSTER_NAME_PARAMETER, "attack")));
    test_step(stage, 0.5F);
    const mu_model *source = stage->guest.source;
    float *mask = weights_of(stage, &stage->guest, 0);
    mu_pose pose = test_source_pose(stage, &stage->guest, guest_clip(stage, "Walk"), 0.5F);
    mask[mu_match_node(source, "spine_01")] = 0.4F;
    mask[mu_match_node(source, "spine_02")] = 0.8F;
    mask[mu_match_node(source, "spine_03")] = 1;
    for (size_t i = 0; i < source->nodes.count; i++) {
        int32_t node = pose.order[i];
        int32_t parent = source->nodes.items[node].parent;
        mask[node] = mask[node] == 0 && parent != MU_NONE ? mask[parent] : mask[node];
    }
    mu_pose attack = test_source_pose(stage, &stage->guest, guest_clip(stage, "Attack"), 0.5F);
    blend_into(&pose, &attack, mask);
    assert_at_most(test_drawn_error(stage, guard, &pose), TEST_TOLERANCE);
    muster_transform hand;
    assert_true(muster_get_joint(stage->world, guard,
                                 muster_find(stage->world, kind, MUSTER_NAME_JOINT, "hand_r"),
                                 MUSTER_SPACE_MODEL, &hand));
    assert_vec3_near(hand.translation, mu_matrix_column(&pose.worlds[mu_match_node(source, "hand_r")], 3),
                     TEST_TOLERANCE);
}

static void the_sampler_needs_no_world(void **state) {
    test_stage *stage = *state;
    const muster_asset *asset = stage->puppet.asset;
    muster_transform locals[16];
    muster_matrix models[16];
    muster_matrix palette[16];
    float bulge;
    assert_true(muster_sample(asset, PUPPET_SQUASH, 0.7F, locals, &bulge));
    assert_near(bulge, 0.75, 1e-3);
    muster_locals_to_model(asset, locals, models);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_SQUASH, 0.7F);
    for (uint32_t joint = 0; muster_asset_joint(asset, joint); joint++) {
        int32_t node = mu_match_node(stage->puppet.source, muster_asset_joint(asset, joint)->name);
        assert_vec3_near(locals[joint].scale, pose.locals[node].scale, 1e-3);
        assert_at_most(test_matrix_distance(&models[joint], &pose.worlds[node]), TEST_TOLERANCE);
    }
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    test_play(stage, character, PUPPET_SQUASH, 0.7F, 0);
    const muster_frame *frame = test_step(stage, 0);
    assert_true(muster_model_to_palette(asset, 0, models, palette));
    for (uint32_t i = 0; i < muster_asset_level(asset, 0)->entry_count; i++) {
        assert_at_most(
            test_matrix_distance(&palette[i], &frame->palettes[test_state(stage, character).palette + i]),
            1e-4);
    }
    assert_false(muster_sample(asset, PUPPET_CLIP_COUNT, 0, locals, NULL));
    assert_false(muster_sample(asset, 0, NAN, locals, NULL));
    assert_false(muster_model_to_palette(asset, 3, models, palette));
}

static uint32_t puppet_joint(const test_stage *stage, const char *name) {
    return muster_find(stage->world, stage->puppet.kind, MUSTER_NAME_JOINT, name);
}

static void any_joint_can_be_read_at_any_level(void **state) {
    test_stage *stage = *state;
    mu_transform place = {{5, 0, 1}, mu_quat_from_axis_angle(mu_v3(0, 1, 0), 1), {2, 2, 2}};
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, &place);
    muster_set_level(stage->world, character, MUSTER_HIDDEN);
    test_step(stage, 0.3F);
    test_play(stage, character, PUPPET_LEAVE, 1, 1); // not committed yet
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.3F);
    mu_vec3 expected = mu_matrix_column(&pose.worlds[mu_match_node(pose.model, "hand")], 3);
    mu_matrix to_world = mu_matrix_from_transform(&place);
    muster_transform hand;
    assert_true(
        muster_get_joint(stage->world, character, puppet_joint(stage, "hand"), MUSTER_SPACE_WORLD, &hand));
    assert_vec3_near(hand.translation, mu_matrix_point(&to_world, expected), 2 * TEST_TOLERANCE);
    assert_false(muster_get_joint(stage->world, character, 99, MUSTER_SPACE_MODEL, &hand));
}

static void an_override_shows_until_the_next_evaluation(void **state) {
    test_stage *stage = *state;
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    mu_transform arm = {{0.2F, 0.1F, 0}, mu_quat_from_axis_angle(mu_v3(1, 0, 0), 2), {1, 2, 0.5F}};
    assert_false(
        muster_set_joint(stage->world, character, puppet_joint(stage, "arm"), MUSTER_SPACE_LOCAL, &arm));
    assert_contains(muster_world_error(stage->world)->message, "between muster_evaluate()");
    assert_true(muster_evaluate(stage->world, 0.3F));
    assert_true(
        muster_set_joint(stage->world, character, puppet_joint(stage, "arm"), MUSTER_SPACE_LOCAL, &arm));
    assert_true(muster_commit(stage->world));
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.3F);
    pose.locals[mu_match_node(pose.model, "arm")] = arm;
    mu_pose_update(&pose);
    assert_at_most(test_drawn_error(stage, character, &pose), 2 * TEST_TOLERANCE);
    test_step(stage, 0.1F);
    pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.4F);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
}

static void a_ragdoll_flung_into_view_is_drawn(void **state) {
    test_stage *stage = *state;
    mu_transform far_off = test_at(0, 0, -100);
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, &far_off);
    muster_view view = test_view(mu_v3(0, 0, 90), mu_v3(0, 0, 100));
    assert_true(muster_set_views(stage->world, &view, 1));
    test_step(stage, 0.1F);
    assert_null(test_find(stage, character, 0).batch);
    mu_transform landed = test_at(0, 0, 100);
    muster_transform read;
    assert_true(muster_evaluate(stage->world, 0.1F));
    assert_true(
        muster_set_joint(stage->world, character, puppet_joint(stage, "spine"), MUSTER_SPACE_WORLD, &landed));
    assert_true(muster_commit(stage->world));
    assert_true(
        muster_get_joint(stage->world, character, puppet_joint(stage, "spine"), MUSTER_SPACE_WORLD, &read));
    assert_vec3_near(read.translation, landed.translation, 1e-3);
    assert_non_null(test_find(stage, character, 0).batch);
}

static float bulge_of(test_stage *stage, muster_character character) {
    const muster_frame *frame = test_step(stage, 0);
    return ((const float *)frame->palettes)[test_state(stage, character).morph_weights];
}

static void a_held_morph_outranks_the_clip(void **state) {
    test_stage *stage = *state;
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    test_play(stage, character, PUPPET_SQUASH, 0.2F, 0);
    assert_near(bulge_of(stage, character), 0.5, 1e-3);
    assert_true(muster_set_morph(stage->world, character, 0, 0.125F));
    assert_near(bulge_of(stage, character), 0.125, 0);
    assert_false(muster_set_morph(stage->world, character, 0, NAN));
    assert_false(muster_set_morph(stage->world, character, 1, 0));
    assert_true(muster_clear_morph(stage->world, character, 0));
    assert_near(bulge_of(stage, character), 0.5, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(every_clip_and_level_matches_on_both_kernels),
        TEST_ON_STAGE(the_rest_pose_stands_among_playing_characters),
        TEST_ON_STAGE(a_step_key_stays_sharp),
        TEST_ON_STAGE(blends_and_fades_mix_local_transforms),
        TEST_ON_STAGE(a_masked_layer_attacks_while_the_legs_walk),
        TEST_ON_STAGE(the_sampler_needs_no_world),
        TEST_ON_STAGE(any_joint_can_be_read_at_any_level),
        TEST_ON_STAGE(an_override_shows_until_the_next_evaluation),
        TEST_ON_STAGE(a_ragdoll_flung_into_view_is_drawn),
        TEST_ON_STAGE(a_held_morph_outranks_the_clip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
