// The quadrics of the collapse stage: one per point and pose.
//
// A face with unit normal n in pose p adds (n . d)^2, for a move d of the posed point, weighted by a
// third of its area, by the pose's weight and by the point's importance. A border or a seam adds the
// plane through its edge that stands square to the face. A collapse sums its ends' quadrics.
//
// Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997.
// Landreneau and Schaefer, "Simplification of Articulated Meshes", 2009.
#include "base/assert.h"
#include "tools/simplify/collapse_state.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

#define POINTS_PER_TASK 256
#define MIN_RELATIVE_AREA 1e-4F // of the mean, so that a sliver's points still have some weight
#define MIN_BLEND 0.01F         // keeps both ends' bones as candidates

static void add_corner_planes(const mu_collapse_state *state, uint32_t corner, uint32_t block, mu_f8 scale,
                              mu_lane_quadric *sum) {
    const mu_source *source = state->setup->source;
    const mu_lane_point *posed = mu_lane_mesh_block(&source->mesh, block);
    const uint32_t *corners = source->mesh.indices;
    mu_v8 point = mu_lane_load(&posed[corners[corner]]);
    mu_v8 edges[2] = {
        mu_v8_sub(mu_lane_load(&posed[corners[mu_next_corner(corner)]]), point),
        mu_v8_sub(mu_lane_load(&posed[corners[mu_previous_corner(corner)]]), point),
    };
    mu_v8 normal = mu_v8_normalize(mu_v8_cross(edges[0], edges[1]));
    mu_quadric8 face = mu_quadric_from_plane(normal, mu_f8_zero(), MU_SLIDE_WEIGHT);
    mu_quadric_add(sum, &face, mu_f8_mul(scale, mu_f8_splat(state->weighted_areas[corner / 3] / 3)));

    if (source->colour_slopes && source->colour_slopes[corner / 3].weight > 0) {
        mu_colour_slope slope = source->colour_slopes[corner / 3];
        uint32_t start = corner - corner % 3 + slope.level_edge;
        mu_v8 along = mu_v8_sub(mu_lane_load(&posed[corners[mu_next_corner(start)]]),
                                mu_lane_load(&posed[corners[start]]));
        mu_quadric8 across =
            mu_quadric_from_plane(mu_v8_normalize(mu_v8_cross(along, normal)), mu_f8_zero(), 0);
        mu_quadric_add(sum, &across,
                       mu_f8_mul(scale, mu_f8_splat(slope.weight * state->weighted_areas[corner / 3] / 3)));
    }

    const float edge_weights[2] = {source->edge_weights[corner],
                                   source->edge_weights[mu_previous_corner(corner)]};
    float strip_width = sqrtf(source->area / (float)source->mesh.triangle_count);
    for (int i = 0; i < 2; i++) {
        if (edge_weights[i] > 0) {
            mu_quadric8 border =
                mu_quadric_from_plane(mu_v8_normalize(mu_v8_cross(edges[i], normal)), mu_f8_zero(), 0);
            mu_f8 length = mu_f8_sqrt(mu_v8_dot(edges[i], edges[i]));
            mu_quadric_add(sum, &border,
                           mu_f8_mul(mu_f8_mul(scale, length), mu_f8_splat(edge_weights[i] * strip_width)));
        }
    }
}

void mu_clusters_store(mu_collapse_state *state, uint32_t point, const mu_vertex_problem *problem) {
    uint32_t block_count = state->setup->source->rig.block_count;
    for (uint32_t block = 0; block < block_count; block++) {
        state->quadrics[(size_t)point * block_count + block] = problem->quadrics[block];
    }
    mu_lane_mesh_write(&state->mesh, state->mesh.posed, block_count, point, problem->posed);
    mu_lane_mesh_write(&state->mesh, state->mesh.morph_offsets, block_count, point, problem->morph_offsets);
}

static void init_cluster(mu_collapse_state *state, uint32_t point) {
    const mu_level_setup *setup = state->setup;
    const mu_source *source = setup->source;
    const mu_lane_mesh *mesh = &source->mesh;
    mu_point_cluster *cluster = &state->clusters[point];
    *cluster = (mu_point_cluster){.vertex = setup->initial_vertices[point],
                                  .prior = setup->initial_vertices[point].skinning,
                                  .first_corner = MU_NO_CORNER,
                                  .locked = mu_source_is_locked(source, point)};
    mu_vertex_problem problem = {.prior = cluster->prior,
                                 .influence_limit = setup->influence_limit,
                                 .position_locked =
                                     setup->weights_only || mu_source_is_locked(source, point)};
    mu_lane_mesh_read(mesh, mesh->posed, source->rig.block_count, point, problem.posed);
    mu_lane_mesh_read(mesh, mesh->morph_offsets, source->rig.block_count, point, problem.morph_offsets);
    for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1]; i++) {
        uint32_t corner = mesh->adjacency.fan_corners[i];
        for (uint32_t block = 0; block < source->rig.block_count; block++) {
            mu_f8 scale = mu_f8_mul(mu_f8_load(setup->pose_weights + block * MU_LANES),
                                    mu_f8_splat(setup->importance[point]));
            add_corner_planes(state, corner, block, scale, &problem.quadrics[block]);
        }
        cluster->weighted_area += state->weighted_areas[corner / 3] / 3;
        state->next_corners[corner] = cluster->first_corner;
        cluster->first_corner = corner;
    }
    if (cluster->prior.count > setup->influence_limit) {
        source->kernel->solve(&source->rig, &problem, &cluster->vertex);
    }
    cluster->error = source->kernel->recentre(&source->rig, &problem, &cluster->vertex);
    cluster->influence_error = cluster->error;
    mu_clusters_store(state, point, &problem);
}

static void init_clusters(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t point = begin; point < end; point++) {
        init_cluster(context, point);
    }
}

void mu_clusters_init(muster_job *job, mu_collapse_state *state) {
    const mu_source *source = state->setup->source;
    float mean_area = source->area / (float)source->mesh.triangle_count;
    for (uint32_t triangle = 0; triangle < source->mesh.triangle_count; triangle++) {
        float relative = MU_MAX(mu_lane_mesh_area(&source->mesh, triangle) / mean_area, MIN_RELATIVE_AREA);
        state->weighted_areas[triangle] =
            mean_area * powf(relative, 1 - MU_AREA_EVENNESS) * source->importance[triangle];
    }
    mu_parallel_for(job->tasks, source->mesh.point_count, POINTS_PER_TASK, init_clusters, state);
}

static void blend_morph_offsets(const mu_collapse_state *state, uint32_t a, uint32_t b, float along,
                                mu_lane_point *mixed) {
    const mu_lane_mesh *mesh = &state->mesh;
    for (size_t block = 0; block < state->setup->source->rig.block_count; block++) {
        mixed[block] = (mu_lane_point){0};
        if (mesh->morph_offsets) {
            mu_lane_accumulate(&mixed[block], &mesh->morph_offsets[block * mesh->point_count + a], 1 - along);
            mu_lane_accumulate(&mixed[block], &mesh->morph_offsets[block * mesh->point_count + b], along);
        }
    }
}

static void read_end(const mu_collapse_state *state, uint32_t point, mu_edge_end *end) {
    uint32_t block_count = state->setup->source->rig.block_count;
    end->quadrics = state->quadrics + (size_t)point * block_count;
    mu_lane_mesh_read(&state->mesh, state->mesh.posed, block_count, point, end->posed);
}

static mu_point_cluster merge_into_locked(const mu_collapse_state *state, uint32_t point,
                                          mu_point_cluster merged, mu_vertex_problem *problem) {
    const mu_source *source = state->setup->source;
    merged.prior = state->clusters[point].prior;
    merged.vertex = state->clusters[point].vertex;
    blend_morph_offsets(state, point, point, 0, problem->morph_offsets);
    merged.error = source->kernel->recentre(&source->rig, problem, &merged.vertex);
    return merged;
}

mu_point_cluster mu_clusters_merge(const mu_collapse_state *state, uint32_t a, uint32_t b,
                                   mu_vertex_problem *problem) {
    const mu_source *source = state->setup->source;
    MU_ASSERT(a != b && source->components[a] == source->components[b]);
    const mu_point_cluster *first = &state->clusters[a];
    const mu_point_cluster *second = &state->clusters[b];
    mu_point_cluster merged = {.weighted_area = first->weighted_area + second->weighted_area,
                               .influence_error = first->influence_error + second->influence_error,
                               .locked = first->locked || second->locked};
    mu_edge_end ends[2];
    read_end(state, a, &ends[0]);
    read_end(state, b, &ends[1]);
    float along =
        source->kernel->merge_edge(&source->rig, ends, second->weighted_area / merged.weighted_area, problem);
    if (merged.locked) {
        return merge_into_locked(state, first->locked ? a : b, merged, problem);
    }
    float blend = mu_clamp(along, MIN_BLEND, 1 - MIN_BLEND);
    mu_skinning_add(&merged.prior, &first->prior, 1 - blend);
    mu_skinning_add(&merged.prior, &second->prior, blend);
    merged.prior = mu_skinning_cut(merged.prior, MU_CANDIDATE_BONES);
    merged.vertex =
        (mu_bind_vertex){mu_lerp(first->vertex.position, second->vertex.position, along), merged.prior};

    problem->prior = merged.prior;
    problem->influence_limit = state->setup->influence_limit;
    problem->position_locked = false;
    blend_morph_offsets(state, a, b, along, problem->morph_offsets);
    source->kernel->solve(&source->rig, problem, &merged.vertex);
    merged.error = source->kernel->recentre(&source->rig, problem, &merged.vertex);
    return merged;
}
