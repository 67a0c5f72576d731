// Primitives of positions, weights and morphs alone.
#include "tools/outfit/far/part.h"

#include "tools/mesh/weld.h"

#include <string.h>

mu_primitive mu_weld_geometry(const mu_fitted_wardrobe *fitted, mu_arena *arena, const mu_primitive *from,
                              uint32_t morph_count) {
    mu_morph *morphs = MU_NEW(arena, mu_morph, fitted->morphs.names.count);
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < from->vertex_count; i++) {
        bounds = mu_bounds_include(bounds, from->positions[i]);
    }
    const uint32_t *welded =
        mu_weld(arena, &(mu_weld_input){from->positions, from->vertex_count,
                                        .tolerance = MU_WELD_TOLERANCE * mu_bounds_size(bounds)});
    uint32_t *triangles = MU_NEW(arena, uint32_t, from->index_count / 3);
    mu_merged_level whole = {.primitive = {.material = MU_NONE,
                                           .vertex_count = from->vertex_count,
                                           .indices = mu_arena_gather(arena, welded, sizeof *welded,
                                                                      from->indices, from->index_count),
                                           .positions = from->positions,
                                           .influence_count = from->influence_count,
                                           .joints = from->joints,
                                           .weights = from->weights,
                                           .morphs = morphs}};
    if (arena->failed) {
        return (mu_primitive){0};
    }
    for (uint32_t i = 0; i < morph_count; i++) {
        morphs[i].positions = from->morphs[i].positions;
    }
    for (uint32_t i = 0; i < from->index_count / 3; i++) {
        triangles[i] = i;
    }
    uint32_t *vertices;
    return mu_merged_level_select(arena, fitted, &whole, triangles, from->index_count / 3, &vertices);
}

mu_primitive mu_join_geometry(const mu_fitted_wardrobe *fitted, mu_arena *arena, const mu_primitive *a,
                              const mu_primitive *b, uint32_t first_vertex, uint32_t first_triangle) {
    size_t added = b->vertex_count - first_vertex;
    size_t count = a->vertex_count + added;
    size_t slots = a->influence_count;
    mu_primitive sum = {.material = MU_NONE,
                        .vertex_count = (uint32_t)count,
                        .index_count = a->index_count + b->index_count - 3 * first_triangle,
                        .positions = MU_NEW(arena, mu_vec3, count),
                        .influence_count = a->influence_count,
                        .joints = MU_NEW(arena, uint16_t, count * slots),
                        .weights = MU_NEW(arena, float, count *slots),
                        .morphs = MU_NEW(arena, mu_morph, fitted->morphs.names.count)};
    sum.indices = MU_NEW(arena, uint32_t, sum.index_count);
    for (uint32_t i = 0; !arena->failed && i < fitted->morphs.names.count; i++) {
        const mu_vec3 *offsets = added > 0 ? b->morphs[i].positions : NULL;
        mu_vec3 *all = a->morphs[i].positions || offsets ? MU_NEW(arena, mu_vec3, count) : NULL;
        if (all && a->morphs[i].positions) {
            memcpy(all, a->morphs[i].positions, a->vertex_count * sizeof *all);
        }
        if (all && offsets) {
            memcpy(all + a->vertex_count, offsets + first_vertex, added * sizeof *all);
        }
        sum.morphs[i].positions = all;
    }
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const mu_primitive *from = i < a->vertex_count ? a : b;
        size_t vertex = i < a->vertex_count ? i : i - a->vertex_count + first_vertex;
        size_t width = from->influence_count;
        sum.positions[i] = from->positions[vertex];
        memcpy(sum.joints + i * slots, from->joints + vertex * width,
               MU_MIN(slots, width) * sizeof(uint16_t));
        memcpy(sum.weights + i * slots, from->weights + vertex * width, MU_MIN(slots, width) * sizeof(float));
    }
    for (uint32_t i = 0; !arena->failed && i < sum.index_count; i++) {
        sum.indices[i] = i < a->index_count ? a->indices[i]
                                            : b->indices[i - a->index_count + 3 * first_triangle] -
                                                  first_vertex + a->vertex_count;
    }
    return sum;
}
