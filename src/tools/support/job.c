#include "tools/support/job.h"

#include "base/cpu.h"
#include "base/sized.h"
#include "base/text.h"

#include <stdio.h>

void muster_job_options_init(muster_job_options *options, size_t size) {
    const muster_job_options defaults = {0};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

muster_job *muster_job_create(const muster_job_options *options, muster_error *error) {
    muster_job_options chosen = {0};
    if (!MU_SIZED_ACCEPT(muster_job_options, &chosen, options, error)) {
        return NULL;
    }
    muster_job *job = mu_allocate(&chosen.allocator, 1, sizeof *job);
    if (!job) {
        mu_fail_memory(error);
        return NULL;
    }
    *job = (muster_job){.options = chosen, .use_avx2 = mu_cpu_has_avx2()};
    job->arena = mu_job_arena(job);
    job->tasks = mu_tasks_create(&chosen.allocator, chosen.thread_count, &chosen.tasks, error);
    if (!job->tasks) {
        muster_job_destroy(job);
        return NULL;
    }
    return job;
}

void muster_job_destroy(muster_job *job) {
    if (!job) {
        return;
    }
    muster_allocator allocator = job->options.allocator;
    mu_tasks_destroy(job->tasks);
    mu_arena_clear(&job->arena);
    mu_release(&allocator, job);
}

const muster_error *muster_job_error(const muster_job *job) {
    return &job->error;
}

void mu_warn(muster_job *job, const char *format, ...) {
    char message[sizeof job->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mu_make_printable(message);
    // Without memory for the list, the callback still gets the warning.
    const char *kept = mu_arena_string(&job->arena, message);
    if (kept) {
        (void)MU_LIST_PUSH(&job->arena, &job->warnings, kept);
    }
    if (job->options.warn) {
        job->options.warn(job->options.user, message);
    }
}

bool mu_progress(muster_job *job, const char *stage, float fraction) {
    if (job->progress_span > 0) {
        fraction = job->progress_start + fraction * job->progress_span;
    }
    if (job->options.progress && !job->options.progress(job->options.user, stage, fraction)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_CANCELLED, "cancelled");
    }
    return true;
}
