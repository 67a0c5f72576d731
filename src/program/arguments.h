// The programs' argument parser. It prints no error: a function that is false leaves one in `problem`.
#ifndef PROGRAM_ARGUMENTS_H
#define PROGRAM_ARGUMENTS_H

#include "program/support.h"

#include <muster/bake.h>
#include <muster/lod.h>

// A row of a table, which ends with an empty one. "-o" stands for --output, and "-h" for --help.
typedef struct option {
    const char *name;
    const char *value; // the value's name in the help, or NULL for a flag
    const char *help;  // NULL: left out of the help
} option;

typedef struct given_option {
    const option *row;
    const char *value;      // "" for a flag
    size_t operands_before; // how many came before it
} given_option;

typedef struct arguments {
    const option *tables[2]; // set these first; the second may be NULL
    muster_strings operands;
    given_option *given;
    size_t given_count;
    void **owned; // for arguments_free()
    size_t owned_count;
    size_t owned_capacity;
    char problem[LINE_BYTES];
} arguments;

// Takes "--name value" and "--name=value". After "--" all are operands. Free it even after a failure.
bool arguments_parse(arguments *args, int count, char **words);
void arguments_free(arguments *args);

// Prints a line per option, with its help after `column`.
void arguments_print_help(const arguments *args, int column);

// Sets `problem`, and is false.
bool arguments_refuse(arguments *args, const char *format, ...) PRINTF_LIKE(2, 3);

// Zeroed memory that lasts until arguments_free().
void *arguments_allocate(arguments *args, size_t count, size_t size);

// The start of a text, as a string that lasts until arguments_free().
char *arguments_copy(arguments *args, const char *text, size_t length);

// As sprintf(), into such a string.
char *arguments_format(arguments *args, const char *format, ...) PRINTF_LIKE(2, 3);

bool arguments_has(const arguments *args, const char *name);

// The last value given, or NULL.
const char *arguments_value(const arguments *args, const char *name);

// Every value of a repeated option, in order.
muster_strings arguments_values(arguments *args, const char *name);

// An absent number leaves `value` as it was.
bool arguments_float(arguments *args, const char *name, float low, float high, float *value);
bool arguments_count(arguments *args, const char *name, uint32_t low, uint32_t high, uint32_t *value);

typedef struct choice {
    const char *name;
    int value;
} choice;

// `choices` end with a zero row. Case is ignored, and an absent option leaves `value` as it was.
bool arguments_choice(arguments *args, const char *name, const choice *choices, int *value);

// Reads up to `most` numbers with commas between them. Returns how many, or 0 if the text is anything else.
size_t parse_numbers(const char *text, size_t most, float *numbers);

// The options that both programs have.

#define OUTSIDE_FILES_OPTION                                                                                 \
    { "--allow-outside-files", NULL, "read linked files from outside the model's or wardrobe's folder" }

#define BONE_MAP_OPTION                                                                                      \
    { "--bone-map", "FILE", "say which of the model's bones other files' names mean" }

// From --clips, --bone-map and --allow-outside-files.
muster_load_options arguments_load_options(arguments *args);

// From --controller, and from each --socket KEY=BONE[@X,Y,Z[,QX,QY,QZ,QW[,SCALE]]].
bool arguments_bake_options(arguments *args, muster_bake_options *options);

#endif
