// Each target bone turns from its T pose as the source's does from its own, so limbs point the same way.
// Bones are placed by the body's own chain, hips to spine to arm, and not by the file's hierarchy: that often
// hangs feet on the root for IK, or thighs on the spine.
#include "tools/rig/retargeter.h"
#include "tools/rig/rotation.h"

#define LOOP_GAP 0.05F // in leg lengths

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
                mu_quat_rotate(mu_quat_conjugate(work->source.to_world),
                               mu_humanoid_limb(work->source.body, work->source_pose.worlds, side, bone));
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
    for (const mu_bone_driver *each = work->drivers.items + 1;
         each < work->drivers.items + work->drivers.count; each++) {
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
    for (const mu_bone_driver *each = work->drivers.items; each < work->drivers.items + work->drivers.count;
         each++) {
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
    mu_matrix neutral =
        mu_nearest_axis_swap(from); // at the origin, for a file that rests in a frame of its clip
    from = work->source.is_estimated ? &neutral : from;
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

static float growth_of(const mu_retargeter *work, const mu_bone_driver *own) {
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
        const mu_bone_driver *own =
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
