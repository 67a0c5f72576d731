#include "runtime/snapshot/saved_outfit.h"

#include <stdlib.h>
#include <string.h>

#define MOST_RECORDS (8 * MU_MAX_WARDROBE_SLOTS) // a wearer keeps those of earlier wardrobes too

// The items follow, and then the values.
typedef struct saved_outfit {
    uint32_t item_count, value_count;
    uint32_t is_bound; // 0 after a change of kind, until it is refreshed
} saved_outfit;

typedef struct saved_item {
    mu_name_hash slot, item;
} saved_item;

typedef struct saved_value {
    mu_name_hash name, choice;
    uint32_t type;
    mu_look_value value;
} saved_value;

static const mu_wearer *find_wearer(const muster_world *world, uint32_t index) {
    const mu_outfits *outfits = world->modules[MU_MODULE_OUTFIT].state;
    return outfits ? mu_outfits_find_wearer(outfits, mu_character_handle(world, index)) : NULL;
}

bool mu_has_outfit(const muster_world *world, uint32_t index) {
    const mu_wearer *wearer = find_wearer(world, index);
    return wearer && (wearer->equipment || wearer->overrides);
}

void mu_save_outfit(mu_snapshot_writer *writer, const muster_world *world, uint32_t index) {
    const mu_wearer *wearer = find_wearer(world, index);
    saved_outfit saved = {(uint32_t)mu_wearer_item_count(wearer), (uint32_t)mu_wearer_override_count(wearer),
                          wearer->wardrobe != NULL};
    mu_snapshot_write(writer, &saved, sizeof saved);
    for (uint32_t i = 0; i < saved.item_count; i++) {
        saved_item item = {wearer->equipment[i].slot_hash, wearer->equipment[i].item_hash};
        mu_snapshot_write(writer, &item, sizeof item);
    }
    for (uint32_t i = 0; i < saved.value_count; i++) {
        const mu_parameter_override *own = &wearer->overrides[i];
        saved_value value = {own->name, own->choice, own->type, own->value};
        mu_snapshot_write(writer, &value, sizeof value);
    }
}

static bool read_item(mu_snapshot_reader *reader, mu_equipped_item *item) {
    saved_item saved = {0};
    bool valid = mu_snapshot_read(reader, &saved, sizeof saved);
    *item = (mu_equipped_item){saved.slot, saved.item, MUSTER_NONE, MUSTER_NONE};
    return valid;
}

static bool read_value(mu_snapshot_reader *reader, mu_parameter_override *own) {
    saved_value saved;
    if (!mu_snapshot_read(reader, &saved, sizeof saved) ||
        !mu_snapshot_expect(reader, saved.type < MU_LOOK_TYPE_COUNT &&
                                        mu_floats_are_finite(&saved.value, sizeof saved.value))) {
        return false;
    }
    *own = (mu_parameter_override){saved.name,  saved.choice, (mu_look_type)saved.type,
                                   MUSTER_NONE, saved.value,  0};
    return true;
}

static int compare_hashes(const void *left, const void *right) {
    return MU_COMPARE(*(const mu_name_hash *)left, *(const mu_name_hash *)right);
}

// Each record starts with a hash: of a slot, which has one item, or of a parameter, which has one value.
static bool expect_distinct(mu_snapshot_reader *reader, mu_arena *arena, const void *records, size_t count,
                            size_t stride) {
    mu_name_hash *names = MU_NEW(arena, mu_name_hash, count);
    if (!names) {
        return mu_fail_memory(&reader->world->error);
    }
    for (size_t i = 0; i < count; i++) {
        memcpy(&names[i], (const char *)records + i * stride, sizeof *names);
    }
    qsort(names, count, sizeof *names, compare_hashes);
    bool distinct = true;
    for (size_t i = 1; i < count; i++) {
        distinct &= names[i - 1] != names[i];
    }
    mu_arena_release(arena, names);
    return mu_snapshot_expect(reader, distinct);
}

bool mu_read_outfit(mu_snapshot_reader *reader, mu_arena *arena, const muster_asset *asset,
                    mu_outfit_lists *outfit) {
    saved_outfit saved;
    if (!mu_snapshot_read(reader, &saved, sizeof saved) ||
        !mu_snapshot_expect(reader, saved.item_count <= MOST_RECORDS && saved.value_count <= MOST_RECORDS &&
                                        saved.is_bound <= (uint32_t)mu_asset_has_wardrobe(asset))) {
        return false;
    }
    mu_equipped_item *equipment = MU_NEW(arena, mu_equipped_item, saved.item_count);
    mu_parameter_override *overrides = MU_NEW(arena, mu_parameter_override, saved.value_count);
    *outfit =
        (mu_outfit_lists){equipment, overrides, saved.item_count, saved.value_count, saved.is_bound != 0};
    bool valid = mu_arena_ok(arena, &reader->world->error);
    for (uint32_t i = 0; valid && i < saved.item_count; i++) {
        valid = read_item(reader, &equipment[i]);
    }
    for (uint32_t i = 0; valid && i < saved.value_count; i++) {
        valid = read_value(reader, &overrides[i]);
    }
    return valid && expect_distinct(reader, arena, equipment, saved.item_count, sizeof *equipment) &&
           expect_distinct(reader, arena, overrides, saved.value_count, sizeof *overrides);
}
