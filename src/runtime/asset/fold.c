#include "runtime/asset/fold.h"

mu_transform mu_fold(const mu_joint_frame *parent, const mu_joint_frame *frame, const mu_transform *local) {
    mu_vec3 offset = mu_quat_rotate(parent->rotation, local->translation);
    mu_quat rotation = mu_quat_multiply(parent->rotation, local->rotation);
    return (mu_transform){
        .translation = mu_add_scaled(parent->pivot, offset, parent->scale),
        .rotation = mu_quat_multiply(rotation, mu_quat_conjugate(frame->rotation)),
        .scale = mu_scale(local->scale, parent->scale / frame->scale),
    };
}

mu_quat mu_unfold_rotation(const mu_joint_frame *parent, const mu_joint_frame *frame, mu_quat folded) {
    return mu_quat_multiply(mu_quat_multiply(mu_quat_conjugate(parent->rotation), folded), frame->rotation);
}

mu_vec3 mu_unfold_translation(const mu_joint_frame *parent, mu_vec3 folded) {
    mu_vec3 offset = mu_quat_rotate(mu_quat_conjugate(parent->rotation), mu_sub(folded, parent->pivot));
    return mu_scale(offset, 1 / parent->scale);
}

mu_matrix mu_frame_matrix(const mu_joint_frame *frame) {
    mu_transform transform = {frame->pivot, frame->rotation, {frame->scale, frame->scale, frame->scale}};
    return mu_matrix_from_transform(&transform);
}

mu_matrix mu_frame_inverse(const mu_joint_frame *frame) {
    float scale = 1 / frame->scale;
    mu_quat rotation = mu_quat_conjugate(frame->rotation);
    mu_vec3 translation = mu_scale(mu_quat_rotate(rotation, frame->pivot), -scale);
    mu_transform transform = {translation, rotation, {scale, scale, scale}};
    return mu_matrix_from_transform(&transform);
}
