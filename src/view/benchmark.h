// The figures of `muster-view --benchmark`.
#ifndef VIEW_BENCHMARK_H
#define VIEW_BENCHMARK_H

#include "view/viewer.h"

typedef struct benchmark benchmark;

benchmark *benchmark_create(uint32_t frame_count);

// For a frame that the GPU has finished.
void benchmark_record(benchmark *run, const viewer *app, double frame_seconds);

// Prints the medians as one JSON object, and frees the rest.
void benchmark_finish(benchmark *run);

#endif
