// Times the GPU's work on each frame, and never waits for a result.
#ifndef VIEW_GPU_TIMER_H
#define VIEW_GPU_TIMER_H

#include <epoxy/gl.h>

#include <stdbool.h>
#include <stdint.h>

#define GPU_TIMER_QUERIES 4 // more than the frames that a driver lets the GPU fall behind by

// All zero is ready to use.
typedef struct gpu_timer {
    GLuint queries[GPU_TIMER_QUERIES];
    uint32_t begun, read;
    float milliseconds;
} gpu_timer;

void gpu_timer_begin(gpu_timer *timer);
void gpu_timer_end(void);

// Of the latest frame that the GPU has finished, or 0 before the first.
float gpu_timer_milliseconds(gpu_timer *timer);

#endif
