#include "runtime/asset/controller.h"

#include "runtime/asset/load.h"
#include "runtime/asset/version_1.h"

#define LARGEST_NUMBER 1e9F // keeps all sums and products finite
#define NO_LENGTH 1e-4F     // seconds
#define LONGEST_POSE 0.1F   // seconds: exporters give a single key a frame or two

typedef struct array_reader {
    mu_section_reader from;
    mu_arena *arena;
    bool is_version_1;
} array_reader;

static const void *take_records(array_reader *reader, uint32_t count, size_t old_size, size_t size) {
    const void *records = mu_section_take(&reader->from, count, reader->is_version_1 ? old_size : size);
    return reader->is_version_1 ? mu_widen_records(reader->arena, records, count, old_size, size) : records;
}

static bool find_arrays(mu_controller *to, array_reader *reader) {
    mu_section_reader *from = &reader->from;
    const mu_controller_header *header = take_records(reader, 1, MU_CONTROLLER_HEADER_SIZE_1, sizeof *header);
    if (!header) {
        return false;
    }
    *to = (mu_controller){.header = *header};
    to->clips = mu_section_take(from, header->clip_count, sizeof *to->clips);
    to->markers = mu_section_take(from, header->marker_count, sizeof *to->markers);
    to->root_keys = mu_section_take(from, header->root_key_count, sizeof *to->root_keys);
    to->parameters =
        take_records(reader, header->parameter_count, MU_PARAMETER_SIZE_1, sizeof *to->parameters);
    to->layers = take_records(reader, header->layer_count, MU_LAYER_SIZE_1, sizeof *to->layers);
    to->states = take_records(reader, header->state_count, MU_STATE_SIZE_1, sizeof *to->states);
    to->points = take_records(reader, header->point_count, MU_POINT_SIZE_1, sizeof *to->points);
    to->transitions =
        take_records(reader, header->transition_count, MU_TRANSITION_SIZE_1, sizeof *to->transitions);
    to->conditions = mu_section_take(from, header->condition_count, sizeof *to->conditions);
    to->mask = mu_section_take(from, header->mask_count, sizeof *to->mask);
    to->event_names = mu_section_take(from, header->event_count, sizeof *to->event_names);
    to->triangles = mu_section_take(from, header->triangle_count, sizeof *to->triangles);
    to->sync_phases = mu_section_take(from, header->sync_phase_count, sizeof *to->sync_phases);
    to->chains = mu_section_take(from, header->chain_count, sizeof *to->chains);
    to->text = mu_section_take(from, header->text_size, 1);
    return !reader->arena->failed && to->text && header->text_size > 0 &&
           to->text[header->text_size - 1] == '\0';
}

static bool is_within(float value, float low, float high) {
    return value >= low && value <= high;
}

static bool is_number(float value) {
    return fabsf(value) <= LARGEST_NUMBER;
}

static bool names_number(const mu_controller *controller, uint32_t parameter) {
    return parameter < controller->header.parameter_count &&
           mu_parameter_is_number(&controller->parameters[parameter]);
}

static bool is_optional_number(const mu_controller *controller, uint32_t parameter) {
    return parameter == MU_NO_INDEX || names_number(controller, parameter);
}

static bool timelines_are_valid(const mu_controller *controller) {
    const mu_controller_header *header = &controller->header;
    bool valid = true;
    uint64_t root_keys_claimed = 0; // so that reading each clip's stays linear
    for (uint32_t i = 0; i < header->clip_count; i++) {
        const mu_timeline *clip = &controller->clips[i];
        root_keys_claimed += clip->root_key_count;
        valid &= root_keys_claimed <= header->root_key_count;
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
    bool valid = header->parameter_count <= MU_MAX_NUMBERS + MU_MAX_FLAGS;
    for (uint32_t i = 0; i < header->parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        bool smooths = parameter->smoothing > 0;
        uint32_t slots = mu_parameter_is_number(parameter) ? MU_MAX_NUMBERS - smooths : MU_MAX_FLAGS;
        valid &= parameter->name < header->text_size && parameter->type < MU_PARAMETER_TYPE_COUNT &&
                 parameter->slot < slots && is_number(parameter->initial) &&
                 is_within(parameter->smoothing, 0, parameter->type == MU_PARAMETER_FLOAT ? MU_MAX_FADE : 0);
    }
    for (uint32_t i = 0; i < header->condition_count; i++) {
        const mu_condition *condition = &controller->conditions[i];
        valid &= condition->parameter < header->parameter_count && condition->comparison <= MU_NOT_EQUAL &&
                 is_number(condition->value);
    }
    return valid;
}

static bool reference_is_valid(const mu_controller *controller, mu_reference_pose reference) {
    return (reference.clip == MU_REFERENCE_REST || reference.clip < controller->header.clip_count) &&
           is_within(reference.time, 0, LARGEST_NUMBER);
}

static bool follows(const mu_state *state, const mu_blend_point *point) {
    const mu_blend_point *before = point - 1;
    if (state->blend_type == MU_BLEND_DIRECTIONAL) {
        return point->x > 0 &&
               (before->x == 0 || point->y > before->y || (point->y == before->y && point->x > before->x));
    }
    return state->blend_type == MU_BLEND_FREEFORM || point->x > before->x;
}

static bool points_are_valid(const mu_controller *controller, const mu_state *state) {
    bool valid = mu_load_within(state->first_point, state->point_count, controller->header.point_count);
    for (uint32_t i = 0; valid && i < state->point_count; i++) {
        const mu_blend_point *point = &controller->points[state->first_point + i];
        valid = point->clip < controller->header.clip_count && is_number(point->x) && is_number(point->y) &&
                (i == 0 || follows(state, point)) &&
                (state->blend_type != MU_BLEND_DIRECTIONAL || (point->x >= 0 && fabsf(point->y) <= MU_PI));
    }
    return valid;
}

static bool blend_space_is_valid(const mu_controller *controller, const mu_state *state) {
    if (state->blend_type == MU_BLEND_1D) {
        return is_optional_number(controller, state->blend_parameter);
    }
    bool valid = state->blend_type <= MU_BLEND_FREEFORM && state->point_count >= 2 &&
                 state->point_count <= MU_MAX_BLEND_POINTS &&
                 names_number(controller, state->blend_parameter) &&
                 names_number(controller, state->y_parameter);
    if (state->blend_type != MU_BLEND_FREEFORM) {
        return valid;
    }
    valid = valid && state->triangle_count > 0 && state->triangle_count <= 2 * MU_MAX_BLEND_POINTS &&
            mu_load_within(state->first_triangle, state->triangle_count, controller->header.triangle_count) &&
            is_number(state->axis_scales[0]) && is_number(state->axis_scales[1]);
    for (uint32_t i = 0; valid && i < 3 * state->triangle_count; i++) {
        valid = controller->triangles[state->first_triangle + i / 3].corners[i % 3] < state->point_count;
    }
    return valid;
}

static bool sync_is_valid(const mu_controller *controller, const mu_state *state) {
    uint64_t count = (uint64_t)state->sync_count * state->point_count;
    bool valid = state->sync_count <= MU_MAX_SYNC_EVENTS && (state->sync_count == 0 || state->loops) &&
                 mu_load_within(state->first_sync_phase, count, controller->header.sync_phase_count);
    for (uint64_t i = 0; valid && i < count; i++) {
        const float *phase = &controller->sync_phases[state->first_sync_phase + i];
        const float *first = phase - i % state->sync_count;
        valid = phase == first ? *phase >= 0 && *phase < 1 : *phase > phase[-1] && *phase < *first + 1;
    }
    return valid;
}

static bool state_is_valid(const mu_controller *controller, const mu_controller_layer *layer,
                           const mu_state *state) {
    const mu_controller_header *header = &controller->header;
    bool valid = is_within(state->speed, header->plays_backwards ? -MU_MAX_SPEED : 0, MU_MAX_SPEED) &&
                 mu_load_within(state->first_transition, state->transition_count, header->transition_count) &&
                 is_optional_number(controller, state->speed_parameter) &&
                 (state->point_count > 0 || layer != controller->layers) &&
                 (!layer->additive || reference_is_valid(controller, state->reference)) &&
                 points_are_valid(controller, state) && blend_space_is_valid(controller, state) &&
                 sync_is_valid(controller, state);
    for (uint32_t i = 0; valid && i < state->transition_count; i++) {
        const mu_transition *transition = &controller->transitions[state->first_transition + i];
        valid = mu_layer_has_state(layer, transition->target) &&
                is_within(transition->fade, 0, MU_MAX_FADE) &&
                mu_load_within(transition->first_condition, transition->condition_count,
                               header->condition_count) &&
                !(transition->at_end && state->loops) && is_within(transition->offset, 0, 1);
    }
    return valid;
}

static bool layer_is_valid(const mu_controller *controller, const mu_controller_layer *layer) {
    const mu_controller_header *header = &controller->header;
    bool valid = layer->name < header->text_size && is_within(layer->weight, 0, 1) &&
                 mu_load_within(layer->first_state, layer->state_count, header->state_count) &&
                 mu_layer_has_state(layer, layer->start) &&
                 is_optional_number(controller, layer->weight_parameter);
    if (layer->additive) {
        valid = valid && layer != controller->layers &&
                (layer->reference.clip == MU_REFERENCE_OWN_START ||
                 reference_is_valid(controller, layer->reference));
    }
    for (uint32_t i = 0; valid && i < layer->state_count; i++) {
        valid = state_is_valid(controller, layer, &controller->states[layer->first_state + i]);
    }
    return valid;
}

static bool machine_is_valid(const mu_controller *controller, uint32_t joint_count) {
    const mu_controller_header *header = &controller->header;
    bool valid =
        header->layer_count <= MUSTER_MAX_LAYERS && header->state_count <= MU_MAX_STATES &&
        header->transition_count <= MU_MAX_TRANSITIONS &&
        header->mask_count == (header->layer_count > 1 ? (header->layer_count - 1) * joint_count : 0);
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

static bool chains_are_valid(const mu_controller *controller, uint32_t joint_count) {
    bool valid = controller->header.chain_count <= MU_MAX_IK_CHAINS;
    for (uint32_t i = 0; valid && i < controller->header.chain_count; i++) {
        const mu_ik_chain *chain = &controller->chains[i];
        valid = chain->name < controller->header.text_size && chain->type <= MU_CHAIN_TWO_BONE &&
                chain->bone_count >= 1 && chain->bone_count <= MU_MAX_CHAIN_BONES &&
                (chain->type == MU_CHAIN_LOOK_AT || chain->bone_count == 3) &&
                is_within(mu_length(chain->axis), 0.99F, 1.01F) &&
                (chain->anchor == MU_NO_INDEX || chain->anchor < joint_count) &&
                mu_load_finite(&chain->anchor_offset, sizeof chain->anchor_offset) &&
                is_within(chain->fade_start, 0, chain->fade_end) && is_number(chain->fade_end);
        for (const mu_chain_bone *bone = chain->bones; valid && bone < chain->bones + chain->bone_count;
             bone++) {
            valid =
                bone->joint < joint_count && is_within(bone->share, 0, 1) && is_within(bone->limit, 0, MU_PI);
        }
    }
    return valid;
}

static bool work_out_the_rest(mu_controller *controller, mu_arena *arena) {
    for (uint32_t i = 0; i < controller->header.parameter_count; i++) {
        const mu_parameter *parameter = &controller->parameters[i];
        bool smooths = parameter->smoothing > 0;
        controller->smooths |= smooths;
        if (mu_parameter_is_number(parameter)) {
            controller->number_count = MU_MAX(controller->number_count, parameter->slot + 1 + smooths);
        } else {
            controller->flag_words = MU_MAX(controller->flag_words, parameter->slot / 32 + 1);
        }
    }
    controller->traits = MU_NEW(arena, mu_clip_traits, controller->header.clip_count);
    for (uint32_t i = 0; controller->traits && i < controller->header.clip_count; i++) {
        const mu_timeline *clip = &controller->clips[i];
        controller->traits[i].is_pose = clip->duration < NO_LENGTH;
        for (uint32_t key = 0; key < clip->root_key_count; key++) {
            controller->traits[i].turns |= controller->root_keys[clip->first_root_key + key].turn != 0;
        }
    }
    return controller->traits != NULL;
}

bool mu_controller_open(mu_controller *controller, mu_arena *arena, const void *data, size_t size,
                        uint32_t version, uint32_t clip_count, uint32_t joint_count, muster_error *error) {
    const char *damaged = NULL;
    if (!find_arrays(controller, &(array_reader){{data, size}, arena, version == 1})) {
        damaged = "size";
    } else if (controller->header.clip_count != clip_count || clip_count > UINT16_MAX ||
               !timelines_are_valid(controller)) {
        damaged = "clips";
    } else if (!parameters_are_valid(controller)) {
        damaged = "parameters";
    } else if (!machine_is_valid(controller, joint_count)) {
        damaged = "states";
    } else if (!chains_are_valid(controller, joint_count)) {
        damaged = "IK chains";
    } else if (work_out_the_rest(controller, arena)) {
        return true;
    }
    return mu_arena_ok(arena, error) &&
           MU_FAIL(error, MUSTER_ERROR_DATA,
                   "the controller section is damaged in its %s; bake the file again", damaged);
}

void mu_controller_mark_still(mu_controller *controller, uint32_t clip) {
    const mu_timeline *timeline = &controller->clips[clip];
    controller->traits[clip].is_still = true;
    controller->traits[clip].is_pose |= timeline->duration < LONGEST_POSE && timeline->marker_count == 0;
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

const char *mu_controller_layer_name(const mu_controller *controller, uint32_t layer) {
    return layer < controller->header.layer_count ? controller->text + controller->layers[layer].name : NULL;
}

const char *mu_controller_chain_name(const mu_controller *controller, uint32_t chain) {
    return chain < controller->header.chain_count ? controller->text + controller->chains[chain].name : NULL;
}

const char *mu_parameter_type_name(uint32_t type) {
    static const char *const names[MU_PARAMETER_TYPE_COUNT] = {"float", "bool", "trigger", "int"};
    return names[type];
}
