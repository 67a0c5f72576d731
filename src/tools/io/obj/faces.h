// An OBJ file as it was written: shared lists of numbers, and triangles that index them.
#ifndef MU_TOOLS_IO_OBJ_FACES_H
#define MU_TOOLS_IO_OBJ_FACES_H

#include "tools/model/model.h"

enum {
    MU_OBJ_POSITION,
    MU_OBJ_UV,
    MU_OBJ_NORMAL,
    MU_OBJ_LIST_COUNT
};

// An index into each list, from 1. Zero is none.
typedef struct mu_obj_corner {
    uint32_t indices[MU_OBJ_LIST_COUNT];
} mu_obj_corner;

typedef struct mu_obj_triangle {
    mu_obj_corner corners[3];
    uint32_t object;
    int32_t material;
    uint32_t number; // in the file
} mu_obj_triangle;

typedef struct mu_obj_faces {
    MU_LIST(mu_vec3) lists[MU_OBJ_LIST_COUNT];
    MU_LIST(mu_vec3) colours; // per position
    bool has_colours;
    MU_LIST(mu_obj_triangle) triangles;
    MU_LIST(const char *) objects; // their names, in the model's arena
} mu_obj_faces;

// Adds a node, a mesh and a part for each object, with a primitive for each of its materials.
// Vertices keep the order of their positions. If memory runs out, one of the arenas has failed.
void mu_obj_build_parts(mu_model *model, mu_arena *scratch, mu_obj_faces *faces);

#endif
