#include "runtime/outfit/wardrobe_asset.h"

#include <string.h>

#define NO_LIMIT (UINT32_MAX - 1)

typedef struct wardrobe_loader {
    mu_loader file;
    mu_wardrobe_asset *wardrobe;
    mu_table parts, parameters, choices, slots, filters, items, visuals, writes;
    mu_table props, prop_files, conditions, source_meshes, triangle_ranges, tints, tucks;
    mu_table rules, terms, part_tags, fills, required, swatches, dye_modes, dyed_meshes, dyes, prop_textures;
} wardrobe_loader;

mu_name_hash mu_hash_name(const char *name) {
    return mu_hash(0, name, strlen(name));
}

mu_name_hash mu_hash_slot_name(const char *container, const char *slot) {
    return mu_hash(mu_hash_name(container), slot, strlen(slot));
}

uint32_t mu_name_index_find(const mu_name_index *index, mu_name_hash hash) {
    mu_hash_cursor cursor = mu_hash_map_find(&index->map, hash);
    for (uint32_t found; mu_hash_cursor_next(&cursor, &found);) {
        if (index->hashes[found] == hash) {
            return found;
        }
    }
    return MUSTER_NONE;
}

static bool load_tables(wardrobe_loader *loader) {
    mu_loader *file = &loader->file;
    return mu_load_table(file, MU_TAG_TEXT, 1, NO_LIMIT, &file->text) &&
           mu_load_table(file, MU_TAG_PARTS, sizeof(mu_text_offset), MU_MAX_WARDROBE_PARTS, &loader->parts) &&
           mu_load_table(file, MU_TAG_PARAMETERS, sizeof(mu_stored_parameter), MU_MAX_WARDROBE_PARAMETERS,
                         &loader->parameters) &&
           mu_load_table(file, MU_TAG_CHOICES, sizeof(uint32_t),
                         (size_t)MU_MAX_WARDROBE_PARTS * MU_MAX_WARDROBE_PARAMETERS, &loader->choices) &&
           mu_load_table(file, MU_TAG_SLOTS, sizeof(mu_stored_slot), MU_MAX_WARDROBE_SLOTS, &loader->slots) &&
           mu_load_table(file, MU_TAG_FILTERS, 1, NO_LIMIT, &loader->filters) &&
           mu_load_table(file, MU_TAG_ITEMS, sizeof(mu_stored_item), MU_MAX_WARDROBE_ITEMS, &loader->items) &&
           mu_load_table(file, MU_TAG_VISUALS, sizeof(mu_stored_visual), NO_LIMIT, &loader->visuals) &&
           mu_load_table(file, MU_TAG_WRITES, sizeof(mu_stored_write), NO_LIMIT, &loader->writes) &&
           mu_load_table(file, MU_TAG_PROPS, sizeof(mu_stored_prop), NO_LIMIT, &loader->props) &&
           mu_load_table(file, MU_TAG_PROP_FILES, 1, NO_LIMIT, &loader->prop_files) &&
           mu_load_table(file, MU_TAG_CONDITIONS, sizeof(mu_wear_condition), NO_LIMIT, &loader->conditions) &&
           mu_load_table(file, MU_TAG_SOURCE_MESHES, sizeof(mu_stored_source_mesh), NO_LIMIT,
                         &loader->source_meshes) &&
           mu_load_table(file, MU_TAG_TRIANGLE_RANGES, sizeof(mu_stored_triangle_range), NO_LIMIT,
                         &loader->triangle_ranges) &&
           mu_load_table(file, MU_TAG_TINTS, 1, NO_LIMIT, &loader->tints) &&
           mu_load_table(file, MU_TAG_TUCKS, sizeof(mu_tuck), NO_LIMIT, &loader->tucks);
}

static bool load_optional_tables(wardrobe_loader *loader) {
    mu_loader *file = &loader->file;
    return mu_load_table(file, MU_TAG_RULES, sizeof(mu_stored_rule), NO_LIMIT, &loader->rules) &&
           mu_load_table(file, MU_TAG_RULE_TERMS, sizeof(mu_rule_term), NO_LIMIT, &loader->terms) &&
           mu_load_table(file, MU_TAG_PART_TAGS, sizeof(mu_part_tag), NO_LIMIT, &loader->part_tags) &&
           mu_load_table(file, MU_TAG_FILLS, sizeof(uint32_t), NO_LIMIT, &loader->fills) &&
           mu_load_table(file, MU_TAG_REQUIRED, 1, NO_LIMIT, &loader->required) &&
           mu_load_table(file, MU_TAG_PALETTES, sizeof(mu_stored_swatch), NO_LIMIT, &loader->swatches) &&
           mu_load_table(file, MU_TAG_DYE_MODES, 1, NO_LIMIT, &loader->dye_modes) &&
           mu_load_table(file, MU_TAG_DYED_MESHES, sizeof(mu_stored_dyed_mesh), NO_LIMIT,
                         &loader->dyed_meshes) &&
           mu_load_table(file, MU_TAG_DYES, 1, NO_LIMIT, &loader->dyes) &&
           mu_load_table(file, MU_TAG_PROP_TEXTURES, sizeof(mu_stored_prop_textures), NO_LIMIT,
                         &loader->prop_textures);
}

static const void *items_or_null(const mu_table *table) {
    return table->count > 0 ? table->items : NULL;
}

static void point_at_tables(const wardrobe_loader *loader) {
    *loader->wardrobe = (mu_wardrobe_asset){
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
        .rules = {loader->rules.items, loader->terms.items, loader->part_tags.items, loader->rules.count,
                  loader->part_tags.count},
        .fills = items_or_null(&loader->fills),
        .required = items_or_null(&loader->required),
        .dye_modes = items_or_null(&loader->dye_modes),
        .dyed_meshes = items_or_null(&loader->dyed_meshes),
        .dyes = loader->dyes.items,
        .swatches = loader->swatches.items,
        .prop_textures = loader->prop_textures.items,
        .swatch_count = loader->swatches.count,
        .prop_texture_count = loader->prop_textures.count,
    };
}

static bool is_within(mu_stored_range range, const mu_table *table) {
    return mu_load_within(range.first, range.count, table->count);
}

static bool is_value_valid(const mu_stored_parameter *parameter, const mu_look_value *value) {
    float number = value->numbers[0];
    float highest[MU_LOOK_TYPE_COUNT] = {(float)parameter->choices.count, 1, parameter->high, INFINITY};
    float lowest = parameter->type == MU_LOOK_FLOAT    ? parameter->low
                   : parameter->type == MU_LOOK_COLOUR ? MU_UNDYED
                                                       : 0;
    return mu_load_finite(value, sizeof *value) && number >= lowest && number <= highest[parameter->type];
}

static bool check_parameters(wardrobe_loader *loader) {
    mu_wardrobe_asset *wardrobe = loader->wardrobe;
    for (size_t i = 0; i < loader->parts.count; i++) {
        if (!mu_load_name(&loader->file, wardrobe->parts[i])) {
            return mu_load_damaged(&loader->file, "part", i);
        }
        wardrobe->always_worn[i / 32] |= 1U << i % 32;
    }
    for (size_t i = 0; i < loader->choices.count; i++) {
        uint32_t part = wardrobe->choices[i];
        if (part >= loader->parts.count) {
            return mu_load_damaged(&loader->file, "choice", i);
        }
        wardrobe->always_worn[part / 32] &= ~(1U << part % 32);
    }
    for (size_t i = 0; i < loader->parameters.count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        bool is_float = parameter->type == MU_LOOK_FLOAT;
        wardrobe->key_words += is_float;
        wardrobe->colour_count += parameter->type == MU_LOOK_COLOUR;
        if (!mu_load_name(&loader->file, parameter->name) || parameter->type >= MU_LOOK_TYPE_COUNT ||
            !is_within(parameter->choices, &loader->choices) ||
            !is_value_valid(parameter, &parameter->initial) ||
            !isfinite(parameter->low + parameter->high + parameter->reach) ||
            wardrobe->colour_count > MU_MAX_WARDROBE_COLOURS ||
            (is_float && parameter->morph >= wardrobe->asset->info.morph_count)) {
            return mu_load_damaged(&loader->file, "wardrobe parameter", i);
        }
    }
    return true;
}

static bool is_filter_valid(const wardrobe_loader *loader, uint32_t filter) {
    return mu_load_within(filter, loader->slots.count, loader->filters.count);
}

static bool check_effects(wardrobe_loader *loader) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    for (size_t i = 0; i < loader->visuals.count; i++) {
        const mu_stored_visual *visual = &wardrobe->visuals[i];
        if (!is_filter_valid(loader, visual->filter) || visual->prop >= loader->props.count ||
            visual->socket >= wardrobe->asset->info.socket_count ||
            !mu_load_finite(&visual->offset, sizeof visual->offset)) {
            return mu_load_damaged(&loader->file, "visual", i);
        }
    }
    for (size_t i = 0; i < loader->writes.count; i++) {
        const mu_stored_write *write = &wardrobe->writes[i];
        if (!is_filter_valid(loader, write->filter) || write->parameter >= loader->parameters.count ||
            !is_value_valid(&wardrobe->parameters[write->parameter], &write->value)) {
            return mu_load_damaged(&loader->file, "item parameter", i);
        }
    }
    for (size_t i = 0, end = 0; i < loader->props.count; i++) {
        mu_stored_prop prop = wardrobe->props[i];
        if (prop.first < end || prop.count == 0 || prop.first % MU_SECTION_ALIGNMENT != 0 ||
            !is_within(prop, &loader->prop_files)) {
            return mu_load_damaged(&loader->file, "prop", i);
        }
        end = (size_t)prop.first + prop.count;
    }
    return true;
}

static bool check_items(wardrobe_loader *loader) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    for (size_t i = 0; i < loader->slots.count; i++) {
        if (!mu_load_name(&loader->file, wardrobe->slots[i].container) ||
            !mu_load_name(&loader->file, wardrobe->slots[i].slot)) {
            return mu_load_damaged(&loader->file, "slot", i);
        }
    }
    for (size_t i = 0; i < loader->items.count; i++) {
        const mu_stored_item *item = &wardrobe->items[i];
        if (!mu_load_name(&loader->file, item->name) || !is_within(item->visuals, &loader->visuals) ||
            item->visuals.count > MU_MAX_ITEM_VISUALS || !is_within(item->writes, &loader->writes)) {
            return mu_load_damaged(&loader->file, "item", i);
        }
    }
    return true;
}

static bool check_rules(wardrobe_loader *loader) {
    mu_wardrobe_asset *wardrobe = loader->wardrobe;
    const mu_rule_set *set = &wardrobe->rules;
    for (size_t i = 0; i < set->rule_count; i++) {
        uint32_t replacement = set->rules[i].replacement;
        if (!is_within(set->rules[i].terms, &loader->terms) || set->rules[i].part >= loader->parts.count ||
            (replacement != MUSTER_NONE && replacement >= loader->parts.count)) {
            return mu_load_damaged(&loader->file, "rule", i);
        }
        if (replacement != MUSTER_NONE) {
            wardrobe->always_worn[replacement / 32] &= ~(1U << replacement % 32);
        }
    }
    for (size_t i = 0; i < loader->terms.count; i++) {
        if (set->terms[i].tag >= loader->parameters.count) {
            return mu_load_damaged(&loader->file, "rule's tag", i);
        }
    }
    for (size_t i = 0; i < set->part_tag_count; i++) {
        if (set->part_tags[i].tag >= loader->parameters.count ||
            set->part_tags[i].part >= loader->parts.count) {
            return mu_load_damaged(&loader->file, "part's tag", i);
        }
    }
    return true;
}

static bool is_absent_or_per(const mu_table *table, const mu_table *other) {
    return table->count == 0 || table->count == other->count;
}

static bool check_optional_tables(wardrobe_loader *loader) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    bool valid = is_absent_or_per(&loader->fills, &loader->items) &&
                 is_absent_or_per(&loader->required, &loader->slots) &&
                 is_absent_or_per(&loader->dye_modes, &loader->parameters) &&
                 is_absent_or_per(&loader->dyed_meshes, &loader->source_meshes);
    for (size_t i = 0; valid && i < loader->fills.count; i++) {
        valid = wardrobe->fills[i] == MUSTER_NONE || is_filter_valid(loader, wardrobe->fills[i]);
    }
    for (size_t i = 0; valid && i < loader->dye_modes.count; i++) {
        valid = wardrobe->dye_modes[i] < MU_DYE_MODE_COUNT;
    }
    for (size_t i = 0; valid && i < wardrobe->swatch_count; i++) {
        const mu_stored_swatch *swatch = &wardrobe->swatches[i];
        valid = swatch->parameter < loader->parameters.count &&
                is_value_valid(&wardrobe->parameters[swatch->parameter], &swatch->value);
    }
    for (size_t i = 0; valid && i < wardrobe->prop_texture_count; i++) {
        valid = wardrobe->prop_textures[i].source < wardrobe->asset->info.material_count;
    }
    return valid || mu_load_damaged(&loader->file, "wardrobe table", 0);
}

static bool are_dyes_valid(const wardrobe_loader *loader, size_t index, const muster_mesh *mesh) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    const mu_stored_dyed_mesh *dyed = wardrobe->dyed_meshes ? &wardrobe->dyed_meshes[index] : NULL;
    if (!dyed || dyed->mask == MUSTER_NONE) {
        return true;
    }
    size_t size = MU_DYE_BYTES * (size_t)mesh->vertex_count;
    bool valid = dyed->mask < wardrobe->asset->info.material_count &&
                 mu_load_within(dyed->first_dye, size, loader->dyes.count);
    for (size_t i = 0; valid && i < size; i++) {
        valid = i % MU_DYE_BYTES >= MU_DYE_CHANNELS ||
                wardrobe->dyes[dyed->first_dye + i] < wardrobe->colour_count;
    }
    return valid;
}

static bool are_tucks_valid(const wardrobe_loader *loader, mu_stored_range tucks, const muster_mesh *mesh) {
    bool valid = is_within(tucks, &loader->tucks);
    for (uint32_t i = 0, own_count = 0; valid && i < tucks.count; i++) {
        const mu_tuck *tuck = &loader->wardrobe->tucks[tucks.first + i];
        own_count = i > 0 && tuck[-1].vertex == tuck->vertex ? own_count + 1 : 1;
        size_t end = tuck->part >= MU_TUCK_CONDITION ? MU_TUCK_CONDITION + loader->conditions.count
                                                     : loader->parts.count;
        valid = (i == 0 || tuck[-1].vertex <= tuck->vertex) &&
                own_count <= MU_MAX_WARDROBE_PARTS + loader->conditions.count &&
                tuck->vertex < mesh->vertex_count && tuck->part < end &&
                mu_load_finite(&tuck->offset, sizeof tuck->offset);
    }
    return valid;
}

static bool is_source_mesh_valid(const wardrobe_loader *loader, const mu_stored_source_mesh *stored,
                                 const muster_mesh *mesh) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    bool valid = is_within(stored->triangle_ranges, &loader->triangle_ranges) &&
                 stored->triangle_ranges.count <= mesh->index_count / 3;
    uint64_t triangle_count = 0;
    for (uint32_t i = 0; valid && i < stored->triangle_ranges.count; i++) {
        const mu_stored_triangle_range *range = &wardrobe->triangle_ranges[stored->triangle_ranges.first + i];
        triangle_count += range->triangle_count;
        valid = range->condition < loader->conditions.count;
    }
    if (stored->first_tint != MUSTER_NONE) {
        valid = valid &&
                mu_load_within(stored->first_tint, 2 * (uint64_t)mesh->vertex_count, loader->tints.count);
        for (size_t i = 0; valid && i < mesh->vertex_count; i++) {
            valid = wardrobe->tints[stored->first_tint + 2 * i] < wardrobe->colour_count;
        }
    }
    bool follows_last = stored == wardrobe->source_meshes ||
                        stored->tucks.first >= (uint64_t)stored[-1].tucks.first + stored[-1].tucks.count;
    return valid && follows_last && mesh->morph_target_count <= MU_MAX_BAKED_MORPHS &&
           3 * triangle_count == mesh->index_count && are_tucks_valid(loader, stored->tucks, mesh);
}

static bool check_source_meshes(wardrobe_loader *loader) {
    const mu_wardrobe_asset *wardrobe = loader->wardrobe;
    for (size_t i = 1; i < loader->conditions.count; i++) {
        if (wardrobe->conditions[i].parent >= i || wardrobe->conditions[i].part >= loader->parts.count) {
            return mu_load_damaged(&loader->file, "condition", i);
        }
    }
    size_t mesh = 0;
    for (uint32_t index = 0; index < wardrobe->asset->info.level_count; index++) {
        const mu_asset_level *level = &wardrobe->asset->levels[index];
        for (uint32_t i = 0; i < level->source_mesh_count; i++, mesh++) {
            const muster_mesh *source = &level->meshes[level->info.mesh_count + i];
            if (mesh >= loader->source_meshes.count ||
                !is_source_mesh_valid(loader, &wardrobe->source_meshes[mesh], source) ||
                !are_dyes_valid(loader, mesh, source)) {
                return mu_load_damaged(&loader->file, "wardrobe mesh", mesh);
            }
        }
    }
    loader->wardrobe->source_mesh_count = (uint32_t)mesh;
    return loader->conditions.count > 0 || mu_load_damaged(&loader->file, "condition", 0);
}

// Failure shows in the arena.
static uint64_t count_tucked_offsets(const mu_wardrobe_asset *wardrobe, mu_arena *arena, uint32_t source) {
    muster_mesh mesh = mu_wardrobe_asset_source_mesh(wardrobe, source);
    mu_stored_range tucks = wardrobe->source_meshes[source].tucks;
    uint32_t *tuck_counts = MU_NEW(arena, uint32_t, mesh.vertex_count);
    for (uint32_t i = 0; tuck_counts && i < tucks.count; i++) {
        tuck_counts[wardrobe->tucks[tucks.first + i].vertex]++;
    }
    uint64_t count = 0;
    for (uint32_t i = 0; tuck_counts && i < mesh.morph_target_count; i++) {
        for (uint32_t j = 0; j < mesh.morph_targets[i].count; j++) {
            count += tuck_counts[mesh.morph_targets[i].vertices[j]];
        }
    }
    mu_arena_release(arena, tuck_counts);
    return count;
}

// A tuck's copy of its vertex repeats that vertex's offset in every morph, so a small file could ask for a
// vast amount of memory.
static bool check_tucked_offsets(const wardrobe_loader *loader, mu_arena *arena) {
    uint64_t most = MU_SPARE_TUCKED_OFFSETS + ((const mu_file_header *)loader->file.asset->file)->size;
    uint64_t count = 0;
    for (uint32_t i = 0; i < loader->wardrobe->source_mesh_count; i++) {
        count += count_tucked_offsets(loader->wardrobe, arena, i);
    }
    return count <= most ||
           MU_FAIL(loader->file.error, MUSTER_ERROR_LIMIT,
                   "the wardrobe tucks vertices that have too many morphs; bake it with fewer "
                   "morphs, or fewer parts over them");
}

// Failure shows in the arena.
static void add_name(mu_arena *arena, mu_name_index *index, mu_name_hash hash) {
    if (index->hashes && mu_hash_map_add(arena, &index->map, hash, index->count)) {
        index->hashes[index->count++] = hash;
    }
}

static void index_names(const wardrobe_loader *loader, mu_arena *arena) {
    mu_wardrobe_asset *wardrobe = loader->wardrobe;
    const char *text = wardrobe->text;
    wardrobe->parameter_names.hashes = MU_NEW(arena, mu_name_hash, loader->parameters.count);
    wardrobe->item_names.hashes = MU_NEW(arena, mu_name_hash, loader->items.count);
    wardrobe->slot_names.hashes = MU_NEW(arena, mu_name_hash, loader->slots.count);
    for (size_t i = 0; i < loader->parameters.count; i++) {
        add_name(arena, &wardrobe->parameter_names, mu_hash_name(text + wardrobe->parameters[i].name));
    }
    for (size_t i = 0; i < loader->items.count; i++) {
        add_name(arena, &wardrobe->item_names, mu_hash_name(text + wardrobe->items[i].name));
    }
    for (size_t i = 0; i < loader->slots.count; i++) {
        const mu_stored_slot *slot = &wardrobe->slots[i];
        add_name(arena, &wardrobe->slot_names, mu_hash_slot_name(text + slot->container, text + slot->slot));
    }
}

bool mu_wardrobe_asset_load(mu_wardrobe_asset *wardrobe, mu_arena *arena, const muster_asset *asset,
                            muster_error *error) {
    if (!mu_asset_has_wardrobe(asset)) {
        return MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                       "this asset has no wardrobe; bake it from a wardrobe's .json file");
    }
    // The loader's steps that are used here only read the asset.
    wardrobe_loader loader = {.file = {.asset = (muster_asset *)asset, .error = error}, .wardrobe = wardrobe};
    if (!load_tables(&loader) || !load_optional_tables(&loader)) {
        return false;
    }
    point_at_tables(&loader);
    wardrobe->always_worn = MU_NEW(arena, uint32_t, wardrobe->part_words);

    if (!mu_arena_ok(arena, error) || !check_parameters(&loader) || !check_effects(&loader) ||
        !check_items(&loader) || !check_rules(&loader) || !check_optional_tables(&loader) ||
        !check_source_meshes(&loader) || !check_tucked_offsets(&loader, arena)) {
        return false;
    }
    index_names(&loader, arena);
    return mu_arena_ok(arena, error);
}
