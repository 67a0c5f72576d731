// A build without outfits: every character keeps its kind's own meshes.
#include "runtime/outfit/rebuild_scheduler.h"

#ifndef MU_HAVE_OUTFITS

bool muster_outfits_available(void) {
    return false;
}

bool mu_tailor_create(mu_outfits *outfits) {
    (void)outfits;
    return true;
}

void mu_tailor_destroy(mu_outfits *outfits) {
    (void)outfits;
}

bool mu_tailor_expect_change(mu_outfits *outfits, mu_wearer *wearer) {
    (void)outfits;
    (void)wearer;
    return true;
}

void mu_tailor_note_change(mu_outfits *outfits, mu_wearer *wearer) {
    (void)outfits;
    (void)wearer;
}

void mu_tailor_forget(mu_outfits *outfits, mu_wearer *wearer) {
    (void)outfits;
    (void)wearer;
}

void mu_tailor_begin_frame(mu_outfits *outfits) {
    (void)outfits;
}

bool mu_tailor_order_looks(mu_outfits *outfits, uint64_t most_rebuilds) {
    (void)most_rebuilds;
    (void)outfits;
    return true;
}

void mu_tailor_clear_out(mu_outfits *outfits, const mu_outfitter *outfitter) {
    (void)outfits;
    (void)outfitter;
}

void mu_tailor_set_limit(mu_outfits *outfits, uint64_t bytes) {
    (void)outfits;
    (void)bytes;
}

void mu_tailor_get_stats(const mu_outfits *outfits, muster_outfit_stats *stats) {
    (void)outfits;
    (void)stats;
}

#endif
