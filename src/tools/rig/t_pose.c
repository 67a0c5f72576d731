#include "tools/rig/t_pose.h"

#include "tools/rig/rotation.h"

#define MIRRORED 0.04F               // in leg lengths, between a joint and its twin's reflection
#define STRAIGHT_LEG 0.96F           // of its length
#define CLEAR_BEND MU_DEGREES(20.0F) // a joint bent less does not show its hinge
#define NEAR_AXIS MU_DEGREES(25.0F)
#define NECK_LEAN MU_DEGREES(10.0F) // forward, as most are modelled
#define SAME_AXES MU_DEGREES(40.0F) // between an estimate and the truth
#define SAMPLES 240                 // of a file's clips in all, for an estimate
#define BALL_HEIGHT 0.025F          // in leg lengths, like the next
#define BALL_REACH 0.15F

static const mu_vec3 left = {1, 0, 0};
static const mu_vec3 up = {0, 1, 0};
static const mu_vec3 forward = {0, 0, 1};

// What the clips of a file with no neutral pose show of one side.
typedef struct evidence {
    mu_vec3 bends[2]; // of the arm and the leg: the lower half's direction when most bent, with the upper as
                      // bound
    float bend_angles[2];
    mu_matrix foot; // when flattest on the ground
    mu_matrix toes;
    float lowest; // the sum of their heights then
} evidence;

typedef struct poser {
    mu_t_pose *pose;
    const mu_rig *rig;
    const mu_humanoid *body;
    bool *posed; // per node; the others turn with their parents
    evidence sides[2];
} poser;

static mu_vec3 position_in(const mu_matrix *worlds, int32_t node) {
    return mu_matrix_column(&worlds[node], 3);
}

static mu_vec3 across(const poser *work, mu_side_bone bone) {
    return mu_rig_vector(work->rig, work->body->sides[MU_RIGHT][bone], work->body->sides[MU_LEFT][bone]);
}

static mu_vec3 middle(const poser *work, mu_side_bone bone) {
    return mu_add_scaled(mu_rig_position(work->rig, work->body->sides[MU_RIGHT][bone]), across(work, bone),
                         0.5F);
}

// Standing on straight legs, with each side the mirror of the other. A frame of a clip hardly ever is.
static bool is_neutral(const poser *work) {
    mu_vec3 normal = mu_normalize(across(work, MU_UPPER_LEG));
    mu_vec3 hips = middle(work, MU_UPPER_LEG);
    float length = work->pose->leg_length;
    bool neutral = mu_distance(hips, middle(work, MU_FOOT)) > STRAIGHT_LEG * length;
    const mu_side_bone bones[] = {MU_UPPER_ARM, MU_LOWER_ARM, MU_LOWER_LEG, MU_FOOT};
    for (size_t i = 0; i < MU_COUNT(bones); i++) {
        neutral &= mu_length(mu_perpendicular_part(across(work, bones[i]), normal)) < MIRRORED * length &&
                   fabsf(mu_dot(mu_sub(middle(work, bones[i]), hips), normal)) < MIRRORED * length;
    }
    return neutral && mu_angle_between(mu_sub(hips, middle(work, MU_FOOT)),
                                       mu_sub(middle(work, MU_UPPER_ARM), hips)) < NEAR_AXIS;
}

// From the world to a space in which `upward` is Y and `leftward` is as near to X as it can be.
static mu_quat upright(mu_vec3 upward, mu_vec3 leftward) {
    return mu_rotation_twist(mu_rotation_aim(mu_quat_identity(), upward, up), up, leftward, left);
}

// A frame of a clip may face anywhere, so it counts only if it is close to one of the world's axes.
static void find_body_space(poser *work) {
    mu_t_pose *pose = work->pose;
    mu_vec3 hips = middle(work, MU_UPPER_LEG);
    mu_vec3 upward = up;
    if (!pose->is_estimated) {
        mu_quat standing =
            upright(mu_sub(middle(work, MU_UPPER_ARM), middle(work, MU_FOOT)), across(work, MU_UPPER_LEG));
        upward = mu_quat_rotate(mu_quat_conjugate(standing), up);
        upward = mu_angle_between(upward, up) < 2 * NEAR_AXIS
                     ? up
                     : mu_quat_rotate(mu_quat_conjugate(mu_rotation_snap(standing)), up);
    }
    mu_quat facing = upright(upward, across(work, MU_UPPER_LEG));
    mu_quat snapped = mu_rotation_snap(facing);
    float off_axis = mu_rotation_angle(facing, snapped);
    facing = off_axis < (pose->is_estimated ? CLEAR_BEND : MU_DEGREES(3.0F)) ? snapped
             : pose->is_estimated                                            ? mu_quat_identity()
                                                                             : facing;
    pose->to_world = mu_quat_conjugate(facing);
    pose->origin = pose->is_estimated ? mu_v3(0, 0, 0) : mu_perpendicular_part(hips, upward);
    pose->hip_width = mu_length(across(work, MU_UPPER_LEG)) / 2;
}

static void observe(poser *work, const mu_matrix *worlds) {
    for (int side = 0; side < 2; side++) {
        const int32_t *bones = work->body->sides[side];
        evidence *seen = &work->sides[side];
        for (int limb = 0; limb < 2; limb++) {
            mu_side_bone upper = limb == 0 ? MU_UPPER_ARM : MU_UPPER_LEG;
            mu_vec3 lower = mu_humanoid_limb(work->body, worlds, side, upper + 1);
            float angle = mu_angle_between(mu_humanoid_limb(work->body, worlds, side, upper), lower);
            // A right angle shows the hinge best.
            if (sinf(angle) > sinf(seen->bend_angles[limb])) {
                mu_quat back = mu_rotation_delta(mu_rotation_of(&worlds[bones[upper]]),
                                                 mu_rotation_of(&work->rig->bind[bones[upper]]));
                seen->bends[limb] = mu_quat_rotate(back, lower);
                seen->bend_angles[limb] = angle;
            }
        }
        int32_t toes = bones[MU_TOES] != MU_NONE ? bones[MU_TOES] : bones[MU_FOOT];
        float height = mu_t_pose_point(work->pose, position_in(worlds, bones[MU_FOOT])).y +
                       mu_t_pose_point(work->pose, position_in(worlds, toes)).y;
        if (!(height >= seen->lowest)) {
            *seen = (evidence){{seen->bends[0], seen->bends[1]},
                               {seen->bend_angles[0], seen->bend_angles[1]},
                               worlds[bones[MU_FOOT]],
                               worlds[toes],
                               height};
        }
    }
}

static bool gather_evidence(poser *work, mu_arena *arena) {
    const mu_model *model = work->rig->model;
    work->sides[MU_LEFT].lowest = work->sides[MU_RIGHT].lowest = NAN;
    observe(work, work->rig->bind);
    mu_pose pose;
    if (!work->pose->is_estimated || model->clips.count == 0 || !mu_pose_init(&pose, arena, model)) {
        return !arena->failed;
    }
    size_t samples = MU_MAX(SAMPLES / model->clips.count, 8);
    for (size_t i = 0; i < samples * model->clips.count; i++) {
        const mu_clip *clip = &model->clips.items[i / samples];
        float time = (clip->end - clip->start) * (float)(i % samples) / (float)samples;
        mu_pose_sample(&pose, (mu_moment){(int32_t)(i / samples), time});
        observe(work, pose.worlds);
    }
    return true;
}

static mu_quat set_turn(poser *work, int32_t node, mu_quat turn) {
    if (node != MU_NONE) {
        work->pose->turns[node] = turn;
        work->posed[node] = true;
    }
    return turn;
}

// Rigs are built with the axes of the hips, the spine and the head along the world's, or nearly.
static mu_quat snap_to_axes(const poser *work, int32_t node, mu_quat turn) {
    mu_quat bound = mu_rotation_of(&work->rig->bind[node]);
    return mu_rotation_delta(bound, mu_rotation_snap(mu_quat_multiply(turn, bound)));
}

// Gives the chest's turn.
static mu_quat estimate_torso(poser *work) {
    const mu_humanoid *body = work->body;
    int32_t above = body->neck_start > 1 ? body->spine[1] : mu_humanoid_chest(body);
    mu_vec3 top = above == body->hips ? middle(work, MU_UPPER_ARM) : mu_rig_position(work->rig, above);
    mu_quat turn = upright(mu_sub(top, middle(work, MU_UPPER_LEG)), across(work, MU_UPPER_LEG));
    mu_quat snapped = snap_to_axes(work, body->hips, turn);
    turn = set_turn(work, body->hips, mu_rotation_angle(turn, snapped) < SAME_AXES ? snapped : turn);
    for (uint32_t i = 0; i < body->spine_count; i++) {
        int32_t next = i + 1 < body->spine_count ? body->spine[i + 1] : body->head;
        turn = snap_to_axes(work, body->spine[i], turn);
        mu_vec3 bone = next == MU_NONE ? mu_v3(0, 0, 0) : mu_rig_vector(work->rig, body->spine[i], next);
        float lean = mu_angle_between(mu_quat_rotate(turn, bone), up);
        turn = lean > SAME_AXES ? mu_rotation_aim(turn, bone, up) : turn;
        bool is_straight_neck = i >= body->neck_start && lean < NECK_LEAN / 2;
        set_turn(work, body->spine[i],
                 mu_quat_multiply(mu_quat_from_axis_angle(left, is_straight_neck ? NECK_LEAN : 0), turn));
    }
    if (body->head != MU_NONE) {
        set_turn(work, body->head, snap_to_axes(work, body->head, turn));
    }
    return work->pose->turns[mu_humanoid_chest(body)];
}

// Gives the lower half's turn. Elbows bend forward, and knees back.
static mu_quat straighten_limb(poser *work, int side, mu_side_bone upper, mu_quat turn) {
    const int32_t *bones = work->body->sides[side];
    const evidence *seen = &work->sides[side];
    int limb = upper == MU_UPPER_LEG;
    mu_vec3 direction = mu_t_pose_limb_direction(side, upper);
    turn = mu_rotation_aim(turn, mu_humanoid_limb(work->body, work->rig->bind, side, upper), direction);
    if (seen->bend_angles[limb] > CLEAR_BEND) {
        turn = mu_rotation_twist(turn, direction, seen->bends[limb], mu_scale(forward, limb ? -1.0F : 1.0F));
    }
    set_turn(work, bones[upper], turn);
    return set_turn(
        work, bones[upper + 1],
        mu_rotation_aim(turn, mu_humanoid_limb(work->body, work->rig->bind, side, upper + 1), direction));
}

static void straighten_fingers(poser *work, int side, mu_quat hand) {
    mu_vec3 outward = mu_t_pose_limb_direction(side, MU_LOWER_ARM);
    for (int finger = 0; finger < MU_FINGER_COUNT; finger++) {
        const int32_t *joints = &work->body->sides[side][MU_FIRST_FINGER + finger * MU_FINGER_JOINTS];
        mu_vec3 direction = finger == 0 ? mu_add(outward, mu_v3(0, -0.4F, 0.7F)) : outward;
        mu_quat turn = hand;
        for (int joint = 0; joint < MU_FINGER_JOINTS && joints[joint] != MU_NONE; joint++) {
            int32_t next = mu_rig_main_child(work->rig, joints[joint]);
            turn = next == MU_NONE
                       ? turn
                       : mu_rotation_aim(turn, mu_rig_vector(work->rig, joints[joint], next), direction);
            set_turn(work, joints[joint], turn);
        }
    }
}

// The knuckles show where the hand points, and which way its palm faces.
static void straighten_hand(poser *work, int side, mu_quat forearm) {
    const int32_t *bones = work->body->sides[side];
    mu_vec3 outward = mu_t_pose_limb_direction(side, MU_LOWER_ARM);
    mu_vec3 along = mu_v3(0, 0, 0);
    int32_t first = MU_NONE;
    int32_t last = MU_NONE;
    for (int finger = 1; finger < MU_FINGER_COUNT; finger++) {
        int32_t knuckle = bones[MU_FIRST_FINGER + finger * MU_FINGER_JOINTS];
        if (knuckle != MU_NONE) {
            along = mu_add(along, mu_rig_vector(work->rig, work->body->wrists[side], knuckle));
            first = first == MU_NONE ? knuckle : first;
            last = knuckle;
        }
    }
    mu_quat hand = bones[MU_HAND] == MU_NONE ? forearm : mu_rotation_aim(forearm, along, outward);
    if (first != last) {
        mu_quat flat = mu_rotation_twist(hand, outward, mu_rig_vector(work->rig, last, first), forward);
        // A modelled forearm is twisted as its hand is. In a clip, only the hand's bone shows the twist.
        if (!work->pose->is_estimated) {
            set_turn(work, bones[MU_LOWER_ARM], mu_quat_multiply(mu_rotation_delta(hand, flat), forearm));
        }
        hand = flat;
    }
    straighten_fingers(work, side, set_turn(work, bones[MU_HAND], hand));
}

// The flattest foot that was seen is the neutral one, once it points forward.
static void estimate_foot(poser *work, int side, mu_quat shin) {
    const int32_t *bones = work->body->sides[side];
    const evidence *seen = &work->sides[side];
    mu_quat to_body = mu_quat_conjugate(work->pose->to_world);
    mu_quat foot =
        mu_rotation_delta(mu_rotation_of(&work->rig->bind[bones[MU_FOOT]]), mu_rotation_of(&seen->foot));
    mu_vec3 ahead = bones[MU_TOES] == MU_NONE
                        ? mu_quat_rotate(mu_quat_multiply(foot, mu_quat_conjugate(shin)), forward)
                        : mu_sub(mu_matrix_column(&seen->toes, 3), mu_matrix_column(&seen->foot, 3));
    mu_quat facing = mu_rotation_twist(to_body, up, ahead, forward);
    foot = mu_quat_multiply(facing, foot);
    // In a clip that never stands, the foot is better left square to its shin.
    bool stands = mu_rotation_angle(foot, shin) < 2 * SAME_AXES;
    set_turn(work, bones[MU_FOOT], stands ? foot : shin);
    if (bones[MU_TOES] != MU_NONE && stands) {
        mu_quat toes =
            mu_rotation_delta(mu_rotation_of(&work->rig->bind[bones[MU_TOES]]), mu_rotation_of(&seen->toes));
        set_turn(work, bones[MU_TOES], mu_quat_multiply(facing, toes));
    }
}

void mu_t_pose_find_balls(mu_t_pose *pose, bool toes_bend) {
    for (int side = 0; side < 2; side++) {
        int32_t foot = pose->body->sides[side][MU_FOOT];
        int32_t toes = pose->body->sides[side][MU_TOES] == MU_NONE ? foot : pose->body->sides[side][MU_TOES];
        mu_vec3 own = mu_quat_rotate(pose->turns[foot], mu_rig_vector(pose->rig, foot, toes));
        mu_vec3 ahead = mu_quat_rotate(mu_quat_conjugate(pose->turns[foot]), forward);
        float reach = fmaxf(mu_rig_skin_reach(pose->rig, foot, ahead),
                            own.z + mu_rig_skin_reach(pose->rig, toes, ahead));
        mu_vec3 tip = {0, BALL_HEIGHT * pose->leg_length - pose->ankle_height[side],
                       fmaxf(reach, BALL_REACH * pose->leg_length)};
        bool is_ahead = own.z > BALL_HEIGHT * pose->leg_length; // or it is a heel's bone
        pose->balls[side] = toes_bend && is_ahead ? own : tip;
    }
}

// The ground is at the world's zero, unless the feet show that it cannot be.
static void find_ground(poser *work) {
    mu_t_pose *pose = work->pose;
    float lowest = INFINITY;
    for (int side = 0; side < 2; side++) {
        pose->ankle_height[side] = mu_t_pose_point(pose, mu_matrix_column(&work->sides[side].foot, 3)).y;
        lowest = MU_MIN(lowest, mu_t_pose_point(pose, mu_matrix_column(&work->sides[side].toes, 3)).y);
    }
    bool is_plausible = lowest > -0.1F * pose->leg_length && lowest < 0.45F * pose->leg_length;
    float ground = is_plausible ? 0 : lowest - BALL_HEIGHT * pose->leg_length;
    if (pose->is_estimated) { // one foot may never come down, and a clip may hover
        float ankle = MU_MIN(pose->ankle_height[MU_LEFT], pose->ankle_height[MU_RIGHT]);
        bool hovers = lowest > 0.15F * pose->leg_length;
        pose->ankle_height[MU_LEFT] = pose->ankle_height[MU_RIGHT] = hovers ? 0.1F * pose->leg_length : ankle;
        ground = hovers ? 0 : ground;
    }
    pose->origin = mu_add(pose->origin, mu_quat_rotate(pose->to_world, mu_scale(up, ground)));
    pose->ankle_height[MU_LEFT] -= ground;
    pose->ankle_height[MU_RIGHT] -= ground;
}

static void inherit_turns(mu_t_pose *pose, const bool *posed) {
    for (int32_t rank = 0; rank < pose->rig->count; rank++) {
        int32_t node = pose->rig->rest.order[rank];
        int32_t parent = mu_rig_parent(pose->rig, node);
        if (!posed[node]) {
            pose->turns[node] = parent == MU_NONE ? mu_quat_conjugate(pose->to_world) : pose->turns[parent];
        }
    }
}

bool mu_t_pose_init(mu_t_pose *pose, mu_arena *arena, const mu_rig *rig, const mu_humanoid *body) {
    *pose = (mu_t_pose){rig, body, .turns = MU_NEW(arena, mu_quat, rig->count),
                        .leg_length = mu_humanoid_leg_length(body, rig)};
    poser work = {pose, rig, body, .posed = MU_NEW(arena, bool, rig->count)};
    pose->is_estimated = !rig->has_bind && !is_neutral(&work);
    find_body_space(&work);
    if (!gather_evidence(&work, arena)) {
        return false;
    }
    mu_quat to_body = mu_quat_conjugate(pose->to_world);
    mu_quat chest = pose->is_estimated ? estimate_torso(&work) : to_body;
    mu_quat hips = pose->is_estimated ? pose->turns[body->hips] : to_body;
    for (int side = 0; side < 2; side++) {
        set_turn(&work, body->sides[side][MU_SHOULDER], chest);
        straighten_hand(&work, side, straighten_limb(&work, side, MU_UPPER_ARM, chest));
        mu_quat shin = straighten_limb(&work, side, MU_UPPER_LEG, hips);
        if (pose->is_estimated) {
            estimate_foot(&work, side, shin);
        } else {
            set_turn(&work, body->sides[side][MU_FOOT], to_body);
        }
    }
    inherit_turns(pose, work.posed);
    find_ground(&work);
    return true;
}

// The turn that gives a node the orientation of its counterpart in the other T pose.
static mu_quat borrowed_turn(const mu_t_pose *pose, const mu_t_pose *other, int32_t node,
                             int32_t counterpart) {
    mu_quat wanted =
        mu_quat_multiply(other->turns[counterpart], mu_rotation_of(&other->rig->bind[counterpart]));
    return mu_rotation_delta(mu_rotation_of(&pose->rig->bind[node]), wanted);
}

void mu_t_pose_borrow(mu_t_pose *pose, const mu_t_pose *other, const int32_t *counterparts) {
    const mu_humanoid *body = pose->body;
    const int32_t *bones = body->sides[MU_LEFT];
    const int32_t telling[] = {body->hips, mu_humanoid_chest(body), bones[MU_UPPER_ARM], bones[MU_UPPER_LEG],
                               bones[MU_FOOT]};
    for (size_t i = 0; i < MU_COUNT(telling); i++) {
        int32_t node = telling[i];
        if (counterparts[node] == MU_NONE ||
            mu_rotation_angle(pose->turns[node], borrowed_turn(pose, other, node, counterparts[node])) >
                SAME_AXES) {
            return;
        }
    }
    for (int32_t node = 0; node < pose->rig->count; node++) {
        if (counterparts[node] != MU_NONE && mu_rig_contains(pose->rig, body->hips, node)) {
            mu_quat turn = borrowed_turn(pose, other, node, counterparts[node]);
            // The feet's own estimate is what keeps them flat.
            bool is_foot = mu_rig_contains(pose->rig, bones[MU_FOOT], node) ||
                           mu_rig_contains(pose->rig, body->sides[MU_RIGHT][MU_FOOT], node);
            pose->turns[node] = is_foot ? pose->turns[node] : turn;
        }
    }
}

mu_quat mu_t_pose_delta(const mu_t_pose *pose, int32_t node, const mu_matrix *world) {
    mu_quat neutral = mu_quat_multiply(pose->turns[node], mu_rotation_of(&pose->rig->bind[node]));
    return mu_rotation_delta(neutral,
                             mu_quat_multiply(mu_quat_conjugate(pose->to_world), mu_rotation_of(world)));
}
