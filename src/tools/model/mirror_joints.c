#include "tools/model/mirror_joints.h"

#define LENGTH_TOLERANCE 0.05F // relative

typedef struct joint_measure {
    float length;   // from its parent
    float reach;    // the sum of the lengths at and below it
    uint32_t below; // joints
    mu_vec3 sum;    // of its position and theirs
} joint_measure;

static joint_measure *measure_joints(mu_arena *arena, const mu_pose *rest, const bool *joints) {
    const mu_model *model = rest->model;
    joint_measure *measures = MU_NEW(arena, joint_measure, model->nodes.count);
    for (size_t i = model->nodes.count; !arena->failed && i-- > 0;) {
        int32_t node = rest->order[i];
        int32_t parent = model->nodes.items[node].parent;
        if (parent != MU_NONE && joints[node]) {
            measures[node].length = mu_distance(mu_matrix_column(&rest->worlds[node], 3),
                                                mu_matrix_column(&rest->worlds[parent], 3));
            measures[node].reach += measures[node].length;
            measures[parent].reach += measures[node].reach;
            measures[node].sum = mu_add(measures[node].sum, mu_matrix_column(&rest->worlds[node], 3));
            measures[parent].sum = mu_add(measures[parent].sum, measures[node].sum);
            measures[parent].below += measures[node].below + 1;
        }
    }
    return measures;
}

static float mismatch(joint_measure a, joint_measure b) {
    bool coincide = mu_distance(a.sum, b.sum) <= LENGTH_TOLERANCE * a.reach;
    return a.below != b.below || coincide
               ? INFINITY
               : (fabsf(a.length - b.length) + fabsf(a.reach - b.reach)) / MU_MAX(a.reach, MU_TINY);
}

int32_t *mu_find_mirror_joints(mu_arena *arena, const mu_pose *rest) {
    const mu_model *model = rest->model;
    const mu_node *nodes = model->nodes.items;
    int32_t count = (int32_t)model->nodes.count;
    const bool *joints = mu_joint_flags(model, arena);
    const joint_measure *measures = measure_joints(arena, rest, joints);
    int32_t *twins = MU_NEW(arena, int32_t, model->nodes.count);
    for (int32_t node = 0; twins && node < count; node++) {
        twins[node] = node;
    }
    for (int32_t i = 0; !arena->failed && i < count; i++) {
        int32_t node = rest->order[i];
        int32_t best = twins[node];
        float least = LENGTH_TOLERANCE;
        for (int32_t other = 0;
             joints[node] && nodes[node].parent != MU_NONE && twins[node] == node && other < count; other++) {
            bool is_free = other != node && joints[other] && twins[other] == other &&
                           nodes[other].parent == twins[nodes[node].parent];
            if (is_free && mismatch(measures[node], measures[other]) < least) {
                least = mismatch(measures[node], measures[other]);
                best = other;
            }
        }
        twins[node] = best;
        twins[best] = node;
    }
    return arena->failed ? NULL : twins;
}
