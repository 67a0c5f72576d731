#include "program/support.h"

#include "program/platform.h"

#include <muster/result.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *failure_prefix = "error";

void format_line(char line[LINE_BYTES], const char *format, va_list values) {
    vsnprintf(line, LINE_BYTES, format, values);
    muster_make_printable(line);
}

void give_up(const char *format, ...) {
    char line[LINE_BYTES];
    va_list values;
    va_start(values, format);
    format_line(line, format, values);
    va_end(values);
    fprintf(stderr, "%s: %s\n", failure_prefix, line);
    fflush(NULL);
    _Exit(1); // exit handlers must not run under a graphics driver's threads
}

void out_of_memory(void) {
    give_up("out of memory; free some, or use a smaller input");
}

static void *require_memory(void *memory) {
    if (!memory) {
        out_of_memory();
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return require_memory(calloc(count > 0 ? count : 1, size));
}

void *reserve(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity) {
        return items;
    }
    *capacity = count + count / 2;
    return require_memory(realloc(items, *capacity * size));
}

const char *file_name(const char *path) {
    for (const char *next; (next = strpbrk(path, PATH_SEPARATORS)) != NULL;) {
        path = next + 1;
    }
    return path;
}

const char *file_extension(const char *path) {
    const char *name = file_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot > name ? dot : strchr(name, '\0');
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool equal_ignoring_case(const char *a, const char *b, size_t length) {
    size_t at = 0;
    while (at < length && a[at] && same_letter(a[at], b[at])) {
        at++;
    }
    return at == length || a[at] == b[at];
}

bool has_extension(const char *path, const char *wanted) {
    return equal_ignoring_case(file_extension(path), wanted, SIZE_MAX);
}

// Levenshtein's, with one column of the table: `costs[i]` is for the first i letters of `known`.
size_t edit_distance(const char *known, const char *typed) {
    size_t length = strlen(known);
    size_t *costs = allocate(length + 1, sizeof *costs);
    for (size_t i = 1; i <= length; i++) {
        costs[i] = i;
    }
    for (; *typed; typed++) {
        size_t before = costs[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replacing = before + !same_letter(known[i - 1], *typed);
            size_t shifting = 1 + (costs[i] < costs[i - 1] ? costs[i] : costs[i - 1]);
            before = costs[i];
            costs[i] = replacing < shifting ? replacing : shifting;
        }
    }
    size_t distance = costs[length];
    free(costs);
    return distance;
}

void write_json_string(FILE *record, const char *text) {
    fputc('"', record);
    for (; *text; text++) {
        bool plain = (unsigned char)*text >= ' ' && *text != '"' && *text != '\\' && *text != 0x7F;
        fprintf(record, plain ? "%c" : "\\u%04x", (unsigned char)*text);
    }
    fputc('"', record);
}
