// Giving a model the clips of another file: key for key if the two have one skeleton, and retargeted if they
// are different humanoids.
#ifndef MU_TOOLS_RIG_CLIP_TRANSFER_H
#define MU_TOOLS_RIG_CLIP_TRANSFER_H

#include "tools/rig/rig_match.h"

// Appends each of the source's clips that moves something in `model`, and warns of motion that is left out.
bool mu_transfer_clips(muster_job *job, const mu_model *source, mu_model *model);

// Fails, with the bones' names, if the source's motion cannot be played on the target.
bool mu_check_clip_match(muster_job *job, mu_arena *scratch, const mu_rig_match *match);

#endif
