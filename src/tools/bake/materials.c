#include "tools/bake/materials.h"

#include "tools/image/codec.h"

#include <string.h>

#define UNREADABLE (MUSTER_NONE - 1) // as an image's number

static const char *const slots[] = {MU_SLOT_BASE_COLOUR, MU_SLOT_METALLIC_ROUGHNESS, MU_SLOT_NORMAL,
                                    MU_SLOT_OCCLUSION, MU_SLOT_EMISSIVE};

const mu_texture_use *mu_bake_leading_texture(const mu_material *material) {
    const mu_texture_use *found = NULL;
    for (size_t i = 0; !found && i < MU_COUNT(slots); i++) {
        found = mu_material_find_texture(material, slots[i]);
    }
    return found;
}

mu_baked_materials mu_baked_materials_make(const mu_bake_input *input, mu_section_writer *writer) {
    mu_baked_materials baked = {.input = input, .writer = writer};
    baked.material_numbers = mu_arena_unset_indices(input->arena, input->model->materials.count);
    baked.image_numbers = mu_arena_unset_indices(input->arena, input->model->images.count);
    return baked;
}

static bool add_image(mu_baked_materials *baked, int32_t index) {
    const mu_image *source = &baked->input->model->images.items[index];
    mu_arena scratch = mu_job_arena(baked->input->job);
    mu_pixels pixels = {0};
    bool done = mu_image_decode(baked->input->job, &scratch, source->encoded, &pixels);
    baked->image_numbers[index] = pixels.rgba ? (uint32_t)baked->images.count : UNREADABLE;
    if (done && pixels.rgba) {
        mu_file_image image = {mu_sections_add_text(baked->writer, source->name), pixels.width, pixels.height,
                               0};
        image.pixels =
            mu_sections_add_data(baked->writer, pixels.rgba, 4 * (size_t)pixels.width * pixels.height);
        done = MU_LIST_PUSH(baked->input->arena, &baked->images, image);
    } else if (done && source->encoded.size > 0) { // the reader has warned of a missing one
        mu_warn(baked->input->job,
                "%s: left out image %d '%s', which cannot be decoded; save it as PNG or JPEG",
                baked->input->model->path, index, source->name);
    }
    mu_arena_clear(&scratch);
    return done;
}

static bool share_coordinates(const mu_texture_use *a, const mu_texture_use *b) {
    return a->uv_set == b->uv_set && a->transformed == b->transformed &&
           (!a->transformed || memcmp(a->uv_transform, b->uv_transform, sizeof a->uv_transform) == 0);
}

static bool add_texture(mu_baked_materials *baked, const mu_material *material, const char *slot,
                        mu_file_texture *stored) {
    *stored = (mu_file_texture){.image = MUSTER_NONE};
    const mu_texture_use *use = mu_material_find_texture(material, slot);
    const mu_texture *texture =
        use && use->texture != MU_NONE ? &baked->input->model->textures.items[use->texture] : NULL;
    if (!texture || texture->image == MU_NONE) {
        return true;
    }
    if (!share_coordinates(use, mu_bake_leading_texture(material))) {
        mu_warn(baked->input->job,
                "%s: left out the %s of material '%s'; map it with the coordinates of the other textures",
                baked->input->model->path, slot, material->name);
        return true;
    }
    if (baked->image_numbers[texture->image] == MUSTER_NONE && !add_image(baked, texture->image)) {
        return false;
    }
    if (baked->image_numbers[texture->image] != UNREADABLE) {
        *stored = (mu_file_texture){
            baked->image_numbers[texture->image], {texture->wrap[0], texture->wrap[1]}, texture->nearest};
    }
    return true;
}

bool mu_bake_material(mu_baked_materials *baked, int32_t index, uint32_t *number) {
    *number = index == MU_NONE ? MUSTER_NONE : baked->material_numbers[index];
    if (index == MU_NONE || *number != MUSTER_NONE) {
        return true;
    }
    const mu_material *source = &baked->input->model->materials.items[index];
    mu_file_material material = {
        .name = mu_sections_add_text(baked->writer, source->name),
        .metallic = source->metallic,
        .roughness = source->roughness,
        .alpha_mode = source->alpha,
        .alpha_cutoff = source->alpha_cutoff,
        .double_sided = source->double_sided,
    };
    memcpy(material.base_colour, source->base_colour, sizeof material.base_colour);
    memcpy(material.emissive, source->emissive, sizeof material.emissive);
    mu_file_texture *textures[] = {&material.base_colour_texture, &material.metallic_roughness_texture,
                                   &material.normal_texture, &material.occlusion_texture,
                                   &material.emissive_texture};
    bool done = true;
    for (size_t i = 0; done && i < MU_COUNT(slots); i++) {
        done = add_texture(baked, source, slots[i], textures[i]);
    }
    *number = baked->material_numbers[index] = (uint32_t)baked->materials.count;
    done = done && MU_LIST_PUSH(baked->input->arena, &baked->materials, material);
    return mu_job_check(baked->input->job, baked->input->arena) && done;
}
