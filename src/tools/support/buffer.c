#include "tools/support/buffer.h"

#include "base/hash.h"
#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>

static bool reserve(mu_buffer *buffer, size_t extra) {
    return buffer->capacity - buffer->size > extra ||
           mu_list_grow(buffer->arena, &buffer->data, &buffer->capacity, buffer->size, extra + 1, 1);
}

void mu_buffer_append(mu_buffer *buffer, const void *data, size_t size) {
    if (!reserve(buffer, size)) {
        return;
    }
    if (data) {
        memcpy(buffer->data + buffer->size, data, size);
    } else {
        memset(buffer->data + buffer->size, 0, size);
    }
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void mu_buffer_align(mu_buffer *buffer, size_t alignment, char filler) {
    for (size_t left = (alignment - buffer->size % alignment) % alignment; left > 0; left--) {
        mu_buffer_append(buffer, &filler, 1);
    }
}

void mu_buffer_text(mu_buffer *buffer, const char *text) {
    mu_buffer_append(buffer, text, strlen(text));
}

// Formats in the "C" locale's way by swapping the locale's decimal mark, where it lies between digits.
static void restore_decimal_points(char *text) {
    char mark = localeconv()->decimal_point[0];
    if (mark == '.' || !text[0]) {
        return;
    }
    for (char *at = strchr(text + 1, mark); at; at = strchr(at + 1, mark)) {
        if (at[-1] >= '0' && at[-1] <= '9' && at[1] >= '0' && at[1] <= '9') {
            *at = '.';
        }
    }
}

void mu_buffer_format(mu_buffer *buffer, const char *format, ...) {
    enum {
        USUAL_LENGTH = 128
    };
    size_t length = USUAL_LENGTH;
    size_t room = 0;
    while (length >= room) {
        if (!reserve(buffer, length)) {
            return;
        }
        room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        int written = vsnprintf(buffer->data + buffer->size, room, format, arguments);
        va_end(arguments);
        length = written < 0 ? 0 : (size_t)written;
    }
    buffer->data[buffer->size + length] = '\0';
    restore_decimal_points(buffer->data + buffer->size);
    buffer->size += length;
}

void mu_buffer_html(mu_buffer *buffer, const char *text) {
    size_t start = buffer->size;
    for (; *text; text++) {
        if (strchr("&<>\"'", *text)) {
            mu_buffer_format(buffer, "&#%d;", *text);
        } else {
            mu_buffer_append(buffer, text, 1);
        }
    }
    if (buffer->size > start) {
        mu_make_printable(buffer->data + start);
    }
}

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void mu_buffer_base64(mu_buffer *buffer, mu_bytes bytes) {
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = bytes.size - at < 3 ? bytes.size - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++) {
            group |= (uint32_t)bytes.data[at + i] << (16 - 8 * i);
        }
        char quad[4] = {'=', '=', '=', '='};
        for (size_t i = 0; i <= count; i++) {
            quad[i] = base64_digits[group >> (18 - 6 * i) & 63];
        }
        mu_buffer_append(buffer, quad, sizeof quad);
    }
}

bool mu_buffer_from_base64(mu_buffer *buffer, mu_bytes text) {
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    for (size_t at = 0; at < text.size && text.data[at] != '='; at++) {
        const char *digit = memchr(base64_digits, text.data[at], sizeof base64_digits - 1);
        if (!digit) {
            return false;
        }
        bits = (bits & 0xff) << 6 | (uint32_t)(digit - base64_digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            uint8_t byte = (uint8_t)(bits >> bit_count);
            mu_buffer_append(buffer, &byte, 1);
        }
    }
    return true;
}

uint64_t mu_bytes_hash(uint64_t seed, mu_bytes bytes) {
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= bytes.size; at += sizeof word) {
        memcpy(&word, bytes.data + at, sizeof word);
        seed = (seed + word + (seed >> 29)) * 0x9E3779B97F4A7C15U;
    }
    return mu_hash(seed, bytes.data + at, bytes.size - at);
}
