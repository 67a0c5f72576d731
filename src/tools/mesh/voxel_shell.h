// The outside of a cloud of points, as one closed mesh: the faces between the voxels that hold a point and
// those that can be reached from outside.
#ifndef MU_TOOLS_MESH_VOXEL_SHELL_H
#define MU_TOOLS_MESH_VOXEL_SHELL_H

#include "base/math.h"
#include "base/memory.h"

typedef struct mu_voxel_grid {
    mu_vec3 origin;
    float side; // of a voxel
    uint32_t counts[3];
    uint8_t *voxels;
} mu_voxel_grid;

typedef struct mu_shell {
    MU_LIST(mu_vec3) positions; // on the voxels' corners, so up to a voxel outside the points
    MU_LIST(uint32_t) indices;
} mu_shell;

// Each returns false if memory ran out.

bool mu_voxel_grid_init(mu_arena *arena, mu_bounds bounds, float side, mu_voxel_grid *grid);

// The point must be within the bounds. A surface is closed if its points are under half a voxel apart.
void mu_voxel_grid_fill(mu_voxel_grid *grid, mu_vec3 point);

bool mu_voxel_shell(mu_arena *arena, mu_voxel_grid *grid, mu_shell *shell);

#endif
