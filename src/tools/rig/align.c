// How the spaces of two matched rigs differ: as a whole, and bone by bone. Both follow from having the rigs
// in one pose. Files rarely say that they are, so their joints' positions must show it, or the target is
// posed to match.
#include "tools/rig/rig_match.h"
#include "tools/rig/rotation.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define SAME_PLACE 2e-3F  // of the rig's size
#define SHORT_BONE 1e-3F  // of the rig's size: it has no direction
#define SAME_LENGTH 0.02F // as a logarithm, like the next two
#define SAME_UNIT 0.005F
#define MISFIT 0.4F
#define MOST_BONES 0.8F
#define SAME_ANGLE MU_DEGREES(1.0F)
#define NO_TURN MU_DEGREES(0.01F)
#define OTHER_BUILD_ANGLE MU_DEGREES(20.0F) // between a bone's direction in two builds of one skeleton
#define MOST_SNAP MU_DEGREES(25.0F)

// A matched bone, from its nearest matched ancestor. The nodes are the target's.
typedef struct bone {
    int32_t head;
    int32_t tail;
    float ratio; // of its length to the source's
} bone;

typedef struct aligner {
    mu_rig_match *match;
    bone *bones;          // sorted by `head`
    uint32_t *first_bone; // per target node, and one more
    int32_t top;          // the target's matched bone with the most under it
    float scale;
} aligner;

static mu_vec3 source_point(const mu_rig_match *match, int32_t target) {
    return mu_matrix_column(&match->source_pose[match->sources[target]], 3);
}

static mu_vec3 source_vector(const mu_rig_match *match, int32_t from, int32_t to) {
    return mu_sub(source_point(match, to), source_point(match, from));
}

static mu_vec3 target_vector(const mu_rig_match *match, int32_t from, int32_t to) {
    return mu_sub(mu_matrix_column(&match->target_pose[to], 3),
                  mu_matrix_column(&match->target_pose[from], 3));
}

static int compare_heads(const void *left, const void *right) {
    const bone *a = left;
    const bone *b = right;
    return a->head != b->head ? MU_COMPARE(a->head, b->head) : MU_COMPARE(a->tail, b->tail);
}

// A joint that slides, as the hips and IK targets do, has no length unless a skin gives it one.
static void list_bones(aligner *work) {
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
        float length = mu_length(target_vector(match, head, tail));
        float ratio = length / mu_length(source_vector(match, head, tail));
        if (length > SHORT_BONE * match->target.size && isfinite(ratio) && ratio > 0) {
            work->bones[match->bone_count++] = (bone){head, tail, ratio};
            work->first_bone[head + 1]++;
        }
    }
    qsort(work->bones, match->bone_count, sizeof *work->bones, compare_heads);
    for (int32_t node = 0; node < match->target.count; node++) {
        work->first_bone[node + 1] += work->first_bone[node];
    }
}

static void compare_lengths(aligner *work, float *ratios) {
    mu_rig_match *match = work->match;
    uint32_t count = match->bone_count;
    for (uint32_t i = 0; i < count; i++) {
        ratios[i] = work->bones[i].ratio;
    }
    qsort(ratios, count, sizeof *ratios, mu_compare_floats);
    // With no length to go by, only the distance from the origin can show another unit.
    float median = count > 0 ? ratios[count / 2]
                             : mu_length(mu_rig_position(&match->target, work->top)) /
                                   mu_length(source_point(match, work->top));
    float power = powf(10, roundf(log10f(median)));
    bool is_unit = fabsf(logf(median / power)) < (count > 0 ? SAME_UNIT : MISFIT);
    work->scale = is_unit && (count > 0 || fabsf(log10f(power)) > 1.5F) ? power : count > 0 ? median : 1;
    uint32_t alike = 0;
    for (uint32_t i = 0; i < count; i++) {
        float difference = fabsf(logf(ratios[i] / work->scale));
        alike += difference < SAME_LENGTH;
        match->misfit_count += difference > MISFIT;
    }
    match->same_proportions = (float)alike >= MOST_BONES * (float)count;
}

static bool joints_coincide(const aligner *work, mu_quat turn) {
    const mu_rig_match *match = work->match;
    for (int32_t node = 0; node < match->target.count; node++) {
        if (mu_match_is_bone(match, node)) {
            mu_vec3 moved =
                mu_scale(mu_quat_rotate(turn, source_vector(match, work->top, node)), work->scale);
            if (!(mu_distance(moved, target_vector(match, work->top, node)) <=
                  SAME_PLACE * match->target.size)) {
                return false;
            }
        }
    }
    return true;
}

// From -1 to 1: how well the joints lie round the top bone alike.
static float agreement(const aligner *work, mu_quat turn) {
    const mu_rig_match *match = work->match;
    float sum = 0;
    float most = MU_TINY;
    for (int32_t node = 0; node < match->target.count; node++) {
        if (mu_match_is_bone(match, node)) {
            mu_vec3 from = source_vector(match, work->top, node);
            mu_vec3 to = target_vector(match, work->top, node);
            sum += mu_dot(mu_quat_rotate(turn, from), to);
            most += mu_length(from) * mu_length(to);
        }
    }
    return sum / most;
}

// The rotation that takes the furthest joint, and then the one furthest off its line, to their matches.
static mu_quat fitted_turn(const aligner *work) {
    const mu_rig_match *match = work->match;
    mu_quat turn = mu_quat_identity();
    mu_vec3 axis = mu_v3(0, 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        int32_t furthest = work->top;
        float most = SAME_PLACE * match->target.size;
        for (int32_t node = 0; node < match->target.count; node++) {
            float distance = mu_length(mu_perpendicular_part(target_vector(match, work->top, node), axis));
            if (mu_match_is_bone(match, node) && distance > most) {
                most = distance;
                furthest = node;
            }
        }
        mu_vec3 from = source_vector(match, work->top, furthest);
        mu_vec3 to = target_vector(match, work->top, furthest);
        turn = pass == 0 ? mu_rotation_aim(turn, from, to) : mu_rotation_twist(turn, axis, from, to);
        axis = mu_normalize(to);
    }
    return turn;
}

static mu_matrix holder_of(const mu_rig *rig, int32_t node) {
    return mu_world_or_identity(rig->rest.worlds, mu_rig_parent(rig, node));
}

// The nodes above the two skeletons differ for one of two reasons. Either they make up for other axes
// below them, and the rigs stand alike; or the artist turned a model, and its motion must turn with it.
static mu_quat likely_turn(const aligner *work) {
    const mu_rig_match *match = work->match;
    mu_matrix from = holder_of(&match->source, match->sources[work->top]);
    mu_matrix to = holder_of(&match->target, work->top);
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
static mu_quat find_same_pose(aligner *work) {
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
static void find_space(aligner *work, mu_quat turn) {
    mu_rig_match *match = work->match;
    mu_transform space = {.rotation = turn, .scale = {work->scale, work->scale, work->scale}};
    mu_matrix linear = mu_matrix_from_transform(&space);
    mu_matrix from = holder_of(&match->source, match->sources[work->top]);
    mu_matrix to = holder_of(&match->target, work->top);
    mu_vec3 gap = mu_sub(mu_matrix_column(&match->target_pose[work->top], 3),
                         mu_matrix_vector(&linear, source_point(match, work->top)));
    mu_vec3 shift = mu_sub(mu_matrix_column(&to, 3), mu_matrix_vector(&linear, mu_matrix_column(&from, 3)));
    if (match->same_pose && match->source.has_bind) {
        space.translation = gap;
    } else if (mu_distance(gap, shift) < mu_length(gap)) {
        space.translation = shift;
    }
    match->space = mu_matrix_from_transform(&space);
}

// With the target bone turned by `turn` in world space.
static mu_matrix axes_of(const mu_rig_match *match, int32_t node, mu_quat turn) {
    mu_matrix source = mu_matrix_multiply(&match->space, &match->source_pose[match->sources[node]]);
    mu_matrix target = mu_matrix_turned(&match->target_pose[node], turn, mu_matrix_column(&source, 3));
    mu_matrix axes = mu_matrix_relative(&source, &target);
    return mu_matrix_linear(&axes, 1);
}

// Whether these axes make the node's bones point as the source's do. That holds or fails in any pose.
static bool axes_fit(const aligner *work, int32_t node, const mu_matrix *axes) {
    const mu_rig_match *match = work->match;
    bool fits = true;
    for (uint32_t i = work->first_bone[node]; i < work->first_bone[node + 1]; i++) {
        int32_t tail = work->bones[i].tail;
        mu_matrix from = mu_matrix_relative(&match->source_pose[match->sources[node]],
                                            &match->source_pose[match->sources[tail]]);
        mu_matrix to = mu_matrix_relative(&match->target_pose[node], &match->target_pose[tail]);
        fits &=
            mu_angle_between(mu_matrix_column(&from, 3), mu_matrix_vector(axes, mu_matrix_column(&to, 3))) <
            (match->same_proportions ? SAME_ANGLE : OTHER_BUILD_ANGLE);
    }
    return fits;
}

static bool has_bones(const aligner *work, int32_t node) {
    return work->first_bone[node + 1] > work->first_bone[node];
}

static bool axes_look_alike(const aligner *work) {
    mu_matrix identity = mu_matrix_identity();
    float fitting = 0;
    float count = 0;
    for (int32_t node = 0; node < work->match->target.count; node++) {
        count += has_bones(work, node);
        fitting += has_bones(work, node) && axes_fit(work, node, &identity);
    }
    return fitting >= MOST_BONES * count;
}

// Swings the longest of a node's bones onto the source's, and twists the others as near as they go.
static mu_quat turn_to_source(const aligner *work, int32_t node, mu_quat turn) {
    const mu_rig_match *match = work->match;
    mu_vec3 axis = mu_v3(0, 0, 0);
    for (int pass = 0; pass < 2; pass++) {
        mu_vec3 from = mu_v3(0, 0, 0);
        mu_vec3 to = from;
        float most = 5 * SHORT_BONE * match->target.size * (float)pass;
        for (uint32_t i = work->first_bone[node]; i < work->first_bone[node + 1]; i++) {
            mu_vec3 own = target_vector(match, node, work->bones[i].tail);
            float length = mu_length(mu_perpendicular_part(mu_quat_rotate(turn, own), axis));
            if (length > most) {
                most = length;
                from = own;
                to = mu_matrix_vector(&match->space, source_vector(match, node, work->bones[i].tail));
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

// Posing leaves each bone's twist a little uncertain. Exporters only ever swap axes, so where most bones are
// near to a swap, that swap is the truth.
static void snap_axes(const aligner *work, const mu_quat *turns) {
    mu_rig_match *match = work->match;
    float snapping = 0;
    float count = 0;
    for (int pass = 0; pass < 2 && snapping >= 0.75F * count; pass++) {
        for (int32_t node = 0; node < match->target.count; node++) {
            mu_matrix swap = mu_nearest_axis_swap(&match->axes[node]);
            bool snaps = mu_match_is_bone(match, node) && axes_fit(work, node, &swap) &&
                         (!match->known_pose || angle_from(&match->axes[node], &swap) < MOST_SNAP);
            if (pass == 0 && has_bones(work, node)) {
                count++;
                snapping += snaps;
            } else if (pass == 1 && snaps &&
                       (!match->known_pose || mu_rotation_angle(turns[node], mu_quat_identity()) > NO_TURN)) {
                set_swap(&match->axes[node], swap);
            }
        }
    }
    if (!match->known_pose && snapping < 0.75F * count) {
        match->guessed = match->sources[work->top];
    }
}

// Whether the axes differ by a quarter or a half turn about the bone's own length, as a changed roll does.
static bool is_roll(const aligner *work, int32_t node) {
    const mu_rig_match *match = work->match;
    int32_t parent = mu_rig_parent(&match->target, node);
    mu_matrix swap = mu_nearest_axis_swap(&match->axes[node]);
    if (angle_from(&match->axes[node], &swap) > SAME_ANGLE || has_bones(work, node) || parent == MU_NONE) {
        return angle_from(&match->axes[node], &swap) <= SAME_ANGLE && has_bones(work, node);
    }
    mu_matrix back = mu_matrix_relative(&match->target_pose[node], &match->target_pose[parent]);
    mu_vec3 along = mu_matrix_column(&back, 3);
    return mu_angle_between(along, mu_matrix_vector(&swap, along)) < SAME_ANGLE;
}

// With no skin, a bone that rests otherwise while no joint moves may have other axes, or may be posed. If
// most do, it is their axes. A few are posed, unless they look rolled, or hold a mesh that shows how they
// lie.
static void tell_axes_from_pose(const aligner *work) {
    mu_rig_match *match = work->match;
    mu_matrix identity = mu_matrix_identity();
    int excess = 0;
    for (int pass = 0; pass < 2 && excess <= 0; pass++) {
        for (int32_t node = 0; node < match->target.count; node++) {
            if (!mu_match_is_bone(match, node)) {
                continue;
            }
            bool differs = angle_from(&match->axes[node], &identity) > NO_TURN;
            bool is_shown = match->source.nodes[match->sources[node]].subtree_weight > 0 &&
                            match->source.model->clips.count == 0;
            excess += pass > 0 ? 0 : differs ? 1 : -1;
            if (pass == 0 || !differs || is_shown || !axes_fit(work, node, &identity)) {
                continue;
            }
            if (is_roll(work, node)) {
                match->guessed = match->sources[node];
            } else {
                set_swap(&match->axes[node], identity);
            }
        }
    }
}

static void find_axes(aligner *work, mu_quat *turns) {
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

void mu_match_align(mu_rig_match *match, mu_arena *arena) {
    int32_t count = match->target.count;
    aligner work = {match, MU_NEW(arena, bone, count), MU_NEW(arena, uint32_t, count + 1), MU_NONE, 1};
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
        find_axes(&work, turns);
    }
}
