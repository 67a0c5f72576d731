// Folding the bind pose into local transforms. With F a joint's frame and P its parent's, the folded
// form of a local transform L is `P * L * F^-1`, kept as `translation * rotation * scale * -pivot`.
// Blending folded transforms gives the same pose as blending plain ones.
#ifndef MU_RUNTIME_ASSET_FOLD_H
#define MU_RUNTIME_ASSET_FOLD_H

#include "base/math.h"
#include "runtime/asset/format.h"

// What a root's parent has.
static inline mu_joint_frame mu_frame_identity(void) {
    return (mu_joint_frame){{0, 0, 0, 1}, {0, 0, 0}, 1};
}

mu_transform mu_fold(const mu_joint_frame *parent, const mu_joint_frame *frame, const mu_transform *local);
mu_quat mu_unfold_rotation(const mu_joint_frame *parent, const mu_joint_frame *frame, mu_quat folded);
mu_vec3 mu_unfold_translation(const mu_joint_frame *parent, mu_vec3 folded);

mu_matrix mu_frame_matrix(const mu_joint_frame *frame);
mu_matrix mu_frame_inverse(const mu_joint_frame *frame);

#endif
