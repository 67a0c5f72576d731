// Joining the baker's results into one file.
#include "base/assert.h"
#include "tools/bake/bake.h"

#include <string.h>

static mu_file_info make_info(const mu_baker *baker) {
    const muster_animation_lod *lod = &baker->animation_lod;
    mu_file_info info = {
        .reference_size = baker->levels.reference_size,
        .reference_point = baker->levels.reference_point,
        .bounds_centre = baker->bounds.centre,
        .bounds_radius = baker->bounds.radius,
        .track_count = (uint32_t)baker->clip_set.tracks.count,
        .band_count = lod->band_count,
        .band_hysteresis = lod->hysteresis,
        .band_point = lod->point,
        .unseen_interval = lod->unseen_interval,
        .prompt_events = lod->prompt_events,
    };
    memcpy(info.band_distances, lod->distances, (lod->band_count - 1) * sizeof *lod->distances);
    memcpy(info.band_intervals, lod->intervals, lod->band_count * sizeof *lod->intervals);
    return info;
}

// The file keeps the clip set's track numbers in the joints and the morphs.
static void number_tracks(const mu_baker *baker, mu_file_joint *joints, mu_file_morph *morphs) {
    for (size_t i = 0; i < baker->morphs.sources.count; i++) {
        const mu_morph_source *source = &baker->morphs.sources.items[i];
        morphs[i] = (mu_file_morph){source->stored_name, source->rest_weight, MUSTER_NONE};
    }
    for (uint32_t i = 0; i < baker->clip_set.tracks.count; i++) {
        mu_baked_track track = baker->clip_set.tracks.items[i];
        switch (track.target) {
        case MU_TRANSLATION:
            joints[track.owner].translation_track = i;
            break;
        case MU_ROTATION:
            joints[track.owner].rotation_track = i;
            break;
        case MU_SCALE:
            joints[track.owner].scale_track = i;
            break;
        case MU_MORPH_WEIGHTS:
            morphs[track.owner].track = i;
            break;
        }
    }
}

#define VERSIONED_SECTION(tag, version, items, count)                                                        \
    {                                                                                                        \
        tag, version, {                                                                                      \
            (const uint8_t *)(items), (count) * sizeof *(items)                                              \
        }                                                                                                    \
    }
#define ARRAY_SECTION(tag, items, count) VERSIONED_SECTION(tag, MU_SECTION_VERSION, items, count)
#define LIST_SECTION(tag, list) ARRAY_SECTION(tag, (list).items, (list).count)

static mu_bytes lay_out(const mu_baker *baker, mu_arena *arena, const mu_file_joint *joints,
                        const mu_file_morph *morphs) {
    const mu_file_info info = make_info(baker);
    const mu_baked_clip_set *clips = &baker->clip_set;
    const mu_baked_mesh_set *meshes = &baker->mesh_set;
    const mu_baked_images *images = &meshes->materials.images;
    const mu_pending_section sections[] = {
        VERSIONED_SECTION(MU_TAG_INFO, MU_WIDENED_VERSION, &info, 1),
        ARRAY_SECTION(MU_TAG_TEXT, baker->writer.text.data, baker->writer.text.size),
        ARRAY_SECTION(MU_TAG_JOINTS, joints, baker->skeleton.joints.count),
        ARRAY_SECTION(MU_TAG_MORPHS, morphs, baker->morphs.sources.count),
        ARRAY_SECTION(MU_TAG_SOCKETS, baker->bounds.sockets, baker->bounds.socket_count),
        VERSIONED_SECTION(MU_TAG_CLIPS, MU_WIDENED_VERSION, clips->clips.items, clips->clips.count),
        LIST_SECTION(MU_TAG_KEY_OFFSETS, clips->key_offsets),
        LIST_SECTION(MU_TAG_ROTATION_KEYS, clips->rotation_keys),
        LIST_SECTION(MU_TAG_FLOAT_KEYS, clips->float_keys),
        VERSIONED_SECTION(MU_TAG_CONTROLLER, MU_CONTROLLER_VERSION, baker->controller.data,
                          baker->controller.size),
        ARRAY_SECTION(MU_TAG_LEVELS, meshes->levels, baker->levels.count),
        LIST_SECTION(MU_TAG_ENTRIES, meshes->palettes.entries),
        LIST_SECTION(MU_TAG_CORRECTIONS, meshes->palettes.corrections),
        LIST_SECTION(MU_TAG_MESHES, meshes->meshes),
        LIST_SECTION(MU_TAG_TARGETS, meshes->targets),
        LIST_SECTION(MU_TAG_MATERIALS, meshes->materials.materials),
        VERSIONED_SECTION(MU_TAG_IMAGES, MU_WIDENED_VERSION, images->stored, images->sources.count),
        ARRAY_SECTION(MU_TAG_DATA, baker->writer.data.data, baker->writer.data.size),
    };
    return mu_sections_lay_out(&baker->writer, arena, sections, MU_COUNT(sections));
}

// What the readers let through can still overflow on the way here, and the loader sees that.
static bool check_loads(const mu_bake_input *input, mu_bytes file) {
    muster_error error;
    muster_asset *asset = muster_asset_load(file.data, file.size, &input->job->options.allocator, &error);
    muster_asset_destroy(asset);
    if (!asset && error.status == MUSTER_ERROR_MEMORY) {
        return mu_fail_memory(&input->job->error);
    }
    return asset ||
           MU_BAKE_FAIL(input, MUSTER_ERROR_DATA,
                        "check the model for extreme numbers, since the runtime refuses its bake (%s)",
                        error.message);
}

bool mu_baker_write(mu_baker *baker, mu_arena *arena, mu_bytes *file) {
    MU_ASSERT(baker->controller.data); // the last result of a run that succeeded
    const mu_bake_input *input = &baker->input;
    if (!mu_baked_images_store(input, &baker->mesh_set.materials.images, baker->textures, &baker->writer)) {
        return false;
    }
    if (baker->writer.data.size >= MUSTER_NONE) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT,
                            "the meshes and images take over %d GB; use smaller textures", 4);
    }
    mu_file_joint *joints =
        MU_COPY(input->arena, mu_file_joint, baker->skeleton.joints.items, baker->skeleton.joints.count);
    mu_file_morph *morphs = MU_NEW(input->arena, mu_file_morph, baker->morphs.sources.count);
    if (!mu_job_check(input->job, input->arena)) {
        return false;
    }
    number_tracks(baker, joints, morphs);
    *file = lay_out(baker, arena, joints, morphs);
    return mu_job_check(input->job, arena) && check_loads(input, *file);
}
