// Animators hide a prop by scaling it to nothing, at times in the rest pose too.
#ifndef MU_TOOLS_MODEL_REVEAL_H
#define MU_TOOLS_MODEL_REVEAL_H

#include "tools/model/pose.h"

// Gives each node that is hidden at rest the largest scale that a clip shows it at. `rest` must be at rest.
void mu_pose_reveal(mu_pose *rest);

#endif
