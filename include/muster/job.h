// A job holds what every tool needs: memory, threads, and somewhere to report. One thread uses a
// job at a time. A tool that fails returns false or NULL, and muster_job_error() says why.
#ifndef MUSTER_JOB_H
#define MUSTER_JOB_H

#include "muster/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_job muster_job;

typedef struct muster_job_options {
    uint32_t size;         // set by muster_job_options_init()
    uint32_t thread_count; // the caller's included; 0: one for each processor
    muster_allocator allocator;
    muster_task_system tasks;
    // The callbacks are optional, and run on the calling thread.
    void (*warn)(void *user, const char *message);
    bool (*progress)(void *user, const char *stage, float fraction); // 0 to 1; return false to cancel
    void *user;
    // If set, every input comes from here and none from the disk: models, the buffers and textures that
    // they link, clip files, controllers, and wardrobes with their parts. `path` has no "." or ".." that
    // could be folded away. Return false if there is no such file, which may only have been a guess. The
    // bytes must last until the next call, or until the tool returns.
    bool (*read_file)(void *user, const char *path, const void **data, size_t *size);
} muster_job_options;

// Sets the defaults. Pass `sizeof *options`.
MUSTER_API void muster_job_options_init(muster_job_options *options, size_t size);

// Starts a job and its threads. `options` may be NULL. On failure, gives NULL and fills `error`.
MUSTER_API muster_job *muster_job_create(const muster_job_options *options, muster_error *error);

// Stops the job's threads and frees it. NULL is ignored.
MUSTER_API void muster_job_destroy(muster_job *job);

// Whether a file could be written at `path`, for asking before long work. It leaves nothing on the disk.
MUSTER_API bool muster_job_check_output(muster_job *job, const char *path);

// For a build system: one of the paths that the job's results depend on, or NULL past the last. They are the
// files that it read, those that it looked for in vain, the patterns that it expanded as for
// muster_find_models(), and the folders that it searched. One may come twice.
MUSTER_API const char *muster_job_input(const muster_job *job, size_t index);

// The job's latest failure. It belongs to the job, and the next failure replaces it.
MUSTER_API const muster_error *muster_job_error(const muster_job *job);

#ifdef __cplusplus
}
#endif

#endif
