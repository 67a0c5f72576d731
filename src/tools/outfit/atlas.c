// Putting a closet's materials into one, so that an outfit takes one draw.
#include "tools/outfit/fitting.h"

#include "tools/outfit/tiles.h"

#include <jansson.h>
#include <string.h>

#define WIDEST_RANGE 1.25F // of texture coordinates; beyond it a texture is tiled
#define FARTHEST_COORDINATE 1024.0F
#define FLAT_TILE_SIDE 16

static const char *const map_slots[MU_MAP_COUNT] = {MU_SLOT_BASE_COLOUR, MU_SLOT_METALLIC_ROUGHNESS,
                                                    MU_SLOT_NORMAL, MU_SLOT_OCCLUSION, MU_SLOT_EMISSIVE};
static const char *const map_names[MU_MAP_COUNT] = {"Outfit_BaseColor", "Outfit_MetallicRoughness",
                                                    "Outfit_Normal", "Outfit_Occlusion", "Outfit_Emissive"};

// What becomes of one material.
typedef struct destiny {
    int32_t twin; // the first material that is the same in all but its name
    bool used;
    float uv_low[2];
    float uv_high[2];
    const mu_tile *tile; // NULL if it stays separate
} destiny;

typedef struct atlas_maker {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    mu_model *model;
    destiny *destinies;
    mu_pixels *decoded; // an image
    mu_tile *tiles;
    size_t tile_count;
    bool double_sided;
    bool any_filtered, any_nearest; // among the tiles' textures
} atlas_maker;

static bool same_texture(const mu_model *model, const mu_texture_use *a, const mu_texture_use *b) {
    const mu_texture *first = &model->textures.items[a->texture];
    const mu_texture *second = &model->textures.items[b->texture];
    bool same_image = first->image == second->image;
    if (!same_image && first->image != MU_NONE && second->image != MU_NONE) {
        const mu_image *one = &model->images.items[first->image];
        const mu_image *other = &model->images.items[second->image];
        same_image = one->encoded.size + other->encoded.size == 0 && one->uri && other->uri &&
                     strcmp(one->uri, other->uri) == 0;
    }
    return same_image && strcmp(a->slot, b->slot) == 0 && a->uv_set == b->uv_set && !a->transformed &&
           !b->transformed && memcmp(first->wrap, second->wrap, sizeof first->wrap) == 0 &&
           first->nearest == second->nearest;
}

static bool same_material(const mu_model *model, const mu_material *a, const mu_material *b) {
    bool same = memcmp(a->base_colour, b->base_colour, sizeof a->base_colour) == 0 &&
                memcmp(a->emissive, b->emissive, sizeof a->emissive) == 0 && a->metallic == b->metallic &&
                a->roughness == b->roughness && a->alpha == b->alpha && a->alpha_cutoff == b->alpha_cutoff &&
                a->double_sided == b->double_sided && a->texture_count == b->texture_count &&
                strcmp(a->passthrough ? a->passthrough : "", b->passthrough ? b->passthrough : "") == 0;
    for (uint32_t i = 0; same && i < a->texture_count; i++) {
        same = same_texture(model, &a->textures[i], &b->textures[i]);
    }
    return same;
}

static void find_twins(atlas_maker *maker) {
    const mu_material *materials = maker->model->materials.items;
    for (int32_t i = 0; i < (int32_t)maker->model->materials.count; i++) {
        int32_t twin = 0;
        while (twin < i && !same_material(maker->model, &materials[twin], &materials[i])) {
            twin++;
        }
        maker->destinies[i] =
            (destiny){twin, .uv_low = {INFINITY, INFINITY}, .uv_high = {-INFINITY, -INFINITY}};
    }
}

// Gives each triangle its material's twin. The last material is the plain one.
static void survey_rack(atlas_maker *maker, mu_merged_level *merged) {
    const mu_attribute *uvs = mu_primitive_find_attribute(&merged->all, "TEXCOORD_0");
    for (uint32_t corner = 0; corner < merged->all.index_count; corner++) {
        int32_t *material = &merged->materials[corner / 3];
        *material =
            maker->destinies[*material == MU_NONE ? (int32_t)maker->model->materials.count - 1 : *material]
                .twin;
        destiny *fate = &maker->destinies[*material];
        for (uint32_t axis = 0; axis < 2; axis++) {
            float value = uvs && axis < uvs->width
                              ? uvs->values[(size_t)merged->all.indices[corner] * uvs->width + axis]
                              : 0;
            fate->uv_low[axis] = MU_MIN(fate->uv_low[axis], value);
            fate->uv_high[axis] = MU_MAX(fate->uv_high[axis], value);
        }
        fate->used = true;
    }
}

// Exporters add these to plain materials, and the atlas does without them.
static bool is_slight_extension(const char *name) {
    return strcmp(name, "KHR_materials_specular") == 0 || strcmp(name, "KHR_materials_ior") == 0;
}

static float carried_number(const json_t *carried, const char *slot, const char *key) {
    const json_t *number = json_object_get(json_object_get(carried, slot), key);
    return json_is_number(number) ? (float)json_number_value(number) : 1;
}

// Returns whether the material has an extension that changes how it is shaded.
static bool read_factors(const mu_material *material, mu_tile *tile) {
    json_t *carried = material->passthrough ? json_loads(material->passthrough, 0, NULL) : NULL;
    memcpy(tile->sources[MU_MAP_BASE_COLOUR].factors, material->base_colour, sizeof material->base_colour);
    memcpy(tile->sources[MU_MAP_EMISSIVE].factors, material->emissive, sizeof material->emissive);
    float metallic_roughness[4] = {1, material->roughness, material->metallic, 1};
    memcpy(tile->sources[MU_MAP_METALLIC_ROUGHNESS].factors, metallic_roughness, sizeof metallic_roughness);
    tile->sources[MU_MAP_NORMAL].factors[0] = carried_number(carried, MU_SLOT_NORMAL, "scale");
    tile->sources[MU_MAP_OCCLUSION].factors[0] = carried_number(carried, MU_SLOT_OCCLUSION, "strength");
    bool extended = false;
    json_t *extensions = json_object_get(carried, "extensions");
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        extended |= !is_slight_extension(json_object_iter_key(at));
    }
    json_decref(carried);
    return extended;
}

// Returns why the texture cannot go into the atlas, or NULL. One whose file is missing counts as absent.
static const char *read_texture(atlas_maker *maker, const mu_texture_use *use, mu_tile *tile) {
    size_t map = 0;
    while (map < MU_MAP_COUNT && strcmp(map_slots[map], use->slot) != 0) {
        map++;
    }
    const mu_texture *texture = &maker->model->textures.items[use->texture];
    if (map == MU_MAP_COUNT || texture->image == MU_NONE) {
        return "a glTF extension gives it a texture";
    }
    mu_bytes encoded = maker->model->images.items[texture->image].encoded;
    mu_pixels *pixels = &maker->decoded[texture->image];
    if (encoded.size == 0) {
        return NULL;
    }
    if (use->uv_set != 0 || use->transformed) {
        return "it uses a texture transform or a second set of texture coordinates";
    }
    if (!pixels->rgba && (!mu_image_decode(maker->job, &maker->arena, encoded, pixels) || !pixels->rgba)) {
        return "one of its images cannot be decoded";
    }
    tile->sources[map].pixels = *pixels;
    tile->sources[map].nearest = texture->nearest;
    memcpy(tile->sources[map].wrap, texture->wrap, sizeof texture->wrap);
    return NULL;
}

// Crops the tile to whole texels of its largest map.
static const char *size_tile(const destiny *fate, mu_tile *tile) {
    for (int axis = 0; axis < 2; axis++) {
        float side = 0;
        for (int map = 0; map < MU_MAP_COUNT; map++) {
            const mu_pixels *pixels = &tile->sources[map].pixels;
            side = MU_MAX(side, (float)(axis == 0 ? pixels->width : pixels->height));
        }
        float low = fate->uv_low[axis];
        float high = fate->uv_high[axis];
        if (side == 0) {
            tile->uv_low[axis] = low;
            tile->uv_high[axis] = high;
            tile->size[axis] = FLAT_TILE_SIDE;
        } else if (high - low > WIDEST_RANGE || fabsf(low) > FARTHEST_COORDINATE) {
            return "its texture is tiled";
        } else {
            tile->size[axis] = (uint32_t)MU_MAX(ceilf(high * side) - floorf(low * side), 1);
            tile->uv_low[axis] = floorf(low * side) / side;
            tile->uv_high[axis] = tile->uv_low[axis] + (float)tile->size[axis] / side;
        }
    }
    return NULL;
}

static void plan_tile(atlas_maker *maker, size_t index) {
    const mu_material *material = &maker->model->materials.items[index];
    mu_tile tile = {0};
    const char *reason = read_factors(material, &tile) ? "a glTF extension changes how it is shaded" : NULL;
    reason = material->alpha != MU_ALPHA_OPAQUE ? "it is transparent" : reason;
    for (uint32_t i = 0; !reason && i < material->texture_count; i++) {
        reason = read_texture(maker, &material->textures[i], &tile);
    }
    reason = reason ? reason : size_tile(&maker->destinies[index], &tile);
    if (reason) {
        (void)MU_LIST_PUSH(&maker->model->arena, &maker->fitted->separate,
                           (mu_separate_material){material->name, reason});
        return;
    }
    for (const mu_tile_source *source = tile.sources; source < tile.sources + MU_MAP_COUNT; source++) {
        maker->any_nearest |= source->nearest;
        maker->any_filtered |= source->pixels.rgba && !source->nearest;
    }
    maker->double_sided |= material->double_sided;
    maker->tiles[maker->tile_count] = tile;
    maker->destinies[index].tile = &maker->tiles[maker->tile_count++];
}

// Whether a map differs from place to place. If not, `value` is what it is everywhere.
static bool varies(const atlas_maker *maker, mu_map map, float value[4]) {
    mu_tile_flat_value(&maker->tiles[0].sources[map], map, value);
    for (size_t i = 0; i < maker->tile_count; i++) {
        float own[4];
        mu_tile_flat_value(&maker->tiles[i].sources[map], map, own);
        if (maker->tiles[i].sources[map].pixels.rgba || memcmp(own, value, sizeof own) != 0) {
            return true;
        }
    }
    return false;
}

static bool add_map(atlas_maker *maker, mu_map map, mu_pixels *pixels, mu_material *material) {
    mu_model *model = maker->model;
    mu_image image = {.name = map_names[map], .mime_type = "image/png"};
    mu_tiles_paint(maker->job, maker->tiles, maker->tile_count, map, pixels);
    if (!mu_progress(maker->job, "Making the atlas", (float)map / MU_MAP_COUNT) ||
        !mu_image_encode_png(maker->job, &model->arena, pixels, &image.encoded)) {
        return false;
    }
    mu_texture texture = {map_names[map], (int32_t)model->images.count,
                          .wrap = {MU_WRAP_CLAMP, MU_WRAP_CLAMP}};
    texture.nearest = maker->any_nearest && !maker->any_filtered;
    material->textures[material->texture_count++] =
        (mu_texture_use){.slot = map_slots[map], .texture = (int32_t)model->textures.count};
    (void)MU_LIST_PUSH(&model->arena, &model->images, image);
    (void)MU_LIST_PUSH(&model->arena, &model->textures, texture);
    return true;
}

static bool add_material(atlas_maker *maker) {
    mu_material material = mu_material_default();
    material.name = "Outfit";
    material.double_sided = maker->double_sided;
    material.textures = MU_NEW(&maker->model->arena, mu_texture_use, MU_MAP_COUNT);
    mu_pixels pixels = {maker->fitted->atlas_width, maker->fitted->atlas_height, NULL};
    pixels.rgba = MU_NEW(&maker->arena, uint8_t, 4 * (size_t)pixels.width * pixels.height);
    bool done = mu_job_check(maker->job, &maker->arena) && mu_job_check(maker->job, &maker->model->arena);
    float factors[MU_MAP_COUNT][4] = {{0}};
    for (mu_map map = 0; done && map < MU_MAP_COUNT; map++) {
        if (varies(maker, map, factors[map])) {
            memcpy(factors[map], (float[4]){1, 1, 1, 1}, sizeof factors[map]);
            done = add_map(maker, map, &pixels, &material);
        }
    }
    memcpy(material.base_colour, factors[MU_MAP_BASE_COLOUR], sizeof material.base_colour);
    memcpy(material.emissive, factors[MU_MAP_EMISSIVE], sizeof material.emissive);
    material.roughness = factors[MU_MAP_METALLIC_ROUGHNESS][1];
    material.metallic = factors[MU_MAP_METALLIC_ROUGHNESS][2];
    (void)MU_LIST_PUSH(&maker->model->arena, &maker->model->materials, material);
    return done;
}

static mu_attribute *find_or_add_uvs(mu_arena *arena, mu_primitive *all) {
    const mu_attribute *found = mu_primitive_find_attribute(all, "TEXCOORD_0");
    size_t at = found ? (size_t)(found - all->attributes) : all->attribute_count;
    mu_attribute *attributes = MU_NEW(arena, mu_attribute, all->attribute_count + 1);
    float *values = found && found->width >= 2 ? NULL : MU_NEW(arena, float, 2 * (size_t)all->vertex_count);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < all->attribute_count; i++) {
        attributes[i] = all->attributes[i];
    }
    attributes[at] = values ? (mu_attribute){"TEXCOORD_0", 2, values} : attributes[at];
    all->attributes = attributes;
    all->attribute_count += found == NULL;
    return &attributes[at];
}

static void move_into_atlas(atlas_maker *maker, mu_merged_level *merged) {
    const float sides[2] = {(float)maker->fitted->atlas_width, (float)maker->fitted->atlas_height};
    mu_attribute *uvs = find_or_add_uvs(&maker->model->arena, &merged->all);
    bool *moved = MU_NEW(&maker->arena, bool, merged->all.vertex_count);
    for (uint32_t triangle = 0; uvs && moved && triangle < merged->triangle_count; triangle++) {
        const mu_tile *tile = maker->destinies[merged->materials[triangle]].tile;
        for (size_t i = 0; tile && i < 3; i++) {
            size_t vertex = merged->all.indices[3 * (size_t)triangle + i];
            for (size_t axis = 0; !moved[vertex] && axis < 2; axis++) {
                float *value = &uvs->values[vertex * uvs->width + axis];
                float range = MU_MAX(tile->uv_high[axis] - tile->uv_low[axis], 1e-20F);
                float texel = (*value - tile->uv_low[axis]) / range * (float)tile->size[axis];
                *value = ((float)tile->origin[axis] + texel) / sides[axis];
            }
            moved[vertex] = true;
        }
        merged->materials[triangle] =
            tile ? (int32_t)maker->model->materials.count - 1 : merged->materials[triangle];
    }
}

static bool pack(atlas_maker *maker) {
    const mu_wardrobe *wardrobe = maker->fitted->wardrobe;
    mu_tile **order = MU_NEW(&maker->arena, mu_tile *, maker->tile_count);
    uint32_t size[2];
    bool shrunk = false;
    if (!mu_job_check(maker->job, &maker->arena)) {
        return false;
    }
    if (!mu_tiles_pack(maker->tiles, maker->tile_count, order, wardrobe->atlas_side, size, &shrunk)) {
        return MU_JOB_FAIL(maker->job, MUSTER_ERROR_LIMIT,
                           "%s: %zu materials do not fit in an atlas of %u pixels; raise \"atlas_size\"",
                           wardrobe->path, maker->tile_count, wardrobe->atlas_side);
    }
    if (shrunk) {
        mu_warn(maker->job,
                "%s: the largest textures were halved to fit an atlas of %u pixels; a wardrobe's "
                "\"atlas_size\" raises that",
                wardrobe->path, wardrobe->atlas_side);
    }
    maker->fitted->atlas_width = size[0];
    maker->fitted->atlas_height = size[1];
    return true;
}

static bool make_atlas(atlas_maker *maker) {
    mu_fitted_wardrobe *fitted = maker->fitted;
    mu_model *model = maker->model;
    find_twins(maker);
    for (uint32_t level = 0; level < model->level_count; level++) {
        survey_rack(maker, &fitted->levels[level]);
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        if (maker->destinies[i].used) {
            plan_tile(maker, i);
        }
    }
    for (size_t i = 0; maker->tile_count + fitted->separate.count > 1 && i < fitted->separate.count; i++) {
        mu_warn(maker->job, "%s: the material '%s' takes a draw of its own, because %s",
                fitted->wardrobe->path, fitted->separate.items[i].material, fitted->separate.items[i].reason);
    }
    if (maker->tile_count < 2) {
        return true;
    }
    if (!pack(maker) || !add_material(maker) || !mu_job_check(maker->job, &model->arena)) {
        return false;
    }
    for (uint32_t level = 0; level < model->level_count; level++) {
        move_into_atlas(maker, &fitted->levels[level]);
    }
    return true;
}

bool mu_wardrobe_make_atlas(muster_job *job, mu_fitted_wardrobe *fitted) {
    mu_model *model = fitted->model;
    atlas_maker maker = {.job = job, .arena = mu_job_arena(job), .fitted = fitted, .model = model};
    (void)MU_LIST_PUSH(&model->arena, &model->materials, mu_material_default());
    maker.destinies = MU_NEW(&maker.arena, destiny, model->materials.count);
    maker.tiles = MU_NEW(&maker.arena, mu_tile, model->materials.count);
    maker.decoded = MU_NEW(&maker.arena, mu_pixels, model->images.count);
    bool done = mu_job_check(job, &model->arena) && mu_job_check(job, &maker.arena) && make_atlas(&maker) &&
                mu_job_check(job, &model->arena) && mu_job_check(job, &maker.arena);
    mu_arena_clear(&maker.arena);
    return done;
}
