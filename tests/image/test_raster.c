#include "support/testing.h"
#include "tools/image/raster.h"

enum {
    SIDE = 16
};

// Samples 2 to 13 each way. The diagonal runs through their centres, and the depth is x.
static const mu_vec3 square[] = {{2, 2, 2}, {2, 14, 2}, {14, 14, 14}, {14, 2, 14}};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};

static void bands_cover_a_square_exactly_and_interpolate_across_it(void **state) {
    (void)state;
    mu_fragment fragments[SIDE * SIDE] = {0};
    mu_raster_mesh mesh = {.positions = square, .indices = square_indices, .triangle_count = 2};
    mu_raster_draw(&(mu_raster_band){fragments, SIDE, 0, 5}, &mesh);
    mu_raster_draw(&(mu_raster_band){fragments + (size_t)5 * SIDE, SIDE, 5, SIDE}, &mesh);
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t x = i % SIDE;
        int32_t y = i / SIDE;
        assert_int_equal(fragments[i].mesh != NULL, x >= 2 && x < 14 && y >= 2 && y < 14);
        if (fragments[i].mesh) {
            mu_raster_triangle triangle;
            assert_true(mu_raster_triangle_init(&triangle, &mesh, fragments[i].triangle));
            mu_vec3 position = mu_interpolate(mu_raster_point(&triangle, x, y), square, square_indices);
            assert_vec3_near(position, mu_v3((float)x + 0.5F, (float)y + 0.5F, (float)x + 0.5F), 1e-4);
        }
    }
}

static bool is_above_row_8(const void *positions, mu_surface_point point) {
    return mu_interpolate(point, positions, square_indices).y < 8;
}

static void the_nearer_mesh_wins_except_where_it_is_cut_out(void **state) {
    (void)state;
    const mu_vec3 flat[] = {{0, 0, 8}, {0, SIDE, 8}, {SIDE, SIDE, 8}, {SIDE, 0, 8}};
    mu_raster_mesh slope = {square, square_indices, 2, is_above_row_8, square};
    mu_raster_mesh wall = {.positions = flat, .indices = square_indices, .triangle_count = 2};
    mu_fragment fragments[SIDE * SIDE] = {0};
    mu_raster_band band = {fragments, SIDE, 0, SIDE};
    mu_raster_draw(&band, &slope);
    mu_raster_draw(&band, &wall);
    assert_ptr_equal(fragments[4 * SIDE + 8].mesh, &slope);
    assert_ptr_equal(fragments[4 * SIDE + 7].mesh, &wall);
    assert_ptr_equal(fragments[8 * SIDE + 8].mesh, &wall);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_cover_a_square_exactly_and_interpolate_across_it),
        cmocka_unit_test(the_nearer_mesh_wins_except_where_it_is_cut_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
