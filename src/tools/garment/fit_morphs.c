// Giving the garment the body's morphs.
#include "tools/garment/garment_fit.h"

#include <string.h>

#define STILL 1e-5F // in body sizes: a smaller offset is rounding, and a zero keeps the morph sparse

static const mu_mesh *mesh_of(const mu_garment_fit *fit, const mu_section *section) {
    return &fit->body_model->meshes.items[section->part.mesh];
}

// Meshes share a morph by its name. Those with no name, or a repeated one, stay apart.
static bool is_morph(const mu_garment_fit *fit, const mu_body_morph *morph, const mu_section *section,
                     uint32_t index) {
    if (morph->section->part_index == section->part_index) {
        return morph->index == index;
    }
    return morph->name[0] && strcmp(morph->name, mesh_of(fit, section)->morph_names[index]) == 0;
}

static void list_body_morphs(mu_garment_fit *fit, const mu_pose *rest) {
    const mu_surface *surface = &fit->body.rest.surface;
    for (const mu_section *section = surface->sections; section < surface->sections + surface->section_count;
         section++) {
        for (uint32_t index = 0; index < section->morph_count; index++) {
            bool known = false;
            for (size_t i = 0; !known && i < fit->body_morphs.count; i++) {
                known = is_morph(fit, &fit->body_morphs.items[i], section, index);
            }
            mu_body_morph morph = {mesh_of(fit, section)->morph_names[index], section, index,
                                   mu_pose_morph_weight(rest, &section->part, index)};
            if (!known) {
                (void)MU_LIST_PUSH(&fit->arena, &fit->body_morphs, morph);
            }
        }
    }
}

typedef struct morphing {
    mu_garment_fit *fit;
    mu_surface surface; // the body's, with weights that can be set
    mu_poser *poser;
    mu_vec3 *positions[2]; // the garment at weights 0 and 1
    mu_vec3 *normals[2];
} morphing;

// Returns whether the morph turns the body's normals.
static bool follow_morph(morphing *work, const mu_body_morph *morph, int weight) {
    const mu_garment_fit *fit = work->fit;
    bool turns_normals = false;
    for (uint32_t i = 0; i < work->surface.section_count; i++) {
        const mu_section *section = &fit->body.rest.surface.sections[i];
        for (uint32_t index = 0; index < section->morph_count; index++) {
            bool chosen = is_morph(fit, morph, section, index);
            work->surface.sections[i].part.morph_weights[index] =
                chosen ? (float)weight : mu_pose_morph_weight(&work->poser->pose, &section->part, index);
            turns_normals |= chosen && section->primitive->morphs[index].normals;
        }
    }
    mu_poser_sample(work->poser, MU_REST);
    mu_level_binding_follow(fit->job, &fit->binding, work->poser, work->positions[weight],
                            work->normals[weight]);
    return turns_normals;
}

// Also takes the morph's rest weight out of `base`, since the garment was modelled with it on.
static mu_vec3 *difference(mu_arena *arena, mu_vec3 *const ends[2], const mu_section *section, float still,
                           float rest_weight, mu_vec3 *base) {
    mu_vec3 *offsets = MU_NEW(arena, mu_vec3, section->primitive->vertex_count);
    for (uint32_t i = 0; offsets && i < section->primitive->vertex_count; i++) {
        mu_vec3 offset = mu_sub(ends[1][section->first_vertex + i], ends[0][section->first_vertex + i]);
        if (mu_length(offset) > still) {
            offsets[i] = offset;
            base[i] = mu_add_scaled(base[i], offset, -rest_weight);
        }
    }
    return offsets;
}

static void fit_morph(morphing *work, uint32_t index) {
    mu_garment_fit *fit = work->fit;
    mu_arena *arena = &fit->garment->arena;
    const mu_body_morph *morph = &fit->body_morphs.items[index];
    mu_mesh *mesh = mu_garment_fit_mesh(fit);
    (void)follow_morph(work, morph, 0);
    bool turns_normals = follow_morph(work, morph, 1);
    mesh->morph_names[index] = morph->name;
    mesh->morph_weights[index] = morph->rest_weight;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const mu_section *section = &fit->binding.rest.surface.sections[i];
        mu_primitive *primitive = &mesh->primitives[i];
        primitive->morphs[index].positions =
            difference(arena, work->positions, section, STILL * fit->body.size, morph->rest_weight,
                       primitive->positions);
        if (turns_normals && primitive->normals) {
            primitive->morphs[index].normals =
                difference(arena, work->normals, section, 1e-3F, 0, primitive->normals);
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
static void make_room(mu_garment_fit *fit) {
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

bool mu_garment_transfer_morphs(mu_garment_fit *fit) {
    mu_arena *arena = &fit->arena;
    morphing work = {.fit = fit, .surface = fit->body.rest.surface};
    work.surface.sections = MU_COPY(arena, mu_section, work.surface.sections, work.surface.section_count);
    work.poser = mu_posers_create(arena, fit->body_model, &work.surface, 1);
    for (uint32_t i = 0; !arena->failed && i < work.surface.section_count; i++) {
        work.surface.sections[i].part.morph_weights =
            MU_NEW(arena, float, work.surface.sections[i].morph_count);
    }
    for (int weight = 0; weight < 2; weight++) {
        work.positions[weight] = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
        work.normals[weight] = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
    }
    if (!arena->failed) {
        list_body_morphs(fit, &work.poser->pose);
        make_room(fit);
    }
    if (!mu_job_check(fit->job, arena) || !mu_job_check(fit->job, &fit->garment->arena)) {
        return false;
    }
    for (uint32_t i = 0; i < fit->body_morphs.count; i++) {
        fit_morph(&work, i);
    }
    return mu_job_check(fit->job, &fit->garment->arena);
}
