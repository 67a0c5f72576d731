// Inertial blending, after Bollo, "Inertialization: High-Performance Animation Transitions in Gears of War"
// (GDC 2018). At a jump the old pose is dropped, and its difference from the new one dies away, from the
// value and the velocity that it had. A second jump takes what is left of the first into its own difference.
#ifndef MU_RUNTIME_POSE_INERTIA_H
#define MU_RUNTIME_POSE_INERTIA_H

#include "runtime/pose/program.h"

// Velocities come from poses this many seconds after the jump.
#define MU_INERTIA_PROBE (1.0F / 120)

typedef struct mu_inertia {
    float duration;               // seconds, above zero
    float age;                    // seconds since the jump
    float shown_age;              // at the pose on show, which may lag
    mu_inertial_offset offsets[]; // per track
} mu_inertia;

static inline size_t mu_inertia_size(const muster_asset *asset) {
    return sizeof(mu_inertia) + asset->track_count * sizeof(mu_inertial_offset);
}

// It has no offsets if `inertia` is NULL, or over by then.
mu_inertial_blend mu_inertia_at(const mu_inertia *inertia, float age);

// Each pair is a program at the jump, and one MU_INERTIA_PROBE later. Only their samples count.
typedef struct mu_pose_jump {
    mu_pose_program from[2];
    mu_pose_program to[2];
    float duration;
} mu_pose_jump;

// Starts again from a jump, which happens at its present age.
void mu_inertia_absorb(mu_inertia *inertia, const muster_asset *asset, mu_pose_jump *jump, bool uses_avx2);

#endif
