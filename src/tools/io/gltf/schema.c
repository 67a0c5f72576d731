#include "tools/io/gltf/schema.h"

#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

const char *const mu_gltf_target_names[] = {"translation", "rotation", "scale", "weights", NULL};
const char *const mu_gltf_interpolation_names[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};
const char *const mu_gltf_alpha_names[] = {"OPAQUE", "MASK", "BLEND", NULL};

static const char *const type_names[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};

int32_t mu_gltf_find_name(const char *const *names, const char *name) {
    for (int32_t i = 0; name && names[i]; i++) {
        if (strcmp(names[i], name) == 0) {
            return i;
        }
    }
    return MU_NONE;
}

size_t mu_gltf_component_size(uint32_t component) {
    switch (component) {
    case MU_GLTF_BYTE:
    case MU_GLTF_UNSIGNED_BYTE:
        return 1;
    case MU_GLTF_SHORT:
    case MU_GLTF_UNSIGNED_SHORT:
        return 2;
    case MU_GLTF_UNSIGNED_INT:
    case MU_GLTF_FLOAT:
        return 4;
    default:
        return 0;
    }
}

uint32_t mu_gltf_type_width(const char *type) {
    for (uint32_t width = 1; type && width < MU_COUNT(type_names); width++) {
        if (type_names[width] && strcmp(type_names[width], type) == 0) {
            return width;
        }
    }
    return 0;
}

const char *mu_gltf_type_name(uint32_t width) {
    return width < MU_COUNT(type_names) ? type_names[width] : NULL;
}

json_t *mu_gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

bool mu_gltf_is_index(const json_t *index, const json_t *list) {
    double value = json_number_value(index);
    return json_is_number(index) && value >= 0 && value < (double)json_array_size(list);
}

void mu_gltf_remove(json_t *object, const char *group, const char *key) {
    json_t *members = json_object_get(object, group);
    if (json_object_del(members, key) == 0 && json_object_size(members) == 0) {
        json_object_del(object, group);
    }
}

void mu_gltf_remove_chain(json_t *node) {
    mu_gltf_remove(node, "extensions", MU_GLTF_LOD);
    mu_gltf_remove(node, "extras", MU_GLTF_COVERAGE);
    mu_gltf_remove(node, "extras", MU_GLTF_STAND_IN);
    mu_gltf_remove(node, "extras", MU_GLTF_BY_PICTURE);
}

const char *mu_gltf_pointer_of(const json_t *target) {
    return json_string_value(json_object_get(mu_gltf_extension(target, MU_GLTF_POINTER), "pointer"));
}

int32_t mu_gltf_take_index(const char **text, const char *prefix, size_t count) {
    if (!*text || !mu_text_starts_with(*text, prefix)) {
        return MU_NONE;
    }
    char *rest;
    const char *digits = *text + strlen(prefix);
    unsigned long index = strtoul(digits, &rest, 10);
    if (rest == digits || index >= count) {
        return MU_NONE;
    }
    *text = rest;
    return (int32_t)index;
}

bool mu_gltf_is_invisible(const json_t *node) {
    return json_is_false(json_object_get(mu_gltf_extension(node, MU_GLTF_VISIBILITY), "visible"));
}

const json_t *mu_gltf_extension_source(const json_t *texture) {
    static const char *const names[] = {"EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu",
                                        "MSFT_texture_dds"};
    const json_t *source = NULL;
    for (size_t i = 0; !source && i < MU_COUNT(names); i++) {
        source = json_object_get(mu_gltf_extension(texture, names[i]), "source");
    }
    return source;
}

bool mu_gltf_is_texture_slot(const char *key, const json_t *value) {
    static const char suffix[] = "Texture";
    size_t length = strlen(key);
    return json_is_object(value) && length >= strlen(suffix) &&
           strcmp(key + length - strlen(suffix), suffix) == 0;
}

float mu_gltf_slot_factor(const json_t *material, const char *slot, const char *key) {
    const json_t *number = json_object_get(json_object_get(material, slot), key);
    return json_is_number(number) ? (float)json_number_value(number) : 1;
}
