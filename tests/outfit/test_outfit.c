// What works with and without MUSTER_OUTFITS.
#include "outfit/stage.h"
#include "runtime/asset/wardrobe_format.h"

#include "base/random.h"
#include "runtime/validate.h"
#include "tools/outfit/storing.h"
#include "tools/support/file.h"

#include <stdlib.h>
#include <string.h>

static void a_visual_follows_its_slot(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    mu_vec3 position;
    test_place(stage, guard, "held", "hand", "sword");
    test_step(stage, 0);
    assert_int_equal(test_count_items(stage, guard, &position), 1);
    assert_vec3_near(position, mu_v3(0, 2, 0), 1e-3);
    test_place(stage, guard, "held", "hand", NULL);
    test_place(stage, guard, "held", "back", "sword");
    test_step(stage, 0);
    assert_int_equal(test_count_items(stage, guard, &position), 1);
    assert_vec3_near(position, mu_v3(0, 0.75F, -0.2F), 1e-3);
    assert_null(muster_get_placed_item(stage->world, guard, "held", "hand"));
    assert_string_equal(muster_get_placed_item(stage->world, guard, "held", "back"), "sword");
    test_place(stage, guard, "held", "back", "boots");
    test_place(stage, guard, "bag", "2", "sword");
    test_step(stage, 0);
    assert_int_equal(test_count_items(stage, guard, NULL), 0);
    test_close(stage);
}

static void a_visual_may_name_a_bone(void **state) {
    test_stage *stage = test_open(state, false);
    muster_job *job = stage->job;
    const char *format = "{'version': 1, 'body': 'body.glb', 'containers': {'held': 1}, 'items': {'sword': "
                         "{'visual': {'file': 'sword.glb', 'socket': '%s'}}}}";
    test_write_json(job, "bone.json", mu_arena_format(&job->arena, format, "uper"));
    assert_null(muster_bake_wardrobe(job, "bone.json", NULL, NULL));
    assert_contains(job->error.message,
                    "bone.json:1: no socket or bone is named 'uper'; did you mean 'upper'?");
    test_write_json(job, "bone.json", mu_arena_format(&job->arena, format, "upper"));
    muster_baked *baked = muster_bake_wardrobe(job, "bone.json", NULL, NULL);
    assert_done(job, baked);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, NULL, NULL);
    muster_character guard =
        muster_spawn(stage->world, muster_prepare(stage->world, asset, NULL, NULL), NULL);
    test_place(stage, guard, "held", "1", "sword");
    test_step(stage, 0);
    mu_vec3 position;
    assert_int_equal(test_count_items(stage, guard, &position), 1);
    assert_vec3_near(position, mu_v3(0, 1, 0), 1e-3);
    test_close(stage);
    muster_asset_destroy(asset);
    muster_baked_destroy(baked);
}

static void the_mesh_changes_only_if_outfits_are_available(void **state) {
    test_stage *stage = test_open(state, false);
#ifdef MU_HAVE_OUTFITS
    assert_true(muster_outfits_available());
#else
    assert_false(muster_outfits_available());
#endif
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "worn", "under", "boots");
    assert_true(muster_set_look_float(stage->world, guard, "girth", 1) &&
                muster_finish_outfits(stage->world));
    assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_CHANGED), muster_outfits_available());
    bool is_own = test_find_body(stage, guard, NULL)->mesh == muster_asset_mesh(stage->assets[0], 0, 0);
    assert_true(is_own != muster_outfits_available());
    muster_outfit_stats stats;
    muster_get_outfit_stats(stage->world, &stats, sizeof stats);
    assert_int_equal(stats.rebuilds, muster_outfits_available());
    test_close(stage);
}

static void refresh_applies_the_items_to_a_new_wardrobe(void **state) {
    test_stage *stage = test_open(state, false);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "held", "hand", "sword");
    test_place(stage, guard, "worn", "head", "hat");
    test_settle(stage);
    for (size_t i = 1; i <= 2; i++) {
        assert_true(muster_set_kind(stage->world, guard, stage->kinds[i % 2]) &&
                    muster_refresh_outfit(stage->world, guard));
        test_settle(stage);
        mu_vec3 position;
        assert_int_equal(test_count_items(stage, guard, &position), 1);
        assert_vec3_near(position, mu_v3(0, 2, 0), 1e-3);
        assert_int_equal(muster_get_placed_item(stage->world, guard, "worn", "head") != NULL, i == 2);
    }
    test_close(stage);
}

static void the_asset_is_released_once_its_characters_are_gone(void **state) {
    test_stage *stage = test_open(state, true);
    muster_character guard = muster_spawn(stage->world, stage->kinds[0], NULL);
    test_place(stage, guard, "held", "hand", "sword");
    test_place(stage, guard, "worn", "head", "hat");
    test_step(stage, 0);
    assert_true(muster_despawn(stage->world, guard) && muster_release(stage->world, stage->kinds[0]));
    test_step(stage, 0);
    bool job_is_running = muster_outfits_available();
    assert_int_equal(muster_get_asset_state(stage->world, stage->assets[0]),
                     job_is_running ? MUSTER_ASSET_RELEASING : MUSTER_ASSET_RELEASED);
    test_run_all_held(stage);
    assert_int_equal(test_step(stage, MUSTER_EVENT_LOOK_CHANGED), 0);
    assert_int_equal(muster_get_asset_state(stage->world, stage->assets[0]), MUSTER_ASSET_RELEASED);
    test_close(stage);
}

static void wrong_names_and_handles_are_refused(void **state) {
    test_stage *stage = test_open(state, false);
    muster_world *world = stage->world;
    muster_character guard = muster_spawn(world, stage->kinds[0], NULL);
    assert_false(muster_place_item(world, guard, "worn", "hand", "sword"));
    assert_contains(muster_world_error(world)->message, "no slot 'hand' in a container 'worn'");
    assert_false(muster_place_item(world, guard, "held", "hand", "axe"));
    assert_false(muster_place_item(world, guard, NULL, "hand", "sword"));
    assert_false(muster_set_look_option(world, guard, "feet", "hat"));
    assert_false(muster_set_look_bool(world, guard, "girth", true));
    assert_false(muster_set_look_float(world, guard, "girth", NAN));
    assert_true(muster_set_look_option(world, guard, "feet", "socks") && muster_despawn(world, guard));
    assert_false(muster_place_item(world, guard, "held", "hand", "sword"));
    assert_false(muster_refresh_outfit(world, (muster_character){0, 0}));
    assert_false(muster_refresh_outfit(world, (muster_character){UINT32_MAX, 1}));
    test_close(stage);
}

static void the_host_can_evaluate_filters(void **state) {
    test_stage *stage = test_open(state, false);
    muster_world *world = stage->world;
    uint32_t effects;
    assert_true(muster_get_item_effects(world, stage->kinds[0], "held", "back", "sword", &effects));
    assert_int_equal(effects, MUSTER_EFFECT_VISUAL);
    assert_true(muster_get_item_effects(world, stage->kinds[0], "bag", "1", "boots", &effects));
    assert_int_equal(effects, 0);
    assert_true(muster_get_item_effects(world, stage->kinds[0], "worn", "over", "boots", &effects));
    assert_int_equal(effects, MUSTER_EFFECT_PARAMETERS);
    assert_false(muster_get_item_effects(world, stage->kinds[0], "bag", "3", "boots", &effects));
    assert_int_equal(effects, 0);
    muster_filter filter = {.containers = (const char *const[]){"worn", "held"}, .container_count = 2};
    assert_true(muster_filter_matches(&filter, "held", "anything"));
    assert_false(muster_filter_matches(&filter, "bag", "1"));
    test_close(stage);
}

// The least and the greatest distance from the axis, among the vertices at one height.
static void assert_radii(const muster_mesh *mesh, float height, float least, float most) {
    float found[2] = {INFINITY, 0};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        mu_vec3 position = mesh->positions[i];
        if (fabsf(position.y - height) < 0.002F) {
            found[0] = fminf(found[0], hypotf(position.x, position.z));
            found[1] = fmaxf(found[1], hypotf(position.x, position.z));
        }
    }
    assert_near(found[0], least, 1e-3);
    assert_near(found[1], most, 1e-3);
}

static void check_stored_look(test_stage *stage, muster_character guard) {
    const muster_instance *instance;
    const muster_mesh *mesh = test_find_body(stage, guard, &instance)->mesh;
    const float *tint = (const float *)muster_get_frame(stage->world)->palettes + instance->tints;
    assert_vec3_near(mu_v3(tint[0], tint[1], tint[2]), mu_v3(1, 0, 0), 0);
    assert_non_null(mesh->tints);
    assert_int_equal(mesh->index_count / 3, 264);
    float widening = TEST_WIDENING / 2;
    assert_radii(mesh, 0.3F, 0.115F + widening, 0.115F + widening); // a boot, and no skin
    assert_radii(mesh, 1.3F, 0.095F + widening, 0.097F + widening); // skin, tucked under the belt
    assert_true(muster_set_level(stage->world, guard, 1));
    test_step(stage, 0);
    assert_int_equal(test_find_body(stage, guard, NULL)->mesh->index_count / 3, 158);
}

// It was baked from the stage's first wardrobe, with tubes of six sides.
static void a_stored_file_of_version_1_still_dresses(void **state) {
    test_stage *stage = test_open(state, false);
    muster_job *job = stage->job;
    mu_bytes bytes;
    const char *path = test_source_path(job, "tests/fuzz/corpus/muster/wardrobe_v1.muster");
    assert_done(job, mu_file_read(job, &job->arena, path, &bytes));
    muster_asset *asset = muster_asset_load(bytes.data, bytes.size, NULL, &job->error);
    assert_done(job, asset);
    assert_int_equal(muster_asset_mesh(asset, 0, 0)->index_count / 3, 20 * 6 * 2);
    muster_character guard =
        muster_spawn(stage->world, muster_prepare(stage->world, asset, NULL, NULL), NULL);
    test_place(stage, guard, "held", "back", "sword");
    test_place(stage, guard, "worn", "over", "red_boots");
    test_place(stage, guard, "worn", "under", "belt");
    test_place(stage, guard, "bag", "2", "feast");
    test_settle(stage);
    mu_vec3 position;
    assert_int_equal(test_count_items(stage, guard, &position), 1);
    assert_vec3_near(position, mu_v3(0, 0.75F, -0.2F), 1e-3);
    if (muster_outfits_available()) {
        check_stored_look(stage, guard);
    }
    test_close(stage);
    muster_asset_destroy(asset);
}

static void wear_everything(muster_world *world, muster_kind kind) {
    muster_character guard = muster_spawn(world, kind, NULL);
    (void)muster_place_item(world, guard, "held", "hand", "sword");
    (void)muster_place_item(world, guard, "worn", "head", "hat");
    (void)muster_place_item(world, guard, "worn", "over", "red_boots");
    (void)muster_set_look_float(world, guard, "girth", 1);
    (void)muster_get_wardrobe(world, kind);
    (void)muster_set_random_look(world, muster_spawn(world, kind, NULL), 3);
    (void)muster_finish_outfits(world);
    (void)muster_update(world, 0.1F);
    assert_world_valid(world);
}

// The fuzzer's seed names files in another folder.
static muster_baked *bake_rules_and_dyes(muster_job *job) {
    mu_bytes text;
    const char *seed = test_source_path(job, "tests/fuzz/corpus/dress/rules_and_dyes.json");
    const char *path = test_source_path(job, "tests/fuzz/linked/wardrobe.json");
    test_fitting fitting = {0};
    assert_done(job, mu_file_read(job, &job->arena, seed, &text) &&
                         mu_wardrobe_parse(job, path, text, &fitting.wardrobe) &&
                         mu_fitted_wardrobe_load(job, &fitting.wardrobe, NULL, &fitting.fitted));
    muster_baked *baked = mu_wardrobe_bake(job, &fitting.fitted, NULL);
    assert_done(job, baked);
    test_fitting_clear(&fitting);
    return baked;
}

static void fail_each_allocation(void **state, const muster_baked *baked) {
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, NULL, NULL);
    for (uint32_t nth = 1, made = 1; nth <= made; nth++) {
        test_stage *stage = test_open(state, false);
        uint32_t before = mu_atomic_load(&stage->heap.made);
        stage->heap.fail_at = before + nth;
        wear_everything(stage->world, muster_prepare(stage->world, asset, NULL, NULL));
        made = MU_MAX(made, mu_atomic_load(&stage->heap.made) - before);
        test_close(stage);
    }
    muster_asset_destroy(asset);
}

// The sanitizers are the judges here.
static void damage_each_section(void **state, const muster_baked *baked) {
    size_t size;
    const uint8_t *data = muster_baked_data(baked, &size);
    const mu_file_header *header = (const void *)data;
    const mu_file_section *sections = (const void *)(header + 1);
    uint32_t *copy = malloc(size);
    mu_random random = {7};
    size_t refused = 0;
    for (uint32_t round = 0; round < 40 * header->section_count; round++) {
        const mu_file_section *section = &sections[round % header->section_count];
        if ((section->tag & 0xFF) != 'W' || section->size == 0) {
            continue;
        }
        memcpy(copy, data, size);
        uint32_t *word =
            copy + section->offset / 4 + mu_random_below(&random, (uint32_t)MU_MAX(section->size / 4, 1));
        *word = round % 3 ? *word + 1 + mu_random_below(&random, 3) : mu_random_next(&random);
        test_stage *stage = test_open(state, false);
        muster_asset *asset = muster_asset_load(copy, size, NULL, NULL);
        muster_kind kind = muster_prepare(stage->world, asset, NULL, NULL);
        wear_everything(stage->world, kind);
        refused += muster_world_error(stage->world)->status == MUSTER_ERROR_DATA;
        test_close(stage);
        muster_asset_destroy(asset);
    }
    assert_true(refused > 50);
    free(copy);
}

static void try_both_wardrobes(void **state, void (*trial)(void **state, const muster_baked *baked)) {
    const test_stage *stage = *state;
    muster_baked *varied = bake_rules_and_dyes(stage->job);
    trial(state, stage->baked[0]);
    trial(state, varied);
    muster_baked_destroy(varied);
}

static void any_allocation_may_fail(void **state) {
    try_both_wardrobes(state, fail_each_allocation);
}

static void a_damaged_wardrobe_is_refused_or_safe(void **state) {
    try_both_wardrobes(state, damage_each_section);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visual_follows_its_slot),
        cmocka_unit_test(a_visual_may_name_a_bone),
        cmocka_unit_test(the_mesh_changes_only_if_outfits_are_available),
        cmocka_unit_test(refresh_applies_the_items_to_a_new_wardrobe),
        cmocka_unit_test(the_asset_is_released_once_its_characters_are_gone),
        cmocka_unit_test(wrong_names_and_handles_are_refused),
        cmocka_unit_test(the_host_can_evaluate_filters),
        cmocka_unit_test(a_stored_file_of_version_1_still_dresses),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_damaged_wardrobe_is_refused_or_safe),
    };
    return cmocka_run_group_tests(tests, test_stage_create, test_stage_destroy);
}
