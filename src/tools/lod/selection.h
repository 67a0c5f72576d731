// Narrowing a model to the meshes and the motion that the user chose.
#ifndef MU_TOOLS_LOD_SELECTION_H
#define MU_TOOLS_LOD_SELECTION_H

#include "muster/lod.h"
#include "tools/model/model.h"

// A view of the model with the chosen meshes of LOD0 as its only level, and the chosen clips. If it
// has joints and no clip, it gets synthetic motion, with a warning. NULL on failure.
mu_model *mu_select_source(muster_job *job, const mu_model *model, const muster_lod_options *options,
                           bool *synthetic);

// Calls each nameless clip by its number, as in "#2". False if memory ran out.
bool mu_number_nameless_clips(mu_model *model);

// Sets the flag of each part of LOD0 that a name or pattern stands for. It is an error if there is none.
bool mu_flag_parts(muster_job *job, const mu_model *model, const char *wanted, bool *flags);

#endif
