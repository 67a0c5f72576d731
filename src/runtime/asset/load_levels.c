// Loads what is drawn: images, materials, meshes and levels.
#include "runtime/asset/load.h"

#include "runtime/asset/image_layout.h"
#include "runtime/asset/version_1.h"

#include <string.h>

static const muster_material plain_white = {
    .name = "", .base_colour = {1, 1, 1, 1}, .roughness = 1, .alpha_cutoff = 0.5F};

// Takes arrays from DATA. Failure is sticky, so a mesh's arrays are all taken and then checked once.
typedef struct array_reader {
    mu_loader *loader;
    bool valid;
} array_reader;

static const void *take_optional(array_reader *reader, mu_data_offset offset, uint64_t count, uint32_t size) {
    mu_loader *loader = reader->loader;
    if (offset == MUSTER_NONE) {
        return NULL;
    }
    uint64_t bytes = count * size;
    if (!loader->data.items || offset % 4 != 0 || !mu_load_within(offset, bytes, loader->data.count) ||
        !mu_load_within(loader->data_claimed, bytes, loader->data.count)) {
        reader->valid = false;
        return NULL;
    }
    loader->data_claimed += (size_t)bytes;
    return (const uint8_t *)loader->data.items + offset;
}

static const void *take(array_reader *reader, mu_data_offset offset, uint64_t count, uint32_t size) {
    reader->valid &= offset != MUSTER_NONE || count == 0;
    return take_optional(reader, offset, count, size);
}

static const void *require_finite(array_reader *reader, const void *floats, uint64_t count, uint32_t size) {
    reader->valid &= !floats || mu_load_finite(floats, (size_t)(count * size));
    return floats;
}

static const void *take_floats(array_reader *reader, mu_data_offset offset, uint64_t count, uint32_t width) {
    uint32_t size = width * (uint32_t)sizeof(float);
    return require_finite(reader, take(reader, offset, count, size), count, size);
}

static const void *take_optional_floats(array_reader *reader, mu_data_offset offset, uint64_t count,
                                        uint32_t width) {
    return offset == MUSTER_NONE ? NULL : take_floats(reader, offset, count, width);
}

static bool load_image(mu_loader *loader, const mu_file_image *stored, muster_image *image) {
    array_reader reader = {loader, true};
    if (stored->width == 0 || stored->width > MU_MAX_BAKED_IMAGE_SIDE || stored->height == 0 ||
        stored->height > MU_MAX_BAKED_IMAGE_SIDE || stored->encoding > MUSTER_IMAGE_BC5) {
        return false;
    }
    *image = (muster_image){mu_load_name(loader, stored->name), stored->width, stored->height,
                            .encoding = (muster_image_encoding)stored->encoding, .mip_count = 1};
    bool is_file = image->encoding == MUSTER_IMAGE_PNG || image->encoding == MUSTER_IMAGE_JPEG;
    image->size = is_file ? stored->size
                          : mu_image_layout(image->encoding, image->width, image->height, &image->mip_count);
    image->data = take(&reader, stored->data, image->size, 1);
    image->pixels = image->encoding == MUSTER_IMAGE_RGBA ? image->data : NULL;
    if (!reader.valid || !image->name) {
        return false;
    }
    if (is_file) {
        mu_image_header header = mu_image_read_header(image->data, image->size);
        return header.encoding == image->encoding && header.width == image->width &&
               header.height == image->height;
    }
    return stored->size == 0 && (image->pixels || (image->width | image->height) % MU_BC_SIDE == 0);
}

static bool load_texture(const muster_asset *asset, const mu_file_texture *stored, muster_texture *texture) {
    if (stored->image == MUSTER_NONE) {
        return true;
    }
    if (stored->image >= asset->info.image_count || stored->wrap[0] > MUSTER_WRAP_MIRROR ||
        stored->wrap[1] > MUSTER_WRAP_MIRROR) {
        return false;
    }
    texture->image = &asset->images[stored->image];
    texture->wrap[0] = (muster_wrap_mode)stored->wrap[0];
    texture->wrap[1] = (muster_wrap_mode)stored->wrap[1];
    texture->nearest = stored->nearest != 0;
    return true;
}

static bool load_material(mu_loader *loader, const mu_file_material *stored, muster_material *material) {
    const muster_asset *asset = loader->asset;
    if (stored->alpha_mode > MUSTER_ALPHA_BLEND || !isfinite(stored->alpha_cutoff) ||
        !mu_load_finite(stored->base_colour, sizeof stored->base_colour) ||
        !mu_load_finite(stored->emissive, sizeof stored->emissive) || !isfinite(stored->metallic) ||
        !isfinite(stored->roughness)) {
        return false;
    }
    *material = (muster_material){
        .name = mu_load_name(loader, stored->name),
        .metallic = stored->metallic,
        .roughness = stored->roughness,
        .alpha_mode = (muster_alpha_mode)stored->alpha_mode,
        .alpha_cutoff = stored->alpha_cutoff,
        .double_sided = stored->double_sided != 0,
    };
    memcpy(material->base_colour, stored->base_colour, sizeof material->base_colour);
    memcpy(material->emissive, stored->emissive, sizeof material->emissive);
    return material->name &&
           load_texture(asset, &stored->base_colour_texture, &material->base_colour_texture) &&
           load_texture(asset, &stored->metallic_roughness_texture, &material->metallic_roughness_texture) &&
           load_texture(asset, &stored->normal_texture, &material->normal_texture) &&
           load_texture(asset, &stored->occlusion_texture, &material->occlusion_texture) &&
           load_texture(asset, &stored->emissive_texture, &material->emissive_texture);
}

static bool load_materials(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    mu_table images, materials;
    if (!mu_load_widened_table(loader, MU_TAG_IMAGES, MU_IMAGE_SIZE_1, sizeof(mu_file_image), UINT16_MAX,
                               &images) ||
        !mu_load_table(loader, MU_TAG_MATERIALS, sizeof(mu_file_material), UINT16_MAX, &materials)) {
        return false;
    }
    asset->info.image_count = (uint32_t)images.count;
    asset->info.material_count = (uint32_t)materials.count;
    asset->images = MU_NEW(&asset->arena, muster_image, images.count);
    asset->materials = MU_NEW(&asset->arena, muster_material, materials.count);
    if (!mu_arena_ok(&asset->arena, loader->error)) {
        return false;
    }
    for (size_t i = 0; i < images.count; i++) {
        if (!load_image(loader, (const mu_file_image *)images.items + i, &asset->images[i])) {
            return mu_load_damaged(loader, "image", i);
        }
    }
    for (size_t i = 0; i < materials.count; i++) {
        if (!load_material(loader, (const mu_file_material *)materials.items + i, &asset->materials[i])) {
            return mu_load_damaged(loader, "material", i);
        }
    }
    return true;
}

typedef struct level_tables {
    mu_table levels, meshes, source_vertices, targets, entries, corrections;
    uint64_t meshes_claimed, targets_claimed;
    muster_mesh *loaded_meshes;
    muster_morph_target *loaded_targets;
} level_tables;

static bool all_below(const void *values, uint32_t value_size, uint64_t count, uint32_t limit) {
    bool below = true;
    for (size_t i = 0; i < count; i++) {
        below &= mu_index_at(values, value_size, i) < limit;
    }
    return below;
}

static bool load_target(mu_loader *loader, const mu_file_target *stored, uint32_t vertex_count,
                        muster_morph_target *target) {
    array_reader reader = {loader, stored->morph < loader->asset->info.morph_count};
    *target = (muster_morph_target){.morph = stored->morph, .count = stored->count};
    target->vertices = take(&reader, stored->vertices, stored->count, sizeof(uint32_t));
    target->positions = take_floats(&reader, stored->positions, stored->count, 3);
    target->normals = take_optional_floats(&reader, stored->normals, stored->count, 3);
    target->tangents = take_optional_floats(&reader, stored->tangents, stored->count, 3);
    for (uint32_t i = 0; reader.valid && i < target->count; i++) {
        uint32_t vertex = target->vertices[i];
        reader.valid = vertex < vertex_count && (i == 0 || vertex > target->vertices[i - 1]);
    }
    return reader.valid;
}

static bool load_targets(mu_loader *loader, level_tables *tables, const mu_file_mesh *stored,
                         muster_mesh *mesh) {
    if (stored->target_count == 0) {
        return true;
    }
    if (!mu_load_within(stored->first_target, stored->target_count, tables->targets.count) ||
        !mu_load_within(tables->targets_claimed, stored->target_count, tables->targets.count)) {
        return false;
    }
    muster_morph_target *targets = tables->loaded_targets + tables->targets_claimed;
    tables->targets_claimed += stored->target_count;
    mesh->morph_target_count = stored->target_count;
    mesh->morph_targets = targets;
    const mu_file_target *stored_targets =
        (const mu_file_target *)tables->targets.items + stored->first_target;
    for (uint32_t i = 0; i < stored->target_count; i++) {
        if (!load_target(loader, &stored_targets[i], mesh->vertex_count, &targets[i])) {
            return false;
        }
    }
    return true;
}

static bool load_mesh(mu_loader *loader, const mu_file_mesh *stored, uint32_t entry_count,
                      muster_mesh *mesh) {
    const muster_asset *asset = loader->asset;
    uint32_t influences = stored->influence_count;
    if ((stored->material != MUSTER_NONE && stored->material >= asset->info.material_count) ||
        (stored->index_size != 2 && stored->index_size != 4) || stored->index_count % 3 != 0 ||
        influences > MU_MAX_BAKED_INFLUENCES || (influences & (influences - 1)) != 0) {
        return false;
    }
    *mesh = (muster_mesh){
        .name = mu_load_name(loader, stored->name),
        .material = stored->material == MUSTER_NONE ? &plain_white : &asset->materials[stored->material],
        .vertex_count = stored->vertex_count,
        .index_count = stored->index_count,
        .index_size = stored->index_size,
        .influence_count = influences,
    };
    array_reader reader = {loader, mesh->name != NULL};
    uint64_t slots = (uint64_t)mesh->vertex_count * influences;
    mesh->indices = take(&reader, stored->indices, mesh->index_count, mesh->index_size);
    mesh->positions = take_floats(&reader, stored->positions, mesh->vertex_count, 3);
    mesh->normals = take_floats(&reader, stored->normals, mesh->vertex_count, 3);
    mesh->tangents = take_optional_floats(&reader, stored->tangents, mesh->vertex_count, 4);
    mesh->uvs = take_optional_floats(&reader, stored->uvs, mesh->vertex_count, 2);
    mesh->colours = take_optional(&reader, stored->colours, mesh->vertex_count, 4);
    if (influences > 0) {
        mesh->entries = take(&reader, stored->entries, slots, sizeof(uint16_t));
        mesh->weights = take_floats(&reader, stored->weights, slots, 1);
    }
    return reader.valid &&
           all_below(mesh->indices, mesh->index_size, mesh->index_count, mesh->vertex_count) &&
           all_below(mesh->entries, sizeof(uint16_t), slots, entry_count);
}

static bool load_source_vertices(mu_loader *loader, const level_tables *tables, size_t index,
                                 muster_mesh *mesh) {
    if (index >= tables->source_vertices.count) {
        return true;
    }
    array_reader reader = {loader, true};
    mu_data_offset offset = ((const mu_data_offset *)tables->source_vertices.items)[index];
    mesh->source_vertices = take_optional(&reader, offset, mesh->vertex_count, sizeof(uint32_t));
    return reader.valid && (!mesh->source_vertices || all_below(mesh->source_vertices, sizeof(uint32_t),
                                                                mesh->vertex_count, mesh->vertex_count));
}

static bool entries_are_valid(const muster_asset *asset, const level_tables *tables,
                              const mu_asset_level *level) {
    for (uint32_t i = 0; i < level->info.entry_count; i++) {
        mu_palette_entry entry = level->entries[i];
        if ((entry.joint != MUSTER_NONE && entry.joint >= asset->info.joint_count) ||
            (entry.correction != MUSTER_NONE && entry.correction >= tables->corrections.count)) {
            return false;
        }
    }
    return true;
}

static bool load_level(mu_loader *loader, level_tables *tables, uint32_t index) {
    const mu_file_level *stored = (const mu_file_level *)tables->levels.items + index;
    float above = index > 0 ? stored[-1].screen_height : INFINITY;
    uint64_t mesh_count = (uint64_t)stored->mesh_count + stored->source_mesh_count;
    if (!(stored->screen_height >= 0 && stored->screen_height < above) ||
        stored->entry_count > MU_MAX_ENTRIES ||
        !mu_load_within(stored->first_entry, stored->entry_count, tables->entries.count) ||
        !mu_load_within(stored->first_mesh, mesh_count, tables->meshes.count) ||
        !mu_load_within(tables->meshes_claimed, mesh_count, tables->meshes.count)) {
        return mu_load_damaged(loader, "level", index);
    }
    muster_mesh *meshes = tables->loaded_meshes + tables->meshes_claimed;
    tables->meshes_claimed += mesh_count;
    mu_asset_level *level = &loader->asset->levels[index];
    level->info = (muster_level){stored->mesh_count, stored->entry_count, 0, 0, stored->screen_height};
    level->meshes = meshes;
    level->source_mesh_count = stored->source_mesh_count;
    level->entries =
        stored->entry_count ? (const mu_palette_entry *)tables->entries.items + stored->first_entry : NULL;
    if (!entries_are_valid(loader->asset, tables, level)) {
        return mu_load_damaged(loader, "the palette of level", index);
    }
    for (uint32_t i = 0; i < mesh_count; i++) {
        const mu_file_mesh *mesh = (const mu_file_mesh *)tables->meshes.items + stored->first_mesh + i;
        if (!load_mesh(loader, mesh, stored->entry_count, &meshes[i]) ||
            !load_targets(loader, tables, mesh, &meshes[i]) ||
            !load_source_vertices(loader, tables, (size_t)stored->first_mesh + i, &meshes[i])) {
            return mu_load_damaged(loader, "mesh", stored->first_mesh + i);
        }
        if (i < stored->mesh_count) {
            level->info.vertex_count += mesh->vertex_count;
            level->info.triangle_count += mesh->index_count / 3;
        }
    }
    return true;
}

static bool load_switch_rule(mu_loader *loader) {
    mu_table table;
    if (!mu_load_table(loader, MU_TAG_BY_PICTURE, sizeof(uint32_t), 1, &table)) {
        return false;
    }
    loader->asset->info.levels_by_picture = table.count > 0;
    return table.count == 0 || *(const uint32_t *)table.items == 1 ||
           mu_load_damaged(loader, "switch rule", 0);
}

static bool load_model_vertices(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    uint32_t count = asset->levels[0].info.vertex_count;
    mu_table table;
    if (!mu_load_table(loader, MU_TAG_MODEL_VERTICES, sizeof(uint32_t), UINT32_MAX, &table)) {
        return false;
    }
    asset->model_vertices = table.count > 0 ? table.items : NULL;
    return table.count == 0 ||
           (table.count == count && all_below(table.items, sizeof(uint32_t), count, count)) ||
           mu_load_damaged(loader, "the merged vertices of level", 0);
}

bool mu_load_levels(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    level_tables tables = {0};
    if (!load_materials(loader) || !load_switch_rule(loader) ||
        !mu_load_table(loader, MU_TAG_LEVELS, sizeof(mu_file_level), MUSTER_MAX_LEVELS, &tables.levels) ||
        !mu_load_table(loader, MU_TAG_MESHES, sizeof(mu_file_mesh), UINT16_MAX, &tables.meshes) ||
        !mu_load_table(loader, MU_TAG_SOURCE_VERTICES, sizeof(mu_data_offset), UINT16_MAX,
                       &tables.source_vertices) ||
        !mu_load_table(loader, MU_TAG_TARGETS, sizeof(mu_file_target), UINT32_MAX, &tables.targets) ||
        !mu_load_table(loader, MU_TAG_ENTRIES, sizeof(mu_palette_entry), UINT32_MAX, &tables.entries) ||
        !mu_load_table(loader, MU_TAG_CORRECTIONS, sizeof(mu_matrix), UINT32_MAX, &tables.corrections)) {
        return false;
    }
    if (tables.levels.count == 0 ||
        !mu_load_finite(tables.corrections.items, tables.corrections.count * sizeof(mu_matrix))) {
        return mu_load_damaged(loader, "level", 0);
    }
    asset->corrections = tables.corrections.items;
    asset->info.level_count = (uint32_t)tables.levels.count;
    tables.loaded_meshes = MU_NEW(&asset->arena, muster_mesh, tables.meshes.count);
    tables.loaded_targets = MU_NEW(&asset->arena, muster_morph_target, tables.targets.count);
    if (!mu_arena_ok(&asset->arena, loader->error)) {
        return false;
    }
    for (uint32_t i = 0; i < asset->info.level_count; i++) {
        if (!load_level(loader, &tables, i)) {
            return false;
        }
    }
    return load_model_vertices(loader);
}
