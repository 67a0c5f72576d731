// Jobs that outlive a frame, on the host's threads or on one of ours. hooks.h starts them.
#ifndef MU_RUNTIME_WORLD_BACKGROUND_H
#define MU_RUNTIME_WORLD_BACKGROUND_H

#include "muster/world.h"

typedef struct mu_background mu_background;

// Calls `complete` for each job that has run, and returns whether there was any.
bool mu_background_complete_jobs(muster_world *world);
void mu_background_destroy(muster_world *world);

#endif
