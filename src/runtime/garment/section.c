#include "runtime/garment/section.h"

#include "base/random.h"
#include "runtime/asset/load.h"
#include "runtime/garment/rest.h"

#include <string.h>

#define SIGNATURE_TOLERANCE 1e-4F // in body sizes

static bool read_levels(mu_section_reader *from, mu_garment_asset *garment) {
    const mu_wrap_header *header = garment->header;
    for (uint32_t i = 0; i < garment->level_count; i++) {
        mu_binding *level = &garment->levels[i];
        *level = (mu_binding){.vertex_count = garment->asset->levels[i].info.vertex_count,
                              .body_vertex_count = header->body.vertex_count,
                              .morph_count = header->morph_count,
                              .map_count = header->map_counts[i],
                              .flat = header->flat != 0};
        uint64_t block_count = mu_binding_block_count(level);
        level->blocks = mu_section_take(from, block_count, sizeof(mu_binding_block));
        level->morphs = mu_section_take(from, block_count * header->morph_count, sizeof(mu_binding_morph));
        level->map = mu_section_take(from, level->map_count, sizeof(uint32_t));
        if (!from->next || !mu_binding_is_safe(level)) {
            return false;
        }
    }
    return true;
}

static bool read_section(mu_section_reader from, mu_garment_asset *garment) {
    const mu_wrap_header *header = mu_section_take(&from, 1, sizeof *header);
    garment->header = header;
    garment->own_morphs = header ? mu_section_take(&from, header->morph_count, sizeof(uint32_t)) : NULL;
    if (!garment->own_morphs || header->morph_count > MU_MAX_BAKED_MORPHS || !isfinite(header->margin) ||
        header->margin < 0) {
        return false;
    }
    for (uint32_t i = 0; i < header->morph_count; i++) {
        if (garment->own_morphs[i] >= garment->asset->info.morph_count) {
            return false;
        }
    }
    return read_levels(&from, garment);
}

bool mu_garment_open(const muster_asset *asset, mu_garment_asset *garment, muster_error *error) {
    mu_section_view section = asset ? mu_asset_section(asset, MU_TAG_WRAP) : (mu_section_view){0};
    if (!section.data) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                       "that asset is not a garment; make one with 'muster wrap'");
    }
    if (section.version != MU_WRAP_VERSION) {
        return MU_FAIL(
            error, MUSTER_ERROR_UNSUPPORTED,
            "the garment's binding has version %u, and this library reads %d; wrap it again, or update",
            section.version, MU_WRAP_VERSION);
    }
    mu_section_reader from = {section.data, section.size};
    *garment = (mu_garment_asset){.asset = asset, .level_count = asset->info.level_count};
    return read_section(from, garment) ||
           MU_FAIL(error, MUSTER_ERROR_DATA, "the garment's binding is damaged; wrap it again");
}

mu_body_signature mu_body_signature_of(const void *positions, size_t stride, uint32_t count) {
    mu_body_signature signature = {.vertex_count = count};
    double norm = sqrt(MU_MAX(count, 1));
    for (uint32_t i = 0; i < MU_SIGNATURE_SUMS; i++) {
        mu_random random = {i};
        double sums[3] = {0};
        for (size_t vertex = 0; vertex < count; vertex++) {
            float position[3];
            memcpy(position, (const char *)positions + vertex * stride, sizeof position);
            double weight = 2 * mu_random_unit(&random) - 1;
            for (int axis = 0; axis < 3; axis++) {
                sums[axis] += weight * position[axis] / norm;
            }
        }
        signature.sums[i] = mu_v3((float)sums[0], (float)sums[1], (float)sums[2]);
    }
    return signature;
}

bool mu_garment_check_signature(const mu_garment_asset *garment, const mu_body_signature *body,
                                muster_error *error) {
    const mu_wrap_header *header = garment->header;
    if (body->vertex_count != header->body.vertex_count) {
        return MU_FAIL(
            error, MUSTER_ERROR_ARGUMENT,
            "the garment was made for another body, of %u vertices and not %u; wrap it on this one",
            header->body.vertex_count, body->vertex_count);
    }
    for (uint32_t i = 0; i < MU_SIGNATURE_SUMS; i++) {
        if (!(mu_distance(body->sums[i], header->body.sums[i]) <= SIGNATURE_TOLERANCE * header->body_size)) {
            return MU_FAIL(
                error, MUSTER_ERROR_ARGUMENT,
                "the garment was made for another body, with another rest shape or vertex order; wrap "
                "it on the file that this one was baked from");
        }
    }
    return true;
}

bool mu_garment_check_body(const mu_garment_asset *garment, const muster_asset *body,
                           const muster_allocator *allocator, muster_error *error) {
    mu_arena arena = mu_arena_make(allocator);
    const mu_vec3 *rest = mu_asset_rest_positions(body, &arena);
    bool ok = mu_arena_ok(&arena, error);
    if (ok) {
        mu_body_signature signature =
            mu_body_signature_of(rest, sizeof *rest, body->levels[0].info.vertex_count);
        ok = mu_garment_check_signature(garment, &signature, error);
        if (!ok && mu_asset_has_wardrobe(body)) { // its bake renumbers the body's vertices
            mu_error_set(error, MUSTER_ERROR_ARGUMENT,
                         "the garment was made for another body; wrap it on what 'muster dress' writes for "
                         "this wardrobe with nothing worn");
        }
    }
    mu_arena_clear(&arena);
    return ok;
}

mu_binding mu_binding_on_asset(const mu_binding *binding, const muster_asset *body, mu_arena *arena) {
    const mu_asset_level *level = &body->levels[0];
    uint32_t *numbers = MU_NEW(arena, uint32_t, binding->body_vertex_count);
    bool any_moved = body->model_vertices != NULL;
    for (uint32_t i = 0, first = 0; numbers && i < level->info.mesh_count; i++) {
        const muster_mesh *mesh = &level->meshes[i];
        for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
            numbers[mu_model_vertex(body, mesh, first, vertex)] = first + vertex;
        }
        any_moved |= mesh->source_vertices != NULL;
        first += mesh->vertex_count;
    }
    mu_binding renumbered =
        any_moved ? mu_binding_renumber(binding, numbers, binding->body_vertex_count, arena) : *binding;
    mu_arena_release(arena, numbers);
    return renumbered;
}
