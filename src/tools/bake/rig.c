#include "tools/bake/rig.h"

#include "tools/mesh/disjoint_sets.h"
#include "tools/model/key_rate.h"

#include <string.h>

static const float *rest_value(const mu_node *node, mu_target target) {
    if (target == MU_ROTATION) {
        return (const float *)&node->rest.rotation;
    }
    return (const float *)(target == MU_SCALE ? &node->rest.scale : &node->rest.translation);
}

static void find_animated_nodes(mu_bake_rig *rig) {
    const mu_model *model = rig->input->model;
    for (size_t i = 0; i < model->clips.count; i++) {
        for (uint32_t j = 0; j < model->clips.items[i].channel_count; j++) {
            const mu_channel *channel = &model->clips.items[i].channels[j];
            if (channel->target != MU_MORPH_WEIGHTS && !rig->is_animated[channel->node]) {
                const float *rest = rest_value(mu_bake_node(rig->input, channel->node), channel->target);
                rig->is_animated[channel->node] = mu_channel_leaves(channel, rest);
            }
        }
    }
}

// The skins that some level uses, or all of them if none does.
static bool *find_used_skins(const mu_bake_rig *rig) {
    const mu_model *model = rig->input->model;
    bool *used = MU_NEW(rig->input->arena, bool, model->skins.count);
    bool any = false;
    for (uint32_t level = 0; used && level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            int32_t skin = model->levels[level].parts.items[i].skin;
            if (skin != MU_NONE) {
                any = used[skin] = true;
            }
        }
    }
    for (size_t i = 0; used && !any && i < model->skins.count; i++) {
        used[i] = true;
    }
    return used;
}

// An animated node above a joint is a bone too, although no skin lists it.
static void find_bones(mu_bake_rig *rig, bool *holds_bone) {
    const mu_model *model = rig->input->model;
    for (size_t i = model->nodes.count; i-- > 0;) {
        int32_t node = rig->input->rest.order[i];
        int32_t parent = mu_bake_node(rig->input, node)->parent;
        rig->is_bone[node] |= holds_bone[node] && rig->is_animated[node];
        holds_bone[node] |= rig->is_bone[node];
        if (parent != MU_NONE) {
            holds_bone[parent] |= holds_bone[node];
        }
    }
}

// A rig is the bones that skins and parents connect, with all that hangs from them.
static void join_rigs(mu_bake_rig *rig, uint32_t *rigs) {
    const mu_model *model = rig->input->model;
    for (size_t i = 0; i < model->skins.count; i++) {
        const mu_skin *skin = &model->skins.items[i];
        for (uint32_t j = 1; j < skin->joint_count; j++) {
            mu_sets_join(rigs, (uint32_t)skin->joints[0], (uint32_t)skin->joints[j]);
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t node = rig->input->rest.order[i];
        int32_t parent = mu_bake_node(rig->input, node)->parent;
        bool hangs = parent != MU_NONE && rig->roles[parent] != MU_ROLE_SCENERY;
        if (hangs) {
            mu_sets_join(rigs, (uint32_t)node, (uint32_t)parent);
        }
        rig->roles[node] = hangs || rig->is_bone[node] ? MU_ROLE_OTHER_RIG : MU_ROLE_SCENERY;
    }
}

// Whether the names down to the node end with `path`. A leading slash starts the path at a root.
static bool has_path(const mu_bake_rig *rig, int32_t node, const char *path) {
    size_t length = strlen(path);
    while (node != MU_NONE) {
        const char *name = mu_bake_node(rig->input, node)->name;
        size_t size = strlen(name);
        if (size > length || memcmp(path + length - size, name, size) != 0) {
            return false;
        }
        length -= size;
        node = mu_bake_node(rig->input, node)->parent;
        if (length == 0) {
            return size > 0;
        }
        if (path[--length] != '/') {
            return false;
        }
        if (length == 0) {
            return node == MU_NONE;
        }
    }
    return false;
}

static bool is_at_or_under(const mu_bake_rig *rig, int32_t node, int32_t top) {
    while (node != MU_NONE && node != top) {
        node = mu_bake_node(rig->input, node)->parent;
    }
    return node == top;
}

static bool find_named_bone(const mu_bake_rig *rig, const char *path, const bool *holds_bone, int32_t *bone) {
    const mu_model *model = rig->input->model;
    size_t at = 0;
    while (at < model->nodes.count &&
           !(holds_bone[rig->input->rest.order[at]] && has_path(rig, rig->input->rest.order[at], path))) {
        at++;
    }
    for (size_t i = at; i < model->nodes.count; i++) {
        *bone = rig->input->rest.order[i];
        if (rig->is_bone[*bone] && is_at_or_under(rig, *bone, rig->input->rest.order[at])) {
            return true;
        }
    }
    MU_LIST(const char *) names = {0};
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (holds_bone[i] && !MU_LIST_PUSH(rig->input->arena, &names, model->nodes.items[i].name)) {
            return false;
        }
    }
    if (names.count == 0) {
        return MU_BAKE_FAIL(rig->input, MUSTER_ERROR_ARGUMENT,
                            "there is no rig at '%s' or anywhere; bake without --skeleton", path);
    }
    const char *slash = strrchr(path, '/');
    return MU_BAKE_FAIL(
        rig->input, MUSTER_ERROR_ARGUMENT, "there is no rig at '%s'; did you mean '%s'?", path,
        mu_names_nearest(MU_NAMES("node", names.items, names.count), slash ? slash + 1 : path));
}

// In the order of the node tree.
static int32_t first_bone_in_use(mu_bake_rig *rig, uint32_t *rigs) {
    const mu_model *model = rig->input->model;
    const bool *used_skins = find_used_skins(rig);
    bool *used_rigs = MU_NEW(rig->input->arena, bool, model->nodes.count);
    if (rig->input->arena->failed) {
        return MU_NONE;
    }
    for (size_t i = 0; i < model->skins.count; i++) {
        if (used_skins[i] && model->skins.items[i].joint_count > 0) {
            used_rigs[mu_sets_find(rigs, (uint32_t)model->skins.items[i].joints[0])] = true;
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (used_rigs[mu_sets_find(rigs, (uint32_t)rig->input->rest.order[i])]) {
            return rig->input->rest.order[i];
        }
    }
    return MU_NONE;
}

static bool check_single_bone(mu_bake_rig *rig, const mu_part *part, const mu_primitive *primitive) {
    const mu_model *model = rig->input->model;
    size_t slot_count = (size_t)primitive->vertex_count * primitive->influence_count;
    for (size_t i = 0; primitive->topology == MU_TRIANGLES && i < slot_count; i++) {
        int32_t bone = model->skins.items[part->skin].joints[primitive->joints[i]];
        if (primitive->weights[i] > 0 && rig->rigid_bone != MU_NONE && bone != rig->rigid_bone) {
            return MU_BAKE_FAIL(
                rig->input, MUSTER_ERROR_DATA,
                "mesh '%s' follows the bone '%s', but rigid equipment follows one bone and '%s' is in "
                "use too; weight it all to one, or bake without --rigid",
                model->meshes.items[part->mesh].name, mu_bake_node(rig->input, bone)->name,
                mu_bake_node(rig->input, rig->rigid_bone)->name);
        }
        rig->rigid_bone = primitive->weights[i] > 0 ? bone : rig->rigid_bone;
    }
    return true;
}

static bool choose_rigid_bone(mu_bake_rig *rig) {
    const mu_model *model = rig->input->model;
    rig->is_rigid = true;
    for (uint32_t level = 0; level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            const mu_part *part = &model->levels[level].parts.items[i];
            const mu_mesh *mesh = &model->meshes.items[part->mesh];
            for (uint32_t j = 0; part->skin != MU_NONE && j < mesh->primitive_count; j++) {
                if (!check_single_bone(rig, part, &mesh->primitives[j])) {
                    return false;
                }
            }
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        rig->roles[i] = MU_ROLE_RIG;
    }
    return true;
}

// With no skin, the nodes themselves are the rig: a machine of rigid parts, or a mesh with morphs.
static void animate_nodes(mu_bake_rig *rig) {
    for (size_t i = 0; i < rig->input->model->nodes.count; i++) {
        rig->roles[i] = MU_ROLE_RIG;
        rig->is_bone[i] = mu_bake_node(rig->input, (int32_t)i)->parent == MU_NONE || rig->is_animated[i];
    }
}

mu_node_role mu_bake_part_role(const mu_bake_rig *rig, const mu_part *part) {
    const mu_skin *skin = part->skin == MU_NONE ? NULL : &rig->input->model->skins.items[part->skin];
    return rig->roles[skin && skin->joint_count > 0 ? skin->joints[0] : part->node];
}

bool mu_bake_is_skinned(const mu_bake_rig *rig, const mu_submesh *submesh) {
    return submesh->skinned && !rig->is_rigid && mu_bake_part_role(rig, &submesh->part) == MU_ROLE_RIG;
}

mu_node_rank *mu_bake_rank_nodes(const mu_bake_rig *rig, bool with_scenery) {
    size_t count = rig->input->model->nodes.count;
    mu_node_rank *ranks = MU_NEW(rig->input->arena, mu_node_rank, count);
    for (size_t i = 0; ranks && i < count; i++) {
        if (rig->roles[i] == MU_ROLE_RIG || (with_scenery && rig->roles[i] == MU_ROLE_SCENERY)) {
            ranks[i] = rig->is_bone[i] ? MU_RANK_JOINT : MU_RANK_OTHER;
        }
    }
    return ranks;
}

bool mu_bake_choose_rig(const mu_bake_input *input, bool rigid, const char *path, mu_bake_rig *rig) {
    *rig = (mu_bake_rig){.input = input, .rigid_bone = MU_NONE};
    size_t count = input->model->nodes.count;
    rig->roles = MU_NEW(input->arena, mu_node_role, count);
    rig->is_bone = rigid ? MU_NEW(input->arena, bool, count) : mu_joint_flags(input->model, input->arena);
    rig->is_animated = MU_NEW(input->arena, bool, count);
    bool *holds_bone = MU_NEW(input->arena, bool, count);
    uint32_t *rigs = mu_sets_create(input->arena, (uint32_t)count);
    if (input->arena->failed) {
        return false;
    }
    if (rigid) {
        return choose_rigid_bone(rig);
    }
    find_animated_nodes(rig);
    find_bones(rig, holds_bone);
    join_rigs(rig, rigs);
    int32_t bone = first_bone_in_use(rig, rigs);
    if (input->arena->failed || (path && !find_named_bone(rig, path, holds_bone, &bone))) {
        return false;
    }
    if (bone == MU_NONE && input->model->clips.count == 0) {
        return choose_rigid_bone(rig);
    }
    if (bone == MU_NONE) {
        animate_nodes(rig);
        return true;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool chosen = mu_sets_find(rigs, i) == mu_sets_find(rigs, (uint32_t)bone);
        rig->roles[i] = chosen ? MU_ROLE_RIG : rig->roles[i];
    }
    return true;
}
