// An armature that is mirrored, or stretched along an axis, as artists do to vary a character. That is no
// part of its skeleton or its motion, so clips and parts are carried between the rigs without it.
#ifndef MU_TOOLS_RIG_ARMATURE_H
#define MU_TOOLS_RIG_ARMATURE_H

#include "tools/rig/humanoid.h"

// Gives the nodes above the skeleton an even, positive scale, in a copy of the model that lies in `arena` and
// becomes the rig's. The rig's old arrays stay as they are. `body` is the rig's as it was. False if there was
// nothing to change.
bool mu_rig_even_armature(mu_rig *rig, const mu_humanoid *body, mu_arena *arena);

// Makes scale keys that suit the model `from` suit `to`, which differs from it in the scales of its nodes.
void mu_rescale_keys(const mu_model *from, const mu_model *to, mu_channel *channels, size_t count,
                     mu_arena *arena);

#endif
