// Merging a level's meshes of one material.
#include "bake/fixture.h"

#include "muster/bind.h"
#include "muster/wrap.h"
#include "runtime/asset/asset.h"

static mu_primitive *add_tube(bake_fixture *fixture, const char *name, float radius, int32_t material,
                              int32_t skin) {
    mu_primitive tube = test_tube_primitive(&fixture->model->arena, 5, 6, radius);
    tube.material = material;
    if (skin == MU_NONE) {
        tube.influence_count = 0;
        tube.joints = NULL;
        tube.weights = NULL;
    }
    size_t part = test_add_part(fixture->model, name, &tube, skin);
    return fixture->model->meshes.items[fixture->model->levels[0].parts.items[part].mesh].primitives;
}

// After the plain tube: one in red, a plain rigid one on the upper bone with vertex colours, and one in a
// second material that is the same red. Three of the four have morphs.
static void add_pieces(bake_fixture *fixture) {
    mu_model *model = fixture->model;
    mu_material red = {.name = "red", .base_colour = {1, 0, 0, 1}};
    assert_true(MU_LIST_PUSH(&model->arena, &model->materials, red));
    red.name = "red again";
    assert_true(MU_LIST_PUSH(&model->arena, &model->materials, red));
    add_tube(fixture, "sleeve", 0.12F, 0, 0);
    mu_primitive *rigid = add_tube(fixture, "pole", 0.02F, MU_NONE, MU_NONE);
    model->nodes.items[model->nodes.count - 1].parent = 1;
    rigid->attribute_count = 1;
    rigid->attributes = MU_NEW(&model->arena, mu_attribute, 1);
    *rigid->attributes = (mu_attribute){
        "COLOR_0", .width = 4, .values = MU_NEW(&model->arena, float, 4 * (size_t)rigid->vertex_count)};
    add_tube(fixture, "cuff", 0.14F, 1, 0);
    fixture_add_morph(fixture, 0, "lean", mu_v3(0.1F, 0, 0));
    fixture_add_morph(fixture, 2, "lean", mu_v3(0, 0, 0.2F));
    fixture_add_morph(fixture, 3, "rise", mu_v3(0, 0.3F, 0));
    for (size_t i = 0; i < model->meshes.count; i++) {
        for (uint32_t j = 0; j < model->meshes.items[i].morph_count; j++) {
            model->meshes.items[i].morph_weights[j] = 0.5F;
        }
    }
}

typedef struct corner {
    mu_vec3 position;
    uint8_t red;
    float green; // of its material
} corner;

// LOD0's triangles, posed, in the order of `meshes`.
static size_t list_corners(bake_fixture *fixture, const uint32_t *meshes, size_t mesh_count,
                           corner *corners) {
    const mu_vec3 *positions = fixture_positions(fixture, 0, (mu_moment){0, 0.7F});
    size_t count = 0;
    for (size_t i = 0; i < mesh_count; i++) {
        const muster_mesh *mesh = muster_asset_mesh(fixture->asset, 0, meshes[i]);
        uint32_t first = 0;
        for (uint32_t earlier = 0; earlier < meshes[i]; earlier++) {
            first += muster_asset_mesh(fixture->asset, 0, earlier)->vertex_count;
        }
        for (uint32_t j = 0; j < mesh->index_count; j++) {
            uint32_t vertex = mu_index_at(mesh->indices, mesh->index_size, j);
            corners[count++] = (corner){positions[first + mu_source_vertex(mesh, vertex)],
                                        mesh->colours ? mesh->colours[4 * (size_t)vertex] : UINT8_MAX,
                                        mesh->material->base_colour[1]};
        }
    }
    return count;
}

static void the_same_triangles_take_one_draw_for_each_material(void **state) {
    bake_fixture *fixture = *state;
    add_pieces(fixture);
    const muster_level apart = *muster_asset_level(fixture_bake(fixture), 0);
    assert_int_equal(apart.mesh_count, 4);
    corner *wanted = MU_NEW(&fixture->job->arena, corner, 3 * (size_t)apart.triangle_count);
    corner *found = MU_NEW(&fixture->job->arena, corner, 3 * (size_t)apart.triangle_count);
    size_t count = list_corners(fixture, (uint32_t[]){0, 2, 1, 3}, 4, wanted);

    fixture->options.merge_meshes = true;
    const muster_level *merged = muster_asset_level(fixture_bake(fixture), 0);
    assert_int_equal(merged->mesh_count, 2);
    assert_int_equal(merged->triangle_count, apart.triangle_count);
    assert_int_equal(muster_asset_mesh(fixture->asset, 0, 0)->morph_target_count, 1);
    assert_int_equal(list_corners(fixture, (uint32_t[]){0, 1}, 2, found), count);
    for (size_t i = 0; i < count; i++) {
        assert_at_most(mu_distance(found[i].position, wanted[i].position), 1e-6);
        assert_int_equal(found[i].red, wanted[i].red);
        assert_true(found[i].green == wanted[i].green);
    }
}

// That is how a wardrobe bakes its visuals, which get their images when they are loaded.
static void materials_whose_images_are_left_out_stay_apart(void **state) {
    bake_fixture *fixture = *state;
    mu_model *model = fixture->model;
    add_pieces(fixture);
    for (int32_t i = 0; i < 2; i++) {
        assert_true(MU_LIST_PUSH(&model->arena, &model->images, (mu_image){.name = ""}) &&
                    MU_LIST_PUSH(&model->arena, &model->textures, (mu_texture){.name = "", .image = i}));
        mu_texture_use use = {.slot = MU_SLOT_BASE_COLOUR, .texture = i};
        model->materials.items[i].textures = MU_COPY(&model->arena, mu_texture_use, &use, 1);
        model->materials.items[i].texture_count = 1;
    }
    fixture->options.merge_meshes = true;
    assert_int_equal(muster_asset_level(fixture_bake(fixture), 0)->mesh_count, 3);
}

static void indices_widen_when_the_whole_needs_it(void **state) {
    bake_fixture *fixture = *state;
    for (int i = 0; i < 2; i++) {
        mu_primitive tube = test_tube_primitive(&fixture->model->arena, 200, 200, 0.2F);
        test_add_part(fixture->model, "dense", &tube, 0);
    }
    fixture->options.merge_meshes = true;
    const muster_mesh *mesh = muster_asset_mesh(fixture_bake(fixture), 0, 0);
    assert_int_equal(mesh->index_size, 4);
    uint32_t last = mu_source_vertex(mesh, mu_index_at(mesh->indices, 4, mesh->index_count - 1));
    assert_true(last > UINT16_MAX);
    assert_at_most(fixture_worst_error(fixture, 1), 0.001);
}

static mu_vec3 *worn_positions(bake_fixture *fixture, const muster_asset *garment) {
    muster_world *world = muster_world_create(NULL, NULL);
    muster_character wearer =
        muster_spawn(world, muster_prepare(world, fixture_bake(fixture), NULL, NULL), NULL);
    assert_true(muster_wear(world, wearer, muster_prepare(world, garment, NULL, NULL), MUSTER_GARMENT_LIVE)
                    .generation);
    assert_true(muster_play(world, wearer, 0, NULL) && muster_update(world, 0.7F));
    const muster_frame *frame = muster_get_frame(world);
    const muster_batch *batch = muster_frame_batch(frame, frame->batch_count - 1);
    mu_vec3 *positions =
        MU_COPY(&fixture->job->arena, mu_vec3, batch->dynamic->positions, batch->mesh->vertex_count);
    muster_world_destroy(world);
    return positions;
}

// It is bound to the body's vertices by their numbers in the model, which merging shuffles.
static void a_live_garment_follows_a_merged_body_as_before(void **state) {
    bake_fixture *fixture = *state;
    add_pieces(fixture);
    mu_model *cloth = test_tube(fixture->job, 7, 9);
    mu_primitive *shape = cloth->meshes.items[0].primitives;
    for (uint32_t i = 0; i < shape->vertex_count; i++) {
        shape->positions[i].x *= 1.3F;
        shape->positions[i].z *= 1.3F;
    }
    muster_baked *baked = muster_bake_garment(fixture->job, fixture->model, cloth, NULL);
    assert_done(fixture->job, baked);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *garment = muster_asset_load(data, size, NULL, NULL);
    const mu_vec3 *wanted = worn_positions(fixture, garment);
    fixture->options.merge_meshes = true;
    const mu_vec3 *found = worn_positions(fixture, garment);
    for (uint32_t i = 0; i < muster_asset_mesh(garment, 0, 0)->vertex_count; i++) {
        assert_at_most(mu_distance(found[i], wanted[i]), 1e-5);
    }
    muster_asset_destroy(garment);
    muster_baked_destroy(baked);
    muster_model_destroy(cloth);
}

static void a_damaged_list_of_the_models_vertices_is_refused(void **state) {
    bake_fixture *fixture = *state;
    fixture->options.merge_meshes = true;
    mu_section_view section = mu_asset_section(fixture_bake(fixture), MU_TAG_MODEL_VERTICES);
    *(uint32_t *)section.data = (uint32_t)(section.size / sizeof(uint32_t));
    size_t size;
    const void *data = muster_baked_data(fixture->baked, &size);
    muster_error error;
    assert_null(muster_asset_load(data, size, NULL, &error));
    assert_contains(error.message, "merged vertices");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(the_same_triangles_take_one_draw_for_each_material),
        TEST_WITH_FIXTURE(materials_whose_images_are_left_out_stay_apart),
        TEST_WITH_FIXTURE(indices_widen_when_the_whole_needs_it),
        TEST_WITH_FIXTURE(a_live_garment_follows_a_merged_body_as_before),
        TEST_WITH_FIXTURE(a_damaged_list_of_the_models_vertices_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
