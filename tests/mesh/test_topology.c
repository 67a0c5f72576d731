// Welding and adjacency, on a tube whose texture seam splits one column of vertices.
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/mesh/adjacency.h"
#include "tools/mesh/weld.h"

enum {
    RINGS = 6,
    SIDES = 8
};

static uint32_t count_border_edges(mu_arena *arena, const mu_primitive *tube, const mu_weld_input *input) {
    const uint32_t *welded = mu_weld(arena, input);
    uint32_t *indices = MU_NEW(arena, uint32_t, tube->index_count);
    for (uint32_t corner = 0; corner < tube->index_count; corner++) {
        indices[corner] = welded[tube->indices[corner]];
        assert_int_equal(welded[indices[corner]], indices[corner]);
    }
    mu_adjacency adjacency;
    assert_true(mu_adjacency_build(arena, indices, tube->index_count / 3, tube->vertex_count, &adjacency));
    uint32_t borders = 0;
    for (uint32_t corner = 0; corner < tube->index_count; corner++) {
        uint32_t twin = adjacency.twins[corner];
        borders += twin == MU_NO_CORNER;
        if (twin != MU_NO_CORNER) {
            assert_int_equal(adjacency.twins[twin], corner);
            assert_int_equal(indices[twin], indices[mu_next_corner(corner)]);
        }
    }
    return borders;
}

static bool refuse(const void *context, uint32_t a, uint32_t b) {
    (void)context;
    return a == b;
}

static void a_seam_that_is_off_by_rounding_closes_unless_refused(void **state) {
    mu_arena *arena = &((muster_job *)*state)->arena;
    mu_primitive tube = test_tube_primitive(arena, RINGS, SIDES, 0.1F);
    for (uint32_t vertex = 0; vertex < tube.vertex_count; vertex++) {
        tube.positions[vertex].x += 1e-7F * (float)(vertex % 5);
    }
    mu_weld_input input = {tube.positions, tube.vertex_count, .tolerance = 2 * MU_WELD_TOLERANCE};
    assert_int_equal(count_border_edges(arena, &tube, &input), 2 * SIDES);
    input.accept = refuse;
    uint32_t quad_rows = tube.index_count / (6 * SIDES);
    assert_int_equal(count_border_edges(arena, &tube, &input), 2 * SIDES + 2 * quad_rows);
}

static void the_back_of_a_face_is_not_its_neighbour(void **state) {
    const uint32_t two_sided_quad[] = {0, 1, 2, 0, 2, 3, 2, 1, 0, 3, 2, 0};
    mu_adjacency adjacency;
    assert_true(mu_adjacency_build(&((muster_job *)*state)->arena, two_sided_quad, 4, 4, &adjacency));
    assert_int_equal(mu_adjacency_neighbour(&adjacency, 0), MU_NO_TRIANGLE);
    assert_int_equal(mu_adjacency_neighbour(&adjacency, 2), 1);
    assert_int_equal(mu_adjacency_neighbour(&adjacency, 8), 3);
    assert_int_equal(mu_adjacency_fan_size(&adjacency, 2), 4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(a_seam_that_is_off_by_rounding_closes_unless_refused),
        TEST_WITH_JOB(the_back_of_a_face_is_not_its_neighbour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
