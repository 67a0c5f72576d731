// The source's path, scaled by the ratio of the legs, has its feet still wherever they are planted. So the
// target's foot is put on that path by the point that it rolls on: the ball, or the heel while the toes are
// up. The pelvis then takes up as much of the difference from the copied pose as they can, and two-bone IK
// the rest, which keeps the legs' directions as near to the source's as planted feet allow.
#include "tools/rig/plant_feet.h"

#include "tools/rig/rotation.h"

#define PLANTED 0.06F // in leg lengths: a foot below this is held fully, and one above LIFTED not at all
#define LIFTED 0.3F
#define MOST_TILT MU_DEGREES(20.0F) // of the pelvis
#define MOST_DROP 0.1F              // of the hips, in leg lengths
#define HEEL_BEHIND 0.35F           // the ankle, as a share of how far the ball is before it
#define TOES_UP 0.1F                // the sine of the pitch from which a foot is wholly on its heel
#define STANCE_RATE 0.5F            // how fast the stance may change, as a share of the foot's own speed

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

// From 1 on the ground to 0 in the air.
static float contact_of(const mu_t_pose *source, int side, const mu_leg *leg) {
    mu_vec3 ball = mu_add(leg->source_ankle, mu_quat_rotate(leg->turns[2], source->balls[side]));
    mu_vec3 heel = mu_add(leg->source_ankle, mu_quat_rotate(leg->turns[2], heel_of(source, side)));
    float height = MU_MIN(ball.y - source->balls[side].y - source->ankle_height[side], heel.y);
    float t = mu_clamp((height / source->leg_length - PLANTED) / (LIFTED - PLANTED), 0, 1);
    return 1 - t * t * (3 - 2 * t);
}

// The stance turns with the body, but only under a foot that travels, and that is lifted or turns as it does.
// So neither a foot that spins on its ball nor one that walks on the spot is swung aside.
static void update_stance(mu_leg *leg, mu_vec3 wanted, mu_vec3 ball, float lift, float scale) {
    mu_vec3 sideways = mu_quat_rotate(leg->turns[2], mu_v3(1, 0, 0));
    float travel = scale * mu_distance(ball, leg->source_ball);
    float swing = 2 * mu_length(wanted) * mu_distance(sideways, leg->sideways);
    float rise = scale * fabsf(ball.y - leg->source_ball.y);
    float allowed = MU_MIN(STANCE_RATE * travel, swing + STANCE_RATE * rise + lift * travel);
    float change = mu_distance(wanted, leg->stance);
    leg->stance = change <= allowed ? wanted : mu_lerp(leg->stance, wanted, allowed / change);
    leg->source_ball = ball;
    leg->sideways = sideways;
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
    mu_vec3 wanted = mu_add_scaled(with_heading(foot, ball), across, width);
    leg->stance = is_first ? wanted : leg->stance;
    update_stance(leg, wanted, mu_add(leg->source_ankle, mu_quat_rotate(foot, source->balls[side])),
                  1 - contact_of(source, side, leg), scale);
    float on_heel = mu_clamp(mu_quat_rotate(foot, mu_v3(0, 0, 1)).y / TOES_UP, 0, 1);
    mu_vec3 pivot = mu_lerp(ball, heel, on_heel);
    mu_vec3 offset = mu_add(leg->stance, with_heading(foot, mu_sub(pivot, ball)));
    offset.y = pivot.y - heel.y;
    return mu_sub(mu_add_scaled(offset, leg->source_ankle, scale), mu_quat_rotate(foot, pivot));
}

// From the hip to the ankle.
static mu_vec3 span_of(const mu_leg *leg) {
    return mu_add_scaled(mu_scale(mu_quat_rotate(leg->turns[0], down), leg->lengths[0]),
                         mu_quat_rotate(leg->turns[1], down), leg->lengths[1]);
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

// Turns the line between the hip joints toward where the feet would have them, and takes that off the misses.
static mu_quat tilt_pelvis(mu_vec3 across, mu_vec3 misses[2], float weight) {
    mu_vec3 wanted = mu_add_scaled(across, mu_sub(misses[MU_LEFT], misses[MU_RIGHT]), weight);
    float share = MU_MIN(MOST_TILT / MU_MAX(mu_angle_between(across, wanted), MU_TINY), 1);
    mu_quat tilt =
        mu_quat_slerp(mu_quat_identity(), mu_rotation_aim(mu_quat_identity(), across, wanted), share);
    mu_vec3 moved = mu_scale(mu_sub(mu_quat_rotate(tilt, across), across), 0.5F);
    misses[MU_LEFT] = mu_sub(misses[MU_LEFT], moved);
    misses[MU_RIGHT] = mu_add(misses[MU_RIGHT], moved);
    return tilt;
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
    mu_quat tilt = tilt_pelvis(across, misses, contacts[0] * contacts[1]);
    mu_vec3 shift = mu_add_scaled(mu_scale(misses[0], contacts[0]), misses[1], contacts[1]);
    shift = mu_scale(shift, 1 / MU_MAX(contacts[0] + contacts[1], 1));
    float drop = 0;
    for (int side = 0; side < 2; side++) {
        mu_vec3 to_goal = mu_add(span_of(&legs[side]), mu_sub(misses[side], shift));
        drop = MU_MAX(drop, contacts[side] * drop_to_reach(&legs[side], to_goal));
    }
    shift.y -= drop;
    for (int side = 0; side < 2; side++) {
        reach_goal(&legs[side],
                   mu_add_scaled(span_of(&legs[side]), mu_sub(misses[side], shift), contacts[side]));
    }
    return (mu_pelvis_change){tilt, shift};
}
