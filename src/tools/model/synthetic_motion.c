// Motion for a rig that has none, or for the bones and morphs that its clips leave still. Its
// names and axes are unknown, so each joint's range comes from
// where it is: limbs bend far, and a long chain such as a spine or a tail shares its bend out.
#include "tools/model/training_poses.h"

#include "base/random.h"
#include "tools/model/bone_groups.h"
#include "tools/model/key_rate.h"
#include "tools/model/surface.h"

#include <string.h>

enum {
    KEY_COUNT = 25
};

#define KEY_SECONDS 0.25F
#define LIMB_BEND (MU_PI / 3)
#define LEAF_BEND (MU_PI / 12) // eyes, jaws, helpers and finger tips
#define SAME_WEIGHT 1e-3F      // of a morph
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

static float *make_times(mu_arena *arena) {
    float *times = MU_NEW(arena, float, KEY_COUNT);
    for (size_t key = 0; times && key < KEY_COUNT; key++) {
        times[key] = (float)key * KEY_SECONDS;
    }
    return times;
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
    float *times = make_times(arena);
    mu_clip clip = {.name = "synthetic", .end = (KEY_COUNT - 1) * KEY_SECONDS};
    clip.channels = MU_NEW(arena, mu_channel, model->nodes.count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (int32_t node = 0; node < (int32_t)model->nodes.count; node++) {
        if (shapes[node].is_joint && shapes[node].has_joint_above) {
            clip.channels[clip.channel_count++] = make_channel(model, node, &shapes[node], times);
        }
    }
    *added = clip.channel_count > 0 && MU_LIST_PUSH(arena, &model->clips, clip);
    return mu_job_check(job, arena);
}

// Per node: whether it moves vertices of LOD0, and no clip moves it or any below it. A still bone in the
// middle of a limb is no skirt, and a twist bone follows others.
static bool *find_still_joints(muster_job *job, mu_model *model, const joint_shape *shapes) {
    mu_arena scratch = mu_job_arena(job);
    bool *still = MU_NEW(&model->arena, bool, model->nodes.count);
    bool *is_driven = MU_NEW(&scratch, bool, model->nodes.count);
    const uint8_t *groups = mu_bone_groups(model, &scratch);
    mu_surface surface;
    bool ok = mu_job_check(job, &model->arena) &&
              mu_surface_init(job, &scratch, model, &model->levels[0], &surface);
    for (size_t i = 0; ok && i < (size_t)surface.vertex_count * surface.influence_count; i++) {
        int32_t node = surface.bones[surface.vertex_bones[i]].node;
        still[node] |= surface.vertex_weights[i] > 0 && shapes[node].is_joint &&
                       shapes[node].has_joint_above && !(groups[node] >> MU_GROUP_TWIST & 1);
    }
    for (const mu_clip *clip = model->clips.items; ok && clip < model->clips.items + model->clips.count;
         clip++) {
        for (const mu_channel *channel = clip->channels; channel < clip->channels + clip->channel_count;
             channel++) {
            const mu_quat *rest = &model->nodes.items[channel->node].rest.rotation;
            const float rotation[4] = {rest->x, rest->y, rest->z, rest->w};
            bool moves = channel->target == MU_ROTATION
                             ? mu_channel_leaves(channel, rotation)
                             : channel->target != MU_MORPH_WEIGHTS && mu_channel_moves(channel);
            for (int32_t node = channel->node; moves && node != MU_NONE && !is_driven[node];
                 node = model->nodes.items[node].parent) {
                is_driven[node] = true;
                still[node] = false;
            }
        }
    }
    mu_arena_clear(&scratch);
    return ok ? still : NULL;
}

static bool is_played(const mu_model *model, int32_t node, uint32_t morph, float rest) {
    for (const mu_clip *clip = model->clips.items; clip < model->clips.items + model->clips.count; clip++) {
        for (const mu_channel *channel = clip->channels; channel < clip->channels + clip->channel_count;
             channel++) {
            bool is_own =
                channel->node == node && channel->target == MU_MORPH_WEIGHTS && morph < channel->width;
            for (uint32_t key = 0; is_own && key < channel->key_count; key++) {
                if (fabsf(mu_channel_key(channel, key)[morph] - rest) > SAME_WEIGHT) {
                    return true;
                }
            }
        }
    }
    return false;
}

// Each morph that no clip plays is fully on in one pose. That goes by its name, so that a face's meshes
// agree.
static uint32_t make_morph_channel(mu_model *model, const mu_part *part, float *times, mu_channel *channel) {
    const mu_mesh *mesh = &model->meshes.items[part->mesh];
    const float *rest = part->morph_weights ? part->morph_weights : mesh->morph_weights;
    *channel = (mu_channel){.node = part->node,
                            .target = MU_MORPH_WEIGHTS,
                            .width = mesh->morph_count,
                            .key_count = MU_MADE_UP_POSES};
    channel->times = times;
    channel->values = MU_NEW(&model->arena, float, (size_t)MU_MADE_UP_POSES * mesh->morph_count);
    uint32_t count = 0;
    for (uint32_t morph = 0; channel->values && morph < mesh->morph_count; morph++) {
        const char *name = mesh->morph_names[morph];
        bool is_still = !is_played(model, part->node, morph, rest[morph]);
        size_t pose = (name[0] ? mu_hash(0, name, strlen(name)) : morph) % MU_MADE_UP_POSES;
        for (size_t key = 0; key < MU_MADE_UP_POSES; key++) {
            channel->values[key * mesh->morph_count + morph] =
                is_still && key == pose ? rest[morph] < 0.5F : rest[morph];
        }
        count += is_still;
    }
    return count;
}

bool mu_add_made_up_motion(muster_job *job, mu_model *model, mu_made_up_motion *made_up) {
    mu_arena *arena = &model->arena;
    const mu_part_list *parts = &model->levels[0].parts;
    const joint_shape *shapes = find_shapes(model, arena);
    float *times = make_times(arena);
    mu_clip clip = {.name = "made-up", .end = (KEY_COUNT - 1) * KEY_SECONDS};
    clip.channels = MU_NEW(arena, mu_channel, model->nodes.count + parts->count);
    *made_up = (mu_made_up_motion){.poses = {MU_NEW(arena, mu_moment, MU_MADE_UP_POSES), 0}};
    made_up->nodes = mu_job_check(job, arena) ? find_still_joints(job, model, shapes) : NULL;
    if (!made_up->nodes) {
        return false;
    }
    for (int32_t node = 0; node < (int32_t)model->nodes.count; node++) {
        if (made_up->nodes[node]) {
            clip.channels[clip.channel_count++] = make_channel(model, node, &shapes[node], times);
        }
    }
    for (size_t i = 0; i < parts->count; i++) {
        uint32_t count =
            make_morph_channel(model, &parts->items[i], times, &clip.channels[clip.channel_count]);
        made_up->morph_count += count;
        clip.channel_count += count > 0;
    }
    for (; clip.channel_count > 0 && made_up->poses.count < MU_MADE_UP_POSES; made_up->poses.count++) {
        made_up->poses.items[made_up->poses.count] =
            (mu_moment){(int32_t)model->clips.count, times[made_up->poses.count]};
    }
    (void)(clip.channel_count == 0 || MU_LIST_PUSH(arena, &model->clips, clip));
    return mu_job_check(job, arena);
}
