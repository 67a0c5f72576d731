#include "tools/garment/garment_fit.h"

#include "base/sized.h"
#include "tools/model/shading.h"
#include "tools/simplify/simplify.h"
#include "tools/support/platform.h"

void muster_bind_options_init(muster_bind_options *options, size_t size) {
    const muster_bind_options defaults = {.influences = 4};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

// As the baker does: by area where there are none, and straight up where one has no length.
static void complete_normals(mu_arena *arena, mu_primitive *primitive) {
    if (primitive->topology != MU_TRIANGLES) {
        return;
    }
    if (!primitive->normals) {
        primitive->normals = mu_primitive_make_normals(arena, primitive);
        return;
    }
    mu_vec3 *normals = MU_COPY(arena, mu_vec3, primitive->normals, primitive->vertex_count);
    for (uint32_t i = 0; normals && i < primitive->vertex_count; i++) {
        mu_vec3 unit = mu_normalize(normals[i]);
        normals[i] = mu_dot(unit, unit) > 0 ? unit : mu_v3(0, 1, 0);
    }
    primitive->normals = normals;
}

static bool is_above_a_bone(const mu_model *body, const bool *is_bone, int32_t top) {
    for (int32_t bone = 0; bone < (int32_t)body->nodes.count; bone++) {
        for (int32_t node = is_bone[bone] ? bone : MU_NONE; node != MU_NONE;
             node = body->nodes.items[node].parent) {
            if (node == top) {
                return true;
            }
        }
    }
    return false;
}

// An animated node above a joint is a bone too, although no skin lists it.
static void mark_animated_ancestors(const mu_model *body, bool *is_bone) {
    for (size_t i = 0; i < body->clips.count; i++) {
        for (uint32_t j = 0; j < body->clips.items[i].channel_count; j++) {
            const mu_channel *channel = &body->clips.items[i].channels[j];
            if (channel->target != MU_MORPH_WEIGHTS && !is_bone[channel->node]) {
                is_bone[channel->node] = is_above_a_bone(body, is_bone, channel->node);
            }
        }
    }
}

// A rigid mesh under no bone, such as a floor, is no part of the body, here or in a bake.
static void drop_scenery(mu_model *body) {
    bool *is_bone = mu_joint_flags(body, &body->arena);
    if (!is_bone || body->skins.count == 0) {
        return;
    }
    mark_animated_ancestors(body, is_bone);
    mu_part_list *parts = &body->levels[0].parts;
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        int32_t node = parts->items[i].node;
        while (node != MU_NONE && !is_bone[node]) {
            node = body->nodes.items[node].parent;
        }
        if (parts->items[i].skin != MU_NONE || node != MU_NONE) {
            parts->items[kept++] = parts->items[i];
        }
    }
    parts->count = kept;
}

static mu_model *prepare_body(muster_job *job, const mu_model *body) {
    mu_model *prepared = mu_model_view(job, body);
    for (size_t i = 0; prepared && i < prepared->meshes.count; i++) {
        mu_mesh *mesh = &prepared->meshes.items[i];
        mesh->primitives = MU_COPY(&prepared->arena, mu_primitive, mesh->primitives, mesh->primitive_count);
        for (uint32_t j = 0; mesh->primitives && j < mesh->primitive_count; j++) {
            complete_normals(&prepared->arena, &mesh->primitives[j]);
        }
    }
    if (prepared) {
        drop_scenery(prepared);
    }
    return prepared;
}

bool mu_garment_fit_init(muster_job *job, const mu_model *body, const mu_model *garment,
                         const muster_bind_options *options, mu_garment_fit *fit) {
    double start = mu_platform_seconds();
    *fit = (mu_garment_fit){.job = job, .arena = mu_job_arena(job)};
    muster_bind_options_init(&fit->options, sizeof fit->options);
    if (!MU_SIZED_ACCEPT(muster_bind_options, &fit->options, options, &job->error)) {
        return false;
    }
    if (fit->options.influences < 1 || fit->options.influences > MU_MAX_LEVEL_INFLUENCES) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: cannot fit %u influences; ask for 1 to %d",
                           garment->path, fit->options.influences, MU_MAX_LEVEL_INFLUENCES);
    }
    fit->body_model = prepare_body(job, body);
    mu_posed_mesh rest;
    bool bound =
        fit->body_model && mu_job_check(job, &fit->body_model->arena) && mu_progress(job, "binding", 0) &&
        mu_garment_body_init(job, &fit->arena, fit->body_model, &fit->body) &&
        mu_garment_flatten(fit, body, garment) &&
        mu_rest_mesh_init(job, &fit->arena, fit->garment, &fit->garment->levels[0], &rest) &&
        mu_level_binding_solve(job, &fit->arena, &fit->body, &rest, fit->options.plain, &fit->binding);
    fit->binding_seconds = mu_platform_seconds() - start;
    return bound && mu_progress(job, "fitting weights", 0) && mu_garment_transfer_morphs(fit) &&
           mu_garment_fit_weights(fit) && mu_garment_transfer_clips(fit);
}

void mu_garment_fit_release(mu_garment_fit *fit) {
    muster_model_destroy(fit->garment);
    mu_garment_body_release(&fit->body);
    muster_model_destroy(fit->body_model);
    mu_arena_clear(&fit->arena);
}

bool mu_garment_fit_unmorphed_level(mu_garment_fit *fit, const mu_level *level, mu_level *unmorphed) {
    mu_part part = level->parts.items[0];
    part.morph_weights = MU_NEW(&fit->arena, float, mu_garment_fit_mesh(fit)->morph_count);
    for (size_t i = 0; part.morph_weights && i < fit->body_morphs.count; i++) {
        part.morph_weights[i] = fit->body_morphs.items[i].rest_weight;
    }
    *unmorphed = (mu_level){0};
    (void)MU_LIST_PUSH(&fit->arena, &unmorphed->parts, part);
    return mu_job_check(fit->job, &fit->arena);
}

muster_model *muster_fit_garment(muster_job *job, const muster_model *body, const muster_model *garment,
                                 const muster_bind_options *options) {
    mu_garment_fit fit;
    mu_model *fitted = NULL;
    if (mu_garment_fit_init(job, body, garment, options, &fit)) {
        fitted = fit.garment;
        fit.garment = NULL;
    }
    mu_garment_fit_release(&fit);
    return fitted;
}
