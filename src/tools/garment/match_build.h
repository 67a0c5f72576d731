// Giving one body the pose and the build of another, bone by bone. It is the first, rough step of a refit.
#ifndef MU_TOOLS_GARMENT_MATCH_BUILD_H
#define MU_TOOLS_GARMENT_MATCH_BUILD_H

#include "tools/model/posed_mesh.h"

// Writes a world matrix per node of `from`, which skins its mesh to lie near that of `to`. Both are at rest,
// and `to` rests in its bind pose.
bool mu_match_build(muster_job *job, const mu_posed_mesh *from, const mu_posed_mesh *to, mu_matrix *worlds);

#endif
