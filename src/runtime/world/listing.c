// What a world holds.
#include "muster/query.h"
#include "runtime/world/world.h"

bool muster_character_is_valid(const muster_world *world, muster_character character) {
    return mu_character_find(world, character) != NULL;
}

bool muster_item_is_valid(const muster_world *world, muster_item item) {
    return mu_pool_is_live(&world->items.pool, item.index, item.generation);
}

bool muster_kind_is_valid(const muster_world *world, muster_kind kind) {
    return mu_kind_find(world, kind) != NULL;
}

uint32_t muster_list_characters(const muster_world *world, muster_character *characters, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        muster_character handle = mu_character_handle(world, i);
        if (mu_character_find(world, handle) && count++ < capacity) {
            characters[count - 1] = handle;
        }
    }
    return count;
}

uint32_t muster_list_items(const muster_world *world, muster_item *items, uint32_t capacity) {
    const mu_pool *pool = &world->items.pool;
    uint32_t count = 0;
    for (uint32_t i = 0; i < mu_pool_end(pool); i++) {
        if (mu_pool_in_use(pool, i) && !mu_item_at(world, i)->is_modules && count++ < capacity) {
            items[count - 1] = (muster_item){i, mu_pool_generation(pool, i)};
        }
    }
    return count;
}

uint32_t muster_list_kinds(const muster_world *world, muster_kind *kinds, uint32_t capacity) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mu_pool_end(&world->kinds.pool); i++) {
        if (mu_pool_in_use(&world->kinds.pool, i) && count++ < capacity) {
            kinds[count - 1] = mu_kind_handle(world, i);
        }
    }
    return count;
}
