#include "tools/lod/finishing.h"

#include "tools/fit/picture_fit.h"
#include "tools/lod/base_mesh.h"
#include "tools/lod/importance.h"
#include "tools/proxy/merge.h"

#define SHOWS_BACKS_ABOVE 0.01F // of the samples

// Large pictures cost most, and have the most pixels for each vertex, so they get fewer shots and samples.
typedef struct fit_plan {
    float up_to; // pixels
    uint32_t shots;
    uint32_t steps;
    int32_t samples;
    float step_length;
} fit_plan;

#define LARGEST_FITTED 256 // pixels: a larger level is fitted to pictures of this size, or of half its own

static const fit_plan plans[] = {{24, 256, 256, 4, 1},   {48, 256, 192, 4, 1},
                                 {96, 192, 112, 4, 1},   {192, 144, 80, 2, 0.8F},
                                 {384, 96, 40, 2, 0.6F}, {INFINITY, 96, 24, 2, 0.3F}};

// A clip has a weight for each of a mesh's morphs, so all stay unless all can go. The others lose their
// offsets.
static void prune_mesh_morphs(mu_model *model, const mu_posed_mesh *rest, mu_part *part, float least) {
    mu_mesh *mesh = &model->meshes.items[part->mesh];
    const mu_surface *surface = &rest->surface;
    bool any_shows = false;
    for (uint32_t morph = 0; morph < mesh->morph_count; morph++) {
        bool shows = mu_pose_morph_weight(&rest->pose, part, morph) != 0;
        for (uint32_t i = 0; i < surface->submesh_count; i++) {
            const mu_submesh *submesh = &surface->submeshes[i];
            shows |= submesh->part.mesh == part->mesh && mu_morph_reach(rest, submesh, morph) >= least;
        }
        for (uint32_t i = 0; !shows && i < mesh->primitive_count; i++) {
            mesh->primitives[i].morphs[morph] = (mu_morph){0};
        }
        any_shows |= shows;
    }
    if (!any_shows) {
        mesh->morph_count = 0;
        part->morph_weights = NULL;
    }
}

static bool prune_morphs(mu_reference *reference, const mu_level *level, float size) {
    mu_model *model = reference->chain->animated;
    mu_arena scratch = mu_job_arena(reference->job);
    mu_posed_mesh rest;
    bool ok = mu_posed_mesh_init(reference->job, &scratch, model, level, 0, &rest);
    for (size_t i = 0; ok && i < level->parts.count; i++) {
        prune_mesh_morphs(model, &rest, &level->parts.items[i],
                          MU_LEAST_MORPH_PIXELS * reference->subject.size / size);
    }
    mu_arena_clear(&scratch);
    return ok;
}

static bool bake(mu_reference *reference, mu_arena *arena, const mu_level *level, mu_finishing *finishing) {
    finishing->proxy = (mu_proxy){.probe = mu_reference_probe(reference),
                                  .textures = &reference->chain->textures,
                                  .model = reference->chain->animated,
                                  .level = *level,
                                  .size = finishing->size,
                                  .is_shell = finishing->kind == MU_BASE_SHELL};
    finishing->proxy.shows_backs = reference->visibility.back_share > SHOWS_BACKS_ABOVE;
    return finishing->proxy.probe && mu_proxy_bake(reference->job, arena, &finishing->proxy);
}

static bool fit(mu_reference *reference, const mu_level *level, mu_finishing *finishing) {
    const fit_plan *plan = plans;
    while (finishing->size > plan->up_to) {
        plan++;
    }
    float picture_size = MU_MIN(finishing->size, MU_MAX(LARGEST_FITTED, finishing->size / 2));
    uint32_t divisor = reference->chain->manner.quick ? 2 : 1;
    mu_fit_request request = {
        .subject = &reference->subject,
        .pictures = mu_reference_fitting_pictures(reference, picture_size, plan->shots / divisor),
        .size = finishing->size,
        .samples = MU_MIN(plan->samples, mu_subject_samples(&reference->subject, picture_size)),
        .steps = plan->steps / divisor,
        .step_length = plan->step_length,
        .maps = finishing->proxy.probe ? &finishing->proxy.maps : NULL};
    mu_arena scratch = mu_job_arena(reference->job);
    bool ok = request.pictures && mu_find_locked(reference, &scratch, level, &request.locked) &&
              mu_fit_to_pictures(reference->job, reference->chain->animated, level, &request) &&
              (!request.maps || mu_proxy_update_colours(reference->job, &finishing->proxy));
    mu_arena_clear(&scratch);
    return ok;
}

bool mu_finish_level(mu_reference *reference, mu_arena *arena, const mu_level *level,
                     mu_finishing *finishing) {
    finishing->proxy = (mu_proxy){0};
    if (finishing->kind == MU_BASE_WHOLE) {
        return true; // a wardrobe's parts share one list of morphs, and fitting each alone could upset their
                     // layers
    }
    return (reference->chain->manner.trusts || prune_morphs(reference, level, finishing->size)) &&
           (!mu_is_merged(finishing->kind) || bake(reference, arena, level, finishing)) &&
           (!finishing->fits || fit(reference, level, finishing));
}

bool mu_complete_level(mu_reference *reference, mu_finishing *finishing) {
    return !finishing->proxy.probe || mu_proxy_finish(reference->job, &finishing->proxy);
}
