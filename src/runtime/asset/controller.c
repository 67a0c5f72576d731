#include "runtime/asset/controller.h"

#include "runtime/asset/load.h"

#define LARGEST_NUMBER 1e9F // keeps all sums and products finite

static bool find_arrays(mu_controller *to, const void *data, size_t size) {
    mu_section_reader from = {data, size};
    const mu_controller_header *header = mu_section_take(&from, 1, sizeof *header);
    if (!header) {
        return false;
    }
    to->header = *header;
    to->clips = mu_section_take(&from, header->clip_count, sizeof *to->clips);
    to->markers = mu_section_take(&from, header->marker_count, sizeof *to->markers);
    to->root_keys = mu_section_take(&from, header->root_key_count, sizeof *to->root_keys);
    to->parameters = mu_section_take(&from, header->parameter_count, sizeof *to->parameters);
    to->layers = mu_section_take(&from, header->layer_count, sizeof *to->layers);
    to->states = mu_section_take(&from, header->state_count, sizeof *to->states);
    to->points = mu_section_take(&from, header->point_count, sizeof *to->points);
    to->transitions = mu_section_take(&from, header->transition_count, sizeof *to->transitions);
    to->conditions = mu_section_take(&from, header->condition_count, sizeof *to->conditions);
    to->mask = mu_section_take(&from, header->mask_count, sizeof *to->mask);
    to->event_names = mu_section_take(&from, header->event_count, sizeof *to->event_names);
    to->text = mu_section_take(&from, header->text_size, 1);
    return from.next && header->text_size > 0 && to->text[header->text_size - 1] == '\0';
}

static bool is_within(float value, float low, float high) {
    return value >= low && value <= high;
}

static bool is_number(float value) {
    return fabsf(value) <= LARGEST_NUMBER;
}

static bool is_optional_float(const mu_controller *controller, uint32_t parameter) {
    return parameter == MU_NO_INDEX || (parameter < controller->header.parameter_count &&
                                        controller->parameters[parameter].type == MU_PARAMETER_FLOAT);
}

static bool timelines_are_valid(const mu_controller *controller) {
    const mu_controller_header *header = &controller->header;
    bool valid = true;
    for (uint32_t i = 0; i < header->clip_count; i++) {
        const mu_timeline *clip = &controller->clips[i];
        valid &= is_within(clip->duration, 0, LARGEST_NUMBER) && clip->root_key_count != 1 &&
                 mu_load_within(clip->first_marker, clip->marker_count, header->marker_count) &&
                 mu_load_within(clip->first_root_key, clip->root_key_count, header->root_key_count);
    }
    for (uint32_t i = 0; i < header->marker_count; i++) {
        const mu_marker *marker = &controller->markers[i];
        valid &= is_within(marker->phase, 0, 1) && marker->event < header->event_count;
    }
    for (uint32_t i = 0; i < header->root_key_count; i++) {
        const mu_root_motion *key = &controller->root_keys[i];
        valid &= is_number(key->x) && is_number(key->z) && is_number(key->turn);
    }
    for (uint32_t i = 0; i < header->event_count; i++) {
        valid &= controller->event_names[i] < header->text_size;
    }
    return valid;
}

static bool parameters_are_valid(const mu_controller *controller) {
    const mu_controller_header *header = &controller->header;
    bool valid = true;
    for (uint32_t i = 0; i < header->parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        uint32_t slots = parameter->type == MU_PARAMETER_FLOAT ? MU_MAX_FLOATS : MU_MAX_FLAGS;
        valid &= parameter->name < header->text_size && parameter->type <= MU_PARAMETER_TRIGGER &&
                 parameter->slot < slots && is_number(parameter->initial);
    }
    for (uint32_t i = 0; i < header->condition_count; i++) {
        const mu_condition *condition = &controller->conditions[i];
        valid &= condition->parameter < header->parameter_count && condition->comparison <= MU_AT_MOST &&
                 is_number(condition->value);
    }
    return valid;
}

static bool layer_has_state(const mu_controller_layer *layer, uint32_t state) {
    return state >= layer->first_state && state - layer->first_state < layer->state_count;
}

static bool state_is_valid(const mu_controller *controller, const mu_controller_layer *layer,
                           const mu_state *state) {
    const mu_controller_header *header = &controller->header;
    bool valid = state->name < header->text_size && is_within(state->speed, 0, MU_MAX_SPEED) &&
                 mu_load_within(state->first_point, state->point_count, header->point_count) &&
                 mu_load_within(state->first_transition, state->transition_count, header->transition_count) &&
                 is_optional_float(controller, state->blend_parameter) &&
                 is_optional_float(controller, state->speed_parameter) &&
                 (state->point_count > 0 || layer != controller->layers);
    for (uint32_t i = 0; valid && i < state->point_count; i++) {
        const mu_blend_point *point = &controller->points[state->first_point + i];
        valid = point->clip < header->clip_count && is_number(point->position) &&
                (i == 0 || point->position > point[-1].position);
    }
    for (uint32_t i = 0; valid && i < state->transition_count; i++) {
        const mu_transition *transition = &controller->transitions[state->first_transition + i];
        valid = layer_has_state(layer, transition->target) && is_within(transition->fade, 0, MU_MAX_FADE) &&
                mu_load_within(transition->first_condition, transition->condition_count,
                               header->condition_count) &&
                !(transition->at_end && state->loops);
    }
    return valid;
}

static bool layer_is_valid(const mu_controller *controller, const mu_controller_layer *layer) {
    const mu_controller_header *header = &controller->header;
    bool valid = layer->name < header->text_size && is_within(layer->weight, 0, 1) &&
                 mu_load_within(layer->first_state, layer->state_count, header->state_count) &&
                 layer_has_state(layer, layer->start) &&
                 is_optional_float(controller, layer->weight_parameter);
    for (uint32_t i = 0; valid && i < layer->state_count; i++) {
        valid = state_is_valid(controller, layer, &controller->states[layer->first_state + i]);
    }
    return valid;
}

static bool machine_is_valid(const mu_controller *controller, uint32_t joint_count) {
    const mu_controller_header *header = &controller->header;
    bool valid = header->layer_count <= MU_MAX_LAYERS && header->state_count <= MU_MAX_STATES &&
                 header->transition_count <= MU_MAX_TRANSITIONS &&
                 header->mask_count == (header->layer_count > 1 ? joint_count : 0);
    for (uint32_t i = 0; valid && i < header->layer_count; i++) {
        valid = layer_is_valid(controller, &controller->layers[i]);
    }
    for (uint32_t i = 0; valid && i < header->state_count; i++) {
        valid = controller->states[i].name < header->text_size;
    }
    for (uint32_t i = 0; valid && i < header->mask_count; i++) {
        valid = is_within(controller->mask[i], 0, 1);
    }
    return valid;
}

bool mu_controller_open(mu_controller *controller, const void *data, size_t size, uint32_t clip_count,
                        uint32_t joint_count, muster_error *error) {
    const char *damaged = NULL;
    if (!find_arrays(controller, data, size)) {
        damaged = "size";
    } else if (controller->header.clip_count != clip_count || clip_count > UINT16_MAX ||
               !timelines_are_valid(controller)) {
        damaged = "clips";
    } else if (!parameters_are_valid(controller)) {
        damaged = "parameters";
    } else if (!machine_is_valid(controller, joint_count)) {
        damaged = "states";
    }
    return !damaged || MU_FAIL(error, MUSTER_ERROR_DATA,
                               "the controller section is damaged in its %s; bake the file again", damaged);
}

const char *mu_controller_parameter_name(const mu_controller *controller, uint32_t parameter) {
    bool exists = parameter < controller->header.parameter_count;
    return exists ? controller->text + controller->parameters[parameter].name : NULL;
}

const char *mu_controller_state_name(const mu_controller *controller, uint32_t state) {
    return state < controller->header.state_count ? controller->text + controller->states[state].name : NULL;
}

const char *mu_controller_event_name(const mu_controller *controller, uint32_t event) {
    return event < controller->header.event_count ? controller->text + controller->event_names[event] : NULL;
}

const char *mu_parameter_type_name(uint32_t type) {
    static const char *const names[] = {"float", "bool", "trigger"};
    return names[type];
}
