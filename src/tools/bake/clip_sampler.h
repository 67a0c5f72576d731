// One source clip, seen as the baked skeleton and morphs, and the choice of its frames.
#ifndef MU_TOOLS_BAKE_CLIP_SAMPLER_H
#define MU_TOOLS_BAKE_CLIP_SAMPLER_H

#include "tools/bake/bounds.h"

// The poses of a baked clip stay this close to the source's, as a fraction of the model's size.
#define MU_POSE_TOLERANCE 0.001F

typedef struct mu_clip_pose {
    mu_transform *locals; // per joint
    float *weights;       // per morph
} mu_clip_pose;

// A channel, and the joint or the one morph that it animates.
typedef struct mu_channel_binding {
    const mu_channel *channel;
    uint32_t owner; // the joint or the morph
    bool moves;
} mu_channel_binding;

typedef struct mu_clip_sampler {
    const mu_bake_input *input;
    const mu_baked_skeleton *skeleton;
    const mu_baked_morphs *morphs;
    mu_baked_bounds *bounds;
    const mu_clip *clip;
    MU_LIST(mu_channel_binding) bindings;
    mu_clip_pose start;  // the clip's first pose, which holds all that does not move
    float *joint_errors; // per joint: its share of the latest mu_clip_sampler_error()
    // Scratch.
    mu_clip_pose poses[3];
    mu_matrix *matrices[2];
    float *channel_value;
} mu_clip_sampler;

// False if memory ran out.
bool mu_clip_sampler_init(mu_clip_sampler *sampler, const mu_baked_skeleton *skeleton,
                          const mu_baked_morphs *morphs, mu_baked_bounds *bounds);

// NULL selects the rest pose. Grows the bounds to hold the first pose. False if memory ran out.
bool mu_clip_sampler_select(mu_clip_sampler *sampler, const mu_clip *clip);

// `key_time` is on the channels' own clock.
void mu_clip_sampler_sample(const mu_clip_sampler *sampler, float key_time, const mu_clip_pose *pose);

// Grows the bounds to hold the pose, and leaves its model-space matrices in the first `matrices`.
void mu_clip_sampler_bound(mu_clip_sampler *sampler, const mu_clip_pose *pose);

// In metres: how far the runtime's mix of the frames at `from` and `to` is from the source, at worst,
// at `count` times between them. Grows the asset's bounds to hold those poses.
float mu_clip_sampler_error(mu_clip_sampler *sampler, float from, float to, const float *times, size_t count);

// Frames times joints. A larger clip keeps all its keys, which bounds the memory of a bake.
#define MU_MOST_REDUCED_POSES (1U << 20)

typedef struct mu_frame_time {
    float time;     // on the channels' clock
    float key_time; // where to sample: a hair earlier for the frame that ends just before a step
} mu_frame_time;

typedef struct mu_frame_plan {
    MU_LIST(mu_frame_time) frames;
    MU_LIST(float) joint_errors; // per frame and joint, since the frame before; empty for a vast clip
    bool is_even;
    float error;
} mu_frame_plan;

// The source's own rate if that meets the tolerance; else a multiple, or frames where they are needed.
bool mu_plan_frames(mu_clip_sampler *sampler, mu_arena *arena, mu_frame_plan *plan);

#endif
