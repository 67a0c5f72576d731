// Moving a part from the skeleton in its own file onto a body's.
#ifndef MU_TOOLS_RIG_REBIND_H
#define MU_TOOLS_RIG_REBIND_H

#include "tools/rig/rig_match.h"

// Rewrites a view of the part, and leaves it only its LOD0 and no clips. Its first nodes become the body's,
// and after them come its own extra bones and its meshes' nodes. Each vertex lies by its bones as it did in
// the part's file, whatever their axes and units. Its morphs take the body's spelling.
bool mu_rebind_to_body(muster_job *job, mu_model *view, const mu_model *body);

// Fails, with the bones' names, if the source's skinned meshes cannot be worn on the target.
bool mu_check_part_match(muster_job *job, mu_arena *scratch, const mu_rig_match *match);

#endif
