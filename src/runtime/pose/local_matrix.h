// For the kernels: a joint's folded matrix (see fold.h). From its locals (t, q, s) and its pivot p, it is
// [M | t - M p], where M = R(q) diag(s).
#ifndef MU_RUNTIME_POSE_LOCAL_MATRIX_H
#define MU_RUNTIME_POSE_LOCAL_MATRIX_H

#include "base/simd/transforms.h"
#include "runtime/pose/kernel.h"

MU_INLINE mu_v8 mu_local_vector(const mu_lanes *locals, uint16_t local, const mu_vec3 *rest) {
    return local == MU_AT_REST ? mu_v8_of(*rest) : mu_v8_load((const float *)&locals[local]);
}

// The quaternion has a length of root two. Zero gives the identity.
MU_INLINE mu_m8 mu_rotation_matrix(mu_q8 q) {
    mu_f8 x = q.xyz.x, y = q.xyz.y, z = q.xyz.z, w = q.w;
    mu_f8 xy = mu_f8_mul(x, y);
    mu_f8 xz = mu_f8_mul(x, z);
    mu_f8 yz = mu_f8_mul(y, z);
    mu_f8 one_less_xx = mu_f8_nmadd(x, x, mu_f8_splat(1));
    mu_f8 one_less_yy = mu_f8_nmadd(y, y, mu_f8_splat(1));
    mu_m8 m;
    m.x = (mu_v8){mu_f8_nmadd(z, z, one_less_yy), mu_f8_madd(w, z, xy), mu_f8_nmadd(w, y, xz)};
    m.y = (mu_v8){mu_f8_nmadd(w, z, xy), mu_f8_nmadd(z, z, one_less_xx), mu_f8_madd(w, x, yz)};
    m.z = (mu_v8){mu_f8_madd(w, y, xz), mu_f8_nmadd(w, x, yz), mu_f8_nmadd(y, y, one_less_xx)};
    m.translation = mu_v8_splat(0, 0, 0);
    return m;
}

MU_INLINE mu_v8 mu_subtract_scaled(mu_v8 a, mu_v8 b, float factor) {
    mu_f8 all = mu_f8_splat(factor);
    return (mu_v8){mu_f8_nmadd(b.x, all, a.x), mu_f8_nmadd(b.y, all, a.y), mu_f8_nmadd(b.z, all, a.z)};
}

MU_INLINE mu_m8 mu_local_matrix(const mu_kernel_joint *joint, const mu_lanes *locals) {
    mu_m8 m = mu_rotation_matrix(joint->rotation == MU_AT_REST
                                     ? mu_q8_of(joint->rest.rotation)
                                     : mu_q8_load((const float *)&locals[joint->rotation]));
    if (joint->scales) {
        mu_v8 scale = mu_local_vector(locals, joint->scale, &joint->rest.scale);
        m.x = mu_v8_scale(m.x, scale.x);
        m.y = mu_v8_scale(m.y, scale.y);
        m.z = mu_v8_scale(m.z, scale.z);
    }
    m.translation = mu_local_vector(locals, joint->translation, &joint->rest.translation);
    m.translation = mu_subtract_scaled(m.translation, m.x, joint->pivot.x);
    m.translation = mu_subtract_scaled(m.translation, m.y, joint->pivot.y);
    m.translation = mu_subtract_scaled(m.translation, m.z, joint->pivot.z);
    return m;
}

// The joints that some character of a group overrides.
typedef struct mu_overridden_joints {
    uint32_t bits[MU_MAX_JOINTS / 32];
} mu_overridden_joints;

// False, and nothing is written, if there are none.
static inline bool mu_find_overridden_joints(const mu_pose_group *group, mu_overridden_joints *joints) {
    uint32_t any = 0;
    for (uint32_t lane = 0; lane < group->count; lane++) {
        any |= group->programs[lane]->override_count;
    }
    if (!any) {
        return false;
    }
    memset(joints->bits, 0, (group->asset->info.joint_count + 31) / 32 * sizeof *joints->bits);
    for (uint32_t lane = 0; lane < group->count; lane++) {
        const mu_pose_program *program = group->programs[lane];
        for (uint32_t i = 0; i < program->override_count; i++) {
            joints->bits[program->overrides[i].joint / 32] |= 1U << program->overrides[i].joint % 32;
        }
    }
    return true;
}

static inline void mu_apply_overrides(const mu_pose_group *group, uint32_t joint, mu_m8 *local) {
    static const mu_matrix unused;
    const void *matrices[MU_GROUP];
    mu_lanes is_set;
    for (uint32_t lane = 0; lane < MU_GROUP; lane++) {
        const mu_joint_override *found = mu_find_override(group->programs[lane], joint);
        matrices[lane] = found ? &found->folded : &unused;
        is_set.lane[lane] = found != NULL;
    }
    mu_m8 set = mu_m8_gather(matrices);
    mu_f8 mask = mu_f8_less(mu_f8_zero(), mu_f8_load(is_set.lane));
    *local =
        (mu_m8){mu_v8_select(mask, set.x, local->x), mu_v8_select(mask, set.y, local->y),
                mu_v8_select(mask, set.z, local->z), mu_v8_select(mask, set.translation, local->translation)};
}

MU_INLINE bool mu_is_overridden(const mu_overridden_joints *joints, uint32_t joint) {
    return joints && joints->bits[joint / 32] >> joint % 32 & 1;
}

#endif
