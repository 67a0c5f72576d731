#include "view/benchmark.h"

#include <epoxy/gl.h>

#include <stdio.h>
#include <stdlib.h>

typedef enum figure {
    CHARACTERS_DRAWN,
    CHARACTERS_SHARING,
    TRIANGLES,
    DRAWS,
    UPLOAD_BYTES,
    INSTANCE_BYTES,
    UPDATE_MS,
    GPU_MS,
    FRAME_MS,
    FIGURE_COUNT
} figure;

static const char *const keys[FIGURE_COUNT] = {
    "characters_drawn", "characters_sharing", "triangles", "draws",   "upload_bytes",
    "instance_bytes",   "update_ms",          "gpu_ms",    "frame_ms"};

struct benchmark {
    double *samples[FIGURE_COUNT];
    uint32_t count;
};

benchmark *benchmark_create(uint32_t frame_count) {
    benchmark *run = allocate(1, sizeof *run);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        run->samples[i] = allocate(frame_count, sizeof(double));
    }
    return run;
}

// A character may be in several batches, with its parts and its items.
static uint32_t count_characters(const muster_frame *frame) {
    uint32_t end = 0;
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        uint32_t index = muster_frame_instance(frame, i)->character.index;
        end = index >= end ? index + 1 : end;
    }
    bool *seen = allocate(end, sizeof *seen);
    uint32_t count = 0;
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        for (uint32_t j = 0; batch->view == CAMERA_VIEW && j < batch->instance_count; j++) {
            muster_character character = muster_frame_instance(frame, batch->first_instance + j)->character;
            count += character.generation != 0 && !seen[character.index];
            seen[character.index] |= character.generation != 0;
        }
    }
    free(seen);
    return count;
}

void benchmark_record(benchmark *run, const viewer *app, double frame_seconds) {
    render_cost cost = renderer_cost(app->frame, ALL_VIEWS);
    render_work work = renderer_work(app->gpu);
    const double figures[FIGURE_COUNT] = {
        [CHARACTERS_DRAWN] = count_characters(app->frame),
        [CHARACTERS_SHARING] = app->frame->shared_count,
        [TRIANGLES] = (double)cost.triangles,
        [DRAWS] = cost.draw_calls,
        [UPLOAD_BYTES] = (double)work.palette_bytes,
        [INSTANCE_BYTES] = (double)work.instance_bytes,
        [UPDATE_MS] = viewer_update_milliseconds(app),
        [GPU_MS] = work.milliseconds,
        [FRAME_MS] = 1000 * frame_seconds,
    };
    for (int i = 0; i < FIGURE_COUNT; i++) {
        run->samples[i][run->count] = figures[i];
    }
    run->count++;
}

static int compare_samples(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void benchmark_finish(benchmark *run) {
    fputs("{\"renderer\": ", stdout);
    write_json_string(stdout, (const char *)glGetString(GL_RENDERER));
    printf(", \"frames\": %u", run->count);
    for (int i = 0; i < FIGURE_COUNT; i++) {
        qsort(run->samples[i], run->count, sizeof(double), compare_samples);
        printf(", \"%s\": %.*f", keys[i], i < UPDATE_MS ? 0 : 3, run->samples[i][run->count / 2]);
        free(run->samples[i]);
    }
    puts("}");
    free(run);
}
