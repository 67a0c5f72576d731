// A character's equipped items and parameter overrides, and the visuals that follow from them.
#include "runtime/outfit/rebuild_scheduler.h"

#include "base/sized.h"

#include <string.h>

#define REFUSE(world, ...) MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT, __VA_ARGS__)

static const char *const type_names[MU_LOOK_TYPE_COUNT] = {"an option", "a bool", "a float", "a colour"};

// Among the visuals from `first` up to `end`, despawns those of one slot, or all with MUSTER_NONE.
static void remove_visuals(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, size_t first, size_t end) {
    size_t kept = first;
    for (size_t i = first; i < wearer->visuals.count; i++) {
        mu_attached_visual visual = wearer->visuals.items[i];
        if (i < end && (slot == MUSTER_NONE || visual.slot == slot)) {
            (void)muster_despawn_item(outfits->world, visual.item);
        } else {
            wearer->visuals.items[kept++] = visual;
        }
    }
    wearer->visuals.count = kept;
}

static bool add_visual(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot,
                       const mu_stored_visual *visual) {
    if (!MU_LIST_RESERVE(&outfits->arena, &wearer->visuals, 1)) {
        return mu_outfits_fail_memory(outfits);
    }
    muster_kind kind = mu_wardrobe_instance_prop(outfits, wearer->wardrobe, visual->prop);
    muster_item item = kind.generation ? muster_spawn_item(outfits->world, kind) : (muster_item){0, 0};
    if (item.generation == 0) {
        return false;
    }
    mu_item_give_to_module(outfits->world, item);
    wearer->visuals.items[wearer->visuals.count++] = (mu_attached_visual){slot, item};
    return muster_attach(outfits->world, item, wearer->character, visual->socket, &visual->offset);
}

// Replaces a slot's visuals by those of an item, or of none. On failure the old ones stay.
static bool show_item(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    mu_stored_range visuals = item == MUSTER_NONE ? (mu_stored_range){0, 0} : tables->items[item].visuals;
    size_t old_count = wearer->visuals.count;
    for (uint32_t i = 0; i < visuals.count; i++) {
        const mu_stored_visual *visual = &tables->visuals[visuals.first + i];
        if (tables->filters[visual->filter + slot] && !add_visual(outfits, wearer, slot, visual)) {
            remove_visuals(outfits, wearer, slot, old_count, wearer->visuals.count);
            return false;
        }
    }
    remove_visuals(outfits, wearer, slot, 0, old_count);
    return true;
}

void mu_wearer_unbind(mu_outfits *outfits, mu_wearer *wearer) {
    if (wearer->wardrobe) {
        remove_visuals(outfits, wearer, MUSTER_NONE, 0, wearer->visuals.count);
        mu_scheduler_remove(outfits, wearer);
        MU_ASSERT(wearer->wardrobe->wearer_count > 0);
        wearer->wardrobe->wearer_count--;
        wearer->wardrobe = NULL;
    }
}

void mu_outfits_despawn_visuals(void *state) {
    mu_outfits *outfits = state;
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        mu_wearer *wearer = &outfits->wearers.items[i];
        remove_visuals(outfits, wearer, MUSTER_NONE, 0, wearer->visuals.count);
    }
}

bool mu_outfits_respawn_visuals(void *state) {
    mu_outfits *outfits = state;
    bool done = true;
    for (size_t i = 0; i < outfits->wearers.count; i++) {
        mu_wearer *wearer = &outfits->wearers.items[i];
        for (size_t j = 0; wearer->wardrobe && j < wearer->equipment.count; j++) {
            const mu_equipped_item *equipped = &wearer->equipment.items[j];
            done &=
                equipped->item == MUSTER_NONE || show_item(outfits, wearer, equipped->slot, equipped->item);
        }
    }
    return done;
}

// One step of an insertion sort by slot.
static void sort_last(mu_wearer *wearer, size_t index) {
    mu_equipped_item *equipment = wearer->equipment.items;
    mu_equipped_item moved = equipment[index];
    for (; index > 0 && equipment[index - 1].slot > moved.slot; index--) {
        equipment[index] = equipment[index - 1];
    }
    equipment[index] = moved;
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

// Finds the wearer's names in its kind's wardrobe, and shows its visuals.
static bool bind_wardrobe(mu_outfits *outfits, mu_wearer *wearer) {
    wearer->wardrobe = mu_wardrobe_instance_of(outfits, muster_get_kind(outfits->world, wearer->character));
    if (!wearer->wardrobe) {
        return false;
    }
    wearer->wardrobe->wearer_count++;
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    for (size_t i = 0; i < wearer->overrides.count; i++) {
        look_up_value(tables, &wearer->overrides.items[i]);
    }
    bool done = mu_scheduler_reserve(outfits, wearer);
    for (size_t i = 0; i < wearer->equipment.count; i++) {
        mu_equipped_item *equipped = &wearer->equipment.items[i];
        equipped->slot = mu_name_index_find(&tables->slot_names, equipped->slot_hash);
        equipped->item = equipped->slot == MUSTER_NONE
                             ? MUSTER_NONE
                             : mu_name_index_find(&tables->item_names, equipped->item_hash);
        done = done &&
               (equipped->item == MUSTER_NONE || show_item(outfits, wearer, equipped->slot, equipped->item));
        sort_last(wearer, i);
    }
    if (done) {
        mu_scheduler_mark_changed(outfits, wearer);
    } else {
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
        wearer && (wearer->wardrobe ? mu_scheduler_reserve(outfits, wearer) : bind_wardrobe(outfits, wearer));
    return ready ? wearer : NULL;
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

static size_t find_equipped(const mu_wearer *wearer, uint32_t slot) {
    size_t index = 0;
    while (index < wearer->equipment.count && wearer->equipment.items[index].slot != slot) {
        index++;
    }
    return index;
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

static void clear_the_way(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item) {
    for (size_t i = 0; i < wearer->equipment.count; i++) {
        mu_equipped_item *equipped = &wearer->equipment.items[i];
        if (equipped->slot != slot && is_in_the_way(&wearer->wardrobe->tables, equipped, slot, item)) {
            remove_visuals(outfits, wearer, equipped->slot, 0, wearer->visuals.count);
            equipped->item = MUSTER_NONE;
            equipped->item_hash = 0;
            mu_scheduler_mark_changed(outfits, wearer);
        }
    }
}

bool mu_wearer_place(mu_outfits *outfits, mu_wearer *wearer, uint32_t slot, uint32_t item) {
    const mu_wardrobe_asset *tables = &wearer->wardrobe->tables;
    slot = find_home(tables, slot, item);
    mu_equipped_item added = {tables->slot_names.hashes[slot],
                              item == MUSTER_NONE ? 0 : tables->item_names.hashes[item], slot, item};
    size_t index = find_equipped(wearer, slot);
    bool is_new = index == wearer->equipment.count;
    if (is_new ? item != MUSTER_NONE : wearer->equipment.items[index].item_hash != added.item_hash) {
        if (is_new && !MU_LIST_RESERVE(&outfits->arena, &wearer->equipment, 1)) {
            return mu_outfits_fail_memory(outfits);
        }
        if (!show_item(outfits, wearer, slot, item)) {
            return false;
        }
        wearer->equipment.count += is_new;
        wearer->equipment.items[index] = added;
        sort_last(wearer, index);
        mu_scheduler_mark_changed(outfits, wearer);
    }
    clear_the_way(outfits, wearer, slot, item);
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
    for (size_t i = 0; i < wearer->equipment.count; i++) {
        const mu_equipped_item *equipped = &wearer->equipment.items[i];
        if (equipped->item != MUSTER_NONE &&
            mu_wardrobe_asset_takes_up(tables, equipped->item, equipped->slot, asked.slot)) {
            return tables->text + tables->items[equipped->item].name;
        }
    }
    return NULL;
}

bool mu_wearer_override(mu_outfits *outfits, mu_wearer *wearer, mu_parameter_override override) {
    size_t index = 0;
    while (index < wearer->overrides.count && wearer->overrides.items[index].name != override.name) {
        index++;
    }
    if (index == wearer->overrides.count && !MU_LIST_PUSH(&outfits->arena, &wearer->overrides, override)) {
        return mu_outfits_fail_memory(outfits);
    }
    wearer->overrides.items[index] = override;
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

static bool list_matches(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(names[i], name) == 0) {
            return true;
        }
    }
    return count == 0;
}

bool muster_filter_matches(const muster_filter *filter, const char *container, const char *slot_name) {
    return list_matches(filter->containers, filter->container_count, container) &&
           list_matches(filter->slots, filter->slot_count, slot_name);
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
