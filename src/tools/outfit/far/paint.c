// From a far level's shape and copies to a merged level: one texture and one dye mask for all the copies.
#include "tools/outfit/far/levels.h"

#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/outfit/dye_sampler.h"
#include "tools/proxy/proxy_material.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

// Copies of one style may share vertices and texels.
typedef struct paint_style {
    mu_worn_parts worn;               // in ascending order
    uint8_t colours[MU_DYE_CHANNELS]; // as in mu_dyed_cell
} paint_style;

// What a part has of each colour parameter.
typedef struct part_colours {
    uint16_t used; // a bit each
    uint8_t brightness[MU_MAX_WARDROBE_COLOURS];
} part_colours;

typedef struct painter {
    mu_far_source *source;
    const mu_far_shape *shape;
    const mu_far_copy_list *copies;
    mu_arena arena;
    part_colours *colours; // per part
    uint16_t tints;        // a bit for each colour that is no dye
    paint_style *styles;   // per copy
    mu_tuck *moves;        // by point, and then longest first
    uint32_t *first_moves; // per point, and one more
    mu_proxy proxy;
} painter;

static void survey_colours(painter *work) {
    const mu_fitted_wardrobe *fitted = work->source->fitted;
    const mu_merged_level *finest = fitted->levels;
    for (uint32_t corner = 0; corner < 3 * finest->triangle_count; corner++) {
        uint32_t part = fitted->part_meshes.items[finest->part_meshes[corner / 3]].part;
        part_colours *own = &work->colours[work->source->fixed[part] ? MU_BODY : part];
        size_t vertex = finest->primitive.indices[corner];
        uint16_t tint = (uint16_t)(1U << finest->tints[vertex] >> 1);
        work->tints |= tint;
        own->used |= tint | finest->paints[corner / 3].dyes;
        for (size_t i = 0; finest->dyes && i < MU_DYE_CHANNELS; i++) {
            const uint8_t *bytes = finest->dyes + MU_DYE_BYTES * vertex + i;
            own->brightness[*bytes] =
                own->brightness[*bytes] ? own->brightness[*bytes] : bytes[MU_DYE_CHANNELS];
        }
    }
}

// Adds how far each colour parameter applies at a point of the source.
static void add_coverage(const mu_far_source *source, mu_surface_point at, float area, float *coverage) {
    if (at.triangle == MU_NO_TRIANGLE) {
        return;
    }
    const mu_merged_level *finest = source->fitted->levels;
    const mu_posed_mesh *rest = &source->all.rest;
    uint32_t triangle = source->origins[at.triangle];
    const uint32_t *corners = finest->primitive.indices + 3 * (size_t)triangle;
    for (uint32_t i = 0; i < 3; i++) {
        if (finest->tints[corners[i]]) {
            coverage[finest->tints[corners[i]] - 1] += mu_barycentric(at, i);
        }
    }
    uint32_t submesh = source->all.appearance.triangle_submeshes[at.triangle];
    uint16_t dyes = source->dye_masks[submesh].map ? finest->paints[triangle].dyes : 0;
    if (dyes) {
        float own = mu_length(mu_posed_mesh_face_normal(rest, at.triangle));
        float mask[4];
        mu_texture_layer_at(&source->dye_masks[submesh], &rest->surface.submeshes[submesh], at,
                            2 * area / MU_MAX(own, MU_TINY), mask);
        for (size_t i = 0; i < MU_DYE_CHANNELS; i++) {
            uint8_t colour = finest->dyes[MU_DYE_BYTES * (size_t)corners[0] + i];
            coverage[colour] += dyes >> colour & 1 ? mask[i] : 0;
        }
    }
}

static int compare_moves(const void *left, const void *right) {
    const mu_tuck *a = left;
    const mu_tuck *b = right;
    float lengths[2] = {mu_dot(a->offset, a->offset), mu_dot(b->offset, b->offset)};
    return a->vertex != b->vertex     ? MU_COMPARE(a->vertex, b->vertex)
           : lengths[0] != lengths[1] ? MU_COMPARE(lengths[1], lengths[0])
                                      : MU_COMPARE(a->part, b->part);
}

static void sort_moves(painter *work) {
    size_t count = work->shape->moves.count;
    if (count > 0) {
        memcpy(work->moves, work->shape->moves.items, count * sizeof *work->moves);
        qsort(work->moves, count, sizeof *work->moves, compare_moves);
    }
    for (uint32_t point = 0, at = 0; point <= work->shape->mesh.vertex_count; point++) {
        while (at < count && work->moves[at].vertex < point) {
            at++;
        }
        work->first_moves[point] = at;
    }
}

// The colours that cover most of a copy, for one whose parts have more than the mask has channels.
static uint16_t find_main_colours(const painter *work, const mu_posed_mesh *rest, const mu_far_copy *copy) {
    float coverage[MU_MAX_WARDROBE_COLOURS] = {0};
    mu_sample_site site = {.normal = mu_normalize(mu_posed_mesh_face_normal(rest, copy->triangle)),
                           .reach = 2 * MU_PROXY_REACH * work->source->size / work->shape->size};
    for (uint32_t i = 0; i < MU_FAR_SAMPLES; i++) {
        site.point = mu_posed_mesh_point(rest, mu_far_sample_point(copy->triangle, i));
        add_coverage(work->source, mu_far_sample(work->source, &copy->worn, &site).at, 0, coverage);
    }
    uint16_t chosen = 0;
    for (int channel = 0; channel < MU_DYE_CHANNELS; channel++) {
        uint32_t best = 0;
        for (uint32_t i = 0; i < MU_MAX_WARDROBE_COLOURS; i++) {
            best = coverage[i] > coverage[best] ? i : best;
        }
        chosen |= (uint16_t)(coverage[best] > 0 ? 1U << best : 0);
        coverage[best] = 0;
    }
    return chosen;
}

// Dyes come before tints, as in a renderer. False if they do not all fit.
static bool assign_channels(const painter *work, uint16_t used, paint_style *style) {
    uint32_t ordered = (uint32_t)(used & ~work->tints) | (uint32_t)(used & work->tints) << 16;
    uint32_t count = 0;
    memset(style->colours, 0, sizeof style->colours);
    for (uint32_t bit = 0; bit < 32; bit++) {
        if (ordered >> bit & 1 && count++ < MU_DYE_CHANNELS) {
            style->colours[count - 1] = (uint8_t)(bit % 16 + 1);
        }
    }
    return count <= MU_DYE_CHANNELS;
}

static paint_style style_of(const painter *work, const mu_posed_mesh *rest, const mu_far_copy *copy) {
    paint_style style = {.worn.count = copy->worn.count};
    uint16_t used = work->colours[MU_BODY].used;
    for (uint32_t i = 0; i < copy->worn.count; i++) {
        uint32_t place = 0;
        for (uint32_t j = 0; j < copy->worn.count; j++) {
            place += copy->worn.parts[j] < copy->worn.parts[i];
        }
        style.worn.parts[place] = copy->worn.parts[i];
        used |= work->colours[copy->worn.parts[i]].used;
    }
    if (!assign_channels(work, used, &style)) {
        (void)assign_channels(work, find_main_colours(work, rest, copy), &style);
    }
    return style;
}

static uint32_t point_of(const painter *work, size_t corner) {
    return work->shape->mesh.indices[3 * (size_t)work->copies->items[corner / 3].triangle + corner % 3];
}

// Writes each corner's vertex, of which there is one for each point and style, and each vertex's first
// corner.
static uint32_t number_vertices(painter *work, uint32_t *indices, uint32_t *corners) {
    mu_hash_map map = {0};
    uint32_t count = 0;
    for (uint32_t corner = 0; corner < 3 * work->copies->count; corner++) {
        const paint_style *style = &work->styles[corner / 3];
        uint64_t hash = mu_hash(point_of(work, corner), style, sizeof *style);
        mu_hash_cursor cursor = mu_hash_map_find(&map, hash);
        bool found = false;
        while (!found && mu_hash_cursor_next(&cursor, &indices[corner])) {
            uint32_t other = corners[indices[corner]];
            found = point_of(work, other) == point_of(work, corner) &&
                    memcmp(&work->styles[other / 3], style, sizeof *style) == 0;
        }
        if (!found) {
            (void)mu_hash_map_add(&work->arena, &map, hash, count);
            indices[corner] = count;
            corners[count++] = corner;
        }
    }
    return count;
}

static mu_vec3 move_in_style(const painter *work, uint32_t point, const paint_style *style) {
    for (uint32_t i = work->first_moves[point]; i < work->first_moves[point + 1]; i++) {
        if (mu_is_among(&style->worn, work->moves[i].part)) {
            return work->moves[i].offset;
        }
    }
    return mu_v3(0, 0, 0);
}

// Every copy, where its own parts move it.
static bool lay_copies_out(painter *work) {
    const mu_far_source *source = work->source;
    mu_model *model = source->chain->animated;
    size_t corner_count = 3 * work->copies->count;
    uint32_t *indices = MU_NEW(&model->arena, uint32_t, corner_count);
    uint32_t *corners = MU_NEW(&work->arena, uint32_t, corner_count);
    uint32_t *points = MU_NEW(&work->arena, uint32_t, corner_count);
    mu_posed_mesh rest;
    if (!mu_job_check(source->job, &work->arena) ||
        !mu_far_pose_mesh(source, &work->shape->mesh, model, &work->arena, &rest)) {
        return false;
    }
    for (size_t i = 0; i < work->copies->count; i++) {
        work->styles[i] = style_of(work, &rest, &work->copies->items[i]);
    }
    uint32_t count = number_vertices(work, indices, corners);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = point_of(work, corners[i]);
    }
    mu_primitive all = mu_primitive_select(&model->arena, &work->shape->mesh,
                                           (uint32_t)source->fitted->morphs.names.count, points, count);
    all.indices = indices;
    all.index_count = (uint32_t)corner_count;
    for (uint32_t i = 0; !model->arena.failed && i < count; i++) {
        all.positions[i] =
            mu_add(all.positions[i], move_in_style(work, points[i], &work->styles[corners[i] / 3]));
    }
    return mu_job_check(source->job, &work->arena) &&
           mu_far_add_mesh(source, &all, model, &work->proxy.level);
}

// A mask is weighted by luminance, so that a texel of two materials keeps the right mean when one is dyed.
static mu_material_sample sample_copy(const void *context, const mu_sample_site *site) {
    const painter *work = context;
    const paint_style *style = &work->styles[site->triangle];
    mu_material_sample sample = mu_far_sample(work->source, &style->worn, site);
    bool is_shell = work->copies->items[site->triangle].triangle < work->shape->shell_triangles;
    float coverage[MU_MAX_WARDROBE_COLOURS] = {0};
    add_coverage(work->source, sample.at, site->area, coverage);
    sample.opacity = is_shell && work->shape->is_opaque ? 1 : sample.opacity;
    for (size_t i = 0; i < MU_DYE_CHANNELS && style->colours[i]; i++) {
        sample.masks[i] = coverage[style->colours[i] - 1] * mu_luminance(sample.colour);
    }
    return sample;
}

static bool add_mask(painter *work, mu_merged_level *merged, int32_t *material) {
    muster_job *job = work->source->job;
    mu_model *model = work->proxy.model;
    const mu_baked_maps *maps = &work->proxy.maps;
    size_t count = (size_t)maps->layout.width * maps->layout.height;
    mu_pixels pixels = {maps->layout.width, maps->layout.height, MU_NEW(&work->arena, uint8_t, 4 * count)};
    for (size_t i = 0; pixels.rgba && i < 4 * count; i++) {
        const mu_baked_texel *texel = &maps->texels[i / 4];
        float share = texel->masks[i % 4] / MU_MAX(mu_luminance(texel->colour), MU_TINY);
        pixels.rgba[i] = mu_byte_from_level(share);
    }
    for (const mu_uv_cell *cell = maps->layout.cells; cell < maps->layout.cells + maps->layout.cell_count;
         cell++) {
        mu_dyed_cell dyed = {cell->left, cell->top, cell->width, cell->height, {0}};
        memcpy(dyed.colours, work->styles[cell->triangles[0]].colours, sizeof dyed.colours);
        (void)(!dyed.colours[0] ||
               MU_LIST_PUSH(&work->source->fitted->model->arena, &merged->dyed_cells, dyed));
    }
    if (merged->dyed_cells.count == 0) {
        return true;
    }
    mu_image image = {.name = "Outfit_Far_DyeMask", .mime_type = "image/png"};
    mu_material *copy = mu_add_material_copy(model, *material);
    if (!mu_job_check(job, &work->arena) || !mu_job_check(job, &model->arena) ||
        !mu_image_encode_png(job, &model->arena, &pixels, &image.encoded)) {
        return false;
    }
    mu_set_material_map(model, copy, MU_MAP_DYE_MASK, image);
    *material = (int32_t)model->materials.count - 1;
    return mu_job_check(job, &model->arena);
}

static void write_dyes(const painter *work, const paint_style *style, uint8_t *bytes) {
    for (size_t i = 0; i < MU_DYE_CHANNELS && style->colours[i]; i++) {
        uint8_t colour = bytes[i] = style->colours[i] - 1;
        uint8_t brightness = work->colours[MU_BODY].brightness[colour];
        for (uint32_t j = 0; j < style->worn.count; j++) {
            uint8_t own = work->colours[style->worn.parts[j]].brightness[colour];
            brightness = own ? own : brightness;
        }
        bytes[MU_DYE_CHANNELS + i] = brightness;
    }
}

// Flags the parts that cannot be worn while a copy shows.
static void flag_absent(const painter *work, const uint32_t *options, const mu_far_copy *copy, bool *absent) {
    const mu_fitted_wardrobe *fitted = work->source->fitted;
    for (uint32_t part = 0; part < fitted->wardrobe->parts.count; part++) {
        absent[part] = false;
        for (uint32_t i = 0; options[part] != MUSTER_NONE && i < copy->worn.count; i++) {
            absent[part] |= copy->worn.parts[i] != part && options[copy->worn.parts[i]] == options[part];
        }
    }
    for (uint32_t at = copy->condition; at != 0; at = fitted->conditions.items[at].parent) {
        absent[fitted->conditions.items[at].part] |= !fitted->conditions.items[at].worn;
    }
}

// A vertex takes the moves of its point that can apply while it shows, so all copies of a point stay
// together.
static void add_tucks(painter *work, mu_merged_level *merged) {
    uint32_t options[MU_MAX_WARDROBE_PARTS];
    bool absent[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_options(work->source->fitted->wardrobe, options);
    mu_tuck_list all = {0};
    for (uint32_t corner = 0; corner < merged->primitive.index_count; corner++) {
        const mu_far_copy *copy = &work->copies->items[corner / 3];
        uint32_t point = point_of(work, corner);
        if (corner % 3 == 0) {
            flag_absent(work, options, copy, absent);
        }
        for (uint32_t i = work->first_moves[point]; i < work->first_moves[point + 1]; i++) {
            mu_tuck tuck = {merged->primitive.indices[corner], work->moves[i].part, work->moves[i].offset};
            (void)(absent[tuck.part] || MU_LIST_PUSH(&work->arena, &all, tuck));
            if (mu_is_among(&copy->worn, tuck.part)) {
                break;
            }
        }
    }
    if (all.count > 0) {
        qsort(all.items, all.count, sizeof *all.items, compare_moves);
    }
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || compare_moves(&all.items[i - 1], &all.items[i]) != 0) {
            (void)MU_LIST_PUSH(&work->source->fitted->model->arena, &merged->tucks, all.items[i]);
        }
    }
}

static bool fill_level(painter *work, const mu_primitive *baked, int32_t material, mu_merged_level *merged) {
    const mu_fitted_wardrobe *fitted = work->source->fitted;
    mu_arena *arena = &fitted->model->arena;
    uint32_t count = merged->triangle_count = (uint32_t)work->copies->count;
    uint32_t *vertices = MU_NEW(&work->arena, uint32_t, baked->vertex_count);
    for (uint32_t i = 0; vertices && i < baked->vertex_count; i++) {
        vertices[i] = i;
    }
    if (!mu_job_check(work->source->job, &work->arena)) {
        return false;
    }
    merged->primitive = mu_primitive_select(arena, baked, (uint32_t)fitted->morphs.names.count, vertices,
                                            baked->vertex_count);
    merged->primitive.indices = MU_COPY(arena, uint32_t, baked->indices, baked->index_count);
    merged->primitive.index_count = baked->index_count;
    merged->part_meshes = MU_NEW(arena, uint32_t, count);
    merged->materials = MU_NEW(arena, int32_t, count);
    merged->conditions = MU_NEW(arena, uint32_t, count);
    merged->paints = MU_NEW(arena, mu_paint, count);
    merged->tints = MU_NEW(arena, uint8_t, baked->vertex_count);
    merged->dyes = MU_NEW(arena, uint8_t, MU_DYE_BYTES * (size_t)baked->vertex_count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        merged->materials[i] = material;
        merged->conditions[i] = work->copies->items[i].condition;
        for (size_t corner = 3 * (size_t)i; corner < 3 * (size_t)i + 3; corner++) {
            size_t vertex = baked->indices[corner];
            merged->primitive.positions[vertex] = work->shape->mesh.positions[point_of(work, corner)];
            write_dyes(work, &work->styles[i], merged->dyes + MU_DYE_BYTES * vertex);
        }
    }
    if (!arena->failed) {
        add_tucks(work, merged);
    }
    return mu_job_check(work->source->job, arena) && mu_job_check(work->source->job, &work->arena);
}

static bool paint(painter *work, mu_merged_level *merged) {
    muster_job *job = work->source->job;
    mu_model *model = work->proxy.model;
    survey_colours(work);
    sort_moves(work);
    if (!lay_copies_out(work) || !mu_proxy_bake(job, &work->arena, &work->proxy)) {
        return false;
    }
    const mu_primitive *baked = model->meshes.items[work->proxy.level.parts.items[0].mesh].primitives;
    int32_t material = baked->material;
    model->materials.items[material].name = "Outfit_Far";
    if (!mu_proxy_set_metallic_roughness(job, &work->proxy, material) || !add_mask(work, merged, &material) ||
        !fill_level(work, baked, material, merged) || !mu_far_polish(work->source, &work->proxy, merged)) {
        return false;
    }
    mu_fill_gutters(&work->proxy.maps);
    return mu_proxy_set_texture(job, &work->proxy, material, MU_SLOT_BASE_COLOUR);
}

bool mu_far_paint_level(mu_far_source *source, const mu_far_shape *shape, const mu_far_copy_list *copies,
                        mu_merged_level *merged) {
    painter work = {source, shape, copies, .arena = mu_job_arena(source->job)};
    work.proxy = (mu_proxy){&source->probe,
                            &source->chain->textures,
                            source->chain->animated,
                            .size = shape->size,
                            .shows_backs = shape->is_double_sided,
                            .sampler = {sample_copy, &work}};
    work.colours = MU_NEW(&work.arena, part_colours, source->fitted->wardrobe->parts.count);
    work.styles = MU_NEW(&work.arena, paint_style, copies->count);
    work.moves = MU_NEW(&work.arena, mu_tuck, shape->moves.count);
    work.first_moves = MU_NEW(&work.arena, uint32_t, shape->mesh.vertex_count + 1);
    *merged = (mu_merged_level){.is_far = true};
    bool ok = mu_job_check(source->job, &work.arena) && paint(&work, merged);
    mu_arena_clear(&work.arena);
    return ok;
}
