#include "base/pages.h"
#include "runtime/world/world.h"

#include <stdlib.h>
#include <string.h>

// Offsets in floats must fit 32 bits.
#define MAX_MATRICES (UINT32_MAX / MU_MATRIX_FLOATS)

// A smaller array is not worth repacking, which costs a frame's motion vectors.
#define LARGE_ARRAY 65536 // matrices

// An array that has been this many times too large for this many frames is given back.
#define TOO_ROOMY 3
#define ROOMY_FRAMES 120

// Half as much again, so that a turn of the camera seldom has to move the array.
static bool reallocate(muster_world *world, size_t needed) {
    mu_palette_allocator *palettes = &world->palettes;
    size_t capacity = needed + needed / 2;
    mu_matrix *items = mu_allocate(&world->arena.allocator, capacity, sizeof *items);
    if (!items) {
        return false;
    }
    mu_prefer_huge_pages(items, capacity * sizeof *items);
    if (palettes->matrices.items) {
        memcpy(items, palettes->matrices.items, palettes->matrices.count * sizeof *items);
    }
    mu_release(&world->arena.allocator, palettes->matrices.items);
    palettes->matrices.items = items;
    palettes->matrices.capacity = capacity;
    palettes->initialised = palettes->matrices.count;
    return true;
}

// Items, and characters with nothing to pose, point at the identity in the first run.
bool mu_palettes_init(muster_world *world) {
    if (!reallocate(world, MU_PALETTE_RUN)) {
        return mu_fail_memory(&world->error);
    }
    while (world->palettes.matrices.count < MU_PALETTE_RUN) {
        world->palettes.matrices.items[world->palettes.matrices.count++] = mu_matrix_identity();
    }
    world->palettes.initialised = MU_PALETTE_RUN;
    return true;
}

static bool find_class(muster_world *world, uint32_t size, uint32_t *size_class) {
    for (*size_class = 0; *size_class < world->palettes.size_classes.count; ++*size_class) {
        if (world->palettes.size_classes.items[*size_class].size == size) {
            return true;
        }
    }
    return MU_LIST_PUSH(&world->arena, &world->palettes.size_classes, (mu_size_class){.size = size}) ||
           mu_fail_memory(&world->error);
}

static uint32_t matrices_for(uint32_t floats) {
    return (floats + MU_MATRIX_FLOATS - 1) / MU_MATRIX_FLOATS;
}

bool mu_palettes_size_slots(muster_world *world, mu_mesh_set *mesh_set) {
    const muster_asset_info *info = &mesh_set->asset->info;
    uint32_t tint_floats = 4 * mesh_set->source.tint_count;
    mesh_set->tint_size = matrices_for(tint_floats + (mesh_set->source.write_morphs ? info->morph_count : 0));
    bool found = find_class(world, mesh_set->tint_size, &mesh_set->tint_class);
    for (uint32_t level = 0; level < info->level_count; level++) {
        mu_mesh_set_level *set_level = &mesh_set->levels[level];
        set_level->slot_size =
            set_level->palette_size + mu_whole_runs(matrices_for(info->morph_count + tint_floats));
        set_level->row_size = set_level->palette_size + mu_whole_runs(info->socket_count) +
                              mu_whole_runs(matrices_for(info->morph_count));
        mu_detail detail = mu_plain_detail(level);
        for (uint32_t shadow = level; found && shadow < info->level_count; shadow++) {
            detail.shadow_level = shadow & 7;
            found = find_class(world, mu_slot_size(mesh_set, detail), &set_level->size_classes[shadow]);
        }
    }
    return found;
}

static mu_size_class *class_of(muster_world *world, const mu_character *character) {
    return &world->palettes.size_classes
                .items[mu_slot_class(mu_mesh_set_of(world, character), character->slots)];
}

void mu_palette_release(muster_world *world, mu_character *character) {
    if (character->palette != MUSTER_NONE && character->palette != 0) {
        mu_size_class *slots = class_of(world, character);
        MU_ASSERT(slots->free.count < slots->total);
        slots->free.items[slots->free.count++] = character->palette;
    }
    character->palette = MUSTER_NONE;
    character->slots.shares_pose = false;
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
    size_t end = first + pages * page_size(slots);
    size_t initialised = world->palettes.initialised;
    if (end > initialised) {
        memset(world->palettes.matrices.items + initialised, 0, (end - initialised) * sizeof(mu_matrix));
        world->palettes.initialised = end;
    }
    world->palettes.matrices.count = end;
    slots->total += (uint32_t)added;
    for (size_t i = added; i-- > 0;) {
        size_t offset = first + i / MU_PAGE_SLOTS * page_size(slots) + i % MU_PAGE_SLOTS * slots->size;
        slots->free.items[slots->free.count++] = (uint32_t)offset;
    }
    return true;
}

// In matrices, with the pages that the wanted slots need, and the new rows of shared poses.
static uint64_t grown_size(const muster_world *world) {
    const mu_palette_allocator *palettes = &world->palettes;
    uint64_t size = palettes->matrices.count + world->sharing.tables.unplaced;
    for (size_t i = 0; i < palettes->size_classes.count; i++) {
        size += (uint64_t)pages_needed(&palettes->size_classes.items[i]) *
                page_size(&palettes->size_classes.items[i]);
    }
    return size;
}

// The same, if no class had a spare page.
static uint64_t packed_size(const muster_world *world) {
    const mu_palette_allocator *palettes = &world->palettes;
    uint64_t size = MU_PALETTE_RUN + world->sharing.tables.matrices;
    for (size_t i = 0; i < palettes->size_classes.count; i++) {
        const mu_size_class *slots = &palettes->size_classes.items[i];
        uint64_t used = slots->total - slots->free.count + slots->wanted;
        size += (used + MU_PAGE_SLOTS - 1) / MU_PAGE_SLOTS * page_size(slots);
    }
    return size;
}

static bool make_room(muster_world *world) {
    mu_palette_allocator *palettes = &world->palettes;
    uint64_t size = grown_size(world);
    if (size > MAX_MATRICES) {
        return MU_FAIL(&world->error, MUSTER_ERROR_LIMIT,
                       "the palettes would pass 16 GiB; draw fewer characters");
    }
    bool has_room = (size <= palettes->matrices.capacity && palettes->roomy_frames < ROOMY_FRAMES) ||
                    reallocate(world, (size_t)size);
    for (size_t i = 0; has_room && i < palettes->size_classes.count; i++) {
        has_room = add_pages(world, &palettes->size_classes.items[i]);
    }
    return (has_room && mu_pose_tables_place(world)) || mu_fail_memory(&world->error);
}

static void release_for_resize(muster_world *world, mu_character *character) {
    mu_palette_release(world, character);
    character->slots = character->wanted;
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

bool mu_palettes_repack(muster_world *world) {
    mu_palette_allocator *palettes = &world->palettes;
    for (size_t i = 0; i < palettes->size_classes.count; i++) {
        palettes->size_classes.items[i].wanted = 0;
    }
    for (mu_slice *slice = world->work.slices; slice < world->work.slices + world->work.slice_count;
         slice++) {
        slice->range_count = 0;
        for (uint32_t index = slice->begin; index < slice->end; index++) {
            mu_character *character = mu_character_at(world, index);
            if (character->state.alive) {
                release_for_resize(world, character);
                slice->range_count += character->results.visible;
            }
        }
    }
    for (size_t i = 0; i < palettes->size_classes.count; i++) {
        palettes->size_classes.items[i].total = 0;
        palettes->size_classes.items[i].free.count = 0;
    }
    palettes->matrices.count = MU_PALETTE_RUN;
    mu_pose_tables_unplace(&world->sharing.tables);
    bool has_room = make_room(world);
    palettes->roomy_frames = 0;
    for (uint32_t index = 0; has_room && index < mu_pool_end(&world->characters.pool); index++) {
        acquire_slots(world, mu_character_at(world, index));
    }
    return has_room;
}

// Pages stay with their class, so a change of view can leave one class many spare while another has too few.
// Rows that were dropped count against the tables' limit until then.
static bool should_repack(muster_world *world) {
    mu_palette_allocator *palettes = &world->palettes;
    const mu_pose_tables *tables = &world->sharing.tables;
    if (tables->bytes + tables->abandoned * sizeof(mu_matrix) > world->sharing.max_bytes) {
        return true;
    }
    size_t capacity = palettes->matrices.capacity;
    uint64_t packed = packed_size(world);
    bool roomy = capacity > LARGE_ARRAY && capacity > TOO_ROOMY * packed;
    palettes->roomy_frames = roomy ? palettes->roomy_frames + 1 : 0;
    return palettes->roomy_frames >= ROOMY_FRAMES ||
           (capacity > LARGE_ARRAY && grown_size(world) > capacity && packed + packed / 8 <= capacity);
}

static int compare_indices(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

// Slots are released last first, so that characters in order get slots in order.
bool mu_palettes_assign(muster_world *world) {
    const mu_slice *slices = world->work.slices;
    for (size_t i = 0; i < world->palettes.size_classes.count; i++) {
        world->palettes.size_classes.items[i].wanted = 0;
    }
    for (uint32_t i = world->work.slice_count; i-- > 0;) {
        if (slices[i].is_out_of_order && slices[i].resized.count > 1) { // or slots would depend on the slices
            qsort(slices[i].resized.items, slices[i].resized.count, sizeof(uint32_t), compare_indices);
        }
        for (size_t j = slices[i].resized.count; j-- > 0;) {
            release_for_resize(world, mu_character_at(world, slices[i].resized.items[j]));
        }
    }
    if (should_repack(world)) {
        return mu_palettes_repack(world);
    }
    bool has_room = make_room(world);
    for (uint32_t i = 0; has_room && i < world->work.slice_count; i++) {
        for (size_t j = 0; j < slices[i].resized.count; j++) {
            acquire_slots(world, mu_character_at(world, slices[i].resized.items[j]));
        }
    }
    return has_room;
}
