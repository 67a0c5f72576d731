// Fitting a painted far level's colours and normals to pictures of several looks at once. Each look is a
// group of one level, and each shot shows one group.
#include "tools/outfit/far/levels.h"

#include "tools/fit/picture_fit.h"

#include <string.h>

#define FIRST_RANDOM_LOOK 1000 // so that the meter's looks are others
#define LARGE_ABOVE 48         // pixels

enum {
    LOOKS = 8,
    PLAIN_LOOKS = 2 // of those: the same in every round
};

typedef struct polisher {
    const mu_far_source *source;
    const mu_merged_level *merged;
    uint32_t round;
    mu_far_scratch scratch;
    mu_subject subject; // of the latest look
    mu_picture_set pictures;
    mu_level level;
    uint32_t *vertices[LOOKS]; // per part of the level and vertex of that: the merged level's
} polisher;

static bool add_group(polisher *work, const bool *worn) {
    const mu_fitted_wardrobe *fitted = work->source->fitted;
    mu_model *model = work->scratch.model;
    bool *holds = MU_NEW(&model->arena, bool, fitted->conditions.count);
    uint32_t *triangles = MU_NEW(&model->arena, uint32_t, work->merged->triangle_count);
    if (!mu_job_check(work->source->job, &model->arena)) {
        return false;
    }
    mu_fitted_wardrobe_evaluate(fitted, worn, holds);
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->merged->triangle_count; i++) {
        triangles[count] = i;
        count += holds[work->merged->conditions[i]];
    }
    uint32_t group = (uint32_t)work->level.parts.count;
    mu_merged_level tucked = mu_merged_level_tuck(&model->arena, work->merged, worn, holds);
    mu_primitive primitive =
        mu_merged_level_select(&model->arena, fitted, &tucked, triangles, count, &work->vertices[group]);
    primitive.material = work->merged->materials[0];
    mu_level own;
    if (!mu_far_add_mesh(work->source, &primitive, model, &own)) {
        return false;
    }
    own.parts.items[0].group = group;
    (void)MU_LIST_PUSH(&model->arena, &work->level.parts, own.parts.items[0]);
    return mu_job_check(work->source->job, &model->arena);
}

// The looks take turns at the shots, and no two have the same.
static bool add_look(polisher *work, uint32_t number) {
    const mu_far_source *source = work->source;
    mu_model *model = work->scratch.model;
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_sample_look(source->fitted->wardrobe,
                   number < PLAIN_LOOKS ? number
                                        : FIRST_RANDOM_LOOK + work->round * (LOOKS - PLAIN_LOOKS) + number,
                   look);
    mu_wardrobe_find_worn(source->fitted->wardrobe, look, worn);
    uint32_t count = work->pictures.count / LOOKS;
    mu_level finest;
    mu_picture_set own;
    bool ok = mu_far_add_look(source, source->fitted->levels, worn, NULL, model, &finest) &&
              mu_subject_init(source->job, &model->arena, &finest, &source->chain->frames,
                              &work->scratch.textures, source->size, &work->subject);
    work->subject.is_rough = true;
    work->subject.first_shot = number * count;
    ok = ok && mu_subject_photograph(source->job, &model->arena, &work->subject, MU_SHOTS_TO_FIT, count,
                                     work->pictures.size, &own);
    for (uint32_t i = 0; ok && i < count; i++) {
        work->pictures.pictures[i * LOOKS + number] = own.pictures[i];
        work->pictures.viewports[i * LOOKS + number] = own.viewports[i];
        work->pictures.viewports[i * LOOKS + number].group = number;
    }
    return ok && add_group(work, worn);
}

// A vertex takes the mean of its normals in the looks that show it.
static bool store_normals(const polisher *work) {
    mu_model *model = work->scratch.model;
    const mu_primitive *all = &work->merged->primitive;
    mu_vec3 *sums = MU_NEW(&model->arena, mu_vec3, all->vertex_count);
    for (uint32_t look = 0; sums && look < LOOKS; look++) {
        const mu_primitive *own = model->meshes.items[work->level.parts.items[look].mesh].primitives;
        for (uint32_t i = 0; i < own->vertex_count; i++) {
            sums[work->vertices[look][i]] = mu_add(sums[work->vertices[look][i]], own->normals[i]);
        }
    }
    for (uint32_t i = 0; sums && i < all->vertex_count; i++) {
        all->normals[i] = mu_length(sums[i]) > 0.5F ? mu_normalize(sums[i]) : all->normals[i];
    }
    return mu_job_check(work->source->job, &model->arena);
}

static bool polish(polisher *work, mu_proxy *proxy) {
    mu_arena *arena = &work->scratch.model->arena;
    bool is_large = proxy->size > LARGE_ABOVE;
    uint32_t shots = LOOKS * (is_large ? 12 : 32);
    size_t vertex_count = (size_t)LOOKS * work->merged->primitive.vertex_count;
    bool *locked = MU_NEW(arena, bool, vertex_count);
    work->pictures = (mu_picture_set){proxy->size, shots, MU_NEW(arena, mu_viewport, shots),
                                      MU_NEW(arena, mu_shot_picture, shots)};
    bool ok = mu_job_check(work->source->job, arena);
    for (uint32_t i = 0; ok && i < LOOKS; i++) {
        ok = add_look(work, i);
    }
    if (!ok) {
        return false;
    }
    memset(locked, true, vertex_count);
    mu_fit_request request = {.subject = &work->subject,
                              .pictures = &work->pictures,
                              .size = proxy->size,
                              .samples = mu_subject_samples(&work->subject, proxy->size),
                              .steps = is_large ? 72 : 256,
                              .step_length = 1,
                              .locked = locked,
                              .maps = &proxy->maps,
                              .keeps_weights = true};
    return mu_fit_to_pictures(work->source->job, work->scratch.model, &work->level, &request) &&
           store_normals(work);
}

// There are rounds enough for every part to be in some look.
bool mu_far_polish(const mu_far_source *source, mu_proxy *proxy, const mu_merged_level *merged) {
    const mu_wardrobe *wardrobe = source->fitted->wardrobe;
    size_t most_choices = 1;
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        most_choices =
            parameter->type == MU_LOOK_OPTION ? MU_MAX(most_choices, parameter->parts.count) : most_choices;
    }
    bool ok = true;
    for (uint32_t round = 0; ok && (size_t)round * (LOOKS - PLAIN_LOOKS) < most_choices; round++) {
        polisher work = {source, merged, .round = round};
        ok = mu_far_scratch_init(source, &work.scratch) && polish(&work, proxy);
        muster_model_destroy(work.scratch.model);
    }
    return ok;
}
