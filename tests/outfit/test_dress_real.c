// Real characters in real clothes, looked at in poses that the bake did not choose.
#include "outfit/ray_check.h"
#include "support/testing.h"

#include <stdio.h>

#define RAYS_PER_SIDE 90

typedef struct limits {
    double insides, gaps, pokes; // shares of what is seen
} limits;

// No dressed mesh is free of these faults in every pose, so the limits guard against getting worse: each is
// 1.5 to 2.5 times what the worst look gives, which the test prints, or a few rays where that is none.
// Parts that replace a thicker body's skin leave caps and rims in view, and so get more than garments that
// were modelled over the body.
static const limits replacing_parts = {0.001, 0.004, 0.003};
static const limits covering_garments = {0.0002, 0.0005, 0.001};

#define FEWEST_HITS 5000 // fewer, and the limits would allow less than one ray

static void add_part(muster_job *job, mu_wardrobe *wardrobe, const char *file, const char *replace) {
    assert_done(job, mu_wardrobe_add_part(job, wardrobe, test_shared_path(job, file)));
    mu_region region;
    if (replace) {
        assert_done(job, mu_region_from_text(job, replace, file, &region));
        region.capped = true;
        assert_true(MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts.items[wardrobe->parts.count - 1].removes,
                                 region));
    }
}

// `parts` has a bit for each part after the body.
static void check_look(muster_job *job, const mu_fitted_wardrobe *fitted, uint32_t parts, limits most) {
    bool worn[MU_MAX_WARDROBE_PARTS] = {true};
    for (size_t i = 1; i < fitted->wardrobe->parts.count; i++) {
        worn[i] = parts >> (i - 1) & 1;
    }
    test_ray_counts counts = {0};
    for (uint32_t i = 0; i < 2; i++) {
        mu_moment moment = {(int32_t)((parts + 2 * i) % 6), 0.23F + 0.17F * (float)i};
        test_cast_rays(job, fitted, worn, 0, moment, RAYS_PER_SIDE, &counts);
    }
    double seen = (double)counts.seen;
    printf("parts %03x: %.3f%% inside, %.3f%% gaps, %.3f%% poking\n", parts,
           100 * (double)counts.insides / seen, 100 * (double)counts.gaps / seen,
           100 * (double)counts.pokes / seen);
    assert_true(counts.seen > FEWEST_HITS);
    assert_at_most((double)counts.insides / seen, most.insides);
    assert_at_most((double)counts.gaps / seen, most.gaps);
    assert_at_most((double)counts.pokes / seen, most.pokes);
}

static void hero_wears_ranger_and_peasant_parts_in_any_mix(void **state) {
    static const char *const files[] = {"Ranger_Arms",  "Ranger_Body",  "Ranger_Legs",  "Ranger_Feet_Boots",
                                        "Peasant_Arms", "Peasant_Body", "Peasant_Legs", "Peasant_Feet"};
    muster_job *job = *state;
    mu_wardrobe wardrobe;
    assert_done(job, mu_wardrobe_init(job, test_shared_path(job, "data/characters/hero.glb"), &wardrobe));
    for (size_t i = 0; i < MU_COUNT(files); i++) {
        add_part(job, &wardrobe, mu_arena_format(&job->arena, "data/outfits/Male_%s.gltf", files[i]),
                 "overlap");
    }
    add_part(job, &wardrobe, "data/outfits/Male_Ranger_Head_Hood.gltf", NULL);
    mu_fitted_wardrobe fitted;
    assert_done(job, mu_fitted_wardrobe_load(job, &wardrobe, NULL, &fitted));
    assert_int_equal(fitted.separate.count, 0);
    static const uint32_t mixes[] = {0x10F, 0x0F0, 0x1A5, 0x082, 0x028, 0x041, 0x014};
    for (size_t i = 0; i < MU_COUNT(mixes); i++) {
        check_look(job, &fitted, mixes[i], replacing_parts);
    }
    mu_fitted_wardrobe_release(&fitted);
    mu_arena_clear(&wardrobe.arena);
}

static void body_wears_its_garments(void **state) {
    static const char *const files[] = {"male_casualsuit04", "female_elegantsuit01", "tights", "shoes03",
                                        "fedora"};
    muster_job *job = *state;
    mu_wardrobe wardrobe;
    assert_done(job, mu_wardrobe_init(job, test_shared_path(job, "data/characters/body.glb"), &wardrobe));
    for (size_t i = 0; i < MU_COUNT(files); i++) {
        add_part(job, &wardrobe, mu_arena_format(&job->arena, "data/garments/%s.glb", files[i]), NULL);
    }
    // The first three are choices of one option, which saves testing them against each other.
    uint32_t choices[] = {1, 2, 3};
    mu_wardrobe_parameter option = {.name = "clothes", .type = MU_LOOK_OPTION, .parts = {choices, 3, 3}};
    assert_true(MU_LIST_PUSH(&wardrobe.arena, &wardrobe.parameters, option));
    mu_fitted_wardrobe fitted;
    assert_done(job, mu_fitted_wardrobe_load(job, &wardrobe, NULL, &fitted));
    static const uint32_t looks[] = {0x19, 0x0A, 0x04};
    for (size_t i = 0; i < MU_COUNT(looks); i++) {
        check_look(job, &fitted, looks[i], covering_garments);
    }
    mu_fitted_wardrobe_release(&fitted);
    mu_arena_clear(&wardrobe.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(hero_wears_ranger_and_peasant_parts_in_any_mix),
        TEST_WITH_JOB(body_wears_its_garments),
    };
    return test_has_shared() ? cmocka_run_group_tests(tests, NULL, NULL) : TEST_SKIPPED;
}
