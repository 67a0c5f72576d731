#include "tools/support/config_json.h"

#include "tools/support/file.h"
#include "tools/support/sort.h"
#include "tools/support/text.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Counts lines up to `end`, whichever way the editor ended them.
static uint32_t line_at(const mu_config *file, size_t end) {
    uint32_t line = 1;
    for (size_t i = 0; i < end && i < file->size; i++) {
        bool before_line_feed = i + 1 < file->size && file->text[i + 1] == '\n';
        line += file->text[i] == '\n' || (file->text[i] == '\r' && !before_line_feed);
    }
    return line;
}

static bool is_wide_text(mu_bytes bytes) {
    if (bytes.size < 2) {
        return false;
    }
    uint8_t first = bytes.data[0];
    uint8_t second = bytes.data[1];
    return (first == 0xFF && second == 0xFE) || (first == 0xFE && second == 0xFF) || !first || !second;
}

// What an editor or a habit most likely did, given the text that the parser stopped after.
static const char *likely_cure(const mu_config *file, const json_error_t *fault) {
    if (json_error_code(fault) == json_error_invalid_utf8) {
        return "save the file as UTF-8";
    }
    if (json_error_code(fault) == json_error_duplicate_key) {
        return "give each key once";
    }
    size_t at = (size_t)fault->position < file->size ? (size_t)fault->position : file->size;
    const char *last = at ? &file->text[at - 1] : "";
    if (at >= 3 && (memcmp(last - 2, "\xE2\x80\x9C", 3) == 0 || memcmp(last - 2, "\xE2\x80\x9D", 3) == 0)) {
        return "replace curly quotes with straight ones";
    }
    if (at >= 2 && memcmp(last - 1, "\xC2\xA0", 2) == 0) {
        return "replace no-break spaces with plain ones";
    }
    switch (*last) {
    case '/':
    case '#':
        return "JSON has no comments";
    case '\'':
        return "use double quotes";
    case '}':
    case ']':
        return "look for a comma after the last item, or a missing bracket";
    default:
        return "look for a missing comma, quote or bracket";
    }
}

bool mu_config_parse(muster_job *job, const char *path, mu_bytes bytes, mu_config *file) {
    *file = (mu_config){job, path, bytes.size ? (const char *)bytes.data : "", bytes.size, NULL};
    if (is_wide_text(bytes)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: the text is UTF-16 or UTF-32; save it as UTF-8",
                           path);
    }
    if (file->size >= 3 && memcmp(file->text, "\xEF\xBB\xBF", 3) == 0) {
        file->text += 3;
        file->size -= 3;
    }
    json_error_t fault;
    file->root = json_loadb(file->text, file->size, JSON_REJECT_DUPLICATES, &fault);
    if (!file->root) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s:%u: not valid JSON (%s); %s", path,
                           line_at(file, fault.position > 0 ? (size_t)fault.position - 1 : 0), fault.text,
                           likely_cure(file, &fault));
    }
    return json_is_object(file->root) ||
           MU_CONFIG_FAIL(file, file->root, "the file must hold one object, in { }");
}

bool mu_config_read(muster_job *job, mu_arena *arena, const char *path, mu_config *file) {
    mu_bytes bytes;
    file->root = NULL;
    return mu_file_read(job, arena, path, &bytes) && mu_config_parse(job, path, bytes, file);
}

void mu_config_close(mu_config *file) {
    json_decref(file->root);
    file->root = NULL;
}

// Jansson keeps no positions, but it keeps order. So a position is found by counting the keys and
// values that come before it in the tree, and then as many in the text.
typedef struct json_position {
    const json_t *value;
    const char *key; // NULL, or the member of `value` that is meant
    size_t tokens_before;
} json_position;

static bool count_tokens_before(const json_t *value, json_position *wanted) {
    if (value == wanted->value && !wanted->key) {
        return true;
    }
    wanted->tokens_before++;
    for (size_t i = 0; i < json_array_size(value); i++) {
        if (count_tokens_before(json_array_get(value, i), wanted)) {
            return true;
        }
    }
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member) {
        if (value == wanted->value && strcmp(key, wanted->key) == 0) {
            return true;
        }
        wanted->tokens_before++;
        if (count_tokens_before(member, wanted)) {
            return true;
        }
    }
    return false;
}

static bool is_between_tokens(char letter) {
    return strchr(" \t\r\n,:]}", letter) != NULL;
}

static size_t skip_token(const mu_config *file, size_t at) {
    char first = file->text[at++];
    if (first == '"') {
        while (at < file->size && file->text[at] != '"') {
            at += file->text[at] == '\\' ? 2 : 1;
        }
        return at + 1;
    }
    while (first != '{' && first != '[' && at < file->size && !is_between_tokens(file->text[at])) {
        at++;
    }
    return at;
}

static uint32_t line_of(const mu_config *file, const json_t *value, const char *key) {
    json_position wanted = {value, key, 0};
    if (!count_tokens_before(file->root, &wanted)) {
        return 1;
    }
    size_t at = 0;
    while (at < file->size) {
        if (is_between_tokens(file->text[at])) {
            at++;
        } else if (wanted.tokens_before-- > 0) {
            at = skip_token(file, at);
        } else {
            break;
        }
    }
    return line_at(file, at);
}

uint32_t mu_config_line(const mu_config *file, const json_t *value) {
    return line_of(file, value, NULL);
}

void mu_config_error(const mu_config *file, const json_t *value, const char *format, ...) {
    char message[sizeof file->job->error.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    mu_error_set(&file->job->error, MUSTER_ERROR_DATA, "%s:%u: %s", file->path, line_of(file, value, NULL),
                 message);
}

static bool fail_member(const mu_config *file, const json_t *object, const char *key, const char *form) {
    return MU_JOB_FAIL(file->job, MUSTER_ERROR_DATA, "%s:%u: \"%s\" must be %s", file->path,
                       line_of(file, object, key), key, form);
}

bool mu_config_version(const mu_config *file, uint32_t latest) {
    const json_t *version = json_object_get(file->root, "version");
    if (!version) {
        return MU_CONFIG_FAIL(file, file->root, "the format's version is missing; add \"version\": %u",
                              latest);
    }
    double number = json_number_value(version);
    if (number > latest) {
        return MU_JOB_FAIL(file->job, MUSTER_ERROR_UNSUPPORTED,
                           "%s:%u: this Muster reads the format up to version %u; update Muster", file->path,
                           line_of(file, version, NULL), latest);
    }
    return (number >= 1 && number == (uint32_t)number) ||
           fail_member(file, file->root, "version", "a whole number from 1");
}

bool mu_config_keys(const mu_config *file, const json_t *object, const char *what, const char *const *keys) {
    if (!json_is_object(object)) {
        return MU_CONFIG_FAIL(file, object, "%s must be an object, in { }", what);
    }
    mu_names names = MU_NAMES("key", keys, 0);
    while (keys[names.count]) {
        names.count++;
    }
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)object, key, member) {
        if (mu_names_find(names, key) == names.count) {
            return MU_JOB_FAIL(file->job, MUSTER_ERROR_DATA,
                               "%s:%u: %s has no key \"%s\"; did you mean \"%s\"?", file->path,
                               line_of(file, object, key), what, key, mu_names_nearest(names, key));
        }
    }
    return true;
}

const char **mu_config_sorted_keys(mu_arena *arena, json_t *object) {
    const char **keys = MU_NEW(arena, const char *, json_object_size(object) + 1);
    size_t count = 0;
    for (void *at = json_object_iter(object); keys && at; at = json_object_iter_next(object, at)) {
        keys[count++] = mu_arena_string(arena, json_object_iter_key(at));
    }
    if (!keys || arena->failed) {
        return NULL;
    }
    qsort((void *)keys, count, sizeof *keys, mu_compare_strings);
    return keys;
}

bool mu_config_require(const mu_config *file, const json_t *object, const char *key) {
    return json_object_get(object, key) || MU_CONFIG_FAIL(file, object, "\"%s\" is missing; add it", key);
}

bool mu_config_string(const mu_config *file, const json_t *object, const char *key, const char **value) {
    const json_t *member = json_object_get(object, key);
    if (member && !json_is_string(member)) {
        return fail_member(file, object, key, "text, in quotes");
    }
    *value = member ? json_string_value(member) : *value;
    return true;
}

bool mu_config_bool(const mu_config *file, const json_t *object, const char *key, bool *value) {
    const json_t *member = json_object_get(object, key);
    if (member && !json_is_boolean(member)) {
        return fail_member(file, object, key, "true or false, without quotes");
    }
    if (member) {
        *value = json_is_true(member);
    }
    return true;
}

static bool is_number_within(const json_t *value, float low, float high) {
    double number = json_number_value(value);
    return json_is_number(value) && number >= -FLT_MAX && number <= FLT_MAX && (float)number >= low &&
           (float)number <= high;
}

bool mu_config_float(const mu_config *file, const json_t *object, const char *key, float low, float high,
                     float *value) {
    const json_t *member = json_object_get(object, key);
    if (!member) {
        return true;
    }
    if (!is_number_within(member, low, high)) {
        char form[64];
        (void)snprintf(form, sizeof form, "a number from %g to %g", (double)low, (double)high);
        return fail_member(file, object, key, form);
    }
    *value = (float)json_number_value(member);
    return true;
}

bool mu_config_floats(const mu_config *file, const json_t *object, const char *key, size_t count,
                      float *values) {
    const json_t *member = json_object_get(object, key);
    for (size_t i = 0; member && i < count; i++) {
        const json_t *number = json_array_get(member, i);
        if (json_array_size(member) != count || !is_number_within(number, -FLT_MAX, FLT_MAX)) {
            char form[64];
            (void)snprintf(form, sizeof form, "%zu numbers, in [ ]", count);
            return fail_member(file, object, key, form);
        }
        values[i] = (float)json_number_value(number);
    }
    return true;
}

bool mu_config_object(const mu_config *file, const json_t *object, const char *key, json_t **value) {
    json_t *member = json_object_get(object, key);
    if (member && !json_is_object(member)) {
        return fail_member(file, object, key, "an object, in { }");
    }
    *value = member ? member : *value;
    return true;
}

bool mu_config_array(const mu_config *file, const json_t *object, const char *key, json_t **value) {
    json_t *member = json_object_get(object, key);
    if (member && !json_is_array(member)) {
        return fail_member(file, object, key, "a list, in [ ]");
    }
    *value = member ? member : *value;
    return true;
}

size_t mu_config_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : value != NULL;
}

json_t *mu_config_at(json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

bool mu_config_strings(const mu_config *file, const json_t *object, const char *key, json_t **value) {
    json_t *member = json_object_get(object, key);
    for (size_t i = 0; i < mu_config_count(member); i++) {
        if (!json_is_string(mu_config_at(member, i))) {
            return fail_member(file, object, key, "text in quotes, or a list of such");
        }
    }
    *value = member ? member : *value;
    return true;
}

bool mu_config_choose(const mu_config *file, const json_t *value, const char *name, mu_names names,
                      uint32_t *index) {
    size_t found = mu_names_find(names, name);
    if (found < names.count) {
        *index = (uint32_t)found;
        return true;
    }
    if (names.count == 0) {
        return MU_CONFIG_FAIL(file, value, "no %s is named '%s'; there are none, so add it or remove this",
                              names.what, name);
    }
    return MU_CONFIG_FAIL(file, value, "no %s is named '%s'; did you mean '%s'?", names.what, name,
                          mu_names_nearest(names, name));
}

bool mu_config_choice(const mu_config *file, const json_t *object, const char *key, mu_names names,
                      uint32_t *index) {
    const char *name = NULL;
    return mu_config_string(file, object, key, &name) &&
           (!name || mu_config_choose(file, json_object_get(object, key), name, names, index));
}
