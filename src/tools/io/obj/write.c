#include "base/text.h"
#include "tools/io/obj/obj.h"

static void append_name(mu_buffer *text, const char *name) {
    char *plain = mu_arena_string(text->arena, name[0] ? name : "mesh");
    if (!plain) {
        return;
    }
    mu_make_printable(plain);
    for (char *at = plain; *at; at++) {
        *at = *at == ' ' || *at == '\\' || *at == '#' ? '_' : *at;
    }
    mu_buffer_text(text, "o ");
    mu_buffer_text(text, plain);
    mu_buffer_text(text, "\n");
}

// `first` is the number of the piece's first vertex in the file. False if a vertex is not finite.
static bool append_piece(mu_buffer *text, const mu_obj_piece *piece, size_t first) {
    bool finite = true;
    append_name(text, piece->name);
    for (size_t i = 0; i < piece->vertex_count; i++) {
        mu_vec3 position = piece->positions[i];
        finite &= isfinite(position.x) && isfinite(position.y) && isfinite(position.z);
        mu_buffer_format(text, "v %.8g %.8g %.8g\n", position.x, position.y, position.z);
    }
    for (size_t i = 0; i + 2 < piece->index_count; i += 3) {
        const uint32_t *corners = piece->indices + i;
        mu_buffer_format(text, "f %zu %zu %zu\n", first + corners[0],
                         first + corners[piece->mirrored ? 2 : 1], first + corners[piece->mirrored ? 1 : 2]);
    }
    return finite;
}

bool mu_obj_write(muster_job *job, const char *path, const mu_obj_piece *pieces, size_t count,
                  mu_outputs *outputs) {
    mu_buffer text = mu_buffer_make(&outputs->arena);
    mu_buffer_text(&text, "# Muster " MUSTER_VERSION ": metres, Y up\n");
    bool finite = true;
    size_t first = 1;
    for (size_t i = 0; i < count; i++) {
        finite &= append_piece(&text, &pieces[i], first);
        first += pieces[i].vertex_count;
    }
    if (!finite) {
        mu_error_set(&job->error, MUSTER_ERROR_DATA,
                     "%s: would hold a NaN or an infinity; check the model for extreme values", path);
    }
    return finite && mu_outputs_add(job, outputs, path, mu_buffer_bytes(&text));
}
