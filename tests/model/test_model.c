#include "support/shapes.h"
#include "support/testing.h"
#include "tools/model/posed_mesh.h"
#include "tools/model/primitive_transform.h"
#include "tools/model/weights.h"

static void each_interpolation_gives_its_own_exact_value(void **state) {
    (void)state;
    float times[] = {1, 3};
    float plain[] = {2, 10};
    float cubic[] = {0, 2, 1, 4, 10, 0};
    mu_channel channel = {
        .target = MU_MORPH_WEIGHTS, .width = 1, .key_count = 2, .times = times, .values = plain};
    float value = 0;
    mu_channel_sample(&channel, 1.5F, &value);
    assert_near(value, 4, 1e-6);
    channel.interpolation = MU_STEP;
    mu_channel_sample(&channel, 1.5F, &value);
    assert_near(value, 2, 0);
    channel.interpolation = MU_CUBIC;
    channel.values = cubic;
    mu_channel_sample(&channel, 1.5F, &value);
    assert_near(value, 0.84375 * 2 + 0.140625 * 2 + 0.15625 * 10 - 0.046875 * 8, 1e-6);
    mu_channel_sample(&channel, 9, &value);
    assert_near(value, 10, 0);
}

static void weights_are_merged_sorted_and_normalised(void **state) {
    (void)state;
    uint16_t joints[] = {3, 7, 3, 9};
    float weights[] = {0.2F, 0.3F, 0.4F, 0.0001F};
    assert_int_equal(mu_weights_tidy(joints, weights, 4, 4, MU_SMALLEST_WEIGHT), 2);
    assert_memory_equal(joints, ((uint16_t[]){3, 7, 0, 0}), sizeof joints);
    assert_near(weights[0], 2.0 / 3, 1e-6);
    assert_near(weights[2], 0, 0);
    float none[] = {0, 0};
    assert_int_equal(mu_weights_tidy(joints, none, 2, 2, 0), 1);
    assert_int_equal(joints[0], 3);
    assert_near(none[0], 1, 0);
}

static void a_skinned_part_follows_its_joints_and_not_its_node(void **state) {
    muster_job *job = *state;
    mu_model *tube = test_tube(job, 3, 4);
    tube->nodes.items[2].rest.translation = mu_v3(5, 5, 5);
    mu_posed_mesh mesh;
    assert_done(job, mu_posed_mesh_init(job, &job->arena, tube, &tube->levels[0], 0, &mesh));
    mu_posed_mesh_sample(&mesh, (mu_moment){0, 7});
    assert_vec3_near(mesh.positions[0], mu_v3(0, 0, 0.1F), 1e-6);
    assert_vec3_near(mesh.positions[10], mu_v3(-1, 1, 0.1F), 1e-6);
    muster_model_destroy(tube);
}

static void parents_come_first_whatever_the_file_order(void **state) {
    muster_job *job = *state;
    mu_model *model = mu_model_create(job, "nodes");
    const int32_t parents[] = {2, MU_NONE, 1, MU_NONE, 1};
    for (size_t i = 0; i < MU_COUNT(parents); i++) {
        test_add_node(model, "", parents[i], mu_v3(0, 0, 0));
    }
    const int32_t expected[] = {1, 2, 0, 4, 3};
    assert_memory_equal(mu_model_node_order(model, &job->arena), expected, sizeof expected);
    muster_model_destroy(model);
}

static void a_transformed_morph_gives_the_transformed_shape(void **state) {
    muster_job *job = *state;
    const float slant = sqrtf(0.5F);
    mu_morph morph = {.positions = (mu_vec3[]){{1, 0, 0}, {0, 0, 0}},
                      .normals = (mu_vec3[]){{slant, slant - 1, 0}, {0, 0, 0}}};
    const mu_primitive source = {.vertex_count = 2,
                                 .index_count = 3,
                                 .indices = (uint32_t[]){0, 0, 1},
                                 .positions = (mu_vec3[]){{1, 1, 0}, {0, 0, 0}},
                                 .normals = (mu_vec3[]){{0, 1, 0}, {0, 1, 0}},
                                 .tangents = (float[]){1, 0, 0, 1, 1, 0, 0, 1},
                                 .morphs = &morph};
    mu_matrix mirror =
        mu_matrix_from_columns(mu_v3(-2, 0, 0), mu_v3(0, 1, 0), mu_v3(0, 0, 1), mu_v3(0, 0, 5));
    mu_primitive moved = source;
    assert_true(mu_primitive_transform(&job->arena, &moved, 1, &mirror, 1));
    assert_true(mu_primitive_flip(&job->arena, &moved));
    assert_vec3_near(mu_add(moved.positions[0], moved.morphs->positions[0]), mu_v3(-4, 1, 5), 1e-6);
    // The plane x + y = 0 becomes -x / 2 + y = 0.
    assert_vec3_near(mu_add(moved.normals[0], moved.morphs->normals[0]), mu_normalize(mu_v3(-1, 2, 0)), 1e-6);
    assert_vec3_near(moved.morphs->normals[1], mu_v3(0, 0, 0), 0);
    assert_true(moved.tangents[0] == -1 && moved.tangents[3] == -1 && moved.indices[1] == 1);
    assert_true(source.tangents[3] == 1 && source.indices[1] == 0 && morph.positions[0].x == 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_interpolation_gives_its_own_exact_value),
        cmocka_unit_test(weights_are_merged_sorted_and_normalised),
        TEST_WITH_JOB(a_skinned_part_follows_its_joints_and_not_its_node),
        TEST_WITH_JOB(parents_come_first_whatever_the_file_order),
        TEST_WITH_JOB(a_transformed_morph_gives_the_transformed_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
