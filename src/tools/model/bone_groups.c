#include "tools/model/bone_groups.h"

#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <string.h>

// What the words of one name mean.
enum {
    FINGER = 1 << 0,
    MAYBE_FINGER = 1 << 1, // "ring" and "middle" name other things too
    TWIST = 1 << 2,
    FACE = 1 << 3,
    MAYBE_FACE = 1 << 4, // a chest has a lid too
    HAND = 1 << 5,
    HEAD = 1 << 6,
    FOOT = 1 << 7,
    OTHER_PART = 1 << 8,
    SIDE = 1 << 9,
    FILLER = 1 << 10,
    UNKNOWN = 1 << 11,
    NECK = 1 << 12,
    WORD_BYTES = 32
};

static const struct {
    uint32_t meaning;
    const char *words;
} vocabulary[] = {
    {FINGER, " finger thumb pinky pinkie "},
    {MAYBE_FINGER, " index middle mid ring little "},
    {TWIST, " twist twister roll correct corrective correction corrector helper "},
    {FACE,
     " jaw eye eyeball eyebrow eyelid eyelash brow lash pupil iris cheek tongue nostril teeth tooth chin "
     "forehead facial oculi orbicularis levator oris risorius temporalis "},
    {MAYBE_FACE, " lid lip nose mouth face temple "},
    {HAND, " hand wrist palm metacarpal "},
    {HEAD, " head skull "},
    {HEAD | NECK, " neck "},
    {FOOT, " foot toe ankle "},
    {OTHER_PART, " spine back chest hip pelvis tail hair ear leg thigh cape skirt wing weapon sword bow "},
    {SIDE, " l r left right lf rt "},
    {FILLER, " def org mch f b j bip bn bone jnt joint jt bind end tip nub base cc mixamorig proximal "
             "intermediate distal a c "},
};

// Names in one case run their words together, as in "lefthandthumb1". No other word ends in these.
static const struct {
    uint32_t meaning;
    const char *pattern;
} endings[] = {{FINGER, "*finger"}, {FINGER, "*thumb"}, {FINGER, "*pinky"}, {TWIST, "*twist"}};

const char *mu_bone_group_name(mu_bone_group group) {
    static const char *const names[] = {"fingers", "twist", "face"};
    return names[group];
}

static uint32_t look_up(const char *text, size_t length) {
    char word[WORD_BYTES + 3] = " ";
    if (length > WORD_BYTES) {
        return UNKNOWN;
    }
    for (size_t i = 0; i < length; i++) {
        word[i + 1] = mu_text_lower(text[i]);
    }
    for (size_t i = 0; i < MU_COUNT(endings); i++) {
        if (mu_text_matches(word, endings[i].pattern)) {
            return endings[i].meaning;
        }
    }
    word[length + 1] = ' ';
    for (size_t i = 0; i < MU_COUNT(vocabulary); i++) {
        if (strstr(vocabulary[i].words, word)) {
            return vocabulary[i].meaning;
        }
    }
    return UNKNOWN;
}

static uint32_t meanings_of(const char *name) {
    uint32_t meanings = 0;
    for (const char *at = mu_name_without_namespace(name); *at;) {
        size_t length = mu_name_word_length(at);
        uint32_t meaning = length ? look_up(at, length) : 0;
        if (meaning == UNKNOWN && length > 3 && mu_text_lower(at[length - 1]) == 's') {
            meaning = look_up(at, length - 1);
        }
        meanings |= meaning;
        at += MU_MAX(length, 1);
    }
    return meanings;
}

// The meanings of the names on and around one joint.
typedef struct joint_context {
    uint32_t own;
    uint32_t above;    // its ancestors
    uint32_t children; // so that a joint can ask its parent about its siblings
} joint_context;

static bool is_finger(joint_context at, uint32_t siblings) {
    if (at.own & FOOT || at.above & FOOT) {
        return false;
    }
    if (at.own & FINGER) {
        return true;
    }
    if (!(at.own & MAYBE_FINGER) || at.own & (OTHER_PART | HEAD | FACE | MAYBE_FACE)) {
        return false;
    }
    if ((at.own | at.above) & HAND) {
        return true;
    }
    return !(at.own & UNKNOWN) && !(at.above & HEAD) && (at.own & SIDE || siblings & FINGER);
}

static bool is_face(joint_context at, bool skeleton_has_head) {
    if ((at.own | at.above) & (HAND | FOOT) || at.own & OTHER_PART) {
        return false;
    }
    bool on_head = at.above & (HEAD | FACE) || !skeleton_has_head;
    return at.own & FACE || (at.own & MAYBE_FACE && on_head) || (at.above & FACE && at.above & HEAD);
}

uint8_t *mu_bone_groups(const mu_model *model, mu_arena *arena) {
    size_t count = model->nodes.count;
    const mu_node *nodes = model->nodes.items;
    const bool *joints = mu_joint_flags(model, arena);
    const int32_t *order = mu_model_node_order(model, arena);
    joint_context *contexts = MU_NEW(arena, joint_context, count);
    uint8_t *groups = MU_NEW(arena, uint8_t, count);
    if (arena->failed) {
        return NULL;
    }
    uint32_t anywhere = 0;
    for (size_t i = 0; i < count; i++) {
        const mu_node *node = &nodes[order[i]];
        joint_context *at = &contexts[order[i]];
        at->own = joints[order[i]] ? meanings_of(node->name) : 0;
        anywhere |= at->own;
        if (node->parent != MU_NONE) {
            at->above = contexts[node->parent].above | contexts[node->parent].own;
            contexts[node->parent].children |= at->own;
        }
    }
    for (size_t node = 0; node < count; node++) {
        if (joints[node] && nodes[node].parent != MU_NONE) {
            groups[node] |= is_finger(contexts[node], contexts[nodes[node].parent].children)
                            << MU_GROUP_FINGERS;
            groups[node] |= ((contexts[node].own & TWIST) != 0) << MU_GROUP_TWIST;
            groups[node] |= is_face(contexts[node], anywhere & HEAD) << MU_GROUP_FACE;
        }
    }
    return groups;
}

bool mu_names_a_head(const char *name) {
    return (meanings_of(name) & (HEAD | NECK | HAND | OTHER_PART)) == HEAD;
}
