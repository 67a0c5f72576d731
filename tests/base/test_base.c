#include "base/pool.h"
#include "base/random.h"
#include "base/sized.h"
#include "support/testing.h"

enum {
    ITEMS = 1003
};

static void count_visits(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    uint32_t *visits = context;
    for (uint32_t i = begin; i < end; i++) {
        visits[i] += worker < 4 && begin % 10 == 0;
    }
}

static void run_backwards(void *user, muster_task *task, void *context, uint32_t count) {
    ++*(int *)user;
    while (count > 0) {
        task(context, --count);
    }
}

static void a_loop_visits_each_item_once_on_our_threads_or_the_hosts(void **state) {
    (void)state;
    const muster_allocator heap = {0};
    int host_calls = 0;
    const muster_task_system systems[] = {{0}, {run_backwards, &host_calls}};
    for (size_t i = 0; i < MU_COUNT(systems); i++) {
        mu_tasks *tasks = mu_tasks_create(&heap, 4, &systems[i], NULL);
        uint32_t visits[ITEMS] = {0};
        for (int loop = 0; loop < 200; loop++) {
            mu_parallel_for(tasks, ITEMS, 10, count_visits, visits);
        }
        mu_tasks_destroy(tasks);
        for (size_t item = 0; item < ITEMS; item++) {
            assert_int_equal(visits[item], 200);
        }
    }
    assert_int_equal(host_calls, 200);
}

static void an_arena_aligns_grows_refuses_overflow_and_frees_all(void **state) {
    (void)state;
    test_heap heap = {0};
    muster_allocator allocator = test_heap_allocator(&heap);
    mu_arena arena = mu_arena_make(&allocator);
    MU_LIST(int) list = {0};
    for (int i = 0; i < ITEMS; i++) {
        assert_true(MU_LIST_PUSH(&arena, &list, i));
    }
    assert_int_equal(list.items[ITEMS - 1], ITEMS - 1);
    assert_int_equal((uintptr_t)list.items % MU_CACHE_LINE, 0);
    assert_null(MU_NEW(&arena, double, SIZE_MAX / 4));
    muster_error error;
    assert_false(mu_arena_ok(&arena, &error));
    assert_int_equal(error.status, MUSTER_ERROR_MEMORY);
    mu_arena_clear(&arena);
    assert_int_equal(mu_atomic_load(&heap.live), 0);
}

static void a_message_is_one_printable_line(void **state) {
    (void)state;
    muster_error error;
    mu_error_set(&error, MUSTER_ERROR_DATA, "%s", "a\n\033[2J\xC3\xA9\xFF\xC2\x9B");
    assert_string_equal(error.message, "a??[2J\xC3\xA9???");
}

static void an_older_caller_keeps_the_defaults_of_newer_fields(void **state) {
    (void)state;
    const uint32_t older[] = {2 * sizeof(uint32_t), 5};
    uint32_t ours[] = {0, 1, 2};
    assert_true(mu_sized_accept(ours, sizeof ours, older, "options", NULL));
    assert_int_equal(ours[1], 5);
    assert_int_equal(ours[2], 2);
    uint32_t theirs[] = {0, 0, 9};
    mu_sized_write(theirs, sizeof older, ours, sizeof ours);
    assert_memory_equal(theirs, ((uint32_t[]){sizeof older, 5, 9}), sizeof theirs);
}

static void a_matrix_decomposes_and_inverts_mirrors_included(void **state) {
    (void)state;
    mu_random random = {3};
    for (int trial = 0; trial < 100; trial++) {
        float n[6];
        for (size_t i = 0; i < MU_COUNT(n); i++) {
            n[i] = 2 * mu_random_unit(&random) - 1;
        }
        mu_transform transform = {{n[0], 2, 3},
                                  mu_quat_normalize((mu_quat){n[1], n[2], n[3], n[4]}),
                                  {0.5F, n[5] < 0 ? -2.0F : 2.0F, 3}};
        mu_vec3 expected = mu_add(transform.translation, mu_quat_rotate(transform.rotation, transform.scale));
        mu_matrix matrix = mu_matrix_from_transform(&transform);
        mu_transform parts = mu_matrix_decompose(&matrix);
        mu_matrix rebuilt = mu_matrix_from_transform(&parts);
        mu_matrix inverse;
        assert_true(mu_matrix_invert(&matrix, &inverse));
        assert_vec3_near(mu_matrix_point(&rebuilt, mu_v3(1, 1, 1)), expected, 1e-5);
        assert_vec3_near(mu_matrix_point(&inverse, expected), mu_v3(1, 1, 1), 1e-5);
    }
}

static void a_pool_reuses_indices_under_new_generations(void **state) {
    (void)state;
    mu_arena arena = {0};
    mu_pool pool = {0};
    uint32_t index;
    for (uint32_t i = 0; i < 20; i++) {
        assert_true(mu_pool_acquire(&arena, &pool, &index));
        assert_true(index == i && mu_pool_is_live(&pool, i, 1));
    }
    mu_pool_release(&pool, 3);
    mu_pool_release(&pool, 7);
    assert_false(mu_pool_is_live(&pool, 7, 1) || mu_pool_is_live(&pool, 20, 1) ||
                 mu_pool_is_live(&pool, 0, 0));
    assert_true(mu_pool_validate(&pool));
    assert_true(mu_pool_acquire(&arena, &pool, &index));
    assert_true(index == 7 && mu_pool_is_live(&pool, 7, 2) && !mu_pool_is_live(&pool, 7, 1));

    pool.slots.items[3].generation = UINT32_MAX;
    assert_true(mu_pool_acquire(&arena, &pool, &index));
    assert_true(mu_pool_is_live(&pool, 3, 1)); // zero is skipped
    assert_int_equal(mu_pool_next(&pool), 20);

    mu_pool_release(&pool, 5);
    pool.slots.items[5].next_free = pool.first_free;
    assert_false(mu_pool_validate(&pool));
    mu_arena_clear(&arena);
}

static void the_library_has_the_headers_version(void **state) {
    (void)state;
    assert_string_equal(muster_version(), MUSTER_VERSION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_reuses_indices_under_new_generations),
        cmocka_unit_test(the_library_has_the_headers_version),
        cmocka_unit_test(a_loop_visits_each_item_once_on_our_threads_or_the_hosts),
        cmocka_unit_test(an_arena_aligns_grows_refuses_overflow_and_frees_all),
        cmocka_unit_test(a_message_is_one_printable_line),
        cmocka_unit_test(an_older_caller_keeps_the_defaults_of_newer_fields),
        cmocka_unit_test(a_matrix_decomposes_and_inverts_mirrors_included),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
