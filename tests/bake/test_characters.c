// Real files stay within the pose tolerance at any time of any clip.
#include "fixture.h"

#include "tools/support/path.h"
#include "tools/support/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Set MUSTER_POSE_SAMPLES for a closer look than a test has time for.
static uint32_t times_a_clip(void) {
    const char *text = getenv("MUSTER_POSE_SAMPLES");
    return text ? (uint32_t)strtoul(text, NULL, 10) : 12;
}

static size_t check_folder(bake_fixture *fixture, const char *folder) {
    mu_string_list names = {0};
    assert_true(mu_platform_list(&fixture->job->arena, folder, &names));
    size_t checked = 0;
    for (size_t i = 0; i < names.count; i++) {
        const char *path = mu_path_join(&fixture->job->arena, folder, names.items[i]);
        if (strcmp(names.items[i], "moves.glb") == 0) {
            continue; // it has clips and no mesh
        }
        if (mu_platform_examine(path, NULL) == MU_PATH_FOLDER) {
            checked += check_folder(fixture, path);
        } else if (mu_path_has_extension(path, ".glb") || mu_path_has_extension(path, ".gltf")) {
            fixture_load(fixture, path);
            fixture_bake(fixture);
            float error = fixture_worst_error(fixture, times_a_clip());
            printf("%-40s %.4f%%\n", names.items[i], 100 * (double)error);
            assert_at_most(error, 0.001);
            checked++;
        }
    }
    return checked;
}

static void the_characters_keep_their_poses(void **state) {
    bake_fixture *fixture = *state;
    assert_true(check_folder(fixture, test_shared_path(fixture->job, "data/characters")) >= 11);
}

static void the_format_samples_keep_their_poses(void **state) {
    bake_fixture *fixture = *state;
    assert_true(check_folder(fixture, test_shared_path(fixture->job, "data/gltf")) >= 20);
}

static void the_guard_and_his_kit_keep_their_poses(void **state) {
    bake_fixture *fixture = *state;
    assert_true(check_folder(fixture, test_source_path(fixture->job, "assets")) >= 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(the_characters_keep_their_poses),
        TEST_WITH_FIXTURE(the_format_samples_keep_their_poses),
        TEST_WITH_FIXTURE(the_guard_and_his_kit_keep_their_poses),
    };
    return test_status(cmocka_run_group_tests(tests, NULL, NULL));
}
