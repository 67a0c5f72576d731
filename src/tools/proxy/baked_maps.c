#include "tools/proxy/baked_maps.h"

#include <string.h>

#define SAMPLE_SPACING 0.7F // texels
#define CELLS_PER_TASK 4
#define TEXEL_FLOATS (sizeof(mu_baked_texel) / sizeof(float))

typedef struct map_baker {
    const mu_material_probe *probe;
    const mu_bake_target *target;
    mu_baked_maps *maps;
} map_baker;

// Every field, the weight too.
static void accumulate(mu_baked_texel *sum, const mu_baked_texel *texel, float factor) {
    float to[TEXEL_FLOATS];
    float from[TEXEL_FLOATS];
    memcpy(to, sum, sizeof to);
    memcpy(from, texel, sizeof from);
    for (size_t i = 0; i < TEXEL_FLOATS; i++) {
        to[i] += factor * from[i];
    }
    memcpy(sum, to, sizeof to);
}

static mu_baked_texel mean_of(const mu_baked_texel *sum, float weight) {
    mu_baked_texel mean = {0};
    accumulate(&mean, sum, 1 / sum->weight);
    mean.weight = weight;
    return mean;
}

static mu_vec3 in_tangent_frame(const mu_bake_target *target, mu_surface_point at, mu_vec3 direction) {
    if (!target->tangents) {
        return direction;
    }
    float tangent[4];
    mu_interpolate_floats(at, target->tangents, 4, target->indices, tangent);
    mu_vec3 normal = mu_normalize(mu_interpolate(at, target->normals, target->indices));
    mu_vec3 right = mu_normalize(mu_v3(tangent[0], tangent[1], tangent[2]));
    mu_vec3 up = mu_scale(mu_cross(normal, right), tangent[3] < 0 ? -1 : 1);
    return mu_v3(mu_dot(direction, right), mu_dot(direction, up), MU_MAX(mu_dot(direction, normal), 0));
}

// Each sample goes to the four texels that a bilinear lookup there reads.
static void splat(const map_baker *work, mu_surface_point at, const mu_baked_texel *texel) {
    const mu_uv_layout *layout = &work->maps->layout;
    float uv[2];
    mu_interpolate_floats((mu_surface_point){0, at.u, at.v}, layout->uvs + 6 * (size_t)at.triangle, 2,
                          (const uint32_t[]){0, 1, 2}, uv);
    float x = uv[0] * (float)layout->width - 0.5F;
    float y = uv[1] * (float)layout->height - 0.5F;
    for (int i = 0; i < 4; i++) {
        float share =
            (i % 2 ? x - floorf(x) : 1 - x + floorf(x)) * (i / 2 ? y - floorf(y) : 1 - y + floorf(y));
        accumulate(&work->maps->texels[((size_t)y + i / 2) * layout->width + (size_t)x + i % 2], texel,
                   share * share); // squared, to blur less
    }
}

static void bake_point(const map_baker *work, mu_surface_point at, mu_vec3 face, float area) {
    const mu_bake_target *target = work->target;
    mu_vec3 direction = mu_normalize(mu_add(mu_interpolate(at, target->directions, target->indices), face));
    mu_sample_site site = {at.triangle, mu_interpolate(at, target->positions, target->indices), direction,
                           target->reach, area};
    mu_material_sample sample =
        target->sampler.sample ? target->sampler.sample(target->sampler.context, &site)
                               : mu_material_probe_at(work->probe, site.point, direction, site.reach, area);
    mu_baked_texel texel = {sample.colour,
                            sample.opacity,
                            sample.emission,
                            sample.metallic,
                            sample.roughness,
                            in_tangent_frame(target, at, sample.mapped_normal),
                            mu_distance(sample.normal, sample.mapped_normal),
                            .weight = 1};
    memcpy(texel.masks, sample.masks, sizeof texel.masks);
    splat(work, at, &texel);
    for (uint32_t corner = 0; target->normal_sums && corner < 3; corner++) {
        mu_vec3 *sum = &target->normal_sums[target->indices[3 * at.triangle + corner]];
        float share = mu_barycentric(at, corner);
        *sum = mu_add_scaled(*sum, sample.normal, area * share * share * share);
    }
}

static float texels_along(const mu_uv_layout *layout, uint32_t corner) {
    const float *from = layout->uvs + 2 * (size_t)corner;
    const float *to = layout->uvs + 2 * (size_t)mu_next_corner(corner);
    return hypotf((to[0] - from[0]) * (float)layout->width, (to[1] - from[1]) * (float)layout->height);
}

// In rows across the triangle, each with as many samples as its length needs.
static void bake_triangle(const map_baker *work, uint32_t triangle) {
    const mu_uv_layout *layout = &work->maps->layout;
    float length = MU_MAX(texels_along(layout, 3 * triangle), texels_along(layout, 3 * triangle + 2));
    float width = texels_along(layout, 3 * triangle + 1);
    mu_vec3 face = mu_corners_normal(work->target->indices + 3 * (size_t)triangle, work->target->positions);
    for (int row = 0, rows = 1 + (int)(length / SAMPLE_SPACING); row < rows; row++) {
        float along = ((float)row + 0.5F) / (float)rows;
        for (int i = 0, steps = 1 + (int)(along * width / SAMPLE_SPACING); i < steps; i++) {
            float v = along * ((float)i + 0.5F) / (float)steps;
            bake_point(work, (mu_surface_point){triangle, along - v, v}, mu_normalize(face),
                       mu_length(face) * along / (float)(rows * steps));
        }
    }
}

static mu_baked_texel *texel_of(const mu_baked_maps *maps, const mu_uv_cell *cell, uint32_t index) {
    return &maps->texels[(size_t)(cell->top + index / cell->width) * maps->layout.width + cell->left +
                         index % cell->width];
}

static void bake_cells(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const map_baker *work = context;
    for (const mu_uv_cell *cell = work->maps->layout.cells + begin; cell < work->maps->layout.cells + end;
         cell++) {
        for (uint32_t i = 0; i < cell->triangle_count; i++) {
            bake_triangle(work, cell->triangles[i]);
        }
        for (uint32_t i = 0; i < cell->width * cell->height; i++) {
            mu_baked_texel *texel = texel_of(work->maps, cell, i);
            *texel = texel->weight > 1e-6F ? mean_of(texel, texel->weight) : (mu_baked_texel){0};
        }
    }
}

// A gutter texel's weight counts its steps from the chart, below zero, so that it takes the nearest's values.
static void offer_texel(const mu_baked_texel *from, mu_baked_texel *to) {
    float weight = MU_MIN(from->weight, 0) - 1;
    if (from->weight != 0 && (to->weight == 0 || to->weight < weight)) {
        *to = *from;
        to->weight = weight;
    }
}

// Two sweeps, as in a distance transform.
static void fill_cell(const mu_baked_maps *maps, const mu_uv_cell *cell) {
    uint32_t count = cell->width * cell->height;
    for (uint32_t step = 0; step < 2 * count; step++) {
        bool forward = step < count;
        uint32_t i = forward ? step : 2 * count - 1 - step;
        if (i % cell->width != (forward ? cell->width - 1 : 0)) {
            offer_texel(texel_of(maps, cell, i), texel_of(maps, cell, forward ? i + 1 : i - 1));
        }
        if (forward ? i + cell->width < count : i >= cell->width) {
            offer_texel(texel_of(maps, cell, i),
                        texel_of(maps, cell, forward ? i + cell->width : i - cell->width));
        }
    }
}

// Texels outside every cell take the charts' mean, which is what the smallest mip levels should show.
void mu_fill_gutters(mu_baked_maps *maps) {
    size_t count = (size_t)maps->layout.width * maps->layout.height;
    mu_baked_texel sum = {.weight = MU_TINY};
    for (size_t i = 0; i < count; i++) {
        mu_baked_texel texel = maps->texels[i];
        texel.weight = 1;
        accumulate(&sum, &texel, maps->texels[i].weight > 0 ? 1 : 0);
    }
    mu_baked_texel mean = mean_of(&sum, 0);
    for (size_t i = 0; i < count; i++) {
        maps->texels[i] = maps->texels[i].weight > 0 ? maps->texels[i] : mean;
    }
    for (uint32_t i = 0; i < maps->layout.cell_count; i++) {
        fill_cell(maps, &maps->layout.cells[i]);
    }
    for (size_t i = 0; i < count; i++) {
        maps->texels[i].weight = MU_MAX(maps->texels[i].weight, 0);
    }
}

void mu_bake_maps(muster_job *job, const mu_material_probe *probe, const mu_bake_target *target,
                  mu_baked_maps *maps) {
    memset(maps->texels, 0, (size_t)maps->layout.width * maps->layout.height * sizeof *maps->texels);
    map_baker work = {probe, target, maps};
    mu_parallel_for(job->tasks, maps->layout.cell_count, CELLS_PER_TASK, bake_cells, &work);
    mu_fill_gutters(maps);
}
