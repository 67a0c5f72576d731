// Dyes: colours that work by pixel. The triangles that have one material and the same dyes get a copy of it,
// with a mask that has a channel for each dye. Its base colour shows the dyes' defaults, so the default look
// needs nothing of a renderer, and any other is made from that by the formula in docs/outfits.md.
#include "tools/outfit/fitting.h"

#include "tools/image/codec.h"
#include "tools/image/colour.h"
#include "tools/mesh/surface_point.h"
#include "tools/outfit/dye_sampler.h"
#include "tools/outfit/vertex_colours.h"

#include <stdio.h>
#include <string.h>

#define MOST_SAMPLES_ACROSS 24 // a triangle, for the mean of its texels
#define LEAST_BRIGHTNESS 1e-4F
#define ROWS_PER_TASK 16

typedef struct dye_channel {
    uint32_t colour;  // the dye's number among the colours
    float brightness; // the mean luminance of what it dyes
} dye_channel;

typedef struct dye_group {
    int32_t material;
    uint16_t dyes; // as in mu_paint
    int32_t dyed_material;
    dye_channel channels[MU_DYE_CHANNELS];
    uint32_t channel_count;
    mu_texture_sampler base;   // may have no pixels
    const mu_texture_use *use; // of the base colour, or NULL
    mu_vec3 factor;
    bool has_images; // a base colour texture or a mask
    bool folds;      // `folded` moves from the vertex colours into the texture
    mu_vec3 folded;
} dye_group;

typedef struct dyer {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    mu_model *model;
    mu_dye dyes[MU_MAX_WARDROBE_COLOURS];
    MU_LIST(dye_group) groups;
    float linear[256], from_srgb[256];
} dyer;

static bool init_dye(dyer *work, const mu_wardrobe_parameter *parameter, mu_dye *dye) {
    const mu_wardrobe *wardrobe = work->fitted->wardrobe;
    const mu_look_value *look = wardrobe->only_look;
    const float *value =
        (look ? &look[parameter - wardrobe->parameters.items] : &parameter->initial)->numbers;
    bool replaces = parameter->dye.mode == MU_DYE_REPLACE;
    *dye = (mu_dye){parameter, .painted = mu_v3(value[0], value[1], value[2])};
    dye->is_painted = replaces ? value[0] != MU_UNDYED : value[0] != 1 || value[1] != 1 || value[2] != 1;
    if (!look && (!replaces || mu_luminance(dye->painted) < MU_DARKEST_DYE / 2)) {
        float least = replaces ? MU_DARKEST_DYE / 2 : MU_DARKEST_DYE;
        dye->painted = mu_v3(MU_MAX(value[0], least), MU_MAX(value[1], least), MU_MAX(value[2], least));
    }
    mu_bytes bytes;
    dye->mask.decode = work->linear;
    return !parameter->dye.mask || mu_wardrobe_read_image(work->job, &work->arena, parameter->origin,
                                                          parameter->dye.mask, &bytes, &dye->mask.pixels);
}

static void uv_at(const dye_group *group, const mu_merged_level *merged, mu_surface_point at, float uv[2]) {
    char name[32];
    (void)snprintf(name, sizeof name, "TEXCOORD_%u", group->use ? group->use->uv_set : 0);
    const mu_attribute *uvs = mu_primitive_find_attribute(&merged->primitive, name);
    float value[4] = {0};
    if (uvs) {
        mu_interpolate_floats(at, uvs->values, uvs->width, merged->primitive.indices, value);
    }
    uv[0] = mu_texture_coordinate(group->use, value, 0);
    uv[1] = mu_texture_coordinate(group->use, value, 1);
}

// The base colour without the vertices', and its alpha.
static mu_vec3 texel_at(const dye_group *group, const float uv[2], float *alpha) {
    float value[4];
    mu_dye_sample(&group->base, uv, value);
    *alpha = value[3];
    return mu_multiply(group->factor, mu_v3(value[0], value[1], value[2]));
}

// With no texture, a key has picked whole triangles already.
static float weight_at(const dye_group *group, const mu_dye *dye, const float uv[2], mu_vec3 colour) {
    return mu_dye_mask_weight(dye, uv) * (group->base.pixels.rgba ? mu_dye_key_weight(dye, colour) : 1);
}

static mu_bytes base_image(const mu_model *model, const mu_texture_use *use) {
    int32_t image = use ? model->textures.items[use->texture].image : MU_NONE;
    return image == MU_NONE ? (mu_bytes){0} : model->images.items[image].encoded;
}

static dye_group describe_material(const mu_model *model, int32_t index) {
    mu_material material = index == MU_NONE ? mu_material_default() : model->materials.items[index];
    return (dye_group){index, .use = mu_material_find_texture(&material, MU_SLOT_BASE_COLOUR),
                       .factor =
                           mu_v3(material.base_colour[0], material.base_colour[1], material.base_colour[2])};
}

// Where the colour is the material's and the vertices' alone, a key takes a triangle or leaves it.
static void apply_keys(const dyer *work, const mu_merged_level *merged, uint32_t triangle) {
    dye_group plain = describe_material(work->model, merged->materials[triangle]);
    mu_vec3 colour = mu_multiply(
        plain.factor, mu_vertex_colour_at(merged, (mu_surface_point){triangle, 1.0F / 3, 1.0F / 3}));
    for (uint32_t i = 0; base_image(work->model, plain.use).size == 0 && i < MU_MAX_WARDROBE_COLOURS; i++) {
        if (merged->paints[triangle].dyes >> i & 1 && mu_dye_key_weight(&work->dyes[i], colour) < 0.5F) {
            merged->paints[triangle].dyes &= (uint16_t) ~(1U << i);
        }
    }
}

// NULL if the triangle has no dye, or if its group is not listed yet.
static dye_group *find_group(const dyer *work, const mu_merged_level *merged, uint32_t triangle) {
    for (size_t i = 0; merged->paints[triangle].dyes && i < work->groups.count; i++) {
        dye_group *group = &work->groups.items[i];
        if (group->material == merged->materials[triangle] && group->dyes == merged->paints[triangle].dyes) {
            return group;
        }
    }
    return NULL;
}

static void list_groups(dyer *work, const mu_merged_level *merged) {
    for (uint32_t triangle = 0; triangle < merged->triangle_count; triangle++) {
        if (merged->paints[triangle].dyes) {
            apply_keys(work, merged, triangle);
        }
        if (merged->paints[triangle].dyes && !find_group(work, merged, triangle)) {
            dye_group group = describe_material(work->model, merged->materials[triangle]);
            group.dyes = merged->paints[triangle].dyes;
            (void)MU_LIST_PUSH(&work->arena, &work->groups, group);
        }
    }
}

// Adds the triangle's weighted area to the first sum, and its weighted luminance to the second.
static void measure_triangle(const dye_group *group, const mu_dye *dye, const mu_merged_level *merged,
                             uint32_t triangle, double sums[2]) {
    float corners[3][2];
    for (uint32_t i = 0; i < 3; i++) {
        uv_at(group, merged, mu_corner_point(3 * triangle + i), corners[i]);
    }
    float span = MU_MAX(hypotf(corners[1][0] - corners[0][0], corners[1][1] - corners[0][1]),
                        hypotf(corners[2][0] - corners[0][0], corners[2][1] - corners[0][1]));
    float side = (float)MU_MAX(group->base.pixels.width, dye->mask.pixels.width);
    int across = (int)mu_clamp(span * side / 2, 1, MOST_SAMPLES_ACROSS);
    double area = mu_length(
        mu_corners_normal(merged->primitive.indices + 3 * (size_t)triangle, merged->primitive.positions));
    for (int i = 0; i < across; i++) {
        for (int j = 0; i + j < across; j++) {
            mu_surface_point at = {triangle, ((float)i + 1.0F / 3) / (float)across,
                                   ((float)j + 1.0F / 3) / (float)across};
            float uv[2];
            float alpha;
            uv_at(group, merged, at, uv);
            mu_vec3 colour = texel_at(group, uv, &alpha);
            double weight = weight_at(group, dye, uv, colour) * area / (across * (across + 1));
            sums[0] += weight;
            sums[1] += weight * mu_luminance(mu_multiply(colour, mu_vertex_colour_at(merged, at)));
        }
    }
}

// On the finest level that has the group. False if the dye reaches none of its pixels.
static bool measure_dye(const dyer *work, const dye_group *group, const mu_dye *dye, float *brightness) {
    double sums[2] = {0, 0};
    for (uint32_t level = 0; sums[0] == 0 && level < work->model->level_count; level++) {
        const mu_merged_level *merged = &work->fitted->levels[level];
        for (uint32_t triangle = 0; triangle < merged->triangle_count; triangle++) {
            if (merged->materials[triangle] == group->material &&
                merged->paints[triangle].dyes == group->dyes) {
                measure_triangle(group, dye, merged, triangle, sums);
            }
        }
    }
    *brightness = sums[0] > 0 ? MU_MAX((float)(sums[1] / sums[0]), LEAST_BRIGHTNESS) : 0;
    return sums[0] > 0;
}

static bool choose_channels(dyer *work, dye_group *group) {
    for (uint32_t colour = 0; colour < MU_MAX_WARDROBE_COLOURS; colour++) {
        mu_dye *dye = &work->dyes[colour];
        dye_channel channel = {.colour = colour};
        if (!(group->dyes >> colour & 1) || !measure_dye(work, group, dye, &channel.brightness)) {
            continue;
        }
        if (group->channel_count == MU_DYE_CHANNELS) {
            return MU_JOB_FAIL(
                work->job, MUSTER_ERROR_LIMIT,
                "%s: with '%s', over %d colours work by pixel on one triangle; narrow their regions",
                dye->parameter->origin, dye->parameter->name, MU_DYE_CHANNELS);
        }
        dye->is_used = true;
        group->has_images |= group->base.pixels.rgba || dye->mask.pixels.rgba;
        group->channels[group->channel_count++] = channel;
    }
    return true;
}

typedef struct painting {
    const dyer *work;
    const dye_group *group;
    mu_pixels base, mask;
} painting;

static void paint_rows(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const painting *paint = context;
    const dye_group *group = paint->group;
    size_t width = paint->mask.width;
    (void)worker;
    for (size_t texel = begin * width; texel < end * width; texel++) {
        size_t row = texel / width;
        float uv[2] = {((float)(texel % width) + 0.5F) / (float)width,
                       ((float)row + 0.5F) / (float)paint->mask.height};
        float alpha;
        mu_vec3 own = texel_at(group, uv, &alpha);
        mu_vec3 colour = group->folds ? mu_multiply(own, group->folded) : own;
        for (uint32_t i = 0; i < group->channel_count; i++) {
            const mu_dye *dye = &paint->work->dyes[group->channels[i].colour];
            float weight = weight_at(group, dye, uv, own);
            paint->mask.rgba[4 * texel + i] = mu_byte_from_level(weight);
            colour = mu_dye_apply(dye, colour, weight, group->channels[i].brightness);
        }
        if (paint->base.rgba) {
            const uint8_t bytes[4] = {mu_byte_from_level(mu_srgb_from_linear(colour.x)),
                                      mu_byte_from_level(mu_srgb_from_linear(colour.y)),
                                      mu_byte_from_level(mu_srgb_from_linear(colour.z)),
                                      mu_byte_from_level(alpha)};
            memcpy(paint->base.rgba + 4 * texel, bytes, sizeof bytes);
        }
    }
}

static bool set_map(const dyer *work, mu_material *material, mu_material_map map, const mu_pixels *pixels) {
    mu_image image = {.name = map == MU_MAP_DYE_MASK ? "DyeMask" : "Dyed", .mime_type = "image/png"};
    if (!mu_image_encode_png(work->job, &work->model->arena, pixels, &image.encoded)) {
        return false;
    }
    mu_set_material_map(work->model, material, map, image);
    return true;
}

static bool is_painted(const dyer *work, const dye_group *group) {
    bool any = false;
    for (uint32_t i = 0; i < group->channel_count; i++) {
        any |= work->dyes[group->channels[i].colour].is_painted;
    }
    return any;
}

static void fold_vertex_colours(const dyer *work, dye_group *group) {
    for (uint32_t i = 0; group->has_images && !group->folds && i < group->channel_count; i++) {
        const mu_dye *dye = &work->dyes[group->channels[i].colour];
        group->folds = dye->is_painted && dye->parameter->dye.mode == MU_DYE_REPLACE;
        if (group->folds &&
            !mu_find_colour_to_fold(work->fitted, group->material, group->dyes, &group->folded)) {
            mu_warn(
                work->job,
                "%s: '%s' cannot replace vertex colours of several hues under a texture or a mask, so they "
                "darken it; bake them into the texture, or narrow its region to one hue",
                dye->parameter->origin, dye->parameter->name);
        }
    }
}

// A group with no images is painted in its vertex colours, which take over the material's factor.
static bool make_material(const dyer *work, mu_arena *scratch, dye_group *group) {
    bool repaints = is_painted(work, group);
    fold_vertex_colours(work, group);
    painting paint = {work, group, .mask = {1, 1, NULL}};
    for (uint32_t i = 0; i < group->channel_count; i++) {
        const mu_dye *dye = &work->dyes[group->channels[i].colour];
        const mu_pixels *base = repaints || dye->parameter->dye.has_key ? &group->base.pixels : &paint.mask;
        paint.mask.width = MU_MAX(MU_MAX(paint.mask.width, dye->mask.pixels.width), base->width);
        paint.mask.height = MU_MAX(MU_MAX(paint.mask.height, dye->mask.pixels.height), base->height);
    }
    size_t size = 4 * (size_t)paint.mask.width * paint.mask.height;
    paint.base = paint.mask;
    paint.base.rgba = repaints && group->has_images ? MU_NEW(scratch, uint8_t, size) : NULL;
    paint.mask.rgba = MU_NEW(scratch, uint8_t, size);
    mu_material *material = mu_add_material_copy(work->model, group->material);
    if (!mu_job_check(work->job, scratch) || !mu_job_check(work->job, &work->model->arena)) {
        return false;
    }
    group->dyed_material = (int32_t)work->model->materials.count - 1;
    mu_parallel_for(work->job->tasks, paint.mask.height, ROWS_PER_TASK, paint_rows, &paint);
    for (int i = 0; repaints && i < 3; i++) {
        material->base_colour[i] = 1;
    }
    return (!paint.base.rgba || set_map(work, material, MU_MAP_BASE_COLOUR, &paint.base)) &&
           (work->fitted->wardrobe->only_look || set_map(work, material, MU_MAP_DYE_MASK, &paint.mask));
}

static bool dye_group_of_triangles(dyer *work, dye_group *group) {
    mu_arena scratch = mu_job_arena(work->job);
    bool done =
        mu_image_decode(work->job, &scratch, base_image(work->model, group->use), &group->base.pixels);
    if (group->use) {
        const mu_texture *texture = &work->model->textures.items[group->use->texture];
        memcpy(group->base.wrap, texture->wrap, sizeof texture->wrap);
        group->base.nearest = texture->nearest;
    }
    group->base.decode = work->from_srgb;
    group->dyed_material = group->material;
    done = done && choose_channels(work, group) &&
           (group->channel_count == 0 || make_material(work, &scratch, group));
    mu_arena_clear(&scratch);
    return done;
}

static void paint_vertex(const dyer *work, const dye_group *group, const mu_attribute *colours,
                         size_t vertex) {
    float *value = colours->values + vertex * colours->width;
    mu_vec3 own = mu_v3(value[0], value[1], value[2]);
    mu_vec3 colour =
        group->folds ? mu_colour_after_fold(own, group->folded) : mu_multiply(group->factor, own);
    for (uint32_t i = 0; !group->folds && i < group->channel_count; i++) {
        colour =
            mu_dye_apply(&work->dyes[group->channels[i].colour], colour, 1, group->channels[i].brightness);
    }
    value[0] = MU_MIN(colour.x, 1);
    value[1] = MU_MIN(colour.y, 1);
    value[2] = MU_MIN(colour.z, 1);
}

static void write_channels(const dyer *work, const dye_group *group, uint8_t *bytes) {
    for (uint32_t i = 0; i < group->channel_count; i++) {
        const mu_dye *dye = &work->dyes[group->channels[i].colour];
        float brightness = dye->is_painted ? mu_luminance(dye->painted) : group->channels[i].brightness;
        bytes[i] = (uint8_t)group->channels[i].colour;
        bytes[MU_DYE_CHANNELS + i] =
            dye->parameter->dye.mode == MU_DYE_REPLACE ? MU_MAX(mu_byte_from_level(sqrtf(brightness)), 1) : 0;
    }
}

static void dye_level(dyer *work, mu_merged_level *merged) {
    mu_arena *arena = &work->model->arena;
    const dye_group **groups = MU_NEW(&work->arena, const dye_group *, merged->triangle_count);
    for (uint32_t triangle = 0; groups && triangle < merged->triangle_count; triangle++) {
        groups[triangle] = find_group(work, merged, triangle);
        merged->materials[triangle] =
            groups[triangle] ? groups[triangle]->dyed_material : merged->materials[triangle];
    }
    mu_merged_level_split(arena, work->fitted, merged);
    merged->dyes = MU_NEW(arena, uint8_t, MU_DYE_BYTES * (size_t)merged->primitive.vertex_count);
    bool *done = MU_NEW(&work->arena, bool, merged->primitive.vertex_count);
    for (uint32_t corner = 0; !arena->failed && !work->arena.failed && corner < merged->primitive.index_count;
         corner++) {
        const dye_group *group = groups[corner / 3];
        size_t vertex = merged->primitive.indices[corner];
        if (!group || done[vertex]) {
            continue;
        }
        done[vertex] = true;
        write_channels(work, group, merged->dyes + MU_DYE_BYTES * vertex);
        const mu_attribute *colours = !group->has_images && is_painted(work, group)
                                          ? mu_primitive_require_colours(arena, &merged->primitive)
                                      : group->folds
                                          ? mu_primitive_find_attribute(&merged->primitive, "COLOR_0")
                                          : NULL;
        if (colours && colours->width >= 3) {
            paint_vertex(work, group, colours, vertex);
        }
    }
}

static bool is_fitted(const mu_wardrobe *wardrobe, const mu_wardrobe_parameter *parameter) {
    bool any = false;
    for (size_t i = 0; i < parameter->regions.count; i++) {
        any |= !wardrobe->parts.items[parameter->regions.items[i].of].left_out;
    }
    return any;
}

static bool add_dyes(dyer *work) {
    const mu_wardrobe *wardrobe = work->fitted->wardrobe;
    bool done = true;
    for (size_t i = 0, colour = 0; done && i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        done = !mu_wardrobe_is_dye(parameter) || !is_fitted(wardrobe, parameter) ||
               init_dye(work, parameter, &work->dyes[colour]);
        colour += parameter->type == MU_LOOK_COLOUR;
    }
    for (uint32_t level = 0; done && level < work->model->level_count; level++) {
        list_groups(work, &work->fitted->levels[level]);
    }
    for (size_t i = 0; done && i < work->groups.count; i++) {
        done = mu_progress(work->job, "Dyeing", (float)i / (float)work->groups.count) &&
               dye_group_of_triangles(work, &work->groups.items[i]);
    }
    for (uint32_t level = 0; done && work->groups.count > 0 && level < work->model->level_count; level++) {
        dye_level(work, &work->fitted->levels[level]);
    }
    for (const mu_dye *dye = work->dyes; done && dye < work->dyes + MU_MAX_WARDROBE_COLOURS; dye++) {
        if (dye->parameter && !dye->is_used) {
            mu_warn(
                work->job,
                "%s: '%s' reaches no pixel; check its mask, or the colour that it replaces and its tolerance",
                dye->parameter->origin, dye->parameter->name);
        }
    }
    return done;
}

bool mu_wardrobe_add_dyes(muster_job *job, mu_fitted_wardrobe *fitted) {
    dyer work = {job, mu_job_arena(job), fitted, .model = fitted->model};
    mu_decode_table(false, work.linear);
    mu_decode_table(true, work.from_srgb);
    bool done = add_dyes(&work) && mu_job_check(job, &work.arena) && mu_job_check(job, &fitted->model->arena);
    mu_arena_clear(&work.arena);
    return done;
}
