// Sampling a model's clips exactly as the glTF specification says. This is the reference that
// measurements and the baked runtime are held to.
#ifndef MU_TOOLS_MODEL_POSE_H
#define MU_TOOLS_MODEL_POSE_H

#include "tools/model/model.h"

// A moment of a model's motion.
typedef struct mu_moment {
    int32_t clip; // MU_NONE: the rest pose
    float time;   // from the clip's start; it stops at the clip's end
} mu_moment;

#define MU_REST ((mu_moment){MU_NONE, 0})

// The arrays have an entry per node. Each thread needs a pose of its own.
typedef struct mu_pose {
    const mu_model *model;
    int32_t *order;
    mu_transform *locals;
    mu_matrix *worlds;
    const mu_channel **morph_channels; // NULL where the clip does not animate the node's morphs
    float key_time;                    // the moment, on the channels' own clock
} mu_pose;

// Starts at rest. False if memory ran out.
bool mu_pose_init(mu_pose *pose, mu_arena *arena, const mu_model *model);

void mu_pose_sample(mu_pose *pose, mu_moment moment);

// Works `worlds` out again, after `locals` were changed by hand.
void mu_pose_update(mu_pose *pose);

float mu_pose_morph_weight(const mu_pose *pose, const mu_part *part, uint32_t morph);

// Writes `width` floats. `key_time` is on the channel's own clock.
void mu_channel_sample(const mu_channel *channel, float key_time, float *value);

#endif
