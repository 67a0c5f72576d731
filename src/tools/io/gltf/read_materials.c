// Images, textures and materials.
#include "tools/io/common/links.h"
#include "tools/io/gltf/reader.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

typedef MU_LIST(mu_texture_use) use_list;

static void read_image_data(mu_gltf_reader *reader, const json_t *json, mu_image *image) {
    const char *uri = json_string_value(json_object_get(json, "uri"));
    mu_bytes view;
    if (uri && mu_text_starts_with(uri, "data:")) {
        mu_gltf_data_uri(reader, reader->arena, uri, &image->encoded);
    } else if (uri) {
        image->uri = mu_gltf_uri_path(reader, uri);
        if (mu_gltf_ok(reader) &&
            mu_gltf_require(
                reader, mu_link_read_image(reader->job, reader->model, reader->allow_outside_files, image))) {
            mu_gltf_charge_file(reader, image->encoded);
        }
    } else if (mu_gltf_view(reader, mu_gltf_required_index(reader, json, "bufferView", "bufferViews"),
                            &view)) {
        uint8_t *copy = mu_gltf_unpack_space(reader, reader->arena, view.size, 1);
        if (copy) {
            image->encoded = (mu_bytes){memcpy(copy, view.data, view.size), view.size};
        }
    }
}

static mu_image read_image(mu_gltf_reader *reader, json_t *json) {
    mu_image image = {.name = mu_gltf_name(reader, json)};
    read_image_data(reader, json, &image);
    image.mime_type = mu_image_mime_type(image.encoded);
    if (!image.mime_type[0]) {
        image.mime_type = mu_gltf_text(reader, json_object_get(json, "mimeType"));
    }
    image.passthrough = mu_gltf_passthrough(reader, json, "name uri bufferView mimeType");
    return image;
}

static mu_texture_wrap read_wrap(mu_gltf_reader *reader, const json_t *sampler, const char *key) {
    uint32_t code = mu_gltf_integer(reader, sampler, key, MU_GLTF_REPEAT);
    if (code == MU_GLTF_CLAMP) {
        return MU_TEXTURE_CLAMP;
    }
    return code == MU_GLTF_MIRROR ? MU_TEXTURE_MIRROR : MU_TEXTURE_REPEAT;
}

static mu_texture read_texture(mu_gltf_reader *reader, json_t *json) {
    int32_t index = mu_gltf_index(reader, json, "sampler", "samplers");
    json_t *sampler = index == MU_NONE ? NULL : mu_gltf_element(reader, "samplers", index);
    mu_texture texture = {.name = mu_gltf_name(reader, json),
                          .image = mu_gltf_index(reader, json, "source", "images"),
                          .wrap = {read_wrap(reader, sampler, "wrapS"), read_wrap(reader, sampler, "wrapT")},
                          .nearest = mu_gltf_integer(reader, sampler, "magFilter", 0) == MU_GLTF_NEAREST};
    const json_t *other_source = mu_gltf_extension_source(json);
    if (texture.image == MU_NONE && other_source) {
        texture.image = mu_gltf_as_index(reader, other_source, "source", "images");
    }
    json_object_del(json, "sampler");
    if (json_is_object(sampler)) {
        mu_gltf_replace(reader, json, "sampler", json_incref(sampler));
    }
    texture.passthrough = mu_gltf_passthrough(reader, json, "name source");
    json_object_del(json, "sampler");
    return texture;
}

static void read_uv_transform(mu_gltf_reader *reader, const json_t *json, mu_texture_use *use) {
    float offset[2] = {0, 0};
    float scale[2] = {1, 1};
    mu_gltf_numbers(reader, json, "offset", offset, 2);
    mu_gltf_numbers(reader, json, "scale", scale, 2);
    float angle = mu_gltf_number(reader, json, "rotation", 0);
    float rows[2][3] = {{cosf(angle) * scale[0], sinf(angle) * scale[1], offset[0]},
                        {-sinf(angle) * scale[0], cosf(angle) * scale[1], offset[1]}};
    memcpy(use->uv_transform, rows, sizeof rows);
    use->uv_set = mu_gltf_integer(reader, json, "texCoord", use->uv_set);
    use->transformed = true;
}

static mu_texture_use take_texture_use(mu_gltf_reader *reader, json_t *json, const char *slot) {
    mu_texture_use use = {.slot = mu_arena_string(reader->arena, slot),
                          .texture = mu_gltf_required_index(reader, json, "index", "textures"),
                          .uv_set = mu_gltf_integer(reader, json, "texCoord", 0)};
    json_t *transform = mu_gltf_extension(json, MU_GLTF_TEXTURE_TRANSFORM);
    if (transform) {
        read_uv_transform(reader, transform, &use);
        json_object_del(transform, "texCoord");
    }
    json_object_del(json, "index");
    json_object_del(json, "texCoord");
    return use;
}

// Finds the slots of extensions that Muster has never heard of too, by their shape.
static void take_texture_uses(mu_gltf_reader *reader, json_t *object, const char *path, use_list *uses) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        char slot[200];
        int length = snprintf(slot, sizeof slot, "%s%s%s", path, path[0] ? "/" : "", key);
        if (length >= (int)sizeof slot || !key[0] || strchr(key, '/') || strcmp(key, "extras") == 0) {
            continue;
        }
        if (mu_gltf_is_texture_slot(key, value) && json_object_get(value, "index")) {
            mu_texture_use use = take_texture_use(reader, value, slot);
            MU_LIST_PUSH(reader->arena, uses, use);
        } else if (json_is_object(value)) {
            take_texture_uses(reader, value, slot, uses);
        }
    }
}

// Exporters add the specular and IOR extensions to plain materials too.
static bool has_shading_extension(const json_t *material) {
    size_t plain = (mu_gltf_extension(material, "KHR_materials_specular") != NULL) +
                   (mu_gltf_extension(material, "KHR_materials_ior") != NULL);
    return json_object_size(json_object_get(material, "extensions")) > plain;
}

static mu_material read_material(mu_gltf_reader *reader, json_t *json) {
    static const char pbr_key[] = "pbrMetallicRoughness";
    const json_t *pbr = json_object_get(json, pbr_key);
    mu_material material = mu_material_default();
    material.name = mu_gltf_name(reader, json);
    mu_gltf_numbers(reader, pbr, "baseColorFactor", material.base_colour, 4);
    mu_gltf_numbers(reader, json, "emissiveFactor", material.emissive, 3);
    material.metallic = mu_gltf_number(reader, pbr, "metallicFactor", material.metallic);
    material.roughness = mu_gltf_number(reader, pbr, "roughnessFactor", material.roughness);
    material.alpha = (mu_alpha)mu_gltf_choice(reader, json, "alphaMode", mu_gltf_alpha_names);
    material.alpha_cutoff = mu_gltf_number(reader, json, "alphaCutoff", material.alpha_cutoff);
    material.double_sided = json_is_true(json_object_get(json, "doubleSided"));
    material.normal_scale = mu_gltf_slot_factor(json, MU_SLOT_NORMAL, "scale");
    material.occlusion_strength = mu_gltf_slot_factor(json, MU_SLOT_OCCLUSION, "strength");
    material.extended_shading = has_shading_extension(json);

    use_list uses = {0};
    take_texture_uses(reader, json, "", &uses);
    material.textures = uses.items;
    material.texture_count = (uint32_t)uses.count;

    mu_gltf_remove(json, pbr_key, "baseColorFactor");
    mu_gltf_remove(json, pbr_key, "metallicFactor");
    mu_gltf_remove(json, pbr_key, "roughnessFactor");
    material.passthrough =
        mu_gltf_passthrough(reader, json, "name emissiveFactor alphaMode alphaCutoff doubleSided");
    return material;
}

bool mu_gltf_read_materials(mu_gltf_reader *reader) {
    mu_model *model = reader->model;
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "images"); i++) {
        mu_image image = read_image(reader, mu_gltf_enter(reader, "images", i));
        MU_LIST_PUSH(reader->arena, &model->images, image);
    }
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "textures"); i++) {
        mu_texture texture = read_texture(reader, mu_gltf_enter(reader, "textures", i));
        MU_LIST_PUSH(reader->arena, &model->textures, texture);
    }
    for (size_t i = 0; mu_gltf_ok(reader) && i < mu_gltf_count(reader, "materials"); i++) {
        mu_material material = read_material(reader, mu_gltf_enter(reader, "materials", i));
        MU_LIST_PUSH(reader->arena, &model->materials, material);
    }
    return mu_gltf_ok(reader);
}
