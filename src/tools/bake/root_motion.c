#include "tools/bake/root_motion.h"

#include "tools/model/key_rate.h"
#include "tools/model/pose.h"

#include <string.h>

// Keys per second. The path is straight between them, which a turning root's is not.
#define LEAST_RATE 20
#define LEAST_TURNING_RATE 45

// A multiple of the source's, so that each of its keys is met.
static uint32_t count_intervals(const mu_clip *clip, bool turns) {
    double source = mu_clip_source_intervals(clip);
    double least = (double)(clip->end - clip->start) * (turns ? LEAST_TURNING_RATE : LEAST_RATE);
    double intervals = source * fmax(1, ceil(least / source));
    return (uint32_t)fmin(intervals, MU_MAX_CLIP_FRAMES);
}

// A rotation's twist about Y, from -2 pi to 2 pi.
static float twist_of(mu_quat turn) {
    return 2 * atan2f(turn.y, turn.w);
}

// Whether it tilts the vertical by at most a right angle. Towards upside down, the twist means nothing: the
// slightest lean swings it right round.
static bool is_upright(mu_quat turn) {
    return turn.y * turn.y + turn.w * turn.w >= 0.5F;
}

// Each key's heading is the twist of the bone's turn since the start. Through a roll or a flip it goes evenly
// from the last upright key to the next, by the way round that the bone's own spin about Y suggests, and it
// holds if the clip ends first.
static void find_headings(mu_pose *pose, int32_t clip_index, int32_t bone, const float *times,
                          mu_root_path path) {
    mu_quat start = mu_quat_identity();
    mu_quat before = start;
    uint32_t upright = 0;
    float spin = 0; // since then
    for (uint32_t key = 0; key < path.count; key++) {
        mu_pose_sample(pose, (mu_moment){clip_index, times[key]});
        mu_quat now = mu_matrix_decompose(&pose->worlds[bone]).rotation;
        if (key == 0) {
            start = before = now;
        }
        spin += remainderf(twist_of(mu_quat_multiply(now, mu_quat_conjugate(before))), 2 * MU_PI);
        before = now;
        mu_quat turn = mu_quat_multiply(now, mu_quat_conjugate(start));
        float from = path.keys[upright].turn;
        path.keys[key].turn = from;
        if (key > 0 && is_upright(turn)) {
            float change = spin + remainderf(twist_of(turn) - from - spin, 2 * MU_PI);
            for (uint32_t i = upright + 1; i <= key; i++) {
                path.keys[i].turn = from + change * (float)(i - upright) / (float)(key - upright);
            }
            upright = key;
            spin = 0;
        }
    }
}

static bool replace_channels(mu_arena *arena, mu_clip *clip, const mu_channel *added, uint32_t added_count) {
    mu_channel *channels = MU_NEW(arena, mu_channel, clip->channel_count + added_count);
    if (!channels) {
        return false;
    }
    memcpy(channels, added, added_count * sizeof *added);
    uint32_t count = added_count;
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const mu_channel *old = &clip->channels[i];
        bool replaced = old->target == added[0].target || old->target == added[added_count - 1].target;
        if (old->node != added->node || !replaced) {
            channels[count++] = *old;
        }
    }
    clip->channels = channels;
    clip->channel_count = count;
    return true;
}

// The bone's local transform once `motion` is undone. With M the motion, P the parent's world matrix and W
// the bone's, that is the L for which  M P L = W.
static mu_transform without_motion(const mu_pose *pose, int32_t bone, mu_root_motion motion) {
    mu_transform travel = mu_transform_identity();
    travel.translation = mu_v3(motion.x, 0, motion.z);
    travel.rotation = mu_quat_from_axis_angle(mu_v3(0, 1, 0), motion.turn);
    mu_matrix parent_world = mu_matrix_from_transform(&travel);
    int32_t parent = pose->model->nodes.items[bone].parent;
    mu_matrix to_parent = mu_matrix_identity();
    if (parent != MU_NONE) {
        parent_world = mu_matrix_multiply(&parent_world, &pose->worlds[parent]);
    }
    if (!mu_matrix_invert(&parent_world, &to_parent)) {
        return pose->locals[bone];
    }
    mu_transform local = pose->locals[bone];
    local.translation = mu_matrix_point(&to_parent, mu_matrix_column(&pose->worlds[bone], 3));
    mu_matrix old_parent = parent == MU_NONE ? mu_matrix_identity() : pose->worlds[parent];
    mu_matrix change = mu_matrix_multiply(&to_parent, &old_parent);
    local.rotation = mu_quat_multiply(mu_matrix_decompose(&change).rotation, local.rotation);
    return local;
}

bool mu_root_motion_extract(mu_arena *arena, mu_model *model, int32_t clip_index, int32_t bone, bool turns,
                            mu_root_path *path) {
    mu_clip *clip = &model->clips.items[clip_index];
    uint32_t count = count_intervals(clip, turns) + 1;
    *path = (mu_root_path){MU_NEW(arena, mu_root_motion, count), count};
    float *times = MU_NEW(arena, float, count);
    mu_vec3 *translations = MU_NEW(arena, mu_vec3, count);
    mu_quat *rotations = MU_NEW(arena, mu_quat, count);
    mu_pose pose;
    if (!mu_pose_init(&pose, arena, model)) {
        return false;
    }
    for (uint32_t key = 0; key < count; key++) {
        times[key] = (clip->end - clip->start) * ((float)key / (float)(count - 1));
    }
    if (turns) {
        find_headings(&pose, clip_index, bone, times, *path);
    }
    mu_pose_sample(&pose, (mu_moment){clip_index, 0});
    mu_transform start = mu_matrix_decompose(&pose.worlds[bone]);
    for (uint32_t key = 0; key < count; key++) {
        mu_pose_sample(&pose, (mu_moment){clip_index, times[key]});
        mu_transform now = mu_matrix_decompose(&pose.worlds[bone]);
        float turn = path->keys[key].turn;
        mu_vec3 turned_start =
            mu_quat_rotate(mu_quat_from_axis_angle(mu_v3(0, 1, 0), turn), start.translation);
        path->keys[key] =
            (mu_root_motion){now.translation.x - turned_start.x, now.translation.z - turned_start.z, turn};
        mu_transform local = without_motion(&pose, bone, path->keys[key]);
        times[key] += clip->start;
        translations[key] = local.translation;
        rotations[key] = local.rotation;
    }
    mu_channel channels[2] = {
        {bone, MU_TRANSLATION, MU_LINEAR, 3, count, times, (float *)translations, NULL},
        {bone, MU_ROTATION, MU_LINEAR, 4, count, times, (float *)rotations, NULL},
    };
    return replace_channels(arena, clip, channels, turns ? 2 : 1);
}
