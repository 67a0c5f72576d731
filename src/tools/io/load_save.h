// Choosing a reader or a writer for a path. muster_model_load() and muster_model_save() are the
// public faces of these.
#ifndef MU_TOOLS_IO_LOAD_SAVE_H
#define MU_TOOLS_IO_LOAD_SAVE_H

#include "tools/io/common/format.h"

// The reader that suits the bytes and the model's path, and the checks that every format shares.
mu_reader mu_model_decode;

// Refuses a model with no mesh, finds the levels that names mark, and holds them to the limits.
bool mu_model_find_levels(muster_job *job, mu_model *model);

// One file as it stands: it may have no mesh, and neither levels by name nor other files' clips. Its
// hidden meshes count.
mu_model *mu_model_read(muster_job *job, const char *path, bool allow_outside_files);

// By the path's extension.
bool mu_model_can_read(const char *path);
bool mu_model_can_write(const char *path);

// Encodes in the format that the path's extension names. The outputs do not point into the model.
bool mu_model_encode(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs);

#endif
