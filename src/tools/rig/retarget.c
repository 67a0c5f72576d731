// Each target bone turns from its T pose as the source's does from its own, so limbs point the same way.
// Bones are placed by the body's own chain, hips to spine to arm, and not by the file's hierarchy: that often
// hangs feet on the root for IK, or thighs on the spine.
#include "tools/rig/retarget.h"

#include "tools/rig/plant_feet.h"
#include "tools/rig/rotation.h"

#define LOOP_GAP 0.05F    // in leg lengths
#define SAME_LENGTH 0.01F // of the leg's

// How one target bone is driven.
typedef struct driver {
    int32_t node;
    int32_t leader;     // the driven node that carries it, or MU_NONE for the root and the hips
    int32_t sources[2]; // it turns as a blend of these, or as its leader if they are MU_NONE
    float blend;
    bool is_extra; // no part of the humanoid, such as hair or a prop's bone: it may slide and scale too
} driver;

struct mu_retargeter {
    const mu_rig_match *match;
    mu_t_pose source;
    mu_t_pose target;
    float scale;
    MU_LIST(driver) drivers; // leaders first
    // Per target node:
    int32_t *driver_of;
    bool *recorded;
    mu_transform *bound; // its local transform in the bind pose
    mu_quat *deltas;     // from the T pose, in body space
    mu_vec3 *positions;  // in body space
    mu_pose source_pose;
    mu_pose target_pose;
    mu_leg legs[2];
    mu_arena *arena;
};

static bool limbs_differ(const mu_rig_match *match) {
    const mu_humanoid *from = &match->source_body;
    const mu_humanoid *to = &match->target_body;
    const mu_side_bone bones[] = {MU_UPPER_ARM, MU_LOWER_ARM, MU_UPPER_LEG};
    float scale = mu_matrix_mean_scale(&match->space);
    float tolerance = SAME_LENGTH * mu_humanoid_leg_length(to, &match->target);
    bool differ = false;
    for (size_t i = 0; i < MU_COUNT(bones); i++) {
        mu_vec3 a = mu_rig_vector(&match->source, from->sides[MU_LEFT][bones[i]],
                                  mu_humanoid_limb_end(from, MU_LEFT, bones[i]));
        mu_vec3 b = mu_rig_vector(&match->target, to->sides[MU_LEFT][bones[i]],
                                  mu_humanoid_limb_end(to, MU_LEFT, bones[i]));
        differ |= fabsf(scale * mu_length(a) - mu_length(b)) > tolerance;
    }
    return differ;
}

bool mu_needs_retargeting(const mu_rig_match *match) {
    return mu_match_is_humanoid(match) && !match->same_pose &&
           (match->other_skeleton || !match->same_proportions || limbs_differ(match) ||
            (!match->known_pose && match->guessed != MU_NONE));
}

// Gives the node, or `leader` if there is none, so that chains can skip the bones that a rig lacks.
static int32_t drive(mu_retargeter *work, int32_t node, int32_t leader, int32_t source) {
    if (node == MU_NONE || work->driver_of[node] != MU_NONE) {
        return node == MU_NONE ? leader : node;
    }
    const mu_rig_match *match = work->match;
    if (source != MU_NONE && match->reasons[source] == MU_BY_BONE_MAP && match->targets[source] == MU_NONE) {
        source = MU_NONE;
    }
    if (MU_LIST_PUSH(work->arena, &work->drivers, (driver){node, leader, .sources = {source, source}})) {
        work->driver_of[node] = (int32_t)work->drivers.count - 1;
    }
    return node;
}

// Spreads a run of the source's spine over one of the target's. Each run is counted from the bone before it,
// which is already driven, and their last bones turn alike.
static int32_t drive_run(mu_retargeter *work, int32_t leader, int32_t source_leader, const int32_t *from,
                         uint32_t from_count, const int32_t *to, uint32_t to_count) {
    for (uint32_t i = 0; i < to_count; i++) {
        float place = (float)((i + 1) * from_count) / (float)to_count;
        uint32_t below = (uint32_t)place;
        size_t count = work->drivers.count;
        leader = drive(work, to[i], leader, below == 0 ? source_leader : from[below - 1]);
        if (work->drivers.count > count && below < from_count &&
            work->drivers.items[count].sources[0] != MU_NONE) {
            work->drivers.items[count].sources[1] = from[below];
            work->drivers.items[count].blend = place - (float)below;
        }
    }
    return leader;
}

static void drive_side(mu_retargeter *work, int side, int32_t chest) {
    const mu_rig *rig = &work->match->target;
    const int32_t *from = work->source.body->sides[side];
    const int32_t *to = work->target.body->sides[side];
    int32_t leader = chest;
    int32_t hand = chest;
    for (int bone = 0; bone < MU_SIDE_BONE_COUNT; bone++) {
        bool starts_finger = bone >= MU_FIRST_FINGER && (bone - MU_FIRST_FINGER) % MU_FINGER_JOINTS == 0;
        leader = bone == MU_UPPER_LEG ? work->target.body->hips : starts_finger ? hand : leader;
        leader = drive(work, to[bone], leader, from[bone]);
        hand = bone == MU_HAND ? leader : hand;
    }
    // A foot with a bone for each toe bends them all.
    for (int32_t toe = rig->nodes[to[MU_FOOT]].first_child; toe != MU_NONE;
         toe = rig->nodes[toe].next_sibling) {
        if (mu_bone_name_meaning(mu_rig_name(rig, toe), rig->prefix).part == MU_NAMED_TOES) {
            drive(work, toe, to[MU_FOOT], from[MU_TOES]);
        }
    }
}

static void drive_body(mu_retargeter *work) {
    const mu_humanoid *from = work->source.body;
    const mu_humanoid *to = work->target.body;
    drive(work, to->hips, MU_NONE, from->hips);
    int32_t chest =
        drive_run(work, to->hips, from->hips, from->spine, from->neck_start, to->spine, to->neck_start);
    int32_t neck = drive_run(work, chest, mu_humanoid_chest(from), from->spine + from->neck_start,
                             from->spine_count - from->neck_start, to->spine + to->neck_start,
                             to->spine_count - to->neck_start);
    drive(work, to->head, neck, from->head);
    drive_side(work, MU_LEFT, chest);
    drive_side(work, MU_RIGHT, chest);
}

// The driven bone whose length comes nearest to a node. A bone reaches from a leader to what it carries.
static int32_t nearest_driven(const mu_retargeter *work, size_t driver_count, int32_t node) {
    const mu_rig *rig = &work->match->target;
    int32_t child = mu_rig_main_child(rig, node);
    mu_vec3 point =
        mu_lerp(mu_rig_position(rig, node), mu_rig_position(rig, child == MU_NONE ? node : child), 0.5F);
    int32_t nearest = MU_NONE;
    float least = INFINITY;
    for (size_t i = 0; i < 2 * driver_count; i++) {
        const driver *each = &work->drivers.items[i / 2];
        int32_t head = i % 2 && each->leader != MU_NONE ? each->leader : each->node;
        mu_vec3 bone = mu_rig_vector(rig, head, each->node);
        mu_vec3 offset = mu_sub(point, mu_rig_position(rig, head));
        float along = mu_clamp(mu_dot(offset, bone) / MU_MAX(mu_dot(bone, bone), MU_TINY), 0, 1);
        float distance = mu_length(mu_add_scaled(offset, bone, -along));
        nearest = distance < least ? head : nearest;
        least = MU_MIN(least, distance);
    }
    return nearest;
}

// Bones that both rigs have beyond the humanoid's keep their motion. Those that move the mesh, but that no
// driven bone carries, would be left behind, so they ride on the nearest.
static void drive_others(mu_retargeter *work) {
    const mu_rig_match *match = work->match;
    const mu_rig *rig = &match->target;
    size_t body_count = work->drivers.count;
    for (int32_t rank = 0; rank < rig->count && !work->arena->failed; rank++) {
        int32_t node = rig->rest.order[rank];
        if (work->driver_of[node] != MU_NONE || !rig->nodes[node].is_bone ||
            mu_rig_contains(rig, node, work->target.body->hips)) {
            continue;
        }
        int32_t leader = mu_rig_linked_ancestor(rig, work->driver_of, node);
        int32_t source = match->sources[node];
        bool has_motion = source != MU_NONE && match->source.nodes[source].moves &&
                          (!match->other_skeleton || match->reasons[source] != MU_BY_BODY_PART);
        if (leader == MU_NONE && (has_motion || rig->nodes[node].weight > 0)) {
            leader = nearest_driven(work, body_count, node);
            drive(work, node, leader, has_motion && !match->other_skeleton ? source : MU_NONE);
        } else if (has_motion && !(work->source.is_estimated && match->other_skeleton)) {
            size_t count = work->drivers.count;
            drive(work, node, leader, source);
            if (work->drivers.count > count) {
                work->drivers.items[count].is_extra = true;
            }
        }
    }
}

static void find_recorded(mu_retargeter *work) {
    const mu_rig *rig = &work->match->target;
    for (int32_t rank = 0; rank < rig->count; rank++) {
        int32_t node = rig->rest.order[rank];
        int32_t parent = mu_rig_parent(rig, node);
        mu_matrix above = mu_world_or_identity(rig->bind, parent);
        mu_matrix local = mu_matrix_relative(&above, &rig->bind[node]);
        bool follows = rig->nodes[node].is_joint && parent != MU_NONE &&
                       mu_rig_linked_ancestor(rig, work->driver_of, node) != MU_NONE;
        work->recorded[node] = work->driver_of[node] != MU_NONE || follows || node == work->target.body->root;
        work->bound[node] = rig->model->nodes.items[node].rest;
        if (follows && work->bound[node].scale.x > 0) {
            mu_transform bound = mu_matrix_decompose(&local);
            work->bound[node].translation = bound.translation;
            work->bound[node].rotation = bound.rotation;
        }
    }
    for (int side = 0; side < 2; side++) {
        const int32_t *bones = work->target.body->sides[side];
        for (int half = 0; half < 2; half++) {
            work->legs[side].lengths[half] =
                mu_length(mu_rig_vector(rig, bones[MU_UPPER_LEG + half], bones[MU_LOWER_LEG + half]));
        }
    }
}

mu_retargeter *mu_retargeter_create(mu_arena *arena, const mu_rig_match *match) {
    mu_retargeter *work = MU_NEW(arena, mu_retargeter, 1);
    if (!work) {
        return NULL;
    }
    int32_t count = match->target.count;
    *work = (mu_retargeter){.match = match,
                            .driver_of = mu_arena_unset_indices(arena, count),
                            .recorded = MU_NEW(arena, bool, count),
                            .bound = MU_NEW(arena, mu_transform, count),
                            .deltas = MU_NEW(arena, mu_quat, count),
                            .positions = MU_NEW(arena, mu_vec3, count),
                            .arena = arena};
    if (!mu_pose_init(&work->source_pose, arena, match->source.model) ||
        !mu_pose_init(&work->target_pose, arena, match->target.model) ||
        !mu_t_pose_init(&work->source, arena, &match->source, &match->source_body) ||
        !mu_t_pose_init(&work->target, arena, &match->target, &match->target_body)) {
        return NULL;
    }
    if (work->source.is_estimated && !match->other_skeleton) {
        mu_t_pose_borrow(&work->source, &work->target, match->targets);
    }
    work->scale = work->target.leg_length / work->source.leg_length;
    drive_body(work);
    drive_others(work);
    find_recorded(work);
    return arena->failed ? NULL : work;
}

static mu_vec3 source_position(const mu_retargeter *work, int32_t node) {
    return mu_t_pose_point(&work->source, mu_matrix_column(&work->source_pose.worlds[node], 3));
}

static mu_quat source_delta(const mu_retargeter *work, int32_t node) {
    return mu_t_pose_delta(&work->source, node, &work->source_pose.worlds[node]);
}

// From the target's bind pose in the world to this frame in body space.
static mu_quat turn_of(const mu_retargeter *work, int32_t node) {
    return mu_quat_multiply(work->deltas[node], work->target.turns[node]);
}

// A limb's half aims at the source's next joint, which helper bones or IK may have moved off its axis.
static void aim_limbs(mu_retargeter *work) {
    const mu_side_bone bones[] = {MU_UPPER_ARM, MU_LOWER_ARM, MU_UPPER_LEG, MU_LOWER_LEG};
    for (size_t i = 0; i < 2 * MU_COUNT(bones); i++) {
        int side = (int)(i % 2);
        mu_side_bone bone = bones[i / 2];
        int32_t node = work->target.body->sides[side][bone];
        if (work->drivers.items[work->driver_of[node]].sources[0] != MU_NONE) {
            mu_vec3 direction =
                mu_sub(source_position(work, mu_humanoid_limb_end(work->source.body, side, bone)),
                       source_position(work, work->source.body->sides[side][bone]));
            work->deltas[node] =
                mu_rotation_aim(work->deltas[node], mu_t_pose_limb_direction(side, bone), direction);
        }
    }
}

// How far a source node has slid from where its parent would carry it.
static mu_vec3 source_slide(const mu_retargeter *work, int32_t node) {
    const mu_rig *rig = work->source.rig;
    int32_t parent = mu_rig_parent(rig, node);
    mu_matrix bound = mu_world_or_identity(rig->bind, parent);
    mu_matrix local = mu_matrix_relative(&bound, &rig->bind[node]);
    mu_matrix now = mu_world_or_identity(work->source_pose.worlds, parent);
    return mu_sub(source_position(work, node),
                  mu_t_pose_point(&work->source, mu_matrix_point(&now, mu_matrix_column(&local, 3))));
}

// Places every driven bone from the hips. One with no source keeps its bind pose on its leader.
static void place_bones(mu_retargeter *work, mu_vec3 hips) {
    const mu_rig *rig = work->target.rig;
    work->positions[work->target.body->hips] = hips;
    for (const driver *each = work->drivers.items + 1; each < work->drivers.items + work->drivers.count;
         each++) {
        mu_quat carried = turn_of(work, each->leader);
        mu_vec3 position = mu_add(work->positions[each->leader],
                                  mu_quat_rotate(carried, mu_rig_vector(rig, each->leader, each->node)));
        if (each->sources[0] == MU_NONE) {
            work->deltas[each->node] = mu_rotation_delta(work->target.turns[each->node], carried);
        } else if (each->is_extra) {
            position = mu_add_scaled(position, source_slide(work, each->sources[0]), work->scale);
        }
        work->positions[each->node] = position;
    }
}

// The point between the hip joints follows the source's, scaled about the height of the ankles.
static mu_vec3 copied_hips(const mu_retargeter *work) {
    const mu_rig *rig = work->target.rig;
    int32_t hips = work->target.body->hips;
    mu_vec3 sum = mu_v3(0, 0, 0);
    for (int side = 0; side < 2; side++) {
        mu_vec3 joint = source_position(work, work->source.body->sides[side][MU_UPPER_LEG]);
        mu_vec3 own = mu_rig_vector(rig, hips, work->target.body->sides[side][MU_UPPER_LEG]);
        sum = mu_sub(mu_add_scaled(sum, joint, work->scale), mu_quat_rotate(turn_of(work, hips), own));
        sum.y += work->target.ankle_height[side] - work->scale * work->source.ankle_height[side];
    }
    return mu_scale(sum, 0.5F);
}

static void pose_in_body_space(mu_retargeter *work, bool is_first) {
    for (const driver *each = work->drivers.items; each < work->drivers.items + work->drivers.count; each++) {
        mu_quat *delta = &work->deltas[each->node];
        *delta = each->sources[0] == MU_NONE ? mu_quat_identity() : source_delta(work, each->sources[0]);
        *delta = each->blend > 0 ? mu_quat_slerp(*delta, source_delta(work, each->sources[1]), each->blend)
                                 : *delta;
    }
    aim_limbs(work);
    mu_vec3 hips = copied_hips(work);
    place_bones(work, hips);
    for (int side = 0; side < 2; side++) {
        const int32_t *bones = &work->target.body->sides[side][MU_UPPER_LEG];
        work->legs[side].hip = work->positions[bones[0]];
        work->legs[side].source_ankle = source_position(work, work->source.body->sides[side][MU_FOOT]);
        for (int i = 0; i < 3; i++) {
            work->legs[side].turns[i] = work->deltas[bones[i]];
        }
    }
    mu_pelvis_change change = mu_plant_feet(&work->source, &work->target, work->legs, is_first);
    mu_vec3 pivot = mu_lerp(work->legs[MU_LEFT].hip, work->legs[MU_RIGHT].hip, 0.5F);
    hips = mu_add(mu_add(pivot, change.shift), mu_quat_rotate(change.tilt, mu_sub(hips, pivot)));
    mu_quat *pelvis = &work->deltas[work->target.body->hips];
    *pelvis = mu_quat_multiply(change.tilt, *pelvis);
    for (int i = 0; i < 4; i++) {
        work->deltas[work->target.body->sides[i / 2][MU_UPPER_LEG + i % 2]] = work->legs[i / 2].turns[i % 2];
    }
    place_bones(work, hips);
}

// The root takes the source root's travel and turn, so that root motion can be read from it as before.
static mu_matrix root_world(const mu_retargeter *work, int32_t node) {
    const mu_matrix *rest = &work->target.rig->rest.worlds[node];
    int32_t source = work->source.body->root;
    if (source == MU_NONE) {
        return *rest;
    }
    const mu_matrix *from = &work->source.rig->bind[source];
    const mu_matrix *to = &work->source_pose.worlds[source];
    mu_quat change = mu_rotation_delta(work->source.to_world, work->target.to_world);
    mu_quat turn = mu_quat_multiply(change, mu_rotation_delta(mu_rotation_of(from), mu_rotation_of(to)));
    mu_vec3 travel = mu_quat_rotate(change, mu_sub(mu_matrix_column(to, 3), mu_matrix_column(from, 3)));
    return mu_matrix_turned(rest, mu_rotation_delta(change, turn),
                            mu_add_scaled(mu_matrix_column(rest, 3), travel, work->scale));
}

static mu_matrix driven_world(const mu_retargeter *work, int32_t node) {
    const mu_t_pose *target = &work->target;
    return mu_matrix_turned(&target->rig->bind[node], mu_quat_multiply(target->to_world, turn_of(work, node)),
                            mu_add(target->origin, mu_quat_rotate(target->to_world, work->positions[node])));
}

static float growth_of(const mu_retargeter *work, const driver *own) {
    if (!own || !own->is_extra || own->sources[0] == MU_NONE) {
        return 1;
    }
    float growth = mu_length(work->source_pose.locals[own->sources[0]].scale) /
                   mu_length(work->source.rig->model->nodes.items[own->sources[0]].rest.scale);
    return isfinite(growth) ? growth : 1;
}

static void pose_target(mu_retargeter *work) {
    mu_pose *pose = &work->target_pose;
    for (int32_t rank = 0; rank < work->target.rig->count; rank++) {
        int32_t node = pose->order[rank];
        const driver *own =
            work->driver_of[node] == MU_NONE ? NULL : &work->drivers.items[work->driver_of[node]];
        mu_matrix parent = mu_world_or_identity(pose->worlds, mu_rig_parent(work->target.rig, node));
        pose->locals[node] = work->bound[node];
        if (own || node == work->target.body->root) {
            mu_matrix world = own ? driven_world(work, node) : root_world(work, node);
            mu_matrix local = mu_matrix_relative(&parent, &world);
            mu_vec3 scale = work->bound[node].scale;
            // Without its signs, a mirrored bone's rotation is the one that goes with its own scale.
            mu_matrix signs = mu_matrix_from_transform(&(mu_transform){
                .rotation = {0, 0, 0, 1},
                .scale = {copysignf(1, scale.x), copysignf(1, scale.y), copysignf(1, scale.z)}});
            local = mu_matrix_multiply(&local, &signs);
            pose->locals[node] = mu_matrix_decompose(&local);
            pose->locals[node].scale = mu_scale(scale, growth_of(work, own));
        }
        mu_matrix local = mu_matrix_from_transform(&pose->locals[node]);
        pose->worlds[node] = mu_matrix_multiply(&parent, &local);
    }
}

// Whether the feet end the clip as they began it, seen from the hips.
static bool feet_loop(mu_retargeter *work, const mu_recorder *recorder, int32_t clip) {
    const mu_humanoid *body = work->source.body;
    mu_vec3 gaps[2] = {0};
    for (uint32_t end = 0; end < 2; end++) {
        mu_pose_sample(&work->source_pose,
                       mu_recorder_moment(recorder, clip, end * (recorder->frame_count - 1)));
        for (int side = 0; side < 2; side++) {
            mu_vec3 foot =
                mu_sub(source_position(work, body->sides[side][MU_FOOT]), source_position(work, body->hips));
            gaps[side] = mu_sub(foot, gaps[side]);
        }
    }
    return mu_length(gaps[0]) + mu_length(gaps[1]) < LOOP_GAP * work->source.leg_length;
}

bool mu_retarget(muster_job *job, mu_retargeter *work, int32_t clip, mu_arena *arena,
                 mu_channel_list *channels) {
    const mu_model *source = work->match->source.model;
    mu_arena scratch = mu_job_arena(job);
    mu_recorder recorder;
    bool ok = mu_recorder_init(job, &scratch, source, &source->clips.items[clip], work->match->target.model,
                               work->recorded, &recorder);
    // The feet's stance depends on earlier frames, so a loop is played once before it is recorded.
    uint32_t lead_in = ok && feet_loop(work, &recorder, clip) ? recorder.frame_count : 0;
    for (uint32_t step = 0; ok && step < lead_in + recorder.frame_count; step++) {
        mu_pose_sample(&work->source_pose, mu_recorder_moment(&recorder, clip, step % recorder.frame_count));
        pose_in_body_space(work, step == 0);
        if (step >= lead_in) {
            pose_target(work);
            mu_recorder_store(&recorder, step - lead_in, work->target_pose.locals);
        }
    }
    if (ok) {
        mu_recorder_finish(&recorder, arena, channels);
    }
    mu_arena_clear(&scratch);
    return ok;
}
