// The largest skin keeps its joints and its bind space. Every other bone is given a place in that bind pose:
// another skin's by a joint that the two share, and a rigid part's by where it hangs at rest.
#include "tools/proxy/merged_skin.h"

typedef struct skin_builder {
    mu_model *model;
    const mu_posed_mesh *rest;
    const bool *moving_nodes;
    const bool *is_joint;
    mu_matrix from_world;    // at rest, into the bind space
    mu_matrix *binds;        // per node that has a joint
    uint32_t *joint_numbers; // per node; UINT32_MAX: none yet
    MU_LIST(int32_t) joints;
    MU_LIST(mu_matrix) inverse_binds;
} skin_builder;

static mu_matrix inverse_of(const mu_matrix *matrix) {
    mu_matrix inverse;
    mu_matrix_invert(matrix, &inverse);
    return inverse;
}

static void add_joint(skin_builder *work, int32_t node, mu_matrix bind, mu_matrix inverse_bind) {
    if (work->joint_numbers[node] == UINT32_MAX) {
        work->joint_numbers[node] = (uint32_t)work->joints.count;
        work->binds[node] = bind;
    }
    (void)MU_LIST_PUSH(&work->model->arena, &work->joints, node);
    (void)MU_LIST_PUSH(&work->model->arena, &work->inverse_binds, inverse_bind);
}

// Where a node is in the bind pose, if it keeps its rest pose against the nearest joint at or above it.
static mu_matrix bind_of(const skin_builder *work, int32_t node) {
    const mu_matrix *worlds = work->rest->pose.worlds;
    int32_t above = node;
    while (above != MU_NONE && work->joint_numbers[above] == UINT32_MAX) {
        above = work->model->nodes.items[above].parent;
    }
    if (above == MU_NONE || above == node) {
        return above == node ? work->binds[node] : mu_matrix_multiply(&work->from_world, &worlds[node]);
    }
    mu_matrix undo = inverse_of(&worlds[above]);
    mu_matrix relative = mu_matrix_multiply(&undo, &worlds[node]);
    return mu_matrix_multiply(&work->binds[above], &relative);
}

static void add_skinned(skin_builder *work, const mu_submesh *submesh) {
    const mu_bone *bones = work->rest->surface.bones + submesh->first_bone;
    const mu_bone *anchor = bones;
    for (uint32_t i = submesh->bone_count; i-- > 0;) {
        anchor = work->joint_numbers[bones[i].node] != UINT32_MAX ? &bones[i] : anchor;
    }
    mu_matrix anchor_bind = bind_of(work, anchor->node);
    mu_matrix to_merged = mu_matrix_multiply(&anchor_bind, &anchor->inverse_bind);
    for (uint32_t i = 0; i < submesh->bone_count; i++) {
        mu_matrix own = inverse_of(&bones[i].inverse_bind);
        mu_matrix bind = mu_matrix_multiply(&to_merged, &own);
        if (work->joint_numbers[bones[i].node] == UINT32_MAX) {
            add_joint(work, bones[i].node, bind, inverse_of(&bind));
        }
    }
}

// The nearest node at or above a bone's that is a joint, moves or is a root.
static int32_t moving_ancestor(const skin_builder *work, int32_t node) {
    const mu_node *nodes = work->model->nodes.items;
    while (!work->is_joint[node] && !work->moving_nodes[node] && nodes[node].parent != MU_NONE) {
        node = nodes[node].parent;
    }
    return node;
}

static const mu_submesh *largest_skinned(const mu_surface *surface) {
    const mu_submesh *largest = NULL;
    for (const mu_submesh *submesh = surface->submeshes;
         submesh < surface->submeshes + surface->submesh_count; submesh++) {
        if (submesh->skinned &&
            (!largest || submesh->primitive->index_count > largest->primitive->index_count)) {
            largest = submesh;
        }
    }
    return largest;
}

static bool moves_as_one(const skin_builder *work) {
    const mu_surface *surface = &work->rest->surface;
    int32_t first = moving_ancestor(work, surface->bones[0].node);
    for (uint32_t i = 1; i < surface->bone_count; i++) {
        int32_t other = moving_ancestor(work, surface->bones[i].node);
        bool both_still = !work->moving_nodes[first] && !work->moving_nodes[other] &&
                          !work->is_joint[first] && !work->is_joint[other];
        if (other != first && !both_still) {
            return false;
        }
    }
    return true;
}

static void gather_joints(skin_builder *work, const mu_submesh *largest) {
    const mu_surface *surface = &work->rest->surface;
    for (uint32_t i = 0; largest && i < largest->bone_count; i++) {
        const mu_bone *bone = &surface->bones[largest->first_bone + i];
        add_joint(work, bone->node, inverse_of(&bone->inverse_bind), bone->inverse_bind);
    }
    work->from_world = largest ? inverse_of(&work->rest->palette[largest->first_bone]) : mu_matrix_identity();
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        if (surface->submeshes[i].skinned) {
            add_skinned(work, &surface->submeshes[i]);
        }
    }
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        int32_t node = moving_ancestor(work, surface->bones[i].node);
        mu_matrix bind = bind_of(work, node);
        if (work->joint_numbers[node] == UINT32_MAX) {
            add_joint(work, node, bind, inverse_of(&bind));
        }
    }
}

bool mu_merge_skins(mu_model *model, mu_arena *scratch, const mu_posed_mesh *rest, const bool *moving_nodes,
                    int32_t node, mu_merged_skin *merged) {
    const mu_surface *surface = &rest->surface;
    skin_builder work = {model,
                         rest,
                         moving_nodes,
                         mu_joint_flags(model, scratch),
                         .binds = MU_NEW(scratch, mu_matrix, model->nodes.count),
                         .joint_numbers = mu_arena_unset_indices(scratch, model->nodes.count)};
    *merged = (mu_merged_skin){MU_NONE, MU_NEW(scratch, uint16_t, surface->bone_count),
                               MU_NEW(scratch, mu_matrix, surface->bone_count)};
    if (scratch->failed) {
        return false;
    }
    const mu_submesh *largest = largest_skinned(surface);
    bool is_skinned = largest || !moves_as_one(&work);
    work.from_world = inverse_of(&rest->pose.worlds[node]);
    if (is_skinned) {
        gather_joints(&work, largest);
        bool is_same = largest && work.joints.count == largest->bone_count;
        merged->skin = is_same ? largest->part.skin : (int32_t)model->skins.count;
        mu_skin skin = {"Merged", (uint32_t)work.joints.count, work.joints.items, work.inverse_binds.items,
                        NULL};
        (void)(is_same || MU_LIST_PUSH(&model->arena, &model->skins, skin));
    }
    for (uint32_t i = 0; i < surface->bone_count; i++) {
        mu_matrix bind = bind_of(&work, surface->bones[i].node);
        merged->to_merged[i] = mu_matrix_multiply(&bind, &surface->bones[i].inverse_bind);
        merged->joints[i] = (uint16_t)work.joint_numbers[moving_ancestor(&work, surface->bones[i].node)];
    }
    return !model->arena.failed;
}
