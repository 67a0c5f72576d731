#include "tools/pipeline/asset_file.h"

bool mu_asset_file_fail(muster_job *job, const char *path, const muster_error *error) {
    return MU_JOB_FAIL(job, error->status, "%s: %s", path, error->message);
}

bool mu_asset_file_open(muster_job *job, const char *path, mu_asset_file *file) {
    *file = (mu_asset_file){.arena = mu_job_arena(job)};
    if (!mu_file_read(job, &file->arena, path, &file->bytes)) {
        return false;
    }
    muster_error error;
    file->asset = muster_asset_load(file->bytes.data, file->bytes.size, &job->options.allocator, &error);
    return file->asset || mu_asset_file_fail(job, path, &error);
}

void mu_asset_file_close(mu_asset_file *file) {
    muster_asset_destroy(file->asset);
    mu_arena_clear(&file->arena);
}
