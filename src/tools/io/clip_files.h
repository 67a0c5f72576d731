// Clips that are kept in other files than their model.
#ifndef MU_TOOLS_IO_CLIP_FILES_H
#define MU_TOOLS_IO_CLIP_FILES_H

#include "tools/model/model.h"

// Adds the clips of the options' files, and with `search_folder` those of each `<name>@<clip>.fbx` beside the
// model.
bool mu_add_clip_files(muster_job *job, mu_model *model, const muster_load_options *options,
                       bool search_folder);

#endif
