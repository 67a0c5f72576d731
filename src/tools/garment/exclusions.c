// What the artist keeps a garment off: bones, and meshes of the body.
#include "tools/garment/garment_fit.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/rig/find_bone.h"

#include <string.h>

// A pattern may fit many joints. A plain name that fits none is looked up as a socket's is.
static bool flag_bones(mu_garment_fit *fit, const char *text, const bool *joints, bool *flags) {
    const mu_model *body = fit->body_model;
    size_t length = strlen(text);
    bool with_children = length > 0 && text[length - 1] == '+';
    const char *pattern = mu_arena_substring(&fit->arena, text, length - with_children);
    bool *own = MU_NEW(&fit->arena, bool, body->nodes.count);
    const int32_t *order = mu_model_node_order(body, &fit->arena);
    if (!mu_job_check(fit->job, &fit->arena)) {
        return false;
    }
    bool found = false;
    for (size_t node = 0; node < body->nodes.count; node++) {
        own[node] = joints[node] && mu_name_fits(body->nodes.items[node].name, pattern);
        found |= own[node];
    }
    int32_t named = MU_NONE;
    muster_error error;
    if (!found && !mu_find_bone(fit->job, body, pattern, NULL, &named, &error)) {
        return MU_JOB_FAIL(fit->job, error.status, "%s: %s", body->path, error.message);
    }
    for (size_t i = 0; i < body->nodes.count; i++) {
        int32_t node = order[i];
        int32_t parent = body->nodes.items[node].parent;
        own[node] |= node == named || (with_children && parent != MU_NONE && own[parent]);
        flags[node] |= own[node];
    }
    return true;
}

static bool exclude_bones(mu_garment_fit *fit, bool *avoided) {
    const mu_model *body = fit->body_model;
    const bool *joints = mu_joint_flags(body, &fit->arena);
    bool *flags = MU_NEW(&fit->arena, bool, body->nodes.count);
    bool ok = mu_job_check(fit->job, &fit->arena);
    for (size_t i = 0; ok && i < fit->options.excluded_bones.count; i++) {
        ok = flag_bones(fit, fit->options.excluded_bones.items[i], joints, flags);
    }
    for (int32_t node = 0; ok && node < (int32_t)body->nodes.count; node++) {
        int32_t heir = node;
        while (heir != MU_NONE && flags[heir]) {
            heir = body->nodes.items[heir].parent;
        }
        fit->heirs[node] = heir;
        // A twist bone's skin is its whole limb's, and the garment must still lie on that.
        const char *name = body->nodes.items[node].name;
        avoided[node] = flags[node] && !mu_name_fits(name, "*twist*") && !mu_name_fits(name, "*roll*");
        ok =
            heir != MU_NONE ||
            MU_JOB_FAIL(fit->job, MUSTER_ERROR_ARGUMENT,
                        "%s: '%s' has no bone above it to take its weights; exclude fewer", body->path, name);
    }
    return ok;
}

static bool exclude_meshes(mu_garment_fit *fit, bool *avoided) {
    const mu_part_list *parts = &fit->body_model->levels[0].parts;
    muster_strings patterns = fit->options.excluded_body_meshes;
    mu_model *checked = mu_model_view(fit->job, fit->original_body);
    bool ok = checked && mu_choose_meshes(fit->job, checked->path, (muster_strings){0}, patterns, checked);
    muster_model_destroy(checked);
    for (size_t i = 0; i < parts->count * patterns.count; i++) {
        avoided[i / patterns.count] |= mu_part_fits(fit->body_model, &parts->items[i / patterns.count],
                                                    patterns.items[i % patterns.count]);
    }
    return ok;
}

bool mu_garment_find_exclusions(mu_garment_fit *fit, mu_garment_skin *skin) {
    const mu_model *body = fit->body_model;
    bool *nodes = MU_NEW(&fit->arena, bool, body->nodes.count);
    bool *parts = MU_NEW(&fit->arena, bool, body->levels[0].parts.count);
    fit->heirs = MU_NEW(&fit->arena, int32_t, body->nodes.count);
    *skin = (mu_garment_skin){(uint32_t)body->levels[0].parts.count, parts, (uint32_t)body->nodes.count,
                              nodes, fit->use == MU_FIT_LIVE};
    return mu_job_check(fit->job, &fit->arena) && exclude_bones(fit, nodes) && exclude_meshes(fit, parts);
}
