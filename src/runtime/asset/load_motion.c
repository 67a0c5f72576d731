// Loads what moves: joints, morphs, sockets and clips.
#include "runtime/asset/load.h"
#include "runtime/asset/version_1.h"

#define UNIT_TOLERANCE 1e-2F  // of a quaternion's squared length
#define SCALE_TOLERANCE 1e-5F // a folded scale this close to one is rounding, and is left out

// What a track holds. The values of TRACK_MORPH and TRACK_VECTOR are their widths in floats.
typedef enum track_type {
    TRACK_UNOWNED = 0,
    TRACK_MORPH = 1,
    TRACK_ROTATION = 2,
    TRACK_VECTOR = 3
} track_type;

static bool is_unit(mu_quat rotation) {
    return fabsf(mu_quat_dot(rotation, rotation) - 1) < UNIT_TOLERANCE;
}

static bool is_one(mu_vec3 scale) {
    return mu_distance(scale, mu_v3(1, 1, 1)) < SCALE_TOLERANCE;
}

static bool load_joint(mu_loader *loader, uint32_t index) {
    muster_asset *asset = loader->asset;
    const mu_file_joint *joint = &asset->file_joints[index];
    const char *name = mu_load_name(loader, joint->name);
    if (!name || (joint->parent != MUSTER_NONE && joint->parent >= index) ||
        !mu_load_finite(&joint->rest, sizeof joint->rest) || !is_unit(joint->rest.rotation) ||
        !mu_load_finite(&joint->frame, sizeof joint->frame) || !is_unit(joint->frame.rotation) ||
        joint->frame.scale <= 0) {
        return mu_load_damaged(loader, "joint", index);
    }
    asset->joints[index] = (muster_joint){name, joint->parent, joint->rest};
    mu_joint_frame parent = mu_asset_frame(asset, joint->parent);
    mu_folded_joint *folded = &asset->folded_joints[index];
    mu_transform rest = mu_fold(&parent, &joint->frame, &joint->rest);
    mu_quat unit = mu_quat_normalize(rest.rotation);
    rest.rotation =
        (mu_quat){unit.x * MU_ROOT_TWO, unit.y * MU_ROOT_TWO, unit.z * MU_ROOT_TWO, unit.w * MU_ROOT_TWO};
    folded->kernel = (mu_kernel_joint){
        .index = (uint16_t)index,
        .scales = joint->scale_track != MUSTER_NONE || !is_one(rest.scale),
        .pivot = joint->frame.pivot,
        .rest = rest,
    };
    folded->frame = mu_frame_matrix(&joint->frame);
    folded->frame_inverse = mu_frame_inverse(&joint->frame);
    return true;
}

static bool load_morph(mu_loader *loader, uint32_t index) {
    const mu_file_morph *morph = &loader->asset->file_morphs[index];
    const char *name = mu_load_name(loader, morph->name);
    loader->asset->morphs[index] = (muster_morph){name, morph->rest_weight};
    return (name && isfinite(morph->rest_weight)) || mu_load_damaged(loader, "morph", index);
}

static bool load_socket(mu_loader *loader, uint32_t index) {
    muster_asset *asset = loader->asset;
    const mu_file_socket *socket = &asset->file_sockets[index];
    const char *key = mu_load_name(loader, socket->key);
    if (!key || (socket->joint != MUSTER_NONE && socket->joint >= asset->info.joint_count) ||
        !mu_load_finite(&socket->local, sizeof socket->local) || !isfinite(socket->reach) ||
        !isfinite(socket->stretch)) {
        return mu_load_damaged(loader, "socket", index);
    }
    asset->sockets[index] = (muster_socket){key, socket->joint, socket->local};
    return true;
}

static bool load_each(mu_loader *loader, size_t count, bool (*load)(mu_loader *, uint32_t)) {
    for (uint32_t i = 0; i < count; i++) {
        if (!load(loader, i)) {
            return false;
        }
    }
    return true;
}

bool mu_load_skeleton(mu_loader *loader) {
    mu_table joints, morphs, sockets;
    if (!mu_load_table(loader, MU_TAG_JOINTS, sizeof(mu_file_joint), MU_MAX_JOINTS, &joints) ||
        !mu_load_table(loader, MU_TAG_MORPHS, sizeof(mu_file_morph), MU_MAX_BAKED_MORPHS, &morphs) ||
        !mu_load_table(loader, MU_TAG_SOCKETS, sizeof(mu_file_socket), MU_MAX_SOCKETS, &sockets)) {
        return false;
    }
    muster_asset *asset = loader->asset;
    asset->file_joints = joints.items;
    asset->file_morphs = morphs.items;
    asset->file_sockets = sockets.items;
    asset->info.joint_count = (uint32_t)joints.count;
    asset->info.morph_count = (uint32_t)morphs.count;
    asset->info.socket_count = (uint32_t)sockets.count;
    asset->joints = MU_NEW(&asset->arena, muster_joint, joints.count);
    asset->folded_joints = MU_NEW(&asset->arena, mu_folded_joint, joints.count);
    asset->morphs = MU_NEW(&asset->arena, muster_morph, morphs.count);
    asset->sockets = MU_NEW(&asset->arena, muster_socket, sockets.count);
    return mu_arena_ok(&asset->arena, loader->error) && load_each(loader, joints.count, load_joint) &&
           load_each(loader, morphs.count, load_morph) && load_each(loader, sockets.count, load_socket);
}

typedef struct clip_tables {
    mu_table clips, key_offsets, rotations, floats;
    uint8_t *track_types;
    uint64_t times_claimed;
} clip_tables;

static bool claim_track(const muster_asset *asset, uint8_t *types, uint32_t track, track_type type) {
    if (track == MUSTER_NONE) {
        return true;
    }
    if (track >= asset->track_count || types[track] != TRACK_UNOWNED) {
        return false;
    }
    types[track] = (uint8_t)type;
    return true;
}

static bool find_track_types(mu_loader *loader, uint8_t *types) {
    const muster_asset *asset = loader->asset;
    for (uint32_t i = 0; i < asset->info.joint_count; i++) {
        const mu_file_joint *joint = &asset->file_joints[i];
        if (!claim_track(asset, types, joint->rotation_track, TRACK_ROTATION) ||
            !claim_track(asset, types, joint->translation_track, TRACK_VECTOR) ||
            !claim_track(asset, types, joint->scale_track, TRACK_VECTOR)) {
            return mu_load_damaged(loader, "the tracks of joint", i);
        }
    }
    for (uint32_t i = 0; i < asset->info.morph_count; i++) {
        if (!claim_track(asset, types, asset->file_morphs[i].track, TRACK_MORPH)) {
            return mu_load_damaged(loader, "the track of morph", i);
        }
    }
    return true;
}

// The kernel's loads are wider than a key, so a spare one must follow. `extra` keys come after its frames.
static bool block_is_valid(const mu_key_block *block, uint32_t frame_count, uint64_t extra,
                           size_t key_count) {
    uint64_t size = block->constant_count + (uint64_t)block->frame_width * frame_count + extra;
    return mu_load_within(block->first, size + (size > 0), key_count);
}

static bool rotations_are_valid(const mu_file_clip *clip, size_t key_count) {
    uint64_t coarse_count = 0;
    for (size_t i = 0; i < MU_COUNT(clip->coarse); i++) {
        if (clip->coarse[i].shift > MU_MAX_KEY_SHIFT) {
            return false;
        }
        coarse_count += (uint64_t)clip->coarse[i].row_width *
                        mu_coarse_row_count(clip->frame_count, clip->coarse[i].shift);
    }
    return block_is_valid(&clip->rotations, clip->frame_count, coarse_count, key_count);
}

static bool key_offset_is_valid(const mu_file_clip *clip, uint32_t key_offset, track_type type) {
    if (type == TRACK_ROTATION) {
        const uint32_t widths[MU_RATE_COUNT] = {clip->rotations.constant_count, clip->coarse[0].row_width,
                                                clip->rotations.frame_width, clip->coarse[1].row_width};
        return key_offset % MU_RATE_UNIT < widths[key_offset / MU_RATE_UNIT];
    }
    uint32_t available =
        key_offset & MU_KEY_ANIMATED ? clip->floats.frame_width : clip->floats.constant_count;
    return type != TRACK_UNOWNED && mu_load_within(key_offset & ~MU_KEY_ANIMATED, (uint32_t)type, available);
}

static bool times_are_valid(const mu_file_clip *clip, clip_tables *tables) {
    if (clip->first_time == MUSTER_NONE) {
        return true;
    }
    tables->times_claimed += clip->frame_count;
    if (!mu_load_within(clip->first_time, clip->frame_count, tables->floats.count) ||
        tables->times_claimed > tables->floats.count) {
        return false;
    }
    const float *times = (const float *)tables->floats.items + clip->first_time;
    for (uint32_t i = 1; i < clip->frame_count; i++) {
        if (times[i] < times[i - 1]) {
            return false;
        }
    }
    return true;
}

static bool clip_is_valid(const muster_asset *asset, const mu_file_clip *clip, clip_tables *tables) {
    if (!isfinite(clip->duration) || clip->duration < 0 || clip->frame_count < 2 ||
        clip->frame_count > MU_MAX_FRAMES || !times_are_valid(clip, tables) ||
        !rotations_are_valid(clip, tables->rotations.count) ||
        !block_is_valid(&clip->floats, clip->frame_count, 0, tables->floats.count) ||
        !mu_load_within(clip->first_key_offset, asset->track_count, tables->key_offsets.count)) {
        return false;
    }
    for (uint32_t track = 0; track < asset->track_count; track++) {
        if (!key_offset_is_valid(clip, asset->key_offsets[clip->first_key_offset + track],
                                 tables->track_types[track])) {
            return false;
        }
    }
    return true;
}

static bool open_clip_tables(mu_loader *loader, clip_tables *tables) {
    if (!mu_load_widened_table(loader, MU_TAG_CLIPS, MU_CLIP_SIZE_1, sizeof(mu_file_clip), MU_MAX_CLIPS,
                               &tables->clips) ||
        !mu_load_table(loader, MU_TAG_KEY_OFFSETS, sizeof(uint16_t), UINT32_MAX, &tables->key_offsets) ||
        !mu_load_table(loader, MU_TAG_ROTATION_KEYS, sizeof(mu_rotation_key), UINT32_MAX,
                       &tables->rotations) ||
        !mu_load_table(loader, MU_TAG_FLOAT_KEYS, sizeof(float), UINT32_MAX, &tables->floats)) {
        return false;
    }
    if (!mu_load_finite(tables->floats.items, tables->floats.count * sizeof(float)) ||
        (uint64_t)tables->clips.count * loader->asset->track_count > tables->key_offsets.count) {
        return mu_load_damaged(loader, "key table", 0);
    }
    // Empty tables still get an address, so that no offset is ever added to NULL.
    muster_asset *asset = loader->asset;
    const void *nothing = asset->file;
    asset->file_clips = tables->clips.items;
    asset->key_offsets = tables->key_offsets.items ? tables->key_offsets.items : nothing;
    asset->rotation_keys = tables->rotations.items ? tables->rotations.items : nothing;
    asset->float_keys = tables->floats.items ? tables->floats.items : nothing;
    asset->info.clip_count = (uint32_t)tables->clips.count;
    asset->info.clip_bytes =
        mu_asset_section(asset, MU_TAG_CLIPS).size + tables->key_offsets.count * sizeof(uint16_t) +
        tables->rotations.count * sizeof(mu_rotation_key) + tables->floats.count * sizeof(float);
    return true;
}

bool mu_load_clips(mu_loader *loader) {
    muster_asset *asset = loader->asset;
    clip_tables tables = {0};
    if (!open_clip_tables(loader, &tables)) {
        return false;
    }
    asset->clips = MU_NEW(&asset->arena, muster_clip, tables.clips.count);
    tables.track_types = MU_NEW(&asset->arena, uint8_t, asset->track_count);
    if (!mu_arena_ok(&asset->arena, loader->error) || !find_track_types(loader, tables.track_types)) {
        return false;
    }
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        const mu_file_clip *clip = &asset->file_clips[i];
        asset->clips[i] = (muster_clip){mu_load_name(loader, clip->name), clip->duration};
        if (!asset->clips[i].name || !clip_is_valid(asset, clip, &tables)) {
            return mu_load_damaged(loader, "clip", i);
        }
    }
    mu_arena_release(&asset->arena, tables.track_types);
    return true;
}
