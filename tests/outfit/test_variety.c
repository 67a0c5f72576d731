// Texture variants, dyes and shared images, as a renderer that follows docs/outfits.md would draw them.
#include "outfit/shop.h"

#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/outfit/fitting.h"
#include "tools/support/file.h"

#include <string.h>

#define SLEEVE_RADIUS 0.2F
#define CLOSE 0.02 // what 8 bits lose, on the way through two images

static const mu_vec3 brown = TEST_BROWN;
static const mu_vec3 steel = {0.4F, 0.42F, 0.45F};
static const mu_vec3 blue = {0.02F, 0.1F, 0.6F};
static const mu_vec3 red = {0.5F, 0.02F, 0.02F};

// The sleeve is brown below a height of 1 m, and steel above. The mask is green below, and red above.
static void open_shop(muster_job *job, const char *file, const char *parameters, test_shop *shop) {
    test_save(job, test_body(job, 11), "body.glb");
    test_save(job, test_cover(test_sleeve(job, SLEEVE_RADIUS, 0, 2), test_encode_halves(job, brown, steel)),
              "textured.glb");
    test_save(job, test_cover(test_sleeve(job, SLEEVE_RADIUS, 0, 2), (mu_bytes){0}), "flat.glb");
    assert_done(job,
                mu_file_write(job, "mask.png", test_encode_halves(job, mu_v3(0, 1, 0), mu_v3(1, 0, 0))) &&
                    mu_file_write(job, "blue.png", test_encode_halves(job, blue, brown)));
    test_shop_open(
        job,
        mu_arena_format(
            &job->arena,
            "'body': 'body.glb', 'parts': {'a': {'file': '%s.glb', 'cover': false}}, 'parameters': {%s}",
            file, parameters),
        shop);
}

// At every vertex of the sleeve, away from the middle and the ends.
static void assert_colours(test_shop *shop, mu_vec3 below, mu_vec3 above) {
    const muster_instance *instance;
    const muster_mesh *mesh = test_shop_mesh(shop, true, &instance);
    assert_int_equal(muster_get_frame(shop->world)->batch_count, 1);
    const float *tints =
        mesh->dyes ? (const float *)muster_get_frame(shop->world)->palettes + instance->tints : NULL;
    size_t count = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mu_vec3 at = mesh->positions[i];
        if (hypotf(at.x, at.z) > SLEEVE_RADIUS - 0.01F && fabsf(fabsf(at.y - 1) - 0.5F) < 0.4F) {
            assert_vec3_near(test_shade(mesh, i, mesh->uvs + 2 * i, tints), at.y < 1 ? below : above, CLOSE);
            count++;
        }
    }
    assert_int_equal(count, 10 * 13);
}

static void set_colour(test_shop *shop, const char *parameter, mu_vec3 colour) {
    assert_true(muster_set_look_colour(shop->world, shop->character, parameter, colour));
}

static void a_dye_turns_brown_red_and_leaves_the_buckles(void **state) {
    test_shop shop;
    open_shop(*state, "textured",
              "'dye': {'type': 'colour', 'region': {'of': 'a'}, 'replace': [0.25, 0.1, 0.04]}", &shop);
    assert_colours(&shop, brown, steel);
    set_colour(&shop, "dye", red);
    assert_colours(&shop, red, steel);
    set_colour(&shop, "dye", mu_v3(-1, -1, -1));
    assert_colours(&shop, brown, steel);
    test_shop_close(&shop);
}

static void a_default_is_painted_in_and_can_be_dyed_again(void **state) {
    static const char *const files[] = {"textured", "flat"};
    for (size_t i = 0; i < MU_COUNT(files); i++) {
        test_shop shop;
        open_shop(*state, files[i],
                  "'dye': {'type': 'colour', 'region': {'of': 'a'}, 'replace': [0.25, 0.1, 0.04], 'default': "
                  "[0.02, 0.1, 0.6]}",
                  &shop);
        assert_colours(&shop, blue, i == 0 ? steel : blue);
        set_colour(&shop, "dye", red);
        assert_colours(&shop, red, i == 0 ? steel : red);
        test_shop_close(&shop);
    }
}

static void a_masked_dye_replaces_vertex_colours(void **state) {
    muster_job *job = *state;
    mu_model *sleeve = test_sleeve(job, SLEEVE_RADIUS, 0, 2);
    mu_primitive *primitive = test_first_primitive(sleeve);
    const mu_attribute *colours = mu_primitive_require_colours(&sleeve->arena, primitive);
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        memcpy(colours->values + i * colours->width, &brown, sizeof brown);
    }
    test_save(job, sleeve, "coloured.glb");
    test_shop shop;
    open_shop(job, "coloured",
              "'dye': {'type': 'colour', 'region': {'of': 'a'}, 'replace': true, 'mask': 'mask.png', "
              "'default': [0.02, 0.1, 0.6]}",
              &shop);
    assert_colours(&shop, brown, blue);
    set_colour(&shop, "dye", red);
    assert_colours(&shop, brown, red);
    test_shop_close(&shop);
}

static void two_channels_of_one_mask_tint_apart(void **state) {
    test_shop shop;
    open_shop(
        *state, "textured",
        "'upper': {'type': 'colour', 'region': {'of': 'a'}, 'mask': 'mask.png', 'default': [0.5, 1, 1]},"
        "'lower': {'type': 'colour', 'region': {'of': 'a'}, 'mask': 'mask.png', 'channel': 'g', 'replace': "
        "true}",
        &shop);
    assert_colours(&shop, brown, mu_v3(0.2F, 0.42F, 0.45F));
    set_colour(&shop, "upper", mu_v3(1, 0.5F, 0));
    set_colour(&shop, "lower", blue);
    assert_colours(&shop, blue, mu_v3(0.4F, 0.21F, 0));
    test_shop_close(&shop);
}

static void a_variant_changes_the_texture_and_takes_dyes_too(void **state) {
    test_shop shop;
    open_shop(*state, "textured",
              "'cloth': {'type': 'variant', 'region': {'of': 'a'}, 'textures': {'blue': 'blue.png'}},"
              "'dye': {'type': 'colour', 'region': {'of': 'a'}, 'replace': [0.25, 0.1, 0.04]}",
              &shop);
    assert_true(muster_set_look_option(shop.world, shop.character, "cloth", "blue"));
    assert_colours(&shop, blue, brown);
    set_colour(&shop, "dye", red);
    assert_colours(&shop, blue, red);
    assert_true(muster_set_look_option(shop.world, shop.character, "cloth", NULL));
    assert_colours(&shop, red, steel);
    test_shop_close(&shop);
}

static void props_share_one_copy_of_their_image(void **state) {
    muster_job *job = *state;
    mu_bytes image = test_encode_halves(job, brown, steel);
    test_save(job, test_body(job, 11), "body.glb");
    test_save(job, test_cover(test_unskinned_sleeve(job, 0.01F, 0, 0.5F), image), "a.glb");
    test_save(job, test_cover(test_unskinned_sleeve(job, 0.02F, 0, 0.5F), image), "b.glb");
    test_shop shop;
    test_shop_open(job,
                   "'body': 'body.glb', 'containers': {'held': 1}, 'items': {'a': {'visual': {'file': "
                   "'a.glb', 'socket': 'upper'}},"
                   "'b': {'visual': {'file': 'b.glb', 'socket': 'upper'}}}",
                   &shop);
    assert_int_equal(muster_asset_get_info(shop.asset)->image_count, 1);
    for (int i = 0; i < 2; i++) {
        assert_true(muster_place_item(shop.world, shop.character, "held", "1", i ? "a" : "b"));
        const muster_mesh *prop = test_shop_mesh(&shop, false, NULL);
        assert_ptr_equal(prop->material->base_colour_texture.image, muster_asset_image(shop.asset, 0));
        assert_vec3_near(test_shade(prop, 0, prop->uvs + 2 * 0, NULL),
                         prop->positions[0].y < 0.25F ? brown : steel, CLOSE);
    }
    test_shop_close(&shop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_dye_turns_brown_red_and_leaves_the_buckles),
        TEST_WITH_JOB(a_default_is_painted_in_and_can_be_dyed_again),
        TEST_WITH_JOB(a_masked_dye_replaces_vertex_colours),
        TEST_WITH_JOB(two_channels_of_one_mask_tint_apart),
        TEST_WITH_JOB(a_variant_changes_the_texture_and_takes_dyes_too),
        TEST_WITH_JOB(props_share_one_copy_of_their_image),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
