// Life cycles, memory and threads.
#include "base/cpu.h"
#include "base/random.h"
#include "runtime/world/hooks.h"
#include "stage.h"

#include <string.h>

static muster_world_options options_with(uint32_t thread_count, test_heap *heap) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = thread_count;
    options.allocator = heap ? test_heap_allocator(heap) : options.allocator;
    return options;
}

static void an_asset_is_released_when_its_last_user_goes(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_kind kind = stage->rod.kind;
    assert_int_equal(muster_prepare(world, stage->rod.asset, NULL, NULL).index, kind.index);
    muster_character character = muster_spawn(world, kind, NULL);
    muster_item item = muster_spawn_item(world, kind);
    uint64_t mesh_id = muster_frame_batch(test_step(stage, 0), 0)->mesh_id;
    assert_true(muster_release(world, kind));
    assert_int_equal(muster_get_asset_state(world, stage->rod.asset), MUSTER_ASSET_PREPARED);
    assert_true(muster_release(world, kind));
    assert_false(muster_release(world, kind));
    assert_int_equal(muster_spawn(world, kind, NULL).generation, 0);
    assert_int_equal(test_step(stage, 0)->instance_count, 1);
    assert_true(muster_despawn(world, character));
    assert_int_equal(muster_get_asset_state(world, stage->rod.asset), MUSTER_ASSET_RELEASING);
    assert_true(muster_despawn_item(world, item));
    assert_int_equal(muster_get_asset_state(world, stage->rod.asset), MUSTER_ASSET_RELEASED);
    assert_int_equal(muster_frame_event(test_step(stage, 0), 0)->mesh_id, mesh_id);
    assert_int_equal(test_count_events(stage, MUSTER_EVENT_MESHES_RETIRED, 2), 1);

    muster_character successor =
        muster_spawn(world, muster_prepare(world, stage->rod.asset, NULL, NULL), NULL);
    assert_int_equal(successor.index, character.index);
    assert_null(muster_get_asset(world, kind));
    assert_false(muster_move(world, character, NULL));
    assert_contains(muster_world_error(world)->message, "stale");
    assert_false(muster_despawn(world, (muster_character){0, 0}));
    assert_false(muster_despawn(world, (muster_character){5000, 1}));
    assert_true(muster_frame_batch(test_step(stage, 0), 0)->mesh_id > mesh_id);
}

static void the_first_preparation_sets_the_policy(void **state) {
    test_stage *stage = *state;
    muster_animation_lod baked = test_interval(4);
    muster_animation_lod other = test_interval(2);
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.animation_lod = &baked;
    test_invite(stage, test_puppet(stage->job), &options);
    muster_world *world = stage->world;
    const muster_asset *asset = stage->guest.asset;
    muster_character character = muster_spawn(world, stage->guest.kind, NULL);
    assert_int_equal(test_state(stage, character).interval, 4);
    assert_true(muster_release(world, muster_prepare(world, asset, &baked, NULL)));
    assert_true(muster_release(world, stage->guest.kind));
    muster_error error;
    assert_int_equal(muster_prepare(world, asset, &other, &error).generation, 0);
    assert_contains(error.message, "another animation LOD");
    assert_true(muster_despawn(world, character));
    assert_int_not_equal(muster_prepare(world, asset, &other, NULL).generation, 0);
    character = muster_spawn(world, muster_prepare(world, asset, NULL, NULL), NULL);
    assert_int_equal(test_state(stage, character).interval, 2);
    other.intervals[0] = 0;
    assert_int_equal(muster_prepare(world, stage->rod.asset, &other, &error).generation, 0);
    assert_contains(error.message, "intervals must be 1 to");
}

typedef struct counted_job {
    mu_background_job job;
    int runs, completions;
} counted_job;

static void count_run(mu_background_job *job) {
    ((counted_job *)job)->runs++;
}

static void count_completion(mu_background_job *job) {
    ((counted_job *)job)->completions += ((counted_job *)job)->runs;
}

static void a_job_holds_its_asset_until_it_lands(void **state) {
    test_stage *stage = *state;
    counted_job counted = {.job = {.run = count_run, .complete = count_completion, .kind = stage->rod.kind}};
    assert_true(mu_world_start_job(stage->world, &counted.job));
    assert_true(muster_release(stage->world, stage->rod.kind));
    mu_world_wait_for_jobs(stage->world);
    assert_int_equal(muster_get_asset_state(stage->world, stage->rod.asset), MUSTER_ASSET_RELEASING);
    test_step(stage, 0);
    assert_int_equal(counted.completions, 1);
    assert_int_equal(muster_get_asset_state(stage->world, stage->rod.asset), MUSTER_ASSET_RELEASED);
    counted.job.kind = stage->puppet.kind;
    assert_true(mu_world_start_job(stage->world, &counted.job));
    test_stage_rebuild(stage, NULL, NULL);
    assert_int_equal(counted.completions, 3);
}

// An equipped crowd in a line, seen from its near end. False if memory ran out.
static bool populate(muster_world *world, const test_stage *stage, uint32_t count) {
    muster_animation_lod lod = test_bands();
    muster_kind puppet = muster_prepare(world, stage->puppet.asset, &lod, NULL);
    muster_kind rod = puppet.generation ? muster_prepare(world, stage->rod.asset, &lod, NULL) : puppet;
    muster_view view = test_view(mu_v3(0, 1, 3), mu_v3(0, 1, 0));
    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    mu_random random = {3};
    bool done = rod.generation && muster_set_views(world, &view, 1);
    for (uint32_t i = 0; done && i < count; i++) {
        mu_transform transform = test_at(0, 0, -40 * mu_random_unit(&random));
        play.phase = mu_random_unit(&random);
        play.blend = mu_random_unit(&random);
        play.second_clip = i % 3 ? MUSTER_NONE : PUPPET_SQUASH;
        muster_character character = muster_spawn(world, puppet, &transform);
        muster_item item = character.generation ? muster_spawn_item(world, rod) : (muster_item){0, 0};
        done = item.generation &&
               muster_play(world, character, mu_random_below(&random, PUPPET_CLIP_COUNT), &play) &&
               muster_attach(world, item, character, i % 2, NULL) &&
               muster_watch(world, character, i % 4 == 0);
    }
    return done;
}

static void a_steady_frame_allocates_nothing(void **state) {
    test_stage *stage = *state;
    test_heap heap = {0};
    muster_world_options options = options_with(2, &heap);
    muster_world *world = muster_world_create(&options, NULL);
    assert_true(populate(world, stage, 600));
    uint32_t made = 0;
    for (int number = 0; number < 60; number++) {
        made = number == 2 ? mu_atomic_load(&heap.made) : made;
        assert_true(muster_update(world, 0.02F));
    }
    assert_int_equal(mu_atomic_load(&heap.made), made);
    muster_world_destroy(world);
    assert_int_equal(mu_atomic_load(&heap.live), 0);
}

static void run_backwards(void *user, muster_task *task, void *context, uint32_t count) {
    ++*(int *)user;
    while (count-- > 0) {
        task(context, count);
    }
}

static uint64_t hash_of_frames(const test_stage *stage, const muster_world_options *options, uint32_t count) {
    muster_world *world = muster_world_create(options, NULL);
    assert_true(populate(world, stage, count));
    const muster_frame *frame = muster_get_frame(world);
    uint64_t hash = 0;
    for (int number = 0; number < 3; number++) {
        muster_view view = test_view(mu_v3(0, 1, 3 - 4 * (float)number), mu_v3(0, 1, -50));
        assert_true(muster_set_views(world, &view, 1) && muster_update(world, 0.3F));
        hash = mu_hash(hash, frame->events, frame->event_count * sizeof *frame->events);
        hash = mu_hash(hash, frame->changed, frame->changed_count * sizeof *frame->changed);
    }
    hash = mu_hash(hash, frame->palettes, frame->palette_count * sizeof *frame->palettes);
    hash = mu_hash(hash, frame->instances, frame->instance_count * sizeof *frame->instances);
    assert_int_equal(frame->instance_count, 2 * count);
    muster_world_destroy(world);
    return hash;
}

static void frames_are_the_same_at_any_thread_count(void **state) {
    const uint32_t counts[] = {700, 8300}; // either side of where the windows widen
    for (size_t i = 0; i < MU_COUNT(counts); i++) {
        muster_world_options options = options_with(1, NULL);
        uint64_t expected = hash_of_frames(*state, &options, counts[i]);
        options.thread_count = 3;
        assert_int_equal(hash_of_frames(*state, &options, counts[i]), expected);
        int host_runs = 0;
        options.tasks = (muster_task_system){run_backwards, &host_runs};
        assert_int_equal(hash_of_frames(*state, &options, counts[i]), expected);
        assert_true(host_runs > 0);
    }
}

static bool run_life_cycle(muster_job *job, void *context) {
    muster_world_options options = options_with(1, NULL);
    options.allocator = job->options.allocator;
    muster_world *world = muster_world_create(&options, &job->error);
    if (!world) {
        return false;
    }
    muster_character first = {0, 1};
    bool done = populate(world, context, 20) && muster_set_morph(world, first, 0, 1) &&
                muster_evaluate(world, 9) && muster_set_joint(world, first, 0, MUSTER_SPACE_LOCAL, NULL) &&
                muster_commit(world) &&
                muster_set_root_motion(world, (muster_character){1, 1}, MUSTER_ROOT_MOTION_KEEP) &&
                muster_share_poses(world, 0.05F, 1 << 22) && muster_set_budget(world, 3000, 0) &&
                muster_update(world, 0.1F) && muster_update(world, 0.1F);
    assert_true(!done || muster_get_frame(world)->shared_count > 0);
    job->error = *muster_world_error(world);
    assert_world_valid(world);
    assert_true(muster_update(world, 0) || muster_commit(world) || muster_update(world, 0));
    muster_world_destroy(world);
    return done;
}

static void any_allocation_may_fail(void **state) {
    test_every_allocation_failing(run_life_cycle, *state);
}

static void a_failed_frame_loses_no_event(void **state) {
    test_stage *stage = *state;
    bool failed = true;
    for (uint32_t extra = 1; failed; extra++) {
        test_heap heap = {0};
        muster_world_options options = options_with(1, &heap);
        test_stage_rebuild(stage, &options, NULL);
        for (int i = 0; i < 100; i++) {
            muster_spawn(stage->world, stage->puppet.kind, NULL);
        }
        heap.fail_at = mu_atomic_load(&heap.made) + extra;
        failed = !muster_update(stage->world, 2.5F);
        heap.fail_at = 0;
        assert_int_equal(muster_get_frame(stage->world)->batch_count, !failed);
        uint32_t loops = test_count_events(stage, MUSTER_EVENT_LOOPED, PUPPET_WAVE);
        assert_int_equal(test_step(stage, 0)->instance_count, 100);
        assert_int_equal(loops + test_count_events(stage, MUSTER_EVENT_LOOPED, PUPPET_WAVE), 200);
        test_stage_rebuild(stage, NULL, NULL);
    }
}

// At 8,192 characters the windows widen, and so a frame has fewer slices than the one that failed.
static void events_held_over_survive_a_growing_crowd(void **state) {
    test_stage *stage = *state;
    test_heap heap = {0};
    muster_world_options options = options_with(2, &heap);
    int host_runs = 0;
    options.tasks = (muster_task_system){run_backwards, &host_runs};
    test_stage_rebuild(stage, &options, NULL);
    test_look_away(stage);
    const uint32_t count = 8191;
    for (uint32_t i = 0; i < count; i++) {
        muster_spawn(stage->world, stage->puppet.kind, NULL);
    }
    test_step(stage, 0);
    heap.fail_at = mu_atomic_load(&heap.made) + 1;
    assert_false(muster_update(stage->world, 1.5F));
    heap.fail_at = 0;
    uint32_t loops = test_count_events(stage, MUSTER_EVENT_LOOPED, PUPPET_WAVE);
    muster_spawn(stage->world, stage->puppet.kind, NULL);
    test_step(stage, 0);
    loops += test_count_events(stage, MUSTER_EVENT_LOOPED, PUPPET_WAVE);
    test_stage_rebuild(stage, NULL, NULL);
    assert_int_equal(loops, count);
}

#define POPULATION 12

typedef struct population {
    muster_character characters[POPULATION];
    muster_item items[POPULATION]; // with user ids from 1
    mu_random random;
} population;

// Handles go stale along the way, and are used all the same.
static void act_at_random(test_stage *stage, population *all) {
    muster_world *world = stage->world;
    uint32_t i = mu_random_below(&all->random, POPULATION);
    uint32_t j = mu_random_below(&all->random, POPULATION);
    mu_transform transform = test_at((float)i / 8, 0, (float)j / 8);
    switch (mu_random_below(&all->random, 10)) {
    case 0:
        if (!muster_despawn(world, all->characters[i])) {
            all->characters[i] = muster_spawn(world, stage->puppet.kind, &transform);
        }
        break;
    case 1:
        if (!muster_despawn_item(world, all->items[i])) {
            all->items[i] = muster_spawn_item(world, stage->rod.kind);
            muster_set_item_user_id(world, all->items[i], i + 1);
        }
        break;
    case 2:
    case 3:
        muster_attach(world, all->items[i], all->characters[j], i % 2, &transform);
        break;
    case 4:
        muster_attach_to_item(world, all->items[i], all->items[j], 0, &transform);
        break;
    case 5:
        muster_set_item_level(world, all->items[i], (int32_t)(j % 4) - 2);
        break;
    case 6:
        muster_set_level(world, all->characters[i], (int32_t)(j % 5) - 2);
        break;
    case 7:
        muster_play(world, all->characters[i], j % PUPPET_LEAVE, NULL);
        break;
    case 8:
        muster_set_kind(world, all->characters[i], j % 4 ? stage->puppet.kind : stage->rod.kind);
        break;
    default:
        muster_move(world, all->characters[i], &transform);
    }
    assert_world_valid(world);
}

static void check_frame_against_queries(const test_stage *stage, const population *all) {
    uint32_t expected = 0;
    for (uint32_t i = 0; i < POPULATION; i++) {
        muster_character_state character;
        expected += muster_get_state(stage->world, all->characters[i], &character, sizeof character) &&
                    !character.hidden;
        muster_item_state item;
        if (muster_get_item_state(stage->world, all->items[i], &item, sizeof item) &&
            item.level != MUSTER_HIDDEN) {
            test_drawn drawn = test_find(stage, item.body, i + 1);
            assert_non_null(drawn.batch);
            assert_int_equal(drawn.batch->level, item.level);
            assert_at_most(test_matrix_distance(&drawn.instance->transform, &item.transform), 2e-3);
            expected++;
        }
    }
    assert_int_equal(muster_get_frame(stage->world)->instance_count, expected);
}

static void random_lives_keep_frames_and_queries_in_step(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(4);
    test_stage_rebuild(stage, NULL, &lod);
    population all = {.random = {11}};
    for (int number = 0; number < 1500; number++) {
        for (int i = 0; i < 4; i++) {
            act_at_random(stage, &all);
        }
        assert_true(muster_evaluate(stage->world, 0.03F));
        act_at_random(stage, &all);
        assert_true(muster_commit(stage->world));
        assert_world_valid(stage->world);
        check_frame_against_queries(stage, &all);
    }
    assert_true(muster_release(stage->world, stage->puppet.kind) &&
                muster_release(stage->world, stage->rod.kind));
    for (uint32_t i = 0; i < POPULATION; i++) {
        muster_despawn(stage->world, all.characters[i]);
        muster_despawn_item(stage->world, all.items[i]);
    }
    assert_int_equal(muster_get_asset_state(stage->world, stage->puppet.asset), MUSTER_ASSET_RELEASED);
    assert_int_equal(muster_get_asset_state(stage->world, stage->rod.asset), MUSTER_ASSET_RELEASED);
}

static void change_settings_at_random(test_stage *stage, mu_random *random) {
    muster_view views[] = {test_view(mu_v3(0, 1, 3 + 60 * mu_random_unit(random)), mu_v3(0, 1, 0)),
                           test_view(mu_v3(5, 40 * mu_random_unit(random), 0), mu_v3(0, 1, 0))};
    views[1].shadow_resolution = 256 * mu_random_below(random, 3);
    assert_true(muster_set_views(stage->world, views, 2));
    assert_true(muster_share_poses(stage->world, 0.01F, 100000 * (uint64_t)mu_random_below(random, 6)));
    assert_true(muster_set_budget(stage->world, 2000 * (uint64_t)mu_random_below(random, 4), 0));
}

// A slot that was counted but not written would still hold an earlier frame's instance.
static void check_instances_against_queries(const test_stage *stage) {
    const muster_frame *frame = muster_get_frame(stage->world);
    for (const muster_batch *batch = frame->batches; batch < frame->batches + frame->batch_count; batch++) {
        for (uint32_t i = 0; i < batch->instance_count; i++) {
            const muster_instance *instance = &frame->instances[batch->first_instance + i];
            muster_character_state owner = test_state(stage, instance->character);
            assert_true(owner.views >> batch->view & 1);
            assert_true(instance->user_id != 0 || batch->level >= owner.level);
            assert_true(instance->user_id != 0 || batch->view != 0 || instance->palette == owner.palette);
        }
    }
}

static void random_lives_survive_shared_poses_shadows_and_budgets(void **state) {
    test_stage *stage = *state;
    muster_animation_lod lod = test_interval(4);
    test_stage_rebuild(stage, NULL, &lod);
    population all = {.random = {5}};
    uint32_t shared = 0;
    for (int number = 0; number < 1500; number++) {
        act_at_random(stage, &all);
        assert_true(muster_evaluate(stage->world, 0.03F));
        act_at_random(stage, &all);
        if (number % 10 == 0) {
            change_settings_at_random(stage, &all.random);
        }
        assert_true(muster_commit(stage->world));
        assert_world_valid(stage->world);
        check_instances_against_queries(stage);
        shared += muster_get_frame(stage->world)->shared_count;
    }
    assert_true(shared > 1000);
}

static void a_character_and_an_item_keep_their_kind_and_tint(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_character character = muster_spawn(world, stage->puppet.kind, NULL);
    muster_item item = muster_spawn_item(world, stage->rod.kind);
    assert_true(muster_attach(world, item, character, 0, NULL) && muster_set_item_user_id(world, item, 1));
    assert_true(muster_set_item_tint(world, item, 0x80402010));
    test_step(stage, 0);
    assert_int_equal(test_find(stage, character, 1).instance->tint, 0x80402010);
    assert_int_equal(test_find(stage, character, 0).instance->tint, 0xFFFFFFFF);
    assert_true(muster_despawn_item(world, item));
    assert_false(muster_set_item_tint(world, item, 0));

    assert_ptr_equal(muster_get_asset(world, muster_get_kind(world, character)), stage->puppet.asset);
    assert_true(muster_set_kind(world, character, stage->rod.kind));
    assert_ptr_equal(muster_get_asset(world, muster_get_kind(world, character)), stage->rod.asset);
    assert_true(muster_despawn(world, character));
    assert_int_equal(muster_get_kind(world, character).generation, 0);
}

static void a_world_names_the_kernel_that_it_chose(void **state) {
    test_stage *stage = *state;
    assert_int_equal(strcmp(muster_world_kernel(stage->world), "avx2") == 0, mu_cpu_has_avx2());
    muster_world_options options = options_with(1, NULL);
    options.portable_kernel = true;
    test_stage_rebuild(stage, &options, NULL);
    const char *name = muster_world_kernel(stage->world);
    assert_true(strcmp(name, "sse2") == 0 || strcmp(name, "neon") == 0 || strcmp(name, "simd128") == 0 ||
                strcmp(name, "scalar") == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(random_lives_survive_shared_poses_shadows_and_budgets),
        TEST_ON_STAGE(a_character_and_an_item_keep_their_kind_and_tint),
        TEST_ON_STAGE(a_world_names_the_kernel_that_it_chose),
        TEST_ON_STAGE(an_asset_is_released_when_its_last_user_goes),
        TEST_ON_STAGE(the_first_preparation_sets_the_policy),
        TEST_ON_STAGE(a_job_holds_its_asset_until_it_lands),
        TEST_ON_STAGE(a_steady_frame_allocates_nothing),
        TEST_ON_STAGE(frames_are_the_same_at_any_thread_count),
        TEST_ON_STAGE(any_allocation_may_fail),
        TEST_ON_STAGE(a_failed_frame_loses_no_event),
        TEST_ON_STAGE(events_held_over_survive_a_growing_crowd),
        TEST_ON_STAGE(random_lives_keep_frames_and_queries_in_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
