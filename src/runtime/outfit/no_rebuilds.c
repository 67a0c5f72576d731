// A build without outfits: every character keeps its kind's own meshes.
#include "runtime/outfit/rebuild_scheduler.h"

#ifndef MU_HAVE_OUTFITS

bool muster_outfits_available(void) {
    return false;
}

bool mu_scheduler_create(mu_outfits *outfits) {
    (void)outfits;
    return true;
}

void mu_scheduler_destroy(mu_outfits *outfits) {
    (void)outfits;
}

bool mu_scheduler_reserve(mu_outfits *outfits) {
    (void)outfits;
    return true;
}

void mu_scheduler_mark_changed(mu_outfits *outfits, mu_wearer *wearer) {
    (void)outfits;
    (void)wearer;
}

void mu_scheduler_remove(mu_outfits *outfits, mu_wearer *wearer) {
    (void)outfits;
    (void)wearer;
}

void mu_scheduler_begin_frame(mu_outfits *outfits) {
    (void)outfits;
}

bool mu_scheduler_start_rebuilds(mu_outfits *outfits, uint64_t max_rebuilds) {
    (void)max_rebuilds;
    (void)outfits;
    return true;
}

void mu_scheduler_evict_unused(mu_outfits *outfits, const mu_wardrobe_instance *wardrobe) {
    (void)outfits;
    (void)wardrobe;
}

void mu_scheduler_set_limit(mu_outfits *outfits, uint64_t bytes) {
    (void)outfits;
    (void)bytes;
}

bool mu_scheduler_set_mode(mu_outfits *outfits, muster_outfit_mode mode) {
    (void)outfits;
    (void)mode;
    return true;
}

bool mu_scheduler_validate(const mu_outfits *outfits, muster_error *error) {
    (void)outfits;
    (void)error;
    return true;
}

void mu_scheduler_get_stats(const mu_outfits *outfits, muster_outfit_stats *stats) {
    (void)outfits;
    (void)stats;
}

#endif
