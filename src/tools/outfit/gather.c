// Bringing the body and its parts into one character, a piece for each mesh.
#include "tools/outfit/fitting.h"

#include "muster/bind.h"
#include "tools/model/copy_material.h"
#include "tools/support/config_json.h"
#include "tools/support/text.h"

#include <string.h>

// One model on its way into the closet.
typedef struct arrival {
    muster_job *job;
    mu_fitted_wardrobe *fitted;
    const mu_model *model;
    uint32_t part;
    int32_t *nodes;                // the closet's, for each of the model's; NULL where they are the same
    mu_material_copier *materials; // likewise
} arrival;

static bool is_skinned(const mu_part *part, const mu_mesh *mesh) {
    bool weighted = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        weighted |= mesh->primitives[i].influence_count > 0;
    }
    return part->skin != MU_NONE && weighted;
}

static void bind_to_first_joint(mu_arena *arena, mu_primitive *primitive) {
    primitive->influence_count = 1;
    primitive->joints = MU_NEW(arena, uint16_t, primitive->vertex_count);
    primitive->weights = MU_NEW(arena, float, primitive->vertex_count);
    for (uint32_t i = 0; primitive->weights && i < primitive->vertex_count; i++) {
        primitive->weights[i] = 1;
    }
}

// A rigid mesh under a mirror is drawn with its winding turned round, but a skinned one is not.
static void turn_winding(mu_arena *arena, mu_primitive *primitive) {
    primitive->indices = MU_COPY(arena, uint32_t, primitive->indices, primitive->index_count);
    for (uint32_t i = 0; primitive->indices && i + 2 < primitive->index_count; i += 3) {
        uint32_t first = primitive->indices[i];
        primitive->indices[i] = primitive->indices[i + 1];
        primitive->indices[i + 1] = first;
    }
}

static bool is_mirrored(const mu_model *model, int32_t node) {
    bool mirrored = false;
    for (; node != MU_NONE; node = model->nodes.items[node].parent) {
        mu_vec3 scale = model->nodes.items[node].rest.scale;
        mirrored ^= scale.x * scale.y * scale.z < 0;
    }
    return mirrored;
}

static bool adopt_mesh(const arrival *arriving, const mu_part *part, mu_mesh *mesh) {
    mu_model *model = arriving->fitted->model;
    const mu_mesh *source = &arriving->model->meshes.items[part->mesh];
    bool skinned = is_skinned(part, source);
    *mesh = *source;
    mesh->primitives = MU_NEW(&model->arena, mu_primitive, source->primitive_count);
    mesh->primitive_count = 0;
    mesh->morph_weights = part->morph_weights ? part->morph_weights : source->morph_weights;
    for (uint32_t i = 0; mesh->primitives && i < source->primitive_count; i++) {
        mu_primitive primitive = source->primitives[i];
        if (primitive.topology != MU_TRIANGLES || primitive.index_count < 3) {
            mu_warn(arriving->job, "%s: the points or lines of '%s' are left out; only triangles are merged",
                    arriving->model->path, source->name);
            continue;
        }
        if (!skinned || primitive.influence_count == 0) {
            bind_to_first_joint(&model->arena, &primitive);
        }
        if (!skinned && is_mirrored(arriving->model, part->node)) {
            turn_winding(&model->arena, &primitive);
        }
        if (arriving->materials &&
            !mu_copy_material(arriving->job, arriving->materials, primitive.material, &primitive.material)) {
            return false;
        }
        mesh->primitives[mesh->primitive_count++] = primitive;
    }
    return mu_job_check(arriving->job, &model->arena);
}

static bool adopt_skin(const arrival *arriving, const mu_part *part, mu_skin *skin) {
    mu_arena *arena = &arriving->fitted->model->arena;
    const mu_model *model = arriving->model;
    if (is_skinned(part, &model->meshes.items[part->mesh])) {
        *skin = model->skins.items[part->skin];
        skin->joints = MU_COPY(arena, int32_t, skin->joints, skin->joint_count);
    } else {
        mu_matrix identity = mu_matrix_identity();
        *skin = (mu_skin){.name = "", .joint_count = 1, .joints = MU_COPY(arena, int32_t, &part->node, 1)};
        skin->inverse_binds = MU_COPY(arena, mu_matrix, &identity, 1);
    }
    bool done = mu_job_check(arriving->job, arena);
    for (uint32_t i = 0; done && arriving->nodes && i < skin->joint_count; i++) {
        done = mu_wardrobe_map_node(arriving->job, arriving->fitted, model, skin->joints[i], arriving->nodes);
        skin->joints[i] = arriving->nodes[skin->joints[i]];
    }
    return done;
}

static bool adopt_piece(const arrival *arriving, const mu_part *part, mu_level *level) {
    mu_fitted_wardrobe *fitted = arriving->fitted;
    mu_model *model = fitted->model;
    mu_mesh mesh;
    mu_skin skin;
    if (!adopt_mesh(arriving, part, &mesh) || !adopt_skin(arriving, part, &skin)) {
        return false;
    }
    // The body's pieces keep their nodes for now, since its clips move their morphs.
    mu_part adopted = {.node = arriving->part == MU_BODY ? part->node : fitted->node,
                       .mesh = (int32_t)model->meshes.count,
                       .skin = (int32_t)model->skins.count};
    mu_piece piece = {arriving->part, mesh.name, arriving->model->nodes.items[part->node].name};
    if (mesh.primitive_count > 0) {
        (void)MU_LIST_PUSH(&model->arena, &model->meshes, mesh);
        (void)MU_LIST_PUSH(&model->arena, &model->skins, skin);
        (void)MU_LIST_PUSH(&model->arena, &fitted->pieces, piece);
        (void)MU_LIST_PUSH(&model->arena, &level->parts, adopted);
    }
    return mu_job_check(arriving->job, &model->arena);
}

static bool adopt_body(muster_job *job, mu_fitted_wardrobe *fitted) {
    mu_model *model = fitted->model;
    const mu_model *body = fitted->body;
    model->meshes.count = 0;
    model->skins.count = 0;
    model->other_parts.count = 0;
    fitted->node = (int32_t)model->nodes.count;
    mu_node node = {.name = "Outfit", .parent = MU_NONE, .rest = mu_transform_identity()};
    (void)MU_LIST_PUSH(&model->arena, &model->nodes, node);
    arrival arriving = {.job = job, .fitted = fitted, .model = body, .part = MU_BODY};
    bool done = mu_job_check(job, &model->arena);
    for (uint32_t level = 0; level < body->level_count; level++) {
        model->levels[level].parts.count = 0;
        for (size_t i = 0; done && i < body->levels[level].parts.count; i++) {
            done = adopt_piece(&arriving, &body->levels[level].parts.items[i], &model->levels[level]);
        }
    }
    if (done && model->levels[0].parts.count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to dress; export it with its mesh",
                           body->path);
    }
    return done;
}

static bool names_mesh(const mu_model *model, const mu_part *part, const char *pattern) {
    return mu_text_matches(model->meshes.items[part->mesh].name, pattern) ||
           mu_text_matches(model->nodes.items[part->node].name, pattern);
}

// Leaves in the view's LOD0 only the meshes that the wardrobe names.
static bool choose_meshes(muster_job *job, const mu_wardrobe_part *wanted, mu_model *view) {
    mu_part_list *parts = &view->levels[0].parts;
    view->level_count = 1;
    if (mu_level_triangle_count(view, &view->levels[0]) == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: has no triangles to wear; export it with its mesh",
                           view->path);
    }
    for (size_t i = 0; i < wanted->meshes.count; i++) {
        const char *pattern = wanted->meshes.items[i];
        bool found = false;
        for (size_t j = 0; j < parts->count; j++) {
            found |= names_mesh(view, &parts->items[j], pattern);
        }
        if (!found) {
            mu_names meshes = MU_NAMES("mesh", view->meshes.items, view->meshes.count);
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: %s has no mesh '%s'; did you mean '%s'?",
                               wanted->origin, view->path, pattern, mu_names_nearest(meshes, pattern));
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        bool chosen = wanted->meshes.count == 0;
        for (size_t j = 0; j < wanted->meshes.count; j++) {
            chosen |= names_mesh(view, &parts->items[i], wanted->meshes.items[j]);
        }
        if (chosen) {
            parts->items[kept++] = parts->items[i];
        }
    }
    parts->count = kept;
    return true;
}

static bool hangs_from_the_body(const mu_model *body, const mu_model *model, int32_t node) {
    for (; node != MU_NONE; node = model->nodes.items[node].parent) {
        int32_t match = mu_wardrobe_match_node(body, model->nodes.items[node].name);
        if (match != MU_NONE && mu_model_is_joint(body, match)) {
            return true;
        }
    }
    return false;
}

static bool check_bones(muster_job *job, const mu_model *body, const mu_model *model, const mu_skin *skin) {
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        if (hangs_from_the_body(body, model, skin->joints[i])) {
            return true;
        }
    }
    const char *name = model->nodes.items[skin->joints[0]].name;
    if (!name[0]) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                           "%s: its bones have no names, by which they are matched; export it with them",
                           model->path);
    }
    mu_names bones = MU_NAMES("bone", body->nodes.items, body->nodes.count);
    return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                       "%s: none of its bones is in %s (the nearest to '%s' is '%s'); skin it to that "
                       "skeleton, or export it with no skin",
                       model->path, body->path, name, mu_names_nearest(bones, name));
}

// Moves the meshes that nothing ties to the body's bones from `bound` to `loose`.
static bool sort_meshes(muster_job *job, const mu_model *body, mu_model *bound, mu_model *loose) {
    mu_part_list *parts = &bound->levels[0].parts;
    mu_part_list *loose_parts = &loose->levels[0].parts;
    size_t kept = 0;
    loose_parts->count = 0;
    for (size_t i = 0; i < parts->count; i++) {
        mu_part part = parts->items[i];
        bool skinned = is_skinned(&part, &bound->meshes.items[part.mesh]);
        if (skinned && !check_bones(job, body, bound, &bound->skins.items[part.skin])) {
            return false;
        }
        if (skinned || hangs_from_the_body(body, bound, bound->nodes.items[part.node].parent)) {
            parts->items[kept++] = part;
        } else {
            loose_parts->items[loose_parts->count++] = part;
        }
    }
    parts->count = kept;
    return true;
}

static int32_t *make_empty_map(mu_arena *arena, size_t count) {
    int32_t *map = MU_NEW(arena, int32_t, count);
    for (size_t i = 0; map && i < count; i++) {
        map[i] = MU_NONE;
    }
    return map;
}

static bool adopt_model(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *model, uint32_t part,
                        bool has_body_nodes) {
    mu_arena *arena = &fitted->model->arena;
    mu_material_copier materials = {.from = model, .to = fitted->model};
    arrival arriving = {job, fitted, model, part, make_empty_map(arena, model->nodes.count), &materials};
    bool done = arriving.nodes || mu_fail_memory(&job->error);
    for (size_t i = 0; done && has_body_nodes && i < fitted->body->nodes.count; i++) {
        arriving.nodes[i] = (int32_t)i;
    }
    for (size_t i = 0; done && i < model->levels[0].parts.count; i++) {
        done = adopt_piece(&arriving, &model->levels[0].parts.items[i], &fitted->model->levels[0]);
    }
    return done;
}

static bool adopt_part(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *model, uint32_t part) {
    mu_model *bound = mu_model_view(job, model);
    if (!mu_wardrobe_keep(job, fitted, bound) ||
        !choose_meshes(job, &fitted->wardrobe->parts.items[part], bound)) {
        return false;
    }
    mu_model *loose = mu_model_view(job, bound);
    if (!mu_wardrobe_keep(job, fitted, loose) || !sort_meshes(job, fitted->body, bound, loose)) {
        return false;
    }
    if (bound->levels[0].parts.count > 0 &&
        !(mu_wardrobe_lend_morphs(job, fitted, bound) && adopt_model(job, fitted, bound, part, false))) {
        return false;
    }
    if (mu_level_triangle_count(loose, &loose->levels[0]) == 0) {
        return true;
    }
    mu_model *wrapped = muster_fit_garment(job, fitted->body, loose, NULL);
    return mu_wardrobe_keep(job, fitted, wrapped) && adopt_model(job, fitted, wrapped, part, true);
}

bool mu_wardrobe_gather(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *const *models) {
    size_t count = fitted->wardrobe->parts.count;
    bool done = adopt_body(job, fitted);
    for (uint32_t part = MU_BODY + 1; done && part < count; part++) {
        done = mu_progress(job, "Fitting parts", (float)part / (float)count) &&
               adopt_part(job, fitted, models[part], part);
    }
    return done && mu_wardrobe_unite_morphs(job, fitted);
}
