// A character's equipped items and parameter overrides.
#include "runtime/outfit/rebuild_scheduler.h"

#include "base/sized.h"

#define REFUSE(world, ...) MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT, __VA_ARGS__)

static const char *const type_names[MU_LOOK_TYPE_COUNT] = {"an option", "a bool", "a float", "a colour"};

void mu_wearer_unbind(mu_outfits *outfits, mu_wearer *wearer) {
    if (wearer->wardrobe) {
        mu_wearer_remove_visuals(outfits, wearer, MUSTER_NONE);
        mu_scheduler_remove(outfits, wearer);
        MU_ASSERT(wearer->wardrobe->wearer_count > 0);
        wearer->wardrobe->wearer_count--;
        wearer->wardrobe = NULL;
    }
}

// Adds to the draft, which has room, in order of slot.
static void draft_item(mu_outfits *outfits, mu_equipped_item added) {
    mu_equipped_item *equipment = outfits->draft_equipment.items;
    size_t index = outfits->draft_equipment.count++;
    for (; index > 0 && equipment[index - 1].slot > added.slot; index--) {
        equipment[index] = equipment[index - 1];
    }
    equipment[index] = added;
}

// Empties both drafts, and gives them room for that many.
static bool begin_drafts(mu_outfits *outfits, size_t item_count, size_t override_count) {
    outfits->draft_equipment.count = outfits->draft_overrides.count = 0;
    return (MU_LIST_RESERVE(&outfits->arena, &outfits->draft_equipment, item_count) &&
            MU_LIST_RESERVE(&outfits->arena, &outfits->draft_overrides, override_count)) ||
           mu_outfits_fail_memory(outfits);
}

static bool intern_equipment(mu_outfits *outfits, const void **interned) {
    return mu_outfits_intern(outfits, outfits->draft_equipment.items,
                             outfits->draft_equipment.count * sizeof(mu_equipped_item), interned);
}

static void replace_equipment(mu_outfits *outfits, mu_wearer *wearer, const void *interned) {
    mu_outfits_release(outfits, wearer->equipment);
    wearer->equipment = interned;
}

static bool commit_overrides(mu_outfits *outfits, mu_wearer *wearer) {
    const void *interned;
    if (!mu_outfits_intern(outfits, outfits->draft_overrides.items,
                           outfits->draft_overrides.count * sizeof(mu_parameter_override), &interned)) {
        return false;
    }
    mu_outfits_release(outfits, wearer->overrides);
    wearer->overrides = interned;
    return true;
}

static void look_up_value(const mu_wardrobe_asset *tables, mu_parameter_override *override) {
    override->parameter = mu_name_index_find(&tables->parameter_names, override->name);
    if (override->parameter != MUSTER_NONE &&
        tables->parameters[override->parameter].type != override->type) {
        override->parameter = MUSTER_NONE;
    }
    if (override->parameter != MUSTER_NONE && override->type == MU_LOOK_OPTION) {
        uint32_t choice = mu_wardrobe_asset_find_choice(tables, override->parameter, override->choice);
        override->parameter = choice == MUSTER_NONE ? MUSTER_NONE : override->parameter;
        override->value.numbers[0] = (float)choice;
    }
}

static bool look_up_names(mu_outfits *outfits, mu_wearer *wearer) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    if (!begin_drafts(outfits, mu_wearer_item_count(wearer), mu_wearer_override_count(wearer))) {
        return false;
    }
    for (size_t i = 0; i < mu_wearer_override_count(wearer); i++) {
        outfits->draft_overrides.items[outfits->draft_overrides.count++] = wearer->overrides[i];
        look_up_value(tables, &outfits->draft_overrides.items[i]);
    }
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        mu_equipped_item equipped = wearer->equipment[i];
        equipped.slot = mu_name_index_find(&tables->slot_names, equipped.slot_hash);
        equipped.item = equipped.slot == MUSTER_NONE
                            ? MUSTER_NONE
                            : mu_name_index_find(&tables->item_names, equipped.item_hash);
        draft_item(outfits, equipped);
    }
    const void *equipment;
    if (!commit_overrides(outfits, wearer) || !intern_equipment(outfits, &equipment)) {
        return false;
    }
    replace_equipment(outfits, wearer, equipment);
    return true;
}

// Finds the wearer's names in its wardrobe, and shows its visuals.
static bool apply_lists(mu_outfits *outfits, mu_wearer *wearer) {
    if (!mu_scheduler_reserve(outfits) || !look_up_names(outfits, wearer)) {
        return false;
    }
    mu_scheduler_mark_changed(outfits, wearer);
    return mu_wearer_show_items(outfits, wearer);
}

static bool bind_wardrobe(mu_outfits *outfits, mu_wearer *wearer) {
    wearer->wardrobe = mu_wardrobe_instance_of(outfits, muster_get_kind(outfits->world, wearer->character));
    if (!wearer->wardrobe) {
        return false;
    }
    wearer->wardrobe->wearer_count++;
    bool done = apply_lists(outfits, wearer);
    if (!done) {
        mu_wearer_unbind(outfits, wearer);
    }
    return done;
}

static bool is_alive(muster_world *world, muster_character character) {
    return muster_get_kind(world, character).generation != 0 ||
           REFUSE(world, "the character's handle is stale; it was despawned");
}

static mu_wearer *add_wearer(mu_outfits *outfits, muster_character character) {
    if (!is_alive(outfits->world, character)) {
        return NULL;
    }
    while (outfits->wearers.count <= character.index) {
        if (!MU_LIST_PUSH(&outfits->arena, &outfits->wearers, (mu_wearer){0})) {
            mu_outfits_fail_memory(outfits);
            return NULL;
        }
    }
    outfits->wearers.items[character.index].character = character;
    return &outfits->wearers.items[character.index];
}

mu_wearer *mu_outfits_require_wearer(mu_outfits *outfits, muster_character character) {
    if (!outfits) {
        return NULL;
    }
    mu_wearer *wearer = mu_outfits_find_wearer(outfits, character);
    wearer = wearer ? wearer : add_wearer(outfits, character);
    bool ready =
        wearer && (wearer->wardrobe ? mu_scheduler_reserve(outfits) : bind_wardrobe(outfits, wearer));
    return ready ? wearer : NULL;
}

static bool replace_lists(mu_outfits *outfits, mu_wearer *wearer, const mu_outfit_lists *lists) {
    const void *equipment;
    const void *overrides;
    if (!mu_outfits_intern(outfits, lists->equipment, lists->item_count * sizeof *lists->equipment,
                           &equipment) ||
        !mu_outfits_intern(outfits, lists->overrides, lists->override_count * sizeof *lists->overrides,
                           &overrides)) {
        mu_outfits_release(outfits, equipment);
        return false;
    }
    mu_wearer_remove_visuals(outfits, wearer, MUSTER_NONE);
    replace_equipment(outfits, wearer, equipment);
    mu_outfits_release(outfits, wearer->overrides);
    wearer->overrides = overrides;
    return true;
}

bool mu_outfit_restore(muster_world *world, muster_character character, const mu_outfit_lists *lists) {
    mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    mu_wearer *wearer = outfits ? mu_outfits_find_wearer(outfits, character) : NULL;
    if (!wearer && lists->item_count + lists->override_count == 0) {
        return true;
    }
    outfits = mu_outfits_of(world);
    wearer = wearer || !outfits ? wearer : add_wearer(outfits, character);
    if (!wearer || !replace_lists(outfits, wearer, lists)) {
        return false;
    }
    if (lists->is_bound) {
        return wearer->wardrobe ? apply_lists(outfits, wearer) : bind_wardrobe(outfits, wearer);
    }
    if (wearer->shown && !mu_character_set_base_meshes(world, character, NULL)) {
        return false;
    }
    mu_wearer_unbind(outfits, wearer);
    return true;
}

// Looks up a slot and an item, which may be NULL.
static bool look_up(muster_world *world, const mu_wardrobe_asset *tables, const char *container,
                    const char *slot_name, const char *item, mu_equipped_item *found) {
    if (!container || !slot_name) {
        return REFUSE(world, "an item's place needs a container and a slot");
    }
    *found = (mu_equipped_item){mu_hash_slot_name(container, slot_name), item ? mu_hash_name(item) : 0,
                                .item = MUSTER_NONE};
    found->slot = mu_name_index_find(&tables->slot_names, found->slot_hash);
    if (found->slot == MUSTER_NONE) {
        return REFUSE(world, "the wardrobe has no slot '%s' in a container '%s'; add it to \"containers\"",
                      slot_name, container);
    }
    found->item = item ? mu_name_index_find(&tables->item_names, found->item_hash) : MUSTER_NONE;
    return !item || found->item != MUSTER_NONE ||
           REFUSE(world, "the wardrobe has no item '%s'; add it to \"items\"", item);
}

// Whether an equipped item takes up a slot that `item` would, in `slot`.
static bool is_in_the_way(const mu_wardrobe_asset *tables, const mu_equipped_item *equipped, uint32_t slot,
                          uint32_t item) {
    bool is_placed = tables->fills && equipped->item != MUSTER_NONE;
    for (uint32_t other = 0; is_placed && other < tables->slot_names.count; other++) {
        if (mu_wardrobe_asset_takes_up(tables, item, slot, other) &&
            mu_wardrobe_asset_takes_up(tables, equipped->item, equipped->slot, other)) {
            return true;
        }
    }
    return false;
}

// An item that fills several slots has its effects in the first of them where it has any.
static uint32_t find_home(const mu_wardrobe_asset *tables, uint32_t slot, uint32_t item) {
    bool may_move = tables->fills && item != MUSTER_NONE && !mu_wardrobe_asset_effects(tables, item, slot);
    for (uint32_t other = 0; may_move && other < tables->slot_names.count; other++) {
        if (mu_wardrobe_asset_takes_up(tables, item, slot, other) &&
            mu_wardrobe_asset_effects(tables, item, other)) {
            return other;
        }
    }
    return slot;
}

// Drafts the equipment without what is in the slot or in the way. Returns the hash of the item in the slot,
// or 0.
static mu_name_hash draft_the_rest(mu_outfits *outfits, const mu_wearer *wearer, uint32_t slot,
                                   uint32_t item) {
    mu_name_hash replaced = 0;
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        const mu_equipped_item *equipped = &wearer->equipment[i];
        if (equipped->slot == slot) {
            replaced = equipped->item_hash;
        } else if (!is_in_the_way(&wearer->wardrobe->tables, equipped, slot, item)) {
            draft_item(outfits, *equipped);
        }
    }
    return replaced;
}

bool mu_wearer_place(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    slot = find_home(tables, slot, item);
    mu_equipped_item added = {tables->slot_names.hashes[slot],
                              item == MUSTER_NONE ? 0 : tables->item_names.hashes[item], slot, item};
    if (!begin_drafts(outfits, mu_wearer_item_count(wearer) + 1, 0)) {
        return false;
    }
    bool is_new = draft_the_rest(outfits, wearer, slot, item) != added.item_hash;
    if (!is_new && outfits->draft_equipment.count + (item != MUSTER_NONE) == mu_wearer_item_count(wearer)) {
        return true;
    }
    if (item != MUSTER_NONE) {
        draft_item(outfits, added);
    }
    const void *equipment;
    if (!intern_equipment(outfits, &equipment) ||
        (is_new && !mu_wearer_show_item(outfits, wearer, slot, item))) {
        mu_outfits_release(outfits, equipment);
        return false;
    }
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        const mu_equipped_item *equipped = &wearer->equipment[i];
        if (equipped->slot != slot && is_in_the_way(tables, equipped, slot, item)) {
            mu_wearer_remove_visuals(outfits, wearer, equipped->slot);
        }
    }
    replace_equipment(outfits, wearer, equipment);
    mu_scheduler_mark_changed(outfits, wearer);
    return true;
}

bool muster_place_item(muster_world *world, muster_character character, const char *container,
                       const char *slot_name, const char *item) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = mu_outfits_require_wearer(outfits, character);
    mu_equipped_item added;
    return wearer && look_up(world, &wearer->wardrobe->tables, container, slot_name, item, &added) &&
           mu_wearer_place(outfits, wearer, added.slot, added.item);
}

const char *muster_get_placed_item(muster_world *world, muster_character character, const char *container,
                                   const char *slot_name) {
    const mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    const mu_wearer *wearer = outfits ? mu_outfits_find_wearer(outfits, character) : NULL;
    mu_equipped_item asked;
    if (!wearer || !wearer->wardrobe ||
        !look_up(world, &wearer->wardrobe->tables, container, slot_name, NULL, &asked)) {
        return NULL;
    }
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    for (size_t i = 0; i < mu_wearer_item_count(wearer); i++) {
        const mu_equipped_item *equipped = &wearer->equipment[i];
        if (equipped->item != MUSTER_NONE &&
            mu_wardrobe_asset_takes_up(tables, equipped->item, equipped->slot, asked.slot)) {
            return tables->text + tables->items[equipped->item].name;
        }
    }
    return NULL;
}

bool mu_wearer_override(mu_outfits *outfits, mu_wearer *wearer, mu_parameter_override override) {
    size_t count = mu_wearer_override_count(wearer);
    if (!begin_drafts(outfits, 0, count + 1)) {
        return false;
    }
    size_t index = count;
    for (size_t i = 0; i < count; i++) {
        outfits->draft_overrides.items[i] = wearer->overrides[i];
        index = wearer->overrides[i].name == override.name ? i : index;
    }
    outfits->draft_overrides.items[index] = override;
    outfits->draft_overrides.count = MU_MAX(count, index + 1);
    if (!commit_overrides(outfits, wearer)) {
        return false;
    }
    mu_scheduler_mark_changed(outfits, wearer);
    return true;
}

static bool set_value(muster_world *world, muster_character character, const char *name,
                      mu_parameter_override override) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = mu_outfits_require_wearer(outfits, character);
    if (!wearer) {
        return false;
    }
    if (!name || !mu_load_finite(&override.value, sizeof override.value)) {
        return REFUSE(world, "a look's value needs a parameter's name, and finite numbers");
    }
    override.name = mu_hash_name(name);
    look_up_value(&wearer->wardrobe->tables, &override);
    if (override.parameter == MUSTER_NONE) {
        return REFUSE(world, "'%s' is not %s of the wardrobe%s; check its \"parameters\"", name,
                      type_names[override.type], override.type == MU_LOOK_OPTION ? " with that choice" : "");
    }
    return mu_wearer_override(outfits, wearer, override);
}

bool muster_set_look_option(muster_world *world, muster_character character, const char *parameter,
                            const char *choice) {
    mu_parameter_override override = {.type = MU_LOOK_OPTION,
                                      .choice = mu_hash_name(choice ? choice : MU_NO_PART_NAME)};
    return set_value(world, character, parameter, override);
}

bool muster_set_look_bool(muster_world *world, muster_character character, const char *parameter,
                          bool value) {
    return set_value(world, character, parameter,
                     (mu_parameter_override){.type = MU_LOOK_BOOL, .value = {{value ? 1.0F : 0}}});
}

bool muster_set_look_float(muster_world *world, muster_character character, const char *parameter,
                           float value) {
    return set_value(world, character, parameter,
                     (mu_parameter_override){.type = MU_LOOK_FLOAT, .value = {{value}}});
}

bool muster_set_look_colour(muster_world *world, muster_character character, const char *parameter,
                            muster_vec3 colour) {
    mu_parameter_override override = {.type = MU_LOOK_COLOUR, .value = {{colour.x, colour.y, colour.z}}};
    return set_value(world, character, parameter, override);
}

bool muster_refresh_outfit(muster_world *world, muster_character character) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = mu_outfits_require_wearer(outfits, character);
    if (wearer) {
        mu_scheduler_mark_changed(outfits, wearer);
    }
    return wearer != NULL;
}

bool muster_get_outfit_state(muster_world *world, muster_character character, muster_outfit_state *state,
                             size_t size) {
    static const muster_error no_memory = {
        MUSTER_ERROR_MEMORY, "out of memory for an outfit's mesh; free some, and refresh the outfit"};
    static const muster_error too_many = {
        MUSTER_ERROR_LIMIT, "the world holds too many looks; lower the cache's limit, or vary outfits less"};
    if (!is_alive(world, character)) {
        return false;
    }
    const mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    const mu_wearer *wearer = outfits ? mu_outfits_find_wearer(outfits, character) : NULL;
    muster_outfit_state found = {.pending = wearer && (wearer->changed || wearer->waiting)};
    if (wearer && wearer->failure != MUSTER_OK) {
        found.failure = wearer->failure == MUSTER_ERROR_LIMIT ? &too_many : &no_memory;
    }
    mu_sized_write(state, size, &found, sizeof found);
    return true;
}

bool muster_get_item_effects(muster_world *world, muster_kind kind, const char *container,
                             const char *slot_name, const char *item, uint32_t *effects) {
    *effects = 0;
    mu_outfits *outfits = mu_outfits_of(world);
    const mu_wardrobe_instance *wardrobe = outfits ? mu_wardrobe_instance_of(outfits, kind) : NULL;
    mu_equipped_item asked;
    if (!wardrobe || !look_up(world, &wardrobe->tables, container, slot_name, item, &asked)) {
        return false;
    }
    *effects = item ? mu_wardrobe_asset_effects(&wardrobe->tables, asked.item, asked.slot) : 0;
    return true;
}
