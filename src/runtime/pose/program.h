// A pose program says how to make one character's pose. Its controller emits the samples, its world adds the
// rest, and the kernel (kernel.h) runs it, in this order:
//
//   1. Blend     pose = sum w k over the samples of stage 0, whose weights sum to one; with none, the rest
//   pose
//   2. Layers    each later stage in turn. With m its layer's mask at a joint, and W the sum of its weights:
//                    overriding   pose = (1 - m W) pose + m sum w k
//                    additive     pose = pose * reference^-1 * ((1 - m W) reference + m sum w k)
//   3. Inertia   pose = offset * pose
//   4. Override  a joint's transform is replaced
//   5. IK        each chain in turn, which leaves overridden joints alone
//
// Quaternions are summed on the side of the sum so far, and normalised after step 3, as is each additive
// difference. Additive translations add their difference, and scales multiply by their ratio. The difference
// is taken while posing, so any clip can be additive, and is stored like any other.
#ifndef MU_RUNTIME_POSE_PROGRAM_H
#define MU_RUNTIME_POSE_PROGRAM_H

#include "runtime/asset/asset.h"

#define MU_MAX_BLENDED_CLIPS 4                          // by one state at a time
#define MU_MAX_STAGE_SAMPLES (2 * MU_MAX_BLENDED_CLIPS) // two states that fade; a reference pose is extra
#define MU_MAX_SAMPLES (MUSTER_MAX_LAYERS * (MU_MAX_STAGE_SAMPLES + 2))
#define MU_REST_CLIP UINT16_MAX // as a reference pose

// An additive layer has two stages while it fades between reference poses.
#define MU_STAGES_PER_LAYER 2

typedef struct mu_clip_sample {
    uint16_t clip;
    uint16_t stage; // they ascend. An additive stage starts with its reference pose, which has no weight
    float time;     // seconds, 0 to the clip's length
    float weight;   // above zero
} mu_clip_sample;

// Of one track, as it was at the jump. A rotation's is a modified Rodrigues vector: its axis times the
// tangent of a quarter of its angle. The fourth floats are zero.
typedef struct mu_inertial_offset {
    float value[4];
    float velocity[4];
} mu_inertial_offset;

// The offset now is value * value_weight + velocity * velocity_weight.
typedef struct mu_inertial_blend {
    const mu_inertial_offset *offsets; // per track, or NULL
    float value_weight, velocity_weight;
} mu_inertial_blend;

typedef struct mu_joint_override {
    mu_matrix folded; // since not every transform folds into a rotation and a scale
    mu_transform local;
    uint32_t joint;
} mu_joint_override;

// The target of one chain, in model space. Rows of four floats.
typedef struct mu_ik_goal {
    mu_vec3 position;
    float weight; // 0: the chain is left alone
    mu_vec3 pole;
    float pole_weight;
    mu_vec3 x_axis; // that the last bone turns to; on the ground, the normal
    float rotation_weight;
    mu_vec3 y_axis;
    float place; // a mu_goal_place
} mu_ik_goal;

typedef enum mu_goal_place {
    MU_GOAL_AT_POSITION,
    MU_GOAL_ON_GROUND, // the plane through its position
    MU_GOAL_AT_ANCHOR  // in the folded space of the chain's anchor
} mu_goal_place;

typedef struct mu_pose_program {
    const mu_clip_sample *samples;
    uint32_t sample_count;
    uint32_t override_count;
    const mu_joint_override *overrides; // they ascend by joint
    const mu_ik_goal *goals;            // per chain, or NULL
    mu_inertial_blend inertia;
} mu_pose_program;

// Where the joint's override is among `count`, or where it would go.
static inline uint32_t mu_override_position(const mu_joint_override *overrides, uint32_t count,
                                            uint32_t joint) {
    if (joint < count && overrides[joint].joint == joint) { // a whole pose
        return joint;
    }
    uint32_t first = 0;
    while (first < count) {
        uint32_t middle = (first + count) / 2;
        if (overrides[middle].joint < joint) {
            first = middle + 1;
        } else {
            count = middle;
        }
    }
    return first;
}

// NULL if the joint has none.
static inline const mu_joint_override *mu_find_override(const mu_pose_program *program, uint32_t joint) {
    uint32_t position = mu_override_position(program->overrides, program->override_count, joint);
    bool found = position < program->override_count && program->overrides[position].joint == joint;
    return found ? &program->overrides[position] : NULL;
}

// A weight per morph of the asset. Masks do not apply: a layer's clip counts in full for those that it
// animates.
void mu_program_morphs(const muster_asset *asset, const mu_pose_program *program, uint32_t first,
                       uint32_t count, float *weights);

#endif
