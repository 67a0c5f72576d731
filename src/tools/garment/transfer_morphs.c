// Giving the garment the body's morphs. Each is the difference between where the binding puts the garment
// with that morph at 1 and at 0, in the rest pose.
#include "base/assert.h"
#include "tools/garment/garment_fit.h"

#include <string.h>

// Smaller offsets are rounding, and zeros keep a morph sparse.
#define SMALLEST_OFFSET 1e-5F // in body sizes
#define SMALLEST_NORMAL_OFFSET 1e-3F

static const mu_mesh *mesh_of(const mu_garment_fit *fit, const mu_submesh *submesh) {
    return &fit->body_model->meshes.items[submesh->part.mesh];
}

// Meshes share a morph by its name. Those with no name, or a repeated one, stay apart.
static bool is_morph(const mu_garment_fit *fit, const mu_body_morph *morph, const mu_submesh *submesh,
                     uint32_t index) {
    if (submesh->part_index >= fit->body.own_part_count) { // a worn layer has the body's morphs, in order
        return index < fit->body_morphs.count && morph == &fit->body_morphs.items[index];
    }
    if (morph->submesh->part_index == submesh->part_index) {
        return morph->index == index;
    }
    return morph->name[0] && strcmp(morph->name, mesh_of(fit, submesh)->morph_names[index]) == 0;
}

static void list_body_morphs(mu_garment_fit *fit, const mu_pose *rest) {
    const mu_surface *surface = &fit->body.rest.surface;
    for (const mu_submesh *submesh = surface->submeshes;
         submesh < surface->submeshes + surface->submesh_count; submesh++) {
        for (uint32_t index = 0;
             submesh->part_index < fit->body.own_part_count && index < submesh->morph_count; index++) {
            bool known = false;
            for (size_t i = 0; !known && i < fit->body_morphs.count; i++) {
                known = is_morph(fit, &fit->body_morphs.items[i], submesh, index);
            }
            mu_body_morph morph = {mesh_of(fit, submesh)->morph_names[index], submesh, index,
                                   mu_pose_morph_weight(rest, &submesh->part, index)};
            if (!known) {
                (void)MU_LIST_PUSH(&fit->arena, &fit->body_morphs, morph);
            }
        }
    }
}

typedef struct morph_transfer {
    mu_garment_fit *fit;
    mu_posed_mesh *body;   // with submeshes of its own, whose morph weights can be set
    mu_vec3 *positions[2]; // the garment at weights 0 and 1
    mu_vec3 *normals[2];
} morph_transfer;

// Returns whether the morph changes the body's normals.
static bool follow_morph(morph_transfer *work, const mu_body_morph *morph, int weight) {
    const mu_garment_fit *fit = work->fit;
    bool changes_normals = false;
    for (uint32_t i = 0; i < work->body->surface.submesh_count; i++) {
        const mu_submesh *submesh = &fit->body.rest.surface.submeshes[i];
        for (uint32_t index = 0; index < submesh->morph_count; index++) {
            bool chosen = is_morph(fit, morph, submesh, index);
            work->body->surface.submeshes[i].part.morph_weights[index] =
                chosen ? (float)weight : mu_pose_morph_weight(&work->body->pose, &submesh->part, index);
            changes_normals |= chosen && submesh->primitive->morphs[index].normals;
        }
    }
    mu_posed_mesh_sample(work->body, MU_REST);
    mu_level_binding_follow(fit->job, &fit->binding, work->body, work->positions[weight],
                            work->normals[weight]);
    return changes_normals;
}

// Also takes the morph's rest weight out of `base`, since the garment was modelled with it on.
static mu_vec3 *difference(mu_arena *arena, mu_vec3 *const ends[2], const mu_submesh *submesh, float smallest,
                           float rest_weight, mu_vec3 *base) {
    mu_vec3 *offsets = MU_NEW(arena, mu_vec3, submesh->primitive->vertex_count);
    for (uint32_t i = 0; offsets && i < submesh->primitive->vertex_count; i++) {
        mu_vec3 offset = mu_sub(ends[1][submesh->first_vertex + i], ends[0][submesh->first_vertex + i]);
        if (mu_length(offset) > smallest) {
            offsets[i] = offset;
            base[i] = mu_add_scaled(base[i], offset, -rest_weight);
        }
    }
    return offsets;
}

static void transfer_morph(morph_transfer *work, uint32_t index) {
    mu_garment_fit *fit = work->fit;
    mu_arena *arena = &fit->garment->arena;
    const mu_body_morph *morph = &fit->body_morphs.items[index];
    mu_mesh *mesh = mu_garment_fit_mesh(fit);
    (void)follow_morph(work, morph, 0);
    bool changes_normals = follow_morph(work, morph, 1);
    mesh->morph_names[index] = morph->name;
    mesh->morph_weights[index] = morph->rest_weight;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const mu_submesh *submesh = &fit->binding.rest.surface.submeshes[i];
        mu_primitive *primitive = &mesh->primitives[i];
        primitive->morphs[index].positions =
            difference(arena, work->positions, submesh, SMALLEST_OFFSET * fit->body.size, morph->rest_weight,
                       primitive->positions);
        if (changes_normals && primitive->normals) {
            primitive->morphs[index].normals =
                difference(arena, work->normals, submesh, SMALLEST_NORMAL_OFFSET, 0, primitive->normals);
        }
    }
}

// An own morph that has the name of one of the body's would be played twice, so it is renamed.
static const char *own_name(mu_garment_fit *fit, const char *name) {
    for (size_t i = 0; i < fit->body_morphs.count; i++) {
        if (strcmp(fit->body_morphs.items[i].name, name) == 0) {
            return mu_arena_format(&fit->garment->arena, "garment.%s", name);
        }
    }
    return name;
}

// Moves the garment's own morphs to the end.
static void reserve_body_morphs(mu_garment_fit *fit) {
    mu_arena *arena = &fit->garment->arena;
    mu_mesh *mesh = mu_garment_fit_mesh(fit);
    const char **own_names = mesh->morph_names;
    uint32_t first_own = (uint32_t)fit->body_morphs.count;
    mesh->morph_count += first_own;
    mesh->morph_names = MU_NEW(arena, const char *, mesh->morph_count);
    mesh->morph_weights = MU_NEW(arena, float, mesh->morph_count);
    for (uint32_t i = 0; !arena->failed && i < fit->own_morph_count; i++) {
        mesh->morph_names[first_own + i] = own_name(fit, own_names[i]);
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const mu_morph *own = mesh->primitives[i].morphs;
        mesh->primitives[i].morphs = MU_NEW(arena, mu_morph, mesh->morph_count);
        for (uint32_t j = 0; !arena->failed && j < fit->own_morph_count; j++) {
            mesh->primitives[i].morphs[first_own + j] = own[j];
        }
    }
}

// NULL if memory ran out.
static mu_posed_mesh *copy_with_own_weights(mu_arena *arena, const mu_garment_body *body) {
    const mu_surface *surface = &body->rest.surface;
    mu_posed_mesh *copy = mu_garment_body_copies(arena, body, 1);
    mu_submesh *submeshes = MU_COPY(arena, mu_submesh, surface->submeshes, surface->submesh_count);
    for (uint32_t i = 0; submeshes && i < surface->submesh_count; i++) {
        submeshes[i].part.morph_weights = MU_NEW(arena, float, submeshes[i].morph_count);
    }
    if (!copy || arena->failed) {
        return NULL;
    }
    copy->surface.submeshes = submeshes;
    return copy;
}

bool mu_garment_transfer_morphs(mu_garment_fit *fit) {
    mu_arena *arena = &fit->arena;
    MU_ASSERT(fit->binding.vertices && fit->body_morphs.count == 0);
    morph_transfer work = {.fit = fit, .body = copy_with_own_weights(arena, &fit->body)};
    if (!work.body) {
        return mu_fail_memory(&fit->job->error);
    }
    for (int weight = 0; weight < 2; weight++) {
        work.positions[weight] = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
        work.normals[weight] = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
    }
    if (!arena->failed) {
        list_body_morphs(fit, &fit->body.rest.pose);
        reserve_body_morphs(fit);
    }
    if (!mu_job_check(fit->job, arena) || !mu_job_check(fit->job, &fit->garment->arena)) {
        return false;
    }
    for (uint32_t i = 0; i < fit->body_morphs.count; i++) {
        transfer_morph(&work, i);
    }
    return mu_job_check(fit->job, &fit->garment->arena);
}
