// What far levels are made from: the bare body's own chain, and LOD0 as any look shows it.
#include "tools/outfit/far/levels.h"

#include <stdio.h>
#include <string.h>

#define SMALLEST_ASKED 4.0F // pixels

// In pixels. They are for the bare body, and the worst of the dressed looks holds to somewhat less.
static const float far_sizes[] = {176, 72, 36, 16, 7};

static bool add_mesh(const mu_far_source *source, mu_primitive *primitives, uint32_t count, mu_model *model,
                     mu_level *level) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    *level = (mu_level){0};
    (void)MU_LIST_PUSH(&model->arena, &level->parts,
                       (mu_part){.node = fitted->node, .mesh = (int32_t)model->meshes.count});
    (void)MU_LIST_PUSH(&model->arena, &model->meshes,
                       (mu_mesh){"Outfit", primitives, count, (uint32_t)fitted->morphs.names.count,
                                 fitted->morphs.names.items, fitted->morphs.weights, NULL});
    return mu_job_check(source->job, &model->arena);
}

bool mu_far_add_mesh(const mu_far_source *source, const mu_primitive *primitive, mu_model *model,
                     mu_level *level) {
    return add_mesh(source, MU_COPY(&model->arena, mu_primitive, primitive, 1), 1, model, level);
}

bool mu_far_pose_mesh(const mu_far_source *source, const mu_primitive *primitive, mu_model *model,
                      mu_arena *arena, mu_posed_mesh *rest) {
    mu_level level;
    return mu_far_add_mesh(source, primitive, model, &level) &&
           mu_posed_mesh_init(source->job, arena, model, &level, 0, rest);
}

mu_surface_point mu_far_sample_point(uint32_t triangle, uint32_t number) {
    uint32_t row = 0;
    while (number >= MU_FAR_SAMPLE_ROWS - row) {
        number -= MU_FAR_SAMPLE_ROWS - row++;
    }
    return (mu_surface_point){triangle, ((float)row + 1.0F / 3) / MU_FAR_SAMPLE_ROWS,
                              ((float)number + 1.0F / 3) / MU_FAR_SAMPLE_ROWS};
}

// `origins` receives the merged triangle of each of the level's.
static bool add_triangles(const mu_far_source *source, const mu_merged_level *merged, const bool *holds,
                          const mu_look_value *look, uint32_t *origins, mu_model *model, mu_level *level) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    size_t material_count = model->materials.count;
    mu_primitive *primitives = MU_NEW(&model->arena, mu_primitive, material_count);
    uint32_t count = 0;
    bool ok = mu_job_check(source->job, &model->arena);
    for (int32_t material = 0; ok && material < (int32_t)material_count; material++) {
        uint32_t chosen = 0;
        for (uint32_t i = 0; i < merged->triangle_count; i++) {
            if (merged->materials[i] == material && holds[merged->conditions[i]]) {
                origins[chosen++] = i;
            }
        }
        if (chosen == 0) {
            continue;
        }
        uint32_t *vertices;
        mu_primitive *primitive = &primitives[count++];
        *primitive = mu_merged_level_select(&model->arena, fitted, merged, origins, chosen, &vertices);
        primitive->material = material;
        origins += chosen;
        ok = mu_job_check(source->job, &model->arena);
        if (ok && look) {
            mu_apply_look(&model->arena, fitted, merged, look, vertices, primitive);
            memset(primitive->morphs + fitted->morphs.animated_count, 0,
                   (fitted->morphs.names.count - fitted->morphs.animated_count) * sizeof(mu_morph));
            ok = mu_tint_far_material(source->job, fitted->wardrobe, merged, look, model,
                                      &primitive->material);
        }
    }
    return ok && add_mesh(source, primitives, count, model, level);
}

bool mu_far_add_look(const mu_far_source *source, const mu_merged_level *merged, const bool *worn,
                     const mu_look_value *look, mu_model *model, mu_level *level) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    mu_arena scratch = mu_job_arena(source->job);
    bool *holds = MU_NEW(&scratch, bool, fitted->conditions.count);
    uint32_t *origins = MU_NEW(&scratch, uint32_t, merged->triangle_count);
    mu_merged_level tucked = {0};
    if (!scratch.failed) {
        mu_fitted_wardrobe_evaluate(fitted, worn, holds);
        tucked = mu_merged_level_tuck(&scratch, merged, worn, holds);
    }
    bool ok = mu_job_check(source->job, &scratch) &&
              add_triangles(source, &tucked, holds, look, origins, model, level);
    mu_arena_clear(&scratch);
    return ok;
}

static void find_fixed_parts(mu_far_source *source) {
    const mu_wardrobe *wardrobe = source->fitted->wardrobe;
    memset(source->fixed, true, wardrobe->parts.count);
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        for (size_t j = 0; j < wardrobe->parameters.items[i].parts.count; j++) {
            source->fixed[wardrobe->parameters.items[i].parts.items[j]] = false;
        }
    }
    for (size_t i = 0; i < wardrobe->rules.count; i++) {
        const mu_stored_rule *rule = &wardrobe->rules.items[i];
        source->fixed[rule->part] = false;
        source->fixed[rule->replacement == MUSTER_NONE ? rule->part : rule->replacement] = false;
    }
}

static bool measure_size(const mu_far_source *source, const mu_level *level, float *size) {
    mu_arena scratch = mu_job_arena(source->job);
    mu_posed_mesh rest;
    bool ok = mu_posed_mesh_init(source->job, &scratch, source->bare, level, 0, &rest);
    *size = ok ? mu_bounds_size(mu_posed_mesh_bounds(&rest)) : 0;
    mu_arena_clear(&scratch);
    return ok;
}

// Gives the bare body's size.
static bool make_bare_model(mu_far_source *source, float *size) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    mu_model *bare = source->bare = mu_model_view(source->job, fitted->model);
    if (!bare) {
        return false;
    }
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_resolve_look(fitted->wardrobe, NULL, 0, look);
    mu_wardrobe_find_worn(fitted->wardrobe, look, worn);
    bare->level_count = 1;
    (void)MU_LIST_PUSH(&bare->arena, &bare->skins, fitted->skin);
    mu_level dressed;
    return mu_far_add_look(source, fitted->levels, worn, look, bare, &dressed) &&
           measure_size(source, &dressed, &source->size) &&
           mu_far_add_look(source, fitted->levels, source->fixed, NULL, bare, &bare->levels[0]) &&
           measure_size(source, &bare->levels[0], size);
}

static bool build_chain(mu_far_source *source, float bare_size) {
    char texts[MU_COUNT(far_sizes)][32];
    const char *levels[MU_COUNT(far_sizes)];
    for (size_t i = 0; i < MU_COUNT(far_sizes); i++) {
        float size = far_sizes[i] * bare_size / MU_MAX(source->size, MU_TINY);
        (void)snprintf(texts[i], sizeof texts[i], "%dpx+merge",
                       (int)lroundf(mu_clamp(size, SMALLEST_ASKED, MU_LARGEST_SIZE)));
        levels[i] = texts[i];
    }
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){levels, MU_COUNT(levels)};
    source->chain = mu_chain_build_unmeasured(source->job, source->bare, &options,
                                              (mu_chain_manner){.quick = true, .trusts = true});
    return source->chain != NULL;
}

// With every tuck, so that no layer comes through the one over it.
static bool add_all_parts(mu_far_source *source, mu_level *level) {
    const mu_merged_level *finest = source->fitted->levels;
    size_t count = MU_MAX(source->fitted->conditions.count, source->fitted->wardrobe->parts.count);
    bool *all = MU_NEW(&source->arena, bool, count);
    source->origins = MU_NEW(&source->arena, uint32_t, finest->triangle_count);
    if (!mu_job_check(source->job, &source->arena)) {
        return false;
    }
    memset(all, true, count);
    mu_merged_level tucked = mu_merged_level_tuck(&source->arena, finest, all, all);
    return mu_job_check(source->job, &source->arena) &&
           add_triangles(source, &tucked, all, NULL, source->origins, source->chain->animated, level);
}

static bool make_probe(mu_far_source *source) {
    muster_job *job = source->job;
    mu_texture_cache *textures = &source->chain->textures;
    const mu_surface *surface = &source->all.rest.surface;
    mu_level level;
    if (!add_all_parts(source, &level) ||
        !mu_subject_init(job, &source->arena, &level, &source->chain->frames, textures, source->size,
                         &source->all)) {
        return false;
    }
    bool *seen = MU_NEW(&source->arena, bool, surface->triangle_count);
    source->dye_masks = MU_NEW(&source->arena, mu_texture_layer, surface->submesh_count);
    bool ok = mu_job_check(job, &source->arena);
    for (uint32_t i = 0; ok && i < surface->submesh_count; i++) {
        const mu_material *material = &source->all.appearance.looks[i].material;
        const char *slot = mu_map_slots[MU_MAP_DYE_MASK];
        ok = mu_texture_cache_load(job, textures, material, slot);
        source->dye_masks[i] =
            mu_texture_layer_make(textures, material, surface->submeshes[i].primitive, slot);
    }
    if (ok) {
        memset(seen, true, surface->triangle_count);
    }
    return ok && mu_material_probe_init(job, &source->arena, &source->all, textures, seen, &source->probe);
}

bool mu_far_source_init(mu_far_source *source) {
    float bare_size;
    find_fixed_parts(source);
    return make_bare_model(source, &bare_size) && build_chain(source, bare_size) && make_probe(source);
}

void mu_far_source_clear(mu_far_source *source) {
    muster_chain_destroy(source->chain);
    muster_model_destroy(source->bare);
    mu_arena_clear(&source->arena);
}

bool mu_far_scratch_init(const mu_far_source *source, mu_far_scratch *scratch) {
    const mu_texture_cache *shared = &source->chain->textures;
    mu_model *model = mu_model_view(source->job, source->chain->animated);
    *scratch = (mu_far_scratch){model, {.model = model, .arena = model ? &model->arena : NULL}};
    for (size_t i = 0; model && i < shared->textures.count; i++) {
        (void)MU_LIST_PUSH(&model->arena, &scratch->textures.textures, shared->textures.items[i]);
    }
    return model && mu_job_check(source->job, &model->arena);
}

uint32_t mu_far_part_of(const mu_far_source *source, uint32_t triangle) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    return fitted->part_meshes.items[fitted->levels[0].part_meshes[source->origins[triangle]]].part;
}

static bool is_worn(const mu_far_source *source, const mu_worn_parts *worn, uint32_t part) {
    return source->fixed[part] || mu_is_among(worn, part);
}

bool mu_far_is_drawn(const mu_far_source *source, const mu_worn_parts *worn, uint32_t triangle) {
    const mu_wear_condition *conditions = source->fitted->conditions.items;
    bool holds = is_worn(source, worn, mu_far_part_of(source, triangle));
    for (uint32_t at = source->fitted->levels[0].conditions[source->origins[triangle]]; holds && at != 0;
         at = conditions[at].parent) {
        holds = is_worn(source, worn, conditions[at].part) == (conditions[at].worn != 0);
    }
    return holds;
}

typedef struct look_filter {
    const mu_far_source *source;
    const mu_worn_parts *worn;
} look_filter;

static bool is_in_look(const void *context, uint32_t triangle) {
    const look_filter *filter = context;
    return mu_far_is_drawn(filter->source, filter->worn, triangle);
}

mu_material_sample mu_far_sample(const mu_far_source *source, const mu_worn_parts *worn,
                                 const mu_sample_site *site) {
    look_filter filter = {source, worn};
    mu_material_probe probe = source->probe;
    probe.accept = is_in_look;
    probe.context = &filter;
    float further = worn->count > 0 ? MU_CLOTH_THICKNESS * source->size / 2 : 0;
    return mu_material_probe_at(&probe, mu_add_scaled(site->point, site->normal, further), site->normal,
                                site->reach + further, site->area);
}
