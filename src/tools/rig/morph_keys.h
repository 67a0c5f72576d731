// The morph channels of another file's clips.
#ifndef MU_TOOLS_RIG_MORPH_KEYS_H
#define MU_TOOLS_RIG_MORPH_KEYS_H

#include "tools/rig/recorder.h"
#include "tools/rig/rig_match.h"

// Adds a channel in `arena` for each mesh of the target that has morphs which the clip animates. A mesh takes
// them from its match, and any that this lacks from the other meshes. `lost` gets the name of an animated
// morph that no mesh has, and is otherwise left as it was.
bool mu_carry_morph_keys(muster_job *job, const mu_rig_match *match, const mu_clip *clip, mu_arena *arena,
                         mu_channel_list *channels, const char **lost);

// The keys of `channel` for `part`, another export of the mesh that it animates. `reordered` gets no values
// if the channel serves as it is. False if memory ran out.
bool mu_reorder_morph_keys(mu_arena *arena, const mu_model *source, const mu_channel *channel,
                           const mu_model *model, const mu_part *part, mu_channel *reordered);

#endif
