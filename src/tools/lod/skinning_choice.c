#include "tools/lod/skinning_choice.h"

#include "tools/lod/bone_choice.h"
#include "tools/lod/importance.h"

// RMS errors in pixels. They are displacements, of which a picture shows less than half, and the budget
// allows the triangles about 0.25.
#define BONE_TOLERANCE 0.06F
#define OWN_BONE_TOLERANCE 0.35F
#define INFLUENCE_TOLERANCE 0.15F // of the plain cut, which the fit about halves

#define SMALLEST_FOR_BONES 24 // pixels: a smaller level keeps as many, or it would lose its knees
#define MOST_INFLUENCES 4
#define VERTICES_SAMPLED 2048

// The RMS distance that vertices go when they keep only their strongest two weights.
static float error_of_two(const mu_reference *reference, mu_posed_mesh *mesh) {
    const mu_surface *surface = &mesh->surface;
    mu_moments training = reference->chain->frames.training;
    size_t slots = surface->influence_count;
    double sum = 0;
    double count = 0;
    for (uint32_t pose = 0; pose < training.count; pose++) {
        mu_pose_sample(&mesh->pose, training.items[pose]);
        mu_surface_palette(surface, &mesh->pose, mesh->palette);
        for (uint32_t vertex = 0; vertex < surface->vertex_count;
             vertex += 1 + surface->vertex_count / VERTICES_SAMPLED, count++) {
            const mu_submesh *submesh = mu_surface_submesh_of_vertex(surface, vertex);
            const float *weights = surface->vertex_weights + vertex * slots;
            mu_matrix difference = mu_surface_vertex_matrix(surface, mesh->palette, vertex);
            for (size_t i = 0; i < 2; i++) {
                mu_matrix_accumulate(&difference, &mesh->palette[surface->vertex_bones[vertex * slots + i]],
                                     -weights[i] / (weights[0] + weights[1]));
            }
            mu_vec3 error =
                mu_matrix_point(&difference, submesh->primitive->positions[vertex - submesh->first_vertex]);
            sum += mu_dot(error, error);
        }
    }
    return (float)sqrt(sum / count);
}

// A merged level's triangles span joints, so it blends even where its source does not.
static bool choose_influences(mu_reference *reference, const mu_level_spec *spec, bool is_merged,
                              uint32_t *influences) {
    const mu_subject *subject = &reference->subject;
    uint32_t in_source = mu_level_influence_count(reference->chain->source, &reference->level);
    *influences = is_merged || in_source > 1 ? 2 : 1;
    if (in_source <= 2) {
        return true;
    }
    mu_arena scratch = mu_job_arena(reference->job);
    mu_posed_mesh *mesh = mu_posed_mesh_copies(&scratch, &subject->rest, 0, 1);
    if (mesh && error_of_two(reference, mesh) * (float)spec->size > INFLUENCE_TOLERANCE * subject->size) {
        *influences = MOST_INFLUENCES;
    }
    mu_arena_clear(&scratch);
    return mesh || mu_fail_memory(&reference->job->error);
}

// The user's, and those of locked vertices.
static bool *find_kept_nodes(const mu_reference *reference) {
    muster_chain *chain = reference->chain;
    const mu_surface *surface = &reference->subject.rest.surface;
    const bool *locked = reference->attention.locked;
    bool *kept = MU_COPY(&chain->arena, bool, chain->kept_nodes, chain->source->nodes.count);
    for (size_t i = 0; kept && locked && i < (size_t)surface->vertex_count * surface->influence_count; i++) {
        kept[surface->bones[surface->vertex_bones[i]].node] |=
            locked[i / surface->influence_count] && surface->vertex_weights[i] > 0;
    }
    return kept;
}

bool mu_choose_skinning(mu_reference *reference, const mu_level_spec *spec, bool is_merged,
                        mu_simplify_request *request) {
    muster_chain *chain = reference->chain;
    bool *dropped = MU_COPY(&chain->arena, bool, request->dropped_nodes, chain->source->nodes.count);
    const bool *kept = find_kept_nodes(reference);
    request->dropped_nodes = dropped;
    if (!mu_job_check(reference->job, &chain->arena)) {
        return false;
    }
    for (size_t node = 0; node < chain->source->nodes.count; node++) {
        dropped[node] = dropped[node] && !kept[node];
    }
    mu_bone_budget budget = {.limit = spec->bone_limit, .kept = kept};
    if (spec->unit == MU_SIZE_PIXELS && !spec->names_bones) {
        float pixel_side = reference->subject.size / fmaxf((float)spec->size, SMALLEST_FOR_BONES);
        budget.tolerance = BONE_TOLERANCE * pixel_side;
        budget.own_tolerance = OWN_BONE_TOLERANCE * pixel_side;
    }
    if (budget.limit > 0 || budget.tolerance > 0) {
        budget.importance = spec->drops_hidden ? mu_importance_by_visibility(reference, true)
                                               : mu_importance_by_attention(reference, true);
        const mu_level *level =
            is_merged ? mu_reference_merged(reference, spec->unit == MU_SIZE_PIXELS ? (float)spec->size
                                                                                    : MU_USUAL_CEILING)
                      : &reference->level;
        if (!budget.importance || !level ||
            !mu_drop_cheapest_bones(reference->job, reference->chain->animated, level,
                                    reference->chain->shaping_frames.training, &budget, dropped)) {
            return false;
        }
    }
    return request->influences > 0 || choose_influences(reference, spec, is_merged, &request->influences);
}
