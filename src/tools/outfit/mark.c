// Deciding on LOD0 what each part removes and each parameter paints, and carrying that to the other levels.
#include "tools/outfit/marking.h"

#include "base/assert.h"

#include <string.h>

#define SLIMMER_SHARE 0.2F // of the covered skin pokes deeply through a part that is slimmer than the body

typedef struct marked_level {
    mu_posed_level posed;
    mu_posed_part *parts;
    mu_level_match *matches; // per part
    uint8_t *states;         // of the pair in hand
    mu_cap_list caps;
    mu_tucker *tucker;
} marked_level;

typedef struct marker {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    uint32_t level_count;
    marked_level levels[MUSTER_MAX_LEVELS];
    mu_test_pose_list poses;
    uint32_t **skin_beneath; // per part: NULL until it is needed
    bool *inside;            // scratch, per triangle of LOD0, like `cover`
    uint8_t *cover;
    uint8_t *named; // the states that the regions in hand give, overlaps apart
} marker;

uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn) {
    MU_ASSERT(parent == 0 || parent < fitted->conditions.count);
    mu_wear_condition condition = {parent, (uint16_t)part, worn};
    uint64_t hash = mu_mix((uint64_t)parent << 32 | part << 1 | worn);
    mu_hash_cursor cursor = mu_hash_map_find(&fitted->condition_map, hash);
    for (uint32_t index; mu_hash_cursor_next(&cursor, &index);) {
        if (memcmp(&fitted->conditions.items[index], &condition, sizeof condition) == 0) {
            return index;
        }
    }
    uint32_t index = (uint32_t)fitted->conditions.count;
    bool added = MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions, condition) &&
                 mu_hash_map_add(&fitted->model->arena, &fitted->condition_map, hash, index);
    return added ? index : 0;
}

static bool prepare_level(marker *marking, uint32_t index) {
    muster_job *job = marking->job;
    marked_level *level = &marking->levels[index];
    mu_merged_level *merged = &marking->fitted->levels[index];
    size_t part_count = marking->fitted->wardrobe->parts.count;
    level->matches = MU_NEW(&marking->arena, mu_level_match, part_count);
    level->states = MU_NEW(&marking->arena, uint8_t, merged->triangle_count);
    bool done = mu_posed_level_init(job, &marking->arena, marking->fitted, index, &level->posed);
    level->parts = done ? mu_posed_parts_create(job, &marking->arena, &level->posed) : NULL;
    done = level->parts != NULL;
    for (uint32_t triangle = 0; done && triangle < merged->triangle_count; triangle++) {
        merged->conditions[triangle] = 1 + mu_posed_level_part(&level->posed, triangle);
    }
    for (uint32_t part = 0; done && part < part_count; part++) {
        done = mu_match_level(job, &marking->arena, &marking->levels[0].parts[part], &level->parts[part],
                              &level->matches[part]);
    }
    level->tucker = done ? mu_tucker_create(job, &marking->arena, level->parts) : NULL;
    return level->tucker != NULL;
}

static bool remove_region(const marker *marking, uint32_t part, const mu_region *region) {
    const marked_level *finest = &marking->levels[0];
    if (!mu_find_region(marking->job, finest->parts, region, part, marking->inside)) {
        return false;
    }
    uint8_t least = region->capped ? MU_TRIANGLE_REPLACED : MU_TRIANGLE_HIDDEN;
    for (uint32_t triangle = 0; triangle < finest->parts[region->of].triangle_count; triangle++) {
        if (marking->inside[triangle]) {
            finest->states[triangle] = MU_MAX(finest->states[triangle], least);
        }
    }
    return true;
}

// Removes the regions that are overlaps, or the others.
static bool remove_regions(const marker *marking, const mu_part_pair *pair, bool overlaps) {
    const mu_region_list *regions = &marking->fitted->wardrobe->parts.items[pair->upper].removes;
    bool done = true;
    for (size_t i = 0; done && i < regions->count; i++) {
        const mu_region *region = &regions->items[i];
        done = region->of != pair->lower || region->overlap != overlaps ||
               remove_region(marking, pair->upper, region);
    }
    return done;
}

// Covering alone would leave the thickest muscles standing outside such a part.
static bool replace_under_slimmer(const marker *marking, uint32_t part) {
    const mu_wardrobe_part *slim = &marking->fitted->wardrobe->parts.items[part];
    for (size_t i = 0; i < slim->removes.count; i++) {
        if (slim->removes.items[i].overlap && slim->removes.items[i].of == MU_BODY) {
            return true;
        }
    }
    if (slim->removes.count == 0) {
        mu_warn(
            marking->job,
            "%s: '%s' lies partly inside the body, so it replaces the skin alongside it; if that is meant, "
            "have it replace the region 'overlap'",
            slim->origin, slim->name);
    }
    mu_region overlap = {.origin = slim->origin, .of = MU_BODY, .overlap = true, .capped = true};
    return remove_region(marking, part, &overlap);
}

// Skin that the part removes by name says nothing of how it fits the rest.
static bool is_slimmer(const mu_posed_part *body, const uint8_t *cover, const uint8_t *named) {
    float area = 0;
    float deep_area = 0;
    for (uint32_t triangle = 0; cover && triangle < body->triangle_count; triangle++) {
        float own = cover[triangle] != MU_COVER_NONE ? mu_length(mu_posed_part_normal(body, triangle)) : 0;
        area += own;
        deep_area +=
            cover[triangle] == MU_COVER_POKING_DEEPLY && named[triangle] == MU_TRIANGLE_KEPT ? own : 0;
    }
    return deep_area > SLIMMER_SHARE * area;
}

// A margin is given back from what the bake chose to remove, but never from a region that was named.
static bool decide_states(const marker *marking, const mu_part_pair *pair, const uint8_t *cover) {
    const marked_level *finest = &marking->levels[0];
    const mu_posed_part *upper = &finest->parts[pair->upper];
    const mu_posed_part *lower = &finest->parts[pair->lower];
    memset(finest->states, MU_TRIANGLE_KEPT, lower->triangle_count);
    if (!remove_regions(marking, pair, false)) {
        return false;
    }
    memcpy(marking->named, finest->states, lower->triangle_count);
    bool slimmer = pair->lower == MU_BODY && is_slimmer(lower, cover, marking->named);
    uint8_t removed = slimmer ? MU_TRIANGLE_REPLACED : MU_TRIANGLE_HIDDEN;
    for (uint32_t triangle = 0; triangle < lower->triangle_count; triangle++) {
        finest->states[triangle] = cover && cover[triangle] != MU_COVER_NONE ? removed : MU_TRIANGLE_KEPT;
    }
    bool has_margin = pair->test == MU_PAIR_IN_MOTION && lower->layer < upper->layer;
    bool done = remove_regions(marking, pair, true) &&
                (!slimmer || replace_under_slimmer(marking, pair->upper)) &&
                (!has_margin || mu_restore_margin(marking->job, upper, lower, cover, finest->states));
    for (uint32_t triangle = 0; triangle < lower->triangle_count; triangle++) {
        finest->states[triangle] = MU_MAX(finest->states[triangle], marking->named[triangle]);
    }
    return done;
}

// A coarse triangle is hidden only if all that it stands for is, which leaves no hole. A replaced one
// goes by its centre, since a cap closes the hole.
static void inherit_states(const uint8_t *fine_states, const marked_level *level, uint32_t part) {
    const mu_level_match *match = &level->matches[part];
    for (uint32_t triangle = 0; triangle < level->parts[part].triangle_count; triangle++) {
        level->states[triangle] = fine_states[match->centres[triangle]];
    }
    for (size_t i = 0; i < match->others.count; i++) {
        mu_triangle_match pair = match->others.items[i];
        if (fine_states[pair.fine] == MU_TRIANGLE_KEPT && level->states[pair.coarse] == MU_TRIANGLE_HIDDEN) {
            level->states[pair.coarse] = MU_TRIANGLE_KEPT;
        }
    }
}

// A cut through a row of quads leaves a jagged edge, which shows where the skin is thicker than the part.
static void remove_jags(const mu_posed_part *part, uint8_t *states) {
    const uint8_t trimmed = MU_TRIANGLE_REPLACED + 1; // so that one jag does not make the next
    for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
        int open_edges = 0;
        for (uint32_t i = 0; states[triangle] == MU_TRIANGLE_KEPT && i < 3; i++) {
            uint32_t other = mu_posed_part_neighbour(part, 3 * triangle + i);
            open_edges += other != MU_NO_TRIANGLE && states[other] == MU_TRIANGLE_REPLACED;
        }
        states[triangle] = open_edges >= 2 ? trimmed : states[triangle];
    }
    for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
        states[triangle] = MU_MIN(states[triangle], MU_TRIANGLE_REPLACED);
    }
}

static bool mark_level(marker *marking, marked_level *level, const mu_part_pair *pair) {
    const mu_posed_part *lower = &level->parts[pair->lower];
    inherit_states(marking->levels[0].states, level, pair->lower);
    remove_jags(lower, level->states);
    uint32_t *conditions = level->posed.merged->conditions + lower->first_triangle;
    for (uint32_t triangle = 0; triangle < lower->triangle_count; triangle++) {
        if (level->states[triangle] != MU_TRIANGLE_KEPT) {
            conditions[triangle] =
                mu_wardrobe_condition(marking->fitted, conditions[triangle], pair->upper, false);
        }
    }
    bool tucks = pair->test != MU_PAIR_UNTESTED && lower->layer < level->parts[pair->upper].layer;
    return mu_find_caps(marking->job, &marking->arena, lower, pair->upper, level->states, &level->caps) &&
           (!tucks || mu_tucker_add_pair(level->tucker, pair, level->states));
}

// Writes the marker's `cover`, given the pair of the same upper part and the body.
static bool cover_like_skin(marker *marking, const mu_part_pair *pair, const mu_part_pair *on_body) {
    const mu_posed_part *garment = &marking->levels[0].parts[pair->lower];
    uint32_t **beneath = &marking->skin_beneath[pair->lower];
    *beneath = *beneath ? *beneath : mu_find_skin_beneath(&marking->arena, garment);
    return mu_job_check(marking->job, &marking->arena) &&
           mu_cover_like_skin(marking->job, garment, *beneath,
                              on_body->upper == pair->upper ? on_body->cover : NULL, marking->cover);
}

static bool mark_pairs(marker *marking, const mu_part_pair_list *pairs) {
    const mu_part_pair *on_body = &(const mu_part_pair){0};
    bool done = true;
    for (size_t i = 0; done && i < pairs->count; i++) {
        const mu_part_pair *pair = &pairs->items[i];
        bool at_rest = pair->test == MU_PAIR_AT_REST;
        on_body = pair->lower == MU_BODY ? pair : on_body;
        done = mu_progress(marking->job, "Layering parts", (float)i / (float)pairs->count) &&
               (!at_rest || cover_like_skin(marking, pair, on_body)) &&
               decide_states(marking, pair, at_rest ? marking->cover : pair->cover);
        for (uint32_t level = 0; done && level < marking->level_count; level++) {
            done = mark_level(marking, &marking->levels[level], pair);
        }
    }
    return done;
}

// `colour` is the parameter's number among the colours.
static void paint_triangle(const marked_level *level, uint32_t triangle,
                           const mu_wardrobe_parameter *parameter, uint32_t colour) {
    mu_merged_level *merged = level->posed.merged;
    if (parameter->type != MU_LOOK_COLOUR) {
        merged->paints[triangle].variant =
            (uint16_t)(parameter - level->posed.fitted->wardrobe->parameters.items + 1);
    } else if (mu_wardrobe_is_dye(parameter)) {
        merged->paints[triangle].dyes |= (uint16_t)(1U << colour);
    } else {
        for (int i = 0; i < 3; i++) {
            merged->tints[mu_posed_level_corners(&level->posed, triangle)[i]] = (uint8_t)(colour + 1);
        }
    }
}

static bool paint_region(const marker *marking, const mu_wardrobe_parameter *parameter, uint32_t colour,
                         const mu_region *region) {
    if (!mu_find_region(marking->job, marking->levels[0].parts, region, MU_BODY, marking->inside)) {
        return false;
    }
    const mu_wardrobe_parameter *parameters = marking->fitted->wardrobe->parameters.items;
    const mu_posed_part *finest = &marking->levels[0].parts[region->of];
    for (uint32_t triangle = 0; parameter->type != MU_LOOK_COLOUR && triangle < finest->triangle_count;
         triangle++) {
        uint16_t variant = marking->fitted->levels[0].paints[finest->first_triangle + triangle].variant;
        if (marking->inside[triangle] && variant && &parameters[variant - 1] != parameter) {
            return MU_JOB_FAIL(
                marking->job, MUSTER_ERROR_DATA,
                "%s: '%s' and '%s' both pick textures for one triangle; keep their regions apart",
                region->origin, parameter->name, parameters[variant - 1].name);
        }
    }
    for (const marked_level *level = marking->levels; level < marking->levels + marking->level_count;
         level++) {
        const mu_posed_part *part = &level->parts[region->of];
        for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
            if (marking->inside[level->matches[region->of].centres[triangle]]) {
                paint_triangle(level, part->first_triangle + triangle, parameter, colour);
            }
        }
    }
    return true;
}

static bool paint_regions(const marker *marking) {
    const mu_wardrobe *wardrobe = marking->fitted->wardrobe;
    uint32_t colour = 0;
    bool done = true;
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t j = 0; done && j < parameter->regions.count; j++) {
            const mu_region *region = &parameter->regions.items[j];
            done = wardrobe->parts.items[region->of].left_out ||
                   paint_region(marking, parameter, colour, region);
        }
        colour += parameter->type == MU_LOOK_COLOUR;
    }
    return done;
}

static bool prepare(marker *marking) {
    mu_fitted_wardrobe *fitted = marking->fitted;
    size_t part_count = fitted->wardrobe->parts.count;
    MU_ASSERT(fitted->conditions.count == 0);
    // Condition 0 always holds, and condition 1 + p says that part p is worn.
    (void)MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions, (mu_wear_condition){0});
    for (uint32_t part = 0; part < part_count; part++) {
        (void)mu_wardrobe_condition(fitted, 0, part, true);
    }
    marking->skin_beneath = MU_NEW(&marking->arena, uint32_t *, part_count);
    marking->inside = MU_NEW(&marking->arena, bool, fitted->levels[0].triangle_count);
    marking->named = MU_NEW(&marking->arena, uint8_t, fitted->levels[0].triangle_count);
    marking->cover = MU_NEW(&marking->arena, uint8_t, fitted->levels[0].triangle_count);
    bool done = mu_job_check(marking->job, &fitted->model->arena);
    for (uint32_t level = 0; done && level < marking->level_count; level++) {
        done = prepare_level(marking, level);
    }
    return done;
}

static bool mark(marker *marking, mu_moments training) {
    muster_job *job = marking->job;
    if (!prepare(marking) || !paint_regions(marking)) {
        return false;
    }
    mu_warn_of_stray_parts(job, marking->levels[0].parts);
    mu_part_pair_list pairs = {0};
    mu_list_part_pairs(&marking->arena, marking->levels[0].parts, &pairs);
    mu_list_cover_poses(&marking->arena, marking->fitted, training, &marking->poses);
    if (!mu_job_check(job, &marking->arena) ||
        !mu_find_coverage(job, &marking->arena, marking->levels[0].parts, &marking->poses, &pairs) ||
        !mark_pairs(marking, &pairs)) {
        return false;
    }
    mu_add_tuck_poses(&marking->arena, &marking->levels[0].posed, training, &marking->poses);
    bool done = mu_job_check(job, &marking->arena);
    for (marked_level *level = marking->levels; done && level < marking->levels + marking->level_count;
         level++) {
        done = mu_tucker_finish(level->tucker, &marking->poses, marking->fitted) &&
               mu_add_caps(job, marking->fitted, &level->posed, &level->caps);
    }
    return done && mu_job_check(job, &marking->fitted->model->arena);
}

bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, mu_moments training) {
    marker marking = {job, mu_job_arena(job), fitted, .level_count = fitted->model->level_count};
    bool done = mark(&marking, training);
    mu_arena_clear(&marking.arena);
    return done;
}
