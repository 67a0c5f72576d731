// One character's pose, a joint at a time. Queries and overrides use it; crowds use the kernel.
#ifndef MU_RUNTIME_POSE_BLEND_H
#define MU_RUNTIME_POSE_BLEND_H

#include "runtime/clip/cursor.h"
#include "runtime/pose/clip_mix.h"

typedef struct mu_blend {
    const muster_asset *asset;
    mu_clip_mix mix;
    mu_cursor cursors[MU_MAX_MIXED_CLIPS];
} mu_blend;

void mu_blend_init(mu_blend *blend, const muster_asset *asset, const mu_clip_mix *mix);

// Relative to the parent, not folded.
mu_transform mu_blend_joint(const mu_blend *blend, uint32_t joint);

float mu_blend_morph(const mu_blend *blend, uint32_t morph);

// A joint in model space, given its parent's among `models`.
mu_matrix mu_joint_model(const muster_asset *asset, uint32_t joint, const mu_transform *local,
                         const mu_matrix *models);

// Skinning matrices for any entries, from a model-space pose.
void mu_entries_to_palette(const muster_asset *asset, const mu_palette_entry *entries, uint32_t count,
                           const mu_matrix *corrections, const mu_matrix *models, mu_matrix *palette);

#endif
