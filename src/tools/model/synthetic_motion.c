// Motion for a rig that has none. Its names and axes are unknown, so each joint's range comes from
// where it is: limbs bend far, and a long chain such as a spine or a tail shares its bend out.
#include "tools/model/training_poses.h"

#include "base/random.h"

enum {
    KEY_COUNT = 25
};

#define KEY_SECONDS 0.25F
#define LIMB_BEND (MU_PI / 3)
#define LEAF_BEND (MU_PI / 12) // eyes, jaws, helpers and finger tips
#define TWIST_FRACTION 0.35F   // of the bend: limbs twist less than they swing
#define FULL_BEND_RUN 4.0F     // the joints of a limb; those further down a chain bend less

typedef struct joint_shape {
    bool is_joint;
    bool has_joint_above;
    uint32_t child_count; // joints alone
    uint32_t run;         // joints from the last fork down to this one
    mu_vec3 along;        // towards its children, in its own space
} joint_shape;

static joint_shape *find_shapes(const mu_model *model, mu_arena *arena) {
    const mu_node *nodes = model->nodes.items;
    joint_shape *shapes = MU_NEW(arena, joint_shape, model->nodes.count);
    const int32_t *order = mu_model_node_order(model, arena);
    if (arena->failed) {
        return NULL;
    }
    for (size_t i = 0; i < model->skins.count; i++) {
        for (uint32_t j = 0; j < model->skins.items[i].joint_count; j++) {
            shapes[model->skins.items[i].joints[j]].is_joint = true;
        }
    }
    for (size_t node = 0; node < model->nodes.count; node++) {
        if (shapes[node].is_joint && nodes[node].parent != MU_NONE) {
            joint_shape *parent = &shapes[nodes[node].parent];
            parent->child_count++;
            parent->along = mu_add(parent->along, nodes[node].rest.translation);
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (nodes[order[i]].parent != MU_NONE) {
            const joint_shape *parent = &shapes[nodes[order[i]].parent];
            shapes[order[i]].has_joint_above = parent->is_joint || parent->has_joint_above;
            shapes[order[i]].run = parent->is_joint && parent->child_count == 1 ? parent->run + 1 : 0;
        }
    }
    return shapes;
}

static float range_of(const joint_shape *shape) {
    if (shape->child_count == 0 && shape->run == 0) {
        return LEAF_BEND;
    }
    return LIMB_BEND * fminf(1, FULL_BEND_RUN / (float)(shape->run + 1)) /
           (shape->child_count > 1 ? 2.0F : 1.0F);
}

static mu_quat random_turn(mu_random *random, mu_vec3 along, float range) {
    float parts[3];
    for (size_t i = 0; i < 3; i++) {
        parts[i] = 2 * mu_random_unit(random) - 1;
    }
    mu_vec3 turn = mu_v3(parts[0], parts[1], parts[2]);
    turn = mu_add_scaled(turn, along, (TWIST_FRACTION - 1) * mu_dot(turn, along));
    return mu_quat_normalize(mu_quat_from_axis_angle(mu_normalize(turn), range * fminf(mu_length(turn), 1)));
}

static mu_channel make_channel(mu_model *model, int32_t node, const joint_shape *shape, float *times) {
    mu_random random = {(uint64_t)node};
    mu_quat keys[KEY_COUNT];
    for (size_t key = 0; key < KEY_COUNT; key++) {
        mu_quat turn = random_turn(&random, mu_normalize(shape->along), range_of(shape));
        keys[key] = mu_quat_multiply(model->nodes.items[node].rest.rotation, turn);
    }
    mu_channel channel = {.node = node, .target = MU_ROTATION, .width = 4, .key_count = KEY_COUNT};
    channel.times = times;
    channel.values = MU_COPY(&model->arena, float, keys, 4 * KEY_COUNT);
    return channel;
}

bool mu_add_synthetic_motion(muster_job *job, mu_model *model, bool *added) {
    *added = false;
    if (model->clips.count > 0 || model->skins.count == 0) {
        return true;
    }
    mu_arena *arena = &model->arena;
    const joint_shape *shapes = find_shapes(model, arena);
    float *times = MU_NEW(arena, float, KEY_COUNT);
    mu_clip clip = {.name = "synthetic", .end = (KEY_COUNT - 1) * KEY_SECONDS};
    clip.channels = MU_NEW(arena, mu_channel, model->nodes.count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (size_t key = 0; key < KEY_COUNT; key++) {
        times[key] = (float)key * KEY_SECONDS;
    }
    for (int32_t node = 0; node < (int32_t)model->nodes.count; node++) {
        if (shapes[node].is_joint && shapes[node].has_joint_above) {
            clip.channels[clip.channel_count++] = make_channel(model, node, &shapes[node], times);
        }
    }
    *added = clip.channel_count > 0 && MU_LIST_PUSH(arena, &model->clips, clip);
    return mu_job_check(job, arena);
}
