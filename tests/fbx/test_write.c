// The writer, by reading back what it wrote. test_importers.py has other programs read it.
#include "support/shapes.h"
#include "support/skinning.h"
#include "support/testing.h"
#include "tools/io/common/named_levels.h"
#include "tools/io/fbx/fbx.h"
#include "tools/io/fbx/reader.h"
#include "tools/io/fbx/writer.h"
#include "tools/rig/find_bone.h"

static mu_model *read_bytes(muster_job *job, mu_bytes bytes) {
    mu_model *copy = mu_model_create(job, "copy.fbx");
    if (copy && (!mu_fbx_read(job, copy, bytes, false) || !mu_find_named_levels(job, copy))) {
        muster_model_destroy(copy);
        return NULL;
    }
    return copy;
}

static mu_model *round_trip(muster_job *job, const mu_model *model, bool lod_group) {
    mu_arena arena = mu_job_arena(job);
    mu_bytes bytes;
    bool written = mu_fbx_write(job, &arena, model, &(mu_fbx_options){lod_group}, &bytes);
    mu_model *copy = written ? read_bytes(job, bytes) : NULL;
    mu_arena_clear(&arena);
    return copy;
}

// The corners of a level's triangles, in order.
static mu_vec3 *posed_corners(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment) {
    mu_surface surface;
    mu_pose pose;
    assert_done(job, mu_surface_init(job, &job->arena, model, &model->levels[level], &surface));
    assert_true(mu_pose_init(&pose, &job->arena, model));
    mu_vec3 *positions = MU_NEW(&job->arena, mu_vec3, surface.vertex_count);
    mu_vec3 *corners = MU_NEW(&job->arena, mu_vec3, 3 * surface.triangle_count);
    mu_pose_sample(&pose, moment);
    test_skin_surface(&surface, &pose, MU_NEW(&job->arena, mu_matrix, surface.bone_count), positions, NULL);
    for (uint32_t i = 0; i < 3 * surface.triangle_count; i++) {
        corners[i] = positions[surface.indices[i]];
    }
    return corners;
}

static void check_round_trip(muster_job *job, const mu_model *model, bool lod_group) {
    static const mu_moment moments[] = {{MU_NONE, 0}, {0, 0.25F}, {0, 0.51F}, {0, 0.99F}, {0, 1}};
    mu_model *copy = round_trip(job, model, lod_group);
    assert_done(job, copy);
    assert_int_equal(copy->level_count, model->level_count);
    for (size_t node = 0; node < model->nodes.count; node++) {
        assert_string_equal(copy->nodes.items[node].name, model->nodes.items[node].name);
        assert_int_equal(copy->nodes.items[node].parent, model->nodes.items[node].parent);
        assert_near(
            fabsf(mu_quat_dot(copy->nodes.items[node].rest.rotation, model->nodes.items[node].rest.rotation)),
            1, 1e-6);
    }
    for (uint32_t level = 0; level < model->level_count; level++) {
        size_t triangles = mu_level_triangle_count(model, &model->levels[level]);
        assert_int_equal(mu_level_triangle_count(copy, &copy->levels[level]), triangles);
        for (size_t m = 0; m < MU_COUNT(moments); m++) {
            const mu_vec3 *expected = posed_corners(job, model, level, moments[m]);
            const mu_vec3 *found = posed_corners(job, copy, level, moments[m]);
            for (size_t i = 0; i < 3 * triangles; i++) {
                assert_vec3_near(found[i], expected[i], 1e-3);
            }
        }
    }
    muster_model_destroy(copy);
}

// The tube with an animated morph, a textured material, a rigid prop on its upper bone, and two levels.
static mu_model *dressed_tube(muster_job *job) {
    static const char *morph_names[] = {"swell"};
    static float morph_weights[] = {0.25F};
    static float times[] = {0, 1};
    static mu_texture_use use = {.slot = MU_SLOT_BASE_COLOUR};
    mu_model *model = test_tube(job, 5, 4);
    mu_arena *arena = &model->arena;
    mu_mesh *mesh = &model->meshes.items[0];
    mu_morph morph = {.positions = mesh->primitives->normals};
    *mesh = (mu_mesh){mesh->name, mesh->primitives, 1, 1, morph_names, morph_weights, NULL};
    mesh->primitives->morphs = MU_COPY(arena, mu_morph, &morph, 1);
    mesh->primitives->material = 0;
    mu_material material = mu_material_default();
    material.textures = &use;
    material.texture_count = 1;
    material.roughness = 0.25F;
    MU_LIST_PUSH(arena, &model->materials, material);
    MU_LIST_PUSH(arena, &model->textures, (mu_texture){.name = ""});
    MU_LIST_PUSH(arena, &model->images,
                 (mu_image){"../skin", "image/png", .encoded = {(const uint8_t *)"\x89PNG", 4}});

    mu_clip *clip = &model->clips.items[0];
    mu_channel channels[] = {
        clip->channels[0],
        {model->levels[0].parts.items[0].node, MU_MORPH_WEIGHTS, MU_LINEAR, 1, 2, times, times, NULL}};
    clip->channels = MU_COPY(arena, mu_channel, channels, 2);
    clip->channel_count = 2;
    mu_primitive prop = test_tube_primitive(arena, 2, 3, 0.02F);
    prop.influence_count = 0;
    size_t part = test_add_part(model, "prop", &prop, MU_NONE);
    mu_node *node = &model->nodes.items[model->levels[0].parts.items[part].node];
    node->parent = 1;
    node->rest.scale = mu_v3(1, 0.5F, 1);
    model->levels[model->level_count++] = model->levels[0];
    return model;
}

static void keeps_every_kind_of_key(void **state) {
    static float cubic[] = {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0.5F, 0, 0, 0, 0, 0, 0, 0, 0.6F, 0.8F, 0, 0, 0, 0};
    muster_job *job = *state;
    mu_model *model = test_tube(job, 5, 4);
    mu_channel *channel = model->clips.items[0].channels;
    check_round_trip(job, model, false);
    channel->interpolation = MU_STEP;
    check_round_trip(job, model, false);
    mu_model *copy = round_trip(job, model, false);
    assert_int_equal(copy->clips.items[0].channels[1].interpolation, MU_STEP);
    muster_model_destroy(copy);
    channel->interpolation = MU_CUBIC;
    channel->values = cubic;
    check_round_trip(job, model, false);
    muster_model_destroy(model);
}

static void keeps_inverse_binds_that_differ_from_rest(void **state) {
    muster_job *job = *state;
    mu_model *model = test_tube(job, 5, 4);
    mu_transform shrink = {{0.1F, 0, 0}, mu_quat_from_axis_angle(mu_v3(1, 0, 0), 1), {0.5F, 0.5F, 0.5F}};
    mu_matrix change = mu_matrix_from_transform(&shrink);
    mu_matrix *binds = model->skins.items[0].inverse_binds;
    binds[0] = mu_matrix_multiply(&binds[0], &change);
    model->nodes.items[0].rest.scale = mu_v3(2, 2, 2);
    model->nodes.items[model->levels[0].parts.items[0].node].rest = shrink;
    check_round_trip(job, model, false);
    muster_model_destroy(model);
}

static void keeps_levels_morphs_and_materials(void **state) {
    muster_job *job = *state;
    mu_model *model = dressed_tube(job);
    check_round_trip(job, model, false);
    check_round_trip(job, model, true);
    mu_model *copy = round_trip(job, model, false);
    mu_model *second_copy = round_trip(job, copy, false);
    assert_int_equal(second_copy->nodes.count, copy->nodes.count);
    assert_int_not_equal(mu_match_node(second_copy, "prop_LOD1"), MU_NONE);
    assert_string_equal(copy->meshes.items[0].morph_names[0], "swell");
    assert_near(copy->materials.items[0].roughness, 0.25, 1e-6);
    assert_string_equal(copy->images.items[0].name, "___skin_0");
    assert_memory_equal(copy->images.items[0].encoded.data, "\x89PNG", 4);
    muster_model_destroy(second_copy);
    muster_model_destroy(copy);
    muster_model_destroy(model);
}

static void gives_each_material_a_name_of_its_own(void **state) {
    muster_job *job = *state;
    mu_model *model = test_tube(job, 5, 4);
    model->path = "hero.glb";
    mu_primitive prop = test_tube_primitive(&model->arena, 2, 3, 0.02F);
    prop.influence_count = 0;
    mu_material material = mu_material_default();
    material.name = "steel";
    for (prop.material = 0; prop.material < 2; prop.material++) {
        MU_LIST_PUSH(&model->arena, &model->materials, material);
        test_add_part(model, "prop", &prop, MU_NONE);
    }
    mu_model *copy = round_trip(job, model, false);
    assert_done(job, copy);
    assert_int_equal(copy->materials.count, 3);
    assert_string_equal(copy->materials.items[0].name, "hero_2");
    assert_string_equal(copy->materials.items[1].name, "steel");
    assert_string_equal(copy->materials.items[2].name, "steel_1");
    muster_model_destroy(copy);
    muster_model_destroy(model);
}

static void finds_euler_angles_near_gimbal_lock(void **state) {
    static const double pitches[] = {-90, -89.9999, -89.9, 0, 37, 89.99, 90, 120};
    (void)state;
    for (uint32_t order = 0; order < 6; order++) {
        double found[3] = {0, 0, 0};
        mu_fbx_to_euler(mu_fbx_euler((double[]){20, -50, 70}, order), order, found);
        assert_at_most(fabs(found[0] - 20) + fabs(found[1] + 50) + fabs(found[2] - 70), 1e-3);
    }
    for (size_t i = 0; i < MU_COUNT(pitches); i++) {
        double degrees[3] = {-170, pitches[i], 0};
        for (int step = 0; step < 40; step++) {
            const double path[3] = {-170 + 20.0 * step, pitches[i], 15.0 * step};
            mu_quat rotation = mu_fbx_euler(path, 0);
            mu_fbx_to_euler(rotation, 0, degrees);
            mu_quat error = mu_quat_multiply(mu_quat_conjugate(rotation), mu_fbx_euler(degrees, 0));
            assert_at_most(mu_length(mu_v3(error.x, error.y, error.z)), 1e-5);
            if (fabs(fabs(pitches[i]) - 90) > 0.05) {
                assert_near(degrees[0], path[0], 0.1); // with no jump of a turn
            }
        }
    }
}

static void refuses_a_binary_file_cut_short(void **state) {
    muster_job *job = *state;
    mu_model *model = dressed_tube(job);
    mu_bytes bytes;
    assert_done(job, mu_fbx_write(job, &job->arena, model, NULL, &bytes));
    for (size_t size = 0; size + 200 < bytes.size; size += 97) {
        assert_null(read_bytes(job, (mu_bytes){MU_COPY(&job->arena, uint8_t, bytes.data, size), size}));
        assert_contains(job->error.message, "cut short");
    }
    muster_model_destroy(model);
}

static bool copy_and_destroy(muster_job *job, void *model) {
    mu_model *copy = round_trip(job, model, true);
    muster_model_destroy(copy);
    return copy != NULL;
}

static void survives_failed_allocations(void **state) {
    mu_model *model = dressed_tube(*state);
    test_every_allocation_failing(copy_and_destroy, model);
    muster_model_destroy(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(keeps_every_kind_of_key),
        TEST_WITH_JOB(keeps_inverse_binds_that_differ_from_rest),
        TEST_WITH_JOB(keeps_levels_morphs_and_materials),
        TEST_WITH_JOB(gives_each_material_a_name_of_its_own),
        cmocka_unit_test(finds_euler_angles_near_gimbal_lock),
        TEST_WITH_JOB(refuses_a_binary_file_cut_short),
        TEST_WITH_JOB(survives_failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
