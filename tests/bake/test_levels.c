// The checks on a chain of levels, and what a bake skips.
#include "baked.h"

#include "tools/bake/bake.h"

// Returns the new level's one part, which is a tube.
static mu_part *add_level(bakery *shop, uint32_t rings, uint32_t sides, float screen_height) {
    mu_model *character = shop->character;
    mu_primitive tube = test_tube_primitive(&character->arena, rings, sides, 0.1F);
    size_t index = test_add_part(character, "coarse", &tube, 0);
    mu_level *level = &character->levels[character->level_count++];
    *level = (mu_level){.screen_height = screen_height};
    assert_true(MU_LIST_PUSH(&character->arena, &level->parts, character->levels[0].parts.items[index]));
    character->levels[0].parts.count--;
    return level->parts.items;
}

static mu_primitive *primitive_of(bakery *shop, const mu_part *part) {
    return shop->character->meshes.items[part->mesh].primitives;
}

static void assert_heights(const muster_asset *asset, const float *heights, uint32_t count) {
    assert_int_equal(muster_asset_get_info(asset)->level_count, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_near(muster_asset_level(asset, i)->screen_height, heights[i], 0);
    }
}

static void thresholds_come_from_the_options_the_file_or_a_default(void **state) {
    bakery *shop = *state;
    assert_heights(bakery_bake(shop), (float[]){0.01F}, 1);
    add_level(shop, 7, 6, 0);
    add_level(shop, 4, 4, 0);
    assert_int_equal(shop->job->warnings.count, 0);
    assert_heights(bakery_bake(shop), (float[]){0.4F, 0.2F, 0.01F}, 3);
    assert_int_equal(bakery_warnings(shop, "--thresholds"), 1);
    const float in_file[] = {0.5F, 0.3F, 0.02F};
    for (int i = 0; i < 3; i++) {
        shop->character->levels[i].screen_height = in_file[i];
    }
    assert_heights(bakery_bake(shop), in_file, 3);
    shop->options.thresholds = (const float[]){2, 1, 0.5F};
    shop->options.threshold_count = 3;
    assert_heights(bakery_bake(shop), shop->options.thresholds, 3);
    assert_int_equal(muster_asset_level(shop->asset, 2)->triangle_count, 3 * 4 * 2);
}

static void bad_thresholds_are_refused_by_name(void **state) {
    bakery *shop = *state;
    shop->character->levels[0].screen_height = 0.3F;
    add_level(shop, 4, 4, 0.3F);
    bakery_assert_refused(shop, "LOD1 (0.3) is not below that of LOD0");
    const float bad[] = {0, -1, NAN, INFINITY};
    for (size_t i = 0; i < MU_COUNT(bad); i++) {
        shop->character->levels[1].screen_height = bad[i];
        bakery_assert_refused(shop, "threshold of LOD1");
    }
    shop->options.thresholds = (const float[]){0.5F};
    shop->options.threshold_count = 1;
    bakery_assert_refused(shop, "1 thresholds were given for 2 levels");
}

static void a_level_must_be_lighter_than_the_last(void **state) {
    bakery *shop = *state;
    mu_part *part = add_level(shop, 11, 8, 0);
    bakery_assert_refused(shop, "LOD1 has 160 triangles and LOD0 has 160");
    primitive_of(shop, part)->index_count -= 3;
    bakery_assert_refused(shop, "LOD1 has 99 vertices and LOD0 has 99");
}

static void levels_share_no_mesh_but_may_share_a_part(void **state) {
    bakery *shop = *state;
    mu_model *character = shop->character;
    mu_primitive belt = test_tube_primitive(&character->arena, 2, 4, 0.2F);
    size_t index = test_add_part(character, "belt", &belt, 0);
    add_level(shop, 4, 4, 0);
    assert_true(MU_LIST_PUSH(&character->arena, &character->levels[1].parts,
                             character->levels[0].parts.items[index]));
    assert_int_equal(muster_asset_level(bakery_bake(shop), 1)->mesh_count, 2);
    character->levels[1].parts.items[1].node = test_add_node(character, "belt_LOD1", MU_NONE, mu_v3(0, 0, 0));
    bakery_assert_refused(shop, "LOD1 shares the mesh 'belt' with LOD0");
}

static void an_empty_level_is_refused(void **state) {
    bakery *shop = *state;
    shop->character->level_count = 2;
    bakery_assert_refused(shop, "LOD1 is empty");
}

static void a_level_of_skipped_things_is_left_out(void **state) {
    bakery *shop = *state;
    mu_model *character = shop->character;
    character->levels[0].screen_height = 0.5F;
    primitive_of(shop, add_level(shop, 9, 8, 0.4F))->topology = MU_LINES;
    add_level(shop, 8, 8, 0.3F)->skin = MU_NONE;
    character->levels[character->level_count++] = (mu_level){.screen_height = 0.2F, .has_fixtures = true};
    int32_t lamp = test_add_node(character, "lamp", MU_NONE, mu_v3(0, 0, 0));
    character->nodes.items[lamp].fixture = "light";
    add_level(shop, 4, 4, 0.1F);
    assert_heights(bakery_bake(shop), (float[]){0.5F, 0.1F}, 2);
    assert_int_equal(bakery_warnings(shop, "points and lines of 'coarse'"), 1);
    assert_int_equal(bakery_warnings(shop, "a rigid mesh under no bone"), 1);
    assert_int_equal(bakery_warnings(shop, "the light 'lamp'"), 1);
    assert_int_equal(bakery_warnings(shop, "left out LOD"), 3);
}

static void a_model_with_nothing_to_draw_is_refused(void **state) {
    bakery *shop = *state;
    shop->character->meshes.items[0].primitives->topology = MU_POINTS;
    bakery_assert_refused(shop, "no mesh to bake");
}

static void a_coarse_level_s_morph_follows_the_first_s(void **state) {
    bakery *shop = *state;
    mu_model *character = shop->character;
    mu_part coarse = *add_level(shop, 4, 4, 0);
    character->levels[0].parts.count++;
    bakery_add_morph(shop, 0, "stout", mu_v3(1, 0, 0));
    bakery_add_morph(shop, 1, "stout", mu_v3(1, 0, 0));
    character->levels[0].parts.count--;
    bakery_add_channel(
        shop, (mu_channel){2, MU_MORPH_WEIGHTS, MU_LINEAR, 1, 2, (float[]){0, 1}, (float[]){0, 1}, NULL});
    assert_int_equal(muster_asset_get_info(bakery_bake(shop))->morph_count, 1);
    mu_vec3 wanted = mu_add(primitive_of(shop, &coarse)->positions[0], mu_v3(0.5F, 0, 0));
    assert_vec3_near(bakery_positions(shop, 1, (mu_moment){0, 0.5F})[0], wanted, 1e-5);
}

static void outfit_parts_are_baked_but_not_drawn(void **state) {
    bakery *shop = *state;
    mu_primitive cloak = test_tube_primitive(&shop->character->arena, 3, 4, 3);
    size_t index = test_add_part(shop->character, "cloak", &cloak, 0);
    mu_part_list outfit_parts = {&shop->character->levels[0].parts.items[index], 1, 1};
    shop->character->levels[0].parts.count--;
    mu_baker baker;
    mu_bytes file;
    assert_done(shop->job,
                mu_baker_run(&baker, shop->job, &shop->job->arena, shop->character, NULL, &outfit_parts) &&
                    mu_baker_write(&baker, &shop->job->arena, &file));
    assert_int_equal(baker.mesh_set.levels[0].mesh_count, 1);
    assert_int_equal(baker.mesh_set.levels[0].source_mesh_count, 1);
    assert_near(baker.levels.reference_size, 2, 1e-6);
    assert_true(baker.bounds.radius > 3);
}

static void the_animation_lod_is_baked_and_checked(void **state) {
    bakery *shop = *state;
    muster_animation_lod lod = {sizeof lod, 3, {8, 16}, {1, 2, 4}, 0.5F, {0, 1, 0}, 8};
    shop->options.animation_lod = &lod;
    const muster_asset *asset = bakery_bake(shop);
    muster_world *world = muster_world_create(NULL, NULL);
    assert_int_not_equal(muster_prepare(world, asset, NULL, NULL).generation, 0);
    assert_int_not_equal(muster_prepare(world, asset, &lod, NULL).generation, 0);
    lod.distances[1] = 20;
    assert_int_equal(muster_prepare(world, asset, &lod, NULL).generation, 0);
    muster_world_destroy(world);
    lod.distances[1] = 4;
    assert_null(muster_bake(shop->job, shop->character, &shop->options));
    assert_int_equal(muster_job_error(shop->job)->status, MUSTER_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_BAKERY(thresholds_come_from_the_options_the_file_or_a_default),
        TEST_IN_BAKERY(bad_thresholds_are_refused_by_name),
        TEST_IN_BAKERY(a_level_must_be_lighter_than_the_last),
        TEST_IN_BAKERY(levels_share_no_mesh_but_may_share_a_part),
        TEST_IN_BAKERY(an_empty_level_is_refused),
        TEST_IN_BAKERY(a_level_of_skipped_things_is_left_out),
        TEST_IN_BAKERY(a_model_with_nothing_to_draw_is_refused),
        TEST_IN_BAKERY(a_coarse_level_s_morph_follows_the_first_s),
        TEST_IN_BAKERY(outfit_parts_are_baked_but_not_drawn),
        TEST_IN_BAKERY(the_animation_lod_is_baked_and_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
