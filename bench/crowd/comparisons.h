// The parts of the crowd benchmark. Each prints its own table; `other` may be NULL.
#ifndef BENCH_COMPARISONS_H
#define BENCH_COMPARISONS_H

#include "inputs.h"
#include "peer.h"

// Contenders take turns in short bursts, so that a change in the machine's speed falls on all.
#define BENCH_ROUNDS 8
#define BENCH_BURST 6

peer *bench_make_peer(muster_job *job, const mu_model *source, const muster_asset *asset);
void bench_posing(muster_job *job, const muster_asset *asset, peer *other, uint32_t count);

// Leaves `source` with one influence and one clip.
void bench_skinning(muster_job *job, mu_model *source, bool has_peer);

#endif
