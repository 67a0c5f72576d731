// A small error e in a joint's rotation, as a vector in model space, turns each joint below it by e and moves
// it by e x (its position - the joint's). Those add up, so each joint and frame has a running sum of both,
// and a probe of its skin, at p from the joint, is off by at most
//
//     the error between frames + |move + turn x p|
//
// The baker lowers the rates that cost least first, for as long as that stays within the tolerance
// everywhere. It checks each frame and half way to the next, since a wide nlerp is exact at its middle and
// not at its quarters. Both count as frames below.
#include "tools/bake/key_reduction.h"

#define BUDGET 0.9F // of the tolerance; the rest is for 16-bit rotations
#define MOST_JOINTS 1024
#define LARGEST_SHIFT 4
#define HELD (LARGEST_SHIFT + 1) // in place of a shift: the first frame's key throughout
#define WORST_COST 2             // of the tolerance; a cost is an upper bound, so such a track may still fit
#define ROUNDS 6                 // each allows one track twice the error of the last

// Of the model's size. The host may read any joint, and hangs long things on sockets.
#define LEAST_REACH 0.03F
#define SOCKET_REACH 0.4F

typedef struct joint_frame {
    mu_quat local;
    mu_quat parent; // in model space
    mu_vec3 position;
    float stretch;
    float reach; // to its farthest probe
    float room;  // metres that the tolerance leaves
    mu_vec3 move, turn;
} joint_frame;

typedef struct reducer {
    const mu_file_joint *joints;
    const mu_baked_bounds *bounds;
    float *least_reaches; // per joint
    uint32_t joint_count;
    uint32_t frame_count;
    float tolerance;
    joint_frame *frames;      // per joint, and then per frame
    uint32_t *shifts;         // per joint
    float (*costs)[HELD + 1]; // per joint and shift: the worst error that it makes alone
    // Scratch.
    uint32_t *subtree;
    uint32_t subtree_count;
    bool *is_in_subtree;
    mu_vec3 *changes; // per frame
    mu_vec3 *errors;  // per frame
    float *levers;    // per frame
} reducer;

static joint_frame *frames_of(const reducer *work, uint32_t joint) {
    return &work->frames[(size_t)joint * work->frame_count];
}

static void find_least_reaches(const reducer *work) {
    const mu_baked_bounds *bounds = work->bounds;
    for (uint32_t joint = 0; joint < work->joint_count; joint++) {
        work->least_reaches[joint] = LEAST_REACH * bounds->reference_size;
    }
    for (uint32_t i = 0; i < bounds->socket_count; i++) {
        if (bounds->sockets[i].joint != MUSTER_NONE) {
            work->least_reaches[bounds->sockets[i].joint] = SOCKET_REACH * bounds->reference_size;
        }
    }
}

// In metres.
static float skin_reach(const reducer *work, uint32_t joint, float stretch) {
    float reach = work->least_reaches[joint];
    for (int i = 0; i < MU_EXTENT_PROBES; i++) {
        reach = MU_MAX(reach, mu_length(work->bounds->extents[joint].probes[i]) * stretch);
    }
    return reach;
}

static mu_quat nlerp(mu_quat a, mu_quat b, float t) {
    float to = mu_quat_dot(a, b) < 0 ? -t : t;
    return mu_quat_normalize((mu_quat){a.x * (1 - t) + b.x * to, a.y * (1 - t) + b.y * to,
                                       a.z * (1 - t) + b.z * to, a.w * (1 - t) + b.w * to});
}

// False if a scale is uneven or mirrors, under which errors do not add up so simply.
static bool read_frame(reducer *work, mu_clip_sampler *sampler, const mu_frame_plan *plan, uint32_t frame) {
    const mu_clip_pose *pose = &sampler->poses[0];
    mu_clip_sampler_sample(sampler, plan->frames.items[frame / 2].key_time, pose);
    mu_clip_sampler_bound(sampler, pose);
    const float *before = &plan->joint_errors.items[(size_t)frame / 2 * work->joint_count];
    const float *after = frame + 1 < work->frame_count ? before + work->joint_count : before;
    for (uint32_t joint = 0; joint < work->joint_count; joint++) {
        mu_vec3 scale = pose->locals[joint].scale;
        if (scale.x < 0 || fabsf(scale.y - scale.x) + fabsf(scale.z - scale.x) > scale.x / 32) {
            return false;
        }
        const mu_matrix *model = &sampler->matrices[0][joint];
        float stretch = mu_length(mu_matrix_column(model, 0));
        uint32_t parent = work->joints[joint].parent;
        const joint_frame *above = parent == MUSTER_NONE ? NULL : &frames_of(work, parent)[frame];
        frames_of(work, joint)[frame] = (joint_frame){
            .local = mu_quat_normalize(pose->locals[joint].rotation),
            .parent = above ? mu_quat_multiply(above->parent, above->local) : mu_quat_identity(),
            .position = mu_matrix_column(model, 3),
            .stretch = stretch,
            .reach = skin_reach(work, joint, stretch),
            .room = work->tolerance - MU_MAX(before[joint], after[joint]) / 2,
        };
        if (frame > 0) {
            joint_frame *between = &frames_of(work, joint)[frame - 1];
            *between = (joint_frame){.local = nlerp(between[-1].local, between[1].local, 0.5F),
                                     .parent = nlerp(between[-1].parent, between[1].parent, 0.5F),
                                     .position = mu_lerp(between[-1].position, between[1].position, 0.5F),
                                     .stretch = MU_MAX(between[-1].stretch, stretch),
                                     .reach = MU_MAX(between[-1].reach, between[1].reach),
                                     .room = work->tolerance - before[joint]};
        }
    }
    return true;
}

// A chord lies to one side of its arc. Moving each inner key towards the arcs on either side of it, by half
// their gap, halves the error. A clip's ends stay as they are, since loops and other clips meet them.
static mu_quat key_at(const reducer *work, const joint_frame *frames, uint32_t stride, uint32_t frame) {
    mu_quat key = frames[frame].local;
    if (frame == 0 || frame == work->frame_count - 1) {
        return key;
    }
    const uint32_t ends[] = {frame - stride, MU_MIN(frame + stride, work->frame_count - 1)};
    for (size_t i = 0; i < MU_COUNT(ends); i++) {
        mu_quat chord = nlerp(frames[frame].local, frames[ends[i]].local, 0.5F);
        mu_quat gap = mu_quat_multiply(frames[(frame + ends[i]) / 2].local, mu_quat_conjugate(chord));
        key = mu_quat_multiply(nlerp(mu_quat_identity(), gap, 0.25F), key);
    }
    return key;
}

// Per frame and in model space, as the runtime would mix keys that are 2^shift frames apart.
static void find_errors(const reducer *work, const joint_frame *frames, uint32_t shift, mu_vec3 *errors) {
    uint32_t last = work->frame_count - 1;
    uint32_t stride = shift == HELD ? last : 2U << shift;
    mu_quat from = frames[0].local;
    errors[0] = mu_v3(0, 0, 0);
    for (uint32_t start = 0; start < last; start += stride) {
        uint32_t end = MU_MIN(start + stride, last);
        mu_quat to = shift == HELD ? from : key_at(work, frames, stride, end);
        for (uint32_t frame = start + 1; frame <= end; frame++) {
            mu_quat mixed = nlerp(from, to, (float)(frame - start) / (float)(end - start));
            mu_quat error = mu_quat_multiply(mixed, mu_quat_conjugate(frames[frame].local));
            errors[frame] = mu_quat_rotate(
                frames[frame].parent, mu_scale(mu_v3(error.x, error.y, error.z), error.w < 0 ? -2.0F : 2.0F));
        }
        from = to;
    }
}

static void find_subtree(reducer *work, uint32_t root) {
    work->subtree_count = 0;
    for (uint32_t joint = root; joint < work->joint_count; joint++) {
        uint32_t parent = work->joints[joint].parent;
        work->is_in_subtree[joint] =
            joint == root || (parent != MUSTER_NONE && parent >= root && work->is_in_subtree[parent]);
        if (work->is_in_subtree[joint]) {
            work->subtree[work->subtree_count++] = joint;
        }
    }
}

static void find_costs(reducer *work, uint32_t joint) {
    const joint_frame *frames = frames_of(work, joint);
    find_subtree(work, joint);
    for (uint32_t frame = 0; frame < work->frame_count; frame++) {
        float lever = 0;
        for (uint32_t i = 0; i < work->subtree_count; i++) {
            const joint_frame *below = &frames_of(work, work->subtree[i])[frame];
            lever = MU_MAX(lever, mu_distance(below->position, frames[frame].position) + below->reach);
        }
        work->levers[frame] = lever;
    }
    for (uint32_t shift = 1; shift <= HELD; shift++) {
        find_errors(work, frames, shift, work->errors);
        float *cost = &work->costs[joint][shift];
        for (uint32_t frame = 0; frame < work->frame_count; frame++) {
            *cost = fmaxf(*cost, work->levers[frame] * mu_length(work->errors[frame]));
        }
    }
}

// The two shifts that would save the most keys, if each track could cost the whole tolerance.
static void choose_shifts(const reducer *work, const mu_key_rate *rates, uint16_t shifts[2]) {
    uint64_t fewest = UINT64_MAX;
    for (uint32_t coarse = 1; coarse < LARGEST_SHIFT; coarse++) {
        for (uint32_t coarser = coarse + 1; coarser <= LARGEST_SHIFT; coarser++) {
            uint64_t keys = 0;
            for (uint32_t joint = 0; joint < work->joint_count; joint++) {
                const float *costs = work->costs[joint];
                uint32_t shift = costs[coarser] < work->tolerance  ? coarser
                                 : costs[coarse] < work->tolerance ? coarse
                                                                   : 0;
                bool moves = rates[joint] == MU_RATE_FULL && costs[HELD] >= work->tolerance;
                keys += moves ? mu_coarse_row_count(work->frame_count / 2 + 1, shift) : 0;
            }
            if (keys < fewest) {
                fewest = keys;
                shifts[0] = (uint16_t)coarse;
                shifts[1] = (uint16_t)coarser;
            }
        }
    }
}

static bool fits(const reducer *work, uint32_t joint, const joint_frame *at, mu_vec3 move, mu_vec3 turn) {
    float moved = mu_length(move);
    float turned = mu_length(turn);
    if (moved + turned * at->reach <= at->room) {
        return true;
    }
    float least = turned * work->least_reaches[joint];
    bool has_socket = work->least_reaches[joint] > LEAST_REACH * work->bounds->reference_size;
    bool holds = (has_socket ? moved + least : MU_MAX(moved, least)) <= at->room;
    mu_quat to_joint = mu_quat_conjugate(mu_quat_multiply(at->parent, at->local));
    move = mu_quat_rotate(to_joint, move);
    turn = mu_scale(mu_quat_rotate(to_joint, turn), at->stretch);
    for (int i = 0; holds && i < MU_EXTENT_PROBES; i++) {
        holds = mu_length(mu_add(move, mu_cross(turn, work->bounds->extents[joint].probes[i]))) <= at->room;
    }
    return holds;
}

// Adds the changes at the subtree's root to all of it if `apply`, and otherwise says whether they would fit.
static bool spread_changes(const reducer *work, bool apply) {
    const joint_frame *root = frames_of(work, work->subtree[0]);
    for (uint32_t i = work->subtree_count; i-- > 0;) {
        joint_frame *frames = frames_of(work, work->subtree[i]);
        for (uint32_t frame = 0; frame < work->frame_count; frame++) {
            joint_frame *at = &frames[frame];
            mu_vec3 turn = mu_add(at->turn, work->changes[frame]);
            mu_vec3 move =
                mu_add(at->move, mu_cross(work->changes[frame], mu_sub(at->position, root[frame].position)));
            if (apply) {
                at->turn = turn;
                at->move = move;
            } else if (!fits(work, work->subtree[i], at, move, turn)) {
                return false;
            }
        }
    }
    return true;
}

static bool try_shift(reducer *work, uint32_t joint, uint32_t shift) {
    const joint_frame *frames = frames_of(work, joint);
    find_errors(work, frames, shift, work->changes);
    if (work->shifts[joint] > 0) {
        find_errors(work, frames, work->shifts[joint], work->errors);
        for (uint32_t frame = 0; frame < work->frame_count; frame++) {
            work->changes[frame] = mu_sub(work->changes[frame], work->errors[frame]);
        }
    }
    find_subtree(work, joint);
    if (!spread_changes(work, false)) {
        return false;
    }
    work->shifts[joint] = shift;
    return spread_changes(work, true);
}

// Each track is tried once at each rate, in the round that its cost falls in, and the outer joints first.
static void lower_rates(reducer *work, mu_key_reduction *reduction) {
    const uint32_t shifts[] = {HELD, reduction->shifts[1], reduction->shifts[0]};
    const mu_key_rate rates[] = {MU_RATE_CONSTANT, MU_RATE_COARSER, MU_RATE_COARSE};
    for (int round = 0; round < ROUNDS; round++) {
        float most = work->tolerance / (float)(1U << (ROUNDS - 1 - round)) * WORST_COST;
        float least = round == 0 ? -1 : most / 2;
        for (uint32_t joint = work->joint_count; joint-- > 0;) {
            for (size_t i = 0; reduction->rates[joint] != MU_RATE_CONSTANT && i < MU_COUNT(shifts) &&
                               shifts[i] > work->shifts[joint];
                 i++) {
                float cost = work->costs[joint][shifts[i]];
                if (cost > least && cost <= most && try_shift(work, joint, shifts[i])) {
                    reduction->rates[joint] = rates[i];
                }
            }
        }
    }
}

static void write_keys(const reducer *work, mu_key_reduction *reduction) {
    for (uint32_t joint = 0; joint < work->joint_count; joint++) {
        uint32_t shift = work->shifts[joint];
        for (uint32_t frame = 0; shift > 0 && shift != HELD && frame < work->frame_count; frame += 2) {
            bool is_key = frame % (2U << shift) == 0;
            reduction->keys[(size_t)frame / 2 * work->joint_count + joint] =
                is_key ? key_at(work, frames_of(work, joint), 2U << shift, frame)
                       : frames_of(work, joint)[frame].local;
        }
    }
}

bool mu_reduce_keys(mu_clip_sampler *sampler, const mu_frame_plan *plan, mu_arena *arena,
                    mu_key_reduction *reduction) {
    reducer work = {.joints = sampler->skeleton->joints.items,
                    .bounds = sampler->bounds,
                    .joint_count = (uint32_t)sampler->skeleton->joints.count,
                    .frame_count = 2 * (uint32_t)plan->frames.count - 1,
                    .tolerance = BUDGET * MU_POSE_TOLERANCE * sampler->bounds->reference_size};
    if (plan->joint_errors.count == 0 || work.joint_count > MOST_JOINTS || plan->frames.count <= 2) {
        return true;
    }
    work.frames = MU_NEW(arena, joint_frame, (size_t)work.frame_count * work.joint_count);
    work.shifts = MU_NEW(arena, uint32_t, work.joint_count);
    work.costs = mu_arena_allocate(arena, work.joint_count, sizeof *work.costs);
    work.subtree = MU_NEW(arena, uint32_t, work.joint_count);
    work.is_in_subtree = MU_NEW(arena, bool, work.joint_count);
    work.changes = MU_NEW(arena, mu_vec3, work.frame_count);
    work.errors = MU_NEW(arena, mu_vec3, work.frame_count);
    work.levers = MU_NEW(arena, float, work.frame_count);
    work.least_reaches = MU_NEW(arena, float, work.joint_count);
    reduction->keys = MU_NEW(arena, mu_quat, plan->frames.count * work.joint_count);
    if (!mu_job_check(sampler->input->job, arena)) {
        return false;
    }
    find_least_reaches(&work);
    for (uint32_t frame = 0; frame < work.frame_count; frame += 2) {
        if (!read_frame(&work, sampler, plan, frame)) {
            return true;
        }
    }
    for (uint32_t joint = 0; joint < work.joint_count; joint++) {
        if (reduction->rates[joint] == MU_RATE_FULL) {
            find_costs(&work, joint);
        }
    }
    choose_shifts(&work, reduction->rates, reduction->shifts);
    lower_rates(&work, reduction);
    write_keys(&work, reduction);
    return true;
}
