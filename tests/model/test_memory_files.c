// Loading, building and encoding with no file system. No path here exists on the disk.
#include "muster/lod.h"
#include "muster/wardrobe.h"
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/image/codec.h"
#include "tools/support/file.h"
#include "tools/support/names.h"
#include "tools/support/path.h"

#include <string.h>

typedef struct archive {
    muster_job *job; // reads from the archive
    MU_LIST(mu_output) files;
    size_t requests;
} archive;

static bool store_file(void *user, const char *path, const void *data, size_t size) {
    archive *pak = user;
    mu_arena *arena = &pak->job->arena;
    mu_output file = {.path = mu_arena_string(arena, path),
                      .bytes = {MU_COPY(arena, uint8_t, data, size), size}};
    return MU_LIST_PUSH(arena, &pak->files, file);
}

static void store_text(archive *pak, const char *path, const char *text) {
    assert_true(store_file(pak, path, text, strlen(text)));
}

static bool read_file(void *user, const char *path, const void **data, size_t *size) {
    archive *pak = user;
    size_t index = mu_names_find(MU_NAMES("file", pak->files.items, pak->files.count), path);
    pak->requests++;
    if (index == pak->files.count) {
        return false;
    }
    *data = pak->files.items[index].bytes.data;
    *size = pak->files.items[index].bytes.size;
    return true;
}

// Stores a textured tube.
static void store_tube(archive *pak, const char *path) {
    mu_model *tube = test_tube(pak->job, 12, 12);
    mu_pixels pixels = {.width = 1, .height = 1, .rgba = (uint8_t[]){200, 0, 0, 255}};
    mu_image image = {.name = "red", .mime_type = "image/png"};
    assert_done(pak->job, mu_image_encode_png(pak->job, &tube->arena, &pixels, &image.encoded));
    mu_material material = mu_material_default();
    mu_texture_use uses[] = {{.slot = MU_SLOT_NORMAL}, {.slot = MU_SLOT_OCCLUSION}};
    material.textures = uses;
    material.texture_count = MU_COUNT(uses);
    material.normal_scale = 0.5F;
    material.occlusion_strength = 0.25F;
    assert_true(MU_LIST_PUSH(&tube->arena, &tube->images, image) &&
                MU_LIST_PUSH(&tube->arena, &tube->textures, (mu_texture){.name = ""}) &&
                MU_LIST_PUSH(&tube->arena, &tube->materials, material));
    tube->meshes.items[0].primitives[0].material = 0;
    assert_done(pak->job, muster_model_encode(pak->job, tube, path, store_file, pak));
    muster_model_destroy(tube);
}

static int open_archive(void **state) {
    archive *pak = *state = test_calloc(1, sizeof *pak);
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.thread_count = 1;
    options.read_file = read_file;
    options.user = pak;
    pak->job = muster_job_create(&options, &(muster_error){0});
    return pak->job ? 0 : -1;
}

static int close_archive(void **state) {
    archive *pak = *state;
    muster_job_destroy(pak->job);
    test_free(pak);
    return 0;
}

static void a_chain_is_built_from_linked_files_and_read_back_from_bytes(void **state) {
    archive *pak = *state;
    muster_job *job = pak->job;
    store_tube(pak, "tube.gltf");
    store_tube(pak, "clips/more.fbx");
    assert_string_equal(pak->files.items[2].path, "tube.gltf"); // after its image and its buffer
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.clip_files = (const char *[]){"clips/more.fbx", "./clips/../clips/more.fbx"};
    options.clip_file_count = 2;
    muster_model *model = muster_model_load(job, "tube.gltf", &options);
    assert_done(job, model);
    assert_int_equal(model->clips.count, 2);
    assert_int_equal(model->images.items[0].encoded.size, pak->files.items[0].bytes.size);

    muster_chain *chain = muster_chain_build(job, model, NULL);
    assert_done(job, chain && muster_model_encode(job, muster_chain_model(chain), "a.glb", store_file, pak));
    mu_bytes glb = pak->files.items[pak->files.count - 1].bytes;
    pak->requests = 0;
    muster_model *levels = muster_model_load_memory(job, "b.glb", glb.data, glb.size, NULL);
    assert_done(job, levels);
    assert_int_equal(pak->requests, 0);
    assert_int_equal(levels->level_count, 4);
    assert_near(levels->materials.items[0].normal_scale, 0.5, 0);
    assert_near(levels->materials.items[0].occlusion_strength, 0.25, 0);
    muster_model_destroy(levels);
    muster_chain_destroy(chain);
    muster_model_destroy(model);
}

static void a_wardrobe_is_baked_with_its_parts_and_its_controller(void **state) {
    archive *pak = *state;
    store_tube(pak, "pak/body.glb");
    store_tube(pak, "pak/parts/sleeve.gltf");
    store_text(pak, "pak/wardrobe.json",
               "{\"version\": 1, \"body\": \"body.glb\", \"controller\": \"controller.json\","
               " \"parts\": {\"sleeve\": {\"file\": \"parts/sleeve.gltf\"}}, \"parameters\":"
               " {\"sleeve\": {\"type\": \"bool\", \"parts\": \"sleeve\", \"default\": true}}}");
    assert_null(muster_bake_wardrobe(pak->job, "pak/wardrobe.json", NULL, NULL));
    assert_contains(muster_job_error(pak->job)->message, "controller.json: the job's read_file callback");

    store_text(pak, "pak/controller.json",
               "{\"version\": 1, \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\"}}}]}");
    muster_baked *baked = muster_bake_wardrobe(pak->job, "pak/wardrobe.json", NULL, NULL);
    assert_done(pak->job, baked);
    muster_baked_destroy(baked);
}

static void a_link_out_of_the_folder_is_not_asked_for(void **state) {
    archive *pak = *state;
    const char obj[] = "mtllib ../shared.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    store_text(pak, "shared.mtl", "newmtl red\nKe 1 0 0\n");
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    for (int allowed = 0; allowed < 2; allowed++) {
        options.allow_outside_files = allowed;
        muster_model *model = muster_model_load_memory(pak->job, "props/a.obj", obj, strlen(obj), &options);
        assert_done(pak->job, model);
        assert_int_equal(pak->requests, allowed);
        assert_near(model->materials.items[0].emissive[0], allowed, 1e-6);
        muster_model_destroy(model);
    }
    assert_int_equal(pak->job->warnings.count, 1);
    assert_contains(pak->job->warnings.items[0], "outside the model's folder");
}

static void the_disk_is_not_a_fallback(void **state) {
    archive *pak = *state;
    assert_null(muster_model_load(pak->job, test_source_path(pak->job, "assets/guard.glb"), NULL));
    assert_int_equal(muster_job_error(pak->job)->status, MUSTER_ERROR_FILE);
    assert_null(muster_model_load_memory(pak->job, "a.glb", NULL, 8, NULL));
    assert_int_equal(muster_job_error(pak->job)->status, MUSTER_ERROR_ARGUMENT);
    assert_null(muster_model_load_memory(pak->job, "a.glb", NULL, 0, NULL));
    assert_contains(muster_job_error(pak->job)->message, "a.glb: is empty");
}

static void paths_are_normalised_and_held_to_their_folder(void **state) {
    archive *pak = *state;
    mu_arena *arena = &pak->job->arena;
    const char *const normal[][2] = {{"./a/../b", "b"},  {"a/..", "."},           {"", "."},
                                     {"/a//b/", "/a/b"}, {"../../a", "../../a"},  {"a/../../b", "../b"},
                                     {"/", "/"},         {"a/..b/.c", "a/..b/.c"}};
    for (size_t i = 0; i < MU_COUNT(normal); i++) {
        assert_string_equal(mu_path_normalise(arena, normal[i][0]), normal[i][1]);
    }
    const char *const inside[][2] = {{"./a", "."}, {"a/b/../c", "a"}, {"../a/b", "../a"}, {"/a", "/"}};
    const char *const outside[][2] = {{"../a", "."}, {"ab/c", "a"}, {"../../a", ".."}, {"/a", "."}};
    for (size_t i = 0; i < MU_COUNT(inside); i++) {
        assert_false(mu_file_lies_outside(pak->job, arena, inside[i][0], inside[i][1]));
        assert_true(mu_file_lies_outside(pak->job, arena, outside[i][0], outside[i][1]));
    }
}

#define TEST_WITH_ARCHIVE(test) cmocka_unit_test_setup_teardown(test, open_archive, close_archive)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_ARCHIVE(a_chain_is_built_from_linked_files_and_read_back_from_bytes),
        TEST_WITH_ARCHIVE(a_wardrobe_is_baked_with_its_parts_and_its_controller),
        TEST_WITH_ARCHIVE(a_link_out_of_the_folder_is_not_asked_for),
        TEST_WITH_ARCHIVE(the_disk_is_not_a_fallback),
        TEST_WITH_ARCHIVE(paths_are_normalised_and_held_to_their_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
