// A garment as a .muster file: its fitted form, baked like any model, with levels that match
// the body's, and a WRAP section that binds each of them.
#include "runtime/garment/section.h"
#include "tools/bake/bake.h"
#include "tools/garment/garment_fit.h"
#include "tools/garment/pack.h"
#include "tools/simplify/simplify.h"

#include <string.h>

#define FIRST_SCREEN_HEIGHT 0.4F // any would do: the body chooses the level
enum {
    FEWEST_TRIANGLES = 48, // a level is not worth making below this
    FEWEST_INFLUENCES = 2  // with one, cloth tears at a joint even where the skin does not
};

typedef struct garment_baker {
    mu_garment_fit *fit;
    mu_model *garment; // with levels
    mu_level_binding bindings[MUSTER_MAX_LEVELS];
    mu_baker baker;
} garment_baker;

// Leaves the chain as it is if the result would be no lighter than the level before.
static bool add_level(garment_baker *work, mu_simplifier *simplifier, const mu_level *body_level) {
    const mu_garment_fit *fit = work->fit;
    const mu_model *body = fit->body_model;
    mu_model *garment = work->garment;
    const mu_level *finer = &garment->levels[garment->level_count - 1];
    double ratio = (double)mu_level_triangle_count(body, body_level) /
                   (double)mu_level_triangle_count(body, body->levels);
    mu_simplify_request request = {
        .triangle_count =
            MU_MAX((size_t)(ratio * fit->binding.rest.surface.triangle_count), FEWEST_TRIANGLES),
        .influences = MU_MIN(fit->options.influences,
                             MU_MAX(mu_level_influence_count(body, body_level), FEWEST_INFLUENCES)),
        .keep_morphs = true,
    };
    mu_simplified result;
    if (!mu_simplify(fit->job, simplifier, &request, &garment->arena, &result)) {
        return false;
    }
    mu_level level = {0};
    mu_part part = finer->parts.items[0];
    part.mesh = (int32_t)garment->meshes.count;
    if (!MU_LIST_PUSH(&garment->arena, &garment->meshes, result.fitted[0]) ||
        !MU_LIST_PUSH(&garment->arena, &level.parts, part)) {
        return mu_fail_memory(&fit->job->error);
    }
    size_t triangle_count = mu_level_triangle_count(garment, &level);
    if (triangle_count > 0 && triangle_count < mu_level_triangle_count(garment, finer) &&
        mu_level_vertex_count(garment, &level) < mu_level_vertex_count(garment, finer)) {
        garment->levels[garment->level_count++] = level;
    }
    return true;
}

static bool add_levels(garment_baker *work) {
    const mu_garment_fit *fit = work->fit;
    const mu_model *body = fit->body_model;
    if (body->level_count == 1) {
        return true;
    }
    mu_moments training = fit->body.training.frames.training;
    mu_simplifier *simplifier =
        mu_simplifier_create(fit->job, fit->garment, fit->garment->levels, training.items,
                             MU_MIN(training.count, MU_TRAINING_POSES));
    bool ok = simplifier != NULL;
    for (uint32_t i = 1; ok && i < body->level_count && i == work->garment->level_count; i++) {
        ok = add_level(work, simplifier, &body->levels[i]);
    }
    mu_simplifier_destroy(simplifier);
    return ok;
}

static bool bind_levels(garment_baker *work) {
    mu_garment_fit *fit = work->fit;
    work->bindings[0] = fit->binding;
    for (uint32_t i = 1; i < work->garment->level_count; i++) {
        mu_level unmorphed;
        mu_posed_mesh rest;
        if (!mu_garment_fit_unmorphed_level(fit, &work->garment->levels[i], &unmorphed) ||
            !mu_rest_mesh_init(fit->job, &fit->arena, work->garment, &unmorphed, &rest) ||
            !mu_level_binding_solve(fit->job, &fit->arena, &fit->body, &rest, fit->options.plain,
                                    &work->bindings[i])) {
            return false;
        }
    }
    return true;
}

static void copy_if_any(void *to, const void *from, size_t size) {
    if (from) {
        memcpy(to, from, size);
    }
}

// The submeshes' tangents and own morphs, as arrays over the whole level.
static void gather_level(mu_garment_fit *fit, const mu_surface *surface, mu_pack_source *source) {
    mu_arena *arena = &fit->arena;
    float *tangents = MU_NEW(arena, float, 4 * (size_t)surface->vertex_count);
    mu_morph *morphs = MU_NEW(arena, mu_morph, fit->own_morph_count);
    for (uint32_t i = 0; !arena->failed && i < fit->own_morph_count; i++) {
        morphs[i].positions = MU_NEW(arena, mu_vec3, surface->vertex_count);
        morphs[i].normals = MU_NEW(arena, mu_vec3, surface->vertex_count);
    }
    for (uint32_t i = 0; !arena->failed && i < surface->submesh_count; i++) {
        const mu_primitive *primitive = surface->submeshes[i].primitive;
        size_t first = surface->submeshes[i].first_vertex;
        size_t count = primitive->vertex_count;
        copy_if_any(tangents + 4 * first, primitive->tangents, 4 * count * sizeof(float));
        for (uint32_t j = 0; j < fit->own_morph_count; j++) {
            const mu_morph *own = &primitive->morphs[fit->body_morphs.count + j];
            copy_if_any(morphs[j].positions + first, own->positions, count * sizeof(mu_vec3));
            copy_if_any(morphs[j].normals + first, own->normals, count * sizeof(mu_vec3));
        }
    }
    source->tangents = tangents;
    source->morphs = morphs;
    source->morph_count = fit->own_morph_count;
}

// Normals are taken as baked, since the baker makes those that the garment lacks.
static const mu_vec3 *baked_normals(garment_baker *work, uint32_t level) {
    const mu_baker *baker = &work->baker;
    const mu_surface *surface = &work->bindings[level].rest.surface;
    mu_vec3 *normals = MU_NEW(&work->fit->arena, mu_vec3, surface->vertex_count);
    for (uint32_t i = 0; normals && i < surface->submesh_count; i++) {
        const mu_file_mesh *mesh =
            &baker->mesh_set.meshes.items[baker->mesh_set.levels[level].first_mesh + i];
        memcpy(normals + surface->submeshes[i].first_vertex, baker->writer.data.data + mesh->normals,
               mesh->vertex_count * sizeof *normals);
    }
    return normals;
}

static bool append_level(garment_baker *work, uint32_t level, mu_wrap_header *header, mu_buffer *section) {
    mu_garment_fit *fit = work->fit;
    const mu_level_binding *binding = &work->bindings[level];
    mu_pack_source source = {.vertex_count = binding->packed.vertex_count,
                             .bindings = binding->vertices,
                             .positions = binding->rest.positions,
                             .normals = baked_normals(work, level),
                             .flat = fit->options.plain};
    mu_binding packed;
    gather_level(fit, &binding->rest.surface, &source);
    if (!mu_binding_pack(fit->job, &fit->arena, &fit->body.rest, &source, &packed)) {
        return false;
    }
    size_t block_count = mu_binding_block_count(&packed);
    mu_buffer_append(section, packed.blocks, block_count * sizeof *packed.blocks);
    mu_buffer_append(section, packed.morphs, block_count * packed.morph_count * sizeof *packed.morphs);
    mu_buffer_append(section, packed.map, packed.map_count * sizeof *packed.map);
    header->map_counts[level] = packed.map_count;
    for (uint32_t i = 0; i < source.vertex_count; i++) {
        header->margin = MU_MAX(header->margin, binding->distances[i]);
    }
    return true;
}

static bool add_section(garment_baker *work) {
    mu_garment_fit *fit = work->fit;
    const mu_posed_mesh *body = &fit->body.rest;
    mu_wrap_header header = {
        .body = mu_body_signature_of(body->positions, sizeof(mu_vec3), body->surface.vertex_count),
        .body_size = fit->body.size,
        .flat = fit->options.plain,
        .morph_count = fit->own_morph_count};
    mu_buffer section = mu_buffer_make(&fit->arena);
    mu_buffer_append(&section, NULL, sizeof header);
    mu_buffer_append(&section, work->baker.morphs.numbers[0][0] + fit->body_morphs.count,
                     header.morph_count * sizeof(uint32_t));
    for (uint32_t level = 0; level < work->garment->level_count; level++) {
        if (!append_level(work, level, &header, &section)) {
            return false;
        }
    }
    if (!mu_job_check(fit->job, &fit->arena)) {
        return false;
    }
    memcpy(section.data, &header, sizeof header);
    return mu_baker_add_section(&work->baker, MU_TAG_WRAP, MU_WRAP_VERSION, mu_buffer_bytes(&section));
}

muster_baked *mu_garment_fit_bake(mu_garment_fit *fit) {
    garment_baker work = {.fit = fit, .garment = mu_model_view(fit->job, fit->garment)};
    bool ok = work.garment && add_levels(&work) && bind_levels(&work);
    if (ok) {
        // The body plays the clips and chooses the level, so these only need to be valid.
        work.garment->clips.count = 0;
        for (uint32_t i = 0; i < work.garment->level_count; i++) {
            work.garment->levels[i].screen_height = FIRST_SCREEN_HEIGHT / (float)(1U << i);
        }
    }
    ok = ok && mu_baker_run(&work.baker, fit->job, &fit->arena, work.garment, NULL, NULL) &&
         add_section(&work);
    muster_baked *baked = ok ? mu_baker_finish(&work.baker) : NULL;
    muster_model_destroy(work.garment);
    return baked;
}

muster_baked *muster_bake_garment(muster_job *job, const muster_model *body, const muster_model *garment,
                                  const muster_bind_options *options) {
    mu_garment_fit fit;
    muster_baked *baked =
        mu_garment_fit_init(job, body, garment, options, &fit) ? mu_garment_fit_bake(&fit) : NULL;
    mu_garment_fit_release(&fit);
    return baked;
}
