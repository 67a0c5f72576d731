// Comparing names and reading numbers, the same in every locale.
#ifndef MU_TOOLS_SUPPORT_TEXT_H
#define MU_TOOLS_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stddef.h>

static inline char mu_text_lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? (char)(letter - 'A' + 'a') : letter;
}

// Ignores the case of ASCII letters.
bool mu_text_equal_folded(const char *a, const char *b);

bool mu_text_starts_with(const char *text, const char *prefix);

// `*` stands for any run of characters and `?` for one. Ignores case.
bool mu_text_matches(const char *text, const char *pattern);

// Edits that turn one into the other, for "did you mean". Ignores case, and all past 63 bytes.
size_t mu_text_distance(const char *a, const char *b);

// Reads a finite decimal number from the text before `end`. Returns what follows it, or NULL.
const char *mu_text_number(const char *text, const char *end, double *value);

#endif
