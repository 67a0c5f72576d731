#include "tools/io/fbx/document.h"

#include "tools/support/text.h"

#include <string.h>

enum {
    FIRST_WIDE_VERSION = 7500 // from here on, offsets have 64 bits
};

typedef struct cursor {
    mu_fbx_document *document;
    size_t at;
} cursor;

uint64_t mu_fbx_little_endian(const uint8_t *bytes, size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++) {
        bits |= (uint64_t)bytes[i] << 8 * i;
    }
    return bits;
}

size_t mu_fbx_number_size(char code) {
    switch (mu_text_lower(code)) {
    case 'b':
    case 'c':
    case 'z':
        return 1;
    case 'y':
        return 2;
    case 'i':
    case 'f':
        return 4;
    case 'l':
    case 'd':
        return 8;
    default:
        return 0;
    }
}

static int64_t decode_integer(char code, const uint8_t *bytes) {
    size_t size = mu_fbx_number_size(code);
    uint64_t bits = mu_fbx_little_endian(bytes, size);
    return size == 2 ? (int16_t)bits : size == 4 ? (int32_t)bits : (int64_t)bits;
}

double mu_fbx_decode_number(char code, const uint8_t *bytes) {
    if (mu_text_lower(code) == 'd') {
        uint64_t bits = mu_fbx_little_endian(bytes, 8);
        double number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    if (mu_text_lower(code) == 'f') {
        uint32_t bits = (uint32_t)mu_fbx_little_endian(bytes, 4);
        float number;
        memcpy(&number, &bits, sizeof number);
        return number;
    }
    return (double)decode_integer(code, bytes);
}

static bool take(cursor *in, uint64_t size, mu_bytes *bytes) {
    mu_bytes file = in->document->bytes;
    if (size > file.size - in->at) {
        return MU_FBX_DAMAGED(in->document, file.size, "the file is cut short");
    }
    *bytes = (mu_bytes){file.data + in->at, (size_t)size};
    in->at += (size_t)size;
    return true;
}

static bool take_unsigned(cursor *in, size_t size, uint64_t *number) {
    mu_bytes bytes;
    if (!take(in, size, &bytes)) {
        return false;
    }
    *number = mu_fbx_little_endian(bytes.data, size);
    return true;
}

// A length of `size` bytes, and then that many bytes.
static bool take_counted(cursor *in, size_t size, mu_bytes *bytes) {
    uint64_t length;
    return take_unsigned(in, size, &length) && take(in, length, bytes);
}

static bool parse_array(cursor *in, char code, mu_fbx_value *value) {
    uint64_t count;
    uint64_t encoding;
    if (!take_unsigned(in, 4, &count) || !take_unsigned(in, 4, &encoding)) {
        return false;
    }
    if (encoding > 1) {
        return MU_FBX_DAMAGED(in->document, in->at, "an array has an unknown encoding");
    }
    value->kind = MU_FBX_ARRAY;
    value->element = code;
    value->count = (uint32_t)count;
    value->deflated = encoding == 1;
    return take_counted(in, 4, &value->bytes);
}

static bool parse_value(cursor *in, mu_fbx_value *value) {
    mu_bytes bytes;
    if (!take(in, 1, &bytes)) {
        return false;
    }
    char code = (char)bytes.data[0];
    if (code == 'S' || code == 'R') {
        value->kind = code == 'S' ? MU_FBX_TEXT : MU_FBX_RAW;
        return take_counted(in, 4, &value->bytes);
    }
    if (mu_fbx_number_size(code) == 0) {
        return MU_FBX_DAMAGED(in->document, in->at, "a value has an unknown type");
    }
    if (code == mu_text_lower(code)) {
        return parse_array(in, code, value);
    }
    if (!take(in, mu_fbx_number_size(code), &bytes)) {
        return false;
    }
    value->kind = MU_FBX_NUMBER;
    value->number = mu_fbx_decode_number(code, bytes.data);
    value->integer = code == 'D' || code == 'F' ? 0 : decode_integer(code, bytes.data);
    return true;
}

static bool parse_values(cursor *in, uint64_t count) {
    mu_fbx_document *document = in->document;
    for (uint64_t i = 0; i < count; i++) {
        mu_fbx_value value = {0};
        if (!parse_value(in, &value)) {
            return false;
        }
        if (!MU_LIST_PUSH(document->arena, &document->values, value)) {
            return mu_fail_memory(&document->job->error);
        }
    }
    return true;
}

// Reads records up to `end`, or up to the empty one that closes a list.
static bool parse_records(cursor *in, uint64_t end, uint32_t depth) {
    mu_fbx_document *document = in->document;
    size_t width = document->version >= FIRST_WIDE_VERSION ? 8 : 4;
    while (in->at < end) {
        mu_fbx_record record = {.offset = in->at};
        uint64_t record_end;
        uint64_t value_count;
        uint64_t value_bytes;
        if (!take_unsigned(in, width, &record_end) || !take_unsigned(in, width, &value_count) ||
            !take_unsigned(in, width, &value_bytes) || !take_counted(in, 1, &record.name)) {
            return false;
        }
        if (record_end == 0) {
            return true;
        }
        if (depth >= MU_FBX_MAX_DEPTH) {
            return MU_FBX_DAMAGED(document, record.offset, "records nest more than %d deep",
                                  MU_FBX_MAX_DEPTH);
        }
        size_t index = document->records.count;
        record.value_count = (size_t)value_count;
        if (!MU_LIST_PUSH(document->arena, &document->records, record)) {
            return mu_fail_memory(&document->job->error);
        }
        if (!parse_values(in, value_count) || !parse_records(in, record_end, depth + 1)) {
            return false;
        }
        if (in->at > record_end || record_end > document->bytes.size) {
            return MU_FBX_DAMAGED(document, record.offset, "a record has the wrong length");
        }
        in->at = (size_t)record_end;
        document->records.items[index].descendant_count = document->records.count - index - 1;
    }
    return true;
}

bool mu_fbx_parse_binary(mu_fbx_document *document) {
    cursor in = {document, sizeof MU_FBX_MAGIC};
    uint64_t version;
    if (document->bytes.data[in.at - 1] != 0) {
        return MU_JOB_FAIL(document->job, MUSTER_ERROR_UNSUPPORTED,
                           "%s: big-endian FBX is not read; export it again on a PC", document->path);
    }
    if (!take_unsigned(&in, 4, &version)) {
        return false;
    }
    document->version = (uint32_t)version;
    return mu_fbx_check_version(document) && parse_records(&in, UINT64_MAX, 0);
}
