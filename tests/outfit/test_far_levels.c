// A wardrobe's automatic levels, as the runtime builds them for every look, against its own LOD0.
#include "outfit/shop.h"

#include "tools/support/file.h"

#define HEIGHT 2.0F
#define ROBE_RADIUS 0.3F
#define CLOSE 0.2          // in linear colour, which the fit changes to make up for the shading
#define SMALLEST_PROBED 30 // pixels: below, the tube is hardly wider than a texel

static const char *const members =
    "'body': 'body.glb', 'levels': 'auto', 'parts': {'vest': {'file': 'vest.glb'}, 'robe': {'file': "
    "'robe.glb'}, 'belt': {'file': 'belt.glb', 'layer': 2}}, 'parameters': {"
    "'top': {'type': 'option', 'parts': ['vest', 'robe']}, 'belt': {'type': 'bool', 'parts': 'belt'},"
    "'cloth': {'type': 'variant', 'region': {'of': 'robe'}, 'textures': {'blue': 'blue.png'}},"
    "'tint': {'type': 'colour', 'region': {'of': 'vest'}, 'default': [0.1, 0.9, 0.1]},"
    "'dye': {'type': 'colour', 'region': {'of': 'belt'}, 'replace': true},"
    "'wide': {'type': 'float', 'morph': 'wide', 'max': 3}}";

typedef struct ray_hit {
    float radius; // 0 if it met nothing
    mu_vec3 colour;
} ray_hit;

// The outermost front face on a level line toward the tube's axis.
static ray_hit look_at(const muster_mesh *mesh, const float *tints, float height, float angle) {
    mu_vec3 out = mu_v3(cosf(angle), 0, sinf(angle));
    ray_hit best = {0};
    for (size_t corner = 0; corner < mesh->index_count; corner += 3) {
        const uint16_t *at = (const uint16_t *)mesh->indices + corner;
        mu_vec3 a = mu_sub(mesh->positions[at[0]], mu_v3(0, height, 0));
        mu_vec3 b = mu_sub(mesh->positions[at[1]], mu_v3(0, height, 0));
        mu_vec3 c = mu_sub(mesh->positions[at[2]], mu_v3(0, height, 0));
        float shares[3] = {mu_dot(out, mu_cross(b, c)), mu_dot(out, mu_cross(c, a)),
                           mu_dot(out, mu_cross(a, b))};
        float total = shares[0] + shares[1] + shares[2];
        float radius = mu_dot(a, mu_cross(b, c)) / total;
        if (fminf(shares[0], fminf(shares[1], shares[2])) >= 0 && total > 0 && radius > best.radius) {
            float uv[2] = {0};
            for (size_t i = 0; i < 6; i++) {
                uv[i % 2] += shares[i / 2] / total * mesh->uvs[2 * (size_t)at[i / 2] + i % 2];
            }
            best = (ray_hit){radius, test_shade(mesh, at[0], uv, tints)};
        }
    }
    return best;
}

static const muster_mesh *mesh_at(test_shop *shop, uint32_t level, const float **tints) {
    assert_true(muster_set_level(shop->world, shop->character, (int32_t)level));
    const muster_instance *instance;
    const muster_mesh *mesh = test_shop_mesh(shop, true, &instance);
    const muster_frame *frame = muster_get_frame(shop->world);
    assert_int_equal(frame->batch_count, 1);
    assert_int_equal(mesh->index_size, 2);
    *tints = mesh->dyes || mesh->tints ? (const float *)frame->palettes + instance->tints : NULL;
    return mesh;
}

// The heights are in the middle of the bare legs, the robe's hem, the belt, the vest and the bare top.
static void assert_same_look(test_shop *shop) {
    static const float heights[] = {0.12F, 0.6F, 1.03F, 1.45F, 1.85F};
    const float *tints;
    ray_hit wanted[MU_COUNT(heights)];
    const muster_mesh *mesh = mesh_at(shop, 0, &tints);
    for (size_t i = 0; i < MU_COUNT(heights); i++) {
        wanted[i] = look_at(mesh, tints, heights[i], 0.1F);
    }
    uint32_t level_count = muster_asset_get_info(shop->asset)->level_count;
    for (uint32_t level = 1; level < level_count; level++) {
        float size = 1080 * muster_asset_level(shop->asset, level - 1)->screen_height;
        bool is_probed = shop->fitting.fitted.levels[level].is_far && size >= SMALLEST_PROBED;
        mesh = mesh_at(shop, level, &tints);
        for (size_t i = 0; is_probed && i < 5 * MU_COUNT(heights); i++) {
            ray_hit found = look_at(mesh, tints, heights[i / 5], 0.1F + 1.25F * (float)(i % 5));
            assert_true(found.radius > 0);
            assert_near(found.radius, wanted[i / 5].radius, 2 * HEIGHT / size);
            assert_vec3_near(found.colour, wanted[i / 5].colour, CLOSE);
        }
    }
    assert_in_range(mesh->index_count / 3, 1, 48);
}

static void every_look_keeps_its_shape_and_colours_in_one_draw(void **state) {
    static const char *const tops[] = {"none", "vest", "robe", "robe"};
    muster_job *job = *state;
    mu_vec3 white = {0.8F, 0.8F, 0.8F};
    mu_vec3 blue = {0.02F, 0.1F, 0.6F};
    test_save(job, test_cover(test_body(job, 21), (mu_bytes){0}), "body.glb");
    test_save(job, test_cover(test_sleeve(job, 0.11F, 0.9F, 1.7F), test_encode_halves(job, white, white)),
              "vest.glb");
    test_save(job,
              test_cover(test_sleeve(job, ROBE_RADIUS, 0.3F, 0.85F), test_encode_halves(job, white, white)),
              "robe.glb");
    test_save(job, test_cover(test_sleeve(job, 0.12F, 0.86F, 1.2F), (mu_bytes){0}), "belt.glb");
    assert_done(job, mu_file_write(job, "blue.png", test_encode_halves(job, blue, blue)));
    test_shop shop;
    test_shop_open(job, members, &shop);
    const muster_asset_info *info = muster_asset_get_info(shop.asset);
    assert_true(info->levels_by_picture);
    uint32_t first_far = 1;
    while (first_far < info->level_count && !shop.fitting.fitted.levels[first_far].is_far) {
        first_far++;
    }
    assert_true(1080 * muster_asset_level(shop.asset, first_far - 1)->screen_height > 2 * SMALLEST_PROBED);
    assert_near(1080 * muster_asset_level(shop.asset, info->level_count - 1)->screen_height, 2, 1e-3);
    assert_same_look(&shop);
    for (uint32_t i = 0; i < 4 * MU_COUNT(tops); i++) {
        assert_true(
            muster_set_look_option(shop.world, shop.character, "top", tops[i / 4]) &&
            muster_set_look_option(shop.world, shop.character, "cloth", i / 4 == 3 ? "blue" : "none") &&
            muster_set_look_bool(shop.world, shop.character, "belt", i % 2) &&
            muster_set_look_float(shop.world, shop.character, "wide", i % 4 < 2 ? 0 : 3) &&
            muster_set_look_colour(shop.world, shop.character, "tint", mu_v3(1, 0.1F * (float)(i % 4), 0)) &&
            muster_set_look_colour(shop.world, shop.character, "dye", mu_v3(0.02F, 0.3F, 0.5F)));
        assert_same_look(&shop);
    }
    test_shop_close(&shop);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST_WITH_JOB(every_look_keeps_its_shape_and_colours_in_one_draw)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
