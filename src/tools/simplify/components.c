// What it costs to remove a whole component: the distance from its surface to the nearest that stays.
#include "base/assert.h"
#include "tools/simplify/collapse_state.h"
#include "tools/simplify/lane_math.h"

#define END_OF_LIST UINT32_MAX
#define SAMPLES_PER_COMPONENT 16 // each costs a search of the BVH whenever a removal is considered

typedef struct nearest_search {
    const mu_collapse_state *state;
    uint32_t excluded;
    uint32_t mesh_group; // another may not be shown, so it cannot stand in
} nearest_search;

// Spreads the samples evenly by area. They lie on corners, where a component reaches furthest.
static bool sample_components(mu_arena *arena, mu_collapse_state *state) {
    const mu_source *source = state->setup->source;
    float *totals = MU_NEW(arena, float, source->component_count);
    float *unclaimed = MU_NEW(arena, float, source->component_count);
    uint32_t corner_count = 3 * source->mesh.triangle_count;
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        totals[mu_source_component(source, corner / 3)] += state->weighted_areas[corner / 3] / 3;
    }
    for (uint32_t corner = 0; !arena->failed && corner < corner_count; corner++) {
        uint32_t component = mu_source_component(source, corner / 3);
        unclaimed[component] += state->weighted_areas[corner / 3] / 3;
        if (unclaimed[component] < totals[component] / SAMPLES_PER_COMPONENT) {
            continue;
        }
        float weighted_area = unclaimed[component] * state->setup->importance[source->mesh.indices[corner]];
        mu_component_sample sample = {mu_corner_point(corner), weighted_area, 0,
                                      state->components[component].first_sample};
        state->components[component].first_sample = (uint32_t)state->samples.count;
        unclaimed[component] = 0;
        (void)MU_LIST_PUSH(arena, &state->samples, sample);
    }
    return !arena->failed;
}

bool mu_components_init(mu_arena *arena, mu_collapse_state *state) {
    const mu_source *source = state->setup->source;
    state->components = MU_NEW(arena, mu_component, source->component_count);
    if (!state->components) {
        return false;
    }
    for (uint32_t component = 0; component < source->component_count; component++) {
        state->components[component] = (mu_component){.first_sample = END_OF_LIST, .removal_error = -1};
    }
    for (uint32_t triangle = 0; triangle < source->mesh.triangle_count; triangle++) {
        state->components[mu_source_component(source, triangle)].triangle_count++;
    }
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        mu_component *component = &state->components[source->components[point]];
        component->baseline_error += mu_cluster_baseline_error(&state->clusters[point]);
        component->locked |= state->clusters[point].locked;
    }
    for (size_t i = 0; i < source->layer_pairs.count; i++) {
        const mu_layer_pair *pair = &source->layer_pairs.items[i];
        state->components[mu_source_component(source, pair->triangle)].hidden_area +=
            pair->hides_other_submesh ? pair->area : 0;
    }
    return source->component_count < 2 || sample_components(arena, state);
}

static bool stays(void *context, uint32_t triangle) {
    const nearest_search *search = context;
    const mu_source *source = search->state->setup->source;
    uint32_t component = mu_source_component(source, triangle);
    return component != search->excluded && !search->state->components[component].removed &&
           mu_source_submesh(source, triangle)->part.group == search->mesh_group;
}

static uint32_t nearest_remaining(const mu_collapse_state *state, const mu_component_sample *sample,
                                  uint32_t excluded) {
    nearest_search search = {state, excluded,
                             mu_source_submesh(state->setup->source, sample->at.triangle)->part.group};
    mu_bvh_query query = {.hint = MU_NO_TRIANGLE, .accept = stays, .context = &search};
    query.point = mu_lane_mesh_interpolate(&state->setup->source->mesh, 0, sample->at);
    return mu_bvh_search(&state->setup->source->bvh, &query).at.triangle;
}

// Over all the poses, since components that touch in one may part in another.
static float mean_squared_distance(const mu_level_setup *setup, mu_surface_point at, uint32_t triangle) {
    const mu_lane_mesh *mesh = &setup->source->mesh;
    const uint32_t *points = mesh->indices + 3 * (size_t)triangle;
    mu_f8 sum = mu_f8_zero();
    for (uint32_t block = 0; block < setup->source->rig.block_count; block++) {
        const mu_lane_point *posed = mu_lane_mesh_block(mesh, block);
        mu_v8 query = mu_lane_interpolate(mesh->indices, posed, at);
        mu_hit8 hit =
            mu_closest_on_triangle(query, mu_lane_load(&posed[points[0]]), mu_lane_load(&posed[points[1]]),
                                   mu_lane_load(&posed[points[2]]));
        sum = mu_f8_madd(hit.distance_squared, mu_f8_load(setup->pose_weights + block * MU_LANES), sum);
    }
    return mu_f8_sum(sum);
}

float mu_component_removal_error(const mu_collapse_state *state, uint32_t component) {
    if (state->components[component].triangle_count == state->triangle_count ||
        state->components[component].locked) {
        return INFINITY;
    }
    float cost = state->components[component].hidden_area * MU_LAYER_EXPOSURE_ERROR * MU_LAYER_EXPOSURE_ERROR;
    for (uint32_t i = state->components[component].first_sample; i != END_OF_LIST;
         i = state->samples.items[i].next) {
        const mu_component_sample *sample = &state->samples.items[i];
        uint32_t nearest = nearest_remaining(state, sample, component);
        if (nearest == MU_NO_TRIANGLE) {
            return INFINITY;
        }
        float growth = mean_squared_distance(state->setup, sample->at, nearest) - sample->squared_distance;
        cost += sample->weighted_area * MU_MAX(growth, 0);
    }
    return cost;
}

void mu_component_remove(mu_collapse_state *state, uint32_t component) {
    MU_ASSERT(!state->components[component].removed &&
              state->components[component].triangle_count < state->triangle_count);
    for (uint32_t i = state->components[component].first_sample; i != END_OF_LIST;) {
        mu_component_sample *sample = &state->samples.items[i];
        uint32_t following = sample->next;
        uint32_t nearest = nearest_remaining(state, sample, component);
        if (nearest != MU_NO_TRIANGLE) {
            mu_component *receiver = &state->components[mu_source_component(state->setup->source, nearest)];
            sample->squared_distance = mean_squared_distance(state->setup, sample->at, nearest);
            sample->next = receiver->first_sample;
            receiver->first_sample = i;
        }
        i = following;
    }
    state->triangle_count -= state->components[component].triangle_count;
    state->components[component].removed = true;
}
