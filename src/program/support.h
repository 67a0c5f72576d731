// Memory, paths and text for the programs, which stand on the public API alone.
#ifndef PROGRAM_SUPPORT_H
#define PROGRAM_SUPPORT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LINE_BYTES 4096 // room for the longest path that Linux allows

#if defined(__MINGW32__)
#define PRINTF_LIKE(at, first) __attribute__((format(gnu_printf, at, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#else
#define PRINTF_LIKE(at, first)
#endif

// What give_up() prints before its message: "error" unless the program sets another.
extern const char *failure_prefix;

// Prints one line and exits with status 1.
_Noreturn void give_up(const char *format, ...) PRINTF_LIKE(1, 2);

_Noreturn void out_of_memory(void);

// Zeroed memory for free(). It gives up if there is none.
void *allocate(size_t count, size_t size);

// Room for `count` items in a growing array. It gives up if there is none.
void *reserve(void *items, size_t *capacity, size_t count, size_t size);

// Formats a line in which no name from a file can steer the terminal.
void format_line(char line[LINE_BYTES], const char *format, va_list values) PRINTF_LIKE(2, 0);

// With its quotes.
void write_json_string(FILE *record, const char *text);

const char *file_name(const char *path);      // "a/b.glb" gives "b.glb"
const char *file_extension(const char *path); // ".glb", or the path's end if it has none

// Whether the first `length` bytes are equal, ignoring the case of ASCII letters.
bool equal_ignoring_case(const char *a, const char *b, size_t length);

// `wanted` has its dot. Case is ignored.
bool has_extension(const char *path, const char *wanted);

// The edits that turn one name into the other, for "did you mean". Case is ignored.
size_t edit_distance(const char *known, const char *typed);

#endif
