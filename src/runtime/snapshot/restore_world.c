// Puts a snapshot that has been checked in the place of a world's characters and items.
#include "muster/snapshot.h"
#include "runtime/snapshot/saved_world.h"

#include <string.h>

static bool make_item_offsets(muster_world *world, mu_restored_world *restored) {
    restored->item_offsets = MU_NEW(&restored->arena, mu_item_offset *, (size_t)restored->item_count + 1);
    for (uint32_t i = 0; restored->item_offsets && i < restored->item_count; i++) {
        const mu_saved_item *saved = &restored->items[i];
        if (mu_item_needs_offset(&saved->offset, saved->parent != MUSTER_NONE)) {
            restored->item_offsets[i] = mu_extras_allocate(world, sizeof(mu_item_offset));
            if (!restored->item_offsets[i]) {
                return mu_fail_memory(&world->error);
            }
            restored->item_offsets[i]->own = saved->offset;
        }
    }
    return mu_arena_ok(&restored->arena, &world->error);
}

static bool make_room(muster_world *world, mu_restored_world *restored) {
    const mu_pool *pool = &restored->character_pool;
    bool has_room =
        mu_characters_reserve(world, mu_pool_end(pool)) &&
        mu_items_reserve(world, mu_pool_end(&restored->item_pool)) && make_item_offsets(world, restored) &&
        (MU_LIST_RESERVE(&world->arena, &world->output.queued_events, restored->header.event_count) ||
         mu_fail_memory(&world->error));
    for (uint32_t i = 0; has_room && i < mu_pool_end(pool); i++) {
        has_room = !mu_pool_in_use(pool, i) || mu_make_room_for_character(world, i, &restored->characters[i]);
    }
    return has_room;
}

// A kind that the host has released would go with its last character, before the snapshot's took their place.
static void hold_kinds(muster_world *world, const mu_restored_world *restored, bool held) {
    for (uint32_t i = 0; i < restored->header.kind_count; i++) {
        if (restored->kinds[i] != MUSTER_NONE && held) {
            mu_kind_at(world, restored->kinds[i])->ref_count++;
        } else if (restored->kinds[i] != MUSTER_NONE) {
            mu_kind_unref(world, mu_kind_handle(world, restored->kinds[i]));
        }
    }
}

static void restore_events(muster_world *world, const mu_restored_world *restored) {
    mu_event_list *queue = &world->output.queued_events;
    size_t kept = 0;
    for (size_t i = 0; i < queue->count; i++) {
        if (!mu_is_playback_event(queue->items[i].type)) {
            queue->items[kept++] = queue->items[i];
        }
    }
    for (uint32_t i = 0; i < restored->header.event_count; i++) {
        const mu_saved_event *saved = &restored->events[i];
        queue->items[kept++] = (muster_event){.type = (muster_event_type)saved->type,
                                              .value = saved->value,
                                              .character = saved->character,
                                              .user_id = saved->user_id,
                                              .layer = saved->layer,
                                              .clip = saved->clip,
                                              .weight = saved->weight};
    }
    queue->count = kept;
    for (uint32_t i = 0; i < world->work.slice_capacity; i++) {
        world->work.slices[i].events.count = 0;
    }
}

static void restore_clock(mu_clock *clock, const mu_saved_world *saved) {
    memcpy(clock->seconds_since, saved->seconds_since, sizeof clock->seconds_since);
    clock->turn = saved->turn;
    clock->tick = saved->tick;
    clock->is_paused = saved->is_paused != 0;
    clock->fell_short = saved->fell_short != 0;
}

static bool survives(const muster_world *world, const mu_restored_world *restored, uint32_t index) {
    return mu_pool_is_live(&restored->character_pool, index,
                           mu_pool_generation(&world->characters.pool, index)) &&
           !mu_character_at(world, index)->state.holds_dropped_item &&
           !restored->characters[index].record.state.holds_dropped_item;
}

// Leaves only the characters that the snapshot has too, bare, for the sake of what the modules keep for them.
static void strip_world(muster_world *world, const mu_restored_world *restored) {
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_character *character = mu_character_at(world, i);
        if (character->state.alive && survives(world, restored, i)) {
            mu_items_detach_all(world, i);
            mu_extras_destroy(world, mu_extras_at(world, i));
            *MU_CHARACTER_RECORD(world, extras, i) = NULL;
            character->state = (mu_character_state){.alive = true};
        } else if (character->state.alive) {
            mu_character_clear(world, i);
        }
    }
    for (uint32_t i = 0; i < mu_pool_end(&world->items.pool); i++) {
        if (mu_pool_in_use(&world->items.pool, i)) {
            mu_item_clear(world, i);
        }
    }
}

void mu_restore_pool(mu_pool *pool, const mu_pool *saved) {
    for (size_t i = 0; i < saved->slots.count; i++) {
        pool->slots.items[i] = saved->slots.items[i];
    }
    pool->slots.count = saved->slots.count;
    pool->first_free = saved->first_free;
}

static void restore_characters(muster_world *world, mu_restored_world *restored) {
    mu_restore_pool(&world->characters.pool, &restored->character_pool);
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_restored_character *saved = &restored->characters[i];
        const mu_character *character = mu_character_at(world, i);
        if (!saved->record.state.alive) {
            continue;
        }
        if (!character->state.alive) {
            mu_character_init(world, i, saved->kind, &saved->record.transform);
        } else if (mu_mesh_set_of(world, character)->kind != saved->kind) {
            mu_character_assign_kind(world, i, saved->kind);
        }
        mu_apply_character(world, i, saved);
    }
}

// Linking puts an item first, so the last is linked first.
static void restore_items(muster_world *world, mu_restored_world *restored) {
    mu_restore_pool(&world->items.pool, &restored->item_pool);
    for (const mu_saved_item *saved = restored->items; saved < restored->items + restored->item_count;
         saved++) {
        mu_item_init(world, saved->index, saved->kind);
        mu_item *item = mu_item_at(world, saved->index);
        item->tint = saved->tint;
        item->user_id = saved->user_id;
        item->wanted_level = (int8_t)saved->wanted_level;
        item->level = saved->level;
        mu_item_link_at(world, saved->index)->socket = saved->socket;
        mu_item_link_at(world, saved->index)->offset = restored->item_offsets[saved - restored->items];
    }
    restored->item_offsets = NULL;
    for (uint32_t i = restored->item_count; i-- > 0;) {
        mu_item_link_to(world, restored->items[i].index, restored->items[i].character,
                        restored->items[i].parent);
    }
}

// The next frame's motion vectors, and the characters that it skips, need the palettes of the frame that was
// saved. Without the memory for them, that frame poses everyone afresh. Those who shared a pose get no slots,
// and find their tables in that frame.
static void restore_palettes(muster_world *world, const mu_restored_world *restored) {
    mu_skeletons_replan(world);
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_character_at(world, i)->results.visible &= !restored->characters[i].record.slots.shares_pose;
    }
    bool has_slots = mu_slices_partition(world) && mu_palettes_repack(world);
    for (uint32_t i = 0; i < mu_pool_end(&world->characters.pool); i++) {
        mu_character *character = mu_character_at(world, i);
        const mu_character *saved = &restored->characters[i].record;
        if (saved->slots.shares_pose && world->poses) {
            character->slots.shares_pose = true;
            character->results.visible = saved->results.visible;
            character->results.drawn = saved->results.drawn;
        } else if (has_slots && character->results.visible && saved->results.drawn) {
            mu_pose_character(world, world->work.workers, i);
            character->results.drawn = true;
            character->requests.repose = saved->requests.repose;
        }
    }
    mu_pose_flush(world, world->work.workers);
    for (uint32_t i = 0; i < restored->item_count; i++) {
        mu_item_at(world, restored->items[i].index)->is_new |= restored->items[i].is_new != 0;
    }
    world->output.follows_restore = true;
    muster_frame *frame = &world->output.frame;
    frame->changed_count = frame->instance_count = frame->batch_count = frame->event_count = 0;
    frame->palettes = world->palettes.matrices.items;
    frame->palette_count = (uint32_t)world->palettes.matrices.count;
}

static bool apply(muster_world *world, mu_restored_world *restored) {
    restore_events(world, restored);
    hold_kinds(world, restored, true);
    mu_take_off_clothes(world);
    strip_world(world, restored);
    restore_clock(&world->clock, &restored->header);
    if (restored->header.has_budget && mu_budget_is_set(&world->budget)) {
        world->budget.state = restored->budget;
    }
    restore_characters(world, restored);
    restore_items(world, restored);
    bool complete = mu_restore_clothes(world, restored);
    hold_kinds(world, restored, false);
    restore_palettes(world, restored);
    return complete;
}

bool muster_restore_world(muster_world *world, const void *data, size_t size) {
    mu_snapshot_reader reader;
    mu_restored_world restored = {.arena = mu_arena_make(&world->arena.allocator)};
    bool done = mu_snapshot_open(&reader, world, MU_SNAPSHOT_WORLD, data, size) &&
                mu_read_world(&reader, &restored) && make_room(world, &restored) && apply(world, &restored);
    mu_restored_world_destroy(world, &restored);
    return done;
}
