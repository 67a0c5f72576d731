// Copying clips between two exports of one rig. This is not retargeting: the bones must have the same
// axes. What may differ is what exporters vary: namespaces, the unit, and the frame above the root.
#ifndef MU_TOOLS_MODEL_CLIP_TRANSFER_H
#define MU_TOOLS_MODEL_CLIP_TRANSFER_H

#include "tools/model/model.h"

// Appends each of the source's clips that moves something in `model`, and warns of the animated
// nodes that match nothing.
bool mu_transfer_clips(muster_job *job, const mu_model *source, mu_model *model);

#endif
