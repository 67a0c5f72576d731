// Choosing some of a file's meshes by name, at every level.
#ifndef MU_TOOLS_IO_COMMON_MESH_CHOICE_H
#define MU_TOOLS_IO_COMMON_MESH_CHOICE_H

#include "muster/lod.h"
#include "tools/model/model.h"

// Whether two names are the same but for a `_LOD<n>` at their ends.
bool mu_same_name_across_levels(const char *a, const char *b);

// Whether a user's pattern fits the name of the part's mesh or of its node.
bool mu_part_fits(const mu_model *model, const mu_part *part, const char *pattern);

// Moves into every level the hidden meshes that a pattern fits, so that they can be chosen like any other.
bool mu_show_named_meshes(muster_job *job, muster_strings included, muster_strings excluded, mu_model *view);

// Leaves in the view the meshes that fit one of `included`, or all if that is empty, less those that fit one
// of `excluded`. A pattern that fits none is an error, which starts with `origin`.
bool mu_choose_meshes(muster_job *job, const char *origin, muster_strings included, muster_strings excluded,
                      mu_model *view);

#endif
