// What a host reads to draw a baked model.
#include "fixture.h"

#include "tools/image/codec.h"

static mu_primitive *tube_of(bake_fixture *fixture) {
    return fixture->model->meshes.items[0].primitives;
}

static mu_vec3 first_face_normal(const muster_mesh *mesh) {
    const uint16_t *corners = mesh->indices;
    return mu_normalize(mu_triangle_normal(mesh->positions[corners[0]], mesh->positions[corners[1]],
                                           mesh->positions[corners[2]]));
}

static uint32_t bones_of(const muster_mesh *mesh, size_t vertex) {
    uint32_t bones = 0;
    for (size_t i = vertex * mesh->influence_count; i < (vertex + 1) * mesh->influence_count; i++) {
        bones |= mesh->weights[i] > 0 ? 1U << mesh->entries[i] : 0;
    }
    return bones;
}

// Every other vertex follows the second bone alone, so that no two neighbours share their bones.
static void alternate_bones(mu_primitive *tube) {
    for (size_t i = 0; i < tube->vertex_count; i++) {
        tube->joints[2 * i] = i % 2;
        tube->joints[2 * i + 1] = 0;
        tube->weights[2 * i] = 1;
        tube->weights[2 * i + 1] = 0;
    }
}

static void assert_same_triangles(const muster_mesh *mesh, const mu_primitive *source) {
    assert_int_equal(mesh->index_count, source->index_count);
    for (uint32_t i = 0; i < source->index_count; i++) {
        uint32_t index = mesh->index_size == 2 ? ((const uint16_t *)mesh->indices)[i]
                                               : ((const uint32_t *)mesh->indices)[i];
        assert_int_equal(mesh->source_vertices[index], source->indices[i]);
    }
}

static void vertices_are_grouped_by_bones_and_triangles_keep_their_order(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive *tube = tube_of(fixture);
    alternate_bones(tube);
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    assert_int_equal(mesh->index_size, 2);
    assert_same_triangles(mesh, tube);
    uint32_t first_bone_count = (tube->vertex_count + 1) / 2;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t source = i < first_bone_count ? 2 * i : 2 * (i - first_bone_count) + 1;
        assert_int_equal(mesh->source_vertices[i], source);
        assert_int_equal(bones_of(mesh, i), i < first_bone_count ? 1 : 2);
        assert_vec3_near(mesh->positions[i], tube->positions[source], 0);
        assert_vec3_near(mesh->normals[i], tube->normals[source], 1e-6);
        assert_memory_equal(mesh->uvs + 2 * i, tube->attributes[0].values + 2 * source, 2 * sizeof(float));
    }
}

static void a_sparse_morph_moves_with_its_vertices(void **state) {
    bake_fixture *fixture = *state;
    alternate_bones(tube_of(fixture));
    fixture_add_morph(fixture, 0, "dent", mu_v3(0, 0, 0));
    for (uint32_t i = 1; i <= 4; i++) {
        tube_of(fixture)->morphs[0].positions[i].x = (float)i;
    }
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    const muster_morph_target *target = mesh->morph_targets;
    const uint32_t sources[] = {2, 4, 1, 3};
    assert_int_equal(target->count, MU_COUNT(sources));
    for (uint32_t i = 0; i < target->count; i++) {
        assert_int_equal(mesh->source_vertices[target->vertices[i]], sources[i]);
        assert_near(target->positions[i].x, sources[i], 0);
    }
}

static void a_large_mesh_gets_wide_indices(void **state) {
    bake_fixture *fixture = *state;
    *tube_of(fixture) = test_tube_primitive(&fixture->model->arena, 257, 255, 0.1F);
    alternate_bones(tube_of(fixture));
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    assert_int_equal(mesh->index_size, 4);
    assert_same_triangles(mesh, tube_of(fixture));
}

static void missing_normals_are_made(void **state) {
    bake_fixture *fixture = *state;
    const mu_vec3 *outward = tube_of(fixture)->normals;
    tube_of(fixture)->normals = NULL;
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        assert_near(mu_length(mesh->normals[i]), 1, 1e-5);
        assert_true(mu_dot(mesh->normals[i], outward[i]) > 0.9F);
    }
}

static void a_mirrored_prop_still_faces_outward(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive *tube = tube_of(fixture);
    tube->tangents = MU_NEW(&fixture->model->arena, float, 4 * tube->vertex_count);
    for (size_t i = 0; i < tube->vertex_count; i++) {
        tube->tangents[4 * i] = tube->tangents[4 * i + 3] = 1;
    }
    fixture->model->levels[0].parts.items[0].skin = MU_NONE;
    fixture->model->nodes.items[2].parent = 1;
    fixture->model->nodes.items[2].rest.scale.x = -3;
    for (int rigid = 0; rigid < 2; rigid++) {
        fixture->options.rigid = rigid;
        const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
        assert_true(mu_dot(first_face_normal(mesh), mesh->normals[0]) > 0.9F);
        assert_vec3_near(mesh->normals[0], mu_v3(0, 0, 1), 1e-6);
        assert_near(mesh->tangents[0], -1, 1e-6);
        assert_near(mesh->tangents[3], -1, 0);
    }
}

static void influences_are_rounded_up_and_cut_to_eight(void **state) {
    bake_fixture *fixture = *state;
    enum {
        BONES = 10
    };
    mu_arena *arena = &fixture->model->arena;
    mu_skin *skin = fixture->model->skins.items;
    *skin = (mu_skin){"", BONES, MU_NEW(arena, int32_t, BONES), MU_NEW(arena, mu_matrix, BONES), NULL};
    for (int i = 0; i < BONES; i++) {
        skin->joints[i] = test_add_node(fixture->model, "bone", 0, mu_v3(0, 0, 0));
        skin->inverse_binds[i] = mu_matrix_identity();
    }
    const uint32_t counts[][2] = {{1, 1}, {3, 4}, {5, 8}, {BONES, 8}};
    for (size_t i = 0; i < MU_COUNT(counts); i++) {
        mu_primitive *tube = tube_of(fixture);
        tube->influence_count = counts[i][0];
        size_t slots = (size_t)tube->vertex_count * tube->influence_count;
        tube->joints = MU_NEW(arena, uint16_t, slots);
        tube->weights = MU_NEW(arena, float, slots);
        for (size_t slot = 0; slot < slots; slot++) {
            tube->joints[slot] = (uint16_t)(slot % tube->influence_count);
            tube->weights[slot] = 1 / (float)tube->influence_count;
        }
        assert_int_equal(muster_asset_mesh(fixture_bake(fixture), 0, 0)->influence_count, counts[i][1]);
        assert_at_most(fixture_error_at(fixture, MU_REST), 1e-6);
    }
    assert_int_equal(fixture_warnings(fixture, "to 8 influences took up to 20%"), 1);
}

static void morphs_hold_only_the_vertices_that_they_move(void **state) {
    bake_fixture *fixture = *state;
    fixture_add_morph(fixture, 0, "dent", mu_v3(0, 0, 0));
    tube_of(fixture)->morphs[0].positions[7] = mu_v3(0, 0, 0.5F);
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    assert_int_equal(mesh->morph_targets[0].count, 1);
    assert_int_equal(mesh->morph_targets[0].vertices[0], 7);
    assert_null(mesh->morph_targets[0].normals);
}

static void add_texture(bake_fixture *fixture, mu_bytes encoded) {
    mu_model *model = fixture->model;
    mu_texture texture = {
        "", (int32_t)model->images.count, {MU_TEXTURE_CLAMP, MU_TEXTURE_MIRROR}, true, NULL};
    assert_true(MU_LIST_PUSH(&model->arena, &model->textures, texture));
    assert_true(MU_LIST_PUSH(&model->arena, &model->images, (mu_image){"picture", "", encoded, NULL, NULL}));
}

static void materials_come_with_pixels_and_one_set_of_coordinates(void **state) {
#ifndef MU_HAVE_STB
    test_skip();
#endif
    bake_fixture *fixture = *state;
    uint8_t rgba[] = {1, 2, 3, 4, 5, 6, 7, 8};
    mu_bytes png;
    assert_true(mu_image_encode_png(fixture->job, &fixture->job->arena, &(mu_pixels){2, 1, rgba}, &png));
    add_texture(fixture, png);
    add_texture(fixture, (mu_bytes){rgba, sizeof rgba});
    mu_texture_use uses[] = {
        {MU_SLOT_BASE_COLOUR, 0, 0, true, {{2, 0, 0.25F}, {0, 1, 0}}},
        {MU_SLOT_EMISSIVE, 0, 0, true, {{2, 0, 0.25F}, {0, 1, 0}}},
        {MU_SLOT_NORMAL, 1, 0, true, {{2, 0, 0.25F}, {0, 1, 0}}},
        {MU_SLOT_OCCLUSION, 0, 1, false, {{0}}},
    };
    mu_material material = {
        .name = "cloth", .roughness = 0.25F, .alpha = MU_ALPHA_MASK, .textures = uses, .texture_count = 4};
    assert_true(MU_LIST_PUSH(&fixture->model->arena, &fixture->model->materials, material));
    tube_of(fixture)->material = 0;
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    const muster_texture *colour = &mesh->material->base_colour_texture;
    assert_int_equal(mesh->material->alpha_mode, MUSTER_ALPHA_MASK);
    assert_near(mesh->material->roughness, 0.25, 0);
    assert_memory_equal(colour->image->pixels, rgba, sizeof rgba);
    assert_true(colour->nearest && colour->wrap[0] == MUSTER_WRAP_CLAMP &&
                colour->wrap[1] == MUSTER_WRAP_MIRROR);
    assert_ptr_equal(mesh->material->emissive_texture.image, colour->image);
    assert_near(mesh->uvs[2], 2.0 / 8 + 0.25, 1e-6);
    assert_null(mesh->material->normal_texture.image);
    assert_int_equal(fixture_warnings(fixture, "cannot be decoded"), 1);
    assert_null(mesh->material->occlusion_texture.image);
    assert_int_equal(fixture_warnings(fixture, "left out the occlusionTexture"), 1);
}

static void colours_become_bytes(void **state) {
    bake_fixture *fixture = *state;
    mu_primitive *tube = tube_of(fixture);
    tube->attributes[0] =
        (mu_attribute){"COLOR_0", 3, MU_NEW(&fixture->model->arena, float, 3 * tube->vertex_count)};
    tube->attributes[0].values[3] = 0.2F;
    tube->attributes[0].values[5] = 7;
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    assert_memory_equal(mesh->colours + 4, ((uint8_t[]){51, 0, 255, 255}), 4);
    assert_null(mesh->uvs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(vertices_are_grouped_by_bones_and_triangles_keep_their_order),
        TEST_WITH_FIXTURE(a_sparse_morph_moves_with_its_vertices),
        TEST_WITH_FIXTURE(a_large_mesh_gets_wide_indices),
        TEST_WITH_FIXTURE(missing_normals_are_made),
        TEST_WITH_FIXTURE(a_mirrored_prop_still_faces_outward),
        TEST_WITH_FIXTURE(influences_are_rounded_up_and_cut_to_eight),
        TEST_WITH_FIXTURE(morphs_hold_only_the_vertices_that_they_move),
        TEST_WITH_FIXTURE(materials_come_with_pixels_and_one_set_of_coordinates),
        TEST_WITH_FIXTURE(colours_become_bytes),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
