// Which rig animates, what hangs from it, sockets, and rigid equipment.
#include "baked.h"

#include "runtime/asset/asset.h"

enum {
    LOWER,
    UPPER,
    TUBE,
    TUBE_VERTICES = 99
};
#define BENT ((mu_moment){0, 1})

// A copy of the tube's rig and mesh, 5 m along X under the node "Twin". The clip bends it too.
static void add_twin(bakery *shop) {
    mu_model *character = shop->character;
    int32_t top = test_add_node(character, "Twin", MU_NONE, mu_v3(5, 0, 0));
    int32_t joints[2] = {test_add_node(character, "lower", top, mu_v3(0, 0, 0))};
    joints[1] = test_add_node(character, "upper", joints[0], mu_v3(0, 1, 0));
    mu_skin skin = character->skins.items[0];
    skin.joints = MU_COPY(&character->arena, int32_t, joints, 2);
    assert_true(MU_LIST_PUSH(&character->arena, &character->skins, skin));
    test_add_part(character, "twin tube", character->meshes.items[0].primitives, 1);
    mu_channel bend = character->clips.items[0].channels[0];
    bend.node = joints[1];
    bakery_add_channel(shop, bend);
}

static int32_t add_prop(bakery *shop, int32_t parent, mu_transform local) {
    mu_primitive prop = test_tube_primitive(&shop->character->arena, 3, 4, 0.05F);
    size_t part = test_add_part(shop->character, "prop", &prop, MU_NONE);
    int32_t node = shop->character->levels[0].parts.items[part].node;
    shop->character->nodes.items[node].parent = parent;
    shop->character->nodes.items[node].rest = local;
    return node;
}

static mu_transform tilted(void) {
    return (mu_transform){{0.2F, 0.3F, 0}, mu_quat_from_axis_angle(mu_v3(1, 0, 0), 0.7F), {0.5F, 0.25F, 2}};
}

static void assert_moving_tube(bakery *shop, size_t moving) {
    bakery_bake(shop);
    const mu_vec3 *rest = bakery_positions(shop, 0, MU_REST);
    const mu_vec3 *bent = bakery_positions(shop, 0, BENT);
    for (size_t tube = 0; tube < 2; tube++) {
        size_t tip = (tube + 1) * TUBE_VERTICES - 1;
        assert_vec3_near(rest[tip], mu_v3(5.0F * (float)tube, 2, 0.1F), 1e-5);
        assert_near(mu_distance(rest[tip], bent[tip]), tube == moving ? sqrt(2) : 0, 1e-3);
    }
    assert_int_equal(muster_asset_get_info(shop->asset)->joint_count, 2 + moving);
}

static void the_first_rig_animates_and_others_stand_still(void **state) {
    bakery *shop = *state;
    add_twin(shop);
    assert_moving_tube(shop, 0);
    assert_int_equal(bakery_warnings(shop, "'twin tube' belongs to another rig"), 1);
    assert_int_equal(bakery_warnings(shop, "bake it separately"), 1);
}

static void a_path_chooses_the_rig(void **state) {
    bakery *shop = *state;
    add_twin(shop);
    const char *const twin_paths[] = {"Twin", "/Twin", "Twin/lower", "/Twin/lower/upper"};
    for (size_t i = 0; i < MU_COUNT(twin_paths); i++) {
        shop->options.skeleton = twin_paths[i];
        assert_moving_tube(shop, 1);
    }
    shop->options.skeleton = "lower/upper";
    assert_moving_tube(shop, 0);
    const char *const wrong_paths[] = {"win", "xTwin", "/upper", "Twin/upper", "tube", "", "/"};
    for (size_t i = 0; i < MU_COUNT(wrong_paths); i++) {
        shop->options.skeleton = wrong_paths[i];
        bakery_assert_refused(shop, "there is no rig at");
    }
    shop->options.skeleton = "twim";
    bakery_assert_refused(shop, "did you mean 'Twin'?");
    shop->character->nodes.items[mu_model_find_node(shop->character, "Twin")].name = "1";
    shop->options.skeleton = "11";
    bakery_assert_refused(shop, "there is no rig at");
}

static void a_rigid_mesh_shares_its_bone_s_matrix(void **state) {
    bakery *shop = *state;
    add_prop(shop, test_add_node(shop->character, "holder", UPPER, mu_v3(0, 0.5F, 0)), tilted());
    const muster_asset *asset = bakery_bake(shop);
    assert_int_equal(muster_asset_get_info(asset)->joint_count, 2);
    assert_int_equal(muster_asset_level(asset, 0)->entry_count, 2);
    assert_int_equal(muster_asset_mesh(asset, 0, 1)->influence_count, 1);
    assert_at_most(bakery_worst_error(shop, 20), 0.001);
}

static void a_rigid_mesh_with_tracks_of_its_own_gets_a_joint(void **state) {
    bakery *shop = *state;
    test_add_turn(shop->character, "twirl", add_prop(shop, UPPER, tilted()), mu_v3(0, 0, 1), 2);
    assert_int_equal(muster_asset_get_info(bakery_bake(shop))->joint_count, 3);
    assert_at_most(bakery_worst_error(shop, 50), 0.001);
}

static void sockets_come_from_markers_and_options(void **state) {
    bakery *shop = *state;
    int32_t holder = test_add_node(shop->character, "holder", UPPER, mu_v3(0, 0.5F, 0));
    test_add_node(shop->character, "attachment.tip", holder, mu_v3(0.1F, 0.5F, 0));
    test_add_node(shop->character, "attachment.lost", MU_NONE, mu_v3(0, 0, 0));
    muster_bake_socket belt = {"belt", "lower", tilted()};
    shop->options.sockets = &belt;
    shop->options.socket_count = 1;
    const muster_asset *asset = bakery_bake(shop);
    assert_int_equal(muster_asset_get_info(asset)->socket_count, 2);
    assert_int_equal(bakery_warnings(shop, "skipped the socket 'attachment.lost'"), 1);
    const muster_socket *tip =
        muster_asset_socket(asset, muster_asset_find(asset, MUSTER_NAME_SOCKET, "attachment.tip"));
    assert_string_equal(muster_asset_joint(asset, tip->joint)->name, "upper");
    assert_vec3_near(mu_matrix_column(&tip->local, 3), mu_v3(0.1F, 1, 0), 1e-6);
    assert_vec3_near(mu_matrix_column(&muster_asset_socket(asset, 1)->local, 3), belt.local.translation,
                     1e-6);

    belt.bone = "lowr";
    bakery_assert_refused(shop, "did you mean 'lower'?");
    belt = (muster_bake_socket){"attachment.tip", "lower", tilted()};
    bakery_assert_refused(shop, "two sockets have the key 'attachment.tip'");
    belt = (muster_bake_socket){"belt", "lower", {{NAN, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    bakery_assert_refused(shop, "finite numbers");
}

static void a_socket_follows_its_owner_despite_a_namesake_outside_the_rig(void **state) {
    bakery *shop = *state;
    test_add_node(shop->character, "holder", MU_NONE, mu_v3(0, 0, 0));
    int32_t holder = test_add_node(shop->character, "holder", UPPER, mu_v3(0, 0.5F, 0));
    test_add_turn(shop->character, "twirl", holder, mu_v3(0, 0, 1), 2);
    muster_bake_socket grip = {"grip", "holder", tilted()};
    shop->options.sockets = &grip;
    shop->options.socket_count = 1;
    const muster_asset *asset = bakery_bake(shop);
    assert_string_equal(muster_asset_joint(asset, muster_asset_socket(asset, 0)->joint)->name, "holder");
}

static void a_controller_means_the_bones_of_the_rig_that_animates(void **state) {
    bakery *shop = *state;
    add_twin(shop);
    shop->character->nodes.items[TUBE].name = "upper";
    shop->options.skeleton = "Twin";
    bakery_set_controller(shop, "{\"version\": 1, \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\"}}},"
                                " {\"mask\": {\"upper\": 0.5}, \"states\": {\"b\": {\"clip\": \"bend\"}}}]}");
    const muster_asset *asset = bakery_bake(shop);
    assert_near(asset->controller.mask[muster_asset_find(asset, MUSTER_NAME_JOINT, "lower")], 0, 0);
    assert_near(asset->controller.mask[muster_asset_find(asset, MUSTER_NAME_JOINT, "upper")], 0.5, 0);
}

static void a_socket_on_a_rig_in_centimetres_is_warned_of(void **state) {
    bakery *shop = *state;
    shop->character->nodes.items[LOWER].rest.scale = mu_v3(0.01F, 0.01F, 0.01F);
    muster_bake_socket sockets[] = {{"bare", "upper", mu_transform_identity()},
                                    {"scaled", "upper", {{0, 0, 0}, {0, 0, 0, 1}, {100, 100, 100}}}};
    shop->options.sockets = sockets;
    shop->options.socket_count = MU_COUNT(sockets);
    bakery_bake(shop);
    assert_int_equal(bakery_warnings(shop, "'bare' scales what it holds by 0.01"), 1);
    assert_int_equal(bakery_warnings(shop, "'scaled'"), 0);
}

static void an_item_keeps_the_shape_of_its_morphs_at_rest(void **state) {
    bakery *shop = *state;
    shop->character->levels[0].parts.count = shop->character->skins.count = shop->character->clips.count = 0;
    add_prop(shop, MU_NONE, tilted());
    bakery_add_morph(shop, 0, "drawn", mu_v3(1, 0, 0));
    bakery_add_morph(shop, 0, "worn", mu_v3(0, 0, 1));
    shop->character->meshes.items[shop->character->levels[0].parts.items[0].mesh].morph_weights[1] = 0.5F;
    muster_world *world = muster_world_create(NULL, NULL);
    muster_kind kind = muster_prepare(world, bakery_bake(shop), NULL, NULL);
    assert_int_equal(muster_spawn_item(world, kind).generation, 0);
    assert_contains(muster_world_error(world)->message, "bake it with --rigid");
    muster_world_destroy(world);

    shop->options.rigid = true;
    assert_int_equal(muster_asset_get_info(bakery_bake(shop))->morph_count, 0);
    assert_at_most(bakery_error_at(shop, MU_REST), 1e-6);
}

static void a_prop_bakes_where_its_nodes_put_it(void **state) {
    bakery *shop = *state;
    shop->character->levels[0].parts.count = 0;
    test_add_node(shop->character, "attachment.scope", add_prop(shop, UPPER, tilted()), mu_v3(0, 0, 0));
    shop->options.rigid = true;
    const muster_asset *asset = bakery_bake(shop);
    assert_int_equal(muster_asset_get_info(asset)->joint_count, 0);
    assert_int_equal(muster_asset_get_info(asset)->clip_count, 0);
    assert_int_equal(muster_asset_mesh(asset, 0, 0)->influence_count, 0);
    assert_at_most(bakery_error_at(shop, MU_REST), 1e-6);
    assert_int_equal(muster_asset_socket(asset, 0)->joint, MUSTER_NONE);
    assert_vec3_near(mu_matrix_column(&muster_asset_socket(asset, 0)->local, 3), mu_v3(0.2F, 1.3F, 0), 1e-6);
}

static void a_mesh_on_one_bone_sits_where_it_did(void **state) {
    bakery *shop = *state;
    mu_model *character = shop->character;
    shop->options.rigid = true;
    bakery_assert_refused(shop, "rigid equipment follows one bone");
    mu_primitive *tube = character->meshes.items[0].primitives;
    for (size_t i = 0; i < tube->vertex_count; i++) {
        tube->joints[2 * i] = 1;
        tube->joints[2 * i + 1] = 0;
        tube->weights[2 * i] = 1;
        tube->weights[2 * i + 1] = 0;
    }
    mu_transform odd_bind = tilted();
    character->skins.items[0].inverse_binds[1] = mu_matrix_from_transform(&odd_bind);
    const muster_mesh *item = muster_asset_mesh(bakery_bake(shop), 0, 0);

    mu_pose pose;
    assert_true(mu_pose_init(&pose, &shop->job->arena, character));
    mu_pose_sample(&pose, BENT);
    mu_matrix skin = mu_matrix_multiply(&pose.worlds[UPPER], &character->skins.items[0].inverse_binds[1]);
    for (uint32_t i = 0; i < item->vertex_count; i++) {
        assert_vec3_near(mu_matrix_point(&pose.worlds[UPPER], item->positions[i]),
                         mu_matrix_point(&skin, tube->positions[i]), 1e-5);
    }
}

static void a_model_without_skins_animates_its_nodes(void **state) {
    bakery *shop = *state;
    shop->character->levels[0].parts.count = 0;
    shop->character->skins.count = 0;
    add_prop(shop, UPPER, tilted());
    add_prop(shop, MU_NONE, tilted());
    bakery_bake(shop);
    assert_int_equal(shop->job->warnings.count, 0);
    assert_at_most(bakery_worst_error(shop, 50), 0.001);
    shop->character->clips.count = 0;
    assert_int_equal(muster_asset_get_info(bakery_bake(shop))->joint_count, 0);
}

static void bones_are_named_with_or_without_their_namespace(void **state) {
    bakery *shop = *state;
    shop->character->nodes.items[1].name = "rig:upper";
    muster_bake_socket socket = {"tip", "upper", mu_transform_identity()};
    shop->options.sockets = &socket;
    shop->options.socket_count = 1;
    assert_int_equal(bakery_bake(shop)->file_sockets[0].joint, 1);
    bakery_set_controller(shop, "{\"version\": 1, \"layers\": [{\"states\": {\"a\": {\"clip\": \"bend\"}}},"
                                "{\"states\": {\"b\": {}}, \"mask\": {\"upper\": 1, \"rig:upper\": 0}}]}");
    bakery_assert_refused(shop, "names the bone 'rig:upper' twice");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_BAKERY(bones_are_named_with_or_without_their_namespace),
        TEST_IN_BAKERY(the_first_rig_animates_and_others_stand_still),
        TEST_IN_BAKERY(a_path_chooses_the_rig),
        TEST_IN_BAKERY(a_rigid_mesh_shares_its_bone_s_matrix),
        TEST_IN_BAKERY(a_rigid_mesh_with_tracks_of_its_own_gets_a_joint),
        TEST_IN_BAKERY(sockets_come_from_markers_and_options),
        TEST_IN_BAKERY(a_socket_follows_its_owner_despite_a_namesake_outside_the_rig),
        TEST_IN_BAKERY(a_controller_means_the_bones_of_the_rig_that_animates),
        TEST_IN_BAKERY(a_socket_on_a_rig_in_centimetres_is_warned_of),
        TEST_IN_BAKERY(an_item_keeps_the_shape_of_its_morphs_at_rest),
        TEST_IN_BAKERY(a_prop_bakes_where_its_nodes_put_it),
        TEST_IN_BAKERY(a_mesh_on_one_bone_sits_where_it_did),
        TEST_IN_BAKERY(a_model_without_skins_animates_its_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
