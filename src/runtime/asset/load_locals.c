// Gives each track of a joint its place in the kernel's pose buffer, and checks the IK chains against the
// skeleton. The joints that IK reads come first, so that a query can solve them in a small buffer.
#include "runtime/asset/load.h"

static bool is_below(const muster_asset *asset, uint32_t joint, uint32_t ancestor) {
    do {
        joint = asset->joints[joint].parent;
    } while (joint != MUSTER_NONE && joint != ancestor);
    return joint == ancestor;
}

static bool is_ik_joint(const muster_asset *asset, uint32_t joint) {
    bool found = false;
    for (uint32_t i = 0; i < asset->ik_joint_count; i++) {
        found |= asset->ik_joints[i] == joint;
    }
    return found;
}

static bool add_ik_joints(muster_asset *asset, uint32_t joint) {
    for (; joint != MUSTER_NONE && !is_ik_joint(asset, joint); joint = asset->joints[joint].parent) {
        if (asset->ik_joint_count == MU_MAX_IK_JOINTS) {
            return false;
        }
        asset->ik_joints[asset->ik_joint_count++] = (uint16_t)joint;
    }
    return true;
}

static bool load_chain(muster_asset *asset, const mu_ik_chain *chain) {
    for (uint32_t i = 0; i < chain->bone_count; i++) {
        uint32_t joint = chain->bones[i].joint;
        if (asset->file_joints[joint].rotation_track == MUSTER_NONE ||
            (i > 0 && !is_below(asset, joint, chain->bones[i - 1].joint))) {
            return false;
        }
        asset->folded_joints[joint].turned_by_ik = true;
    }
    return add_ik_joints(asset, chain->bones[chain->bone_count - 1].joint) &&
           add_ik_joints(asset, chain->anchor);
}

static uint16_t take_locals(uint32_t track, uint32_t width, uint32_t *next) {
    if (track == MUSTER_NONE) {
        return MU_AT_REST;
    }
    *next += width;
    return (uint16_t)(*next - width);
}

static void place_joint(muster_asset *asset, uint32_t joint, uint32_t *next) {
    const mu_file_joint *stored = &asset->file_joints[joint];
    mu_kernel_joint *placed = &asset->folded_joints[joint].kernel;
    placed->rotation = take_locals(stored->rotation_track, 4, next);
    placed->translation = take_locals(stored->translation_track, 3, next);
    placed->scale = take_locals(stored->scale_track, 3, next);
}

bool mu_load_locals(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    for (uint32_t i = 0; i < asset->controller.header.chain_count; i++) {
        if (!load_chain(asset, &asset->controller.chains[i])) {
            return mu_load_damaged(loader, "IK chain", i);
        }
    }
    uint32_t next = 0;
    for (uint32_t i = 0; i < asset->ik_joint_count; i++) {
        place_joint(asset, asset->ik_joints[i], &next);
    }
    for (uint32_t joint = 0; joint < asset->info.joint_count; joint++) {
        if (!is_ik_joint(asset, joint)) {
            place_joint(asset, joint, &next);
        }
    }
    return true;
}
