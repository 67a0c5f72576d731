#include "tools/io/obj/lines.h"

#include "base/text.h"
#include "tools/support/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

static bool is_break(char letter) {
    return letter == '\n' || letter == '\r';
}

// ZBrush ends a file with a zero, and DOS tools with Ctrl-Z.
static bool is_end_mark(char letter) {
    return letter == '\0' || letter == '\x1A';
}

static bool is_space(const mu_obj_lines *lines, const char *at) {
    bool joins = *at == '\\' && at + 1 < lines->file_end && is_break(at[1]);
    return *at == ' ' || *at == '\t' || is_break(*at) || joins;
}

mu_obj_lines mu_obj_lines_make(mu_bytes file) {
    const char *text = (const char *)file.data;
    while (file.size > 0 && (is_break(text[file.size - 1]) || is_end_mark(text[file.size - 1]))) {
        file.size--;
    }
    bool has_mark = file.size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0;
    return (mu_obj_lines){.next_line = text + (has_mark ? 3 : 0), .file_end = text + file.size};
}

bool mu_obj_is_text(const mu_obj_lines *lines) {
    return !memchr(lines->next_line, 0, (size_t)(lines->file_end - lines->next_line));
}

bool mu_obj_next_line(mu_obj_lines *lines) {
    const char *at = lines->next_line;
    if (at == lines->file_end) {
        return false;
    }
    lines->at = at;
    for (bool joined = true; joined && at < lines->file_end;) {
        const char *start = at;
        while (at < lines->file_end && !is_break(*at)) {
            at++;
        }
        joined = at > start && at[-1] == '\\' && *start != '#';
        lines->line_end = at;
        lines->number++;
        at += at < lines->file_end && *at == '\r';
        at += at < lines->file_end && *at == '\n';
    }
    lines->next_line = at;
    return true;
}

static void skip_spaces(mu_obj_lines *lines) {
    while (lines->at < lines->line_end && is_space(lines, lines->at)) {
        lines->at++;
    }
}

bool mu_obj_next_word(mu_obj_lines *lines, mu_obj_word *word) {
    skip_spaces(lines);
    word->start = lines->at;
    while (lines->at < lines->line_end && !is_space(lines, lines->at) && *lines->at != '#') {
        lines->at++;
    }
    word->end = lines->at;
    return word->end > word->start;
}

bool mu_obj_word_is(mu_obj_word word, const char *text) {
    const char *at = word.start;
    while (at < word.end && *text && mu_text_lower(*at) == mu_text_lower(*text)) {
        at++;
        text++;
    }
    return at == word.end && !*text;
}

size_t mu_obj_numbers(mu_obj_lines *lines, float *values, size_t most) {
    size_t count = 0;
    mu_obj_word word;
    while (count < most && mu_obj_next_word(lines, &word)) {
        double value;
        if (mu_text_number(word.start, word.end, &value) != word.end || fabs(value) > FLT_MAX) {
            lines->at = word.start;
            break;
        }
        values[count++] = (float)value;
    }
    return count;
}

const char *mu_obj_rest(mu_obj_lines *lines, mu_arena *arena) {
    skip_spaces(lines);
    const char *end = lines->line_end;
    while (end > lines->at && is_space(lines, end - 1)) {
        end--;
    }
    char *text = mu_arena_substring(arena, lines->at, (size_t)(end - lines->at));
    if (!text) {
        return "";
    }
    mu_make_printable(text);
    return text;
}
