#include "tools/lod/bone_choice.h"
#include "tools/model/bone_groups.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <string.h>

typedef struct skeleton {
    const mu_model *model;
    const bool *joints;
    const uint8_t *groups;
} skeleton;

static const char *nearest_name(const skeleton *bones, const char *wanted) {
    const char *nearest = mu_bone_group_name(0);
    for (size_t i = 1; i < MU_GROUP_COUNT + bones->model->nodes.count; i++) {
        size_t node = i - MU_GROUP_COUNT;
        bool is_group = i < MU_GROUP_COUNT;
        const char *name =
            is_group ? mu_bone_group_name((mu_bone_group)i) : bones->model->nodes.items[node].name;
        if ((is_group || bones->joints[node]) &&
            mu_text_distance(name, wanted) < mu_text_distance(nearest, wanted)) {
            nearest = name;
        }
    }
    return nearest;
}

static uint32_t group_bit(const char *name) {
    for (uint32_t group = 0; group < MU_GROUP_COUNT; group++) {
        if (strcmp(name, mu_bone_group_name((mu_bone_group)group)) == 0) {
            return 1U << group;
        }
    }
    return 0;
}

static bool flag_one(muster_job *job, const skeleton *bones, const char *wanted, bool *flags) {
    const mu_model *model = bones->model;
    uint32_t group = group_bit(wanted);
    bool found = group != 0; // a rig need not have every group
    for (size_t node = 0; node < model->nodes.count; node++) {
        const char *name = model->nodes.items[node].name;
        if (group ? bones->groups[node] & group : bones->joints[node] && mu_name_fits(name, wanted)) {
            flags[node] = true;
            found = true;
        }
    }
    if (!found && strpbrk(wanted, "*?")) {
        mu_warn(job, "%s: no bone matches '%s'; 'muster inspect' lists the bones", model->path, wanted);
        return true;
    }
    return found ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: no bone or group is named '%s'; did you mean '%s'?",
                       model->path, wanted, nearest_name(bones, wanted));
}

bool mu_flag_bones(muster_job *job, const mu_model *model, mu_string_list wanted, bool *flags) {
    if (model->skins.count == 0) {
        return true; // so that one command serves a character and its props
    }
    mu_arena scratch = mu_job_arena(job);
    skeleton bones = {model, mu_joint_flags(model, &scratch), mu_bone_groups(model, &scratch)};
    bool ok = mu_job_check(job, &scratch);
    for (size_t i = 0; ok && i < wanted.count; i++) {
        ok = flag_one(job, &bones, wanted.items[i], flags);
    }
    mu_arena_clear(&scratch);
    return ok;
}
