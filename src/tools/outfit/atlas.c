// Putting a wardrobe's materials into one, so that an outfit takes one draw.
#include "tools/outfit/fitting.h"

#include "base/assert.h"
#include "tools/model/primitive_transform.h"
#include "tools/outfit/posed_level.h"
#include "tools/outfit/tiles.h"

#include <string.h>

#define WIDEST_RANGE 1.25F          // of texture coordinates; beyond it a texture is tiled
#define FARTHEST_COORDINATE 1024.0F // further out, a float no longer tells texels apart
#define KEPT_PIXEL_BYTES (256U << 20)
#define FLAT_TILE_SIDE 16 // texels, for a material with no image

static const char *const map_names[MU_MAP_COUNT] = {"Outfit_BaseColor", "Outfit_MetallicRoughness",
                                                    "Outfit_Normal",    "Outfit_Occlusion",
                                                    "Outfit_Emissive",  "Outfit_DyeMask"};

// Where one material goes.
typedef struct material_plan {
    int32_t first_equal; // the first material that is the same in all but its name
    bool used;
    float importance; // its area on the body, times the square of its parts' priorities
    float uv_low[2];
    float uv_high[2];
    const mu_tile *tile; // NULL if it stays separate
} material_plan;

typedef struct atlas_builder {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    mu_model *model;
    material_plan *plans;
    bool *holds;        // per condition: it can hold in a look that is wanted
    mu_pixels *decoded; // per image
    uint64_t decoded_bytes;
    mu_tile *tiles;
    size_t tile_count;
    bool double_sided;
    bool any_filtered, any_nearest; // among the tiles' textures
} atlas_builder;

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
                a->roughness == b->roughness && a->normal_scale == b->normal_scale &&
                a->occlusion_strength == b->occlusion_strength &&
                a->extended_shading == b->extended_shading && a->alpha == b->alpha &&
                a->alpha_cutoff == b->alpha_cutoff && a->double_sided == b->double_sided &&
                a->texture_count == b->texture_count &&
                strcmp(a->passthrough ? a->passthrough : "", b->passthrough ? b->passthrough : "") == 0;
    for (uint32_t i = 0; same && i < a->texture_count; i++) {
        same = same_texture(model, &a->textures[i], &b->textures[i]);
    }
    return same;
}

static void find_equal_materials(atlas_builder *builder) {
    const mu_material *materials = builder->model->materials.items;
    for (int32_t i = 0; i < (int32_t)builder->model->materials.count; i++) {
        int32_t first_equal = 0;
        while (first_equal < i && !same_material(builder->model, &materials[first_equal], &materials[i])) {
            first_equal++;
        }
        builder->plans[i] =
            (material_plan){first_equal, .uv_low = {INFINITY, INFINITY}, .uv_high = {-INFINITY, -INFINITY}};
    }
}

// Gives each triangle the first material that equals its own. The last material is the plain one.
static void measure_uv_ranges(atlas_builder *builder, mu_merged_level *merged) {
    // A fit can throw a coordinate far out, and an automatic level must not cost its material a draw by that.
    bool clamps = builder->fitted->wardrobe->auto_levels && merged != builder->fitted->levels;
    const mu_attribute *uvs = mu_primitive_find_attribute(&merged->primitive, "TEXCOORD_0");
    for (uint32_t corner = 0; corner < merged->primitive.index_count; corner++) {
        int32_t *material = &merged->materials[corner / 3];
        *material =
            builder->plans[*material == MU_NONE ? (int32_t)builder->model->materials.count - 1 : *material]
                .first_equal;
        if (!builder->holds[merged->conditions[corner / 3]]) {
            continue;
        }
        material_plan *plan = &builder->plans[*material];
        for (uint32_t axis = 0; axis < 2; axis++) {
            float absent = 0;
            float *stored = uvs && axis < uvs->width
                                ? &uvs->values[(size_t)merged->primitive.indices[corner] * uvs->width + axis]
                                : &absent;
            float value = *stored = clamps && plan->uv_low[axis] <= plan->uv_high[axis]
                                        ? mu_clamp(*stored, plan->uv_low[axis], plan->uv_high[axis])
                                        : *stored;
            plan->uv_low[axis] = MU_MIN(plan->uv_low[axis], value);
            plan->uv_high[axis] = MU_MAX(plan->uv_high[axis], value);
        }
        plan->used = true;
    }
}

static bool measure_importance(atlas_builder *builder) {
    const mu_wardrobe_part *parts = builder->fitted->wardrobe->parts.items;
    mu_posed_level finest;
    if (!mu_posed_level_init(builder->job, &builder->arena, builder->fitted, 0, &finest)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < finest.merged->triangle_count; triangle++) {
        float priority = parts[mu_posed_level_part(&finest, triangle)].priority;
        float area = mu_length(mu_corners_normal(mu_posed_level_corners(&finest, triangle), finest.rest)) / 2;
        builder->plans[finest.merged->materials[triangle]].importance +=
            builder->holds[finest.merged->conditions[triangle]] ? priority * priority * area : 0;
    }
    return true;
}

static void find_wanted_conditions(const atlas_builder *builder) {
    const mu_fitted_wardrobe *fitted = builder->fitted;
    memset(builder->holds, true, fitted->conditions.count);
    if (fitted->wardrobe->only_look) {
        bool worn[MU_MAX_WARDROBE_PARTS];
        mu_wardrobe_find_worn(fitted->wardrobe, fitted->wardrobe->only_look, worn);
        mu_fitted_wardrobe_evaluate(fitted, worn, builder->holds);
    }
}

static void read_factors(const mu_material *material, mu_tile *tile) {
    memcpy(tile->sources[MU_MAP_BASE_COLOUR].factors, material->base_colour, sizeof material->base_colour);
    memcpy(tile->sources[MU_MAP_EMISSIVE].factors, material->emissive, sizeof material->emissive);
    float metallic_roughness[4] = {1, material->roughness, material->metallic, 1};
    memcpy(tile->sources[MU_MAP_METALLIC_ROUGHNESS].factors, metallic_roughness, sizeof metallic_roughness);
    tile->sources[MU_MAP_NORMAL].factors[0] = material->normal_scale;
    tile->sources[MU_MAP_OCCLUSION].factors[0] = material->occlusion_strength;
}

// A pack's images can take gigabytes together, so beyond a budget only their sizes are kept.
static bool decode(atlas_builder *builder, mu_bytes encoded, mu_pixels *pixels) {
    if (!mu_image_decode(builder->job, &builder->arena, encoded, pixels) || !pixels->rgba) {
        return false;
    }
    builder->decoded_bytes += 4 * (uint64_t)pixels->width * pixels->height;
    if (builder->decoded_bytes > KEPT_PIXEL_BYTES) {
        mu_arena_release(&builder->arena, pixels->rgba);
        pixels->rgba = NULL;
    }
    return true;
}

// Returns why the texture cannot go into the atlas, or NULL. One whose file is missing counts as absent.
static const char *read_texture(atlas_builder *builder, const mu_texture_use *use, mu_tile *tile) {
    size_t map = 0;
    while (map < MU_MAP_COUNT && strcmp(mu_map_slots[map], use->slot) != 0) {
        map++;
    }
    const mu_texture *texture = &builder->model->textures.items[use->texture];
    if (map == MU_MAP_COUNT || texture->image == MU_NONE) {
        return "a glTF extension gives it a texture";
    }
    mu_bytes encoded = builder->model->images.items[texture->image].encoded;
    mu_pixels *pixels = &builder->decoded[texture->image];
    if (encoded.size == 0) {
        return NULL;
    }
    if (use->uv_set != 0 || use->transformed) {
        return "it uses a texture transform or a second set of texture coordinates";
    }
    if (pixels->width == 0 && !decode(builder, encoded, pixels)) {
        return "one of its images cannot be decoded";
    }
    tile->sources[map].encoded = encoded;
    tile->sources[map].pixels = *pixels;
    tile->sources[map].nearest = texture->nearest;
    memcpy(tile->sources[map].wrap, texture->wrap, sizeof texture->wrap);
    return NULL;
}

// Crops the tile to whole texels of its largest map.
static const char *size_tile(const material_plan *plan, mu_tile *tile) {
    for (int axis = 0; axis < 2; axis++) {
        float side = 0;
        for (int map = 0; map < MU_MAP_COUNT; map++) {
            const mu_pixels *pixels = &tile->sources[map].pixels;
            bool is_flat = pixels->width == 1 && pixels->height == 1;
            side = is_flat ? side : MU_MAX(side, (float)(axis == 0 ? pixels->width : pixels->height));
        }
        float low = plan->uv_low[axis];
        float high = plan->uv_high[axis];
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

static void plan_tile(atlas_builder *builder, size_t index) {
    const mu_material *material = &builder->model->materials.items[index];
    mu_tile tile = {.importance = builder->plans[index].importance};
    read_factors(material, &tile);
    const char *reason = material->extended_shading ? "a glTF extension changes how it is shaded" : NULL;
    reason = material->alpha != MU_ALPHA_OPAQUE ? "it is transparent" : reason;
    for (uint32_t i = 0; !reason && i < material->texture_count; i++) {
        reason = read_texture(builder, &material->textures[i], &tile);
    }
    reason = reason ? reason : size_tile(&builder->plans[index], &tile);
    if (reason) {
        (void)MU_LIST_PUSH(&builder->model->arena, &builder->fitted->separate,
                           (mu_separate_material){material->name, reason});
        return;
    }
    for (const mu_tile_source *source = tile.sources; source < tile.sources + MU_MAP_COUNT; source++) {
        builder->any_nearest |= source->nearest;
        builder->any_filtered |= source->pixels.width * source->pixels.height > 1 && !source->nearest;
    }
    builder->double_sided |= material->double_sided;
    builder->tiles[builder->tile_count] = tile;
    builder->plans[index].tile = &builder->tiles[builder->tile_count++];
}

// Whether a map differs from place to place. If not, `value` is what it is everywhere.
static bool varies(const atlas_builder *builder, mu_material_map map, float value[4]) {
    mu_tile_flat_value(&builder->tiles[0].sources[map], map, value);
    for (size_t i = 0; i < builder->tile_count; i++) {
        float own[4];
        mu_tile_flat_value(&builder->tiles[i].sources[map], map, own);
        if (builder->tiles[i].sources[map].pixels.width > 0 || memcmp(own, value, sizeof own) != 0) {
            return true;
        }
    }
    return false;
}

static bool add_map(atlas_builder *builder, mu_material_map map, mu_pixels *pixels, mu_material *material) {
    mu_model *model = builder->model;
    mu_image image = {.name = map_names[map], .mime_type = "image/png"};
    if (!mu_tiles_paint(builder->job, builder->tiles, builder->tile_count, map, pixels) ||
        !mu_progress(builder->job, "Making the atlas", (float)map / MU_MAP_COUNT) ||
        !mu_image_encode_png(builder->job, &model->arena, pixels, &image.encoded)) {
        return false;
    }
    mu_texture texture = {map_names[map], (int32_t)model->images.count,
                          .wrap = {MU_TEXTURE_CLAMP, MU_TEXTURE_CLAMP}};
    texture.nearest = builder->any_nearest && !builder->any_filtered;
    material->textures[material->texture_count++] =
        (mu_texture_use){.slot = mu_map_slots[map], .texture = (int32_t)model->textures.count};
    (void)MU_LIST_PUSH(&model->arena, &model->images, image);
    (void)MU_LIST_PUSH(&model->arena, &model->textures, texture);
    return true;
}

static bool add_material(atlas_builder *builder) {
    mu_material material = mu_material_default();
    material.name = "Outfit";
    material.double_sided = builder->double_sided;
    material.textures = MU_NEW(&builder->model->arena, mu_texture_use, MU_MAP_COUNT);
    mu_pixels pixels = {builder->fitted->atlas_width, builder->fitted->atlas_height, NULL};
    pixels.rgba = MU_NEW(&builder->arena, uint8_t, 4 * (size_t)pixels.width * pixels.height);
    bool done =
        mu_job_check(builder->job, &builder->arena) && mu_job_check(builder->job, &builder->model->arena);
    float factors[MU_MAP_COUNT][4] = {{0}};
    for (mu_material_map map = 0; done && map < MU_MAP_COUNT; map++) {
        if (varies(builder, map, factors[map])) {
            memcpy(factors[map], (float[4]){1, 1, 1, 1}, sizeof factors[map]);
            done = add_map(builder, map, &pixels, &material);
        }
    }
    memcpy(material.base_colour, factors[MU_MAP_BASE_COLOUR], sizeof material.base_colour);
    memcpy(material.emissive, factors[MU_MAP_EMISSIVE], sizeof material.emissive);
    material.roughness = factors[MU_MAP_METALLIC_ROUGHNESS][1];
    material.metallic = factors[MU_MAP_METALLIC_ROUGHNESS][2];
    (void)MU_LIST_PUSH(&builder->model->arena, &builder->model->materials, material);
    return done;
}

static void move_into_atlas(atlas_builder *builder, mu_merged_level *merged) {
    const float sides[2] = {(float)builder->fitted->atlas_width, (float)builder->fitted->atlas_height};
    const mu_attribute *uvs = mu_primitive_find_attribute(&merged->primitive, "TEXCOORD_0");
    if (!uvs || uvs->width < 2) {
        uvs = mu_primitive_add_attribute(&builder->model->arena, &merged->primitive, "TEXCOORD_0", 2);
    }
    bool *moved = MU_NEW(&builder->arena, bool, merged->primitive.vertex_count);
    for (uint32_t triangle = 0; uvs && moved && triangle < merged->triangle_count; triangle++) {
        const mu_tile *tile = builder->plans[merged->materials[triangle]].tile;
        for (size_t i = 0; tile && i < 3; i++) {
            size_t vertex = merged->primitive.indices[3 * (size_t)triangle + i];
            for (size_t axis = 0; !moved[vertex] && axis < 2; axis++) {
                float *value = &uvs->values[vertex * uvs->width + axis];
                float range = MU_MAX(tile->uv_high[axis] - tile->uv_low[axis], 1e-20F);
                float texel = (*value - tile->uv_low[axis]) / range * (float)tile->size[axis];
                *value = ((float)tile->origin[axis] + texel) / sides[axis];
            }
            moved[vertex] = true;
        }
        merged->materials[triangle] =
            tile ? (int32_t)builder->model->materials.count - 1 : merged->materials[triangle];
    }
}

static bool pack(atlas_builder *builder) {
    const mu_wardrobe *wardrobe = builder->fitted->wardrobe;
    mu_tile **order = MU_NEW(&builder->arena, mu_tile *, builder->tile_count);
    uint32_t size[2];
    bool shrunk = false;
    if (!mu_job_check(builder->job, &builder->arena)) {
        return false;
    }
    if (!mu_tiles_pack(builder->tiles, builder->tile_count, order, wardrobe->atlas_side, size, &shrunk)) {
        return MU_JOB_FAIL(builder->job, MUSTER_ERROR_LIMIT,
                           "%s: %zu materials do not fit in an atlas of %u pixels; raise \"atlas_size\"",
                           wardrobe->path, builder->tile_count, wardrobe->atlas_side);
    }
    if (shrunk) {
        mu_warn(builder->job,
                "%s: the finest textures for their size on the body were halved to fit an atlas of %u "
                "pixels; a wardrobe's \"atlas_size\" raises that, and a part's \"priority\" favours it",
                wardrobe->path, wardrobe->atlas_side);
    }
    builder->fitted->atlas_width = size[0];
    builder->fitted->atlas_height = size[1];
    return true;
}

static bool make_atlas(atlas_builder *builder) {
    mu_fitted_wardrobe *fitted = builder->fitted;
    mu_model *model = builder->model;
    find_equal_materials(builder);
    find_wanted_conditions(builder);
    for (uint32_t level = 0; level < model->level_count; level++) {
        measure_uv_ranges(builder, &fitted->levels[level]);
    }
    if (!measure_importance(builder)) {
        return false;
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        if (builder->plans[i].used) {
            plan_tile(builder, i);
        }
    }
    for (size_t i = 0; builder->tile_count + fitted->separate.count > 1 && i < fitted->separate.count; i++) {
        mu_warn(builder->job, "%s: the material '%s' takes a draw of its own, because %s",
                fitted->wardrobe->path, fitted->separate.items[i].material, fitted->separate.items[i].reason);
    }
    if (builder->tile_count < 2) {
        return true;
    }
    if (!pack(builder) || !add_material(builder) || !mu_job_check(builder->job, &model->arena)) {
        return false;
    }
    for (uint32_t level = 0; level < model->level_count; level++) {
        move_into_atlas(builder, &fitted->levels[level]);
    }
    return true;
}

bool mu_wardrobe_make_atlas(muster_job *job, mu_fitted_wardrobe *fitted) {
    MU_ASSERT(fitted->conditions.count > 0); // marking needs the parts' own materials and coordinates
    mu_model *model = fitted->model;
    atlas_builder builder = {.job = job, .arena = mu_job_arena(job), .fitted = fitted, .model = model};
    (void)MU_LIST_PUSH(&model->arena, &model->materials, mu_material_default());
    builder.plans = MU_NEW(&builder.arena, material_plan, model->materials.count);
    builder.tiles = MU_NEW(&builder.arena, mu_tile, model->materials.count);
    builder.holds = MU_NEW(&builder.arena, bool, fitted->conditions.count);
    builder.decoded = MU_NEW(&builder.arena, mu_pixels, model->images.count);
    bool done = mu_job_check(job, &model->arena) && mu_job_check(job, &builder.arena) &&
                make_atlas(&builder) && mu_job_check(job, &model->arena) && mu_job_check(job, &builder.arena);
    mu_arena_clear(&builder.arena);
    return done;
}
