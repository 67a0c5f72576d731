// Where a character's items are, its own values, and the visuals that follow from them.
#include "runtime/outfit/rebuild_scheduler.h"

#include "base/sized.h"

#include <string.h>

#define REFUSE(world, ...) MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT, __VA_ARGS__)

static const char *const type_names[MU_LOOK_TYPE_COUNT] = {"an option", "a bool", "a float", "a colour"};

// Among the visuals from `first` up to `end`, despawns those of one place, or all with MUSTER_NONE.
static void remove_visuals(mu_outfits *outfits, mu_wearer *wearer, uint32_t place, size_t first, size_t end) {
    size_t kept = first;
    for (size_t i = first; i < wearer->visuals.count; i++) {
        mu_shown_visual visual = wearer->visuals.items[i];
        if (i < end && (place == MUSTER_NONE || visual.place == place)) {
            (void)muster_despawn_item(outfits->world, visual.item);
        } else {
            wearer->visuals.items[kept++] = visual;
        }
    }
    wearer->visuals.count = kept;
}

static bool add_visual(mu_outfits *outfits, mu_wearer *wearer, uint32_t place,
                       const mu_stored_visual *visual) {
    if (!MU_LIST_RESERVE(&outfits->arena, &wearer->visuals, 1)) {
        return mu_outfits_fail_memory(outfits);
    }
    muster_kind kind = mu_outfitter_prop(outfits, wearer->outfitter, visual->prop);
    muster_item item = kind.generation ? muster_spawn_item(outfits->world, kind) : (muster_item){0, 0};
    if (item.generation == 0) {
        return false;
    }
    wearer->visuals.items[wearer->visuals.count++] = (mu_shown_visual){place, item};
    return muster_attach(outfits->world, item, wearer->character, visual->socket, &visual->offset);
}

// Replaces a place's visuals by those of an item, or of none. On failure the old ones stay.
static bool show_item(mu_outfits *outfits, mu_wearer *wearer, uint32_t place, uint32_t item) {
    const mu_wardrobe_asset *catalogue = &wearer->outfitter->catalogue;
    mu_stored_range visuals = item == MUSTER_NONE ? (mu_stored_range){0, 0} : catalogue->items[item].visuals;
    size_t old_count = wearer->visuals.count;
    for (uint32_t i = 0; i < visuals.count; i++) {
        const mu_stored_visual *visual = &catalogue->visuals[visuals.first + i];
        if (catalogue->filters[visual->filter + place] && !add_visual(outfits, wearer, place, visual)) {
            remove_visuals(outfits, wearer, place, old_count, wearer->visuals.count);
            return false;
        }
    }
    remove_visuals(outfits, wearer, place, 0, old_count);
    return true;
}

void mu_wearer_undress(mu_outfits *outfits, mu_wearer *wearer) {
    if (wearer->outfitter) {
        remove_visuals(outfits, wearer, MUSTER_NONE, 0, wearer->visuals.count);
        mu_tailor_forget(outfits, wearer);
        wearer->outfitter->wearer_count--;
        wearer->outfitter = NULL;
    }
}

// Moves a belonging back to its place among those before it.
static void settle(mu_wearer *wearer, size_t index) {
    mu_belonging *belongings = wearer->belongings.items;
    mu_belonging moved = belongings[index];
    for (; index > 0 && belongings[index - 1].place > moved.place; index--) {
        belongings[index] = belongings[index - 1];
    }
    belongings[index] = moved;
}

static void look_up_value(const mu_wardrobe_asset *catalogue, mu_own_value *own) {
    own->parameter = mu_name_index_find(&catalogue->parameter_names, own->name);
    if (own->parameter != MUSTER_NONE && catalogue->parameters[own->parameter].type != own->type) {
        own->parameter = MUSTER_NONE;
    }
    if (own->parameter != MUSTER_NONE && own->type == MU_LOOK_OPTION) {
        uint32_t choice = mu_wardrobe_asset_find_choice(catalogue, own->parameter, own->choice);
        own->parameter = choice == MUSTER_NONE ? MUSTER_NONE : own->parameter;
        own->value.numbers[0] = (float)choice;
    }
}

// Finds the wearer's names in its kind's wardrobe, and shows its visuals.
static bool dress(mu_outfits *outfits, mu_wearer *wearer) {
    wearer->outfitter = mu_outfitter_of(outfits, muster_get_kind(outfits->world, wearer->character));
    if (!wearer->outfitter) {
        return false;
    }
    wearer->outfitter->wearer_count++;
    const mu_wardrobe_asset *catalogue = &wearer->outfitter->catalogue;
    for (size_t i = 0; i < wearer->values.count; i++) {
        look_up_value(catalogue, &wearer->values.items[i]);
    }
    bool done = mu_tailor_expect_change(outfits, wearer);
    for (size_t i = 0; i < wearer->belongings.count; i++) {
        mu_belonging *belonging = &wearer->belongings.items[i];
        belonging->place = mu_name_index_find(&catalogue->slot_names, belonging->place_name);
        belonging->item = belonging->place == MUSTER_NONE
                              ? MUSTER_NONE
                              : mu_name_index_find(&catalogue->item_names, belonging->item_name);
        done = done && (belonging->item == MUSTER_NONE ||
                        show_item(outfits, wearer, belonging->place, belonging->item));
        settle(wearer, i);
    }
    if (done) {
        mu_tailor_note_change(outfits, wearer);
    } else {
        mu_wearer_undress(outfits, wearer);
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

// A dressed wearer, whose next change can be noted. NULL on failure.
static mu_wearer *require_wearer(mu_outfits *outfits, muster_character character) {
    if (!outfits) {
        return NULL;
    }
    mu_wearer *wearer = mu_outfits_find_wearer(outfits, character);
    wearer = wearer ? wearer : add_wearer(outfits, character);
    bool ready =
        wearer && (wearer->outfitter ? mu_tailor_expect_change(outfits, wearer) : dress(outfits, wearer));
    return ready ? wearer : NULL;
}

// Looks up a slot and an item, which may be NULL.
static bool look_up(muster_world *world, const mu_wardrobe_asset *catalogue, const char *container,
                    const char *slot, const char *item, mu_belonging *found) {
    if (!container || !slot) {
        return REFUSE(world, "an item's place needs a container and a slot");
    }
    *found =
        (mu_belonging){mu_hash_place(container, slot), item ? mu_hash_name(item) : 0, .item = MUSTER_NONE};
    found->place = mu_name_index_find(&catalogue->slot_names, found->place_name);
    if (found->place == MUSTER_NONE) {
        return REFUSE(world, "the wardrobe has no slot '%s' in a container '%s'; add it to \"containers\"",
                      slot, container);
    }
    found->item = item ? mu_name_index_find(&catalogue->item_names, found->item_name) : MUSTER_NONE;
    return !item || found->item != MUSTER_NONE ||
           REFUSE(world, "the wardrobe has no item '%s'; add it to \"items\"", item);
}

static size_t find_belonging(const mu_wearer *wearer, uint32_t place) {
    size_t index = 0;
    while (index < wearer->belongings.count && wearer->belongings.items[index].place != place) {
        index++;
    }
    return index;
}

bool muster_place_item(muster_world *world, muster_character character, const char *container,
                       const char *slot, const char *item) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = require_wearer(outfits, character);
    mu_belonging placed;
    if (!wearer || !look_up(world, &wearer->outfitter->catalogue, container, slot, item, &placed)) {
        return false;
    }
    size_t index = find_belonging(wearer, placed.place);
    bool is_new = index == wearer->belongings.count;
    if (is_new ? !item : wearer->belongings.items[index].item_name == placed.item_name) {
        return true;
    }
    if (is_new && !MU_LIST_RESERVE(&outfits->arena, &wearer->belongings, 1)) {
        return mu_outfits_fail_memory(outfits);
    }
    if (!show_item(outfits, wearer, placed.place, placed.item)) {
        return false;
    }
    wearer->belongings.count += is_new;
    wearer->belongings.items[index] = placed;
    settle(wearer, index);
    mu_tailor_note_change(outfits, wearer);
    return true;
}

const char *muster_get_placed_item(muster_world *world, muster_character character, const char *container,
                                   const char *slot) {
    const mu_outfits *outfits = mu_world_module(world, MU_MODULE_OUTFIT)->state;
    const mu_wearer *wearer = outfits ? mu_outfits_find_wearer(outfits, character) : NULL;
    mu_belonging asked;
    if (!wearer || !wearer->outfitter ||
        !look_up(world, &wearer->outfitter->catalogue, container, slot, NULL, &asked)) {
        return NULL;
    }
    const mu_wardrobe_asset *catalogue = &wearer->outfitter->catalogue;
    size_t index = find_belonging(wearer, asked.place);
    uint32_t item = index < wearer->belongings.count ? wearer->belongings.items[index].item : MUSTER_NONE;
    return item == MUSTER_NONE ? NULL : catalogue->text + catalogue->items[item].name;
}

static bool set_value(muster_world *world, muster_character character, const char *name, mu_own_value own) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = require_wearer(outfits, character);
    if (!wearer) {
        return false;
    }
    if (!name || !mu_load_finite(&own.value, sizeof own.value)) {
        return REFUSE(world, "a look's value needs a parameter's name, and finite numbers");
    }
    own.name = mu_hash_name(name);
    look_up_value(&wearer->outfitter->catalogue, &own);
    if (own.parameter == MUSTER_NONE) {
        return REFUSE(world, "'%s' is not %s of the wardrobe%s; check its \"parameters\"", name,
                      type_names[own.type], own.type == MU_LOOK_OPTION ? " with that choice" : "");
    }
    size_t index = 0;
    while (index < wearer->values.count && wearer->values.items[index].name != own.name) {
        index++;
    }
    if (index == wearer->values.count && !MU_LIST_PUSH(&outfits->arena, &wearer->values, own)) {
        return mu_outfits_fail_memory(outfits);
    }
    wearer->values.items[index] = own;
    mu_tailor_note_change(outfits, wearer);
    return true;
}

bool muster_set_look_option(muster_world *world, muster_character character, const char *parameter,
                            const char *choice) {
    mu_own_value own = {.type = MU_LOOK_OPTION, .choice = mu_hash_name(choice ? choice : MU_NO_PART_NAME)};
    return set_value(world, character, parameter, own);
}

bool muster_set_look_bool(muster_world *world, muster_character character, const char *parameter,
                          bool value) {
    return set_value(world, character, parameter,
                     (mu_own_value){.type = MU_LOOK_BOOL, .value = {{value ? 1.0F : 0}}});
}

bool muster_set_look_float(muster_world *world, muster_character character, const char *parameter,
                           float value) {
    return set_value(world, character, parameter, (mu_own_value){.type = MU_LOOK_FLOAT, .value = {{value}}});
}

bool muster_set_look_colour(muster_world *world, muster_character character, const char *parameter,
                            muster_vec3 colour) {
    mu_own_value own = {.type = MU_LOOK_COLOUR, .value = {{colour.x, colour.y, colour.z}}};
    return set_value(world, character, parameter, own);
}

bool muster_refresh_outfit(muster_world *world, muster_character character) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wearer *wearer = require_wearer(outfits, character);
    if (wearer) {
        mu_tailor_note_change(outfits, wearer);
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

static bool admits(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(names[i], name) == 0) {
            return true;
        }
    }
    return count == 0;
}

bool muster_filter_matches(const muster_filter *filter, const char *container, const char *slot) {
    return admits(filter->containers, filter->container_count, container) &&
           admits(filter->slots, filter->slot_count, slot);
}

bool muster_get_item_effects(muster_world *world, muster_kind kind, const char *container, const char *slot,
                             const char *item, uint32_t *effects) {
    *effects = 0;
    mu_outfits *outfits = mu_outfits_of(world);
    const mu_outfitter *outfitter = outfits ? mu_outfitter_of(outfits, kind) : NULL;
    mu_belonging asked;
    if (!outfitter || !look_up(world, &outfitter->catalogue, container, slot, item, &asked)) {
        return false;
    }
    if (!item) {
        return true;
    }
    const mu_wardrobe_asset *catalogue = &outfitter->catalogue;
    const mu_stored_item *stored = &catalogue->items[asked.item];
    for (uint32_t i = 0; i < stored->visuals.count; i++) {
        uint32_t filter = catalogue->visuals[stored->visuals.first + i].filter;
        *effects |= catalogue->filters[filter + asked.place] ? MUSTER_EFFECT_VISUAL : 0;
    }
    for (uint32_t i = 0; i < stored->writes.count; i++) {
        uint32_t filter = catalogue->writes[stored->writes.first + i].filter;
        *effects |= catalogue->filters[filter + asked.place] ? MUSTER_EFFECT_PARAMETERS : 0;
    }
    return true;
}
