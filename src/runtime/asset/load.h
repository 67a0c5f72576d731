// The steps of loading. Each checks its part of the file and fills in its part of the asset.
#ifndef MU_RUNTIME_ASSET_LOAD_H
#define MU_RUNTIME_ASSET_LOAD_H

#include "runtime/asset/asset.h"

typedef struct mu_table {
    const void *items;
    size_t count;
} mu_table;

typedef struct mu_loader {
    muster_asset *asset;
    muster_error *error;
    mu_table text;
    mu_table data;
    size_t data_claimed; // arrays may not overlap, which keeps the checks linear in the file's size
} mu_loader;

// Says that `what` is damaged, and is false.
bool mu_load_damaged(mu_loader *loader, const char *what, size_t index);

// A section that is an array of at most `limit` items.
bool mu_load_table(mu_loader *loader, uint32_t tag, size_t item_size, size_t limit, mu_table *table);

// The same for a section that is at version 2, and whose items had `old_size` bytes in version 1.
bool mu_load_widened_table(mu_loader *loader, uint32_t tag, size_t old_size, size_t item_size, size_t limit,
                           mu_table *table);

// NULL if the offset is outside the text.
const char *mu_load_name(const mu_loader *loader, mu_text_offset offset);

// Whether `size` bytes of floats are all finite.
bool mu_load_finite(const void *floats, size_t size);

static inline bool mu_load_within(uint64_t first, uint64_t count, uint64_t total) {
    return first <= total && count <= total - first;
}

// Takes arrays one after another from a section. After an overrun, `next` and every result are NULL.
typedef struct mu_section_reader {
    const char *next;
    uint64_t left;
} mu_section_reader;

static inline const void *mu_section_take(mu_section_reader *from, uint64_t count, size_t size) {
    const char *taken = from->next;
    if (!taken || count > from->left / size) {
        return from->next = NULL;
    }
    from->next += count * size;
    from->left -= count * size;
    return taken;
}

// In the order that they must run.
bool mu_load_skeleton(mu_loader *loader);
bool mu_load_clips(mu_loader *loader);
bool mu_load_levels(mu_loader *loader);
bool mu_load_controller(mu_loader *loader);
bool mu_load_locals(mu_loader *loader);
bool mu_load_link(mu_loader *loader, const muster_asset *clip_set); // which may be NULL
bool mu_load_bone_shapes(mu_loader *loader);

#endif
