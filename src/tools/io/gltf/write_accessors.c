// Accessors, buffer views and the binary buffer.
#include "base/assert.h"
#include "tools/io/gltf/writer.h"

#include <string.h>

#define UNIT_SLACK 1e-4 // of a squared length: past rounding, and within what the Khronos validator allows

enum {
    ARRAY_BUFFER = 34962,
    ELEMENT_ARRAY_BUFFER = 34963,
    SPARSE_JSON_BYTES = 200 // about what a sparse accessor adds to the document
};

static size_t element_size(const mu_gltf_source *source) {
    return source->width * mu_gltf_component_size(source->component);
}

static mu_bytes bytes_of(const mu_gltf_source *source) {
    return (mu_bytes){source->data, source->count * element_size(source)};
}

static void fill_view(mu_gltf_writer *writer, json_t *view, mu_bytes bytes) {
    mu_gltf_set_integer(writer, view, "buffer", 0);
    mu_gltf_set_integer(writer, view, "byteOffset", (int64_t)writer->binary.size);
    mu_gltf_set_integer(writer, view, "byteLength", (int64_t)bytes.size);
    mu_buffer_append(&writer->binary, bytes.data, bytes.size);
    mu_buffer_align(&writer->binary, 4, 0);
}

int32_t mu_gltf_add_view(mu_gltf_writer *writer, mu_bytes bytes, int target) {
    json_t *view = json_object();
    fill_view(writer, view, bytes);
    if (target) {
        mu_gltf_set_integer(writer, view, "target", target);
    }
    return mu_gltf_append(writer, writer->root, "bufferViews", view);
}

// Points `json` at the end of the shared view, where the caller then appends.
static void begin_data(mu_gltf_writer *writer, json_t *json) {
    if (writer->data_view == MU_NONE) {
        writer->data_view = mu_gltf_append(writer, writer->root, "bufferViews", json_object());
    }
    mu_buffer_align(&writer->data, 4, 0);
    mu_gltf_set_index(writer, json, "bufferView", writer->data_view);
    mu_gltf_set_integer(writer, json, "byteOffset", (int64_t)writer->data.size);
}

void mu_gltf_finish_binary(mu_gltf_writer *writer) {
    if (writer->data_view != MU_NONE) {
        json_t *view = json_array_get(json_object_get(writer->root, "bufferViews"), writer->data_view);
        fill_view(writer, view, mu_buffer_bytes(&writer->data));
    }
}

// The first row always counts, since a sparse accessor may not be empty.
static bool is_stored(const mu_gltf_source *source, uint32_t row) {
    const float *values = (const float *)source->data + (size_t)row * source->width;
    bool stored = row == 0;
    for (uint32_t i = 0; i < source->width; i++) {
        stored |= values[i] != 0;
    }
    return stored;
}

// `size` bytes for each stored row: its number, or else its values.
static mu_bytes gather_sparse(mu_gltf_writer *writer, const mu_gltf_source *source, bool numbers,
                              size_t size) {
    writer->sparse.size = 0;
    for (uint32_t row = 0; row < source->count; row++) {
        if (is_stored(source, row)) {
            const void *values = (const uint8_t *)source->data + row * size;
            mu_buffer_append(&writer->sparse, numbers ? &row : values, size); // a number's low bytes
        }
    }
    return mu_buffer_bytes(&writer->sparse);
}

// False if dense is smaller. Indices and values each have a view, since Godot reads such a view whole.
static bool store_sparse(mu_gltf_writer *writer, json_t *json, const mu_gltf_source *source) {
    mu_gltf_component component = source->count <= UINT16_MAX ? MU_GLTF_UNSIGNED_SHORT : MU_GLTF_UNSIGNED_INT;
    size_t index_size = mu_gltf_component_size(component);
    size_t size = element_size(source);
    uint32_t count = 0;
    for (uint32_t row = 0; row < source->count; row++) {
        count += is_stored(source, row);
    }
    if (count * (size + index_size) + SPARSE_JSON_BYTES >= source->count * size) {
        return false;
    }
    json_t *sparse = mu_gltf_member(writer, json, "sparse");
    json_t *indices = mu_gltf_member(writer, sparse, "indices");
    mu_gltf_set_integer(writer, sparse, "count", count);
    mu_gltf_set_integer(writer, indices, "componentType", component);
    mu_gltf_set_index(writer, indices, "bufferView",
                      mu_gltf_add_view(writer, gather_sparse(writer, source, true, index_size), 0));
    mu_gltf_set_index(writer, mu_gltf_member(writer, sparse, "values"), "bufferView",
                      mu_gltf_add_view(writer, gather_sparse(writer, source, false, size), 0));
    return true;
}

static void store(mu_gltf_writer *writer, json_t *json, const mu_gltf_source *source) {
    mu_bytes bytes = bytes_of(source);
    if (source->use == MU_GLTF_FOR_DATA) {
        begin_data(writer, json);
        mu_buffer_append(&writer->data, bytes.data, bytes.size);
    } else if (source->use == MU_GLTF_FOR_BINDS) {
        mu_gltf_set_index(writer, json, "bufferView", mu_gltf_add_view(writer, bytes, 0));
    } else if (source->use != MU_GLTF_FOR_MORPH || !store_sparse(writer, json, source)) {
        int target = source->use == MU_GLTF_FOR_INDICES ? ELEMENT_ARRAY_BUFFER : ARRAY_BUFFER;
        mu_gltf_set_index(writer, json, "bufferView", mu_gltf_add_view(writer, bytes, target));
    }
}

static void check_floats(mu_gltf_writer *writer, json_t *json, const mu_gltf_source *source) {
    const float *values = source->data;
    float low[16];
    float high[16];
    for (size_t i = 0; i < (size_t)source->count * source->width; i++) {
        size_t column = i % source->width;
        writer->not_finite |= !isfinite(values[i]);
        low[column] = i == column ? values[i] : MU_MIN(low[column], values[i]);
        high[column] = i == column ? values[i] : MU_MAX(high[column], values[i]);
    }
    if (source->bounded) {
        mu_gltf_set_numbers(writer, json, "min", low, source->width, NULL);
        mu_gltf_set_numbers(writer, json, "max", high, source->width, NULL);
    }
}

static bool is_same_source(const mu_gltf_source *a, const mu_gltf_source *b) {
    return a->count == b->count && a->width == b->width && a->component == b->component && a->use == b->use &&
           a->bounded == b->bounded && memcmp(a->data, b->data, bytes_of(a).size) == 0;
}

int32_t mu_gltf_add_accessor(mu_gltf_writer *writer, mu_gltf_source source) {
    if (writer->scratch.failed || !source.data || source.count == 0) {
        return MU_NONE;
    }
    uint64_t hash = mu_bytes_hash(source.count, bytes_of(&source));
    mu_hash_cursor cursor = mu_hash_map_find(&writer->source_map, hash);
    for (uint32_t known; mu_hash_cursor_next(&cursor, &known);) {
        if (is_same_source(&writer->sources.items[known], &source)) {
            return (int32_t)known;
        }
    }
    json_t *json = json_object();
    store(writer, json, &source);
    mu_gltf_set_integer(writer, json, "componentType", source.component);
    mu_gltf_set_integer(writer, json, "count", source.count);
    mu_gltf_set_text(writer, json, "type", mu_gltf_type_name(source.width));
    if (source.component == MU_GLTF_FLOAT) {
        check_floats(writer, json, &source);
    }
    int32_t accessor = mu_gltf_append(writer, writer->root, "accessors", json);
    MU_ASSERT((size_t)accessor == writer->sources.count || writer->scratch.failed);
    if (MU_LIST_PUSH(&writer->scratch, &writer->sources, source)) {
        (void)mu_hash_map_add(&writer->scratch, &writer->source_map, hash,
                              (uint32_t)writer->sources.count - 1);
    }
    return accessor;
}

void mu_gltf_restore_accessor(mu_gltf_writer *writer, json_t *object, const char *key, bool bounded) {
    const json_t *inlined = json_object_get(object, key);
    const json_t *list = json_object_get(inlined, "values");
    uint32_t width = (uint32_t)json_integer_value(json_object_get(inlined, "width"));
    const json_t *stated = json_object_get(inlined, "componentType");
    mu_gltf_component component = stated ? (mu_gltf_component)json_integer_value(stated) : MU_GLTF_FLOAT;
    size_t size = mu_gltf_component_size(component);
    uint8_t *values = mu_arena_allocate(&writer->scratch, json_array_size(list), sizeof(float));
    if (!values || width == 0) {
        return;
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        float number = (float)json_number_value(json_array_get(list, i));
        int64_t whole = component == MU_GLTF_FLOAT ? 0 : (int64_t)number; // its low bytes
        memcpy(values + i * size, component == MU_GLTF_FLOAT ? (void *)&number : &whole, size);
    }
    uint32_t count = (uint32_t)(json_array_size(list) / width);
    mu_gltf_source source = {values, count, width, component, MU_GLTF_FOR_DATA, bounded};
    mu_gltf_set_index(writer, object, key, mu_gltf_add_accessor(writer, source));
}

const float *mu_gltf_unit_vectors(mu_gltf_writer *writer, const float *values, size_t count, uint32_t width,
                                  uint32_t length) {
    float *copy = NULL;
    for (size_t row = 0; values && row < count * width; row += width) {
        double squared = 0;
        for (uint32_t i = 0; i < length; i++) {
            squared += (double)values[row + i] * values[row + i];
        }
        if (fabs(squared - 1) < UNIT_SLACK) {
            continue;
        }
        copy = copy ? copy : MU_COPY(&writer->scratch, float, values, count *width);
        if (!copy) {
            return NULL;
        }
        for (uint32_t i = 0; i < length; i++) {
            copy[row + i] =
                squared == 0 ? (float)(i == length - 1) : (float)(values[row + i] / sqrt(squared));
        }
    }
    return copy ? copy : values;
}
