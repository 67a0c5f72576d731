// Wavefront OBJ: garments and props in, posed meshes out. Both are taken to be in metres with Y up.
#ifndef MU_TOOLS_IO_OBJ_OBJ_H
#define MU_TOOLS_IO_OBJ_OBJ_H

#include "tools/io/common/format.h"

mu_reader mu_obj_read;

// A run of triangles with vertices of its own.
typedef struct mu_obj_piece {
    const char *name;
    const mu_vec3 *positions;
    size_t vertex_count;
    const uint32_t *indices;
    size_t index_count;
    bool mirrored; // its faces are wound the other way round
} mu_obj_piece;

// Writes each piece as an object, with its vertices in their order.
bool mu_obj_write(muster_job *job, const char *path, const mu_obj_piece *pieces, size_t count,
                  mu_outputs *outputs);

#endif
