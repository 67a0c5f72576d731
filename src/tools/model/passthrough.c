#include "tools/model/passthrough.h"

json_t *mu_passthrough_parse(mu_passthrough_json passthrough) {
    return passthrough ? json_loads(passthrough, JSON_ALLOW_NUL, NULL) : json_object();
}

static int append_text(const char *text, size_t size, void *context) {
    mu_buffer *buffer = context;
    mu_buffer_append(buffer, text, size);
    return buffer->arena->failed ? -1 : 0;
}

void mu_buffer_json(mu_buffer *buffer, const json_t *value, size_t flags) {
    if (json_dump_callback(value, append_text, buffer, flags) != 0) {
        buffer->arena->failed = true;
    }
}

mu_passthrough_json mu_passthrough_print(mu_arena *arena, const json_t *object) {
    if (json_object_size(object) == 0) {
        return NULL;
    }
    mu_buffer text = mu_buffer_make(arena);
    mu_buffer_json(&text, object, JSON_COMPACT);
    return text.data;
}
