// A large, equipped crowd on a square, seen from the middle of one side, with both kinds of LOD on.
#include "inputs.h"

#include "base/random.h"
#include "runtime/world/world.h"
#include "tools/pipeline/timing.h"
#include "tools/rig/find_bone.h"
#include "tools/support/platform.h"

#include <stdio.h>
#include <stdlib.h>

#define SIDE 200.0F
#define ITEM_COUNT 2
#define WARM_UP_FRAMES 16
#define FRAME_COUNT 240

typedef struct town {
    muster_world *world;
    muster_kind body;
    muster_kind items[ITEM_COUNT];
    uint32_t sockets[ITEM_COUNT];
} town;

// A marker node under the bone, as an artist would add.
static void add_socket(muster_job *job, mu_model *body, const char *bone, const char *key) {
    mu_node marker = {.name = key, .parent = mu_match_node(body, bone), .rest = mu_transform_identity()};
    mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT, "%s has no bone '%s'", body->path, bone);
    bench_require(marker.parent != MU_NONE && MU_LIST_PUSH(&body->arena, &body->nodes, marker), &job->error);
}

static muster_kind prepare(muster_job *job, muster_world *world, const mu_model *model) {
    muster_animation_lod lod;
    muster_animation_lod_init(&lod, sizeof lod);
    lod.band_count = 4;
    lod.hysteresis = 0.5F;
    lod.unseen_interval = 16;
    const float distances[] = {8, 16, 30};
    for (uint32_t i = 0; i < lod.band_count; i++) {
        lod.intervals[i] = 1U << i;
        lod.distances[i] = i < MU_COUNT(distances) ? distances[i] : 0;
    }
    muster_kind kind = muster_prepare(world, bench_bake(job, model), &lod, &job->error);
    bench_require(kind.generation != 0, &job->error);
    return kind;
}

static void populate(const town *place, uint32_t count) {
    muster_world *world = place->world;
    uint32_t clip_count = muster_asset_get_info(muster_get_asset(world, place->body))->clip_count;
    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    mu_random random = {1};
    uint32_t across = (uint32_t)ceil(sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / across;
        mu_transform at = mu_transform_identity();
        at.translation =
            mu_v3(((float)(i % across) / (float)across - 0.5F) * SIDE, 0, -(float)row / (float)across * SIDE);
        at.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), 2 * MU_PI * mu_random_unit(&random));
        muster_character character = muster_spawn(world, place->body, &at);
        play.phase = mu_random_unit(&random);
        bool done = muster_play(world, character, mu_random_below(&random, clip_count), &play);
        for (int j = 0; done && j < ITEM_COUNT; j++) {
            done = muster_attach(world, muster_spawn_item(world, place->items[j]), character,
                                 place->sockets[j], NULL);
        }
        bench_require(done, muster_world_error(world));
    }
    muster_view view;
    muster_view_init(&view, sizeof view);
    muster_view_look_at(&view, mu_v3(0, 2, 0), mu_v3(0, 1, -SIDE / 2));
    bench_require(muster_set_views(world, &view, 1), muster_world_error(world));
}

static void measure(muster_world *world, uint32_t count) {
    double ms[FRAME_COUNT];
    for (int i = -WARM_UP_FRAMES; i < FRAME_COUNT; i++) {
        double start = mu_platform_seconds();
        bench_require(muster_update(world, MU_TIMED_STEP), muster_world_error(world));
        ms[MU_MAX(i, 0)] = (mu_platform_seconds() - start) * 1e3;
    }
    const muster_frame *frame = muster_get_frame(world);
    double median = mu_quantile(ms, FRAME_COUNT, 0.5);
    double slow = mu_quantile(ms, FRAME_COUNT, 0.99);
    printf("%u characters with %d items each: %u evaluated, %u posed, %u instances in %u batches\n", count,
           ITEM_COUNT, frame->evaluated_count, frame->posed_count, frame->instance_count, frame->batch_count);
    printf("Median frame %.2f ms, %.1f ns a character; 99th percentile %.2f ms, %.2fx the median\n", median,
           median * 1e6 / count, slow, slow / median);
    printf("Bytes: %zu a character, %zu an item, %zu an instance; palettes %.0f MB\n",
           sizeof(mu_character_block) / MU_BLOCK + sizeof(mu_pool_slot),
           sizeof(mu_item_block) / MU_BLOCK + sizeof(mu_pool_slot), sizeof(muster_instance),
           frame->palette_count * sizeof(muster_matrix) / 1e6);
}

int main(int count, char **arguments) {
    if (count != 4 + 2 * ITEM_COUNT) {
        fprintf(stderr, "usage: bench_town COUNT THREADS BODY_WITH_LEVELS ITEM BONE ITEM BONE\n");
        return 2;
    }
    static const char *const keys[ITEM_COUNT] = {"attachment.bench.first", "attachment.bench.second"};
    uint32_t character_count = (uint32_t)strtoul(arguments[1], NULL, 10);
    muster_job *job = bench_job();
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = (uint32_t)strtoul(arguments[2], NULL, 10);
    town place = {.world = muster_world_create(&options, &job->error)};
    bench_require(place.world != NULL, &job->error);
    mu_model *body = bench_load(job, arguments[3]);
    for (int i = 0; i < ITEM_COUNT; i++) {
        add_socket(job, body, arguments[5 + 2 * i], keys[i]);
    }
    place.body = prepare(job, place.world, body);
    for (int i = 0; i < ITEM_COUNT; i++) {
        place.items[i] = prepare(job, place.world, bench_load(job, arguments[4 + 2 * i]));
        place.sockets[i] = muster_find_socket(place.world, place.body, keys[i]);
    }
    populate(&place, character_count);
    measure(place.world, character_count);
    muster_world_destroy(place.world);
    return 0;
}
