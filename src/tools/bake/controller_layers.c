// A controller's layers, with their states.
#include "tools/bake/controller_draft.h"

#include <string.h>

#define LAYERS_IN_VERSION_1 2

typedef struct layer_reader {
    mu_controller_draft *draft;
    const mu_config *file;
    mu_controller_layer layer;
    mu_names states; // of this layer
} layer_reader;

// "rest", or a clip and a time. Leaves `reference` as it was if the object has none.
static bool read_reference(layer_reader *reader, const json_t *object, mu_reference_pose *reference) {
    static const char *const keys[] = {"clip", "time", NULL};
    const mu_config *file = reader->file;
    const json_t *value = json_object_get(object, "reference");
    const char *name = "";
    if (!value) {
        return true;
    }
    if (!reader->layer.additive) {
        return MU_CONFIG_FAIL(file, object,
                              "a \"reference\" is for an additive layer; give it \"additive\": true");
    }
    *reference = (mu_reference_pose){MU_REFERENCE_REST, 0};
    if (!json_is_object(value)) {
        return (json_is_string(value) && strcmp(json_string_value(value), "rest") == 0) ||
               MU_CONFIG_FAIL(file, object,
                              "a \"reference\" is \"rest\", or such as {\"clip\": \"Idle\", \"time\": 0}");
    }
    return mu_config_keys(file, value, "a reference pose", keys) && mu_config_require(file, value, "clip") &&
           mu_config_string(file, value, "clip", &name) &&
           mu_controller_choose_clip(reader->draft, file, json_object_get(value, "clip"), name,
                                     &reference->clip) &&
           mu_config_float(file, value, "time", 0,
                           reader->draft->clips[reference->clip].duration + MU_TIME_SLACK, &reference->time);
}

// A state's own, or else its layer's, or else the start of its clip.
static bool choose_reference(layer_reader *reader, const char *name, const json_t *value, mu_state *state) {
    state->reference = reader->layer.reference;
    if (!read_reference(reader, value, &state->reference)) {
        return false;
    }
    if (state->reference.clip != MU_REFERENCE_OWN_START) {
        return true;
    }
    state->reference.clip =
        state->point_count > 0 ? reader->draft->points.items[state->first_point].clip : MU_REFERENCE_REST;
    return state->point_count <= 1 ||
           MU_CONFIG_FAIL(reader->file, value,
                          "'%s' adds a blend, so name the pose that it is a difference from, as "
                          "\"reference\"",
                          name);
}

static bool read_motion(layer_reader *reader, const json_t *value, mu_state *state) {
    bool plays = json_object_get(value, "blend") || json_object_get(value, "clip");
    if (!plays && reader->draft->layers.count == 0) {
        return MU_CONFIG_FAIL(reader->file, value,
                              "a state of the first layer needs a \"clip\" or a \"blend\"");
    }
    if (!plays && !state->loops) {
        return MU_CONFIG_FAIL(reader->file, value, "a state that ends needs a \"clip\" or a \"blend\"");
    }
    return mu_controller_read_motion(reader->draft, reader->file, value, state);
}

static bool read_state(layer_reader *reader, const char *name, const json_t *value) {
    static const char *const keys[] = {"clip",  "blend",           "loop",      "then", "fade_out",
                                       "speed", "speed_parameter", "reference", NULL};
    mu_controller_draft *draft = reader->draft;
    const mu_config *file = reader->file;
    mu_state state = {.blend_parameter = MU_NO_INDEX, .speed = 1};
    bool returns = json_object_get(value, "then") != NULL;
    bool loops = !returns;
    if (!mu_config_keys(file, value, "a state", keys) || !mu_config_bool(file, value, "loop", &loops) ||
        !mu_config_float(file, value, "speed", draft->is_version_1 ? 0 : -MU_MAX_SPEED, MU_MAX_SPEED,
                         &state.speed) ||
        !mu_controller_read_number_name(draft, file, value, "speed_parameter", &state.speed_parameter)) {
        return false;
    }
    if (returns && loops) {
        return MU_CONFIG_FAIL(file, value, "'%s' loops, so it never reaches its \"then\"; remove one", name);
    }
    if (!returns && json_object_get(value, "fade_out")) {
        return MU_CONFIG_FAIL(file, value, "'%s' has a \"fade_out\"; add the state to fade to, as \"then\"",
                              name);
    }
    if (mu_names_find(mu_names_of("state", &draft->state_names), name) < draft->states.count) {
        return MU_CONFIG_FAIL(file, value, "two layers have a state '%s'; rename one", name);
    }
    if (draft->states.count == MU_MAX_STATES) {
        return MU_CONFIG_FAIL(file, value, "a controller has room for %d states; remove some", MU_MAX_STATES);
    }
    state.loops = loops;
    return read_motion(reader, value, &state) && choose_reference(reader, name, value, &state) &&
           mu_name_list_add(draft->arena, &draft->state_names, name) &&
           MU_LIST_PUSH(draft->arena, &draft->states, state);
}

// A bone's weight also holds for all below it, down to the next bone that is named.
static bool read_mask(layer_reader *reader, json_t *mask) {
    const mu_model *model = reader->draft->model;
    float *weights = MU_NEW(reader->draft->arena, float, model->nodes.count);
    bool *named = MU_NEW(reader->draft->arena, bool, model->nodes.count);
    const int32_t *order = mu_model_node_order(model, reader->draft->arena);
    if (reader->draft->arena->failed) {
        return false;
    }
    const char *name;
    json_t *value;
    json_object_foreach(mask, name, value) {
        const json_t *position = json_is_number(value) ? value : mask;
        int32_t node;
        if (!mu_controller_choose_bone(reader->draft, reader->file, position, name, &node) ||
            !mu_config_float(reader->file, mask, name, 0, 1, &weights[node])) {
            return false;
        }
        if (named[node]) {
            return MU_CONFIG_FAIL(reader->file, mask, "the mask names the bone '%s' twice; keep one",
                                  model->nodes.items[node].name);
        }
        named[node] = true;
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        int32_t parent = model->nodes.items[order[i]].parent;
        if (!named[order[i]]) {
            weights[order[i]] = parent == MU_NONE ? (float)(mask == NULL) : weights[parent];
        }
    }
    reader->draft->node_masks[reader->draft->layers.count] = weights;
    return true;
}

static bool read_overlay(layer_reader *reader, const json_t *value) {
    static const char *const overlay_keys[] = {"mask", "weight", "weight_parameter", "additive", "reference"};
    const mu_config *file = reader->file;
    if (reader->draft->layers.count == 0) {
        for (size_t i = 0; i < MU_COUNT(overlay_keys); i++) {
            if (json_object_get(value, overlay_keys[i])) {
                return MU_CONFIG_FAIL(file, value, "the first layer moves the whole body; remove its \"%s\"",
                                      overlay_keys[i]);
            }
        }
        return true;
    }
    json_t *mask = NULL;
    bool additive = false;
    if (!mu_controller_allow_keys(reader->draft, file, value, (const char *const[]){"additive", NULL}) ||
        !mu_config_bool(file, value, "additive", &additive)) {
        return false;
    }
    reader->layer.additive = additive;
    reader->layer.reference.clip = additive ? MU_REFERENCE_OWN_START : 0;
    return read_reference(reader, value, &reader->layer.reference) &&
           mu_config_float(file, value, "weight", 0, 1, &reader->layer.weight) &&
           mu_controller_read_number_name(reader->draft, file, value, "weight_parameter",
                                          &reader->layer.weight_parameter) &&
           mu_config_object(file, value, "mask", &mask) && read_mask(reader, mask);
}

static bool read_states(layer_reader *reader, const json_t *value, json_t *states) {
    mu_controller_draft *draft = reader->draft;
    if (json_object_size(states) == 0) {
        return MU_CONFIG_FAIL(reader->file, value, "the layer is empty; add its \"states\"");
    }
    const char **names = mu_config_sorted_keys(draft->arena, states);
    bool read = names != NULL;
    for (size_t i = 0; read && names[i]; i++) {
        read = read_state(reader, names[i], json_object_get(states, names[i]));
    }
    reader->layer.state_count = (uint32_t)json_object_size(states);
    reader->states = MU_NAMES("state of this layer", names, reader->layer.state_count);
    return read;
}

// The first state listed would be the natural default, but an editor that sorts keys would change it.
static bool read_start(layer_reader *reader, const json_t *value) {
    mu_controller_layer *layer = &reader->layer;
    const mu_state *states = &reader->draft->states.items[layer->first_state];
    uint32_t start = 0;
    uint32_t loop_count = 0;
    for (uint32_t i = 0; i < layer->state_count; i++) {
        start = states[i].loops && loop_count == 0 ? i : start;
        loop_count += states[i].loops;
    }
    if (!json_object_get(value, "start") && layer->state_count > 1 && loop_count != 1) {
        const char *const *names = reader->states.items;
        return MU_CONFIG_FAIL(reader->file, value, "say where the layer starts, as in \"start\": \"%s\"",
                              names[start]);
    }
    bool read = mu_config_choice(reader->file, value, "start", reader->states, &start);
    layer->start = layer->first_state + start;
    return read;
}

static bool read_layer(mu_controller_draft *draft, const mu_config *file, const json_t *value) {
    static const char *const keys[] = {"name",     "states",    "transitions", "start",
                                       "fade",     "mask",      "weight",      "weight_parameter",
                                       "additive", "reference", NULL};
    layer_reader reader = {.draft = draft, .file = file};
    mu_controller_layer *layer = &reader.layer;
    *layer = (mu_controller_layer){
        .first_state = (uint32_t)draft->states.count, .weight = 1, .weight_parameter = MU_NO_INDEX};
    const char *layer_name = "";
    json_t *states = NULL;
    return mu_config_keys(file, value, "a layer", keys) &&
           mu_config_string(file, value, "name", &layer_name) &&
           mu_config_object(file, value, "states", &states) && read_overlay(&reader, value) &&
           read_states(&reader, value, states) &&
           mu_controller_read_transitions(draft, file, value, layer, reader.states) &&
           read_start(&reader, value) && mu_name_list_add(draft->arena, &draft->layer_names, layer_name) &&
           MU_LIST_PUSH(draft->arena, &draft->layers, *layer);
}

bool mu_controller_read_layers(mu_controller_draft *draft, const mu_config *file) {
    json_t *layers = NULL;
    bool read = mu_config_array(file, file->root, "layers", &layers);
    if (draft->is_version_1 && json_array_size(layers) > LAYERS_IN_VERSION_1) {
        return MU_CONFIG_FAIL(file, layers,
                              "version 1 has a base layer and one over it; write \"version\": 2");
    }
    if (json_array_size(layers) > MUSTER_MAX_LAYERS) {
        return MU_CONFIG_FAIL(file, layers, "a controller has room for %d layers; remove some",
                              MUSTER_MAX_LAYERS);
    }
    for (size_t i = 0; read && i < json_array_size(layers); i++) {
        read = read_layer(draft, file, json_array_get(layers, i));
    }
    return read;
}
