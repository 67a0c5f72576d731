#include "support/testing.h"
#include "tools/image/raster.h"

enum {
    SIDE = 16
};

// Samples 2 to 13 each way. The diagonal runs through their centres, and the depth is x.
static const mu_vec3 square[] = {{2, 2, 2}, {2, 14, 2}, {14, 14, 14}, {14, 2, 14}};
static const uint32_t square_indices[] = {0, 1, 2, 0, 2, 3};

static void draw(const mu_raster_band *band, const mu_raster_mesh *mesh) {
    mu_raster_function *rasterise = MU_PICK_KERNEL(mu_cpu_has_avx2(), mu_raster_draw);
    rasterise(band, mesh);
}

static void bands_cover_a_square_exactly_and_interpolate_across_it(void **state) {
    (void)state;
    float depths[SIDE * SIDE];
    uint32_t ids[SIDE * SIDE];
    mu_raster_mesh mesh = {.positions = square, .indices = square_indices, .triangle_count = 2};
    mu_raster_clear(&(mu_raster_band){depths, ids, SIDE, 0, SIDE});
    draw(&(mu_raster_band){depths, ids, SIDE, 0, 5}, &mesh);
    draw(&(mu_raster_band){depths + (size_t)5 * SIDE, ids + (size_t)5 * SIDE, SIDE, 5, SIDE}, &mesh);
    for (int32_t i = 0; i < SIDE * SIDE; i++) {
        int32_t x = i % SIDE;
        int32_t y = i / SIDE;
        assert_int_equal(ids[i] != MU_NO_TRIANGLE, x >= 2 && x < 14 && y >= 2 && y < 14);
        if (ids[i] != MU_NO_TRIANGLE) {
            mu_raster_triangle triangle;
            assert_true(mu_raster_triangle_init(&triangle, square, square_indices + 3 * ids[i]));
            mu_vec3 position =
                mu_interpolate(mu_raster_point(&triangle, ids[i], x, y), square, square_indices);
            assert_vec3_near(position, mu_v3((float)x + 0.5F, (float)y + 0.5F, (float)x + 0.5F), 1e-4);
        }
    }
}

static bool is_above_row_8(const void *positions, mu_surface_point point, int32_t x, int32_t y) {
    assert_vec3_near(mu_interpolate(point, positions, square_indices),
                     mu_v3((float)x + 0.5F, (float)y + 0.5F, (float)x + 0.5F), 1e-4);
    return y < 8;
}

static void the_nearer_mesh_wins_except_where_it_is_cut_out(void **state) {
    (void)state;
    const mu_vec3 flat[] = {{0, 0, 8}, {0, SIDE, 8}, {SIDE, SIDE, 8}, {SIDE, 0, 8}};
    mu_raster_mesh slope = {square, square_indices, 2, 0, MU_CULL_NONE, is_above_row_8, square};
    mu_raster_mesh wall = {.positions = flat, .indices = square_indices, .triangle_count = 2, .first_id = 2};
    float depths[SIDE * SIDE];
    uint32_t ids[SIDE * SIDE];
    mu_raster_band band = {depths, ids, SIDE, 0, SIDE};
    mu_raster_clear(&band);
    draw(&band, &slope);
    draw(&band, &wall);
    assert_in_range(ids[4 * SIDE + 8], 0, 1);
    assert_in_range(ids[4 * SIDE + 7], 2, 3);
    assert_in_range(ids[8 * SIDE + 8], 2, 3);
}

static void a_face_is_culled_by_the_side_that_it_shows(void **state) {
    (void)state;
    for (mu_culling culling = MU_CULL_NONE; culling <= MU_CULL_FRONT; culling++) {
        float depths[SIDE * SIDE];
        uint32_t ids[SIDE * SIDE];
        mu_raster_band band = {depths, ids, SIDE, 0, SIDE};
        mu_raster_clear(&band);
        draw(&band, &(mu_raster_mesh){square, square_indices, 2, .culling = culling});
        assert_int_equal(ids[8 * SIDE + 4] == MU_NO_TRIANGLE, culling == MU_CULL_FRONT);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bands_cover_a_square_exactly_and_interpolate_across_it),
        cmocka_unit_test(the_nearer_mesh_wins_except_where_it_is_cut_out),
        cmocka_unit_test(a_face_is_culled_by_the_side_that_it_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
