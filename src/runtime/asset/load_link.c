// Joins a body to the asset whose skeleton, clips and controller it was baked against.
#include "runtime/asset/load.h"

#include <string.h>

// A body's morph follows the clip set's track of the same name.
static bool link_morphs(mu_loader *loader, const muster_asset *clip_set) {
    muster_asset *asset = loader->asset;
    mu_file_morph *morphs = MU_NEW(&asset->arena, mu_file_morph, asset->info.morph_count);
    for (uint32_t i = 0; morphs && i < asset->info.morph_count; i++) {
        uint32_t shared = muster_asset_find(clip_set, MUSTER_NAME_MORPH, asset->morphs[i].name);
        morphs[i] = asset->file_morphs[i];
        morphs[i].track = shared == MUSTER_NONE ? MUSTER_NONE : clip_set->file_morphs[shared].track;
    }
    asset->file_morphs = morphs;
    return mu_arena_ok(&asset->arena, loader->error);
}

static void share_clip_set(muster_asset *asset, const muster_asset *clip_set) {
    mu_arena_release(&asset->arena, asset->folded_joints);
    mu_arena_release(&asset->arena, asset->joints);
    asset->file_joints = clip_set->file_joints;
    asset->folded_joints = clip_set->folded_joints;
    asset->joints = clip_set->joints;
    asset->clip_set = clip_set;
    asset->clip_set_hash = clip_set->clip_set_hash;
    asset->track_count = clip_set->track_count;
    asset->file_clips = clip_set->file_clips;
    asset->key_offsets = clip_set->key_offsets;
    asset->rotation_keys = clip_set->rotation_keys;
    asset->float_keys = clip_set->float_keys;
    asset->clips = clip_set->clips;
    asset->controller = clip_set->controller;
    memcpy(asset->ik_joints, clip_set->ik_joints, sizeof asset->ik_joints);
    asset->ik_joint_count = clip_set->ik_joint_count;
    asset->info.clip_count = clip_set->info.clip_count;
    asset->info.needs_clip_set = false;
}

bool mu_load_link(mu_loader *loader, const muster_asset *clip_set) {
    muster_asset *asset = loader->asset;
    mu_table table;
    if (!mu_load_table(loader, MU_TAG_LINK, sizeof(mu_file_link), 1, &table)) {
        return false;
    }
    asset->info.needs_clip_set = table.count > 0;
    asset->info.clip_bytes = table.count > 0 ? 0 : asset->info.clip_bytes;
    if (!clip_set) {
        return true;
    }
    if (table.count == 0) {
        return MU_FAIL(
            loader->error, MUSTER_ERROR_ARGUMENT,
            "the body has a skeleton of its own; load it with muster_asset_load(), or bake it with "
            "--clip-set");
    }
    const uint32_t *halves = ((const mu_file_link *)table.items)->clip_set_hash;
    if ((halves[0] | (uint64_t)halves[1] << 32) != clip_set->clip_set_hash ||
        asset->info.joint_count != clip_set->info.joint_count) {
        return MU_FAIL(loader->error, MUSTER_ERROR_ARGUMENT,
                       "the body was baked against another clip set, or an earlier bake of this one; bake it "
                       "again with --clip-set");
    }
    share_clip_set(asset, clip_set);
    return link_morphs(loader, clip_set);
}
