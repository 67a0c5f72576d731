// Which rig animates, what hangs from it, sockets, and rigid equipment.
#include "fixture.h"

#include "runtime/asset/asset.h"
#include "tools/rig/find_bone.h"

enum {
    LOWER,
    UPPER,
    TUBE,
    TUBE_VERTICES = 99
};
#define BENT ((mu_moment){0, 1})

// A copy of the tube's rig and mesh, 5 m along X under the node "Twin". The clip bends it too.
static void add_twin(bake_fixture *fixture) {
    mu_model *model = fixture->model;
    int32_t top = test_add_node(model, "Twin", MU_NONE, mu_v3(5, 0, 0));
    int32_t joints[2] = {test_add_node(model, "lower", top, mu_v3(0, 0, 0))};
    joints[1] = test_add_node(model, "upper", joints[0], mu_v3(0, 1, 0));
    mu_skin skin = model->skins.items[0];
    skin.joints = MU_COPY(&model->arena, int32_t, joints, 2);
    assert_true(MU_LIST_PUSH(&model->arena, &model->skins, skin));
    test_add_part(model, "twin tube", model->meshes.items[0].primitives, 1);
    mu_channel bend = model->clips.items[0].channels[0];
    bend.node = joints[1];
    fixture_add_channel(fixture, bend);
}

static int32_t add_prop(bake_fixture *fixture, int32_t parent, mu_transform local) {
    mu_primitive prop = test_tube_primitive(&fixture->model->arena, 3, 4, 0.05F);
    size_t part = test_add_part(fixture->model, "prop", &prop, MU_NONE);
    int32_t node = fixture->model->levels[0].parts.items[part].node;
    fixture->model->nodes.items[node].parent = parent;
    fixture->model->nodes.items[node].rest = local;
    return node;
}

static mu_transform tilted(void) {
    return (mu_transform){{0.2F, 0.3F, 0}, mu_quat_from_axis_angle(mu_v3(1, 0, 0), 0.7F), {0.5F, 0.25F, 2}};
}

static void assert_moving_tube(bake_fixture *fixture, size_t moving) {
    fixture_bake(fixture);
    const mu_vec3 *rest = fixture_positions(fixture, 0, MU_REST);
    const mu_vec3 *bent = fixture_positions(fixture, 0, BENT);
    for (size_t tube = 0; tube < 2; tube++) {
        size_t tip = (tube + 1) * TUBE_VERTICES - 1;
        assert_vec3_near(rest[tip], mu_v3(5.0F * (float)tube, 2, 0.1F), 1e-5);
        assert_near(mu_distance(rest[tip], bent[tip]), tube == moving ? sqrt(2) : 0, 1e-3);
    }
    assert_int_equal(muster_asset_get_info(fixture->asset)->joint_count, 2 + moving);
}

static void the_first_rig_animates_and_others_stand_still(void **state) {
    bake_fixture *fixture = *state;
    add_twin(fixture);
    assert_moving_tube(fixture, 0);
    assert_int_equal(fixture_warnings(fixture, "'twin tube' belongs to another rig"), 1);
    assert_int_equal(fixture_warnings(fixture, "bake it separately"), 1);
}

static void a_path_chooses_the_rig(void **state) {
    bake_fixture *fixture = *state;
    add_twin(fixture);
    const char *const twin_paths[] = {"Twin", "/Twin", "Twin/lower", "/Twin/lower/upper"};
    for (size_t i = 0; i < MU_COUNT(twin_paths); i++) {
        fixture->options.skeleton = twin_paths[i];
        assert_moving_tube(fixture, 1);
    }
    fixture->options.skeleton = "lower/upper";
    assert_moving_tube(fixture, 0);
    const char *const wrong_paths[] = {"win", "xTwin", "/upper", "Twin/upper", "tube", "", "/"};
    for (size_t i = 0; i < MU_COUNT(wrong_paths); i++) {
        fixture->options.skeleton = wrong_paths[i];
        fixture_assert_refused(fixture, "there is no rig at");
    }
    fixture->options.skeleton = "twim";
    fixture_assert_refused(fixture, "did you mean 'Twin'?");
    fixture->model->nodes.items[mu_match_node(fixture->model, "Twin")].name = "1";
    fixture->options.skeleton = "11";
    fixture_assert_refused(fixture, "there is no rig at");
}

static void a_rigid_mesh_shares_its_bone_s_matrix(void **state) {
    bake_fixture *fixture = *state;
    add_prop(fixture, test_add_node(fixture->model, "holder", UPPER, mu_v3(0, 0.5F, 0)), tilted());
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(muster_asset_get_info(asset)->joint_count, 2);
    assert_int_equal(muster_asset_level(asset, 0)->entry_count, 2);
    assert_int_equal(muster_asset_mesh(asset, 0, 1)->influence_count, 1);
    assert_at_most(fixture_worst_error(fixture, 20), 0.001);
}

static void a_rigid_mesh_with_tracks_of_its_own_gets_a_joint(void **state) {
    bake_fixture *fixture = *state;
    test_add_turn(fixture->model, "twirl", add_prop(fixture, UPPER, tilted()), mu_v3(0, 0, 1), 2);
    assert_int_equal(muster_asset_get_info(fixture_bake(fixture))->joint_count, 3);
    assert_at_most(fixture_worst_error(fixture, 50), 0.001);
}

static void sockets_come_from_markers_and_options(void **state) {
    bake_fixture *fixture = *state;
    int32_t holder = test_add_node(fixture->model, "holder", UPPER, mu_v3(0, 0.5F, 0));
    test_add_node(fixture->model, "attachment.tip", holder, mu_v3(0.1F, 0.5F, 0));
    test_add_node(fixture->model, "attachment.lost", MU_NONE, mu_v3(0, 0, 0));
    muster_bake_socket belt = {"belt", "lower", tilted()};
    fixture->options.sockets = &belt;
    fixture->options.socket_count = 1;
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(muster_asset_get_info(asset)->socket_count, 2);
    assert_int_equal(fixture_warnings(fixture, "skipped the socket 'attachment.lost'"), 1);
    const muster_socket *tip =
        muster_asset_socket(asset, muster_asset_find(asset, MUSTER_NAME_SOCKET, "attachment.tip"));
    assert_string_equal(muster_asset_joint(asset, tip->joint)->name, "upper");
    assert_vec3_near(mu_matrix_column(&tip->local, 3), mu_v3(0.1F, 1, 0), 1e-6);
    assert_vec3_near(mu_matrix_column(&muster_asset_socket(asset, 1)->local, 3), belt.local.translation,
                     1e-6);

    belt.bone = "lowr";
    fixture_assert_refused(fixture, "did you mean 'lower'?");
    belt = (muster_bake_socket){"attachment.tip", "lower", tilted()};
    fixture_assert_refused(fixture, "two sockets have the key 'attachment.tip'");
    belt = (muster_bake_socket){"belt", "lower", {{NAN, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    fixture_assert_refused(fixture, "finite numbers");
}

static void a_socket_follows_its_owner_despite_a_namesake_outside_the_rig(void **state) {
    bake_fixture *fixture = *state;
    test_add_node(fixture->model, "holder", MU_NONE, mu_v3(0, 0, 0));
    int32_t holder = test_add_node(fixture->model, "holder", UPPER, mu_v3(0, 0.5F, 0));
    test_add_turn(fixture->model, "twirl", holder, mu_v3(0, 0, 1), 2);
    muster_bake_socket grip = {"grip", "holder", tilted()};
    fixture->options.sockets = &grip;
    fixture->options.socket_count = 1;
    const muster_asset *asset = fixture_bake(fixture);
    assert_string_equal(muster_asset_joint(asset, muster_asset_socket(asset, 0)->joint)->name, "holder");
}

static void a_controller_means_the_bones_of_the_rig_that_animates(void **state) {
    bake_fixture *fixture = *state;
    add_twin(fixture);
    fixture->model->nodes.items[TUBE].name = "upper";
    fixture->options.skeleton = "Twin";
    fixture_set_controller(fixture,
                           "{\"version\": 1, \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\"}}},"
                           " {\"mask\": {\"upper\": 0.5}, \"states\": {\"b\": {\"clip\": \"bend\"}}}]}");
    const muster_asset *asset = fixture_bake(fixture);
    assert_near(asset->controller.mask[muster_asset_find(asset, MUSTER_NAME_JOINT, "lower")], 0, 0);
    assert_near(asset->controller.mask[muster_asset_find(asset, MUSTER_NAME_JOINT, "upper")], 0.5, 0);
}

static void a_socket_on_a_rig_in_centimetres_is_warned_of(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->nodes.items[LOWER].rest.scale = mu_v3(0.01F, 0.01F, 0.01F);
    muster_bake_socket sockets[] = {{"bare", "upper", mu_transform_identity()},
                                    {"scaled", "upper", {{0, 0, 0}, {0, 0, 0, 1}, {100, 100, 100}}}};
    fixture->options.sockets = sockets;
    fixture->options.socket_count = MU_COUNT(sockets);
    fixture_bake(fixture);
    assert_int_equal(fixture_warnings(fixture, "'bare' scales what it holds by 0.01"), 1);
    assert_int_equal(fixture_warnings(fixture, "'scaled'"), 0);
}

static void an_item_keeps_the_shape_of_its_morphs_at_rest(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->levels[0].parts.count = fixture->model->skins.count = fixture->model->clips.count = 0;
    add_prop(fixture, MU_NONE, tilted());
    fixture_add_morph(fixture, 0, "drawn", mu_v3(1, 0, 0));
    fixture_add_morph(fixture, 0, "worn", mu_v3(0, 0, 1));
    fixture->model->meshes.items[fixture->model->levels[0].parts.items[0].mesh].morph_weights[1] = 0.5F;
    muster_world *world = muster_world_create(NULL, NULL);
    muster_kind kind = muster_prepare(world, fixture_bake(fixture), NULL, NULL);
    assert_int_equal(muster_spawn_item(world, kind).generation, 0);
    assert_contains(muster_world_error(world)->message, "bake it with --rigid");
    muster_world_destroy(world);

    fixture->options.rigid = true;
    assert_int_equal(muster_asset_get_info(fixture_bake(fixture))->morph_count, 0);
    assert_at_most(fixture_error_at(fixture, MU_REST), 1e-6);
}

static void a_prop_bakes_where_its_nodes_put_it(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->levels[0].parts.count = 0;
    test_add_node(fixture->model, "attachment.scope", add_prop(fixture, UPPER, tilted()), mu_v3(0, 0, 0));
    fixture->options.rigid = true;
    const muster_asset *asset = fixture_bake(fixture);
    assert_int_equal(muster_asset_get_info(asset)->joint_count, 0);
    assert_int_equal(muster_asset_get_info(asset)->clip_count, 0);
    assert_int_equal(muster_asset_mesh(asset, 0, 0)->influence_count, 0);
    assert_at_most(fixture_error_at(fixture, MU_REST), 1e-6);
    assert_int_equal(muster_asset_socket(asset, 0)->joint, MUSTER_NONE);
    assert_vec3_near(mu_matrix_column(&muster_asset_socket(asset, 0)->local, 3), mu_v3(0.2F, 1.3F, 0), 1e-6);
}

static void a_mesh_on_one_bone_sits_where_it_did(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    fixture->options.rigid = true;
    fixture_assert_refused(fixture, "rigid equipment follows one bone");
    mu_primitive *tube = model->meshes.items[0].primitives;
    for (size_t i = 0; i < tube->vertex_count; i++) {
        tube->joints[2 * i] = 1;
        tube->joints[2 * i + 1] = 0;
        tube->weights[2 * i] = 1;
        tube->weights[2 * i + 1] = 0;
    }
    mu_transform odd_bind = tilted();
    model->skins.items[0].inverse_binds[1] = mu_matrix_from_transform(&odd_bind);
    const muster_mesh *item = muster_asset_mesh(fixture_bake(fixture), 0, 0);

    mu_pose pose;
    assert_true(mu_pose_init(&pose, &fixture->job->arena, model));
    mu_pose_sample(&pose, BENT);
    mu_matrix skin = mu_matrix_multiply(&pose.worlds[UPPER], &model->skins.items[0].inverse_binds[1]);
    for (uint32_t i = 0; i < item->vertex_count; i++) {
        assert_vec3_near(mu_matrix_point(&pose.worlds[UPPER], item->positions[i]),
                         mu_matrix_point(&skin, tube->positions[i]), 1e-5);
    }
}

static void a_model_without_skins_animates_its_nodes(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->levels[0].parts.count = 0;
    fixture->model->skins.count = 0;
    add_prop(fixture, UPPER, tilted());
    add_prop(fixture, MU_NONE, tilted());
    fixture_bake(fixture);
    assert_int_equal(fixture->job->warnings.count, 0);
    assert_at_most(fixture_worst_error(fixture, 50), 0.001);
    fixture->model->clips.count = 0;
    assert_int_equal(muster_asset_get_info(fixture_bake(fixture))->joint_count, 0);
}

static void bones_are_named_with_or_without_their_namespace(void **state) {
    bake_fixture *fixture = *state;
    fixture->model->nodes.items[1].name = "rig:upper";
    muster_bake_socket socket = {"tip", "upper", mu_transform_identity()};
    fixture->options.sockets = &socket;
    fixture->options.socket_count = 1;
    assert_int_equal(fixture_bake(fixture)->file_sockets[0].joint, 1);
    fixture_set_controller(fixture,
                           "{\"version\": 1, \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\"}}},"
                           "{\"states\": {\"b\": {}}, \"mask\": {\"upper\": 1, \"rig:upper\": 0}}]}");
    fixture_assert_refused(fixture, "names the bone 'rig:upper' twice");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(bones_are_named_with_or_without_their_namespace),
        TEST_WITH_FIXTURE(the_first_rig_animates_and_others_stand_still),
        TEST_WITH_FIXTURE(a_path_chooses_the_rig),
        TEST_WITH_FIXTURE(a_rigid_mesh_shares_its_bone_s_matrix),
        TEST_WITH_FIXTURE(a_rigid_mesh_with_tracks_of_its_own_gets_a_joint),
        TEST_WITH_FIXTURE(sockets_come_from_markers_and_options),
        TEST_WITH_FIXTURE(a_socket_follows_its_owner_despite_a_namesake_outside_the_rig),
        TEST_WITH_FIXTURE(a_controller_means_the_bones_of_the_rig_that_animates),
        TEST_WITH_FIXTURE(a_socket_on_a_rig_in_centimetres_is_warned_of),
        TEST_WITH_FIXTURE(an_item_keeps_the_shape_of_its_morphs_at_rest),
        TEST_WITH_FIXTURE(a_prop_bakes_where_its_nodes_put_it),
        TEST_WITH_FIXTURE(a_mesh_on_one_bone_sits_where_it_did),
        TEST_WITH_FIXTURE(a_model_without_skins_animates_its_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
