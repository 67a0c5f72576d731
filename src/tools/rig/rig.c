#include "tools/rig/rig.h"

#include "tools/model/key_rate.h"
#include "tools/rig/bone_name.h"
#include "tools/support/text.h"

#include <string.h>

#define MOST_QUOTED 8
#define MOST_PREFIX_WORDS 4

static void link_nodes(mu_rig *rig) {
    for (int32_t node = 0; node < rig->count; node++) {
        rig->nodes[node].first_child = rig->nodes[node].next_sibling = MU_NONE;
    }
    for (int32_t rank = rig->count - 1; rank >= 0; rank--) {
        int32_t index = rig->rest.order[rank];
        mu_rig_node *node = &rig->nodes[index];
        node->rank = (uint32_t)rank;
        node->subtree_size++;
        node->subtree_weight += node->weight;
        if (mu_rig_parent(rig, index) != MU_NONE) {
            mu_rig_node *parent = &rig->nodes[mu_rig_parent(rig, index)];
            node->next_sibling = parent->first_child;
            parent->first_child = index;
            parent->subtree_size += node->subtree_size;
            parent->subtree_weight += node->subtree_weight;
        }
    }
}

static void weigh_part(mu_rig *rig, const mu_part *part) {
    const mu_mesh *mesh = &rig->model->meshes.items[part->mesh];
    for (const mu_primitive *primitive = mesh->primitives;
         primitive < mesh->primitives + mesh->primitive_count; primitive++) {
        if (part->skin == MU_NONE || primitive->influence_count == 0) {
            rig->nodes[part->node].weight += (float)primitive->vertex_count;
            continue;
        }
        const mu_skin *skin = &rig->model->skins.items[part->skin];
        for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count; slot++) {
            uint16_t joint = primitive->joints[slot];
            mu_rig_node *node = &rig->nodes[skin->joints[joint]];
            mu_vec3 local = mu_matrix_point(&skin->inverse_binds[joint],
                                            primitive->positions[slot / primitive->influence_count]);
            node->weight += primitive->weights[slot];
            node->flesh = mu_add_scaled(node->flesh, local, primitive->weights[slot]);
        }
    }
}

static void find_meshes(mu_rig *rig) {
    for (uint32_t level = 0; level < rig->model->level_count; level++) {
        const mu_part_list *parts = &rig->model->levels[level].parts;
        for (size_t i = 0; i < parts->count; i++) {
            rig->nodes[parts->items[i].node].holds_mesh = true;
            if (level == 0) {
                weigh_part(rig, &parts->items[i]);
            }
        }
    }
}

static void find_motion(mu_rig *rig) {
    for (size_t i = 0; i < rig->model->clips.count; i++) {
        const mu_clip *clip = &rig->model->clips.items[i];
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            const mu_channel *channel = &clip->channels[j];
            const mu_transform *rest = &rig->model->nodes.items[channel->node].rest;
            const float *values[] = {&rest->translation.x, &rest->rotation.x, &rest->scale.x};
            mu_rig_node *node = &rig->nodes[channel->node];
            if (channel->target != MU_MORPH_WEIGHTS) {
                node->moves = node->moves || mu_channel_leaves(channel, values[channel->target]);
                node->translates |= channel->target == MU_TRANSLATION && mu_channel_moves(channel);
            }
        }
    }
}

static void find_bones(mu_rig *rig, const bool *joints) {
    for (int32_t rank = 0; rank < rig->count; rank++) {
        int32_t index = rig->rest.order[rank];
        int32_t parent = mu_rig_parent(rig, index);
        mu_rig_node *node = &rig->nodes[index];
        bool is_prop = node->holds_mesh && node->first_child == MU_NONE;
        bool in_skeleton =
            rig->model->skins.count == 0 || (parent != MU_NONE && rig->nodes[parent].is_bone && !is_prop);
        node->is_joint = joints[index];
        node->is_bone = node->is_joint || (in_skeleton && !rig->model->nodes.items[index].camera_or_light &&
                                           !mu_text_starts_with(mu_rig_name(rig, index), MU_SOCKET_PREFIX));
    }
}

// The prefix of `word_count` words that most bones have, if there is one, by Boyer and Moore's majority vote.
// Gives how many have it, or 0.
static int32_t vote_on_prefix(const mu_rig *rig, int word_count, char leader[MU_BONE_NAME_BYTES]) {
    int32_t votes = 0;
    int32_t bones = 0;
    leader[0] = '\0';
    for (int pass = 0; pass < 2; pass++) {
        votes = bones = 0;
        for (int32_t node = 0; node < rig->count; node++) {
            char words[MU_BONE_NAME_BYTES];
            if (!rig->nodes[node].is_bone) {
                continue;
            }
            mu_bone_name_prefix(mu_rig_name(rig, node), word_count, words);
            if (pass == 0 && votes == 0) {
                memcpy(leader, words, strlen(words) + 1);
            }
            votes += strcmp(words, leader) == 0 ? 1 : pass - 1;
            bones++;
        }
    }
    return leader[0] && votes > 1 && 2 * votes > bones ? votes : 0;
}

// A further word belongs to it only if it costs no bone.
static const char *find_prefix(const mu_rig *rig, mu_arena *arena) {
    const char *prefix = "";
    char words[MU_BONE_NAME_BYTES];
    int32_t needed = 1;
    for (int count = 1; count <= MOST_PREFIX_WORDS; count++) {
        int32_t votes = vote_on_prefix(rig, count, words);
        if (votes < needed) {
            break;
        }
        needed = votes;
        prefix = mu_arena_string(arena, words);
    }
    return prefix;
}

bool mu_rig_init(mu_rig *rig, mu_arena *arena, const mu_model *model) {
    *rig = (mu_rig){.model = model, .count = (int32_t)model->nodes.count};
    rig->nodes = MU_NEW(arena, mu_rig_node, model->nodes.count);
    rig->bind = MU_NEW(arena, mu_matrix, model->nodes.count);
    const bool *joints = mu_joint_flags(model, arena);
    if (!mu_pose_init(&rig->rest, arena, model)) {
        return false;
    }
    find_meshes(rig);
    link_nodes(rig);
    find_bones(rig, joints);
    find_motion(rig);
    mu_rig_find_bind_pose(rig, arena);
    rig->prefix = find_prefix(rig, arena);
    mu_bounds bounds = mu_bounds_empty();
    for (int32_t node = 0; node < rig->count; node++) {
        bounds = rig->nodes[node].is_bone ? mu_bounds_include(bounds, mu_rig_position(rig, node)) : bounds;
    }
    rig->size = mu_bounds_size(bounds);
    return !arena->failed;
}

int32_t mu_rig_common_ancestor(const mu_rig *rig, int32_t a, int32_t b) {
    while (!mu_rig_contains(rig, a, b)) {
        a = mu_rig_parent(rig, a);
    }
    return a;
}

int32_t mu_rig_linked_ancestor(const mu_rig *rig, const int32_t *links, int32_t node) {
    do {
        node = mu_rig_parent(rig, node);
    } while (node != MU_NONE && links[node] == MU_NONE);
    return node;
}

int32_t mu_rig_main_child(const mu_rig *rig, int32_t node) {
    int32_t best = MU_NONE;
    uint32_t most = 0;
    for (int32_t child = rig->nodes[node].first_child; child != MU_NONE;
         child = rig->nodes[child].next_sibling) {
        const mu_rig_node *own = &rig->nodes[child];
        uint32_t merit = own->subtree_size + (own->subtree_weight > 0 ? (uint32_t)rig->count : 0);
        if (own->is_bone && merit > most) {
            best = child;
            most = merit;
        }
    }
    return best;
}

static float primitive_reach(const mu_rig *rig, const mu_skin *skin, const mu_primitive *primitive,
                             int32_t node, mu_vec3 direction) {
    float reach = 0;
    for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count; slot++) {
        uint16_t joint = primitive->joints[slot];
        if (skin->joints[joint] == node && primitive->weights[slot] > 0.5F) {
            mu_vec3 local = mu_matrix_point(&skin->inverse_binds[joint],
                                            primitive->positions[slot / primitive->influence_count]);
            reach = MU_MAX(reach, mu_dot(mu_matrix_vector(&rig->bind[node], local), direction));
        }
    }
    return reach;
}

float mu_rig_skin_reach(const mu_rig *rig, int32_t node, mu_vec3 direction) {
    const mu_model *model = rig->model;
    float reach = 0;
    for (size_t i = 0; i < model->levels[0].parts.count; i++) {
        const mu_part *part = &model->levels[0].parts.items[i];
        const mu_mesh *mesh = &model->meshes.items[part->mesh];
        for (uint32_t j = 0; part->skin != MU_NONE && j < mesh->primitive_count; j++) {
            reach = fmaxf(reach, primitive_reach(rig, &model->skins.items[part->skin], &mesh->primitives[j],
                                                 node, direction));
        }
    }
    return reach;
}

size_t mu_rig_quote_names(const mu_rig *rig, const bool *flags, mu_buffer *text) {
    size_t count = 0;
    for (int32_t node = 0; node < rig->count; node++) {
        if (flags[node] && ++count <= MOST_QUOTED) {
            mu_buffer_text(text, count > 1 ? ", '" : "'");
            mu_buffer_text(text, mu_rig_name(rig, node));
            mu_buffer_text(text, "'");
        }
    }
    if (count > MOST_QUOTED) {
        mu_buffer_text(text, ", ...");
    }
    return count;
}
