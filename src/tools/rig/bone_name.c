#include "tools/rig/bone_name.h"

#include "base/math.h"
#include "base/memory.h"
#include "tools/model/name_match.h"
#include "tools/support/text.h"

#include <stdio.h>
#include <string.h>

// Each list has a space before and after every word.
static const char *const sides[] = {" l left lf ", " r right rt "};
static const char *const rig_prefixes = " mixamorig armature bip def cc base valvebiped ";
static const char *const joint_tags = " jnt jt bn ";
static const char *const fillers =
    " b j c m bn bone jnt joint jt bind bend base bip def cc mixamorig armature valvebiped skeleton ";

static const char *const part_words[] = {
    [MU_NAMED_NOTHING] = "",
    [MU_NAMED_HIPS] = " hips hip pelvis ",
    [MU_NAMED_SPINE] = " spine abdomen waist torso abdomenlower abdomenupper ",
    [MU_NAMED_CHEST] = " chest upperchest chestlower chestupper ",
    [MU_NAMED_NECK] = " neck necktwist necklower neckupper ",
    [MU_NAMED_HEAD] = " head ",
    [MU_NAMED_CLAVICLE] = " clavicle collar collarbone scapula ",
    [MU_NAMED_SHOULDER] = " shoulder shldr ",
    [MU_NAMED_ARM] = " arm ",
    [MU_NAMED_UPPER_ARM] = " upperarm uparm armupper humerus bicep ",
    [MU_NAMED_LOWER_ARM] = " lowerarm forearm lowarm armlower elbow ",
    [MU_NAMED_HAND] = " hand wrist ",
    [MU_NAMED_LEG] = " leg ",
    [MU_NAMED_UPPER_LEG] = " upperleg upleg legupper thigh femur ",
    [MU_NAMED_LOWER_LEG] = " lowerleg lowleg leglower calf shin knee ",
    [MU_NAMED_FOOT] = " foot ankle ",
    [MU_NAMED_TOES] = " toe toes toebase ball ",
};

// In the order in which they are looked for: some rigs call the little finger "RingPinky".
static const struct {
    const char *word;
    int finger;
} finger_words[] = {{"thumb", 0}, {"pink", 4}, {"little", 4}, {"index", 1}, {"mid", 2}, {"ring", 3}};

static bool is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static bool is_listed(const char *list, const char *word) {
    char spaced[MU_BONE_NAME_BYTES + 2];
    snprintf(spaced, sizeof spaced, " %s ", word);
    return strstr(list, spaced) != NULL;
}

// Copies the next word, number or run of other scripts' letters. Returns what follows it, or NULL at the end.
static const char *next_word(const char *at, char *word) {
    while (*at && (unsigned char)*at < 0x80 && !is_digit(*at) && mu_name_word_length(at) == 0) {
        at++;
    }
    // "spine_01" is "Spine1", but Blender's "Spine.001" is a second "Spine".
    if (at[0] == '0' && strspn(at, "0123456789") == 2) {
        at++;
    }
    size_t length = is_digit(*at) ? strspn(at, "0123456789") : mu_name_word_length(at);
    while ((unsigned char)at[0] >= 0x80 && (unsigned char)at[length] >= 0x80) {
        length++;
    }
    // "Lefthand" and "rightfoot" run their side into the next word.
    for (size_t i = 0; i < MU_MIN(length, MU_BONE_NAME_BYTES - 1); i++) {
        word[i] = mu_text_lower(at[i]);
        word[i + 1] = '\0';
        length = strcmp(word, "left") == 0 || strcmp(word, "right") == 0 ? i + 1 : length;
    }
    return length > 0 ? at + length : NULL;
}

static mu_side side_of(const char *word) {
    return is_listed(sides[MU_LEFT], word)    ? MU_LEFT
           : is_listed(sides[MU_RIGHT], word) ? MU_RIGHT
                                              : MU_CENTRE;
}

static void append(char *text, const char *word) {
    size_t length = strlen(text);
    snprintf(text + length, MU_BONE_NAME_BYTES - length, "%s", word);
}

void mu_bone_name_prefix(const char *name, int word_count, char words[MU_BONE_NAME_BYTES]) {
    char word[MU_BONE_NAME_BYTES];
    const char *at = mu_name_without_namespace(name);
    words[0] = '\0';
    append(words, " ");
    for (int i = 0; i < word_count; i++) {
        at = next_word(at, word);
        if (!at || side_of(word) != MU_CENTRE || !next_word(at, (char[MU_BONE_NAME_BYTES]){0})) {
            words[0] = '\0';
            return;
        }
        append(words, word);
        append(words, " ");
    }
}

// A prefix may have a number of its own, as "Bip01" does. One that is the whole name stays.
static const char *skip_prefixes(const char *name, const char *prefix) {
    char word[MU_BONE_NAME_BYTES];
    const char *start = mu_name_without_namespace(name);
    bool in_prefix = false;
    for (const char *at = start, *next; (next = next_word(at, word)); at = next) {
        bool is_number = is_digit(word[0]);
        bool is_prefix = is_number ? in_prefix : is_listed(rig_prefixes, word) || is_listed(prefix, word);
        if (!is_prefix) {
            return at;
        }
        in_prefix = !is_number;
    }
    return start;
}

// Where a final ".001", "_12" or " (2)" starts, or else the name's end.
static const char *find_suffix(const char *name) {
    const char *end = name + strlen(name);
    const char *last = end > name && end[-1] == ')' ? end - 1 : end;
    const char *at = last;
    while (at > name && is_digit(at[-1])) {
        at--;
    }
    return at < last && at > name + 1 && strchr("._ (", at[-1]) ? at - 1 : end;
}

void mu_bone_name_key(const char *name, const char *prefix, bool without_suffix,
                      char key[MU_BONE_NAME_BYTES]) {
    char word[MU_BONE_NAME_BYTES];
    const char *at = skip_prefixes(name, prefix);
    const char *end = without_suffix ? find_suffix(at) : at + strlen(at);
    mu_side side = MU_CENTRE;
    bool after_number = false;
    key[0] = '\0';
    while ((at = next_word(at, word)) && at <= end) {
        if (side == MU_CENTRE && side_of(word) != MU_CENTRE) {
            side = side_of(word);
            continue;
        }
        if (is_listed(joint_tags, word)) {
            continue;
        }
        append(key, after_number && is_digit(word[0]) ? "." : ""); // "1-2" is not "12"
        append(key, word);
        after_number = is_digit(word[0]);
    }
    append(key, side == MU_LEFT ? "<" : side == MU_RIGHT ? ">" : "");
}

mu_bone_meaning mu_bone_name_meaning(const char *name, const char *prefix) {
    mu_bone_meaning meaning = {.side = MU_CENTRE, .finger = -1};
    char word[MU_BONE_NAME_BYTES];
    char core[MU_BONE_NAME_BYTES] = "";
    for (const char *at = skip_prefixes(name, prefix); (at = next_word(at, word));) {
        if (side_of(word) != MU_CENTRE) {
            meaning.side = side_of(word);
        } else if (is_digit(word[0])) {
            meaning.is_numbered = true;
        } else if (!is_listed(fillers, word)) {
            append(core, word);
        }
    }
    for (size_t part = 0; part < MU_COUNT(part_words); part++) {
        meaning.part = is_listed(part_words[part], core) ? (mu_named_part)part : meaning.part;
    }
    for (size_t i = 0; meaning.finger < 0 && i < MU_COUNT(finger_words); i++) {
        meaning.finger = strstr(core, finger_words[i].word) ? finger_words[i].finger : -1;
    }
    return meaning;
}
