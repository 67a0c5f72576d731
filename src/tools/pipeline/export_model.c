#include "muster/export.h"
#include "tools/io/load_save.h"
#include "tools/pipeline/result.h"

muster_result *muster_export_model(muster_job *job, const muster_model *model, const char *path) {
    if (!mu_require(job, model && path, __func__, "a model and a path")) {
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    bool ok = result && mu_model_encode(job, model, path, &result->outputs);
    return mu_result_finish(job, result, ok, ok ? json_pack("{so}", "files", mu_result_paths(result)) : NULL);
}
