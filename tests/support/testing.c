#include "support/testing.h"

#include "tools/support/path.h"
#include "tools/support/platform.h"

#include <stdlib.h>
#include <string.h>

void test_check_at_most(double value, double limit, const char *what, const char *file, int line) {
    if (!(value <= limit)) {
        print_error("%s is %g, over %g\n", what, value, limit);
        _fail(file, line);
    }
}

void test_check_contains(const char *text, const char *part, const char *file, int line) {
    if (!strstr(text, part)) {
        print_error("\"%s\" is not in \"%s\"\n", part, text);
        _fail(file, line);
    }
}

void test_check_done(const muster_job *job, bool done, const char *file, int line) {
    if (!done) {
        print_error("%s\n", job->error.message);
        _fail(file, line);
    }
}

int test_job_create(void **state) {
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.thread_count = 2;
    *state = muster_job_create(&options, NULL);
    return *state ? 0 : -1;
}

int test_job_destroy(void **state) {
    muster_job_destroy(*state);
    return 0;
}

const char *test_source_path(muster_job *job, const char *relative) {
    return mu_path_join(&job->arena, TEST_SOURCE_DIR, relative);
}

static const char *shared_folder(void) {
    const char *folder = getenv("MUSTER_SHARED");
    return folder ? folder : TEST_SOURCE_DIR "/../shared";
}

bool test_has_shared(void) {
    bool found = mu_platform_examine(shared_folder(), NULL) == MU_PATH_FOLDER;
    if (!found) {
        print_message("the real characters are absent from %s\n", shared_folder());
    }
    return found;
}

static bool any_skipped;

void test_skip(void) {
    any_skipped = true;
    skip();
}

int test_status(int failures) {
    return failures == 0 && any_skipped ? TEST_SKIPPED : failures > 0;
}

const char *test_shared_path(muster_job *job, const char *relative) {
    if (!test_has_shared()) {
        test_skip();
    }
    return mu_path_join(&job->arena, shared_folder(), relative);
}

static void *heap_allocate(void *user, size_t size) {
    test_heap *heap = user;
    if (mu_atomic_add(&heap->made, 1) + 1 == heap->fail_at) {
        return NULL;
    }
    mu_atomic_add(&heap->live, 1);
    return malloc(size);
}

static void heap_release(void *user, void *memory) {
    test_heap *heap = user;
    mu_atomic_add(&heap->live, UINT32_MAX);
    free(memory);
}

muster_allocator test_heap_allocator(test_heap *heap) {
    return (muster_allocator){heap_allocate, heap_release, heap};
}

void test_every_allocation_failing(bool (*work)(muster_job *job, void *context), void *context) {
    test_allocations_failing(1, work, context);
}

void test_allocations_failing(uint32_t stride, bool (*work)(muster_job *job, void *context), void *context) {
    bool refused = true;
    for (uint32_t number = 1; refused; number += stride) {
        test_heap heap = {.fail_at = number};
        muster_job_options options;
        muster_job_options_init(&options, sizeof options);
        options.thread_count = 1;
        options.allocator = test_heap_allocator(&heap);
        muster_job *job = muster_job_create(&options, NULL);
        bool done = job && work(job, context);
        refused = mu_atomic_load(&heap.made) >= number;
        if (job && !done) {
            assert_done(job, refused && job->error.status == MUSTER_ERROR_MEMORY);
        }
        muster_job_destroy(job);
        assert_int_equal(mu_atomic_load(&heap.live), 0);
    }
}
