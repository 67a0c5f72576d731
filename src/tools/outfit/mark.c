// Deciding on LOD0 what each part removes and each colour tints, and carrying that to the other levels.
#include "tools/outfit/marking.h"

#include "base/assert.h"

#include <string.h>

#define CORNER_INSET 0.15F // so that a corner's sample does not land on a neighbour

// A triangle that faces the right way is preferred to the closest one, up to this much further off.
#define FACING_DETOUR 3
#define FACING_SLACK 1e-3F // in body sizes

// A triangle of a level, and one of LOD0 that it stands for in part.
typedef struct correspondence {
    uint32_t coarse;
    uint32_t fine;
} correspondence;

typedef struct marked_level {
    mu_posed_level posed;
    uint32_t *centres; // per triangle, the one of LOD0 at its centre
    MU_LIST(correspondence) correspondences;
    uint8_t *states;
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
    bool *inside; // scratch, per triangle of LOD0
} marker;

uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn) {
    MU_ASSERT(parent < fitted->conditions.count);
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

// The triangle of `to` that is closest to a point of a triangle of `from`, and faces its way if any does.
static uint32_t find_counterpart(const mu_posed_level *from, uint32_t triangle, mu_vec3 point,
                                 const mu_posed_level *to, const mu_part_bvh *bvh) {
    mu_vec3 normal = mu_corners_normal(mu_posed_level_corners(from, triangle), from->rest);
    mu_hit any = mu_bvh_closest(&bvh->occluder.bvh, point, MU_NO_TRIANGLE);
    float reach = FACING_DETOUR * any.distance + FACING_SLACK * to->body_size;
    mu_hit alike = mu_occluder_faces(&bvh->occluder, any.at.triangle, normal)
                       ? any
                       : mu_occluder_closest_facing(&bvh->occluder, point, reach, normal);
    return bvh->triangles[alike.at.triangle == MU_NO_TRIANGLE ? any.at.triangle : alike.at.triangle];
}

static bool match_part(marker *marking, marked_level *level, uint32_t part) {
    const mu_posed_level *fine = &marking->levels[0].posed;
    const mu_posed_level *coarse = &level->posed;
    mu_arena scratch = mu_job_arena(marking->job);
    mu_part_bvh fine_bvh;
    mu_part_bvh coarse_bvh;
    bool done = mu_part_bvh_init(marking->job, &scratch, fine, part, false, &fine_bvh) &&
                mu_part_bvh_init(marking->job, &scratch, coarse, part, false, &coarse_bvh);
    bool both = done && fine_bvh.triangle_count > 0 && coarse_bvh.triangle_count > 0;
    for (uint32_t i = 0; both && i < coarse_bvh.triangle_count; i++) {
        uint32_t triangle = coarse_bvh.triangles[i];
        const uint32_t *corners = mu_posed_level_corners(coarse, triangle);
        mu_vec3 centre = mu_corners_centre(corners, coarse->rest);
        level->centres[triangle] = find_counterpart(coarse, triangle, centre, fine, &fine_bvh);
        for (int j = 0; j < 3; j++) {
            mu_vec3 point = mu_lerp(coarse->rest[corners[j]], centre, CORNER_INSET);
            correspondence pair = {triangle, find_counterpart(coarse, triangle, point, fine, &fine_bvh)};
            (void)MU_LIST_PUSH(&marking->arena, &level->correspondences, pair);
        }
    }
    for (uint32_t i = 0; both && i < fine_bvh.triangle_count; i++) {
        uint32_t triangle = fine_bvh.triangles[i];
        mu_vec3 centre = mu_posed_level_centre(fine, triangle);
        correspondence pair = {find_counterpart(fine, triangle, centre, coarse, &coarse_bvh), triangle};
        (void)MU_LIST_PUSH(&marking->arena, &level->correspondences, pair);
    }
    mu_arena_clear(&scratch);
    return done && mu_job_check(marking->job, &marking->arena);
}

static bool prepare_level(marker *marking, uint32_t index) {
    marked_level *level = &marking->levels[index];
    mu_merged_level *merged = &marking->fitted->levels[index];
    level->centres = MU_NEW(&marking->arena, uint32_t, merged->triangle_count);
    level->states = MU_NEW(&marking->arena, uint8_t, merged->triangle_count);
    bool done = mu_posed_level_init(marking->job, &marking->arena, marking->fitted, index, &level->posed);
    for (uint32_t triangle = 0; done && triangle < merged->triangle_count; triangle++) {
        level->centres[triangle] = index == 0 ? triangle : 0;
        merged->conditions[triangle] = 1 + mu_posed_level_part(&level->posed, triangle);
    }
    for (uint32_t part = 0; done && index > 0 && part < marking->fitted->wardrobe->parts.count; part++) {
        done = match_part(marking, level, part);
    }
    level->tucker = done ? mu_tucker_create(marking->job, &marking->arena, &level->posed) : NULL;
    return level->tucker != NULL;
}

static void raise_state(uint8_t *state, mu_triangle_state least) {
    *state = (uint8_t)MU_MAX(*state, least);
}

static void remove_covered(const marker *marking, const uint32_t *triangles, size_t count, bool is_slimmer) {
    const marked_level *level = &marking->levels[0];
    for (size_t i = 0; i < count; i++) {
        bool is_skin = mu_posed_level_part(&level->posed, triangles[i]) == MU_BODY;
        raise_state(&level->states[triangles[i]],
                    is_slimmer && is_skin ? MU_TRIANGLE_REPLACED : MU_TRIANGLE_HIDDEN);
    }
}

static bool remove_region(const marker *marking, uint32_t part, const mu_region *region) {
    const marked_level *finest = &marking->levels[0];
    if (!mu_find_region(marking->job, &finest->posed, region, part, marking->inside)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < finest->posed.mesh.surface.triangle_count; triangle++) {
        if (marking->inside[triangle]) {
            raise_state(&finest->states[triangle],
                        region->capped ? MU_TRIANGLE_REPLACED : MU_TRIANGLE_HIDDEN);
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

// A margin is given back from what the bake chose to remove, but never from a region that was named.
static bool decide_states(const marker *marking, uint32_t part, const mu_coverage *covered) {
    const marked_level *finest = &marking->levels[0];
    bool covers = marking->fitted->wardrobe->parts.items[part].covers;
    memset(finest->states, MU_TRIANGLE_KEPT, finest->posed.mesh.surface.triangle_count);
    remove_covered(marking, covered->under.items, covered->under.count, covered->is_slimmer);
    remove_covered(marking, covered->poking.items, covered->poking.count, covered->is_slimmer);
    return remove_regions(marking, part, true) &&
           (!covered->is_slimmer || replace_under_slimmer(marking, part)) &&
           (!covers || mu_restore_margin(marking->job, &finest->posed, part, covered, finest->states)) &&
           remove_regions(marking, part, false);
}

// A coarse triangle is hidden only if all that it stands for is, which leaves no hole. A replaced one
// goes by its centre, since a cap closes the hole.
static void inherit_states(const uint8_t *fine_states, marked_level *level) {
    for (uint32_t triangle = 0; triangle < level->posed.mesh.surface.triangle_count; triangle++) {
        level->states[triangle] = fine_states[level->centres[triangle]];
    }
    for (size_t i = 0; i < level->correspondences.count; i++) {
        correspondence pair = level->correspondences.items[i];
        if (fine_states[pair.fine] == MU_TRIANGLE_KEPT && level->states[pair.coarse] == MU_TRIANGLE_HIDDEN) {
            level->states[pair.coarse] = MU_TRIANGLE_KEPT;
        }
    }
}

// A cut through a row of quads leaves a jagged edge, which shows where the skin is thicker than the part.
static void remove_jags(marked_level *level) {
    const uint8_t trimmed = MU_TRIANGLE_REPLACED + 1; // so that one jag does not make the next
    uint32_t count = level->posed.mesh.surface.triangle_count;
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        int open_edges = 0;
        for (uint32_t i = 0; level->states[triangle] == MU_TRIANGLE_KEPT && i < 3; i++) {
            uint32_t other = mu_posed_level_neighbour(&level->posed, 3 * triangle + i);
            open_edges += other != MU_NO_TRIANGLE && level->states[other] == MU_TRIANGLE_REPLACED;
        }
        level->states[triangle] = open_edges >= 2 ? trimmed : level->states[triangle];
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        level->states[triangle] = MU_MIN(level->states[triangle], MU_TRIANGLE_REPLACED);
    }
}

static bool mark_part(marker *marking, uint32_t part, const mu_coverage *covered) {
    bool done = decide_states(marking, part, covered);
    for (uint32_t index = 0; done && index < marking->level_count; index++) {
        marked_level *level = &marking->levels[index];
        inherit_states(marking->levels[0].states, level);
        remove_jags(level);
        uint32_t *conditions = level->posed.merged->conditions;
        for (uint32_t triangle = 0; triangle < level->posed.mesh.surface.triangle_count; triangle++) {
            if (level->states[triangle] != MU_TRIANGLE_KEPT) {
                conditions[triangle] =
                    mu_wardrobe_condition(marking->fitted, conditions[triangle], part, false);
            }
        }
        done =
            mu_find_caps(marking->job, &marking->arena, &level->posed, part, level->states, &level->caps) &&
            (!marking->fitted->wardrobe->parts.items[part].covers ||
             mu_tucker_add_part(level->tucker, part, level->states));
    }
    return done;
}

static bool mark_tint(marker *marking, const mu_region *region, uint8_t tint) {
    if (!mu_find_region(marking->job, &marking->levels[0].posed, region, MU_BODY, marking->inside)) {
        return false;
    }
    for (uint32_t index = 0; index < marking->level_count; index++) {
        const marked_level *level = &marking->levels[index];
        for (uint32_t corner = 0; corner < 3 * level->posed.mesh.surface.triangle_count; corner++) {
            if (marking->inside[level->centres[corner / 3]]) {
                level->posed.merged->tints[level->posed.mesh.surface.indices[corner]] = tint;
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
static void list_test_poses(marker *marking, mu_moments training) {
    const mu_wardrobe *wardrobe = marking->fitted->wardrobe;
    for (uint32_t i = 0; i < training.count; i++) {
        (void)MU_LIST_PUSH(&marking->arena, &marking->poses, (mu_test_pose){training.items[i], MU_NONE, 0});
    }
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t end = 0; parameter->morph && end < MU_COUNT(parameter->range); end++) {
            uint32_t morph = mu_outfit_morphs_find(&marking->fitted->morphs, parameter->morph);
            mu_test_pose pose = {MU_REST, (int32_t)morph, parameter->range[end]};
            if (pose.weight != marking->fitted->morphs.weights[morph]) {
                (void)MU_LIST_PUSH(&marking->arena, &marking->poses, pose);
            }
        }
    }
}

static bool finish_level(marker *marking, marked_level *level) {
    mu_fitted_wardrobe *fitted = marking->fitted;
    return mu_tucker_finish(level->tucker, &marking->poses, &fitted->model->arena,
                            &level->posed.merged->tucks) &&
           mu_add_caps(marking->job, fitted, &level->posed, &level->caps);
}

static bool mark(marker *marking, mu_moments training) {
    mu_fitted_wardrobe *fitted = marking->fitted;
    size_t part_count = fitted->wardrobe->parts.count;
    MU_ASSERT(fitted->conditions.count == 0);
    // Condition 0 always holds, and condition 1 + p says that part p is worn.
    (void)MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions, (mu_wear_condition){0});
    for (uint32_t part = 0; part < part_count; part++) {
        (void)MU_LIST_PUSH(&fitted->model->arena, &fitted->conditions,
                           (mu_wear_condition){0, (uint16_t)part, true});
    }
    list_test_poses(marking, training);
    mu_coverage *covered = MU_NEW(&marking->arena, mu_coverage, part_count);
    marking->inside = MU_NEW(&marking->arena, bool, fitted->levels[0].triangle_count);
    bool done = mu_job_check(marking->job, &fitted->model->arena);
    for (uint32_t level = 0; done && level < marking->level_count; level++) {
        done = prepare_level(marking, level);
    }
    done =
        done && mark_tints(marking) &&
        mu_find_coverage(marking->job, &marking->arena, &marking->levels[0].posed, &marking->poses, covered);
    for (uint32_t part = MU_BODY + 1; done && part < part_count; part++) {
        done = mark_part(marking, part, &covered[part]);
    }
    for (uint32_t level = 0; done && level < marking->level_count; level++) {
        done = finish_level(marking, &marking->levels[level]);
    }
    return done && mu_job_check(marking->job, &fitted->model->arena);
}

bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, mu_moments training) {
    marker marking = {job, mu_job_arena(job), fitted, .level_count = fitted->model->level_count};
    bool done = mark(&marking, training);
    mu_arena_clear(&marking.arena);
    return done;
}
