#include "tools/model/drawn_material.h"

#include "tools/model/passthrough.h"

#include <string.h>

#define SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"
#define CLEAREST_GLASS 0.2F // opacity: its reflections always show

// Release `root` when done with the result.
static const json_t *find_extension(mu_passthrough_json passthrough, const char *name, json_t **root) {
    *root = mu_passthrough_parse(passthrough);
    return json_object_get(json_object_get(*root, "extensions"), name);
}

static float number_or(const json_t *value, float fallback) {
    return json_is_number(value) ? mu_clamp((float)json_number_value(value), 0, 1) : fallback;
}

mu_material mu_material_as_drawn(const mu_material *material) {
    mu_material drawn = *material;
    json_t *root;
    const json_t *glossy = find_extension(material->passthrough, SPECULAR_GLOSSINESS, &root);
    if (glossy) {
        for (size_t i = 0; i < 4; i++) {
            drawn.base_colour[i] = number_or(json_array_get(json_object_get(glossy, "diffuseFactor"), i), 1);
        }
        drawn.metallic = 0;
        drawn.roughness = 1 - number_or(json_object_get(glossy, "glossinessFactor"), 1);
    }
    json_decref(root);
    const json_t *glass = find_extension(material->passthrough, "KHR_materials_transmission", &root);
    float transmission = number_or(json_object_get(glass, "transmissionFactor"), 0);
    if (transmission > 0) {
        drawn.base_colour[3] = (drawn.alpha == MU_ALPHA_OPAQUE ? 1 : drawn.base_colour[3]) *
                               (1 - (1 - CLEAREST_GLASS) * transmission);
        drawn.alpha = MU_ALPHA_BLEND;
    }
    json_decref(root);
    return drawn;
}

bool mu_material_is_unlit(const mu_material *material) {
    json_t *root;
    bool is_unlit = find_extension(material->passthrough, "KHR_materials_unlit", &root) != NULL;
    json_decref(root);
    return is_unlit;
}

const mu_texture_use *mu_material_drawn_texture(const mu_material *material, const char *slot) {
    const mu_texture_use *diffuse =
        strcmp(slot, MU_SLOT_BASE_COLOUR) == 0
            ? mu_material_find_texture(material, "extensions/" SPECULAR_GLOSSINESS "/diffuseTexture")
            : NULL;
    return diffuse ? diffuse : mu_material_find_texture(material, slot);
}
