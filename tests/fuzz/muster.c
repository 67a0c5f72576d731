// A .muster file that loads must be safe to read, to play and to draw.
#include "muster/muster.h"
#include "fuzz/support/fuzz.h"
#include "muster/skinning.h"

#include <stdlib.h>

#define CROWD 9 // one more than a vector holds

static void skin_batch(mu_arena *arena, const muster_frame *frame, const muster_batch *batch) {
    const muster_instance *instance = muster_frame_instance(frame, batch->first_instance);
    muster_skinner *skinner = muster_skinner_create(batch->mesh, NULL, NULL);
    muster_vec3 *positions = MU_NEW(arena, muster_vec3, batch->mesh->vertex_count);
    if (skinner && positions) {
        muster_skin(skinner, frame->palettes + instance->palette + batch->first_entry,
                    (const float *)frame->palettes + instance->morph_weights, positions, NULL, NULL);
    }
    muster_skinner_destroy(skinner);
    mu_arena_release(arena, positions);
}

// Calls that the file gives no meaning to are refused, which is part of what is tried.
static void direct(muster_world *world, muster_kind kind, muster_character character, uint32_t number) {
    const muster_asset_info *info = muster_asset_get_info(muster_get_asset(world, kind));
    muster_set_level(world, character, (int32_t)(number % info->level_count));
    muster_set_root_motion(world, character, MUSTER_ROOT_MOTION_APPLY);
    muster_set_float(world, character, number % 3, (float)number / 4);
    muster_trigger(world, character, number % 3);
    muster_set_bool(world, character, number % 3, true);
    if (number % 2 && info->clip_count > 0) {
        muster_play_options options;
        muster_play_options_init(&options, sizeof options);
        options.fade = options.blend = 0.5F;
        options.second_clip = (number / 2) % info->clip_count;
        muster_play(world, character, number % info->clip_count, &options);
    }
    muster_ik_target target;
    muster_ik_target_init(&target, sizeof target);
    muster_set_ik(world, character, number % 2, &target);
    muster_enter_state(world, character, number % 5, 0.5F, MUSTER_KEEP_PHASE);
    muster_hit hit;
    muster_pick(world, &(muster_ray){.direction.z = 1, .max_distance = 9}, &hit, sizeof hit);
    muster_matrix socket;
    muster_get_socket(world, character, number % 2, &socket);
    muster_attach(world, muster_spawn_item(world, kind), character, 0, NULL);
}

static void play(muster_job *job, muster_world *world, const muster_asset *asset) {
    muster_kind kind = muster_prepare(world, asset, NULL, NULL);
    muster_character crowd[CROWD];
    for (uint32_t i = 0; i < CROWD; i++) {
        crowd[i] = muster_spawn(world, kind, NULL);
    }
    for (uint32_t step = 0; kind.generation && step < 3; step++) {
        for (uint32_t i = 0; i < CROWD; i++) {
            direct(world, kind, crowd[i], i + step * CROWD);
        }
        muster_evaluate(world, 0.4F * (float)step);
        muster_set_joint(world, crowd[0], step, MUSTER_SPACE_MODEL, NULL);
        muster_commit(world);
    }
    const muster_frame *frame = muster_get_frame(world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        skin_batch(&job->arena, frame, muster_frame_batch(frame, i));
    }
}

// The garment among the seeds was wrapped on itself, so one file is both the garment and its body.
static void wear(muster_world *world, const muster_asset *asset) {
    muster_kind kind = muster_prepare(world, asset, NULL, NULL);
    muster_character character = muster_spawn(world, kind, NULL);
    muster_garment under = muster_wear(world, character, kind, MUSTER_GARMENT_LIVE);
    muster_wear_over(world, under, kind, MUSTER_GARMENT_LIVE);
    muster_wear_over(world, under, kind, MUSTER_GARMENT_FITTED);
    for (uint32_t level = 0; level < muster_asset_get_info(asset)->level_count; level++) {
        muster_set_garment_morph(world, under, level + 1, 0.5F);
        muster_set_level(world, character, (int32_t)level);
        muster_update(world, 0.1F);
    }
}

// The names are those of the wardrobe among the seeds.
static void dress(muster_world *world, const muster_asset *asset) {
    muster_character character = muster_spawn(world, muster_prepare(world, asset, NULL, NULL), NULL);
    muster_place_item(world, character, "held", "hand", "sword");
    muster_place_item(world, character, "worn", "over", "red_boots");
    muster_set_look_float(world, character, "girth", 0.5F);
    for (int mode = MUSTER_OUTFITS_MERGED; mode <= MUSTER_OUTFITS_INSTANCED; mode++) {
        muster_set_outfit_mode(world, (muster_outfit_mode)mode);
        muster_finish_outfits(world);
        muster_update(world, 0.1F);
    }
}

// As a host would upload them, so that the sanitizer sees any that ends outside the file.
static void read_images(muster_job *job, const muster_asset *asset) {
    const muster_image *image;
    for (uint32_t i = 0; (image = muster_asset_image(asset, i)); i++) {
        mu_arena_release(&job->arena, MU_COPY(&job->arena, uint8_t, image->data, image->size));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_bytes file = fuzz_file(job, data, size);
    muster_asset *asset = muster_asset_load(file.data, size, &job->options.allocator, NULL);
    if (asset) {
        muster_world_options options;
        muster_world_options_init(&options, sizeof options);
        options.thread_count = 1;
        options.allocator = job->options.allocator;
        muster_world *world = muster_world_create(&options, NULL);
        if (!world) {
            abort();
        }
        read_images(job, asset);
        play(job, world, asset);
        wear(world, asset);
        dress(world, asset);
        muster_world_destroy(world);
    }
    muster_asset_destroy(asset);
    muster_job_destroy(job);
    return 0;
}
