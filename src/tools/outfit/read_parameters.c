// Reads a wardrobe file's parameters, and their values.
#include "tools/outfit/reading.h"

#include "tools/image/colour.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_MORPH_WEIGHT 100.0F
#define BRIGHTEST_TINT 100.0F
#define DEFAULT_TOLERANCE 0.2F
#define TYPE_VARIANT MU_LOOK_TYPE_COUNT // an option, once it is read

static bool read_choice(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                        const mu_wardrobe_parameter *parameter, mu_look_value *value) {
    const char *choices[MU_MAX_WARDROBE_PARTS] = {MU_NO_PART_NAME};
    for (size_t i = 0; i < parameter->parts.count; i++) {
        choices[i + 1] = reader->wardrobe->parts.items[parameter->parts.items[i]].name;
    }
    uint32_t choice = 0;
    mu_names names = MU_NAMES("choice", choices, parameter->parts.count + 1);
    bool done = mu_config_choice(reader->file, object, key, names, &choice);
    value->numbers[0] = (float)choice;
    return done;
}

// `member` is the object's `key`, or is in that list.
static bool read_colour(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                        const json_t *member, mu_look_value *value) {
    const char *text = json_string_value(member);
    bool valid = json_array_size(member) == 3;
    if (text) {
        valid = text[0] == '#' && strlen(text) == 7 && strspn(text + 1, "0123456789abcdefABCDEF") == 6;
    }
    unsigned long packed = text && valid ? strtoul(text + 1, NULL, 16) : 0;
    for (size_t i = 0; valid && i < 3; i++) {
        const json_t *number = json_array_get(member, i);
        double linear = text ? mu_linear_from_srgb((float)(packed >> (16 - 8 * i) & 0xFF) / 255)
                             : json_number_value(number);
        valid = (text || json_is_number(number)) && linear >= 0 && linear <= BRIGHTEST_TINT;
        value->numbers[i] = valid ? (float)linear : 0;
    }
    return valid || MU_CONFIG_FAIL(reader->file, text ? member : object,
                                   "'%s' must be a colour: \"#rrggbb\", or three linear numbers", key);
}

// A default is painted into the atlas, and then there is no way back.
static bool is_undyed(const json_t *member, const mu_wardrobe_parameter *parameter) {
    const char *text = json_string_value(member);
    return text && strcmp(text, MU_NO_PART_NAME) == 0 && parameter->initial.numbers[0] == MU_UNDYED;
}

bool mu_reader_value(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                     const mu_wardrobe_parameter *parameter, mu_look_value *value) {
    if (!json_object_get(object, key)) {
        return true;
    }
    if (parameter->type == MU_LOOK_OPTION) {
        return read_choice(reader, object, key, parameter, value);
    }
    if (parameter->type == MU_LOOK_COLOUR) {
        if (is_undyed(json_object_get(object, key), parameter)) {
            *value = parameter->initial;
            return true;
        }
        return read_colour(reader, object, key, json_object_get(object, key), value);
    }
    if (parameter->type == MU_LOOK_FLOAT) {
        return mu_config_float(reader->file, object, key, parameter->range[0], parameter->range[1],
                               &value->numbers[0]);
    }
    bool on = false;
    bool done = mu_config_bool(reader->file, object, key, &on);
    value->numbers[0] = on ? 1 : 0;
    return done;
}

static bool read_shown_parts(const mu_wardrobe_reader *reader, const json_t *object,
                             mu_wardrobe_parameter *parameter) {
    static const char *const keys[] = {"type", "default", "parts", NULL};
    const mu_config *file = reader->file;
    json_t *names = NULL;
    if (!mu_config_keys(file, object, "an option or a bool", keys) ||
        !mu_config_require(file, object, "parts") || !mu_config_strings(file, object, "parts", &names)) {
        return false;
    }
    bool listed[MU_MAX_WARDROBE_PARTS] = {false};
    mu_names parts =
        MU_NAMES("part", reader->wardrobe->parts.items + 1, mu_reader_part_names(reader).count - 1);
    for (size_t i = 0; i < mu_config_count(names); i++) {
        const json_t *name = mu_config_at(names, i);
        uint32_t part;
        if (!mu_config_choose(file, name, json_string_value(name), parts, &part)) {
            return false;
        }
        if (listed[part]) {
            return MU_CONFIG_FAIL(file, name, "'%s' is listed twice; remove one", json_string_value(name));
        }
        listed[part] = true;
        (void)MU_LIST_PUSH(reader->arena, &parameter->parts, part + 1);
    }
    return mu_reader_has_memory(reader);
}

static bool read_morph(const mu_wardrobe_reader *reader, const json_t *object,
                       mu_wardrobe_parameter *parameter) {
    static const char *const keys[] = {"type", "default", "morph", "min", "max", NULL};
    const mu_config *file = reader->file;
    const char *morph = NULL;
    float *range = parameter->range;
    range[1] = 1;
    bool done = mu_config_keys(file, object, "a float", keys) && mu_config_require(file, object, "morph") &&
                mu_config_string(file, object, "morph", &morph) &&
                mu_config_float(file, object, "max", 0, LARGEST_MORPH_WEIGHT, &range[1]) &&
                mu_config_float(file, object, "min", -LARGEST_MORPH_WEIGHT, range[1], &range[0]);
    for (size_t i = 0; done && i < reader->wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *other = &reader->wardrobe->parameters.items[i];
        if (other->morph && strcmp(other->morph, morph) == 0) {
            return MU_CONFIG_FAIL(file, object, "'%s' already sets the morph '%s'; remove one of them",
                                  other->name, morph);
        }
    }
    parameter->morph = mu_arena_string(reader->arena, morph);
    parameter->initial.numbers[0] = MU_MAX(range[0], 0);
    return done;
}

static bool read_painted_regions(const mu_wardrobe_reader *reader, const json_t *object,
                                 mu_wardrobe_parameter *parameter) {
    if (!mu_config_require(reader->file, object, "region") ||
        !mu_reader_regions(reader, object, "region", &parameter->regions)) {
        return false;
    }
    for (size_t i = 0; i < parameter->regions.count; i++) {
        if (parameter->regions.items[i].overlap) {
            return MU_CONFIG_FAIL(reader->file, object,
                                  "only a part has an overlap; name bones or a box instead");
        }
    }
    return true;
}

static bool read_variant_maps(const mu_wardrobe_reader *reader, const json_t *textures,
                              mu_wardrobe_part *variant) {
    static const char *const keys[] = {"base_colour", "metallic_roughness", "normal",
                                       "occlusion",   "emissive",           NULL};
    const json_t *maps = json_object_get(textures, variant->name);
    if (!json_is_object(maps)) {
        return mu_reader_path(reader, textures, variant->name, &variant->maps[MU_MAP_BASE_COLOUR]);
    }
    bool done = mu_config_keys(reader->file, maps, "a variant", keys);
    for (size_t map = 0; done && keys[map]; map++) {
        done = mu_reader_path(reader, maps, keys[map], &variant->maps[map]);
    }
    return done;
}

static bool read_variants(const mu_wardrobe_reader *reader, const json_t *object,
                          mu_wardrobe_parameter *parameter) {
    static const char *const keys[] = {"type", "default", "region", "textures", NULL};
    const mu_config *file = reader->file;
    mu_wardrobe *wardrobe = reader->wardrobe;
    json_t *textures = NULL;
    mu_string_list names = {0};
    bool done =
        mu_config_keys(file, object, "a variant parameter", keys) &&
        read_painted_regions(reader, object, parameter) && mu_config_require(file, object, "textures") &&
        mu_config_object(file, object, "textures", &textures) && mu_reader_keys(reader, textures, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        if (strcmp(names.items[i], MU_NO_PART_NAME) == 0) {
            return MU_CONFIG_FAIL(file, textures,
                                  "'none' stands for the part's own textures; rename the variant");
        }
        if (wardrobe->parts.count == MU_MAX_WARDROBE_PARTS) {
            return MU_CONFIG_FAIL(file, textures, "a wardrobe holds at most %d parts and variants; split it",
                                  MU_MAX_WARDROBE_PARTS - 1);
        }
        mu_wardrobe_part variant = {names.items[i], .origin = parameter->origin};
        done = read_variant_maps(reader, textures, &variant);
        (void)MU_LIST_PUSH(reader->arena, &parameter->parts, (uint32_t)wardrobe->parts.count);
        (void)MU_LIST_PUSH(reader->arena, &wardrobe->parts, variant);
    }
    return done && mu_reader_has_memory(reader);
}

static bool read_dye(const mu_wardrobe_reader *reader, const json_t *object, mu_wardrobe_dye *dye) {
    static const char *const channels[] = {"r", "g", "b", "a"};
    const mu_config *file = reader->file;
    const json_t *replace = json_object_get(object, "replace");
    dye->has_key = replace && !json_is_boolean(replace);
    dye->tolerance = DEFAULT_TOLERANCE;
    if (!mu_reader_path(reader, object, "mask", &dye->mask) ||
        !mu_config_choice(file, object, "channel", MU_NAMES("channel", channels, MU_COUNT(channels)),
                          &dye->mask_channel) ||
        (dye->has_key && !read_colour(reader, object, "replace", replace, &dye->key)) ||
        !mu_config_float(file, object, "tolerance", 0.01F, 1, &dye->tolerance)) {
        return false;
    }
    if (!dye->mask && json_object_get(object, "channel")) {
        return MU_CONFIG_FAIL(file, object, "'channel' is that of a mask; add 'mask'");
    }
    if (!dye->has_key && json_object_get(object, "tolerance")) {
        return MU_CONFIG_FAIL(file, object, "'tolerance' is around a colour; give that as 'replace'");
    }
    dye->mode = replace && !json_is_false(replace) ? MU_DYE_REPLACE
                : dye->mask                        ? MU_DYE_MULTIPLY
                                                   : MU_DYE_NONE;
    return true;
}

static bool read_palette(const mu_wardrobe_reader *reader, const json_t *object,
                         const mu_wardrobe_parameter *parameter) {
    json_t *palette = json_object_get(object, "palette");
    bool is_one_colour = json_is_number(json_array_get(palette, 0));
    for (size_t i = 0; i < (is_one_colour ? 1 : mu_config_count(palette)); i++) {
        const json_t *member = is_one_colour ? palette : mu_config_at(palette, i);
        mu_stored_swatch swatch = {.parameter = (uint32_t)reader->wardrobe->parameters.count,
                                   .value = {{MU_UNDYED, MU_UNDYED, MU_UNDYED}}};
        if (!is_undyed(member, parameter) && !read_colour(reader, object, "palette", member, &swatch.value)) {
            return false;
        }
        (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->swatches, swatch);
    }
    return true;
}

static bool read_tint(const mu_wardrobe_reader *reader, const json_t *object,
                      mu_wardrobe_parameter *parameter) {
    static const char *const keys[] = {"type",    "default",   "region",  "mask", "channel",
                                       "replace", "tolerance", "palette", NULL};
    const mu_config *file = reader->file;
    if (!mu_config_keys(file, object, "a colour", keys) || !read_painted_regions(reader, object, parameter) ||
        !read_dye(reader, object, &parameter->dye)) {
        return false;
    }
    float neutral = parameter->dye.mode == MU_DYE_REPLACE ? MU_UNDYED : 1;
    parameter->initial = (mu_look_value){{neutral, neutral, neutral}};
    size_t colours = 0;
    for (size_t i = 0; i < reader->wardrobe->parameters.count; i++) {
        colours += reader->wardrobe->parameters.items[i].type == MU_LOOK_COLOUR;
    }
    return colours < MU_MAX_WARDROBE_COLOURS ||
           MU_CONFIG_FAIL(file, object, "a wardrobe holds at most %d colours; let parts share one",
                          MU_MAX_WARDROBE_COLOURS);
}

static bool read_parameter(const mu_wardrobe_reader *reader, const char *name, const json_t *object) {
    static const char *const keys[] = {"type",    "default",   "parts",    "morph", "min",
                                       "max",     "region",    "textures", "mask",  "channel",
                                       "replace", "tolerance", "palette",  NULL};
    const char *types[TYPE_VARIANT + 1] = {[TYPE_VARIANT] = "variant"};
    memcpy(types, mu_look_type_names, sizeof mu_look_type_names);
    const mu_config *file = reader->file;
    uint32_t type = 0;
    if (!mu_config_keys(file, object, "a parameter", keys) || !mu_config_require(file, object, "type") ||
        !mu_config_choice(file, object, "type", MU_NAMES("type", types, MU_COUNT(types)), &type)) {
        return false;
    }
    mu_wardrobe_parameter parameter = {.name = name,
                                       .origin = mu_reader_origin(reader, object),
                                       .type = type == TYPE_VARIANT ? MU_LOOK_OPTION : (mu_look_type)type};
    bool done;
    if (type == MU_LOOK_FLOAT) {
        done = read_morph(reader, object, &parameter);
    } else if (type == MU_LOOK_COLOUR) {
        done = read_tint(reader, object, &parameter);
    } else if (type == TYPE_VARIANT) {
        done = read_variants(reader, object, &parameter);
    } else {
        done = read_shown_parts(reader, object, &parameter);
    }
    if (!done || !mu_reader_value(reader, object, "default", &parameter, &parameter.initial) ||
        !read_palette(reader, object, &parameter)) {
        return false;
    }
    (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->parameters, parameter);
    return mu_reader_has_memory(reader);
}

bool mu_reader_parameters(const mu_wardrobe_reader *reader) {
    json_t *parameters;
    mu_string_list names;
    bool done = mu_reader_section(reader, "parameters", MU_MAX_WARDROBE_PARAMETERS, &parameters, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        done = read_parameter(reader, names.items[i], json_object_get(parameters, names.items[i]));
    }
    return done;
}
