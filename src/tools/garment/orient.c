// Finding which side of the cloth is outside. Artists mirror a panel and leave its faces turned, since
// two-sided materials hide it. Triangles that share edges are first wound alike, and each such patch is then
// turned away from the body. Only the graph changes: the garment keeps its own triangles and normals.
#include "tools/garment/solver.h"
#include "tools/mesh/adjacency.h"

#define CLEAR_FACING 0.25F // the mean cosine with the skin; cloth with a lining comes to about zero

typedef struct orienter {
    mu_binding_problem *problem;
    mu_adjacency adjacency;
    int8_t *signs;   // per triangle: -1 if it must be turned, or 0 until it is reached
    uint32_t *patch; // the triangles of the present one
} orienter;

static uint32_t flood_patch(const orienter *work, uint32_t seed) {
    const uint32_t *indices = work->problem->graph.indices;
    const uint32_t *twins = work->adjacency.twins;
    uint32_t count = 1;
    work->patch[0] = seed;
    work->signs[seed] = 1;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t triangle = work->patch[next];
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            uint32_t twin = twins[corner];
            if (twin != MU_NO_CORNER && twins[twin] == corner && work->signs[twin / 3] == 0) {
                work->signs[twin / 3] =
                    (int8_t)(work->signs[triangle] * (indices[twin] == indices[corner] ? -1 : 1));
                work->patch[count++] = twin / 3;
            }
        }
    }
    return count;
}

// If the skin does not tell, most of the patch's own normals are right.
static bool is_inside_out(const orienter *work, uint32_t count) {
    const mu_garment_graph *graph = &work->problem->graph;
    float with_skin = 0;
    float with_normals = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = graph->indices + 3 * (size_t)work->patch[i];
        mu_vec3 normal =
            mu_scale(mu_normalize(mu_corners_normal(corners, graph->positions)), work->signs[work->patch[i]]);
        mu_matrix frame = mu_binding_rest_frame(work->problem, &work->problem->anchors[corners[0]].binding);
        with_skin += mu_dot(normal, mu_matrix_column(&frame, 2));
        with_normals += mu_dot(normal, graph->normals[corners[0]]);
    }
    return fabsf(with_skin) > CLEAR_FACING * (float)count ? with_skin < 0 : with_normals < 0;
}

bool mu_orient_cloth(mu_binding_problem *problem) {
    mu_garment_graph *graph = &problem->graph;
    orienter work = {problem, .signs = MU_NEW(problem->arena, int8_t, graph->triangle_count),
                     .patch = MU_NEW(problem->arena, uint32_t, graph->triangle_count)};
    if (!mu_adjacency_build(problem->arena, graph->indices, graph->triangle_count, graph->vertex_count,
                            &work.adjacency) ||
        problem->arena->failed) {
        return mu_fail_memory(&problem->job->error);
    }
    for (uint32_t seed = 0; seed < graph->triangle_count; seed++) {
        uint32_t count = work.signs[seed] == 0 ? flood_patch(&work, seed) : 0;
        for (uint32_t i = is_inside_out(&work, count) ? 0 : count; i < count; i++) {
            work.signs[work.patch[i]] = (int8_t)-work.signs[work.patch[i]];
        }
    }
    for (size_t triangle = 0; triangle < graph->triangle_count; triangle++) {
        uint32_t *corners = graph->indices + 3 * triangle;
        uint32_t second = corners[1];
        corners[1] = work.signs[triangle] < 0 ? corners[2] : second;
        corners[2] = work.signs[triangle] < 0 ? second : corners[2];
    }
    mu_garment_graph_update_normals(graph);
    return true;
}
