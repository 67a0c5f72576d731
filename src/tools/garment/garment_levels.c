// A level of the garment for each of the body's, with the same share of its triangles.
#include "tools/garment/garment_fit.h"
#include "tools/simplify/simplify.h"

enum {
    FEWEST_TRIANGLES = 48, // a level is not worth making below this
    FEWEST_INFLUENCES = 2  // with one, cloth tears at a joint even where the skin does not
};

// Leaves the chain as it is if the result would be no lighter than the level before.
static bool add_level(const mu_garment_fit *fit, mu_model *garment, mu_simplifier *simplifier,
                      const mu_level *body_level) {
    const mu_model *body = fit->original_body;
    const mu_level *finer = &garment->levels[garment->level_count - 1];
    double ratio = (double)mu_level_triangle_count(body, body_level) /
                   (double)mu_level_triangle_count(body, body->levels);
    mu_simplify_request request = {
        .triangle_count =
            MU_MAX((size_t)(ratio * fit->binding.rest.surface.triangle_count), FEWEST_TRIANGLES),
        .influences = MU_MIN(fit->options.influences,
                             MU_MAX(mu_level_influence_count(body, body_level), FEWEST_INFLUENCES)),
        .keep_morphs = true,
    };
    mu_simplified result;
    if (!mu_simplify(fit->job, simplifier, &request, &garment->arena, &result)) {
        return false;
    }
    mu_level level = {0};
    mu_part part = finer->parts.items[0];
    part.mesh = (int32_t)garment->meshes.count;
    if (!MU_LIST_PUSH(&garment->arena, &garment->meshes, result.fitted[0]) ||
        !MU_LIST_PUSH(&garment->arena, &level.parts, part)) {
        return mu_fail_memory(&fit->job->error);
    }
    size_t triangle_count = mu_level_triangle_count(garment, &level);
    if (triangle_count > 0 && triangle_count < mu_level_triangle_count(garment, finer) &&
        mu_level_vertex_count(garment, &level) < mu_level_vertex_count(garment, finer)) {
        garment->levels[garment->level_count++] = level;
    }
    return true;
}

bool mu_garment_add_levels(const mu_garment_fit *fit, mu_model *garment) {
    const mu_model *body = fit->original_body;
    if (body->level_count == 1) {
        return true;
    }
    mu_moments training = fit->body.training.frames.training;
    mu_simplifier *simplifier =
        mu_simplifier_create(fit->job, fit->garment, fit->garment->levels, training.items,
                             MU_MIN(training.count, MU_TRAINING_POSES));
    bool ok = simplifier != NULL;
    for (uint32_t i = 1; ok && i < body->level_count && i == garment->level_count; i++) {
        ok = add_level(fit, garment, simplifier, &body->levels[i]);
    }
    mu_simplifier_destroy(simplifier);
    return ok;
}

// A screen height is of the model's own size, so the garment's are scaled to switch at the body's distances.
bool mu_garment_match_levels(const mu_garment_fit *fit, mu_model *garment) {
    const mu_model *body = fit->original_body;
    if (!mu_garment_add_levels(fit, garment)) {
        return false;
    }
    for (; garment->level_count < body->level_count; garment->level_count++) {
        mu_part part = garment->levels[garment->level_count - 1].parts.items[0];
        mu_mesh mesh = garment->meshes.items[part.mesh];
        part.mesh = (int32_t)garment->meshes.count;
        if (!MU_LIST_PUSH(&garment->arena, &garment->meshes, mesh) ||
            !MU_LIST_PUSH(&garment->arena, &garment->levels[garment->level_count].parts, part)) {
            return mu_fail_memory(&fit->job->error);
        }
    }
    float share = mu_bounds_size(mu_posed_mesh_bounds(&fit->binding.rest)) / fit->body.size;
    for (uint32_t i = 0; i < garment->level_count; i++) {
        garment->levels[i].screen_height = body->levels[i].screen_height * MU_MIN(share, 1);
    }
    return true;
}
