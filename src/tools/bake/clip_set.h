// Clips as folded keys. They depend on the skeleton and the morphs, and on meshes only through the bounds.
#ifndef MU_TOOLS_BAKE_CLIP_SET_H
#define MU_TOOLS_BAKE_CLIP_SET_H

#include "tools/bake/bounds.h"
#include "tools/bake/controller_draft.h"

// Something that differs from rest in some clip.
typedef struct mu_baked_track {
    mu_target target;
    uint32_t owner; // the joint or the morph
} mu_baked_track;

typedef struct mu_baked_clip_set {
    MU_LIST(mu_baked_track) tracks;
    MU_LIST(mu_file_clip) clips;
    MU_LIST(uint16_t) key_offsets; // per clip and track
    MU_LIST(mu_rotation_key) rotation_keys;
    MU_LIST(float) float_keys;
} mu_baked_clip_set;

// Bakes all of the model's clips, and grows the bounds to hold them and the rest pose.
bool mu_bake_clip_set(const mu_baked_skeleton *skeleton, const mu_baked_morphs *morphs,
                      const mu_controller_draft *controller, mu_baked_bounds *bounds,
                      mu_section_writer *writer, mu_baked_clip_set *set);

// Pads the keys, since the kernel's wide loads may read one too far. False if memory ran out.
bool mu_clip_set_finish(mu_arena *arena, mu_baked_clip_set *set);

#endif
