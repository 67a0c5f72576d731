// A growing run of bytes or text. Appending never fails on the spot: check the arena at the end.
#ifndef MU_TOOLS_SUPPORT_BUFFER_H
#define MU_TOOLS_SUPPORT_BUFFER_H

#include "base/memory.h"

typedef struct mu_bytes {
    const uint8_t *data;
    size_t size;
} mu_bytes;

// For long keys, such as vertices and accessors: several times as fast as mu_hash(), but not the same on
// every platform.
uint64_t mu_bytes_hash(uint64_t seed, mu_bytes bytes);

typedef struct mu_buffer {
    mu_arena *arena;
    char *data; // NULL while empty, and followed by a zero byte after that
    size_t size;
    size_t capacity;
} mu_buffer;

static inline mu_buffer mu_buffer_make(mu_arena *arena) {
    return (mu_buffer){.arena = arena};
}

static inline mu_bytes mu_buffer_bytes(const mu_buffer *buffer) {
    return (mu_bytes){(const uint8_t *)buffer->data, buffer->size};
}

// `data` may be NULL, for zeros.
void mu_buffer_append(mu_buffer *buffer, const void *data, size_t size);

// Pads with `filler` to a multiple of `alignment`.
void mu_buffer_align(mu_buffer *buffer, size_t alignment, char filler);

void mu_buffer_text(mu_buffer *buffer, const char *text);

// As printf, but with a decimal point in every locale. That rewrites any comma between two digits:
// separate numbers with spaces, and add names with mu_buffer_text() or mu_buffer_html().
void mu_buffer_format(mu_buffer *buffer, const char *format, ...) MU_PRINTF(2, 3);

// Escaped for an HTML element or a quoted attribute.
void mu_buffer_html(mu_buffer *buffer, const char *text);

void mu_buffer_base64(mu_buffer *buffer, mu_bytes bytes);

// Appends what the text decodes to, up to its padding. False at a character that base64 does not have.
bool mu_buffer_from_base64(mu_buffer *buffer, mu_bytes text);

#endif
