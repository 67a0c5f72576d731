// What the animation core's features cost, on one thread and in processor time: the sample guard as a player
// beside ozz-animation, and then overrides, mixed kinds and a turn of the camera beside a plain crowd.
#include "base/random.h"
#include "comparisons.h"
#include "muster/bind.h"
#include "tools/pipeline/timing.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

#define CROWD 10000
#define MOST_KINDS 100
#define SAMPLE_COUNT (BENCH_ROUNDS * BENCH_BURST)
#define STEP (1.0F / 60)

typedef struct contender {
    const char *label;
    void (*step)(struct contender *self);
    muster_world *world;
    muster_character characters[CROWD];
    mu_vec3 places[CROWD];
    peer *other;
    peer_player *players;
    double seconds[SAMPLE_COUNT];
    double ns; // the median, per character
} contender;

static double processor_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static void check(const contender *self, bool done) {
    bench_require(done, muster_world_error(self->world));
}

static void update(contender *self) {
    check(self, muster_update(self->world, STEP));
}

static void start(muster_job *job, contender *self, const char *label, void (*step)(contender *self)) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    self->label = label;
    self->step = step;
    self->world = muster_world_create(&options, &job->error);
    bench_require(self->world != NULL, &job->error);
}

static void race(contender *all, size_t count) {
    for (int round = -1; round < BENCH_ROUNDS; round++) { // the first warms up
        for (contender *self = all; self < all + count; self++) {
            for (int i = 0; i < BENCH_BURST; i++) {
                double before = processor_seconds();
                self->step(self);
                self->seconds[MU_MAX(round, 0) * BENCH_BURST + i] = processor_seconds() - before;
            }
        }
    }
    for (contender *self = all; self < all + count; self++) {
        self->ns = mu_quantile(self->seconds, SAMPLE_COUNT, 0.5) * 1e9 / CROWD;
        printf("%-44s %6.0f ns %6.2fx\n", self->label, self->ns, self->ns / all->ns);
    }
    printf("\n");
}

static void finish(contender *all, size_t count) {
    for (size_t i = 0; i < count; i++) {
        muster_world_destroy(all[i].world);
    }
}

// With bytes of its own, as a different file would have.
static muster_asset *open_copy(muster_job *job, const muster_baked *baked, const muster_asset *clip_set) {
    bench_require(baked != NULL, &job->error);
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    void *copy = memcpy(bench_allocate(job, size, 1), data, size);
    muster_asset *asset = clip_set ? muster_asset_load_body(copy, size, clip_set, NULL, &job->error)
                                   : muster_asset_load(copy, size, NULL, &job->error);
    bench_require(asset != NULL, &job->error);
    return asset;
}

// Each character takes one of the assets at random.
static void spawn_mixed(contender *self, muster_asset *const *assets, uint32_t count) {
    muster_kind kinds[MOST_KINDS];
    for (uint32_t i = 0; i < count; i++) {
        kinds[i] = muster_prepare(self->world, assets[i], NULL, NULL);
    }
    mu_random random = {1};
    muster_spawn_options options;
    muster_spawn_options_init(&options, sizeof options);
    for (uint32_t i = 0; i < CROWD; i++) {
        options.phase = mu_random_unit(&random);
        float angle = 2 * MU_PI * mu_random_unit(&random);
        mu_transform place = {{20 * sinf(angle), 0, 20 * cosf(angle)}, {0, 0, 0, 1}, {1, 1, 1}};
        self->characters[i] =
            muster_spawn_with(self->world, kinds[mu_random_below(&random, count)], &place, &options);
        self->places[i] = place.translation;
        check(self, self->characters[i].generation != 0);
    }
}

static void set_targets(contender *self) {
    muster_ik_target target;
    muster_ik_target_init(&target, sizeof target);
    for (uint32_t i = 0; i < CROWD; i++) {
        target.pole = mu_add(self->places[i], mu_v3(0, 0, 1000));
        for (uint32_t chain = 0; chain < 3; chain++) {
            target.position = mu_add(self->places[i], self->players[i].targets[chain]);
            target.pole_weight = chain > 0;
            muster_set_ik(self->world, self->characters[i], chain, &target);
        }
    }
}

static void set_targets_and_update(contender *self) {
    set_targets(self);
    update(self);
}

static void update_peer(contender *self) {
    peer_update(self->other, STEP);
}

static void spawn_players(contender *self, muster_asset *asset, peer_player *players) {
    static const struct {
        const char *name;
        float low, high;
    } ranges[] = {{"leftward", -0.8F, 0.8F}, {"forward", -1, 3.5F}, {"yaw", -30, 30}, {"pitch", -20, 20}};
    spawn_mixed(self, &asset, 1);
    self->players = players;
    mu_random random = {2};
    for (uint32_t i = 0; i < CROWD; i++) {
        for (size_t j = 0; j < MU_COUNT(ranges); j++) {
            check(self, muster_set_float(self->world, self->characters[i],
                                         muster_asset_find(asset, MUSTER_NAME_PARAMETER, ranges[j].name),
                                         ranges[j].low +
                                             (ranges[j].high - ranges[j].low) * mu_random_unit(&random)));
        }
        float unit = mu_random_unit(&random);
        muster_layer_state layer;
        muster_get_layer_state(self->world, self->characters[i], 0, &layer, sizeof layer);
        players[i] = (peer_player){
            .duration = layer.duration,
            .targets = {{2 * unit - 1, 1.5F, 3}, {0.1F, 0.3F, unit / 4}, {-0.1F, 0.3F, -unit / 4}}};
        players[i].clip_count =
            muster_get_playing_clips(self->world, self->characters[i], players[i].clips, PEER_CLIPS);
    }
    set_targets(self);
}

// Shows that both did the same work: the mean distance between their vertices, for the first characters.
static double disagreement(const contender *ours, peer *other, const muster_mesh *mesh) {
    const muster_frame *frame = muster_get_frame(ours->world);
    const uint32_t count = 64;
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            uint32_t entry = mesh->entries[vertex * mesh->influence_count];
            muster_matrix theirs = peer_palette_entry(other, i, entry);
            const muster_matrix *mine = frame->palettes + muster_frame_instance(frame, i)->palette + entry;
            sum += mu_distance(mu_matrix_point(mine, mesh->positions[vertex]),
                               mu_matrix_point(&theirs, mesh->positions[vertex]));
        }
    }
    return sum / count / mesh->vertex_count;
}

static void race_players(muster_job *job, const mu_model *guard) {
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.controller_path = BENCH_SOURCE "/bench/crowd/player.controller.json";
    muster_asset *asset = open_copy(job, muster_bake(job, guard, &options), NULL);
    contender *all = bench_allocate(job, 3, sizeof *all);
    peer_player *players = bench_allocate(job, CROWD, sizeof *players);
    start(job, &all[0], "2D blend, additive aim, look-at and two legs", update);
    start(job, &all[1], "  with three targets set each frame", set_targets_and_update);
    spawn_players(&all[0], asset, players);
    spawn_players(&all[1], asset, players);
    peer *other = all[2].other = bench_make_peer(job, guard, asset);
    all[2].label = "  by ozz";
    all[2].step = update_peer;
    if (other) {
        peer_prepare_players(other, muster_asset_find(asset, MUSTER_NAME_CLIP, "Aim"));
    }
    for (uint32_t i = 0; other && i < CROWD; i++) {
        peer_spawn_player(other, &players[i]);
    }
    race(all, other ? 3 : 2);
    if (other) {
        printf("Their vertices are %.1f mm apart\n\n",
               1e3 * disagreement(all, other, muster_asset_mesh(asset, 0, 0)));
    }
    finish(all, 2);
}

static void override_and_update(contender *self) {
    const mu_transform local = {{0, 0.1F, 0}, {0, 0.6F, 0, 0.8F}, {1, 1, 1}};
    check(self, muster_evaluate(self->world, STEP));
    for (uint32_t i = 0; i < CROWD; i++) {
        muster_set_joint(self->world, self->characters[i], 6, MUSTER_SPACE_LOCAL, &local);
    }
    check(self, muster_commit(self->world));
}

static void race_kinds(muster_job *job, const mu_model *model) {
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.clip_set_path = "bench_features.muster";
    muster_baked *whole = muster_bake(job, model, NULL);
    bench_require(whole && muster_baked_save(job, whole, options.clip_set_path), &job->error);
    muster_baked *body = muster_bake(job, model, &options);
    remove(options.clip_set_path);
    muster_asset *own[MOST_KINDS];
    muster_asset *bodies[MOST_KINDS];
    for (int i = 0; i < MOST_KINDS; i++) {
        own[i] = open_copy(job, whole, NULL);
        bodies[i] = open_copy(job, body, own[0]);
    }
    static const char *const labels[] = {"One clip, one kind", "One override each", "10 kinds", "100 kinds",
                                         "100 bodies on one clip set"};
    static const uint32_t counts[] = {1, 1, 10, MOST_KINDS, MOST_KINDS};
    contender *all = bench_allocate(job, MU_COUNT(labels), sizeof *all);
    for (size_t i = 0; i < MU_COUNT(labels); i++) {
        start(job, &all[i], labels[i], i == 1 ? override_and_update : update);
        spawn_mixed(&all[i], i == 4 ? bodies : own, counts[i]);
    }
    race(all, MU_COUNT(labels));
    finish(all, MU_COUNT(labels));
}

static void race_garments(muster_job *job, const mu_model *guard) {
    muster_asset *body = bench_bake(job, guard);
    muster_baked *shirt =
        muster_bake_garment(job, guard, bench_load(job, BENCH_SOURCE "/assets/garments/shirt.glb"), NULL);
    contender *all = bench_allocate(job, 2, sizeof *all);
    for (uint32_t i = 0; i < 2; i++) {
        start(job, &all[i], i ? "8 fitted garments, mixed" : "The guard in one fitted garment", update);
        spawn_mixed(&all[i], &body, 1);
        muster_kind garments[8];
        for (size_t j = 0; j < MU_COUNT(garments); j++) {
            garments[j] = muster_prepare(all[i].world, open_copy(job, shirt, NULL), NULL, NULL);
        }
        mu_random random = {3};
        for (uint32_t j = 0; j < CROWD; j++) {
            muster_kind garment = garments[i * mu_random_below(&random, MU_COUNT(garments))];
            check(&all[i],
                  muster_wear(all[i].world, all[i].characters[j], garment, MUSTER_GARMENT_FITTED).generation);
        }
    }
    race(all, 2);
    finish(all, 2);
}

// The crowd stands in a ring around the camera.
static void turn_the_camera(muster_job *job, const mu_model *model) {
    muster_asset *asset = bench_bake(job, model);
    contender *self = bench_allocate(job, 1, sizeof *self);
    start(job, self, "", update);
    spawn_mixed(self, &asset, 1);
    double turned = 0;
    for (int frame = 0; frame < SAMPLE_COUNT; frame++) {
        muster_view view;
        muster_view_init(&view, sizeof view);
        muster_view_look_at(&view, mu_v3(0, 1, 0), mu_v3(0, 1, frame < SAMPLE_COUNT / 2 ? 1 : -1));
        check(self, muster_set_views(self->world, &view, 1));
        double before = processor_seconds();
        update(self);
        self->seconds[frame] = processor_seconds() - before;
        turned = frame == SAMPLE_COUNT / 2 ? self->seconds[frame] : turned;
    }
    printf("The frame in which the camera turns round: %.1f medians\n",
           turned / mu_quantile(self->seconds, SAMPLE_COUNT, 0.5));
    finish(self, 1);
}

static void prepare_many_kinds(muster_job *job) {
    muster_baked *baked = muster_bake(job, bench_load(job, BENCH_SOURCE "/assets/ridge.obj"), NULL);
    contender *self = bench_allocate(job, 1, sizeof *self);
    start(job, self, "", update);
    double seconds = 0;
    for (uint32_t count = 1; count <= 65536; count++) {
        const muster_asset *asset = open_copy(job, baked, NULL);
        double before = processor_seconds();
        bench_require(muster_prepare(self->world, asset, NULL, &job->error).generation, &job->error);
        seconds += processor_seconds() - before;
        if (count == 16384 || count == 65536) {
            printf("Preparing %u kinds: %.2f s\n", count, seconds);
        }
    }
    finish(self, 1);
}

int main(int count, char **arguments) {
    if (count > 2) {
        fprintf(stderr, "usage: bench_features [MODEL]\n");
        return 2;
    }
    muster_job *job = bench_job();
    const char *moves = BENCH_SOURCE "/assets/moves.glb";
    muster_load_options load = {.size = sizeof load, .clip_files = &moves, .clip_file_count = 1};
    mu_model *guard = muster_model_load(job, BENCH_SOURCE "/assets/guard.glb", &load);
    bench_require(guard != NULL, &job->error);
    const mu_model *model = count == 2 ? bench_load(job, arguments[1]) : guard;
    printf("%d characters: the median time for each, and its ratio to the first of its group\n\n", CROWD);
    race_players(job, guard);
    race_kinds(job, model);
    race_garments(job, guard);
    turn_the_camera(job, model);
    prepare_many_kinds(job);
    return 0;
}
