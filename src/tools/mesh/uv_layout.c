#include "tools/mesh/uv_layout.h"

#include "tools/mesh/adjacency.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define CHART_COSINE 0.4F // the least between a face and its chart's plane, which shortens it so much
#define LARGEST_CHART 400 // triangles, since each is tested against all before it
#define TOUCHING 1e-3F    // of a triangle's extent: a shallower overlap is a shared edge
#define ROTATIONS 12      // tried within a quarter turn, for the smallest box
#define DENSITY_STEPS 10
#define SMALLEST_SIDE 16

typedef struct flat_triangle {
    float x[3], y[3];
} flat_triangle;

// Its triangles are flat, from the origin to its extent.
typedef struct chart {
    uint32_t first; // in `order`
    uint32_t count;
    float extent[2];
} chart;

typedef struct charting {
    const mu_vec3 *positions;
    const uint32_t *indices;
    const float *magnifications;
    mu_adjacency adjacency;
    uint32_t *order; // the triangles, chart by chart
    uint32_t ordered_count;
    bool *taken;
    flat_triangle *flat; // per triangle
    MU_LIST(chart) charts;
} charting;

// Whether one of a's edges has all of b outside it. Both wind the same way.
static bool has_separating_edge(const flat_triangle *a, const flat_triangle *b) {
    for (int i = 0; i < 3; i++) {
        float x = a->x[(i + 1) % 3] - a->x[i];
        float y = a->y[(i + 1) % 3] - a->y[i];
        float deepest = -INFINITY;
        for (int j = 0; j < 3; j++) {
            deepest = MU_MAX(deepest, x * (b->y[j] - a->y[i]) - y * (b->x[j] - a->x[i]));
        }
        if (deepest <= TOUCHING * (x * x + y * y)) {
            return true;
        }
    }
    return false;
}

static void try_to_add(charting *work, chart *grown, const mu_vec3 axes[3], uint32_t triangle) {
    const uint32_t *corners = work->indices + 3 * (size_t)triangle;
    mu_vec3 normal = mu_corners_normal(corners, work->positions);
    if (grown->count > 0 && mu_dot(normal, axes[2]) < CHART_COSINE * mu_length(normal)) {
        return;
    }
    flat_triangle *flat = &work->flat[triangle];
    for (int i = 0; i < 3; i++) {
        flat->x[i] = work->magnifications[triangle] * mu_dot(work->positions[corners[i]], axes[0]);
        flat->y[i] = work->magnifications[triangle] * mu_dot(work->positions[corners[i]], axes[1]);
    }
    for (uint32_t i = grown->first; i < work->ordered_count; i++) {
        const flat_triangle *other = &work->flat[work->order[i]];
        if (!has_separating_edge(flat, other) && !has_separating_edge(other, flat)) {
            return;
        }
    }
    work->taken[triangle] = true;
    work->order[work->ordered_count++] = triangle;
    grown->count++;
}

static mu_bounds turned_bounds(const charting *work, const chart *made, float cosine, float sine) {
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < 3 * made->count; i++) {
        const flat_triangle *flat = &work->flat[work->order[made->first + i / 3]];
        float x = flat->x[i % 3];
        float y = flat->y[i % 3];
        bounds = mu_bounds_include(bounds, mu_v3(cosine * x - sine * y, sine * x + cosine * y, 0));
    }
    return bounds;
}

// Turns it into its smallest box, lying flat.
static void square_up(charting *work, chart *made) {
    float best_angle = 0;
    float least_area = INFINITY;
    for (int i = 0; i < ROTATIONS; i++) {
        float angle = (float)i * MU_PI / (2 * ROTATIONS);
        mu_bounds bounds = turned_bounds(work, made, cosf(angle), sinf(angle));
        mu_vec3 extent = mu_sub(bounds.max, bounds.min);
        if (extent.x * extent.y < least_area) {
            least_area = extent.x * extent.y;
            best_angle = extent.x < extent.y ? angle + MU_PI / 2 : angle;
        }
    }
    float cosine = cosf(best_angle);
    float sine = sinf(best_angle);
    mu_bounds bounds = turned_bounds(work, made, cosine, sine);
    for (uint32_t i = 0; i < 3 * made->count; i++) {
        flat_triangle *flat = &work->flat[work->order[made->first + i / 3]];
        float x = flat->x[i % 3];
        flat->x[i % 3] = cosine * x - sine * flat->y[i % 3] - bounds.min.x;
        flat->y[i % 3] = sine * x + cosine * flat->y[i % 3] - bounds.min.y;
    }
    made->extent[0] = bounds.max.x - bounds.min.x;
    made->extent[1] = bounds.max.y - bounds.min.y;
}

static chart grow_chart(charting *work, uint32_t seed) {
    mu_vec3 axes[3];
    axes[2] = mu_normalize(mu_corners_normal(work->indices + 3 * (size_t)seed, work->positions));
    axes[0] = mu_normalize(mu_cross(fabsf(axes[2].x) < 0.5F ? mu_v3(1, 0, 0) : mu_v3(0, 1, 0), axes[2]));
    axes[1] = mu_cross(axes[2], axes[0]);
    chart grown = {.first = work->ordered_count};
    try_to_add(work, &grown, axes, seed);
    for (uint32_t i = 0; i < 3 * grown.count && grown.count < LARGEST_CHART; i++) {
        uint32_t next =
            mu_adjacency_neighbour(&work->adjacency, 3 * work->order[grown.first + i / 3] + i % 3);
        if (next != MU_NO_TRIANGLE && !work->taken[next] &&
            work->magnifications[next] == work->magnifications[seed]) {
            try_to_add(work, &grown, axes, next);
        }
    }
    square_up(work, &grown);
    return grown;
}

static int compare_heights(const void *left, const void *right) {
    const chart *a = left;
    const chart *b = right;
    return a->extent[1] != b->extent[1] ? MU_COMPARE(b->extent[1], a->extent[1])
                                        : MU_COMPARE(a->first, b->first);
}

// The largest faces seed the charts, which end up sorted from the tallest.
static bool find_charts(mu_arena *scratch, charting *work, uint32_t triangle_count) {
    mu_keyed_index *seeds = MU_NEW(scratch, mu_keyed_index, triangle_count);
    for (uint32_t i = 0; seeds && i < triangle_count; i++) {
        seeds[i] = (mu_keyed_index){
            -mu_length(mu_corners_normal(work->indices + 3 * (size_t)i, work->positions)), i};
    }
    if (scratch->failed) {
        return false;
    }
    qsort(seeds, triangle_count, sizeof *seeds, mu_compare_keyed_indices);
    for (uint32_t i = 0; i < triangle_count; i++) {
        if (!work->taken[seeds[i].index] &&
            !MU_LIST_PUSH(scratch, &work->charts, grow_chart(work, seeds[i].index))) {
            return false;
        }
    }
    qsort(work->charts.items, work->charts.count, sizeof(chart), compare_heights);
    return true;
}

static uint32_t cell_side(float texels) {
    return MU_CELL_ALIGNMENT *
           (uint32_t)ceilf((mu_clamp(texels, 1, 1e6F) + 2 * MU_CELL_GUTTER) / MU_CELL_ALIGNMENT);
}

// Puts each cell as high as it can go on a skyline, which has an entry per aligned column. False if they do
// not fit.
static bool pack(const charting *work, float density, uint32_t *skyline, mu_uv_layout *layout) {
    uint32_t columns = layout->width / MU_CELL_ALIGNMENT;
    for (uint32_t i = 0; i < columns; i++) {
        skyline[i] = 0;
    }
    for (uint32_t i = 0; i < layout->cell_count; i++) {
        const chart *placed = &work->charts.items[i];
        mu_uv_cell cell = {0,
                           UINT32_MAX,
                           cell_side(density * placed->extent[0]),
                           cell_side(density * placed->extent[1]),
                           work->order + placed->first,
                           placed->count};
        uint32_t span = cell.width / MU_CELL_ALIGNMENT;
        for (uint32_t column = 0; column + span <= columns; column++) {
            uint32_t top = 0;
            for (uint32_t under = column; under < column + span && top < cell.top; under++) {
                top = MU_MAX(top, skyline[under]);
            }
            cell.left = top < cell.top ? column * MU_CELL_ALIGNMENT : cell.left;
            cell.top = MU_MIN(cell.top, top);
        }
        if (cell.top == UINT32_MAX || cell.top + cell.height > layout->height) {
            return false;
        }
        for (uint32_t column = 0; column < span; column++) {
            skyline[cell.left / MU_CELL_ALIGNMENT + column] = cell.top + cell.height;
        }
        layout->cells[i] = cell;
    }
    return true;
}

static bool choose_size(mu_arena *scratch, const charting *work, float density, uint32_t largest_side,
                        mu_uv_layout *layout) {
    uint32_t *skyline = NULL;
    for (layout->width = layout->height = SMALLEST_SIDE;;
         *(layout->width > layout->height ? &layout->height : &layout->width) *= 2) {
        skyline = MU_NEW(scratch, uint32_t, layout->width / MU_CELL_ALIGNMENT);
        if (!skyline) {
            return false;
        }
        if (pack(work, layout->height >= largest_side ? 0 : density, skyline, layout)) {
            break;
        }
    }
    float fits = pack(work, density, skyline, layout) ? density : 0;
    float too_dense = fits > 0 ? 2 * density : density;
    for (int step = 0; step < DENSITY_STEPS; step++) {
        float middle = (fits + too_dense) / 2;
        *(pack(work, middle, skyline, layout) ? &fits : &too_dense) = middle;
    }
    return pack(work, fits, skyline, layout);
}

// Each chart is stretched to fill its cell, up to the gutter.
static void write_uvs(const charting *work, mu_uv_layout *layout) {
    for (uint32_t i = 0; i < layout->cell_count; i++) {
        const mu_uv_cell *cell = &layout->cells[i];
        const float *extent = work->charts.items[i].extent;
        float across = (float)(cell->width - 2 * MU_CELL_GUTTER) / MU_MAX(extent[0], MU_TINY);
        float down = (float)(cell->height - 2 * MU_CELL_GUTTER) / MU_MAX(extent[1], MU_TINY);
        for (uint32_t j = 0; j < 3 * cell->triangle_count; j++) {
            const flat_triangle *flat = &work->flat[cell->triangles[j / 3]];
            float *uv = layout->uvs + 2 * (3 * (size_t)cell->triangles[j / 3] + j % 3);
            float x = mu_clamp(flat->x[j % 3], 0, extent[0]) * across;
            float y = mu_clamp(flat->y[j % 3], 0, extent[1]) * down;
            uv[0] = ((float)(cell->left + MU_CELL_GUTTER) + x) / (float)layout->width;
            uv[1] = ((float)(cell->top + MU_CELL_GUTTER) + y) / (float)layout->height;
        }
    }
}

bool mu_uv_layout_build(mu_arena *arena, const mu_uv_input *input, mu_uv_layout *layout) {
    mu_arena scratch = mu_arena_make(&arena->allocator);
    uint32_t triangle_count = input->triangle_count;
    charting work = {input->positions,
                     input->indices,
                     input->magnifications,
                     .order = MU_NEW(arena, uint32_t, triangle_count),
                     .taken = MU_NEW(&scratch, bool, triangle_count),
                     .flat = MU_NEW(&scratch, flat_triangle, triangle_count)};
    bool ok =
        !arena->failed &&
        mu_adjacency_build(&scratch, input->indices, triangle_count, input->vertex_count, &work.adjacency) &&
        find_charts(&scratch, &work, triangle_count);
    *layout = (mu_uv_layout){.uvs = MU_NEW(arena, float, 6 * (size_t)triangle_count),
                             .cells = MU_NEW(arena, mu_uv_cell, work.charts.count),
                             .cell_count = (uint32_t)work.charts.count};
    ok = ok && !arena->failed && choose_size(&scratch, &work, input->density, input->largest_side, layout);
    if (ok) {
        write_uvs(&work, layout);
    }
    mu_arena_clear(&scratch);
    return ok;
}
