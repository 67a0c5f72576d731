#include "tools/garment/garment_fit.h"

#include "base/sized.h"
#include "tools/garment/modelled_pose.h"
#include "tools/io/common/mesh_choice.h"
#include "tools/model/shading.h"
#include "tools/simplify/simplify.h"
#include "tools/support/arguments.h"
#include "tools/support/platform.h"

void muster_bind_options_init(muster_bind_options *options, size_t size) {
    const muster_bind_options defaults = {.influences = 4};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

void mu_garment_complete_normals(mu_arena *arena, mu_primitive *primitive) {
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
            mu_garment_complete_normals(&prepared->arena, &mesh->primitives[j]);
        }
    }
    if (prepared) {
        drop_scenery(prepared);
    }
    return prepared;
}

static bool check_options(const mu_garment_fit *fit, const char *path) {
    const muster_bind_options *options = &fit->options;
    if (options->influences < 1 || options->influences > MU_MAX_LEVEL_INFLUENCES) {
        return MU_JOB_FAIL(fit->job, MUSTER_ERROR_ARGUMENT, "%s: cannot fit %u influences; ask for 1 to %d",
                           path, options->influences, MU_MAX_LEVEL_INFLUENCES);
    }
    const muster_strings lists[] = {
        options->meshes,         options->excluded_meshes, options->excluded_body_meshes,
        options->excluded_bones, options->rigid,           options->keep_weights};
    bool whole = (unsigned)options->pose <= MUSTER_GARMENT_POSE_BIND;
    for (size_t i = 0; i < MU_COUNT(lists); i++) {
        whole &= mu_strings_are_whole(lists[i]);
    }
    for (size_t i = 0; i < options->over_count; i++) {
        whole &= options->over && options->over[i];
    }
    return whole ||
           MU_JOB_FAIL(fit->job, MUSTER_ERROR_ARGUMENT,
                       "%s: the bind options have an unknown pose, or a list with a NULL in it", path);
}

// A garment is refitted onto the bind pose, where the limbs are furthest apart.
static bool pose_models(mu_garment_fit *fit, const mu_model *garment) {
    muster_job *job = fit->job;
    fit->body_model = prepare_body(job, fit->original_body);
    fit->source = fit->body_model ? mu_model_view(job, garment) : NULL;
    if (!fit->source || !mu_job_check(job, &fit->body_model->arena)) {
        return false;
    }
    fit->source->level_count = 1;
    fit->source->clips.count = 0;
    fit->pose = fit->options.pose;
    bool changed;
    return mu_choose_meshes(job, garment->path, fit->options.meshes, fit->options.excluded_meshes,
                            fit->source) &&
           (fit->options.made_for ? mu_rest_in_bind_pose(job, fit->body_model, &changed)
                                  : mu_take_modelled_pose(job, fit->body_model, fit->source, &fit->pose));
}

static bool bind_garment(mu_garment_fit *fit) {
    muster_job *job = fit->job;
    const mu_model *made_for = fit->options.made_for;
    mu_garment_skin skin;
    if (!mu_garment_find_exclusions(fit, &skin) || !mu_garment_add_worn_layers(fit) ||
        (!made_for && fit->use != MU_FIT_MORPHS && !mu_garment_add_stand_ins(fit)) ||
        !mu_garment_body_init(job, &fit->arena, fit->body_model, &skin, &fit->body)) {
        return false;
    }
    const mu_matrix *placements = made_for ? mu_garment_refit(fit) : NULL;
    if ((made_for && !placements) || !mu_garment_flatten(fit, placements) ||
        !mu_rest_mesh_init(job, &fit->arena, fit->garment, &fit->garment->levels[0], &fit->binding.rest) ||
        !mu_garment_find_pins(fit)) {
        return false;
    }
    mu_posed_mesh rest; // again, since pins may have added nodes
    return mu_rest_mesh_init(job, &fit->arena, fit->garment, &fit->garment->levels[0], &rest) &&
           mu_level_binding_solve(job, &fit->arena, &fit->body, &rest, &fit->pins, fit->options.plain,
                                  &fit->binding);
}

bool mu_garment_fit_init_for(mu_garment_use use, muster_job *job, const mu_model *body,
                             const mu_model *garment, const muster_bind_options *options,
                             mu_garment_fit *fit) {
    double start = mu_platform_seconds();
    *fit = (mu_garment_fit){.job = job, .arena = mu_job_arena(job), .use = use, .original_body = body};
    muster_bind_options_init(&fit->options, sizeof fit->options);
    bool bound = MU_SIZED_ACCEPT(muster_bind_options, &fit->options, options, &job->error) &&
                 check_options(fit, garment->path) && mu_progress(job, "binding", 0) &&
                 pose_models(fit, garment) && bind_garment(fit);
    fit->binding_seconds = mu_platform_seconds() - start;
    return bound && mu_progress(job, "fitting weights", 0) && mu_garment_transfer_morphs(fit) &&
           mu_garment_fit_weights(fit) && mu_garment_transfer_clips(fit);
}

bool mu_garment_fit_init(muster_job *job, const mu_model *body, const mu_model *garment,
                         const muster_bind_options *options, mu_garment_fit *fit) {
    return mu_garment_fit_init_for(MU_FIT_MODEL, job, body, garment, options, fit);
}

void mu_garment_fit_release(mu_garment_fit *fit) {
    muster_model_destroy(fit->garment);
    mu_garment_body_release(&fit->body);
    muster_model_destroy(fit->source);
    muster_model_destroy(fit->body_model);
    for (size_t i = 0; i < fit->layers.count; i++) {
        muster_model_destroy(fit->layers.items[i]);
    }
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
    if (mu_garment_fit_init(job, body, garment, options, &fit) &&
        mu_garment_match_levels(&fit, fit.garment) && mu_garment_restore_rest(&fit, fit.garment)) {
        fitted = fit.garment;
        fit.garment = NULL;
    }
    mu_garment_fit_release(&fit);
    return fitted;
}
