#include "tools/io/fbx/document.h"

#include "base/math.h"
#include "tools/io/common/limits.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define LARGEST_NUMBER 1e20 // past any real value, and still a float after a change of units

enum {
    DEFLATE_BEST_RATIO = 1032,
    SNIFFED_BYTES = 4096
};

static bool is_binary(mu_bytes bytes) {
    return bytes.size >= sizeof MU_FBX_MAGIC &&
           memcmp(bytes.data, MU_FBX_MAGIC, sizeof MU_FBX_MAGIC - 1) == 0;
}

bool mu_fbx_recognise(mu_bytes bytes) {
    static const char header[] = "FBXHeaderExtension:";
    size_t end = MU_MIN(bytes.size, SNIFFED_BYTES);
    for (size_t at = 0; at + sizeof header <= end; at++) {
        bool starts_line = at == 0 || bytes.data[at - 1] == '\n' || bytes.data[at - 1] == 0xbf;
        if (starts_line && memcmp(bytes.data + at, header, sizeof header - 1) == 0) {
            return true;
        }
    }
    return is_binary(bytes);
}

bool mu_fbx_check_version(const mu_fbx_document *document) {
    uint32_t version = document->version;
    return version / 1000 == 7 ||
           MU_JOB_FAIL(document->job, MUSTER_ERROR_UNSUPPORTED,
                       "%s: this is FBX %u.%u, and Muster reads FBX 7; export it as FBX 2011 or later",
                       document->path, version / 1000, version / 100 % 10);
}

bool mu_fbx_parse(mu_fbx_document *document) {
    document->binary = is_binary(document->bytes);
    document->allowance = mu_unpacked_limit(document->bytes.size);
    if (!MU_LIST_PUSH(document->arena, &document->records, (mu_fbx_record){0}) ||
        !MU_LIST_RESERVE(document->arena, &document->values, 1)) {
        return mu_fail_memory(&document->job->error);
    }
    if (!(document->binary ? mu_fbx_parse_binary(document) : mu_fbx_parse_ascii(document))) {
        return false;
    }
    document->records.items[0].descendant_count = document->records.count - 1;
    const mu_fbx_value *values = document->values.items;
    for (size_t i = 0; i < document->records.count; i++) {
        document->records.items[i].values = values;
        values += document->records.items[i].value_count;
    }
    return true;
}

void mu_fbx_report(const mu_fbx_document *document, size_t offset, const char *format, ...) {
    char fault[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fault, sizeof fault, format, arguments);
    va_end(arguments);
    size_t line = 1;
    for (size_t at = 0; at < offset && at < document->bytes.size; at++) {
        line += document->bytes.data[at] == '\n';
    }
    mu_error_set(&document->job->error, MUSTER_ERROR_DATA, "%s, %s %zu: %s; export or copy the file again",
                 document->path, document->binary ? "byte" : "line", document->binary ? offset : line, fault);
}

bool mu_fbx_spend(mu_fbx_document *document, uint64_t count, uint64_t size) {
    if (size != 0 && count > document->allowance / size) {
        return MU_JOB_FAIL(document->job, MUSTER_ERROR_LIMIT,
                           "%s: it unpacks to more than the limit of %u MiB; export fewer or "
                           "shorter takes, or fewer copies of its meshes",
                           document->path, (uint32_t)(mu_unpacked_limit(document->bytes.size) >> 20));
    }
    document->allowance -= count * size;
    return true;
}

bool mu_fbx_same(mu_bytes a, mu_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool mu_fbx_is(mu_bytes bytes, const char *text) {
    return mu_fbx_same(bytes, (mu_bytes){(const uint8_t *)text, strlen(text)});
}

const mu_fbx_record *mu_fbx_next(const mu_fbx_record *parent, const mu_fbx_record *previous) {
    if (!parent) {
        return NULL;
    }
    const mu_fbx_record *next = previous ? previous + previous->descendant_count + 1 : parent + 1;
    return next <= parent + parent->descendant_count ? next : NULL;
}

const mu_fbx_record *mu_fbx_child(const mu_fbx_record *parent, const char *name) {
    MU_FBX_EACH(child, parent) {
        if (mu_fbx_is(child->name, name)) {
            return child;
        }
    }
    return NULL;
}

static const mu_fbx_value *find_value(const mu_fbx_record *record, size_t index, mu_fbx_kind kind) {
    bool found = record && index < record->value_count && record->values[index].kind == kind;
    return found ? &record->values[index] : NULL;
}

mu_bytes mu_fbx_text(const mu_fbx_record *record, size_t index) {
    const mu_fbx_value *value = find_value(record, index, MU_FBX_TEXT);
    return value ? value->bytes : (mu_bytes){(const uint8_t *)"", 0};
}

double mu_fbx_number(const mu_fbx_record *record, size_t index, double fallback) {
    const mu_fbx_value *value = find_value(record, index, MU_FBX_NUMBER);
    return value ? value->number : fallback;
}

int64_t mu_fbx_integer(const mu_fbx_record *record, size_t index) {
    const mu_fbx_value *value = find_value(record, index, MU_FBX_NUMBER);
    return value ? value->integer : 0;
}

static bool unpack_binary(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *record,
                          mu_fbx_array *array) {
    const mu_fbx_value *value = record->values;
    size_t size = mu_fbx_number_size(value->element);
    const uint8_t *packed = value->bytes.data;
    uint8_t *inflated = NULL;
    if (value->deflated) {
        uLongf length = (uLongf)(array->count * size);
        inflated = MU_NEW(arena, uint8_t, array->count * size);
        int status = inflated ? uncompress(inflated, &length, packed, (uLong)value->bytes.size) : Z_MEM_ERROR;
        if (status == Z_MEM_ERROR) {
            return mu_fail_memory(&document->job->error);
        }
        if (status != Z_OK || length != array->count * size) {
            return MU_FBX_DAMAGED(document, record->offset, "a compressed array is damaged");
        }
        packed = inflated;
    }
    for (size_t i = 0; i < array->count; i++) {
        array->items[i] = mu_fbx_decode_number(value->element, packed + i * size);
    }
    mu_arena_release(arena, inflated);
    return true;
}

static const char *skip_comma(const char *at, const char *end) {
    at = mu_fbx_skip_space(at, end);
    return at < end && *at == ',' ? mu_fbx_skip_space(at + 1, end) : at;
}

static bool unpack_ascii(mu_fbx_document *document, const mu_fbx_record *record, mu_fbx_array *array) {
    const char *at = (const char *)record->values->bytes.data;
    const char *end = at + record->values->bytes.size;
    for (size_t i = 0; i < array->count; i++) {
        at = skip_comma(at, end);
        at = mu_fbx_scan_number(at, end, &array->items[i]);
        if (!at) {
            return MU_FBX_DAMAGED(document, record->offset, "an array has %zu of its %zu numbers", i,
                                  array->count);
        }
    }
    at = skip_comma(at, end);
    return at == end ||
           MU_FBX_DAMAGED(document, record->offset, "an array has more than its %zu numbers", array->count);
}

// Whether the array's bytes can hold as many numbers as it claims.
static bool is_plausible(const mu_fbx_value *value) {
    uint64_t least = (uint64_t)value->count * (value->element ? mu_fbx_number_size(value->element) : 1);
    return least <= (uint64_t)value->bytes.size * (value->deflated ? DEFLATE_BEST_RATIO : 1);
}

bool mu_fbx_read_any_array(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *parent,
                           const char *name, mu_fbx_array *array) {
    const mu_fbx_record *record = mu_fbx_child(parent, name);
    *array = (mu_fbx_array){0};
    if (!record || record->value_count == 0) {
        return true;
    }
    const mu_fbx_value *packed = find_value(record, 0, MU_FBX_ARRAY);
    if (packed && !is_plausible(packed)) {
        return MU_FBX_DAMAGED(document, record->offset, "%s is shorter than it says", name);
    }
    size_t count = packed ? packed->count : record->value_count;
    if (!mu_fbx_spend(document, count, sizeof(double))) {
        return false;
    }
    double *items = MU_NEW(arena, double, count);
    if (!items) {
        return mu_fail_memory(&document->job->error);
    }
    *array = (mu_fbx_array){items, count};
    if (!packed) {
        for (size_t i = 0; i < count; i++) {
            items[i] = mu_fbx_number(record, i, NAN);
        }
        return true;
    }
    if (count == 0) {
        return true;
    }
    return packed->element ? unpack_binary(document, arena, record, array)
                           : unpack_ascii(document, record, array);
}

bool mu_fbx_read_array(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *parent,
                       const char *name, mu_fbx_array *array) {
    if (!mu_fbx_read_any_array(document, arena, parent, name, array)) {
        return false;
    }
    for (size_t i = 0; i < array->count; i++) {
        if (!(fabs(array->items[i]) < LARGEST_NUMBER)) {
            return MU_FBX_DAMAGED(document, mu_fbx_child(parent, name)->offset,
                                  "number %zu of %s is NaN or infinite", i, name);
        }
    }
    return true;
}
