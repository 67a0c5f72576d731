#include "view/render/resources.h"

#include "view/render/vertex_buffer.h"

#include <stdlib.h>
#include <string.h>

typedef struct morph_offset {
    vec3 position;
    float morph;
    vec3 normal;
    float unused;
} morph_offset;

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
        vertex_buffer_upload(batch, ranges);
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
        cache->meshes[place] = (gpu_mesh){.id = id, .frame = UINT64_MAX};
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
    if (batch->dynamic && found->frame != cache->frame) {
        found->frame = cache->frame;
        glBindBuffer(GL_ARRAY_BUFFER, found->vertices);
        vertex_buffer_upload(batch, NULL);
    }
    vertex_buffer_set_defaults();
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
