// Baking a fitted wardrobe: its default look as the asset's meshes, and its merged levels as the source
// meshes from which the runtime builds any other look.
#include "tools/outfit/storing.h"

#include "base/sized.h"
#include "muster/wardrobe.h"
#include "tools/model/copy_material.h"
#include "tools/outfit/preflight.h"
#include "tools/support/sort.h"

#include <stdlib.h>

typedef struct level_writer {
    muster_job *job;
    mu_arena *arena;
    const mu_fitted_wardrobe *fitted;
    mu_model *model; // in the default look
    mu_material_copier materials;
    mu_part_list source_parts[MUSTER_MAX_LEVELS];
    mu_buffer source_meshes, ranges, tints, tucks, dyes;
    MU_LIST(mu_stored_dyed_mesh) dyed_meshes; // until the bake, a mask is one of the model's materials
    int32_t *masks; // per material of the fitted wardrobe: the one that holds its mask, or MU_NONE until made
} level_writer;

typedef struct keyed_triangle {
    int32_t material;
    uint32_t condition;
    uint32_t triangle;
} keyed_triangle;

// Within a range, triangles keep the order that suits the GPU's cache.
static int compare_triangles(const void *a, const void *b) {
    const keyed_triangle *first = a;
    const keyed_triangle *second = b;
    if (first->material != second->material) {
        return MU_COMPARE(first->material, second->material);
    }
    if (first->condition != second->condition) {
        return MU_COMPARE(first->condition, second->condition);
    }
    return MU_COMPARE(first->triangle, second->triangle);
}

static uint32_t store_tints(level_writer *writer, const mu_merged_level *merged, const uint32_t *vertices,
                            uint32_t count) {
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        any |= merged->tints[vertices[i]] != 0;
    }
    uint32_t first = any ? (uint32_t)writer->tints.size : MUSTER_NONE;
    for (uint32_t i = 0; any && i < count; i++) {
        uint8_t tint = merged->tints[vertices[i]];
        uint8_t pair[2] = {tint ? tint - 1 : 0, tint ? UINT8_MAX : 0};
        mu_buffer_append(&writer->tints, pair, sizeof pair);
    }
    return first;
}

static mu_stored_range store_tucks(level_writer *writer, const mu_merged_level *merged,
                                   const uint32_t *vertices, uint32_t count) {
    mu_stored_range stored = {.first = (uint32_t)(writer->tucks.size / sizeof(mu_tuck))};
    const mu_tuck_list *tucks = &merged->tucks;
    uint32_t *starts = MU_NEW(writer->arena, uint32_t, merged->primitive.vertex_count); // counted from 1
    for (size_t i = tucks->count; starts && i > 0; i--) {
        starts[tucks->items[i - 1].vertex] = (uint32_t)i;
    }
    for (uint32_t vertex = 0; starts && vertex < count; vertex++) {
        uint32_t source = vertices[vertex];
        for (size_t i = starts[source]; i > 0 && i <= tucks->count && tucks->items[i - 1].vertex == source;
             i++) {
            mu_tuck tuck = tucks->items[i - 1];
            tuck.vertex = vertex;
            mu_buffer_append(&writer->tucks, &tuck, sizeof tuck);
            stored.count++;
        }
    }
    mu_arena_release(writer->arena, starts);
    return stored;
}

// A mask reaches the file as the base colour of a material that nothing draws.
static int32_t add_mask(level_writer *writer, int32_t original, int32_t copy) {
    const mu_texture_use *use =
        mu_material_find_texture(&writer->model->materials.items[copy], mu_map_slots[MU_MAP_DYE_MASK]);
    if (use && writer->masks[original] == MU_NONE) {
        mu_material *mask = mu_add_material_copy(writer->model, MU_NONE);
        if (mask) {
            mask->name = "DyeMask";
            mask->textures[mask->texture_count++] =
                (mu_texture_use){MU_SLOT_BASE_COLOUR, .texture = use->texture};
            writer->masks[original] = (int32_t)writer->model->materials.count - 1;
        }
    }
    return writer->masks[original];
}

static void store_dyes(level_writer *writer, const mu_merged_level *merged, const uint32_t *vertices,
                       const mu_primitive *primitive, int32_t material) {
    mu_stored_dyed_mesh stored = {(uint32_t)add_mask(writer, material, primitive->material),
                                  (uint32_t)writer->dyes.size};
    for (size_t i = 0; stored.mask != MUSTER_NONE && i < primitive->vertex_count; i++) {
        mu_buffer_append(&writer->dyes, merged->dyes + MU_DYE_BYTES * (size_t)vertices[i], MU_DYE_BYTES);
    }
    (void)MU_LIST_PUSH(writer->arena, &writer->dyed_meshes, stored);
}

static bool store_masks(level_writer *writer, mu_baker *baker) {
    bool done = true;
    for (size_t i = 0; done && i < writer->dyed_meshes.count; i++) {
        uint32_t *mask = &writer->dyed_meshes.items[i].mask;
        done = mu_bake_mask_material(&baker->mesh_set.materials, (int32_t)*mask, mask);
    }
    return done &&
           (writer->dyes.size == 0 || (MU_STORE_LIST(baker, MU_TAG_DYED_MESHES, writer->dyed_meshes) &&
                                       mu_store_section(baker, MU_TAG_DYES, &writer->dyes)));
}

static bool add_source_mesh(level_writer *writer, const mu_merged_level *merged, const keyed_triangle *sorted,
                            uint32_t count, mu_primitive *primitive) {
    uint32_t *triangles = MU_NEW(writer->arena, uint32_t, count);
    mu_stored_source_mesh stored = {.triangle_ranges.first =
                                        (uint32_t)(writer->ranges.size / sizeof(mu_stored_triangle_range))};
    for (uint32_t i = 0, first = 0; triangles && i < count; i++) {
        triangles[i] = sorted[i].triangle;
        if (i + 1 == count || sorted[i + 1].condition != sorted[i].condition) {
            mu_buffer_append(&writer->ranges, &(mu_stored_triangle_range){sorted[i].condition, i + 1 - first},
                             sizeof(mu_stored_triangle_range));
            stored.triangle_ranges.count++;
            first = i + 1;
        }
    }
    uint32_t *vertices;
    *primitive = mu_merged_level_select(writer->arena, writer->fitted, merged, triangles, count, &vertices);
    if (!mu_job_check(writer->job, writer->arena)) {
        return false;
    }
    stored.first_tint = store_tints(writer, merged, vertices, primitive->vertex_count);
    stored.tucks = store_tucks(writer, merged, vertices, primitive->vertex_count);
    mu_buffer_append(&writer->source_meshes, &stored, sizeof stored);
    if (!mu_copy_material(writer->job, &writer->materials, sorted->material, &primitive->material)) {
        return false;
    }
    store_dyes(writer, merged, vertices, primitive, sorted->material);
    return true;
}

static bool add_source_level(level_writer *writer, uint32_t level) {
    const mu_fitted_wardrobe *fitted = writer->fitted;
    const mu_merged_level *merged = &fitted->levels[level];
    mu_mesh mesh = {.name = "Outfit", .morph_count = (uint32_t)fitted->morphs.names.count};
    mesh.morph_names = fitted->morphs.names.items;
    mesh.morph_weights = fitted->morphs.weights;
    mesh.primitives = MU_NEW(writer->arena, mu_primitive, fitted->model->materials.count);
    keyed_triangle *sorted = MU_NEW(writer->arena, keyed_triangle, merged->triangle_count);
    if (!mu_job_check(writer->job, writer->arena)) {
        return false;
    }
    for (uint32_t i = 0; i < merged->triangle_count; i++) {
        sorted[i] = (keyed_triangle){merged->materials[i], merged->conditions[i], i};
    }
    qsort(sorted, merged->triangle_count, sizeof *sorted, compare_triangles);
    for (uint32_t first = 0, end = 1; end <= merged->triangle_count; end++) {
        if (end < merged->triangle_count && sorted[end].material == sorted[first].material) {
            continue;
        }
        if (!add_source_mesh(writer, merged, sorted + first, end - first,
                             &mesh.primitives[mesh.primitive_count++])) {
            return false;
        }
        first = end;
    }
    mu_model *model = writer->model;
    (void)MU_LIST_PUSH(writer->arena, &writer->source_parts[level],
                       (mu_part){.node = fitted->node, .mesh = (int32_t)model->meshes.count});
    (void)MU_LIST_PUSH(&model->arena, &model->meshes, mesh);
    return mu_job_check(writer->job, writer->arena) && mu_job_check(writer->job, &model->arena);
}

static muster_baked *bake(level_writer *writer, mu_fitted_wardrobe *fitted,
                          const muster_bake_options *options) {
    mu_model *model = writer->model;
    // The source meshes have the morphs of float parameters too, so the clips need their full width.
    model->clips.items = fitted->model->clips.items;
    model->path = fitted->wardrobe->path;
    for (uint32_t level = 0; level < model->level_count; level++) {
        if (!add_source_level(writer, level)) {
            return NULL;
        }
    }
    mu_baker baker;
    mu_prop_list props = {0};
    bool done = mu_gather_props(writer->job, writer->arena, fitted, model, &props) &&
                mu_baker_run(&baker, writer->job, writer->arena, model, options, writer->source_parts) &&
                mu_store_declarations(&baker, fitted, &props) && mu_store_props(&baker, &props) &&
                store_masks(writer, &baker) && MU_STORE_LIST(&baker, MU_TAG_CONDITIONS, fitted->conditions) &&
                mu_store_section(&baker, MU_TAG_SOURCE_MESHES, &writer->source_meshes) &&
                mu_store_section(&baker, MU_TAG_TRIANGLE_RANGES, &writer->ranges) &&
                mu_store_section(&baker, MU_TAG_TINTS, &writer->tints) &&
                mu_store_section(&baker, MU_TAG_TUCKS, &writer->tucks);
    muster_baked *baked = done ? mu_baker_finish(&baker) : NULL;
    mu_release_props(&props);
    return baked;
}

static bool accept_options(muster_job *job, const mu_wardrobe *wardrobe, const muster_bake_options *given,
                           muster_bake_options *options) {
    muster_bake_options_init(options, sizeof *options);
    if (!MU_SIZED_ACCEPT(muster_bake_options, options, given, &job->error)) {
        return false;
    }
    options->size = sizeof *options;
    options->controller_path = options->controller_path ? options->controller_path : wardrobe->controller;
    return !options->rigid ||
           MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT,
                       "%s: a wardrobe is not rigid equipment; bake it without --rigid", wardrobe->path);
}

muster_baked *mu_wardrobe_bake(muster_job *job, mu_fitted_wardrobe *fitted,
                               const muster_bake_options *options) {
    muster_bake_options chosen;
    if (!accept_options(job, fitted->wardrobe, options, &chosen)) {
        return NULL;
    }
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    mu_wardrobe_resolve_look(fitted->wardrobe, NULL, 0, look);
    mu_model *model = mu_wardrobe_dress(job, fitted, look);
    mu_arena arena = mu_job_arena(job);
    level_writer writer = {job, &arena, fitted, model, .materials = {.from = fitted->model, .to = model}};
    writer.source_meshes = writer.ranges = writer.tints = writer.tucks = writer.dyes = mu_buffer_make(&arena);
    writer.masks = mu_arena_unset_indices(&arena, fitted->model->materials.count);
    bool ready = model && mu_add_bone_sockets(job, &arena, fitted, &chosen);
    muster_baked *baked = ready ? bake(&writer, fitted, &chosen) : NULL;
    mu_arena_clear(&arena);
    muster_model_destroy(model);
    return baked;
}

bool mu_wardrobe_fit_for_bake(muster_job *job, const char *path, const muster_load_options *load,
                              const muster_bake_options *options, mu_wardrobe *wardrobe,
                              mu_fitted_wardrobe *fitted) {
    *wardrobe = (mu_wardrobe){0};
    *fitted = (mu_fitted_wardrobe){0};
    muster_load_options loading;
    muster_load_options_init(&loading, sizeof loading);
    muster_bake_options chosen;
    muster_strings excluded;
    if (!MU_SIZED_ACCEPT(muster_load_options, &loading, load, &job->error) ||
        !mu_wardrobe_read(job, path, wardrobe) || !accept_options(job, wardrobe, options, &chosen) ||
        !mu_bake_excluded_meshes(job, options, &excluded)) {
        return false;
    }
    wardrobe->auto_levels |= chosen.auto_levels;
    chosen.auto_levels = false; // the preflight bakes the body as a model
    for (size_t i = 0; i < excluded.count; i++) {
        (void)MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts.items[MU_BODY].excluded_meshes,
                           excluded.items[i]);
    }
    return mu_job_check(job, &wardrobe->arena) && mu_fitted_wardrobe_open(job, wardrobe, &loading, fitted) &&
           mu_preflight_bake(job, wardrobe, &fitted->sources, fitted->part_models, &chosen) &&
           mu_fitted_wardrobe_fit(job, fitted);
}

muster_baked *muster_bake_wardrobe(muster_job *job, const char *path, const muster_load_options *load,
                                   const muster_bake_options *options) {
    mu_wardrobe wardrobe;
    mu_fitted_wardrobe fitted;
    bool ready = mu_wardrobe_fit_for_bake(job, path, load, options, &wardrobe, &fitted);
    muster_baked *baked = ready ? mu_wardrobe_bake(job, &fitted, options) : NULL;
    mu_fitted_wardrobe_release(&fitted);
    mu_arena_clear(&wardrobe.arena);
    return baked;
}
