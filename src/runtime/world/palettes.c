#include "base/pages.h"
#include "runtime/world/world.h"

#include <string.h>

// Offsets in floats must fit 32 bits.
#define MAX_MATRICES (UINT32_MAX / MU_MATRIX_FLOATS)

// Items, and characters with nothing to pose, point at the identity in the first run.
bool mu_palettes_init(muster_world *world) {
    if (!MU_LIST_RESERVE(&world->arena, &world->palettes.matrices, MU_PALETTE_RUN)) {
        return mu_fail_memory(&world->error);
    }
    while (world->palettes.matrices.count < MU_PALETTE_RUN) {
        world->palettes.matrices.items[world->palettes.matrices.count++] = mu_matrix_identity();
    }
    return true;
}

bool mu_size_class_find(muster_world *world, uint32_t size, uint32_t *size_class) {
    for (*size_class = 0; *size_class < world->palettes.size_classes.count; ++*size_class) {
        if (world->palettes.size_classes.items[*size_class].size == size) {
            return true;
        }
    }
    return MU_LIST_PUSH(&world->arena, &world->palettes.size_classes, (mu_size_class){.size = size}) ||
           mu_fail_memory(&world->error);
}

static mu_size_class *class_of(muster_world *world, const mu_character *character) {
    return &world->palettes.size_classes
                .items[mu_mesh_set_of(world, character)->levels[character->palette_level].size_class];
}

void mu_palette_release(muster_world *world, mu_character *character) {
    if (character->palette != MUSTER_NONE && character->palette != 0) {
        mu_size_class *slots = class_of(world, character);
        MU_ASSERT(slots->free.count < slots->total);
        slots->free.items[slots->free.count++] = character->palette;
    }
    character->palette = MUSTER_NONE;
    character->requests.repose = true;
    character->results.drawn = false;
}

static size_t pages_needed(const mu_size_class *slots) {
    size_t missing =
        slots->size > 0 && slots->wanted > slots->free.count ? slots->wanted - slots->free.count : 0;
    return (missing + MU_PAGE_SLOTS - 1) / MU_PAGE_SLOTS;
}

static size_t page_size(const mu_size_class *slots) {
    return (size_t)2 * MU_PAGE_SLOTS * slots->size;
}

// The slots go on the stack highest first, so that characters in order get slots in order.
static bool add_pages(muster_world *world, mu_size_class *slots) {
    size_t pages = pages_needed(slots);
    if (pages == 0) {
        return true;
    }
    size_t added = pages * MU_PAGE_SLOTS;
    if (!MU_LIST_RESERVE(&world->arena, &slots->free, slots->total + added - slots->free.count)) {
        return false;
    }
    size_t first = world->palettes.matrices.count;
    memset(world->palettes.matrices.items + first, 0, pages * page_size(slots) * sizeof(mu_matrix));
    world->palettes.matrices.count += pages * page_size(slots);
    slots->total += (uint32_t)added;
    for (size_t i = added; i-- > 0;) {
        size_t offset = first + i / MU_PAGE_SLOTS * page_size(slots) + i % MU_PAGE_SLOTS * slots->size;
        slots->free.items[slots->free.count++] = (uint32_t)offset;
    }
    return true;
}

static bool make_room(muster_world *world) {
    uint64_t extra = 0;
    for (size_t i = 0; i < world->palettes.size_classes.count; i++) {
        extra += (uint64_t)pages_needed(&world->palettes.size_classes.items[i]) *
                 page_size(&world->palettes.size_classes.items[i]);
    }
    if (world->palettes.matrices.count + extra > MAX_MATRICES) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT,
                       "the palettes would pass 16 GiB; draw fewer characters");
    }
    size_t capacity = world->palettes.matrices.capacity;
    bool has_room = MU_LIST_RESERVE(&world->arena, &world->palettes.matrices, extra);
    if (world->palettes.matrices.capacity != capacity) {
        mu_prefer_huge_pages(world->palettes.matrices.items,
                             world->palettes.matrices.capacity * sizeof(mu_matrix));
    }
    for (size_t i = 0; has_room && i < world->palettes.size_classes.count; i++) {
        has_room = add_pages(world, &world->palettes.size_classes.items[i]);
    }
    return has_room || mu_fail_memory(&world->error);
}

static void release_for_resize(muster_world *world, mu_character *character) {
    mu_palette_release(world, character);
    character->palette_level = character->level;
    class_of(world, character)->wanted += character->results.visible;
}

static void acquire_slots(muster_world *world, mu_character *character) {
    if (character->results.visible) {
        mu_size_class *slots = class_of(world, character);
        MU_ASSERT(character->palette == MUSTER_NONE && (slots->size == 0 || slots->free.count > 0));
        character->palette = slots->size ? slots->free.items[--slots->free.count] : 0;
        character->state.second_slot = false;
    }
}

static void for_each_resized(muster_world *world, void (*visit)(muster_world *, mu_character *)) {
    for (uint32_t i = 0; i < world->work.slice_count; i++) {
        const mu_slice *slice = &world->work.slices[i];
        for (size_t j = 0; j < slice->resized.count; j++) {
            visit(world, mu_character_at(world, slice->resized.items[j]));
        }
    }
}

bool mu_palettes_assign(muster_world *world) {
    for (size_t i = 0; i < world->palettes.size_classes.count; i++) {
        world->palettes.size_classes.items[i].wanted = 0;
    }
    for_each_resized(world, release_for_resize);
    if (!make_room(world)) {
        return false;
    }
    for_each_resized(world, acquire_slots);
    return true;
}
