#include "tools/proxy/merge.h"

#include "tools/model/weights.h"
#include "tools/proxy/merged_skin.h"

#include <string.h>

typedef struct merger {
    mu_model *model;
    const mu_posed_mesh *rest;
    mu_merged_skin skin;
    mu_part carrier;
    mu_mesh mesh;
} merger;

float mu_morph_reach(const mu_posed_mesh *rest, const mu_submesh *submesh, uint32_t morph) {
    const mu_vec3 *offsets = submesh->primitive->morphs[morph].positions;
    uint32_t furthest = 0;
    for (uint32_t i = 0; offsets && i < submesh->primitive->vertex_count; i++) {
        furthest =
            mu_dot(offsets[i], offsets[i]) > mu_dot(offsets[furthest], offsets[furthest]) ? i : furthest;
    }
    mu_matrix skin =
        mu_surface_vertex_matrix(&rest->surface, rest->palette, submesh->first_vertex + furthest);
    return offsets ? mu_length(mu_matrix_vector(&skin, offsets[furthest])) : 0;
}

// The part with the most to show in its morphs; or else the largest, and a skinned one if there is any.
static const mu_submesh *choose_carrier(const mu_posed_mesh *rest, float least_morph, bool *keeps_morphs) {
    const mu_surface *surface = &rest->surface;
    const mu_submesh *largest = surface->submeshes;
    const mu_submesh *most_morphed = NULL;
    float most = 0;
    for (const mu_submesh *submesh = surface->submeshes;
         submesh < surface->submeshes + surface->submesh_count; submesh++) {
        bool is_larger = submesh->primitive->index_count > largest->primitive->index_count;
        largest = (submesh->skinned != largest->skinned ? submesh->skinned : is_larger) ? submesh : largest;
        float shown = 0;
        for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
            float reach = mu_morph_reach(rest, submesh, morph);
            shown += reach >= least_morph ? reach * (float)submesh->primitive->vertex_count : 0;
        }
        most_morphed = shown > most ? submesh : most_morphed;
        most = MU_MAX(most, shown);
    }
    *keeps_morphs = most_morphed != NULL;
    return most_morphed ? most_morphed : largest;
}

// The merged mesh's morph that one of a submesh's joins, or NULL.
static mu_morph *merged_morph(const merger *work, const mu_submesh *submesh, uint32_t morph) {
    const char *name = work->model->meshes.items[submesh->part.mesh].morph_names[morph];
    bool is_carrier = submesh->part.node == work->carrier.node && submesh->part.mesh == work->carrier.mesh;
    for (uint32_t i = 0; i < work->mesh.morph_count; i++) {
        if (is_carrier ? i == morph : name[0] && strcmp(name, work->mesh.morph_names[i]) == 0) {
            return &work->mesh.primitives->morphs[i];
        }
    }
    return NULL;
}

static void merge_morph(const merger *work, const mu_submesh *submesh, uint32_t morph) {
    const mu_surface *surface = &work->rest->surface;
    const mu_vec3 *offsets = submesh->primitive->morphs[morph].positions;
    mu_morph *joined = offsets ? merged_morph(work, submesh, morph) : NULL;
    if (joined && !joined->positions) {
        joined->positions = MU_NEW(&work->model->arena, mu_vec3, surface->vertex_count);
    }
    mu_vec3 *to = joined ? joined->positions : work->mesh.primitives->positions;
    float weight = joined ? 1 : mu_pose_morph_weight(&work->rest->pose, &submesh->part, morph);
    for (uint32_t i = 0; offsets && to && weight != 0 && i < submesh->primitive->vertex_count; i++) {
        uint32_t vertex = submesh->first_vertex + i;
        mu_matrix to_merged = mu_surface_vertex_matrix(surface, work->skin.to_merged, vertex);
        to[vertex] = mu_add_scaled(to[vertex], mu_matrix_vector(&to_merged, offsets[i]), weight);
    }
}

static void merge_vertices(const merger *work, const mu_submesh *submesh) {
    const mu_surface *surface = &work->rest->surface;
    mu_primitive *merged = work->mesh.primitives;
    size_t slots = merged->influence_count;
    for (uint32_t i = 0; i < submesh->primitive->vertex_count; i++) {
        uint32_t vertex = submesh->first_vertex + i;
        mu_matrix to_merged = mu_surface_vertex_matrix(surface, work->skin.to_merged, vertex);
        merged->positions[vertex] = mu_matrix_point(&to_merged, submesh->primitive->positions[i]);
        for (size_t slot = vertex * slots; slot < (vertex + 1) * slots; slot++) {
            merged->joints[slot] = work->skin.joints[surface->vertex_bones[slot]];
            merged->weights[slot] = surface->vertex_weights[slot];
        }
        if (slots > 0) {
            mu_weights_tidy(merged->joints + vertex * slots, merged->weights + vertex * slots,
                            (uint32_t)slots, (uint32_t)slots, 0);
        }
    }
}

// A mirrored node turns its rigid mesh's winding round, which a skin does not.
static void unmirror(const merger *work, const mu_submesh *submesh) {
    const mu_matrix *worlds = work->rest->pose.worlds;
    bool was_mirrored = mu_submesh_is_mirrored(submesh, work->rest->palette);
    bool is_mirrored = work->skin.skin == MU_NONE && mu_matrix_determinant(&worlds[work->carrier.node]) < 0;
    uint32_t *indices = work->mesh.primitives->indices + 3 * (size_t)submesh->first_triangle;
    for (uint32_t i = 0; was_mirrored != is_mirrored && i + 2 < submesh->primitive->index_count; i += 3) {
        uint32_t second = indices[i + 1];
        indices[i + 1] = indices[i + 2];
        indices[i + 2] = second;
    }
}

static bool allocate_mesh(merger *work, bool keeps_morphs) {
    mu_arena *arena = &work->model->arena;
    const mu_surface *surface = &work->rest->surface;
    work->mesh = work->model->meshes.items[work->carrier.mesh];
    work->mesh.morph_count = keeps_morphs ? work->mesh.morph_count : 0;
    work->mesh.primitive_count = 1;
    uint32_t slots = work->skin.skin == MU_NONE ? 0 : surface->influence_count;
    mu_primitive primitive = {
        .material = MU_NONE,
        .vertex_count = surface->vertex_count,
        .index_count = 3 * surface->triangle_count,
        .indices = MU_COPY(arena, uint32_t, surface->indices, 3 * (size_t)surface->triangle_count),
        .positions = MU_NEW(arena, mu_vec3, surface->vertex_count),
        .influence_count = slots,
        .joints = slots ? MU_NEW(arena, uint16_t, (size_t)surface->vertex_count * slots) : NULL,
        .weights = slots ? MU_NEW(arena, float, (size_t)surface->vertex_count *slots) : NULL,
        .morphs = MU_NEW(arena, mu_morph, work->mesh.morph_count),
    };
    work->mesh.primitives = MU_COPY(arena, mu_primitive, &primitive, 1);
    return !arena->failed;
}

bool mu_merge_parts(muster_job *job, mu_model *model, const mu_posed_mesh *rest, mu_merge_options options,
                    mu_part *merged) {
    mu_arena scratch = mu_job_arena(job);
    bool keeps_morphs;
    merger work = {model, rest, .carrier = choose_carrier(rest, options.least_morph, &keeps_morphs)->part};
    bool ok = mu_merge_skins(model, &scratch, rest, options.moving_nodes, work.carrier.node, &work.skin) &&
              allocate_mesh(&work, keeps_morphs);
    for (uint32_t i = 0; ok && i < rest->surface.submesh_count; i++) {
        const mu_submesh *submesh = &rest->surface.submeshes[i];
        merge_vertices(&work, submesh);
        unmirror(&work, submesh);
        for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
            merge_morph(&work, submesh, morph);
        }
    }
    *merged = (mu_part){.node = work.carrier.node,
                        .mesh = (int32_t)model->meshes.count,
                        .skin = work.skin.skin,
                        .morph_weights = keeps_morphs ? work.carrier.morph_weights : NULL};
    ok = ok && MU_LIST_PUSH(&model->arena, &model->meshes, work.mesh) && !model->arena.failed;
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
