// Texture variants. Each is a copy of its region's triangles with a material of its own, which is drawn in
// place of them while it is chosen. So it is fitted, simplified and tucked in only once.
#include "tools/outfit/fitting.h"

#include "tools/io/common/links.h"
#include "tools/support/path.h"

#include <string.h>

mu_material *mu_add_material_copy(mu_model *model, int32_t material) {
    mu_material copy = material == MU_NONE ? mu_material_default() : model->materials.items[material];
    mu_texture_use *textures = MU_NEW(&model->arena, mu_texture_use, copy.texture_count + MU_MAP_COUNT);
    for (uint32_t i = 0; textures && i < copy.texture_count; i++) {
        textures[i] = copy.textures[i];
    }
    copy.textures = textures;
    bool added = textures && MU_LIST_PUSH(&model->arena, &model->materials, copy);
    return added ? &model->materials.items[model->materials.count - 1] : NULL;
}

void mu_set_material_map(mu_model *model, mu_material *material, mu_material_map map, mu_image image) {
    const mu_texture_use *old = mu_material_find_texture(material, mu_map_slots[map]);
    const mu_texture_use *like = old ? old : mu_material_find_texture(material, MU_SLOT_BASE_COLOUR);
    mu_texture_use use = like ? *like : (mu_texture_use){0};
    mu_texture texture = like ? model->textures.items[like->texture] : (mu_texture){0};
    texture.name = image.name;
    texture.passthrough = NULL;
    texture.image = 0;
    while ((size_t)texture.image < model->images.count &&
           model->images.items[texture.image].encoded.data != image.encoded.data) {
        texture.image++;
    }
    if ((size_t)texture.image == model->images.count) {
        (void)MU_LIST_PUSH(&model->arena, &model->images, image);
    }
    use.slot = mu_map_slots[map];
    use.texture = (int32_t)model->textures.count;
    if (MU_LIST_PUSH(&model->arena, &model->textures, texture)) {
        material->textures[old ? (size_t)(old - material->textures) : material->texture_count++] = use;
    }
}

typedef struct variant_builder {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    uint32_t parameter;
    uint32_t part;
    mu_image images[MU_MAP_COUNT];
    int32_t *copies; // per material, after one for MU_NONE: the variant's, or MU_NONE until it is made
} variant_builder;

static bool read_images(variant_builder *builder) {
    const mu_wardrobe_part *variant = &builder->fitted->wardrobe->parts.items[builder->part];
    mu_arena *arena = &builder->fitted->model->arena;
    for (size_t map = 0; map < MU_MAP_COUNT; map++) {
        const char *path = variant->maps[map];
        mu_image *image = &builder->images[map];
        mu_pixels pixels;
        if (!path) {
            continue;
        }
        if (!mu_wardrobe_read_image(builder->job, arena, variant->origin, path, &image->encoded, &pixels)) {
            return false;
        }
        mu_arena_release(arena, pixels.rgba);
        image->name = mu_path_stem(arena, path);
        image->mime_type = mu_image_mime_type(image->encoded);
    }
    return mu_job_check(builder->job, arena);
}

// A factor that stood for a missing map would otherwise colour the new one.
static void reset_factors(mu_material *material, mu_material_map map) {
    if (mu_material_find_texture(material, mu_map_slots[map])) {
        return;
    }
    for (int i = 0; i < 3; i++) {
        material->base_colour[i] = map == MU_MAP_BASE_COLOUR ? 1 : material->base_colour[i];
        material->emissive[i] = map == MU_MAP_EMISSIVE ? 1 : material->emissive[i];
    }
    if (map == MU_MAP_METALLIC_ROUGHNESS) {
        material->metallic = material->roughness = 1;
    }
}

static int32_t material_of_variant(const variant_builder *builder, int32_t original) {
    mu_model *model = builder->fitted->model;
    int32_t *known = &builder->copies[original + 1];
    mu_material *material = *known == MU_NONE ? mu_add_material_copy(model, original) : NULL;
    if (material) {
        *known = (int32_t)model->materials.count - 1;
        material->name = mu_arena_format(&model->arena, "%s.%s", material->name,
                                         builder->fitted->wardrobe->parts.items[builder->part].name);
    }
    for (mu_material_map map = 0; material && map < MU_MAP_COUNT; map++) {
        if (builder->images[map].encoded.data) {
            reset_factors(material, map);
            mu_set_material_map(model, material, map, builder->images[map]);
        }
    }
    return *known;
}

typedef struct triangle_copy {
    uint32_t triangle;
    int32_t material;
    uint32_t part;
} triangle_copy;

typedef MU_LIST(triangle_copy) triangle_copy_list;

static void list_copies(variant_builder *builder, const mu_merged_level *merged, triangle_copy_list *copies) {
    for (uint32_t triangle = 0; triangle < merged->triangle_count; triangle++) {
        if (merged->paints[triangle].variant == builder->parameter + 1) {
            triangle_copy copy = {triangle, material_of_variant(builder, merged->materials[triangle]),
                                  builder->part};
            (void)MU_LIST_PUSH(&builder->arena, copies, copy);
        }
    }
}

static bool add_variant(variant_builder *builder, triangle_copy_list *copies) {
    const mu_model *model = builder->fitted->model;
    memset(builder->images, 0, sizeof builder->images);
    builder->copies = mu_arena_unset_indices(&builder->arena, model->materials.count + 1);
    bool done = mu_job_check(builder->job, &builder->arena) && read_images(builder);
    for (uint32_t level = 0; done && level < model->level_count; level++) {
        list_copies(builder, &builder->fitted->levels[level], &copies[level]);
    }
    return done;
}

// An option's choices exclude each other, so a copy needs only its own to be worn.
static void add_copies(mu_arena *scratch, mu_fitted_wardrobe *fitted, mu_merged_level *merged,
                       const triangle_copy_list *copies) {
    mu_arena *arena = &fitted->model->arena;
    uint32_t first = merged->triangle_count;
    uint32_t *triangles = MU_NEW(scratch, uint32_t, copies->count);
    if (!triangles || arena->failed) {
        return;
    }
    for (size_t i = 0; i < copies->count; i++) {
        triangles[i] = copies->items[i].triangle;
    }
    mu_merged_level_grow(arena, fitted, merged, triangles, (uint32_t)copies->count, NULL, 0);
    for (size_t i = 0; !arena->failed && i < copies->count; i++) {
        const triangle_copy *copy = &copies->items[i];
        uint32_t *conditions = merged->conditions;
        merged->materials[first + i] = copy->material;
        conditions[first + i] = mu_wardrobe_condition(fitted, conditions[first + i], copy->part, true);
        conditions[copy->triangle] =
            mu_wardrobe_condition(fitted, conditions[copy->triangle], copy->part, false);
    }
    if (!arena->failed) {
        mu_merged_level_split(arena, fitted, merged);
    }
}

bool mu_wardrobe_add_variants(muster_job *job, mu_fitted_wardrobe *fitted) {
    const mu_wardrobe *wardrobe = fitted->wardrobe;
    variant_builder builder = {job, mu_job_arena(job), .fitted = fitted};
    triangle_copy_list copies[MUSTER_MAX_LEVELS] = {{0}};
    bool done = true;
    for (; builder.parameter < wardrobe->parameters.count; builder.parameter++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[builder.parameter];
        for (size_t i = 0; done && parameter->regions.count > 0 && i < parameter->parts.count; i++) {
            builder.part = parameter->parts.items[i];
            done = wardrobe->parts.items[builder.part].left_out || add_variant(&builder, copies);
        }
    }
    for (uint32_t level = 0; done && level < fitted->model->level_count; level++) {
        if (copies[level].count > 0) {
            add_copies(&builder.arena, fitted, &fitted->levels[level], &copies[level]);
        }
    }
    done = done && mu_job_check(job, &builder.arena) && mu_job_check(job, &fitted->model->arena);
    mu_arena_clear(&builder.arena);
    return done;
}
