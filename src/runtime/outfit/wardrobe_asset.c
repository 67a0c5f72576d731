#include "runtime/outfit/wardrobe_asset.h"

#include <stdlib.h>
#include <string.h>

#define ANY_NUMBER (UINT32_MAX - 1)

typedef struct catalogue_loader {
    mu_loader file;
    mu_wardrobe_asset *catalogue;
    mu_table parts, parameters, choices, slots, filters, items, visuals, writes;
    mu_table props, prop_files, conditions, source_meshes, triangle_ranges, tints, tucks;
} catalogue_loader;

// FNV-1a, in one pass and with the final zero. Hosts look up several names for each character.
static mu_name_hash hash_text(mu_name_hash hash, const char *text) {
    do {
        hash = (hash ^ (uint8_t)*text) * 0x100000001B3U;
    } while (*text++);
    return hash;
}

mu_name_hash mu_hash_name(const char *name) {
    return hash_text(0xCBF29CE484222325U, name);
}

mu_name_hash mu_hash_place(const char *container, const char *slot) {
    return hash_text(mu_hash_name(container), slot);
}

uint32_t mu_name_index_find(const mu_name_index *index, mu_name_hash hash) {
    uint32_t first = 0;
    for (uint32_t count = index->count; count > 1; count -= count / 2) {
        first += index->items[first + count / 2].hash <= hash ? count / 2 : 0;
    }
    return index->count > 0 && index->items[first].hash == hash ? index->items[first].index : MUSTER_NONE;
}

static bool load_tables(catalogue_loader *loader) {
    mu_loader *file = &loader->file;
    return mu_load_table(file, MU_TAG_TEXT, 1, ANY_NUMBER, &file->text) &&
           mu_load_table(file, MU_TAG_PARTS, sizeof(mu_text_offset), MU_MAX_WARDROBE_PARTS, &loader->parts) &&
           mu_load_table(file, MU_TAG_PARAMETERS, sizeof(mu_stored_parameter), MU_MAX_WARDROBE_PARAMETERS,
                         &loader->parameters) &&
           mu_load_table(file, MU_TAG_CHOICES, sizeof(uint32_t),
                         (size_t)MU_MAX_WARDROBE_PARTS * MU_MAX_WARDROBE_PARAMETERS, &loader->choices) &&
           mu_load_table(file, MU_TAG_SLOTS, sizeof(mu_stored_slot), MU_MAX_WARDROBE_SLOTS, &loader->slots) &&
           mu_load_table(file, MU_TAG_FILTERS, 1, ANY_NUMBER, &loader->filters) &&
           mu_load_table(file, MU_TAG_ITEMS, sizeof(mu_stored_item), MU_MAX_WARDROBE_ITEMS, &loader->items) &&
           mu_load_table(file, MU_TAG_VISUALS, sizeof(mu_stored_visual), ANY_NUMBER, &loader->visuals) &&
           mu_load_table(file, MU_TAG_WRITES, sizeof(mu_stored_write), ANY_NUMBER, &loader->writes) &&
           mu_load_table(file, MU_TAG_PROPS, sizeof(mu_stored_prop), ANY_NUMBER, &loader->props) &&
           mu_load_table(file, MU_TAG_PROP_FILES, 1, ANY_NUMBER, &loader->prop_files) &&
           mu_load_table(file, MU_TAG_CONDITIONS, sizeof(mu_wear_condition), ANY_NUMBER,
                         &loader->conditions) &&
           mu_load_table(file, MU_TAG_SOURCE_MESHES, sizeof(mu_stored_source_mesh), ANY_NUMBER,
                         &loader->source_meshes) &&
           mu_load_table(file, MU_TAG_TRIANGLE_RANGES, sizeof(mu_stored_triangle_range), ANY_NUMBER,
                         &loader->triangle_ranges) &&
           mu_load_table(file, MU_TAG_TINTS, 1, ANY_NUMBER, &loader->tints) &&
           mu_load_table(file, MU_TAG_TUCKS, sizeof(mu_tuck), ANY_NUMBER, &loader->tucks);
}

static void point_at_tables(const catalogue_loader *loader) {
    *loader->catalogue = (mu_wardrobe_asset){
        .asset = loader->file.asset,
        .text = loader->file.text.items,
        .part_count = (uint32_t)loader->parts.count,
        .parameter_count = (uint32_t)loader->parameters.count,
        .prop_count = (uint32_t)loader->props.count,
        .condition_count = (uint32_t)loader->conditions.count,
        .part_words = (uint32_t)(loader->parts.count + 31) / 32,
        .key_words = (uint32_t)(loader->parts.count + 31) / 32,
        .parts = loader->parts.items,
        .parameters = loader->parameters.items,
        .choices = loader->choices.items,
        .slots = loader->slots.items,
        .filters = loader->filters.items,
        .items = loader->items.items,
        .visuals = loader->visuals.items,
        .writes = loader->writes.items,
        .props = loader->props.items,
        .prop_files = loader->prop_files.items,
        .conditions = loader->conditions.items,
        .source_meshes = loader->source_meshes.items,
        .triangle_ranges = loader->triangle_ranges.items,
        .tints = loader->tints.items,
        .tucks = loader->tucks.items,
    };
}

static bool is_within(mu_stored_range range, const mu_table *table) {
    return mu_load_within(range.first, range.count, table->count);
}

static bool is_value_sound(const mu_stored_parameter *parameter, const mu_look_value *value) {
    float number = value->numbers[0];
    float highest[MU_LOOK_TYPE_COUNT] = {(float)parameter->choices.count, 1, parameter->high, INFINITY};
    float lowest = parameter->type == MU_LOOK_FLOAT ? parameter->low : 0;
    return mu_load_finite(value, sizeof *value) && number >= lowest && number <= highest[parameter->type];
}

static bool check_parameters(catalogue_loader *loader) {
    mu_wardrobe_asset *catalogue = loader->catalogue;
    for (size_t i = 0; i < loader->parts.count; i++) {
        if (!mu_load_name(&loader->file, catalogue->parts[i])) {
            return mu_load_damaged(&loader->file, "part", i);
        }
        catalogue->always_worn[i / 32] |= 1U << i % 32;
    }
    for (size_t i = 0; i < loader->choices.count; i++) {
        uint32_t part = catalogue->choices[i];
        if (part >= loader->parts.count) {
            return mu_load_damaged(&loader->file, "choice", i);
        }
        catalogue->always_worn[part / 32] &= ~(1U << part % 32);
    }
    for (size_t i = 0; i < loader->parameters.count; i++) {
        const mu_stored_parameter *parameter = &catalogue->parameters[i];
        bool is_float = parameter->type == MU_LOOK_FLOAT;
        catalogue->key_words += is_float;
        catalogue->colour_count += parameter->type == MU_LOOK_COLOUR;
        if (!mu_load_name(&loader->file, parameter->name) || parameter->type >= MU_LOOK_TYPE_COUNT ||
            !is_within(parameter->choices, &loader->choices) ||
            !is_value_sound(parameter, &parameter->initial) ||
            !isfinite(parameter->low + parameter->high + parameter->reach) ||
            catalogue->colour_count > MU_MAX_WARDROBE_COLOURS ||
            (is_float && parameter->morph >= catalogue->asset->info.morph_count)) {
            return mu_load_damaged(&loader->file, "wardrobe parameter", i);
        }
    }
    return true;
}

static bool is_filter_sound(const catalogue_loader *loader, uint32_t filter) {
    return mu_load_within(filter, loader->slots.count, loader->filters.count);
}

static bool check_effects(catalogue_loader *loader) {
    const mu_wardrobe_asset *catalogue = loader->catalogue;
    for (size_t i = 0; i < loader->visuals.count; i++) {
        const mu_stored_visual *visual = &catalogue->visuals[i];
        if (!is_filter_sound(loader, visual->filter) || visual->prop >= loader->props.count ||
            visual->socket >= catalogue->asset->info.socket_count ||
            !mu_load_finite(&visual->offset, sizeof visual->offset)) {
            return mu_load_damaged(&loader->file, "visual", i);
        }
    }
    for (size_t i = 0; i < loader->writes.count; i++) {
        const mu_stored_write *write = &catalogue->writes[i];
        if (!is_filter_sound(loader, write->filter) || write->parameter >= loader->parameters.count ||
            !is_value_sound(&catalogue->parameters[write->parameter], &write->value)) {
            return mu_load_damaged(&loader->file, "item parameter", i);
        }
    }
    for (size_t i = 0, end = 0; i < loader->props.count; i++) {
        mu_stored_prop prop = catalogue->props[i];
        if (prop.first < end || prop.count == 0 || prop.first % MU_SECTION_ALIGNMENT != 0 ||
            !is_within(prop, &loader->prop_files)) {
            return mu_load_damaged(&loader->file, "prop", i);
        }
        end = (size_t)prop.first + prop.count;
    }
    return true;
}

static bool check_items(catalogue_loader *loader) {
    const mu_wardrobe_asset *catalogue = loader->catalogue;
    for (size_t i = 0; i < loader->slots.count; i++) {
        if (!mu_load_name(&loader->file, catalogue->slots[i].container) ||
            !mu_load_name(&loader->file, catalogue->slots[i].slot)) {
            return mu_load_damaged(&loader->file, "slot", i);
        }
    }
    for (size_t i = 0; i < loader->items.count; i++) {
        const mu_stored_item *item = &catalogue->items[i];
        if (!mu_load_name(&loader->file, item->name) || !is_within(item->visuals, &loader->visuals) ||
            item->visuals.count > MU_MAX_ITEM_VISUALS || !is_within(item->writes, &loader->writes)) {
            return mu_load_damaged(&loader->file, "item", i);
        }
    }
    return true;
}

static bool are_tucks_sound(const catalogue_loader *loader, mu_stored_range tucks, const muster_mesh *mesh) {
    bool sound = is_within(tucks, &loader->tucks);
    for (uint32_t i = 0; sound && i < tucks.count; i++) {
        const mu_tuck *tuck = &loader->catalogue->tucks[tucks.first + i];
        sound = tuck->vertex < mesh->vertex_count && tuck->part < loader->parts.count &&
                mu_load_finite(&tuck->offset, sizeof tuck->offset);
    }
    return sound;
}

static bool is_stock_sound(const catalogue_loader *loader, const mu_stored_source_mesh *stock,
                           const muster_mesh *mesh) {
    const mu_wardrobe_asset *catalogue = loader->catalogue;
    bool sound = is_within(stock->triangle_ranges, &loader->triangle_ranges) &&
                 stock->triangle_ranges.count <= mesh->index_count / 3;
    uint64_t triangle_count = 0;
    for (uint32_t i = 0; sound && i < stock->triangle_ranges.count; i++) {
        const mu_stored_triangle_range *patch = &catalogue->triangle_ranges[stock->triangle_ranges.first + i];
        triangle_count += patch->triangle_count;
        sound = patch->condition < loader->conditions.count;
    }
    if (stock->first_tint != MUSTER_NONE) {
        sound =
            sound && mu_load_within(stock->first_tint, 2 * (uint64_t)mesh->vertex_count, loader->tints.count);
        for (size_t i = 0; sound && i < mesh->vertex_count; i++) {
            sound = catalogue->tints[stock->first_tint + 2 * i] < catalogue->colour_count;
        }
    }
    return sound && 3 * triangle_count == mesh->index_count && are_tucks_sound(loader, stock->tucks, mesh);
}

static bool check_stocks(catalogue_loader *loader) {
    const mu_wardrobe_asset *catalogue = loader->catalogue;
    for (size_t i = 1; i < loader->conditions.count; i++) {
        if (catalogue->conditions[i].parent >= i || catalogue->conditions[i].part >= loader->parts.count) {
            return mu_load_damaged(&loader->file, "condition", i);
        }
    }
    size_t stock = 0;
    for (uint32_t index = 0; index < catalogue->asset->info.level_count; index++) {
        const mu_asset_level *level = &catalogue->asset->levels[index];
        for (uint32_t i = 0; i < level->source_mesh_count; i++, stock++) {
            if (stock >= loader->source_meshes.count ||
                !is_stock_sound(loader, &catalogue->source_meshes[stock],
                                &level->meshes[level->info.mesh_count + i])) {
                return mu_load_damaged(&loader->file, "wardrobe mesh", stock);
            }
        }
    }
    return loader->conditions.count > 0 || mu_load_damaged(&loader->file, "condition", 0);
}

static int compare_named(const void *a, const void *b) {
    const mu_named *first = a;
    const mu_named *second = b;
    return (first->hash > second->hash) - (first->hash < second->hash);
}

static void index_names(mu_wardrobe_asset *catalogue) {
    const char *text = catalogue->text;
    for (uint32_t i = 0; i < catalogue->parameter_names.count; i++) {
        catalogue->parameter_names.items[i] =
            (mu_named){mu_hash_name(text + catalogue->parameters[i].name), i};
    }
    for (uint32_t i = 0; i < catalogue->item_names.count; i++) {
        catalogue->item_names.items[i] = (mu_named){mu_hash_name(text + catalogue->items[i].name), i};
    }
    for (uint32_t i = 0; i < catalogue->slot_names.count; i++) {
        const mu_stored_slot *place = &catalogue->slots[i];
        catalogue->slot_names.items[i] =
            (mu_named){mu_hash_place(text + place->container, text + place->slot), i};
    }
    mu_name_index *indices[] = {&catalogue->parameter_names, &catalogue->item_names, &catalogue->slot_names};
    for (size_t i = 0; i < MU_COUNT(indices); i++) {
        qsort(indices[i]->items, indices[i]->count, sizeof(mu_named), compare_named);
    }
}

static mu_name_index make_index(mu_arena *arena, const mu_table *table) {
    return (mu_name_index){MU_NEW(arena, mu_named, table->count), (uint32_t)table->count};
}

bool mu_wardrobe_asset_load(mu_wardrobe_asset *catalogue, mu_arena *arena, const muster_asset *asset,
                            muster_error *error) {
    if (!mu_asset_has_wardrobe(asset)) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                       "this asset has no wardrobe; bake it from a wardrobe's .json file");
    }
    // The loader's steps that are used here only read the asset.
    catalogue_loader loader = {.file = {.asset = (muster_asset *)asset, .error = error},
                               .catalogue = catalogue};
    if (!load_tables(&loader)) {
        return false;
    }
    point_at_tables(&loader);
    catalogue->always_worn = MU_NEW(arena, uint32_t, catalogue->part_words);
    catalogue->parameter_names = make_index(arena, &loader.parameters);
    catalogue->slot_names = make_index(arena, &loader.slots);
    catalogue->item_names = make_index(arena, &loader.items);
    if (!mu_arena_ok(arena, error) || !check_parameters(&loader) || !check_effects(&loader) ||
        !check_items(&loader) || !check_stocks(&loader)) {
        return false;
    }
    index_names(catalogue);
    return true;
}

uint32_t mu_wardrobe_asset_find_choice(const mu_wardrobe_asset *catalogue, uint32_t parameter,
                                       mu_name_hash choice) {
    mu_stored_range choices = catalogue->parameters[parameter].choices;
    for (uint32_t i = 0; i < choices.count; i++) {
        if (mu_hash_name(catalogue->text + catalogue->parts[catalogue->choices[choices.first + i]]) ==
            choice) {
            return i + 1;
        }
    }
    return choice == mu_hash_name(MU_NO_PART_NAME) ? 0 : MUSTER_NONE;
}

void mu_wardrobe_asset_describe_look(const mu_wardrobe_asset *catalogue, const mu_look_value *values,
                                     uint32_t *key, float *tints) {
    memcpy(key, catalogue->always_worn, catalogue->part_words * sizeof *key);
    uint32_t *next_float = key + catalogue->part_words;
    for (uint32_t i = 0; i < catalogue->parameter_count; i++) {
        const mu_stored_parameter *parameter = &catalogue->parameters[i];
        float number = values[i].numbers[0] + 0.0F; // makes -0 into 0
        if (parameter->type == MU_LOOK_FLOAT) {
            memcpy(next_float++, &number, sizeof number);
        } else if (parameter->type == MU_LOOK_COLOUR) {
            memcpy(tints, &values[i], sizeof values[i]);
            tints[3] = 1;
            tints += 4;
        } else if (number >= 1) {
            bool is_bool = parameter->type == MU_LOOK_BOOL;
            uint32_t end = is_bool ? parameter->choices.count : (uint32_t)number;
            for (uint32_t choice = is_bool ? 0 : end - 1; choice < end; choice++) {
                uint32_t part = catalogue->choices[parameter->choices.first + choice];
                key[part / 32] |= 1U << part % 32;
            }
        }
    }
}
