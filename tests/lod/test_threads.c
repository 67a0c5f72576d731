#include "support/shapes.h"
#include "support/testing.h"
#include "tools/lod/chain.h"

static const char *figures_with(uint32_t thread_count, mu_arena *arena) {
    muster_job_options threads;
    muster_job_options_init(&threads, sizeof threads);
    threads.thread_count = thread_count;
    muster_job *job = muster_job_create(&threads, NULL);
    mu_model *tube = test_tube(job, 13, 10);
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){(const char *[]){"0.4:2", "12px"}, 2};
    muster_chain *chain = muster_chain_build(job, tube, &options);
    assert_done(job, chain);
    const char *figures = mu_arena_string(arena, muster_chain_json(job, chain));
    muster_chain_destroy(chain);
    muster_model_destroy(tube);
    muster_job_destroy(job);
    return figures;
}

static void the_figures_do_not_depend_on_the_thread_count(void **state) {
    muster_job *job = *state;
    assert_string_equal(figures_with(1, &job->arena), figures_with(5, &job->arena));
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST_WITH_JOB(the_figures_do_not_depend_on_the_thread_count)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
