// Memory from the caller's allocator: single blocks, arenas, and lists that grow.
#ifndef MU_BASE_MEMORY_H
#define MU_BASE_MEMORY_H

#include "base/error.h"

#define MU_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MU_CACHE_LINE 64

// Aligned to a cache line and not zeroed. NULL on failure or overflow.
void *mu_allocate(const muster_allocator *allocator, size_t count, size_t size);
void mu_release(const muster_allocator *allocator, void *memory);

// Owns many blocks and frees them together. It is not a bump allocator: each block is an allocation of its
// own, on a linked list, so one can be freed early and sanitizers see overruns. Not thread-safe. Failure is
// sticky, so a function can make all its allocations and then check once, with mu_arena_ok(), before it
// touches any.
typedef struct mu_arena {
    muster_allocator allocator;
    struct mu_arena_block *newest;
    bool failed;
} mu_arena;

static inline mu_arena mu_arena_make(const muster_allocator *allocator) {
    mu_arena arena = {*allocator, NULL, false};
    return arena;
}

static inline bool mu_arena_ok(const mu_arena *arena, muster_error *error) {
    return arena->failed ? mu_fail_memory(error) : true;
}

// Frees every block. The arena can be used again, unless it lay in one of them, which is allowed.
void mu_arena_clear(mu_arena *arena);

// Zeroed. Blocks of 256 bytes or more are aligned to a cache line. A count of zero is no failure.
void *mu_arena_allocate(mu_arena *arena, size_t count, size_t size);

// Indices of 32 bits with every bit set, which is none whether they are signed or not.
void *mu_arena_unset_indices(mu_arena *arena, size_t count);

// A copy of `source`, or NULL if that is NULL.
void *mu_arena_copy(mu_arena *arena, const void *source, size_t count, size_t size);

// A copy of the `count` items of `source` that `indices` lists, or NULL if `source` is NULL.
void *mu_arena_gather(mu_arena *arena, const void *source, size_t size, const uint32_t *indices,
                      size_t count);

// Gives one block back early. NULL is ignored.
void mu_arena_release(mu_arena *arena, void *memory);

char *mu_arena_string(mu_arena *arena, const char *text); // NULL gives NULL
char *mu_arena_substring(mu_arena *arena, const char *text, size_t length);
char *mu_arena_format(mu_arena *arena, const char *format, ...) MU_PRINTF(2, 3);

#define MU_NEW(arena, type, count) ((type *)mu_arena_allocate(arena, count, sizeof(type)))
#define MU_COPY(arena, type, source, count) ((type *)mu_arena_copy(arena, source, count, sizeof(type)))

// A growing array in an arena; all zero is empty. Growing moves the items.
#define MU_LIST(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
        size_t capacity;                                                                                     \
    } // NOLINT(bugprone-macro-parentheses)

// Makes room for `extra` more items; false if memory ran out. `list` is a pointer, evaluated many times.
#define MU_LIST_RESERVE(arena, list, extra)                                                                  \
    ((list)->capacity - (list)->count >= (size_t)(extra) ||                                                  \
     mu_list_grow(arena, &(list)->items, &(list)->capacity, (list)->count, extra, sizeof *(list)->items))

// Appends `value`; false if memory ran out.
#define MU_LIST_PUSH(arena, list, ...)                                                                       \
    (MU_LIST_RESERVE(arena, list, 1)                                                                         \
         ? ((list)->items[(list)->count] = (__VA_ARGS__), mu_list_count(&(list)->count))                     \
         : false)

bool mu_list_grow(mu_arena *arena, void *items_pointer, size_t *capacity, size_t count, size_t extra,
                  size_t size);

static inline bool mu_list_count(size_t *count) {
    ++*count;
    return true;
}

#endif
