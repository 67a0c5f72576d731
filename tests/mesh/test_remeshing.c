// Texture layout and voxel shells.
#include "support/shapes.h"
#include "support/testing.h"
#include "tools/mesh/adjacency.h"
#include "tools/mesh/uv_layout.h"
#include "tools/mesh/voxel_shell.h"

static mu_uv_layout lay_out_tube(muster_job *job, const mu_primitive *tube, float density) {
    uint32_t count = tube->index_count / 3;
    float *magnifications = MU_NEW(&job->arena, float, count);
    for (uint32_t i = 0; i < count; i++) {
        magnifications[i] = 1;
    }
    mu_uv_input input = {
        tube->positions, tube->vertex_count, tube->indices, count, magnifications, density, 256};
    mu_uv_layout layout;
    assert_true(mu_uv_layout_build(&job->arena, &input, &layout));
    return layout;
}

// The texels of the finest level under a bilinear lookup in a mip level.
static void assert_reads_own_cell(const mu_uv_layout *layout, const mu_uv_cell *cell, const float *uv,
                                  int mip) {
    const float sides[2] = {(float)layout->width, (float)layout->height};
    const uint32_t starts[2] = {cell->left, cell->top};
    const uint32_t ends[2] = {cell->left + cell->width, cell->top + cell->height};
    float texel = (float)(1 << mip);
    for (int axis = 0; axis < 2; axis++) {
        float at = uv[axis] * sides[axis] / texel - 0.5F;
        assert_at_most((float)starts[axis], texel * floorf(at + 1e-3F));
        assert_at_most(texel * (ceilf(at - 1e-3F) + 1), (float)ends[axis]);
    }
}

static void cells_are_apart_and_three_mip_levels_read_within_them(void **state) {
    muster_job *job = *state;
    mu_primitive tube = test_tube_primitive(&job->arena, 9, 7, 0.2F);
    mu_uv_layout layout = lay_out_tube(job, &tube, 20);
    bool *taken = MU_NEW(&job->arena, bool, (size_t)layout.width *layout.height);
    uint32_t triangle_count = 0;
    for (const mu_uv_cell *cell = layout.cells; cell < layout.cells + layout.cell_count; cell++) {
        assert_true(cell->left + cell->width <= layout.width && cell->top + cell->height <= layout.height);
        for (uint32_t i = 0; i < cell->width * cell->height; i++) {
            bool *texel = &taken[(cell->top + i / cell->width) * layout.width + cell->left + i % cell->width];
            assert_false(*texel);
            *texel = true;
        }
        for (uint32_t i = 0; i < 9 * cell->triangle_count; i++) {
            assert_reads_own_cell(&layout, cell, layout.uvs + 6 * cell->triangles[i / 9] + 2 * (i / 3 % 3),
                                  (int)i % 3);
        }
        triangle_count += cell->triangle_count;
    }
    assert_int_equal(triangle_count, tube.index_count / 3);
}

static void every_triangle_gets_its_texels_up_to_the_largest_side(void **state) {
    muster_job *job = *state;
    mu_primitive tube = test_tube_primitive(&job->arena, 9, 7, 0.2F);
    mu_uv_layout layout = lay_out_tube(job, &tube, 20);
    for (size_t i = 0; i < tube.index_count; i += 3) {
        const float *uv = layout.uvs + 2 * i;
        float texels = ((uv[2] - uv[0]) * (uv[5] - uv[1]) - (uv[3] - uv[1]) * (uv[4] - uv[0])) *
                       (float)(layout.width * layout.height);
        assert_at_most(0.4F * 20 * 20 * mu_length(mu_corners_normal(tube.indices + i, tube.positions)),
                       texels);
    }
    assert_int_equal(lay_out_tube(job, &tube, 1e5F).width, 256);
}

static void the_shell_of_a_hollow_box_is_its_closed_outside(void **state) {
    mu_arena *arena = &((muster_job *)*state)->arena;
    mu_voxel_grid grid;
    assert_true(mu_voxel_grid_init(arena, (mu_bounds){{0, 0, 0}, {4, 4, 4}}, 1, &grid));
    for (int i = 0; i < 125; i++) {
        const int at[3] = {i % 5, i / 5 % 5, i / 25};
        if (at[0] % 4 == 0 || at[1] % 4 == 0 || at[2] % 4 == 0) {
            mu_voxel_grid_fill(&grid, mu_v3((float)at[0], (float)at[1], (float)at[2]));
        }
    }
    mu_shell shell;
    mu_adjacency adjacency;
    assert_true(mu_voxel_shell(arena, &grid, &shell));
    assert_int_equal(shell.indices.count, 6 * 25 * 6);
    assert_true(mu_adjacency_build(arena, shell.indices.items, 6 * 25 * 2, (uint32_t)shell.positions.count,
                                   &adjacency));
    float volume = 0;
    for (size_t corner = 0; corner < shell.indices.count; corner++) {
        const uint32_t *corners = shell.indices.items + corner / 3 * 3;
        assert_true(adjacency.twins[corner] != MU_NO_CORNER);
        volume +=
            mu_dot(shell.positions.items[corners[0]], mu_corners_normal(corners, shell.positions.items)) / 18;
    }
    assert_near(volume, 125, 1e-2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(cells_are_apart_and_three_mip_levels_read_within_them),
        TEST_WITH_JOB(every_triangle_gets_its_texels_up_to_the_largest_side),
        TEST_WITH_JOB(the_shell_of_a_hollow_box_is_its_closed_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
