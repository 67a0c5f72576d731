#include "tools/rig/morph_match.h"

#include "base/hash.h"
#include "tools/rig/bone_map.h"
#include "tools/rig/bone_name.h"
#include "tools/support/names.h"

#include <stdio.h>
#include <string.h>

typedef enum pass {
    EXACT,
    BY_KEY,
    WITHOUT_DEFORMER, // Maya writes "blendShape1.Smile"
    PASS_COUNT
} pass;

typedef struct matcher {
    const mu_mesh *from;
    const mu_mesh *to;
    int32_t *matches; // per morph of `from`
    bool *settled;    // per morph of `from`
    bool *taken;      // per morph of `to`
} matcher;

// Points into `name` or at `key`.
static const char *name_in_pass(const char *name, pass rule, char *key) {
    if (rule == EXACT) {
        return name;
    }
    const char *dot = strchr(name, '.');
    const size_t longest_suffix = 3; // as in "Blink.L" and "Smile.001"
    bool has_deformer = rule == WITHOUT_DEFORMER && dot && strlen(dot + 1) > longest_suffix;
    mu_bone_name_key(has_deformer ? dot + 1 : name, "", false, key);
    // A key has no punctuation, but "Belly+" is not "Belly-".
    const char *last = name + strlen(name) - (name[0] != '\0');
    size_t length = strlen(key);
    snprintf(key + length, MU_BONE_NAME_BYTES - length, "%s", *last == '+' || *last == '-' ? last : "");
    return strcmp(key, "<") == 0 || strcmp(key, ">") == 0 ? name : key;
}

static void pair_up(matcher *work, uint32_t from, uint32_t to) {
    work->matches[from] = (int32_t)to;
    work->settled[from] = work->taken[to] = true;
}

static void match_in_pass(mu_arena *arena, matcher *work, pass rule) {
    char keys[2][MU_BONE_NAME_BYTES];
    mu_hash_map free_morphs = {0};
    for (uint32_t to = 0; to < work->to->morph_count; to++) {
        const char *name = name_in_pass(work->to->morph_names[to], rule, keys[0]);
        if (name[0] && !work->taken[to]) {
            (void)mu_hash_map_add(arena, &free_morphs, mu_hash(0, name, strlen(name)), to);
        }
    }
    for (uint32_t from = 0; from < work->from->morph_count; from++) {
        const char *name = name_in_pass(work->from->morph_names[from], rule, keys[0]);
        mu_hash_cursor cursor = mu_hash_map_find(&free_morphs, mu_hash(0, name, strlen(name)));
        for (uint32_t to; !work->settled[from] && mu_hash_cursor_next(&cursor, &to);) {
            if (!work->taken[to] &&
                strcmp(name_in_pass(work->to->morph_names[to], rule, keys[1]), name) == 0) {
                pair_up(work, from, to);
            }
        }
    }
}

static void apply_map(matcher *work, const mu_bone_map *map) {
    mu_names from_names = MU_NAMES("morph", work->from->morph_names, work->from->morph_count);
    mu_names to_names = MU_NAMES("morph", work->to->morph_names, work->to->morph_count);
    for (size_t i = 0; map && i < map->morphs.count; i++) {
        const mu_mapped_morph *entry = &map->morphs.items[i];
        size_t from = mu_names_find(from_names, entry->name);
        size_t to = entry->own_name ? mu_names_find(to_names, entry->own_name) : to_names.count;
        if (from < from_names.count) {
            work->settled[from] = true;
            if (to < to_names.count && !work->taken[to]) {
                pair_up(work, (uint32_t)from, (uint32_t)to);
            }
        }
    }
}

int32_t *mu_match_morphs(mu_arena *arena, const mu_mesh *from, const mu_mesh *to, const mu_bone_map *map,
                         bool by_index) {
    matcher work = {from, to, mu_arena_unset_indices(arena, from->morph_count),
                    MU_NEW(arena, bool, from->morph_count), MU_NEW(arena, bool, to->morph_count)};
    if (arena->failed) {
        return NULL;
    }
    apply_map(&work, map);
    for (pass rule = EXACT; rule < PASS_COUNT; rule++) {
        match_in_pass(arena, &work, rule);
    }
    for (uint32_t i = 0; by_index && i < MU_MIN(from->morph_count, to->morph_count); i++) {
        // Where one file lost the names, only equal counts show that the order holds.
        int nameless = !from->morph_names[i][0] + !to->morph_names[i][0];
        if (!work.settled[i] && !work.taken[i] && nameless + (from->morph_count == to->morph_count) >= 2) {
            pair_up(&work, i, i);
        }
    }
    return arena->failed ? NULL : work.matches;
}
