// Which triangles a part covers. One is covered in a pose if the part lies over it, and blocks rays
// that leave it almost flat in every direction. The flat rays keep the skin that shows inside a cuff.
#include "tools/outfit/marking.h"

#include "base/assert.h"
#include "tools/mesh/disjoint_sets.h"

#include <string.h>

// In body sizes.
#define OVER_REACH 0.08F   // how far above a triangle the part may be
#define UNDER_REACH 0.025F // how far through the part an inner layer may poke
#define DEEP_POKE 0.004F   // more than a loose fit explains: the part was made for a slimmer body
#define FLAT_REACH 0.5F    // the length of a sleeve or a trouser leg
#define OWN_SKIN 0.02F     // a flat ray has left the skin that it started under by here
#define CLEARANCE 0.0005F  // the ray down starts this high, so that cloth on the very skin is not missed

#define FLAT_RAYS 8
#define FLAT_RAY_RISE 0.17F // about 10 degrees
#define CORNER_INSET 0.05F  // of the way to the centre, so that a ray does not run along an edge
#define SLIMMER_SHARE 0.2F  // of the covered skin pokes deeply through a part that is slimmer than the body
#define OPENING_SHARE 0.25F // of an island of skin is exposed in motion, if it lies behind a real opening
#define TRIANGLES_PER_TASK 64

typedef enum exposure {
    EXPOSED,           // nothing lies over it or under it at rest
    EXPOSED_IN_MOTION, // the same, in some other pose
    SEEN_FROM_SIDE,    // the part lies over it, but a flat ray escapes
    COVERED,
    POKING,
    POKING_DEEPLY
} exposure;

typedef struct candidate {
    uint32_t triangle;
    exposure at_rest;
    exposure latest; // once this is exposed, the triangle is tested no more
} candidate;

typedef MU_LIST(candidate) candidate_list;

typedef struct cover_test {
    const mu_posed_level *posed;
    const mu_part_bvh *cloth;
    const mu_part_bvh *body;
    uint32_t layer;
    candidate *candidates;
} cover_test;

static bool is_covered(exposure found) {
    return found >= COVERED;
}

// The body blocks the view too: a ray may run up inside it, and out through the collar.
static bool escapes(const cover_test *test, mu_vec3 point, mu_vec3 direction) {
    float size = test->posed->body_size;
    mu_vec3 beyond = mu_add_scaled(point, direction, OWN_SKIN * size);
    return !mu_occluder_blocks(&test->cloth->occluder, point, direction, FLAT_REACH * size, MU_ANY_FACING) &&
           !mu_occluder_blocks(&test->body->occluder, beyond, direction, FLAT_REACH * size, MU_ANY_FACING);
}

static bool blocks_flat_rays(const cover_test *test, mu_vec3 point, mu_vec3 normal) {
    mu_vec3 across = mu_normalize(mu_cross(normal, fabsf(normal.y) < 0.9F ? mu_v3(0, 1, 0) : mu_v3(1, 0, 0)));
    mu_vec3 along = mu_cross(normal, across);
    for (int i = 0; i < FLAT_RAYS; i++) {
        float angle = 2 * MU_PI * (float)i / FLAT_RAYS;
        mu_vec3 flat = mu_add_scaled(mu_scale(across, cosf(angle)), along, sinf(angle));
        if (escapes(test, point, mu_add_scaled(flat, normal, FLAT_RAY_RISE))) {
            return false;
        }
    }
    return true;
}

static exposure test_point(const cover_test *test, mu_vec3 point, mu_vec3 normal, bool may_poke) {
    float size = test->posed->body_size;
    bool is_over = mu_occluder_blocks(&test->cloth->occluder, point, normal, OVER_REACH * size, normal);
    if (is_over && blocks_flat_rays(test, point, normal)) {
        return COVERED;
    }
    point = mu_add_scaled(point, normal, CLEARANCE * size);
    float depth =
        may_poke ? mu_poke_depth(test->cloth, test->body, point, normal, UNDER_REACH * size) : INFINITY;
    if (!isinf(depth)) {
        return depth > DEEP_POKE * size ? POKING_DEEPLY : POKING;
    }
    if (is_over) {
        return SEEN_FROM_SIDE;
    }
    return test->posed->at_rest ? EXPOSED : EXPOSED_IN_MOTION;
}

static uint32_t layer_of(const mu_posed_level *posed, uint32_t triangle) {
    return posed->fitted->wardrobe->parts.items[mu_posed_level_part(posed, triangle)].layer;
}

static void test_triangle(const cover_test *test, candidate *tested) {
    const uint32_t *corners = mu_posed_level_corners(test->posed, tested->triangle);
    const mu_vec3 *positions = test->posed->mesh.positions;
    mu_vec3 centre = mu_corners_centre(corners, positions);
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, positions));
    if (!is_covered(tested->latest) || mu_dot(normal, normal) == 0) {
        return; // where it has no area, its neighbours decide
    }
    // Between parts of one layer, whichever is outside is meant to be.
    bool may_poke = layer_of(test->posed, tested->triangle) < test->layer;
    exposure found = test_point(test, centre, normal, may_poke);
    tested->at_rest = test->posed->at_rest ? found : tested->at_rest;
    for (int i = 0; test->posed->at_rest && found != EXPOSED && i < 3; i++) {
        exposure corner =
            test_point(test, mu_lerp(positions[corners[i]], centre, CORNER_INSET), normal, may_poke);
        tested->at_rest = MU_MAX(tested->at_rest, corner);
        found = MU_MIN(found, corner);
    }
    // Poking through at rest looks worse than missing from a sidelong glimpse. Nor is it a sign of an
    // opening.
    if (tested->at_rest >= POKING && found != EXPOSED) {
        found = found == EXPOSED_IN_MOTION ? SEEN_FROM_SIDE : COVERED;
    }
    tested->latest = found;
}

static void test_range(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const cover_test *test = context;
    (void)worker;
    for (uint32_t i = begin; i < end; i++) {
        test_triangle(test, &test->candidates[i]);
    }
}

// Flags the parts that are never worn with `part`, being other choices of the one option that shows both.
static void find_exclusive_parts(const mu_wardrobe *wardrobe, uint32_t part, bool *exclusive) {
    uint32_t mentions[MU_MAX_WARDROBE_PARTS] = {0};
    const mu_wardrobe_parameter *option = NULL;
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t j = 0; j < parameter->parts.count; j++) {
            mentions[parameter->parts.items[j]]++;
            option =
                parameter->parts.items[j] == part && parameter->type == MU_LOOK_OPTION ? parameter : option;
        }
    }
    for (size_t i = 0; option && mentions[part] == 1 && i < option->parts.count; i++) {
        exclusive[option->parts.items[i]] = mentions[option->parts.items[i]] == 1;
    }
    exclusive[part] = true;
}

typedef struct cover_search {
    muster_job *job;
    mu_arena arena;
    mu_posed_level *posed;
    const mu_wardrobe *wardrobe;
    mu_part_bvh *parts;         // per part
    candidate_list *candidates; // per part
    uint8_t *exposures;         // scratch, per triangle
    uint8_t *vertex_exposures;  // scratch, per welded vertex: that of its most exposed triangle
} cover_search;

static bool list_candidates(cover_search *search, uint32_t part) {
    const mu_posed_level *posed = search->posed;
    if (!mu_part_bvh_init(search->job, &search->arena, posed, part, true, &search->parts[part])) {
        return false;
    }
    bool exclusive[MU_MAX_WARDROBE_PARTS] = {false};
    find_exclusive_parts(search->wardrobe, part, exclusive);
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        mu_vec3 centre = mu_posed_level_centre(posed, triangle);
        if (!exclusive[mu_posed_level_part(posed, triangle)] &&
            layer_of(posed, triangle) <= search->wardrobe->parts.items[part].layer &&
            mu_bounds_contain(search->parts[part].bounds, centre, UNDER_REACH * posed->body_size)) {
            (void)MU_LIST_PUSH(&search->arena, &search->candidates[part],
                               (candidate){triangle, COVERED, COVERED});
        }
    }
    return mu_job_check(search->job, &search->arena);
}

static void test_in_pose(const cover_search *search, mu_test_pose pose) {
    const mu_vec3 *positions = search->posed->mesh.positions;
    mu_posed_level_sample(search->posed, pose);
    mu_occluder_move(&search->parts[MU_BODY].occluder, positions);
    for (size_t part = 0; part < search->wardrobe->parts.count; part++) {
        const candidate_list *list = &search->candidates[part];
        if (list->count > 0) {
            mu_occluder_move(&search->parts[part].occluder, positions);
            cover_test test = {search->posed, &search->parts[part], &search->parts[MU_BODY],
                               search->wardrobe->parts.items[part].layer,

                               list->items};
            mu_parallel_for(search->job->tasks, (uint32_t)list->count, TRIANGLES_PER_TASK, test_range, &test);
        }
    }
}

static bool test_in_poses(const cover_search *search, const mu_test_pose_list *poses) {
    MU_ASSERT(poses->items[0].moment.clip == MU_NONE && poses->items[0].morph == MU_NONE);
    for (size_t i = 0; i < poses->count; i++) {
        if (!mu_progress(search->job, "Finding covered skin", (float)i / (float)poses->count)) {
            return false;
        }
        test_in_pose(search, poses->items[i]);
    }
    mu_posed_level_sample(search->posed, MU_TEST_POSE_REST);
    return true;
}

// Only centres were tested in motion, so the triangles at the rim stay. Those that poke through stay
// only at the part's very edge, where they close the gap.
static void keep_rim(const cover_search *search, const candidate_list *list) {
    const mu_posed_level *posed = search->posed;
    memset(search->vertex_exposures, COVERED, posed->mesh.surface.vertex_count);
    for (uint32_t corner = 0; corner < 3 * posed->mesh.surface.triangle_count; corner++) {
        uint8_t *least = &search->vertex_exposures[posed->welded_indices[corner]];
        *least = MU_MIN(*least, search->exposures[corner / 3]);
    }
    for (size_t i = 0; i < 3 * list->count; i++) {
        const candidate *tested = &list->items[i / 3];
        exposure around =
            search->vertex_exposures[posed->welded_indices[3 * (size_t)tested->triangle + i % 3]];
        if (is_covered(tested->latest) &&
            (tested->at_rest < POKING ? !is_covered(around) : around == EXPOSED)) {
            search->exposures[tested->triangle] = SEEN_FROM_SIDE;
        }
    }
}

typedef struct island {
    uint32_t size;
    uint32_t exposed_in_motion;
    bool is_open;
    bool borders_cover;
} island;

// Creases and crumpled poses fool the rays here and there. Skin that covered skin surrounds, and that
// is behind no opening, can only ever show by poking through.
static void cover_islands(cover_search *search) {
    const mu_posed_level *posed = search->posed;
    uint8_t *exposures = search->exposures;
    uint32_t count = posed->mesh.surface.triangle_count;
    uint32_t *sets = mu_sets_create(&search->arena, count);
    island *islands = MU_NEW(&search->arena, island, count);
    if (search->arena.failed) {
        return;
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_level_neighbour(posed, corner);
        if (other != MU_NO_TRIANGLE && !is_covered(exposures[other]) && !is_covered(exposures[corner / 3])) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_level_neighbour(posed, corner);
        island *found = &islands[mu_sets_find(sets, corner / 3)];
        found->size++;
        found->exposed_in_motion += exposures[corner / 3] == EXPOSED_IN_MOTION;
        found->is_open |= exposures[corner / 3] == EXPOSED;
        found->borders_cover |= other != MU_NO_TRIANGLE && is_covered(exposures[other]);
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        const island *found = &islands[mu_sets_find(sets, triangle)];
        if (found->borders_cover && !found->is_open &&
            (float)found->exposed_in_motion < OPENING_SHARE * (float)found->size) {
            exposures[triangle] = COVERED;
        }
    }
    mu_arena_release(&search->arena, sets);
    mu_arena_release(&search->arena, islands);
}

static float skin_area_of(const mu_posed_level *posed, uint32_t triangle) {
    bool is_skin = mu_posed_level_part(posed, triangle) == MU_BODY;
    return is_skin ? mu_length(mu_corners_normal(mu_posed_level_corners(posed, triangle), posed->rest)) / 2
                   : 0;
}

static void list_covered(cover_search *search, const candidate_list *list, mu_arena *arena,
                         mu_coverage *covered) {
    memset(search->exposures, EXPOSED, search->posed->mesh.surface.triangle_count);
    for (size_t i = 0; i < list->count; i++) {
        search->exposures[list->items[i].triangle] = (uint8_t)list->items[i].latest;
    }
    keep_rim(search, list);
    cover_islands(search);
    float skin_area = 0;
    float deep_area = 0;
    for (size_t i = 0; i < list->count; i++) {
        const candidate *tested = &list->items[i];
        if (is_covered(search->exposures[tested->triangle])) {
            float area = skin_area_of(search->posed, tested->triangle);
            skin_area += area;
            deep_area += tested->at_rest == POKING_DEEPLY ? area : 0;
            if (tested->at_rest >= POKING) {
                (void)MU_LIST_PUSH(arena, &covered->poking, tested->triangle);
            } else {
                (void)MU_LIST_PUSH(arena, &covered->under, tested->triangle);
            }
        }
    }
    covered->is_slimmer = deep_area > SLIMMER_SHARE * skin_area;
}

bool mu_find_coverage(muster_job *job, mu_arena *arena, mu_posed_level *posed, const mu_test_pose_list *poses,
                      mu_coverage *covered) {
    const mu_wardrobe *wardrobe = posed->fitted->wardrobe;
    cover_search search = {.job = job, .arena = mu_job_arena(job), .posed = posed, .wardrobe = wardrobe};
    search.parts = MU_NEW(&search.arena, mu_part_bvh, wardrobe->parts.count);
    search.candidates = MU_NEW(&search.arena, candidate_list, wardrobe->parts.count);
    search.exposures = MU_NEW(&search.arena, uint8_t, posed->mesh.surface.triangle_count);
    search.vertex_exposures = MU_NEW(&search.arena, uint8_t, posed->mesh.surface.vertex_count);
    bool done = mu_job_check(job, &search.arena) &&
                mu_part_bvh_init(job, &search.arena, posed, MU_BODY, true, &search.parts[MU_BODY]);
    for (uint32_t part = 0; done && part < wardrobe->parts.count; part++) {
        done = !wardrobe->parts.items[part].covers || list_candidates(&search, part);
    }
    done = done && test_in_poses(&search, poses);
    for (uint32_t part = 0; done && part < wardrobe->parts.count; part++) {
        if (search.candidates[part].count > 0) {
            list_covered(&search, &search.candidates[part], arena, &covered[part]);
        }
    }
    done = done && mu_job_check(job, &search.arena) && mu_job_check(job, arena);
    mu_arena_clear(&search.arena);
    return done;
}
