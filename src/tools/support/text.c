#include "tools/support/text.h"

#include "base/math.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

bool mu_text_equal_folded(const char *a, const char *b) {
    while (*a && mu_text_lower(*a) == mu_text_lower(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

bool mu_text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool mu_text_matches(const char *text, const char *pattern) {
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?' || mu_text_lower(*pattern) == mu_text_lower(*text)) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

size_t mu_text_distance(const char *a, const char *b) {
    enum {
        LONGEST = 63
    };
    size_t width = MU_MIN(strlen(b), LONGEST);
    size_t row[LONGEST + 1];
    for (size_t j = 0; j <= width; j++) {
        row[j] = j;
    }
    for (size_t i = 0; a[i] && i < LONGEST; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (mu_text_lower(a[i]) != mu_text_lower(b[j - 1]));
            size_t shifted = MU_MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MU_MIN(replaced, shifted);
        }
    }
    return row[width];
}

const char *mu_text_number(const char *text, const char *end, double *value) {
    char digits[96];
    size_t length = 0;
    while (text + length < end && length + 1 < sizeof digits && text[length] &&
           strchr("0123456789+-.eE", text[length])) {
        digits[length] = text[length];
        if (text[length] == '.') {
            digits[length] = localeconv()->decimal_point[0];
        }
        length++;
    }
    digits[length] = '\0';
    char *stop = NULL;
    *value = strtod(digits, &stop);
    return stop == digits || !isfinite(*value) ? NULL : text + (stop - digits);
}
