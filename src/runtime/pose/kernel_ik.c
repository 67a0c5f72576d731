// Look-at and two-bone IK. A chain is solved in model space, from its pose before the solve, and each bone's
// turn is then taken into its parent's space and multiplied into its local rotation. That is exact wherever
// the scales down to the chain are uniform, mirrored or not.
#include "runtime/pose/local_matrix.h"

#define OPPOSITE 1e-6F // of 1 + cosine: two directions this near to opposite have no one plane

// A target that passes behind would flip a look-at from one limit to the other, so over the last 30 degrees
// it lets go.
#define ONE_PLUS_COSINE_150 0.1339746F

// Of the upper bone's length. A middle joint nearer than this to straight bends as the chain's axis says.
#define STRAIGHT 1e-3F

typedef struct solver {
    const mu_pose_group *group;
    const mu_overridden_joints *overridden; // may be NULL
    mu_lanes *locals;
} solver;

typedef struct goal8 {
    mu_v8 position, pole, x_axis, y_axis;
    mu_f8 weight, pole_weight, rotation_weight;
    mu_f8 on_ground; // a mask
} goal8;

// A chain before its solve.
typedef struct chain_pose {
    mu_m8 parents[MU_MAX_CHAIN_BONES]; // each bone's parent's skinning matrix
    mu_v8 positions[MU_MAX_CHAIN_BONES];
    mu_m8 first, last; // the skinning matrices of those bones
} chain_pose;

// Takes the skinning matrix of `from`, which may be MUSTER_NONE, down to that of `to`.
static void walk_down(const solver *work, uint32_t from, uint32_t to, mu_m8 *matrix) {
    const muster_asset *asset = work->group->asset;
    uint32_t path[MU_MAX_IK_JOINTS];
    uint32_t depth = 0;
    for (; to != from; to = asset->joints[to].parent) {
        path[depth++] = to;
    }
    while (depth-- > 0) {
        mu_m8 local = mu_local_matrix(&asset->folded_joints[path[depth]].kernel, work->locals);
        if (mu_is_overridden(work->overridden, path[depth])) {
            mu_apply_overrides(work->group, path[depth], &local);
        }
        *matrix = mu_m8_multiply(matrix, &local);
    }
}

static mu_m8 identity(void) {
    mu_matrix matrix = mu_matrix_identity();
    return mu_m8_of(&matrix);
}

static void find_pose(const solver *work, const mu_ik_chain *chain, chain_pose *pose) {
    const muster_asset *asset = work->group->asset;
    uint32_t reached = MUSTER_NONE;
    pose->last = identity();
    for (uint32_t i = 0; i < chain->bone_count; i++) {
        uint32_t joint = chain->bones[i].joint;
        walk_down(work, reached, asset->joints[joint].parent, &pose->last);
        pose->parents[i] = pose->last;
        walk_down(work, asset->joints[joint].parent, joint, &pose->last);
        pose->positions[i] = mu_m8_point(&pose->last, mu_v8_of(asset->file_joints[joint].frame.pivot));
        if (i == 0) {
            pose->first = pose->last;
        }
        reached = joint;
    }
}

// A unit vector of a joint's own space, in model space.
static mu_v8 direction_of(const solver *work, uint32_t joint, const mu_m8 *skinning, mu_vec3 direction) {
    mu_vec3 folded = mu_quat_rotate(work->group->asset->file_joints[joint].frame.rotation, direction);
    return mu_v8_normalize(mu_m8_vector(skinning, mu_v8_of(folded)));
}

// False if no lane has a weight.
static bool load_goal(const solver *work, uint32_t index, goal8 *goal) {
    static const mu_ik_goal none;
    const void *goals[MU_GROUP];
    for (int lane = 0; lane < MU_GROUP; lane++) {
        const mu_ik_goal *own = work->group->programs[lane]->goals;
        goals[lane] = own ? &own[index] : &none;
    }
    mu_q8 position = mu_q8_gather(goals, offsetof(mu_ik_goal, position));
    if (mu_f8_bits(mu_f8_less(mu_f8_zero(), position.w)) == 0) {
        return false;
    }
    mu_q8 pole = mu_q8_gather(goals, offsetof(mu_ik_goal, pole));
    mu_q8 x_axis = mu_q8_gather(goals, offsetof(mu_ik_goal, x_axis));
    mu_q8 y_axis = mu_q8_gather(goals, offsetof(mu_ik_goal, y_axis));
    mu_f8 anchored = mu_f8_less_equal(mu_f8_splat(MU_GOAL_AT_ANCHOR), y_axis.w);
    *goal = (goal8){
        position.xyz, pole.xyz, x_axis.xyz, y_axis.xyz,
        position.w,   pole.w,   x_axis.w,   mu_f8_andnot(anchored, mu_f8_less(mu_f8_zero(), y_axis.w))};
    if (mu_f8_bits(anchored)) {
        mu_m8 anchor = identity();
        walk_down(work, MUSTER_NONE, work->group->asset->controller.chains[index].anchor, &anchor);
        goal->position = mu_v8_select(anchored, mu_m8_point(&anchor, goal->position), goal->position);
        goal->pole = mu_v8_select(anchored, mu_m8_point(&anchor, goal->pole), goal->pole);
        goal->x_axis = mu_v8_select(anchored, mu_m8_vector(&anchor, goal->x_axis), goal->x_axis);
        goal->y_axis = mu_v8_select(anchored, mu_m8_vector(&anchor, goal->y_axis), goal->y_axis);
    }
    return true;
}

static mu_f8 length_of(mu_v8 a) {
    return mu_f8_sqrt(mu_v8_dot(a, a));
}

// What is left of `a` across a unit axis.
static mu_v8 across(mu_v8 a, mu_v8 axis) {
    return mu_v8_add_scaled(a, axis, mu_f8_negate(mu_v8_dot(a, axis)));
}

// The shortest turn between unit vectors is (a x b, 1 + a.b), normalised. Opposite ones turn about
// `fallback`, and a zero vector gives no turn.
static mu_q8 turn_between(mu_v8 a, mu_v8 b, mu_v8 fallback) {
    mu_q8 turn = {mu_v8_cross(a, b), mu_f8_add(mu_f8_splat(1), mu_v8_dot(a, b))};
    mu_f8 opposite = mu_f8_less(turn.w, mu_f8_splat(OPPOSITE));
    return mu_q8_to_length(mu_q8_select(opposite, (mu_q8){fallback, mu_f8_splat(OPPOSITE)}, turn), 1);
}

// An nlerp from no turn, the short way round.
static mu_q8 part_of(mu_q8 turn, mu_f8 share) {
    mu_f8 signed_share = mu_f8_select(mu_f8_less(turn.w, mu_f8_zero()), mu_f8_negate(share), share);
    mu_q8 none = {mu_v8_splat(0, 0, 0), mu_f8_sub(mu_f8_splat(1), share)};
    return mu_q8_to_length(mu_q8_add_scaled(none, turn, signed_share), 1);
}

// The turn's w is not negative.
static mu_q8 limited(mu_q8 turn, float radians) {
    mu_f8 cosine = mu_f8_splat(cosf(radians / 2));
    mu_q8 most = {mu_v8_scale(mu_v8_normalize(turn.xyz), mu_f8_splat(sinf(radians / 2))), cosine};
    return mu_q8_select(mu_f8_less(turn.w, cosine), most, turn);
}

// A rotation's axis goes into the parent's space by the transpose, and flips under a mirror.
static void turn_joint(const solver *work, uint32_t joint, const mu_m8 *parent, mu_q8 turn, mu_f8 weight) {
    mu_v8 axis = {mu_v8_dot(parent->x, turn.xyz), mu_v8_dot(parent->y, turn.xyz),
                  mu_v8_dot(parent->z, turn.xyz)};
    mu_f8 mirrored = mu_f8_less(mu_v8_dot(mu_v8_cross(parent->x, parent->y), parent->z), mu_f8_zero());
    mu_f8 sine = mu_f8_xor(length_of(turn.xyz), mu_f8_and(mirrored, mu_f8_splat(-0.0F)));
    float *local = (float *)&work->locals[work->group->asset->folded_joints[joint].kernel.rotation];
    mu_q8 before = mu_q8_load(local);
    mu_q8 after = mu_q8_multiply((mu_q8){mu_v8_scale(mu_v8_normalize(axis), sine), turn.w}, before);
    mu_q8_store(local,
                mu_q8_select(mu_f8_less(mu_f8_zero(), weight), mu_q8_to_length(after, MU_ROOT_TWO), before));
}

// Each bone takes its share of the turn from the last bone's forward axis to the target. The target is then
// turned back about that bone, which is the same as turning all that is below it.
static void look_at(const solver *work, const mu_ik_chain *chain, const chain_pose *pose, const goal8 *goal) {
    uint32_t last = chain->bone_count - 1;
    mu_v8 forward = direction_of(work, chain->bones[last].joint, &pose->last, chain->axis);
    mu_v8 target = goal->position;
    mu_f8 weight = goal->weight;
    for (uint32_t i = 0; i <= last; i++) {
        const mu_chain_bone *bone = &chain->bones[i];
        mu_v8 wanted = mu_v8_normalize(mu_v8_sub(target, pose->positions[last]));
        if (i == 0) {
            mu_f8 ahead = mu_f8_mul(mu_f8_add(mu_f8_splat(1), mu_v8_dot(forward, wanted)),
                                    mu_f8_splat(1 / ONE_PLUS_COSINE_150));
            weight = mu_f8_mul(weight, mu_f8_min(mu_f8_max(ahead, mu_f8_zero()), mu_f8_splat(1)));
        }
        mu_q8 turn = turn_between(forward, wanted, mu_v8_splat(0, 0, 0));
        turn = limited(part_of(turn, mu_f8_splat(bone->share)), bone->limit);
        turn_joint(work, bone->joint, &pose->parents[i], part_of(turn, weight), weight);
        target = mu_v8_add(pose->positions[i],
                           mu_q8_rotate(mu_q8_invert(turn), mu_v8_sub(target, pose->positions[i])));
    }
}

// On the ground, the end rises by the plane's height beneath it. A plane that is near upright counts as 84
// degrees.
static mu_v8 end_target(const goal8 *goal, mu_v8 end) {
    const float least_upwards = 0.1F;
    mu_v8 normal = goal->x_axis;
    mu_f8 below = mu_v8_dot(normal, mu_v8_sub(goal->position, (mu_v8){end.x, mu_f8_zero(), end.z}));
    mu_v8 raised = {
        end.x, mu_f8_add(end.y, mu_f8_div(below, mu_f8_max(normal.y, mu_f8_splat(least_upwards)))), end.z};
    mu_v8 target = mu_v8_select(goal->on_ground, raised, goal->position);
    return mu_v8_add_scaled(end, mu_v8_sub(target, end), goal->weight);
}

// Turns the last bone, which the two above it have turned by `limb`: on the ground to its old angle, tilted
// with the plane, and otherwise to the goal's axes.
static void turn_end(const solver *work, const mu_ik_chain *chain, const chain_pose *pose, const goal8 *goal,
                     mu_q8 limb) {
    uint32_t joint = chain->bones[2].joint;
    mu_v8 x_axis = mu_v8_normalize(goal->x_axis);
    mu_q8 tilt = part_of(turn_between(mu_v8_splat(0, 1, 0), x_axis, mu_v8_splat(1, 0, 0)), goal->weight);
    mu_q8 turn = mu_q8_multiply(mu_q8_invert(limb), tilt);
    mu_f8 weight = mu_f8_mul(goal->weight, goal->rotation_weight);
    mu_f8 to_axes = mu_f8_andnot(goal->on_ground, mu_f8_less(mu_f8_zero(), weight));
    if (mu_f8_bits(to_axes)) {
        mu_v8 x = direction_of(work, joint, &pose->last, mu_v3(1, 0, 0));
        mu_v8 y = direction_of(work, joint, &pose->last, mu_v3(0, 1, 0));
        mu_q8 swing = turn_between(x, x_axis, y);
        mu_q8 twist = turn_between(mu_q8_rotate(swing, y), mu_v8_normalize(goal->y_axis), x_axis);
        mu_q8 whole = mu_q8_multiply(mu_q8_invert(limb), mu_q8_multiply(twist, swing));
        turn = mu_q8_select(to_axes, part_of(whole, weight), turn);
    }
    turn_joint(work, joint, &pose->parents[2], turn,
               mu_f8_and(mu_f8_or(to_axes, goal->on_ground), goal->weight));
}

// The limb swings as a whole until its end lies towards the target, and twists about that line towards the
// pole. With bones of lengths a and b, and the target d away, the middle joint then belongs at
//
//     along = (a^2 - b^2 + d^2) / 2d,    aside = sqrt(a^2 - along^2)
//
// and each bone takes the shortest turn to its place.
static void reach(const solver *work, const mu_ik_chain *chain, const chain_pose *pose, const goal8 *goal) {
    mu_v8 root = pose->positions[0];
    mu_v8 upper = mu_v8_sub(pose->positions[1], root);
    mu_v8 lower = mu_v8_sub(pose->positions[2], pose->positions[1]);
    mu_f8 a = length_of(upper);
    mu_f8 b = length_of(lower);
    mu_v8 line = mu_v8_normalize(mu_v8_add(upper, lower));
    mu_v8 hint = direction_of(work, chain->bones[0].joint, &pose->first, chain->axis);
    mu_v8 side =
        mu_v8_normalize(across(mu_v8_add_scaled(upper, hint, mu_f8_mul(a, mu_f8_splat(STRAIGHT))), line));

    mu_v8 to_target = mu_v8_sub(end_target(goal, pose->positions[2]), root);
    mu_q8 whole = turn_between(line, mu_v8_normalize(to_target), mu_v8_cross(line, side));
    mu_v8 direction = mu_q8_rotate(whole, line);
    mu_v8 to_pole = mu_v8_normalize(across(mu_v8_sub(goal->pole, root), direction));
    mu_q8 twist = turn_between(mu_q8_rotate(whole, side), to_pole, direction);
    whole = mu_q8_multiply(part_of(twist, mu_f8_mul(goal->weight, goal->pole_weight)), whole);
    side = mu_q8_rotate(whole, side);

    mu_f8 shortest = mu_f8_madd(a, mu_f8_splat(STRAIGHT), mu_f8_abs(mu_f8_sub(a, b)));
    mu_f8 d = mu_f8_max(mu_f8_min(mu_f8_max(length_of(to_target), shortest), mu_f8_add(a, b)),
                        mu_f8_splat(MU_TINY));
    mu_f8 along = mu_f8_div(mu_f8_madd(d, d, mu_f8_nmadd(b, b, mu_f8_mul(a, a))), mu_f8_add(d, d));
    mu_f8 aside = mu_f8_sqrt(mu_f8_max(mu_f8_nmadd(along, along, mu_f8_mul(a, a)), mu_f8_zero()));
    mu_v8 middle = mu_v8_add_scaled(mu_v8_scale(direction, along), side, aside);
    mu_v8 hinge = mu_v8_cross(direction, side);

    mu_q8 first = mu_q8_multiply(
        turn_between(mu_v8_normalize(mu_q8_rotate(whole, upper)), mu_v8_normalize(middle), hinge), whole);
    mu_q8 undo = mu_q8_invert(first);
    mu_v8 wanted_lower = mu_q8_rotate(undo, mu_v8_sub(mu_v8_scale(direction, d), middle));
    mu_q8 second =
        turn_between(mu_v8_normalize(lower), mu_v8_normalize(wanted_lower), mu_q8_rotate(undo, hinge));
    turn_joint(work, chain->bones[0].joint, &pose->parents[0], first, goal->weight);
    turn_joint(work, chain->bones[1].joint, &pose->parents[1], second, goal->weight);
    turn_end(work, chain, pose, goal, mu_q8_multiply(first, second));
}

void MU_KERNEL(mu_solve_group)(const mu_pose_group *group, mu_lanes *locals) {
    mu_overridden_joints overridden;
    solver work = {group, mu_find_overridden_joints(group, &overridden) ? &overridden : NULL, locals};
    const mu_controller *controller = &group->asset->controller;
    for (uint32_t i = 0; i < controller->header.chain_count; i++) {
        const mu_ik_chain *chain = &controller->chains[i];
        goal8 goal;
        chain_pose pose;
        if (!load_goal(&work, i, &goal)) {
            continue;
        }
        find_pose(&work, chain, &pose);
        if (chain->type == MU_CHAIN_LOOK_AT) {
            look_at(&work, chain, &pose, &goal);
        } else {
            reach(&work, chain, &pose, &goal);
        }
    }
}
