// Making a muster_result. A tool starts one, adds files to its outputs, and finishes it with its JSON.
#ifndef MU_TOOLS_PIPELINE_RESULT_H
#define MU_TOOLS_PIPELINE_RESULT_H

#include "muster/result.h"
#include "tools/lod/chain_json.h"
#include "tools/support/arguments.h"
#include "tools/support/file.h"

struct muster_result {
    mu_outputs outputs;      // its arena holds all of the result, and this struct
    mu_string_list obsolete; // files of an earlier run, to remove once the outputs are saved
    muster_error refusal;    // why it may not be saved, if its status is not MUSTER_OK
    const char *json;
    muster_file *files; // per output
};

muster_result *mu_result_create(muster_job *job);

// Takes over `json`, and adds the job's warnings if it has none. If the tool was not `ok`, or if `json`
// is NULL for lack of memory, it destroys the result, which may be NULL, and gives NULL.
muster_result *mu_result_finish(muster_job *job, muster_result *result, bool ok, json_t *json);

// If a level's `error` is over the limit, and no earlier one was, makes the result refuse to be saved.
// `cure` may be NULL, for the usual one.
void mu_result_limit_error(muster_result *result, const char *path, uint32_t level,
                           const mu_measurement *error, float max_error_mm, const char *cure);

// The paths of the outputs, as a JSON array.
json_t *mu_result_paths(const muster_result *result);

// Takes over the value. On failure the array is released and becomes NULL, so a run needs one check.
void mu_json_append(json_t **array, json_t *value);

#endif
