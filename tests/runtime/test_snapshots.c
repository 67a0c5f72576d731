// Restoring and replaying gives the same frames, and a bad snapshot changes nothing.
#include "player.h"

#include "base/random.h"
#include "muster/build.h"
#include "runtime/snapshot/saved_world.h"

#include <stdlib.h>
#include <string.h>

#define MOST 1024

static mu_bytes save(test_stage *stage) {
    size_t size = muster_save_world(stage->world, NULL, 0);
    uint8_t *bytes = MU_NEW(&stage->job->arena, uint8_t, size + 1) + 1; // no alignment is needed
    assert_int_equal(muster_save_world(stage->world, bytes, size), size);
    return (mu_bytes){bytes, size};
}

static void restore(test_stage *stage, mu_bytes snapshot) {
    if (!muster_restore_world(stage->world, snapshot.data, snapshot.size)) {
        fail_msg("%s", muster_world_error(stage->world)->message);
    }
    assert_world_valid(stage->world);
}

static void assert_unchanged(test_stage *stage, mu_bytes snapshot) {
    uint8_t *now = malloc(snapshot.size);
    assert_int_equal(muster_save_world(stage->world, now, snapshot.size), snapshot.size);
    assert_memory_equal(now, snapshot.data, snapshot.size);
    free(now);
}

// Everything that a host would draw or hear. Only the places of the palettes are left out.
static uint64_t hash_frame(const test_stage *stage) {
    const muster_frame *frame = muster_get_frame(stage->world);
    uint64_t hash = frame->evaluated_count;
    for (uint32_t i = 0; i < frame->event_count; i++) {
        hash = mu_hash(hash, muster_frame_event(frame, i), sizeof(muster_event));
    }
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        for (uint32_t j = 0; j < batch->instance_count; j++) {
            muster_instance instance = *muster_frame_instance(frame, batch->first_instance + j);
            const muster_asset *asset =
                instance.palette
                    ? muster_get_asset(stage->world, muster_get_kind(stage->world, instance.character))
                    : stage->rod.asset;
            uint32_t level = instance.palette ? test_state(stage, instance.character).level : 0;
            size_t size = muster_asset_level(asset, level)->entry_count * sizeof(mu_matrix);
            hash = mu_hash_words(hash, frame->palettes + instance.palette, size);
            hash = mu_hash_words(hash, frame->palettes + instance.previous_palette, size);
            hash = mu_hash(hash, (const float *)frame->palettes + instance.morph_weights,
                           asset->info.morph_count * sizeof(float));
            instance.palette = instance.previous_palette = instance.morph_weights = instance.tints = 0;
            hash = mu_hash_words(hash, &instance, sizeof instance);
        }
    }
    return hash;
}

// Refusals are part of the play, such as those of a player's calls on a puppet.
static void act(test_stage *stage, muster_character one, muster_character other, mu_random *random) {
    muster_world *world = stage->world;
    muster_item items[MOST] = {0};
    uint32_t item_count = MU_MIN(muster_list_items(world, items, MOST), MOST);
    muster_item item = items[mu_random_below(random, MU_MAX(item_count, 1))];
    float unit = mu_random_unit(random);
    mu_transform place = test_at(20 * unit - 10, 0, -40 * mu_random_unit(random));
    muster_ik_target target = test_target(mu_v3(unit, 1, 0));
    muster_play_options options;
    muster_play_options_init(&options, sizeof options);
    options.fade = unit;
    options.loop = false;
    options.resume = true;
    uint32_t small = mu_random_below(random, 4);
    switch (mu_random_below(random, 20)) {
    // clang-format off
    case 0: muster_spawn(world, small ? stage->guest.kind : stage->puppet.kind, &place); break;
    case 1: small ? muster_move(world, one, &place) : muster_despawn(world, one); break;
    case 2: muster_attach(world, muster_spawn_item(world, stage->rod.kind), one, small, &place); break;
    case 3: muster_attach_to_item(world, items[small], item, 0, NULL); break;
    case 4: small ? muster_drop(world, item, NULL) : muster_detach(world, item); break;
    case 5: small ? muster_set_item_level(world, item, 1) : muster_despawn_item(world, item); break;
    case 6: small % 2 ? muster_mount(world, one, other, 1, NULL) : muster_dismount(world, one); break;
    case 7: muster_set_ik(world, one, small, &target); break;
    case 8: muster_play_on_layer(world, one, small, small, &options); break;
    case 9: muster_enter_state(world, one, 2 * small, unit, MUSTER_KEEP_PHASE); break;
    case 10: muster_set_root_motion(world, one, (muster_root_motion_mode)(small % 3)); break;
    case 11: small ? muster_set_morph(world, one, 0, unit) : muster_set_tint(world, one, one.index); break;
    case 12: small ? muster_watch(world, one, true) : muster_set_prompt_events(world, one, true); break;
    case 13: muster_set_kind(world, one, small ? stage->guest.kind : stage->puppet.kind); break;
    default: muster_set_parameters(world, &one, mu_random_below(random, 7), &(float){(float)small}, 1);
        // clang-format on
    }
}

static void act_at_random(test_stage *stage, mu_random *random) {
    muster_character crowd[MOST] = {0};
    uint32_t count = MU_MIN(muster_list_characters(stage->world, crowd, MOST), MOST);
    muster_character one = crowd[mu_random_below(random, MU_MAX(count, 1))];
    act(stage, one, crowd[mu_random_below(random, MU_MAX(count, 1))], random);
}

static uint64_t play_frame(test_stage *stage, uint32_t number) {
    mu_random random = {number};
    for (int i = 0; i < 4; i++) {
        act_at_random(stage, &random);
    }
    assert_true(muster_evaluate(stage->world, number % 11 == 3 ? 0 : TEST_FRAME));
    muster_set_joint(stage->world, (muster_character){number % 9, 1}, 3, MUSTER_SPACE_LOCAL, NULL);
    assert_true(muster_commit(stage->world));
    assert_world_valid(stage->world);
    return hash_frame(stage);
}

static void build_world(test_stage *stage, const muster_world_options *options) {
    muster_animation_lod lod = test_bands();
    lod.unseen_interval = 16;
    test_stage_rebuild(stage, options, &lod);
    muster_view view = test_view(mu_v3(0, 2, 6), mu_v3(0, 1, 0));
    assert_true(muster_set_views(stage->world, &view, 1));
}

static void start_battle(test_stage *stage, uint32_t frames) {
    test_invite_player(stage);
    build_world(stage, NULL);
    for (int i = 0; i < 24; i++) {
        mu_transform place = test_at((float)(i % 5) * 3 - 6, 0, (float)-i * 1.5F);
        muster_spawn(stage->world, stage->guest.kind, &place);
    }
    for (uint32_t frame = 0; frame < frames; frame++) {
        play_frame(stage, frame);
    }
}

static void a_replay_gives_the_same_frames_bit_for_bit(void **state) {
    test_stage *stage = *state;
    enum {
        FRAMES = 300,
        EVERY = 13,
        REPLAYED = 30
    };
    start_battle(stage, 0);
    uint64_t hashes[FRAMES + REPLAYED];
    mu_bytes snapshots[FRAMES / EVERY + 1];
    for (uint32_t frame = 0; frame < FRAMES + REPLAYED; frame++) {
        if (frame % EVERY == 0 && frame < FRAMES) {
            snapshots[frame / EVERY] = save(stage);
        }
        hashes[frame] = play_frame(stage, frame);
    }
    for (uint32_t i = 0; i < MU_COUNT(snapshots); i++) {
        uint32_t which = i * 7 % MU_COUNT(snapshots);
        if (i % 3 == 2) {
            build_world(stage, NULL);
        }
        restore(stage, snapshots[which]);
        assert_unchanged(stage, snapshots[which]);
        for (uint32_t frame = which * EVERY; frame < which * EVERY + REPLAYED; frame++) {
            assert_true(play_frame(stage, frame) == hashes[frame]);
        }
    }
}

static void a_replay_is_the_same_at_any_thread_count(void **state) {
    test_stage *stage = *state;
    start_battle(stage, 0);
    for (int i = 0; i < 600; i++) {
        mu_transform place = test_at((float)(i % 7), 0, (float)(i % 31) * -1.5F);
        muster_spawn(stage->world, stage->guest.kind, &place);
    }
    mu_random random = {1};
    for (int i = 0; i < 5000; i++) {
        act_at_random(stage, &random);
    }
    mu_bytes snapshot = save(stage);
    uint64_t hashes[12];
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    for (options.thread_count = 1; options.thread_count <= 3; options.thread_count += 2) {
        build_world(stage, &options);
        restore(stage, snapshot);
        for (uint32_t frame = 0; frame < MU_COUNT(hashes); frame++) {
            uint64_t hash = play_frame(stage, frame);
            hashes[frame] = options.thread_count == 1 ? hash : hashes[frame];
            assert_true(hash == hashes[frame]);
        }
    }
}

static void the_frame_after_a_restore_has_every_palette_as_changed(void **state) {
    test_stage *stage = *state;
    start_battle(stage, 10);
    restore(stage, save(stage));
    assert_int_equal(muster_get_frame(stage->world)->instance_count, 0);
    const muster_frame *frame = test_step(stage, 0);
    assert_true(frame->changed_count == 1 && frame->changed->count == frame->palette_count);
    test_step(stage, 0);
    assert_true(frame->changed_count == 0 || frame->changed->count < frame->palette_count);
}

static void events_that_were_waiting_come_out_after_a_restore(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = test_spawn_guest(stage, 0);
    assert_true(
        muster_enter_state(stage->world, guard, test_index(stage, MUSTER_NAME_STATE, "lunge"), 0.1F, 0));
    mu_bytes snapshot = save(stage);
    for (int i = 0; i < 2; i++) {
        restore(stage, snapshot);
        assert_int_equal(test_step(stage, TEST_FRAME)->event_count, 1);
    }
}

static void kinds_may_be_prepared_in_another_order_but_not_be_missing(void **state) {
    test_stage *stage = *state;
    start_battle(stage, 60);
    mu_bytes snapshot = save(stage);
    uint32_t count = muster_list_characters(stage->world, NULL, 0);
    muster_world_destroy(stage->world);
    stage->world = muster_world_create(NULL, NULL);
    muster_prepare(stage->world, stage->rod.asset, NULL, NULL);
    muster_prepare(stage->world, stage->puppet.asset, NULL, NULL);
    mu_bytes empty = save(stage);
    assert_refused(stage, muster_restore_world(stage->world, snapshot.data, snapshot.size), "lacks");
    assert_unchanged(stage, empty);
    muster_prepare(stage->world, stage->guest.asset, NULL, NULL);
    restore(stage, snapshot);
    assert_int_equal(muster_list_characters(stage->world, NULL, 0), count);
    test_run(stage, 2);
}

static void a_damaged_snapshot_is_refused_and_changes_nothing(void **state) {
    test_stage *stage = *state;
    start_battle(stage, 60);
    mu_bytes old = save(stage);
    play_frame(stage, 60);
    mu_bytes now = save(stage);
    uint8_t *bytes = mu_arena_copy(&stage->job->arena, old.data, 1, old.size);
    for (size_t at = 0; at < old.size; at += at < 64 ? 1 : 97) {
        bytes[at] ^= 0x10;
        assert_false(muster_restore_world(stage->world, bytes, old.size));
        bytes[at] ^= 0x10;
        assert_false(muster_restore_world(stage->world, bytes, at));
    }
    assert_refused(stage, muster_restore_world(stage->world, NULL, old.size), "damaged");
    assert_refused(stage, muster_restore_character(stage->world, test_spawn_guest(stage, 0), bytes, old.size),
                   "not of a character");
    restore(stage, now);
    for (size_t size = old.size - 1; size > 400; size -= 331) { // past the checksum
        mu_snapshot_seal(bytes, size);
        assert_refused(stage, muster_restore_world(stage->world, bytes, size), "damaged");
    }
    assert_unchanged(stage, now);
    assert_true(muster_evaluate(stage->world, 0));
    assert_refused(stage, muster_save_world(stage->world, NULL, 0), "between frames");
    assert_refused(stage, muster_restore_world(stage->world, now.data, now.size), "between frames");
}

static void running_out_of_memory_changes_nothing(void **state) {
    test_stage *stage = *state;
    start_battle(stage, 60);
    mu_bytes snapshot = save(stage);
    static test_heap heap;
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.allocator = test_heap_allocator(&heap);
    options.thread_count = 1;
    for (uint32_t allocation = 1, is_last = 0; !is_last; allocation++) {
        build_world(stage, &options);
        test_spawn_guest(stage, 0);
        mu_bytes before = save(stage);
        heap.fail_at = mu_atomic_load(&heap.made) + allocation;
        bool restored = muster_restore_world(stage->world, snapshot.data, snapshot.size);
        is_last = mu_atomic_load(&heap.made) < heap.fail_at;
        heap.fail_at = 0;
        if (!restored) {
            assert_int_equal(muster_world_error(stage->world)->status, MUSTER_ERROR_MEMORY);
            assert_unchanged(stage, before);
        }
        test_run(stage, 1);
    }
    test_stage_rebuild(stage, NULL, NULL);
    assert_int_equal(mu_atomic_load(&heap.live), 0);
}

static void a_character_goes_on_in_another_body_of_its_kind(void **state) {
    test_stage *stage = *state;
    test_invite_player(stage);
    muster_character first = test_spawn_guest(stage, 0.3F);
    muster_character second = test_spawn_guest(stage, 0);
    muster_character rider = muster_spawn(stage->world, stage->puppet.kind, NULL);
    muster_ik_target target = test_target(mu_v3(2, 1, 3));
    assert_true(muster_mount(stage->world, rider, second, 0, NULL) &&
                muster_set_root_motion(stage->world, first, MUSTER_ROOT_MOTION_APPLY));
    test_aim(stage, first, "gaze", &target);
    test_set(stage, first, "forward", 2);
    test_run(stage, 20);
    test_set(stage, first, "hit", 1);
    test_run(stage, 2);
    uint8_t bytes[4096];
    size_t size = muster_save_character(stage->world, first, bytes, sizeof bytes);
    assert_in_range(size, 1, sizeof bytes);
    assert_refused(stage, muster_restore_character(stage->world, rider, bytes, size), "another asset");
    assert_refused(stage, muster_restore_character(stage->world, second, bytes, size - 1), "damaged");
    assert_true(muster_restore_character(stage->world, second, bytes, size));
    assert_int_equal(muster_get_carrier(stage->world, rider).index, second.index);
    for (int frame = 0; frame < 30; frame++) {
        const muster_frame *made = test_step(stage, TEST_FRAME);
        const muster_instance *a = test_find(stage, first, 0).instance;
        const muster_instance *b = test_find(stage, second, 0).instance;
        assert_memory_equal(&a->transform, &b->transform, sizeof a->transform);
        assert_memory_equal(made->palettes + a->palette, made->palettes + b->palette, 61 * sizeof(mu_matrix));
    }
}

static void an_outfit_stays_with_its_character(void **state) {
    test_stage *stage = *state;
    test_actor *guest = &stage->guest;
    const char *wardrobe = mu_arena_format(
        &stage->job->arena,
        "{'version': 1, 'body': '%s', 'containers': [{'held': ['hand']}], "
        "'items': {'sword': {'visual': [{'file': '%s', 'socket': 'attachment.right.sword'}]}}}",
        test_source_path(stage->job, "assets/guard.glb"), test_source_path(stage->job, "assets/sword.glb"));
    muster_load_options load;
    muster_load_options_init(&load, sizeof load);
    load.allow_outside_files = true;
    guest->baked = muster_bake_wardrobe(stage->job, test_write_json(stage, wardrobe), &load, NULL);
    assert_done(stage->job, guest->baked);
    size_t size;
    const void *data = muster_baked_data(guest->baked, &size);
    guest->asset = muster_asset_load(data, size, NULL, NULL);
    test_stage_rebuild(stage, NULL, NULL);
    muster_character kept = test_spawn_guest(stage, 0);
    assert_true(muster_place_item(stage->world, kept, "held", "hand", "sword"));
    muster_item rod = muster_spawn_item(stage->world, stage->rod.kind);
    uint32_t instances = test_step(stage, TEST_FRAME)->instance_count;
    mu_bytes snapshot = save(stage);
    assert_true(muster_despawn_item(stage->world, rod) &&
                muster_place_item(stage->world, test_spawn_guest(stage, 0), "held", "hand", "sword"));
    restore(stage, snapshot);
    assert_int_equal(test_step(stage, TEST_FRAME)->instance_count, instances);
    assert_true(muster_list_items(stage->world, NULL, 0) == 1 && muster_item_is_valid(stage->world, rod));
    assert_string_equal(muster_get_placed_item(stage->world, kept, "held", "hand"), "sword");
}

// By a metre, from where the host reads it.
static void raise_head(test_stage *stage, muster_character guard, float seconds) {
    assert_true(muster_evaluate(stage->world, seconds));
    mu_transform head = test_joint(stage, guard, "head", MUSTER_SPACE_MODEL);
    head.translation.y += 1;
    assert_true(muster_set_joint(stage->world, guard, test_index(stage, MUSTER_NAME_JOINT, "head"),
                                 MUSTER_SPACE_MODEL, &head) &&
                muster_commit(stage->world));
}

static void joint_overrides_last_through_a_pause_and_do_not_add_up(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    muster_character guard = test_spawn_guest(stage, 0);
    raise_head(stage, guard, TEST_FRAME);
    mu_vec3 raised = test_joint(stage, guard, "head", MUSTER_SPACE_MODEL).translation;
    restore(stage, save(stage));
    for (int i = 0; i < 3; i++) {
        test_step(stage, 0);
        assert_vec3_near(test_joint(stage, guard, "head", MUSTER_SPACE_MODEL).translation, raised, 1e-5);
        raise_head(stage, guard, 0);
    }
    test_run(stage, 1);
    assert_near(test_joint(stage, guard, "head", MUSTER_SPACE_MODEL).translation.y, raised.y - 1, 0.01);
}

// With a right checksum. `back` counts bytes from the end.
static void assert_edit_refused(test_stage *stage, size_t back, const void *value) {
    mu_bytes good = save(stage);
    restore(stage, good);
    uint8_t *bytes = mu_arena_copy(&stage->job->arena, good.data, 1, good.size);
    memcpy(bytes + good.size - back, value, sizeof(uint32_t));
    mu_snapshot_seal(bytes, good.size);
    assert_refused(stage, muster_restore_world(stage->world, bytes, good.size), "damaged");
}

static size_t find_from_end(mu_bytes snapshot, const void *wanted, size_t size) {
    size_t back = size;
    while (memcmp(snapshot.data + snapshot.size - back, wanted, size) != 0) {
        assert_true(++back <= snapshot.size);
    }
    return back;
}

static void impossible_rotations_reaches_and_events_are_refused(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    mu_transform place = test_at(12, 34, 56);
    muster_character guard = muster_spawn(stage->world, stage->guest.kind, &place);
    raise_head(stage, guard, TEST_FRAME);
    size_t w = find_from_end(save(stage), &place, sizeof place) - offsetof(mu_transform, rotation.w);
    assert_edit_refused(stage, w, &(float){0});
    assert_edit_refused(stage, w, &(float){2});
    const mu_joint_overrides *overrides = mu_extras_at(stage->world, guard.index)->joint_overrides;
    float reach[] = {overrides->span, overrides->shift, overrides->growth};
    for (size_t i = 0; i < MU_COUNT(reach); i++) {
        assert_edit_refused(stage, find_from_end(save(stage), reach, sizeof reach) - i * sizeof *reach,
                            &(float){INFINITY});
    }
    assert_true(
        muster_enter_state(stage->world, guard, test_index(stage, MUSTER_NAME_STATE, "lunge"), 0.1F, 0));
    const size_t fields[] = {offsetof(mu_saved_event, value), offsetof(mu_saved_event, layer),
                             offsetof(mu_saved_event, clip), offsetof(mu_saved_event, weight)};
    for (size_t i = 0; i < MU_COUNT(fields); i++) {
        assert_edit_refused(stage, sizeof(mu_saved_event) - fields[i], &(float){NAN}); // a huge integer too
    }
}

static void a_restore_keeps_the_order_of_riders(void **state) {
    test_stage *stage = *state;
    muster_character crowd[4];
    for (int i = 0; i < 4; i++) {
        crowd[i] = muster_spawn(stage->world, stage->puppet.kind, NULL);
    }
    mu_transform flat = test_at(0, 0, 0);
    flat.scale = mu_v3(0, 0, 0); // its rotation must still be one that a restore accepts
    assert_true(muster_mount(stage->world, crowd[3], crowd[0], 0, NULL) &&
                muster_mount(stage->world, crowd[1], crowd[0], 0, NULL) &&
                muster_mount(stage->world, crowd[2], crowd[0], 0, &flat));
    for (int run = 0; run < 2; run++) {
        uint32_t rider = mu_extras_at(stage->world, crowd[0].index)->first_rider;
        for (int i = 3; i > 0; i--) {
            assert_int_equal(rider, crowd[i].index);
            rider = mu_extras_at(stage->world, rider)->ride->next_rider;
        }
        restore(stage, save(stage));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_BOTH_KERNELS(a_replay_gives_the_same_frames_bit_for_bit),
        TEST_ON_STAGE(a_replay_is_the_same_at_any_thread_count),
        TEST_ON_STAGE(the_frame_after_a_restore_has_every_palette_as_changed),
        TEST_ON_STAGE(events_that_were_waiting_come_out_after_a_restore),
        TEST_ON_STAGE(kinds_may_be_prepared_in_another_order_but_not_be_missing),
        TEST_ON_STAGE(a_damaged_snapshot_is_refused_and_changes_nothing),
        TEST_ON_STAGE(running_out_of_memory_changes_nothing),
        TEST_ON_STAGE(a_character_goes_on_in_another_body_of_its_kind),
        TEST_ON_STAGE(an_outfit_stays_with_its_character),
        TEST_ON_STAGE(joint_overrides_last_through_a_pause_and_do_not_add_up),
        TEST_ON_STAGE(impossible_rotations_reaches_and_events_are_refused),
        TEST_ON_STAGE(a_restore_keeps_the_order_of_riders),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
