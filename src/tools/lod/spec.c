#include "tools/lod/spec.h"

#include "tools/measure/picture_meter.h"
#include "tools/simplify/simplify.h"
#include "tools/support/text.h"

#include <math.h>
#include <string.h>

enum {
    DEFAULT_INFLUENCES = 4,
    SMALLEST_PIXELS = 4,
    MERGED_FROM = 64,  // pixels: from here down, a draw costs more than the level's triangles
    LARGEST_AUTO = 512 // pixels; each next level is for half the size
};

#define AUTO "auto"

static const char *const default_levels[] = {"0.5:4", "0.25:2:twist", "0.1:2:twist,fingers"};

void mu_split_at_commas(mu_arena *arena, const char *text, mu_string_list *items) {
    for (text += strspn(text, ", "); *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ",");
        while (text[length - 1] == ' ') {
            length--;
        }
        const char *item = mu_arena_substring(arena, text, length);
        if (item) {
            (void)MU_LIST_PUSH(arena, items, item);
        }
        text += length;
    }
}

// Whether the text before `end` is a number followed by `unit`.
static bool read_amount(const char *text, const char *end, const char *unit, double *value) {
    const char *rest = mu_text_number(text, end, value);
    return rest && (size_t)(end - rest) == strlen(unit) && strncmp(rest, unit, strlen(unit)) == 0;
}

static bool is_count(double value, double max) {
    return value >= 1 && value <= max && value == floor(value);
}

static bool read_size(const char *text, const char *end, mu_level_spec *spec) {
    if (read_amount(text, end, "mm", &spec->size)) {
        spec->unit = MU_SIZE_ERROR;
        return spec->size > 0;
    }
    if (read_amount(text, end, "px", &spec->size)) {
        spec->unit = MU_SIZE_PIXELS;
        return spec->size >= SMALLEST_PIXELS && spec->size <= MU_LARGEST_SIZE;
    }
    if (read_amount(text, end, "tris", &spec->size)) {
        spec->unit = MU_SIZE_TRIANGLES;
        return is_count(spec->size, UINT32_MAX);
    }
    return read_amount(text, end, "", &spec->size) && spec->size > 0 && spec->size <= 1;
}

static bool fail(muster_job *job, const mu_level_spec *spec, const char *cure) {
    return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "level '%s': %s", spec->text, cure);
}

static bool read_bones(muster_job *job, mu_arena *arena, const char *text, mu_level_spec *spec) {
    mu_split_at_commas(arena, text, &spec->dropped);
    size_t kept = 0;
    for (size_t i = 0; i < spec->dropped.count; i++) {
        const char *item = spec->dropped.items[i];
        double count;
        if (!read_amount(item, item + strlen(item), "bones", &count)) {
            spec->dropped.items[kept++] = item;
        } else if (is_count(count, UINT16_MAX)) {
            spec->bone_limit = (uint32_t)count;
        } else {
            return fail(job, spec, "give a whole number of bones, as in 0.1:2:24bones");
        }
    }
    spec->dropped.count = kept;
    return mu_job_check(job, arena);
}

// The words after the size, each with a plus before it.
static bool read_words(muster_job *job, const char *text, const char *end, mu_level_spec *spec) {
    const struct {
        const char *word;
        bool *flag;
    } words[] = {
        {"+visible", &spec->drops_hidden}, {"+merge", &spec->merges}, {"+separate", &spec->separate}};
    for (size_t length = 0; text < end; text += length) {
        length = 1 + strcspn(text + 1, "+:");
        size_t i = 0;
        while (i < MU_COUNT(words) &&
               (strlen(words[i].word) != length || strncmp(text, words[i].word, length) != 0)) {
            i++;
        }
        if (i == MU_COUNT(words)) {
            return fail(job, spec, "after a plus, give merge, separate or visible, as in 1500tris+merge:2");
        }
        *words[i].flag = true;
    }
    if (spec->merges && spec->separate) {
        return fail(job, spec, "give merge or separate, not both");
    }
    spec->merges |= spec->unit == MU_SIZE_PIXELS && spec->size <= MERGED_FROM && !spec->separate;
    spec->drops_hidden |= spec->unit == MU_SIZE_PIXELS || spec->merges;
    return true;
}

// A plus before a digit is a number's sign.
static const char *size_end(const char *text) {
    while (*text && *text != ':' && !(text[0] == '+' && !strchr("0123456789.", text[1] ? text[1] : '+'))) {
        text++;
    }
    return text;
}

static bool parse(muster_job *job, mu_arena *arena, const char *text, mu_level_spec *spec) {
    *spec = (mu_level_spec){.text = mu_arena_string(arena, text)};
    if (!mu_job_check(job, arena)) {
        return false;
    }
    const char *end = text + strcspn(text, ":");
    if (!read_size(text, size_end(text), spec)) {
        return fail(
            job, spec,
            "start with a ratio above 0 and up to 1 (0.25), a triangle count (1500tris), an error (5mm) or "
            "a size on screen from 4 to 2048 pixels (64px)");
    }
    spec->influences = spec->unit == MU_SIZE_PIXELS ? 0 : DEFAULT_INFLUENCES;
    if (!read_words(job, size_end(text), end, spec)) {
        return false;
    }
    if (!*end) {
        return true;
    }
    text = end + 1;
    end = text + strcspn(text, ":");
    double influences;
    if (!read_amount(text, end, "", &influences) || !is_count(influences, MU_MAX_LEVEL_INFLUENCES)) {
        return fail(job, spec,
                    "after the first colon, give the influences per vertex, from 1 to 8, as in 0.25:2");
    }
    spec->influences = (uint32_t)influences;
    spec->names_bones = *end != 0;
    return !*end || read_bones(job, arena, end + 1, spec);
}

static bool is_finer(const mu_level_spec *spec, const mu_level_spec *before) {
    return spec->unit == before->unit &&
           (spec->unit == MU_SIZE_ERROR ? spec->size < before->size : spec->size > before->size);
}

// What follows the word goes for every level.
static bool parse_auto(muster_job *job, mu_arena *arena, const char *rest, mu_level_specs *specs) {
    specs->count = MU_COUNT(specs->items);
    for (uint32_t i = 0; i < specs->count; i++) {
        const char *text = mu_arena_format(arena, "%dpx%s", LARGEST_AUTO >> i, rest);
        if (!mu_job_check(job, arena) || !parse(job, arena, text, &specs->items[i])) {
            return false;
        }
        specs->items[i].optional = true;
    }
    return true;
}

bool mu_level_specs_parse(muster_job *job, mu_arena *arena, muster_strings texts, mu_level_specs *specs) {
    if (texts.count == 0) {
        texts = (muster_strings){default_levels, MU_COUNT(default_levels)};
    }
    for (size_t i = 0; i < texts.count; i++) {
        if (mu_text_starts_with(texts.items[i], AUTO)) {
            return texts.count == 1
                       ? parse_auto(job, arena, texts.items[i] + strlen(AUTO), specs)
                       : MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                                     "'auto' is a whole chain; leave the other levels out, or list "
                                     "every size yourself, as in 256px and 64px");
        }
    }
    if (texts.count > MU_COUNT(specs->items)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                           "a chain has at most %d levels with LOD0; ask for %d or fewer, not %zu",
                           MUSTER_MAX_LEVELS, MUSTER_MAX_LEVELS - 1, texts.count);
    }
    specs->count = (uint32_t)texts.count;
    for (size_t i = 0; i < texts.count; i++) {
        if (!parse(job, arena, texts.items[i], &specs->items[i])) {
            return false;
        }
        if (i > 0 && is_finer(&specs->items[i], &specs->items[i - 1])) {
            return fail(job, &specs->items[i],
                        "is finer than the one before it; list levels from fine to coarse");
        }
    }
    return true;
}
