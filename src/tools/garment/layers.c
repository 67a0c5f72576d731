// Garments that are worn under the one being bound. Each joins the body as one more mesh.
#include "tools/garment/garment_fit.h"

void mu_garment_add_layer(mu_model *body, mu_mesh mesh, mu_skin skin) {
    mu_part part = {.node = (int32_t)body->nodes.count,
                    .mesh = (int32_t)body->meshes.count,
                    .skin = (int32_t)body->skins.count};
    mu_node node = {.name = "", .parent = MU_NONE, .rest = mu_transform_identity()};
    (void)MU_LIST_PUSH(&body->arena, &body->nodes, node);
    (void)MU_LIST_PUSH(&body->arena, &body->meshes, mesh);
    (void)MU_LIST_PUSH(&body->arena, &body->skins, skin);
    (void)MU_LIST_PUSH(&body->arena, &body->levels[0].parts, part);
}

// A fitted garment has the body's clips, each with at most one morph channel, which comes last.
static void add_morph_channels(mu_model *body, const mu_model *layer) {
    for (size_t i = 0; i < body->clips.count; i++) {
        mu_clip *clip = &body->clips.items[i];
        const mu_clip *own = &layer->clips.items[i];
        if (own->channel_count == 0 || own->channels[own->channel_count - 1].target != MU_MORPH_WEIGHTS) {
            continue;
        }
        mu_channel *channels = MU_NEW(&body->arena, mu_channel, clip->channel_count + 1);
        if (!channels) {
            return;
        }
        for (uint32_t j = 0; j < clip->channel_count; j++) {
            channels[j] = clip->channels[j];
        }
        channels[clip->channel_count] = own->channels[own->channel_count - 1];
        channels[clip->channel_count++].node = (int32_t)body->nodes.count - 1;
        clip->channels = channels;
    }
}

// Fitting it gives it the body's nodes and morphs, whatever it came with. It keeps any weights that it has.
static bool add_worn(mu_garment_fit *fit, const mu_model *worn) {
    const char *const all = "all";
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.keep_weights = (muster_strings){&all, mu_level_influence_count(worn, worn->levels) > 0};
    options.excluded_body_meshes = fit->options.excluded_body_meshes;
    mu_garment_fit inner;
    bool ok = mu_garment_fit_init_for(MU_FIT_LIVE, fit->job, fit->original_body, worn, &options, &inner) &&
              (MU_LIST_PUSH(&fit->arena, &fit->layers, inner.garment) || mu_fail_memory(&fit->job->error));
    if (ok) {
        mu_mesh *mesh = mu_garment_fit_mesh(&inner);
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            mesh->primitives[i].material = MU_NONE;
            mu_garment_complete_normals(&inner.garment->arena, &mesh->primitives[i]);
        }
        mu_garment_add_layer(fit->body_model, *mesh, inner.garment->skins.items[0]);
        add_morph_channels(fit->body_model, inner.garment);
        ok = mu_job_check(fit->job, &inner.garment->arena) && mu_job_check(fit->job, &fit->body_model->arena);
        inner.garment = NULL;
    }
    mu_garment_fit_release(&inner);
    return ok;
}

bool mu_garment_add_worn_layers(mu_garment_fit *fit) {
    bool ok = true;
    for (size_t i = 0; ok && i < fit->options.over_count; i++) {
        ok = add_worn(fit, fit->options.over[i]);
    }
    return ok;
}
