#include "tools/io/common/mesh_choice.h"

#include "tools/io/common/hidden.h"
#include "tools/io/common/named_levels.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <string.h>

static size_t base_length(const char *name) {
    size_t length;
    return mu_level_in_name(name, &length) == MU_NONE ? strlen(name) : length;
}

bool mu_same_name_across_levels(const char *a, const char *b) {
    return base_length(a) == base_length(b) && strncmp(a, b, base_length(a)) == 0;
}

bool mu_part_fits(const mu_model *model, const mu_part *part, const char *pattern) {
    const char *node_name = model->nodes.items[part->node].name;
    return mu_name_fits(model->meshes.items[part->mesh].name, pattern) || mu_name_fits(node_name, pattern) ||
           mu_same_name_across_levels(node_name, pattern);
}

static bool check_patterns(muster_job *job, const char *origin, const mu_model *model,
                           muster_strings patterns) {
    for (size_t i = 0; i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        const char *nearest = "";
        bool found = false;
        for (size_t j = 0; j < model->levels[0].parts.count; j++) {
            const mu_part *part = &model->levels[0].parts.items[j];
            const char *name = model->nodes.items[part->node].name;
            found |= mu_part_fits(model, part, pattern);
            nearest = j == 0 || mu_text_distance(name, pattern) < mu_text_distance(nearest, pattern)
                          ? name
                          : nearest;
        }
        if (!found) {
            bool is_own = strcmp(origin, model->path) == 0;
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: %s%shas no mesh '%s'; did you mean '%s'?", origin,
                               is_own ? "" : model->path, is_own ? "" : " ", pattern, nearest);
        }
    }
    return true;
}

// A coarser mesh goes by its own names, or by those of the mesh of LOD0 that it is named after.
static bool fits_any(const mu_model *model, const mu_part *part, bool is_coarser, muster_strings patterns) {
    const char *name = model->nodes.items[part->node].name;
    const mu_part_list *finest = &model->levels[0].parts;
    bool fits = false;
    for (size_t i = 0; i < patterns.count; i++) {
        fits |= mu_part_fits(model, part, patterns.items[i]);
        for (const mu_part *other = finest->items; is_coarser && other < finest->items + finest->count;
             other++) {
            fits |= mu_same_name_across_levels(model->nodes.items[other->node].name, name) &&
                    mu_part_fits(model, other, patterns.items[i]);
        }
    }
    return fits;
}

bool mu_show_named_meshes(muster_job *job, muster_strings included, muster_strings excluded, mu_model *view) {
    mu_part_list *others = &view->other_parts;
    size_t kept = 0;
    for (size_t i = 0; i < others->count; i++) {
        mu_part part = others->items[i];
        if (mu_part_is_hidden(view, &part) &&
            (fits_any(view, &part, false, included) || fits_any(view, &part, false, excluded))) {
            mu_add_to_levels(view, part);
        } else {
            others->items[kept++] = part;
        }
    }
    others->count = kept;
    return mu_job_check(job, &view->arena);
}

bool mu_choose_meshes(muster_job *job, const char *origin, muster_strings included, muster_strings excluded,
                      mu_model *view) {
    if (!mu_show_named_meshes(job, included, excluded, view) ||
        !check_patterns(job, origin, view, included) || !check_patterns(job, origin, view, excluded)) {
        return false;
    }
    for (uint32_t level = view->level_count; included.count + excluded.count > 0 && level-- > 0;) {
        mu_part_list *parts = &view->levels[level].parts;
        size_t kept = 0;
        for (const mu_part *part = parts->items; part < parts->items + parts->count; part++) {
            if ((included.count == 0 || fits_any(view, part, level > 0, included)) &&
                !fits_any(view, part, level > 0, excluded)) {
                parts->items[kept++] = *part;
            }
        }
        parts->count = kept;
        if (kept == 0) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: no mesh is left in LOD%u; exclude fewer", origin,
                               level);
        }
    }
    return true;
}
