// The library that the benchmark compares with, behind plain arrays.
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include "muster/controller.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct peer_track {
    uint32_t key_count; // 0: at rest
    const float *times; // from the clip's start
    const float *values;
} peer_track;

// The source's own keys, on the asset's joints.
typedef struct peer_rig {
    const muster_asset *asset;
    const peer_track *tracks; // for each clip and joint: translation, rotation and scale
    const uint32_t *entry_joints;
    const muster_matrix *inverse_binds;
} peer_rig;

typedef struct peer peer;

// NULL in a build without one.
peer *peer_create(const peer_rig *rig);
size_t peer_clip_bytes(const peer *other);

void peer_clear(peer *other);
void peer_spawn(peer *other, uint32_t clip, uint32_t second_clip, float blend, float phase);

#define PEER_CLIPS 8

// Layer 0 is blended and layer 1 is added. The chains are a neck and a head, and two legs.
typedef struct peer_player {
    muster_playing_clip clips[PEER_CLIPS];
    uint32_t clip_count;
    float duration; // of the blend's cycle
    muster_vec3 targets[3];
} peer_player;

// Call it once before peer_spawn_player(). The additive clips are differences from the reference's start.
void peer_prepare_players(peer *other, uint32_t reference_clip);
void peer_spawn_player(peer *other, const peer_player *player);

// From sampling to finished palettes.
void peer_update(peer *other, float seconds);
muster_matrix peer_palette_entry(const peer *other, uint32_t character, uint32_t entry);

// Skins with the first character's palette. Gives the positions.
void peer_prepare_skinning(peer *other, const muster_mesh *mesh);
const muster_vec3 *peer_skin(peer *other);

#ifdef __cplusplus
}
#endif

#endif
