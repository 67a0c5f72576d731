#include "muster/sampler.h"

#include "runtime/pose/query.h"

bool muster_sample(const muster_asset *asset, uint32_t clip, float seconds, muster_transform *locals,
                   float *morph_weights) {
    if ((clip != MUSTER_REST_POSE && clip >= asset->info.clip_count) || isnan(seconds)) {
        return false;
    }
    mu_clip_sample sample = {.clip = (uint16_t)clip, .time = seconds, .weight = 1};
    mu_pose_program program = {.samples = &sample, .sample_count = clip != MUSTER_REST_POSE};
    if (locals) {
        mu_pose_query query;
        mu_pose_query_init(&query, asset, &program, false);
        mu_query_locals(&query, 0, asset->info.joint_count, locals);
    }
    if (morph_weights) {
        mu_program_morphs(asset, &program, 0, asset->info.morph_count, morph_weights);
    }
    return true;
}

void muster_locals_to_model(const muster_asset *asset, const muster_transform *locals,
                            muster_matrix *models) {
    for (uint32_t joint = 0; joint < asset->info.joint_count; joint++) {
        models[joint] = mu_joint_model(asset, joint, &locals[joint], models);
    }
}

bool muster_model_to_palette(const muster_asset *asset, uint32_t level, const muster_matrix *models,
                             muster_matrix *palette) {
    if (level >= asset->info.level_count) {
        return false;
    }
    const mu_asset_level *chosen = &asset->levels[level];
    mu_entries_to_palette(asset, chosen->entries, chosen->info.entry_count, asset->corrections, models,
                          palette);
    return true;
}
