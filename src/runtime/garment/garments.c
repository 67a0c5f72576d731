// The world's module for garments: who wears what, and in which form.
#include "base/pool.h"
#include "runtime/garment/live_garment.h"

// Links are indices of other worn garments, or MUSTER_NONE.
typedef struct worn_garment {
    uint32_t next;  // on the same character, newest first
    uint32_t under; // the garment that it lies on
    muster_character character;
    mu_prepared_garment *prepared;
    mu_live_garment *live; // NULL in the fitted form
    float *morph_weights;
} worn_garment;

typedef struct garment_module {
    mu_arena arena;
    muster_world *world;
    mu_pool pool;
    MU_LIST(worn_garment) records;
    MU_LIST(uint32_t) first_worn; // per character
    MU_LIST(mu_prepared_garment *) prepared;
    MU_LIST(mu_live_garment *) live;
    mu_live_garment *discarded; // the latest frame may still point into these
} garment_module;

static uint32_t first_worn_by(const garment_module *garments, uint32_t character_index) {
    return character_index < garments->first_worn.count ? garments->first_worn.items[character_index]
                                                        : MUSTER_NONE;
}

static void discard_live(garment_module *garments, worn_garment *garment) {
    mu_live_garment *live = garment->live;
    MU_ASSERT(garments->live.items[live->list_index] == live);
    mu_live_garment *last = garments->live.items[--garments->live.count];
    garments->live.items[live->list_index] = last;
    last->list_index = live->list_index;
    live->next_discarded = garments->discarded;
    garments->discarded = live;
    garment->live = NULL;
}

// Removes the garment that `link` leads to. Its overlay must be off, or about to go with its character.
static void remove_garment(garment_module *garments, uint32_t *link) {
    uint32_t index = *link;
    worn_garment *garment = &garments->records.items[index];
    if (garment->live) {
        discard_live(garments, garment);
    }
    MU_ASSERT(garment->prepared->wearer_count > 0);
    garment->prepared->wearer_count--;
    mu_release(&garments->arena.allocator, garment->morph_weights);
    *link = garment->next;
    *garment = (worn_garment){0};
    mu_pool_release(&garments->pool, index);
}

static void remove_all(void *state, muster_character character) {
    garment_module *garments = state;
    while (first_worn_by(garments, character.index) != MUSTER_NONE) {
        remove_garment(garments, &garments->first_worn.items[character.index]);
    }
}

static void change_kind(void *state, muster_character character) {
    const garment_module *garments = state;
    remove_all(state, character);
    mu_character_update_bounds(garments->world, character.index);
}

static void free_unused(void *state) {
    garment_module *garments = state;
    while (garments->discarded) {
        mu_live_garment *live = garments->discarded;
        garments->discarded = live->next_discarded;
        mu_live_garment_destroy(live);
    }
    for (size_t i = garments->prepared.count; i-- > 0;) {
        mu_prepared_garment *prepared = garments->prepared.items[i];
        if (prepared->wearer_count == 0) {
            garments->prepared.items[i] = garments->prepared.items[--garments->prepared.count];
            mu_prepared_garment_release(prepared);
        }
    }
}

static void update_live_task(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const garment_module *garments = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_live_garment_update(garments->live.items[i], garments->world, NULL);
    }
}

static bool end_frame(void *state) {
    garment_module *garments = state;
    if (garments->live.count == 1) {
        mu_live_garment_update(garments->live.items[0], garments->world, mu_world_tasks(garments->world));
    } else {
        mu_parallel_for(mu_world_tasks(garments->world), (uint32_t)garments->live.count, 1, update_live_task,
                        garments);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < garments->live.count; i++) {
        ok = mu_live_garment_draw(garments->live.items[i], garments->world);
    }
    return ok;
}

static float widest_margin(const void *state, uint32_t character_index) {
    const garment_module *garments = state;
    float margin = 0;
    for (uint32_t i = first_worn_by(garments, character_index); i != MUSTER_NONE;
         i = garments->records.items[i].next) {
        margin = MU_MAX(margin, garments->records.items[i].prepared->margin);
    }
    return margin;
}

static bool wears_live(const void *state, uint32_t character_index) {
    const garment_module *garments = state;
    uint32_t i = first_worn_by(garments, character_index);
    while (i != MUSTER_NONE && !garments->records.items[i].live) {
        i = garments->records.items[i].next;
    }
    return i != MUSTER_NONE;
}

static void destroy(void *state) {
    garment_module *garments = state;
    for (uint32_t i = 0; i < garments->first_worn.count; i++) {
        remove_all(garments, (muster_character){.index = i});
    }
    free_unused(garments);
    mu_arena_clear(&garments->arena);
}

static bool validate_counts(const garment_module *garments, muster_error *error) {
    for (size_t i = 0; i < garments->prepared.count; i++) {
        uint32_t unaccounted = garments->prepared.items[i]->wearer_count;
        for (size_t j = 0; j < garments->records.count; j++) {
            unaccounted -= garments->records.items[j].prepared == garments->prepared.items[i];
        }
        MU_VALIDATE(error, unaccounted == 0);
    }
    return true;
}

static bool validate(const void *state, muster_error *error) {
    const garment_module *garments = state;
    MU_VALIDATE(error, mu_pool_validate(&garments->pool));
    size_t live_count = 0;
    for (uint32_t index = 0; index < mu_pool_end(&garments->pool); index++) {
        const worn_garment *garment = &garments->records.items[index];
        MU_VALIDATE(error, (garment->prepared != NULL) == mu_pool_in_use(&garments->pool, index));
        if (!garment->prepared) {
            continue;
        }
        MU_VALIDATE(error, muster_get_kind(garments->world, garment->character).generation != 0);
        MU_VALIDATE(error, garment->under == MUSTER_NONE || mu_pool_in_use(&garments->pool, garment->under));
        MU_VALIDATE(error, garment->next == MUSTER_NONE || mu_pool_in_use(&garments->pool, garment->next));
        MU_VALIDATE(error,
                    !garment->live || garments->live.items[garment->live->list_index] == garment->live);
        live_count += garment->live != NULL;
    }
    MU_VALIDATE(error, live_count == garments->live.count);
    return validate_counts(garments, error);
}

static garment_module *install(muster_world *world) {
    mu_module *module = mu_world_module(world, MU_MODULE_GARMENT);
    if (module->state) {
        return module->state;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    garment_module *garments = MU_NEW(&arena, garment_module, 1);
    if (!garments) {
        mu_fail_memory(mu_world_error(world));
        return NULL;
    }
    *garments = (garment_module){.arena = arena, .world = world};
    *module = (mu_module){.state = garments,
                          .begin_frame = free_unused,
                          .end_frame = end_frame,
                          .despawning = remove_all,
                          .kind_changed = change_kind,
                          .destroy = destroy,
                          .margin = widest_margin,
.reads_pose = wears_live,
                          .validate = validate};
    return garments;
}

static garment_module *garments_of(muster_world *world) {
    return mu_world_module(world, MU_MODULE_GARMENT)->state;
}

static worn_garment *find(muster_world *world, muster_garment handle) {
    garment_module *garments = garments_of(world);
    if (!garments || !mu_pool_is_live(&garments->pool, handle.index, handle.generation)) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that garment is no longer worn; wear it again");
        return NULL;
    }
    return &garments->records.items[handle.index];
}

// The garment's stack, from the body up.
static uint32_t list_layers(const garment_module *garments, const worn_garment *garment,
                            mu_live_layer *layers) {
    uint32_t count = garment->under == MUSTER_NONE
                         ? 0
                         : list_layers(garments, &garments->records.items[garment->under], layers);
    MU_ASSERT(count < MU_MAX_GARMENT_LAYERS);
    layers[count] = (mu_live_layer){.prepared = garment->prepared, .morph_weights = garment->morph_weights};
    return count + 1;
}

static bool make_live(garment_module *garments, worn_garment *garment) {
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    uint32_t count = list_layers(garments, garment, layers);
    if (!MU_LIST_RESERVE(&garments->arena, &garments->live, 1)) {
        return mu_fail_memory(mu_world_error(garments->world));
    }
    garment->live = mu_live_garment_create(garments->world, garment->character, layers, count);
    if (garment->live) {
        garment->live->list_index = (uint32_t)garments->live.count;
        garments->live.items[garments->live.count++] = garment->live;
    }
    return garment->live != NULL;
}

static mu_prepared_garment *find_prepared(garment_module *garments, muster_kind kind, muster_kind body_kind,
                                          const mu_prepared_garment *under) {
    for (size_t i = 0; i < garments->prepared.count; i++) {
        mu_prepared_garment *prepared = garments->prepared.items[i];
        if (mu_same_kind(prepared->kind, kind) && mu_same_kind(prepared->body_kind, body_kind) &&
            prepared->under == under) {
            return prepared;
        }
    }
    mu_prepared_garment *prepared = mu_prepared_garment_create(garments->world, kind, body_kind, under);
    if (prepared) {
        garments->prepared.items[garments->prepared.count++] = prepared;
    }
    return prepared;
}

static bool make_room(garment_module *garments, muster_character character) {
    bool ok = MU_LIST_RESERVE(&garments->arena, &garments->prepared, 1);
    while (ok && garments->first_worn.count <= character.index) {
        ok = MU_LIST_PUSH(&garments->arena, &garments->first_worn, MUSTER_NONE);
    }

    return ok || mu_fail_memory(mu_world_error(garments->world));
}

static bool check_form(muster_world *world, muster_garment_form form) {
    return form == MUSTER_GARMENT_FITTED || form == MUSTER_GARMENT_LIVE ||
           MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                   "%d is no form of garment; ask for fitted or live", (int)form);
}

static bool put_on(garment_module *garments, worn_garment *garment, muster_garment_form form) {
    uint32_t morph_count = garment->prepared->garment.header->morph_count;
    if (morph_count) {
        garment->morph_weights = mu_allocate(&garments->arena.allocator, morph_count, sizeof(float));
        if (!garment->morph_weights) {
            return mu_fail_memory(mu_world_error(garments->world));
        }
        mu_garment_own_weights(&garment->prepared->garment, NULL, garment->morph_weights);
    }
    return form == MUSTER_GARMENT_LIVE
               ? make_live(garments, garment)
               : mu_character_add_overlay(garments->world, garment->character, garment->prepared->mesh_set);
}

static muster_garment wear(muster_world *world, muster_character character, uint32_t under, muster_kind kind,
                           muster_garment_form form) {
    muster_kind body_kind = muster_get_kind(world, character);
    if (!body_kind.generation) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that character is gone; spawn one to wear the garment");
        return (muster_garment){0};
    }
    garment_module *garments = check_form(world, form) ? install(world) : NULL;
    if (!garments || !make_room(garments, character)) {
        return (muster_garment){0};
    }
    mu_prepared_garment *prepared = find_prepared(
        garments, kind, body_kind, under == MUSTER_NONE ? NULL : garments->records.items[under].prepared);
    if (!prepared) {
        return (muster_garment){0};
    }
    uint32_t index;
    if (!MU_POOL_ACQUIRE(&garments->arena, &garments->pool, &garments->records, worn_garment, &index)) {
        mu_fail_memory(mu_world_error(world));
        return (muster_garment){0};
    }
    uint32_t *first = &garments->first_worn.items[character.index];
    worn_garment *garment = &garments->records.items[index];
    *garment = (worn_garment){.next = *first, .under = under, .character = character, .prepared = prepared};
    *first = index;
    prepared->wearer_count++;
    if (!put_on(garments, garment, form)) {
        remove_garment(garments, first);
        return (muster_garment){0};
    }
    mu_character_update_bounds(world, character.index);
    return (muster_garment){index, mu_pool_generation(&garments->pool, index)};
}

muster_garment muster_wear(muster_world *world, muster_character character, muster_kind kind,
                           muster_garment_form form) {
    return wear(world, character, MUSTER_NONE, kind, form);
}

muster_garment muster_wear_over(muster_world *world, muster_garment under, muster_kind kind,
                                muster_garment_form form) {
    const worn_garment *beneath = find(world, under);
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    if (beneath && list_layers(garments_of(world), beneath, layers) == MU_MAX_GARMENT_LAYERS) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_LIMIT,
                     "at most %d garments can lie one on another; wrap this one on a lower layer",
                     MU_MAX_GARMENT_LAYERS);
        beneath = NULL;
    }
    return beneath ? wear(world, beneath->character, under.index, kind, form) : (muster_garment){0};
}

static bool lies_on(const garment_module *garments, uint32_t index, uint32_t lower) {
    while (index != MUSTER_NONE && index != lower) {
        index = garments->records.items[index].under;
    }
    return index != MUSTER_NONE;
}

bool muster_take_off(muster_world *world, muster_garment garment) {
    const worn_garment *worn = find(world, garment);
    if (!worn) {
        return false;
    }
    // The newest comes first, so each goes before the one that it lies on.
    garment_module *garments = garments_of(world);
    muster_character character = worn->character;
    for (uint32_t *link = &garments->first_worn.items[character.index]; worn->prepared;) {
        worn_garment *next = &garments->records.items[*link];
        if (!lies_on(garments, *link, garment.index)) {
            link = &next->next;
        } else if (next->live ||
                   mu_character_remove_overlay(world, next->character, next->prepared->mesh_set)) {
            remove_garment(garments, link);
        } else {
            return false;
        }
    }
    mu_character_update_bounds(world, character.index);
    return true;
}

bool muster_set_garment_form(muster_world *world, muster_garment garment, muster_garment_form form) {
    worn_garment *worn = check_form(world, form) ? find(world, garment) : NULL;
    if (!worn || (form == MUSTER_GARMENT_LIVE) == (worn->live != NULL)) {
        return worn != NULL;
    }
    garment_module *garments = garments_of(world);
    if (form == MUSTER_GARMENT_FITTED) {
        bool added = mu_character_add_overlay(world, worn->character, worn->prepared->mesh_set);
        if (added) {
            discard_live(garments, worn);
        }
        return added;
    }
    if (make_live(garments, worn) &&
        !mu_character_remove_overlay(world, worn->character, worn->prepared->mesh_set)) {
        discard_live(garments, worn);
    }
    return worn->live != NULL;
}

bool muster_set_garment_morph(muster_world *world, muster_garment garment, uint32_t morph, float weight) {
    const worn_garment *worn = find(world, garment);
    if (!worn) {
        return false;
    }
    const mu_garment_asset *asset = &worn->prepared->garment;
    uint32_t own = 0;
    while (own < asset->header->morph_count && asset->own_morphs[own] != morph) {
        own++;
    }
    if (own == asset->header->morph_count || !isfinite(weight)) {
        return MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                       "cannot set morph %u of the garment; give one of its own, and a finite weight", morph);
    }
    worn->morph_weights[own] = weight;
    garment_module *garments = garments_of(world);
    for (uint32_t i = first_worn_by(garments, worn->character.index); i != MUSTER_NONE;
         i = garments->records.items[i].next) {
        if (garments->records.items[i].live) {
            garments->records.items[i].live->stale = true;
        }
    }
    return true;
}
