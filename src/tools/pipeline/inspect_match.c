#include "base/sized.h"
#include "muster/inspect.h"
#include "tools/io/load_save.h"
#include "tools/pipeline/result.h"
#include "tools/rig/clip_transfer.h"
#include "tools/rig/morph_match.h"
#include "tools/rig/rebind.h"
#include "tools/rig/retarget.h"
#include "tools/rig/rotation.h"

static json_t *describe_bones(const mu_rig_match *match, int *matched) {
    static const char *const reasons[] = {
        [MU_UNMATCHED] = "nothing",     [MU_AMBIGUOUS] = "ambiguous",          [MU_BY_BONE_MAP] = "bone map",
        [MU_BY_NAME] = "name",          [MU_BY_SIMILAR_NAME] = "similar name", [MU_BY_PLACE] = "place",
        [MU_BY_BODY_PART] = "body part"};
    json_t *bones = json_array();
    for (int32_t rank = 0; rank < match->source.count; rank++) {
        int32_t node = match->source.rest.order[rank];
        int32_t target = match->targets[node];
        if (match->source.nodes[node].is_bone || match->source.nodes[node].moves) {
            *matched += target != MU_NONE;
            mu_json_append(&bones, json_pack("{ss ss? ss}", "from", mu_rig_name(&match->source, node), "to",
                                             target == MU_NONE ? NULL : mu_rig_name(&match->target, target),
                                             "by", reasons[match->reasons[node]]));
        }
    }
    return bones;
}

// Each morph with its match in the first of the model's meshes that has one.
static void describe_morphs(mu_arena *arena, const mu_mesh *mesh, const mu_model *model, json_t **morphs) {
    const char **names = MU_NEW(arena, const char *, mesh->morph_count);
    for (size_t i = 0; mesh->morph_count > 0 && i < model->levels[0].parts.count; i++) {
        const mu_mesh *own = &model->meshes.items[model->levels[0].parts.items[i].mesh];
        const int32_t *matches = mu_match_morphs(arena, mesh, own, model->bone_map, false);
        for (uint32_t morph = 0; matches && morph < mesh->morph_count; morph++) {
            names[morph] =
                names[morph] || matches[morph] == MU_NONE ? names[morph] : own->morph_names[matches[morph]];
        }
    }
    for (uint32_t morph = 0; names && morph < mesh->morph_count; morph++) {
        mu_json_append(morphs, json_pack("{ss ss?}", "from", mesh->morph_names[morph], "to", names[morph]));
    }
}

// A refusal is part of the answer here, and no failure.
static json_t *describe(muster_job *job, mu_arena *arena, const mu_rig_match *match) {
    const mu_model *source = match->source.model;
    const char *clips = source->clips.count == 0                  ? NULL
                        : !mu_check_clip_match(job, arena, match) ? "refused"
                        : mu_needs_retargeting(match)             ? "retargeted"
                                                                  : "carried over";
    const char *problem =
        clips && !strcmp(clips, "refused") ? mu_arena_string(arena, job->error.message) : NULL;
    bool is_worn = source->skins.count == 0 || mu_check_part_match(job, arena, match);
    const char *meshes = source->skins.count == 0 ? NULL : is_worn ? "rebound" : "refused";
    problem = problem || is_worn ? problem : job->error.message;
    json_t *morphs = json_array();
    for (size_t i = 0; i < source->levels[0].parts.count; i++) {
        describe_morphs(arena, &source->meshes.items[source->levels[0].parts.items[i].mesh],
                        match->target.model, &morphs);
    }
    int matched = 0;
    json_t *bones = describe_bones(match, &matched);
    double scale = mu_matrix_mean_scale(&match->space);
    return json_pack("{so si sf sb sb ss? ss? ss? so so}", "file", mu_json_printable(source->path), "matched",
                     matched, "scale", isfinite(scale) ? scale : 0, "same_axes", match->same_axes,
                     "same_proportions", match->same_proportions, "clips", clips, "meshes", meshes, "problem",
                     problem, "bones", bones, "morphs", morphs);
}

muster_result *muster_inspect_match(muster_job *job, const muster_model *model, const char *path,
                                    const muster_load_options *options) {
    muster_load_options chosen = {0};
    if (!mu_require(job, model && path, __func__, "a model and a path") ||
        !MU_SIZED_ACCEPT(muster_load_options, &chosen, options, &job->error)) {
        return NULL;
    }
    mu_model *source = mu_model_read(job, path, chosen.allow_outside_files);
    muster_result *result = source ? mu_result_create(job) : NULL;
    mu_arena scratch = mu_job_arena(job);
    mu_rig_match match;
    bool ok = result && mu_match_even_rigs(job, &scratch, source, model, &match);
    json_t *json = ok ? describe(job, &scratch, &match) : NULL;
    ok = ok && mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    muster_model_destroy(source);
    return mu_result_finish(job, result, ok, json);
}
