// Opening a .muster file for a tool.
#ifndef MU_TOOLS_PIPELINE_ASSET_FILE_H
#define MU_TOOLS_PIPELINE_ASSET_FILE_H

#include "muster/asset.h"
#include "tools/support/file.h"

typedef struct mu_asset_file {
    mu_arena arena; // holds the bytes, and whatever else its user has to free with them
    mu_bytes bytes;
    muster_asset *asset;
} mu_asset_file;

// Close it even after a failure.
bool mu_asset_file_open(muster_job *job, const char *path, mu_asset_file *file);
void mu_asset_file_close(mu_asset_file *file);

// Makes a runtime error the job's, with the file's name before it. Always false.
bool mu_asset_file_fail(muster_job *job, const char *path, const muster_error *error);

#endif
