// Rebuilding merged meshes in the background.
#include "outfit/stage.h"

#include "base/random.h"
#include "runtime/validate.h"

#include <string.h>

static muster_outfit_stats stats_of(const test_stage *stage) {
    muster_outfit_stats stats;
    muster_get_outfit_stats(stage->world, &stats, sizeof stats);
    return stats;
}

static const muster_mesh *mesh_of(const test_stage *stage, muster_character character) {
    return test_find_body(stage, character, NULL)->mesh;
}

static uint64_t hash_corner(mu_vec3 position, const float *uv, const float *weights, mu_vec3 bump) {
    float numbers[] = {position.x, position.y, position.z, uv[0], uv[1], weights[0], bump.x};
    int32_t rounded[MU_COUNT(numbers)];
    for (size_t i = 0; i < MU_COUNT(numbers); i++) {
        rounded[i] = (int32_t)lroundf(numbers[i] * 997);
    }
    return mu_hash(0, rounded, sizeof rounded);
}

static mu_vec3 bump_at(const muster_mesh *mesh, uint32_t vertex) {
    for (uint32_t i = 0; mesh->morph_target_count > 0 && i < mesh->morph_targets->count; i++) {
        if (mesh->morph_targets->vertices[i] == vertex) {
            return mesh->morph_targets->positions[i];
        }
    }
    return mu_v3(0, 0, 0);
}

// The same for any order of triangles and vertices.
static uint64_t hash_mesh(const muster_mesh *mesh) {
    assert_int_equal(mesh->index_size, 2);
    uint64_t sum = mesh->vertex_count;
    for (size_t i = 0, triangle = 0; i < mesh->index_count; i++) {
        size_t vertex = ((const uint16_t *)mesh->indices)[i];
        triangle = mu_mix(i % 3 ? triangle : 0) + hash_corner(mesh->positions[vertex], mesh->uvs + 2 * vertex,
                                                              mesh->weights + vertex * mesh->influence_count,
                                                              bump_at(mesh, vertex));
        sum += i % 3 == 2 ? triangle : 0;
    }
    return sum;
}

// What `muster dress` makes of the items, which end with NULL.
static uint64_t hash_offline(test_stage *stage, const char *const *items, uint32_t level) {
    test_choose_look(stage->job, &stage->fitting, items);
    mu_model *dressed = mu_wardrobe_dress(stage->job, &stage->fitting.fitted, stage->fitting.look);
    const mu_primitive *primitive = dressed->meshes.items[level].primitives;
    const float *uvs = mu_primitive_find_attribute(primitive, "TEXCOORD_0")->values;
    uint64_t sum = primitive->vertex_count;
    for (size_t i = 0, triangle = 0; i < primitive->index_count; i++) {
        size_t vertex = primitive->indices[i];
        triangle = mu_mix(i % 3 ? triangle : 0) +
                   hash_corner(primitive->positions[vertex], uvs + 2 * vertex,
                               primitive->weights + vertex * primitive->influence_count,
                               primitive->morphs[0].positions[vertex]);
        sum += i % 3 == 2 ? triangle : 0;
    }
    muster_model_destroy(dressed);
    return sum;
}

#define assert_wears(stage, character, level, ...)                                                           \
    assert_int_equal(hash_mesh(mesh_of(stage, character)),                                                   \
                     hash_offline(stage, (const char *const[]){__VA_ARGS__, NULL}, level))

static void five_changes_in_a_frame_make_one_rebuild(void **state) {
    test_stage *stage = test_open(state, true);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "worn", "under", "socks");
    test_place(stage, guard, "worn", "over", "boots");
    test_place(stage, guard, "worn", "head", "hat");
    test_place(stage, guard, "bag", "1", "feast");
    test_place(stage, guard, "held", "hand", "sword");
    assert_int_equal(stage->held_count, 0);
    for (int frame = 0; frame < 3; frame++) {
        assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_CHANGED), 0);
        assert_ptr_equal(mesh_of(stage, guard), muster_asset_mesh(stage->assets[0], 0, 0));
    }
    assert_int_equal(stage->held_count, 1);
    test_run_all_held(stage);
    assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_CHANGED), 1);
    assert_wears(stage, guard, 0, "boots", "hat", "feast@bag/1");
    assert_true(muster_set_level(stage->world, guard, 1));
    test_step(stage, 0);
    assert_wears(stage, guard, 1, "boots", "hat", "feast@bag/1");

    test_place(stage, guard, "worn", "head", NULL); // none of these changes the look
    test_place(stage, guard, "worn", "head", "hat");
    test_place(stage, guard, "worn", "under", NULL);
    assert_int_equal(
        test_step(stage, MUSTER_EVENT_LOOK_CHANGED) + test_step(stage, MUSTER_EVENT_LOOK_CHANGED), 0);
    assert_int_equal(stats_of(stage).rebuilds, 1);
    test_close(stage);
}

static void an_overridden_item_hides_nothing_and_the_body_comes_back_whole(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    uint32_t whole = muster_asset_mesh(stage->assets[0], 0, 0)->index_count;
    uint32_t part = 12 * 12 * 6;
    test_place(stage, guard, "worn", "over", "socks");
    test_place(stage, guard, "worn", "under", "boots");
    test_settle(stage);
    assert_int_equal(mesh_of(stage, guard)->index_count, whole + part);
    test_place(stage, guard, "worn", "over", NULL);
    test_settle(stage);
    assert_true(mesh_of(stage, guard)->index_count < whole + part);
    assert_wears(stage, guard, 0, "boots");
    test_place(stage, guard, "worn", "under", NULL);
    test_settle(stage);
    assert_int_equal(mesh_of(stage, guard)->index_count, 20 * 12 * 6);
    test_close(stage);
}

// The skin's least distance from the axis, at the height of the belt.
static float waist_of(const muster_mesh *mesh) {
    float least = INFINITY;
    for (const mu_vec3 *position = mesh->positions; position < mesh->positions + mesh->vertex_count;
         position++) {
        least = fabsf(position->y - 1.3F) < 0.002F ? fminf(least, hypotf(position->x, position->z)) : least;
    }
    return least;
}

static void of_two_tucks_the_deeper_counts(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "worn", "under", "belt");
    test_settle(stage);
    assert_near(waist_of(mesh_of(stage, guard)), 0.095, 0.001);
    test_place(stage, guard, "worn", "over", "strap");
    test_settle(stage);
    assert_near(waist_of(mesh_of(stage, guard)), 0.091, 0.001);
    assert_wears(stage, guard, 0, "belt", "strap");
    test_close(stage);
}

static void a_stale_result_never_replaces_a_newer_one(void **state) {
    test_stage *stage = test_open(state, true);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    muster_character other = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "worn", "over", "socks");
    test_place(stage, other, "worn", "over", "socks");
    test_step(stage, 0);
    test_place(stage, guard, "worn", "over", "boots");
    test_step(stage, 0);
    for (size_t job = 2; job-- > 0;) {
        test_run_held(stage, job);
        assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_CHANGED), 1);
        assert_wears(stage, guard, 0, "boots");
    }
    assert_wears(stage, other, 0, "socks");
    test_close(stage);
}

static void a_failed_rebuild_keeps_the_old_look_and_says_why(void **state) {
    test_stage *stage = test_open(state, true);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    muster_outfit_state outfit;
    test_place(stage, guard, "worn", "over", "socks");
    test_step(stage, 0);
    test_run_all_held(stage);
    test_place(stage, guard, "worn", "over", "boots");
    test_step(stage, 0);
    stage->heap.fail_at = mu_atomic_load(&stage->heap.made) + 2;
    test_run_all_held(stage);
    assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_FAILED), 1);
    assert_wears(stage, guard, 0, "socks");
    assert_true(muster_get_outfit_state(stage->world, guard, &outfit, sizeof outfit));
    assert_contains(outfit.failure->message, "out of memory");
    assert_true(muster_refresh_outfit(stage->world, guard));
    test_step(stage, 0);
    test_run_all_held(stage);
    test_step(stage, 0);
    assert_wears(stage, guard, 0, "boots");
    assert_true(muster_get_outfit_state(stage->world, guard, &outfit, sizeof outfit));
    assert_true(!outfit.failure && !outfit.pending);
    test_close(stage);
}

static mu_vec3 tint_of(const test_stage *stage, muster_character character) {
    const muster_instance *instance;
    test_find_body(stage, character, &instance);
    const float *tint = (const float *)muster_get_frame(stage->world)->palettes + instance->tints;
    return mu_v3(tint[0], tint[1], tint[2]);
}

static void colours_share_one_mesh_and_one_batch(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character red = muster_spawn(stage->world, stage->kinds[0], NULL);
    muster_character blue = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, red, "worn", "over", "red_boots");
    assert_true(muster_set_look_colour(stage->world, red, "dye", mu_v3(0, 1, 0)));
    assert_true(muster_set_look_option(stage->world, blue, "feet", "boots"));
    test_settle(stage);
    assert_true(muster_set_look_colour(stage->world, blue, "dye", mu_v3(0, 0, 1)));
    test_settle(stage);
    assert_int_equal(muster_get_frame(stage->world)->batch_count, 1);
    assert_int_equal(stats_of(stage).rebuilds, 1);
    assert_vec3_near(tint_of(stage, red), mu_v3(1, 0, 0), 0);
    assert_vec3_near(tint_of(stage, blue), mu_v3(0, 0, 1), 0);
    const muster_mesh *mesh = mesh_of(stage, red);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        assert_int_equal(mesh->tints[2 * i + 1],
                         hypotf(mesh->positions[i].x, mesh->positions[i].z) > 0.11F ? 255 : 0);
    }
    test_close(stage);
}

static void the_cache_keeps_to_its_limit(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    uint64_t limit = 0;
    for (int i = 1; i <= 10; i++) {
        assert_true(muster_set_look_float(stage->world, guard, "girth", (float)i / 10));
        test_settle(stage);
        limit = limit ? limit : 3 * stats_of(stage).cached_bytes;
        assert_true(muster_set_outfit_cache_limit(stage->world, limit) &&
                    stats_of(stage).cached_bytes <= limit);
    }
    assert_true(muster_set_look_float(stage->world, guard, "girth", 0.8F));
    test_settle(stage);
    assert_int_equal(stats_of(stage).rebuilds, 10);
    assert_true(muster_set_outfit_cache_limit(stage->world, 0));
    assert_int_equal(
        test_step(stage, MUSTER_EVENT_MESHES_RETIRED) + test_step(stage, MUSTER_EVENT_MESHES_RETIRED), 2);
    assert_int_equal(stats_of(stage).cached_looks, 1);
    test_close(stage);
}

static void a_hidden_character_comes_back_dressed_at_its_level(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    assert_true(muster_set_level(stage->world, guard, MUSTER_HIDDEN));
    test_place(stage, guard, "worn", "over", "red_boots");
    test_settle(stage);
    assert_int_equal(muster_get_frame(stage->world)->batch_count, 0);
    assert_true(muster_set_level(stage->world, guard, 1));
    test_step(stage, 0);
    assert_wears(stage, guard, 1, "boots");
    assert_vec3_near(tint_of(stage, guard), mu_v3(1, 0, 0), 0);
    test_close(stage);
}

static const char *const places[][2] = {
    {"worn", "under"}, {"worn", "over"}, {"worn", "head"}, {"held", "hand"}, {"bag", "1"}};

typedef struct actor {
    muster_character character;
    uint32_t kind;
    const char *items[MU_COUNT(places)];
} actor;

static void act(test_stage *stage, mu_random *random, actor *acting) {
    static const char *const items[] = {NULL, NULL, "boots", "red_boots", "socks", "feast", "sword", "hat"};
    uint32_t choice = mu_random_below(random, 20);
    if (choice == 0) {
        assert_true(muster_despawn(stage->world, acting->character));
        *acting = (actor){.character = muster_spawn(stage->world, stage->kinds[0], NULL)};
    } else if (choice < 3) {
        acting->kind = mu_random_below(random, 2);
        assert_true(muster_set_kind(stage->world, acting->character, stage->kinds[acting->kind]));
        assert_true(muster_refresh_outfit(stage->world, acting->character));
    } else if (choice < 8) {
        assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_FAILED), 0);
    } else {
        uint32_t place = mu_random_below(random, MU_COUNT(places));
        acting->items[place] = items[mu_random_below(random, MU_COUNT(items) - acting->kind)];
        test_place(stage, acting->character, places[place][0], places[place][1], acting->items[place]);
    }
}

static void check_against_fresh_world(test_stage *stage, const actor *acting) {
    test_stage copy = {.assets = {stage->assets[0], stage->assets[1]}};
    void *state = &copy;
    test_stage *fresh = test_open(&state, false);
    muster_character twin = muster_spawn(fresh->world, fresh->kinds[acting->kind], NULL);
    for (size_t i = 0; i < MU_COUNT(places); i++) {
        (void)muster_place_item(fresh->world, twin, places[i][0], places[i][1],
                                acting->items[i]); // one lacks the hat
    }
    test_settle(fresh);
    assert_int_equal(hash_mesh(mesh_of(stage, acting->character)), hash_mesh(mesh_of(fresh, twin)));
    assert_int_equal(test_count_items(stage, acting->character, NULL), test_count_items(fresh, twin, NULL));
    if (mesh_of(fresh, twin)->tints) {
        assert_vec3_near(tint_of(stage, acting->character), tint_of(fresh, twin), 0);
    }
    test_close(fresh);
}

static void any_history_ends_in_the_mesh_of_a_fresh_build(void **state) {
    for (uint64_t seed = 0; seed < 12; seed++) {
        test_stage *stage = test_open(state, false);
        mu_random random = {seed};
        actor actors[5];
        for (size_t i = 0; i < MU_COUNT(actors); i++) {
            actors[i] = (actor){.character = muster_spawn(stage->world, stage->kinds[0], NULL)};
        }
        assert_true(muster_set_outfit_cache_limit(stage->world, seed % 3 * 200000));
        for (int step = 0; step < 400; step++) {
            act(stage, &random, &actors[mu_random_below(&random, MU_COUNT(actors))]);
            assert_world_valid(stage->world);
        }
        test_settle(stage);
        for (size_t i = 0; i < MU_COUNT(actors); i++) {
            check_against_fresh_world(stage, &actors[i]);
        }
        assert_true(muster_set_look_float(stage->world, actors[0].character, "girth", 0.3F));
        test_step(stage, 0); // the world ends during a rebuild
        test_close(stage);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_changes_in_a_frame_make_one_rebuild),
        cmocka_unit_test(an_overridden_item_hides_nothing_and_the_body_comes_back_whole),
        cmocka_unit_test(of_two_tucks_the_deeper_counts),
        cmocka_unit_test(a_stale_result_never_replaces_a_newer_one),
        cmocka_unit_test(a_failed_rebuild_keeps_the_old_look_and_says_why),
        cmocka_unit_test(colours_share_one_mesh_and_one_batch),
        cmocka_unit_test(the_cache_keeps_to_its_limit),
        cmocka_unit_test(a_hidden_character_comes_back_dressed_at_its_level),
        cmocka_unit_test(any_history_ends_in_the_mesh_of_a_fresh_build),
    };
    return cmocka_run_group_tests(tests, test_stage_create, test_stage_destroy);
}
