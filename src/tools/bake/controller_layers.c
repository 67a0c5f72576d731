// A controller's layers, with their states and transitions.
#include "tools/bake/controller_draft.h"

#define DEFAULT_FADE 0.2F   // seconds
#define FURTHEST_POINT 1e9F // so that the distance between two of a blend's points stays finite

typedef struct layer_reader {
    mu_controller_draft *draft;
    const mu_config *file;
    mu_controller_layer layer;
    mu_names states; // of this layer
    float fade;      // for transitions that give none
} layer_reader;

// A transition as the file lists it, before each state that it leaves gets a copy.
typedef struct rule {
    mu_transition transition;
    bool *leaves; // for each state of the layer
} rule;

static bool read_point(layer_reader *reader, const json_t *object, float position) {
    mu_controller_draft *draft = reader->draft;
    const char *name = "";
    mu_blend_point point = {.position = position};
    return mu_config_string(reader->file, object, "clip", &name) &&
           mu_controller_choose_clip(draft, reader->file, json_object_get(object, "clip"), name,
                                     &point.clip) &&
           MU_LIST_PUSH(draft->arena, &draft->points, point);
}

static bool read_blend(layer_reader *reader, const json_t *blend, mu_state *state) {
    static const char *const keys[] = {"parameter", "clips", NULL};
    static const char *const point_keys[] = {"clip", "at", NULL};
    const mu_config *file = reader->file;
    json_t *points = NULL;
    if (!mu_config_keys(file, blend, "a blend", keys) || !mu_config_require(file, blend, "parameter") ||
        !mu_controller_read_float_name(reader->draft, file, blend, "parameter", &state->blend_parameter) ||
        !mu_config_array(file, blend, "clips", &points)) {
        return false;
    }
    if (json_array_size(points) == 0) {
        return MU_CONFIG_FAIL(file, blend, "the blend is empty; list its \"clips\"");
    }
    float before = -INFINITY;
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        float at = 0;
        if (!mu_config_keys(file, point, "a blend's clip", point_keys) ||
            !mu_config_require(file, point, "clip") || !mu_config_require(file, point, "at") ||
            !mu_config_float(file, point, "at", -FURTHEST_POINT, FURTHEST_POINT, &at) ||
            !read_point(reader, point, at)) {
            return false;
        }
        if (at <= before) {
            return MU_CONFIG_FAIL(file, point,
                                  "list a blend's clips so that \"at\" rises from each to the next");
        }
        before = at;
    }
    return true;
}

static bool read_motion(layer_reader *reader, const json_t *value, mu_state *state) {
    const mu_config *file = reader->file;
    const json_t *blend = json_object_get(value, "blend");
    bool has_clip = json_object_get(value, "clip") != NULL;
    if (blend && has_clip) {
        return MU_CONFIG_FAIL(file, value, "a state has a \"clip\" or a \"blend\"; remove one");
    }
    if (!blend && !has_clip && reader->draft->layers.count == 0) {
        return MU_CONFIG_FAIL(file, value, "a state of the first layer needs a \"clip\" or a \"blend\"");
    }
    if (!blend && !has_clip && !state->loops) {
        return MU_CONFIG_FAIL(file, value, "a state that ends needs a \"clip\" or a \"blend\"");
    }
    state->first_point = (uint32_t)reader->draft->points.count;
    bool read = blend ? read_blend(reader, blend, state) : !has_clip || read_point(reader, value, 0);
    state->point_count = (uint32_t)reader->draft->points.count - state->first_point;
    return read;
}

static bool read_state(layer_reader *reader, const char *name, const json_t *value) {
    static const char *const keys[] = {"clip",  "blend",           "loop", "then", "fade_out",
                                       "speed", "speed_parameter", NULL};
    mu_controller_draft *draft = reader->draft;
    const mu_config *file = reader->file;
    mu_state state = {.blend_parameter = MU_NO_INDEX, .speed = 1};
    bool returns = json_object_get(value, "then") != NULL;
    bool loops = !returns;
    if (!mu_config_keys(file, value, "a state", keys) || !mu_config_bool(file, value, "loop", &loops) ||
        !mu_config_float(file, value, "speed", 0, MU_MAX_SPEED, &state.speed) ||
        !mu_controller_read_float_name(draft, file, value, "speed_parameter", &state.speed_parameter)) {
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
        return MU_CONFIG_FAIL(file, value, "both layers have a state '%s'; rename one", name);
    }
    if (draft->states.count == MU_MAX_STATES) {
        return MU_CONFIG_FAIL(file, value, "a controller has room for %d states; remove some", MU_MAX_STATES);
    }
    state.loops = loops;
    return read_motion(reader, value, &state) && mu_name_list_add(draft->arena, &draft->state_names, name) &&
           MU_LIST_PUSH(draft->arena, &draft->states, state);
}

static bool has_trigger(const mu_controller_draft *draft, const mu_transition *transition) {
    for (uint32_t i = 0; i < transition->condition_count; i++) {
        uint32_t parameter = draft->conditions.items[transition->first_condition + i].parameter;
        if (draft->parameters.items[parameter].type == MU_PARAMETER_TRIGGER) {
            return true;
        }
    }
    return false;
}

static bool read_origins(layer_reader *reader, const json_t *value, rule *read) {
    const mu_config *file = reader->file;
    const mu_state *states = &reader->draft->states.items[reader->layer.first_state];
    const mu_transition *transition = &read->transition;
    json_t *from = NULL;
    if (!mu_config_strings(file, value, "from", &from)) {
        return false;
    }
    // A condition that stays true would restart its own target for ever.
    bool may_restart = transition->at_end || has_trigger(reader->draft, transition);
    for (uint32_t i = 0; !from && i < reader->layer.state_count; i++) {
        bool is_target = reader->layer.first_state + i == transition->target;
        read->leaves[i] = (may_restart || !is_target) && !(transition->at_end && states[i].loops);
    }
    for (size_t i = 0; i < mu_config_string_count(from); i++) {
        const json_t *name = mu_config_string_at(from, i);
        uint32_t state;
        if (!mu_config_choose(file, name, json_string_value(name), reader->states, &state)) {
            return false;
        }
        if (transition->at_end && states[state].loops) {
            return MU_CONFIG_FAIL(file, name, "'%s' loops, so it has no end; give it \"loop\": false",
                                  json_string_value(name));
        }
        read->leaves[state] = true;
    }
    return true;
}

static bool read_rule(layer_reader *reader, const json_t *value, rule *read) {
    static const char *const keys[] = {"from", "to", "when", "at_end", "fade", NULL};
    const mu_config *file = reader->file;
    mu_transition *transition = &read->transition;
    bool at_end = false;
    transition->fade = reader->fade;
    read->leaves = MU_NEW(reader->draft->arena, bool, reader->layer.state_count);
    if (!read->leaves || !mu_config_keys(file, value, "a transition", keys) ||
        !mu_config_require(file, value, "to") ||
        !mu_config_choice(file, value, "to", reader->states, &transition->target) ||
        !mu_config_bool(file, value, "at_end", &at_end) ||
        !mu_config_float(file, value, "fade", 0, MU_MAX_FADE, &transition->fade) ||
        !mu_controller_read_conditions(reader->draft, file, value, transition)) {
        return false;
    }
    if (!at_end && transition->condition_count == 0) {
        return MU_CONFIG_FAIL(file, value,
                              "the transition would be taken at once; add \"when\" or \"at_end\"");
    }
    transition->target += reader->layer.first_state;
    transition->at_end = at_end;
    return read_origins(reader, value, read);
}

// The listed transitions that leave the state, in order, and then its own "then".
static bool add_exits(layer_reader *reader, uint32_t index, const json_t *value, const rule *rules,
                      size_t rule_count) {
    mu_controller_draft *draft = reader->draft;
    mu_state *state = &draft->states.items[reader->layer.first_state + index];
    state->first_transition = (uint32_t)draft->transitions.count;
    for (size_t i = 0; i < rule_count; i++) {
        if (rules[i].leaves[index] && !MU_LIST_PUSH(draft->arena, &draft->transitions, rules[i].transition)) {
            return false;
        }
    }
    mu_transition back = {.target = MU_NO_INDEX, .fade = reader->fade, .at_end = true};
    if (!mu_config_choice(reader->file, value, "then", reader->states, &back.target) ||
        !mu_config_float(reader->file, value, "fade_out", 0, MU_MAX_FADE, &back.fade)) {
        return false;
    }
    if (back.target != MU_NO_INDEX) {
        back.target += reader->layer.first_state;
        (void)MU_LIST_PUSH(draft->arena, &draft->transitions, back);
    }
    state->transition_count = (uint32_t)draft->transitions.count - state->first_transition;
    return draft->transitions.count <= MU_MAX_TRANSITIONS ||
           MU_CONFIG_FAIL(reader->file, value, "the states have over %d transitions in all; remove some",
                          MU_MAX_TRANSITIONS);
}

static bool read_transitions(layer_reader *reader, const json_t *layer, json_t *states) {
    json_t *listed = NULL;
    bool read = mu_config_array(reader->file, layer, "transitions", &listed);
    size_t count = json_array_size(listed);
    rule *rules = MU_NEW(reader->draft->arena, rule, count);
    read &= !reader->draft->arena->failed;
    for (size_t i = 0; read && i < count; i++) {
        read = read_rule(reader, json_array_get(listed, i), &rules[i]);
    }
    const char *const *names = reader->states.items;
    for (uint32_t i = 0; read && i < reader->layer.state_count; i++) {
        read = add_exits(reader, i, json_object_get(states, names[i]), rules, count);
    }
    return read;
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
    reader->draft->node_mask = weights;
    return true;
}

static bool read_overlay(layer_reader *reader, const json_t *value) {
    static const char *const overlay_keys[] = {"mask", "weight", "weight_parameter"};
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
    return mu_config_float(file, value, "weight", 0, 1, &reader->layer.weight) &&
           mu_controller_read_float_name(reader->draft, file, value, "weight_parameter",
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
    static const char *const keys[] = {"name", "states", "transitions",      "start", "fade",
                                       "mask", "weight", "weight_parameter", NULL};
    layer_reader reader = {.draft = draft, .file = file, .fade = DEFAULT_FADE};
    mu_controller_layer *layer = &reader.layer;
    *layer = (mu_controller_layer){
        .first_state = (uint32_t)draft->states.count, .weight = 1, .weight_parameter = MU_NO_INDEX};
    const char *layer_name = "";
    json_t *states = NULL;
    return mu_config_keys(file, value, "a layer", keys) &&
           mu_config_string(file, value, "name", &layer_name) &&
           mu_config_float(file, value, "fade", 0, MU_MAX_FADE, &reader.fade) &&
           mu_config_object(file, value, "states", &states) && read_overlay(&reader, value) &&
           read_states(&reader, value, states) && read_transitions(&reader, value, states) &&
           read_start(&reader, value) && mu_name_list_add(draft->arena, &draft->layer_names, layer_name) &&
           MU_LIST_PUSH(draft->arena, &draft->layers, *layer);
}

bool mu_controller_read_layers(mu_controller_draft *draft, const mu_config *file) {
    json_t *layers = NULL;
    bool read = mu_config_array(file, file->root, "layers", &layers);
    if (json_array_size(layers) > MU_MAX_LAYERS) {
        return MU_CONFIG_FAIL(file, layers,
                              "a controller has a base layer and one over it; remove the others");
    }
    for (size_t i = 0; read && i < json_array_size(layers); i++) {
        read = read_layer(draft, file, json_array_get(layers, i));
    }
    return read;
}
