// Reading and writing through the library: levels, materials across characters, locales and memory.
#include "support/shapes.h"
#include "support/testing.h"

#include "tools/image/codec.h"
#include "tools/io/load_save.h"
#include "tools/model/copy_material.h"

#include <errno.h>
#include <jansson.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

static const char everything[] = "tests/fuzz/corpus/gltf/everything.gltf";
static const char statements[] = "tests/fuzz/corpus/obj/statements.obj";

static mu_model *load(muster_job *job, const char *relative) {
    mu_model *model = muster_model_load(job, test_source_path(job, relative), NULL);
    assert_done(job, model);
    return model;
}

static mu_model *round_trip(muster_job *job, const mu_model *model, const char *path) {
    assert_done(job, muster_model_save(job, model, path));
    mu_model *copy = muster_model_load(job, path, NULL);
    assert_done(job, copy);
    return copy;
}

static void add_to_level(mu_model *model, uint32_t level, mu_part part, float screen_height) {
    assert_true(MU_LIST_PUSH(&model->arena, &model->levels[level].parts, part));
    model->levels[level].screen_height = screen_height;
    model->level_count = level + 1;
}

// LOD0 has the morphing body and the wire, LOD1 both again, and LOD2 only a body with no morphs.
static mu_model *with_levels(muster_job *job) {
    mu_model *model = load(job, everything);
    mu_part body = model->levels[0].parts.items[0];
    mu_mesh coarse = model->meshes.items[body.mesh];
    model->levels[0].screen_height = 0.4F;
    for (uint32_t level = 1; level < 3; level++) {
        body.mesh = (int32_t)model->meshes.count;
        coarse.name = level == 1 ? "coarse" : "coarsest";
        coarse.morph_count = level == 1;
        assert_true(MU_LIST_PUSH(&model->arena, &model->meshes, coarse));
        add_to_level(model, level, body, 0.2F / (float)level);
        if (level == 1) {
            add_to_level(model, level, model->levels[0].parts.items[1], 0.2F);
        }
    }
    return model;
}

static void assert_same_level(const mu_model *a, const mu_model *b, uint32_t level) {
    assert_near(a->levels[level].screen_height, b->levels[level].screen_height, 0);
    assert_int_equal(a->levels[level].parts.count, b->levels[level].parts.count);
    for (size_t i = 0; i < a->levels[level].parts.count; i++) {
        mu_part ours = a->levels[level].parts.items[i];
        mu_part theirs = b->levels[level].parts.items[i];
        assert_int_equal(ours.node, theirs.node);
        assert_int_equal(ours.skin, theirs.skin);
        assert_string_equal(a->meshes.items[ours.mesh].name, b->meshes.items[theirs.mesh].name);
    }
}

static void levels_read_back_as_the_same_character(void **state) {
    mu_model *model = with_levels(*state);
    mu_model *copy = round_trip(*state, model, "levels.gltf");
    assert_int_equal(copy->level_count, 3);
    assert_int_equal(copy->nodes.count, model->nodes.count);
    assert_int_equal(copy->clips.items[0].channel_count, model->clips.items[0].channel_count);
    for (uint32_t level = 0; level < 3; level++) {
        assert_same_level(model, copy, level);
    }

    const char *names[4];
    int morphed[2] = {0};
    json_t *json = json_load_file("levels.gltf", 0, NULL);
    json_t *nodes = json_object_get(json, "nodes");
    for (size_t i = 0; i < MU_COUNT(names); i++) {
        names[i] = json_string_value(json_object_get(json_array_get(nodes, model->nodes.count + i), "name"));
    }
    assert_string_equal(names[0], "Body_LOD0");
    assert_string_equal(names[2], "Body_LOD2");
    assert_string_equal(names[3], "Wire_LOD0");
    assert_int_equal(json_unpack(json, "{s[{s[{} {s{si}} {s{si}} {} {}!]}]}", "animations", "channels",
                                 "target", "node", &morphed[1], "target", "node", &morphed[0]),
                     0);
    assert_int_equal(morphed[0], model->nodes.count);
    assert_int_equal(morphed[1], model->nodes.count + 1);
    json_decref(json);
    muster_model_destroy(copy);
    muster_model_destroy(model);
}

static void a_clip_with_nothing_to_move_keeps_its_place_and_length(void **state) {
    mu_model *model = load(*state, everything);
    model->meshes.items[0].morph_count = 0;
    mu_clip *clip = &model->clips.items[0];
    *clip =
        (mu_clip){.name = "Swell", .start = 1, .end = 2, .channels = &clip->channels[1], .channel_count = 1};
    mu_model *copy = round_trip(*state, model, "still.glb");
    assert_int_equal(copy->clips.count, 1);
    assert_near(copy->clips.items[0].end - copy->clips.items[0].start, 1, 0);
    muster_model_destroy(copy);
    muster_model_destroy(model);
}

static void a_nan_is_never_written(void **state) {
    muster_job *job = *state;
    mu_model *tube = test_tube(job, 3, 4);
    tube->meshes.items[0].primitives[0].positions[1].y = NAN;
    assert_false(muster_model_save(job, tube, "nan.glb"));
    assert_contains(job->error.message, "NaN");
    muster_model_destroy(tube);
}

static uint8_t red_of(muster_job *job, const mu_model *model, const mu_material *material, const char *slot) {
    const mu_texture_use *use = mu_material_find_texture(material, slot);
    assert_non_null(use);
    mu_pixels pixels;
    mu_bytes encoded = model->images.items[model->textures.items[use->texture].image].encoded;
    assert_done(job, mu_image_decode(job, &job->arena, encoded, &pixels) && pixels.rgba);
    return pixels.rgba[0];
}

static void a_material_moves_with_its_textures(void **state) {
    muster_job *job = *state;
    mu_model *source = load(job, everything);
    mu_model *sword = load(job, "assets/sword.glb");
    size_t images = sword->images.count;
    mu_material_copier copier = {.from = source, .to = sword};
    int32_t index = 0;
    int32_t again = 0;
    assert_done(job, mu_copy_material(job, &copier, 0, &index) && mu_copy_material(job, &copier, 0, &again));
    assert_int_equal(index, again);
    assert_int_equal(sword->images.count, images + 2);
    muster_model_destroy(source);

    mu_model *copy = round_trip(job, sword, "moved.glb");
    const mu_material *material = &copy->materials.items[index];
    assert_int_equal(red_of(job, copy, material, MU_SLOT_BASE_COLOUR), 255);
    assert_int_equal(red_of(job, copy, material, "extensions/KHR_materials_clearcoat/clearcoatTexture"), 0);
    assert_int_equal(red_of(job, copy, material, "extensions/ACME_glow/haloTexture"), 255);
    const mu_texture_use *colour = mu_material_find_texture(material, MU_SLOT_BASE_COLOUR);
    assert_near(colour->uv_transform[0][1], sin(0.125), 1e-6);
    assert_true(copy->textures.items[colour->texture].nearest);
    muster_model_destroy(copy);
    muster_model_destroy(sword);
}

static void a_decimal_comma_changes_nothing(void **state) {
    muster_job *job = *state;
    if (!setlocale(LC_NUMERIC, "comma") || localeconv()->decimal_point[0] != ',') {
        test_skip();
    }
    mu_model *source = load(job, everything);
    mu_model *copy = round_trip(job, source, "comma.gltf");
    mu_model *shirt = load(job, statements);
    setlocale(LC_NUMERIC, "C");
    assert_near(copy->materials.items[0].alpha_cutoff, 0.25, 0);
    assert_contains(copy->materials.items[0].passthrough, "0.75");
    assert_vec3_near(shirt->meshes.items[0].primitives[0].positions[3], mu_v3(0.5F, 0.2F, 0), 0);
    muster_model_destroy(source);
    muster_model_destroy(copy);
    muster_model_destroy(shirt);
}

// `context` is the model's path, then NULL or that of a file of clips.
static bool load_and_save(muster_job *job, void *context) {
    const char *const *paths = context;
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.clip_files = paths + 1;
    options.clip_file_count = paths[1] != NULL;
    mu_model *model = muster_model_load(job, paths[0], &options);
    mu_outputs outputs = mu_outputs_make(job);
    bool ok = model && mu_model_encode(job, model, "a.glb", &outputs) &&
              mu_model_encode(job, model, "a.gltf", &outputs);
    mu_arena_clear(&outputs.arena);
    muster_model_destroy(model);
    return ok;
}

static void any_allocation_may_fail(void **state) {
    muster_job *job = *state;
    mu_model *model = with_levels(job);
    assert_done(job, muster_model_save(job, model, "memory.gltf"));
    muster_model_destroy(model);
    test_every_allocation_failing(load_and_save,
                                  (const char *[]){"memory.gltf", test_source_path(job, everything)});
    test_every_allocation_failing(load_and_save, (const char *[]){test_source_path(job, statements), NULL});
    test_every_allocation_failing(
        load_and_save, (const char *[]){test_source_path(job, "tests/fuzz/corpus/gltf/meshopt.gltf"), NULL});
}

static test_heap json_heap;

static void *allocate_json(size_t size) {
    void *memory = test_heap_allocator(&json_heap).allocate(&json_heap, size);
    errno = memory ? errno : ENOMEM; // as malloc does
    return memory;
}

static void release_json(void *memory) {
    test_heap_allocator(&json_heap).release(&json_heap, memory);
}

// jansson's own memory does not come from the job's allocator. It makes thousands of small
// allocations, so this tries a share of them.
static void any_json_allocation_may_fail(void **state) {
    muster_job *job = *state;
    const char *paths[] = {test_source_path(job, everything), NULL};
    json_set_alloc_funcs(allocate_json, release_json);
    for (uint32_t fail_at = 1; mu_atomic_load(&json_heap.made) + 1 >= fail_at; fail_at += 7) {
        json_heap = (test_heap){.fail_at = fail_at};
        assert_done(job, load_and_save(job, paths) || job->error.status == MUSTER_ERROR_MEMORY);
        assert_int_equal(mu_atomic_load(&json_heap.live), 0);
    }
    json_set_alloc_funcs(malloc, free);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(levels_read_back_as_the_same_character),
        TEST_WITH_JOB(a_clip_with_nothing_to_move_keeps_its_place_and_length),
        TEST_WITH_JOB(a_nan_is_never_written),
        TEST_WITH_JOB(a_material_moves_with_its_textures),
        TEST_WITH_JOB(a_decimal_comma_changes_nothing),
        TEST_WITH_JOB(any_allocation_may_fail),
        TEST_WITH_JOB(any_json_allocation_may_fail),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
