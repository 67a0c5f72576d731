// The animation LOD that an asset brings with it.
#ifndef MU_TOOLS_BAKE_ANIMATION_LOD_H
#define MU_TOOLS_BAKE_ANIMATION_LOD_H

#include "runtime/asset/format.h"

// Checks `lod`, which may be NULL, and copies it into `info`.
bool mu_bake_policy(const muster_animation_lod *lod, mu_file_info *info, muster_error *error);

#endif
