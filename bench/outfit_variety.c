// What a crowd of random looks costs in each outfit mode: batches, instances, memory and time.
//
//     outfit_variety WARDROBE.muster [CHARACTERS]
#include "muster/muster.h"
#include "tools/pipeline/timing.h"
#include "tools/support/file.h"

#include <stdlib.h>
#include <time.h>

#define DEFAULT_CHARACTERS 500
#define FRAMES 21

// Keeps each block's size in front of it.
typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void *allocate(void *user, size_t size) {
    block_header *block = malloc(sizeof *block + size);
    if (!block) {
        return NULL;
    }
    *(size_t *)user += block->size = size;
    return block + 1;
}

static void release(void *user, void *memory) {
    block_header *block = (block_header *)memory - 1;
    *(size_t *)user -= block->size;
    free(block);
}

// So that one thread does everything, and CPU time covers the rebuilds.
static void run_at_once(void *user, muster_task *task, void *context) {
    (void)user;
    task(context, 0);
}

static double cpu_ms(void) {
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

// The characters take turns among the first `level_count` levels.
static bool measure_frames(muster_world *world, const muster_character *crowd, uint32_t count,
                           uint32_t level_count) {
    bool done = true;
    for (uint32_t i = 0; i < count; i++) {
        done = done && muster_set_level(world, crowd[i], (int32_t)(i % level_count));
    }
    double times[FRAMES];
    for (int i = 0; i < FRAMES; i++) {
        double start = cpu_ms();
        done = done && muster_update(world, 1.0F / 60);
        times[i] = cpu_ms() - start;
    }
    const muster_frame *frame = muster_get_frame(world);
    uint32_t batch_count = 0;
    double triangles = 0;
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        batch_count += batch->mesh->influence_count > 0;
        triangles += (double)batch->instance_count * batch->mesh->index_count / 3;
    }
    printf("    over %u level%s: %u batches and %u of items, %u instances, %.0f triangles, %.2f ms a frame\n",
           level_count, level_count > 1 ? "s" : "", batch_count, frame->batch_count - batch_count,
           frame->instance_count, triangles, mu_quantile(times, FRAMES, 0.5));
    return done;
}

static bool measure_mode(muster_job *job, const muster_asset *asset, uint32_t count,
                         muster_outfit_mode mode) {
    size_t bytes = 0;
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    options.allocator = (muster_allocator){.allocate = allocate, .release = release, .user = &bytes};
    options.background.start = run_at_once;
    muster_character *crowd = MU_NEW(&job->arena, muster_character, count);
    muster_world *world = mu_job_check(job, &job->arena) ? muster_world_create(&options, &job->error) : NULL;
    muster_kind kind = world ? muster_prepare(world, asset, NULL, &job->error) : (muster_kind){0};
    bool done = kind.generation && muster_set_outfit_mode(world, mode);
    double start = cpu_ms();
    for (uint32_t i = 0; done && i < count; i++) {
        crowd[i] = muster_spawn(world, kind, NULL);
        done = muster_set_random_look(world, crowd[i], i + 1);
    }
    // The later frames free what only the rebuilds needed.
    for (int i = 0; i < 3; i++) {
        done = done && muster_finish_outfits(world) && muster_update(world, 0);
    }
    if (done) {
        muster_outfit_stats stats;
        muster_get_outfit_stats(world, &stats, sizeof stats);
        printf("%s: %u looks in %.1f MB, the whole world in %.1f MB, dressed in %.0f ms\n",
               mode == MUSTER_OUTFITS_MERGED ? "Merged" : "Instanced", stats.cached_looks,
               (double)stats.cached_bytes / 1e6, (double)bytes / 1e6, cpu_ms() - start);
    }
    done = done && measure_frames(world, crowd, count, 1) &&
           measure_frames(world, crowd, count, muster_asset_get_info(asset)->level_count);
    if (!done && kind.generation) {
        job->error = *muster_world_error(world);
    }
    muster_world_destroy(world);
    return done;
}

int main(int count, char **arguments) {
    uint32_t characters = count == 3 ? (uint32_t)strtoul(arguments[2], NULL, 10) : DEFAULT_CHARACTERS;
    muster_job *job = (count == 2 || count == 3) && characters > 0 ? muster_job_create(NULL, NULL) : NULL;
    if (!job) {
        fputs("Usage: outfit_variety WARDROBE.muster [CHARACTERS]\n", stderr);
        return 2;
    }
    mu_bytes bytes;
    muster_asset *asset = mu_file_read(job, &job->arena, arguments[1], &bytes)
                              ? muster_asset_load(bytes.data, bytes.size, NULL, &job->error)
                              : NULL;
    bool done = asset && measure_mode(job, asset, characters, MUSTER_OUTFITS_MERGED) &&
                measure_mode(job, asset, characters, MUSTER_OUTFITS_INSTANCED);
    if (!done) {
        fprintf(stderr, "error: %s\n", job->error.message);
    }
    muster_asset_destroy(asset);
    muster_job_destroy(job);
    return done ? 0 : 1;
}
