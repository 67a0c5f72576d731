#include "tools/io/fbx/document.h"

#include "tools/support/text.h"

#include <math.h>
#include <string.h>

typedef struct cursor {
    mu_fbx_document *document;
    const char *at;
    const char *end;
} cursor;

static size_t offset_of(const cursor *in) {
    return (size_t)(in->at - (const char *)in->document->bytes.data);
}

static mu_bytes span(const char *from, const char *to) {
    return (mu_bytes){(const uint8_t *)from, (size_t)(to - from)};
}

const char *mu_fbx_skip_space(const char *at, const char *end) {
    for (bool in_comment = false; at < end; at++) {
        in_comment = *at == ';' || (in_comment && *at != '\n');
        if (!in_comment && (unsigned char)*at > ' ') {
            break;
        }
    }
    return at;
}

// The next character that counts, or zero at the end.
static char peek(cursor *in) {
    in->at = mu_fbx_skip_space(in->at, in->end);
    return in->at < in->end ? *in->at : '\0';
}

static bool accept(cursor *in, char letter) {
    bool found = peek(in) == letter;
    in->at += found;
    return found;
}

static const char *word_end(const char *at, const char *end) {
    while (at < end && (unsigned char)*at > ' ' && !strchr(",:;{}\"", *at)) {
        at++;
    }
    return at;
}

const char *mu_fbx_scan_number(const char *text, const char *end, double *number) {
    const char *stop = word_end(text, end);
    if (stop == text) {
        return NULL;
    }
    if (mu_text_number(text, stop, number) != stop) {
        *number = NAN;
    }
    return stop;
}

// Object ids need all 64 bits, which a double does not have.
static int64_t scan_integer(const char *text, const char *end) {
    bool negative = *text == '-';
    uint64_t magnitude = 0;
    for (text += negative; text < end && *text >= '0' && *text <= '9'; text++) {
        magnitude = magnitude * 10 + (uint64_t)(*text - '0');
    }
    return (int64_t)(negative ? 0 - magnitude : magnitude);
}

// Takes all before the next `closer`, and that too.
static bool take_until(cursor *in, char closer, mu_bytes *bytes) {
    const char *close = memchr(in->at, closer, (size_t)(in->end - in->at));
    if (!close) {
        return MU_FBX_DAMAGED(in->document, offset_of(in), "the file is cut short");
    }
    *bytes = span(in->at, close);
    in->at = close + 1;
    return true;
}

// *3 { a: 1,2,3 }
static bool parse_array(cursor *in, mu_fbx_value *value) {
    double count = -1;
    const char *after = mu_fbx_scan_number(in->at, in->end, &count);
    in->at = after ? after : in->at;
    if (!(count >= 0 && count <= UINT32_MAX) || !accept(in, '{') || (accept(in, 'a') && !accept(in, ':'))) {
        return MU_FBX_DAMAGED(in->document, offset_of(in), "an array should read *COUNT { a: NUMBERS }");
    }
    value->kind = MU_FBX_ARRAY;
    value->count = (uint32_t)count;
    return take_until(in, '}', &value->bytes);
}

static bool parse_value(cursor *in, mu_fbx_value *value) {
    if (accept(in, '"')) {
        value->kind = MU_FBX_TEXT;
        return take_until(in, '"', &value->bytes);
    }
    if (accept(in, '*')) {
        return parse_array(in, value);
    }
    const char *start = in->at;
    const char *stop = mu_fbx_scan_number(start, in->end, &value->number);
    if (!stop) {
        return MU_FBX_DAMAGED(in->document, offset_of(in), "a value is missing");
    }
    bool is_letter = stop - start == 1 && isnan(value->number);
    value->kind = MU_FBX_NUMBER;
    value->integer = is_letter ? *start : scan_integer(start, stop);
    in->at = stop;
    return true;
}

static bool value_follows(cursor *in) {
    char next = peek(in);
    const char *stop = word_end(in->at, in->end);
    bool is_name = stop < in->end && *stop == ':';
    return next != '\0' && next != '{' && next != '}' && !is_name;
}

static bool parse_values(cursor *in, size_t *count) {
    mu_fbx_document *document = in->document;
    accept(in, ','); // embedded content starts with one
    while (value_follows(in)) {
        mu_fbx_value value = {0};
        if (!parse_value(in, &value)) {
            return false;
        }
        if (!MU_LIST_PUSH(document->arena, &document->values, value)) {
            return mu_fail_memory(&document->job->error);
        }
        ++*count;
        if (!accept(in, ',')) {
            break;
        }
    }
    return true;
}

static bool parse_name_and_values(cursor *in) {
    mu_fbx_document *document = in->document;
    const char *stop = word_end(in->at, in->end);
    mu_fbx_record record = {.name = span(in->at, stop), .offset = offset_of(in)};
    in->at = stop;
    if (!accept(in, ':')) {
        return MU_FBX_DAMAGED(document, record.offset, "a name and a colon should stand here");
    }
    if (!parse_values(in, &record.value_count)) {
        return false;
    }
    if (!MU_LIST_PUSH(document->arena, &document->records, record)) {
        return mu_fail_memory(&document->job->error);
    }
    if (mu_fbx_is(record.name, "FBXVersion") && record.value_count == 1) {
        document->version = (uint32_t)document->values.items[document->values.count - 1].integer;
        return mu_fbx_check_version(document);
    }
    return true;
}

static bool parse_records(cursor *in, uint32_t depth) {
    mu_fbx_document *document = in->document;
    if (depth > MU_FBX_MAX_DEPTH) {
        return MU_FBX_DAMAGED(document, offset_of(in), "records nest more than %d deep", MU_FBX_MAX_DEPTH);
    }
    while (peek(in) != '\0') {
        if (depth > 0 && accept(in, '}')) {
            return true;
        }
        size_t index = document->records.count;
        if (!parse_name_and_values(in) || (accept(in, '{') && !parse_records(in, depth + 1))) {
            return false;
        }
        document->records.items[index].descendant_count = document->records.count - index - 1;
    }
    return depth == 0 || MU_FBX_DAMAGED(document, offset_of(in), "the file is cut short");
}

bool mu_fbx_parse_ascii(mu_fbx_document *document) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *text = (const char *)document->bytes.data;
    cursor in = {document, text, text + document->bytes.size};
    if (document->bytes.size >= 3 && memcmp(text, byte_order_mark, 3) == 0) {
        in.at += 3;
    }
    if (!parse_records(&in, 0)) {
        return false;
    }
    return document->version != 0 || MU_FBX_DAMAGED(document, 0, "there is no FBX version");
}
