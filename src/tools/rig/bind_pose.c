// The bind pose, from the skins. A joint's inverse bind gives its place in the mesh's own space, and files
// do not say where that space lay in the world: exporters fold a unit, an up axis or a quantization into it.
#include "tools/rig/rig.h"
#include "tools/rig/rotation.h"

#define MOST_HOLDERS 8
#define SAME_SCALE 0.005F // as a logarithm, like the next
#define MOST_STRETCH 0.2F
#define MOST_LEAN MU_DEGREES(60.0F) // of a top joint at rest, from its bind pose
#define SAME_LEAN MU_DEGREES(1.0F)
#define MOST_TRAVEL 0.5F // of a top joint at rest, in sizes of the skin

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

// How far a joint as bound in some space is from where it rests.
typedef struct misfit {
    float stretch; // as a logarithm, along the axis that differs most
    float lean;
    float travel;
} misfit;

static misfit measure_misfit(const mu_matrix *bound, const mu_matrix *rest) {
    misfit found = {.lean = mu_rotation_angle(mu_rotation_of(bound), mu_rotation_of(rest)),
                    .travel = mu_distance(mu_matrix_column(bound, 3), mu_matrix_column(rest, 3))};
    for (int axis = 0; axis < 3; axis++) {
        float ratio = mu_length(mu_matrix_column(bound, axis)) / mu_length(mu_matrix_column(rest, axis));
        found.stretch = MU_MAX(found.stretch, fabsf(logf(ratio)));
    }
    found.stretch = mu_matrix_determinant(bound) / mu_matrix_determinant(rest) > 0 ? found.stretch : INFINITY;
    return found;
}

static bool is_nearer(misfit a, misfit b) {
    return fabsf(a.stretch - b.stretch) > SAME_SCALE ? a.stretch < b.stretch
           : fabsf(a.lean - b.lean) > SAME_LEAN      ? a.lean < b.lean
                                                     : a.travel < b.travel;
}

// What a node's scale does to the world, for a node that was scaled after the binding.
static mu_matrix scaling_of(const mu_matrix *world) {
    mu_transform rigid = mu_matrix_decompose(world);
    rigid.scale = mu_v3(1, 1, 1);
    mu_matrix unscaled = mu_matrix_from_transform(&rigid);
    mu_matrix inverse;
    (void)mu_matrix_invert(&unscaled, &inverse);
    return mu_matrix_multiply(world, &inverse);
}

// The mesh's space is the world's, its node's or that of a node above the skeleton: whichever puts the top
// joint nearest to where it rests. If none is near, the top joint is taken to rest as it was bound.
static mu_matrix find_mesh_space(const mu_rig *rig, int32_t skin_index, uint32_t top) {
    const mu_skin *skin = &rig->model->skins.items[skin_index];
    int32_t joint = skin->joints[top];
    const mu_matrix *rest = &rig->rest.worlds[joint];
    int32_t holders[MOST_HOLDERS] = {MU_NONE, node_with_skin(rig->model, skin_index)};
    size_t count = 2;
    for (int32_t node = joint; count < MOST_HOLDERS && (node = mu_rig_parent(rig, node)) != MU_NONE;) {
        holders[count++] = node;
    }
    mu_matrix place = place_in_mesh(skin, top);
    mu_matrix best = mu_matrix_multiply(rest, &skin->inverse_binds[top]);
    // A joint with no scale of its own is not posed to another size, so its armature was resized.
    bool is_scaled = mu_distance(rig->model->nodes.items[joint].rest.scale, mu_v3(1, 1, 1)) > SAME_SCALE;
    const misfit most = {is_scaled ? MOST_STRETCH : SAME_SCALE, MOST_LEAN,
                         MOST_TRAVEL * skin_size(rig, skin)};
    misfit least = {INFINITY, 0, 0};
    for (size_t i = 0; i < 2 * count; i++) {
        mu_matrix space = mu_world_or_identity(rig->rest.worlds, holders[i % count]);
        space = i < count ? space : scaling_of(&space);
        mu_matrix bound = mu_matrix_multiply(&space, &place);
        misfit found = measure_misfit(&bound, rest);
        if (found.stretch < most.stretch && found.lean < most.lean && found.travel <= most.travel &&
            is_nearer(found, least)) {
            best = space;
            least = found;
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
