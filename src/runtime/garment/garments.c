#include "runtime/garment/garments.h"

#include <string.h>

static uint32_t first_worn_by(const mu_garments *garments, uint32_t character_index) {
    return character_index < garments->first_worn.count ? garments->first_worn.items[character_index]
                                                        : MUSTER_NONE;
}

static void discard_live(mu_garments *garments, mu_worn_garment *garment) {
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
static void remove_garment(mu_garments *garments, uint32_t *link) {
    uint32_t index = *link;
    mu_worn_garment *garment = &garments->records.items[index];
    if (garment->live) {
        discard_live(garments, garment);
    }
    MU_ASSERT(garment->prepared->wearer_count > 0);
    garment->prepared->wearer_count--;
    mu_release(&garments->arena.allocator, garment->morph_weights);
    *link = garment->next;
    *garment = (mu_worn_garment){0};
    mu_pool_release(&garments->pool, index);
}

static void remove_all(void *state, muster_character character) {
    mu_garments *garments = state;
    while (first_worn_by(garments, character.index) != MUSTER_NONE) {
        remove_garment(garments, &garments->first_worn.items[character.index]);
    }
}

static void change_kind(void *state, muster_character character) {
    const mu_garments *garments = state;
    remove_all(state, character);
    mu_character_update_bounds(garments->world, character.index);
}

static void free_unused(void *state) {
    mu_garments *garments = state;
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
    const mu_garments *garments = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        mu_live_garment_update(garments->live.items[i], garments->world, NULL);
    }
}

static bool end_frame(void *state) {
    mu_garments *garments = state;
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
    const mu_garments *garments = state;
    float margin = 0;
    for (uint32_t i = first_worn_by(garments, character_index); i != MUSTER_NONE;
         i = garments->records.items[i].next) {
        margin = MU_MAX(margin, garments->records.items[i].prepared->margin);
    }
    return margin;
}

static bool wears_live(const void *state, uint32_t character_index) {
    const mu_garments *garments = state;
    uint32_t i = first_worn_by(garments, character_index);
    while (i != MUSTER_NONE && !garments->records.items[i].live) {
        i = garments->records.items[i].next;
    }
    return i != MUSTER_NONE;
}

static void destroy(void *state) {
    mu_garments *garments = state;
    for (uint32_t i = 0; i < garments->first_worn.count; i++) {
        remove_all(garments, (muster_character){.index = i});
    }
    free_unused(garments);
    mu_arena_clear(&garments->arena);
}

static bool validate_counts(const mu_garments *garments, muster_error *error) {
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
    const mu_garments *garments = state;
    MU_VALIDATE(error, mu_pool_validate(&garments->pool));
    size_t live_count = 0;
    for (uint32_t index = 0; index < mu_pool_end(&garments->pool); index++) {
        const mu_worn_garment *garment = &garments->records.items[index];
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

static mu_garments *install(muster_world *world) {
    mu_module *module = mu_world_module(world, MU_MODULE_GARMENT);
    if (module->state) {
        return module->state;
    }
    mu_arena arena = mu_arena_make(mu_world_allocator(world));
    mu_garments *garments = MU_NEW(&arena, mu_garments, 1);
    if (!garments) {
        mu_fail_memory(mu_world_error(world));
        return NULL;
    }
    *garments = (mu_garments){.arena = arena, .world = world};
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

static mu_garments *garments_of(muster_world *world) {
    return mu_world_module(world, MU_MODULE_GARMENT)->state;
}

static mu_worn_garment *find(muster_world *world, muster_garment handle) {
    mu_garments *garments = garments_of(world);
    if (!garments || !mu_pool_is_live(&garments->pool, handle.index, handle.generation)) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that garment is no longer worn; wear it again");
        return NULL;
    }
    return &garments->records.items[handle.index];
}

// The garment's stack, from the body up.
static uint32_t list_layers(const mu_garments *garments, const mu_worn_garment *garment,
                            mu_live_layer *layers) {
    uint32_t count = garment->under == MUSTER_NONE
                         ? 0
                         : list_layers(garments, &garments->records.items[garment->under], layers);
    MU_ASSERT(count < MU_MAX_GARMENT_LAYERS);
    layers[count] = (mu_live_layer){.prepared = garment->prepared, .morph_weights = garment->morph_weights};
    return count + 1;
}

static bool make_live(mu_garments *garments, mu_worn_garment *garment) {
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

mu_prepared_garment *mu_garments_prepare(muster_world *world, muster_kind kind, muster_kind body_kind,
                                         const mu_prepared_garment *under) {
    mu_garments *garments = install(world);
    if (!garments || !MU_LIST_RESERVE(&garments->arena, &garments->prepared, 1)) {
        mu_fail_memory(mu_world_error(world));
        return NULL;
    }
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

bool mu_garments_reserve(muster_world *world, uint32_t garment_end, uint32_t character_end) {
    mu_garments *garments = install(world);
    bool ok = garments && mu_pool_reserve(&garments->arena, &garments->pool, garment_end);
    while (ok && garments->records.count < garment_end) {
        ok = MU_LIST_PUSH(&garments->arena, &garments->records, (mu_worn_garment){0});
    }
    while (ok && garments->first_worn.count < character_end) {
        ok = MU_LIST_PUSH(&garments->arena, &garments->first_worn, MUSTER_NONE);
    }
    return ok || mu_fail_memory(mu_world_error(world));
}

static bool check_form(muster_world *world, muster_garment_form form) {
    return form == MUSTER_GARMENT_FITTED || form == MUSTER_GARMENT_LIVE ||
           MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                   "%d is no form of garment; ask for fitted or live", (int)form);
}

static bool show(mu_garments *garments, mu_worn_garment *garment, muster_garment_form form,
                 const float *morph_weights) {
    uint32_t morph_count = garment->prepared->garment.header->morph_count;
    if (morph_count) {
        garment->morph_weights = mu_allocate(&garments->arena.allocator, morph_count, sizeof(float));
        if (!garment->morph_weights) {
            return mu_fail_memory(mu_world_error(garments->world));
        }
        mu_garment_own_weights(&garment->prepared->garment, NULL, garment->morph_weights);
        if (morph_weights) {
            memcpy(garment->morph_weights, morph_weights, morph_count * sizeof(float));
        }
    }
    return form == MUSTER_GARMENT_LIVE
               ? make_live(garments, garment)
               : mu_character_add_overlay(garments->world, garment->character, garment->prepared->mesh_set);
}

bool mu_garments_put_on(mu_garments *garments, uint32_t index, mu_worn_garment worn, muster_garment_form form,
                        const float *morph_weights) {
    uint32_t *first = &garments->first_worn.items[worn.character.index];
    worn.next = *first;
    worn.prepared->wearer_count++;
    garments->records.items[index] = worn;
    *first = index;
    if (!show(garments, &garments->records.items[index], form, morph_weights)) {
        remove_garment(garments, first);
        return false;
    }
    mu_character_update_bounds(garments->world, worn.character.index);
    return true;
}

void mu_garments_take_off_all(muster_world *world, muster_character character) {
    mu_character_remove_overlays(world, character.index);
    change_kind(garments_of(world), character);
}

static muster_garment wear(muster_world *world, muster_character character, uint32_t under, muster_kind kind,
                           muster_garment_form form) {
    muster_kind body_kind = muster_get_kind(world, character);
    if (!body_kind.generation) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                     "that character is gone; spawn one to wear the garment");
        return (muster_garment){0};
    }
    if (!check_form(world, form) || !mu_garments_reserve(world, 0, character.index + 1)) {
        return (muster_garment){0};
    }
    mu_garments *garments = garments_of(world);
    mu_prepared_garment *prepared = mu_garments_prepare(
        world, kind, body_kind, under == MUSTER_NONE ? NULL : garments->records.items[under].prepared);
    if (!prepared) {
        return (muster_garment){0};
    }
    uint32_t index;
    if (!MU_POOL_ACQUIRE(&garments->arena, &garments->pool, &garments->records, mu_worn_garment, &index)) {
        mu_fail_memory(mu_world_error(world));
        return (muster_garment){0};
    }
    mu_worn_garment worn = {.under = under, .character = character, .prepared = prepared};
    if (!mu_garments_put_on(garments, index, worn, form, NULL)) {
        return (muster_garment){0};
    }
    return (muster_garment){index, mu_pool_generation(&garments->pool, index)};
}

muster_garment muster_wear(muster_world *world, muster_character character, muster_kind kind,
                           muster_garment_form form) {
    return wear(world, character, MUSTER_NONE, kind, form);
}

muster_garment muster_wear_over(muster_world *world, muster_garment under, muster_kind kind,
                                muster_garment_form form) {
    const mu_worn_garment *beneath = find(world, under);
    mu_live_layer layers[MU_MAX_GARMENT_LAYERS];
    if (beneath && list_layers(garments_of(world), beneath, layers) == MU_MAX_GARMENT_LAYERS) {
        mu_error_set(mu_world_error(world), MUSTER_ERROR_LIMIT,
                     "at most %d garments can lie one on another; wrap this one on a lower layer",
                     MU_MAX_GARMENT_LAYERS);
        beneath = NULL;
    }
    return beneath ? wear(world, beneath->character, under.index, kind, form) : (muster_garment){0};
}

static bool lies_on(const mu_garments *garments, uint32_t index, uint32_t lower) {
    while (index != MUSTER_NONE && index != lower) {
        index = garments->records.items[index].under;
    }
    return index != MUSTER_NONE;
}

bool muster_take_off(muster_world *world, muster_garment garment) {
    const mu_worn_garment *worn = find(world, garment);
    if (!worn) {
        return false;
    }
    // The newest comes first, so each goes before the one that it lies on.
    mu_garments *garments = garments_of(world);
    muster_character character = worn->character;
    for (uint32_t *link = &garments->first_worn.items[character.index]; worn->prepared;) {
        mu_worn_garment *next = &garments->records.items[*link];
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
    mu_worn_garment *worn = check_form(world, form) ? find(world, garment) : NULL;
    if (!worn || (form == MUSTER_GARMENT_LIVE) == (worn->live != NULL)) {
        return worn != NULL;
    }
    mu_garments *garments = garments_of(world);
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
    const mu_worn_garment *worn = find(world, garment);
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
    mu_garments *garments = garments_of(world);
    for (uint32_t i = first_worn_by(garments, worn->character.index); i != MUSTER_NONE;
         i = garments->records.items[i].next) {
        if (garments->records.items[i].live) {
            garments->records.items[i].live->stale = true;
        }
    }
    return true;
}
