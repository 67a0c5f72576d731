// FBX's Phong materials, and the physically based ones of Maya and 3ds Max, as glTF's.
#include "tools/io/common/links.h"
#include "tools/io/fbx/reader.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <string.h>

static const struct {
    const char *property;
    const char *slot;
} texture_slots[] = {
    {"DiffuseColor", MU_SLOT_BASE_COLOUR},
    {"Maya|baseColor", MU_SLOT_BASE_COLOUR},
    {"Maya|TEX_color_map", MU_SLOT_BASE_COLOUR},
    {"3dsMax|Parameters|base_color_map", MU_SLOT_BASE_COLOUR},
    {"3dsMax|main|base_color_map", MU_SLOT_BASE_COLOUR},
    {"NormalMap", MU_SLOT_NORMAL},
    {"Maya|normalCamera", MU_SLOT_NORMAL},
    {"Maya|TEX_normal_map", MU_SLOT_NORMAL},
    {"3dsMax|main|norm_map", MU_SLOT_NORMAL},
    {"EmissiveColor", MU_SLOT_EMISSIVE},
    {"Maya|emissionColor", MU_SLOT_EMISSIVE},
    {"Maya|TEX_emissive_map", MU_SLOT_EMISSIVE},
    {"3dsMax|Parameters|emit_color_map", MU_SLOT_EMISSIVE},
    {"3dsMax|main|emit_color_map", MU_SLOT_EMISSIVE},
    {"Maya|TEX_ao_map", MU_SLOT_OCCLUSION},
    {"3dsMax|main|ao_map", MU_SLOT_OCCLUSION},
    {MU_FBX_OCCLUSION_MAP, MU_SLOT_OCCLUSION},
    {MU_FBX_METALLIC_ROUGHNESS_MAP, MU_SLOT_METALLIC_ROUGHNESS},
};

static const char *const base_colours[] = {
    "Maya|baseColor",        "Maya|base_color", "3dsMax|Parameters|base_color",
    "3dsMax|main|basecolor", "DiffuseColor",    NULL};
static const char *const metalnesses[] = {"Maya|metalness", "Maya|metallic", "3dsMax|Parameters|metalness",
                                          "3dsMax|main|metalness", NULL};
static const char *const roughnesses[] = {"Maya|specularRoughness", "Maya|roughness",
                                          "3dsMax|Parameters|roughness", "3dsMax|main|roughness", NULL};

static float to_fraction(double number) {
    return number > 0 ? (float)fmin(number, 1) : 0; // NaN too
}

// The first of the properties that the object has, or the last.
static const char *first_present(const mu_fbx_object *object, const char *const *names) {
    while (names[1] && !mu_fbx_property(object, names[0])) {
        names++;
    }
    return names[0];
}

static const char *file_name_of(const char *path) {
    const char *name = mu_path_name(path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

static bool read_content(mu_fbx_reader *reader, const mu_fbx_object *video, mu_image *image) {
    const mu_fbx_record *content = mu_fbx_child(video->record, "Content");
    mu_buffer bytes = mu_buffer_make(&reader->model->arena);
    for (size_t i = 0; content && i < content->value_count; i++) {
        const mu_fbx_value *piece = &content->values[i];
        if (reader->document.binary) {
            mu_buffer_append(&bytes, piece->bytes.data, piece->bytes.size);
        } else if (!mu_buffer_from_base64(&bytes, piece->bytes)) {
            return MU_FBX_DAMAGED(&reader->document, content->offset, "an embedded texture is not in base64");
        }
    }
    image->encoded = mu_buffer_bytes(&bytes);
    image->mime_type = mu_image_mime_type(image->encoded);
    return mu_job_check(reader->job, &reader->model->arena);
}

// The path in the file is often one on the artist's machine, so the usual folders are tried too.
static bool read_linked_file(mu_fbx_reader *reader, mu_image *image) {
    mu_model *model = reader->model;
    const char *stem = mu_path_stem(&reader->arena, model->path);
    const char *name = file_name_of(image->uri);
    const char *candidates[] = {
        image->uri,
        name,
        stem ? mu_arena_format(&reader->arena, "%s.fbm/%s", stem, name) : NULL,
        mu_arena_format(&reader->arena, "textures/%s", name),
        mu_arena_format(&reader->arena, "Textures/%s", name),
    };
    for (size_t i = 0; i < MU_COUNT(candidates) && !reader->arena.failed; i++) {
        mu_link link;
        if (!mu_link_read(reader->job, &model->arena, model->path, candidates[i], reader->allow_outside_files,
                          &link)) {
            return false;
        }
        if (link.state == MU_LINK_FOUND) {
            image->uri = mu_arena_string(&model->arena, candidates[i]);
            image->encoded = link.bytes;
            image->mime_type = mu_image_mime_type(link.bytes);
            return true;
        }
    }
    return mu_job_check(reader->job, &reader->arena) &&
           mu_link_read_image(reader->job, model, reader->allow_outside_files, image);
}

static const char *stated_path(mu_fbx_reader *reader, const mu_fbx_object *object) {
    static const char *const fields[] = {"RelativeFilename", "FileName", "Filename"};
    mu_bytes path = {0};
    for (size_t i = 0; i < MU_COUNT(fields) && path.size == 0; i++) {
        path = mu_fbx_text(mu_fbx_child(object->record, fields[i]), 0);
    }
    return mu_fbx_string(&reader->document, &reader->model->arena, path);
}

// Of several videos of one file, only the first has the content. Images are named after their paths
// until all are read, so that the others find it.
static int32_t find_image(const mu_model *model, const char *path) {
    for (size_t i = 0; path[0] && i < model->images.count; i++) {
        if (strcmp(model->images.items[i].name, path) == 0) {
            return (int32_t)i;
        }
    }
    return MU_NONE;
}

static bool read_embedded_images(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    for (size_t i = 0; i < reader->scene.object_count; i++) {
        mu_fbx_object *video = &reader->scene.objects[i];
        mu_image image = {0};
        if (mu_fbx_object_is(video, "Video", NULL) && !read_content(reader, video, &image)) {
            return false;
        }
        if (image.encoded.size > 0) {
            image.name = stated_path(reader, video);
            video->made = (int32_t)model->images.count;
            MU_LIST_PUSH(&model->arena, &model->images, image);
        }
    }
    return mu_job_check(reader->job, &model->arena);
}

// A texture that names no file, as a procedural one does, gets no image.
static bool find_texture_image(mu_fbx_reader *reader, const mu_fbx_object *texture, int32_t *index) {
    mu_model *model = reader->model;
    const mu_fbx_object *video = mu_fbx_first_linked(&texture->members, "Video", NULL);
    const char *path = stated_path(reader, texture);
    path = path && !path[0] && video ? stated_path(reader, video) : path;
    if (!path) {
        return mu_fail_memory(&reader->job->error);
    }
    *index = video && video->made != MU_NONE ? video->made : find_image(model, path);
    if (*index != MU_NONE || !path[0]) {
        return true;
    }
    mu_image image = {.name = path, .mime_type = "", .uri = path};
    *index = (int32_t)model->images.count;
    return read_linked_file(reader, &image) &&
           (MU_LIST_PUSH(&model->arena, &model->images, image) || mu_fail_memory(&reader->job->error));
}

static bool read_texture(mu_fbx_reader *reader, mu_fbx_object *object) {
    mu_model *model = reader->model;
    mu_texture texture = {.name = mu_arena_string(&model->arena, object->name)};
    texture.wrap[0] = mu_fbx_property_integer(object, "WrapModeU", 0) ? MU_TEXTURE_CLAMP : MU_TEXTURE_REPEAT;
    texture.wrap[1] = mu_fbx_property_integer(object, "WrapModeV", 0) ? MU_TEXTURE_CLAMP : MU_TEXTURE_REPEAT;
    if (!find_texture_image(reader, object, &texture.image)) {
        return false;
    }
    if (texture.image != MU_NONE) {
        object->made = (int32_t)model->textures.count;
        MU_LIST_PUSH(&model->arena, &model->textures, texture);
    }
    return mu_job_check(reader->job, &model->arena);
}

// The number of the set that the texture names, in the first mesh that has the material.
static uint32_t find_uv_set(const mu_fbx_object *material, const mu_fbx_object *texture) {
    mu_bytes wanted = mu_fbx_text(mu_fbx_property(texture, "UVSet"), MU_FBX_PROPERTY_VALUE);
    const mu_fbx_object *fbx_node = mu_fbx_first_linked(&material->owners, "Model", NULL);
    const mu_fbx_object *geometry =
        fbx_node ? mu_fbx_first_linked(&fbx_node->members, "Geometry", "Mesh") : NULL;
    const mu_fbx_record *mesh = geometry ? geometry->record : NULL;
    uint32_t set = 0;
    MU_FBX_EACH(layer, mesh) {
        if (mu_fbx_is(layer->name, "LayerElementUV")) {
            mu_bytes name = mu_fbx_text(mu_fbx_child(layer, "Name"), 0);
            if (mu_fbx_same(name, wanted)) {
                return set;
            }
            set++;
        }
    }
    return 0;
}

static void warn_of_tiling(const mu_fbx_reader *reader, const mu_fbx_object *texture) {
    double offset[3] = {0, 0, 0};
    double turn[3] = {0, 0, 0};
    double scale[3] = {1, 1, 1};
    mu_fbx_property_vector(texture, "Translation", offset);
    mu_fbx_property_vector(texture, "Rotation", turn);
    mu_fbx_property_vector(texture, "Scaling", scale);
    if (fabs(offset[0]) + fabs(offset[1]) + fabs(turn[2]) + fabs(scale[0] - 1) + fabs(scale[1] - 1) > 1e-4) {
        mu_warn(reader->job,
                "%s: the tiling and offset of texture '%s' are not read; apply them to the mesh's UVs",
                reader->model->path, texture->name);
    }
}

static const char *slot_of(mu_bytes property) {
    for (size_t i = 0; i < MU_COUNT(texture_slots); i++) {
        if (mu_fbx_is(property, texture_slots[i].property)) {
            return texture_slots[i].slot;
        }
    }
    return NULL;
}

static bool use_texture(mu_fbx_reader *reader, const mu_fbx_object *object, const mu_fbx_link *link,
                        mu_material *material) {
    bool layered = mu_fbx_object_is(link->other, "LayeredTexture", NULL);
    mu_fbx_object *texture =
        layered ? mu_fbx_first_linked(&link->other->members, "Texture", NULL) : link->other;
    const char *slot = slot_of(link->property);
    if (!texture || !mu_fbx_object_is(texture, "Texture", NULL)) {
        return true;
    }
    if (mu_fbx_is(link->property, "TransparentColor") || mu_fbx_is(link->property, "TransparencyFactor")) {
        material->alpha = MU_ALPHA_BLEND;
        return true;
    }
    if (!slot || layered) {
        mu_warn(reader->job,
                "%s: material '%s' has a %s on %.*s that is left out; set it again in the engine",
                reader->model->path, object->name, slot ? "layer" : "texture",
                (int)MU_MIN(link->property.size, 80), (const char *)link->property.data);
    }
    if (!slot || mu_material_find_texture(material, slot)) {
        return true;
    }
    if (texture->made == MU_NONE && !read_texture(reader, texture)) {
        return false;
    }
    if (texture->made != MU_NONE) {
        warn_of_tiling(reader, texture);
        material->textures[material->texture_count++] =
            (mu_texture_use){.slot = slot, .texture = texture->made, .uv_set = find_uv_set(object, texture)};
    }
    return true;
}

static float read_opacity(const mu_fbx_object *object) {
    double colour[3] = {0, 0, 0};
    mu_fbx_property_vector(object, "TransparentColor", colour);
    double transparency =
        mu_fbx_property_number(object, "TransparencyFactor", 0) * (colour[0] + colour[1] + colour[2]) / 3;
    // Some exporters write a transparency of one for an opaque material.
    return to_fraction(mu_fbx_property_number(object, "Opacity", transparency < 1 ? 1 - transparency : 1));
}

// In FBX a texture replaces its colour, where in glTF it multiplies it. Our own files mean the second.
static void read_factors(const mu_fbx_object *object, const char *creator, mu_material *material) {
    bool ours = mu_text_starts_with(creator, "Muster");
    bool reflection_is_metal = ours || mu_text_starts_with(creator, "Blender");
    double colour[3] = {1, 1, 1};
    double glow[3] = {0, 0, 0};
    if (ours || !mu_material_find_texture(material, MU_SLOT_BASE_COLOUR)) {
        mu_fbx_property_vector(object, first_present(object, base_colours), colour);
    }
    mu_fbx_property_vector(object, "EmissiveColor", glow);
    bool glow_replaced = !ours && mu_material_find_texture(material, MU_SLOT_EMISSIVE);
    for (size_t i = 0; i < 3; i++) {
        material->base_colour[i] = to_fraction(colour[i]);
        material->emissive[i] =
            to_fraction((glow_replaced ? 1 : glow[i]) * mu_fbx_property_number(object, "EmissiveFactor", 1));
    }
    material->base_colour[3] = read_opacity(object);
    material->alpha = material->base_colour[3] < 1 ? MU_ALPHA_BLEND : material->alpha;
    double metal = reflection_is_metal ? mu_fbx_property_number(object, "ReflectionFactor", 0) : 0;
    metal = mu_fbx_number(mu_fbx_property(object, MU_FBX_METALLIC_ROUGHNESS_MAP), MU_FBX_PROPERTY_VALUE + 2,
                          metal);
    double roughness = 1 - sqrt(mu_fbx_property_number(object, "ShininessExponent", 0)) / 10;
    material->metallic =
        to_fraction(mu_fbx_property_number(object, first_present(object, metalnesses), metal));
    material->roughness =
        to_fraction(mu_fbx_property_number(object, first_present(object, roughnesses), roughness));
}

static bool read_material(mu_fbx_reader *reader, mu_fbx_object *object, const char *creator) {
    enum {
        SLOT_COUNT = 5
    };
    mu_model *model = reader->model;
    mu_material material = mu_material_default();
    material.name = mu_arena_string(&model->arena, object->name);
    material.textures = MU_NEW(&model->arena, mu_texture_use, SLOT_COUNT);
    bool done = mu_job_check(reader->job, &model->arena);
    for (size_t i = 0; done && i < object->members.count; i++) {
        done = use_texture(reader, object, &object->members.items[i], &material);
    }
    read_factors(object, creator, &material);
    object->made = (int32_t)model->materials.count;
    return done &&
           (MU_LIST_PUSH(&model->arena, &model->materials, material) || mu_fail_memory(&reader->job->error));
}

bool mu_fbx_read_materials(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    const mu_fbx_record *header = mu_fbx_child(reader->document.records.items, "FBXHeaderExtension");
    const char *creator =
        mu_fbx_string(&reader->document, &reader->arena, mu_fbx_text(mu_fbx_child(header, "Creator"), 0));
    bool done = mu_job_check(reader->job, &reader->arena) && read_embedded_images(reader);
    for (size_t i = 0; done && i < reader->scene.object_count; i++) {
        mu_fbx_object *object = &reader->scene.objects[i];
        done = !mu_fbx_object_is(object, "Material", NULL) || read_material(reader, object, creator);
    }
    for (size_t i = 0; done && i < model->images.count; i++) {
        mu_image *image = &model->images.items[i];
        image->name = mu_path_stem(&model->arena, file_name_of(image->name));
    }
    return done && mu_job_check(reader->job, &model->arena);
}
