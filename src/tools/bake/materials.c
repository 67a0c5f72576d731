// Materials, and their images as pixels.
#include "tools/bake/steps.h"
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

static bool add_image(mu_baker *baker, int32_t index) {
    const mu_image *source = &baker->model->images.items[index];
    mu_arena scratch = mu_job_arena(baker->job);
    mu_pixels pixels = {0};
    bool done = mu_image_decode(baker->job, &scratch, source->encoded, &pixels);
    baker->image_numbers[index] = pixels.rgba ? (uint32_t)baker->images.count : UNREADABLE;
    if (done && pixels.rgba) {
        mu_file_image image = {mu_baker_add_text(baker, source->name), pixels.width, pixels.height, 0};
        image.pixels = mu_baker_add_data(baker, pixels.rgba, 4 * (size_t)pixels.width * pixels.height);
        done = MU_LIST_PUSH(baker->arena, &baker->images, image);
    } else if (done && source->encoded.size > 0) { // the reader has warned of a missing one
        mu_warn(baker->job, "%s: left out image %d '%s', which cannot be decoded; save it as PNG or JPEG",
                baker->model->path, index, source->name);
    }
    mu_arena_clear(&scratch);
    return done;
}

static bool share_coordinates(const mu_texture_use *a, const mu_texture_use *b) {
    return a->uv_set == b->uv_set && a->transformed == b->transformed &&
           (!a->transformed || memcmp(a->uv_transform, b->uv_transform, sizeof a->uv_transform) == 0);
}

static bool add_texture(mu_baker *baker, const mu_material *material, const char *slot,
                        mu_file_texture *baked) {
    *baked = (mu_file_texture){.image = MUSTER_NONE};
    const mu_texture_use *use = mu_material_find_texture(material, slot);
    const mu_texture *texture =
        use && use->texture != MU_NONE ? &baker->model->textures.items[use->texture] : NULL;
    if (!texture || texture->image == MU_NONE) {
        return true;
    }
    if (!share_coordinates(use, mu_bake_leading_texture(material))) {
        mu_warn(baker->job,
                "%s: left out the %s of material '%s'; map it with the coordinates of the other textures",
                baker->model->path, slot, material->name);
        return true;
    }
    if (baker->image_numbers[texture->image] == MUSTER_NONE && !add_image(baker, texture->image)) {
        return false;
    }
    if (baker->image_numbers[texture->image] != UNREADABLE) {
        *baked = (mu_file_texture){
            baker->image_numbers[texture->image], {texture->wrap[0], texture->wrap[1]}, texture->nearest};
    }
    return true;
}

bool mu_baker_add_material(mu_baker *baker, int32_t index, uint32_t *number) {
    *number = index == MU_NONE ? MUSTER_NONE : baker->material_numbers[index];
    if (index == MU_NONE || *number != MUSTER_NONE) {
        return true;
    }
    const mu_material *source = &baker->model->materials.items[index];
    mu_file_material material = {
        .name = mu_baker_add_text(baker, source->name),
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
        done = add_texture(baker, source, slots[i], textures[i]);
    }
    *number = baker->material_numbers[index] = (uint32_t)baker->materials.count;
    done = done && MU_LIST_PUSH(baker->arena, &baker->materials, material);
    return mu_job_check(baker->job, baker->arena) && done;
}
