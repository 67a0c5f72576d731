#include "tools/measure/error_meter.h"

#include "base/thread.h"
#include "tools/measure/probes.h"

enum {
    MOST_READERS = 16 // each holds every level in one pose, so this bounds the memory
};

typedef struct reader {
    mu_stance source;
    mu_stance levels[MU_MAX_MEASURED_LEVELS];
} reader;

struct mu_gauge {
    mu_actor source;
    mu_actor levels[MU_MAX_MEASURED_LEVELS];
    mu_probes on_source[MU_MAX_MEASURED_LEVELS];
    mu_probes on_level[MU_MAX_MEASURED_LEVELS];
    uint32_t candidate_count;
    reader readers[MOST_READERS];
    uint32_t reader_count;
};

typedef struct queue {
    mu_gauge *gauge;
    mu_reading *readings;
    uint32_t count;
    mu_atomic next;
} queue;

static bool add_readers(muster_job *job, mu_arena *arena, mu_gauge *gauge) {
    gauge->reader_count = MU_MIN(mu_tasks_worker_count(job->tasks), MOST_READERS);
    for (reader *one = gauge->readers + 1; one < gauge->readers + gauge->reader_count; one++) {
        mu_stance_init(&one->source, arena, &gauge->source);
        for (uint32_t i = 0; i < gauge->candidate_count; i++) {
            mu_stance_init(&one->levels[i], arena, &gauge->levels[i]);
        }
    }
    return mu_job_check(job, arena);
}

mu_gauge *mu_gauge_create(muster_job *job, mu_arena *arena, const mu_model *source,
                          const mu_candidate *candidates, uint32_t candidate_count) {
    mu_gauge *gauge = MU_NEW(arena, mu_gauge, 1);
    if (!mu_job_check(job, arena)) {
        return NULL;
    }
    gauge->candidate_count = candidate_count;
    reader *first = &gauge->readers[0];
    bool ok = mu_actor_init(job, arena, source, source, &source->levels[0], &gauge->source, &first->source);
    for (uint32_t i = 0; ok && i < candidate_count; i++) {
        mu_stance *level = &first->levels[i];
        ok = mu_actor_init(job, arena, source, candidates[i].model, candidates[i].level, &gauge->levels[i],
                           level);
        if (ok && !(mu_probes_place(arena, &first->source, level, &gauge->on_source[i]) &&
                    mu_probes_place(arena, level, &first->source, &gauge->on_level[i]))) {
            ok = mu_fail_memory(&job->error);
        }
    }
    return ok && add_readers(job, arena, gauge) ? gauge : NULL;
}

static void read_frame(const mu_gauge *gauge, reader *with, mu_reading *reading, uint32_t share) {
    const mu_stance *source = &with->source;
    mu_stance_take(&with->source, reading->moment, NULL);
    for (uint32_t i = 0; i < gauge->candidate_count; i++) {
        if (!(reading->candidates >> i & 1)) {
            continue;
        }
        mu_stance *level = &with->levels[i];
        mu_stance_take(level, reading->moment, &source->pose);
        float largest = reading->largest[i];
        if (reading->with_mean) {
            double there = mu_probes_mean_square(&gauge->on_source[i], share, source, level, &largest);
            double back = mu_probes_mean_square(&gauge->on_level[i], share, level, source, &largest);
            reading->mean_square[i] = (float)((there + back) / 2);
        }
        largest = mu_probes_largest(&gauge->on_source[i], source, level, largest);
        reading->largest[i] = mu_probes_largest(&gauge->on_level[i], level, source, largest);
    }
}

static void run_readers(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)end;
    (void)worker;
    queue *work = context;
    for (uint32_t i = mu_atomic_add(&work->next, 1); i < work->count; i = mu_atomic_add(&work->next, 1)) {
        if (work->readings[i].candidates) {
            read_frame(work->gauge, &work->gauge->readers[begin], &work->readings[i], i % MU_PROBE_SHARES);
        }
    }
}

void mu_gauge_read(muster_job *job, mu_gauge *gauge, mu_reading *readings, uint32_t count) {
    queue work = {.gauge = gauge, .readings = readings, .count = count};
    mu_parallel_for(job->tasks, gauge->reader_count, 1, run_readers, &work);
}
