// One source clip, seen as the baked skeleton and morphs, and the choice of its frames.
#ifndef MU_TOOLS_BAKE_CLIP_SAMPLER_H
#define MU_TOOLS_BAKE_CLIP_SAMPLER_H

#include "tools/bake/extent.h"

// A local transform a joint, and a weight a morph.
typedef struct mu_sample {
    mu_transform *locals;
    float *weights;
} mu_sample;

// A channel that a clip aims at one joint's translation, rotation or scale, or at one morph.
typedef struct mu_driver {
    const mu_channel *channel;
    uint32_t owner; // the joint or the morph
    bool moves;
} mu_driver;

typedef struct mu_clip_sampler {
    mu_baker *baker;
    const mu_extent *extents;
    const mu_clip *clip;
    MU_LIST(mu_driver) drivers;
    mu_sample start; // the clip's first pose, which holds all that does not move
    // Scratch.
    mu_sample samples[3];
    mu_matrix *models[2];
    float *morph_values;
} mu_clip_sampler;

// These two are false if the baker's arena has failed.
bool mu_clip_sampler_init(mu_clip_sampler *sampler, mu_baker *baker, const mu_extent *extents);
bool mu_clip_sampler_select(mu_clip_sampler *sampler, const mu_clip *clip); // NULL: the rest pose

// `key_time` is on the channels' own clock.
void mu_clip_sampler_sample(const mu_clip_sampler *sampler, float key_time, const mu_sample *sample);

// Grows the asset's bounds to hold the sample.
void mu_clip_sampler_bound(mu_clip_sampler *sampler, const mu_sample *sample);

// In metres: how far the runtime's mix of the frames at `from` and `to` is from the source, at worst,
// at `count` times between them. Grows the asset's bounds to hold those poses.
float mu_clip_sampler_error(mu_clip_sampler *sampler, float from, float to, const float *times, size_t count);

typedef struct mu_frame_time {
    float time;     // on the channels' clock
    float key_time; // where to sample: a hair earlier for the frame that ends just before a step
} mu_frame_time;

typedef struct mu_frame_plan {
    MU_LIST(mu_frame_time) frames;
    bool is_even;
    float error;
} mu_frame_plan;

// The source's own rate if that meets the tolerance; else a multiple, or frames where they are needed.
bool mu_plan_frames(mu_clip_sampler *sampler, mu_arena *arena, mu_frame_plan *plan);

#endif
