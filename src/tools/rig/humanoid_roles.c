// A humanoid's bones by their roles, and by what other rigs call them.
#include "tools/rig/humanoid.h"

#include <stdio.h>

int32_t mu_humanoid_bone(const mu_humanoid *humanoid, uint32_t role) {
    if (role >= MU_CENTRE_ROLES) {
        role -= MU_CENTRE_ROLES;
        return humanoid->sides[role / MU_SIDE_BONE_COUNT][role % MU_SIDE_BONE_COUNT];
    }
    uint32_t neck = humanoid->neck_start;
    const int32_t centre[MU_CENTRE_ROLES] = {humanoid->root,
                                             humanoid->hips,
                                             neck > 1 ? humanoid->spine[0] : MU_NONE,
                                             neck > 0 ? humanoid->spine[neck - 1] : MU_NONE,
                                             neck < humanoid->spine_count ? humanoid->spine[neck] : MU_NONE,
                                             humanoid->head};
    return centre[role];
}

void mu_humanoid_role_name(uint32_t role, char name[MU_ROLE_NAME_BYTES]) {
    static const char *const centre[] = {"root", "hips", "spine", "chest", "neck", "head"};
    static const char *const limbs[] = {"shoulder",  "upper arm", "lower arm", "hand",
                                        "upper leg", "lower leg", "foot",      "toes"};
    static const char *const fingers[] = {"thumb", "index", "middle", "ring", "little"};
    if (role < MU_CENTRE_ROLES) {
        snprintf(name, MU_ROLE_NAME_BYTES, "%s", centre[role]);
        return;
    }
    const char *side = role - MU_CENTRE_ROLES < MU_SIDE_BONE_COUNT ? "left" : "right";
    uint32_t bone = (role - MU_CENTRE_ROLES) % MU_SIDE_BONE_COUNT;
    if (bone < MU_FIRST_FINGER) {
        snprintf(name, MU_ROLE_NAME_BYTES, "%s %s", side, limbs[bone]);
        return;
    }
    bone -= MU_FIRST_FINGER;
    snprintf(name, MU_ROLE_NAME_BYTES, "%s %s %u", side, fingers[bone / MU_FINGER_JOINTS],
             bone % MU_FINGER_JOINTS + 1);
}

int32_t mu_humanoid_bone_named(const mu_humanoid *humanoid, const char *name) {
    // As in Mixamo's rig, "Arm" is the upper one and "Leg" the lower.
    static const mu_side_bone limbs[] = {MU_SHOULDER,  MU_SHOULDER, MU_UPPER_ARM, MU_UPPER_ARM,
                                         MU_LOWER_ARM, MU_HAND,     MU_LOWER_LEG, MU_UPPER_LEG,
                                         MU_LOWER_LEG, MU_FOOT,     MU_TOES};
    mu_bone_meaning meaning = mu_bone_name_meaning(name, "");
    if (meaning.part >= MU_NAMED_CLAVICLE) {
        return meaning.side == MU_CENTRE
                   ? MU_NONE
                   : humanoid->sides[meaning.side][limbs[meaning.part - MU_NAMED_CLAVICLE]];
    }
    // Rigs count their spines differently.
    bool is_vague = meaning.part == MU_NAMED_SPINE && meaning.is_numbered;
    return meaning.part == MU_NAMED_NOTHING || meaning.side != MU_CENTRE || is_vague
               ? MU_NONE
               : mu_humanoid_bone(humanoid, meaning.part);
}
