// The files of one chain, in a folder that may also hold the user's own.
#ifndef MU_TOOLS_PIPELINE_CHAIN_FILES_H
#define MU_TOOLS_PIPELINE_CHAIN_FILES_H

#include "tools/lod/chain_json.h"

typedef enum mu_engine {
    MU_FOR_GLTF,
    MU_FOR_UNITY,
    MU_FOR_UNREAL
} mu_engine;

typedef struct mu_chain_files {
    const char *folder;
    const char *stem;
    mu_engine engine;
    bool split; // also one plain file a level
    bool force; // replace files that Muster did not make
} mu_chain_files;

// Fails if writing a chain of this many levels would replace an input or a file that Muster did not make.
bool mu_chain_files_check(muster_job *job, const mu_chain_files *files, uint32_t level_count);

// Adds the files' names to `json`, the chain's, and writes them all or none. Split levels that an
// earlier build left, and that this one does not replace, are removed.
bool mu_chain_files_write(muster_job *job, const mu_chain_files *files, const muster_chain *chain,
                          json_t *json);

#endif
