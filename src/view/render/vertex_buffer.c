#include "view/render/vertex_buffer.h"

#include <stdlib.h>
#include <string.h>

// The attributes' locations in the shaders.
enum {
    POSITION,
    NORMAL,
    ENTRIES,
    WEIGHTS,
    MORE_ENTRIES,
    MORE_WEIGHTS,
    MORPH_RANGE,
    UV,
    COLOUR,
    TINT,
    PREVIOUS_POSITION,
    DYE_TINTS,
    DYE_BRIGHTNESS
};

typedef enum packing {
    FLOATS,
    UNIT_FLOATS, // from 0 to 1, to 16 bits
    UNIT_VECTOR, // to 10 bits a component
    WORDS,
    SHORTS,
    SMALL_SHORTS, // below 256, to bytes
    BYTES,
    UNIT_BYTES
} packing;

static const struct {
    GLenum type;
    bool is_integer, is_normalised;  // as the shader sees it
    size_t source_size, packed_size; // of a component
} formats[] = {
    [FLOATS] = {GL_FLOAT, false, false, 4, 4},
    [UNIT_FLOATS] = {GL_UNSIGNED_SHORT, false, true, 4, 2},
    [UNIT_VECTOR] = {GL_INT_2_10_10_10_REV, false, true, 4, 1},
    [WORDS] = {GL_UNSIGNED_INT, true, false, 4, 4},
    [SHORTS] = {GL_UNSIGNED_SHORT, true, false, 2, 2},
    [SMALL_SHORTS] = {GL_UNSIGNED_BYTE, true, false, 2, 1},
    [BYTES] = {GL_UNSIGNED_BYTE, false, false, 1, 1},
    [UNIT_BYTES] = {GL_UNSIGNED_BYTE, false, true, 1, 1},
};

typedef struct stream {
    GLuint location;
    GLuint second_location; // for components past the fourth
    const void *data;       // NULL: the mesh has none
    uint32_t width;
    packing how;
} stream;

// Each attribute starts at a multiple of four bytes, as GPUs prefer.
static size_t packed_size(const stream *from) {
    return from->data ? (from->width * formats[from->how].packed_size + 3) / 4 * 4 : 0;
}

static uint32_t pack_unit_vector(const float *vector) {
    uint32_t packed = 0;
    for (int i = 0; i < 3; i++) {
        packed |= ((uint32_t)lrintf(511 * clamp(vector[i], -1, 1)) & 1023) << 10 * i;
    }
    return packed;
}

static void pack_vertex(const stream *from, size_t vertex, uint8_t *to) {
    size_t source_size = from->width * formats[from->how].source_size;
    const void *source = (const char *)from->data + vertex * source_size;
    if (from->how == UNIT_VECTOR) {
        memcpy(to, &(uint32_t){pack_unit_vector(source)}, sizeof(uint32_t));
    } else if (from->how == UNIT_FLOATS) {
        for (size_t i = 0; i < from->width; i++) {
            memcpy(to + 2 * i, &(uint16_t){(uint16_t)lrintf(UINT16_MAX * ((const float *)source)[i])}, 2);
        }
    } else if (from->how == SMALL_SHORTS) {
        for (size_t i = 0; i < from->width; i++) {
            to[i] = (uint8_t)((const uint16_t *)source)[i];
        }
    } else {
        memcpy(to, source, source_size);
    }
}

static void point_attribute(const stream *from, GLuint location, size_t offset, size_t stride) {
    GLint width = from->width > 4 || from->how == UNIT_VECTOR ? 4 : (GLint)from->width;
    GLenum type = formats[from->how].type;
    glEnableVertexAttribArray(location);
    if (formats[from->how].is_integer) {
        glVertexAttribIPointer(location, width, type, (GLsizei)stride, (void *)offset);
    } else {
        glVertexAttribPointer(location, width, type, formats[from->how].is_normalised, (GLsizei)stride,
                              (void *)offset);
    }
}

static void upload_streams(const stream *streams, size_t count, uint32_t vertex_count, GLenum usage) {
    size_t stride = 0;
    for (size_t i = 0; i < count; i++) {
        stride += packed_size(&streams[i]);
    }
    uint8_t *vertices = allocate(vertex_count, stride);
    size_t offset = 0;
    for (const stream *from = streams; from < streams + count; offset += packed_size(from++)) {
        if (!from->data) {
            continue;
        }
        for (size_t vertex = 0; vertex < vertex_count; vertex++) {
            pack_vertex(from, vertex, vertices + vertex * stride + offset);
        }
        point_attribute(from, from->location, offset, stride);
        if (from->width > 4) {
            point_attribute(from, from->second_location, offset + packed_size(from) / 2, stride);
        }
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(vertex_count * stride), vertices, usage);
    free(vertices);
}

static packing packing_of_uvs(const muster_mesh *mesh) {
    for (size_t i = 0; mesh->uvs && i < 2 * (size_t)mesh->vertex_count; i++) {
        if (!(mesh->uvs[i] >= 0 && mesh->uvs[i] <= 1)) {
            return FLOATS;
        }
    }
    return UNIT_FLOATS;
}

static packing packing_of_entries(const muster_mesh *mesh) {
    for (size_t i = 0; i < (size_t)mesh->influence_count * mesh->vertex_count; i++) {
        if (mesh->entries[i] > UINT8_MAX) {
            return SHORTS;
        }
    }
    return SMALL_SHORTS;
}

void vertex_buffer_upload(const muster_batch *batch, const morph_range *ranges) {
    const muster_mesh *mesh = batch->mesh;
    const muster_dynamic_vertices *dynamic = batch->dynamic;
    uint32_t influences = dynamic ? 0 : mesh->influence_count;
    const stream streams[] = {
        {POSITION, 0, dynamic ? dynamic->positions : mesh->positions, 3, FLOATS},
        {NORMAL, 0, dynamic ? dynamic->normals : mesh->normals, 3, UNIT_VECTOR},
        {PREVIOUS_POSITION, 0, dynamic ? dynamic->previous_positions : NULL, 3, FLOATS},
        {ENTRIES, MORE_ENTRIES, influences ? mesh->entries : NULL, influences,
         influences ? packing_of_entries(mesh) : SHORTS},
        {WEIGHTS, MORE_WEIGHTS, influences > 1 ? mesh->weights : NULL, influences, UNIT_FLOATS},
        {MORPH_RANGE, 0, ranges, 2, WORDS},
        {UV, 0, mesh->uvs, 2, packing_of_uvs(mesh)},
        {COLOUR, 0, mesh->colours, 4, UNIT_BYTES},
        {DYE_TINTS, DYE_BRIGHTNESS, mesh->dyes, 8, BYTES},
        {TINT, 0, mesh->tints, 2, BYTES},
    };
    upload_streams(streams, COUNT(streams), mesh->vertex_count, dynamic ? GL_STREAM_DRAW : GL_STATIC_DRAW);
}

void vertex_buffer_set_defaults(void) {
    glVertexAttrib4f(WEIGHTS, 1, 0, 0, 0);
    glVertexAttrib4f(COLOUR, 1, 1, 1, 1);
    glVertexAttrib2f(TINT, 0, 0);
}
