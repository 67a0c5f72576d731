// Accessors of every component type: interleaved, normalised and sparse.
#include "tools/io/gltf/reader.h"

#include <string.h>

// Elements in a buffer view.
typedef struct elements {
    const uint8_t *data; // NULL: all zero
    size_t stride;
    uint32_t component;
    uint32_t width;
    uint32_t count;
} elements;

// Copies element `from` of a view into row `to` of the unpacked values.
typedef void element_copier(const elements *source, uint32_t from, void *values, uint32_t to);

static int64_t integer_at(const uint8_t *data, uint32_t component) {
    switch (component) {
    case MU_GLTF_BYTE:
        return (int8_t)data[0];
    case MU_GLTF_UNSIGNED_BYTE:
        return data[0];
    case MU_GLTF_SHORT:
        return (int16_t)(data[0] | data[1] << 8);
    case MU_GLTF_UNSIGNED_SHORT:
        return data[0] | data[1] << 8;
    default:
        return data[0] | data[1] << 8 | data[2] << 16 | (int64_t)data[3] << 24;
    }
}

static void copy_floats(const elements *source, uint32_t from, void *values, uint32_t to) {
    const uint8_t *data = source->data + from * source->stride;
    float *row = (float *)values + (size_t)to * source->width;
    if (source->component == MU_GLTF_FLOAT) {
        memcpy(row, data, source->width * sizeof(float));
        return;
    }
    size_t size = mu_gltf_component_size(source->component);
    for (uint32_t i = 0; i < source->width; i++) {
        row[i] = (float)integer_at(data + i * size, source->component);
    }
}

static void copy_index(const elements *source, uint32_t from, void *values, uint32_t to) {
    ((uint32_t *)values)[to] = (uint32_t)integer_at(source->data + from * source->stride, source->component);
}

// Points `found`, whose type and count are set, at the view that `json` names.
static bool locate(mu_gltf_reader *reader, int32_t accessor, const json_t *json, elements *found) {
    int32_t view = mu_gltf_required_index(reader, json, "bufferView", "bufferViews");
    uint64_t offset = mu_gltf_integer(reader, json, "byteOffset", 0);
    mu_bytes bytes;
    if (!mu_gltf_view(reader, view, &bytes)) {
        return false;
    }
    size_t size = found->width * mu_gltf_component_size(found->component);
    size_t stride = mu_gltf_integer(reader, mu_gltf_element(reader, "bufferViews", view), "byteStride", 0);
    found->stride = stride ? stride : size;
    if (size == 0 || found->stride < size) {
        return MU_GLTF_FAIL(reader, "accessors[%d] has a wrong component type or stride", accessor);
    }
    uint64_t span = found->count ? (uint64_t)(found->count - 1) * found->stride + size : 0;
    if (offset > bytes.size || span > bytes.size - offset) {
        return MU_GLTF_FAIL(reader, "accessors[%d] runs past the end of bufferViews[%d]", accessor, view);
    }
    found->data = bytes.data + offset;
    return mu_gltf_ok(reader);
}

static bool describe(mu_gltf_reader *reader, int32_t accessor, elements *dense) {
    const json_t *json = mu_gltf_element(reader, "accessors", accessor);
    *dense = (elements){.component = mu_gltf_integer(reader, json, "componentType", 0),
                        .width = mu_gltf_type_width(json_string_value(json_object_get(json, "type"))),
                        .count = mu_gltf_integer(reader, json, "count", 0)};
    if (dense->width == 0 || mu_gltf_component_size(dense->component) == 0) {
        return MU_GLTF_FAIL(reader, "accessors[%d] has a type that does not fit its use", accessor);
    }
    return json_object_get(json, "bufferView") ? locate(reader, accessor, json, dense) : mu_gltf_ok(reader);
}

static bool apply_sparse(mu_gltf_reader *reader, int32_t accessor, const elements *dense,
                         element_copier *copy, void *values) {
    const json_t *sparse = json_object_get(mu_gltf_element(reader, "accessors", accessor), "sparse");
    if (!sparse) {
        return true;
    }
    const json_t *indices = json_object_get(sparse, "indices");
    uint32_t count = mu_gltf_integer(reader, sparse, "count", 0);
    elements rows = {
        .component = mu_gltf_integer(reader, indices, "componentType", 0), .width = 1, .count = count};
    elements changes = {.component = dense->component, .width = dense->width, .count = count};
    if (count > dense->count) {
        return MU_GLTF_FAIL(reader, "accessors[%d] has more sparse elements than elements", accessor);
    }
    if (!locate(reader, accessor, indices, &rows) ||
        !locate(reader, accessor, json_object_get(sparse, "values"), &changes)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row;
        copy_index(&rows, i, &row, 0);
        if (row >= dense->count) {
            return MU_GLTF_FAIL(reader, "accessors[%d] has the sparse index %u, which is out of range",
                                accessor, row);
        }
        copy(&changes, i, values, row);
    }
    return true;
}

// Floats and indices are both four bytes.
static void *unpack(mu_gltf_reader *reader, mu_arena *arena, int32_t accessor, const elements *dense,
                    element_copier *copy) {
    void *values = mu_gltf_unpack_space(reader, arena, dense->count, dense->width * sizeof(float));
    for (uint32_t i = 0; values && dense->data && i < dense->count; i++) {
        copy(dense, i, values, i);
    }
    return values && apply_sparse(reader, accessor, dense, copy, values) ? values : NULL;
}

static float largest_integer(uint32_t component) {
    bool is_signed = component == MU_GLTF_BYTE || component == MU_GLTF_SHORT;
    return ldexpf(1, 8 * (int)mu_gltf_component_size(component) - is_signed) - 1;
}

bool mu_gltf_finish_floats(mu_gltf_reader *reader, int32_t accessor, const mu_gltf_array *array) {
    const json_t *json = mu_gltf_element(reader, "accessors", accessor);
    uint32_t component = mu_gltf_integer(reader, json, "componentType", 0);
    size_t count = (size_t)array->count * array->width;
    if (component != MU_GLTF_FLOAT && json_is_true(json_object_get(json, "normalized"))) {
        float largest = largest_integer(component);
        for (size_t i = 0; i < count; i++) {
            array->values[i] = MU_MAX(array->values[i] / largest, -1);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(array->values[i])) {
            return MU_GLTF_FAIL(reader, "element %zu of accessors[%d] is NaN or infinite", i / array->width,
                                accessor);
        }
    }
    return mu_gltf_ok(reader);
}

bool mu_gltf_floats(mu_gltf_reader *reader, int32_t accessor, bool keep, mu_gltf_array *array) {
    if (!mu_gltf_ok(reader)) {
        return false;
    }
    mu_gltf_cached *cached = &reader->accessors[accessor];
    if (!cached->array.values) {
        elements dense;
        if (!describe(reader, accessor, &dense)) {
            return false;
        }
        float *values =
            unpack(reader, keep ? reader->arena : &reader->scratch, accessor, &dense, copy_floats);
        *cached = (mu_gltf_cached){.array = {values, dense.count, dense.width}, .kept = keep};
        if (!values || !mu_gltf_finish_floats(reader, accessor, &cached->array)) {
            return false;
        }
    }
    if (keep && !cached->kept) {
        size_t count = (size_t)cached->array.count * cached->array.width;
        cached->array.values = MU_COPY(reader->arena, float, cached->array.values, count);
        cached->kept = true;
    }
    *array = cached->array;
    return mu_gltf_ok(reader);
}

bool mu_gltf_indices(mu_gltf_reader *reader, int32_t accessor, uint32_t **indices, uint32_t *count) {
    elements dense;
    if (!mu_gltf_ok(reader) || !describe(reader, accessor, &dense)) {
        return false;
    }
    if (dense.width != 1 || dense.component == MU_GLTF_FLOAT) {
        return MU_GLTF_FAIL(reader, "accessors[%d] holds indices, but not as single integers", accessor);
    }
    *indices = unpack(reader, reader->arena, accessor, &dense, copy_index);
    *count = dense.count;
    return *indices != NULL;
}

void mu_gltf_inline_accessor(mu_gltf_reader *reader, json_t *object, const char *key, bool keep_integers) {
    enum {
        BYTES_A_JSON_NUMBER = 64
    };
    mu_gltf_array array;
    int32_t accessor = mu_gltf_required_index(reader, object, key, "accessors");
    if (!mu_gltf_floats(reader, accessor, false, &array)) {
        return;
    }
    size_t count = (size_t)array.count * array.width;
    if (count == 0) {
        mu_gltf_report(reader, "the accessor of '%s' is empty", key);
    }
    if (!mu_gltf_charge(reader, (uint64_t)count * BYTES_A_JSON_NUMBER)) {
        return;
    }
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++) {
        reader->scratch.failed |= json_array_append_new(values, json_real(array.values[i])) != 0;
    }
    mu_gltf_replace(reader, object, key, json_pack("{siso}", "width", (int)array.width, "values", values));
    const json_t *json = mu_gltf_element(reader, "accessors", accessor);
    if (keep_integers && !json_is_true(json_object_get(json, "normalized"))) {
        mu_gltf_replace(reader, json_object_get(object, key), "componentType",
                        json_integer(mu_gltf_integer(reader, json, "componentType", MU_GLTF_FLOAT)));
    }
}
