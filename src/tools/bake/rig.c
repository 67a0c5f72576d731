// Choosing the rig that animates, or the bone that rigid equipment sits on.
#include "tools/bake/key_rate.h"
#include "tools/bake/steps.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/support/config_json.h"

#include <string.h>

static const float *rest_value(const mu_node *node, mu_target target) {
    if (target == MU_ROTATION) {
        return (const float *)&node->rest.rotation;
    }
    return (const float *)(target == MU_SCALE ? &node->rest.scale : &node->rest.translation);
}

static void find_animated_nodes(mu_baker *baker) {
    const mu_model *model = baker->model;
    for (size_t i = 0; i < model->clips.count; i++) {
        for (uint32_t j = 0; j < model->clips.items[i].channel_count; j++) {
            const mu_channel *channel = &model->clips.items[i].channels[j];
            if (channel->target != MU_MORPH_WEIGHTS && !baker->is_animated[channel->node]) {
                const float *rest = rest_value(mu_baker_node(baker, channel->node), channel->target);
                baker->is_animated[channel->node] = mu_channel_leaves(channel, rest);
            }
        }
    }
}

// The skins that some level uses, or all of them if none does.
static bool *find_used_skins(const mu_baker *baker) {
    const mu_model *model = baker->model;
    bool *used = MU_NEW(baker->arena, bool, model->skins.count);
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
static void find_bones(mu_baker *baker, bool *holds_bone) {
    const mu_model *model = baker->model;
    for (size_t i = 0; i < model->skins.count; i++) {
        for (uint32_t j = 0; j < model->skins.items[i].joint_count; j++) {
            baker->is_bone[model->skins.items[i].joints[j]] = true;
        }
    }
    for (size_t i = model->nodes.count; i-- > 0;) {
        int32_t node = baker->rest.order[i];
        int32_t parent = mu_baker_node(baker, node)->parent;
        baker->is_bone[node] |= holds_bone[node] && baker->is_animated[node];
        holds_bone[node] |= baker->is_bone[node];
        if (parent != MU_NONE) {
            holds_bone[parent] |= holds_bone[node];
        }
    }
}

// A rig is the bones that skins and parents tie together, with all that hangs from them.
static void join_rigs(mu_baker *baker, uint32_t *rigs) {
    const mu_model *model = baker->model;
    for (size_t i = 0; i < model->skins.count; i++) {
        const mu_skin *skin = &model->skins.items[i];
        for (uint32_t j = 1; j < skin->joint_count; j++) {
            mu_sets_join(rigs, (uint32_t)skin->joints[0], (uint32_t)skin->joints[j]);
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t node = baker->rest.order[i];
        int32_t parent = mu_baker_node(baker, node)->parent;
        bool hangs = parent != MU_NONE && baker->roles[parent] != MU_ROLE_SCENERY;
        if (hangs) {
            mu_sets_join(rigs, (uint32_t)node, (uint32_t)parent);
        }
        baker->roles[node] = hangs || baker->is_bone[node] ? MU_ROLE_OTHER_RIG : MU_ROLE_SCENERY;
    }
}

// Whether the names down to the node end with `path`. A leading slash ties the path to a root.
static bool has_path(const mu_baker *baker, int32_t node, const char *path) {
    size_t length = strlen(path);
    while (node != MU_NONE) {
        const char *name = mu_baker_node(baker, node)->name;
        size_t size = strlen(name);
        if (size > length || memcmp(path + length - size, name, size) != 0) {
            return false;
        }
        length -= size;
        node = mu_baker_node(baker, node)->parent;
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

static bool is_at_or_under(const mu_baker *baker, int32_t node, int32_t top) {
    while (node != MU_NONE && node != top) {
        node = mu_baker_node(baker, node)->parent;
    }
    return node == top;
}

static bool find_named_bone(mu_baker *baker, const bool *holds_bone, int32_t *bone) {
    const mu_model *model = baker->model;
    const char *path = baker->options.skeleton;
    size_t at = 0;
    while (at < model->nodes.count &&
           !(holds_bone[baker->rest.order[at]] && has_path(baker, baker->rest.order[at], path))) {
        at++;
    }
    for (size_t i = at; i < model->nodes.count; i++) {
        *bone = baker->rest.order[i];
        if (baker->is_bone[*bone] && is_at_or_under(baker, *bone, baker->rest.order[at])) {
            return true;
        }
    }
    MU_LIST(const char *) names = {0};
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (holds_bone[i] && !MU_LIST_PUSH(baker->arena, &names, model->nodes.items[i].name)) {
            return false;
        }
    }
    if (names.count == 0) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_ARGUMENT,
                            "there is no rig at '%s' or anywhere; bake without --skeleton", path);
    }
    const char *slash = strrchr(path, '/');
    return MU_BAKE_FAIL(
        baker, MUSTER_ERROR_ARGUMENT, "there is no rig at '%s'; did you mean '%s'?", path,
        mu_names_nearest(MU_NAMES("node", names.items, names.count), slash ? slash + 1 : path));
}

// In the order of the node tree.
static int32_t first_bone_in_use(mu_baker *baker, uint32_t *rigs) {
    const mu_model *model = baker->model;
    const bool *used_skins = find_used_skins(baker);
    bool *used_rigs = MU_NEW(baker->arena, bool, model->nodes.count);
    if (baker->arena->failed) {
        return MU_NONE;
    }
    for (size_t i = 0; i < model->skins.count; i++) {
        if (used_skins[i] && model->skins.items[i].joint_count > 0) {
            used_rigs[mu_sets_find(rigs, (uint32_t)model->skins.items[i].joints[0])] = true;
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (used_rigs[mu_sets_find(rigs, (uint32_t)baker->rest.order[i])]) {
            return baker->rest.order[i];
        }
    }
    return MU_NONE;
}

static bool check_single_bone(mu_baker *baker, const mu_part *part, const mu_primitive *primitive) {
    const mu_model *model = baker->model;
    size_t slot_count = (size_t)primitive->vertex_count * primitive->influence_count;
    for (size_t i = 0; primitive->topology == MU_TRIANGLES && i < slot_count; i++) {
        int32_t bone = model->skins.items[part->skin].joints[primitive->joints[i]];
        if (primitive->weights[i] > 0 && baker->carrier != MU_NONE && bone != baker->carrier) {
            return MU_BAKE_FAIL(
                baker, MUSTER_ERROR_DATA,
                "mesh '%s' follows the bone '%s', but rigid equipment follows one bone and '%s' is in "
                "use too; weight it all to one, or bake without --rigid",
                model->meshes.items[part->mesh].name, mu_baker_node(baker, bone)->name,
                mu_baker_node(baker, baker->carrier)->name);
        }
        baker->carrier = primitive->weights[i] > 0 ? bone : baker->carrier;
    }
    return true;
}

static bool choose_carrier(mu_baker *baker) {
    const mu_model *model = baker->model;
    baker->is_rigid = true;
    for (uint32_t level = 0; level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            const mu_part *part = &model->levels[level].parts.items[i];
            const mu_mesh *mesh = &model->meshes.items[part->mesh];
            for (uint32_t j = 0; part->skin != MU_NONE && j < mesh->primitive_count; j++) {
                if (!check_single_bone(baker, part, &mesh->primitives[j])) {
                    return false;
                }
            }
        }
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        baker->roles[i] = MU_ROLE_RIG;
    }
    return true;
}

// With no skin, the nodes themselves are the rig: a machine of rigid parts, or a mesh with morphs.
static void animate_nodes(mu_baker *baker) {
    for (size_t i = 0; i < baker->model->nodes.count; i++) {
        baker->roles[i] = MU_ROLE_RIG;
        baker->is_bone[i] = mu_baker_node(baker, (int32_t)i)->parent == MU_NONE || baker->is_animated[i];
    }
}

mu_role mu_baker_part_role(const mu_baker *baker, const mu_part *part) {
    const mu_skin *skin = part->skin == MU_NONE ? NULL : &baker->model->skins.items[part->skin];
    return baker->roles[skin && skin->joint_count > 0 ? skin->joints[0] : part->node];
}

bool mu_bake_choose_rig(mu_baker *baker) {
    size_t count = baker->model->nodes.count;
    baker->carrier = MU_NONE;
    baker->roles = MU_NEW(baker->arena, mu_role, count);
    baker->is_bone = MU_NEW(baker->arena, bool, count);
    baker->is_animated = MU_NEW(baker->arena, bool, count);
    bool *holds_bone = MU_NEW(baker->arena, bool, count);
    uint32_t *rigs = mu_sets_create(baker->arena, (uint32_t)count);
    if (baker->arena->failed) {
        return false;
    }
    if (baker->options.rigid) {
        return choose_carrier(baker);
    }
    find_animated_nodes(baker);
    find_bones(baker, holds_bone);
    join_rigs(baker, rigs);
    int32_t bone = first_bone_in_use(baker, rigs);
    if (baker->arena->failed || (baker->options.skeleton && !find_named_bone(baker, holds_bone, &bone))) {
        return false;
    }
    if (bone == MU_NONE && baker->model->clips.count == 0) {
        return choose_carrier(baker);
    }
    if (bone == MU_NONE) {
        animate_nodes(baker);
        return true;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool chosen = mu_sets_find(rigs, i) == mu_sets_find(rigs, (uint32_t)bone);
        baker->roles[i] = chosen ? MU_ROLE_RIG : baker->roles[i];
    }
    return true;
}
