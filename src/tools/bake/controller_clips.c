// What a controller says about clips: their events and their root motion.
#include "tools/bake/controller_draft.h"
#include "tools/bake/root_motion.h"

#define FASTEST 1000.0F // metres per second; more is a mistake of units

static bool read_event(mu_controller_draft *draft, const mu_config *file, const json_t *event,
                       mu_timeline *clip) {
    static const char *const keys[] = {"name", "time", NULL};
    const char *name = "";
    float time = 0;
    if (!mu_config_keys(file, event, "an event", keys) || !mu_config_require(file, event, "name") ||
        !mu_config_require(file, event, "time") || !mu_config_string(file, event, "name", &name) ||
        !mu_config_float(file, event, "time", 0, clip->duration + MU_TIME_SLACK, &time)) {
        return false;
    }
    mu_marker marker = {
        .phase = time < clip->duration ? time / clip->duration : 1,
        .event = (uint32_t)mu_names_find(mu_names_of("event", &draft->event_names), name),
    };
    bool is_new = marker.event == draft->event_names.count;
    if ((is_new && !mu_name_list_add(draft->arena, &draft->event_names, name)) ||
        !MU_LIST_PUSH(draft->arena, &draft->markers, marker)) {
        return false;
    }
    mu_marker *markers = &draft->markers.items[clip->first_marker];
    uint32_t index = clip->marker_count++;
    for (; index > 0 && markers[index - 1].phase > marker.phase; index--) {
        markers[index] = markers[index - 1];
    }
    markers[index] = marker;
    return true;
}

static bool add_root_keys(mu_controller_draft *draft, mu_timeline *clip, mu_root_path path) {
    clip->first_root_key = (uint32_t)draft->root_keys.count;
    clip->root_key_count = path.count;
    for (uint32_t i = 0; i < path.count; i++) {
        if (!MU_LIST_PUSH(draft->arena, &draft->root_keys, path.keys[i])) {
            return false;
        }
    }
    return true;
}

static bool read_velocity(mu_controller_draft *draft, const mu_config *file, const json_t *motion,
                          mu_timeline *clip) {
    static const char *const keys[] = {"velocity", NULL};
    float velocity[3] = {0};
    if (!mu_config_keys(file, motion, "root motion by velocity", keys) ||
        !mu_config_floats(file, motion, "velocity", 3, velocity)) {
        return false;
    }
    if (velocity[1] != 0 || fabsf(velocity[0]) > FASTEST || fabsf(velocity[2]) > FASTEST) {
        return MU_CONFIG_FAIL(file, motion,
                              "give the velocity over the ground, as [x, 0, z] in metres a second");
    }
    mu_root_motion ends[2] = {{0, 0, 0}, {velocity[0] * clip->duration, velocity[2] * clip->duration, 0}};
    return add_root_keys(draft, clip, (mu_root_path){ends, 2});
}

static bool read_root_motion(mu_controller_draft *draft, const mu_config *file, const json_t *motion,
                             uint32_t clip) {
    static const char *const keys[] = {"bone", "turn", "velocity", NULL};
    if (json_object_get(motion, "velocity")) {
        return read_velocity(draft, file, motion, &draft->clips[clip]);
    }
    const char *name = "";
    int32_t bone = MU_NONE;
    bool turns = false;
    mu_root_path path;
    return mu_config_keys(file, motion, "root motion", keys) && mu_config_require(file, motion, "bone") &&
           mu_config_string(file, motion, "bone", &name) &&
           mu_controller_choose_bone(draft, file, json_object_get(motion, "bone"), name, &bone) &&
           mu_config_bool(file, motion, "turn", &turns) &&
           mu_root_motion_extract(draft->arena, draft->model, (int32_t)clip, bone, turns, &path) &&
           add_root_keys(draft, &draft->clips[clip], path);
}

static bool read_clip(mu_controller_draft *draft, const mu_config *file, const json_t *value, uint32_t clip) {
    static const char *const keys[] = {"events", "root_motion", NULL};
    json_t *events = NULL;
    json_t *motion = NULL;
    bool read = mu_config_keys(file, value, "a clip", keys) &&
                mu_config_array(file, value, "events", &events) &&
                mu_config_object(file, value, "root_motion", &motion);
    draft->clips[clip].first_marker = (uint32_t)draft->markers.count;
    for (size_t i = 0; read && i < json_array_size(events); i++) {
        read = read_event(draft, file, json_array_get(events, i), &draft->clips[clip]);
    }
    return read && (!motion || read_root_motion(draft, file, motion, clip));
}

bool mu_controller_read_clips(mu_controller_draft *draft, const mu_config *file) {
    json_t *clips = NULL;
    if (!mu_config_object(file, file->root, "clips", &clips)) {
        return false;
    }
    const char **names = mu_config_sorted_keys(draft->arena, clips);
    bool *listed = MU_NEW(draft->arena, bool, draft->model->clips.count);
    bool read = !draft->arena->failed;
    for (; read && *names; names++) {
        const json_t *value = json_object_get(clips, *names);
        uint32_t clip;
        if (!mu_controller_choose_clip(draft, file, value, *names, &clip)) {
            return false;
        }
        if (listed[clip]) {
            return MU_CONFIG_FAIL(file, value, "the clip '%s' is also listed by its number; keep one",
                                  *names);
        }
        listed[clip] = true;
        read = read_clip(draft, file, value, clip);
    }
    return read;
}
