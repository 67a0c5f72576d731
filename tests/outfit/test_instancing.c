// Looks that share vertices, and the mode that instances their pieces.
#include "outfit/drawn.h"
#include "outfit/shop.h"

#include "runtime/world/hooks.h"
#include "tools/image/codec.h"
#include "tools/support/file.h"

#include <string.h>

#define CROWD 120
#define BODY_RINGS 81
#define OPTIONS 3 // of each of three slots

static void save_picture(muster_job *job, const char *path, uint8_t shade) {
    uint8_t rgba[4 * 4] = {shade, 0, 0, 255, 255, shade, 0, 255, 0, 0, shade, 255, 255, 255, 255, 255};
    mu_bytes encoded;
    assert_done(job, mu_image_encode_png(job, &job->arena, &(mu_pixels){2, 2, rgba}, &encoded) &&
                         mu_file_write(job, path, encoded));
}

// Three slots, one above the other. The middle one lies over the ends of the other two, and the top one
// replaces the skin, which leaves caps.
static void open_shop(muster_job *job, test_shop *shop) {
    static const char *const keys[] = {"'layer': 1", "'layer': 2", "'replace': 'overlap'"};
    test_save(job, test_body(job, BODY_RINGS), "body.glb");
    save_picture(job, "mask.png", 90);
    save_picture(job, "plaid.png", 200);
    const char *parts = "";
    for (int i = 0; i < 3 * OPTIONS; i++) {
        int slot = i / OPTIONS;
        float length = 0.05F * (float)(i % OPTIONS);
        float bottom = 0.6F * (float)slot + 0.1F - length;
        const char *path = mu_arena_format(&job->arena, "p%d.glb", i);
        test_save(job, test_sleeve(job, slot == 1 ? 0.107F : 0.104F, bottom, bottom + 0.66F + length), path);
        parts = mu_arena_format(&job->arena, "%s%s'p%d': {'file': '%s', %s}", parts, i ? ", " : "", i, path,
                                keys[slot]);
    }
    test_shop_open(
        job,
        mu_arena_format(
            &job->arena,
            "'body': 'body.glb', 'levels': ['0.5'], 'parts': {%s}, 'parameters': {"
            "'low': {'type': 'option', 'parts': ['p0', 'p1', 'p2']},"
            "'middle': {'type': 'option', 'parts': ['p3', 'p4', 'p5']},"
            "'top': {'type': 'option', 'parts': ['p6', 'p7', 'p8']},"
            "'girth': {'type': 'float', 'morph': 'wide'},"
            "'tint': {'type': 'colour', 'region': {'of': 'p0'}},"
            "'dye': {'type': 'colour', 'region': {'of': 'p3'}, 'mask': 'mask.png'},"
            "'cloth': {'type': 'variant', 'region': {'of': 'p4'}, 'textures': {'plaid': 'plaid.png'}}}",
            parts),
        shop);
}

static test_shop usual_shop; // fitted once, for most of the tests

static int open_usual_shop(void **state) {
    int status = test_job_create(state);
    open_shop(*state, &usual_shop);
    return status;
}

static int close_usual_shop(void **state) {
    test_shop_close(&usual_shop);
    return test_job_destroy(state);
}

static test_shop with_new_world(void) {
    muster_world_destroy(usual_shop.world);
    usual_shop.world = muster_world_create(NULL, NULL);
    usual_shop.kind = muster_prepare(usual_shop.world, usual_shop.asset, NULL, NULL);
    return usual_shop;
}

static void settle(muster_world *world) {
    muster_error error;
    assert_true(muster_finish_outfits(world) && muster_update(world, 0) && muster_update(world, 0));
    assert_true(mu_world_validate(world, &error));
}

static void spawn_crowd(test_shop *shop, uint32_t level_count, muster_character *crowd) {
    for (uint32_t i = 0; i < CROWD; i++) {
        muster_transform place = {{(float)i, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
        crowd[i] = muster_spawn(shop->world, shop->kind, &place);
        assert_true(muster_set_random_look(shop->world, crowd[i], i) &&
                    muster_play(shop->world, crowd[i], 0, NULL) &&
                    muster_set_level(shop->world, crowd[i], (int32_t)(i % level_count)));
    }
    assert_true(muster_update(shop->world, 0.6F));
    settle(shop->world);
}

static size_t count_vertex_buffers(const muster_frame *frame) {
    size_t count = 0;
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        const muster_batch *first = frame->batches;
        while (first->vertices_id != batch->vertices_id) {
            first++;
        }
        count += first == batch;
        assert_true(first == batch || first->mesh_id != batch->mesh_id);
        assert_true(first->mesh->positions == batch->mesh->positions &&
                    first->mesh->weights == batch->mesh->weights &&
                    first->mesh->morph_targets == batch->mesh->morph_targets &&
                    first->mesh->vertex_count == batch->mesh->vertex_count);
    }
    return count;
}

static void compare_modes(muster_job *job, test_shop *shop, const muster_character *crowd) {
    const muster_frame *frame = muster_get_frame(shop->world);
    mu_arena arena = mu_job_arena(job);
    test_drawing merged[CROWD];
    for (uint32_t i = 0; i < CROWD; i += 3) {
        merged[i] = test_draw(&arena, frame, crowd[i]);
    }
    assert_true(muster_set_outfit_mode(shop->world, MUSTER_OUTFITS_INSTANCED));
    settle(shop->world);
    for (uint32_t i = 0; i < CROWD; i += 3) {
        assert_int_equal(test_count_unmatched(&arena, merged[i], test_draw(&arena, frame, crowd[i])), 0);
    }
    assert_true(test_count_unmatched(&arena, merged[0], merged[3]) > 0);
    mu_arena_clear(&arena);
}

// The first looks copy their vertices, with other code for their tucks and their shape, and the later ones
// share.
static void both_modes_draw_the_same_triangles(void **state) {
    test_shop shop = with_new_world();
    muster_character crowd[CROWD];
    assert_true(shop.fitting.fitted.levels[0].tucks.count > 0);
    spawn_crowd(&shop, 2, crowd);
    assert_true(
        muster_set_morph(shop.world, crowd[0], muster_asset_find(shop.asset, MUSTER_NAME_MORPH, "bump"), 1));
    settle(shop.world);
    compare_modes(*state, &shop, crowd);
}

// A variant is a copy of its triangles, so each look here has a small share of them.
static void a_small_share_of_a_wardrobe_keeps_its_own_vertices(void **state) {
    muster_job *job = *state;
    const char *textures = "";
    for (int i = 0; i < 12; i++) {
        textures = mu_arena_format(&job->arena, "%s%s't%d': 'plaid.png'", textures, i ? ", " : "", i);
    }
    test_save(job, test_tube(job, 100, 100), "dense.glb");
    test_shop shop;
    test_shop_open(job,
                   mu_arena_format(&job->arena,
                                   "'body': 'dense.glb', 'parameters': {'cloth': {'type': 'variant', "
                                   "'region': 'all', 'textures': {%s}}}",
                                   textures),
                   &shop);
    muster_character crowd[CROWD];
    spawn_crowd(&shop, 1, crowd);
    assert_int_equal(muster_get_frame(shop.world)->batch_count, 13);
    assert_int_equal(count_vertex_buffers(muster_get_frame(shop.world)), 13);
    test_shop_close(&shop);
}

static void shared_poses_keep_each_characters_shape(void **state) {
    test_shop shop = with_new_world();
    muster_character crowd[CROWD];
    muster_view view;
    muster_view_init(&view, sizeof view);
    view.position = mu_v3(60, 1, 400);
    assert_true(muster_share_poses(shop.world, 0.1F, 1 << 20) && muster_set_views(shop.world, &view, 1));
    spawn_crowd(&shop, 2, crowd);
    compare_modes(*state, &shop, crowd);
    const muster_frame *frame = muster_get_frame(shop.world);
    assert_true(frame->shared_count > CROWD / 2);
}

static void looks_share_vertices_and_pieces_share_batches(void **state) {
    (void)state;
    test_shop shop = with_new_world();
    muster_character crowd[CROWD];
    spawn_crowd(&shop, 1, crowd);
    const muster_frame *frame = muster_get_frame(shop.world);
    uint32_t merged_batches = frame->batch_count;
    assert_true(merged_batches > 80);
    size_t vertices =
        muster_asset_level(shop.asset, 0)->vertex_count + muster_asset_level(shop.asset, 1)->vertex_count;
    size_t copies = 65536 / vertices; // the first looks have their own
    assert_at_most(copies, merged_batches - 20);
    assert_at_most(count_vertex_buffers(frame), copies + 3 + 1); // then the shapes, and the default look

    assert_true(muster_set_outfit_mode(shop.world, MUSTER_OUTFITS_INSTANCED));
    settle(shop.world);
    assert_at_most(frame->batch_count, 40);
    assert_at_most(count_vertex_buffers(frame), 1 + 1);

    muster_outfit_stats before, after;
    muster_get_outfit_stats(shop.world, &before, sizeof before);
    assert_true(muster_set_look_float(shop.world, crowd[0], "girth", 0.123F));
    settle(shop.world);
    muster_get_outfit_stats(shop.world, &after, sizeof after);
    assert_int_equal(after.rebuilds, before.rebuilds);

    assert_true(muster_set_outfit_mode(shop.world, MUSTER_OUTFITS_MERGED));
    settle(shop.world);
    assert_in_range(frame->batch_count, merged_batches, merged_batches + 1);
    assert_false(muster_set_outfit_mode(shop.world, (muster_outfit_mode)2));
}

#define MOST_IDS 4096

// Keeps a host's set of buffers up to date, and checks that no id comes back.
static void follow_ids(muster_world *world, uint8_t *held) {
    enum {
        HELD = 1,
        RETIRED = 2
    };
    assert_true(muster_finish_outfits(world) && muster_update(world, 0));
    const muster_frame *frame = muster_get_frame(world);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        for (int32_t j = 0; event->type == MUSTER_EVENT_MESHES_RETIRED && j < event->value; j++) {
            assert_true(event->mesh_id + j < MOST_IDS && held[event->mesh_id + j] != RETIRED);
            held[event->mesh_id + j] = RETIRED;
        }
    }
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        assert_true(batch->mesh_id < MOST_IDS && held[batch->mesh_id] != RETIRED &&
                    held[batch->vertices_id] != RETIRED);
        held[batch->mesh_id] = held[batch->vertices_id] = HELD;
    }
}

static void what_is_shared_retires_with_its_last_look(void **state) {
    (void)state;
    test_shop shop = with_new_world();
    muster_character crowd[CROWD];
    uint8_t held[MOST_IDS] = {0};
    spawn_crowd(&shop, 2, crowd);
    assert_true(muster_set_outfit_cache_limit(shop.world, 0));
    follow_ids(shop.world, held);
    assert_true(muster_set_outfit_mode(shop.world, MUSTER_OUTFITS_INSTANCED));
    for (uint32_t i = 0; i < CROWD; i++) {
        follow_ids(shop.world, held);
        assert_true(muster_despawn(shop.world, crowd[i]));
    }
    assert_true(muster_release(shop.world, shop.kind));
    for (int i = 0; i < 4; i++) {
        follow_ids(shop.world, held);
    }
    assert_null(memchr(held, 1, sizeof held));
    muster_outfit_stats stats;
    muster_get_outfit_stats(shop.world, &stats, sizeof stats);
    assert_int_equal(stats.cached_bytes, 0);
}

// What a host of the first release does: it uploads all of a mesh for each `mesh_id`, until that retires.
static uint64_t follow_uploads(muster_world *world, uint64_t *bytes_by_id) {
    assert_true(muster_finish_outfits(world) && muster_update(world, 0));
    const muster_frame *frame = muster_get_frame(world);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        for (int32_t j = 0; event->type == MUSTER_EVENT_MESHES_RETIRED && j < event->value; j++) {
            bytes_by_id[event->mesh_id + j] = 0;
        }
    }
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        assert_true(batch->mesh_id < MOST_IDS);
        size_t vertex_size = 8 * sizeof(float) + 6 * (size_t)batch->mesh->influence_count;
        bytes_by_id[batch->mesh_id] = batch->mesh->vertex_count * vertex_size +
                                      (size_t)batch->mesh->index_count * batch->mesh->index_size;
    }
    uint64_t total = 0;
    for (size_t id = 0; id < MOST_IDS; id++) {
        total += bytes_by_id[id];
    }
    return total;
}

static void the_limit_bounds_a_host_that_ignores_shared_vertices(void **state) {
    (void)state;
    test_shop shop = with_new_world();
    muster_character crowd[CROWD];
    static uint64_t bytes_by_id[MOST_IDS];
    spawn_crowd(&shop, 1, crowd);
    muster_outfit_stats stats;
    muster_get_outfit_stats(shop.world, &stats, sizeof stats);
    uint64_t limit = stats.cached_bytes; // so the library's own memory evicts nothing
    assert_true(muster_set_outfit_cache_limit(shop.world, limit));
    assert_true(follow_uploads(shop.world, bytes_by_id) > limit);
    for (uint32_t i = 0; i < CROWD; i++) {
        assert_true(muster_despawn(shop.world, crowd[i]));
    }
    for (int frame = 0; frame < 3; frame++) {
        (void)follow_uploads(shop.world, bytes_by_id);
    }
    assert_in_range(follow_uploads(shop.world, bytes_by_id), limit / 8, limit);
}

static void run_at_once(void *user, muster_task *task, void *context) {
    (void)user;
    task(context, 0);
}

static bool dress_a_few(muster_job *job, void *asset) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    options.allocator = job->options.allocator;
    options.background.start = run_at_once;
    muster_world *world = muster_world_create(&options, NULL);
    muster_kind kind = world ? muster_prepare(world, asset, NULL, NULL) : (muster_kind){0};
    bool done = kind.generation != 0;
    for (uint32_t i = 0; done && i < 3; i++) {
        muster_character character = muster_spawn(world, kind, NULL);
        muster_outfit_state state;
        done = muster_set_outfit_mode(world, i ? MUSTER_OUTFITS_INSTANCED : MUSTER_OUTFITS_MERGED) &&
               muster_set_random_look(world, character, i) && muster_finish_outfits(world) &&
               muster_update(world, 0) && muster_get_outfit_state(world, character, &state, sizeof state) &&
               !state.failure;
    }
    muster_error error;
    assert_true(!world || mu_world_validate(world, &error));
    muster_world_destroy(world);
    return done || mu_fail_memory(&job->error);
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    test_shop shop = with_new_world();
    test_every_allocation_failing(dress_a_few, shop.asset);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_modes_draw_the_same_triangles),
        cmocka_unit_test(a_small_share_of_a_wardrobe_keeps_its_own_vertices),
        cmocka_unit_test(shared_poses_keep_each_characters_shape),
        cmocka_unit_test(looks_share_vertices_and_pieces_share_batches),
        cmocka_unit_test(what_is_shared_retires_with_its_last_look),
        cmocka_unit_test(the_limit_bounds_a_host_that_ignores_shared_vertices),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, open_usual_shop, close_usual_shop);
}
