// The inside of a job. Every function of the tools takes one first, and reports through it.
#ifndef MU_TOOLS_SUPPORT_JOB_H
#define MU_TOOLS_SUPPORT_JOB_H

#include "base/memory.h"
#include "base/tasks.h"
#include "muster/job.h"
#include "tools/support/platform.h"

struct muster_job {
    muster_job_options options;
    mu_tasks *tasks;
    bool use_avx2;
    muster_error error;
    mu_arena arena;                 // for the lists below
    MU_LIST(const char *) warnings; // in order; reports copy those of their own run
    mu_string_list inputs;          // the files read so far, which no output may replace
    // The stretch of a larger piece of work that mu_progress() now reports on; no span: all of it.
    float progress_start;
    float progress_span;
};

// Sets the job's error and is false.
#define MU_JOB_FAIL(job, ...) MU_FAIL(&(job)->error, __VA_ARGS__)

// An empty arena on the job's allocator, for the caller to clear.
static inline mu_arena mu_job_arena(const muster_job *job) {
    return mu_arena_make(&job->options.allocator);
}

// False, with the job's error set, if any allocation from `arena` has failed.
static inline bool mu_job_check(muster_job *job, const mu_arena *arena) {
    return mu_arena_ok(arena, &job->error);
}

// Not for worker threads. The message is made printable.
void mu_warn(muster_job *job, const char *format, ...) MU_PRINTF(2, 3);

// What mu_job_end_quiet() needs. Warnings between the two are dropped, for work that is done again later.
typedef struct mu_job_quiet {
    void (*warn)(void *user, const char *message);
    size_t warning_count;
} mu_job_quiet;

static inline mu_job_quiet mu_job_begin_quiet(muster_job *job) {
    mu_job_quiet quiet = {job->options.warn, job->warnings.count};
    job->options.warn = NULL;
    return quiet;
}

static inline void mu_job_end_quiet(muster_job *job, mu_job_quiet quiet) {
    job->options.warn = quiet.warn;
    job->warnings.count = quiet.warning_count;
}

// Not for worker threads. False, with the job's error set, if the user has cancelled.
bool mu_progress(muster_job *job, const char *stage, float fraction);

#endif
