// Building the document's JSON.
#include "tools/io/gltf/writer.h"

#include <string.h>

void mu_gltf_set(mu_gltf_writer *writer, json_t *object, const char *key, json_t *value) {
    writer->scratch.failed |= json_object_set_new(object, key, value) != 0;
}

void mu_gltf_set_integer(mu_gltf_writer *writer, json_t *object, const char *key, int64_t value) {
    mu_gltf_set(writer, object, key, json_integer(value));
}

void mu_gltf_set_index(mu_gltf_writer *writer, json_t *object, const char *key, int32_t index) {
    if (index != MU_NONE) {
        mu_gltf_set_integer(writer, object, key, index);
    }
}

void mu_gltf_set_text(mu_gltf_writer *writer, json_t *object, const char *key, const char *text) {
    mu_gltf_set(writer, object, key, json_string(text));
}

void mu_gltf_set_numbers(mu_gltf_writer *writer, json_t *object, const char *key, const float *values,
                         size_t count, const float *fallback) {
    json_object_del(object, key);
    if (fallback && memcmp(values, fallback, count * sizeof *values) == 0) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        mu_gltf_append(writer, object, key, mu_gltf_number_value(writer, values[i]));
    }
}

int32_t mu_gltf_append(mu_gltf_writer *writer, json_t *object, const char *key, json_t *value) {
    if (!json_is_array(json_object_get(object, key))) {
        mu_gltf_set(writer, object, key, json_array());
    }
    json_t *list = json_object_get(object, key);
    writer->scratch.failed |= json_array_append_new(list, value) != 0;
    return (int32_t)json_array_size(list) - 1;
}

json_t *mu_gltf_member(mu_gltf_writer *writer, json_t *object, const char *key) {
    if (!json_is_object(json_object_get(object, key))) {
        mu_gltf_set(writer, object, key, json_object());
    }
    return json_object_get(object, key);
}

json_t *mu_gltf_begin(mu_gltf_writer *writer, const char *name, mu_passthrough_json passthrough) {
    json_t *object = mu_passthrough_parse(passthrough);
    writer->scratch.failed |= !object;
    if (name && name[0]) {
        mu_gltf_set_text(writer, object, "name", name);
    }
    return object;
}

json_t *mu_gltf_number_value(mu_gltf_writer *writer, float value) {
    writer->not_finite |= !isfinite(value);
    return json_real(isfinite(value) ? value : 0);
}
