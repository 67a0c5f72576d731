// The body vertices that one level of a garment is bound to, as a compact mesh of their own. It is
// taken from LOD0, so the body's level and its hidden skin make no difference to the garment.
#ifndef MU_RUNTIME_GARMENT_DRIVER_MESH_H
#define MU_RUNTIME_GARMENT_DRIVER_MESH_H

#include "muster/skinning.h"
#include "runtime/garment/binding.h"
#include "runtime/world/hooks.h"

typedef struct mu_driver_mesh {
    muster_skinner *skinner;
    mu_binding binding; // the level's, over the skinner's vertices and one spare
} mu_driver_mesh;

// Room for one character's pose.
typedef struct mu_driver_pose {
    const muster_asset *body;
    mu_matrix *models;
    mu_matrix *palette;
    float *morph_weights;
} mu_driver_pose;

// `binding` must be for this body. Failure, which is a lack of memory, shows in the arena. Release
// the driver either way; one that is all zero may be released too.
void mu_driver_mesh_init(mu_driver_mesh *driver, mu_arena *arena, const muster_asset *body,
                         const mu_binding *binding, bool use_avx2);
void mu_driver_mesh_release(mu_driver_mesh *driver);

// Check the arena afterwards.
void mu_driver_pose_init(mu_driver_pose *pose, mu_arena *arena, const muster_asset *body);

// Works from `models` and `morph_weights`.
void mu_driver_mesh_skin(const mu_driver_mesh *driver, const mu_driver_pose *pose, mu_vec3 *positions,
                         mu_vec3 *normals);

#endif
