// Which bones a level does without.
#ifndef MU_TOOLS_LOD_BONE_CHOICE_H
#define MU_TOOLS_LOD_BONE_CHOICE_H

#include "tools/lod/spec.h"
#include "tools/model/training_poses.h"

// Sets the flag of every joint that one of the groups, names or patterns stands for. A name that
// matches no joint is an error, and such a pattern a warning.
bool mu_flag_bones(muster_job *job, const mu_model *model, mu_string_list wanted, bool *flags);

// Adds to `dropped`, cheapest first, until at most `limit` nodes move LOD0's vertices or no more can
// go. A bone's cost is the error of its vertices in the training poses. Flags are per node.
bool mu_drop_cheapest_bones(muster_job *job, const mu_model *model, mu_moments training, const bool *kept,
                            uint32_t limit, bool *dropped);

#endif
