// The morph channels of another file's clips.
#ifndef MU_TOOLS_RIG_MORPH_KEYS_H
#define MU_TOOLS_RIG_MORPH_KEYS_H

#include "tools/rig/recorder.h"
#include "tools/rig/rig_match.h"

// Adds a channel in `arena` for each mesh of the target that has morphs which the clip animates. A mesh takes
// them from its match, or failing that from the mesh that shares most of its morphs' names. `lost` gets the
// name of an animated morph that no mesh took, and is otherwise left as it was.
bool mu_carry_morph_keys(muster_job *job, const mu_rig_match *match, const mu_clip *clip, mu_arena *arena,
                         mu_channel_list *channels, const char **lost);

#endif
