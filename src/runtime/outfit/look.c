// What a wardrobe's tables make of items and values.
#include "runtime/outfit/outfits.h"

#include <string.h>

uint32_t mu_wardrobe_asset_effects(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot) {
    const mu_stored_item *stored = &wardrobe->items[item];
    uint32_t effects = 0;
    for (uint32_t i = 0; i < stored->visuals.count; i++) {
        uint32_t filter = wardrobe->visuals[stored->visuals.first + i].filter;
        effects |= wardrobe->filters[filter + slot] ? MUSTER_EFFECT_VISUAL : 0;
    }
    for (uint32_t i = 0; i < stored->writes.count; i++) {
        uint32_t filter = wardrobe->writes[stored->writes.first + i].filter;
        effects |= wardrobe->filters[filter + slot] ? MUSTER_EFFECT_PARAMETERS : 0;
    }
    return effects;
}

muster_mesh mu_wardrobe_asset_source_mesh(const mu_wardrobe_asset *wardrobe, uint32_t source) {
    const mu_asset_level *level = wardrobe->asset->levels;
    uint32_t within = source;
    for (; within >= level->source_mesh_count; level++) {
        within -= level->source_mesh_count;
    }
    muster_mesh mesh = level->meshes[level->info.mesh_count + within];
    mesh.source_vertices = NULL;
    uint32_t first_tint = wardrobe->source_meshes[source].first_tint;
    mesh.tints = first_tint == MUSTER_NONE ? NULL : wardrobe->tints + first_tint;
    const mu_stored_dyed_mesh *dyed = wardrobe->dyed_meshes ? &wardrobe->dyed_meshes[source] : NULL;
    if (dyed && dyed->mask != MUSTER_NONE) {
        mesh.dye_mask = &muster_asset_material(wardrobe->asset, dyed->mask)->base_colour_texture;
        mesh.dyes = wardrobe->dyes + dyed->first_dye;
    }
    return mesh;
}

void mu_wardrobe_asset_write_values(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t slot,
                                    mu_look_value *values) {
    uint32_t count = item == MUSTER_NONE ? 0 : wardrobe->items[item].writes.count;
    for (uint32_t i = 0; i < count; i++) {
        const mu_stored_write *write = &wardrobe->writes[wardrobe->items[item].writes.first + i];
        if (wardrobe->filters[write->filter + slot]) {
            values[write->parameter] = write->value;
        }
    }
}

bool mu_wardrobe_asset_takes_up(const mu_wardrobe_asset *wardrobe, uint32_t item, uint32_t placed,
                                uint32_t slot) {
    uint32_t fills = wardrobe->fills && item != MUSTER_NONE ? wardrobe->fills[item] : MUSTER_NONE;
    return slot == placed ||
           (fills != MUSTER_NONE && wardrobe->filters[fills + placed] && wardrobe->filters[fills + slot] &&
            strcmp(wardrobe->text + wardrobe->slots[slot].container,
                   wardrobe->text + wardrobe->slots[placed].container) == 0);
}

const char *mu_wardrobe_asset_choice_name(const mu_wardrobe_asset *wardrobe, uint32_t parameter,
                                          uint32_t value) {
    uint32_t first = wardrobe->parameters[parameter].choices.first;
    return value == 0 ? MU_NO_PART_NAME
                      : wardrobe->text + wardrobe->parts[wardrobe->choices[first + value - 1]];
}

uint32_t mu_wardrobe_asset_find_choice(const mu_wardrobe_asset *wardrobe, uint32_t parameter,
                                       mu_name_hash choice) {
    for (uint32_t value = 0; value <= wardrobe->parameters[parameter].choices.count; value++) {
        if (mu_hash_name(mu_wardrobe_asset_choice_name(wardrobe, parameter, value)) == choice) {
            return value;
        }
    }
    return MUSTER_NONE;
}

// The textures show a dye's default, so the renderer gets the change from that. Its last float is 0 for none.
static void describe_colour(const mu_wardrobe_asset *wardrobe, uint32_t parameter, const mu_look_value *value,
                            float *tint) {
    const mu_look_value *initial = &wardrobe->parameters[parameter].initial;
    uint8_t mode = wardrobe->dye_modes ? wardrobe->dye_modes[parameter] : MU_DYE_NONE;
    bool applies =
        mode == MU_DYE_NONE || (value->numbers[0] >= 0 && memcmp(value, initial, sizeof *value) != 0);
    for (int i = 0; i < 3; i++) {
        float shown = mode == MU_DYE_MULTIPLY ? fmaxf(initial->numbers[i], MU_DARKEST_DYE) : 1;
        tint[i] = applies ? value->numbers[i] / shown : 1;
    }
    tint[3] = applies ? 1 : 0;
}

static void apply_rules(const mu_wardrobe_asset *wardrobe, const mu_look_value *values, uint32_t *key) {
    bool worn[MU_MAX_WARDROBE_PARTS];
    for (uint32_t part = 0; part < wardrobe->part_count; part++) {
        worn[part] = key[part / 32] >> part % 32 & 1;
    }
    mu_rules_apply(&wardrobe->rules, values, worn);
    memset(key, 0, wardrobe->part_words * sizeof *key);
    for (uint32_t part = 0; part < wardrobe->part_count; part++) {
        key[part / 32] |= (uint32_t)worn[part] << part % 32;
    }
}

// Writes a bit per part, before any rule.
static void choose_parts(const mu_wardrobe_asset *wardrobe, const mu_look_value *values, uint32_t *key) {
    memcpy(key, wardrobe->always_worn, wardrobe->part_words * sizeof *key);
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        bool is_bool = parameter->type == MU_LOOK_BOOL;
        if ((is_bool || parameter->type == MU_LOOK_OPTION) && values[i].numbers[0] >= 1) {
            uint32_t end = is_bool ? parameter->choices.count : (uint32_t)values[i].numbers[0];
            for (uint32_t choice = is_bool ? 0 : end - 1; choice < end; choice++) {
                uint32_t part = wardrobe->choices[parameter->choices.first + choice];
                key[part / 32] |= 1U << part % 32;
            }
        }
    }
}

void mu_wardrobe_asset_add_part_tags(const mu_wardrobe_asset *wardrobe, mu_look_value *values) {
    uint32_t key[(MU_MAX_WARDROBE_PARTS + 31) / 32];
    choose_parts(wardrobe, values, key);
    for (size_t i = 0; i < wardrobe->rules.part_tag_count; i++) {
        mu_part_tag tagged = wardrobe->rules.part_tags[i];
        if (key[tagged.part / 32] >> tagged.part % 32 & 1) {
            values[tagged.tag].numbers[0] = 1;
        }
    }
}

void mu_wardrobe_asset_describe_look(const mu_wardrobe_asset *wardrobe, const mu_look_value *values,
                                     uint32_t *key, float *tints) {
    choose_parts(wardrobe, values, key);
    uint32_t *next_float = key + wardrobe->part_words;
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        float number = values[i].numbers[0] + 0.0F; // makes -0 into 0
        if (wardrobe->parameters[i].type == MU_LOOK_FLOAT) {
            memcpy(next_float++, &number, sizeof number);
        } else if (wardrobe->parameters[i].type == MU_LOOK_COLOUR) {
            describe_colour(wardrobe, i, &values[i], tints);
            tints += 4;
        }
    }
    if (wardrobe->rules.rule_count > 0) {
        apply_rules(wardrobe, values, key);
    }
}

void mu_wearer_resolve_values(const mu_wearer *wearer, mu_look_value *values) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    for (uint32_t i = 0; i < tables->parameter_count; i++) {
        values[i] = tables->parameters[i].initial;
    }
    for (size_t i = 0; i < mu_wearer_override_count(wearer); i++) {
        const mu_parameter_override *override = &wearer->overrides[i];
        if (override->parameter == MUSTER_NONE) {
            continue;
        }
        const mu_stored_parameter *parameter = &tables->parameters[override->parameter];
        values[override->parameter] = override->value;
        if (override->type == MU_LOOK_FLOAT) {
            values[override->parameter].numbers[0] =
                mu_clamp(override->value.numbers[0], parameter->low, parameter->high);
        }
    }
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        mu_wardrobe_asset_write_values(tables, wearer->equipment[i].item, wearer->equipment[i].slot, values);
    }
}
