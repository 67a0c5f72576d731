// Clips as folded keys, with the bounds that their poses need.
#include "runtime/asset/fold.h"
#include "tools/bake/clip_sampler.h"
#include "tools/bake/key_rate.h"

#define ROTATION_UNIT 32767.0F
// A blend of two clips can reach a little further than either.
#define BOUNDS_MARGIN 1.05F

typedef struct track {
    mu_target target;
    uint32_t owner;
    bool moves;       // in the clip being written
    mu_quat previous; // the last rotation written
} track;

typedef struct clip_writer {
    mu_baker *baker;
    mu_clip_sampler sampler;
    MU_LIST(track) tracks;
} clip_writer;

static uint32_t *track_slot(const mu_baker *baker, mu_target target, uint32_t owner) {
    if (target == MU_MORPH_WEIGHTS) {
        return &baker->morphs.items[owner].track;
    }
    mu_file_joint *joint = &baker->joints.items[owner];
    if (target == MU_ROTATION) {
        return &joint->rotation_track;
    }
    return target == MU_SCALE ? &joint->scale_track : &joint->translation_track;
}

// Whether a driver that does not move holds its owner away from rest, by more than rounding.
static bool holds_off_rest(const mu_clip_sampler *sampler, const mu_driver *driver) {
    const mu_baker *baker = sampler->baker;
    if (driver->channel->target == MU_MORPH_WEIGHTS) {
        return sampler->start.weights[driver->owner] != baker->morphs.items[driver->owner].rest_weight;
    }
    const mu_transform *rest = &baker->joints.items[driver->owner].rest;
    const mu_transform *held = &sampler->start.locals[driver->owner];
    if (driver->channel->target == MU_ROTATION) {
        return mu_channel_leaves(driver->channel, (const float *)&rest->rotation);
    }
    if (driver->channel->target == MU_SCALE) {
        return mu_distance(held->scale, rest->scale) > 1e-5F * mu_length(rest->scale);
    }
    int32_t parent = mu_baker_node(baker, driver->channel->node)->parent;
    float to_metres = parent == MU_NONE ? 1 : mu_matrix_stretch(&baker->rest.worlds[parent]);
    return to_metres == 0 ||
           mu_distance(held->translation, rest->translation) * to_metres > 5e-6F * baker->info.reference_size;
}

static void number_track(clip_writer *writer, mu_target target, uint32_t owner) {
    uint32_t *slot = track_slot(writer->baker, target, owner);
    if (*slot != MUSTER_NONE) {
        *slot = (uint32_t)writer->tracks.count;
        (void)MU_LIST_PUSH(writer->baker->arena, &writer->tracks, (track){.target = target, .owner = owner});
    }
}

// In the order that the runtime reads them, so that it walks through each frame.
static bool find_tracks(clip_writer *writer) {
    mu_baker *baker = writer->baker;
    mu_clip_sampler *sampler = &writer->sampler;
    for (size_t i = 0; i < baker->model->clips.count; i++) {
        if (!mu_clip_sampler_select(sampler, &baker->model->clips.items[i])) {
            return false;
        }
        for (size_t j = 0; j < sampler->drivers.count; j++) {
            const mu_driver *driver = &sampler->drivers.items[j];
            if (driver->moves || holds_off_rest(sampler, driver)) {
                *track_slot(baker, driver->channel->target, driver->owner) = 0;
            }
        }
    }
    for (uint32_t i = 0; i < baker->joints.count; i++) {
        number_track(writer, MU_ROTATION, i);
        number_track(writer, MU_TRANSLATION, i);
        number_track(writer, MU_SCALE, i);
    }
    for (uint32_t i = 0; i < baker->morphs.count; i++) {
        number_track(writer, MU_MORPH_WEIGHTS, i);
    }
    baker->info.track_count = (uint32_t)writer->tracks.count;
    return !baker->arena->failed;
}

static int16_t quantise(float value) {
    return (int16_t)lroundf(mu_clamp(value, -1, 1) * ROTATION_UNIT);
}

static void write_rotation(mu_baker *baker, track *written, mu_quat rotation) {
    mu_quat q = mu_quat_normalize(rotation);
    if (mu_quat_dot(q, written->previous) < 0) {
        q = (mu_quat){-q.x, -q.y, -q.z, -q.w};
    }
    written->previous = q;
    mu_rotation_key key = {quantise(q.x), quantise(q.y), quantise(q.z), quantise(q.w)};
    (void)MU_LIST_PUSH(baker->arena, &baker->rotation_keys, key);
}

static void write_key(mu_baker *baker, track *written, const mu_sample *sample) {
    if (written->target == MU_MORPH_WEIGHTS) {
        (void)MU_LIST_PUSH(baker->arena, &baker->float_keys, sample->weights[written->owner]);
        return;
    }
    const mu_file_joint *joint = &baker->joints.items[written->owner];
    mu_joint_frame parent = mu_baker_frame(baker, joint->parent);
    mu_transform folded = mu_fold(&parent, &joint->frame, &sample->locals[written->owner]);
    if (written->target == MU_ROTATION) {
        write_rotation(baker, written, folded.rotation);
        return;
    }
    mu_vec3 value = written->target == MU_SCALE ? folded.scale : folded.translation;
    (void)MU_LIST_PUSH(baker->arena, &baker->float_keys, value.x);
    (void)MU_LIST_PUSH(baker->arena, &baker->float_keys, value.y);
    (void)MU_LIST_PUSH(baker->arena, &baker->float_keys, value.z);
}

static void write_keys(clip_writer *writer, const mu_sample *sample, bool moving) {
    for (size_t i = 0; i < writer->tracks.count; i++) {
        if (writer->tracks.items[i].moves == moving) {
            write_key(writer->baker, &writer->tracks.items[i], sample);
        }
    }
}

static void place_tracks(clip_writer *writer, mu_file_clip *clip) {
    mu_baker *baker = writer->baker;
    for (size_t i = 0; i < writer->tracks.count; i++) {
        writer->tracks.items[i].moves = false;
        writer->tracks.items[i].previous = mu_quat_identity();
    }
    for (size_t i = 0; i < writer->sampler.drivers.count; i++) {
        const mu_driver *driver = &writer->sampler.drivers.items[i];
        if (driver->moves) {
            writer->tracks.items[*track_slot(baker, driver->channel->target, driver->owner)].moves = true;
        }
    }
    clip->first_key_offset = (uint32_t)baker->places.count;
    for (size_t i = 0; i < writer->tracks.count; i++) {
        const track *placed = &writer->tracks.items[i];
        mu_key_block *block = placed->target == MU_ROTATION ? &clip->rotations : &clip->floats;
        uint32_t *end = placed->moves ? &block->frame_width : &block->constant_count;
        (void)MU_LIST_PUSH(baker->arena, &baker->places,
                           (uint16_t)(*end | (placed->moves ? MU_KEY_ANIMATED : 0)));
        *end += placed->target == MU_TRANSLATION || placed->target == MU_SCALE ? 3 : 1;
    }
}

// For messages: a nameless clip goes by its number.
static const char *label_of(const mu_baker *baker, const mu_clip *clip) {
    size_t number = (size_t)(clip - baker->model->clips.items);
    const char *label = *clip->name ? clip->name : mu_arena_format(baker->arena, "#%zu", number);
    return label ? label : "";
}

static bool write_clip(clip_writer *writer, const mu_frame_plan *plan) {
    mu_baker *baker = writer->baker;
    const mu_clip *source = writer->sampler.clip;
    mu_file_clip clip = {
        .name = mu_baker_add_text(baker, source->name),
        .duration = source->end - source->start,
        .frame_count = (uint32_t)plan->frames.count,
        .first_time = plan->is_even ? MUSTER_NONE : (uint32_t)baker->float_keys.count,
    };
    place_tracks(writer, &clip);
    uint64_t frame_keys =
        (uint64_t)plan->frames.count * (clip.rotations.frame_width + clip.floats.frame_width + 1);
    if (frame_keys + baker->float_keys.count + baker->rotation_keys.count > MU_MAX_BAKED_KEYS) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT,
                            "with '%s' the clips need over %u keys; bake fewer or shorter ones",
                            label_of(baker, source), MU_MAX_BAKED_KEYS);
    }
    for (size_t i = 0; !plan->is_even && i < plan->frames.count; i++) {
        (void)MU_LIST_PUSH(baker->arena, &baker->float_keys, plan->frames.items[i].time - source->start);
    }
    clip.rotations.first = (uint32_t)baker->rotation_keys.count;
    clip.floats.first = (uint32_t)baker->float_keys.count;
    write_keys(writer, &writer->sampler.start, false);
    for (size_t i = 0; i < plan->frames.count && !baker->arena->failed; i++) {
        mu_clip_sampler_sample(&writer->sampler, plan->frames.items[i].key_time, &writer->sampler.samples[0]);
        mu_clip_sampler_bound(&writer->sampler, &writer->sampler.samples[0]);
        write_keys(writer, &writer->sampler.samples[0], true);
    }
    return MU_LIST_PUSH(baker->arena, &baker->clips, clip);
}

static bool bake_clip(clip_writer *writer, const mu_clip *clip) {
    mu_baker *baker = writer->baker;
    mu_arena scratch = mu_job_arena(baker->job);
    mu_frame_plan plan = {0};
    bool done = mu_clip_sampler_select(&writer->sampler, clip) &&
                mu_plan_frames(&writer->sampler, &scratch, &plan) && write_clip(writer, &plan);
    mu_arena_clear(&scratch);
    if (done && plan.error > MU_POSE_TOLERANCE * baker->info.reference_size) {
        mu_warn(baker->job, "%s: clip '%s' strays up to %.1f mm from its source; look for a wild key in it",
                baker->model->path, label_of(baker, clip), 1000 * (double)plan.error);
    }
    baker->worst_error = MU_MAX(baker->worst_error, plan.error);
    return done;
}

bool mu_bake_clips(mu_baker *baker) {
    size_t count = baker->model->clips.count;
    if (count > MU_MAX_CLIPS) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT, "there are over %d clips; export fewer", MU_MAX_CLIPS);
    }
    baker->info.bounds_centre = baker->info.reference_point;
    clip_writer writer = {.baker = baker};
    const mu_extent *extents = mu_extents_measure(baker);
    bool done = extents && mu_clip_sampler_init(&writer.sampler, baker, extents) &&
                mu_clip_sampler_select(&writer.sampler, NULL) && find_tracks(&writer);
    for (size_t i = 0; done && i < count; i++) {
        done = mu_progress(baker->job, "baking clips", (float)i / (float)count) &&
               bake_clip(&writer, &baker->model->clips.items[i]);
    }
    baker->info.bounds_radius *= count > 0 ? BOUNDS_MARGIN : 1;
    // The kernel's wide loads may read one key too far.
    return done && MU_LIST_PUSH(baker->arena, &baker->rotation_keys, (mu_rotation_key){0}) &&
           MU_LIST_PUSH(baker->arena, &baker->float_keys, 0.0F);
}
