// URIs, buffers and buffer views, with meshopt compression.
#include "base/text.h"
#include "tools/io/common/links.h"
#include "tools/io/gltf/reader.h"
#include "tools/support/text.h"

#include <meshoptimizer.h>
#include <string.h>

#define NEWER_VERTEX_CODEC 0xA1 // its first byte; older releases of meshoptimizer do not know it

static int hex_digit(char letter) {
    static const char digits[] = "0123456789abcdef";
    const char *found = letter ? strchr(digits, mu_text_lower(letter)) : NULL;
    return found ? (int)(found - digits) : -1;
}

static bool is_utf8(const char *text) {
    while (*text && mu_utf8_length(text) > 0) {
        text += mu_utf8_length(text);
    }
    return *text == '\0';
}

const char *mu_gltf_uri_path(mu_gltf_reader *reader, const char *uri) {
    char *path = mu_arena_string(reader->arena, uri);
    if (!path || mu_link_is_remote(uri)) {
        return path ? path : "";
    }
    char *out = path;
    for (const char *at = uri; *at; at++) {
        bool escaped = at[0] == '%' && hex_digit(at[1]) >= 0 && hex_digit(at[2]) >= 0;
        int code = escaped ? hex_digit(at[1]) * 16 + hex_digit(at[2]) : 0;
        *out++ = code ? (char)code : *at;
        at += code ? 2 : 0;
    }
    *out = '\0';
    return is_utf8(path) ? path : memcpy(path, uri, strlen(uri) + 1);
}

bool mu_gltf_data_uri(mu_gltf_reader *reader, mu_arena *arena, const char *uri, mu_bytes *bytes) {
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text) {
        return MU_GLTF_FAIL(reader, "a data URI is not in base64");
    }
    text += strlen(marker);
    mu_buffer decoded = mu_buffer_make(arena);
    if (!mu_buffer_from_base64(&decoded, (mu_bytes){(const uint8_t *)text, strlen(text)})) {
        return MU_GLTF_FAIL(reader, "a data URI holds a character that base64 does not have");
    }
    *bytes = mu_buffer_bytes(&decoded);
    return mu_gltf_ok(reader);
}

static bool read_buffer_file(mu_gltf_reader *reader, const char *uri, mu_bytes *bytes) {
    const char *model = reader->model->path;
    const char *name = mu_gltf_uri_path(reader, uri);
    mu_link link;
    if (!mu_gltf_ok(reader) ||
        !mu_gltf_require(reader, mu_link_read(reader->job, &reader->scratch, model, name,
                                              reader->allow_outside_files, &link))) {
        return false;
    }
    if (link.state != MU_LINK_FOUND) {
        reader->failed = true;
        return MU_JOB_FAIL(reader->job, MUSTER_ERROR_FILE, "%s: buffer '%s' %s", model, name,
                           mu_link_problem(link.state));
    }
    *bytes = link.bytes;
    return true;
}

// Buffers that name one file share its bytes, or a small document could read it without end.
static const mu_bytes *find_loaded(const mu_gltf_reader *reader, const json_t *uri) {
    for (size_t i = 0; i < mu_gltf_count(reader, "buffers"); i++) {
        if (reader->buffers[i].data &&
            json_equal(uri, json_object_get(mu_gltf_element(reader, "buffers", i), "uri"))) {
            return &reader->buffers[i];
        }
    }
    return NULL;
}

static bool load_buffer(mu_gltf_reader *reader, int32_t index) {
    mu_bytes *bytes = &reader->buffers[index];
    const json_t *value = json_object_get(mu_gltf_element(reader, "buffers", index), "uri");
    const char *uri = json_string_value(value);
    if (!uri) {
        *bytes = index == 0 ? reader->binary_chunk : (mu_bytes){0};
        return bytes->data || MU_GLTF_FAIL(reader, "buffers[%d] has no data", index);
    }
    if (mu_text_starts_with(uri, "data:")) {
        return mu_gltf_data_uri(reader, &reader->scratch, uri, bytes);
    }
    const mu_bytes *loaded = find_loaded(reader, value);
    if (loaded) {
        *bytes = *loaded;
        return true;
    }
    return read_buffer_file(reader, uri, bytes) && mu_gltf_charge_file(reader, *bytes);
}

// The bytes that a buffer view, or its compression extension, points at.
static bool slice(mu_gltf_reader *reader, int32_t view, const json_t *json, mu_bytes *bytes) {
    int32_t index = mu_gltf_required_index(reader, json, "buffer", "buffers");
    uint64_t offset = mu_gltf_integer(reader, json, "byteOffset", 0);
    uint64_t length = mu_gltf_integer(reader, json, "byteLength", 0);
    if (!mu_gltf_ok(reader) || (!reader->buffers[index].data && !load_buffer(reader, index))) {
        return false;
    }
    mu_bytes buffer = reader->buffers[index];
    if (offset + length > buffer.size) {
        return MU_GLTF_FAIL(
            reader, "bufferViews[%d] runs past the end of buffers[%d], which may be cut short", view, index);
    }
    *bytes = (mu_bytes){buffer.data + offset, (size_t)length};
    return true;
}

enum {
    MODE_ATTRIBUTES,
    MODE_TRIANGLES,
    MODE_INDICES
};
enum {
    FILTER_NONE,
    FILTER_OCTAHEDRAL,
    FILTER_QUATERNION,
    FILTER_EXPONENTIAL,
    FILTER_COLOR
};

// meshoptimizer asserts these rather than report them.
static bool is_decodable(int32_t mode, int32_t filter, uint32_t count, uint32_t stride) {
    if (mode != MODE_ATTRIBUTES) {
        return filter == FILTER_NONE && (stride == 2 || stride == 4) &&
               (mode == MODE_INDICES || count % 3 == 0);
    }
    if (filter == FILTER_OCTAHEDRAL || filter == FILTER_QUATERNION) {
        return stride == 8 || (stride == 4 && filter == FILTER_OCTAHEDRAL);
    }
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

static bool decode(int32_t mode, int32_t filter, mu_bytes packed, void *data, uint32_t count,
                   uint32_t stride) {
    if (mode == MODE_TRIANGLES) {
        return meshopt_decodeIndexBuffer(data, count, stride, packed.data, packed.size) == 0;
    }
    if (mode == MODE_INDICES) {
        return meshopt_decodeIndexSequence(data, count, stride, packed.data, packed.size) == 0;
    }
    if (meshopt_decodeVertexBuffer(data, count, stride, packed.data, packed.size) != 0) {
        return false;
    }
    if (filter == FILTER_OCTAHEDRAL) {
        meshopt_decodeFilterOct(data, count, stride);
    } else if (filter == FILTER_QUATERNION) {
        meshopt_decodeFilterQuat(data, count, stride);
    } else if (filter == FILTER_EXPONENTIAL) {
        meshopt_decodeFilterExp(data, count, stride);
    }
    return true;
}

static bool fail_newer_codec(mu_gltf_reader *reader) {
    if (mu_gltf_ok(reader)) {
        mu_error_set(&reader->job->error, MUSTER_ERROR_UNSUPPORTED,
                     "%s: uses a form of KHR_meshopt_compression that this build cannot decode; pack it with "
                     "'gltfpack -cc', which writes EXT_meshopt_compression",
                     reader->model->path);
    }
    return mu_gltf_require(reader, false);
}

static bool decompress(mu_gltf_reader *reader, int32_t view, const json_t *json, mu_bytes *bytes) {
    static const char *const modes[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR", NULL};
    int32_t mode = mu_gltf_choice(reader, json, "mode", modes);
    int32_t filter = mu_gltf_choice(reader, json, "filter", filters);
    uint32_t count = mu_gltf_integer(reader, json, "count", 0);
    uint32_t stride = mu_gltf_integer(reader, json, "byteStride", 0);
    mu_bytes packed;
    if (!slice(reader, view, json, &packed)) {
        return false;
    }
    if (filter == FILTER_COLOR) {
        return fail_newer_codec(reader);
    }
    if (!is_decodable(mode, filter, count, stride)) {
        return MU_GLTF_FAIL(reader, "bufferViews[%d] has a stride or count that its compression forbids",
                            view);
    }
    void *data = mu_gltf_unpack_space(reader, &reader->scratch, count, stride);
    if (!data || !decode(mode, filter, packed, data, count, stride)) {
        bool is_newer = mode == MODE_ATTRIBUTES && packed.size > 0 && packed.data[0] == NEWER_VERTEX_CODEC;
        return is_newer ? fail_newer_codec(reader)
                        : MU_GLTF_FAIL(reader, "the compressed data of bufferViews[%d] is damaged", view);
    }
    *bytes = (mu_bytes){data, (size_t)count * stride};
    return true;
}

bool mu_gltf_view(mu_gltf_reader *reader, int32_t index, mu_bytes *bytes) {
    if (!mu_gltf_ok(reader)) {
        return false;
    }
    mu_bytes *view = &reader->views[index];
    const json_t *json = mu_gltf_element(reader, "bufferViews", index);
    const json_t *compression = mu_gltf_extension(json, "EXT_meshopt_compression");
    compression = compression ? compression : mu_gltf_extension(json, "KHR_meshopt_compression");
    bool ok = view->data ||
              (compression ? decompress(reader, index, compression, view) : slice(reader, index, json, view));
    *bytes = *view;
    return ok;
}
