// What the rest of the world needs of its items.
#ifndef MU_RUNTIME_WORLD_ITEMS_H
#define MU_RUNTIME_WORLD_ITEMS_H

#include "runtime/world/world.h"

bool mu_items_reserve(muster_world *world, uint32_t count);

// Works out the character's radius and item flags again, after its look or its items changed.
void mu_items_summarise(muster_world *world, uint32_t character);

void mu_items_drop_all(muster_world *world, uint32_t character);

// For a character that has just become another kind: finds each item's socket again by its key.
void mu_items_change_body(muster_world *world, uint32_t character, mu_kind *old_kind);

static inline int32_t mu_automatic_level(const muster_asset *item_asset, int32_t body_level) {
    return body_level < 0 ? MUSTER_HIDDEN : MU_MIN(body_level, (int32_t)item_asset->info.level_count - 1);
}

// Leaving aside whether the item that carries it shows.
static inline int32_t mu_item_own_level(const muster_world *world, const mu_item *item,
                                        const mu_character *body) {
    if (item->wanted_level != MUSTER_AUTOMATIC) {
        return item->wanted_level;
    }
    return mu_automatic_level(world->looks.items[item->look]->asset, mu_public_level(body));
}

#endif
