#include "tools/model/name_match.h"

#include "base/hash.h"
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

static bool holds_mesh(const mu_model *model, int32_t node) {
    for (const mu_level *level = model->levels; level < model->levels + model->level_count; level++) {
        for (size_t i = 0; i < level->parts.count; i++) {
            if (level->parts.items[i].node == node) {
                return true;
            }
        }
    }
    return false;
}

typedef enum role {
    ROLE_JOINT,
    ROLE_MESH,
    ROLE_OTHER, // a socket, a group, or a bone that no skin has
    ROLE_COUNT
} role;

// Without `ranks`, the skins say which nodes are joints.
static role role_of(const mu_model *model, int32_t node, const mu_node_rank *ranks) {
    bool is_joint = ranks ? ranks[node] == MU_RANK_JOINT : mu_model_is_joint(model, node);
    return is_joint ? ROLE_JOINT : holds_mesh(model, node) ? ROLE_MESH : ROLE_OTHER;
}

// Which of the nodes with a name is meant: the one with the highest score for its role.
typedef struct preference {
    int exact[ROLE_COUNT];
    int other_namespace[ROLE_COUNT];
} preference;

static const preference for_typed_name = {.exact = {6, 3, 5}, .other_namespace = {4, 1, 2}};
static const preference for_bone = {.exact = {6, 2, 4}, .other_namespace = {5, 1, 3}};
static const preference for_mesh = {.exact = {3, 6, 4}, .other_namespace = {1, 5, 2}};

static int32_t best_match(const mu_model *model, const char *name, const mu_node_rank *ranks,
                          const preference *scores) {
    int32_t best = MU_NONE;
    int best_score = 0;
    for (int32_t node = 0; name[0] && node < (int32_t)model->nodes.count; node++) {
        const char *other = model->nodes.items[node].name;
        if ((ranks && ranks[node] == MU_RANK_EXCLUDED) ||
            strcmp(mu_name_without_namespace(other), mu_name_without_namespace(name)) != 0) {
            continue;
        }
        const int *by_role = strcmp(other, name) == 0 ? scores->exact : scores->other_namespace;
        int score = by_role[role_of(model, node, ranks)];
        if (score > best_score) {
            best = node;
            best_score = score;
        }
    }
    return best;
}

int32_t mu_match_node(const mu_model *model, const char *name) {
    return best_match(model, name, NULL, &for_typed_name);
}

int32_t mu_match_node_among(const mu_model *model, const char *name, const mu_node_rank *ranks) {
    return best_match(model, name, ranks, &for_typed_name);
}

int32_t mu_match_counterpart(const mu_model *source, int32_t node, const mu_model *target) {
    bool is_mesh = role_of(source, node, NULL) == ROLE_MESH;
    return best_match(target, source->nodes.items[node].name, NULL, is_mesh ? &for_mesh : &for_bone);
}

const char *mu_nearest_node_name(const mu_model *model, const char *name, const mu_node_rank *ranks) {
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t node = 0; node < model->nodes.count; node++) {
        size_t cost =
            2 * mu_text_distance(model->nodes.items[node].name, name) + (ranks[node] != MU_RANK_JOINT);
        if (ranks[node] != MU_RANK_EXCLUDED && cost < least) {
            least = cost;
            nearest = model->nodes.items[node].name;
        }
    }
    return nearest;
}

// One of the two models being matched.
typedef struct side {
    const mu_model *model;
    uint8_t *roles;   // per node
    int32_t *matches; // per node: the other side's
} side;

// What two nodes must share to pair up in one pass.
typedef struct pass {
    bool exact_name;
    bool same_role;
} pass;

static side side_make(mu_arena *arena, mu_arena *scratch, const mu_model *model, role of_joints) {
    const bool *is_joint = mu_joint_flags(model, scratch);
    side made = {model, MU_NEW(scratch, uint8_t, model->nodes.count),
                 mu_arena_unset_indices(arena, model->nodes.count)};
    for (int32_t node = 0; !scratch->failed && node < (int32_t)model->nodes.count; node++) {
        made.roles[node] = (uint8_t)(is_joint[node]            ? of_joints
                                     : holds_mesh(model, node) ? ROLE_MESH
                                                               : ROLE_OTHER);
    }
    return made;
}

static const char *name_in_pass(const side *of, uint32_t node, pass rule) {
    const char *name = of->model->nodes.items[node].name;
    return rule.exact_name ? name : mu_name_without_namespace(name);
}

static uint64_t hash_in_pass(const side *of, uint32_t node, pass rule) {
    const char *name = name_in_pass(of, node, rule);
    return mu_hash(rule.same_role ? of->roles[node] : 0, name, strlen(name));
}

static void match_in_pass(mu_arena *scratch, side *source, side *target, pass rule) {
    mu_hash_map unmatched = {0};
    for (uint32_t node = 0; node < target->model->nodes.count; node++) {
        if (target->matches[node] == MU_NONE) {
            (void)mu_hash_map_add(scratch, &unmatched, hash_in_pass(target, node, rule), node);
        }
    }
    for (uint32_t node = 0; node < source->model->nodes.count; node++) {
        mu_hash_cursor cursor = mu_hash_map_find(&unmatched, hash_in_pass(source, node, rule));
        for (uint32_t other; source->matches[node] == MU_NONE && mu_hash_cursor_next(&cursor, &other);) {
            if (target->matches[other] == MU_NONE &&
                strcmp(name_in_pass(source, node, rule), name_in_pass(target, other, rule)) == 0) {
                source->matches[node] = (int32_t)other;
                target->matches[other] = (int32_t)node;
            }
        }
    }
}

int32_t *mu_match_nodes(mu_arena *arena, const mu_model *source, const mu_model *target) {
    static const pass passes[] = {{true, true}, {false, true}, {true, false}, {false, false}};
    // A file of clips alone has no skin, so its bones cannot be told from its groups and sockets.
    role of_joints = source->skins.count > 0 && target->skins.count > 0 ? ROLE_JOINT : ROLE_OTHER;
    mu_arena scratch = mu_arena_make(&arena->allocator);
    side from = side_make(arena, &scratch, source, of_joints);
    side to = side_make(&scratch, &scratch, target, of_joints);
    for (size_t i = 0; i < MU_COUNT(passes) && !arena->failed && !scratch.failed; i++) {
        match_in_pass(&scratch, &from, &to, passes[i]);
    }
    arena->failed |= scratch.failed;
    mu_arena_clear(&scratch);
    return arena->failed ? NULL : from.matches;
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
