// Which bones a level does without.
#ifndef MU_TOOLS_LOD_BONE_CHOICE_H
#define MU_TOOLS_LOD_BONE_CHOICE_H

#include "tools/lod/spec.h"
#include "tools/model/training_poses.h"

// Sets the flag of every joint that one of the groups, names or patterns stands for. A name that
// matches no joint is an error, and such a pattern a warning.
bool mu_flag_bones(muster_job *job, const mu_model *model, mu_string_list wanted, bool *flags);

typedef struct mu_bone_budget {
    uint32_t limit; // of the nodes that move vertices; 0: none
    // In metres: beyond the limit, a bone goes while the RMS errors of all vertices, and of its own, stay
    // within these.
    float tolerance;
    float own_tolerance;
    const bool *kept;        // per node
    const float *importance; // NULL, or per triangle
} mu_bone_budget;

// Adds to `dropped`, which is per node, cheapest first. A bone's cost is the error of its vertices in the
// training poses. Left and right go together, and the head goes last.
bool mu_drop_cheapest_bones(muster_job *job, const mu_model *model, const mu_level *level,
                            mu_moments training, const mu_bone_budget *budget, bool *dropped);

#endif
