// The GPU's copies of meshes, made when a batch first needs them.
#ifndef VIEW_RESOURCES_H
#define VIEW_RESOURCES_H

#include "view/render/program.h"

#include <muster/frame.h>

// It has the indices of the batches with its `id` as their mesh_id, and the vertices of those with it as
// their vertices_id.
typedef struct gpu_mesh {
    uint64_t id;
    uint64_t frame; // whose dynamic vertices it has
    GLuint layout;
    GLuint vertices;
    GLuint indices;
    GLuint morph_buffer;
    GLuint morph_texture; // 0 if it has no morphs
    bool has_colours;     // on its vertices, other than white
} gpu_mesh;

// All zero is empty.
typedef struct resources {
    gpu_mesh *meshes; // by ascending id
    size_t mesh_count;
    size_t mesh_capacity;
    uint64_t frame; // the caller changes it with each new frame
} resources;

void resources_clear(resources *cache);

// Binds the batch's vertices to the shaders' attributes, and its morphs to the active texture unit.
// The result lasts until the next call.
const gpu_mesh *resources_bind_mesh(resources *cache, const muster_batch *batch);

// For MUSTER_EVENT_MESHES_RETIRED.
void resources_retire_meshes(resources *cache, uint64_t first_id, uint32_t count);

#endif
