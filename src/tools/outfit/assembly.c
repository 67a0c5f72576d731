// Bringing the body and its parts into one model.
#include "tools/outfit/assembly.h"

#include "tools/garment/quality.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/model/copy_material.h"
#include "tools/model/name_match.h"
#include "tools/model/primitive_transform.h"
#include "tools/outfit/slot_names.h"
#include "tools/rig/rebind.h"

#include <string.h>

// One model on its way into the assembly.
typedef struct importer {
    muster_job *job;
    mu_wardrobe_assembly *assembly;
    const mu_model *model;
    uint32_t part;
    // Both are NULL for the body, whose nodes and materials keep their indices.
    int32_t *nodes; // per node of the model: the assembly's
    mu_material_copier *materials;
    const mu_humanoid *humanoid; // of the body; NULL for a part
} importer;

static bool is_skinned(const mu_part *part, const mu_mesh *mesh) {
    bool weighted = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        weighted |= mesh->primitives[i].influence_count > 0;
    }
    return part->skin != MU_NONE && weighted;
}

static bool is_mirrored(const mu_model *model, int32_t node) {
    bool mirrored = false;
    for (; node != MU_NONE; node = model->nodes.items[node].parent) {
        mu_vec3 scale = model->nodes.items[node].rest.scale;
        mirrored ^= scale.x * scale.y * scale.z < 0;
    }
    return mirrored;
}

static bool import_mesh(const importer *importing, const mu_part *part, mu_mesh *mesh) {
    mu_model *model = importing->assembly->model;
    const mu_mesh *source = &importing->model->meshes.items[part->mesh];
    bool skinned = is_skinned(part, source);
    *mesh = *source;
    mesh->primitives = MU_NEW(&model->arena, mu_primitive, source->primitive_count);
    mesh->primitive_count = 0;
    mesh->morph_weights = part->morph_weights ? part->morph_weights : source->morph_weights;
    for (uint32_t i = 0; mesh->primitives && i < source->primitive_count; i++) {
        mu_primitive primitive = source->primitives[i];
        if (primitive.topology != MU_TRIANGLES || primitive.index_count < 3) {
            mu_warn(importing->job, "%s: the points or lines of '%s' are left out; only triangles are merged",
                    importing->model->path, source->name);
            continue;
        }
        if (!skinned || primitive.influence_count == 0) {
            (void)mu_primitive_bind_rigidly(&model->arena, &primitive, 0);
        }
        // Engines flip a rigid mesh that is under a mirror, but not the skinned one that it becomes here.
        if (!skinned && is_mirrored(importing->model, part->node)) {
            (void)mu_primitive_flip(&model->arena, &primitive);
        }
        if (importing->materials && !mu_copy_material(importing->job, importing->materials,
                                                      primitive.material, &primitive.material)) {
            return false;
        }
        mesh->primitives[mesh->primitive_count++] = primitive;
    }
    return mu_job_check(importing->job, &model->arena);
}

static bool import_skin(const importer *importing, const mu_part *part, mu_skin *skin) {
    mu_arena *arena = &importing->assembly->model->arena;
    const mu_model *model = importing->model;
    if (is_skinned(part, &model->meshes.items[part->mesh])) {
        *skin = model->skins.items[part->skin];
        skin->joints = MU_COPY(arena, int32_t, skin->joints, skin->joint_count);
    } else {
        mu_matrix identity = mu_matrix_identity();
        *skin = (mu_skin){.name = "", .joint_count = 1, .joints = MU_COPY(arena, int32_t, &part->node, 1)};
        skin->inverse_binds = MU_COPY(arena, mu_matrix, &identity, 1);
    }
    bool done = mu_job_check(importing->job, arena);
    for (uint32_t i = 0; done && importing->nodes && i < skin->joint_count; i++) {
        done = mu_assembly_map_node(importing->job, importing->assembly, model, skin->joints[i],
                                    importing->nodes);
        skin->joints[i] = importing->nodes[skin->joints[i]];
    }
    return done;
}

// The one mesh of the body's LOD0 that has the name, less any `_LOD<n>`.
static uint32_t find_finest(const mu_wardrobe_assembly *assembly, const char *node_name) {
    uint32_t found = MUSTER_NONE;
    size_t count = 0;
    for (uint32_t i = 0; i < assembly->model->levels[0].parts.count; i++) {
        if (mu_same_name_across_levels(assembly->part_meshes.items[i].node_name, node_name)) {
            found = i;
            count++;
        }
    }
    return count == 1 ? found : MUSTER_NONE;
}

static bool import_part_mesh(const importer *importing, const mu_part *part, mu_level *level) {
    mu_wardrobe_assembly *assembly = importing->assembly;
    mu_model *model = assembly->model;
    mu_mesh mesh;
    mu_skin skin;
    if (!import_mesh(importing, part, &mesh) || !import_skin(importing, part, &skin)) {
        return false;
    }
    // The body's meshes keep their nodes for now, since its clips move their morphs.
    mu_part imported = {.node = importing->part == MU_BODY ? part->node : assembly->node,
                        .mesh = (int32_t)model->meshes.count,
                        .skin = (int32_t)model->skins.count,
                        .group = importing->part};
    mu_part_mesh part_mesh = {importing->part, mesh.name, importing->model->nodes.items[part->node].name,
                              .finest = (uint32_t)assembly->part_meshes.count};
    part_mesh.is_held =
        importing->humanoid && mu_find_holding_hand(importing->humanoid, importing->model, part);
    if (level != &model->levels[0]) {
        part_mesh.finest = find_finest(assembly, part_mesh.node_name);
    }
    if (mesh.primitive_count > 0) {
        (void)MU_LIST_PUSH(&model->arena, &model->meshes, mesh);
        (void)MU_LIST_PUSH(&model->arena, &model->skins, skin);
        (void)MU_LIST_PUSH(&model->arena, &assembly->part_meshes, part_mesh);
        (void)MU_LIST_PUSH(&model->arena, &level->parts, imported);
    }
    return mu_job_check(importing->job, &model->arena);
}

static bool import_body(muster_job *job, mu_wardrobe_assembly *assembly) {
    mu_model *model = assembly->model;
    const mu_model *body = assembly->body;
    model->meshes.count = 0;
    model->skins.count = 0;
    model->other_parts.count = 0;
    assembly->node = (int32_t)model->nodes.count;
    mu_node node = {.name = "Outfit", .parent = MU_NONE, .rest = mu_transform_identity()};
    (void)MU_LIST_PUSH(&model->arena, &model->nodes, node);
    mu_rig rig;
    if (!mu_rig_init(&rig, &model->arena, body)) {
        return mu_fail_memory(&job->error);
    }
    mu_humanoid humanoid = mu_find_humanoid(&rig);
    importer importing = {
        .job = job, .assembly = assembly, .model = body, .part = MU_BODY, .humanoid = &humanoid};
    bool done = mu_job_check(job, &model->arena);
    for (uint32_t level = 0; level < body->level_count; level++) {
        model->levels[level].parts.count = 0;
        for (size_t i = 0; done && i < body->levels[level].parts.count; i++) {
            done = import_part_mesh(&importing, &body->levels[level].parts.items[i], &model->levels[level]);
        }
    }
    if (done && model->levels[0].parts.count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to dress; export it with its mesh",
                           body->path);
    }
    return done;
}

bool mu_wardrobe_choose_meshes(muster_job *job, const mu_wardrobe_part *wanted, mu_model *view) {
    return mu_choose_meshes(job, wanted->origin, (muster_strings){wanted->meshes.items, wanted->meshes.count},
                            (muster_strings){wanted->excluded_meshes.items, wanted->excluded_meshes.count},
                            view);
}

// Leaves in the view only the meshes of its LOD0 that the wardrobe names.
static bool choose_meshes(muster_job *job, const mu_wardrobe_part *wanted, mu_model *view) {
    view->level_count = 1;
    if (mu_level_triangle_count(view, &view->levels[0]) == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to wear; export it with its mesh",
                           view->path);
    }
    return mu_wardrobe_choose_meshes(job, wanted, view);
}

static bool is_under_body_joint(const mu_model *body, const mu_model *model, int32_t node) {
    for (; node != MU_NONE; node = model->nodes.items[node].parent) {
        if ((size_t)node < body->nodes.count && mu_model_is_joint(body, node)) {
            return true;
        }
    }
    return false;
}

// Moves the meshes that none of the body's bones moves, or else all, from `rigged` to `unrigged`.
static void sort_meshes(const mu_model *body, bool all, mu_model *rigged, mu_model *unrigged) {
    mu_part_list *parts = &rigged->levels[0].parts;
    mu_part_list *unrigged_parts = &unrigged->levels[0].parts;
    size_t kept = 0;
    unrigged_parts->count = 0;
    for (size_t i = 0; i < parts->count; i++) {
        mu_part part = parts->items[i];
        bool skinned = is_skinned(&part, &rigged->meshes.items[part.mesh]);
        if (!all && (skinned || is_under_body_joint(body, rigged, rigged->nodes.items[part.node].parent))) {
            parts->items[kept++] = part;
        } else {
            unrigged_parts->items[unrigged_parts->count++] = part;
        }
    }
    parts->count = kept;
}

static bool import_model(muster_job *job, mu_wardrobe_assembly *assembly, const mu_model *model,
                         uint32_t part) {
    mu_arena *arena = &assembly->model->arena;
    mu_material_copier materials = {.from = model, .to = assembly->model};
    importer importing = {job,
                          assembly,
                          model,
                          part,
                          mu_arena_unset_indices(arena, model->nodes.count),
                          .materials = &materials};
    bool done = importing.nodes || mu_fail_memory(&job->error);
    for (size_t i = 0; done && i < assembly->body->nodes.count; i++) {
        importing.nodes[i] = (int32_t)i;
    }
    for (size_t i = 0; done && i < model->levels[0].parts.count; i++) {
        done = import_part_mesh(&importing, &model->levels[0].parts.items[i], &assembly->model->levels[0]);
    }
    return done;
}

// As muster_fit_garment(), with the warnings that `wrap` gives of where it lies. Those of its motion do not
// apply, since the skin that pokes through is removed.
static mu_model *wrap_part(muster_job *job, const mu_model *body, const mu_model *unrigged) {
    mu_garment_fit fit;
    mu_garment_quality quality;
    mu_garment_quality_request at_rest = {.moments = {&MU_REST, 1}, .poke_interval = 1};
    mu_model *garment = NULL;
    if (mu_garment_fit_init(job, body, unrigged, NULL, &fit) &&
        mu_garment_measure(&fit, &at_rest, &quality)) {
        garment = fit.garment;
        fit.garment = NULL;
    }
    mu_garment_fit_release(&fit);
    return garment;
}

static bool import_part(muster_job *job, mu_wardrobe_assembly *assembly, const mu_model *model,
                        uint32_t part) {
    mu_model *rigged = mu_model_view(job, model);
    if (!mu_wardrobe_sources_keep(job, assembly->sources, rigged) ||
        !choose_meshes(job, &assembly->wardrobe->parts.items[part], rigged) ||
        !mu_rebind_to_body(job, rigged, assembly->body)) {
        return false;
    }
    mu_model *unrigged = mu_model_view(job, rigged);
    if (!mu_wardrobe_sources_keep(job, assembly->sources, unrigged)) {
        return false;
    }
    sort_meshes(assembly->body, assembly->wardrobe->parts.items[part].wrapped, rigged, unrigged);
    if (rigged->levels[0].parts.count > 0 &&
        !(mu_assembly_transfer_morphs(job, assembly, rigged) && import_model(job, assembly, rigged, part))) {
        return false;
    }
    if (mu_level_triangle_count(unrigged, &unrigged->levels[0]) == 0) {
        return true;
    }
    mu_model *garment = wrap_part(job, assembly->body, unrigged);
    return mu_wardrobe_sources_keep(job, assembly->sources, garment) &&
           import_model(job, assembly, garment, part);
}

bool mu_assembly_init(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                      const mu_model *const *models, mu_wardrobe_assembly *assembly) {
    mu_model *body = mu_model_view(job, models[MU_BODY]);
    if (!mu_wardrobe_sources_keep(job, sources, body) ||
        !mu_wardrobe_choose_meshes(job, &wardrobe->parts.items[MU_BODY], body) ||
        !mu_name_body_morphs(job, body)) {
        return false;
    }
    *assembly = (mu_wardrobe_assembly){wardrobe, sources, body, .model = mu_model_view(job, body)};
    size_t count = wardrobe->parts.count;
    bool done = mu_wardrobe_sources_keep(job, sources, assembly->model) && import_body(job, assembly);
    for (uint32_t part = MU_BODY + 1; done && part < count; part++) {
        done = mu_progress(job, "Fitting parts", (float)part / (float)count) &&
               (!models[part] || import_part(job, assembly, models[part], part));
    }
    return done && mu_assembly_merge_morphs(job, assembly);
}
