// Which parts are tested against which. Every pair that can be worn together and lies close is posed, until
// that would take quadratic time: many shirts under many coats are each tested against the body alone.
#include "tools/outfit/marking.h"

#define MOST_PARTNERS 12 // a pair is posed if either of its parts has no more than this

static bool are_close(const mu_posed_part *a, const mu_posed_part *b) {
    float reach = 2 * MU_CLOTH_REACH * a->level->body_size;
    mu_vec3 gap = mu_sub(a->bounds.min, b->bounds.max);
    mu_vec3 other_gap = mu_sub(b->bounds.min, a->bounds.max);
    return MU_MAX(MU_MAX(gap.x, gap.y), gap.z) <= reach &&
           MU_MAX(MU_MAX(other_gap.x, other_gap.y), other_gap.z) <= reach;
}

static bool names_region_of(const mu_wardrobe_part *upper, uint32_t lower) {
    for (size_t i = 0; i < upper->removes.count; i++) {
        if (upper->removes.items[i].of == lower) {
            return true;
        }
    }
    return false;
}

// Pairs of one layer are counted apart, and can go untested: whichever part is outside is meant to be.
static void thin_out(mu_arena *arena, const mu_posed_part *parts, size_t part_count,
                     mu_part_pair_list *pairs) {
    struct partners {
        uint32_t above[2], below[2];
    } *counts = MU_NEW(arena, struct partners, part_count);
    for (int pass = 0; counts && pass < 2; pass++) {
        for (size_t i = 0; i < pairs->count; i++) {
            mu_part_pair *pair = &pairs->items[i];
            bool layered = parts[pair->lower].layer < parts[pair->upper].layer;
            uint32_t *above = &counts[pair->lower].above[layered];
            uint32_t *below = &counts[pair->upper].below[layered];
            if (pair->lower == MU_BODY || pair->test == MU_PAIR_UNTESTED) {
                continue;
            }
            if (pass == 0) {
                ++*above;
                ++*below;
            } else if (MU_MIN(*above, *below) > MOST_PARTNERS) {
                pair->test = layered ? MU_PAIR_AT_REST : MU_PAIR_UNTESTED;
            }
        }
    }
}

void mu_list_part_pairs(mu_arena *arena, const mu_posed_part *parts, mu_part_pair_list *pairs) {
    const mu_wardrobe *wardrobe = parts->level->fitted->wardrobe;
    uint32_t options[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_options(wardrobe, options);
    for (uint32_t upper = MU_BODY + 1; upper < wardrobe->parts.count; upper++) {
        const mu_wardrobe_part *declared = &wardrobe->parts.items[upper];
        for (uint32_t lower = 0; !declared->left_out && lower < wardrobe->parts.count; lower++) {
            bool exclusive =
                lower == upper || (options[upper] != MUSTER_NONE && options[lower] == options[upper]);
            bool tested = declared->covers && !exclusive && parts[lower].layer <= declared->layer &&
                          parts[upper].triangle_count > 0 && are_close(&parts[upper], &parts[lower]);
            if (parts[lower].triangle_count > 0 && (tested || names_region_of(declared, lower))) {
                mu_part_pair pair = {upper, lower, .test = tested ? MU_PAIR_IN_MOTION : MU_PAIR_UNTESTED};
                (void)MU_LIST_PUSH(arena, pairs, pair);
            }
        }
    }
    thin_out(arena, parts, wardrobe->parts.count, pairs);
}
