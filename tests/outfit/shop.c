#include "outfit/shop.h"

#include "runtime/world/hooks.h"
#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/outfit/storing.h"

#include <string.h>

void test_shop_open(muster_job *job, const char *members, test_shop *shop) {
    assert_done(job, test_fit(job, members, &shop->fitting));
    shop->baked = mu_wardrobe_bake(job, &shop->fitting.fitted, NULL);
    assert_done(job, shop->baked);
    size_t size;
    const void *data = muster_baked_data(shop->baked, &size);
    shop->asset = muster_asset_load(data, size, NULL, NULL);
    shop->world = muster_world_create(NULL, NULL);
    shop->kind = muster_prepare(shop->world, shop->asset, NULL, NULL);
    shop->character = muster_spawn(shop->world, shop->kind, NULL);
    assert_true(shop->character.generation != 0);
}

void test_shop_close(test_shop *shop) {
    muster_error error;
    assert_true(mu_world_validate(shop->world, &error));
    muster_world_destroy(shop->world);
    muster_asset_destroy(shop->asset);
    muster_baked_destroy(shop->baked);
    test_fitting_clear(&shop->fitting);
}

const muster_mesh *test_shop_mesh(test_shop *shop, bool skinned, const muster_instance **instance) {
    assert_true(muster_finish_outfits(shop->world) && muster_update(shop->world, 0));
    const muster_frame *frame = muster_get_frame(shop->world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if ((batch->mesh->influence_count > 0) == skinned) {
            if (instance) {
                *instance = muster_frame_instance(frame, batch->first_instance);
            }
            return batch->mesh;
        }
    }
    return NULL;
}

mu_bytes test_encode_halves(muster_job *job, mu_vec3 first, mu_vec3 second) {
    mu_pixels pixels = {TEST_IMAGE_SIDE, TEST_IMAGE_SIDE,
                        MU_NEW(&job->arena, uint8_t, 4 * TEST_IMAGE_SIDE * TEST_IMAGE_SIDE)};
    for (size_t i = 0; i < (size_t)TEST_IMAGE_SIDE * TEST_IMAGE_SIDE; i++) {
        mu_vec3 colour = i < TEST_IMAGE_SIDE * TEST_IMAGE_SIDE / 2 ? first : second;
        const float linear[4] = {colour.x, colour.y, colour.z, 1};
        for (size_t j = 0; j < 4; j++) {
            pixels.rgba[4 * i + j] = (uint8_t)lrintf(255 * mu_srgb_from_linear(linear[j]));
        }
    }
    mu_bytes encoded;
    assert_done(job, mu_image_encode_png(job, &job->arena, &pixels, &encoded));
    return encoded;
}

mu_model *test_cover(mu_model *model, mu_bytes encoded) {
    mu_material material = mu_material_default();
    material.textures =
        MU_COPY(&model->arena, mu_texture_use, &(mu_texture_use){.slot = MU_SLOT_BASE_COLOUR}, 1);
    material.texture_count = encoded.size > 0;
    if (encoded.size > 0) {
        assert_true(
            MU_LIST_PUSH(&model->arena, &model->images, (mu_image){"", "image/png", .encoded = encoded}) &&
            MU_LIST_PUSH(&model->arena, &model->textures, (mu_texture){.name = ""}));
    } else {
        memcpy(material.base_colour, &(mu_vec3)TEST_BROWN, sizeof(mu_vec3));
    }
    assert_true(MU_LIST_PUSH(&model->arena, &model->materials, material));
    test_first_primitive(model)->material = 0;
    return model;
}

static const uint8_t *texel_at(const muster_image *image, const float *uv) {
    size_t x = (size_t)mu_clamp(uv[0] * (float)image->width, 0, (float)image->width - 1);
    size_t y = (size_t)mu_clamp(uv[1] * (float)image->height, 0, (float)image->height - 1);
    return image->pixels + 4 * (y * image->width + x);
}

mu_vec3 test_shade(const muster_mesh *mesh, size_t vertex, const float *uv, const float *tints) {
    const muster_image *image = mesh->material->base_colour_texture.image;
    float colour[3];
    for (size_t i = 0; i < 3; i++) {
        colour[i] = mesh->material->base_colour[i] *
                    (image ? mu_linear_from_srgb((float)texel_at(image, uv)[i] / 255) : 1) *
                    (mesh->colours ? (float)mesh->colours[4 * vertex + i] / 255 : 1);
    }
    for (size_t dye = 0; mesh->dyes && dye < 4; dye++) {
        const float *tint = tints + 4 * (size_t)mesh->dyes[8 * vertex + dye];
        float brightness = powf((float)mesh->dyes[8 * vertex + 4 + dye] / 255, 2);
        float weight = tint[3] * (float)texel_at(mesh->dye_mask->image, uv)[dye] / 255;
        float luminance = 0.2126F * colour[0] + 0.7152F * colour[1] + 0.0722F * colour[2];
        for (size_t i = 0; i < 3; i++) {
            colour[i] +=
                weight * (tint[i] * (brightness > 0 ? luminance / brightness : colour[i]) - colour[i]);
        }
    }
    for (size_t i = 0; mesh->tints && i < 3; i++) {
        colour[i] += (float)mesh->tints[2 * vertex + 1] / 255 * (tints[4 * mesh->tints[2 * vertex] + i] - 1) *
                     colour[i];
    }
    return mu_v3(colour[0], colour[1], colour[2]);
}
