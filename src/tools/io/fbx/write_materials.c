// Materials as Phong, by the conventions of Blender's exporter, with their images embedded.
#include "tools/image/codec.h"
#include "tools/io/fbx/writer.h"
#include "tools/model/drawn_material.h"
#include "tools/support/path.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *slot;
    const char *property;
    bool is_ours; // not one that FBX defines
} texture_slots[] = {
    {MU_SLOT_BASE_COLOUR, "DiffuseColor", false},
    {MU_SLOT_NORMAL, "NormalMap", false},
    {MU_SLOT_EMISSIVE, "EmissiveColor", false},
    {MU_SLOT_OCCLUSION, MU_FBX_OCCLUSION_MAP, true},
    {MU_SLOT_METALLIC_ROUGHNESS, MU_FBX_METALLIC_ROUGHNESS_MAP, true},
};

// Unity and Unreal read no WebP.
static void conform_image(mu_fbx_writer *writer, mu_image *image) {
    mu_pixels pixels = {0};
    if (writer->failed || image->encoded.size == 0 || strcmp(image->mime_type, "image/webp") != 0) {
        return;
    }
    writer->failed =
        !mu_image_decode(writer->job, &writer->arena, image->encoded, &pixels) ||
        (pixels.rgba && !mu_image_encode_png(writer->job, &writer->arena, &pixels, &image->encoded));
    if (pixels.rgba) {
        image->mime_type = "image/png";
    } else if (!writer->failed) {
        mu_warn(writer->job, "%s: image '%s' cannot be decoded, and stays WebP; save it as PNG or JPEG",
                writer->model->path, image->name);
    }
    mu_arena_release(&writer->arena, pixels.rgba);
}

// Importers unpack an embedded image under this name, so it is plain, and differs from all others.
static const char *embedded_name(mu_fbx_writer *writer, int32_t index) {
    const mu_image *image = &writer->images[index];
    const char *type = strrchr(image->mime_type, '/');
    const char *extension = type ? type + 1 : image->uri ? mu_path_extension(image->uri) : "";
    extension += strcspn(extension, ".") < strlen(extension) ? strcspn(extension, ".") + 1 : 0;
    const char *stem = image->name[0] ? image->name : mu_path_stem(&writer->arena, writer->model->path);
    char *name =
        stem ? mu_arena_format(&writer->arena, "%.60s_%d.%.8s", stem, index, extension[0] ? extension : "tga")
             : NULL;
    const char *dot = name ? strrchr(name, '.') : NULL;
    for (char *at = name; at && *at; at++) {
        bool plain = (*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || (*at >= '0' && *at <= '9');
        *at = plain || at == dot ? *at : '_';
    }
    return name;
}

static const char *file_name(mu_fbx_writer *writer, int32_t index) {
    const mu_image *image = &writer->images[index];
    const char *name = image->encoded.size == 0 && image->uri ? image->uri : embedded_name(writer, index);
    return name ? name : "";
}

static int64_t video_id(mu_fbx_writer *writer, int32_t index, const char *file) {
    mu_fbx_emitter *emit = &writer->emit;
    const mu_image *image = &writer->images[index];
    if (writer->video_ids[index] == 0) {
        writer->video_ids[index] = mu_fbx_open_object(writer, MU_FBX_VIDEO, file, "Video", "Clip");
        mu_fbx_text_record(emit, "Type", "Clip");
        mu_fbx_open(emit, "Properties70");
        mu_fbx_path_property(emit, "Path", file); // without it, Autodesk's reader unpacks nothing
        mu_fbx_close(emit);
        mu_fbx_int_record(emit, "UseMipMap", 0);
        mu_fbx_text_record(emit, "Filename", file);
        mu_fbx_text_record(emit, "RelativeFilename", file);
        if (image->encoded.size > 0) {
            mu_fbx_open(emit, "Content");
            mu_fbx_put_raw(emit, image->encoded);
            mu_fbx_close(emit);
        }
        mu_fbx_close(emit);
    }
    return writer->video_ids[index];
}

// V runs the other way in FBX.
static void write_tiling(mu_fbx_writer *writer, const mu_texture_use *use) {
    const float(*rows)[3] = use->uv_transform;
    const double offset[3] = {rows[0][2], 1.0 - rows[1][1] - rows[1][2], 0};
    const double scale[3] = {rows[0][0], rows[1][1], 1};
    mu_fbx_vector_property(&writer->emit, "Translation", MU_FBX_VECTOR, offset);
    mu_fbx_vector_property(&writer->emit, "Scaling", MU_FBX_VECTOR, scale);
    if (rows[0][1] != 0 || rows[1][0] != 0) {
        mu_warn(writer->job,
                "%s: a texture's rotation is left out of the FBX file; apply it to the mesh's UVs",
                writer->model->path);
    }
}

static int64_t write_texture(mu_fbx_writer *writer, const mu_texture_use *use) {
    mu_fbx_emitter *emit = &writer->emit;
    const mu_texture *texture = &writer->model->textures.items[use->texture];
    if (writer->video_ids[texture->image] == 0) {
        conform_image(writer, &writer->images[texture->image]);
    }
    const char *file = file_name(writer, texture->image);
    int64_t video = video_id(writer, texture->image, file);
    char uv_set[16];
    snprintf(uv_set, sizeof uv_set, "UV%u", use->uv_set);
    int64_t id =
        mu_fbx_open_object(writer, MU_FBX_TEXTURE, texture->name[0] ? texture->name : file, "Texture", "");
    mu_fbx_text_record(emit, "Type", "TextureVideoClip");
    mu_fbx_int_record(emit, "Version", 202);
    mu_fbx_open(emit, "Properties70");
    mu_fbx_text_property(emit, "UVSet", uv_set);
    mu_fbx_number_property(emit, "UseMaterial", MU_FBX_BOOL, 1);
    mu_fbx_number_property(emit, "WrapModeU", MU_FBX_ENUM, texture->wrap[0] == MU_TEXTURE_CLAMP);
    mu_fbx_number_property(emit, "WrapModeV", MU_FBX_ENUM, texture->wrap[1] == MU_TEXTURE_CLAMP);
    if (use->transformed) {
        write_tiling(writer, use);
    }
    mu_fbx_close(emit);
    mu_fbx_open(emit, "Media");
    mu_fbx_put_name(emit, file, "Video");
    mu_fbx_close(emit);
    mu_fbx_text_record(emit, "FileName", file);
    mu_fbx_text_record(emit, "RelativeFilename", file);
    mu_fbx_close(emit);
    mu_fbx_connect(writer, video, id, NULL);
    return id;
}

static const mu_texture_use *find_use(const mu_model *model, const mu_material *material, size_t slot) {
    const mu_texture_use *use = mu_material_drawn_texture(material, texture_slots[slot].slot);
    return use && model->textures.items[use->texture].image != MU_NONE ? use : NULL;
}

static void write_factors(mu_fbx_writer *writer, const mu_material *material) {
    static const double white[3] = {1, 1, 1};
    mu_fbx_emitter *emit = &writer->emit;
    const double colour[3] = {material->base_colour[0], material->base_colour[1], material->base_colour[2]};
    const double glow[3] = {material->emissive[0], material->emissive[1], material->emissive[2]};
    double opacity = material->alpha == MU_ALPHA_OPAQUE ? 1 : material->base_colour[3];
    double shininess = pow(10 * (1.0 - material->roughness), 2);
    // Without the map that it multiplies, a factor of one would make the whole model metal.
    bool metal_is_mapped = mu_material_find_texture(material, MU_SLOT_METALLIC_ROUGHNESS);
    mu_fbx_open(emit, "Properties70");
    mu_fbx_vector_property(emit, "DiffuseColor", MU_FBX_COLOUR, colour);
    mu_fbx_number_property(emit, "DiffuseFactor", MU_FBX_ANIMATABLE, 1);
    mu_fbx_vector_property(emit, "EmissiveColor", MU_FBX_COLOUR, glow);
    mu_fbx_number_property(emit, "EmissiveFactor", MU_FBX_ANIMATABLE, 1);
    mu_fbx_vector_property(emit, "TransparentColor", MU_FBX_COLOUR, white);
    mu_fbx_number_property(emit, "TransparencyFactor", MU_FBX_ANIMATABLE, 1 - opacity);
    mu_fbx_number_property(emit, "Opacity", MU_FBX_DOUBLE, opacity);
    mu_fbx_number_property(emit, "SpecularFactor", MU_FBX_ANIMATABLE, 0.25);
    mu_fbx_number_property(emit, "ShininessExponent", MU_FBX_ANIMATABLE, shininess);
    mu_fbx_number_property(emit, "Shininess", MU_FBX_DOUBLE, shininess);
    mu_fbx_number_property(emit, "ReflectionFactor", MU_FBX_ANIMATABLE,
                           metal_is_mapped ? 0 : material->metallic);
    for (size_t slot = 0; slot < MU_COUNT(texture_slots); slot++) {
        if (texture_slots[slot].is_ours && find_use(writer->model, material, slot)) {
            const double factors[3] = {1, material->roughness, material->metallic}; // by the map's channels
            mu_fbx_vector_property(emit, texture_slots[slot].property, MU_FBX_USER_COLOUR, factors);
        }
    }
    mu_fbx_close(emit);
}

static int64_t write_material(mu_fbx_writer *writer, const mu_material *material, const char *name) {
    mu_fbx_emitter *emit = &writer->emit;
    int64_t id = mu_fbx_open_object(writer, MU_FBX_MATERIAL, name, "Material", "");
    mu_fbx_int_record(emit, "Version", 102);
    mu_fbx_text_record(emit, "ShadingModel", "Phong");
    mu_fbx_int_record(emit, "MultiLayer", 0);
    write_factors(writer, material);
    mu_fbx_close(emit);
    uint32_t written = 0;
    for (size_t slot = 0; slot < MU_COUNT(texture_slots); slot++) {
        const mu_texture_use *use = find_use(writer->model, material, slot);
        if (!use) {
            continue;
        }
        int64_t texture = write_texture(writer, use);
        mu_fbx_connect(writer, texture, id, texture_slots[slot].property);
        if (strcmp(texture_slots[slot].slot, MU_SLOT_BASE_COLOUR) == 0 &&
            material->alpha != MU_ALPHA_OPAQUE) {
            mu_fbx_connect(writer, texture, id, "TransparentColor");
        }
        written++;
    }
    if (written < material->texture_count) {
        mu_warn(writer->job,
                "%s: material '%s' has textures that FBX has no place for; set them in the engine",
                writer->model->path, material->name);
    }
    return id;
}

// Engines tell materials apart by name, and may share them among the models of a folder.
static const char *material_name(mu_fbx_writer *writer, size_t index) {
    const mu_model *model = writer->model;
    const char *name = index < model->materials.count ? model->materials.items[index].name : "";
    bool usable = name[0];
    for (size_t earlier = 0; usable && earlier < index; earlier++) {
        usable = strcmp(model->materials.items[earlier].name, name) != 0;
    }
    if (usable) {
        return name;
    }
    const char *stem = name[0] ? name : mu_path_stem(&writer->arena, model->path);
    return stem ? mu_arena_format(&writer->arena, "%s_%zu", stem, index) : NULL;
}

int64_t mu_fbx_material_id(mu_fbx_writer *writer, int32_t material) {
    const mu_model *model = writer->model;
    size_t index = material == MU_NONE ? model->materials.count : (size_t)material;
    if (writer->material_ids[index] == 0) {
        mu_material plain = mu_material_default();
        plain.metallic = 0;
        mu_material drawn =
            material == MU_NONE ? plain : mu_material_as_drawn(&model->materials.items[index]);
        writer->material_ids[index] = write_material(writer, &drawn, material_name(writer, index));
    }
    return writer->material_ids[index];
}
