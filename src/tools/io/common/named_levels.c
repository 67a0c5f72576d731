#include "tools/io/common/named_levels.h"

#include "base/hash.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

int32_t mu_level_in_name(const char *name, size_t *base_length) {
    static const char mark[] = "_lod";
    const char *start = strrchr(name, '_');
    for (size_t i = 0; start && i < strlen(mark); i++) {
        start = mu_text_lower(start[i]) == mark[i] ? start : NULL;
    }
    const char *number = start ? start + strlen(mark) : "";
    size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > 2 || number[digits] != '\0') {
        return MU_NONE;
    }
    if (base_length) {
        *base_length = (size_t)(start - name);
    }
    return (int32_t)strtol(number, NULL, 10);
}

int32_t mu_marked_ancestor(const mu_model *model, int32_t node) {
    while (node != MU_NONE && mu_level_in_name(model->nodes.items[node].name, NULL) == MU_NONE) {
        node = model->nodes.items[node].parent;
    }
    return node;
}

// Whether `bases`, a set of marked nodes, has one whose name without its mark is this text.
static bool has_base(const mu_model *model, const mu_hash_map *bases, const char *text, size_t length) {
    mu_hash_cursor cursor = mu_hash_map_find(bases, mu_hash(0, text, length));
    for (uint32_t node; mu_hash_cursor_next(&cursor, &node);) {
        size_t base_length = 0;
        mu_level_in_name(model->nodes.items[node].name, &base_length);
        if (base_length == length && memcmp(model->nodes.items[node].name, text, length) == 0) {
            return true;
        }
    }
    return false;
}

// Writes the level that each part's names give it, and returns the nodes with those names.
static mu_hash_map read_marks(mu_arena *scratch, const mu_model *model, int32_t *levels) {
    const mu_part_list *parts = &model->levels[0].parts;
    mu_hash_map bases = {0};
    for (size_t i = 0; i < parts->count; i++) {
        int32_t node = mu_marked_ancestor(model, parts->items[i].node);
        const char *name = node == MU_NONE ? "" : model->nodes.items[node].name;
        size_t length = 0;
        levels[i] = mu_level_in_name(name, &length);
        if (node != MU_NONE && !has_base(model, &bases, name, length)) {
            (void)mu_hash_map_add(scratch, &bases, mu_hash(0, name, length), (uint32_t)node);
        }
    }
    return bases;
}

// Sets a bit of `used` for each level that a part is named into.
static bool assign_levels(muster_job *job, mu_arena *scratch, const mu_model *model, int32_t *levels,
                          uint32_t *used) {
    const mu_part_list *parts = &model->levels[0].parts;
    mu_hash_map bases = read_marks(scratch, model, levels);
    bool ok = mu_job_check(job, scratch);
    for (size_t i = 0; ok && i < parts->count; i++) {
        const char *name = model->nodes.items[parts->items[i].node].name;
        if (levels[i] == MU_NONE && name[0] && has_base(model, &bases, name, strlen(name))) {
            levels[i] = 0;
        }
        if (levels[i] >= MUSTER_MAX_LEVELS) {
            ok = MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                             "%s: '%s' is in LOD%d, past the limit of LOD%d; remove that level", model->path,
                             name, levels[i], MUSTER_MAX_LEVELS - 1);
        } else if (levels[i] != MU_NONE) {
            *used |= 1U << levels[i];
        }
    }
    return ok;
}

// Returns a bit for each level that a camera or a light is named into.
static uint32_t levels_of_cameras_and_lights(const mu_model *model) {
    uint32_t used = 0;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const mu_node *node = &model->nodes.items[i];
        int32_t marked =
            node->camera_or_light && !node->outside_scene ? mu_marked_ancestor(model, (int32_t)i) : MU_NONE;
        int32_t level = marked == MU_NONE ? MU_NONE : mu_level_in_name(model->nodes.items[marked].name, NULL);
        used |= level != MU_NONE && level < MUSTER_MAX_LEVELS ? 1U << level : 0;
    }
    return used;
}

static bool distribute_parts(muster_job *job, mu_model *model, const int32_t *levels, uint32_t used) {
    uint32_t with_camera_or_light = levels_of_cameras_and_lights(model);
    mu_part_list parts = model->levels[0].parts;
    model->levels[0].parts = (mu_part_list){0};
    for (uint32_t level = 0; used >> level; level++) {
        if (!(used >> level & 1)) {
            return MU_JOB_FAIL(
                job, MUSTER_ERROR_DATA,
                "%s: LOD%u is empty: no mesh is named _LOD%u, though later levels are; number them "
                "from 0 with no gap",
                model->path, level, level);
        }
        model->level_count = level + 1;
        model->levels[level].has_camera_or_light = with_camera_or_light >> level & 1;
        for (size_t i = 0; i < parts.count; i++) {
            if (levels[i] == MU_NONE || levels[i] == (int32_t)level) {
                MU_LIST_PUSH(&model->arena, &model->levels[level].parts, parts.items[i]);
            }
        }
    }
    return mu_job_check(job, &model->arena);
}

// A part that is named for a coarser level, yet shows at LOD0 and LOD1 alike, is in no chain of the file's.
static bool check_one_chain(muster_job *job, const mu_model *model, int32_t *mesh_in_lod0) {
    for (uint32_t level = 0; level < 2; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            const mu_part *part = &model->levels[level].parts.items[i];
            const char *name = model->nodes.items[part->node].name;
            if (level == 0) {
                mesh_in_lod0[part->node] = part->mesh + 1;
            } else if (mesh_in_lod0[part->node] == part->mesh + 1 && mu_level_in_name(name, NULL) > 0) {
                return MU_JOB_FAIL(
                    job, MUSTER_ERROR_DATA,
                    "%s: two chains of levels conflict: '%s' is named as a level, but is not in the "
                    "file's own chain; add it there, or rename it",
                    model->path, name);
            }
        }
    }
    return true;
}

bool mu_find_named_levels(muster_job *job, mu_model *model) {
    mu_arena scratch = mu_job_arena(job);
    int32_t *numbers = MU_NEW(&scratch, int32_t, MU_MAX(model->levels[0].parts.count, model->nodes.count));
    bool ok = mu_job_check(job, &scratch);
    if (ok && model->level_count > 1) {
        ok = check_one_chain(job, model, numbers);
    } else if (ok) {
        uint32_t used = levels_of_cameras_and_lights(model);
        ok = assign_levels(job, &scratch, model, numbers, &used);
        bool is_chain = (used & (used - 1)) != 0;
        ok = ok && (!is_chain || distribute_parts(job, model, numbers, used));
    }
    mu_arena_clear(&scratch);
    return ok;
}
