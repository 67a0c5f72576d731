// A saved character comes back dressed.
#include "outfit/drawn.h"
#include "outfit/stage.h"

#include "runtime/outfit/wardrobe_asset.h"
#include "runtime/snapshot/stream.h"

#include <string.h>

#define ROOM 8192

typedef struct snapshot {
    uint8_t bytes[ROOM];
    size_t size;
} snapshot;

static snapshot save_world(muster_world *world) {
    snapshot saved;
    saved.size = muster_save_world(world, saved.bytes, ROOM);
    assert_in_range(saved.size, 1, ROOM);
    return saved;
}

static void assert_valid(const muster_world *world) {
    muster_error error = {0};
    (void)mu_world_validate(world, &error);
    assert_string_equal(error.message, "");
}

static muster_character spawn_dressed(test_stage *stage) {
    muster_character hero = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, hero, "worn", "over", "red_boots");
    test_place(stage, hero, "held", "hand", "sword");
    assert_true(muster_set_look_float(stage->world, hero, "girth", 0.7F) &&
                muster_set_look_bool(stage->world, hero, "hat", true));
    test_settle(stage);
    return hero;
}

static test_drawing draw(test_stage *stage, muster_character character) {
    assert_true(muster_finish_outfits(stage->world) && muster_update(stage->world, 0));
    assert_valid(stage->world);
    return test_draw(&stage->job->arena, muster_get_frame(stage->world), character);
}

static size_t count_changes(test_stage *stage, muster_character character, test_drawing before) {
    return test_count_unmatched(&stage->job->arena, before, draw(stage, character));
}

static void a_character_takes_its_outfit_to_another(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character hero = spawn_dressed(stage);
    muster_character other = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_drawing dressed = draw(stage, hero);
    test_drawing bare = draw(stage, other);
    snapshot saved[2];
    saved[0].size = muster_save_character(stage->world, hero, saved[0].bytes, ROOM);
    saved[1].size = muster_save_character(stage->world, other, saved[1].bytes, ROOM);
    test_place(stage, other, "held", "back", "sword");
    assert_true(count_changes(stage, other, dressed) > 0);

    assert_true(muster_restore_character(stage->world, other, saved[0].bytes, saved[0].size));
    assert_string_equal(muster_get_placed_item(stage->world, other, "worn", "over"), "red_boots");
    assert_null(muster_get_placed_item(stage->world, other, "held", "back"));
    assert_int_equal(count_changes(stage, other, dressed), 0);
    assert_int_equal(test_count_items(stage, other, NULL), 1);

    assert_true(muster_restore_character(stage->world, hero, saved[1].bytes, saved[1].size));
    assert_int_equal(count_changes(stage, hero, bare), 0);
    assert_int_equal(test_count_items(stage, hero, NULL), 0);
    test_close(stage);
}

static void a_cached_look_shows_in_the_first_frame_after_a_rollback(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character hero = spawn_dressed(stage);
    test_drawing dressed = draw(stage, hero);
    snapshot saved = save_world(stage->world);
    assert_true(muster_despawn(stage->world, hero));
    test_settle(stage);
    assert_true(muster_restore_world(stage->world, saved.bytes, saved.size) &&
                muster_update(stage->world, 0));
    test_drawing found = test_draw(&stage->job->arena, muster_get_frame(stage->world), hero);
    assert_int_equal(test_count_unmatched(&stage->job->arena, dressed, found), 0);
    test_close(stage);
}

static void an_outfit_that_awaits_its_refresh_still_does(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character hero = spawn_dressed(stage);
    assert_true(muster_set_kind(stage->world, hero, stage->kinds[1]));
    snapshot saved = save_world(stage->world);
    test_drawing bare = draw(stage, hero);
    assert_true(muster_refresh_outfit(stage->world, hero));
    test_drawing dressed = draw(stage, hero);
    assert_true(muster_restore_world(stage->world, saved.bytes, saved.size));
    assert_int_equal(count_changes(stage, hero, bare), 0);
    assert_true(muster_refresh_outfit(stage->world, hero));
    assert_int_equal(count_changes(stage, hero, dressed), 0);
    test_close(stage);
}

typedef struct scene {
    test_wrapped sleeve;
    muster_character hero;
    muster_garment fitted, live;
    snapshot saved;
} scene;

static scene make_scene(test_stage *stage) {
    test_choose_look(stage->job, &stage->fitting, (const char *const[]){NULL});
    scene made = {.sleeve = test_wrap_sleeve(
                      stage, mu_wardrobe_dress(stage->job, &stage->fitting.fitted, stage->fitting.look))};
    made.hero = spawn_dressed(stage);
    muster_garment gone = muster_wear(stage->world, made.hero, made.sleeve.kind, MUSTER_GARMENT_FITTED);
    made.fitted = muster_wear(stage->world, made.hero, made.sleeve.kind, MUSTER_GARMENT_FITTED);
    muster_character other = muster_spawn(stage->world, stage->kinds[0], NULL);
    made.live = muster_wear(stage->world, other, made.sleeve.kind, MUSTER_GARMENT_LIVE);
    assert_true(muster_take_off(stage->world, gone) && muster_update(stage->world, 0.5F) &&
                muster_update(stage->world, 0.2F));
    made.saved = save_world(stage->world);
    return made;
}

static void a_saved_game_comes_back_in_a_new_world_with_its_handles(void **state) {
    test_stage *stage = test_open(state, false);
    scene made = make_scene(stage);
    test_drawing dressed = draw(stage, made.hero);
    mu_vec3 hem = test_find_live(stage)->dynamic->positions[100];
    muster_garment next = muster_wear(stage->world, made.hero, made.sleeve.kind, MUSTER_GARMENT_FITTED);
    test_close(stage);

    stage = test_open(state, false);
    assert_false(muster_restore_world(stage->world, made.saved.bytes, made.saved.size));
    assert_contains(muster_world_error(stage->world)->message, "needs an asset");
    muster_kind kind = muster_prepare(stage->world, made.sleeve.asset, NULL, NULL);
    for (int round = 0; round < 2; round++) { // the second replaces what is worn
        assert_true(muster_restore_world(stage->world, made.saved.bytes, made.saved.size));
        assert_int_equal(count_changes(stage, made.hero, dressed), 0);
        assert_int_equal(test_count_items(stage, made.hero, NULL), 1);
        assert_vec3_near(test_find_live(stage)->dynamic->positions[100], hem, 1e-6F);
        muster_garment added = muster_wear(stage->world, made.hero, kind, MUSTER_GARMENT_FITTED);
        assert_memory_equal(&added, &next, sizeof next);
        assert_true(muster_take_off(stage->world, made.live) && muster_take_off(stage->world, made.fitted));
        test_place(stage, made.hero, "worn", "over", "socks");
        assert_true(count_changes(stage, made.hero, dressed) > 0);
    }
    test_close_with(stage, made.sleeve);
}

static void damage_is_refused_or_harmless(void **state) {
    test_stage *stage = test_open(state, false);
    scene made = make_scene(stage);
    size_t refused = 0;
    for (size_t at = made.saved.size - 200; at < made.saved.size; at++) {
        for (unsigned bits = 1; bits < 256; bits <<= 7) {
            snapshot before = save_world(stage->world);
            snapshot damaged = made.saved;
            damaged.bytes[at] ^= (uint8_t)bits;
            mu_snapshot_seal(damaged.bytes, damaged.size);
            if (!muster_restore_world(stage->world, damaged.bytes, damaged.size)) {
                refused++;
                assert_memory_equal(save_world(stage->world).bytes, before.bytes, before.size);
            }
            assert_true(muster_finish_outfits(stage->world) && muster_update(stage->world, 0.1F));
            assert_valid(stage->world);
        }
    }
    assert_true(refused > 100);
    test_close_with(stage, made.sleeve);
}

static void a_repeated_slot_or_parameter_is_refused(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character hero = spawn_dressed(stage);
    const mu_name_hash pairs[][2] = {{mu_hash_slot_name("worn", "over"), mu_hash_slot_name("held", "hand")},
                                     {mu_hash_name("girth"), mu_hash_name("hat")}};
    for (size_t i = 0; i < MU_COUNT(pairs); i++) {
        snapshot saved;
        saved.size = muster_save_character(stage->world, hero, saved.bytes, ROOM);
        size_t at = 0;
        while (memcmp(saved.bytes + at, &pairs[i][0], sizeof(mu_name_hash)) != 0) {
            assert_true(++at < saved.size);
        }
        memcpy(saved.bytes + at, &pairs[i][1], sizeof(mu_name_hash));
        mu_snapshot_seal(saved.bytes, saved.size);
        assert_false(muster_restore_character(stage->world, hero, saved.bytes, saved.size));
        assert_int_equal(muster_world_error(stage->world)->status, MUSTER_ERROR_DATA);
        assert_string_equal(muster_get_placed_item(stage->world, hero, "worn", "over"), "red_boots");
    }
    test_close(stage);
}

static void any_allocation_may_fail(void **state) {
    test_stage *stage = test_open(state, false);
    scene made = make_scene(stage);
    for (uint32_t countdown = 1, failed = 1; failed; countdown++) {
        test_close(stage);
        stage = test_open(state, true);
        (void)muster_prepare(stage->world, made.sleeve.asset, NULL, NULL);
        stage->heap.fail_at = mu_atomic_load(&stage->heap.made) + countdown;
        bool done = muster_restore_world(stage->world, made.saved.bytes, made.saved.size);
        assert_true(done || muster_world_error(stage->world)->status == MUSTER_ERROR_MEMORY);
        failed = mu_atomic_load(&stage->heap.made) >= stage->heap.fail_at;
        stage->heap.fail_at = 0;
        test_run_all_held(stage);
        assert_valid(stage->world);
    }
    test_close_with(stage, made.sleeve);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_character_takes_its_outfit_to_another),
        cmocka_unit_test(a_cached_look_shows_in_the_first_frame_after_a_rollback),
        cmocka_unit_test(an_outfit_that_awaits_its_refresh_still_does),
        cmocka_unit_test(a_saved_game_comes_back_in_a_new_world_with_its_handles),
        cmocka_unit_test(damage_is_refused_or_harmless),
        cmocka_unit_test(a_repeated_slot_or_parameter_is_refused),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, test_stage_create, test_stage_destroy);
}
