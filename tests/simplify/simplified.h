// Simplifies a small model, and checks the result by brute force.
#ifndef TEST_SIMPLIFIED_H
#define TEST_SIMPLIFIED_H

#include "support/shapes.h"
#include "support/testing.h"
#include "tools/model/posed_mesh.h"
#include "tools/simplify/simplify.h"

// Trains on the rest pose and five moments of the first clip. Adds the fitted level and then the
// cut one to the model, after asserting that both are well formed and within the budgets.
void add_levels(muster_job *job, mu_model *model, mu_simplify_request request);

mu_posed_mesh pose_level(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment);

// The largest distance between a level and LOD0, both ways, at vertices and the centres of faces.
float worst_distance(muster_job *job, const mu_model *model, uint32_t level, mu_moment moment);

#endif
