#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALL_BLOCK_BYTES = 256,
    SMALL_BLOCK_ALIGNMENT = 16
};

// Sits just before the memory that it describes.
typedef struct mu_arena_block {
    struct mu_arena_block *older;
    struct mu_arena_block *newer;
    void *allocation;
} block;

static block *block_of(void *memory) {
    return (block *)memory - 1;
}

static void *allocate_aligned(const muster_allocator *allocator, size_t count, size_t size,
                              size_t alignment) {
    if (size != 0 && count > SIZE_MAX / 2 / size) {
        return NULL;
    }
    size_t total = count * size + sizeof(block) + alignment - sizeof(void *);
    char *allocation = allocator->allocate ? allocator->allocate(allocator->user, total) : malloc(total);
    if (!allocation) {
        return NULL;
    }
    char *memory = allocation + sizeof(block);
    memory += (alignment - (uintptr_t)memory % alignment) % alignment;
    *block_of(memory) = (block){.allocation = allocation};
    return memory;
}

void *mu_allocate(const muster_allocator *allocator, size_t count, size_t size) {
    return allocate_aligned(allocator, count, size, MU_CACHE_LINE);
}

void mu_release(const muster_allocator *allocator, void *memory) {
    if (!memory) {
        return;
    }
    void *allocation = block_of(memory)->allocation;
    if (!allocator->allocate) {
        free(allocation);
    } else if (allocator->release) {
        allocator->release(allocator->user, allocation);
    }
}

static void *arena_take(mu_arena *arena, size_t count, size_t size) {
    size_t alignment = count * size < SMALL_BLOCK_BYTES ? SMALL_BLOCK_ALIGNMENT : MU_CACHE_LINE;
    void *memory = allocate_aligned(&arena->allocator, count, size, alignment);
    if (!memory) {
        arena->failed = true;
        return NULL;
    }
    block *added = block_of(memory);
    added->older = arena->newest;
    if (arena->newest) {
        arena->newest->newer = added;
    }
    arena->newest = added;
    return memory;
}

void *mu_arena_allocate(mu_arena *arena, size_t count, size_t size) {
    void *memory = arena_take(arena, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void *mu_arena_unset_indices(mu_arena *arena, size_t count) {
    void *memory = arena_take(arena, count, sizeof(uint32_t));
    return memory ? memset(memory, 0xFF, count * sizeof(uint32_t)) : NULL;
}

void *mu_arena_copy(mu_arena *arena, const void *source, size_t count, size_t size) {
    void *memory = source ? arena_take(arena, count, size) : NULL;
    return memory ? memcpy(memory, source, count * size) : NULL;
}

void *mu_arena_gather(mu_arena *arena, const void *source, size_t size, const uint32_t *indices,
                      size_t count) {
    char *memory = source ? mu_arena_allocate(arena, count, size) : NULL;
    for (size_t i = 0; memory && i < count; i++) {
        memcpy(memory + i * size, (const char *)source + indices[i] * size, size);
    }
    return memory;
}

void mu_arena_release(mu_arena *arena, void *memory) {
    if (!memory) {
        return;
    }
    block *removed = block_of(memory);
    if (removed->older) {
        removed->older->newer = removed->newer;
    }
    if (removed->newer) {
        removed->newer->older = removed->older;
    } else {
        arena->newest = removed->older;
    }
    mu_release(&arena->allocator, memory);
}

void mu_arena_clear(mu_arena *arena) {
    mu_arena copy = *arena;
    *arena = mu_arena_make(&copy.allocator);
    for (block *next = copy.newest; next;) {
        block *current = next;
        next = current->older;
        mu_release(&copy.allocator, current + 1);
    }
}

char *mu_arena_substring(mu_arena *arena, const char *text, size_t length) {
    char *copy = MU_NEW(arena, char, length + 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *mu_arena_string(mu_arena *arena, const char *text) {
    return text ? mu_arena_substring(arena, text, strlen(text)) : NULL;
}

char *mu_arena_format(mu_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = MU_NEW(arena, char, size);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, size, format, arguments);
        va_end(arguments);
    }
    return text;
}

bool mu_list_grow(mu_arena *arena, void *items_pointer, size_t *capacity, size_t count, size_t extra,
                  size_t size) {
    size_t wanted = extra > SIZE_MAX - count ? SIZE_MAX : count + extra;
    size_t doubled = *capacity < 4 ? 8 : 2 * *capacity;
    size_t grown = wanted > doubled ? wanted : doubled;
    void *items = arena_take(arena, grown, size);
    if (!items) {
        return false;
    }
    void *old_items;
    memcpy(&old_items, items_pointer, sizeof old_items);
    if (count) {
        memcpy(items, old_items, count * size);
    }
    mu_arena_release(arena, old_items);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}
