// Makes a prop a rigid part of a body.
#include "tools/model/copy_material.h"
#include "tools/rig/find_bone.h"
#include "tools/support/arguments.h"

// The prop's nodes follow the body's, with its roots under `parent`.
static void add_nodes(mu_model *joined, const mu_model *prop, int32_t parent) {
    int32_t first = (int32_t)joined->nodes.count;
    for (size_t i = 0; i < prop->nodes.count; i++) {
        mu_node node = prop->nodes.items[i];
        node.parent = node.parent == MU_NONE ? parent : first + node.parent;
        node.passthrough = NULL; // it may index lists of the prop's own file
        if (!MU_LIST_PUSH(&joined->arena, &joined->nodes, node)) {
            return;
        }
    }
}

static bool add_part(muster_job *job, mu_material_copier *copier, mu_part part, int32_t first_node) {
    mu_model *joined = copier->to;
    if (part.skin != MU_NONE) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                           "%s: is skinned, so it cannot sit on a socket; wear it as a part of an outfit",
                           copier->from->path);
    }
    mu_mesh mesh = copier->from->meshes.items[part.mesh];
    mesh.primitives = MU_COPY(&joined->arena, mu_primitive, mesh.primitives, mesh.primitive_count);
    if (!mu_job_check(job, &joined->arena)) {
        return false;
    }
    for (mu_primitive *primitive = mesh.primitives; primitive < mesh.primitives + mesh.primitive_count;
         primitive++) {
        primitive->passthrough = NULL;
        if (!mu_copy_material(job, copier, primitive->material, &primitive->material)) {
            return false;
        }
    }
    part.node += first_node;
    part.mesh = (int32_t)joined->meshes.count;
    bool added = MU_LIST_PUSH(&joined->arena, &joined->meshes, mesh) &&
                 MU_LIST_PUSH(&joined->arena, &joined->levels[0].parts, part);
    return added || mu_fail_memory(&job->error);
}

muster_model *muster_model_attach(muster_job *job, const muster_model *body, const muster_model *prop,
                                  const char *node) {
    if (!mu_require(job, body && prop && node, __func__, "a body, a prop and a node's name")) {
        return NULL;
    }
    int32_t parent;
    muster_error error;
    if (!mu_find_bone(job, body, node, NULL, &parent, &error)) {
        mu_error_set(&job->error, error.status, "%s: %s", body->path, error.message);
        return NULL;
    }
    mu_model *joined = mu_model_view(job, body);
    if (!joined) {
        return NULL;
    }
    for (uint32_t level = 1; level < joined->level_count; level++) {
        joined->levels[level] = (mu_level){0};
    }
    joined->level_count = 1;
    add_nodes(joined, prop, parent);
    mu_material_copier copier = {.from = prop, .to = joined};
    bool ok = mu_job_check(job, &joined->arena);
    for (size_t i = 0; ok && i < prop->levels[0].parts.count; i++) {
        ok = add_part(job, &copier, prop->levels[0].parts.items[i], (int32_t)body->nodes.count);
    }
    if (!ok) {
        muster_model_destroy(joined);
        return NULL;
    }
    return joined;
}
