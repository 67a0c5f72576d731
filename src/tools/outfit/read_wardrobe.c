// Reads a wardrobe file's settings and parts.
#include "tools/outfit/reading.h"

#include "tools/image/codec.h"
#include "tools/io/common/links.h"
#include "tools/support/path.h"

#include <string.h>

#define WARDROBE_VERSION 1
#define SMALLEST_ATLAS_SIDE 256
#define HIGHEST_LAYER 1000
#define HIGHEST_PRIORITY 64.0F

mu_origin mu_reader_origin(const mu_wardrobe_reader *reader, const json_t *value) {
    return mu_arena_format(reader->arena, "%s:%u", reader->file->path, mu_config_line(reader->file, value));
}

bool mu_reader_path(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                    const char **path) {
    const char *text = NULL;
    if (!mu_config_string(reader->file, object, key, &text)) {
        return false;
    }
    if (!text) {
        return true;
    }
    const json_t *member = json_object_get(object, key);
    if (!text[0]) {
        return MU_CONFIG_FAIL(reader->file, member, "'%s' is empty; name a file", key);
    }
    if (mu_link_is_remote(text)) {
        return MU_CONFIG_FAIL(
            reader->file, member,
            "'%s' is not a local file, and Muster fetches nothing; save it beside the wardrobe", text);
    }
    char *relative = mu_arena_string(reader->arena, text);
    char *folder = mu_path_folder(reader->arena, reader->file->path);
    if (!mu_reader_has_memory(reader)) {
        return false;
    }
    for (char *backslash = strchr(relative, '\\'); backslash; backslash = strchr(backslash, '\\')) {
        *backslash = '/';
    }
    *path = mu_path_is_absolute(relative) ? relative : mu_path_join(reader->arena, folder, relative);
    mu_wardrobe_link link = {mu_reader_origin(reader, member), *path};
    (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->links, link);
    return mu_reader_has_memory(reader);
}

bool mu_reader_keys(const mu_wardrobe_reader *reader, json_t *object, mu_string_list *keys) {
    const char **sorted = mu_config_sorted_keys(reader->arena, object);
    *keys = (mu_string_list){.items = sorted, .count = sorted ? json_object_size(object) : 0};
    return mu_reader_has_memory(reader);
}

bool mu_reader_section(const mu_wardrobe_reader *reader, const char *key, size_t limit, json_t **section,
                       mu_string_list *names) {
    *section = NULL;
    if (!mu_config_object(reader->file, reader->file->root, key, section)) {
        return false;
    }
    if (json_object_size(*section) > limit) {
        return MU_CONFIG_FAIL(reader->file, *section, "a wardrobe holds at most %zu %s; split it", limit,
                              key);
    }
    return mu_reader_keys(reader, *section, names);
}

mu_names mu_reader_part_names(const mu_wardrobe_reader *reader) {
    size_t named = json_object_size(json_object_get(reader->file->root, "parts"));
    return MU_NAMES("part", reader->wardrobe->parts.items, 1 + named);
}

bool mu_reader_strings(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                       mu_string_list *list) {
    json_t *strings = NULL;
    if (!mu_config_strings(reader->file, object, key, &strings)) {
        return false;
    }
    for (size_t i = 0; i < mu_config_count(strings); i++) {
        const char *text = mu_arena_string(reader->arena, json_string_value(mu_config_at(strings, i)));
        (void)MU_LIST_PUSH(reader->arena, list, text);
    }
    return mu_reader_has_memory(reader);
}

bool mu_reader_whole_number(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                            uint32_t low, uint32_t high, uint32_t *value) {
    float number = (float)*value;
    if (!mu_config_float(reader->file, object, key, (float)low, (float)high, &number)) {
        return false;
    }
    *value = (uint32_t)number;
    return (float)*value == number ||
           MU_CONFIG_FAIL(reader->file, json_object_get(object, key), "'%s' must be a whole number", key);
}

static bool read_region(const mu_wardrobe_reader *reader, const json_t *value, mu_region *region) {
    static const char *const keys[] = {"of", "bones", "meshes", "materials", "mask", "box", "overlap", NULL};
    const mu_config *file = reader->file;
    mu_origin origin = mu_reader_origin(reader, value);
    const char *text = mu_arena_string(reader->arena, json_string_value(value));
    if (!mu_reader_has_memory(reader)) {
        return false;
    }
    if (text) {
        return mu_region_from_text(file->job, text, origin, region);
    }
    *region = (mu_region){.origin = origin, .of = MU_BODY, .has_box = json_object_get(value, "box") != NULL};
    float corners[6] = {0};
    bool done = mu_config_keys(file, value, "a region", keys) &&
                mu_config_choice(file, value, "of", mu_reader_part_names(reader), &region->of) &&
                mu_reader_strings(reader, value, "bones", &region->bones) &&
                mu_reader_strings(reader, value, "meshes", &region->meshes) &&
                mu_reader_strings(reader, value, "materials", &region->materials) &&
                mu_reader_path(reader, value, "mask", &region->mask) &&
                mu_config_floats(file, value, "box", MU_COUNT(corners), corners) &&
                mu_config_bool(file, value, "overlap", &region->overlap);
    region->box = mu_bounds_include(mu_bounds_empty(), mu_v3(corners[0], corners[1], corners[2]));
    region->box = mu_bounds_include(region->box, mu_v3(corners[3], corners[4], corners[5]));
    return done;
}

bool mu_reader_regions(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                       mu_region_list *list) {
    json_t *regions = json_object_get(object, key);
    for (size_t i = 0; i < mu_config_count(regions); i++) {
        json_t *value = mu_config_at(regions, i);
        if (!json_is_string(value) && !json_is_object(value)) {
            return MU_CONFIG_FAIL(reader->file, object, "'%s' takes regions, such as \"overlap\"", key);
        }
        mu_region region;
        if (!read_region(reader, value, &region)) {
            return false;
        }
        region.capped = strcmp(key, "replace") == 0;
        (void)MU_LIST_PUSH(reader->arena, list, region);
    }
    return mu_reader_has_memory(reader);
}

// The keys that the body has in common with a part.
static bool read_model(const mu_wardrobe_reader *reader, const json_t *object, mu_wardrobe_part *part) {
    return mu_config_require(reader->file, object, "file") &&
           mu_reader_path(reader, object, "file", &part->path) &&
           mu_reader_strings(reader, object, "meshes", &part->meshes) &&
           mu_reader_strings(reader, object, "exclude_meshes", &part->excluded_meshes) &&
           mu_config_float(reader->file, object, "priority", 1 / HIGHEST_PRIORITY, HIGHEST_PRIORITY,
                           &part->priority);
}

static bool read_body(const mu_wardrobe_reader *reader) {
    static const char *const keys[] = {"file", "meshes", "exclude_meshes", "priority", NULL};
    const json_t *value = json_object_get(reader->file->root, "body");
    mu_wardrobe_part *body = &reader->wardrobe->parts.items[MU_BODY];
    body->origin = mu_reader_origin(reader, value);
    return json_is_object(value)
               ? mu_config_keys(reader->file, value, "the body", keys) && read_model(reader, value, body)
               : mu_reader_path(reader, reader->file->root, "body", &body->path);
}

static bool read_part(const mu_wardrobe_reader *reader, const json_t *object, uint32_t index) {
    static const char *const keys[] = {"file",    "meshes", "exclude_meshes", "priority", "layer", "cover",
                                       "replace", "hide",   "tags",           "wrap",     NULL};
    const mu_config *file = reader->file;
    mu_wardrobe_part *part = &reader->wardrobe->parts.items[index];
    bool done = mu_config_keys(file, object, "a part", keys) && read_model(reader, object, part) &&
                mu_reader_whole_number(reader, object, "layer", 1, HIGHEST_LAYER, &part->layer) &&
                mu_config_bool(file, object, "cover", &part->covers) &&
                mu_config_bool(file, object, "wrap", &part->wrapped) &&
                mu_reader_regions(reader, object, "replace", &part->removes) &&
                mu_reader_regions(reader, object, "hide", &part->removes);
    for (size_t i = 0; done && i < part->removes.count; i++) {
        if (part->removes.items[i].of == index) {
            return MU_CONFIG_FAIL(file, object, "'%s' hides itself; name another part in 'of'", part->name);
        }
    }
    return done;
}

static bool read_parts(const mu_wardrobe_reader *reader) {
    json_t *parts;
    mu_string_list names;
    if (!mu_reader_section(reader, "parts", MU_MAX_WARDROBE_PARTS - 1, &parts, &names)) {
        return false;
    }
    // The names come first, since a region may name a later part.
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const json_t *object = json_object_get(parts, name);
        if (strcmp(name, "body") == 0 || strcmp(name, MU_NO_PART_NAME) == 0) {
            return MU_CONFIG_FAIL(reader->file, object, "the name '%s' is reserved; rename the part", name);
        }
        mu_wardrobe_part part = {.name = name, .layer = 1, .covers = true, .priority = 1};
        part.origin = mu_reader_origin(reader, object);
        (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->parts, part);
    }
    bool done = mu_reader_has_memory(reader);
    for (uint32_t i = 0; done && i < names.count; i++) {
        done = read_part(reader, json_object_get(parts, names.items[i]), MU_BODY + 1 + i);
    }
    return done;
}

static bool read_levels(const mu_wardrobe_reader *reader) {
    mu_wardrobe *wardrobe = reader->wardrobe;
    const json_t *levels = json_object_get(reader->file->root, "levels");
    if (!levels || json_is_boolean(levels)) {
        wardrobe->default_levels = json_is_true(levels);
        return true;
    }
    wardrobe->levels_origin = mu_reader_origin(reader, levels);
    if (json_is_string(levels) && strcmp(json_string_value(levels), "auto") == 0) {
        wardrobe->auto_levels = true;
        return true;
    }
    return mu_reader_strings(reader, reader->file->root, "levels", &wardrobe->levels);
}

static bool read_root(const mu_config *file, mu_wardrobe *wardrobe) {
    static const char *const keys[] = {"version",    "body",  "controller",     "levels",
                                       "atlas_size", "parts", "parameters",     "containers",
                                       "items",      "rules", "required_slots", NULL};
    mu_wardrobe_reader reader = {file, wardrobe, &wardrobe->arena};
    const json_t *root = file->root;
    if (!mu_config_keys(file, root, "a wardrobe", keys) || !mu_config_version(file, WARDROBE_VERSION) ||
        !mu_config_require(file, root, "body") || !read_body(&reader)) {
        return false;
    }
    return mu_reader_path(&reader, root, "controller", &wardrobe->controller) && read_levels(&reader) &&
           mu_reader_whole_number(&reader, root, "atlas_size", SMALLEST_ATLAS_SIDE,
                                  MU_MAX_BAKED_IMAGE_SIDE / 2, &wardrobe->atlas_side) &&
           read_parts(&reader) && mu_reader_parameters(&reader) && mu_reader_items(&reader) &&
           mu_reader_rules(&reader);
}

bool mu_wardrobe_parse(muster_job *job, const char *path, mu_bytes bytes, mu_wardrobe *wardrobe) {
    if (!mu_wardrobe_init(job, path, wardrobe)) {
        return false;
    }
    mu_config file;
    bool done = mu_config_parse(job, path, bytes, &file) && read_root(&file, wardrobe);
    mu_config_close(&file);
    return done;
}

bool mu_wardrobe_read(muster_job *job, const char *path, mu_wardrobe *wardrobe) {
    if (!mu_wardrobe_init(job, path, wardrobe)) {
        return false;
    }
    mu_config file;
    bool done = mu_config_read(job, &wardrobe->arena, path, &file) && read_root(&file, wardrobe);
    mu_config_close(&file);
    return done;
}
