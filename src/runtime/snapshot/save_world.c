#include "muster/snapshot.h"
#include "runtime/snapshot/saved_world.h"

#include <string.h>

// Each slice of a frame that ran out of memory may hold some, after the queue.
static uint32_t save_events(mu_snapshot_writer *writer, const muster_world *world) {
    uint32_t count = 0;
    for (uint32_t list = 0; list <= world->work.slice_capacity; list++) {
        const mu_event_list *events =
            list ? &world->work.slices[list - 1].events : &world->output.queued_events;
        for (size_t i = 0; i < events->count; i++) {
            const muster_event *event = &events->items[i];
            mu_saved_event saved = {event->type,  event->value, event->character, event->user_id,
                                    event->layer, event->clip,  event->weight};
            if (mu_is_playback_event(saved.type)) {
                mu_snapshot_write(writer, &saved, sizeof saved);
                count++;
            }
        }
    }
    return count;
}

static void save_header(mu_snapshot_writer *writer, const muster_world *world) {
    const mu_clock *clock = &world->clock;
    mu_saved_world header = {.turn = clock->turn,
                             .tick = clock->tick,
                             .is_paused = clock->is_paused,
                             .fell_short = clock->fell_short,
                             .has_budget = mu_budget_is_set(&world->budget),
                             .kind_count = mu_pool_end(&world->kinds.pool),
                             .event_count = save_events(&(mu_snapshot_writer){0}, world)};
    memcpy(header.seconds_since, clock->seconds_since, sizeof header.seconds_since);
    mu_snapshot_write(writer, &header, sizeof header);
    if (header.has_budget) {
        mu_snapshot_write(writer, &world->budget.state, sizeof world->budget.state);
    }
    for (uint32_t i = 0; i < header.kind_count; i++) {
        uint64_t hash = mu_kind_at(world, i)->asset ? mu_kind_at(world, i)->asset->hash : 0;
        mu_snapshot_write(writer, &hash, sizeof hash);
    }
}

// The modules' items are saved as free slots, a generation back, which they take again after a restore. That
// leaves the host the handles that it would have had.
void mu_save_pool(mu_snapshot_writer *writer, const muster_world *world, const mu_pool *pool) {
    uint32_t count = mu_pool_end(pool);
    uint32_t first_free = pool->first_free;
    mu_snapshot_write(writer, &count, sizeof count);
    for (uint32_t i = 0; i < count; i++) {
        mu_pool_slot slot = pool->slots.items[i];
        if (pool == &world->items.pool && mu_pool_in_use(pool, i) && mu_item_at(world, i)->is_modules) {
            slot = (mu_pool_slot){slot.generation == 1 ? UINT32_MAX : slot.generation - 1, first_free};
            first_free = i + 1;
        }
        mu_snapshot_write(writer, &slot, sizeof slot);
    }
    mu_snapshot_write(writer, &first_free, sizeof first_free);
}

static void save_item_list(mu_snapshot_writer *writer, const muster_world *world, uint32_t first) {
    for (uint32_t i = first; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item *item = mu_item_at(world, i);
        const mu_item_link *link = mu_item_link_at(world, i);
        mu_saved_item saved = {
            .offset = mu_item_own_offset(link),
            .index = i,
            .kind = mu_item_mesh_set(world, i)->kind,
            .character = link->parent == MUSTER_NONE ? link->character : MUSTER_NONE,
            .parent = link->parent,
            .socket = link->socket,
            .tint = item->tint,
            .user_id = item->user_id,
            .wanted_level = item->wanted_level,
            .level = item->level,
            .is_new = link->character == MUSTER_NONE ||
                      !mu_character_at(world, link->character)->results.drawn || item->is_new,
        };
        if (!item->is_modules) {
            mu_snapshot_write(writer, &saved, sizeof saved);
        }
    }
}

static void save_items(mu_snapshot_writer *writer, const muster_world *world) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        if (mu_character_at(world, i)->state.alive) {
            save_item_list(writer, world, mu_character_at(world, i)->first_item);
        }
    }
    for (uint32_t i = 0; i < mu_pool_end(&world->items.pool); i++) {
        const mu_item_link *link = mu_item_link_at(world, i);
        if (mu_pool_in_use(&world->items.pool, i) && link->character == MUSTER_NONE &&
            link->parent == MUSTER_NONE) {
            save_item_list(writer, world, i);
        }
    }
}

static void save_world(mu_snapshot_writer *writer, const muster_world *world, uint32_t index) {
    (void)index;
    save_header(writer, world);
    mu_save_pool(writer, world, &world->characters.pool);
    mu_save_pool(writer, world, &world->items.pool);
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        const mu_character *character = mu_character_at(world, i);
        if (character->state.alive) {
            uint32_t kind = mu_mesh_set_of(world, character)->kind;
            mu_snapshot_write(writer, &kind, sizeof kind);
            mu_save_character(writer, world, i);
        }
    }
    save_items(writer, world);
    save_events(writer, world);
    mu_save_clothes(writer, world);
}

size_t muster_save_world(muster_world *world, void *buffer, size_t capacity) {
    return mu_snapshot_accept_stage(world)
               ? mu_snapshot_save(MU_SNAPSHOT_WORLD, save_world, world, MUSTER_NONE, buffer, capacity)
               : 0;
}
