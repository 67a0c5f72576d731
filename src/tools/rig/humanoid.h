// Recognising a humanoid: which bone is the hips, a forearm, a thumb's second joint.
#ifndef MU_TOOLS_RIG_HUMANOID_H
#define MU_TOOLS_RIG_HUMANOID_H

#include "tools/rig/bone_name.h"
#include "tools/rig/rig.h"

#define MU_FINGER_COUNT 5
#define MU_FINGER_JOINTS 3
#define MU_MAX_SPINE_BONES 32

// The bones of one side. Each limb's are in order down the limb.
typedef enum mu_side_bone {
    MU_SHOULDER,
    MU_UPPER_ARM,
    MU_LOWER_ARM,
    MU_HAND,
    MU_UPPER_LEG,
    MU_LOWER_LEG,
    MU_FOOT,
    MU_TOES,
    MU_FIRST_FINGER, // then MU_FINGER_JOINTS per finger, from the thumb
    MU_SIDE_BONE_COUNT = MU_FIRST_FINGER + MU_FINGER_COUNT * MU_FINGER_JOINTS
} mu_side_bone;

// Any bone may be MU_NONE but the hips, the upper and lower arms and legs, and the feet.
typedef struct mu_humanoid {
    bool found;
    bool by_shape; // the names did not say
    int32_t root;  // on the ground, above the hips in the hierarchy
    int32_t hips;  // what carries the legs and the spine
    int32_t head;
    int32_t spine[MU_MAX_SPINE_BONES]; // between the hips and the head, the neck's included
    uint32_t spine_count;
    uint32_t neck_start; // the bone before it is the chest
    int32_t sides[2][MU_SIDE_BONE_COUNT];
    int32_t
        wrists[2]; // the bone that starts at the end of the forearm: usually the hand, or the forearm itself
    mu_vec3 wrist_offsets[2]; // in that bone's own space; zero unless it is the forearm
} mu_humanoid;

// By the names that common rigs use, and failing that by the skeleton's shape.
mu_humanoid mu_find_humanoid(const mu_rig *rig);

// For a rig that cannot be recognised alone. `counterparts` has, per node of a known humanoid, its own.
mu_humanoid mu_humanoid_from_counterparts(const mu_rig *rig, const mu_humanoid *known,
                                          const int32_t *counterparts);

// Every bone with a fixed meaning, as one list: root, hips, spine, chest, neck, head, and then the sides.
#define MU_CENTRE_ROLES 6
#define MU_ROLE_COUNT (MU_CENTRE_ROLES + 2 * MU_SIDE_BONE_COUNT)
#define MU_ROLE_NAME_BYTES 32
int32_t mu_humanoid_bone(const mu_humanoid *humanoid, uint32_t role);
void mu_humanoid_role_name(uint32_t role, char name[MU_ROLE_NAME_BYTES]); // "left lower arm"

// The bone that a name from any common rig stands for, or MU_NONE.
int32_t mu_humanoid_bone_named(const mu_humanoid *humanoid, const char *name);

// The hips if there is no spine.
static inline int32_t mu_humanoid_chest(const mu_humanoid *humanoid) {
    return humanoid->neck_start > 0 ? humanoid->spine[humanoid->neck_start - 1] : humanoid->hips;
}

// From joint to joint of an upper or lower arm or leg, in the pose that `worlds` gives. Zero if a bone is
// missing.
mu_vec3 mu_humanoid_limb(const mu_humanoid *humanoid, const mu_matrix *worlds, int side, mu_side_bone bone);

// Hip to knee to ankle, as a mean of the two legs.
float mu_humanoid_leg_length(const mu_humanoid *humanoid, const mu_rig *rig);

// The steps of mu_find_humanoid().

// Sets the head, and the limbs from the upper arm to the hand and from the upper leg to the foot.
void mu_humanoid_limbs_by_shape(mu_humanoid *humanoid, const mu_rig *rig);

void mu_humanoid_find_fingers(mu_humanoid *humanoid, const mu_rig *rig, mu_side side);

#endif
