#include "tools/io/fbx/emit.h"

#include <string.h>
#include <zlib.h>

enum {
    RECORD_HEADER_BYTES = 13,
    SMALLEST_DEFLATED_BYTES = 256
};

static void put_bits(mu_fbx_emitter *emit, uint64_t bits, size_t size) {
    uint8_t bytes[8];
    for (size_t i = 0; i < size; i++) {
        bytes[i] = (uint8_t)(bits >> 8 * i);
    }
    mu_buffer_append(&emit->out, bytes, size);
}

void mu_fbx_patch_int(mu_fbx_emitter *emit, size_t end, uint32_t value) {
    for (size_t i = 0; i < 4 && !emit->out.arena->failed; i++) {
        emit->out.data[end - 4 + i] = (char)(value >> 8 * i);
    }
}

void mu_fbx_begin_file(mu_fbx_emitter *emit) {
    mu_buffer_append(&emit->out, MU_FBX_MAGIC, sizeof MU_FBX_MAGIC);
    put_bits(emit, MU_FBX_WRITTEN_VERSION, 4);
}

// The id here and the one in the footer are derived from the time, by a rule that Autodesk has not
// published. These three are a known match, and a fixed time keeps the output the same on every run.
void mu_fbx_stamp(mu_fbx_emitter *emit) {
    static const uint8_t id[] = {0x28, 0xb3, 0x2a, 0xeb, 0xb6, 0x24, 0xcc, 0xc2,
                                 0xbf, 0xc8, 0xb0, 0x2a, 0xa9, 0x2b, 0xfc, 0xf1};
    mu_fbx_open(emit, "FileId");
    mu_fbx_put_raw(emit, (mu_bytes){id, sizeof id});
    mu_fbx_close(emit);
    mu_fbx_text_record(emit, "CreationTime", "1970-01-01 10:00:00:000");
}

void mu_fbx_end_file(mu_fbx_emitter *emit) {
    static const uint8_t id[] = {0xfa, 0xbc, 0xab, 0x09, 0xd0, 0xc8, 0xd4, 0x66,
                                 0xb1, 0x76, 0xfb, 0x83, 0x1c, 0xf7, 0x26, 0x7e};
    static const uint8_t magic[] = {0xf8, 0x5a, 0x8c, 0x6a, 0xde, 0xf5, 0xd9, 0x7e,
                                    0xec, 0xe9, 0x0c, 0xe3, 0x75, 0x8f, 0x29, 0x0b};
    mu_buffer_append(&emit->out, NULL, RECORD_HEADER_BYTES);
    mu_buffer_append(&emit->out, id, sizeof id);
    mu_buffer_append(&emit->out, NULL, 5);
    mu_buffer_align(&emit->out, 16, 0);
    put_bits(emit, MU_FBX_WRITTEN_VERSION, 4);
    mu_buffer_append(&emit->out, NULL, 120);
    mu_buffer_append(&emit->out, magic, sizeof magic);
}

static void end_values(mu_fbx_emitter *emit, const mu_fbx_open_record *record) {
    if (!record->has_children) {
        mu_fbx_patch_int(emit, record->start + 8, record->value_count);
        mu_fbx_patch_int(emit, record->start + 12, (uint32_t)(emit->out.size - record->values_start));
    }
}

static void begin_children(mu_fbx_emitter *emit) {
    if (emit->depth > 0) {
        end_values(emit, &emit->open[emit->depth - 1]);
        emit->open[emit->depth - 1].has_children = true;
    }
}

void mu_fbx_open(mu_fbx_emitter *emit, const char *name) {
    begin_children(emit);
    size_t start = emit->out.size;
    mu_buffer_append(&emit->out, NULL, RECORD_HEADER_BYTES - 1);
    put_bits(emit, strlen(name), 1);
    mu_buffer_text(&emit->out, name);
    emit->open[emit->depth++] = (mu_fbx_open_record){.start = start, .values_start = emit->out.size};
}

void mu_fbx_close(mu_fbx_emitter *emit) {
    const mu_fbx_open_record *record = &emit->open[--emit->depth];
    end_values(emit, record);
    if (record->has_children || record->value_count == 0) {
        mu_buffer_append(&emit->out, NULL, RECORD_HEADER_BYTES);
    }
    mu_fbx_patch_int(emit, record->start + 4, (uint32_t)emit->out.size);
}

void mu_fbx_close_list(mu_fbx_emitter *emit) {
    begin_children(emit);
    mu_fbx_close(emit);
}

static void put_value(mu_fbx_emitter *emit, char code, uint64_t bits, size_t size) {
    emit->open[emit->depth - 1].value_count++;
    mu_buffer_append(&emit->out, &code, 1);
    put_bits(emit, bits, size);
}

void mu_fbx_put_int(mu_fbx_emitter *emit, int32_t value) {
    put_value(emit, 'I', (uint32_t)value, 4);
}

void mu_fbx_put_long(mu_fbx_emitter *emit, int64_t value) {
    put_value(emit, 'L', (uint64_t)value, 8);
}

static void check_number(mu_fbx_emitter *emit, double value) {
    const double largest = 1e18; // its square still fits a float
    emit->has_extreme_number |= !(value > -largest && value < largest);
}

void mu_fbx_put_double(mu_fbx_emitter *emit, double value) {
    check_number(emit, value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_value(emit, 'D', bits, 8);
}

void mu_fbx_put_text(mu_fbx_emitter *emit, const char *text) {
    put_value(emit, 'S', strlen(text), 4);
    mu_buffer_text(&emit->out, text);
}

void mu_fbx_put_name(mu_fbx_emitter *emit, const char *name, const char *class_name) {
    put_value(emit, 'S', strlen(name) + 2 + strlen(class_name), 4);
    mu_buffer_text(&emit->out, name);
    mu_buffer_append(&emit->out, "\0\1", 2);
    mu_buffer_text(&emit->out, class_name);
}

void mu_fbx_put_raw(mu_fbx_emitter *emit, mu_bytes bytes) {
    put_value(emit, 'R', bytes.size, 4);
    mu_buffer_append(&emit->out, bytes.data, bytes.size);
}

void mu_fbx_int_record(mu_fbx_emitter *emit, const char *name, int32_t value) {
    mu_fbx_open(emit, name);
    mu_fbx_put_int(emit, value);
    mu_fbx_close(emit);
}

void mu_fbx_double_record(mu_fbx_emitter *emit, const char *name, double value) {
    mu_fbx_open(emit, name);
    mu_fbx_put_double(emit, value);
    mu_fbx_close(emit);
}

void mu_fbx_text_record(mu_fbx_emitter *emit, const char *name, const char *text) {
    mu_fbx_open(emit, name);
    mu_fbx_put_text(emit, text);
    mu_fbx_close(emit);
}

// The items go out in the host's byte order, which is little-endian wherever the tools run.
void mu_fbx_array_record(mu_fbx_emitter *emit, const char *name, char code, const void *items, size_t count) {
    mu_arena *arena = emit->out.arena;
    size_t size = count * mu_fbx_number_size(code);
    for (size_t i = 0; items && (code == 'f' || code == 'd') && i < count; i++) {
        check_number(emit, code == 'f' ? ((const float *)items)[i] : ((const double *)items)[i]);
    }
    uLongf packed_size = compressBound((uLong)size);
    uint8_t *packed = size >= SMALLEST_DEFLATED_BYTES ? MU_NEW(arena, uint8_t, packed_size) : NULL;
    if (packed && compress2(packed, &packed_size, items, (uLong)size, Z_BEST_SPEED) != Z_OK) {
        arena->failed = true; // with room for any result, only memory can be short
    }
    mu_fbx_open(emit, name);
    put_value(emit, code, count, 4);
    put_bits(emit, packed != NULL, 4);
    put_bits(emit, packed ? packed_size : size, 4);
    mu_buffer_append(&emit->out, packed ? packed : items, packed ? packed_size : size);
    mu_fbx_close(emit);
    mu_arena_release(arena, packed);
}

static void open_property(mu_fbx_emitter *emit, const char *name, const char *const labels[3]) {
    mu_fbx_open(emit, "P");
    mu_fbx_put_text(emit, name);
    for (size_t i = 0; i < 3; i++) {
        mu_fbx_put_text(emit, labels[i] ? labels[i] : name);
    }
}

// The type, the data type and the flags of each mu_fbx_type.
static const char *const type_labels[][3] = {
    {"int", "Integer", ""},   {"enum", "", ""},    {"bool", "", ""},     {"KTime", "Time", ""},
    {"double", "Number", ""}, {"Number", "", "A"}, {"Distance", "", ""}, {"Visibility", "", "A"},
    {"Color", "", "A"},       {"Color", "", "AU"}, {"Vector", "", "A"},  {NULL, "", "A"},
};

void mu_fbx_number_property(mu_fbx_emitter *emit, const char *name, mu_fbx_type type, double value) {
    open_property(emit, name, type_labels[type]);
    if (type == MU_FBX_TIME) {
        mu_fbx_put_long(emit, (int64_t)value);
    } else if (type < MU_FBX_TIME) {
        mu_fbx_put_int(emit, (int32_t)value);
    } else if (type == MU_FBX_DISTANCE) {
        float single = (float)value;
        uint32_t bits;
        memcpy(&bits, &single, sizeof bits);
        put_value(emit, 'F', bits, 4);
        mu_fbx_put_text(emit, "cm");
    } else {
        mu_fbx_put_double(emit, value);
    }
    mu_fbx_close(emit);
}

void mu_fbx_vector_property(mu_fbx_emitter *emit, const char *name, mu_fbx_type type, const double value[3]) {
    open_property(emit, name, type_labels[type]);
    for (size_t axis = 0; axis < 3; axis++) {
        mu_fbx_put_double(emit, value[axis]);
    }
    mu_fbx_close(emit);
}

void mu_fbx_text_property(mu_fbx_emitter *emit, const char *name, const char *text) {
    static const char *const labels[3] = {"KString", "", ""};
    open_property(emit, name, labels);
    mu_fbx_put_text(emit, text);
    mu_fbx_close(emit);
}

void mu_fbx_path_property(mu_fbx_emitter *emit, const char *name, const char *path) {
    static const char *const labels[3] = {"KString", "XRefUrl", ""};
    open_property(emit, name, labels);
    mu_fbx_put_text(emit, path);
    mu_fbx_close(emit);
}
