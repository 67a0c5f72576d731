#include "tools/support/file.h"

#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <errno.h>
#include <string.h>

#define MAX_FILE_BYTES ((uint64_t)UINT32_MAX) // what a GLB's header can state

static bool fail_to_read(muster_job *job, const char *path) {
    return MU_JOB_FAIL(job, MUSTER_ERROR_FILE, "%s: cannot read it (%s); check the path and its permissions",
                       path, strerror(errno));
}

const char *muster_job_input(const muster_job *job, size_t index) {
    return index < job->inputs.count ? job->inputs.items[index] : NULL;
}

bool mu_file_protect(muster_job *job, const char *path) {
    const char *kept = mu_arena_string(&job->arena, path);
    return (kept && MU_LIST_PUSH(&job->arena, &job->inputs, kept)) || mu_fail_memory(&job->error);
}

// Room for an input and a zero after it. NULL on failure.
static uint8_t *add_input(muster_job *job, mu_arena *arena, const char *path, uint64_t size) {
    if (size >= MAX_FILE_BYTES) {
        mu_error_set(&job->error, MUSTER_ERROR_LIMIT, "%s: is over the limit of 4 GiB; split it", path);
        return NULL;
    }
    uint8_t *data = MU_NEW(arena, uint8_t, (size_t)size + 1);
    if (!data) {
        mu_fail_memory(&job->error);
        return NULL;
    }
    return mu_file_protect(job, path) ? data : NULL;
}

bool mu_file_copy(muster_job *job, mu_arena *arena, const char *path, mu_bytes given, mu_bytes *bytes) {
    if (!given.data && given.size > 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: has a size but no bytes; pass its data", path);
    }
    uint8_t *data = add_input(job, arena, path, given.size);
    if (data && given.size > 0) {
        memcpy(data, given.data, given.size);
    }
    *bytes = (mu_bytes){data, given.size};
    return data != NULL;
}

bool mu_file_read_from_disk(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes) {
    uint64_t size = 0;
    mu_path_kind kind = mu_platform_examine(path, &size);
    if (kind == MU_PATH_MISSING) {
        return fail_to_read(job, path);
    }
    if (kind != MU_PATH_FILE) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_FILE, "%s: is a folder or a device; name a file", path);
    }
    uint8_t *data = add_input(job, arena, path, size);
    if (!data) {
        return false;
    }
    FILE *file = mu_platform_open(path, "rb");
    if (!file) {
        return fail_to_read(job, path);
    }
    *bytes = (mu_bytes){data, fread(data, 1, (size_t)size, file)};
    bool ok = !ferror(file) || fail_to_read(job, path);
    fclose(file);
    return ok;
}

bool mu_file_read_optional(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes) {
    *bytes = (mu_bytes){0};
    if (mu_files_on_disk(job)) {
        return mu_platform_examine(path, NULL) == MU_PATH_FILE
                   ? mu_file_read_from_disk(job, arena, path, bytes)
                   : mu_file_protect(job, path);
    }
    char *normal = mu_path_normalise(arena, path);
    if (!normal) {
        return mu_fail_memory(&job->error);
    }
    const void *data = NULL;
    size_t size = 0;
    bool ok = !job->options.read_file(job->options.user, normal, &data, &size) ||
              mu_file_copy(job, arena, path, (mu_bytes){data, size}, bytes);
    mu_arena_release(arena, normal);
    return ok;
}

bool mu_file_read(muster_job *job, mu_arena *arena, const char *path, mu_bytes *bytes) {
    if (mu_files_on_disk(job)) {
        return mu_file_read_from_disk(job, arena, path, bytes);
    }
    return mu_file_read_optional(job, arena, path, bytes) &&
           (bytes->data ||
            MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                        "%s: the job's read_file callback has no such file; check the path", path));
}

// Both paths are resolved or normalised.
static bool lies_under(const char *path, const char *folder) {
    size_t length = strcmp(folder, ".") == 0 ? 0 : strlen(folder);
    if (strncmp(path, folder, length) != 0 || mu_path_is_absolute(path) != mu_path_is_absolute(folder)) {
        return false;
    }
    const char *rest = path + length;
    if (length > 0 && folder[length - 1] != '/' && *rest++ != '/') {
        return false;
    }
    return strcmp(rest, "..") != 0 && !mu_text_starts_with(rest, "../");
}

bool mu_file_lies_outside(const muster_job *job, mu_arena *scratch, const char *path, const char *folder) {
    bool on_disk = mu_files_on_disk(job);
    if (on_disk && mu_platform_examine(path, NULL) == MU_PATH_MISSING) {
        return false;
    }
    path = on_disk ? mu_platform_resolve(scratch, path) : mu_path_normalise(scratch, path);
    folder = on_disk ? mu_platform_resolve(scratch, folder) : mu_path_normalise(scratch, folder);
    return !path || !folder || !lies_under(path, folder);
}

bool mu_file_is_same(const muster_job *job, mu_arena *scratch, const char *a, const char *b) {
    if (mu_files_on_disk(job)) {
        return mu_platform_same_file(a, b);
    }
    a = mu_path_normalise(scratch, a);
    b = mu_path_normalise(scratch, b);
    return a && b && strcmp(a, b) == 0;
}

bool mu_file_is_among(mu_string_list inputs, const char *path) {
    for (size_t i = 0; i < inputs.count; i++) {
        if (mu_platform_same_file(path, inputs.items[i])) {
            return true;
        }
    }
    return false;
}
