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

// One pair of parts, and the triangles of the lower one that may be covered.
typedef struct cover_test {
    mu_part_pair *pair;
    const mu_posed_part *upper, *lower;
    const mu_occluder *cloth, *body;
    MU_LIST(candidate) candidates;
} cover_test;

static bool is_covered(exposure found) {
    return found >= COVERED;
}

// The body blocks the view too: a ray may run up inside it, and out through the collar.
static bool escapes(const cover_test *test, mu_vec3 point, mu_vec3 direction) {
    float size = test->lower->level->body_size;
    mu_vec3 beyond = mu_add_scaled(point, direction, OWN_SKIN * size);
    return !mu_occluder_blocks(test->cloth, point, direction, FLAT_REACH * size, MU_ANY_FACING) &&
           !mu_occluder_blocks(test->body, beyond, direction, FLAT_REACH * size, MU_ANY_FACING);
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
    float size = test->lower->level->body_size;
    bool is_over = mu_occluder_blocks(test->cloth, point, normal, OVER_REACH * size, normal);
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
    return test->lower->level->at_rest ? EXPOSED : EXPOSED_IN_MOTION;
}

// Far from the part, as a pistol is that lay inside a skirt at rest.
static bool is_in_the_open(const cover_test *test, mu_vec3 point) {
    return !mu_occluder_is_near(test->cloth, point, OVER_REACH * test->lower->level->body_size);
}

static void test_triangle(const cover_test *test, candidate *tested) {
    const uint32_t *corners = mu_posed_part_corners(test->lower, tested->triangle);
    const mu_vec3 *positions = test->lower->positions;
    mu_vec3 centre = mu_corners_centre(corners, positions);
    mu_vec3 normal = mu_normalize(mu_corners_normal(corners, positions));
    if (tested->latest < SEEN_FROM_SIDE || mu_dot(normal, normal) == 0) {
        return;
    }
    // Between parts of one layer, whichever is outside is meant to be.
    bool may_poke = test->lower->layer < test->upper->layer;
    if (tested->latest == SEEN_FROM_SIDE) {
        tested->latest = is_in_the_open(test, centre) ? EXPOSED_IN_MOTION : SEEN_FROM_SIDE;
        return;
    }
    exposure found = test_point(test, centre, normal, may_poke);
    tested->at_rest = test->lower->level->at_rest ? found : tested->at_rest;
    for (int i = 0; test->lower->level->at_rest && found != EXPOSED && i < 3; i++) {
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
        test_triangle(test, &test->candidates.items[i]);
    }
}

static cover_test list_candidates(mu_arena *arena, const mu_posed_part *parts, mu_part_pair *pair) {
    cover_test test = {pair, &parts[pair->upper], &parts[pair->lower], parts[pair->upper].opaque,
                       .body = parts[MU_BODY].opaque};
    for (uint32_t triangle = 0; pair->test == MU_PAIR_IN_MOTION && triangle < test.lower->triangle_count;
         triangle++) {
        if (!mu_posed_part_is_held(test.lower, triangle) &&
            mu_bounds_contain(test.upper->bounds, mu_posed_part_centre(test.lower, triangle),
                              UNDER_REACH * parts->level->body_size)) {
            // Where it has no area, its neighbours decide.
            exposure first =
                mu_length(mu_posed_part_normal(test.lower, triangle)) > 0 ? COVERED : SEEN_FROM_SIDE;
            (void)MU_LIST_PUSH(arena, &test.candidates, (candidate){triangle, COVERED, first});
        }
    }
    return test;
}

static bool test_in_poses(muster_job *job, mu_posed_part *parts, const mu_test_pose_list *poses,
                          cover_test *tests, size_t count) {
    MU_ASSERT(poses->items[0].moment.clip == MU_NONE && poses->items[0].morph == MU_NONE);
    for (size_t i = 0; count > 0 && i < poses->count; i++) {
        if (!mu_progress(job, "Finding covered skin", (float)i / (float)poses->count)) {
            return false;
        }
        mu_posed_parts_sample(parts, poses->items[i]);
        for (cover_test *test = tests; test < tests + count; test++) {
            mu_parallel_for(job->tasks, (uint32_t)test->candidates.count, TRIANGLES_PER_TASK, test_range,
                            test);
        }
    }
    mu_posed_parts_sample(parts, MU_TEST_POSE_REST);
    return true;
}

// Only centres were tested in motion, so the triangles at the rim stay. Those that poke through stay
// only at the part's very edge, where they close the gap.
static void keep_rim(mu_arena *scratch, const cover_test *test, uint8_t *exposures) {
    const mu_posed_part *lower = test->lower;
    uint8_t *most_exposed = MU_NEW(scratch, uint8_t, lower->vertex_count); // of each one's triangles
    if (!most_exposed) {
        return;
    }
    memset(most_exposed, COVERED, lower->vertex_count);
    for (uint32_t corner = 0; corner < 3 * lower->triangle_count; corner++) {
        uint8_t *least = &most_exposed[lower->welded_indices[corner]];
        *least = MU_MIN(*least, exposures[corner / 3]);
    }
    for (size_t i = 0; i < 3 * test->candidates.count; i++) {
        const candidate *tested = &test->candidates.items[i / 3];
        exposure around = most_exposed[lower->welded_indices[3 * (size_t)tested->triangle + i % 3]];
        if (is_covered(tested->latest) &&
            (tested->at_rest < POKING ? !is_covered(around) : around == EXPOSED)) {
            exposures[tested->triangle] = SEEN_FROM_SIDE;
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
static void cover_islands(mu_arena *scratch, const mu_posed_part *lower, uint8_t *exposures) {
    uint32_t count = lower->triangle_count;
    uint32_t *sets = mu_sets_create(scratch, count);
    island *islands = MU_NEW(scratch, island, count);
    if (scratch->failed) {
        return;
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_part_neighbour(lower, corner);
        if (other != MU_NO_TRIANGLE && !is_covered(exposures[other]) && !is_covered(exposures[corner / 3])) {
            mu_sets_join(sets, corner / 3, other);
        }
    }
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        uint32_t other = mu_posed_part_neighbour(lower, corner);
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
}

static void write_cover(const cover_test *test, const uint8_t *exposures) {
    for (size_t i = 0; i < test->candidates.count; i++) {
        const candidate *tested = &test->candidates.items[i];
        if (is_covered(exposures[tested->triangle])) {
            test->pair->cover[tested->triangle] =
                (uint8_t)(MU_COVER_UNDER + MU_MAX(tested->at_rest, COVERED) - COVERED);
        }
    }
}

static bool finish_test(muster_job *job, mu_arena *arena, const cover_test *test) {
    mu_arena scratch = mu_job_arena(job);
    uint8_t *exposures = MU_NEW(&scratch, uint8_t, test->lower->triangle_count); // all EXPOSED
    test->pair->cover = MU_NEW(arena, uint8_t, test->lower->triangle_count);
    if (exposures && test->pair->cover) {
        for (size_t i = 0; i < test->candidates.count; i++) {
            exposures[test->candidates.items[i].triangle] = (uint8_t)test->candidates.items[i].latest;
        }
        keep_rim(&scratch, test, exposures);
        cover_islands(&scratch, test->lower, exposures);
        write_cover(test, exposures);
    }
    bool done = mu_job_check(job, &scratch) && mu_job_check(job, arena);
    mu_arena_clear(&scratch);
    return done;
}

bool mu_find_coverage(muster_job *job, mu_arena *arena, mu_posed_part *parts, const mu_test_pose_list *poses,
                      const mu_part_pair_list *pairs) {
    mu_arena scratch = mu_job_arena(job);
    MU_LIST(cover_test) tests = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        cover_test test = list_candidates(&scratch, parts, &pairs->items[i]);
        if (test.candidates.count > 0) {
            (void)MU_LIST_PUSH(&scratch, &tests, test);
        }
    }
    bool done = mu_job_check(job, &scratch) && test_in_poses(job, parts, poses, tests.items, tests.count);
    for (size_t i = 0; done && i < tests.count; i++) {
        done = finish_test(job, arena, &tests.items[i]);
    }
    mu_arena_clear(&scratch);
    return done;
}
