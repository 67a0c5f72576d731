// Deciding which of the source's bones drives each of the target's, and which bone carries it.
#include "tools/rig/retargeter.h"
#include "tools/rig/rotation.h"

#define SAME_LENGTH 0.01F // of the leg's

static bool limbs_differ(const mu_rig_match *match) {
    const mu_humanoid *from = &match->source_body;
    const mu_humanoid *to = &match->target_body;
    const mu_side_bone bones[] = {MU_UPPER_ARM, MU_LOWER_ARM, MU_UPPER_LEG};
    float scale = mu_matrix_mean_scale(&match->space);
    float tolerance = SAME_LENGTH * mu_humanoid_leg_length(to, &match->target);
    bool differ = false;
    for (size_t i = 0; i < MU_COUNT(bones); i++) {
        mu_vec3 a = mu_humanoid_limb(from, match->source.bind, MU_LEFT, bones[i]);
        mu_vec3 b = mu_humanoid_limb(to, match->target.bind, MU_LEFT, bones[i]);
        differ |= fabsf(scale * mu_length(a) - mu_length(b)) > tolerance;
    }
    return differ;
}

bool mu_needs_retargeting(const mu_rig_match *match) {
    return mu_match_is_humanoid(match) && !match->same_pose &&
           (match->other_skeleton || !match->same_proportions || limbs_differ(match) || match->unknown_axes);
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
    if (MU_LIST_PUSH(work->arena, &work->drivers,
                     (mu_bone_driver){node, leader, .sources = {source, source}})) {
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
        const mu_bone_driver *each = &work->drivers.items[i / 2];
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
    mu_t_pose_find_balls(&work->source, true);
    mu_t_pose_find_balls(&work->target, match->source_body.sides[MU_LEFT][MU_TOES] != MU_NONE);
    if (work->source.is_estimated && !match->other_skeleton) {
        mu_t_pose_borrow(&work->source, &work->target, match->targets);
    }
    work->scale = work->target.leg_length / work->source.leg_length;
    drive_body(work);
    drive_others(work);
    find_recorded(work);
    return arena->failed ? NULL : work;
}
