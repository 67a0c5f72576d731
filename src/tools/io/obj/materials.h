// An OBJ file's materials, from its MTL files.
#ifndef MU_TOOLS_IO_OBJ_MATERIALS_H
#define MU_TOOLS_IO_OBJ_MATERIALS_H

#include "tools/model/model.h"

#define MU_OBJ_MAX_MATERIALS 4096

// Finds or adds the material of that name, which must last as long as the model.
bool mu_obj_material(muster_job *job, mu_model *model, const char *name, int32_t *material);

// Reads colours, opacity and colour textures. `name` is the library's, as the model gives it.
bool mu_obj_parse_library(muster_job *job, mu_model *model, const char *name, mu_bytes file,
                          bool allow_outside_files);

// The same, from a file that the model names. One that cannot be had is a warning.
bool mu_obj_read_library(muster_job *job, mu_model *model, const char *name, bool allow_outside_files);

// After the last library.
bool mu_obj_finish_materials(muster_job *job, mu_model *model);

#endif
