#include "inputs.h"

#include "muster/bake.h"

#include <stdio.h>
#include <stdlib.h>

void bench_require(bool done, const muster_error *error) {
    if (!done) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

muster_job *bench_job(void) {
    muster_error error;
    muster_job *job = muster_job_create(NULL, &error);
    bench_require(job != NULL, &error);
    return job;
}

mu_model *bench_load(muster_job *job, const char *path) {
    mu_model *character = muster_model_load(job, path, NULL);
    bench_require(character != NULL, &job->error);
    return character;
}

muster_asset *bench_bake(muster_job *job, const mu_model *character) {
    muster_baked *baked = muster_bake(job, character, NULL);
    bench_require(baked != NULL, &job->error);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, NULL, &job->error);
    bench_require(asset != NULL, &job->error);
    return asset;
}

void *bench_allocate(muster_job *job, size_t count, size_t size) {
    void *memory = mu_arena_allocate(&job->arena, count, size);
    bench_require(mu_job_check(job, &job->arena), &job->error);
    return memory;
}
