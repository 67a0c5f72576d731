// A garment as a .muster file: its fitted form, baked like any model, with levels that match
// the body's, and a WRAP section that binds each of them.
#include "base/assert.h"
#include "runtime/garment/section.h"
#include "tools/bake/bake.h"
#include "tools/garment/garment_fit.h"
#include "tools/garment/pack.h"

#include <string.h>

#define FIRST_SCREEN_HEIGHT 0.4F // any would do: the body chooses the level

typedef struct garment_baker {
    mu_garment_fit *fit;
    mu_model *garment; // with levels
    mu_level_binding bindings[MUSTER_MAX_LEVELS];
    mu_posed_mesh bound_body;   // without what is worn on it, in the pose of the binding
    mu_posed_mesh resting_body; // as the runtime knows it
    mu_baker baker;
} garment_baker;

static bool bind_levels(garment_baker *work) {
    mu_garment_fit *fit = work->fit;
    work->bindings[0] = fit->binding;
    for (uint32_t i = 1; i < work->garment->level_count; i++) {
        mu_level unmorphed;
        mu_posed_mesh rest;
        mu_pins pins;
        if (!mu_garment_fit_unmorphed_level(fit, &work->garment->levels[i], &unmorphed) ||
            !mu_rest_mesh_init(fit->job, &fit->arena, work->garment, &unmorphed, &rest) ||
            !mu_pins_carry(fit->job, &fit->arena, &fit->pins, &fit->binding.rest, &rest, &pins) ||
            !mu_level_binding_solve(fit->job, &fit->arena, &fit->body, &rest, &pins, fit->options.plain,
                                    &work->bindings[i])) {
            return false;
        }
    }
    return true;
}

static bool pose_bodies(garment_baker *work) {
    mu_garment_fit *fit = work->fit;
    work->bound_body = fit->body.rest;
    work->bound_body.surface.vertex_count = fit->body.own_vertex_count;
    mu_level own = fit->body_model->levels[0];
    own.parts.count = fit->body.own_part_count;
    return mu_posed_mesh_init(fit->job, &fit->arena, fit->original_body, &own, 0, &work->resting_body);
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
    if (!mu_binding_pack(fit->job, &fit->arena, &work->bound_body, &source, &packed)) {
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
    const mu_posed_mesh *body = &work->resting_body;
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
    MU_ASSERT(fit->use == MU_FIT_LIVE || fit->body.own_vertex_count == fit->body.rest.surface.vertex_count);
    garment_baker work = {.fit = fit, .garment = mu_model_view(fit->job, fit->garment)};
    bool ok = work.garment && mu_garment_add_levels(fit, work.garment) && bind_levels(&work) &&
              mu_garment_restore_rest(fit, work.garment) && pose_bodies(&work);
    if (ok) {
        // The body plays the clips and chooses the level, so these only need to be valid.
        work.garment->clips.count = 0;
        for (uint32_t i = 0; i < work.garment->level_count; i++) {
            work.garment->levels[i].screen_height = FIRST_SCREEN_HEIGHT / (float)(1U << i);
        }
    }
    muster_bake_options options = {.size = sizeof options, .textures = fit->options.textures};
    ok = ok && mu_baker_run(&work.baker, fit->job, &fit->arena, work.garment, &options, NULL) &&
         add_section(&work);
    muster_baked *baked = ok ? mu_baker_finish(&work.baker) : NULL;
    muster_model_destroy(work.garment);
    return baked;
}

muster_baked *muster_bake_garment(muster_job *job, const muster_model *body, const muster_model *garment,
                                  const muster_bind_options *options) {
    mu_garment_fit fit;
    muster_baked *baked = mu_garment_fit_init_for(MU_FIT_LIVE, job, body, garment, options, &fit)
                              ? mu_garment_fit_bake(&fit)
                              : NULL;
    mu_garment_fit_release(&fit);
    return baked;
}
