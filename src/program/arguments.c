#include "program/arguments.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool arguments_refuse(arguments *args, const char *format, ...) {
    va_list values;
    va_start(values, format);
    format_line(args->problem, format, values);
    va_end(values);
    return false;
}

void *arguments_allocate(arguments *args, size_t count, size_t size) {
    args->owned = reserve(args->owned, &args->owned_capacity, args->owned_count + 1, sizeof *args->owned);
    return args->owned[args->owned_count++] = allocate(count, size);
}

char *arguments_copy(arguments *args, const char *text, size_t length) {
    return memcpy(arguments_allocate(args, length + 1, 1), text, length);
}

char *arguments_format(arguments *args, const char *format, ...) {
    va_list values, again;
    va_start(values, format);
    va_copy(again, values);
    size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    char *text = arguments_allocate(args, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(values);
    return text;
}

void arguments_free(arguments *args) {
    while (args->owned_count > 0) {
        free(args->owned[--args->owned_count]);
    }
    free(args->owned);
}

// Of equally near ones, the first of the second table wins, and then the earliest.
static const option *nearest_option(const arguments *args, const char *name) {
    const option *nearest = args->tables[args->tables[1] != NULL];
    size_t least = edit_distance(nearest->name, name);
    for (size_t i = 0; i < COUNT(args->tables); i++) {
        for (const option *row = args->tables[i]; row && row->name; row++) {
            size_t distance = edit_distance(row->name, name);
            if (distance < least) {
                least = distance;
                nearest = row;
            }
        }
    }
    return nearest;
}

static const char *long_name(const char *name) {
    if (strcmp(name, "-o") == 0) {
        return "--output";
    }
    return strcmp(name, "-h") == 0 ? "--help" : name;
}

// Steps `*at` past the option's value, if that is the next word.
static bool parse_option(arguments *args, int count, char **words, int *at) {
    const char *word = words[*at];
    const char *equals = strchr(word, '=');
    const char *name = arguments_copy(args, word, strcspn(word, "="));
    const option *row = nearest_option(args, long_name(name));
    if (strcmp(row->name, long_name(name)) != 0) {
        return arguments_refuse(args, "unknown option '%.63s'; did you mean %s?", name, row->name);
    }
    if (!row->value && equals) {
        return arguments_refuse(args, "%s takes no value", name);
    }
    const char *value = equals ? equals + 1 : "";
    if (row->value && !equals && *at + 1 < count) {
        value = words[++*at];
    }
    args->given[args->given_count++] = (given_option){row, value, args->operands.count};
    return !row->value || value[0] || arguments_refuse(args, "%s needs a value: %s", name, row->value);
}

// Whether a shell could have made the two paths of one pattern.
static bool is_next_match(const char *path, const char *next) {
    size_t folder_length = (size_t)(file_name(path) - path);
    return (size_t)(file_name(next) - next) == folder_length && strncmp(path, next, folder_length) == 0 &&
           has_extension(next, file_extension(path)) && file_extension(path)[0];
}

// A shell turns `--clips clips/*.glb` into one clip file and many inputs. They show as a run of its like
// straight after it, with the real input elsewhere.
static bool check_clip_patterns(arguments *args) {
    for (size_t i = 0; i < args->given_count; i++) {
        const given_option *given = &args->given[i];
        size_t limit = i + 1 < args->given_count ? given[1].operands_before : args->operands.count;
        size_t first = given->operands_before;
        size_t end = first;
        while (strcmp(given->row->name, "--clips") == 0 && end < limit &&
               is_next_match(given->value, args->operands.items[end])) {
            end++;
        }
        bool has_folder = file_name(given->value) != given->value;
        if (end > first && (first > 0 || (has_folder && end < args->operands.count))) {
            return arguments_refuse(args,
                                    "--clips takes one path, so '%s' would be taken for a character; give "
                                    "the folder, quote the pattern, or put the characters first",
                                    args->operands.items[first]);
        }
    }
    return true;
}

bool arguments_parse(arguments *args, int count, char **words) {
    const char **operands = arguments_allocate(args, (size_t)count, sizeof *operands);
    args->operands.items = operands;
    args->given = arguments_allocate(args, (size_t)count, sizeof *args->given);
    bool options_ended = false;
    for (int i = 0; i < count; i++) {
        if (options_ended || words[i][0] != '-') {
            operands[args->operands.count++] = words[i];
        } else if (strcmp(words[i], "--") == 0) {
            options_ended = true;
        } else if (!parse_option(args, count, words, &i)) {
            return false;
        }
    }
    return check_clip_patterns(args);
}

void arguments_print_help(const arguments *args, int column) {
    for (size_t i = 0; i < COUNT(args->tables); i++) {
        for (const option *row = args->tables[i]; row && row->name; row++) {
            if (row->help) {
                const char *short_name = strcmp(row->name, "--output") == 0 ? "-o, " : "";
                int width = printf("  %s%s %s", short_name, row->name, row->value ? row->value : "");
                printf("%*s %s\n", width < column ? column - width : 0, "", row->help);
            }
        }
    }
}

const char *arguments_value(const arguments *args, const char *name) {
    for (size_t i = args->given_count; i > 0; i--) {
        if (strcmp(args->given[i - 1].row->name, name) == 0) {
            return args->given[i - 1].value;
        }
    }
    return NULL;
}

bool arguments_has(const arguments *args, const char *name) {
    return arguments_value(args, name) != NULL;
}

muster_strings arguments_values(arguments *args, const char *name) {
    const char **values = arguments_allocate(args, args->given_count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < args->given_count; i++) {
        if (strcmp(args->given[i].row->name, name) == 0) {
            values[count++] = args->given[i].value;
        }
    }
    return (muster_strings){values, count};
}

// A finite decimal number, where strtod() alone would take "inf" and "0x10" too. Returns what follows it,
// or NULL.
static const char *parse_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return end > text && end <= text + strspn(text, "0123456789+-.eE") && isfinite(*value) ? end : NULL;
}

size_t parse_numbers(const char *text, size_t most, float *numbers) {
    for (size_t count = 0; count < most; text++) {
        double number;
        text = parse_number(text + strspn(text, " "), &number);
        if (!text || fabs(number) > FLT_MAX || (*text != ',' && *text != '\0')) {
            return 0;
        }
        numbers[count++] = (float)number;
        if (*text == '\0') {
            return count;
        }
    }
    return 0;
}

static bool read_number(arguments *args, const char *name, double low, double high, bool whole,
                        double *value) {
    const char *text = arguments_value(args, name);
    if (!text) {
        return true;
    }
    const char *end = parse_number(text, value);
    *value = whole ? *value : (float)*value; // the limits were floats too
    return (end && !*end && *value >= low && *value <= high && (!whole || *value == floor(*value))) ||
           arguments_refuse(args, "%s takes a %snumber from %.7g to %.7g, not '%s'", name,
                            whole ? "whole " : "", low, high, text);
}

bool arguments_float(arguments *args, const char *name, float low, float high, float *value) {
    double number = *value;
    bool ok = read_number(args, name, low, high, false, &number);
    *value = ok ? (float)number : *value;
    return ok;
}

bool arguments_count(arguments *args, const char *name, uint32_t low, uint32_t high, uint32_t *value) {
    double number = *value;
    bool ok = read_number(args, name, low, high, true, &number);
    *value = ok ? (uint32_t)number : *value;
    return ok;
}

bool arguments_choice(arguments *args, const char *name, const choice *choices, int *value) {
    const char *text = arguments_value(args, name);
    const char *known = "";
    for (const choice *row = choices; text && row->name; row++) {
        if (equal_ignoring_case(text, row->name, SIZE_MAX)) {
            *value = row->value;
            return true;
        }
        const char *separator = row == choices ? "" : row[1].name ? ", " : " or ";
        known = arguments_format(args, "%s%s%s", known, separator, row->name);
    }
    return !text || arguments_refuse(args, "%s takes %s, not '%s'", name, known, text);
}

muster_load_options arguments_load_options(arguments *args) {
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    muster_strings clips = arguments_values(args, "--clips");
    options.allow_outside_files = arguments_has(args, "--allow-outside-files");
    options.clip_files = clips.items;
    options.clip_file_count = clips.count;
    options.bone_map_file = arguments_value(args, "--bone-map");
    return options;
}

static bool parse_socket(arguments *args, const char *text, muster_bake_socket *socket) {
    const char *equals = strchr(text, '=');
    const char *offset = equals ? strrchr(equals, '@') : NULL;
    float n[] = {0, 0, 0, 0, 0, 0, 1, 1}; // a translation, a quaternion and a scale
    size_t count = offset ? parse_numbers(offset + 1, COUNT(n), n) : 0;
    if (!equals || equals == text || !equals[1] || (count != 0 && count != 3 && count < 7)) {
        return arguments_refuse(
            args, "--socket takes KEY=BONE, then perhaps @X,Y,Z[,QX,QY,QZ,QW[,SCALE]], not '%s'", text);
    }
    const char *bone = equals + 1;
    // With no numbers after it, the @ is part of the bone's name.
    *socket = (muster_bake_socket){arguments_copy(args, text, (size_t)(equals - text)),
                                   count ? arguments_copy(args, bone, (size_t)(offset - bone)) : bone,
                                   {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
    if (count) {
        float length = sqrtf(n[3] * n[3] + n[4] * n[4] + n[5] * n[5] + n[6] * n[6]);
        length = length > 0 ? length : 1; // a zero rotation is left for the bake to refuse
        socket->local = (muster_transform){{n[0], n[1], n[2]},
                                           {n[3] / length, n[4] / length, n[5] / length, n[6] / length},
                                           {n[7], n[7], n[7]}};
    }
    return true;
}

bool arguments_bake_options(arguments *args, muster_bake_options *options) {
    muster_strings texts = arguments_values(args, "--socket");
    muster_bake_socket *sockets = arguments_allocate(args, texts.count, sizeof *sockets);
    muster_bake_options_init(options, sizeof *options);
    options->controller_path = arguments_value(args, "--controller");
    options->sockets = sockets;
    options->socket_count = texts.count;
    bool ok = true;
    for (size_t i = 0; ok && i < texts.count; i++) {
        ok = parse_socket(args, texts.items[i], &sockets[i]);
    }
    return ok;
}
