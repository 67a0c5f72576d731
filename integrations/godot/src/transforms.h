// Between Godot's Transform3D and Muster's transforms and matrices. Both are right-handed, with Y up.
#ifndef MUSTER_GODOT_TRANSFORMS_H
#define MUSTER_GODOT_TRANSFORMS_H

#include "godot.h"

// Shear is lost. A mirror becomes a negative scale in X.
muster_transform decompose(const muster_matrix *matrix);

muster_transform to_transform(gd_variant transform);
gd_variant from_transform(const muster_transform *transform);
gd_variant from_matrix(const muster_matrix *matrix);
gd_variant from_bounds(muster_bounds bounds);

#endif
