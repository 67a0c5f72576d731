// Posing and skinning beside the write floor, and beside ozz-animation if CMake was given MUSTER_OZZ.
#include "comparisons.h"

#include <stdio.h>

int main(int count, char **arguments) {
    if (count != 2) {
        fprintf(stderr, "usage: bench_crowd MODEL\n");
        return 2;
    }
    muster_job *job = bench_job();
    mu_model *source = bench_load(job, arguments[1]);
    muster_asset *asset = bench_bake(job, source);
    const muster_asset_info *info = muster_asset_get_info(asset);
    if (info->clip_count == 0 || muster_asset_mesh(asset, 0, 0)->influence_count == 0) {
        fprintf(stderr, "%s: give a skinned character that has clips\n", arguments[1]);
        return 1;
    }
    peer *other = bench_make_peer(job, source, asset);
    printf("%u joints, %u palette entries, %u clips in %llu bytes", info->joint_count,
           muster_asset_level(asset, 0)->entry_count, info->clip_count, (unsigned long long)info->clip_bytes);
    if (other) {
        printf(" (ozz: %zu; %.2fx)", peer_clip_bytes(other),
               (double)info->clip_bytes / (double)peer_clip_bytes(other));
    }
    printf("\n");
    bench_posing(job, asset, other, 10000);
    bench_posing(job, asset, other, 256);
    bench_skinning(job, source, other != NULL);
    return 0;
}
