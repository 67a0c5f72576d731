#include "base/tasks.h"

#include "base/math.h"
#include "base/memory.h"
#include "base/thread.h"

typedef struct loop {
    mu_range_task *task;
    void *context;
    uint32_t count;
    uint32_t grain;
    uint32_t range_count;
    mu_atomic next_range;
} loop;

struct mu_tasks {
    muster_allocator allocator;
    muster_task_system host;
    uint32_t worker_count;
    uint32_t thread_count;
    mu_monitor monitor; // guards the fields below
    loop *current;
    uint32_t workers_wanted; // workers that may still join the current loop
    uint32_t busy_count;
    bool stopping;
    mu_thread threads[];
};

static void run_ranges(void *context, uint32_t worker) {
    loop *work = context;
    for (;;) {
        uint32_t range = mu_atomic_add(&work->next_range, 1);
        if (range >= work->range_count) {
            return;
        }
        uint32_t begin = range * work->grain;
        work->task(work->context, begin, begin + MU_MIN(work->grain, work->count - begin), worker);
    }
}

static void worker_main(void *context) {
    mu_tasks *tasks = context;
    mu_monitor_lock(&tasks->monitor);
    while (!tasks->stopping) {
        if (tasks->workers_wanted == 0) {
            mu_monitor_wait(&tasks->monitor);
            continue;
        }
        loop *work = tasks->current;
        uint32_t worker = tasks->workers_wanted--;
        tasks->busy_count++;
        mu_monitor_unlock(&tasks->monitor);
        run_ranges(work, worker);
        mu_monitor_lock(&tasks->monitor);
        if (--tasks->busy_count == 0) {
            mu_monitor_wake_all(&tasks->monitor);
        }
    }
    mu_monitor_unlock(&tasks->monitor);
}

// The caller works too, and does not wait for a thread that woke too late to join in.
static void run_on_pool(mu_tasks *tasks, loop *work, uint32_t worker_count) {
    mu_monitor_lock(&tasks->monitor);
    tasks->current = work;
    tasks->workers_wanted = worker_count - 1;
    mu_monitor_wake_all(&tasks->monitor);
    mu_monitor_unlock(&tasks->monitor);
    run_ranges(work, 0);
    mu_monitor_lock(&tasks->monitor);
    tasks->workers_wanted = 0;
    while (tasks->busy_count > 0) {
        mu_monitor_wait(&tasks->monitor);
    }
    tasks->current = NULL;
    mu_monitor_unlock(&tasks->monitor);
}

void mu_parallel_for(mu_tasks *tasks, uint32_t count, uint32_t grain, mu_range_task *task, void *context) {
    loop work = {.task = task, .context = context, .count = count, .grain = MU_MAX(grain, 1)};
    work.range_count = count / work.grain + (count % work.grain != 0);
    uint32_t worker_count = MU_MIN(mu_tasks_worker_count(tasks), work.range_count);
    if (!tasks || worker_count <= 1) {
        run_ranges(&work, 0);
    } else if (tasks->host.run) {
        tasks->host.run(tasks->host.user, run_ranges, &work, worker_count);
    } else {
        run_on_pool(tasks, &work, worker_count);
    }
}

uint32_t mu_tasks_worker_count(const mu_tasks *tasks) {
    return tasks ? tasks->worker_count : 1;
}

mu_tasks *mu_tasks_create(const muster_allocator *allocator, uint32_t worker_count,
                          const muster_task_system *host, muster_error *error) {
    worker_count = worker_count ? worker_count : mu_processor_count();
    worker_count = MU_MIN(worker_count, MU_HAS_THREADS || (host && host->run) ? MU_MAX_WORKERS : 1);
    mu_tasks *tasks = mu_allocate(allocator, 1, sizeof *tasks + worker_count * sizeof(mu_thread));
    if (tasks) {
        *tasks = (mu_tasks){.allocator = *allocator, .worker_count = worker_count};
    }
    if (!tasks || !mu_monitor_init(&tasks->monitor)) {
        mu_release(allocator, tasks);
        mu_fail_memory(error);
        return NULL;
    }
    if (host && host->run) {
        tasks->host = *host;
        return tasks;
    }
    for (; tasks->thread_count + 1 < worker_count; tasks->thread_count++) {
        if (!mu_thread_start(&tasks->threads[tasks->thread_count], worker_main, tasks)) {
            mu_tasks_destroy(tasks);
            mu_error_set(error, MUSTER_ERROR_MEMORY, "could not start %u threads; ask for fewer",
                         worker_count);
            return NULL;
        }
    }
    return tasks;
}

void mu_tasks_destroy(mu_tasks *tasks) {
    if (!tasks) {
        return;
    }
    mu_monitor_lock(&tasks->monitor);
    tasks->stopping = true;
    mu_monitor_wake_all(&tasks->monitor);
    mu_monitor_unlock(&tasks->monitor);
    for (uint32_t i = 0; i < tasks->thread_count; i++) {
        mu_thread_join(&tasks->threads[i]);
    }
    mu_monitor_destroy(&tasks->monitor);
    muster_allocator allocator = tasks->allocator;
    mu_release(&allocator, tasks);
}
