// Bodies that share another file's skeleton, clips and controller.
#include "player.h"

#include "runtime/world/world.h"

#include <string.h>

// Against the guest. The model is destroyed.
static muster_baked *bake_body(test_stage *stage, mu_model *model) {
    static int count;
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.clip_set_path = mu_arena_format(&stage->job->arena, "clips_%d.muster", count++);
    assert_done(stage->job,
                model && muster_baked_save(stage->job, stage->guest.baked, options.clip_set_path));
    muster_baked *baked = muster_bake(stage->job, model, &options);
    muster_model_destroy(model);
    return baked;
}

static muster_asset *open_body(test_stage *stage, const muster_baked *baked, const muster_asset *clip_set) {
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    return clip_set ? muster_asset_load_body(data, size, clip_set, NULL, &stage->job->error)
                    : muster_asset_load(data, size, NULL, &stage->job->error);
}

// Its bind pose is not the clip set's.
static mu_model *other_puppet(muster_job *job) {
    mu_model *model = test_puppet(job);
    mu_transform away = {{0.1F, 0, 0.05F}, mu_quat_from_axis_angle(mu_v3(1, 0, 0), 0.3F), {1, 1, 1}};
    mu_matrix change = mu_matrix_from_transform(&away);
    model->skins.items[0].inverse_binds[2] =
        mu_matrix_multiply(&change, &model->skins.items[0].inverse_binds[2]);
    return model;
}

static void a_body_plays_the_shared_clips_in_the_same_vectors(void **state) {
    test_stage *stage = *state;
    test_invite(stage, test_puppet(stage->job), NULL);
    muster_baked *baked = bake_body(stage, other_puppet(stage->job));
    assert_done(stage->job, baked);
    test_actor body = {other_puppet(stage->job), baked, open_body(stage, baked, stage->guest.asset), {0, 0}};
    assert_done(stage->job, body.asset);
    assert_true(body.asset->info.clip_bytes == 0 && body.asset->info.clip_count == PUPPET_CLIP_COUNT);
    assert_true(body.asset->info.bounds_radius > 10);
    body.kind = muster_prepare(stage->world, body.asset, NULL, NULL);
    muster_character own = test_spawn_guest(stage, 0);
    muster_character sharer = muster_spawn(stage->world, body.kind, NULL);
    for (int32_t clip = PUPPET_WAVE; clip <= PUPPET_LEAVE; clip++) {
        test_play(stage, own, (uint32_t)clip, 0, 1);
        test_play(stage, sharer, (uint32_t)clip, 0, 1);
        test_step(stage, 0.3F);
        mu_pose pose = test_source_pose(stage, &stage->guest, clip, 0.3F);
        assert_at_most(test_drawn_error(stage, own, &pose), TEST_TOLERANCE);
        pose = test_source_pose(stage, &body, clip, 0.3F);
        assert_at_most(test_drawn_error(stage, sharer, &pose), TEST_TOLERANCE);
    }
    assert_ptr_equal(mu_kind_at(stage->world, body.kind.index)->mesh_set->levels[0].shared,
                     mu_kind_at(stage->world, stage->guest.kind.index)->mesh_set->levels[0].shared);
    test_stage_rebuild(stage, NULL, NULL);
    muster_asset_destroy(body.asset);
    muster_baked_destroy(baked);
    muster_model_destroy(body.source);
}

static void a_body_shares_the_controller_and_needs_its_own_clip_set(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_baked *baked = bake_body(
        stage, muster_model_load(stage->job, test_source_path(stage->job, "assets/parts/boots.glb"), NULL));
    assert_done(stage->job, baked);
    assert_null(open_body(stage, baked, stage->puppet.asset));
    assert_contains(stage->job->error.message, "another clip set");
    muster_asset *alone = open_body(stage, baked, NULL);
    assert_int_equal(muster_prepare(stage->world, alone, NULL, &stage->job->error).generation, 0);
    assert_contains(stage->job->error.message, "muster_asset_load_body");
    muster_asset *boots = open_body(stage, baked, stage->guest.asset);
    muster_character walker =
        muster_spawn(stage->world, muster_prepare(stage->world, boots, NULL, NULL), NULL);
    muster_character guard = test_spawn_guest(stage, 0);
    muster_ik_target target = test_target(mu_v3(0.1F, 0.4F, 0.2F));
    for (int i = 0; i < 2; i++) {
        test_set(stage, i ? walker : guard, "forward", 2);
        test_aim(stage, i ? walker : guard, "left_leg", &target);
    }
    test_run(stage, 20);
    assert_vec3_near(test_joint(stage, walker, "ball_l", MUSTER_SPACE_MODEL).translation,
                     test_joint(stage, guard, "ball_l", MUSTER_SPACE_MODEL).translation, 0);
    test_stage_rebuild(stage, NULL, NULL);
    muster_asset_destroy(alone);
    muster_asset_destroy(boots);
    muster_baked_destroy(baked);
}

static void another_skeleton_is_refused(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    assert_null(bake_body(stage, test_puppet(stage->job)));
    assert_contains(stage->job->error.message, "bones are in the clip set");
    mu_model *in_centimetres = test_player_model(stage->job);
    for (size_t i = 0; i < in_centimetres->nodes.count; i++) {
        mu_vec3 *offset = &in_centimetres->nodes.items[i].rest.translation;
        *offset = mu_scale(*offset, 100);
    }
    assert_null(bake_body(stage, in_centimetres));
    assert_contains(stage->job->error.message, "other axes or lengths");
    mu_model *rolled = test_player_model(stage->job);
    for (size_t i = 0; i < rolled->nodes.count; i++) {
        mu_node *node = &rolled->nodes.items[i];
        if (strncmp(node->name, "calf", 4) == 0 || strncmp(node->name, "thigh", 5) == 0) {
            node->rest.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), MU_PI / 2);
        }
    }
    assert_null(bake_body(stage, rolled));
    assert_contains(stage->job->error.message, "rolled");
}

// ozz-animation 0.16 takes this many for the same clips, at its default tolerance of 1 mm.
static void the_clips_take_fewer_bytes_than_ozz_animations(void **state) {
    test_stage *stage = *state;
    const char *path = test_shared_path(stage->job, "data/characters/human.glb");
    test_invite(stage, muster_model_load(stage->job, path, NULL), NULL);
    assert_at_most(stage->guest.asset->info.clip_bytes, 324046);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(a_body_plays_the_shared_clips_in_the_same_vectors),
        TEST_ON_STAGE(a_body_shares_the_controller_and_needs_its_own_clip_set),
        TEST_ON_STAGE(another_skeleton_is_refused),
        TEST_ON_STAGE(the_clips_take_fewer_bytes_than_ozz_animations),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
