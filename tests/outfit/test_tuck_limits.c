// Tucks that no bake writes are refused before they cost memory.
#include "outfit/shop.h"

#include "runtime/asset/asset.h"
#include "runtime/asset/wardrobe_format.h"

#include <string.h>

#define MORPHS 128

// Every morph moves every vertex of the body. The belt gives the file a section of tucks.
static void open_shop(muster_job *job, test_shop *shop) {
    mu_model *body = test_body(job, 21);
    mu_mesh *mesh = body->meshes.items;
    mu_morph wide = mesh->primitives->morphs[0];
    mesh->morph_count = MORPHS;
    mesh->morph_names = MU_NEW(&body->arena, const char *, MORPHS);
    mesh->morph_weights = MU_NEW(&body->arena, float, MORPHS);
    mesh->primitives->morphs = MU_NEW(&body->arena, mu_morph, MORPHS);
    for (int i = 0; i < MORPHS; i++) {
        mesh->morph_names[i] = mu_arena_format(&body->arena, "m%d", i);
        mesh->primitives->morphs[i] = wide;
    }
    test_save(job, body, "body.glb");
    test_save(job, test_sleeve(job, 0.097F, 1.25F, 1.35F), "belt.glb");
    test_shop_open(job,
                   "'body': 'body.glb', 'parts': {'belt': {'file': 'belt.glb'}}, 'parameters': {'girth': "
                   "{'type': 'float', 'morph': 'm0'}, 'belt': {'type': 'bool', 'parts': 'belt'}}",
                   shop);
}

// The bake, with these as the tucks of its one mesh, in a section at its end.
static mu_bytes with_tucks(muster_job *job, const test_shop *shop, const mu_tuck *tucks, uint32_t count) {
    size_t size;
    const void *data = muster_baked_data(shop->baked, &size);
    size_t start = (size / MU_SECTION_ALIGNMENT + 1) * MU_SECTION_ALIGNMENT;
    uint8_t *file = MU_NEW(&job->arena, uint8_t, start + count * sizeof *tucks);
    memcpy(file, data, size);
    memcpy(file + start, tucks, count * sizeof *tucks);
    mu_file_header *header = (void *)file;
    mu_file_section *sections = (void *)(header + 1);
    header->size = start + count * sizeof *tucks;
    for (mu_file_section *section = sections; section < sections + header->section_count; section++) {
        if (section->tag == MU_TAG_TUCKS) {
            section->offset = start;
            section->size = count * sizeof *tucks;
        } else if (section->tag == MU_TAG_SOURCE_MESHES) {
            mu_stored_source_mesh *mesh = (void *)(file + section->offset);
            mesh->tucks = (mu_stored_range){0, count};
        }
    }
    return (mu_bytes){file, (size_t)header->size};
}

static muster_status wear(mu_bytes file) {
    muster_asset *asset = muster_asset_load(file.data, file.size, NULL, NULL);
    assert_non_null(asset);
    muster_world *world = muster_world_create(NULL, NULL);
    muster_character character = muster_spawn(world, muster_prepare(world, asset, NULL, NULL), NULL);
    bool done = muster_set_outfit_mode(world, MUSTER_OUTFITS_INSTANCED) &&
                muster_set_look_float(world, character, "girth", 1) && muster_finish_outfits(world);
    muster_status status = done ? MUSTER_OK : muster_world_error(world)->status;
    muster_world_destroy(world);
    muster_asset_destroy(asset);
    return status;
}

static void tucks_keep_their_order_and_their_limits(void **state) {
    muster_job *job = *state;
    test_shop shop;
    open_shop(job, &shop);
    uint32_t conditions =
        (uint32_t)(mu_asset_section(shop.asset, MU_TAG_CONDITIONS).size / sizeof(mu_wear_condition));
    uint32_t on_one = 1024 + conditions;
    size_t size = with_tucks(job, &shop, &(mu_tuck){0}, 0).size;
    uint32_t in_all = (uint32_t)((1048576 + size) / (MORPHS - sizeof(mu_tuck)));
    mu_tuck *tucks = MU_NEW(&job->arena, mu_tuck, in_all + 1);
    assert_int_equal(wear(with_tucks(job, &shop, tucks, on_one)), MUSTER_OK);
    assert_int_equal(wear(with_tucks(job, &shop, tucks, on_one + 1)), MUSTER_ERROR_DATA);

    for (uint32_t i = 0; i <= in_all; i++) {
        tucks[i].vertex = i / on_one;
    }
    assert_int_equal(wear(with_tucks(job, &shop, tucks, in_all)), MUSTER_OK);
    assert_int_equal(wear(with_tucks(job, &shop, tucks, in_all + 1)), MUSTER_ERROR_LIMIT);

    tucks[0].vertex = 1;
    assert_int_equal(wear(with_tucks(job, &shop, tucks, 2)), MUSTER_ERROR_DATA);
    test_shop_close(&shop);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST_WITH_JOB(tucks_keep_their_order_and_their_limits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
