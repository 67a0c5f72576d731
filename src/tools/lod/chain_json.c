#include "tools/lod/chain_json.h"

#include "base/text.h"
#include "tools/model/passthrough.h"
#include "tools/support/arguments.h"
#include "tools/support/path.h"

#include <stdio.h>

enum {
    FORMAT_VERSION = 1,
    GODOT_FIELD_OF_VIEW = 75 // degrees, its camera's default
};

#define UNREAL_HYSTERESIS 0.02 // a level's, unless the user sets another

// These take over the value. On any failure they release the container and give NULL, so a run of
// them needs one check.
static json_t *with(json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static json_t *append(json_t *array, json_t *value) {
    if (json_array_append_new(array, value) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

static json_t *millimetres(float metres) {
    return json_real(1000.0 * metres);
}

json_t *mu_json_printable(const char *text) {
    char copy[4096];
    snprintf(copy, sizeof copy, "%s", text);
    mu_make_printable(copy);
    return json_string(copy);
}

json_t *mu_json_strings(const char *const *texts, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = append(array, mu_json_printable(texts[i]));
    }
    return array;
}

static json_t *moment_to_json(const mu_model *source, mu_moment moment) {
    const char *clip = moment.clip == MU_NONE ? NULL : source->clips.items[moment.clip].name;
    return json_pack("{ss?sf}", "clip", clip, "time", (double)moment.time);
}

static json_t *clips_to_json(const mu_model *source, const mu_deviation *errors) {
    json_t *clips = json_array();
    for (size_t i = 0; i < source->clips.count; i++) {
        json_t *clip = json_pack("{ss}", "clip", source->clips.items[i].name);
        clip = with(clip, "max_mm", millimetres(errors[i].max));
        clips = append(clips, with(clip, "rms_mm", millimetres(errors[i].rms)));
    }
    return clips;
}

static json_t *pictures_to_json(const mu_picture_measurement *pictures) {
    json_t *sizes = json_array();
    for (const mu_picture_error *error = pictures->errors; error < pictures->errors + pictures->error_count;
         error++) {
        sizes =
            append(sizes, json_pack("{sfsfsfsfsf}", "size_px", error->size, "change_px", error->whole.change,
                                    "stray_pct", 100 * error->whole.stray, "head_change_px",
                                    error->head.change, "head_stray_pct", 100 * error->head.stray));
    }
    return sizes;
}

json_t *mu_level_to_json(const mu_model *source, const mu_level_counts *counts, const mu_measurement *error,
                         const mu_picture_measurement *pictures, bool seen_alone) {
    json_t *level = with(json_object(), "triangles", json_integer((json_int_t)counts->triangles));
    level = with(level, "vertices", json_integer((json_int_t)counts->vertices));
    level = with(level, "draws", json_integer(counts->draws));
    level = with(level, "bones", json_integer(counts->bones));
    level = with(level, "influences", json_integer(counts->influences));
    level = with(level, "skinning_work", json_integer((json_int_t)counts->skinning_work));
    level = with(level, "good_to_px", json_integer((json_int_t)pictures->good_to));
    level = with(level, "pictures", pictures_to_json(pictures));
    level = with(level, "measured_over", json_string(seen_alone ? "visible" : "all"));
    level = with(level, "motion_max_mm", millimetres(error->motion.max));
    level = with(level, "motion_rms_mm", millimetres(error->motion.rms));
    level = with(level, "worst_frame", moment_to_json(source, error->worst_frame));
    level = with(level, "all_frames_max_mm", millimetres(error->all_frames_max));
    level = with(level, "all_frames_worst_frame", moment_to_json(source, error->peak_frame));
    level = with(level, "rest_max_mm", millimetres(error->rest.max));
    level = with(level, "rest_rms_mm", millimetres(error->rest.rms));
    return with(level, "clips", clips_to_json(source, error->clips));
}

json_t *mu_motion_to_json(const mu_model *source, const mu_frames *frames, bool synthetic) {
    const char *real_motion = source->clips.count ? "clips" : "none";
    json_t *result = json_pack("{siss}", "version", FORMAT_VERSION, "generator", "Muster " MUSTER_VERSION);
    result = with(result, "source", mu_json_printable(mu_path_name(source->path)));
    result = with(result, "motion", json_string(synthetic ? "synthetic" : real_motion));
    result = with(result, "training_frames", json_integer(frames->training.count));
    return with(result, "measuring_frames", json_integer(frames->measuring.count));
}

static json_t *weights_to_json(const mu_measurement *error) {
    json_t *errors = with(json_object(), "motion_max_mm", millimetres(error->motion.max));
    errors = with(errors, "motion_rms_mm", millimetres(error->motion.rms));
    return with(errors, "training_rms_mm", millimetres(error->training.rms));
}

static json_t *parts_to_json(const mu_model *source, const bool *flags) {
    const mu_part_list *parts = &source->levels[0].parts;
    json_t *names = json_array();
    for (size_t i = 0; flags && i < parts->count; i++) {
        names = flags[i] ? append(names, json_string(source->nodes.items[parts->items[i].node].name)) : names;
    }
    return names;
}

static json_t *nodes_to_json(const mu_model *source, const bool *flags) {
    json_t *names = json_array();
    for (size_t node = 0; flags && node < source->nodes.count; node++) {
        names = flags[node] ? append(names, json_string(source->nodes.items[node].name)) : names;
    }
    return names;
}

// Unreal measures the diameter of the bounding sphere.
static double unreal_start(const mu_model *model, mu_bounds bounds, uint32_t number) {
    return model->levels[number - 1].screen_height * mu_distance(bounds.min, bounds.max) /
           mu_bounds_size(bounds);
}

// Its default would keep a far level on to several times its size.
static double unreal_hysteresis(const mu_model *model, mu_bounds bounds, uint32_t number) {
    return number ? fmin(UNREAL_HYSTERESIS, unreal_start(model, bounds, number) / 5) : UNREAL_HYSTERESIS;
}

// A level shows up to its screen size plus its hysteresis as the camera comes closer, so that sum is its
// start.
static double unreal_screen_size(const mu_model *model, mu_bounds bounds, uint32_t number) {
    return number ? unreal_start(model, bounds, number) - unreal_hysteresis(model, bounds, number)
                  : fmax(1, 1.02 * unreal_start(model, bounds, 1));
}

double mu_godot_distance(mu_bounds bounds, float screen_height) {
    double slope = tan(GODOT_FIELD_OF_VIEW * MU_PI / 360.0);
    return screen_height > 0 ? mu_bounds_size(bounds) / (2 * screen_height * slope) : 0;
}

json_t *mu_json_with_switch(json_t *level, const mu_model *model, mu_bounds bounds, uint32_t number) {
    float height = model->levels[number].screen_height;
    double begin = number ? mu_godot_distance(bounds, model->levels[number - 1].screen_height) : 0;
    level = with(level, "screen_height", json_real(height));
    level = with(level, "unreal_screen_size", json_real(unreal_screen_size(model, bounds, number)));
    level = with(level, "unreal_lod_hysteresis", json_real(unreal_hysteresis(model, bounds, number)));
    level = with(level, "godot_range_begin_m", json_real(begin));
    return with(level, "godot_range_end_m", json_real(mu_godot_distance(bounds, height)));
}

json_t *mu_json_with_reference(json_t *chain, mu_bounds bounds) {
    mu_vec3 centre = mu_bounds_centre(bounds);
    chain = with(chain, "reference_size_m", json_real(mu_bounds_size(bounds)));
    chain = with(chain, "reference_point_m", json_pack("[fff]", centre.x, centre.y, centre.z));
    return with(chain, "godot_fov_degrees", json_integer(GODOT_FIELD_OF_VIEW));
}

static json_t *chain_level_to_json(const muster_chain *chain, uint32_t number) {
    const mu_chain_level *level = &chain->levels[number];
    json_t *entry =
        mu_level_to_json(chain->source, &level->counts, &level->error, &level->pictures, level->seen_alone);
    entry = with(entry, "asked", mu_json_printable(level->asked));
    entry = with(entry, "dropped_bones", nodes_to_json(chain->source, level->dropped_nodes));
    entry = with(entry, "dropped_meshes", parts_to_json(chain->source, level->left_out));
    entry = with(entry, "form", json_string(mu_level_form(level)));
    entry = with(entry, "weights", json_string(level->weights == MU_WEIGHTS_FITTED ? "fitted" : "cut"));
    entry = with(entry, "fitted", weights_to_json(&level->fitted));
    entry = level->has_cut ? with(entry, "cut", weights_to_json(&level->cut)) : entry;
    entry = with(entry, "made_up_max_mm", millimetres(level->made_up_max));
    return mu_json_with_switch(entry, chain->result, chain->bounds, number);
}

json_t *mu_chain_to_json(const muster_chain *chain) {
    json_t *levels = json_array();
    for (uint32_t number = 0; number < chain->level_count; number++) {
        levels = append(levels, chain_level_to_json(chain, number));
    }
    json_t *result = mu_motion_to_json(chain->source, &chain->frames, chain->synthetic);
    result = mu_json_with_reference(result, chain->bounds);
    result = with(result, "made_up_bones", nodes_to_json(chain->source, chain->made_up.nodes));
    result = with(result, "made_up_morphs", json_integer(chain->made_up.morph_count));
    result = with(result, "switch_by",
                  json_string(chain->switch_by == MUSTER_SWITCH_BY_PICTURE ? "picture" : "distance"));
    result = with(result, "pixel_budget", json_real(chain->pixel_budget));
    result = with(result, "screen_pixels", json_real(chain->screen_pixels));
    result = with(result, "levels", levels);
    return with(result, "warnings", mu_json_strings(chain->warnings.items, chain->warnings.count));
}

bool mu_json_encode(muster_job *job, mu_arena *arena, const json_t *value, mu_bytes *bytes) {
    mu_buffer text = mu_buffer_make(arena);
    if (!value) {
        return mu_fail_memory(&job->error);
    }
    mu_buffer_json(&text, value, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
    mu_buffer_text(&text, "\n");
    *bytes = mu_buffer_bytes(&text);
    return mu_job_check(job, arena);
}

const char *muster_chain_json(muster_job *job, muster_chain *chain) {
    if (!mu_require(job, chain != NULL, __func__, "a chain")) {
        return NULL;
    }
    json_t *value = mu_chain_to_json(chain);
    mu_bytes bytes;
    bool ok = mu_json_encode(job, &chain->arena, value, &bytes);
    json_decref(value);
    return ok ? (const char *)bytes.data : NULL;
}
