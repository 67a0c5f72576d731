// A far level's tints work by pixel, so one look of it has them painted into its texture.
#include "tools/outfit/fitting.h"

#include "tools/image/codec.h"
#include "tools/image/colour.h"

static mu_bytes image_of(const mu_model *model, int32_t material, mu_material_map map) {
    const mu_texture_use *use =
        mu_material_find_texture(&model->materials.items[material], mu_map_slots[map]);
    return model->images.items[model->textures.items[use->texture].image].encoded;
}

// Writes each colour's value, counted from 1, if it is a tint and not white. False if none is.
static bool find_tints(const mu_wardrobe *wardrobe, const mu_look_value *look, const float **tints) {
    bool any = false;
    for (size_t i = 0, count = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        const float *value = look[i].numbers;
        count += parameter->type == MU_LOOK_COLOUR;
        if (parameter->type == MU_LOOK_COLOUR && !mu_wardrobe_is_dye(parameter) &&
            (value[0] != 1 || value[1] != 1 || value[2] != 1)) {
            tints[count] = value;
            any = true;
        }
    }
    return any;
}

static void tint_cell(const mu_dyed_cell *cell, const float *const *tints, const mu_pixels *mask,
                      const mu_pixels *base) {
    for (size_t i = 0; i < (size_t)cell->width * cell->height * MU_DYE_CHANNELS; i++) {
        size_t texel = i / MU_DYE_CHANNELS;
        size_t at = 4 * ((cell->top + texel / cell->width) * base->width + cell->left + texel % cell->width);
        const float *tint = tints[cell->colours[i % MU_DYE_CHANNELS]];
        float share = (float)mask->rgba[at + i % MU_DYE_CHANNELS] / UINT8_MAX;
        for (size_t j = 0; tint && share > 0 && j < 3; j++) {
            float value = mu_linear_from_srgb((float)base->rgba[at + j] / UINT8_MAX);
            value += share * (MU_MIN(value * tint[j], 1) - value);
            base->rgba[at + j] = mu_byte_from_level(mu_srgb_from_linear(value));
        }
    }
}

bool mu_tint_far_material(muster_job *job, const mu_wardrobe *wardrobe, const mu_merged_level *merged,
                          const mu_look_value *look, mu_model *model, int32_t *material) {
    const float *tints[MU_MAX_WARDROBE_COLOURS + 1] = {NULL};
    if (merged->dyed_cells.count == 0 || !find_tints(wardrobe, look, tints)) {
        return true;
    }
    mu_arena scratch = mu_job_arena(job);
    mu_pixels base;
    mu_pixels mask;
    mu_image image = {.name = "Outfit_Far_Tinted", .mime_type = "image/png"};
    bool ok = mu_image_decode(job, &scratch, image_of(model, *material, MU_MAP_BASE_COLOUR), &base) &&
              mu_image_decode(job, &scratch, image_of(model, *material, MU_MAP_DYE_MASK), &mask);
    for (size_t i = 0; ok && base.rgba && mask.rgba && i < merged->dyed_cells.count; i++) {
        tint_cell(&merged->dyed_cells.items[i], tints, &mask, &base);
    }
    ok = ok && mu_image_encode_png(job, &model->arena, &base, &image.encoded);
    mu_material *copy = ok ? mu_add_material_copy(model, *material) : NULL;
    if (copy) {
        mu_set_material_map(model, copy, MU_MAP_BASE_COLOUR, image);
        *material = (int32_t)model->materials.count - 1;
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, &model->arena);
}
