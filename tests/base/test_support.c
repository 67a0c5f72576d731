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
        TEST_WITH_JOB(an_input_is_never_overwritten_by_any_spelling),
        TEST_WITH_JOB(text_is_escaped_and_encoded),
        TEST_WITH_JOB(names_paths_and_numbers_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
