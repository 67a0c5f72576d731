// Checked access to the document's JSON.
#include "tools/io/gltf/reader.h"

#include "tools/io/common/limits.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

bool mu_gltf_ok(mu_gltf_reader *reader) {
    if (!reader->failed && (reader->scratch.failed || reader->arena->failed)) {
        mu_fail_memory(&reader->job->error);
        reader->failed = true;
    }
    return !reader->failed;
}

void mu_gltf_report(mu_gltf_reader *reader, const char *format, ...) {
    if (!mu_gltf_ok(reader)) {
        return;
    }
    char problem[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    mu_error_set(&reader->job->error, MUSTER_ERROR_DATA, "%s: %s%s; correct that, or export the file again",
                 reader->model->path, reader->location, problem);
    reader->failed = true;
}

bool mu_gltf_require(mu_gltf_reader *reader, bool succeeded) {
    reader->failed |= !succeeded;
    return mu_gltf_ok(reader);
}

bool mu_gltf_within_limit(mu_gltf_reader *reader, uint64_t count, uint64_t limit, const char *what) {
    if (mu_gltf_ok(reader) && count > limit) {
        mu_error_set(&reader->job->error, MUSTER_ERROR_LIMIT,
                     "%s: %sneeds %llu %s, over the limit of %llu; export a lighter model",
                     reader->model->path, reader->location, (unsigned long long)count, what,
                     (unsigned long long)limit);
        reader->failed = true;
    }
    return !reader->failed;
}

bool mu_gltf_charge(mu_gltf_reader *reader, uint64_t bytes) {
    reader->unpacked_bytes += bytes;
    uint64_t limit = MU_MIN(mu_unpacked_limit(reader->file_bytes), SIZE_MAX);
    return mu_gltf_within_limit(reader, reader->unpacked_bytes, limit, "bytes once unpacked");
}

bool mu_gltf_charge_file(mu_gltf_reader *reader, mu_bytes file) {
    reader->file_bytes += file.size;
    return mu_gltf_charge(reader, file.size);
}

void *mu_gltf_unpack_space(mu_gltf_reader *reader, mu_arena *arena, uint64_t count, size_t size) {
    if (!mu_gltf_charge(reader, count * size)) {
        return NULL;
    }
    void *memory = mu_arena_allocate(arena, (size_t)count, size);
    return mu_gltf_ok(reader) ? memory : NULL;
}

size_t mu_gltf_count(const mu_gltf_reader *reader, const char *list) {
    return json_array_size(json_object_get(reader->root, list));
}

json_t *mu_gltf_element(const mu_gltf_reader *reader, const char *list, size_t index) {
    return json_array_get(json_object_get(reader->root, list), index);
}

json_t *mu_gltf_enter(mu_gltf_reader *reader, const char *list, size_t index) {
    json_t *element = mu_gltf_element(reader, list, index);
    const char *name = json_string_value(json_object_get(element, "name"));
    if (name) {
        snprintf(reader->location, sizeof reader->location, "%s[%zu] '%.100s': ", list, index, name);
    } else {
        snprintf(reader->location, sizeof reader->location, "%s[%zu]: ", list, index);
    }
    if (!json_is_object(element)) {
        mu_gltf_report(reader, "is not an object");
    }
    return element;
}

// Some tools write 1 as 1.0.
static bool is_whole(const json_t *value) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= UINT32_MAX && number == floor(number);
}

uint32_t mu_gltf_integer(mu_gltf_reader *reader, const json_t *object, const char *key, uint32_t fallback) {
    const json_t *value = json_object_get(object, key);
    if (value && !is_whole(value)) {
        mu_gltf_report(reader, "'%s' is not a whole number from 0 to %u", key, UINT32_MAX);
    }
    return is_whole(value) ? (uint32_t)json_number_value(value) : fallback;
}

int32_t mu_gltf_as_index(mu_gltf_reader *reader, const json_t *value, const char *what, const char *list) {
    size_t count = mu_gltf_count(reader, list);
    if (!json_is_number(value)) {
        mu_gltf_report(reader, "'%s' is missing or is not an index", what);
        return MU_NONE;
    }
    if (!is_whole(value) || json_number_value(value) >= (double)count) {
        mu_gltf_report(reader, "'%s' refers to %s[%.0f], which is out of range: there are %zu", what, list,
                       json_number_value(value), count);
        return MU_NONE;
    }
    return (int32_t)json_number_value(value);
}

int32_t mu_gltf_required_index(mu_gltf_reader *reader, const json_t *object, const char *key,
                               const char *list) {
    return mu_gltf_as_index(reader, json_object_get(object, key), key, list);
}

int32_t mu_gltf_index(mu_gltf_reader *reader, const json_t *object, const char *key, const char *list) {
    return json_object_get(object, key) ? mu_gltf_required_index(reader, object, key, list) : MU_NONE;
}

static float as_float(mu_gltf_reader *reader, const json_t *value, const char *key) {
    if (!json_is_number(value) || fabs(json_number_value(value)) > FLT_MAX) {
        mu_gltf_report(reader, "'%s' holds something that is not a finite number", key);
        return 0;
    }
    return (float)json_number_value(value);
}

float mu_gltf_number(mu_gltf_reader *reader, const json_t *object, const char *key, float fallback) {
    const json_t *value = json_object_get(object, key);
    return value ? as_float(reader, value, key) : fallback;
}

bool mu_gltf_numbers(mu_gltf_reader *reader, const json_t *object, const char *key, float *values,
                     size_t count) {
    const json_t *list = json_object_get(object, key);
    if (!list) {
        return false;
    }
    if (json_array_size(list) != count) {
        return MU_GLTF_FAIL(reader, "'%s' is not a list of %zu numbers", key, count);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = as_float(reader, json_array_get(list, i), key);
    }
    return true;
}

int32_t mu_gltf_choice(mu_gltf_reader *reader, const json_t *object, const char *key,
                       const char *const *names) {
    const json_t *value = json_object_get(object, key);
    int32_t choice = value ? mu_gltf_find_name(names, json_string_value(value)) : 0;
    if (choice == MU_NONE) {
        mu_gltf_report(reader, "'%s' is not a value that glTF allows, such as %s", key, names[0]);
        return 0;
    }
    return choice;
}

json_t *mu_gltf_list(mu_gltf_reader *reader, const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    if (value && !json_is_array(value)) {
        mu_gltf_report(reader, "'%s' is not a list", key);
        return NULL;
    }
    return value;
}

const char *mu_gltf_text(mu_gltf_reader *reader, const json_t *value) {
    const char *text = mu_arena_string(reader->arena, json_string_value(value));
    return text ? text : "";
}

const char *mu_gltf_name(mu_gltf_reader *reader, const json_t *object) {
    return mu_gltf_text(reader, json_object_get(object, "name"));
}

void mu_gltf_replace(mu_gltf_reader *reader, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        reader->scratch.failed = true;
    }
}

mu_passthrough_json mu_gltf_passthrough(mu_gltf_reader *reader, json_t *object, const char *known) {
    while (*known) {
        char key[32];
        int length = (int)strcspn(known, " ");
        snprintf(key, sizeof key, "%.*s", length, known);
        json_object_del(object, key);
        known += length + (known[length] == ' ');
    }
    mu_passthrough_json passthrough = mu_passthrough_print(reader->arena, object);
    mu_gltf_charge(reader, passthrough ? strlen(passthrough) : 0);
    return passthrough;
}
