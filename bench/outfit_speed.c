// Times a baked wardrobe: one rebuild beside a memcpy of its output, and a crowd changing clothes.
//
//     outfit_speed WARDROBE.muster
#include "base/random.h"
#include "muster/muster.h"
#include "runtime/outfit/cache_sharing.h"
#include "tools/pipeline/timing.h"
#include "tools/support/file.h"
#include "tools/support/platform.h"

#include <stdlib.h>
#include <string.h>

#define REPEATS 101
#define CHARACTERS 1000
#define ROUNDS 9
#define IDLE_FRAMES 15
#define FRAME_SECONDS (1.0 / 60)

static double median_ms(double *seconds, size_t count) {
    return 1000 * mu_quantile(seconds, count, 0.5);
}

// Wears every bool and each option's first part, with every float at its highest. The shared vertices are
// made once, beforehand.
static bool time_rebuild(mu_look_sharing *sharing, const mu_wardrobe_instance *instance,
                         bool copies_vertices) {
    const mu_wardrobe_asset *wardrobe = &instance->tables;
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS] = {0};
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        values[i].numbers[0] = parameter->choices.count > 0 ? 1 : parameter->high;
    }
    uint32_t key[MU_MAX_KEY_WORDS];
    float tints[4 * MU_MAX_WARDROBE_COLOURS];
    mu_wardrobe_asset_describe_look(wardrobe, values, key, tints);
    muster_allocator allocator = {0};
    mu_shared_store *tucked = mu_look_sharing_acquire_store(sharing, instance, NULL);
    mu_shared_store *shaped = mu_look_sharing_acquire_store(sharing, instance, key);
    if (!tucked || !shaped) {
        return false;
    }
    mu_rebuild_order order = {wardrobe, key, &allocator, &tucked->store, &shaped->store, copies_vertices};
    mu_merged_meshes *first = mu_rebuild(&order);
    void *copy = first ? mu_allocate(&allocator, first->size, 1) : NULL;
    double rebuilds[REPEATS];
    double copies[REPEATS];
    for (int i = 0; copy && i < REPEATS; i++) {
        double start = mu_platform_seconds();
        mu_merged_meshes *rebuilt = mu_rebuild(&order);
        double middle = mu_platform_seconds();
        memcpy(copy, first, first->size);
        copies[i] = mu_platform_seconds() - middle;
        rebuilds[i] = middle - start;
        mu_release(&allocator, rebuilt);
    }
    if (copy) {
        uint32_t triangles = 0;
        for (uint32_t i = 0; i < first->mesh_counts[0]; i++) {
            triangles += first->meshes[i].index_count / 3;
        }
        double rebuild = median_ms(rebuilds, REPEATS);
        double plain = median_ms(copies, REPEATS);
        printf("Rebuild of %u levels with %s vertices, %u triangles at LOD0, %.2f MB: %.3f ms, %.1f times a "
               "memcpy (%.3f ms)\n",
               wardrobe->asset->info.level_count, copies_vertices ? "its own" : "shared", triangles,
               (double)first->size / 1e6, rebuild, rebuild / plain, plain);
    }
    mu_release(&allocator, first);
    mu_release(&allocator, copy);
    mu_look_sharing_release_store(sharing, tucked);
    mu_look_sharing_release_store(sharing, shaped);
    mu_shared_stores_free(sharing->unused);
    sharing->unused = NULL;
    return copy != NULL;
}

static bool run_rebuild(const muster_asset *asset, muster_error *error) {
    muster_world *world = muster_world_create(NULL, error);
    mu_look_sharing sharing = {.outfits = world ? mu_outfits_of(world) : NULL};
    const mu_wardrobe_instance *instance =
        sharing.outfits ? mu_wardrobe_instance_of(sharing.outfits, muster_prepare(world, asset, NULL, error))
                        : NULL;
    bool done = instance && time_rebuild(&sharing, instance, true) && time_rebuild(&sharing, instance, false);
    muster_world_destroy(world);
    return done || mu_fail_memory(error);
}

typedef struct crowd {
    const mu_wardrobe_asset *wardrobe;
    muster_world *world;
    muster_character characters[CHARACTERS];
    mu_random random;
    bool own_shapes; // every character gets a float of its own, and so a mesh of its own
} crowd;

// Puts each item that writes parameters in the first slot where it does, or takes it out.
static void change_clothes(crowd *people, muster_character character) {
    const mu_wardrobe_asset *wardrobe = people->wardrobe;
    for (uint32_t i = 0; i < wardrobe->item_names.count; i++) {
        const mu_stored_item *item = &wardrobe->items[i];
        if (item->writes.count == 0 || item->visuals.count > 0) {
            continue;
        }
        const uint8_t *filter = wardrobe->filters + wardrobe->writes[item->writes.first].filter;
        const uint8_t *passing = memchr(filter, 1, wardrobe->slot_names.count);
        const mu_stored_slot *slot = &wardrobe->slots[passing ? passing - filter : 0];
        (void)muster_place_item(people->world, character, wardrobe->text + slot->container,
                                wardrobe->text + slot->slot,
                                mu_random_below(&people->random, 2) ? wardrobe->text + item->name : NULL);
    }
    for (uint32_t i = 0; people->own_shapes && i < wardrobe->parameter_count; i++) {
        if (wardrobe->parameters[i].type == MU_LOOK_FLOAT) {
            (void)muster_set_look_float(people->world, character,
                                        wardrobe->text + wardrobe->parameters[i].name,
                                        mu_random_unit(&people->random));
        }
    }
}

static bool is_anyone_pending(const crowd *people) {
    muster_outfit_state state = {0};
    for (size_t i = 0; !state.pending && i < CHARACTERS; i++) {
        (void)muster_get_outfit_state(people->world, people->characters[i], &state, sizeof state);
    }
    return state.pending;
}

// Times one update, and then waits out the frame, as a game would.
static double run_frame(const crowd *people) {
    double start = mu_platform_seconds();
    (void)muster_update(people->world, (float)FRAME_SECONDS);
    double seconds = mu_platform_seconds() - start;
    while (mu_platform_seconds() < start + FRAME_SECONDS) {
    }
    return seconds;
}

static void time_crowd(crowd *people) {
    double idle[IDLE_FRAMES];
    double calls[ROUNDS];
    double worst[ROUNDS];
    for (int i = 0; i < IDLE_FRAMES; i++) {
        idle[i] = run_frame(people);
    }
    for (int round = 0; round < ROUNDS; round++) {
        double start = mu_platform_seconds();
        for (size_t i = 0; i < CHARACTERS; i++) {
            change_clothes(people, people->characters[i]);
        }
        calls[round] = mu_platform_seconds() - start;
        worst[round] = calls[round] + run_frame(people);
        while (is_anyone_pending(people)) {
            double seconds = run_frame(people);
            worst[round] = MU_MAX(worst[round], seconds);
        }
    }
    muster_outfit_stats stats;
    muster_get_outfit_stats(people->world, &stats, sizeof stats);
    double usual = median_ms(idle, IDLE_FRAMES);
    double typical = median_ms(worst, ROUNDS);
    printf("%d characters change at once, %s: the worst frame is %.2f ms over the usual %.2f ms\n"
           "    (median of %d changes, at most %.2f ms; %.2f ms of it is the host's calls; %u rebuilds in "
           "all)\n",
           CHARACTERS, people->own_shapes ? "each with a shape of its own" : "sharing looks", typical - usual,
           usual, ROUNDS, 1000 * worst[ROUNDS - 1] - usual, median_ms(calls, ROUNDS),
           (unsigned)stats.rebuilds);
}

static bool run_crowd(const mu_wardrobe_asset *wardrobe, bool own_shapes, muster_error *error) {
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.thread_count = 1;
    crowd people = {
        .wardrobe = wardrobe, .world = muster_world_create(&options, error), .own_shapes = own_shapes};
    muster_kind kind =
        people.world ? muster_prepare(people.world, wardrobe->asset, NULL, error) : (muster_kind){0};
    for (size_t i = 0; kind.generation && i < CHARACTERS; i++) {
        people.characters[i] = muster_spawn(people.world, kind, NULL);
    }
    if (kind.generation) {
        time_crowd(&people);
    }
    muster_world_destroy(people.world);
    return kind.generation != 0;
}

int main(int count, char **arguments) {
    muster_job *job = count == 2 ? muster_job_create(NULL, NULL) : NULL;
    if (!job) {
        fputs("Usage: outfit_speed WARDROBE.muster\n", stderr);
        return 2;
    }
    mu_bytes bytes;
    mu_wardrobe_asset wardrobe;
    muster_asset *asset = mu_file_read(job, &job->arena, arguments[1], &bytes)
                              ? muster_asset_load(bytes.data, bytes.size, NULL, &job->error)
                              : NULL;
    bool done = asset && mu_wardrobe_asset_load(&wardrobe, &job->arena, asset, &job->error) &&
                run_rebuild(asset, &job->error) && run_crowd(&wardrobe, false, &job->error) &&
                (wardrobe.key_words == wardrobe.part_words || run_crowd(&wardrobe, true, &job->error));
    if (!done) {
        fprintf(stderr, "error: %s\n", job->error.message);
    }
    muster_asset_destroy(asset);
    muster_job_destroy(job);
    return done ? 0 : 1;
}
