// How the spaces of two matched rigs differ as a whole: in scale, in facing and in origin. That follows from
// having the rigs in one pose. Files rarely say that they are, so their joints' positions must show it.
#include "tools/rig/aligner.h"
#include "tools/rig/rotation.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define SAME_PLACE 2e-3F  // of the rig's size
#define SAME_LENGTH 0.02F // as a logarithm, like the next two
#define SAME_UNIT 0.005F
#define MISFIT 0.4F

static int compare_heads(const void *left, const void *right) {
    const mu_matched_bone *a = left;
    const mu_matched_bone *b = right;
    return a->head != b->head ? MU_COMPARE(a->head, b->head) : MU_COMPARE(a->tail, b->tail);
}

// A joint that slides, as the hips and IK targets do, has no length unless a skin gives it one.
static void list_bones(mu_aligner *work) {
    mu_rig_match *match = work->match;
    for (int32_t tail = 0; tail < match->target.count; tail++) {
        if (!mu_match_is_bone(match, tail)) {
            continue;
        }
        if (work->top == MU_NONE ||
            match->target.nodes[tail].subtree_size > match->target.nodes[work->top].subtree_size) {
            work->top = tail;
        }
        int32_t source = match->sources[tail];
        int32_t head = mu_rig_linked_ancestor(&match->target, match->sources, tail);
        if (head == MU_NONE || !mu_match_is_bone(match, head) ||
            mu_rig_linked_ancestor(&match->source, match->targets, source) != match->sources[head] ||
            (!match->source.has_bind && match->source.nodes[source].translates)) {
            continue;
        }
        float length = mu_length(mu_match_target_vector(match, head, tail));
        float ratio = length / mu_length(mu_match_source_vector(match, head, tail));
        if (length > MU_SHORT_BONE * match->target.size && isfinite(ratio) && ratio > 0) {
            work->bones[match->bone_count++] = (mu_matched_bone){head, tail, ratio};
            work->first_bone[head + 1]++;
        }
    }
    qsort(work->bones, match->bone_count, sizeof *work->bones, compare_heads);
    for (int32_t node = 0; node < match->target.count; node++) {
        work->first_bone[node + 1] += work->first_bone[node];
    }
}

static void compare_lengths(mu_aligner *work, float *ratios) {
    mu_rig_match *match = work->match;
    uint32_t count = match->bone_count;
    for (uint32_t i = 0; i < count; i++) {
        ratios[i] = work->bones[i].ratio;
    }
    qsort(ratios, count, sizeof *ratios, mu_compare_floats);
    // With no length to go by, only the distance from the origin can show another unit.
    float median = count > 0 ? ratios[count / 2]
                             : mu_length(mu_rig_position(&match->target, work->top)) /
                                   mu_length(mu_match_source_point(match, work->top));
    float power = powf(10, roundf(log10f(median)));
    bool is_unit = fabsf(logf(median / power)) < (count > 0 ? SAME_UNIT : MISFIT);
    work->scale = is_unit && (count > 0 || fabsf(log10f(power)) > 1.5F) ? power : count > 0 ? median : 1;
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++) {
        float difference = fabsf(logf(ratios[i] / work->scale));
        alike += difference < SAME_LENGTH;
        match->misfit_count += difference > MISFIT;
    }
    match->same_proportions = (float)alike >= MU_MOST_BONES * (float)count;
}

static bool joints_coincide(const mu_aligner *work, mu_quat turn) {
    const mu_rig_match *match = work->match;
    for (int32_t node = 0; node < match->target.count; node++) {
        if (mu_match_is_bone(match, node)) {
            mu_vec3 moved =
                mu_scale(mu_quat_rotate(turn, mu_match_source_vector(match, work->top, node)), work->scale);
            if (!(mu_distance(moved, mu_match_target_vector(match, work->top, node)) <=
                  SAME_PLACE * match->target.size)) {
                return false;
            }
        }
    }
    return true;
}

// From -1 to 1: how well the joints lie round the top bone alike.
static float agreement(const mu_aligner *work, mu_quat turn) {
    const mu_rig_match *match = work->match;
    float sum = 0;
    float most = MU_TINY;
    for (int32_t node = 0; node < match->target.count; node++) {
        if (mu_match_is_bone(match, node)) {
            mu_vec3 from = mu_match_source_vector(match, work->top, node);
            mu_vec3 to = mu_match_target_vector(match, work->top, node);
            sum += mu_dot(mu_quat_rotate(turn, from), to);
            most += mu_length(from) * mu_length(to);
        }
    }
    return sum / most;
}

// The rotation that takes the furthest joint, and then the one furthest off its line, to their matches.
static mu_quat fitted_turn(const mu_aligner *work) {
    const mu_rig_match *match = work->match;
    mu_quat turn = mu_quat_identity();
    mu_vec3 axis = mu_v3(0, 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        int32_t furthest = work->top;
        float most = SAME_PLACE * match->target.size;
        for (int32_t node = 0; node < match->target.count; node++) {
            float distance =
                mu_length(mu_perpendicular_part(mu_match_target_vector(match, work->top, node), axis));
            if (mu_match_is_bone(match, node) && distance > most) {
                most = distance;
                furthest = node;
            }
        }
        mu_vec3 from = mu_match_source_vector(match, work->top, furthest);
        mu_vec3 to = mu_match_target_vector(match, work->top, furthest);
        turn = pass == 0 ? mu_rotation_aim(turn, from, to) : mu_rotation_twist(turn, axis, from, to);
        axis = mu_normalize(to);
    }
    return turn;
}

// The nodes that hold the two skeletons. One that the source's clips move is part of the skeleton, as Biped's
// centre of mass is, although no skin has it.
static void find_holders(const mu_aligner *work, mu_matrix *from, mu_matrix *to) {
    const mu_rig_match *match = work->match;
    int32_t source = match->sources[work->top];
    int32_t target = work->top;
    for (int32_t node = source; node != MU_NONE; node = mu_rig_parent(&match->source, node)) {
        int32_t counterpart = match->targets[node];
        if (match->source.nodes[node].moves) {
            source = node;
            target = counterpart != MU_NONE && mu_rig_contains(&match->target, counterpart, target)
                         ? counterpart
                         : target;
        }
    }
    *from = mu_world_or_identity(match->source.rest.worlds, mu_rig_parent(&match->source, source));
    *to = mu_world_or_identity(match->target.rest.worlds, mu_rig_parent(&match->target, target));
}

// The nodes above the two skeletons differ for one of two reasons. Either they make up for other axes
// below them, and the rigs stand alike; or the artist turned a model, and its motion must turn with it.
static mu_quat likely_turn(const mu_aligner *work) {
    const mu_rig_match *match = work->match;
    mu_matrix from;
    mu_matrix to;
    find_holders(work, &from, &to);
    mu_quat turn = mu_rotation_delta(mu_rotation_of(&from), mu_rotation_of(&to));
    mu_quat source = mu_rotation_of(&match->source_pose[match->sources[work->top]]);
    mu_quat target = mu_rotation_of(&match->target_pose[work->top]);
    bool is_closer =
        mu_rotation_angle(mu_quat_multiply(turn, source), target) < mu_rotation_angle(source, target);
    float gain = agreement(work, turn) - agreement(work, mu_quat_identity());
    const float clear_gain = 0.3F;
    const float slight_loss = -0.05F;
    return gain > clear_gain || (gain > slight_loss && is_closer) ? turn : mu_quat_identity();
}

// Tries the bind and rest poses of each against the other's, and leaves the bind poses if none coincide.
static mu_quat find_same_pose(mu_aligner *work) {
    mu_rig_match *match = work->match;
    for (int i = 0; i < 4; i++) {
        match->source_pose = i < 2 ? match->source.bind : match->source.rest.worlds;
        match->target_pose = i % 3 == 0 ? match->target.bind : match->target.rest.worlds;
        const mu_quat turns[] = {likely_turn(work), mu_quat_identity(), fitted_turn(work)};
        // Where a skin does not vouch for the pose, a turn of the whole may be part of a clip.
        for (size_t turn = 0; turn < MU_COUNT(turns) - !(match->source.has_bind && i == 0); turn++) {
            if (joints_coincide(work, turns[turn])) {
                match->same_pose = true;
                return turns[turn];
            }
        }
    }
    match->source_pose = match->source.bind;
    match->target_pose = match->target.bind;
    return likely_turn(work);
}

// The rigs share the world's origin, or that of the nodes that hold them.
static void find_space(mu_aligner *work, mu_quat turn) {
    mu_rig_match *match = work->match;
    mu_transform space = {.rotation = turn, .scale = {work->scale, work->scale, work->scale}};
    mu_matrix linear = mu_matrix_from_transform(&space);
    mu_matrix from;
    mu_matrix to;
    find_holders(work, &from, &to);
    mu_vec3 gap = mu_sub(mu_matrix_column(&match->target_pose[work->top], 3),
                         mu_matrix_vector(&linear, mu_match_source_point(match, work->top)));
    mu_vec3 shift = mu_sub(mu_matrix_column(&to, 3), mu_matrix_vector(&linear, mu_matrix_column(&from, 3)));
    if (match->same_pose && match->source.has_bind) {
        space.translation = gap;
    } else if (mu_distance(gap, shift) < mu_length(gap)) {
        space.translation = shift;
    }
    match->space = mu_matrix_from_transform(&space);
}

void mu_match_align(mu_rig_match *match, mu_arena *arena) {
    int32_t count = match->target.count;
    mu_aligner work = {match, MU_NEW(arena, mu_matched_bone, count), MU_NEW(arena, uint32_t, count + 1),
                       MU_NONE, 1};
    float *ratios = MU_NEW(arena, float, count);
    mu_quat *turns = MU_NEW(arena, mu_quat, count);
    if (arena->failed) {
        return;
    }
    match->space = mu_matrix_identity();
    match->source_pose = match->source.bind;
    match->target_pose = match->target.bind;
    for (int32_t node = 0; node < count; node++) {
        match->axes[node] = mu_matrix_identity();
    }
    list_bones(&work);
    if (work.top != MU_NONE) {
        compare_lengths(&work, ratios);
        find_space(&work, find_same_pose(&work));
        match->known_pose = match->same_pose || match->source.has_bind;
        mu_match_find_axes(&work, turns);
    }
}
