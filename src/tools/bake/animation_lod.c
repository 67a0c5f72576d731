#include "tools/bake/animation_lod.h"

#include "base/sized.h"
#include "runtime/asset/asset.h"

bool mu_bake_policy(const muster_animation_lod *given, mu_file_info *info, muster_error *error) {
    muster_animation_lod lod;
    muster_animation_lod_init(&lod, sizeof lod);
    if (!MU_SIZED_ACCEPT(muster_animation_lod, &lod, given, error) || !mu_animation_lod_check(&lod, error)) {
        return false;
    }
    info->band_count = lod.band_count;
    memcpy(info->band_distances, lod.distances, (lod.band_count - 1) * sizeof *lod.distances);
    memcpy(info->band_intervals, lod.intervals, lod.band_count * sizeof *lod.intervals);
    info->band_hysteresis = lod.hysteresis;
    info->band_point = lod.point;
    info->unseen_interval = lod.unseen_interval;
    return true;
}
