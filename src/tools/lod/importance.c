#include "tools/lod/importance.h"

#include "tools/mesh/weld.h"

// On squared errors. Triangles go about as the cube root of these.
#define FACE_BY_DISTANCE 10 // at most: as many times as a triangle is smaller than the mean
#define STRAIN_BY_DISTANCE 48
#define STRAIN_BY_PICTURE 2
#define SENSITIVITY_SHARE 0.95F // the rest goes by exposure, which stands for errors of shading

// Of the size. A hidden surface goes on this far past what is seen, so that no gap opens when both move.
#define HIDDEN_MARGIN 0.005F
#define MARGIN_SWEEPS 24

// A face is told by its detail: a helmet or a horse's head, with triangles like the body's, needs no help.
float *mu_importance_by_attention(mu_reference *reference, bool by_picture) {
    const mu_attention *attention = &reference->attention;
    uint32_t count = reference->subject.rest.surface.triangle_count;
    float *importance = mu_subject_areas(&reference->arena, &reference->subject);
    double mean_area = 0;
    for (uint32_t i = 0; importance && i < count; i++) {
        mean_area += importance[i] / (double)count;
    }
    float strain = by_picture ? STRAIN_BY_PICTURE : STRAIN_BY_DISTANCE;
    for (uint32_t i = 0; importance && i < count; i++) {
        float detail =
            mu_clamp((float)mean_area / MU_MAX(importance[i], MU_TINY), 1, by_picture ? 1 : FACE_BY_DISTANCE);
        importance[i] = attention->artist[i] * powf(detail, attention->face[i]) *
                        (1 + (strain - 1) * attention->strain[i] * attention->strain[i]);
    }
    return mu_job_check(reference->job, &reference->arena) ? importance : NULL;
}

float mu_importance_of_view(const mu_visibility *visibility, uint32_t triangle) {
    return MU_LEAST_IMPORTANCE + SENSITIVITY_SHARE * visibility->sensitivity[triangle] +
           (1 - SENSITIVITY_SHARE) * visibility->exposure[triangle];
}

// Per welded vertex: how far it is over the surface from a triangle that is seen, if that is within the
// margin.
static void find_depths(const mu_posed_mesh *rest, const uint32_t *welded, const bool *seen, float *depths) {
    const mu_surface *surface = &rest->surface;
    uint32_t corner_count = 3 * surface->triangle_count;
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        depths[vertex] = INFINITY;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        depths[welded[surface->indices[corner]]] =
            seen[corner / 3] ? 0 : depths[welded[surface->indices[corner]]];
    }
    for (uint32_t i = 0; i < MARGIN_SWEEPS * corner_count; i++) {
        uint32_t corner = i % corner_count;
        if (!seen[corner / 3]) {
            float *from = &depths[welded[surface->indices[corner]]];
            float *to = &depths[welded[surface->indices[mu_next_corner(corner)]]];
            float length = mu_edge_length(surface->indices, rest->positions, corner);
            *to = MU_MIN(*to, *from + length);
            *from = MU_MIN(*from, *to + length);
        }
    }
}

float *mu_importance_by_visibility(mu_reference *reference, bool by_picture) {
    const mu_subject *subject = &reference->subject;
    const mu_surface *surface = &subject->rest.surface;
    const mu_visibility *visibility = mu_reference_visibility(reference);
    float *importance = visibility ? mu_importance_by_attention(reference, by_picture) : NULL;
    mu_arena scratch = mu_job_arena(reference->job);
    float *depths = MU_NEW(&scratch, float, surface->vertex_count);
    const uint32_t *welded =
        mu_weld(&scratch, &(mu_weld_input){subject->rest.positions, surface->vertex_count,
                                           .tolerance = MU_WELD_TOLERANCE * subject->size});
    bool ok = importance && ((depths && welded) || mu_fail_memory(&reference->job->error));
    if (ok) {
        find_depths(&subject->rest, welded, visibility->seen, depths);
    }
    float margin = HIDDEN_MARGIN * subject->size;
    for (uint32_t triangle = 0; ok && triangle < surface->triangle_count; triangle++) {
        bool is_kept = false;
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            uint32_t vertex = surface->indices[corner];
            is_kept |= depths[welded[vertex]] <= margin ||
                       (reference->attention.locked && reference->attention.locked[vertex]);
        }
        importance[triangle] *= is_kept ? mu_importance_of_view(visibility, triangle) : 0;
    }
    mu_arena_clear(&scratch);
    return ok ? importance : NULL;
}
