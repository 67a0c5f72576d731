// The lines and words of an OBJ or MTL file, however an editor saved it.
#ifndef MU_TOOLS_IO_OBJ_LINES_H
#define MU_TOOLS_IO_OBJ_LINES_H

#include "tools/support/buffer.h"

typedef struct mu_obj_word {
    const char *start;
    const char *end;
} mu_obj_word;

typedef struct mu_obj_lines {
    const char *at;
    const char *line_end;
    const char *next_line;
    const char *file_end;
    size_t number; // of the current line, from 1
} mu_obj_lines;

mu_obj_lines mu_obj_lines_make(mu_bytes file);

// False for UTF-16, and for binary data.
bool mu_obj_is_text(const mu_obj_lines *lines);

// False at the end of the file. A backslash at the end of a line joins it to the next.
bool mu_obj_next_line(mu_obj_lines *lines);

// False at the end of the line, or at a comment.
bool mu_obj_next_word(mu_obj_lines *lines, mu_obj_word *word);

// Ignores case.
bool mu_obj_word_is(mu_obj_word word, const char *text);

// Reads up to `most` finite numbers, and stops before any other word. Returns how many.
size_t mu_obj_numbers(mu_obj_lines *lines, float *values, size_t most);

// The rest of the line, trimmed and made printable. "" if memory ran out.
const char *mu_obj_rest(mu_obj_lines *lines, mu_arena *arena);

#endif
