// A level as one skinned triangle soup, for algorithms that do not care which mesh a triangle is in.
// A rigid part counts as skinned to its own node.
#ifndef MU_TOOLS_MODEL_SURFACE_H
#define MU_TOOLS_MODEL_SURFACE_H

#include "tools/model/pose.h"

// One matrix of the palette: the node's world matrix times the inverse bind.
typedef struct mu_bone {
    int32_t node;
    mu_matrix inverse_bind;
} mu_bone;

// Where one triangle primitive lies in the soup.
typedef struct mu_submesh {
    mu_part part;
    uint32_t part_index; // in the level
    uint32_t primitive_index;
    const mu_primitive *primitive;
    uint32_t morph_count;
    uint32_t first_vertex;
    uint32_t first_triangle;
    uint32_t first_bone; // joint j of the primitive is bone first_bone + j
    uint32_t bone_count;
    bool skinned;
} mu_submesh;

// It points into the model's meshes, and stays valid when more are added.
typedef struct mu_surface {
    mu_submesh *submeshes;
    uint32_t submesh_count;
    mu_bone *bones;
    uint32_t bone_count;
    uint32_t vertex_count; // unreferenced ones included
    uint32_t triangle_count;
    uint32_t *indices;
    uint32_t influence_count; // slots per vertex, at least 1, in the form of a primitive's
    uint16_t *vertex_bones;
    float *vertex_weights;
} mu_surface;

bool mu_surface_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                     mu_surface *surface);

const mu_submesh *mu_surface_submesh_of_vertex(const mu_surface *surface, uint32_t vertex);

// Writes `bone_count` matrices.
void mu_surface_palette(const mu_surface *surface, const mu_pose *pose, mu_matrix *palette);

// The blend of the palette that skins one vertex.
mu_matrix mu_surface_vertex_matrix(const mu_surface *surface, const mu_matrix *palette, uint32_t vertex);

// Whether it is rigid on a node that mirrors it. Its front faces are then clockwise in the world.
static inline bool mu_submesh_is_mirrored(const mu_submesh *submesh, const mu_matrix *palette) {
    return !submesh->skinned && mu_matrix_determinant(&palette[submesh->first_bone]) < 0;
}

// Whether two vertices follow the same nodes by nearly the same weights. They may be in different skins.
bool mu_surface_same_skinning(const mu_surface *surface, uint32_t a, uint32_t b);

// Writes the positions with the pose's morphs, before skinning.
void mu_surface_morph(const mu_surface *surface, const mu_pose *pose, mu_vec3 *positions);

// Writes the normals with the pose's morphs, before skinning. They are zero where a primitive has none.
void mu_surface_morph_normals(const mu_surface *surface, const mu_pose *pose, mu_vec3 *normals);

// The bounds of the vertices that triangles use.
mu_bounds mu_surface_bounds(const mu_surface *surface, const mu_vec3 *positions);

#endif
