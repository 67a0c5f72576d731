// How a controller names the model's clips and bones.
#include "tools/bake/controller_draft.h"

#include <stdlib.h>
#include <string.h>

// Reads such as "#2". SIZE_MAX for anything else.
static size_t clip_number(const char *name) {
    size_t digits = name[0] == '#' ? strspn(name + 1, "0123456789") : 0;
    return digits > 0 && digits < 10 && name[1 + digits] == '\0' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
}

static bool refuse_clip(const mu_model *model, const mu_config *file, const json_t *value, const char *name) {
    size_t count = model->clips.count;
    if (count == 0) {
        return MU_CONFIG_FAIL(file, value,
                              "%s has no clips, so not '%s' either; export it with its animations",
                              model->path, name);
    }
    if (clip_number(name) != SIZE_MAX) {
        return MU_CONFIG_FAIL(file, value, "there is no clip '%s'; the last is '#%zu'", name, count - 1);
    }
    mu_names names = MU_NAMES("clip", model->clips.items, count);
    const char *nearest = mu_names_nearest(names, name);
    if (!*nearest) {
        return MU_CONFIG_FAIL(file, value,
                              "no clip is named '%s'; one with no name goes by its number, such as '#%zu'",
                              name, mu_names_find(names, ""));
    }
    return MU_CONFIG_FAIL(file, value, "no clip is named '%s'; did you mean '%s'?", name, nearest);
}

bool mu_controller_choose_clip(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, uint32_t *clip) {
    const mu_clip *clips = draft->model->clips.items;
    size_t count = draft->model->clips.count;
    size_t found = mu_names_find(MU_NAMES("clip", clips, count), name);
    for (size_t other = found + 1; other < count; other++) {
        if (strcmp(clips[other].name, name) == 0) {
            return MU_CONFIG_FAIL(file, value, "two clips are named '%s'; write '#%zu' or '#%zu'", name,
                                  found, other);
        }
    }
    found = found < count ? found : clip_number(name);
    if (found >= count) {
        return refuse_clip(draft->model, file, value, name);
    }
    *clip = (uint32_t)found;
    return true;
}

bool mu_controller_offer_bone(mu_controller_draft *draft, int32_t node) {
    return MU_LIST_PUSH(draft->arena, &draft->bones,
                        (mu_offered_bone){draft->model->nodes.items[node].name, node});
}

bool mu_controller_choose_bone(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, int32_t *node) {
    mu_names names = MU_NAMES("bone", draft->bones.items, draft->bones.count);
    uint32_t index;
    if (!mu_config_choose(file, value, name, names, &index)) {
        return false;
    }
    *node = draft->bones.items[index].node;
    return true;
}
