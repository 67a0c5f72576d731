#include "tools/model/copy_material.h"

#include "tools/model/passthrough.h"

#include <string.h>

static bool is_same_image(const mu_image *a, const mu_image *b) {
    if (a->encoded.size == 0) {
        return b->encoded.size == 0 && a->uri && b->uri && strcmp(a->uri, b->uri) == 0;
    }
    return a->encoded.size == b->encoded.size &&
           memcmp(a->encoded.data, b->encoded.data, a->encoded.size) == 0;
}

static int32_t copy_image(mu_material_copier *copier, int32_t index) {
    mu_model *to = copier->to;
    mu_arena *arena = &to->arena;
    if (index == MU_NONE || arena->failed) {
        return MU_NONE;
    }
    mu_image image = copier->from->images.items[index];
    for (size_t i = 0; !copier->images[index] && i < to->images.count; i++) {
        copier->images[index] = is_same_image(&image, &to->images.items[i]) ? (int32_t)i + 1 : 0;
    }
    if (!copier->images[index]) {
        image.name = mu_arena_string(arena, image.name);
        image.mime_type = mu_arena_string(arena, image.mime_type);
        image.encoded.data = MU_COPY(arena, uint8_t, image.encoded.data, image.encoded.size);
        image.uri = mu_arena_string(arena, image.uri);
        image.passthrough = mu_arena_string(arena, image.passthrough);
        MU_LIST_PUSH(arena, &to->images, image);
        copier->images[index] = (int32_t)to->images.count;
    }
    return copier->images[index] - 1;
}

// Extensions such as EXT_texture_webp name an image of their own.
static mu_passthrough_json copy_texture_extensions(mu_material_copier *copier,
                                                   mu_passthrough_json passthrough) {
    mu_arena *arena = &copier->to->arena;
    json_t *json = mu_passthrough_parse(passthrough);
    json_t *extensions = json_object_get(json, "extensions");
    arena->failed |= !json;
    for (void *at = json_object_iter(extensions); at; at = json_object_iter_next(extensions, at)) {
        json_t *source = json_object_get(json_object_iter_value(at), "source");
        json_int_t image = json_integer_value(source);
        if (json_is_integer(source) && image >= 0 && (size_t)image < copier->from->images.count) {
            json_integer_set(source, copy_image(copier, (int32_t)image));
        }
    }
    mu_passthrough_json copy = mu_passthrough_print(arena, json);
    json_decref(json);
    return copy;
}

static int32_t copy_texture(mu_material_copier *copier, int32_t index) {
    mu_model *to = copier->to;
    if (!copier->textures[index]) {
        mu_texture texture = copier->from->textures.items[index];
        texture.name = mu_arena_string(&to->arena, texture.name);
        texture.image = copy_image(copier, texture.image);
        texture.passthrough = copy_texture_extensions(copier, texture.passthrough);
        MU_LIST_PUSH(&to->arena, &to->textures, texture);
        copier->textures[index] = (int32_t)to->textures.count;
    }
    return copier->textures[index] - 1;
}

static void add_material(mu_material_copier *copier, int32_t index) {
    mu_arena *arena = &copier->to->arena;
    mu_material material = copier->from->materials.items[index];
    material.name = mu_arena_string(arena, material.name);
    material.passthrough = mu_arena_string(arena, material.passthrough);
    material.textures = MU_COPY(arena, mu_texture_use, material.textures, material.texture_count);
    for (uint32_t i = 0; material.textures && i < material.texture_count; i++) {
        mu_texture_use *use = &material.textures[i];
        use->slot = mu_arena_string(arena, use->slot);
        use->texture = copy_texture(copier, use->texture);
    }
    MU_LIST_PUSH(arena, &copier->to->materials, material);
    copier->materials[index] = (int32_t)copier->to->materials.count;
}

bool mu_copy_material(muster_job *job, mu_material_copier *copier, int32_t material, int32_t *copy) {
    mu_arena *arena = &copier->to->arena;
    if (!copier->materials) {
        copier->materials = MU_NEW(arena, int32_t, copier->from->materials.count);
        copier->textures = MU_NEW(arena, int32_t, copier->from->textures.count);
        copier->images = MU_NEW(arena, int32_t, copier->from->images.count);
    }
    *copy = MU_NONE;
    if (!arena->failed && material != MU_NONE) {
        if (!copier->materials[material]) {
            add_material(copier, material);
        }
        *copy = copier->materials[material] - 1;
    }
    return mu_job_check(job, arena);
}
