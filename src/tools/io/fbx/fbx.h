// FBX files in and out. docs/fbx.md says what is read, what is written, and how.
#ifndef MU_TOOLS_IO_FBX_FBX_H
#define MU_TOOLS_IO_FBX_FBX_H

#include "tools/io/common/format.h"

// Every mesh goes into LOD0, on a node of its own name.
mu_reader mu_fbx_read;

// mu_fbx_write() with the default options.
mu_writer mu_fbx_save;

typedef struct mu_fbx_options {
    bool lod_group; // put the levels under an FBX LOD group, which Unreal reads
} mu_fbx_options;

// Makes a binary file with its textures embedded, in `arena`. With more than one level, a part's
// mesh is named `<its node>_LOD<n>`. `options` may be NULL.
bool mu_fbx_write(muster_job *job, mu_arena *arena, const mu_model *model, const mu_fbx_options *options,
                  mu_bytes *bytes);

#endif
