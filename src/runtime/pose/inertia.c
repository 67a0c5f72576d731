#include "runtime/pose/inertia.h"

#include "runtime/pose/query.h"

// A velocity carries a pose about a seventh of this many seconds' travel, however long the blend is.
#define LONGEST_COAST 0.25F

// More than these is a step in a clip, not a movement. Per second:
#define FASTEST_TURN 8.0F    // of a modified Rodrigues vector, which is about 32 radians
#define FASTEST_TRAVEL 5.0F  // of the character's size
#define FASTEST_CHANGE 20.0F // of a scale or a morph

enum {
    FROM_NOW,
    FROM_LATER,
    TO_NOW,
    TO_LATER,
    LANE_COUNT
};

// Two cubic Hermite bases: one falls from 1 with no slope, and one leaves 0 at a slope of 1.
mu_inertial_blend mu_inertia_at(const mu_inertia *inertia, float age) {
    if (!inertia || age >= inertia->duration) {
        return (mu_inertial_blend){0};
    }
    float done = age / inertia->duration;
    float coast_left = MU_MAX(1 - age / MU_MIN(inertia->duration, LONGEST_COAST), 0);
    return (mu_inertial_blend){inertia->offsets, (1 - done) * (1 - done) * (1 + 2 * done),
                               age * coast_left * coast_left};
}

static mu_inertial_offset offset_between(mu_vec3 now, mu_vec3 later, float fastest) {
    mu_vec3 velocity = mu_scale(mu_sub(later, now), 1 / MU_INERTIA_PROBE);
    float speed = mu_length(velocity);
    if (!isfinite(speed + mu_length(now))) {
        return (mu_inertial_offset){0};
    }
    velocity = speed > fastest ? mu_scale(velocity, fastest / speed) : velocity;
    return (mu_inertial_offset){{now.x, now.y, now.z}, {velocity.x, velocity.y, velocity.z}};
}

// Of the quaternion or its opposite, whichever is on the side of `side`.
static mu_vec3 rodrigues_of(mu_quat q, mu_quat side) {
    const float least = 0.5F; // it matters only if a clip steps by more than half a turn
    float sign = mu_quat_dot(q, side) < 0 ? -1.0F : 1.0F;
    return mu_scale(mu_v3(q.x, q.y, q.z), sign / MU_MAX(1 + sign * q.w, least));
}

static mu_inertial_offset rotation_offset(const mu_lanes *local) {
    mu_quat now = mu_quat_multiply(mu_lane_rotation(local, FROM_NOW),
                                   mu_quat_conjugate(mu_lane_rotation(local, TO_NOW)));
    mu_quat later = mu_quat_multiply(mu_lane_rotation(local, FROM_LATER),
                                     mu_quat_conjugate(mu_lane_rotation(local, TO_LATER)));
    mu_quat side = now.w < 0 ? (mu_quat){-now.x, -now.y, -now.z, -now.w} : now;
    return offset_between(rodrigues_of(now, side), rodrigues_of(later, side), FASTEST_TURN);
}

static mu_inertial_offset vector_offset(const mu_lanes *local, float fastest) {
    return offset_between(mu_sub(mu_lane_vector(local, FROM_NOW), mu_lane_vector(local, TO_NOW)),
                          mu_sub(mu_lane_vector(local, FROM_LATER), mu_lane_vector(local, TO_LATER)),
                          fastest);
}

// Each track's old offset is read before its new one is written.
static void absorb_joints(mu_inertia *inertia, const mu_pose_group *group, uint32_t first, bool uses_avx2) {
    uint32_t joints[MU_QUERY_CHUNK];
    for (uint32_t i = 0; i < MU_QUERY_CHUNK; i++) {
        joints[i] = first + i;
    }
    mu_sampled_joints sampled;
    mu_sample_joints(group, uses_avx2, joints, MU_MIN(group->asset->info.joint_count - first, MU_QUERY_CHUNK),
                     &sampled);
    for (uint32_t i = 0; i < sampled.tracks.rotation_count; i++) {
        inertia->offsets[sampled.rotations[i].track] =
            rotation_offset(&sampled.locals[sampled.rotations[i].local]);
    }
    for (uint32_t i = 0; i < sampled.tracks.vector_count; i++) {
        const mu_plan_track *track = &sampled.vectors[i];
        float fastest = track->is_scale ? FASTEST_CHANGE : FASTEST_TRAVEL * group->asset->info.reference_size;
        inertia->offsets[track->track] = vector_offset(&sampled.locals[track->local], fastest);
    }
}

static void absorb_morph(mu_inertia *inertia, const mu_pose_group *group, uint32_t morph) {
    float weights[LANE_COUNT];
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        mu_program_morphs(group->asset, group->programs[lane], morph, 1, &weights[lane]);
    }
    inertia->offsets[group->asset->file_morphs[morph].track] =
        offset_between(mu_v3(weights[FROM_NOW] - weights[TO_NOW], 0, 0),
                       mu_v3(weights[FROM_LATER] - weights[TO_LATER], 0, 0), FASTEST_CHANGE);
}

void mu_inertia_absorb(mu_inertia *inertia, const muster_asset *asset, mu_pose_jump *jump, bool uses_avx2) {
    const mu_pose_program *from = jump->from;
    const mu_pose_group group = {
        asset->clip_set, LANE_COUNT, {from, from + 1, jump->to, jump->to + 1, from, from, from, from}};
    jump->from[0].inertia = mu_inertia_at(inertia, inertia->age);
    jump->from[1].inertia = mu_inertia_at(inertia, inertia->age + MU_INERTIA_PROBE);
    for (uint32_t first = 0; first < group.asset->info.joint_count; first += MU_QUERY_CHUNK) {
        absorb_joints(inertia, &group, first, uses_avx2);
    }
    for (uint32_t morph = 0; morph < group.asset->info.morph_count; morph++) {
        if (group.asset->file_morphs[morph].track != MUSTER_NONE) {
            absorb_morph(inertia, &group, morph);
        }
    }
    // A shorter blend must not hurry what is left of a longer one.
    inertia->duration = MU_MAX(jump->duration, inertia->duration - inertia->age);
    inertia->age = inertia->shown_age = 0;
}
