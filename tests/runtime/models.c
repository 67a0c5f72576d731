#include "models.h"

#include "base/random.h"
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/model/pose.h"

enum {
    ROOT,
    SPINE,
    HEAD,
    ARM,
    HAND,
    LEG,
    FOOT,
    TAIL,
    JOINT_COUNT
};

static mu_vec3 random_vector(mu_random *random, float size) {
    mu_vec3 v;
    v.x = mu_random_unit(random) - 0.5F;
    v.y = mu_random_unit(random) - 0.5F;
    v.z = mu_random_unit(random) - 0.5F;
    return mu_scale(v, 2 * size);
}

static mu_quat random_turn(mu_random *random, float radians) {
    return mu_quat_from_axis_angle(mu_normalize(random_vector(random, 1)), radians);
}

static void add_joints(mu_model *puppet, mu_random *random) {
    static const char *const names[] = {"root", "spine", "head", "arm", "hand", "leg", "foot", "tail"};
    static const int32_t parents[] = {MU_NONE, ROOT, SPINE, SPINE, ARM, ROOT, LEG, ROOT};
    for (int i = 0; i < JOINT_COUNT; i++) {
        test_add_node(puppet, names[i], parents[i], random_vector(random, 0.3F));
        puppet->nodes.items[i].rest.rotation = random_turn(random, i == ROOT ? 0 : 0.6F);
    }
    puppet->nodes.items[ARM].rest.scale = mu_v3(1.1F, 1.1F, 1.1F);
    puppet->nodes.items[LEG].rest.scale = mu_v3(1.2F, 0.9F, 1);
    puppet->nodes.items[TAIL].rest.scale = mu_v3(-1, 1, 1);
}

static void add_skin(mu_model *puppet, mu_random *random) {
    mu_pose pose;
    assert_true(mu_pose_init(&pose, &puppet->arena, puppet));
    mu_skin skin = {.name = "", .joint_count = JOINT_COUNT};
    skin.joints = MU_NEW(&puppet->arena, int32_t, JOINT_COUNT);
    skin.inverse_binds = MU_NEW(&puppet->arena, mu_matrix, JOINT_COUNT);
    for (int i = 0; i < JOINT_COUNT; i++) {
        mu_transform away = {.rotation = random_turn(random, 0.2F), .scale = {1, 1, 1}};
        away.translation = random_vector(random, 0.05F);
        mu_matrix bind = mu_matrix_from_transform(&away);
        bind = mu_matrix_multiply(&pose.worlds[i], &bind);
        skin.joints[i] = i;
        assert_true(mu_matrix_invert(&bind, &skin.inverse_binds[i]));
    }
    assert_true(MU_LIST_PUSH(&puppet->arena, &puppet->skins, skin));
}

static mu_primitive skinned_tube(mu_model *puppet, uint32_t rings, uint32_t joint_count) {
    mu_primitive tube = test_tube_primitive(&puppet->arena, rings, 4, 0.1F);
    tube.morphs = MU_NEW(&puppet->arena, mu_morph, 1);
    tube.morphs->positions = MU_NEW(&puppet->arena, mu_vec3, tube.vertex_count);
    for (uint32_t vertex = 0; vertex < tube.vertex_count; vertex++) {
        tube.morphs->positions[vertex] = mu_scale(tube.normals[vertex], 0.1F);
        for (uint32_t i = 0; i < 2; i++) {
            tube.joints[2 * vertex + i] = (uint16_t)((vertex + i) % joint_count);
            tube.weights[2 * vertex + i] = i == 0 ? 0.75F : 0.25F;
        }
    }
    return tube;
}

// Coarser levels reuse the first's node, as generated ones do.
static mu_mesh *add_level(mu_model *model, const mu_primitive *primitive, int32_t skin, float screen_height) {
    uint32_t level = model->levels[0].parts.count ? model->level_count++ : 0;
    if (level == 0) {
        test_add_part(model, "body", primitive, skin);
    } else {
        mu_mesh mesh = {.name = "coarser", .primitive_count = 1};
        mesh.primitives = MU_COPY(&model->arena, mu_primitive, primitive, 1);
        mu_part part = model->levels[0].parts.items[0];
        part.mesh = (int32_t)model->meshes.count;
        assert_true(MU_LIST_PUSH(&model->arena, &model->meshes, mesh));
        assert_true(MU_LIST_PUSH(&model->arena, &model->levels[level].parts, part));
    }
    model->levels[level].screen_height = screen_height;
    return &model->meshes.items[model->meshes.count - 1];
}

static void add_levels(mu_model *puppet) {
    static const char *morph_names[] = {"bulge"};
    static const uint32_t joint_counts[] = {JOINT_COUNT, 4, 2};
    static const float screen_heights[] = {0.4F, 0.2F, 0.01F};
    for (uint32_t i = 0; i < 3; i++) {
        mu_primitive tube = skinned_tube(puppet, 4 - i, joint_counts[i]);
        mu_mesh *mesh = add_level(puppet, &tube, 0, screen_heights[i]);
        mesh->morph_count = 1;
        mesh->morph_names = morph_names;
        mesh->morph_weights = MU_NEW(&puppet->arena, float, 1);
    }
}

static mu_clip *add_clip(mu_model *puppet, const char *name) {
    mu_clip clip = {.name = name, .end = 1, .channels = MU_NEW(&puppet->arena, mu_channel, JOINT_COUNT)};
    assert_true(MU_LIST_PUSH(&puppet->arena, &puppet->clips, clip));
    return &puppet->clips.items[puppet->clips.count - 1];
}

// Three keys, at 0, 0.4 and 1 s.
static void add_channel(mu_model *puppet, mu_clip *clip, int32_t node, mu_target target,
                        mu_interpolation interpolation, const void *values) {
    static const float times[] = {0, 0.4F, 1};
    uint32_t width = target == MU_ROTATION ? 4 : target == MU_MORPH_WEIGHTS ? 1 : 3;
    clip->channels[clip->channel_count++] = (mu_channel){
        .node = node,
        .target = target,
        .interpolation = interpolation,
        .width = width,
        .key_count = 3,
        .times = MU_COPY(&puppet->arena, float, times, 3),
        .values = MU_COPY(&puppet->arena, float, values, (interpolation == MU_CUBIC ? 9 : 3) * width),
    };
}

static void add_turns(mu_model *puppet, mu_clip *clip, int32_t node, mu_interpolation how,
                      mu_random *random) {
    mu_quat keys[3];
    for (int i = 0; i < 3; i++) {
        keys[i] = mu_quat_multiply(puppet->nodes.items[node].rest.rotation, random_turn(random, 0.7F));
    }
    add_channel(puppet, clip, node, MU_ROTATION, how, keys);
}

static void add_clips(mu_model *puppet, mu_random *random) {
    mu_clip *clip = add_clip(puppet, "wave");
    for (int32_t joint = 0; joint < JOINT_COUNT; joint++) {
        add_turns(puppet, clip, joint, MU_LINEAR, random);
    }
    clip = add_clip(puppet, "squash");
    add_turns(puppet, clip, ARM, MU_LINEAR, random);
    add_channel(puppet, clip, SPINE, MU_SCALE, MU_LINEAR, (float[]){1, 1, 1, 1.5F, 0.5F, 1, 1, 1, 2});
    add_channel(puppet, clip, FOOT, MU_SCALE, MU_LINEAR, (float[]){1, 1, 1, 1, -1, 1, -1, -1, -1});
    add_channel(puppet, clip, puppet->levels[0].parts.items[0].node, MU_MORPH_WEIGHTS, MU_LINEAR,
                (float[]){0, 1, 0.5F});
    clip = add_clip(puppet, "stutter");
    add_turns(puppet, clip, SPINE, MU_STEP, random);
    mu_vec3 spline[9];
    for (size_t i = 0; i < MU_COUNT(spline); i++) {
        spline[i] = random_vector(random, 0.3F);
    }
    add_channel(puppet, clip, LEG, MU_TRANSLATION, MU_CUBIC, spline);
    add_channel(puppet, add_clip(puppet, "leave"), ROOT, MU_TRANSLATION, MU_LINEAR,
                (float[]){0, 0, 0, 4, 0, 0, 10, 0, 0});
    add_channel(puppet, add_clip(puppet, "swell"), HAND, MU_SCALE, MU_LINEAR,
                (float[]){1, 1, 1, 9, 9, 9, 50, 50, 50});
}

mu_model *test_puppet(muster_job *job) {
    mu_model *puppet = mu_model_create(job, "puppet");
    assert_non_null(puppet);
    mu_random random = {7};
    add_joints(puppet, &random);
    add_skin(puppet, &random);
    add_levels(puppet);
    int32_t socket = test_add_node(puppet, "attachment.hand", HAND, mu_v3(0.1F, 0, 0.05F));
    puppet->nodes.items[socket].rest.rotation = random_turn(&random, 1);
    test_add_node(puppet, "attachment.back", SPINE, mu_v3(0, 0, -0.2F));
    add_clips(puppet, &random);
    return puppet;
}

mu_model *test_rod(muster_job *job) {
    mu_model *rod = mu_model_create(job, "rod");
    assert_non_null(rod);
    for (uint32_t level = 0; level < 2; level++) {
        mu_primitive tube = test_tube_primitive(&rod->arena, 3 - level, 4, 0.02F);
        tube.influence_count = 0;
        tube.joints = NULL;
        tube.weights = NULL;
        add_level(rod, &tube, MU_NONE, level == 0 ? 0.3F : 0.02F);
    }
    test_add_node(rod, "attachment.tip", MU_NONE, mu_v3(0, 2, 0));
    return rod;
}
