// Which triangles a part covers. One is covered in a pose if the part lies over it, and blocks rays
// that leave it almost flat in every direction. The flat rays keep the skin that shows inside a cuff.
#include "tools/outfit/marking.h"

#include "tools/mesh/disjoint_sets.h"

#include <string.h>

// In body sizes.
#define OVER_REACH 0.08F   // how far above a triangle the part may be
#define UNDER_REACH 0.025F // how far through the part an inner layer may poke
#define DEEP_POKE 0.004F
#define FLAT_REACH 0.5F
#define OWN_SKIN 0.02F // a flat ray has left the skin that it started under by here
#define CLEARANCE 0.0005F

#define FLAT_RAYS 8
#define FLAT_RAY_RISE 0.17F // about 10 degrees
#define CORNER_INSET 0.05F
#define SLIMMER_SHARE 0.2F // of the covered skin pokes deeply through a part that is slimmer than the body
#define WINDOW_SHARE 0.25F // of an island of skin is bared in motion, if it lies behind a real opening
#define TRIANGLES_A_TASK 64

typedef enum exposure {
    OPEN,     // nothing lies over it or under it at rest
    BARED,    // the same, in some other pose
    GLIMPSED, // it can be seen from the side
    UNDER,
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
    const mu_dummy *dummy;
    const mu_shell *shell;
    const mu_shell *body;
    uint32_t layer;
    bool at_rest;
    candidate *candidates;
} cover_test;

static bool is_covered(exposure found) {
    return found >= UNDER;
}

// The body blocks the view too: a ray may run up inside it, and out through the collar.
static bool escapes(const cover_test *test, mu_vec3 point, mu_vec3 direction) {
    float size = test->dummy->size;
    mu_vec3 any = mu_v3(0, 0, 0);
    mu_vec3 beyond = mu_add_scaled(point, direction, OWN_SKIN * size);
    return isinf(mu_shell_cast(test->shell, point, direction, FLAT_REACH * size, any)) &&
           isinf(mu_shell_cast(test->body, beyond, direction, FLAT_REACH * size, any));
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
    float size = test->dummy->size;
    bool is_over = !isinf(mu_shell_cast(test->shell, point, normal, OVER_REACH * size, normal));
    if (is_over && blocks_flat_rays(test, point, normal)) {
        return UNDER;
    }
    point = mu_add_scaled(point, normal, CLEARANCE * size); // so that the two rays overlap
    float depth =
        may_poke ? mu_shell_depth(test->shell, test->body, point, normal, UNDER_REACH * size) : INFINITY;
    if (!isinf(depth)) {
        return depth > DEEP_POKE * size ? POKING_DEEPLY : POKING;
    }
    if (is_over) {
        return GLIMPSED;
    }
    return test->at_rest ? OPEN : BARED;
}

static uint32_t layer_of(const mu_dummy *dummy, uint32_t triangle) {
    return dummy->fitted->wardrobe->parts.items[mu_dummy_part(dummy, triangle)].layer;
}

static void test_triangle(const cover_test *test, candidate *tested) {
    const uint32_t *corners = mu_dummy_corners(test->dummy, tested->triangle);
    const mu_vec3 *positions = test->shell->positions;
    mu_vec3 centre = mu_corners_centre(corners, positions);
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, positions));
    if (!is_covered(tested->latest) || mu_dot(normal, normal) == 0) {
        return; // where it has no area, its neighbours decide
    }
    // Between parts of one layer, whichever is outside is meant to be.
    bool may_poke = layer_of(test->dummy, tested->triangle) < test->layer;
    exposure found = test_point(test, centre, normal, may_poke);
    tested->at_rest = test->at_rest ? found : tested->at_rest;
    for (int i = 0; test->at_rest && found != OPEN && i < 3; i++) {
        exposure corner =
            test_point(test, mu_lerp(positions[corners[i]], centre, CORNER_INSET), normal, may_poke);
        tested->at_rest = MU_MAX(tested->at_rest, corner);
        found = MU_MIN(found, corner);
    }
    // Poking through at rest looks worse than missing from a sidelong glimpse. Nor is it a sign of a window.
    if (tested->at_rest >= POKING && found != OPEN) {
        found = found == BARED ? GLIMPSED : UNDER;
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
static void find_rivals(const mu_wardrobe *wardrobe, uint32_t part, bool *rivals) {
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
        rivals[option->parts.items[i]] = mentions[option->parts.items[i]] == 1;
    }
    rivals[part] = true;
}

typedef struct cover_search {
    muster_job *job;
    mu_arena arena;
    mu_dummy *dummy;
    const mu_wardrobe *wardrobe;
    mu_shell *shells;           // a part
    candidate_list *candidates; // a part
    mu_vec3 *positions;
    uint8_t *exposures;       // scratch: a triangle
    uint8_t *point_exposures; // scratch: the most exposed triangle at each point
} cover_search;

static bool list_candidates(cover_search *search, uint32_t part) {
    const mu_dummy *dummy = search->dummy;
    if (!mu_shell_init(search->job, &search->arena, dummy, part, true, &search->shells[part])) {
        return false;
    }
    bool rivals[MU_MAX_WARDROBE_PARTS] = {false};
    find_rivals(search->wardrobe, part, rivals);
    for (uint32_t triangle = 0; triangle < dummy->surface.triangle_count; triangle++) {
        mu_vec3 centre = mu_corners_centre(mu_dummy_corners(dummy, triangle), dummy->rest);
        if (!rivals[mu_dummy_part(dummy, triangle)] &&
            layer_of(dummy, triangle) <= search->wardrobe->parts.items[part].layer &&
            mu_bounds_contain(search->shells[part].bounds, centre, UNDER_REACH * dummy->size)) {
            (void)MU_LIST_PUSH(&search->arena, &search->candidates[part],
                               (candidate){triangle, UNDER, UNDER});
        }
    }
    return mu_job_check(search->job, &search->arena);
}

static void test_trial(const cover_search *search, mu_trial trial) {
    mu_dummy_pose(search->dummy, trial, search->positions);
    mu_shell_move(&search->shells[MU_BODY], search->positions);
    for (size_t part = 0; part < search->wardrobe->parts.count; part++) {
        const candidate_list *list = &search->candidates[part];
        if (list->count > 0) {
            mu_shell_move(&search->shells[part], search->positions);
            cover_test test = {search->dummy,
                               &search->shells[part],
                               &search->shells[MU_BODY],
                               search->wardrobe->parts.items[part].layer,
                               trial.moment.clip == MU_NONE && trial.morph == MU_NONE,
                               list->items};
            mu_parallel_for(search->job->tasks, (uint32_t)list->count, TRIANGLES_A_TASK, test_range, &test);
        }
    }
}

static bool test_trials(const cover_search *search, const mu_trial_list *trials) {
    for (size_t i = 0; i < trials->count; i++) {
        if (!mu_progress(search->job, "Finding covered skin", (float)i / (float)trials->count)) {
            return false;
        }
        test_trial(search, trials->items[i]);
    }
    return true;
}

// Only centres were tested in motion, so the triangles at the rim stay. Those that poke through stay
// only at the part's very edge, where they close the gap.
static void keep_rim(const cover_search *search, const candidate_list *list) {
    const mu_dummy *dummy = search->dummy;
    memset(search->point_exposures, UNDER, dummy->surface.vertex_count);
    for (uint32_t corner = 0; corner < 3 * dummy->surface.triangle_count; corner++) {
        uint8_t *point = &search->point_exposures[dummy->points[dummy->surface.indices[corner]]];
        *point = MU_MIN(*point, search->exposures[corner / 3]);
    }
    for (size_t i = 0; i < 3 * list->count; i++) {
        const candidate *tested = &list->items[i / 3];
        exposure around =
            search->point_exposures[dummy->points[mu_dummy_corners(dummy, tested->triangle)[i % 3]]];
        if (is_covered(tested->latest) && (tested->at_rest < POKING ? !is_covered(around) : around == OPEN)) {
            search->exposures[tested->triangle] = GLIMPSED;
        }
    }
}

typedef struct island {
    uint32_t size;
    uint32_t bared;
    bool is_open;
    bool borders_cover;
} island;

// Creases and crumpled poses fool the rays here and there. Skin that covered skin surrounds, and that
// is behind no opening, can only ever show by poking through.
static void cover_islands(cover_search *search) {
    const mu_dummy *dummy = search->dummy;
    uint8_t *exposures = search->exposures;
    uint32_t count = dummy->surface.triangle_count;
    uint32_t *sets = mu_sets_create(&search->arena, count);
    island *islands = MU_NEW(&search->arena, island, count);
    if (search->arena.failed) {
        return;
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = dummy->neighbours[corner];
        if (other != MU_NO_TRIANGLE && !is_covered(exposures[other]) && !is_covered(exposures[corner / 3])) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = dummy->neighbours[corner];
        island *found = &islands[mu_sets_find(sets, corner / 3)];
        found->size++;
        found->bared += exposures[corner / 3] == BARED;
        found->is_open |= exposures[corner / 3] == OPEN;
        found->borders_cover |= other != MU_NO_TRIANGLE && is_covered(exposures[other]);
    }
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        const island *found = &islands[mu_sets_find(sets, triangle)];
        if (found->borders_cover && !found->is_open &&
            (float)found->bared < WINDOW_SHARE * (float)found->size) {
            exposures[triangle] = UNDER;
        }
    }
    mu_arena_release(&search->arena, sets);
    mu_arena_release(&search->arena, islands);
}

static float skin_area_of(const mu_dummy *dummy, uint32_t triangle) {
    bool is_skin = mu_dummy_part(dummy, triangle) == MU_BODY;
    return is_skin ? mu_length(mu_corners_normal(mu_dummy_corners(dummy, triangle), dummy->rest)) / 2 : 0;
}

static void conclude(cover_search *search, const candidate_list *list, mu_arena *arena, mu_covered *covered) {
    memset(search->exposures, OPEN, search->dummy->surface.triangle_count);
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
            float area = skin_area_of(search->dummy, tested->triangle);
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

bool mu_find_covered(muster_job *job, mu_arena *arena, mu_dummy *dummy, const mu_trial_list *trials,
                     mu_covered *covered) {
    const mu_wardrobe *wardrobe = dummy->fitted->wardrobe;
    cover_search search = {.job = job, .arena = mu_job_arena(job), .dummy = dummy, .wardrobe = wardrobe};
    search.shells = MU_NEW(&search.arena, mu_shell, wardrobe->parts.count);
    search.candidates = MU_NEW(&search.arena, candidate_list, wardrobe->parts.count);
    search.positions = MU_NEW(&search.arena, mu_vec3, dummy->surface.vertex_count);
    search.exposures = MU_NEW(&search.arena, uint8_t, dummy->surface.triangle_count);
    search.point_exposures = MU_NEW(&search.arena, uint8_t, dummy->surface.vertex_count);
    bool done = mu_job_check(job, &search.arena) &&
                mu_shell_init(job, &search.arena, dummy, MU_BODY, true, &search.shells[MU_BODY]);
    for (uint32_t part = 0; done && part < wardrobe->parts.count; part++) {
        done = !wardrobe->parts.items[part].covers || list_candidates(&search, part);
    }
    done = done && test_trials(&search, trials);
    for (uint32_t part = 0; done && part < wardrobe->parts.count; part++) {
        if (search.candidates[part].count > 0) {
            conclude(&search, &search.candidates[part], arena, &covered[part]);
        }
    }
    done = done && mu_job_check(job, &search.arena) && mu_job_check(job, arena);
    mu_arena_clear(&search.arena);
    return done;
}
