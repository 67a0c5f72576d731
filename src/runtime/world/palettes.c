// Palette slots. Offsets never change, so the host's copy stays valid when the array grows.
#include "base/pages.h"
#include "runtime/world/world.h"

#include <string.h>

// Offsets in floats must fit 32 bits.
#define MOST_MATRICES (UINT32_MAX / 12)

// Items, and characters with nothing to pose, point at the identity in the first run.
bool mu_palettes_init(muster_world *world) {
    if (!MU_LIST_RESERVE(&world->arena, &world->palettes, MU_PALETTE_RUN)) {
        return mu_fail_memory(&world->error);
    }
    while (world->palettes.count < MU_PALETTE_RUN) {
        world->palettes.items[world->palettes.count++] = mu_matrix_identity();
    }
    return true;
}

bool mu_slot_class_find(muster_world *world, uint32_t size, uint32_t *slot_class) {
    for (*slot_class = 0; *slot_class < world->slot_classes.count; ++*slot_class) {
        if (world->slot_classes.items[*slot_class].size == size) {
            return true;
        }
    }
    return MU_LIST_PUSH(&world->arena, &world->slot_classes, (mu_slot_class){.size = size}) ||
           mu_fail_memory(&world->error);
}

static mu_slot_class *class_of(muster_world *world, const mu_character *body) {
    return &world->slot_classes.items[mu_mesh_set_of(world, body)->shapes[body->palette_level].slot_class];
}

void mu_slots_release(muster_world *world, mu_character *body) {
    if (body->palette != MUSTER_NONE && body->palette != 0) {
        mu_slot_class *slots = class_of(world, body);
        slots->free.items[slots->free.count++] = body->palette;
    }
    body->palette = MUSTER_NONE;
    body->flags = (body->flags | MU_STALE) & ~(uint32_t)MU_DRAWN;
}

static size_t pages_needed(const mu_slot_class *slots) {
    size_t missing =
        slots->size > 0 && slots->wanted > slots->free.count ? slots->wanted - slots->free.count : 0;
    return (missing + MU_PAGE_SLOTS - 1) / MU_PAGE_SLOTS;
}

static size_t page_size(const mu_slot_class *slots) {
    return (size_t)2 * MU_PAGE_SLOTS * slots->size;
}

// The slots go on the stack highest first, so that characters in order get slots in order.
static bool add_pages(muster_world *world, mu_slot_class *slots) {
    size_t pages = pages_needed(slots);
    if (pages == 0) {
        return true;
    }
    size_t added = pages * MU_PAGE_SLOTS;
    if (!MU_LIST_RESERVE(&world->arena, &slots->free, slots->total + added - slots->free.count)) {
        return false;
    }
    size_t first = world->palettes.count;
    memset(world->palettes.items + first, 0, pages * page_size(slots) * sizeof(mu_matrix));
    world->palettes.count += pages * page_size(slots);
    slots->total += (uint32_t)added;
    for (size_t i = added; i-- > 0;) {
        size_t offset = first + i / MU_PAGE_SLOTS * page_size(slots) + i % MU_PAGE_SLOTS * slots->size;
        slots->free.items[slots->free.count++] = (uint32_t)offset;
    }
    return true;
}

static bool make_room(muster_world *world) {
    uint64_t extra = 0;
    for (size_t i = 0; i < world->slot_classes.count; i++) {
        extra +=
            (uint64_t)pages_needed(&world->slot_classes.items[i]) * page_size(&world->slot_classes.items[i]);
    }
    if (world->palettes.count + extra > MOST_MATRICES) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT,
                       "the palettes would pass 16 GiB; draw fewer characters");
    }
    size_t capacity = world->palettes.capacity;
    bool has_room = MU_LIST_RESERVE(&world->arena, &world->palettes, extra);
    if (world->palettes.capacity != capacity) {
        mu_prefer_huge_pages(world->palettes.items, world->palettes.capacity * sizeof(mu_matrix));
    }
    for (size_t i = 0; has_room && i < world->slot_classes.count; i++) {
        has_room = add_pages(world, &world->slot_classes.items[i]);
    }
    return has_room || mu_fail_memory(&world->error);
}

static void give_up_slots(muster_world *world, mu_character *body) {
    mu_slots_release(world, body);
    body->palette_level = body->level;
    class_of(world, body)->wanted += (body->flags & MU_TO_DRAW) != 0;
}

static void take_slots(muster_world *world, mu_character *body) {
    if (body->flags & MU_TO_DRAW) {
        mu_slot_class *slots = class_of(world, body);
        body->palette = slots->size ? slots->free.items[--slots->free.count] : 0;
        body->flags &= ~(uint32_t)MU_SECOND_SLOT;
    }
}

static void for_each_resized(muster_world *world, void (*visit)(muster_world *, mu_character *)) {
    for (uint32_t i = 0; i < world->slice_count; i++) {
        const mu_slice *slice = &world->slices[i];
        for (size_t j = 0; j < slice->resized.count; j++) {
            visit(world, mu_character_at(world, slice->resized.items[j]));
        }
    }
}

bool mu_slots_assign(muster_world *world) {
    for (size_t i = 0; i < world->slot_classes.count; i++) {
        world->slot_classes.items[i].wanted = 0;
    }
    for_each_resized(world, give_up_slots);
    if (!make_room(world)) {
        return false;
    }
    for_each_resized(world, take_slots);
    return true;
}
