// An untidy crowd of one wardrobe, with all that is there for large crowds turned on: random places, looks,
// speeds and attacks, under a camera that flies across it.
#include "inputs.h"

#include "base/math.h"
#include "base/random.h"
#include "tools/pipeline/timing.h"
#include "tools/support/file.h"
#include "tools/support/platform.h"

#include <stdio.h>
#include <stdlib.h>

#define SQUARE_METRES_EACH 3.5F
#define LOOK_COUNT 12
#define WARM_UP_FRAMES 64
#define FRAME_COUNT 300
#define CAMERA_SPEED 10    // metres a second
#define ATTACK_FRAMES 1200 // between one character's attacks, on average
#define FASTEST 3.5F       // of the `speed` parameter

typedef struct field {
    muster_world *world;
    muster_character *characters;
    uint32_t count;
    uint32_t speed, attack; // parameters
    mu_random random;
} field;

static muster_kind prepare(muster_job *job, muster_world *world, const char *path) {
    mu_bytes file;
    bench_require(mu_file_read(job, &job->arena, path, &file), &job->error);
    const muster_asset *asset = muster_asset_load(file.data, file.size, NULL, &job->error);
    bench_require(asset != NULL, &job->error);
    const muster_animation_lod lod = {
        .size = sizeof lod, .band_count = 4, .distances = {16, 32, 64}, .intervals = {1, 2, 4, 32}};
    muster_kind kind = muster_prepare(world, asset, &lod, &job->error);
    bench_require(kind.generation != 0, &job->error);
    return kind;
}

static void populate(field *crowd, muster_kind kind) {
    muster_world *world = crowd->world;
    float side = sqrtf(SQUARE_METRES_EACH * (float)crowd->count);
    muster_spawn_options spawn;
    muster_spawn_options_init(&spawn, sizeof spawn);
    for (uint32_t i = 0; i < crowd->count; i++) {
        mu_transform at = mu_transform_identity();
        at.translation.x = side * (mu_random_unit(&crowd->random) - 0.5F);
        at.translation.z = -side * mu_random_unit(&crowd->random);
        at.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), 2 * MU_PI * mu_random_unit(&crowd->random));
        spawn.phase = mu_random_unit(&crowd->random);
        muster_character character = crowd->characters[i] = muster_spawn_with(world, kind, &at, &spawn);
        bench_require(
            muster_set_float(world, character, crowd->speed, FASTEST * mu_random_unit(&crowd->random)) &&
                muster_set_root_motion(world, character, MUSTER_ROOT_MOTION_APPLY) &&
                muster_set_random_look(world, character, mu_random_below(&crowd->random, LOOK_COUNT)),
            muster_world_error(world));
    }
    bench_require(muster_finish_outfits(world), muster_world_error(world));
}

static void prepare_frame(field *crowd, int frame) {
    for (uint32_t i = 0; i < crowd->count / ATTACK_FRAMES; i++) {
        muster_trigger(crowd->world, crowd->characters[mu_random_below(&crowd->random, crowd->count)],
                       crowd->attack);
    }
    mu_vec3 target = mu_v3(CAMERA_SPEED * MU_TIMED_STEP * (float)frame, 1, -6);
    muster_view views[2];
    muster_view_init(&views[0], sizeof *views);
    muster_view_look_at(&views[0], mu_add(target, mu_v3(0, 4, 13)), target);
    views[1] = views[0];
    muster_view_look_at(&views[1], mu_add(target, mu_v3(-29, 45, 36)), target);
    views[1].vertical_fov = 0;
    views[1].half_height = 32;
    views[1].aspect = 1;
    views[1].shadow_resolution = 2048;
    bench_require(muster_set_views(crowd->world, views, 2), muster_world_error(crowd->world));
}

static void measure(field *crowd) {
    double ms[FRAME_COUNT], uploads[FRAME_COUNT];
    const muster_frame *frame = muster_get_frame(crowd->world);
    for (int i = -WARM_UP_FRAMES; i < FRAME_COUNT; i++) {
        prepare_frame(crowd, i);
        double start = mu_platform_seconds();
        bench_require(muster_update(crowd->world, MU_TIMED_STEP), muster_world_error(crowd->world));
        ms[MU_MAX(i, 0)] = (mu_platform_seconds() - start) * 1e3;
        double *upload = &uploads[MU_MAX(i, 0)];
        *upload = 0;
        for (uint32_t range = 0; range < frame->changed_count; range++) {
            *upload += frame->changed[range].count * sizeof(muster_matrix) / 1e6;
        }
    }
    double median = mu_quantile(ms, FRAME_COUNT, 0.5);
    printf(
        "%u characters: %u in shared poses, %u posed; %u instances in %u batches, %.2f million triangles\n",
        crowd->count, frame->shared_count, frame->posed_count, frame->instance_count, frame->batch_count,
        (double)frame->triangle_count / 1e6);
    printf("Median frame %.2f ms, 99th percentile %.2f ms; %.2f MB uploaded, of %.0f MB of palettes\n",
           median, mu_quantile(ms, FRAME_COUNT, 0.99), mu_quantile(uploads, FRAME_COUNT, 0.5),
           frame->palette_count * sizeof(muster_matrix) / 1e6);
}

int main(int count, char **arguments) {
    if (count < 4 || count > 5) {
        fprintf(stderr, "usage: bench_field COUNT THREADS WARDROBE.muster [TRIANGLE_BUDGET]\n");
        return 2;
    }
    muster_job *job = bench_job();
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = (uint32_t)strtoul(arguments[2], NULL, 10);
    field crowd = {.world = muster_world_create(&options, &job->error),
                   .count = (uint32_t)strtoul(arguments[1], NULL, 10),
                   .random = {1}};
    bench_require(crowd.world != NULL, &job->error);
    muster_kind kind = prepare(job, crowd.world, arguments[3]);
    crowd.characters = bench_allocate(job, crowd.count, sizeof *crowd.characters);
    crowd.speed = muster_find(crowd.world, kind, MUSTER_NAME_PARAMETER, "speed");
    crowd.attack = muster_find(crowd.world, kind, MUSTER_NAME_PARAMETER, "attack");
    muster_set_level_hysteresis(crowd.world, 0.05F);
    muster_share_poses(crowd.world, 1.0F / 1080, 64 << 20);
    muster_set_budget(crowd.world, count == 5 ? strtoull(arguments[4], NULL, 10) : 0, 0);
    populate(&crowd, kind);
    measure(&crowd);
    muster_world_destroy(crowd.world);
    return 0;
}
