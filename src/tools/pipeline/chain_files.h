// The files of one chain, in a folder that may also hold the user's own.
#ifndef MU_TOOLS_PIPELINE_CHAIN_FILES_H
#define MU_TOOLS_PIPELINE_CHAIN_FILES_H

#include "tools/pipeline/engine.h"
#include "tools/pipeline/result.h"

typedef struct mu_chain_files {
    const char *folder;
    const char *stem;
    muster_export_levels_options options;
    bool has_report;
} mu_chain_files;

// Fails if writing a chain of this many levels would replace an input or a file that Muster did not make.
bool mu_chain_files_check(muster_job *job, const mu_chain_files *files, uint32_t level_count);

// Adds the files to the result, and their names to `json`, the chain's. Split levels that an earlier
// build left, and that this one does not replace, become obsolete. Only the report and split levels
// need `chain`.
bool mu_chain_files_encode(muster_job *job, const mu_chain_files *files, mu_engine_model levels,
                           const muster_chain *chain, json_t *json, muster_result *result);

#endif
