// Taking a clip's travel over the ground out of a bone, so that it can move the model instead.
#ifndef MU_TOOLS_BAKE_ROOT_MOTION_H
#define MU_TOOLS_BAKE_ROOT_MOTION_H

#include "runtime/asset/controller.h"
#include "tools/model/model.h"

typedef struct mu_root_path {
    mu_root_motion *keys; // evenly spaced over the clip
    uint32_t count;
} mu_root_path;

// Gives the clip new channels, in `arena`, that hold the bone over its starting point; with `turns`,
// it keeps its heading too. The path applied to the model restores the old motion. False if
// memory ran out.
bool mu_root_motion_extract(mu_arena *arena, mu_model *model, int32_t clip, int32_t bone, bool turns,
                            mu_root_path *path);

#endif
