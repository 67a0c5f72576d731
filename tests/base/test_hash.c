#include "base/hash.h"
#include "base/random.h"
#include "support/testing.h"

enum {
    VALUES = 300,
    HASHES = 40
};

// Few hashes, all near the table's end, so that runs are long and wrap round.
static uint64_t hash_of(uint32_t value) {
    return UINT32_MAX - value % HASHES;
}

static void check_against(const mu_hash_map *map, const uint32_t *order, uint32_t count) {
    assert_int_equal(map->count, count);
    for (uint32_t hash = 0; hash < HASHES; hash++) {
        mu_hash_cursor cursor = mu_hash_map_find(map, hash_of(hash));
        uint32_t value;
        for (uint32_t i = 0; i < count; i++) {
            if (order[i] % HASHES == hash) {
                assert_true(mu_hash_cursor_next(&cursor, &value));
                assert_int_equal(value, order[i]);
            }
        }
        assert_false(mu_hash_cursor_next(&cursor, &value));
    }
}

static void a_map_keeps_its_values_in_order_as_it_grows_and_shrinks(void **state) {
    muster_job *job = *state;
    mu_hash_map map = {0};
    mu_random random = {1};
    uint32_t order[VALUES] = {0};
    uint32_t count = 0;
    check_against(&map, order, count);
    for (uint32_t value = 0; value < VALUES; value++) {
        assert_true(mu_hash_map_add(&job->arena, &map, hash_of(value), value));
        order[count++] = value;
        if (value % 3 == 2) {
            uint32_t removed = mu_random_below(&random, count--);
            mu_hash_map_remove(&map, hash_of(order[removed]), order[removed]);
            for (uint32_t i = removed; i < count; i++) {
                order[i] = order[i + 1];
            }
        }
        check_against(&map, order, count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_map_keeps_its_values_in_order_as_it_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
