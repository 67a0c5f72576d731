// Following a body against skinning the same garment: the times and bytes of docs/figures.md.
//
//     wrap_speed BODY GARMENT...
//
// Every method writes positions, unit normals and tangents, on one thread, with warm caches.
#include "muster/bind.h"
#include "muster/muster.h"
#include "runtime/garment/driver_mesh.h"
#include "runtime/garment/section.h"
#include "runtime/skin/skinner.h"
#include "tools/model/model.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"

#include <stdlib.h>

enum {
    ROUNDS = 200,
    CALLS = 10
};

typedef enum method {
    FOLLOW,
    DRIVER,
    SKIN,
    SKIN_MORPHS,
    METHOD_COUNT
} method;

typedef struct benchmark {
    mu_arena arena;
    mu_driver_pose pose;
    muster_body_vertices body;
    mu_garment_asset garment;
    muster_follower *follower;
    mu_driver_mesh driver;
    muster_skinner *skinner;
    mu_matrix *palette;
    float *morph_weights;
    mu_vec3 *positions;
    mu_vec3 *normals;
    float *tangents;
} benchmark;

static void require(bool ok, const muster_error *error) {
    if (!ok) {
        fprintf(stderr, "error: %s\n", error->message);
        exit(1);
    }
}

static muster_asset *open_baked(muster_job *job, const muster_baked *baked) {
    require(baked != NULL, &job->error);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    muster_asset *asset = muster_asset_load(data, size, NULL, &job->error);
    require(asset != NULL, &job->error);
    return asset;
}

// The sample files have none, and a game's garments do.
static void add_tangents(mu_model *garment) {
    for (size_t i = 0; i < garment->meshes.count; i++) {
        for (uint32_t j = 0; j < garment->meshes.items[i].primitive_count; j++) {
            mu_primitive *primitive = &garment->meshes.items[i].primitives[j];
            float *tangents = MU_NEW(&garment->arena, float, 4 * (size_t)primitive->vertex_count);
            for (size_t vertex = 0; tangents && vertex < primitive->vertex_count; vertex++) {
                tangents[4 * vertex] = tangents[4 * vertex + 3] = 1;
            }
            primitive->tangents = primitive->tangents ? primitive->tangents : tangents;
        }
    }
}

static void pose_body(benchmark *run, const muster_asset *body, muster_error *error) {
    const mu_asset_level *level = &body->levels[0];
    mu_transform *locals = MU_NEW(&run->arena, mu_transform, body->info.joint_count);
    mu_vec3 *positions = MU_NEW(&run->arena, mu_vec3, level->info.vertex_count);
    mu_vec3 *normals = MU_NEW(&run->arena, mu_vec3, level->info.vertex_count);
    mu_driver_pose_init(&run->pose, &run->arena, body);
    require(mu_arena_ok(&run->arena, error), error);
    (void)muster_sample(body, body->info.clip_count ? 0 : MUSTER_REST_POSE, 0.3F, locals, NULL);
    muster_locals_to_model(body, locals, run->pose.models);
    (void)muster_model_to_palette(body, 0, run->pose.models, run->pose.palette);
    for (uint32_t i = 0; i < body->info.morph_count; i++) {
        run->pose.morph_weights[i] = 0.2F;
    }
    run->body = (muster_body_vertices){.positions = positions, .normals = normals};
    for (uint32_t i = 0; i < level->info.mesh_count; i++) {
        muster_skinner *skinner = muster_skinner_create(&level->meshes[i], NULL, error);
        require(skinner != NULL, error);
        muster_skin(skinner, run->pose.palette, run->pose.morph_weights, positions + run->body.count,
                    normals + run->body.count, NULL);
        muster_skinner_destroy(skinner);
        run->body.count += level->meshes[i].vertex_count;
    }
}

static void prepare(benchmark *run, const muster_asset *body, const muster_asset *garment,
                    muster_error *error) {
    const mu_asset_level *level = &garment->levels[0];
    size_t capacity = MU_MAX(level->info.vertex_count, run->body.count + 1);
    run->follower = muster_follower_create(garment, body, NULL, error);
    require(run->follower && mu_garment_open(garment, &run->garment, error), error);
    mu_driver_mesh_init(&run->driver, &run->arena, body, &run->garment.levels[0], mu_cpu_has_avx2());
    run->palette = MU_NEW(&run->arena, mu_matrix, level->info.entry_count);
    run->morph_weights = MU_NEW(&run->arena, float, garment->info.morph_count);
    run->positions = MU_NEW(&run->arena, mu_vec3, capacity);
    run->normals = MU_NEW(&run->arena, mu_vec3, capacity);
    run->tangents = MU_NEW(&run->arena, float, 4 * capacity);
    require(mu_arena_ok(&run->arena, error), error);
    for (uint32_t i = 0; i < level->info.entry_count; i++) {
        run->palette[i] = run->pose.palette[i % body->levels[0].info.entry_count];
    }
    for (uint32_t i = 0; i < garment->info.morph_count; i++) {
        run->morph_weights[i] = 0.2F;
    }
    run->skinner = muster_skinner_create(&level->meshes[0], NULL, error);
    require(run->skinner != NULL, error);
}

static void call(const benchmark *run, method which) {
    if (which == FOLLOW) {
        (void)muster_follow(run->follower, 0, &run->body, NULL);
    } else if (which == DRIVER) {
        mu_driver_mesh_skin(&run->driver, &run->pose, run->positions, run->normals);
    } else {
        muster_skin(run->skinner, run->palette, which == SKIN_MORPHS ? run->morph_weights : NULL,
                    run->positions, run->normals, run->tangents);
    }
}

// The methods take turns, so that a busy machine slows them alike. Each keeps its best round.
static void time_all(const benchmark *run, double *seconds) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int which = 0; which < METHOD_COUNT; which++) {
            double start = mu_platform_seconds();
            for (int i = 0; i < CALLS; i++) {
                call(run, (method)which);
            }
            double taken = (mu_platform_seconds() - start) / CALLS;
            seconds[which] = round == 0 ? taken : MU_MIN(seconds[which], taken);
        }
    }
}

// Position, normal, tangent, and joints and weights, as the asset stores them.
static double skinned_bytes(const muster_mesh *mesh, bool with_morphs) {
    double bytes = (double)mesh->vertex_count * (40 + 6 * mesh->influence_count);
    for (uint32_t i = 0; with_morphs && i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        bytes += (double)target->count * (16 + (target->normals ? 12 : 0) + (target->tangents ? 12 : 0));
    }
    return bytes / mesh->vertex_count;
}

static void report(const benchmark *run, const char *path) {
    const muster_mesh *mesh = run->garment.asset->levels[0].meshes;
    const mu_binding *binding = &run->garment.levels[0];
    double seconds[METHOD_COUNT];
    time_all(run, seconds);
    printf("%-26s", mu_path_name(path));
    for (int which = 0; which < METHOD_COUNT; which++) {
        printf(" %9.2f", 1e9 * seconds[which] / (which < SKIN ? binding->vertex_count : mesh->vertex_count));
    }
    printf(" | %7.1f %7.1f %7.1f\n", (double)mu_binding_bytes(binding) / binding->vertex_count,
           skinned_bytes(mesh, false), skinned_bytes(mesh, true));
}

static void run_benchmark(muster_job *job, const mu_model *body, const muster_asset *body_asset,
                          const char *path) {
    mu_model *garment = muster_model_load(job, path, NULL);
    require(garment != NULL, &job->error);
    add_tangents(garment);
    muster_baked *baked = muster_bake_garment(job, body, garment, NULL);
    muster_asset *asset = open_baked(job, baked);
    benchmark run = {.arena = mu_job_arena(job)};
    pose_body(&run, body_asset, &job->error);
    prepare(&run, body_asset, asset, &job->error);
    report(&run, path);
    muster_skinner_destroy(run.skinner);
    mu_driver_mesh_release(&run.driver);
    muster_follower_destroy(run.follower);
    mu_arena_clear(&run.arena);
    muster_asset_destroy(asset);
    muster_baked_destroy(baked);
    muster_model_destroy(garment);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("Usage: wrap_speed BODY GARMENT...\n", stderr);
        return 2;
    }
    muster_error error;
    muster_job *job = muster_job_create(NULL, &error);
    require(job != NULL, &error);
    mu_model *body = muster_model_load(job, argv[1], NULL);
    require(body != NULL, &job->error);
    muster_baked *baked = muster_bake(job, body, NULL);
    muster_asset *asset = open_baked(job, baked);
    printf("%-26s %-39s | bytes per vertex\n", mu_cpu_kernel_name(mu_cpu_has_avx2()),
           "   ns per garment vertex");
    printf("%-26s    follow    driver      skin   +morphs | binding    skin +morphs\n", "");
    for (int i = 2; i < argc; i++) {
        run_benchmark(job, body, asset, argv[i]);
    }
    muster_asset_destroy(asset);
    muster_baked_destroy(baked);
    muster_model_destroy(body);
    muster_job_destroy(job);
    return 0;
}
