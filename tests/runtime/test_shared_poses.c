// Far characters that draw from tables of poses, beside the same characters in a world that shares nothing.
#include "base/hash.h"
#include "player.h"

#include <stdlib.h>
#include <string.h>

#define PIXEL (1.0F / 1080)
#define MEBIBYTE (1U << 20)
#define SWORD 1 // a user id

// The stage's helpers work on whichever world is `stage->world`.
typedef struct twin_worlds {
    test_stage *stage;
    muster_world *worlds[2]; // the second shares poses
} twin_worlds;

static twin_worlds make_twins(test_stage *stage, uint32_t plain_interval, uint32_t shared_interval) {
    twin_worlds twins = {.stage = stage};
    for (int i = 0; i < 2; i++) {
        muster_animation_lod lod = test_interval(i ? shared_interval : plain_interval);
        test_stage_rebuild(stage, NULL, &lod);
        twins.worlds[i] = stage->world;
        stage->world = NULL;
    }
    stage->world = twins.worlds[1];
    assert_true(muster_share_poses(stage->world, PIXEL, 16 * MEBIBYTE));
    return twins;
}

static test_stage *use(twin_worlds *twins, int world) {
    twins->stage->world = twins->worlds[world];
    return twins->stage;
}

static void end_twins(twin_worlds *twins) {
    muster_world_destroy(twins->worlds[0]);
    use(twins, 1);
}

static void view_guest_at(test_stage *stage, float pixels) {
    const muster_asset_info *info = muster_asset_get_info(stage->guest.asset);
    float distance = info->reference_size / (2 * pixels * PIXEL * tanf(MU_PI / 8));
    muster_view view = test_view(mu_add(info->reference_point, mu_v3(0, 0, distance)), info->reference_point);
    assert_true(muster_set_views(stage->world, &view, 1));
    assert_true(muster_set_thresholds(stage->world, stage->guest.kind, (float[]){0}, 1));
}

static muster_character spawn_armed(test_stage *stage) {
    muster_character character = test_spawn_guest(stage, 0.3F);
    muster_item sword = muster_spawn_item(stage->world, stage->rod.kind);
    mu_transform half = {{0, 0, 0}, mu_quat_identity(), {0.5F, 0.5F, 0.5F}};
    assert_true(muster_set_item_user_id(stage->world, sword, SWORD));
    assert_true(muster_attach(stage->world, sword, character,
                              test_index(stage, MUSTER_NAME_SOCKET, "attachment.right.sword"), &half));
    return character;
}

// The guard's vertices, and last the tip of his sword.
static uint32_t draw_points(test_stage *stage, muster_character character, mu_vec3 *points) {
    test_drawn body = test_find(stage, character, 0);
    uint32_t count = body.batch->mesh->vertex_count;
    test_draw_mesh(muster_get_frame(stage->world), body.batch->mesh, body.instance, points);
    points[count] = mu_matrix_point(&test_find(stage, character, SWORD).instance->transform, mu_v3(0, 2, 0));
    return count + 1;
}

static float twins_distance(twin_worlds *twins, muster_character character) {
    size_t room = muster_asset_level(twins->stage->guest.asset, 0)->vertex_count + 1;
    mu_vec3 *points = calloc(2 * room, sizeof *points);
    draw_points(use(twins, 0), character, points);
    uint32_t count = draw_points(use(twins, 1), character, points + room);
    float worst = 0;
    for (uint32_t i = 0; i < count; i++) {
        worst = fmaxf(worst, mu_distance(points[i], points[room + i]));
    }
    free(points);
    return worst;
}

// In pixels, over the frames in which the pose is shared. Negative if it never is.
static float worst_shared_error(twin_worlds *twins, muster_character character, float pixels) {
    float worst = -1;
    for (int frame = 0; frame < 24; frame++) {
        for (int i = 0; i < 2; i++) {
            view_guest_at(use(twins, i), pixels);
            test_step(twins->stage, 0.037F);
        }
        if (muster_get_frame(twins->worlds[1])->shared_count > 0 && frame >= 4) {
            float size = muster_asset_get_info(twins->stage->guest.asset)->reference_size;
            worst = fmaxf(worst, twins_distance(twins, character) / size * pixels);
        }
    }
    return worst;
}

// The last size that shares must use a fair part of the pixel, or the bound would be too cautious to be of
// use.
static void assert_error_is_bounded(twin_worlds *twins, muster_character character, float least_pixels) {
    float worst = 0;
    float pixels = least_pixels;
    for (float error; (error = worst_shared_error(twins, character, pixels)) >= 0; pixels *= 1.5F) {
        worst = fmaxf(worst, error);
    }
    assert_true(pixels > least_pixels);
    assert_at_most(worst, 1);
    assert_true(worst > 0.25F);
}

static void a_shared_pose_is_within_its_error_in_every_frame(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    const struct {
        const char *clip; // or NULL, for the controller's blend space
        float leftward, forward, least_pixels;
    } cases[] = {{"Attack", 0, 0, 24}, {"Run", 0, 0, 24}, {NULL, 0, 1.2F, 48}, {NULL, 0.31F, 1.93F, 16}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        twin_worlds twins = make_twins(stage, 1, 4);
        muster_character character = {0};
        for (int world = 0; world < 2; world++) {
            character = spawn_armed(use(&twins, world));
            test_set(stage, character, "leftward", cases[i].leftward);
            test_set(stage, character, "forward", cases[i].forward);
            if (cases[i].clip) {
                assert_true(muster_play(stage->world, character,
                                        test_index(stage, MUSTER_NAME_CLIP, cases[i].clip), NULL));
            }
            test_run(stage, 120); // for the parameters to settle
        }
        assert_error_is_bounded(&twins, character, cases[i].least_pixels);
        end_twins(&twins);
    }
}

static void they_move_every_frame_and_nothing_is_uploaded(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_animation_lod lod = test_interval(8);
    test_stage_rebuild(stage, NULL, &lod);
    assert_true(muster_share_poses(stage->world, PIXEL, 16 * MEBIBYTE));
    muster_character character = spawn_armed(stage);
    test_set(stage, character, "speed", 3.5F);
    view_guest_at(stage, 10);
    const muster_frame *frame = test_step(stage, TEST_FRAME);
    assert_int_equal(frame->shared_count, 1);
    assert_true(frame->palette_count > 60 && frame->changed_count == 1 &&
                frame->changed[0].count == frame->palette_count);
    for (int i = 0; i < 100; i++) {
        muster_instance before = *test_find(stage, character, 0).instance;
        muster_instance sword = *test_find(stage, character, SWORD).instance;
        frame = test_step(stage, TEST_FRAME);
        const muster_instance *now = test_find(stage, character, 0).instance;
        assert_int_equal(frame->changed_count + frame->posed_count, 0);
        assert_int_not_equal(now->palette, before.palette);
        assert_int_equal(now->previous_palette, before.palette);
        assert_int_equal(test_state(stage, character).palette, now->palette);
        assert_memory_equal(&test_find(stage, character, SWORD).instance->previous_transform,
                            &sword.transform, sizeof sword.transform);
    }
    uint32_t paused = test_find(stage, character, 0).instance->palette;
    test_step(stage, 0);
    assert_int_equal(test_find(stage, character, 0).instance->palette, paused);
}

static void events_and_root_motion_are_unchanged(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    twin_worlds twins = make_twins(stage, 8, 8);
    muster_character character = {0};
    for (int world = 0; world < 2; world++) {
        character = spawn_armed(use(&twins, world));
        assert_true(muster_set_root_motion(stage->world, character, MUSTER_ROOT_MOTION_APPLY));
    }
    uint32_t shared = 0, events = 0;
    for (int frame = 0; frame < 400; frame++) {
        const muster_frame *frames[2];
        mu_matrix places[2];
        for (int world = 0; world < 2; world++) {
            view_guest_at(use(&twins, world), frame % 130 < 100 ? 6 : 90);
            test_set(stage, character, frame % 90 == 50 ? "attack" : "speed", (float)(frame / 45 % 4));
            frames[world] = test_step(stage, TEST_FRAME);
            places[world] = test_find(stage, character, 0).instance->transform;
        }
        assert_int_equal(frames[0]->event_count, frames[1]->event_count);
        for (uint32_t i = 0; i < frames[0]->event_count; i++, events++) {
            assert_int_equal(frames[0]->events[i].type, frames[1]->events[i].type);
            assert_int_equal(frames[0]->events[i].value, frames[1]->events[i].value);
        }
        assert_memory_equal(&places[0], &places[1], sizeof *places);
        shared += frames[1]->shared_count;
    }
    assert_in_range(shared, 80, 399);
    assert_in_range(events, 10, 100);
    end_twins(&twins);
}

static muster_character spawn_far_puppet(test_stage *stage, uint32_t clip) {
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    assert_true(muster_play(stage->world, character, clip, NULL));
    assert_true(muster_set_thresholds(stage->world, stage->puppet.kind, (float[]){0.4F, 0.2F, 0}, 3));
    test_view_at_height(stage, 0.002F);
    return character;
}

static void rows_hold_each_level_and_its_morphs(void **state) {
    test_stage *stage = *state;
    assert_true(muster_share_poses(stage->world, PIXEL, MEBIBYTE));
    muster_character character = spawn_far_puppet(stage, PUPPET_SQUASH);
    for (int32_t level = 2; level >= 0; level--) {
        assert_true(muster_set_level(stage->world, character, level));
        assert_int_equal(test_step(stage, 0.25F)->shared_count, 1);
        mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_SQUASH, 0.25F * (float)(3 - level));
        assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
        const muster_instance *instance = test_find(stage, character, 0).instance;
        assert_int_equal(instance->previous_palette, instance->palette);
    }
}

static void what_a_table_cannot_show_gets_a_palette_at_once(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(128);
    test_stage_rebuild(stage, NULL, &lod);
    assert_true(muster_share_poses(stage->world, PIXEL, MEBIBYTE));
    muster_character characters[5];
    for (size_t i = 0; i < MU_COUNT(characters); i++) {
        characters[i] = spawn_far_puppet(stage, PUPPET_WAVE);
        assert_true(muster_set_level(stage->world, characters[i], 0));
    }
    assert_int_equal(test_step(stage, TEST_FRAME)->shared_count, 5);
    assert_true(muster_set_morph(stage->world, characters[0], 0, 1));
    assert_int_equal(test_step(stage, TEST_FRAME)->shared_count, 4);
    assert_true(muster_clear_morph(stage->world, characters[0], 0));
    assert_int_equal(test_step(stage, TEST_FRAME)->shared_count, 5);
    assert_true(muster_set_morph(stage->world, characters[0], 0, 1));
    assert_true(muster_mount(stage->world, characters[1], characters[2], 0, NULL));
    assert_int_equal(test_step(stage, TEST_FRAME)->shared_count, 2);
    assert_true(muster_evaluate(stage->world, TEST_FRAME) &&
                muster_set_joint(stage->world, characters[3], 1, MUSTER_SPACE_LOCAL, NULL) &&
                muster_commit(stage->world));
    assert_int_equal(muster_get_frame(stage->world)->shared_count, 1);
    test_view_at_height(stage, 0.5F);
    assert_int_equal(test_step(stage, TEST_FRAME)->shared_count, 0);
}

static muster_character spawn_with_long_interval(test_stage *stage) {
    muster_animation_lod lod = test_interval(128);
    test_stage_rebuild(stage, NULL, &lod);
    assert_true(muster_share_poses(stage->world, PIXEL, MEBIBYTE));
    muster_character character = spawn_far_puppet(stage, PUPPET_WAVE);
    test_step(stage, 0);
    assert_int_equal(test_step(stage, 0.5F)->evaluated_count, 0);
    return character;
}

static void a_cut_to_a_close_up_in_a_pause_does_not_turn_time_back(void **state) {
    test_stage *stage = *state;
    muster_character character = spawn_with_long_interval(stage);
    test_view_at_height(stage, 0.5F);
    const muster_frame *frame = test_step(stage, 0);
    assert_int_equal(frame->shared_count + frame->evaluated_count, 0);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.5F);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
}

static void a_level_that_changes_and_changes_back_keeps_its_table(void **state) {
    test_stage *stage = *state;
    muster_character character = spawn_with_long_interval(stage);
    assert_true(muster_play(stage->world, character, PUPPET_SQUASH, NULL));
    for (int32_t frame = 0; frame < 2; frame++) {
        assert_true(muster_set_level(stage->world, character, frame) && muster_evaluate(stage->world, 0.1F));
        assert_true(muster_set_level(stage->world, character, 2) && muster_commit(stage->world));
        assert_world_valid(stage->world);
    }
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.7F);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
}

static void a_restored_crowd_shares_again_and_keeps_its_turns(void **state) {
    test_stage *stage = *state;
    muster_character character = spawn_with_long_interval(stage);
    uint32_t palette_count = muster_get_frame(stage->world)->palette_count;
    static uint8_t saved[2][8192];
    size_t size = muster_save_world(stage->world, saved[0], sizeof saved[0]);
    test_step(stage, 0.3F);
    assert_true(muster_restore_world(stage->world, saved[0], size));
    assert_world_valid(stage->world);
    assert_int_equal(muster_save_world(stage->world, saved[1], sizeof saved[1]), size);
    const muster_frame *frame = test_step(stage, 0.25F);
    assert_true(frame->shared_count == 1 && frame->evaluated_count == 0 &&
                frame->palette_count == palette_count);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_WAVE, 0.75F);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
}

// A table of the puppet takes 20 to 60 kB, and each blend needs another.
static void tables_keep_to_their_memory_and_make_way(void **state) {
    test_stage *stage = *state;
    const uint32_t limit = 200000;
    assert_true(muster_share_poses(stage->world, 4 * PIXEL, limit));
    muster_character character = spawn_far_puppet(stage, PUPPET_WAVE);
    uint32_t refused = 0;
    for (int blend = 1; blend < 16; blend++) {
        muster_play_options play;
        muster_play_options_init(&play, sizeof play);
        play.second_clip = PUPPET_SQUASH;
        play.blend = (float)blend / 16;
        assert_true(muster_play(stage->world, character, PUPPET_WAVE, &play));
        const muster_frame *frame = test_step(stage, TEST_FRAME);
        refused += frame->shared_count == 0;
        test_run(stage, 125);
        assert_int_equal(frame->shared_count, 1);
        assert_at_most(frame->palette_count * sizeof(mu_matrix), limit + 20000);
    }
    assert_true(refused > 0);
    assert_true(muster_share_poses(stage->world, 0, limit));
    const muster_frame *frame = test_step(stage, TEST_FRAME);
    assert_int_equal(frame->shared_count, 0);
    assert_at_most(frame->palette_count * sizeof(mu_matrix), 20000);
    assert_refused(stage, muster_share_poses(stage->world, NAN, limit), "from 0 to 1");
}

// With a host's copy of the palettes, which has only what the frames list as changed.
static uint64_t hash_crowd(test_stage *stage, uint32_t threads) {
    muster_world_options options = {.size = sizeof options, .thread_count = threads};
    muster_animation_lod lod = test_bands();
    test_stage_rebuild(stage, &options, &lod);
    assert_true(muster_share_poses(stage->world, 4 * PIXEL, MEBIBYTE) &&
                muster_set_budget(stage->world, 60000, 0));
    for (int i = 0; i < 2000; i++) {
        mu_transform place = test_at((float)(i % 7), 0, -(float)(i * 37 % 200));
        muster_character character = muster_spawn(stage->world, stage->puppet.kind, &place);
        test_play(stage, character, (uint32_t)i % 3, (float)(i % 11) / 11, 1);
        assert_true(i % 50 != 7 ||
                    muster_mount(stage->world, character, (muster_character){i - 5, 1}, 0, NULL));
    }
    const size_t room = 1 << 18;
    mu_matrix *copy = calloc(room, sizeof *copy);
    uint64_t hash = 0;
    for (int i = 0; i < 12; i++) {
        test_view_from(stage, 40 - 6 * (float)i);
        const muster_frame *frame = test_step(stage, TEST_FRAME);
        assert_true(frame->shared_count > 100 && frame->palette_count <= room);
        for (const muster_range *range = frame->changed; range < frame->changed + frame->changed_count;
             range++) {
            memcpy(copy + range->first, frame->palettes + range->first, range->count * sizeof *copy);
        }
        for (const muster_instance *it = frame->instances; it < frame->instances + frame->instance_count;
             it++) {
            assert_memory_equal(copy + it->palette, frame->palettes + it->palette, 2 * sizeof *copy);
        }
        hash = mu_hash_words(hash, frame->instances, frame->instance_count * sizeof(muster_instance));
    }
    free(copy);
    return hash;
}

static void frames_are_the_same_at_any_thread_count(void **state) {
    assert_int_equal(hash_crowd(*state, 1), hash_crowd(*state, 3));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(a_shared_pose_is_within_its_error_in_every_frame),
        TEST_ON_STAGE(they_move_every_frame_and_nothing_is_uploaded),
        TEST_ON_STAGE(events_and_root_motion_are_unchanged),
        TEST_ON_BOTH_KERNELS(rows_hold_each_level_and_its_morphs),
        TEST_ON_STAGE(what_a_table_cannot_show_gets_a_palette_at_once),
        TEST_ON_STAGE(a_cut_to_a_close_up_in_a_pause_does_not_turn_time_back),
        TEST_ON_STAGE(a_level_that_changes_and_changes_back_keeps_its_table),
        TEST_ON_STAGE(a_restored_crowd_shares_again_and_keeps_its_turns),
        TEST_ON_STAGE(tables_keep_to_their_memory_and_make_way),
        TEST_ON_STAGE(frames_are_the_same_at_any_thread_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
