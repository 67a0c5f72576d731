#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>

size_t mu_utf8_length(const char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4) {
        return 0;
    }
    size_t length = 2 + (size_t)(bytes[0] >= 0xE0) + (size_t)(bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

// U+2028 to U+202E and U+2066 to U+2069 break a line, or reorder the text after them.
static bool is_layout_control(const unsigned char *bytes) {
    return bytes[0] == 0xE2 && ((bytes[1] == 0x80 && bytes[2] >= 0xA8 && bytes[2] <= 0xAE) ||
                                (bytes[1] == 0x81 && bytes[2] >= 0xA6 && bytes[2] <= 0xA9));
}

static bool is_control(const unsigned char *bytes) {
    bool is_c1 = bytes[0] == 0xC2 && bytes[1] < 0xA0;
    return bytes[0] < 0x20 || bytes[0] == 0x7F || is_c1 || is_layout_control(bytes);
}

void mu_make_printable(char *text) {
    while (*text) {
        size_t length = mu_utf8_length(text);
        if (length == 0 || is_control((const unsigned char *)text)) {
            *text = '?';
            length = 1;
        }
        text += length;
    }
}
