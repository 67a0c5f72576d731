// Reading a bone's name as exporters mangle it, and as the common rigs word it.
#ifndef MU_TOOLS_RIG_BONE_NAME_H
#define MU_TOOLS_RIG_BONE_NAME_H

#include <stdbool.h>
#include <stddef.h>

#define MU_BONE_NAME_BYTES 128 // what lies past this is not compared

typedef enum mu_side {
    MU_LEFT,
    MU_RIGHT,
    MU_CENTRE
} mu_side;

// The first words, in lower case and with a space on either side of each, if more follow and none is a side.
// Otherwise "".
void mu_bone_name_prefix(const char *name, int word_count, char words[MU_BONE_NAME_BYTES]);

// What is left of a name without its namespace, its case, its separators, a leading zero, its way of
// writing a side, a tag such as "_jnt", and the prefixes of well-known rigs: "mixamorig_LeftHand" and
// "hand.L" give one key. `prefix` is one more to remove, or "". With `without_suffix`, a final ".001" or
// "_12" goes too.
void mu_bone_name_key(const char *name, const char *prefix, bool without_suffix,
                      char key[MU_BONE_NAME_BYTES]);

// What a name calls its bone. MU_NAMED_ARM and MU_NAMED_LEG do not say which half.
typedef enum mu_named_part {
    MU_NAMED_NOTHING,
    MU_NAMED_HIPS,
    MU_NAMED_SPINE,
    MU_NAMED_CHEST,
    MU_NAMED_NECK,
    MU_NAMED_HEAD,
    MU_NAMED_CLAVICLE,
    MU_NAMED_SHOULDER,
    MU_NAMED_ARM,
    MU_NAMED_UPPER_ARM,
    MU_NAMED_LOWER_ARM,
    MU_NAMED_HAND,
    MU_NAMED_LEG,
    MU_NAMED_UPPER_LEG,
    MU_NAMED_LOWER_LEG,
    MU_NAMED_FOOT,
    MU_NAMED_TOES
} mu_named_part;

typedef struct mu_bone_meaning {
    mu_named_part part; // nothing if any word is unknown, so that twist and IK bones never pass for limbs
    mu_side side;
    int finger; // 0 for the thumb to 4 for the little finger, or -1
    bool is_numbered;
} mu_bone_meaning;

mu_bone_meaning mu_bone_name_meaning(const char *name, const char *prefix);

#endif
