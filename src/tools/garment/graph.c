#include "tools/garment/graph.h"

#include "tools/mesh/disjoint_sets.h"

#include <stdlib.h>

static int compare_strands(const void *left, const void *right) {
    const mu_strand *a = left;
    const mu_strand *b = right;
    if (a->from != b->from) {
        return a->from < b->from ? -1 : 1;
    }
    if (a->to != b->to) {
        return a->to < b->to ? -1 : 1;
    }
    return (int)a->is_link - (int)b->is_link;
}

void mu_cloth_sort_strands(mu_cloth *cloth) {
    mu_strand *strands = cloth->strands.items;
    qsort(strands, cloth->strands.count, sizeof *strands, compare_strands);
    uint32_t kept = 0;
    size_t next = 0;
    for (uint32_t knot = 0; knot < cloth->knot_count; knot++) {
        cloth->first_strands[knot] = kept;
        for (uint32_t last = knot; next < cloth->strands.count && strands[next].from == knot; next++) {
            if (strands[next].to != last && strands[next].to != knot) {
                last = strands[next].to;
                strands[kept] = strands[next];
                strands[kept++].length =
                    mu_distance(cloth->knots[knot].position, cloth->knots[last].position);
            }
        }
    }
    cloth->first_strands[cloth->knot_count] = kept;
    cloth->strands.count = kept;
}

static void make_knots(mu_cloth *cloth) {
    const mu_rest_shape *rest = cloth->rest;
    for (uint32_t vertex = 0; vertex < rest->surface.vertex_count; vertex++) {
        if (rest->spots[vertex] == vertex) {
            cloth->knot_of_vertex[vertex] = cloth->knot_count;
            cloth->knots[cloth->knot_count++] =
                (mu_knot){.position = rest->positions[vertex], .normal = rest->smoothed[vertex]};
        }
    }
    for (uint32_t vertex = 0; vertex < rest->surface.vertex_count; vertex++) {
        cloth->knot_of_vertex[vertex] = cloth->knot_of_vertex[rest->spots[vertex]];
    }
}

bool mu_cloth_weave(mu_cloth *cloth) {
    const mu_surface *surface = &cloth->rest->surface;
    size_t corner_count = 3 * (size_t)surface->triangle_count;
    cloth->knot_of_vertex = MU_NEW(cloth->arena, uint32_t, surface->vertex_count);
    cloth->knots = MU_NEW(cloth->arena, mu_knot, surface->vertex_count);
    cloth->first_strands = MU_NEW(cloth->arena, uint32_t, (size_t)surface->vertex_count + 1);
    cloth->indices = MU_NEW(cloth->arena, uint32_t, corner_count);
    uint32_t *pieces = mu_sets_create(cloth->arena, surface->vertex_count);
    (void)MU_LIST_RESERVE(cloth->arena, &cloth->strands, 2 * corner_count + 1);
    if (!mu_job_check(cloth->job, cloth->arena)) {
        return false;
    }
    make_knots(cloth);
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t a = cloth->knot_of_vertex[surface->indices[corner]];
        uint32_t b = cloth->knot_of_vertex[surface->indices[corner % 3 == 2 ? corner - 2 : corner + 1]];
        cloth->indices[corner] = a;
        cloth->strands.items[cloth->strands.count++] = (mu_strand){.from = a, .to = b};
        cloth->strands.items[cloth->strands.count++] = (mu_strand){.from = b, .to = a};
        mu_sets_join(pieces, a, b);
    }
    cloth->piece_count = mu_sets_number(pieces, cloth->knot_count);
    for (uint32_t knot = 0; knot < cloth->knot_count; knot++) {
        cloth->knots[knot].piece = pieces[knot];
    }
    mu_cloth_sort_strands(cloth);
    return true;
}

void mu_cloth_trace(const mu_cloth *cloth, const mu_motion *motions) {
    for (uint32_t knot = 0; knot < cloth->knot_count; knot++) {
        for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
            cloth->paths[knot].poses[pose] =
                mu_matrix_point(&motions[knot].poses[pose], cloth->knots[knot].position);
        }
    }
}

mu_growth mu_cloth_growth(const mu_cloth *cloth, const mu_strand *strand) {
    float longest[2] = {0};
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_vec3 along = mu_sub(cloth->paths[strand->to].poses[pose], cloth->paths[strand->from].poses[pose]);
        float *square = &longest[pose >= cloth->body->training.first_made_up];
        *square = MU_MAX(*square, mu_dot(along, along));
    }
    return (mu_growth){sqrtf(longest[0]) - strand->length, sqrtf(longest[1]) - strand->length};
}

float mu_cloth_strain(const mu_cloth *cloth, const mu_strand *strand) {
    mu_growth growth = mu_cloth_growth(cloth, strand);
    return MU_MAX(growth.own / strand->limit.own, growth.made_up / strand->limit.made_up);
}

mu_matrix mu_cloth_frame(const mu_cloth *cloth, const mu_vertex_binding *tie, int32_t pose) {
    if (pose == MU_NONE) {
        return mu_vertex_binding_mesh_frame(tie, &cloth->body->rest, false);
    }
    mu_vec3 positions[MU_BINDING_SLOTS];
    mu_vec3 normals[MU_BINDING_SLOTS];
    for (uint32_t slot = 0; slot < MU_BINDING_SLOTS; slot++) {
        const mu_track *track = cloth->tracks[tie->vertices[slot]];
        positions[slot] = track->positions[pose];
        normals[slot] = track->normals[pose];
    }
    return mu_vertex_binding_frame(tie, positions, normals, false);
}
