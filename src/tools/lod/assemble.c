// The result gets the model's own content and that of the chosen levels, and nothing of the tries that lost.
#include "base/text.h"
#include "tools/lod/chain_builder.h"
#include "tools/model/copy_material.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

typedef struct assembler {
    muster_job *job;
    const mu_model *model;
    mu_model *animated;
    mu_model *result;
    mu_material_copier copier;
    int32_t *skins; // per skin of `animated`: the result's, or MU_NONE
} assembler;

// Engines name assets after materials and images, so each level's differ.
static void name_baked_material(const assembler *work, mu_material *material, uint32_t level) {
    static const char *const suffixes[][2] = {{MU_SLOT_BASE_COLOUR, "BaseColor"},
                                              {MU_SLOT_METALLIC_ROUGHNESS, "MetallicRoughness"},
                                              {MU_SLOT_NORMAL, "Normal"},
                                              {MU_SLOT_EMISSIVE, "Emissive"}};
    mu_arena *arena = &work->animated->arena;
    char *stem = mu_arena_string(arena, mu_path_stem(arena, work->model->path));
    if (stem) {
        mu_make_printable(stem);
        material->name = mu_arena_format(arena, "%s" MU_BAKED_INFIX "%u", stem, level);
    }
    for (size_t i = 0; !arena->failed && i < MU_COUNT(suffixes); i++) {
        const mu_texture_use *use = mu_material_find_texture(material, suffixes[i][0]);
        if (use) {
            work->animated->images.items[work->animated->textures.items[use->texture].image].name =
                mu_arena_format(arena, "%s_%s", material->name, suffixes[i][1]);
        }
    }
}

static bool add_part(assembler *work, mu_part part, uint32_t level) {
    mu_model *result = work->result;
    mu_mesh mesh = work->animated->meshes.items[part.mesh];
    int32_t material = mesh.primitive_count > 0 ? mesh.primitives[0].material : MU_NONE;
    if (material >= (int32_t)work->model->materials.count) {
        name_baked_material(work, &work->animated->materials.items[material], level);
        mesh.primitives = MU_COPY(&result->arena, mu_primitive, mesh.primitives, 1);
        if (!mu_job_check(work->job, &work->animated->arena) || !mu_job_check(work->job, &result->arena) ||
            !mu_copy_material(work->job, &work->copier, material, &mesh.primitives[0].material)) {
            return false;
        }
    }
    if ((size_t)part.mesh >= work->model->meshes.count) {
        part.mesh = (int32_t)result->meshes.count;
        (void)MU_LIST_PUSH(&result->arena, &result->meshes, mesh);
    }
    if (part.skin >= (int32_t)work->model->skins.count) {
        if (work->skins[part.skin] == MU_NONE) {
            work->skins[part.skin] = (int32_t)result->skins.count;
            (void)MU_LIST_PUSH(&result->arena, &result->skins, work->animated->skins.items[part.skin]);
        }
        part.skin = work->skins[part.skin];
    }
    (void)MU_LIST_PUSH(&result->arena, &result->levels[level].parts, part);
    return mu_job_check(work->job, &result->arena);
}

static bool is_in_use(const mu_model *model, const mu_part_list *parts, size_t material) {
    for (size_t i = 0; i < parts->count; i++) {
        const mu_mesh *mesh = &model->meshes.items[parts->items[i].mesh];
        for (uint32_t j = 0; j < mesh->primitive_count; j++) {
            if ((size_t)mesh->primitives[j].material == material) {
                return true;
            }
        }
    }
    return false;
}

// An earlier chain's baked materials, textures and images came last, so nothing else is renumbered.
static void drop_earlier_bakes(mu_model *model) {
    while (model->materials.count > 0) {
        size_t last = model->materials.count - 1;
        const mu_material *material = &model->materials.items[last];
        if (!strstr(material->name, MU_BAKED_INFIX) || is_in_use(model, &model->levels[0].parts, last) ||
            is_in_use(model, &model->other_parts, last)) {
            return;
        }
        model->materials.count--;
        while (model->textures.count > 0) {
            int32_t image = model->textures.items[model->textures.count - 1].image;
            if (image == MU_NONE || !mu_text_starts_with(model->images.items[image].name, material->name)) {
                break;
            }
            model->textures.count--;
            model->images.count -= (size_t)image + 1 == model->images.count;
        }
    }
}

bool mu_assemble_chain(const mu_chain_builder *builder, const mu_model *model) {
    muster_chain *chain = builder->chain;
    chain->result = mu_model_view(builder->job, model);
    assembler work = {builder->job,
                      model,
                      chain->animated,
                      chain->result,
                      {.from = chain->animated, .to = chain->result},
                      mu_arena_unset_indices(&chain->arena, chain->animated->skins.count)};
    bool ok = chain->result && mu_job_check(builder->job, &chain->arena);
    if (ok) {
        chain->result->other_parts = chain->source->other_parts; // less the hidden ones that were named
    }
    if (ok && model->level_count > 1) {
        drop_earlier_bakes(chain->result);
    }
    for (uint32_t i = 0; ok && i < MUSTER_MAX_LEVELS; i++) {
        mu_level *level = &chain->animated->levels[i];
        *level = i < chain->level_count ? builder->built[i].chosen : (mu_level){0};
        level->screen_height = chain->levels[i].screen_height;
        chain->result->levels[i] = (mu_level){.screen_height = level->screen_height};
        for (size_t j = 0; ok && j < level->parts.count; j++) {
            ok = add_part(&work, level->parts.items[j], i);
        }
    }
    if (ok) {
        chain->animated->level_count = chain->result->level_count = chain->level_count;
        chain->result->levels_by_picture =
            chain->switch_by == MUSTER_SWITCH_BY_PICTURE && !chain->has_own_heights;
    }
    return ok;
}
