#include "comparisons.h"

#include "runtime/asset/asset.h"
#include "tools/model/pose.h"

static peer_track track_of(muster_job *job, const mu_clip *clip, const mu_channel *channel) {
    float *times = bench_allocate(job, channel->key_count, sizeof(float));
    float *values = bench_allocate(job, channel->key_count, channel->width * sizeof(float));
    for (uint32_t key = 0; key < channel->key_count; key++) {
        times[key] = channel->times[key] - clip->start;
        mu_channel_sample(channel, channel->times[key], values + key * channel->width);
    }
    return (peer_track){channel->key_count, times, values};
}

static peer_track *gather_tracks(muster_job *job, const mu_model *source, const muster_asset *asset) {
    size_t joint_count = asset->info.joint_count;
    peer_track *tracks = bench_allocate(job, 3 * joint_count * asset->info.clip_count, sizeof *tracks);
    for (uint32_t i = 0; i < asset->info.clip_count; i++) {
        const mu_clip *clip = &source->clips.items[i];
        for (const mu_channel *channel = clip->channels; channel < clip->channels + clip->channel_count;
             channel++) {
            uint32_t joint =
                muster_asset_find(asset, MUSTER_NAME_JOINT, source->nodes.items[channel->node].name);
            if (joint != MUSTER_NONE && channel->target != MU_MORPH_WEIGHTS) {
                tracks[3 * (i * joint_count + joint) + channel->target] = track_of(job, clip, channel);
            }
        }
    }
    return tracks;
}

peer *bench_make_peer(muster_job *job, const mu_model *source, const muster_asset *asset) {
    const mu_asset_level *level = &asset->levels[0];
    uint32_t *joints = bench_allocate(job, level->info.entry_count, sizeof *joints);
    mu_matrix *inverse_binds = bench_allocate(job, level->info.entry_count, sizeof *inverse_binds);
    mu_matrix *identities = bench_allocate(job, asset->info.joint_count, sizeof *identities);
    for (uint32_t i = 0; i < asset->info.joint_count; i++) {
        identities[i] = mu_matrix_identity();
    }
    for (uint32_t i = 0; i < level->info.entry_count; i++) {
        joints[i] = level->entries[i].joint;
    }
    muster_model_to_palette(asset, 0, identities, inverse_binds);
    return peer_create(&(peer_rig){asset, gather_tracks(job, source, asset), joints, inverse_binds});
}
