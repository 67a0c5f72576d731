// Where vertices go in the training poses, and how far that stretches the edges between them.
#include "base/assert.h"
#include "tools/garment/solver.h"

void mu_trace_binding(const mu_binding_problem *problem, const mu_vertex_binding *binding, uint32_t vertex,
                      mu_vertex_path *path) {
    const mu_body_trajectory *trajectories[MU_BINDING_SLOTS];
    for (uint32_t slot = 0; slot < binding->count; slot++) {
        trajectories[slot] = problem->trajectories[binding->vertices[slot]];
        MU_ASSERT(trajectories[slot]); // a binding uses only the vertices of anchors
    }
    mu_matrix rest = mu_binding_rest_frame(problem, binding);
    mu_vec3 offset = mu_frame_offset(&rest, problem->graph.positions[vertex]);
    mu_vec3 positions[MU_BINDING_SLOTS] = {0};
    mu_vec3 normals[MU_BINDING_SLOTS] = {0};
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        for (uint32_t slot = 0; slot < binding->count; slot++) {
            positions[slot] = trajectories[slot]->positions[pose];
            normals[slot] = trajectories[slot]->normals[pose];
        }
        mu_matrix frame = mu_vertex_binding_frame(binding, positions, normals, false);
        path->poses[pose] = mu_matrix_point(&frame, offset);
    }
}

void mu_trace_motions(const mu_garment_graph *graph, const mu_vertex_motion *motions, mu_vertex_path *paths) {
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
            paths[vertex].poses[pose] =
                mu_matrix_point(&motions[vertex].poses[pose], graph->positions[vertex]);
        }
    }
}

mu_edge_growth mu_measure_growth(const mu_binding_problem *problem, const mu_vertex_path *paths,
                                 size_t edge) {
    const mu_garment_edge *ends = &problem->graph.edges.items[edge];
    float longest[2] = {0}; // squared
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_vec3 along = mu_sub(paths[ends->to].poses[pose], paths[ends->from].poses[pose]);
        float *square = &longest[pose >= problem->body->training.first_synthetic];
        *square = MU_MAX(*square, mu_dot(along, along));
    }
    return (mu_edge_growth){sqrtf(longest[0]) - ends->length, sqrtf(longest[1]) - ends->length};
}

float mu_measure_strain(const mu_binding_problem *problem, const mu_vertex_path *paths,
                        const mu_edge_growth *limits, size_t edge) {
    mu_edge_growth growth = mu_measure_growth(problem, paths, edge);
    return MU_MAX(growth.authored / limits[edge].authored, growth.synthetic / limits[edge].synthetic);
}
