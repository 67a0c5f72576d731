// The source's path, scaled by the ratio of the legs, has its feet still wherever they are planted. So the
// target's foot is put on that path by the point that it rolls on: the ball, or the heel while the toes are
// up. The pelvis then takes up as much of the difference from the copied pose as it can, and two-bone IK
// the rest, which keeps the legs' directions as near to the source's as planted feet allow.
#include "tools/rig/plant_feet.h"

#include "tools/rig/rotation.h"

#define TOUCHING 0.015F // in leg lengths: a foot below this may not move, and one above CLEAR moves freely
#define CLEAR 0.075F
#define PLANTED 0.06F // in leg lengths: a foot below this is held fully, and one above LIFTED not at all
#define LIFTED 0.3F
#define MOST_TILT MU_DEGREES(20.0F) // of the pelvis
#define MOST_DROP 0.1F              // of the hips, in leg lengths
#define HEEL_BEHIND 0.35F           // the ankle, as a share of how far the ball is before it
#define TOES_UP 0.1F                // the sine of the pitch from which a foot is wholly on its heel
#define STANCE_RATE 0.5F            // how fast the stance may change, as a share of the foot's own speed
#define LANDING_SHARE                                                                                        \
    0.6F // of the miss as a foot lands; it rolls on, and would miss the other way as it leaves
#define LEAST_BEND 0.05F  // the squared sine of half of it: a straighter knee is no stiffer
#define TILT_COST 0.5F    // of moving a hip joint by a tilt, where moving a foot across its leg costs 1
#define RIGID_COST 100.0F // of moving it along the pelvis, which no tilt does
#define FAINT 1e-3F       // the weight of a foot in the air, so that there is always a solution
#define ROUNDS 8

static const mu_vec3 down = {0, -1, 0};

static mu_vec3 level(mu_vec3 v) {
    return mu_v3(v.x, 0, v.z);
}

static mu_vec3 heel_of(const mu_t_pose *pose, int side) {
    return mu_v3(0, -pose->ankle_height[side], -HEEL_BEHIND * pose->balls[side].z);
}

// Turns a level vector by the foot's heading, which its sideways axis shows at any pitch.
static mu_vec3 with_heading(mu_quat foot, mu_vec3 v) {
    mu_vec3 side = level(mu_quat_rotate(foot, mu_v3(1, 0, 0)));
    return mu_add_scaled(mu_scale(side, v.x), mu_v3(-side.z, 0, side.x), v.z);
}

// Of the ball or the heel, whichever is lower, in leg lengths.
static float clearance_of(const mu_t_pose *source, int side, const mu_leg *leg) {
    mu_vec3 ball = mu_add(leg->source_ankle, mu_quat_rotate(leg->turns[2], source->balls[side]));
    mu_vec3 heel = mu_add(leg->source_ankle, mu_quat_rotate(leg->turns[2], heel_of(source, side)));
    return MU_MIN(ball.y - source->balls[side].y - source->ankle_height[side], heel.y) / source->leg_length;
}

// From 1 on the ground to 0 in the air.
static float contact_of(const mu_t_pose *source, int side, const mu_leg *leg) {
    float t = mu_clamp((clearance_of(source, side, leg) - PLANTED) / (LIFTED - PLANTED), 0, 1);
    return 1 - t * t * (3 - 2 * t);
}

// From the hip to the ankle.
static mu_vec3 span_of(const mu_leg *leg) {
    return mu_add_scaled(mu_scale(mu_quat_rotate(leg->turns[0], down), leg->lengths[0]),
                         mu_quat_rotate(leg->turns[1], down), leg->lengths[1]);
}

static mu_vec3 move_toward(mu_vec3 from, mu_vec3 to, float most) {
    float distance = mu_distance(from, to);
    return distance <= most ? to : mu_lerp(from, to, most / distance);
}

// Gives the goal with its two level offsets, neither of which may change under a planted foot.
// The stance turns with the body, but only under a foot that travels, and that is lifted or turns as it does.
// So neither a foot that spins on its ball nor one that walks on the spot is swung aside. The landing changes
// in the air alone.
static mu_vec3 offset_goal(const mu_t_pose *source, int side, mu_leg *leg, mu_vec3 goal, mu_vec3 stance,
                           float scale, bool is_first) {
    mu_vec3 ball = mu_add(leg->source_ankle, mu_quat_rotate(leg->turns[2], source->balls[side]));
    mu_vec3 sideways = mu_quat_rotate(leg->turns[2], mu_v3(1, 0, 0));
    float travel = scale * mu_distance(ball, leg->source_ball);
    float swing = 2 * mu_length(stance) * mu_distance(sideways, leg->sideways);
    float rise = scale * fabsf(ball.y - leg->source_ball.y);
    float lift = 1 - contact_of(source, side, leg);
    float allowed = MU_MIN(STANCE_RATE * travel, swing + STANCE_RATE * rise + lift * travel);
    leg->stance = is_first ? stance : move_toward(leg->stance, stance, allowed);
    goal = mu_add(goal, leg->stance);

    mu_vec3 landing = mu_scale(level(mu_sub(mu_add(leg->hip, span_of(leg)), goal)), LANDING_SHARE);
    float freedom = mu_clamp((clearance_of(source, side, leg) - TOUCHING) / (CLEAR - TOUCHING), 0, 1);
    leg->landing = is_first ? landing : move_toward(leg->landing, landing, freedom * travel);
    leg->source_ball = ball;
    leg->sideways = sideways;
    return mu_add(goal, leg->landing);
}

// `across` is the level part of the unit vector from the right hip to the left.
static mu_vec3 find_goal(const mu_t_pose *source, const mu_t_pose *target, int side, mu_leg *leg,
                         mu_vec3 across, bool is_first) {
    float scale = target->leg_length / source->leg_length;
    mu_quat foot = leg->turns[2];
    // What the target has beyond the source's scaled foot and hips.
    mu_vec3 ball = mu_add_scaled(target->balls[side], source->balls[side], -scale);
    mu_vec3 heel = mu_add_scaled(heel_of(target, side), heel_of(source, side), -scale);
    float width = (side == MU_LEFT ? 1.0F : -1.0F) * (target->hip_width - scale * source->hip_width);
    float on_heel = mu_clamp(mu_quat_rotate(foot, mu_v3(0, 0, 1)).y / TOES_UP, 0, 1);
    mu_vec3 pivot = mu_lerp(ball, heel, on_heel);
    mu_vec3 offset = with_heading(foot, mu_sub(pivot, ball));
    offset.y = pivot.y - heel.y;
    mu_vec3 goal = mu_sub(mu_add_scaled(offset, leg->source_ankle, scale), mu_quat_rotate(foot, pivot));
    return offset_goal(source, side, leg, goal, mu_add_scaled(with_heading(foot, ball), across, width), scale,
                       is_first);
}

// How far the hip must come down for the leg to span `to_goal`.
static float drop_to_reach(const mu_leg *leg, mu_vec3 to_goal) {
    float reach = leg->lengths[0] + leg->lengths[1];
    float height = sqrtf(MU_MAX(reach * reach - to_goal.x * to_goal.x - to_goal.z * to_goal.z, 0));
    return mu_clamp(-to_goal.y - height, 0, MOST_DROP * reach);
}

static void reach_goal(mu_leg *leg, mu_vec3 to_goal) {
    float a = leg->lengths[0];
    float b = leg->lengths[1];
    float wanted = acosf(mu_clamp((mu_dot(to_goal, to_goal) - a * a - b * b) / (2 * a * b), -1, 1));
    mu_vec3 thigh = mu_quat_rotate(leg->turns[0], down);
    mu_vec3 hinge = mu_quat_rotate(leg->turns[0], mu_v3(1, 0, 0));
    // A straight leg has no plane of its own, so the knee's hinge is mixed in, and the bend takes a few
    // steps.
    for (int step = 0; step < 4; step++) {
        mu_vec3 shin = mu_quat_rotate(leg->turns[1], down);
        mu_vec3 axis = mu_normalize(mu_add_scaled(mu_cross(thigh, shin), hinge, 0.05F));
        mu_quat bend = mu_quat_from_axis_angle(axis, wanted - mu_angle_between(thigh, shin));
        leg->turns[1] = mu_quat_multiply(bend, leg->turns[1]);
    }
    mu_quat swing = mu_rotation_aim(mu_quat_identity(), span_of(leg), to_goal);
    leg->turns[0] = mu_quat_multiply(swing, leg->turns[0]);
    leg->turns[1] = mu_quat_multiply(swing, leg->turns[1]);
}

// even I + along axis axis'
static mu_matrix axial_cost(mu_vec3 axis, float even, float along) {
    return mu_matrix_from_columns(mu_add_scaled(mu_v3(even, 0, 0), axis, along * axis.x),
                                  mu_add_scaled(mu_v3(0, even, 0), axis, along * axis.y),
                                  mu_add_scaled(mu_v3(0, 0, even), axis, along * axis.z), mu_v3(0, 0, 0));
}

// A miss across a leg turns both its halves by miss / length. One along it is taken up by the knee, which
// turns them 1 / sin(bend / 2) times as far. So the squared turn is  miss' (I + stiffness axis axis') miss.
static mu_matrix leg_cost(const mu_leg *leg, float contact) {
    mu_vec3 span = span_of(leg);
    float extension = mu_length(span) / (leg->lengths[0] + leg->lengths[1]); // about cos(bend / 2)
    float stiffness = (1 + LEAST_BEND) / (1 + LEAST_BEND - extension * extension) - 1;
    float weight = contact * contact + FAINT;
    return axial_cost(mu_normalize(span), weight, weight * stiffness);
}

// The x with the least sum of  (x - wanted)' cost (x - wanted)  over the two legs. `total` is the sum of
// their costs, and of any on x itself.
static mu_vec3 least_cost(const mu_matrix *total, const mu_matrix costs[2], mu_vec3 left, mu_vec3 right) {
    mu_matrix inverse;
    (void)mu_matrix_invert(total, &inverse);
    return mu_matrix_vector(
        &inverse, mu_add(mu_matrix_vector(&costs[MU_LEFT], left), mu_matrix_vector(&costs[MU_RIGHT], right)));
}

static mu_quat limited_tilt(mu_vec3 from, mu_vec3 to) {
    float share = MU_MIN(MOST_TILT / MU_MAX(mu_angle_between(from, to), MU_TINY), 1);
    return mu_quat_slerp(mu_quat_identity(), mu_rotation_aim(mu_quat_identity(), from, to), share);
}

// The shift and the tilt that leave the legs least to turn, each solved with the other held. The tilt moves
// the hip joints in opposite directions, and that is taken off the misses.
static mu_pelvis_change fit_pelvis(const mu_leg legs[2], const float contacts[2], mu_vec3 misses[2]) {
    mu_vec3 half = mu_scale(mu_sub(legs[MU_LEFT].hip, legs[MU_RIGHT].hip), 0.5F);
    mu_matrix costs[2] = {leg_cost(&legs[0], contacts[0]), leg_cost(&legs[1], contacts[1])};
    mu_matrix shifting = costs[0];
    mu_matrix_accumulate(&shifting, &costs[1], 1);
    mu_matrix tilting = axial_cost(mu_normalize(half), TILT_COST, RIGID_COST);
    mu_matrix_accumulate(&tilting, &shifting, 1);
    mu_vec3 left = misses[MU_LEFT];
    mu_vec3 right = misses[MU_RIGHT];
    mu_pelvis_change change = {mu_quat_identity(), least_cost(&shifting, costs, left, right)};
    for (int round = 0; round < ROUNDS; round++) {
        mu_vec3 wanted = least_cost(&tilting, costs, mu_sub(left, change.shift), mu_sub(change.shift, right));
        change.tilt = limited_tilt(half, mu_add(half, wanted));
        mu_vec3 moved = mu_sub(mu_quat_rotate(change.tilt, half), half);
        misses[MU_LEFT] = mu_sub(left, moved);
        misses[MU_RIGHT] = mu_add(right, moved);
        change.shift = least_cost(&shifting, costs, misses[MU_LEFT], misses[MU_RIGHT]);
    }
    change.shift = mu_scale(change.shift, MU_MIN(contacts[0] + contacts[1], 1));
    return change;
}

mu_pelvis_change mu_plant_feet(const mu_t_pose *source, const mu_t_pose *target, mu_leg legs[2],
                               bool is_first) {
    mu_vec3 across = mu_sub(legs[MU_LEFT].hip, legs[MU_RIGHT].hip);
    mu_vec3 misses[2];
    float contacts[2];
    for (int side = 0; side < 2; side++) {
        mu_leg *leg = &legs[side];
        mu_vec3 goal = find_goal(source, target, side, leg, level(mu_normalize(across)), is_first);
        misses[side] = mu_sub(goal, mu_add(leg->hip, span_of(leg)));
        contacts[side] = contact_of(source, side, leg);
    }
    mu_pelvis_change change = fit_pelvis(legs, contacts, misses);
    float drop = 0;
    for (int side = 0; side < 2; side++) {
        mu_vec3 to_goal = mu_add(span_of(&legs[side]), mu_sub(misses[side], change.shift));
        drop = MU_MAX(drop, contacts[side] * drop_to_reach(&legs[side], to_goal));
    }
    change.shift.y -= drop;
    for (int side = 0; side < 2; side++) {
        reach_goal(&legs[side],
                   mu_add_scaled(span_of(&legs[side]), mu_sub(misses[side], change.shift), contacts[side]));
    }
    return change;
}
