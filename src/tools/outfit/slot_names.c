#include "tools/outfit/slot_names.h"

#include "tools/support/text.h"

#include <string.h>

// Each word ends with a space, and may also stand in the plural.
static const struct {
    const char *name;
    const char *anatomy;
    const char *garments;
} slots[MU_DRAFT_SLOT_COUNT] = {
    [MU_NO_SLOT] = {"", "", ""},
    [MU_WORN_HEAD] = {"head", "head face ", "eye eyebrow brow eyelash teeth tongue "},
    [MU_WORN_TORSO] =
        {"torso", "body torso chest upperbody ",
         "top shirt tshirt jacket coat robe dress tunic vest hoodie sweater cuirass chestplate breastplate "},
    [MU_WORN_ARMS] = {"arms", "arm ", "sleeve bracer "},
    [MU_WORN_HANDS] = {"hands", "hand finger thumb ", "glove gauntlet "},
    [MU_WORN_LEGS] = {"legs", "leg lowerbody ", "bottom pant trouser jean legging skirt shorts tights "},
    [MU_WORN_FEET] = {"feet", "feet foot ", "shoe boot sandal sneaker footwear "},
    [MU_WORN_HAIR] = {"hair", "", "hair hairstyle ponytail "},
    [MU_WORN_BEARD] = {"beard", "", "beard moustache mustache "},
    [MU_WORN_HAT] = {"hat", "", "hat helmet helm hood cap crown headwear headgear "},
    [MU_WORN_GLASSES] = {"glasses", "", "glasses sunglasses goggles eyewear "},
    [MU_WORN_NECK] = {"neck", "", "neck necklace amulet pendant scarf "},
    [MU_WORN_SHOULDERS] = {"shoulders", "", "shoulder pauldron "},
    [MU_WORN_BACK] = {"back", "", "cape cloak backpack quiver "},
    [MU_WORN_WAIST] = {"waist", "", "waist belt sash "},
    [MU_HELD_RIGHT] = {"right", "",
                       "weapon sword axe dagger knife staff wand bow crossbow pistol gun rifle "},
    [MU_HELD_LEFT] = {"left", "", "shield offhand "},
};

const char *mu_draft_slot_name(mu_draft_slot slot) {
    return slots[slot].name;
}

static bool is_listed(const char *list, const char *word, size_t length) {
    for (size_t listed; *list; list += listed + 1) {
        listed = strcspn(list, " ");
        bool same = listed <= length;
        for (size_t i = 0; same && i < length; i++) {
            const char *plural = length - listed == 1 ? "s" : "es";
            same =
                length - listed <= 2 && mu_text_lower(word[i]) == (i < listed ? list[i] : plural[i - listed]);
        }
        if (same) {
            return true;
        }
    }
    return false;
}

static bool is_upper(char letter) {
    return letter >= 'A' && letter <= 'Z';
}

static bool is_letter(char letter) {
    return is_upper(letter) || (letter >= 'a' && letter <= 'z');
}

// A word ends before anything but a letter, and before a capital that follows a small letter.
static size_t word_length(const char *text) {
    size_t length = 1;
    while (is_letter(text[length]) && !(is_upper(text[length]) && !is_upper(text[length - 1]))) {
        length++;
    }
    return length;
}

static bool is_word(const char *text, size_t length, const char *word) {
    return length + 1 == strlen(word) && is_listed(word, text, length);
}

mu_slot_word mu_slot_in_name(const char *name) {
    mu_slot_word found = {MU_NO_SLOT, false};
    mu_draft_slot body_is = MU_WORN_TORSO; // as the word before says
    for (size_t length; *name; name += length) {
        length = is_letter(*name) ? word_length(name) : 1;
        for (mu_draft_slot slot = MU_WORN_HEAD; slot < MU_DRAFT_SLOT_COUNT; slot++) {
            bool is_anatomy = is_listed(slots[slot].anatomy, name, length);
            if (is_anatomy || is_listed(slots[slot].garments, name, length)) {
                found = (mu_slot_word){is_word(name, length, "body ") ? body_is : slot, is_anatomy};
            }
        }
        if (is_letter(*name)) {
            body_is = is_word(name, length, "full ")    ? MU_NO_SLOT
                      : is_word(name, length, "lower ") ? MU_WORN_LEGS
                                                        : MU_WORN_TORSO;
        }
    }
    return found;
}

mu_slot_word mu_slot_in_names(const mu_model *model, const mu_part *part) {
    mu_slot_word word = mu_slot_in_name(model->nodes.items[part->node].name);
    return word.slot ? word : mu_slot_in_name(model->meshes.items[part->mesh].name);
}

mu_draft_slot mu_find_holding_hand(const mu_humanoid *humanoid, const mu_model *model, const mu_part *part) {
    bool may_be_held = humanoid->found && part->skin == MU_NONE && !mu_slot_in_names(model, part).is_anatomy;
    for (int32_t node = part->node; may_be_held && node != MU_NONE; node = model->nodes.items[node].parent) {
        for (int side = 0; side < 2; side++) {
            if (node == humanoid->wrists[side] || node == humanoid->sides[side][MU_HAND]) {
                return side == MU_LEFT ? MU_HELD_LEFT : MU_HELD_RIGHT;
            }
        }
    }
    return MU_NO_SLOT;
}
