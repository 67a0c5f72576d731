// Deciding on LOD0 what each part removes and each colour tints, and carrying that to the other levels.
#include "tools/outfit/marking.h"

#include <string.h>

#define CORNER_INSET 0.15F // so that a corner's sample does not land on a neighbour

// A triangle of a level, and one of LOD0 that it stands for in part.
typedef struct kinship {
    uint32_t coarse;
    uint32_t fine;
} kinship;

typedef struct marked_level {
    mu_dummy dummy;
    uint32_t *centres; // for each triangle, the one of LOD0 at its centre
    MU_LIST(kinship) kin;
    uint8_t *fates;
    mu_cap_list caps;
    mu_tucker *tucker;
} marked_level;

typedef struct marker {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    uint32_t level_count;
    marked_level levels[MUSTER_MAX_LEVELS];
    mu_trial_list trials;
    bool *inside; // scratch: a triangle of LOD0
} marker;

uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn) {
    // The parts are marked in turn, so a match is among the newest.
    for (size_t i = fitted->conditions.count - 1; i > 0 && fitted->conditions.items[i].part == part; i--) {
        if (fitted->conditions.items[i].parent == parent && fitted->conditions.items[i].worn == worn) {
            return (uint32_t)i;
        }
    }
    mu_wear_condition condition = {parent, (uint16_t)part, worn};
    bool added = MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions, condition);
    return added ? (uint32_t)fitted->conditions.count - 1 : 0;
}

typedef struct likeness {
    const mu_dummy *dummy;
    const mu_shell *shell;
    mu_vec3 normal;
} likeness;

static bool faces_alike(void *context, uint32_t candidate) {
    const likeness *wanted = context;
    const uint32_t *corners = mu_dummy_corners(wanted->dummy, wanted->shell->triangles[candidate]);
    return mu_dot(mu_corners_normal(corners, wanted->dummy->rest), wanted->normal) > 0;
}

// The triangle of `to` that is closest to a point of a triangle of `from`, and faces its way if any does.
static uint32_t find_counterpart(const mu_dummy *from, uint32_t triangle, mu_vec3 point, const mu_dummy *to,
                                 const mu_shell *shell) {
    likeness wanted = {to, shell, mu_corners_normal(mu_dummy_corners(from, triangle), from->rest)};
    mu_hit any = mu_bvh_closest(&shell->tree, point, MU_NO_TRIANGLE);
    mu_bvh_query query = {point, MU_NO_TRIANGLE, 3 * any.distance + 1e-3F * to->size, faces_alike, &wanted};
    mu_hit alike = faces_alike(&wanted, any.at.triangle) ? any : mu_bvh_search(&shell->tree, &query);
    return shell->triangles[alike.at.triangle == MU_NO_TRIANGLE ? any.at.triangle : alike.at.triangle];
}

static bool relate_part(marker *marking, marked_level *level, uint32_t part) {
    const mu_dummy *fine = &marking->levels[0].dummy;
    const mu_dummy *coarse = &level->dummy;
    mu_arena scratch = mu_job_arena(marking->job);
    mu_shell fine_shell;
    mu_shell coarse_shell;
    bool done = mu_shell_init(marking->job, &scratch, fine, part, false, &fine_shell) &&
                mu_shell_init(marking->job, &scratch, coarse, part, false, &coarse_shell);
    bool both = done && fine_shell.triangle_count > 0 && coarse_shell.triangle_count > 0;
    for (uint32_t i = 0; both && i < coarse_shell.triangle_count; i++) {
        uint32_t triangle = coarse_shell.triangles[i];
        const uint32_t *corners = mu_dummy_corners(coarse, triangle);
        mu_vec3 centre = mu_corners_centre(corners, coarse->rest);
        level->centres[triangle] = find_counterpart(coarse, triangle, centre, fine, &fine_shell);
        for (int j = 0; j < 3; j++) {
            mu_vec3 point = mu_lerp(coarse->rest[corners[j]], centre, CORNER_INSET);
            kinship pair = {triangle, find_counterpart(coarse, triangle, point, fine, &fine_shell)};
            (void)MU_LIST_PUSH(&marking->arena, &level->kin, pair);
        }
    }
    for (uint32_t i = 0; both && i < fine_shell.triangle_count; i++) {
        uint32_t triangle = fine_shell.triangles[i];
        mu_vec3 centre = mu_corners_centre(mu_dummy_corners(fine, triangle), fine->rest);
        kinship pair = {find_counterpart(fine, triangle, centre, coarse, &coarse_shell), triangle};
        (void)MU_LIST_PUSH(&marking->arena, &level->kin, pair);
    }
    mu_arena_clear(&scratch);
    return done && mu_job_check(marking->job, &marking->arena);
}

static bool prepare_level(marker *marking, uint32_t index) {
    marked_level *level = &marking->levels[index];
    mu_merged_level *merged = &marking->fitted->levels[index];
    level->centres = MU_NEW(&marking->arena, uint32_t, merged->triangle_count);
    level->fates = MU_NEW(&marking->arena, uint8_t, merged->triangle_count);
    bool done = mu_dummy_init(marking->job, &marking->arena, marking->fitted, index, &level->dummy);
    for (uint32_t triangle = 0; done && triangle < merged->triangle_count; triangle++) {
        level->centres[triangle] = index == 0 ? triangle : 0;
        merged->conditions[triangle] = 1 + mu_dummy_part(&level->dummy, triangle);
    }
    for (uint32_t part = 0; done && index > 0 && part < marking->fitted->wardrobe->parts.count; part++) {
        done = relate_part(marking, level, part);
    }
    level->tucker = done ? mu_tucker_create(marking->job, &marking->arena, &level->dummy) : NULL;
    return level->tucker != NULL;
}

static void raise_fate(uint8_t *fate, mu_fate least) {
    *fate = (uint8_t)MU_MAX(*fate, least);
}

static void remove_covered(const marker *marking, const uint32_t *triangles, size_t count, bool is_slimmer) {
    const marked_level *level = &marking->levels[0];
    for (size_t i = 0; i < count; i++) {
        bool is_skin = mu_dummy_part(&level->dummy, triangles[i]) == MU_BODY;
        raise_fate(&level->fates[triangles[i]], is_slimmer && is_skin ? MU_REPLACED : MU_HIDDEN);
    }
}

static bool remove_region(const marker *marking, uint32_t part, const mu_region *region) {
    const marked_level *finest = &marking->levels[0];
    if (!mu_find_region(marking->job, &finest->dummy, region, part, marking->inside)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < finest->dummy.surface.triangle_count; triangle++) {
        if (marking->inside[triangle]) {
            raise_fate(&finest->fates[triangle], region->capped ? MU_REPLACED : MU_HIDDEN);
        }
    }
    return true;
}

// Removes the part's regions that are overlaps, or the others.
static bool remove_regions(const marker *marking, uint32_t part, bool overlaps) {
    const mu_region_list *regions = &marking->fitted->wardrobe->parts.items[part].removes;
    bool done = true;
    for (size_t i = 0; done && i < regions->count; i++) {
        done = regions->items[i].overlap != overlaps || remove_region(marking, part, &regions->items[i]);
    }
    return done;
}

// Covering alone would leave the thickest muscles standing outside such a part.
static bool make_room_for_slimmer(const marker *marking, uint32_t part) {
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

// A margin is given back from what the bake chose to remove, but never from a region that was named.
static bool decide_fates(const marker *marking, uint32_t part, const mu_covered *covered) {
    const marked_level *finest = &marking->levels[0];
    bool covers = marking->fitted->wardrobe->parts.items[part].covers;
    memset(finest->fates, MU_KEPT, finest->dummy.surface.triangle_count);
    remove_covered(marking, covered->under.items, covered->under.count, covered->is_slimmer);
    remove_covered(marking, covered->poking.items, covered->poking.count, covered->is_slimmer);
    return remove_regions(marking, part, true) &&
           (!covered->is_slimmer || make_room_for_slimmer(marking, part)) &&
           (!covers || mu_restore_margin(marking->job, &finest->dummy, part, covered, finest->fates)) &&
           remove_regions(marking, part, false);
}

// A coarse triangle is hidden only if all that it stands for is, which leaves no hole. A replaced one
// goes by its centre, since a cap closes the hole.
static void inherit_fates(const uint8_t *fine_fates, marked_level *level) {
    for (uint32_t triangle = 0; triangle < level->dummy.surface.triangle_count; triangle++) {
        level->fates[triangle] = fine_fates[level->centres[triangle]];
    }
    for (size_t i = 0; i < level->kin.count; i++) {
        kinship pair = level->kin.items[i];
        if (fine_fates[pair.fine] == MU_KEPT && level->fates[pair.coarse] == MU_HIDDEN) {
            level->fates[pair.coarse] = MU_KEPT;
        }
    }
}

// A cut through a row of quads leaves a saw's edge, which shows where the skin is thicker than the part.
static void trim_teeth(marked_level *level) {
    const uint8_t trimmed = MU_REPLACED + 1; // so that one tooth does not make the next
    uint32_t count = level->dummy.surface.triangle_count;
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        int open_edges = 0;
        for (size_t i = 0; level->fates[triangle] == MU_KEPT && i < 3; i++) {
            uint32_t other = level->dummy.neighbours[3 * (size_t)triangle + i];
            open_edges += other != MU_NO_TRIANGLE && level->fates[other] == MU_REPLACED;
        }
        level->fates[triangle] = open_edges >= 2 ? trimmed : level->fates[triangle];
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        level->fates[triangle] = MU_MIN(level->fates[triangle], MU_REPLACED);
    }
}

static bool mark_part(marker *marking, uint32_t part, const mu_covered *covered) {
    bool done = decide_fates(marking, part, covered);
    for (uint32_t index = 0; done && index < marking->level_count; index++) {
        marked_level *level = &marking->levels[index];
        inherit_fates(marking->levels[0].fates, level);
        trim_teeth(level);
        uint32_t *conditions = level->dummy.merged->conditions;
        for (uint32_t triangle = 0; triangle < level->dummy.surface.triangle_count; triangle++) {
            if (level->fates[triangle] != MU_KEPT) {
                conditions[triangle] =
                    mu_wardrobe_condition(marking->fitted, conditions[triangle], part, false);
            }
        }
        done = mu_find_caps(marking->job, &marking->arena, &level->dummy, part, level->fates, &level->caps) &&
               (!marking->fitted->wardrobe->parts.items[part].covers ||
                mu_tucker_add_part(level->tucker, part, level->fates));
    }
    return done;
}

static bool mark_tint(marker *marking, const mu_region *region, uint8_t tint) {
    if (!mu_find_region(marking->job, &marking->levels[0].dummy, region, MU_BODY, marking->inside)) {
        return false;
    }
    for (uint32_t index = 0; index < marking->level_count; index++) {
        const marked_level *level = &marking->levels[index];
        for (uint32_t corner = 0; corner < 3 * level->dummy.surface.triangle_count; corner++) {
            if (marking->inside[level->centres[corner / 3]]) {
                level->dummy.merged->tints[level->dummy.surface.indices[corner]] = tint;
            }
        }
    }
    return true;
}

static bool mark_tints(marker *marking) {
    const mu_wardrobe *wardrobe = marking->fitted->wardrobe;
    uint8_t tint = 0;
    bool done = true;
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        tint += parameter->type == MU_LOOK_COLOUR;
        for (size_t j = 0; done && j < parameter->regions.count; j++) {
            done = mark_tint(marking, &parameter->regions.items[j], tint);
        }
    }
    return done;
}

// The training poses, and both ends of every float.
static void list_trials(marker *marking, const mu_training *training) {
    const mu_wardrobe *wardrobe = marking->fitted->wardrobe;
    for (uint32_t i = 0; i < training->count; i++) {
        (void)MU_LIST_PUSH(&marking->arena, &marking->trials, (mu_trial){training->moments[i], MU_NONE, 0});
    }
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t end = 0; parameter->morph && end < MU_COUNT(parameter->range); end++) {
            uint32_t morph = mu_wardrobe_find_morph(marking->fitted, parameter->morph);
            mu_trial trial = {MU_REST, (int32_t)morph, parameter->range[end]};
            if (trial.weight != marking->fitted->morph_weights[morph]) {
                (void)MU_LIST_PUSH(&marking->arena, &marking->trials, trial);
            }
        }
    }
}

static bool finish_level(marker *marking, marked_level *level) {
    mu_fitted_wardrobe *fitted = marking->fitted;
    return mu_tucker_finish(level->tucker, &marking->trials, &fitted->model->arena,
                            &level->dummy.merged->tucks) &&
           mu_add_caps(marking->job, fitted, &level->dummy, &level->caps);
}

static bool mark(marker *marking, const mu_training *training) {
    mu_fitted_wardrobe *fitted = marking->fitted;
    size_t part_count = fitted->wardrobe->parts.count;
    (void)MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions, (mu_wear_condition){0});
    for (uint32_t part = 0; part < part_count; part++) {
        (void)MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions,
                           (mu_wear_condition){0, (uint16_t)part, true});
    }
    list_trials(marking, training);
    mu_covered *covered = MU_NEW(&marking->arena, mu_covered, part_count);
    marking->inside = MU_NEW(&marking->arena, bool, fitted->levels[0].triangle_count);
    bool done = mu_job_check(marking->job, &fitted->model->arena);
    for (uint32_t level = 0; done && level < marking->level_count; level++) {
        done = prepare_level(marking, level);
    }
    done =
        done && mark_tints(marking) &&
        mu_find_covered(marking->job, &marking->arena, &marking->levels[0].dummy, &marking->trials, covered);
    for (uint32_t part = MU_BODY + 1; done && part < part_count; part++) {
        done = mark_part(marking, part, &covered[part]);
    }
    for (uint32_t level = 0; done && level < marking->level_count; level++) {
        done = finish_level(marking, &marking->levels[level]);
    }
    return done && mu_job_check(marking->job, &fitted->model->arena);
}

bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, const mu_training *training) {
    mu_arena home = mu_job_arena(job);
    marker *marking = MU_NEW(&home, marker, 1);
    bool done = mu_job_check(job, &home);
    if (done) {
        *marking = (marker){job, mu_job_arena(job), fitted, .level_count = fitted->model->level_count};
        done = mark(marking, training);
        mu_arena_clear(&marking->arena);
    }
    mu_arena_clear(&home);
    return done;
}
