// Finds the samples that lie just under another layer: skin under a sleeve, a tunic under a belt.
#include "tools/simplify/source.h"
#include "tools/simplify/tuning.h"

#define CLEARANCE 1e-5F // lifts a ray off its own surface

typedef struct layer_search {
    const mu_source *source;
    uint32_t component;
    mu_vec3 normal;
} layer_search;

// The inner face of a thick garment faces the other way, and it is the outer one that shows.
static bool faces_alike(void *context, uint32_t triangle) {
    const layer_search *search = context;
    const mu_lane_mesh *mesh = &search->source->mesh;
    bool is_other = mu_source_component(search->source, triangle) != search->component;
    return is_other &&
           mu_dot(mu_normalize(mu_lane_mesh_normal(mesh, 0, triangle)), search->normal) > MU_LAYER_COSINE;
}

static mu_vec3 sample_normal(const mu_lane_mesh *mesh, uint32_t sample) {
    if (sample >= mesh->point_count) {
        return mu_normalize(mu_lane_mesh_normal(mesh, 0, sample - mesh->point_count));
    }
    mu_vec3 sum = {0};
    for (uint32_t i = mesh->adjacency.fan_starts[sample]; i < mesh->adjacency.fan_starts[sample + 1]; i++) {
        sum = mu_add(sum, mu_lane_mesh_normal(mesh, 0, mesh->adjacency.fan_corners[i] / 3));
    }
    return mu_normalize(sum);
}

bool mu_source_find_layers(mu_source *source, mu_arena *arena) {
    const mu_lane_mesh *mesh = &source->mesh;
    mu_area_samples samples;
    bool ok = mu_lane_mesh_samples(mesh, INFINITY, arena, &samples);
    for (uint32_t i = 0; ok && source->component_count > 1 && i < samples.count; i++) {
        uint32_t inner = samples.items[i].at.triangle;
        uint32_t component = mu_source_component(source, inner);
        layer_search search = {source, component, sample_normal(mesh, i)};
        if (mu_length(search.normal) == 0) {
            continue;
        }
        mu_bvh_query ray = {.reach = MU_LAYER_REACH, .accept = faces_alike, .context = &search};
        ray.point =
            mu_add_scaled(mu_lane_mesh_interpolate(mesh, 0, samples.items[i].at), search.normal, CLEARANCE);
        uint32_t outer = mu_bvh_cast(&source->bvh, &ray, search.normal).at.triangle;
        if (outer != MU_NO_TRIANGLE) {
            bool differs = mu_source_submesh(source, outer) != mu_source_submesh(source, inner);
            ok = MU_LIST_PUSH(arena, &source->layer_pairs,
                              (mu_layer_pair){i, outer, samples.items[i].area, differs});
        }
    }
    mu_arena_release(arena, samples.items);
    return ok;
}
