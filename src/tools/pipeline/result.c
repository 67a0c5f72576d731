#include "tools/pipeline/result.h"

#include "base/text.h"
#include "tools/model/passthrough.h"

void mu_json_append(json_t **array, json_t *value) {
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

muster_result *mu_result_create(muster_job *job) {
    mu_outputs outputs = mu_outputs_make(job);
    muster_result *result = MU_NEW(&outputs.arena, muster_result, 1);
    if (!mu_job_check(job, &outputs.arena)) {
        return NULL;
    }
    result->outputs = outputs;
    return result;
}

json_t *mu_result_paths(const muster_result *result) {
    json_t *paths = json_array();
    for (size_t i = 0; i < result->outputs.files.count; i++) {
        mu_json_append(&paths, mu_json_printable(result->outputs.files.items[i].path));
    }
    return paths;
}

void mu_result_limit_error(muster_result *result, const char *path, uint32_t level,
                           const mu_measurement *error, float max_error_mm, const char *cure) {
    double error_mm = 1000.0 * error->all_frames_max;
    if (error_mm > max_error_mm && result->refusal.status == MUSTER_OK) {
        mu_error_set(&result->refusal, MUSTER_ERROR_LIMIT,
                     "%s: LOD%u is up to %.2f mm off, over the --max-error of %g; %s", path, level, error_mm,
                     max_error_mm, cure ? cure : "give it more triangles, influences or bones");
    }
}

// Numbers keep every digit, so that a host that prints them rounds only once.
static bool store_json(muster_job *job, muster_result *result, json_t *json) {
    bool whole =
        json_object_get(json, "warnings") ||
        json_object_set_new(json, "warnings", mu_json_strings(job->warnings.items, job->warnings.count)) == 0;
    if (whole && result->refusal.status != MUSTER_OK) {
        whole = json_object_set_new(json, "error", json_string(result->refusal.message)) == 0;
    }
    if (!whole) {
        return mu_fail_memory(&job->error);
    }
    mu_buffer text = mu_buffer_make(&result->outputs.arena);
    mu_buffer_json(&text, json, 0);
    result->json = text.data;
    return mu_job_check(job, &result->outputs.arena);
}

static bool list_files(muster_job *job, muster_result *result) {
    mu_outputs *outputs = &result->outputs;
    result->files = MU_NEW(&outputs->arena, muster_file, outputs->files.count);
    for (size_t i = 0; result->files && i < outputs->files.count; i++) {
        const mu_output *output = &outputs->files.items[i];
        result->files[i] = (muster_file){output->path, output->bytes.data, output->bytes.size};
    }
    return mu_job_check(job, &outputs->arena);
}

// The job that saves the result may be another.
static bool remember_inputs(muster_job *job, mu_outputs *outputs) {
    for (size_t i = 0; i < job->inputs.count; i++) {
        const char *path = mu_arena_string(&outputs->arena, job->inputs.items[i]);
        (void)MU_LIST_PUSH(&outputs->arena, &outputs->inputs, path);
    }
    return mu_job_check(job, &outputs->arena);
}

muster_result *mu_result_finish(muster_job *job, muster_result *result, bool ok, json_t *json) {
    // A warning that the job had no room for would be missing from the list.
    ok = ok && mu_job_check(job, &job->arena) && store_json(job, result, json) && list_files(job, result) &&
         remember_inputs(job, &result->outputs);
    json_decref(json);
    if (!ok) {
        muster_result_destroy(result);
        return NULL;
    }
    return result;
}

const char *muster_result_json(const muster_result *result) {
    return result ? result->json : NULL;
}

const muster_file *muster_result_file(const muster_result *result, size_t index) {
    return result && index < result->outputs.files.count ? &result->files[index] : NULL;
}

bool muster_result_save(muster_job *job, const muster_result *result) {
    if (!mu_require(job, result != NULL, __func__, "a result")) {
        return false;
    }
    if (result->refusal.status != MUSTER_OK) {
        job->error = result->refusal;
        return false;
    }
    mu_outputs outputs = {mu_job_arena(job), result->outputs.files, result->outputs.inputs};
    bool saved = mu_outputs_commit(job, &outputs);
    mu_arena_clear(&outputs.arena);
    for (size_t i = 0; saved && i < result->obsolete.count; i++) {
        const char *path = result->obsolete.items[i];
        if (mu_platform_examine(path, NULL) == MU_PATH_FILE && !mu_file_is_among(job->inputs, path) &&
            !mu_platform_remove(path)) {
            mu_warn(job, "%s: is from an earlier build and cannot be removed; delete it", path);
        }
    }
    return saved;
}

void muster_result_destroy(muster_result *result) {
    if (result) {
        mu_arena_clear(&result->outputs.arena);
    }
}

void muster_make_printable(char *text) {
    if (text) {
        mu_make_printable(text);
    }
}
