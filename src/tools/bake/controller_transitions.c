// A layer's transitions.
#include "tools/bake/controller_draft.h"

#define DEFAULT_FADE 0.2F // seconds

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
    for (size_t i = 0; i < mu_config_count(from); i++) {
        const json_t *name = mu_config_at(from, i);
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

static bool read_entry(layer_reader *reader, const json_t *value, mu_transition *transition) {
    static const char *const keys[] = {"interrupt", "keep_phase", "offset", NULL};
    bool interrupts = false;
    bool keeps_phase = false;
    bool read = mu_controller_allow_keys(reader->draft, reader->file, value, keys) &&
                mu_config_bool(reader->file, value, "interrupt", &interrupts) &&
                mu_config_bool(reader->file, value, "keep_phase", &keeps_phase) &&
                mu_config_float(reader->file, value, "offset", 0, 1, &transition->offset);
    transition->interrupts = interrupts;
    transition->keeps_phase = keeps_phase;
    return read;
}

static bool read_rule(layer_reader *reader, const json_t *value, rule *read) {
    static const char *const keys[] = {"from",      "to",         "when",   "at_end", "fade",
                                       "interrupt", "keep_phase", "offset", NULL};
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
        !read_entry(reader, value, transition) ||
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

bool mu_controller_read_transitions(mu_controller_draft *draft, const mu_config *file, const json_t *value,
                                    const mu_controller_layer *layer, mu_names names) {
    layer_reader *reader = &(layer_reader){draft, file, *layer, names, DEFAULT_FADE};
    json_t *listed = NULL;
    bool read = mu_config_float(file, value, "fade", 0, MU_MAX_FADE, &reader->fade) &&
                mu_config_array(file, value, "transitions", &listed);
    size_t count = json_array_size(listed);
    rule *rules = MU_NEW(reader->draft->arena, rule, count);
    read &= !reader->draft->arena->failed;
    for (size_t i = 0; read && i < count; i++) {
        read = read_rule(reader, json_array_get(listed, i), &rules[i]);
    }
    const json_t *states = json_object_get(value, "states");
    for (uint32_t i = 0; read && i < reader->layer.state_count; i++) {
        read = add_exits(reader, i, json_object_get(states, mu_names_at(names, i)), rules, count);
    }
    return read;
}
