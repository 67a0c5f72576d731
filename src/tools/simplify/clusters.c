// One quadric a point a pose, after Landreneau and Schaefer, "Simplification of Articulated Meshes".
#include "tools/simplify/collapsing.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

enum {
    CANDIDATE_BONES = 8,
    POINTS_A_TASK = 256
};

static void add_corner_planes(const mu_collapsing *state, uint32_t corner, uint32_t block, mu_f8 scale,
                              mu_lane_quadric *sum) {
    const mu_source *source = state->plan->source;
    const mu_lane_point *posed = mu_lane_mesh_block(&source->mesh, block);
    const uint32_t *corners = source->mesh.corners;
    mu_v8 point = load_point(&posed[corners[corner]]);
    mu_v8 edges[2] = {
        mu_v8_sub(load_point(&posed[corners[mu_next_corner(corner)]]), point),
        mu_v8_sub(load_point(&posed[corners[mu_previous_corner(corner)]]), point),
    };
    mu_v8 normal = mu_v8_normalize(mu_v8_cross(edges[0], edges[1]));
    quadric8 face = plane_quadric(normal, mu_f8_zero(), MU_SLIDE_WEIGHT);
    add_quadric(sum, &face, mu_f8_mul(scale, mu_f8_splat(state->masses[corner / 3] / 3)));

    const float firmness[2] = {source->edge_weights[corner],
                               source->edge_weights[mu_previous_corner(corner)]};
    float strip_width = sqrtf(source->area / (float)source->mesh.triangle_count);
    for (int i = 0; i < 2; i++) {
        if (firmness[i] > 0) {
            quadric8 wall = plane_quadric(mu_v8_normalize(mu_v8_cross(edges[i], normal)), mu_f8_zero(), 0);
            mu_f8 length = mu_f8_sqrt(mu_v8_dot(edges[i], edges[i]));
            add_quadric(sum, &wall,
                        mu_f8_mul(mu_f8_mul(scale, length), mu_f8_splat(firmness[i] * strip_width)));
        }
    }
}

void mu_clusters_store(mu_collapsing *state, uint32_t point, const mu_vertex_problem *problem) {
    uint32_t block_count = state->plan->source->rig.block_count;
    for (uint32_t block = 0; block < block_count; block++) {
        state->quadrics[(size_t)point * block_count + block] = problem->quadrics[block];
    }
    mu_lane_mesh_write(&state->mesh, state->mesh.posed, block_count, point, problem->posed);
    mu_lane_mesh_write(&state->mesh, state->mesh.offsets, block_count, point, problem->offsets);
}

static void init_cluster(mu_collapsing *state, uint32_t point) {
    const mu_plan *plan = state->plan;
    const mu_source *source = plan->source;
    const mu_lane_mesh *mesh = &source->mesh;
    mu_cluster *cluster = &state->clusters[point];
    *cluster = (mu_cluster){
        .vertex = plan->starts[point], .prior = plan->starts[point].skinning, .first_corner = MU_ABSENT};
    mu_vertex_problem problem = {.prior = cluster->prior,
                                 .influence_limit = plan->influence_limit,
                                 .position_locked = plan->weights_only};
    mu_lane_mesh_read(mesh, mesh->posed, source->rig.block_count, point, problem.posed);
    mu_lane_mesh_read(mesh, mesh->offsets, source->rig.block_count, point, problem.offsets);
    for (uint32_t i = mesh->fan_starts[point]; i < mesh->fan_starts[point + 1]; i++) {
        uint32_t corner = mesh->fan_corners[i];
        for (uint32_t block = 0; block < source->rig.block_count; block++) {
            mu_f8 scale = mu_f8_mul(mu_f8_load(plan->pose_weights + block * MU_LANES),
                                    mu_f8_splat(plan->importance[point]));
            add_corner_planes(state, corner, block, scale, &problem.quadrics[block]);
        }
        cluster->mass += state->masses[corner / 3] / 3;
        state->next_corners[corner] = cluster->first_corner;
        cluster->first_corner = corner;
    }
    if (cluster->prior.count > plan->influence_limit) {
        source->kernel->solve(&source->rig, &problem, &cluster->vertex);
    }
    cluster->error = source->kernel->settle(&source->rig, &problem, &cluster->vertex);
    cluster->inevitable = cluster->error;
    mu_clusters_store(state, point, &problem);
}

static void init_clusters(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    for (uint32_t point = begin; point < end; point++) {
        init_cluster(context, point);
    }
}

void mu_clusters_init(muster_job *job, mu_collapsing *state) {
    const mu_source *source = state->plan->source;
    float mean_area = source->area / (float)source->mesh.triangle_count;
    for (uint32_t triangle = 0; triangle < source->mesh.triangle_count; triangle++) {
        float relative = MU_MAX(mu_lane_mesh_area(&source->mesh, triangle) / mean_area, 1e-4F);
        state->masses[triangle] = mean_area * powf(relative, 1 - MU_AREA_EVENNESS);
    }
    mu_parallel_for(job->tasks, source->mesh.point_count, POINTS_A_TASK, init_clusters, state);
}

static void mix_offsets(const mu_collapsing *state, uint32_t a, uint32_t b, float along,
                        mu_lane_point *mixed) {
    const mu_lane_mesh *mesh = &state->mesh;
    for (size_t block = 0; block < state->plan->source->rig.block_count; block++) {
        mixed[block] = (mu_lane_point){0};
        if (mesh->offsets) {
            mu_lane_accumulate(&mixed[block], &mesh->offsets[block * mesh->point_count + a], 1 - along);
            mu_lane_accumulate(&mixed[block], &mesh->offsets[block * mesh->point_count + b], along);
        }
    }
}

static void read_end(const mu_collapsing *state, uint32_t point, mu_edge_end *end) {
    uint32_t block_count = state->plan->source->rig.block_count;
    end->quadrics = state->quadrics + (size_t)point * block_count;
    mu_lane_mesh_read(&state->mesh, state->mesh.posed, block_count, point, end->posed);
}

mu_cluster mu_clusters_merge(const mu_collapsing *state, uint32_t a, uint32_t b, mu_vertex_problem *problem) {
    const mu_source *source = state->plan->source;
    const mu_cluster *first = &state->clusters[a];
    const mu_cluster *second = &state->clusters[b];
    mu_cluster merged = {.mass = first->mass + second->mass,
                         .inevitable = first->inevitable + second->inevitable};
    mu_edge_end ends[2];
    read_end(state, a, &ends[0]);
    read_end(state, b, &ends[1]);
    float along = source->kernel->join(&source->rig, ends, second->mass / merged.mass, problem);
    float share = mu_clamp(along, 0.01F, 0.99F); // both ends' bones stay candidates
    mu_skinning_add(&merged.prior, &first->prior, 1 - share);
    mu_skinning_add(&merged.prior, &second->prior, share);
    merged.prior = mu_skinning_cut(merged.prior, CANDIDATE_BONES);
    merged.vertex =
        (mu_vertex){mu_lerp(first->vertex.position, second->vertex.position, along), merged.prior};

    problem->prior = merged.prior;
    problem->influence_limit = state->plan->influence_limit;
    problem->position_locked = false;
    mix_offsets(state, a, b, along, problem->offsets);
    source->kernel->solve(&source->rig, problem, &merged.vertex);
    merged.error = source->kernel->settle(&source->rig, problem, &merged.vertex);
    return merged;
}
