#include "tools/bake/materials.h"

#include "tools/model/drawn_material.h"

#include <string.h>

static const char *const slots[] = {MU_SLOT_BASE_COLOUR, MU_SLOT_METALLIC_ROUGHNESS, MU_SLOT_NORMAL,
                                    MU_SLOT_OCCLUSION, MU_SLOT_EMISSIVE};

const mu_texture_use *mu_bake_leading_texture(const mu_material *material) {
    const mu_texture_use *found = NULL;
    for (size_t i = 0; !found && i < MU_COUNT(slots); i++) {
        found = mu_material_drawn_texture(material, slots[i]);
    }
    return found;
}

mu_baked_materials mu_baked_materials_make(const mu_bake_input *input, mu_section_writer *writer) {
    mu_baked_materials baked = {.input = input, .writer = writer};
    baked.material_numbers = mu_arena_unset_indices(input->arena, input->model->materials.count);
    baked.images.numbers = mu_arena_unset_indices(input->arena, input->model->images.count);
    return baked;
}

static bool add_texture(mu_baked_materials *baked, const mu_material *material, const char *slot,
                        uint32_t role, mu_file_texture *stored) {
    *stored = (mu_file_texture){.image = MUSTER_NONE};
    const mu_texture_use *use = mu_material_drawn_texture(material, slot);
    const mu_texture *texture =
        use && use->texture != MU_NONE ? &baked->input->model->textures.items[use->texture] : NULL;
    if (!texture || texture->image == MU_NONE) {
        return true;
    }
    if (!mu_texture_uses_align(use, mu_bake_leading_texture(material))) {
        mu_warn(baked->input->job,
                "%s: left out the %s of material '%s'; map it with the coordinates of the other textures",
                baked->input->model->path, slot, material->name);
        return true;
    }
    uint32_t image;
    role |= texture->nearest ? MU_IMAGE_UNFILTERED : 0;
    if (!mu_baked_images_add(baked->input, &baked->images, texture->image, role, &image)) {
        return false;
    }
    if (image != MUSTER_NONE) {
        *stored = (mu_file_texture){image, {texture->wrap[0], texture->wrap[1]}, texture->nearest};
    }
    return true;
}

static bool add_material(mu_baked_materials *baked, int32_t index, bool is_mask, uint32_t *number) {
    *number = index == MU_NONE ? MUSTER_NONE : baked->material_numbers[index];
    if (index == MU_NONE || *number != MUSTER_NONE) {
        return true;
    }
    const mu_material drawn = mu_material_as_drawn(&baked->input->model->materials.items[index]);
    const mu_material *source = &drawn;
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
    uint32_t colour = MU_IMAGE_COLOUR | (material.alpha_mode == MUSTER_ALPHA_OPAQUE ? 0 : MU_IMAGE_ALPHA);
    const uint32_t roles[] = {is_mask ? MU_IMAGE_WEIGHTS | MU_IMAGE_ALPHA : colour, MU_IMAGE_DATA,
                              MU_IMAGE_NORMALS, MU_IMAGE_OCCLUSION, MU_IMAGE_COLOUR};
    bool done = true;
    for (size_t i = 0; done && i < MU_COUNT(slots); i++) {
        done = add_texture(baked, source, slots[i], roles[i], textures[i]);
    }
    *number = baked->material_numbers[index] = (uint32_t)baked->materials.count;
    done = done && MU_LIST_PUSH(baked->input->arena, &baked->materials, material);
    return mu_job_check(baked->input->job, baked->input->arena) && done;
}

bool mu_bake_material(mu_baked_materials *baked, int32_t index, uint32_t *number) {
    return add_material(baked, index, false, number);
}

bool mu_bake_mask_material(mu_baked_materials *baked, int32_t index, uint32_t *number) {
    return add_material(baked, index, true, number);
}
