// Skinning positions and normals of the largest mesh, at its own influences and baked again with fewer.
// Each side has the vertices in the order that its tools give them, and neither normalises, since ozz does
// not.
#include "comparisons.h"

#include "muster/skinning.h"
#include "tools/model/weights.h"
#include "tools/pipeline/timing.h"
#include "tools/support/platform.h"

#include <stdio.h>

enum {
    OURS,
    THEIRS,
    CONTENDER_COUNT
};

#define SAMPLE_COUNT (BENCH_ROUNDS * BENCH_BURST)

static void cut_influences(mu_model *character, uint32_t limit) {
    for (size_t i = 0; i < character->meshes.count; i++) {
        for (uint32_t j = 0; j < character->meshes.items[i].primitive_count; j++) {
            const mu_primitive *primitive = &character->meshes.items[i].primitives[j];
            uint32_t slots = primitive->influence_count;
            for (size_t first = 0; first < (size_t)primitive->vertex_count * slots; first += slots) {
                mu_weights_tidy(primitive->joints + first, primitive->weights + first, slots, limit, 0);
            }
        }
    }
}

static const muster_mesh *largest_mesh(const muster_asset *asset) {
    const muster_mesh *largest = muster_asset_mesh(asset, 0, 0);
    for (uint32_t i = 1; i < muster_asset_level(asset, 0)->mesh_count; i++) {
        const muster_mesh *mesh = muster_asset_mesh(asset, 0, i);
        largest = mesh->vertex_count > largest->vertex_count ? mesh : largest;
    }
    return largest;
}

static const muster_matrix *first_palette(muster_job *job, const muster_asset *asset) {
    uint32_t joint_count = muster_asset_get_info(asset)->joint_count;
    muster_transform *locals = bench_allocate(job, joint_count, sizeof *locals);
    muster_matrix *models = bench_allocate(job, joint_count, sizeof *models);
    muster_matrix *palette = bench_allocate(job, muster_asset_level(asset, 0)->entry_count, sizeof *palette);
    muster_sample(asset, 0, 0, locals, NULL);
    muster_locals_to_model(asset, locals, models);
    muster_model_to_palette(asset, 0, models, palette);
    return palette;
}

static muster_skinner *make_skinner(muster_job *job, const muster_mesh *mesh) {
    muster_skinner_options options;
    muster_skinner_options_init(&options, sizeof options);
    options.normalize = false;
    muster_skinner *skinner = muster_skinner_create(mesh, &options, &job->error);
    bench_require(skinner != NULL, &job->error);
    return skinner;
}

static void run_race(muster_job *job, const muster_mesh *mesh, const muster_matrix *palette, peer *other) {
    muster_skinner *skinner = make_skinner(job, mesh);
    muster_vec3 *positions = bench_allocate(job, mesh->vertex_count, sizeof *positions);
    muster_vec3 *normals = bench_allocate(job, mesh->vertex_count, sizeof *normals);
    double ns[CONTENDER_COUNT][SAMPLE_COUNT];
    for (int i = 0; i < SAMPLE_COUNT * CONTENDER_COUNT; i++) {
        int contender = i / BENCH_BURST % CONTENDER_COUNT;
        int round = i / BENCH_BURST / CONTENDER_COUNT;
        double start = mu_platform_seconds();
        if (contender == OURS) {
            muster_skin(skinner, palette, NULL, positions, normals, NULL);
        } else if (other) {
            peer_skin(other);
        }
        ns[contender][round * BENCH_BURST + i % BENCH_BURST] =
            (mu_platform_seconds() - start) * 1e9 / mesh->vertex_count;
    }
    double ours = mu_quantile(ns[OURS], SAMPLE_COUNT, 0.5);
    double theirs = mu_quantile(ns[THEIRS], SAMPLE_COUNT, 0.5);
    printf("%10u %9u %7.2f", mesh->influence_count, mesh->vertex_count, ours);
    if (other) {
        printf(" %7.2f %8.1fx", theirs, theirs / ours);
    }
    printf("\n");
    muster_skinner_destroy(skinner);
}

// Returns the influences that the mesh had.
static uint32_t bake_and_race(muster_job *job, const mu_model *source) {
    const muster_asset *asset = bench_bake(job, source);
    const muster_mesh *mesh = largest_mesh(asset);
    peer *other = bench_make_peer(job, source, asset);
    if (other) {
        peer_spawn(other, 0, MUSTER_NONE, 0, 0);
        peer_update(other, 0);
        peer_prepare_skinning(other, mesh);
    }
    run_race(job, mesh, first_palette(job, asset), other);
    return mesh->influence_count;
}

void bench_skinning(muster_job *job, mu_model *source, bool has_peer) {
    source->clips.count = 1;
    printf("\nSkinning positions and normals, median ns a vertex\n");
    printf("Influences  Vertices  Muster%s\n", has_peer ? "     ozz  Speed-up" : "");
    for (uint32_t fewer = bake_and_race(job, source) / 2; fewer > 0; fewer /= 2) {
        cut_influences(source, fewer);
        bake_and_race(job, source);
    }
}
