#include "tools/rig/find_bone.h"

#include "tools/rig/bone_map.h"
#include "tools/rig/humanoid.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

typedef enum spelling {
    DIFFERENT,
    SAME_BUT_SUFFIX,
    SAME_KEY,
    SAME_BUT_NAMESPACE,
    SAME
} spelling;

static spelling compare_names(const char *own, const char *typed) {
    if (strcmp(mu_name_without_namespace(own), mu_name_without_namespace(typed)) == 0) {
        return !typed[0] ? DIFFERENT : strcmp(own, typed) == 0 ? SAME : SAME_BUT_NAMESPACE;
    }
    char wanted[MU_BONE_NAME_BYTES];
    char key[MU_BONE_NAME_BYTES];
    mu_bone_name_key(typed, "", false, wanted);
    for (int without_suffix = 0; wanted[0] && without_suffix < 2; without_suffix++) {
        mu_bone_name_key(own, "", without_suffix, key);
        if (strcmp(key, wanted) == 0) {
            return without_suffix ? SAME_BUT_SUFFIX : SAME_KEY;
        }
    }
    return DIFFERENT;
}

// Whether the first `length` bytes of a path name ancestors of the node, in order, though perhaps not all.
static bool lies_under(const mu_model *model, int32_t node, const char *path, size_t length) {
    while (length > 0 && (node = model->nodes.items[node].parent) != MU_NONE) {
        size_t start = length;
        while (start > 0 && path[start - 1] != '/') {
            start--;
        }
        char step[MU_BONE_NAME_BYTES];
        snprintf(step, sizeof step, "%.*s", (int)(length - start), path + start);
        if (compare_names(model->nodes.items[node].name, step) >= SAME_KEY) {
            length = start > 0 ? start - 1 : 0;
        }
    }
    return length == 0;
}

static spelling compare_path(const mu_model *model, int32_t node, const char *typed) {
    const char *own = model->nodes.items[node].name;
    const char *slash = strrchr(typed, '/');
    if (!slash || strcmp(own, typed) == 0) {
        return compare_names(own, typed);
    }
    spelling last = compare_names(own, slash + 1);
    return last != DIFFERENT && lies_under(model, node, typed, (size_t)(slash - typed)) ? last : DIFFERENT;
}

// The closer spelling comes first, except that a joint comes before a mesh, since the two often share a name.
static int score_node(const mu_model *model, int32_t node, const char *name, const mu_node_rank *ranks) {
    spelling fit = ranks && ranks[node] == MU_RANK_EXCLUDED ? DIFFERENT : compare_path(model, node, name);
    if (fit == DIFFERENT) {
        return 0;
    }
    bool is_joint = ranks ? ranks[node] == MU_RANK_JOINT : mu_model_is_joint(model, node);
    return 4 * (int)fit + (is_joint ? 6 : mu_model_holds_mesh(model, node) ? 0 : 5);
}

size_t mu_nodes_named(const mu_model *model, const char *name, const mu_node_rank *ranks, int32_t found[2]) {
    size_t count = 0;
    int best = 1;
    found[0] = found[1] = MU_NONE;
    for (int32_t node = 0; node < (int32_t)model->nodes.count; node++) {
        int score = score_node(model, node, name, ranks);
        count = score > best ? 0 : count;
        best = MU_MAX(best, score);
        if (score == best && count++ < 2) {
            found[count - 1] = node;
        }
    }
    return count;
}

static bool fail_as_ambiguous(const mu_model *model, const char *name, const int32_t *found,
                              muster_error *error) {
    const mu_node *nodes = model->nodes.items;
    const char *own[2] = {nodes[found[0]].name, nodes[found[1]].name};
    if (strcmp(own[0], own[1]) != 0) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "'%s' fits several bones; write '%s' or '%s'", name,
                       own[0], own[1]);
    }
    int32_t above[2] = {found[0], found[1]};
    while (nodes[above[0]].parent != MU_NONE && nodes[above[1]].parent != MU_NONE) {
        above[0] = nodes[above[0]].parent;
        above[1] = nodes[above[1]].parent;
        if (strcmp(nodes[above[0]].name, nodes[above[1]].name) != 0) {
            return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                           "several bones are named '%s'; write '%s/%s' or '%s/%s'", name,
                           nodes[above[0]].name, own[0], nodes[above[1]].name, own[1]);
        }
    }
    return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "several bones are named '%s'; rename the one that you mean",
                   name);
}

static const char *nearest_name(const mu_model *model, const char *name, const mu_node_rank *ranks) {
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t node = 0; node < model->nodes.count; node++) {
        mu_node_rank rank = ranks ? ranks[node] : MU_RANK_JOINT;
        const char *own = mu_name_without_namespace(model->nodes.items[node].name);
        size_t cost = 2 * mu_text_distance(own, mu_name_without_namespace(name)) + (rank != MU_RANK_JOINT);
        if (rank != MU_RANK_EXCLUDED && cost < least) {
            least = cost;
            nearest = model->nodes.items[node].name;
        }
    }
    return nearest;
}

// False if memory ran out.
static bool find_by_meaning(muster_job *job, const mu_model *model, const char *name, int32_t *node) {
    mu_arena scratch = mu_job_arena(job);
    mu_rig rig;
    bool ok = mu_rig_init(&rig, &scratch, model);
    if (ok) {
        mu_humanoid humanoid = mu_find_humanoid(&rig);
        *node = mu_humanoid_bone_named(&humanoid, name);
    }
    mu_arena_clear(&scratch);
    return ok;
}

static int32_t find_in_map(const mu_bone_map *map, const char *name) {
    for (size_t i = 0; map && i < map->bones.count; i++) {
        if (compare_names(map->bones.items[i].name, name) >= SAME_BUT_NAMESPACE) {
            return map->bones.items[i].node;
        }
    }
    return MU_NONE;
}

bool mu_find_bone(muster_job *job, const mu_model *model, const char *name, const mu_node_rank *ranks,
                  int32_t *node, muster_error *error) {
    int32_t found[2] = {find_in_map(model->bone_map, name)};
    if (found[0] == MU_NONE && mu_nodes_named(model, name, ranks, found) > 1) {
        return fail_as_ambiguous(model, name, found, error);
    }
    if (found[0] == MU_NONE && !find_by_meaning(job, model, name, &found[0])) {
        return mu_fail_memory(error);
    }
    if (found[0] == MU_NONE || (ranks && ranks[found[0]] == MU_RANK_EXCLUDED)) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT, "no %s is named '%s'; did you mean '%s'?",
                       ranks ? "bone" : "socket or bone", name, nearest_name(model, name, ranks));
    }
    *node = found[0];
    return true;
}
