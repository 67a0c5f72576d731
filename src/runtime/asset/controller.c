#include "runtime/asset/controller.h"

#include <math.h>

#define LARGEST_NUMBER 1e9F // keeps all sums and products finite

typedef struct cursor {
    const char *at;
    size_t left;
    bool overrun;
} cursor;

static const void *take(cursor *from, uint32_t count, size_t size) {
    if (count > from->left / size) {
        from->overrun = true;
        return NULL;
    }
    const char *start = from->at;
    from->at += count * size;
    from->left -= count * size;
    return start;
}

static bool find_arrays(mu_controller *to, const void *data, size_t size) {
    cursor from = {data, size, false};
    const mu_controller_header *header = take(&from, 1, sizeof *header);
    if (!header) {
        return false;
    }
    to->header = *header;
    to->clips = take(&from, header->clip_count, sizeof *to->clips);
    to->markers = take(&from, header->marker_count, sizeof *to->markers);
    to->root_keys = take(&from, header->root_key_count, sizeof *to->root_keys);
    to->parameters = take(&from, header->parameter_count, sizeof *to->parameters);
    to->layers = take(&from, header->layer_count, sizeof *to->layers);
    to->states = take(&from, header->state_count, sizeof *to->states);
    to->points = take(&from, header->point_count, sizeof *to->points);
    to->transitions = take(&from, header->transition_count, sizeof *to->transitions);
    to->conditions = take(&from, header->condition_count, sizeof *to->conditions);
    to->mask = take(&from, header->mask_count, sizeof *to->mask);
    to->event_names = take(&from, header->event_count, sizeof *to->event_names);
    to->text = take(&from, header->text_size, 1);
    return !from.overrun && header->text_size > 0 && to->text[header->text_size - 1] == '\0';
}

static bool is_within(float value, float low, float high) {
    return value >= low && value <= high;
}

static bool is_number(float value) {
    return fabsf(value) <= LARGEST_NUMBER;
}

static bool range_fits(uint32_t first, uint32_t count, uint32_t total) {
    return first <= total && count <= total - first;
}

static bool is_optional_float(const mu_controller *controller, uint32_t parameter) {
    return parameter == MU_NO_INDEX || (parameter < controller->header.parameter_count &&
                                        controller->parameters[parameter].type == MU_PARAMETER_FLOAT);
}

static bool timelines_are_sound(const mu_controller *controller) {
    const mu_controller_header *header = &controller->header;
    bool sound = true;
    for (uint32_t i = 0; i < header->clip_count; i++) {
        const mu_timeline *clip = &controller->clips[i];
        sound &= is_within(clip->duration, 0, LARGEST_NUMBER) && clip->root_key_count != 1 &&
                 range_fits(clip->first_marker, clip->marker_count, header->marker_count) &&
                 range_fits(clip->first_root_key, clip->root_key_count, header->root_key_count);
    }
    for (uint32_t i = 0; i < header->marker_count; i++) {
        const mu_marker *marker = &controller->markers[i];
        sound &= is_within(marker->phase, 0, 1) && marker->event < header->event_count;
    }
    for (uint32_t i = 0; i < header->root_key_count; i++) {
        const mu_root_motion *key = &controller->root_keys[i];
        sound &= is_number(key->x) && is_number(key->z) && is_number(key->turn);
    }
    for (uint32_t i = 0; i < header->event_count; i++) {
        sound &= controller->event_names[i] < header->text_size;
    }
    return sound;
}

static bool parameters_are_sound(const mu_controller *controller) {
    const mu_controller_header *header = &controller->header;
    bool sound = true;
    for (uint32_t i = 0; i < header->parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        uint32_t slots = parameter->type == MU_PARAMETER_FLOAT ? MU_MAX_FLOATS : MU_MAX_FLAGS;
        sound &= parameter->name < header->text_size && parameter->type <= MU_PARAMETER_TRIGGER &&
                 parameter->slot < slots && is_number(parameter->initial);
    }
    for (uint32_t i = 0; i < header->condition_count; i++) {
        const mu_condition *condition = &controller->conditions[i];
        sound &= condition->parameter < header->parameter_count && condition->comparison <= MU_AT_MOST &&
                 is_number(condition->value);
    }
    return sound;
}

static bool layer_has_state(const mu_controller_layer *layer, uint32_t state) {
    return state >= layer->first_state && state - layer->first_state < layer->state_count;
}

static bool state_is_sound(const mu_controller *controller, const mu_controller_layer *layer,
                           const mu_state *state) {
    const mu_controller_header *header = &controller->header;
    bool sound = state->name < header->text_size && is_within(state->speed, 0, MU_MAX_SPEED) &&
                 range_fits(state->first_point, state->point_count, header->point_count) &&
                 range_fits(state->first_transition, state->transition_count, header->transition_count) &&
                 is_optional_float(controller, state->blend_parameter) &&
                 is_optional_float(controller, state->speed_parameter) &&
                 (state->point_count > 0 || layer != controller->layers);
    for (uint32_t i = 0; sound && i < state->point_count; i++) {
        const mu_blend_point *point = &controller->points[state->first_point + i];
        sound = point->clip < header->clip_count && is_number(point->position) &&
                (i == 0 || point->position > point[-1].position);
    }
    for (uint32_t i = 0; sound && i < state->transition_count; i++) {
        const mu_transition *transition = &controller->transitions[state->first_transition + i];
        sound =
            layer_has_state(layer, transition->target) && is_within(transition->fade, 0, MU_MAX_FADE) &&
            range_fits(transition->first_condition, transition->condition_count, header->condition_count) &&
            !(transition->at_end && state->loops);
    }
    return sound;
}

static bool layer_is_sound(const mu_controller *controller, const mu_controller_layer *layer) {
    const mu_controller_header *header = &controller->header;
    bool sound = layer->name < header->text_size && is_within(layer->weight, 0, 1) &&
                 range_fits(layer->first_state, layer->state_count, header->state_count) &&
                 layer_has_state(layer, layer->start) &&
                 is_optional_float(controller, layer->weight_parameter);
    for (uint32_t i = 0; sound && i < layer->state_count; i++) {
        sound = state_is_sound(controller, layer, &controller->states[layer->first_state + i]);
    }
    return sound;
}

static bool machine_is_sound(const mu_controller *controller, uint32_t joint_count) {
    const mu_controller_header *header = &controller->header;
    bool sound = header->layer_count <= MU_MAX_LAYERS && header->state_count <= MU_MAX_STATES &&
                 header->transition_count <= MU_MAX_TRANSITIONS &&
                 header->mask_count == (header->layer_count > 1 ? joint_count : 0);
    for (uint32_t i = 0; sound && i < header->layer_count; i++) {
        sound = layer_is_sound(controller, &controller->layers[i]);
    }
    for (uint32_t i = 0; sound && i < header->state_count; i++) {
        sound = controller->states[i].name < header->text_size;
    }
    for (uint32_t i = 0; sound && i < header->mask_count; i++) {
        sound = is_within(controller->mask[i], 0, 1);
    }
    return sound;
}

bool mu_controller_open(mu_controller *controller, const void *data, size_t size, uint32_t clip_count,
                        uint32_t joint_count, muster_error *error) {
    const char *damaged = NULL;
    if (!find_arrays(controller, data, size)) {
        damaged = "size";
    } else if (controller->header.clip_count != clip_count || clip_count > UINT16_MAX ||
               !timelines_are_sound(controller)) {
        damaged = "clips";
    } else if (!parameters_are_sound(controller)) {
        damaged = "parameters";
    } else if (!machine_is_sound(controller, joint_count)) {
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
