// What the crowd benchmarks share. They give up at the first failure, and leave their memory to the system.
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "muster/muster.h"
#include "tools/model/model.h"

// Prints the error and exits, unless `done`.
void bench_require(bool done, const muster_error *error);

muster_job *bench_job(void);
mu_model *bench_load(muster_job *job, const char *path);
muster_asset *bench_bake(muster_job *job, const mu_model *character);

// Zeroed.
void *bench_allocate(muster_job *job, size_t count, size_t size);

#endif
