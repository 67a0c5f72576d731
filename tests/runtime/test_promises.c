// What a program that was compiled against another version's headers relies on.
#include "muster/build.h"
#include "stage.h"

#include <string.h>

// The layouts of version 0.1 where pointers have 8 bytes. A struct that may grow is held by its last
// field, so that nothing goes in before it. Never change a number here.
#if UINTPTR_MAX == UINT64_MAX
#define FIXED(type, size) _Static_assert(sizeof(type) == (size), #type " must not change")
#define GROWING(type, last, offset)                                                                          \
    _Static_assert(offsetof(type, last) == (offset), #type " grows at its end")

// A field in what was tail padding would leave `size` as it was, and read what an old caller never set.
_Static_assert(offsetof(muster_world_options, no_posing) >=
                   offsetof(muster_world_options, portable_kernel) + sizeof(void *),
               "new fields start past the size of version 1");

FIXED(muster_error, 1024);
FIXED(muster_allocator, 24);
FIXED(muster_task_system, 16);
FIXED(muster_background_system, 16);
FIXED(muster_transform, 40);
FIXED(muster_matrix, 48);
FIXED(muster_character, 8);
FIXED(muster_morph_target, 40);
FIXED(muster_texture, 24);
FIXED(muster_dynamic_vertices, 32);
FIXED(muster_range, 8);
FIXED(muster_body_vertices, 24);
FIXED(muster_garment, 8);
FIXED(muster_playing_clip, 16);
FIXED(muster_bounds, 24);
FIXED(muster_ray, 36);
FIXED(muster_filter, 32);
FIXED(muster_strings, 16);
FIXED(muster_bake_socket, 56);
GROWING(muster_asset_info, clip_bytes, 64);
GROWING(muster_joint, rest, 12);
GROWING(muster_clip, duration, 8);
GROWING(muster_morph, rest_weight, 8);
GROWING(muster_socket, local, 12);
GROWING(muster_mesh, source_vertices, 128);
GROWING(muster_level, screen_height, 16);
GROWING(muster_image, pixels, 16);
GROWING(muster_material, emissive_texture, 152);
GROWING(muster_world_options, portable_kernel, 72);
GROWING(muster_animation_lod, unseen_interval, 84);
GROWING(muster_view, chooses_lod, 57);
GROWING(muster_spawn_options, user_id, 8);
GROWING(muster_character_state, states, 32);
GROWING(muster_play_options, blend, 24);
GROWING(muster_layer_state, previous_weight, 28);
GROWING(muster_ik_target, normal, 60);
GROWING(muster_hit, position, 20);
GROWING(muster_item_state, transform, 24);
GROWING(muster_skinner_options, portable_kernel, 33);
GROWING(muster_instance, character, 120);
GROWING(muster_batch, dynamic, 40);
GROWING(muster_event, mesh_id, 24);
GROWING(muster_frame, posed_count, 92);
GROWING(muster_follower_options, portable_kernel, 48);
GROWING(muster_outfit_state, failure, 8);
GROWING(muster_outfit_stats, rebuilds, 16);
GROWING(muster_job_options, user, 64);
GROWING(muster_load_options, clip_file_count, 16);
GROWING(muster_lod_options, cull_below, 120);
GROWING(muster_bake_options, animation_lod, 56);
GROWING(muster_bind_options, plain, 8);
#endif

static void an_older_struct_gets_defaults_for_what_it_lacks(void **state) {
    test_stage *stage = *state;
    muster_play_options options;
    memset(&options, 0xFF, sizeof options);
    muster_play_options_init(&options, offsetof(muster_play_options, speed));
    assert_true(isnan(options.speed));
    options.phase = 0.25F;
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    assert_true(muster_play(stage->world, character, PUPPET_SQUASH, &options));
    test_step(stage, 0.25F);
    mu_pose pose = test_source_pose(stage, &stage->puppet, PUPPET_SQUASH, 0.5F);
    assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);

    muster_character_state read = {.level = 7, .interval = 77};
    assert_true(muster_get_state(stage->world, character, &read, offsetof(muster_character_state, interval)));
    assert_int_equal(read.level, 0);
    assert_int_equal(read.interval, 77);
}

static void newer_views_are_read_at_their_own_stride(void **state) {
    test_stage *stage = *state;
    struct {
        muster_view known;
        float added[3];
    } views[2];
    for (int i = 0; i < 2; i++) {
        muster_view_init(&views[i].known, sizeof views[i]);
        muster_view_look_at(&views[i].known, mu_v3(0, 0, 200), mu_v3(0, 0, i == 0 ? 300 : 0));
    }
    muster_character character = muster_spawn(stage->world, stage->puppet.kind, NULL);
    assert_true(muster_set_views(stage->world, &views[0].known, 2));
    test_step(stage, 0);
    assert_int_equal(test_state(stage, character).views, 2);
}

static void options_that_were_never_set_up_are_refused(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_error error;
    assert_null(muster_world_create(&(muster_world_options){.thread_count = 1}, &error));
    assert_contains(error.message, "muster_world_options_init()");
    muster_prepare(world, stage->rod.asset, &(muster_animation_lod){.band_count = 1}, &error);
    assert_contains(error.message, "muster_animation_lod_init()");
    assert_null(muster_skinner_create(muster_asset_mesh(stage->rod.asset, 0, 0),
                                      &(muster_skinner_options){.normalize = false}, &error));
    assert_contains(error.message, "muster_skinner_options_init()");
    muster_spawn_with(world, stage->puppet.kind, NULL, &(muster_spawn_options){.phase = 0.5F});
    assert_contains(muster_world_error(world)->message, "muster_spawn_options_init()");
    muster_character character = muster_spawn(world, stage->puppet.kind, NULL);
    assert_false(muster_play(world, character, PUPPET_WAVE, &(muster_play_options){.fade = 1}));
    assert_contains(muster_world_error(world)->message, "muster_play_options_init()");
    assert_null(muster_bake(stage->job, stage->rod.source, &(muster_bake_options){.rigid = true}));
    assert_contains(stage->job->error.message, "muster_bake_options_init()");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(an_older_struct_gets_defaults_for_what_it_lacks),
        TEST_ON_STAGE(newer_views_are_read_at_their_own_stride),
        TEST_ON_STAGE(options_that_were_never_set_up_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
