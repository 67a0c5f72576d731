#include "runtime/world/world.h"

// Where there are no threads, a frame starts with the jobs that fit in this time, and at least one.
#define FRAME_BUDGET 0.002 // seconds

typedef struct job_queue {
    mu_background_job *first, *last;
} job_queue;

struct mu_background {
    mu_monitor monitor; // guards the fields below
    job_queue waiting;  // for our thread, or for a frame where there are no threads
    job_queue finished;
    uint32_t unfinished_count;
    bool stopping;
    bool has_thread;
    mu_thread thread;
};

static void push(job_queue *queue, mu_background_job *job) {
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static void run_job(void *context, uint32_t index) {
    (void)index;
    mu_background_job *job = context;
    mu_background *background = job->owner;
    job->run(job);
    mu_monitor_lock(&background->monitor);
    push(&background->finished, job);
    MU_ASSERT(background->unfinished_count > 0);
    background->unfinished_count--;
    mu_monitor_wake_all(&background->monitor);
    mu_monitor_unlock(&background->monitor);
}

static void thread_main(void *context) {
    mu_background *background = context;
    mu_monitor_lock(&background->monitor);
    while (!background->stopping) {
        mu_background_job *job = background->waiting.first;
        if (!job) {
            mu_monitor_wait(&background->monitor);
            continue;
        }
        background->waiting.first = job->next;
        mu_monitor_unlock(&background->monitor);
        run_job(job, 0);
        mu_monitor_lock(&background->monitor);
    }
    mu_monitor_unlock(&background->monitor);
}

static void run_without_thread(mu_background *background, double seconds) {
    if (MU_HAS_THREADS || !background->waiting.first) {
        return;
    }
    double end = mu_platform_seconds() + seconds;
    do {
        mu_background_job *job = background->waiting.first;
        background->waiting.first = job->next;
        run_job(job, 0);
    } while (background->waiting.first && mu_platform_seconds() < end);
}

static bool start_background(muster_world *world) {
    mu_background *background = MU_NEW(&world->arena, mu_background, 1);
    if (!background || !mu_monitor_init(&background->monitor)) {
        mu_arena_release(&world->arena, background);
        return mu_fail_memory(&world->error);
    }
    background->has_thread = MU_HAS_THREADS && !world->host_background.start;
    if (background->has_thread && !mu_thread_start(&background->thread, thread_main, background)) {
        mu_monitor_destroy(&background->monitor);
        mu_arena_release(&world->arena, background);
        return MU_FAIL(&world->error, MUSTER_ERROR_MEMORY,
                       "could not start a thread; give the world a background system");
    }
    world->background = background;
    return true;
}

bool mu_world_start_job(muster_world *world, mu_background_job *job) {
    if ((!world->background && !start_background(world)) ||
        (job->kind.generation && !mu_kind_ref(world, job->kind))) {
        return false;
    }
    mu_background *background = world->background;
    job->owner = background;
    mu_monitor_lock(&background->monitor);
    background->unfinished_count++;
    if (!world->host_background.start) {
        push(&background->waiting, job);
        mu_monitor_wake_all(&background->monitor);
    }
    mu_monitor_unlock(&background->monitor);
    if (world->host_background.start) {
        world->host_background.start(world->host_background.user, run_job, job);
    }
    return true;
}

void mu_world_wait_for_jobs(muster_world *world) {
    mu_background *background = world->background;
    if (!background) {
        return;
    }
    run_without_thread(background, INFINITY);
    mu_monitor_lock(&background->monitor);
    while (background->unfinished_count > 0) {
        mu_monitor_wait(&background->monitor);
    }
    mu_monitor_unlock(&background->monitor);
}

bool mu_background_complete_jobs(muster_world *world) {
    mu_background *background = world->background;
    if (!background) {
        return false;
    }
    run_without_thread(background, FRAME_BUDGET);
    mu_monitor_lock(&background->monitor);
    mu_background_job *next = background->finished.first;
    background->finished.first = NULL;
    mu_monitor_unlock(&background->monitor);
    bool any = next != NULL;
    while (next) {
        mu_background_job *job = next;
        muster_kind kind = job->kind; // completing may free the job
        next = job->next;
        job->complete(job);
        mu_kind_unref(world, kind);
    }
    return any;
}

void mu_background_destroy(muster_world *world) {
    mu_background *background = world->background;
    if (!background) {
        return;
    }
    do { // a job that completes may start another
        mu_world_wait_for_jobs(world);
    } while (mu_background_complete_jobs(world));
    mu_monitor_lock(&background->monitor);
    background->stopping = true;
    mu_monitor_wake_all(&background->monitor);
    mu_monitor_unlock(&background->monitor);
    if (background->has_thread) {
        mu_thread_join(&background->thread);
    }
    mu_monitor_destroy(&background->monitor);
    world->background = NULL;
}
