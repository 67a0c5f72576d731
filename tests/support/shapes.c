#include "support/shapes.h"

#include "support/testing.h"
#include "tools/model/weights.h"

int32_t test_add_node(mu_model *model, const char *name, int32_t parent, mu_vec3 translation) {
    mu_node node = {.name = name, .parent = parent, .rest = mu_transform_identity()};
    node.rest.translation = translation;
    assert_true(MU_LIST_PUSH(&model->arena, &model->nodes, node));
    return (int32_t)model->nodes.count - 1;
}

size_t test_add_part(mu_model *model, const char *name, const mu_primitive *primitive, int32_t skin) {
    mu_arena *arena = &model->arena;
    mu_mesh mesh = {
        .name = name, .primitives = MU_COPY(arena, mu_primitive, primitive, 1), .primitive_count = 1};
    mu_part part = {.mesh = (int32_t)model->meshes.count, .skin = skin};
    part.node = test_add_node(model, name, MU_NONE, mu_v3(0, 0, 0));
    assert_true(MU_LIST_PUSH(arena, &model->meshes, mesh));
    assert_true(MU_LIST_PUSH(arena, &model->levels[0].parts, part));
    return model->levels[0].parts.count - 1;
}

void test_add_turn(mu_model *model, const char *name, int32_t node, mu_vec3 axis, float radians) {
    mu_arena *arena = &model->arena;
    const float times[] = {0, 1};
    const mu_quat keys[] = {mu_quat_identity(), mu_quat_from_axis_angle(axis, radians)};
    mu_channel channel = {.node = node, .target = MU_ROTATION, .width = 4, .key_count = 2};
    channel.times = MU_COPY(arena, float, times, 2);
    channel.values = MU_COPY(arena, float, keys, 8);
    mu_clip clip = {
        .name = name, .end = 1, .channels = MU_COPY(arena, mu_channel, &channel, 1), .channel_count = 1};
    assert_true(MU_LIST_PUSH(arena, &model->clips, clip));
}

static void set_tube_vertex(mu_primitive *tube, uint32_t vertex, float around, float along, float radius) {
    float angle = around < 1 ? 2 * MU_PI * around : 0; // the seam's two sides meet exactly
    float upper = mu_clamp((2 * along - 0.9F) / 0.2F, 0, 1);
    tube->normals[vertex] = mu_v3(sinf(angle), 0, cosf(angle));
    tube->positions[vertex] = mu_add_scaled(mu_v3(0, 2 * along, 0), tube->normals[vertex], radius);
    tube->attributes[0].values[2 * vertex] = around;
    tube->attributes[0].values[2 * vertex + 1] = along;
    tube->joints[2 * vertex + 1] = 1;
    tube->weights[2 * vertex] = 1 - upper;
    tube->weights[2 * vertex + 1] = upper;
    mu_weights_tidy(tube->joints + 2 * vertex, tube->weights + 2 * vertex, 2, 2, MU_SMALLEST_WEIGHT);
}

mu_primitive test_tube_primitive(mu_arena *arena, uint32_t rings, uint32_t sides, float radius) {
    uint32_t count = rings * (sides + 1);
    mu_attribute uv = {"TEXCOORD_0", 2, MU_NEW(arena, float, 2 * count)};
    mu_primitive tube = {
        .material = MU_NONE,
        .vertex_count = count,
        .indices = MU_NEW(arena, uint32_t, 6 * count),
        .positions = MU_NEW(arena, mu_vec3, count),
        .normals = MU_NEW(arena, mu_vec3, count),
        .attributes = MU_COPY(arena, mu_attribute, &uv, 1),
        .attribute_count = 1,
        .influence_count = 2,
        .joints = MU_NEW(arena, uint16_t, 2 * count),
        .weights = MU_NEW(arena, float, 2 * count),
    };
    for (uint32_t vertex = 0; vertex < count; vertex++) {
        uint32_t ring = vertex / (sides + 1);
        uint32_t side = vertex % (sides + 1);
        set_tube_vertex(&tube, vertex, (float)side / (float)sides, (float)ring / (float)(rings - 1), radius);
        uint32_t above = vertex + sides + 1;
        const uint32_t quad[] = {vertex, vertex + 1, above + 1, vertex, above + 1, above};
        for (size_t i = 0; ring + 1 < rings && side < sides && i < MU_COUNT(quad); i++) {
            tube.indices[tube.index_count++] = quad[i];
        }
    }
    return tube;
}

mu_model *test_tube(muster_job *job, uint32_t rings, uint32_t sides) {
    mu_model *model = mu_model_create(job, "tube");
    assert_non_null(model);
    mu_arena *arena = &model->arena;
    int32_t joints[2];
    joints[0] = test_add_node(model, "lower", MU_NONE, mu_v3(0, 0, 0));
    joints[1] = test_add_node(model, "upper", joints[0], mu_v3(0, 1, 0));
    mu_matrix binds[2] = {mu_matrix_identity(), mu_matrix_identity()};
    binds[1].m[1][3] = -1;
    mu_skin skin = {.name = "", .joint_count = 2};
    skin.joints = MU_COPY(arena, int32_t, joints, 2);
    skin.inverse_binds = MU_COPY(arena, mu_matrix, binds, 2);
    assert_true(MU_LIST_PUSH(arena, &model->skins, skin));
    mu_primitive tube = test_tube_primitive(arena, rings, sides, 0.1F);
    test_add_part(model, "tube", &tube, 0);
    test_add_turn(model, "bend", joints[1], mu_v3(0, 0, 1), MU_PI / 2);
    return model;
}
