// With no peer to create, nothing calls the others.
#include "peer.h"

#include <stdlib.h>

peer *peer_create(const peer_rig *rig) {
    (void)rig;
    return NULL;
}

size_t peer_clip_bytes(const peer *other) {
    (void)other;
    abort();
}

void peer_clear(peer *other) {
    (void)other;
    abort();
}

void peer_spawn(peer *other, uint32_t clip, uint32_t second_clip, float blend, float phase) {
    (void)other, (void)clip, (void)second_clip, (void)blend, (void)phase;
    abort();
}

void peer_prepare_players(peer *other, uint32_t reference_clip) {
    (void)other, (void)reference_clip;
    abort();
}

void peer_spawn_player(peer *other, const peer_player *player) {
    (void)other, (void)player;
    abort();
}

void peer_update(peer *other, float seconds) {
    (void)other, (void)seconds;
    abort();
}

muster_matrix peer_palette_entry(const peer *other, uint32_t character, uint32_t entry) {
    (void)other, (void)character, (void)entry;
    abort();
}

void peer_prepare_skinning(peer *other, const muster_mesh *mesh) {
    (void)other, (void)mesh;
    abort();
}

const muster_vec3 *peer_skin(peer *other) {
    (void)other;
    abort();
}
