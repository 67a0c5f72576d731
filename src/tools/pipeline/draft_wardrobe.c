#include "base/sized.h"
#include "muster/wardrobe.h"
#include "tools/outfit/draft.h"
#include "tools/pipeline/result.h"

muster_result *muster_draft_wardrobe(muster_job *job, const char *body_path, const char *folder,
                                     const char *path, const muster_load_options *load) {
    muster_load_options chosen;
    muster_load_options_init(&chosen, sizeof chosen);
    if (!MU_SIZED_ACCEPT(muster_load_options, &chosen, load, &job->error) ||
        !mu_require(job, body_path && folder && path, __func__, "a body, a folder and a path") ||
        !mu_require(job, mu_files_on_disk(job), __func__,
                    "a job with no read_file callback, to list a folder")) {
        return NULL;
    }
    if (mu_platform_examine(path, NULL) != MU_PATH_MISSING) {
        mu_error_set(
            &job->error, MUSTER_ERROR_FILE,
            "%s: exists, and a draft would lose what was edited in it; remove it, or choose another name",
            path);
        return NULL;
    }
    chosen.clip_file_count = 0; // a draft is of the rest pose
    muster_result *result = mu_result_create(job);
    mu_wardrobe_draft draft;
    bool ok =
        result &&
        mu_wardrobe_draft_folder(job, &result->outputs.arena, body_path, folder, path, &chosen, &draft) &&
        mu_outputs_add(job, &result->outputs, path, draft.text);
    json_t *json = ok ? json_pack("{so si si}", "file", mu_json_printable(path), "parts",
                                  (int)draft.part_count, "props", (int)draft.prop_count)
                      : NULL;
    return mu_result_finish(job, result, ok, json);
}
