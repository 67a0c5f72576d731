// The world's module for garments: who wears what, and in which form.
#include "runtime/garment/live.h"

// A slot. Links between slots are indices plus one, so that zero is none.
typedef struct worn {
    uint32_t generation;
    uint32_t next;  // on the same character, or else among the free slots
    uint32_t under; // the garment that it lies on
    muster_character character;
    mu_fitting *fitting; // NULL while the slot is free
    mu_live *live;       // NULL in the fitted form
    float *morph_weights;
} worn;

typedef struct wearers {
    mu_arena arena;
    muster_world *world;
    MU_LIST(worn) slots;
    uint32_t first_free;
    MU_LIST(uint32_t) first_worn; // by character
    MU_LIST(mu_fitting *) fittings;
    MU_LIST(mu_live *) lives;
    mu_live *discarded; // the latest frame may still point into these
} wearers;

static void discard_live(wearers *all, worn *garment) {
    mu_live *live = garment->live;
    mu_live *last = all->lives.items[--all->lives.count];
    all->lives.items[live->place] = last;
    last->place = live->place;
    live->next_discarded = all->discarded;
    all->discarded = live;
    garment->live = NULL;
}

// Frees the slot that `link` leads to. Its overlay must be off, or about to go with its character.
static void free_slot(wearers *all, uint32_t *link) {
    uint32_t number = *link;
    worn *garment = &all->slots.items[number - 1];
    if (garment->live) {
        discard_live(all, garment);
    }
    garment->fitting->wearer_count--;
    mu_release(&all->arena.allocator, garment->morph_weights);
    *link = garment->next;
    *garment = (worn){.generation = MU_MAX(garment->generation + 1, 1), .next = all->first_free};
    all->first_free = number;
}

static void forget_character(void *state, muster_character character) {
    wearers *all = state;
    while (character.index < all->first_worn.count && all->first_worn.items[character.index]) {
        free_slot(all, &all->first_worn.items[character.index]);
    }
}

static void change_kind(void *state, muster_character character) {
    const wearers *all = state;
    forget_character(state, character);
    mu_character_update_bounds(all->world, character);
}

static void free_unused(void *state) {
    wearers *all = state;
    while (all->discarded) {
        mu_live *live = all->discarded;
        all->discarded = live->next_discarded;
        mu_live_destroy(live);
    }
    for (size_t i = all->fittings.count; i-- > 0;) {
        mu_fitting *fitting = all->fittings.items[i];
        if (fitting->wearer_count == 0) {
            all->fittings.items[i] = all->fittings.items[--all->fittings.count];
            mu_fitting_release(fitting);
        }
    }
}

static void update_lives(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const wearers *all = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_live_update(all->lives.items[i], all->world, NULL);
    }
}

static bool end_frame(void *state) {
    wearers *all = state;
    if (all->lives.count == 1) {
        mu_live_update(all->lives.items[0], all->world, mu_world_tasks(all->world));
    } else {
        mu_parallel_for(mu_world_tasks(all->world), (uint32_t)all->lives.count, 1, update_lives, all);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < all->lives.count; i++) {
        ok = mu_live_draw(all->lives.items[i], all->world);
    }
    return ok;
}

static float widest_margin(const void *state, uint32_t character_index) {
    const wearers *all = state;
    uint32_t first = character_index < all->first_worn.count ? all->first_worn.items[character_index] : 0;
    float margin = 0;
    for (uint32_t next = first; next; next = all->slots.items[next - 1].next) {
        margin = MU_MAX(margin, all->slots.items[next - 1].fitting->margin);
    }
    return margin;
}

static void destroy(void *state) {
    wearers *all = state;
    for (uint32_t i = 0; i < all->first_worn.count; i++) {
        forget_character(all, (muster_character){.index = i});
    }
    free_unused(all);
    mu_arena arena = all->arena; // the module lies inside it
    mu_arena_clear(&arena);
}

static wearers *install(muster_world *world) {
    mu_module *module = mu_world_module(world, MU_MODULE_WRAP);
    if (module->state) {
        return module->state;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    wearers *all = MU_NEW(&arena, wearers, 1);
    if (!all) {
        mu_fail_memory(mu_world_error(world));
        return NULL;
    }
    *all = (wearers){.arena = arena, .world = world};
    *module = (mu_module){.state = all,
                          .begin_frame = free_unused,
                          .end_frame = end_frame,
                          .despawning = forget_character,
                          .kind_changed = change_kind,
                          .destroy = destroy,
                          .margin = widest_margin};
    return all;
}

static wearers *wearers_of(muster_world *world) {
    return mu_world_module(world, MU_MODULE_WRAP)->state;
}

static worn *find(muster_world *world, muster_garment handle) {
    wearers *all = wearers_of(world);
    worn *garment = all && handle.index < all->slots.count ? &all->slots.items[handle.index] : NULL;
    if (!garment || !garment->fitting || garment->generation != handle.generation) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that garment is no longer worn; wear it again");
        return NULL;
    }
    return garment;
}

// The garment's stack, from the body up.
static uint32_t list_layers(const wearers *all, const worn *garment, mu_live_layer *layers) {
    uint32_t count = garment->under ? list_layers(all, &all->slots.items[garment->under - 1], layers) : 0;
    layers[count] = (mu_live_layer){.fitting = garment->fitting, .morph_weights = garment->morph_weights};
    return count + 1;
}

static bool make_live(wearers *all, worn *garment) {
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    uint32_t count = list_layers(all, garment, layers);
    if (!MU_LIST_RESERVE(&all->arena, &all->lives, 1)) {
        return mu_fail_memory(mu_world_error(all->world));
    }
    garment->live = mu_live_create(all->world, garment->character, layers, count);
    if (garment->live) {
        garment->live->place = (uint32_t)all->lives.count;
        all->lives.items[all->lives.count++] = garment->live;
    }
    return garment->live != NULL;
}

static bool same_kind(muster_kind a, muster_kind b) {
    return a.index == b.index && a.generation == b.generation;
}

static mu_fitting *find_fitting(wearers *all, muster_kind kind, muster_kind body_kind,
                                const mu_fitting *under) {
    for (size_t i = 0; i < all->fittings.count; i++) {
        mu_fitting *fitting = all->fittings.items[i];
        if (same_kind(fitting->kind, kind) && same_kind(fitting->body_kind, body_kind) &&
            fitting->under == under) {
            return fitting;
        }
    }
    mu_fitting *fitting = mu_fitting_create(all->world, kind, body_kind, under);
    if (fitting) {
        all->fittings.items[all->fittings.count++] = fitting;
    }
    return fitting;
}

// So that nothing fails half way through putting a garment on.
static bool make_room(wearers *all, muster_character character) {
    bool ok = MU_LIST_RESERVE(&all->arena, &all->fittings, 1);
    while (ok && all->first_worn.count <= character.index) {
        ok = MU_LIST_PUSH(&all->arena, &all->first_worn, 0);
    }
    if (ok && !all->first_free) {
        ok = MU_LIST_PUSH(&all->arena, &all->slots, (worn){.generation = 1});
        all->first_free = ok ? (uint32_t)all->slots.count : 0;
    }
    return ok || mu_fail_memory(mu_world_error(all->world));
}

static bool check_form(muster_world *world, muster_garment_form form) {
    return form == MUSTER_GARMENT_FITTED || form == MUSTER_GARMENT_LIVE ||
           MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                   "%d is no form of garment; ask for fitted or live", (int)form);
}

static bool put_on(wearers *all, worn *garment, muster_garment_form form) {
    uint32_t morph_count = garment->fitting->garment.header->morph_count;
    if (morph_count) {
        garment->morph_weights = mu_allocate(&all->arena.allocator, morph_count, sizeof(float));
        if (!garment->morph_weights) {
            return mu_fail_memory(mu_world_error(all->world));
        }
        mu_garment_own_weights(&garment->fitting->garment, NULL, garment->morph_weights);
    }
    return form == MUSTER_GARMENT_LIVE
               ? make_live(all, garment)
               : mu_character_add_overlay(all->world, garment->character, garment->fitting->look);
}

static muster_garment wear(muster_world *world, muster_character character, uint32_t under, muster_kind kind,
                           muster_garment_form form) {
    muster_kind body_kind = muster_get_kind(world, character);
    if (!body_kind.generation) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that character is gone; spawn one to wear the garment");
        return (muster_garment){0};
    }
    wearers *all = check_form(world, form) ? install(world) : NULL;
    if (!all || !make_room(all, character)) {
        return (muster_garment){0};
    }
    mu_fitting *fitting =
        find_fitting(all, kind, body_kind, under ? all->slots.items[under - 1].fitting : NULL);
    if (!fitting) {
        return (muster_garment){0};
    }
    uint32_t number = all->first_free;
    uint32_t *first = &all->first_worn.items[character.index];
    worn *garment = &all->slots.items[number - 1];
    all->first_free = garment->next;
    *garment = (worn){.generation = garment->generation,
                      .next = *first,
                      .under = under,
                      .character = character,
                      .fitting = fitting};
    *first = number;
    fitting->wearer_count++;
    if (!put_on(all, garment, form)) {
        free_slot(all, first);
        return (muster_garment){0};
    }
    mu_character_update_bounds(world, character);
    return (muster_garment){number - 1, garment->generation};
}

muster_garment muster_wear(muster_world *world, muster_character character, muster_kind kind,
                           muster_garment_form form) {
    return wear(world, character, 0, kind, form);
}

muster_garment muster_wear_over(muster_world *world, muster_garment under, muster_kind kind,
                                muster_garment_form form) {
    const worn *beneath = find(world, under);
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    if (beneath && list_layers(wearers_of(world), beneath, layers) == MU_MAX_GARMENT_LAYERS) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_LIMIT,
                     "at most %d garments can lie one on another; wrap this one on a lower layer",
                     MU_MAX_GARMENT_LAYERS);
        beneath = NULL;
    }
    return beneath ? wear(world, beneath->character, under.index + 1, kind, form) : (muster_garment){0};
}

static bool lies_on(const wearers *all, uint32_t number, uint32_t lower) {
    while (number && number != lower) {
        number = all->slots.items[number - 1].under;
    }
    return number != 0;
}

bool muster_take_off(muster_world *world, muster_garment garment) {
    const worn *chosen = find(world, garment);
    if (!chosen) {
        return false;
    }
    // The newest comes first, so each goes before the one that it lies on.
    wearers *all = wearers_of(world);
    muster_character character = chosen->character;
    for (uint32_t *link = &all->first_worn.items[character.index]; chosen->fitting;) {
        worn *next = &all->slots.items[*link - 1];
        if (!lies_on(all, *link, garment.index + 1)) {
            link = &next->next;
        } else if (next->live || mu_character_remove_overlay(world, next->character, next->fitting->look)) {
            free_slot(all, link);
        } else {
            return false;
        }
    }
    mu_character_update_bounds(world, character);
    return true;
}

bool muster_set_garment_form(muster_world *world, muster_garment garment, muster_garment_form form) {
    worn *chosen = check_form(world, form) ? find(world, garment) : NULL;
    if (!chosen || (form == MUSTER_GARMENT_LIVE) == (chosen->live != NULL)) {
        return chosen != NULL;
    }
    wearers *all = wearers_of(world);
    if (form == MUSTER_GARMENT_FITTED) {
        bool added = mu_character_add_overlay(world, chosen->character, chosen->fitting->look);
        if (added) {
            discard_live(all, chosen);
        }
        return added;
    }
    if (make_live(all, chosen) &&
        !mu_character_remove_overlay(world, chosen->character, chosen->fitting->look)) {
        discard_live(all, chosen);
    }
    return chosen->live != NULL;
}

bool muster_set_garment_morph(muster_world *world, muster_garment garment, uint32_t morph, float weight) {
    const worn *chosen = find(world, garment);
    if (!chosen) {
        return false;
    }
    const mu_garment_asset *asset = &chosen->fitting->garment;
    uint32_t own = 0;
    while (own < asset->header->morph_count && asset->own_morphs[own] != morph) {
        own++;
    }
    if (own == asset->header->morph_count || !isfinite(weight)) {
        return MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                       "cannot set morph %u of the garment; give one of its own, and a finite weight", morph);
    }
    chosen->morph_weights[own] = weight;
    wearers *all = wearers_of(world);
    for (uint32_t next = all->first_worn.items[chosen->character.index]; next;
         next = all->slots.items[next - 1].next) {
        if (all->slots.items[next - 1].live) {
            all->slots.items[next - 1].live->stale = true;
        }
    }
    return true;
}
