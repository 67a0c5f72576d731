// Inverse kinematics. A controller's file declares the chains, and the host gives each character their
// targets. See docs/ik.md.
#ifndef MUSTER_IK_H
#define MUSTER_IK_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct muster_ik_target {
    uint32_t size;        // set by muster_ik_target_init()
    muster_space space;   // of all below; MUSTER_SPACE_WORLD by default. LOCAL is the chain's socket's
    float weight;         // 0 to 1; 1 by default
    muster_vec3 position; // to look at or to reach; with `normal`, any point of the ground

    // The rest are for a two-bone chain.
    muster_vec3 pole;      // the point that the knee or the elbow turns towards
    float pole_weight;     // 0, the default, bends it as the clips do
    muster_quat rotation;  // for the last bone
    float rotation_weight; // 0 by default
    // Not zero: the normal of the ground. The foot keeps the height and the angle above it that the clips
    // give it above the character's own origin, and `rotation` is not used.
    muster_vec3 normal;
} muster_ik_target;

// Fills in the defaults. `size` is the size of the caller's struct.
MUSTER_API void muster_ik_target_init(muster_ik_target *target, size_t size);

// Gives a chain its target, which holds until the next call; NULL takes it away. It shows from the
// character's next evaluation, or in the commit if this frame evaluated it. muster_find() gives the chain.
MUSTER_API bool muster_set_ik(muster_world *world, muster_character character, uint32_t chain,
                              const muster_ik_target *target);

#ifdef __cplusplus
}
#endif

#endif
