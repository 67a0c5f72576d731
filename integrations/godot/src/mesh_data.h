// A batch's mesh and material as Variants, for addons/muster/internal/batch_mesh.gd.
#ifndef MUSTER_GODOT_MESH_DATA_H
#define MUSTER_GODOT_MESH_DATA_H

#include "godot.h"

// How much of an instance's data a mesh reads. It has the layout of a Vector3i.
typedef struct mesh_needs {
    uint32_t entries;
    uint32_t morph_weights;
    uint32_t tints;
} mesh_needs;

// A Dictionary. Images that the renderer lacks are given to it first.
gd_variant describe_mesh(const muster_world *world, const muster_batch *batch, gd_variant renderer,
                         mesh_needs *needs);

#endif
