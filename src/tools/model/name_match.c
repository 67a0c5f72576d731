#include "tools/model/name_match.h"

#include "base/text.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

const char *mu_name_without_namespace(const char *name) {
    const char *start = name + strlen(name);
    while (start > name && start[-1] != ':' && start[-1] != '|') {
        start--;
    }
    return start;
}

bool mu_name_fits(const char *name, const char *pattern) {
    return mu_text_matches(name, pattern) || mu_text_matches(mu_name_without_namespace(name), pattern);
}

static bool is_upper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

static bool is_lower(char letter) {
    return letter >= 'a' && letter <= 'z';
}

size_t mu_name_word_length(const char *text) {
    size_t length = 0;
    while (is_upper(text[length])) {
        length++;
    }
    if (length > 1) {
        return is_lower(text[length]) ? length - 1 : length;
    }
    while (is_lower(text[length])) {
        length++;
    }
    return length;
}

// Reads such as "#2". SIZE_MAX for anything else.
static size_t clip_number(const char *name) {
    size_t digits = name[0] == '#' ? strspn(name + 1, "0123456789") : 0;
    return digits > 0 && digits < 10 && name[1 + digits] == '\0' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
}

static bool fail_to_match_clip(mu_names clips, const char *name, muster_error *error) {
    const muster_status status = MUSTER_ERROR_ARGUMENT;
    if (clips.count == 0) {
        return MU_FAIL(error, status,
                       "the model has no clips, so not '%s' either; export it with its animations", name);
    }
    if (clip_number(name) != SIZE_MAX) {
        return MU_FAIL(error, status, "there is no clip '%s'; the last is '#%zu'", name, clips.count - 1);
    }
    const char *nearest = mu_names_nearest(clips, name);
    if (!*nearest) {
        return MU_FAIL(error, status,
                       "no clip is named '%s'; one with no name goes by its number, such as '#%zu'", name,
                       mu_names_find(clips, ""));
    }
    return MU_FAIL(error, status, "no clip is named '%s'; did you mean '%s'?", name, nearest);
}

bool mu_match_clip(mu_names clips, const char *name, uint32_t *clip, muster_error *error) {
    size_t found = mu_names_find(clips, name);
    for (size_t other = found + 1; other < clips.count; other++) {
        if (strcmp(mu_names_at(clips, other), name) == 0) {
            return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "two clips are named '%s'; write '#%zu' or '#%zu'",
                           name, found, other);
        }
    }
    found = found < clips.count ? found : clip_number(name);
    if (found >= clips.count) {
        return fail_to_match_clip(clips, name, error);
    }
    *clip = (uint32_t)found;
    return true;
}

const char *mu_clip_name_from_path(mu_arena *arena, const char *path) {
    char *stem = mu_path_stem(arena, path);
    if (!stem) {
        return NULL;
    }
    mu_make_printable(stem);
    const char *at = strrchr(stem, '@');
    return at && at[1] ? at + 1 : stem;
}
