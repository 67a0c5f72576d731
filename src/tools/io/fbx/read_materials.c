// FBX's Phong materials, and the physically based ones of Maya and 3ds Max, as glTF's.
#include "tools/io/common/opacity.h"
#include "tools/io/fbx/reader.h"
#include "tools/support/text.h"

static const struct {
    const char *property;
    const char *slot;
} texture_slots[] = {
    {"DiffuseColor", MU_SLOT_BASE_COLOUR},
    {"Maya|baseColor", MU_SLOT_BASE_COLOUR},
    {"Maya|TEX_color_map", MU_SLOT_BASE_COLOUR},
    {"3dsMax|Parameters|base_color_map", MU_SLOT_BASE_COLOUR},
    {"3dsMax|main|base_color_map", MU_SLOT_BASE_COLOUR},
    {"3dsMax|main|baseColorMap", MU_SLOT_BASE_COLOUR},
    {"TransparentColor", MU_SLOT_OPACITY},
    {"TransparencyFactor", MU_SLOT_OPACITY},
    {"Maya|opacity", MU_SLOT_OPACITY},
    {"3dsMax|Parameters|cutout_map", MU_SLOT_OPACITY},
    {"3dsMax|main|opacity_map", MU_SLOT_OPACITY},
    {"3dsMax|main|normalMap", MU_SLOT_NORMAL},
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

static const char *slot_of(mu_bytes property) {
    for (size_t i = 0; i < MU_COUNT(texture_slots); i++) {
        if (mu_fbx_is(property, texture_slots[i].property)) {
            return texture_slots[i].slot;
        }
    }
    return NULL;
}

static void warn_of_left_out(const mu_fbx_reader *reader, const mu_fbx_object *material, const char *what,
                             mu_bytes property) {
    mu_warn(reader->job, "%s: material '%s' has %s on %.*s that is left out; set it again in the engine",
            reader->model->path, material->name, what, (int)MU_MIN(property.size, 80),
            (const char *)property.data);
}

static bool warn_if_animated(mu_fbx_reader *reader, const mu_fbx_object *material, const mu_fbx_link *link,
                             bool *warned) {
    bool varies = false;
    bool done = *warned || mu_fbx_link_varies(reader, link, &varies);
    if (varies) {
        warn_of_left_out(reader, material, "animation", link->property);
        *warned = true;
    }
    return done;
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
    if (!slot || (layered && mu_fbx_count_linked(&link->other->members, "Texture", NULL) > 1)) {
        warn_of_left_out(reader, object, slot ? "a layer" : "a texture", link->property);
    }
    if (!slot || mu_material_find_texture(material, slot)) {
        return true;
    }
    mu_texture_use use;
    if (!mu_fbx_use_texture(reader, object, texture, &use)) {
        return false;
    }
    if (use.texture == MU_NONE) {
        warn_of_left_out(reader, object, "a texture with no image", link->property);
    } else {
        use.slot = slot;
        material->textures[material->texture_count++] = use;
    }
    return true;
}

static double mean_of(const mu_fbx_object *object, const char *name, double fallback) {
    double first = mu_fbx_property_number(object, name, fallback);
    double vector[3] = {first, first, first};
    mu_fbx_property_vector(object, name, vector);
    return (vector[0] + vector[1] + vector[2]) / 3;
}

static float read_opacity(const mu_fbx_object *object) {
    double transparency =
        mu_fbx_property_number(object, "TransparencyFactor", 0) * mean_of(object, "TransparentColor", 0);
    // Some exporters write a transparency of one for an opaque material.
    double opacity = mu_fbx_property_number(object, "Opacity", transparency < 1 ? 1 - transparency : 1);
    opacity = fmin(opacity, 1 - mu_fbx_property_number(object, "3dsMax|Parameters|transparency", 0));
    return to_fraction(fmin(opacity, mean_of(object, "Maya|opacity", 1)));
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
    bool opacity_replaced = !ours && mu_material_find_texture(material, MU_SLOT_OPACITY);
    material->base_colour[3] = opacity_replaced ? 1 : read_opacity(object);
    bool has_alpha_map = mu_fbx_property_number(object, "Maya|use_opacity_map", 0) > 0; // Stingray's
    material->alpha = material->base_colour[3] < 1 || has_alpha_map ? MU_ALPHA_BLEND : MU_ALPHA_OPAQUE;
    double metal = reflection_is_metal ? mu_fbx_property_number(object, "ReflectionFactor", 0) : 0;
    metal = mu_fbx_number(mu_fbx_property(object, MU_FBX_METALLIC_ROUGHNESS_MAP), MU_FBX_PROPERTY_VALUE + 2,
                          metal);
    double roughness = 1 - sqrt(mu_fbx_property_number(object, "ShininessExponent", 0)) / 10;
    material->metallic =
        to_fraction(mu_fbx_property_number(object, first_present(object, metalnesses), metal));
    material->roughness =
        to_fraction(mu_fbx_property_number(object, first_present(object, roughnesses), roughness));
}

static bool read_material(mu_fbx_reader *reader, mu_fbx_object *object) {
    enum {
        SLOT_COUNT = 6
    };
    mu_model *model = reader->model;
    mu_material material = mu_material_default();
    material.name = mu_arena_string(&model->arena, object->name);
    material.textures = MU_NEW(&model->arena, mu_texture_use, SLOT_COUNT);
    bool done = mu_job_check(reader->job, &model->arena);
    bool warned = false;
    for (size_t i = 0; done && i < object->members.count; i++) {
        const mu_fbx_link *link = &object->members.items[i];
        done =
            use_texture(reader, object, link, &material) && warn_if_animated(reader, object, link, &warned);
    }
    read_factors(object, reader->creator, &material);
    object->made = (int32_t)model->materials.count;
    return done &&
           (MU_LIST_PUSH(&model->arena, &model->materials, material) || mu_fail_memory(&reader->job->error));
}

bool mu_fbx_read_materials(mu_fbx_reader *reader) {
    bool done = mu_fbx_read_embedded_images(reader);
    for (size_t i = 0; done && i < reader->scene.object_count; i++) {
        mu_fbx_object *object = &reader->scene.objects[i];
        done = !mu_fbx_object_is(object, "Material", NULL) || read_material(reader, object);
    }
    return done && mu_fbx_name_images(reader) && mu_merge_opacity_maps(reader->job, reader->model);
}
