// Images, textures and materials.
#include "tools/image/codec.h"
#include "tools/io/common/links.h"
#include "tools/io/gltf/writer.h"
#include "tools/support/path.h"

#include <string.h>

json_t *mu_gltf_uri(mu_gltf_writer *writer, const char *path) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/";
    mu_buffer uri = mu_buffer_make(&writer->scratch);
    for (const char *at = path; at && *at; at++) {
        if (strchr(plain, *at)) {
            mu_buffer_append(&uri, at, 1);
        } else {
            mu_buffer_format(&uri, "%%%02X", (unsigned char)*at);
        }
    }
    return json_string(uri.data ? uri.data : "");
}

// An image that was not read stays a reference.
static json_t *missing_image_uri(mu_gltf_writer *writer, const mu_image *image) {
    if (image->uri && mu_link_is_remote(image->uri) && image->uri[0] != '\\') {
        return json_string(image->uri);
    }
    const char *name = image->uri ? image->uri : "missing.png";
    const char *path =
        mu_link_from_output(writer->job, &writer->scratch, writer->model->path, name, writer->path);
    return mu_gltf_uri(writer, path);
}

// FBX files bring TGA and BMP images, which glTF does not allow.
static bool conform_image(mu_gltf_writer *writer, mu_image *image) {
    mu_pixels pixels = {0};
    if (!mu_image_mime_type(image->encoded)[0] &&
        !mu_image_decode(writer->job, &writer->scratch, image->encoded, &pixels)) {
        return false;
    }
    if (pixels.rgba && !mu_image_encode_png(writer->job, &writer->scratch, &pixels, &image->encoded)) {
        return false;
    }
    const char *mime_type = mu_image_mime_type(image->encoded);
    if (mime_type[0] || !image->mime_type[0]) {
        image->mime_type = mime_type[0] ? mime_type : "application/octet-stream";
    }
    return true;
}

static const char *extension_of(mu_bytes encoded) {
    const char *mime_type = mu_image_mime_type(encoded);
    if (strcmp(mime_type, "image/jpeg") == 0) {
        return "jpg";
    }
    if (strcmp(mime_type, "image/vnd-ms.dds") == 0) {
        return "dds";
    }
    return mime_type[0] ? strchr(mime_type, '/') + 1 : "bin";
}

// The file is named by number, so that nothing in an input chooses a path.
static bool write_image_file(mu_gltf_writer *writer, json_t *json, mu_bytes encoded, size_t number) {
    int stem_length = (int)(mu_path_extension(writer->path) - writer->path);
    const char *path = mu_arena_format(&writer->scratch, "%.*s_image%zu.%s", stem_length, writer->path,
                                       number, extension_of(encoded));
    if (!path) {
        return mu_fail_memory(&writer->job->error);
    }
    mu_gltf_set(writer, json, "uri", mu_gltf_uri(writer, mu_path_name(path)));
    encoded.data = MU_COPY(&writer->outputs->arena, uint8_t, encoded.data, encoded.size);
    return mu_outputs_add(writer->job, writer->outputs, path, encoded);
}

static bool write_image(mu_gltf_writer *writer, size_t number) {
    mu_image image = writer->model->images.items[number];
    if (image.encoded.size > 0 && !conform_image(writer, &image)) {
        return false;
    }
    json_t *json = mu_gltf_begin(writer, image.name, image.passthrough);
    bool ok = true;
    if (image.encoded.size == 0) {
        mu_gltf_set(writer, json, "uri", missing_image_uri(writer, &image));
    } else if (writer->is_glb) {
        mu_gltf_set_index(writer, json, "bufferView", mu_gltf_add_view(writer, image.encoded, 0));
        mu_gltf_set_text(writer, json, "mimeType", image.mime_type);
    } else {
        ok = write_image_file(writer, json, image.encoded, number);
    }
    mu_gltf_append(writer, writer->root, "images", json);
    return ok;
}

static void update_sampler(mu_gltf_writer *writer, json_t *json, const mu_texture *texture) {
    static const char *const keys[] = {"wrapS", "wrapT"};
    static const int codes[] = {[MU_TEXTURE_REPEAT] = MU_GLTF_REPEAT,
                                [MU_TEXTURE_CLAMP] = MU_GLTF_CLAMP,
                                [MU_TEXTURE_MIRROR] = MU_GLTF_MIRROR};
    json_t *passthrough = json_object_get(json, "sampler");
    for (size_t i = 0; i < MU_COUNT(keys); i++) {
        if (texture->wrap[i] != MU_TEXTURE_REPEAT || json_object_get(passthrough, keys[i])) {
            mu_gltf_set_integer(writer, mu_gltf_member(writer, json, "sampler"), keys[i],
                                codes[texture->wrap[i]]);
        }
    }
    if (texture->nearest) {
        mu_gltf_set_integer(writer, mu_gltf_member(writer, json, "sampler"), "magFilter", MU_GLTF_NEAREST);
    } else if (json_integer_value(json_object_get(passthrough, "magFilter")) == MU_GLTF_NEAREST) {
        json_object_del(passthrough, "magFilter");
    }
}

static int32_t share_sampler(mu_gltf_writer *writer, json_t *sampler) {
    const json_t *samplers = json_object_get(writer->root, "samplers");
    for (size_t i = 0; i < json_array_size(samplers); i++) {
        if (json_equal(json_array_get(samplers, i), sampler)) {
            return (int32_t)i;
        }
    }
    return mu_gltf_append(writer, writer->root, "samplers", json_incref(sampler));
}

static json_t *write_texture(mu_gltf_writer *writer, const mu_texture *texture) {
    json_t *json = mu_gltf_begin(writer, texture->name, texture->passthrough);
    update_sampler(writer, json, texture);
    json_t *sampler = json_object_get(json, "sampler");
    if (sampler) {
        mu_gltf_set_index(writer, json, "sampler", share_sampler(writer, sampler));
    }
    const json_t *other_source = mu_gltf_extension_source(json); // then there may be no core image
    if (!other_source || json_number_value(other_source) != texture->image) {
        mu_gltf_set_index(writer, json, "source", texture->image);
    }
    return json;
}

// For a transform that came from another format.
static void write_uv_transform(mu_gltf_writer *writer, json_t *slot, const float rows[2][3]) {
    float rotation = atan2f(-rows[1][0], rows[0][0]);
    float scale[2] = {hypotf(rows[0][0], rows[1][0]),
                      rows[0][1] * sinf(rotation) + rows[1][1] * cosf(rotation)};
    float offset[2] = {rows[0][2], rows[1][2]};
    json_t *json =
        mu_gltf_member(writer, mu_gltf_member(writer, slot, "extensions"), MU_GLTF_TEXTURE_TRANSFORM);
    mu_gltf_set_numbers(writer, json, "offset", offset, 2, NULL);
    mu_gltf_set(writer, json, "rotation", mu_gltf_number_value(writer, rotation));
    mu_gltf_set_numbers(writer, json, "scale", scale, 2, NULL);
}

static void write_texture_use(mu_gltf_writer *writer, json_t *material, const mu_texture_use *use) {
    json_t *slot = material;
    for (char *key = mu_arena_string(&writer->scratch, use->slot); key;) {
        char *slash = strchr(key, '/');
        if (slash) {
            *slash = '\0';
        }
        slot = mu_gltf_member(writer, slot, key);
        key = slash ? slash + 1 : NULL;
    }
    mu_gltf_set_index(writer, slot, "index", use->texture);
    if (use->uv_set > 0) {
        mu_gltf_set_integer(writer, slot, "texCoord", use->uv_set);
    }
    if (!use->transformed) {
        mu_gltf_remove(slot, "extensions", MU_GLTF_TEXTURE_TRANSFORM);
    } else if (!mu_gltf_extension(slot, MU_GLTF_TEXTURE_TRANSFORM)) {
        write_uv_transform(writer, slot, use->uv_transform);
    }
}

// Removes the passthrough slots whose texture an algorithm took away.
static void prune_empty_slots(json_t *object) {
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(object, next, key, value) {
        if (mu_gltf_is_texture_slot(key, value) && !json_object_get(value, "index")) {
            json_object_del(object, key);
        } else if (strcmp(key, "extras") != 0) {
            prune_empty_slots(value);
        }
    }
}

static void set_factor(mu_gltf_writer *writer, json_t *object, const char *key, float value, float fallback) {
    if (value != fallback) {
        mu_gltf_set(writer, object, key, mu_gltf_number_value(writer, value));
    }
}

// The source's own digits stay, unless the value has changed.
static void update_slot_factor(mu_gltf_writer *writer, json_t *material, const char *slot, const char *key,
                               float value) {
    json_t *texture = json_object_get(material, slot);
    if (texture) {
        set_factor(writer, texture, key, value, mu_gltf_slot_factor(material, slot, key));
    }
}

static json_t *write_material(mu_gltf_writer *writer, const mu_material *material) {
    static const char pbr_key[] = "pbrMetallicRoughness";
    mu_material plain = mu_material_default();
    json_t *json = mu_gltf_begin(writer, material->name, material->passthrough);
    json_t *pbr = mu_gltf_member(writer, json, pbr_key);
    mu_gltf_set_numbers(writer, pbr, "baseColorFactor", material->base_colour, 4, plain.base_colour);
    set_factor(writer, pbr, "metallicFactor", material->metallic, plain.metallic);
    set_factor(writer, pbr, "roughnessFactor", material->roughness, plain.roughness);
    mu_gltf_set_numbers(writer, json, "emissiveFactor", material->emissive, 3, plain.emissive);
    if (material->alpha != MU_ALPHA_OPAQUE) {
        mu_gltf_set_text(writer, json, "alphaMode", mu_gltf_alpha_names[material->alpha]);
    }
    if (material->alpha == MU_ALPHA_MASK) {
        set_factor(writer, json, "alphaCutoff", material->alpha_cutoff, plain.alpha_cutoff);
    }
    if (material->double_sided) {
        mu_gltf_set(writer, json, "doubleSided", json_true());
    }
    for (uint32_t i = 0; i < material->texture_count; i++) {
        write_texture_use(writer, json, &material->textures[i]);
    }
    prune_empty_slots(json);
    update_slot_factor(writer, json, MU_SLOT_NORMAL, "scale", material->normal_scale);
    update_slot_factor(writer, json, MU_SLOT_OCCLUSION, "strength", material->occlusion_strength);
    if (json_object_size(json_object_get(json, pbr_key)) == 0) {
        json_object_del(json, pbr_key);
    }
    return json;
}

bool mu_gltf_write_materials(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    for (size_t i = 0; i < model->images.count; i++) {
        if (!write_image(writer, i)) {
            return false;
        }
    }
    for (size_t i = 0; i < model->textures.count; i++) {
        mu_gltf_append(writer, writer->root, "textures", write_texture(writer, &model->textures.items[i]));
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        mu_gltf_append(writer, writer->root, "materials", write_material(writer, &model->materials.items[i]));
    }
    return true;
}
