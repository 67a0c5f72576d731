// One level of a model in one pose, in world space, with room to pose it again. Each thread needs a
// copy of its own.
#ifndef MU_TOOLS_MODEL_POSED_MESH_H
#define MU_TOOLS_MODEL_POSED_MESH_H

#include "tools/mesh/bvh.h"
#include "tools/model/surface.h"

// What is kept up to date beside the positions. Combine at most one kind of normals with the BVH.
enum {
    MU_WITH_NORMALS = 1, // by the inverse transpose of the blended matrix, which is exact
    // Skinned ones by the blended matrix itself, as engines do it. A garment's binding must be fitted
    // to the normals that it will be given.
    MU_WITH_ENGINE_NORMALS = 2,
    MU_WITH_BVH = 4,
    MU_WITH_ALL_SHOWN =
        8 // at first: a part that is scaled to nothing at rest has the size that a clip shows it at
};

typedef struct mu_posed_mesh {
    mu_surface surface; // its arrays are shared between copies
    uint32_t with;
    mu_pose pose;
    mu_matrix *palette;
    mu_vec3 *positions;
    mu_vec3 *normals; // NULL unless asked for; zero where a primitive has none
    mu_posed_bvh bvh;
} mu_posed_mesh;

// Starts in the rest pose. `with` is 0 or MU_WITH_ flags.
bool mu_posed_mesh_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                        uint32_t with, mu_posed_mesh *mesh);

// An array of `count` copies that keep what `with` names, which has a BVH only if `source` has one.
// Pose a copy before reading it. NULL if memory ran out.
mu_posed_mesh *mu_posed_mesh_copies(mu_arena *arena, const mu_posed_mesh *source, uint32_t with,
                                    uint32_t count);

void mu_posed_mesh_sample(mu_posed_mesh *mesh, mu_moment moment);

// Skins the mesh again, after its `pose` was changed by hand.
void mu_posed_mesh_update(mu_posed_mesh *mesh);

static inline mu_bounds mu_posed_mesh_bounds(const mu_posed_mesh *mesh) {
    return mu_surface_bounds(&mesh->surface, mesh->positions);
}

static inline mu_vec3 mu_posed_mesh_point(const mu_posed_mesh *mesh, mu_surface_point point) {
    return mu_interpolate(point, mesh->positions, mesh->surface.indices);
}

// Twice as long as the triangle's area.
static inline mu_vec3 mu_posed_mesh_face_normal(const mu_posed_mesh *mesh, size_t triangle) {
    return mu_corners_normal(mesh->surface.indices + 3 * triangle, mesh->positions);
}

#endif
