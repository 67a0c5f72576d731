// A look from a seed, the same on every platform.
#include "runtime/outfit/outfits.h"

#include "base/random.h"

#define FLOAT_STEPS 3 // every distinct float makes a mesh
#define MOST_DRAWS 32 // of the items, to fill required slots that compete

// For a colour with no palette: natural dyes, in linear RGB.
static const mu_look_value usual_colours[] = {
    {{0.55F, 0.05F, 0.04F}}, {{0.08F, 0.3F, 0.09F}}, {{0.06F, 0.14F, 0.45F}}, {{0.8F, 0.5F, 0.06F}},
    {{0.3F, 0.09F, 0.35F}},  {{0.3F, 0.15F, 0.07F}}, {{0.12F, 0.12F, 0.13F}}, {{0.85F, 0.8F, 0.7F}},
};

// One that only sets tags is no garment.
static bool shows_something(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot) {
    mu_stored_range writes = wardrobe->items[item].writes;
    for (const mu_stored_write *write = wardrobe->writes + writes.first; writes.count > 0;
         write++, writes.count--) {
        if (wardrobe->filters[write->filter + slot] &&
            !mu_stored_parameter_is_tag(&wardrobe->parameters[write->parameter])) {
            return true;
        }
    }
    return mu_wardrobe_asset_effects(wardrobe, item, slot) & MUSTER_EFFECT_VISUAL;
}

static bool has_room(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot, const bool *taken) {
    bool fills_others = wardrobe->fills && wardrobe->fills[item] != MUSTER_NONE;
    for (uint32_t other = 0; fills_others && other < wardrobe->slot_names.count; other++) {
        if (taken[other] && mu_wardrobe_asset_takes_up(wardrobe, item, slot, other)) {
            return false;
        }
    }
    return true;
}

static bool is_required(const mu_wardrobe_asset *wardrobe, uint32_t slot) {
    return wardrobe->required && wardrobe->required[slot];
}

static bool has_any_item(const mu_wardrobe_asset *wardrobe, uint32_t slot) {
    for (uint32_t item = 0; item < wardrobe->item_names.count; item++) {
        if (shows_something(wardrobe, item, slot)) {
            return true;
        }
    }
    return false;
}

// Each item that fits is as likely as the others, and as an empty slot unless that is required.
static uint32_t choose_item(const mu_wardrobe_asset *wardrobe, uint32_t slot, const bool *taken,
                            mu_random *random) {
    uint32_t count = is_required(wardrobe, slot) ? 0 : 1;
    uint32_t chosen = MUSTER_NONE;
    for (uint32_t item = 0; item < wardrobe->item_names.count; item++) {
        if (shows_something(wardrobe, item, slot) && has_room(wardrobe, item, slot, taken)) {
            chosen = mu_random_below(random, ++count) == 0 ? item : chosen;
        }
    }
    return chosen;
}

// The slots take turns in a random order, so that a dress is not always beaten to the legs by trousers.
// False if that left no room for the items of a required slot.
static bool draw_items(const mu_wardrobe_asset *wardrobe, bool required_first, mu_random *random,
                       uint32_t *items) {
    uint32_t count = wardrobe->slot_names.count;
    uint16_t order[MU_MAX_WARDROBE_SLOTS];
    bool taken[MU_MAX_WARDROBE_SLOTS] = {false};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = mu_random_below(random, i + 1);
        order[i] = other < i ? order[other] : 0;
        order[other] = (uint16_t)i;
        items[i] = MUSTER_NONE;
    }
    for (uint32_t i = 0; i < 2 * count; i++) {
        uint32_t slot = order[i % count];
        if ((required_first && is_required(wardrobe, slot)) != (i < count)) {
            continue;
        }
        items[slot] = taken[slot] ? MUSTER_NONE : choose_item(wardrobe, slot, taken, random);
        for (uint32_t other = 0; wardrobe->fills && items[slot] != MUSTER_NONE && other < count; other++) {
            taken[other] |= mu_wardrobe_asset_takes_up(wardrobe, items[slot], slot, other);
        }
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        if (is_required(wardrobe, slot) && items[slot] == MUSTER_NONE && !taken[slot] &&
            has_any_item(wardrobe, slot)) {
            return false;
        }
    }
    return true;
}

// Required slots do not go first at once: required legs would then never leave room for a dress.
static void choose_items(const mu_wardrobe_asset *wardrobe, mu_random *random, uint32_t *items) {
    bool done = false;
    for (uint32_t draw = 0; !done && draw < MOST_DRAWS; draw++) {
        done = draw_items(wardrobe, draw > 0, random, items);
    }
}

static mu_look_value choose_colour(const mu_wardrobe_asset *wardrobe, uint32_t parameter, mu_random *random) {
    uint32_t usual = mu_random_below(random, MU_COUNT(usual_colours) + 1);
    mu_look_value chosen =
        usual < MU_COUNT(usual_colours) ? usual_colours[usual] : wardrobe->parameters[parameter].initial;
    uint32_t count = 0;
    for (size_t i = 0; i < wardrobe->swatch_count; i++) {
        if (wardrobe->swatches[i].parameter == parameter && mu_random_below(random, ++count) == 0) {
            chosen = wardrobe->swatches[i].value;
        }
    }
    return chosen;
}

// An option whose default is a part, such as a head, always gets one.
static float choose_number(const mu_stored_parameter *parameter, mu_random *random) {
    if (parameter->type == MU_LOOK_FLOAT) {
        float share = (float)mu_random_below(random, FLOAT_STEPS) / (FLOAT_STEPS - 1);
        return (1 - share) * parameter->low + share * parameter->high;
    }
    if (parameter->type == MU_LOOK_BOOL) {
        return (float)mu_random_below(random, 2);
    }
    uint32_t first = parameter->initial.numbers[0] > 0;
    return (float)(first + mu_random_below(random, parameter->choices.count + 1 - first));
}

void mu_wardrobe_asset_random_look(const mu_wardrobe_asset *wardrobe, uint64_t seed, uint32_t *items,
                                   mu_look_value *values) {
    mu_random random = {mu_mix(seed)};
    choose_items(wardrobe, &random, items);
    bool left_to_items[MU_MAX_WARDROBE_PARAMETERS] = {false};
    for (const mu_stored_item *item = wardrobe->items; item < wardrobe->items + wardrobe->item_names.count;
         item++) {
        for (uint32_t i = 0; i < item->writes.count; i++) {
            left_to_items[wardrobe->writes[item->writes.first + i].parameter] = true;
        }
    }
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        values[i] = parameter->initial;
        if (parameter->type == MU_LOOK_COLOUR) {
            values[i] = choose_colour(wardrobe, i, &random);
        } else if (parameter->type == MU_LOOK_FLOAT ||
                   (!left_to_items[i] && !mu_stored_parameter_is_tag(parameter))) {
            values[i].numbers[0] = choose_number(parameter, &random);
        }
    }
}

static mu_parameter_override make_override(const mu_wardrobe_asset *tables, uint32_t index,
                                           mu_look_value value) {
    const mu_stored_parameter *parameter = &tables->parameters[index];
    mu_parameter_override override = {
        tables->parameter_names.hashes[index], 0, (mu_look_type)parameter->type, index, value, 0};
    if (parameter->type == MU_LOOK_OPTION) {
        override.choice =
            mu_hash_name(mu_wardrobe_asset_choice_name(tables, index, (uint32_t)value.numbers[0]));
    }
    return override;
}

bool muster_set_random_look(muster_world *world, muster_character character, uint64_t seed) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = mu_outfits_require_wearer(outfits, character);
    if (!wearer) {
        return false;
    }
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    uint32_t items[MU_MAX_WARDROBE_SLOTS];
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    mu_wardrobe_asset_random_look(tables, seed, items, values);
    bool done = true;
    // Emptying a slot takes off an item that fills it, so the new items come last.
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t slot = 0; done && slot < tables->slot_names.count; slot++) {
            done = (items[slot] != MUSTER_NONE) != filling ||
                   mu_wearer_place(outfits, wearer, slot, items[slot]);
        }
    }
    for (uint32_t i = 0; done && i < tables->parameter_count; i++) {
        done = mu_stored_parameter_is_tag(&tables->parameters[i]) ||
               mu_wearer_override(outfits, wearer, make_override(tables, i, values[i]));
    }
    return done;
}
