#include "view/render/resources.h"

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

// Muster's arrays go to the GPU as they are, one after another in one buffer.
typedef struct stream {
    GLuint location;
    const void *data; // NULL: the mesh has none
    size_t stride;
    GLint width;
    GLenum type;
} stream;

typedef struct morph_range {
    uint32_t first, count;
} morph_range;

typedef struct morph_offset {
    vec3 position;
    float morph;
    vec3 normal;
    float unused;
} morph_offset;

static void point_attribute(const stream *from, GLuint location, size_t offset) {
    GLint width = from->width < 4 ? from->width : 4;
    glEnableVertexAttribArray(location);
    if (from->type == GL_UNSIGNED_SHORT || from->type == GL_UNSIGNED_INT) {
        glVertexAttribIPointer(location, width, from->type, (GLsizei)from->stride, (void *)offset);
    } else {
        glVertexAttribPointer(location, width, from->type, location == COLOUR, (GLsizei)from->stride,
                              (void *)offset);
    }
}

static size_t stream_size(const stream *from, uint32_t vertex_count) {
    return from->data ? from->stride * vertex_count : 0;
}

static void upload_vertices(const muster_batch *batch, const morph_range *ranges) {
    const muster_mesh *mesh = batch->mesh;
    const muster_dynamic_vertices *dynamic = batch->dynamic;
    GLint influences = dynamic ? 0 : (GLint)mesh->influence_count;
    // Wider elements come first, so that every stream is aligned.
    const stream streams[] = {
        {POSITION, dynamic ? dynamic->positions : mesh->positions, sizeof(vec3), 3, GL_FLOAT},
        {NORMAL, dynamic ? dynamic->normals : mesh->normals, sizeof(vec3), 3, GL_FLOAT},
        {PREVIOUS_POSITION, dynamic ? dynamic->previous_positions : NULL, sizeof(vec3), 3, GL_FLOAT},
        {WEIGHTS, influences ? mesh->weights : NULL, influences * sizeof(float), influences, GL_FLOAT},
        {MORPH_RANGE, ranges, sizeof *ranges, 2, GL_UNSIGNED_INT},
        {UV, mesh->uvs, 2 * sizeof(float), 2, GL_FLOAT},
        {COLOUR, mesh->colours, 4, 4, GL_UNSIGNED_BYTE},
        {DYE_TINTS, mesh->dyes, 8, 8, GL_UNSIGNED_BYTE},
        {ENTRIES, influences ? mesh->entries : NULL, influences * sizeof(uint16_t), influences,
         GL_UNSIGNED_SHORT},
        {TINT, mesh->tints, 2, 2, GL_UNSIGNED_BYTE},
    };
    size_t total = 0;
    for (size_t i = 0; i < COUNT(streams); i++) {
        total += stream_size(&streams[i], mesh->vertex_count);
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)total, NULL, dynamic ? GL_STREAM_DRAW : GL_STATIC_DRAW);
    size_t offset = 0;
    for (const stream *from = streams; from < streams + COUNT(streams); from++) {
        size_t size = stream_size(from, mesh->vertex_count);
        if (size > 0) {
            glBufferSubData(GL_ARRAY_BUFFER, (GLintptr)offset, (GLsizeiptr)size, from->data);
            point_attribute(from, from->location, offset);
        }
        if (size > 0 && from->width == 8) {
            GLuint second = from->location == ENTRIES   ? MORE_ENTRIES
                            : from->location == WEIGHTS ? MORE_WEIGHTS
                                                        : DYE_BRIGHTNESS;
            point_attribute(from, second, offset + from->stride / 2);
        }
        offset += size;
    }
}

// Muster lists offsets by morph, and a vertex shader needs them by vertex. Free the result.
static morph_range *upload_morphs(gpu_mesh *made, const muster_mesh *mesh) {
    const muster_morph_target *end = mesh->morph_targets + mesh->morph_target_count;
    morph_range *ranges = allocate(mesh->vertex_count, sizeof *ranges);
    for (const muster_morph_target *target = mesh->morph_targets; target < end; target++) {
        for (uint32_t i = 0; i < target->count; i++) {
            ranges[target->vertices[i]].count++;
        }
    }
    uint32_t total = 0;
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        uint32_t count = ranges[vertex].count;
        ranges[vertex] = (morph_range){total, 0};
        total += count;
    }
    morph_offset *offsets = allocate(total, sizeof *offsets);
    for (const muster_morph_target *target = mesh->morph_targets; target < end; target++) {
        for (uint32_t i = 0; i < target->count; i++) {
            morph_range *range = &ranges[target->vertices[i]];
            vec3 normal = target->normals ? target->normals[i] : (vec3){0};
            offsets[range->first + range->count++] =
                (morph_offset){target->positions[i], (float)target->morph, normal, 0};
        }
    }
    glGenBuffers(1, &made->morph_buffer);
    glGenTextures(1, &made->morph_texture);
    glBindBuffer(GL_TEXTURE_BUFFER, made->morph_buffer);
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)(total * sizeof *offsets), offsets, GL_STATIC_DRAW);
    glBindTexture(GL_TEXTURE_BUFFER, made->morph_texture);
    glTexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32F, made->morph_buffer);
    free(offsets);
    return ranges;
}

static bool has_colours(const muster_mesh *mesh) {
    for (size_t i = 0; mesh->colours && i < 4 * (size_t)mesh->vertex_count; i++) {
        if (mesh->colours[i] != UINT8_MAX) {
            return true;
        }
    }
    return mesh->tints || mesh->dyes;
}

static void upload_indices(gpu_mesh *made, const muster_mesh *mesh) {
    glGenBuffers(1, &made->indices);
    glBindBuffer(GL_COPY_WRITE_BUFFER, made->indices);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)mesh->index_count * mesh->index_size, mesh->indices,
                 GL_STATIC_DRAW);
}

static void upload_layout(gpu_mesh *made, const muster_batch *batch) {
    const muster_mesh *mesh = batch->mesh;
    made->has_colours = has_colours(mesh);
    glGenVertexArrays(1, &made->layout);
    glGenBuffers(1, &made->vertices);
    glBindVertexArray(made->layout);
    if (!batch->dynamic) {
        morph_range *ranges = mesh->morph_target_count > 0 ? upload_morphs(made, mesh) : NULL;
        glBindBuffer(GL_ARRAY_BUFFER, made->vertices);
        upload_vertices(batch, ranges);
        free(ranges);
    }
}

// The place of the first mesh whose id is not below `id`.
static size_t find_mesh(const resources *cache, uint64_t id) {
    size_t low = 0;
    size_t high = cache->mesh_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (cache->meshes[middle].id < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The result lasts until the next call.
static gpu_mesh *find_or_add_mesh(resources *cache, uint64_t id) {
    size_t place = find_mesh(cache, id);
    if (place == cache->mesh_count || cache->meshes[place].id != id) {
        cache->meshes =
            reserve(cache->meshes, &cache->mesh_capacity, cache->mesh_count + 1, sizeof(gpu_mesh));
        memmove(cache->meshes + place + 1, cache->meshes + place,
                (cache->mesh_count++ - place) * sizeof(gpu_mesh));
        cache->meshes[place] = (gpu_mesh){.id = id};
    }
    return &cache->meshes[place];
}

const gpu_mesh *resources_bind_mesh(resources *cache, const muster_batch *batch) {
    gpu_mesh *found = find_or_add_mesh(cache, batch->mesh_id);
    if (!found->indices) {
        upload_indices(found, batch->mesh);
    }
    GLuint indices = found->indices;
    found = find_or_add_mesh(cache, batch->vertices_id);
    if (!found->layout) {
        upload_layout(found, batch);
    }
    glBindVertexArray(found->layout);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, indices);
    if (batch->dynamic) {
        glBindBuffer(GL_ARRAY_BUFFER, found->vertices);
        upload_vertices(batch, NULL);
    }
    // What a mesh with no such stream reads.
    glVertexAttrib4f(COLOUR, 1, 1, 1, 1);
    glVertexAttrib2f(TINT, 0, 0);
    glBindTexture(GL_TEXTURE_BUFFER, found->morph_texture);
    return found;
}

static void delete_mesh(const gpu_mesh *mesh) {
    glDeleteVertexArrays(1, &mesh->layout);
    glDeleteBuffers(3, (GLuint[]){mesh->vertices, mesh->indices, mesh->morph_buffer});
    glDeleteTextures(1, &mesh->morph_texture);
}

void resources_retire_meshes(resources *cache, uint64_t first_id, uint32_t count) {
    size_t first = find_mesh(cache, first_id);
    size_t end = find_mesh(cache, first_id + count);
    if (first == end) {
        return;
    }
    for (size_t i = first; i < end; i++) {
        delete_mesh(&cache->meshes[i]);
    }
    memmove(cache->meshes + first, cache->meshes + end, (cache->mesh_count - end) * sizeof(gpu_mesh));
    cache->mesh_count -= end - first;
}

void resources_clear(resources *cache) {
    for (size_t i = 0; i < cache->mesh_count; i++) {
        delete_mesh(&cache->meshes[i]);
    }
    free(cache->meshes);
    *cache = (resources){0};
}
