// A controller's parameters, and the conditions on them.
#include "tools/bake/controller_draft.h"
#include "tools/support/text.h"

#include <string.h>

#define LARGEST_VALUE 1e9F
#define OPERATOR_LETTERS "<>=!"

#define FLOATS_IN_VERSION_1 6
#define FLAGS_IN_VERSION_1 31

static const char *const type_names[MU_PARAMETER_TYPE_COUNT] = {"float", "bool", "trigger", "int"};

static bool read_type_and_default(const mu_config *file, const json_t *value, mu_parameter *parameter) {
    static const char *const keys[] = {"type", "default", "smoothing", NULL};
    static const char *const trigger_keys[] = {"type", NULL};
    mu_names types = MU_NAMES("parameter type", type_names, MU_COUNT(type_names));
    if (json_is_string(value)) {
        return mu_config_choose(file, value, json_string_value(value), types, &parameter->type);
    }
    if (!mu_config_keys(file, value, "a parameter", keys) || !mu_config_require(file, value, "type") ||
        !mu_config_choice(file, value, "type", types, &parameter->type)) {
        return false;
    }
    if (parameter->type == MU_PARAMETER_FLOAT) {
        return mu_config_float(file, value, "default", -LARGEST_VALUE, LARGEST_VALUE, &parameter->initial) &&
               mu_config_float(file, value, "smoothing", 0, MU_MAX_FADE, &parameter->smoothing);
    }
    if (json_object_get(value, "smoothing")) {
        return MU_CONFIG_FAIL(file, value, "only a float has \"smoothing\"; remove it");
    }
    if (parameter->type == MU_PARAMETER_INT) {
        return mu_config_float(file, value, "default", -MU_MAX_INT, MU_MAX_INT, &parameter->initial) &&
               (parameter->initial == floorf(parameter->initial) ||
                MU_CONFIG_FAIL(file, value, "the \"default\" of an int must be a whole number"));
    }
    if (parameter->type == MU_PARAMETER_TRIGGER) {
        return mu_config_keys(file, value, "a trigger", trigger_keys);
    }
    bool set = false;
    bool read = mu_config_bool(file, value, "default", &set);
    parameter->initial = set ? 1 : 0;
    return read;
}

static bool check_room(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                       const char *name, uint32_t numbers, uint32_t flags) {
    if (draft->is_version_1 && (numbers > FLOATS_IN_VERSION_1 || flags > FLAGS_IN_VERSION_1)) {
        return MU_CONFIG_FAIL(
            file, value, "version 1 has room for %d floats, and %d bools and triggers; write \"version\": 2",
            FLOATS_IN_VERSION_1, FLAGS_IN_VERSION_1);
    }
    return (numbers <= MU_MAX_NUMBERS && flags <= MU_MAX_FLAGS) ||
           MU_CONFIG_FAIL(
               file, value,
               "a controller has room for %d floats and ints, where a smoothed one counts twice, and %d "
               "bools and triggers; remove '%s' or another",
               MU_MAX_NUMBERS, MU_MAX_FLAGS, name);
}

bool mu_controller_read_parameters(mu_controller_draft *draft, const mu_config *file) {
    json_t *parameters = NULL;
    if (!mu_config_object(file, file->root, "parameters", &parameters)) {
        return false;
    }
    uint32_t numbers = 0;
    uint32_t flags = 0;
    const char **names = mu_config_sorted_keys(draft->arena, parameters);
    for (size_t i = 0; names && names[i]; i++) {
        const char *name = names[i];
        const json_t *value = json_object_get(parameters, name);
        mu_parameter parameter = {0};
        if (!mu_controller_allow_keys(draft, file, value, (const char *const[]){"smoothing", NULL}) ||
            !read_type_and_default(file, value, &parameter)) {
            return false;
        }
        if (draft->is_version_1 && parameter.type == MU_PARAMETER_INT) {
            return MU_CONFIG_FAIL(file, value, "ints came with version 2; write \"version\": 2");
        }
        if (!*name || strpbrk(name, OPERATOR_LETTERS)) {
            return MU_CONFIG_FAIL(file, value, "name the parameter '%s' without <, >, = and !", name);
        }
        parameter.slot = mu_parameter_is_number(&parameter) ? numbers++ : flags++;
        numbers += parameter.smoothing > 0;
        if (!check_room(draft, file, value, name, numbers, flags) ||
            !mu_name_list_add(draft->arena, &draft->parameter_names, name) ||
            !MU_LIST_PUSH(draft->arena, &draft->parameters, parameter)) {
            return false;
        }
    }
    return names != NULL;
}

bool mu_controller_choose_number(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                                 const char *key, uint32_t *parameter) {
    if (!mu_config_choose(file, value, json_string_value(value),
                          mu_names_of("parameter", &draft->parameter_names), parameter)) {
        return false;
    }
    const mu_parameter *found = &draft->parameters.items[*parameter];
    return mu_parameter_is_number(found) ||
           MU_CONFIG_FAIL(file, value, "'%s' is a %s; \"%s\" needs a float",
                          draft->parameter_names.items[*parameter], type_names[found->type], key);
}

bool mu_controller_read_number_name(const mu_controller_draft *draft, const mu_config *file,
                                    const json_t *object, const char *key, uint32_t *parameter) {
    const char *name = NULL;
    *parameter = MU_NO_INDEX;
    return mu_config_string(file, object, key, &name) &&
           (!name || mu_controller_choose_number(draft, file, json_object_get(object, key), key, parameter));
}

// Reads such as ">= 0.5".
static bool parse_comparison(const char *text, mu_condition *condition) {
    static const struct {
        const char *sign;
        mu_comparison comparison;
    } signs[] = {{">=", MU_AT_LEAST},  {"<=", MU_AT_MOST}, {"==", MU_EQUAL},
                 {"!=", MU_NOT_EQUAL}, {">", MU_ABOVE},    {"<", MU_BELOW}};
    size_t found = 0;
    while (found < MU_COUNT(signs) && strncmp(text, signs[found].sign, strlen(signs[found].sign)) != 0) {
        found++;
    }
    if (found == MU_COUNT(signs)) {
        return false;
    }
    condition->comparison = signs[found].comparison;
    text += strlen(signs[found].sign);
    double number = 0;
    const char *rest = mu_text_number(text + strspn(text, " "), text + strlen(text), &number);
    if (!rest || rest[strspn(rest, " ")] != '\0' || fabs(number) > LARGEST_VALUE) {
        return false;
    }
    condition->value = (float)number;
    return true;
}

// Reads "attack", "!armed" or "speed > 0.1".
static bool read_condition(mu_controller_draft *draft, const mu_config *file, const json_t *value) {
    const char *text = json_string_value(value);
    text += strspn(text, " ");
    bool negated = *text == '!';
    text += negated ? 1 + strspn(text + 1, " ") : 0;
    size_t length = strcspn(text, OPERATOR_LETTERS);
    const char *comparison = text + length;
    while (length > 0 && text[length - 1] == ' ') {
        length--;
    }
    const char *name = mu_arena_substring(draft->arena, text, length);
    mu_condition condition = {.comparison = negated ? MU_BELOW : MU_ABOVE, .value = 0.5F};
    mu_names parameters = mu_names_of("parameter", &draft->parameter_names);
    if (!name || !mu_config_choose(file, value, name, parameters, &condition.parameter)) {
        return false;
    }
    uint32_t type = draft->parameters.items[condition.parameter].type;
    if (type == MU_PARAMETER_FLOAT &&
        (negated || !parse_comparison(comparison, &condition) || condition.comparison >= MU_EQUAL)) {
        return MU_CONFIG_FAIL(
            file, value, "'%s' is a float; compare it by <, <=, > or >=, as in \"%s > 0.5\"", name, name);
    }
    if (type == MU_PARAMETER_INT && (negated || !parse_comparison(comparison, &condition) ||
                                     condition.value != floorf(condition.value))) {
        return MU_CONFIG_FAIL(
            file, value, "'%s' is an int; compare it with a whole number, as in \"%s == 2\"", name, name);
    }
    if (type == MU_PARAMETER_BOOL && *comparison) {
        return MU_CONFIG_FAIL(file, value, "'%s' is a bool; write \"%s\" or \"!%s\"", name, name, name);
    }
    if (type == MU_PARAMETER_TRIGGER && (*comparison || negated)) {
        return MU_CONFIG_FAIL(file, value, "'%s' is a trigger; write its name alone", name);
    }
    return MU_LIST_PUSH(draft->arena, &draft->conditions, condition);
}

bool mu_controller_read_conditions(mu_controller_draft *draft, const mu_config *file, const json_t *object,
                                   mu_transition *transition) {
    json_t *when = NULL;
    bool read = mu_config_strings(file, object, "when", &when);
    transition->first_condition = (uint32_t)draft->conditions.count;
    transition->condition_count = (uint32_t)mu_config_count(when);
    for (uint32_t i = 0; read && i < transition->condition_count; i++) {
        read = read_condition(draft, file, mu_config_at(when, i));
    }
    return read;
}
