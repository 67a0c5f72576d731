// Any split draws the right triangles, and a good one takes few draws. Triangles that depend on the same
// parts form a class. The classes are packed into zones, the most varied first, by counting the different
// pieces that each zone would have over a sample of random looks.
#include "runtime/outfit/rebuild_zones.h"

#include "base/intern.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES 256
#define SAMPLE_WORDS (SAMPLES / 64)
#define MOST_COUNTABLE (SAMPLES / 2) // pieces; past this, the sample hides what a further class would add

typedef struct sample_set {
    uint64_t bits[SAMPLE_WORDS];
} sample_set;

// For each sample, a sum of hashes of all that decides the piece; 0 if nothing shows. Joining two adds them
// up.
typedef struct piece_hashes {
    uint32_t of[SAMPLES];
} piece_hashes;

typedef struct triangle_class {
    piece_hashes hashes;
    uint32_t piece_count;
    uint32_t latest_range; // that has been added to the hashes, plus one
    uint32_t zone;
} triangle_class;

typedef struct zone_finder {
    mu_arena scratch;
    const mu_wardrobe_asset *wardrobe;
    const mu_stored_source_mesh *stored;
    muster_mesh mesh;
    sample_set *worn;          // per part
    sample_set *holds;         // per condition
    uint32_t *condition_parts; // per condition: a bit for each part that it tests
    uint32_t *first_tucks;     // per vertex, or MUSTER_NONE
    mu_intern_table part_sets; // whose indices are those of the classes
    MU_LIST(triangle_class) classes;
    uint32_t *class_of; // per triangle
} zone_finder;

static void sample_looks(zone_finder *work) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        uint32_t items[MU_MAX_WARDROBE_SLOTS];
        mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
        mu_wardrobe_asset_random_look(wardrobe, sample, items, values);
        for (uint32_t slot = 0; slot < wardrobe->slot_names.count; slot++) {
            mu_wardrobe_asset_write_values(wardrobe, items[slot], slot, values);
        }
        uint32_t key[MU_MAX_KEY_WORDS];
        float tints[4 * MU_MAX_WARDROBE_COLOURS];
        mu_wardrobe_asset_describe_look(wardrobe, values, key, tints);
        for (uint32_t part = 0; part < wardrobe->part_count; part++) {
            work->worn[part].bits[sample / 64] |= (uint64_t)(key[part / 32] >> part % 32 & 1) << sample % 64;
        }
    }
}

static uint32_t *parts_of(const zone_finder *work, uint32_t condition) {
    return work->condition_parts + (size_t)condition * work->wardrobe->part_words;
}

static void sample_conditions(zone_finder *work) {
    memset(work->holds, 0xFF, sizeof *work->holds);
    for (uint32_t i = 1; i < work->wardrobe->condition_count; i++) {
        mu_wear_condition condition = work->wardrobe->conditions[i];
        for (int word = 0; word < SAMPLE_WORDS; word++) {
            uint64_t worn = work->worn[condition.part].bits[word];
            work->holds[i].bits[word] =
                work->holds[condition.parent].bits[word] & (condition.worn ? worn : ~worn);
        }
        memcpy(parts_of(work, i), parts_of(work, condition.parent),
               work->wardrobe->part_words * sizeof(uint32_t));
        parts_of(work, i)[condition.part / 32] |= 1U << condition.part % 32;
    }
}

// The tucks of a triangle's corner, deepest first.
static mu_stored_range corner_tucks(const zone_finder *work, size_t corner) {
    uint32_t vertex = mu_index_at(work->mesh.indices, work->mesh.index_size, corner);
    mu_stored_range all = work->stored->tucks;
    mu_stored_range own = {work->first_tucks[vertex], 0};
    while (own.first != MUSTER_NONE && own.first + own.count < all.first + all.count &&
           work->wardrobe->tucks[own.first + own.count].vertex == vertex) {
        own.count++;
    }
    return own;
}

// NULL if memory ran out.
static triangle_class *classify(zone_finder *work, size_t triangle, uint32_t condition) {
    uint32_t words = work->wardrobe->part_words;
    uint32_t parts[MU_MAX_WARDROBE_PARTS / 32];
    memcpy(parts, parts_of(work, condition), words * sizeof *parts);
    for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        mu_stored_range tucks = corner_tucks(work, corner);
        for (uint32_t i = 0; i < tucks.count; i++) {
            uint32_t part = work->wardrobe->tucks[tucks.first + i].part;
            for (uint32_t word = 0; part >= MU_TUCK_CONDITION && word < words; word++) {
                parts[word] |= parts_of(work, part - MU_TUCK_CONDITION)[word];
            }
            if (part < MU_TUCK_CONDITION) {
                parts[part / 32] |= 1U << part % 32;
            }
        }
    }
    const void *set = mu_intern(&work->scratch, &work->part_sets, parts, words * sizeof *parts);
    if (!set || (mu_interned_of(set)->ref_count == 1 &&
                 !MU_LIST_PUSH(&work->scratch, &work->classes, (triangle_class){0}))) {
        return NULL;
    }
    work->class_of[triangle] = mu_interned_of(set)->index;
    return &work->classes.items[work->class_of[triangle]];
}

// Tells the samples in the set from all others.
static void distinguish(piece_hashes *hashes, const sample_set *set) {
    uint32_t hash = (uint32_t)mu_hash_words(0, set, sizeof *set) | 1;
    for (int word = 0; word < SAMPLE_WORDS; word++) {
        uint32_t *sum = hashes->of + 64 * (size_t)word;
        for (uint64_t bits = set->bits[word]; bits; bits >>= 1) {
            *sum++ += bits & 1 ? hash : 0;
        }
    }
}

static void distinguish_tucks(const zone_finder *work, size_t corner, sample_set untucked,
                              piece_hashes *hashes) {
    mu_stored_range tucks = corner_tucks(work, corner);
    for (uint32_t i = 0; i < tucks.count; i++) {
        uint32_t part = work->wardrobe->tucks[tucks.first + i].part;
        sample_set tucked =
            part >= MU_TUCK_CONDITION ? work->holds[part - MU_TUCK_CONDITION] : work->worn[part];
        for (int word = 0; word < SAMPLE_WORDS; word++) {
            tucked.bits[word] &= untucked.bits[word];
            untucked.bits[word] &= ~tucked.bits[word];
        }
        distinguish(hashes, &tucked);
    }
}

static bool find_classes(zone_finder *work) {
    mu_stored_range tucks = work->stored->tucks;
    for (uint32_t i = tucks.first + tucks.count; i-- > tucks.first;) {
        work->first_tucks[work->wardrobe->tucks[i].vertex] = i;
    }
    size_t triangle = 0;
    for (uint32_t i = 0; i < work->stored->triangle_ranges.count; i++) {
        mu_stored_triangle_range range =
            work->wardrobe->triangle_ranges[work->stored->triangle_ranges.first + i];
        for (size_t end = triangle + range.triangle_count; triangle < end; triangle++) {
            triangle_class *found = classify(work, triangle, range.condition);
            if (!found) {
                return false;
            }
            if (found->latest_range != i + 1) {
                found->latest_range = i + 1;
                distinguish(&found->hashes, &work->holds[range.condition]);
            }
            for (size_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
                distinguish_tucks(work, corner, work->holds[range.condition], &found->hashes);
            }
        }
    }
    return true;
}

// Of the two, joined.
static uint32_t count_pieces(const piece_hashes *first, const piece_hashes *second) {
    uint32_t seen[2 * SAMPLES] = {0};
    uint32_t count = 0;
    for (int i = 0; i < SAMPLES; i++) {
        uint32_t hash = first->of[i] + second->of[i];
        size_t slot = mu_mix(hash) % MU_COUNT(seen);
        while (seen[slot] != 0 && seen[slot] != hash) {
            slot = (slot + 1) % MU_COUNT(seen);
        }
        count += seen[slot] != hash;
        seen[slot] = hash;
    }
    return count;
}

static int compare_classes(const void *left, const void *right) {
    const triangle_class *a = *(const triangle_class *const *)left;
    const triangle_class *b = *(const triangle_class *const *)right;
    if (a->piece_count != b->piece_count) {
        return a->piece_count > b->piece_count ? -1 : 1;
    }
    return a < b ? -1 : a > b;
}

// The zone that it adds the fewest pieces to; or `count`, if it would add fewer as a zone of its own.
static uint32_t choose_zone(const triangle_class *zones, uint32_t count, const triangle_class *added) {
    bool has_room = count < MU_MAX_ZONES;
    uint32_t best = has_room ? count : 0;
    int32_t least = has_room ? (int32_t)added->piece_count + 1 : INT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t joined = count_pieces(&zones[i].hashes, &added->hashes);
        int32_t growth = (int32_t)joined - (int32_t)zones[i].piece_count;
        if (growth < least && (joined <= MOST_COUNTABLE || !has_room)) {
            least = growth;
            best = i;
        }
    }
    return best;
}

// Returns the number of zones.
static uint32_t pack_classes(zone_finder *work) {
    triangle_class **order = MU_NEW(&work->scratch, triangle_class *, work->classes.count);
    triangle_class *zones = MU_NEW(&work->scratch, triangle_class, MU_MAX_ZONES);
    if (work->scratch.failed) {
        return 0;
    }
    for (size_t i = 0; i < work->classes.count; i++) {
        order[i] = &work->classes.items[i];
        order[i]->piece_count = count_pieces(&order[i]->hashes, &zones->hashes); // which are still zero
    }
    qsort((void *)order, work->classes.count, sizeof *order, compare_classes);
    uint32_t count = 0;
    for (size_t i = 0; i < work->classes.count; i++) {
        order[i]->zone = choose_zone(zones, count, order[i]);
        count += order[i]->zone == count;
        triangle_class *zone = &zones[order[i]->zone];
        zone->piece_count = count_pieces(&zone->hashes, &order[i]->hashes);
        for (int sample = 0; sample < SAMPLES; sample++) {
            zone->hashes.of[sample] += order[i]->hashes.of[sample];
        }
    }
    return count;
}

// Copies the zone's triangles, in their order, and returns where the next zone's go.
static uint8_t *gather_zone(const zone_finder *work, mu_arena *arena, uint32_t number, uint8_t *to,
                            mu_zone *zone) {
    size_t size = 3 * (size_t)work->mesh.index_size;
    MU_LIST(mu_stored_triangle_range) ranges = {0};
    zone->indices = to;
    size_t triangle = 0;
    for (uint32_t i = 0; i < work->stored->triangle_ranges.count; i++) {
        mu_stored_triangle_range range =
            work->wardrobe->triangle_ranges[work->stored->triangle_ranges.first + i];
        mu_stored_triangle_range kept = {range.condition, 0};
        for (size_t end = triangle + range.triangle_count; triangle < end; triangle++) {
            if (work->classes.items[work->class_of[triangle]].zone == number) {
                memcpy(to, (const uint8_t *)work->mesh.indices + triangle * size, size);
                to += size;
                kept.triangle_count++;
            }
        }
        if (kept.triangle_count > 0) {
            (void)MU_LIST_PUSH(arena, &ranges, kept);
        }
    }
    zone->ranges = ranges.items;
    zone->range_count = (uint32_t)ranges.count;
    return to;
}

static const mu_zone_list *find_zones(zone_finder *work, mu_vertex_store *store) {
    const mu_wardrobe_asset *wardrobe = work->wardrobe;
    work->worn = MU_NEW(&work->scratch, sample_set, wardrobe->part_count);
    work->holds = MU_NEW(&work->scratch, sample_set, wardrobe->condition_count);
    work->condition_parts =
        mu_arena_allocate(&work->scratch, wardrobe->condition_count, wardrobe->part_words * sizeof(uint32_t));
    work->first_tucks = mu_arena_unset_indices(&work->scratch, work->mesh.vertex_count);
    work->class_of = MU_NEW(&work->scratch, uint32_t, work->mesh.index_count / 3);
    if (work->scratch.failed) {
        return NULL;
    }
    sample_looks(work);
    sample_conditions(work);
    uint32_t count = find_classes(work) ? pack_classes(work) : 0;
    if (work->scratch.failed) {
        return NULL;
    }
    size_t bytes = (size_t)work->mesh.index_count * work->mesh.index_size;
    mu_zone_list *list = MU_NEW(&store->arena, mu_zone_list, 1);
    uint8_t *indices = MU_NEW(&store->arena, uint8_t, bytes);
    for (; !store->arena.failed && list->count < count; list->count++) {
        indices = gather_zone(work, &store->arena, list->count, indices, &list->zones[list->count]);
    }
    mu_vertex_store_count(store, bytes);
    return store->arena.failed ? NULL : list;
}

const mu_zone_list *mu_source_zones(mu_vertex_store *store, const mu_wardrobe_asset *wardrobe,
                                    uint32_t source) {
    mu_monitor_lock(&store->lock);
    if (!store->zones[source]) {
        zone_finder work = {mu_arena_make(&store->arena.allocator), wardrobe,
                            &wardrobe->source_meshes[source],
                            .mesh = mu_wardrobe_asset_source_mesh(wardrobe, source)};
        store->zones[source] = find_zones(&work, store);
        store->arena.failed = false;
        mu_arena_clear(&work.scratch);
    }
    const mu_zone_list *found = store->zones[source];
    mu_monitor_unlock(&store->lock);
    return found;
}
