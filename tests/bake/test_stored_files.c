// Files of version 1 keep their meaning. Never change them, and never bake them again.
#include "fixture.h"

#include "runtime/asset/asset.h"
#include "tools/support/file.h"

static void assert_stored_state(const muster_asset *asset, const char *name, const char *clip, float speed,
                                bool loops, uint32_t transition_count) {
    const mu_controller *controller = &asset->controller;
    const mu_state *stored = &controller->states[muster_asset_find(asset, MUSTER_NAME_STATE, name)];
    assert_string_equal(muster_asset_clip(asset, controller->points[stored->first_point].clip)->name, clip);
    assert_near(stored->speed, speed, 0);
    assert_int_equal(stored->loops, loops);
    assert_int_equal(stored->transition_count, transition_count);
}

static const mu_transition *exit_of(const muster_asset *asset, const char *state, uint32_t index) {
    const mu_state *stored = &asset->controller.states[muster_asset_find(asset, MUSTER_NAME_STATE, state)];
    return &asset->controller.transitions[stored->first_transition + index];
}

static void assert_controller(const muster_asset *asset) {
    const mu_controller *controller = &asset->controller;
    uint32_t speed = muster_asset_find(asset, MUSTER_NAME_PARAMETER, "speed");
    assert_near(controller->parameters[speed].initial, 1, 0);
    assert_near(controller->parameters[muster_asset_find(asset, MUSTER_NAME_PARAMETER, "armed")].initial, 1,
                0);
    assert_int_equal(controller->layers[0].start, muster_asset_find(asset, MUSTER_NAME_STATE, "move"));
    assert_int_equal(controller->layers[1].start, muster_asset_find(asset, MUSTER_NAME_STATE, "free"));
    assert_near(controller->layers[1].weight, 0.5, 0);
    assert_int_equal(controller->layers[1].weight_parameter, speed);
    assert_memory_equal(controller->mask, ((float[]){0, 1}), 2 * sizeof(float));
    assert_stored_state(asset, "move", "Pose", 1, true, 2);
    assert_stored_state(asset, "lunge", "Attack", 2, false, 2);
    assert_stored_state(asset, "rest", "Pose", 1, false, 1);
    assert_stored_state(asset, "swing", "Attack", 1, false, 2);
    assert_near(exit_of(asset, "move", 0)->fade, 0, 0);
    assert_near(controller->conditions[exit_of(asset, "move", 0)->first_condition + 1].value, 1.5, 0);
    assert_near(exit_of(asset, "move", 1)->fade, 0.3, 1e-6);
    assert_near(exit_of(asset, "lunge", 1)->fade, 0.1, 1e-6);
    assert_true(exit_of(asset, "rest", 0)->at_end);
    const mu_timeline *clips = controller->clips;
    assert_near(controller->markers[clips[0].first_marker].phase, 0.5, 0);
    assert_near(controller->root_keys[clips[0].first_root_key + clips[0].root_key_count - 1].z, 2, 1e-5);
    assert_near(controller->root_keys[clips[1].first_root_key + 1].z, 1, 0);
}

// The tube, with the names that the stored controller uses. "Walk" takes the root 2 m along Z.
static const muster_asset *bake_version_1(bake_fixture *fixture) {
    mu_model *tube = fixture->model;
    tube->nodes.items[0].name = "root";
    tube->nodes.items[1].name = "spine";
    tube->clips.items[0].name = "Walk";
    fixture_add_channel(fixture, (mu_channel){0, MU_TRANSLATION, MU_LINEAR, 3, 2, (float[]){0, 1},
                                              (float[]){0, 0, 0, 0, 0, 2}, NULL});
    test_add_turn(tube, "Attack", 1, mu_v3(1, 0, 0), 1);
    test_add_turn(tube, "Pose", 1, mu_v3(0, 1, 0), 1);
    fixture->options.controller_path =
        test_source_path(fixture->job, "tests/fuzz/corpus/controller/version_1.json");
    return fixture_bake(fixture);
}

// It uses every key.
static void a_controller_of_version_1(void **state) {
    assert_controller(bake_version_1(*state));
}

static void assert_material(const muster_material *material) {
    const uint8_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    const muster_texture *texture = &material->base_colour_texture;
    assert_string_equal(material->name, "cloth");
    assert_near(material->base_colour[1], 0.5, 0);
    assert_near(material->roughness, 0.25, 0);
    assert_true(material->alpha_mode == MUSTER_ALPHA_MASK && material->double_sided);
    assert_true(texture->nearest && texture->wrap[0] == MUSTER_WRAP_CLAMP &&
                texture->wrap[1] == MUSTER_WRAP_MIRROR);
    assert_int_equal(texture->image->width, 2);
    assert_memory_equal(texture->image->pixels, pixels, sizeof pixels);
    assert_null(material->normal_texture.image);
}

static void assert_mesh(const muster_mesh *mesh, const mu_primitive *tube) {
    assert_int_equal(mesh->index_count, tube->index_count);
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        size_t vertex = ((const uint16_t *)mesh->indices)[i];
        size_t source = tube->indices[i];
        assert_int_equal(mesh->source_vertices[vertex], source);
        assert_vec3_near(mesh->positions[vertex], tube->positions[source], 1e-6);
        assert_near(mesh->uvs[2 * vertex], tube->attributes[0].values[2 * source], 1e-6);
        assert_near(mesh->weights[2 * vertex], tube->weights[2 * source], 1e-6);
    }
}

// It is bake_version_1() with a material, a socket and an animation LOD. tests/runtime plays another.
static void an_asset_of_version_1(void **state) {
    bake_fixture *fixture = *state;
    const char *path = test_source_path(fixture->job, "tests/fuzz/corpus/muster/controlled_v1.muster");
    mu_bytes file;
    assert_done(fixture->job, mu_file_read(fixture->job, &fixture->job->arena, path, &file));
    const muster_asset *asset = fixture->asset =
        muster_asset_load(file.data, file.size, NULL, &fixture->job->error);
    assert_done(fixture->job, asset);
    assert_controller(asset);
    assert_mesh(muster_asset_mesh(asset, 0, 0), fixture->model->meshes.items[0].primitives);
    assert_material(muster_asset_mesh(asset, 0, 0)->material);
    const muster_socket *socket = muster_asset_socket(asset, 0);
    assert_string_equal(socket->key, "grip");
    assert_string_equal(muster_asset_joint(asset, socket->joint)->name, "spine");
    assert_vec3_near(mu_matrix_column(&socket->local, 3), mu_v3(0, 0.5F, 0), 0);
    assert_near(muster_asset_get_info(asset)->reference_size, 2, 0);
    assert_near(muster_asset_level(asset, 0)->screen_height, 0.01, 1e-6);
    assert_near(asset->animation_lod.distances[0], 8, 0);
    assert_int_equal(asset->animation_lod.intervals[1], 4);
    assert_int_equal(asset->animation_lod.unseen_interval, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(a_controller_of_version_1),
        TEST_WITH_FIXTURE(an_asset_of_version_1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
