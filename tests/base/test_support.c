#include "support/testing.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <string.h>

static mu_bytes text_bytes(const char *text) {
    return (mu_bytes){(const uint8_t *)text, strlen(text)};
}

static void a_failed_run_leaves_earlier_outputs_whole_and_no_litter(void **state) {
    muster_job *job = *state;
    assert_done(job, mu_file_write(job, "run/first", text_bytes("old")));
    mu_outputs outputs = mu_outputs_make(job);
    assert_done(job, mu_outputs_add(job, &outputs, "run/first", text_bytes("new")));
    assert_done(job, mu_outputs_add(job, &outputs, "run/first/impossible", text_bytes("new")));
    assert_false(mu_outputs_commit(job, &outputs));
    assert_contains(job->error.message, "run/first/impossible: cannot write");
    mu_arena_clear(&outputs.arena);
    mu_bytes kept;
    assert_done(job, mu_file_read(job, &job->arena, "run/first", &kept));
    assert_string_equal(kept.data, "old");
    mu_string_list names = {0};
    assert_true(mu_platform_list(&job->arena, "run", &names));
    assert_int_equal(names.count, 1);
}

static bool holds(muster_job *job, const char *path, const char *text) {
    mu_bytes bytes;
    bool found = mu_file_read(job, &job->arena, path, &bytes);
    job->inputs.count = 0;
    return found && strcmp((const char *)bytes.data, text) == 0;
}

static void a_rename_that_fails_brings_back_what_was_replaced(void **state) {
    static const char *const paths[] = {"back/old", "back/added", "back/shared", "back/blocked", "back/last"};
    muster_job *job = *state;
    const char *backup = mu_temporary_path(job, &job->arena, paths[3], MU_BACKUP_SUFFIX);
    const char *blocker = mu_path_join(&job->arena, backup, "full");
    assert_done(job, mu_file_write(job, paths[0], text_bytes("old")) &&
                         mu_file_write(job, paths[3], text_bytes("old")) &&
                         mu_file_write(job, blocker, text_bytes("")));
    mu_platform_remove(paths[2]);
    mu_outputs outputs = mu_outputs_make(job);
    for (size_t i = 0; i < MU_COUNT(paths); i++) {
        assert_done(job, mu_outputs_add(job, &outputs, paths[i], text_bytes("new")));
    }
    outputs.files.items[2].is_shared = true;
    assert_false(mu_outputs_commit(job, &outputs));
    mu_arena_clear(&outputs.arena);
    assert_true(holds(job, paths[0], "old") && holds(job, paths[2], "new") && holds(job, paths[3], "old"));
    assert_int_equal(mu_platform_examine(paths[1], NULL), MU_PATH_MISSING);
    assert_int_equal(mu_platform_examine(paths[4], NULL), MU_PATH_MISSING);
    mu_platform_remove(blocker);
    mu_platform_remove(backup);
}

#ifndef _WIN32 // which refuses to replace a file that is open
// As the characters of a cast save their engine's script.
static void save_and_read_a_shared_file(void *failures, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)end;
    (void)worker;
    muster_job *job = muster_job_create(NULL, NULL);
    for (int round = 0; round < 500; round++) {
        mu_outputs outputs = mu_outputs_make(job);
        bool ok = mu_outputs_add(job, &outputs, "race/script", text_bytes("whole")) &&
                  mu_outputs_add(job, &outputs, begin ? "race/a" : "race/b", text_bytes(""));
        outputs.files.items[0].is_shared = true;
        mu_atomic_add(failures,
                      !(ok && mu_outputs_commit(job, &outputs) && holds(job, "race/script", "whole")));
        mu_arena_clear(&outputs.arena);
    }
    muster_job_destroy(job);
}

static void two_threads_may_save_one_file(void **state) {
    const muster_job *job = *state;
    mu_atomic failures = {0};
    mu_parallel_for(job->tasks, 2, 1, save_and_read_a_shared_file, &failures);
    assert_int_equal(mu_atomic_load(&failures), 0);
}
#endif

static void an_input_is_never_overwritten_by_any_spelling(void **state) {
    muster_job *job = *state;
    mu_bytes bytes;
    assert_done(job, mu_file_write(job, "input", text_bytes("precious")));
    assert_done(job, mu_file_read(job, &job->arena, "input", &bytes));
    assert_false(mu_file_write(job, "detour/../input", text_bytes("lost")));
    assert_contains(job->error.message, "is an input");
}

static void text_is_escaped_and_encoded(void **state) {
    muster_job *job = *state;
    mu_buffer buffer = mu_buffer_make(&job->arena);
    mu_buffer_html(&buffer, "<b a='1'>&");
    mu_buffer_format(&buffer, " %.1f ", 2.5);
    mu_buffer_base64(&buffer, text_bytes("Muster!"));
    assert_string_equal(buffer.data, "&#60;b a=&#39;1&#39;&#62;&#38; 2.5 TXVzdGVyIQ==");
}

static void names_paths_and_numbers_are_read(void **state) {
    muster_job *job = *state;
    assert_true(mu_text_matches("Hair_01.L", "hair*.?"));
    assert_false(mu_text_matches("chair", "hair*"));
    assert_int_equal(mu_text_distance("Kitten", "sitting"), 3);
    assert_string_equal(mu_path_stem(&job->arena, "a.b/c.d.GLB"), "c.d");
    assert_true(mu_path_has_extension("a.b/c.d.GLB", ".glb"));
    const char text[] = "-1.5e2:nan";
    double value = 0;
    assert_ptr_equal(mu_text_number(text, text + strlen(text), &value), text + 6);
    assert_near(value, -150, 0);
    assert_null(mu_text_number(text + 7, text + strlen(text), &value));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_failed_run_leaves_earlier_outputs_whole_and_no_litter),
        TEST_WITH_JOB(a_rename_that_fails_brings_back_what_was_replaced),
#ifndef _WIN32
        TEST_WITH_JOB(two_threads_may_save_one_file),
#endif
        TEST_WITH_JOB(an_input_is_never_overwritten_by_any_spelling),
        TEST_WITH_JOB(text_is_escaped_and_encoded),
        TEST_WITH_JOB(names_paths_and_numbers_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
