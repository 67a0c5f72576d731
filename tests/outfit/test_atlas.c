// The atlas must give every vertex the colour, roughness and normal that its own material gave it.
#include "outfit/tubes.h"
#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/support/file.h"

#include <string.h>

#define SIDE 64

static const char *const slots[] = {MU_SLOT_BASE_COLOUR, MU_SLOT_METALLIC_ROUGHNESS, MU_SLOT_NORMAL};

// Red rises across and green down, and blue tells the images apart.
static void add_map(muster_job *job, mu_model *model, uint32_t side, uint8_t blue, const char *slot) {
    mu_pixels pixels = {side, side, MU_NEW(&model->arena, uint8_t, 4 * (size_t)side * side)};
    for (size_t i = 0; i < (size_t)side * side; i++) {
        uint8_t texel[4] = {(uint8_t)(i % side * 255 / (side - 1)), (uint8_t)(i / side * 255 / (side - 1)),
                            blue, 255};
        memcpy(pixels.rgba + 4 * i, texel, sizeof texel);
    }
    mu_image image = {.name = "", .mime_type = "image/png"};
    assert_done(job, mu_image_encode_png(job, &model->arena, &pixels, &image.encoded));
    mu_material *material = model->materials.items;
    material->textures[material->texture_count++] =
        (mu_texture_use){.slot = slot, .texture = (int32_t)model->textures.count};
    mu_texture texture = {"", (int32_t)model->images.count, .wrap = {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}};
    assert_true(MU_LIST_PUSH(&model->arena, &model->textures, texture) &&
                MU_LIST_PUSH(&model->arena, &model->images, image));
}

static mu_model *paint(muster_job *job, mu_model *model, size_t map_count, uint8_t blue) {
    mu_material material = mu_material_default();
    material.name = mu_arena_format(&model->arena, "paint%d", blue);
    material.textures = MU_NEW(&model->arena, mu_texture_use, MU_COUNT(slots));
    assert_true(MU_LIST_PUSH(&model->arena, &model->materials, material));
    test_first_primitive(model)->material = 0;
    for (size_t i = 0; i < map_count; i++) {
        add_map(job, model, i == 1 ? SIDE / 2 : SIDE, (uint8_t)(blue + i), slots[i]);
    }
    return model;
}

static mu_pixels decode(muster_job *job, const mu_model *model, const char *slot) {
    const mu_texture_use *use = mu_material_find_texture(model->materials.items, slot);
    assert_non_null(use);
    mu_pixels pixels;
    mu_bytes encoded = model->images.items[model->textures.items[use->texture].image].encoded;
    assert_done(job, mu_image_decode(job, &job->arena, encoded, &pixels));
    return pixels;
}

static const uint8_t *texel_at(mu_pixels pixels, const float *uv, int across, int down) {
    int x = (int)(uv[0] * (float)pixels.width) + across;
    int y = (int)(uv[1] * (float)pixels.height) + down;
    assert_in_range(x, 0, pixels.width - 1);
    assert_in_range(y, 0, pixels.height - 1);
    return pixels.rgba + 4 * ((size_t)y * pixels.width + (size_t)x);
}

static const float *uv_of(const mu_primitive *primitive, size_t vertex) {
    return mu_primitive_find_attribute(primitive, "TEXCOORD_0")->values + 2 * vertex;
}

static const float *source_uv(const mu_model *source, mu_vec3 position, const uint8_t *colour) {
    const mu_primitive *primitive = test_first_primitive(source);
    const float *found = NULL;
    for (size_t i = 0; i < primitive->vertex_count; i++) {
        bool right_side_of_seam = fabsf(255 * uv_of(primitive, i)[0] - (float)colour[0]) < 128;
        if (mu_distance(primitive->positions[i], position) < 1e-6F && right_side_of_seam) {
            found = uv_of(primitive, i);
        }
    }
    assert_non_null(found);
    return found;
}

static void check_sleeve(const mu_model *source, mu_vec3 position, const float *uv, const mu_pixels *maps) {
    const float *own = source_uv(source, position, texel_at(maps[0], uv, 0, 0));
    for (size_t map = 0; map < MU_COUNT(slots); map++) {
        const uint8_t *texel = texel_at(maps[map], uv, 0, 0);
        assert_near(texel[0], 255 * own[0], 9);
        assert_near(texel[1], 255 * own[1] * (map == 1 ? 0.5 : 1), 9);
        for (int corner = 0; corner < 4; corner++) { // the gutter
            assert_int_equal(texel_at(maps[map], uv, corner % 2 ? 6 : -6, corner / 2 ? 6 : -6)[2], 200 + map);
        }
    }
}

static void every_map_goes_into_one_material(void **state) {
    muster_job *job = *state;
    mu_model *body = paint(job, test_body(job, 5), 1, 100);
    body->materials.items[0].base_colour[2] = 0.5F;
    body->materials.items[0].metallic = 0;
    test_save(job, body, "body.glb");
    mu_model *sleeve = paint(job, test_sleeve(job, 0.15F, 0, 1), 3, 200);
    sleeve->materials.items[0].roughness = 0.5F;
    assert_done(job, muster_model_save(job, sleeve, "sleeve.glb"));
    test_fitting fitting;
    assert_done(job, test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'sleeve.glb'}}", &fitting));
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    assert_int_equal(dressed->materials.count, 1);
    assert_int_equal(dressed->images.count, 3);
    mu_pixels maps[] = {decode(job, dressed, slots[0]), decode(job, dressed, slots[1]),
                        decode(job, dressed, slots[2])};
    const mu_primitive *merged = test_first_primitive(dressed);
    for (size_t i = 0; i < merged->vertex_count; i++) {
        const float *uv = uv_of(merged, i);
        if (hypotf(merged->positions[i].x, merged->positions[i].z) > 0.14F) {
            check_sleeve(sleeve, merged->positions[i], uv, maps);
            continue;
        }
        assert_near(texel_at(maps[0], uv, 0, 0)[2],
                    255 * mu_srgb_from_linear(mu_linear_from_srgb(100 / 255.0F) / 2), 1);
        assert_memory_equal(texel_at(maps[1], uv, 0, 0), ((uint8_t[]){255, 255, 0}), 3);
        assert_memory_equal(texel_at(maps[2], uv, 0, 0), ((uint8_t[]){128, 128, 255}), 3);
    }
    muster_model_destroy(dressed);
    muster_model_destroy(sleeve);
    test_fitting_clear(&fitting);
}

static void pixel_art_stays_unfiltered(void **state) {
    muster_job *job = *state;
    for (int both = 0; both < 2; both++) {
        mu_model *body = paint(job, test_body(job, 5), 1, 10);
        mu_model *sleeve = paint(job, test_sleeve(job, 0.15F, 0, 1), 1, 20);
        body->textures.items[0].nearest = both;
        sleeve->textures.items[0].nearest = true;
        test_save(job, body, "body.glb");
        test_save(job, sleeve, "sleeve.glb");
        test_fitting fitting;
        assert_done(job,
                    test_fit(job, "'body': 'body.glb', 'parts': {'a': {'file': 'sleeve.glb'}}", &fitting));
        mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
        assert_int_equal(dressed->textures.count, 1);
        assert_int_equal(dressed->textures.items[0].nearest, both);
        muster_model_destroy(dressed);
        test_fitting_clear(&fitting);
    }
}

static void tiled_and_transparent_materials_stay_apart_and_say_why(void **state) {
    muster_job *job = *state;
    test_save(job, paint(job, test_body(job, 5), 1, 10), "body.glb");
    mu_model *tiled = paint(job, test_sleeve(job, 0.15F, 0, 0.4F), 1, 20);
    test_first_primitive(tiled)->attributes[0].values[0] = 4;
    test_save(job, tiled, "tiled.glb");
    mu_model *veil = paint(job, test_sleeve(job, 0.11F, 0.5F, 2), 1, 30);
    veil->materials.items[0].alpha = MU_ALPHA_BLEND;
    test_save(job, veil, "veil.glb");
    test_fitting fitting;
    assert_done(job, test_fit(job,
                              "'body': 'body.glb', 'parts': {'a': {'file': 'tiled.glb', 'cover': false}, "
                              "'b': {'file': 'veil.glb'}, 'c': {'file': 'veil.glb'}}",
                              &fitting));
    assert_int_equal(fitting.fitted.separate.count, 2);
    assert_contains(job->warnings.items[0],
                    "'paint20' takes a draw of its own, because its texture is tiled");
    assert_contains(job->warnings.items[1], "'paint30' takes a draw of its own, because it is transparent");
    assert_int_equal(mu_wardrobe_count_hidden(&fitting.fitted, fitting.look, 0), 0);
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    assert_int_equal(dressed->meshes.items[0].primitive_count, 3);
    muster_model_destroy(dressed);
    test_fitting_clear(&fitting);
}

static void textures_shrink_to_fit_and_a_mask_limits_a_tint(void **state) {
    muster_job *job = *state;
    mu_model *body = paint(job, test_body(job, 5), 0, 0);
    add_map(job, body, 256, 10, slots[0]);
    assert_done(job, mu_file_write(job, "mask.png", body->images.items[0].encoded));
    test_save(job, body, "body.glb");
    test_save(job, paint(job, test_sleeve(job, 0.15F, 0, 0.1F), 1, 20), "sleeve.glb");
    test_fitting fitting;
    assert_done(
        job,
        test_fit(
            job,
            "'body': 'body.glb', 'atlas_size': 256, 'parts': {'a': {'file': 'sleeve.glb'}},"
            "'parameters': {'c': {'type': 'colour', 'region': {'mask': 'mask.png'}, 'default': [1, 0, 0]}}",
            &fitting));
    assert_in_range(fitting.fitted.atlas_width, 128, 256);
    assert_in_range(fitting.fitted.atlas_height, 128, 256);
    assert_contains(job->warnings.items[0], "halved");
    mu_model *dressed = mu_wardrobe_dress(job, &fitting.fitted, fitting.look);
    const mu_primitive *merged = test_first_primitive(dressed);
    const mu_attribute *colours = mu_primitive_find_attribute(merged, "COLOR_0");
    size_t red = 0;
    for (size_t i = 0; i < merged->vertex_count; i++) {
        red += colours->values[i * colours->width + 1] == 0;
    }
    assert_int_equal(red, 5 * 7); // half the way round
    muster_model_destroy(dressed);
    test_fitting_clear(&fitting);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(every_map_goes_into_one_material),
        TEST_WITH_JOB(pixel_art_stays_unfiltered),
        TEST_WITH_JOB(tiled_and_transparent_materials_stay_apart_and_say_why),
        TEST_WITH_JOB(textures_shrink_to_fit_and_a_mask_limits_a_tint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
