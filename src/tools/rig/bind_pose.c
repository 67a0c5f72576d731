// The bind pose, from the skins. A joint's inverse bind gives its place in the mesh's own space, and files
// do not say where that space lay in the world: exporters fold a unit, an up axis or a quantization into it.
#include "tools/rig/rig.h"
#include "tools/rig/rotation.h"

#define SAME_SCALE 0.2F             // as a logarithm
#define MOST_LEAN MU_DEGREES(60.0F) // of a top joint at rest, from its bind pose
#define SAME_LEAN MU_DEGREES(1.0F)
#define MOST_TRAVEL 0.5F // likewise, in sizes of the skin

// Some exporters write the identity for joints that they know nothing of.
static bool has_place(const mu_rig *rig, const mu_skin *skin, uint32_t joint) {
    mu_matrix identity = mu_matrix_identity();
    mu_matrix inverse;
    const mu_node *node = &rig->model->nodes.items[skin->joints[joint]];
    bool is_blank = mu_matrix_near(&skin->inverse_binds[joint], &identity, 0) && node->parent != MU_NONE &&
                    rig->nodes[node->parent].is_joint && mu_length(node->rest.translation) > 0;
    return !is_blank && mu_matrix_invert(&skin->inverse_binds[joint], &inverse);
}

static mu_matrix place_in_mesh(const mu_skin *skin, uint32_t joint) {
    mu_matrix place;
    (void)mu_matrix_invert(&skin->inverse_binds[joint], &place);
    return place;
}

// The highest joint of those with a place, or of those that `among` flags. MU_NONE if there is none.
static int32_t top_joint(const mu_rig *rig, const mu_skin *skin, const bool *among) {
    int32_t top = MU_NONE;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        int32_t node = skin->joints[i];
        if ((!among || among[node]) && has_place(rig, skin, i) &&
            (top == MU_NONE || rig->nodes[node].subtree_size > rig->nodes[skin->joints[top]].subtree_size)) {
            top = (int32_t)i;
        }
    }
    return top;
}

static float skin_size(const mu_rig *rig, const mu_skin *skin) {
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        bounds = mu_bounds_include(bounds, mu_matrix_column(&rig->rest.worlds[skin->joints[i]], 3));
    }
    return mu_bounds_size(bounds);
}

static int32_t node_with_skin(const mu_model *model, int32_t skin) {
    const mu_part_list *parts = &model->levels[0].parts;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->items[i].skin == skin) {
            return parts->items[i].node;
        }
    }
    return MU_NONE;
}

// The mesh's space is the world's, its node's or the armature's: whichever puts the top joint nearest to
// where it rests. If none is near, the top joint is taken to rest as it was bound.
static mu_matrix find_mesh_space(const mu_rig *rig, int32_t skin_index, uint32_t top) {
    const mu_skin *skin = &rig->model->skins.items[skin_index];
    const mu_matrix *rest = &rig->rest.worlds[skin->joints[top]];
    const int32_t holders[] = {MU_NONE, node_with_skin(rig->model, skin_index),
                               mu_rig_parent(rig, skin->joints[top])};
    mu_matrix place = place_in_mesh(skin, top);
    mu_matrix best = mu_matrix_multiply(rest, &skin->inverse_binds[top]);
    float reach = MOST_TRAVEL * skin_size(rig, skin);
    float least_lean = MOST_LEAN;
    float least_travel = reach;
    for (size_t i = 0; i < MU_COUNT(holders); i++) {
        mu_matrix space = mu_world_or_identity(rig->rest.worlds, holders[i]);
        mu_matrix bound = mu_matrix_multiply(&space, &place);
        float lean = mu_rotation_angle(mu_rotation_of(&bound), mu_rotation_of(rest));
        float travel = mu_distance(mu_matrix_column(&bound, 3), mu_matrix_column(rest, 3));
        float growth = mu_matrix_determinant(&bound) / mu_matrix_determinant(rest);
        bool is_nearer =
            lean < least_lean - SAME_LEAN || (lean < least_lean + SAME_LEAN && travel < least_travel);
        if (growth > 0 && fabsf(logf(growth)) < 3 * SAME_SCALE && travel <= reach && is_nearer) {
            best = space;
            least_lean = lean;
            least_travel = travel;
        }
    }
    return best;
}

// A skin that shares a joint with an earlier one is lined up with it there.
static void place_skin(mu_rig *rig, int32_t index, bool *placed) {
    const mu_skin *skin = &rig->model->skins.items[index];
    int32_t shared = top_joint(rig, skin, placed);
    int32_t top = top_joint(rig, skin, NULL);
    if (top == MU_NONE) {
        return;
    }
    mu_matrix space = shared != MU_NONE
                          ? mu_matrix_multiply(&rig->bind[skin->joints[shared]], &skin->inverse_binds[shared])
                          : find_mesh_space(rig, index, (uint32_t)top);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        if (!placed[skin->joints[i]] && has_place(rig, skin, i)) {
            mu_matrix place = place_in_mesh(skin, i);
            rig->bind[skin->joints[i]] = mu_matrix_multiply(&space, &place);
            placed[skin->joints[i]] = rig->has_bind = true;
        }
    }
}

void mu_rig_find_bind_pose(mu_rig *rig, mu_arena *arena) {
    const mu_model *model = rig->model;
    bool *placed = MU_NEW(arena, bool, model->nodes.count);
    if (!placed) {
        return;
    }
    int32_t largest = 0;
    for (int32_t i = 0; i < (int32_t)model->skins.count; i++) {
        largest = model->skins.items[i].joint_count > model->skins.items[largest].joint_count ? i : largest;
    }
    for (size_t i = 0; i < model->skins.count; i++) {
        place_skin(rig, (int32_t)((largest + i) % model->skins.count), placed);
    }
    for (int32_t rank = 0; rank < rig->count; rank++) {
        int32_t node = rig->rest.order[rank];
        if (!placed[node]) {
            mu_matrix parent = mu_world_or_identity(rig->bind, mu_rig_parent(rig, node));
            mu_matrix local = mu_matrix_from_transform(&model->nodes.items[node].rest);
            rig->bind[node] = mu_matrix_multiply(&parent, &local);
        }
    }
}
