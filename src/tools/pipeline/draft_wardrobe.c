#include "muster/wardrobe.h"
#include "tools/outfit/draft.h"
#include "tools/pipeline/result.h"

muster_result *muster_draft_wardrobe(muster_job *job, const char *body_path, const char *folder,
                                     const char *path) {
    if (!mu_require(job, body_path && folder && path, __func__, "a body, a folder and a path")) {
        return NULL;
    }
    if (mu_platform_examine(path, NULL) != MU_PATH_MISSING) {
        mu_error_set(
            &job->error, MUSTER_ERROR_FILE,
            "%s: exists, and a draft would lose what was edited in it; remove it, or choose another name",
            path);
        return NULL;
    }
    muster_result *result = mu_result_create(job);
    mu_wardrobe_draft draft;
    bool ok = result &&
              mu_wardrobe_draft_folder(job, &result->outputs.arena, body_path, folder, path, &draft) &&
              mu_outputs_add(job, &result->outputs, path, draft.text);
    json_t *json = ok ? json_pack("{so si si}", "file", mu_json_printable(path), "parts",
                                  (int)draft.part_count, "props", (int)draft.prop_count)
                      : NULL;
    return mu_result_finish(job, result, ok, json);
}
