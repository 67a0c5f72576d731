// Chooses a level's bones and influences, where its size in pixels leaves them to Muster.
#ifndef MU_TOOLS_LOD_SKINNING_CHOICE_H
#define MU_TOOLS_LOD_SKINNING_CHOICE_H

#include "tools/lod/reference.h"
#include "tools/lod/spec.h"

// Gives the request more bones to drop, in a new array, and its influences if they are 0. In a merged level,
// a rigid part's bone can go too.
bool mu_choose_skinning(mu_reference *reference, const mu_level_spec *spec, bool is_merged,
                        mu_simplify_request *request);

#endif
