#include "fuzz/support/fuzz.h"
#include "runtime/asset/format.h"
#include "stage.h"
#include "tools/support/file.h"

#include <string.h>

static uint8_t *copy_of_puppet(test_stage *stage, size_t *size) {
    const void *data = muster_baked_data(stage->puppet.baked, size);
    return MU_COPY(&stage->job->arena, uint8_t, data, *size);
}

static mu_file_section *section_of(uint8_t *file, uint32_t tag) {
    mu_file_section *section = (void *)(file + sizeof(mu_file_header));
    while (section->tag != tag) {
        section++;
    }
    return section;
}

static void assert_refused(const void *file, size_t size, muster_status status, const char *part) {
    muster_error error;
    assert_null(muster_asset_load(file, size, NULL, &error));
    assert_int_equal(error.status, status);
    assert_contains(error.message, part);
}

static void a_wrong_file_is_refused_with_its_cure(void **state) {
    size_t size;
    uint8_t *file = copy_of_puppet(*state, &size);
    assert_refused(NULL, 0, MUSTER_ERROR_DATA, "muster bake");
    assert_refused("glTF, or anything else at all", 29, MUSTER_ERROR_DATA, "not a .muster file");
    assert_refused(file, size - 1, MUSTER_ERROR_DATA, "cut short");
    mu_file_joint *joints = (void *)(file + section_of(file, MU_TAG_JOINTS)->offset);
    joints[3].rest.translation.x = NAN;
    assert_refused(file, size, MUSTER_ERROR_DATA, "joint 3");
    joints[1].parent = 1;
    assert_refused(file, size, MUSTER_ERROR_DATA, "joint 1");
    section_of(file, MU_TAG_JOINTS)->version = 9;
    assert_refused(file, size, MUSTER_ERROR_UNSUPPORTED, "JNTS has version 9");
    ((mu_file_header *)(void *)file)->version = 2;
    assert_refused(file, size, MUSTER_ERROR_UNSUPPORTED, "update Muster");
}

static void an_unknown_section_is_skipped_and_meshes_stay_in_place(void **state) {
    size_t size;
    uint8_t *file = copy_of_puppet(*state, &size);
    *section_of(file, MU_TAG_SOCKETS) = (mu_file_section){MU_TAG('N', 'E', 'X', 'T'), 7, 0, 5};
    muster_asset *asset = muster_asset_load(file, size, NULL, NULL);
    assert_non_null(asset);
    assert_int_equal(muster_asset_get_info(asset)->socket_count, 0);
    const muster_mesh *mesh = muster_asset_mesh(asset, 2, 0);
    assert_in_range((uintptr_t)mesh->positions, (uintptr_t)file, (uintptr_t)file + size);
    assert_int_equal(mesh->index_size, 2);
    assert_null(muster_asset_mesh(asset, 2, 1));
    assert_null(muster_asset_level(asset, 3));
    assert_int_equal(muster_asset_find(asset, MUSTER_NAME_CLIP, "leave"), PUPPET_LEAVE);
    assert_int_equal(muster_asset_find(asset, MUSTER_NAME_CLIP, "Leave"), MUSTER_NONE);
    muster_asset_destroy(asset);
}

// Under the sanitizers, this shows that whatever still loads is safe to play. Keys are only numbers,
// so a few of them stand for all.
static void damage_to_any_word_is_refused_or_harmless(void **state) {
    size_t size;
    uint8_t *file = copy_of_puppet(*state, &size);
    uint32_t *words = (void *)file;
    const mu_file_section rotations = *section_of(file, MU_TAG_ROTATION_KEYS);
    const mu_file_section floats = *section_of(file, MU_TAG_FLOAT_KEYS);
    const mu_file_section data = *section_of(file, MU_TAG_DATA);
    uint32_t refusals = 0;
    for (size_t i = 0; i < size / 4; i++) {
        bool is_bulk = 4 * i - rotations.offset < rotations.size || 4 * i - floats.offset < floats.size ||
                       4 * i - data.offset < data.size;
        const uint32_t original = words[i];
        const uint32_t damaged[] = {original + 1, UINT32_MAX, 0x7F000000};
        for (size_t j = 0; j < MU_COUNT(damaged) && (!is_bulk || i % 101 == 0); j++) {
            words[i] = damaged[j];
            muster_asset *asset = muster_asset_load(file, size, NULL, NULL);
            refusals += asset == NULL;
            muster_asset_destroy(asset);
            if (asset && damaged[j] != original) {
                LLVMFuzzerTestOneInput(file, size);
            }
        }
        words[i] = original;
    }
    assert_true(refusals > 500);
}

static bool load_puppet(muster_job *job, void *context) {
    size_t size;
    const void *data = muster_baked_data(((test_stage *)context)->puppet.baked, &size);
    muster_asset *asset = muster_asset_load(data, size, &job->options.allocator, &job->error);
    muster_asset_destroy(asset);
    return asset != NULL;
}

static void any_allocation_may_fail(void **state) {
    test_every_allocation_failing(load_puppet, *state);
}

// The file is test_puppet() as version 1 stored it. Never bake it again.
static void a_stored_file_of_version_1_still_plays(void **state) {
    test_stage *stage = *state;
    mu_bytes file;
    const char *path = test_source_path(stage->job, "tests/fuzz/corpus/muster/puppet_v1.muster");
    assert_done(stage->job, mu_file_read(stage->job, &stage->job->arena, path, &file));
    stage->guest.asset = muster_asset_load(file.data, file.size, NULL, &stage->job->error);
    assert_done(stage->job, stage->guest.asset);
    test_stage_rebuild(stage, NULL, NULL);
    muster_character character = muster_spawn(stage->world, stage->guest.kind, NULL);
    for (int32_t clip = 0; clip < PUPPET_SWELL; clip++) {
        test_play(stage, character, (uint32_t)clip, 0.7F, 0);
        test_step(stage, 0);
        mu_pose pose = test_source_pose(stage, &stage->puppet, clip, 0.7F);
        assert_at_most(test_drawn_error(stage, character, &pose), TEST_TOLERANCE);
    }
}

static void a_saved_file_has_the_models_materials_and_images(void **state) {
    test_stage *stage = *state;
    test_invite_guard(stage);
    mu_bytes file;
    assert_done(stage->job, muster_baked_save(stage->job, stage->guest.baked, "guard.muster"));
    assert_done(stage->job, mu_file_read(stage->job, &stage->job->arena, "guard.muster", &file));
    size_t size;
    const void *data = muster_baked_data(stage->guest.baked, &size);
    assert_int_equal(file.size, size);
    assert_memory_equal(file.data, data, size);

    const muster_asset *asset = stage->guest.asset;
    const muster_asset_info *info = muster_asset_get_info(asset);
    const mu_material *source = &stage->guest.source->materials.items[0];
    const muster_material *material = muster_asset_material(asset, 0);
    assert_ptr_equal(muster_asset_mesh(asset, 0, 0)->material, material);
    assert_string_equal(material->name, source->name);
    assert_memory_equal(material->base_colour, source->base_colour, sizeof source->base_colour);
    assert_near(material->roughness, source->roughness, 0);
    assert_ptr_equal(material->base_colour_texture.image, muster_asset_image(asset, 0));
    assert_true(info->image_count > 0 && muster_asset_image(asset, info->image_count - 1)->width > 0);
    assert_null(muster_asset_material(asset, info->material_count));
    assert_null(muster_asset_image(asset, info->image_count));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_ON_STAGE(a_saved_file_has_the_models_materials_and_images),
        TEST_ON_STAGE(a_wrong_file_is_refused_with_its_cure),
        TEST_ON_STAGE(an_unknown_section_is_skipped_and_meshes_stay_in_place),
        TEST_ON_STAGE(damage_to_any_word_is_refused_or_harmless),
        TEST_ON_STAGE(any_allocation_may_fail),
        TEST_ON_STAGE(a_stored_file_of_version_1_still_plays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
