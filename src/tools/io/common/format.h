// What each file format provides.
#ifndef MU_TOOLS_IO_COMMON_FORMAT_H
#define MU_TOOLS_IO_COMMON_FORMAT_H

#include "tools/model/model.h"
#include "tools/support/file.h"

// Fills an empty model, whose path is set, from its file. `bytes` are followed by a zero and do not
// outlive the call. A reader puts every part into LOD0, unless the format has levels of its own.
typedef bool mu_reader(muster_job *job, mu_model *model, mu_bytes bytes, bool allow_outside_files);

// Adds the file at `path`, and any that go with it, to `outputs`.
typedef bool mu_writer(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs);

#endif
