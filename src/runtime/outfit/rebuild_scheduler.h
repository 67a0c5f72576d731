// Keeps merged meshes in step with what is worn. A build without outfits has no_rebuilds.c instead, which
// does nothing.
#ifndef MU_RUNTIME_OUTFIT_REBUILD_SCHEDULER_H
#define MU_RUNTIME_OUTFIT_REBUILD_SCHEDULER_H

#include "runtime/outfit/outfits.h"

// Where a function below has no `error`, false means that memory ran out.
bool mu_scheduler_create(mu_outfits *outfits);
void mu_scheduler_destroy(mu_outfits *outfits);

// Makes sure that marking a change cannot fail.
bool mu_scheduler_reserve(mu_outfits *outfits);
void mu_scheduler_mark_changed(mu_outfits *outfits, mu_wearer *wearer);

// For a wearer that is gone, or has a new kind.
void mu_scheduler_remove(mu_outfits *outfits, mu_wearer *wearer);

// Shows the looks that are ready.
void mu_scheduler_begin_frame(mu_outfits *outfits);

// Works out the changed wearers' looks, and starts the rebuilds that they need. Past the limit,
// the rest stay changed.
bool mu_scheduler_start_rebuilds(mu_outfits *outfits, uint64_t max_rebuilds);

// Frees the wardrobe's unworn looks.
void mu_scheduler_evict_unused(mu_outfits *outfits, const mu_wardrobe_instance *wardrobe);

void mu_scheduler_set_limit(mu_outfits *outfits, uint64_t bytes);
bool mu_scheduler_set_mode(mu_outfits *outfits, muster_outfit_mode mode);
bool mu_scheduler_validate(const mu_outfits *outfits, muster_error *error);
void mu_scheduler_get_stats(const mu_outfits *outfits, muster_outfit_stats *stats);

#endif
