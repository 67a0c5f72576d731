// What every C test needs.
#ifndef TEST_TESTING_H
#define TEST_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/math.h"
#include "base/thread.h"
#include "tools/support/job.h"

// Unlike cmocka's own, these fail on NaN.
#define assert_near(a, b, tolerance)                                                                         \
    test_check_at_most(fabs((double)(a) - (double)(b)), tolerance, #a " - " #b, __FILE__, __LINE__)
#define assert_at_most(value, limit) test_check_at_most(value, limit, #value, __FILE__, __LINE__)
#define assert_vec3_near(a, b, tolerance) assert_at_most(mu_distance(a, b), tolerance)
#define assert_contains(text, part) test_check_contains(text, part, __FILE__, __LINE__)

// Shows the job's error if `call` is false or NULL.
#define assert_done(job, call) test_check_done(job, (call) ? true : false, __FILE__, __LINE__)

void test_check_at_most(double value, double limit, const char *what, const char *file, int line);
void test_check_contains(const char *text, const char *part, const char *file, int line);
void test_check_done(const muster_job *job, bool done, const char *file, int line);

// Use with cmocka_unit_test_setup_teardown, or TEST_WITH_JOB: `*state` is a job with two threads,
// whose arena a test may use.
int test_job_create(void **state);
int test_job_destroy(void **state);
#define TEST_WITH_JOB(test) cmocka_unit_test_setup_teardown(test, test_job_create, test_job_destroy)

// Paths that last as long as the job. The second skips the test if the real characters are absent.
const char *test_source_path(muster_job *job, const char *relative);
const char *test_shared_path(muster_job *job, const char *relative);

bool test_has_shared(void);

// Use in place of cmocka's skip(), and return test_status() from main(), so that ctest shows the skip.
void test_skip(void);

// The exit status for a number of failures: TEST_SKIPPED if there were none and a test was skipped.
#define TEST_SKIPPED 77
int test_status(int failures);

// Counts allocations, and refuses the one numbered `fail_at`, from 1. Zero refuses none.
typedef struct test_heap {
    mu_atomic made;
    mu_atomic live;
    uint32_t fail_at;
} test_heap;

muster_allocator test_heap_allocator(test_heap *heap);

// Runs `work` on a fresh job again and again, refusing each of its allocations in turn. Every run
// must succeed or report a lack of memory, and none may leak.
void test_every_allocation_failing(bool (*work)(muster_job *job, void *context), void *context);

// The same for one allocation in every `stride`, where the work is long.
void test_allocations_failing(uint32_t stride, bool (*work)(muster_job *job, void *context), void *context);

#endif
