// Parallel loops, on our own threads or the host's task system. A loop allocates nothing.
#ifndef MU_BASE_TASKS_H
#define MU_BASE_TASKS_H

#include "muster/base.h"

#define MU_MAX_WORKERS 256

typedef struct mu_tasks mu_tasks;

// Handles the items from `begin` up to `end`. No two calls with one `worker` overlap, so it can
// index scratch memory; it must not affect results.
typedef void mu_range_task(void *context, uint32_t begin, uint32_t end, uint32_t worker);

// A `worker_count` of 0 means one for each processor. `host` may be NULL or all zero.
mu_tasks *mu_tasks_create(const muster_allocator *allocator, uint32_t worker_count,
                          const muster_task_system *host, muster_error *error);
void mu_tasks_destroy(mu_tasks *tasks);

// NULL counts as one worker, the caller.
uint32_t mu_tasks_worker_count(const mu_tasks *tasks);

// Covers `count` items in ranges of `grain`, which start at its multiples whatever the number of
// workers. Loops do not nest: inside one, pass NULL to run on the spot as worker 0.
void mu_parallel_for(mu_tasks *tasks, uint32_t count, uint32_t grain, mu_range_task *task, void *context);

#endif
