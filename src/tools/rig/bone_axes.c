// How each bone's own axes differ between two matched rigs. If their joints do not coincide, the target is
// first posed to match, from the top down.
#include "tools/rig/aligner.h"
#include "tools/rig/rotation.h"

#define SAME_LENGTH 1e-3F
#define SAME_ANGLE MU_DEGREES(1.0F)
#define NO_TURN MU_DEGREES(0.01F)
#define OTHER_BUILD_ANGLE MU_DEGREES(20.0F) // between a bone's direction in two builds of one skeleton
#define SURE_SNAP MU_DEGREES(10.0F)         // for a last bone, which has no children to show its axes
#define MOST_SNAP MU_DEGREES(25.0F)

// With the target bone turned by `turn` in world space.
static mu_matrix axes_of(const mu_rig_match *match, int32_t node, mu_quat turn) {
    mu_matrix source = mu_matrix_multiply(&match->space, &match->source_pose[match->sources[node]]);
    mu_matrix target = mu_matrix_turned(&match->target_pose[node], turn, mu_matrix_column(&source, 3));
    mu_matrix axes = mu_matrix_relative(&source, &target);
    return mu_matrix_linear(&axes, 1);
}

// Whether these axes make the node's bones point as the source's do. That holds or fails in any pose.
static bool axes_fit(const mu_aligner *work, int32_t node, const mu_matrix *axes) {
    const mu_rig_match *match = work->match;
    // Bones of other lengths show that joints were moved, and then their directions are only roughly alike.
    bool is_moved = !match->same_proportions;
    for (uint32_t i = work->first_bone[node]; i < work->first_bone[node + 1]; i++) {
        is_moved |= fabsf(work->bones[i].ratio / work->scale - 1) > SAME_LENGTH;
    }
    bool fits = true;
    for (uint32_t i = work->first_bone[node]; i < work->first_bone[node + 1]; i++) {
        int32_t tail = work->bones[i].tail;
        mu_matrix from = mu_matrix_relative(&match->source_pose[match->sources[node]],
                                            &match->source_pose[match->sources[tail]]);
        mu_matrix to = mu_matrix_relative(&match->target_pose[node], &match->target_pose[tail]);
        fits &=
            mu_angle_between(mu_matrix_column(&from, 3), mu_matrix_vector(axes, mu_matrix_column(&to, 3))) <
            (is_moved ? OTHER_BUILD_ANGLE : SAME_ANGLE);
    }
    return fits;
}

static bool has_bones(const mu_aligner *work, int32_t node) {
    return work->first_bone[node + 1] > work->first_bone[node];
}

static bool axes_look_alike(const mu_aligner *work) {
    mu_matrix identity = mu_matrix_identity();
    float fitting = 0;
    float count = 0;
    for (int32_t node = 0; node < work->match->target.count; node++) {
        count += has_bones(work, node);
        fitting += has_bones(work, node) && axes_fit(work, node, &identity);
    }
    return fitting >= MU_MOST_BONES * count;
}

// Swings the longest of a node's bones onto the source's, and twists the others as near as they go.
static mu_quat turn_to_source(const mu_aligner *work, int32_t node, mu_quat turn) {
    const mu_rig_match *match = work->match;
    mu_vec3 axis = mu_v3(0, 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        mu_vec3 from = mu_v3(0, 0, 0);
        mu_vec3 to = from;
        float most = 5 * MU_SHORT_BONE * match->target.size * (float)pass;
        for (uint32_t i = work->first_bone[node]; i < work->first_bone[node + 1]; i++) {
            mu_vec3 own = mu_match_target_vector(match, node, work->bones[i].tail);
            float length = mu_length(mu_perpendicular_part(mu_quat_rotate(turn, own), axis));
            if (length > most) {
                most = length;
                from = own;
                to =
                    mu_matrix_vector(&match->space, mu_match_source_vector(match, node, work->bones[i].tail));
            }
        }
        turn = pass == 0 ? mu_rotation_aim(turn, from, to) : mu_rotation_twist(turn, axis, from, to);
        axis = mu_normalize(to);
    }
    return turn;
}

static float angle_from(const mu_matrix *axes, const mu_matrix *swap) {
    mu_matrix rest = mu_matrix_relative(swap, axes);
    return mu_rotation_angle(mu_rotation_of(&rest), mu_quat_identity());
}

static void set_swap(mu_matrix *axes, mu_matrix swap) {
    *axes = mu_matrix_linear(&swap, mu_matrix_mean_scale(axes));
}

// An exporter swaps every bone's axes alike. Gives the swap that most bones are nearest to, if there is one,
// by Boyer and Moore's majority vote and then a count.
static bool find_common_swap(const mu_rig_match *match, mu_matrix *common) {
    int votes = 0;
    for (int pass = 0; pass < 2; pass++) {
        votes = 0;
        for (int32_t node = 0; node < match->target.count; node++) {
            mu_matrix swap = mu_nearest_axis_swap(&match->axes[node]);
            if (mu_match_is_bone(match, node)) {
                *common = pass == 0 && votes == 0 ? swap : *common;
                votes += mu_matrix_near(&swap, common, 0) ? 1 : -1;
            }
        }
    }
    return votes > 0;
}

// Posing leaves each bone's twist a little uncertain. Exporters only ever swap axes, so where most bones are
// near to a swap, that swap is the truth.
static void snap_axes(const mu_aligner *work, const mu_quat *turns) {
    mu_rig_match *match = work->match;
    mu_matrix common = mu_matrix_identity();
    bool has_common = !match->known_pose && find_common_swap(match, &common);
    float snapping = 0;
    float count = 0;
    for (int pass = 0; pass < 2 && snapping >= 0.75F * count; pass++) {
        for (int32_t node = 0; node < match->target.count; node++) {
            // A frame of a clip may have curled a fingertip past the next swap.
            mu_matrix swap = has_common && axes_fit(work, node, &common)
                                 ? common
                                 : mu_nearest_axis_swap(&match->axes[node]);
            bool snaps = mu_match_is_bone(match, node) && axes_fit(work, node, &swap) &&
                         (!match->known_pose || angle_from(&match->axes[node], &swap) < MOST_SNAP);
            if (pass == 0 && has_bones(work, node)) {
                count++;
                snapping += snaps;
            } else if (pass == 1 && snaps &&
                       (!match->known_pose || mu_rotation_angle(turns[node], mu_quat_identity()) > NO_TURN)) {
                bool is_unsure = !match->known_pose && !has_common && !has_bones(work, node) &&
                                 angle_from(&match->axes[node], &swap) > SURE_SNAP;
                match->guessed = is_unsure ? match->sources[node] : match->guessed;
                set_swap(&match->axes[node], swap);
            }
        }
    }
    match->unknown_axes = !match->known_pose && snapping < 0.75F * count;
    if (match->unknown_axes) {
        match->guessed = match->sources[work->top];
    }
}

// Whether the axes differ from the usual ones by a turn about the bone's own length, as a changed roll does.
// A last bone is taken to continue from its parent.
static bool is_roll(const mu_aligner *work, int32_t node, const mu_matrix *usual) {
    const mu_rig_match *match = work->match;
    int32_t parent = mu_rig_parent(&match->target, node);
    if (has_bones(work, node) || parent == MU_NONE) {
        return has_bones(work, node);
    }
    mu_matrix back = mu_matrix_relative(&match->target_pose[node], &match->target_pose[parent]);
    mu_vec3 along = mu_matrix_column(&back, 3);
    return mu_angle_between(mu_matrix_vector(usual, along), mu_matrix_vector(&match->axes[node], along)) <
           SAME_ANGLE;
}

// With no skin, a bone that rests otherwise while no joint moves may have other axes, or may be posed. If
// most do, it is their axes. A few are posed, unless they look rolled, or hold a mesh that shows how they
// lie.
static void tell_axes_from_pose(const mu_aligner *work) {
    mu_rig_match *match = work->match;
    mu_matrix usual = mu_matrix_identity();
    usual = find_common_swap(match, &usual) ? usual : mu_matrix_identity();
    int excess = 0;
    for (int pass = 0; pass < 2 && excess <= 0; pass++) {
        for (int32_t node = 0; node < match->target.count; node++) {
            if (!mu_match_is_bone(match, node)) {
                continue;
            }
            bool differs = angle_from(&match->axes[node], &usual) > NO_TURN;
            bool is_shown = match->source.nodes[match->sources[node]].subtree_weight > 0 &&
                            match->source.model->clips.count == 0;
            excess += pass > 0 ? 0 : differs ? 1 : -1;
            if (pass == 0 || !differs || is_shown || !axes_fit(work, node, &usual)) {
                continue;
            }
            bool shows = match->target.nodes[node].subtree_weight > 0 &&
                         angle_from(&match->axes[node], &usual) > SAME_ANGLE;
            match->guessed = shows ? match->sources[node] : match->guessed;
            if (!is_roll(work, node, &usual)) {
                set_swap(&match->axes[node], usual);
            }
        }
    }
}

void mu_match_find_axes(mu_aligner *work, mu_quat *turns) {
    mu_rig_match *match = work->match;
    mu_matrix identity = mu_matrix_identity();
    bool look_alike = axes_look_alike(work);
    for (int32_t rank = 0; rank < match->target.count; rank++) {
        int32_t node = match->target.rest.order[rank];
        int32_t parent = mu_rig_parent(&match->target, node);
        turns[node] = parent == MU_NONE ? mu_quat_identity() : turns[parent];
        if (match->sources[node] != MU_NONE) {
            turns[node] = match->same_pose ? turns[node] : turn_to_source(work, node, turns[node]);
            match->axes[node] = axes_of(match, node, turns[node]);
            if (!match->known_pose && look_alike) { // the pose may scale a bone too
                mu_matrix top = axes_of(match, work->top, mu_quat_identity());
                match->axes[node] = mu_matrix_linear(&identity, mu_matrix_mean_scale(&top));
            }
        }
    }
    if (match->same_pose && !match->source.has_bind) {
        tell_axes_from_pose(work);
    } else if (!match->same_pose && (match->known_pose || !look_alike)) {
        snap_axes(work, turns);
    }
    match->same_axes = true;
    for (int32_t node = 0; node < match->target.count; node++) {
        // Rounding alone must not change a key.
        mu_matrix swap = mu_nearest_axis_swap(&match->axes[node]);
        float scale = mu_matrix_mean_scale(&match->axes[node]);
        const float rounding = 1e-4F;
        mu_matrix clean = mu_matrix_linear(&swap, fabsf(scale - 1) < rounding ? 1 : scale);
        match->axes[node] =
            mu_matrix_near(&match->axes[node], &clean, rounding * scale) ? clean : match->axes[node];
        match->same_axes &=
            !mu_match_is_bone(match, node) || angle_from(&match->axes[node], &identity) < SAME_ANGLE;
    }
}
