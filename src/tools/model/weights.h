// One vertex's skin weights.
#ifndef MU_TOOLS_MODEL_WEIGHTS_H
#define MU_TOOLS_MODEL_WEIGHTS_H

#include <stdint.h>

// Unity discards smaller weights, so Muster never writes one.
#define MU_SMALLEST_WEIGHT 0.001F

// Puts `slot_count` slots into a primitive's form, in place: repeated joints merged, the strongest
// `limit` kept (the plain cut), none under `smallest`, descending, summing to one, and the rest
// zero. If no weight is positive, the first joint takes it all. Returns the slots in use.
uint32_t mu_weights_tidy(uint16_t *joints, float *weights, uint32_t slot_count, uint32_t limit,
                         float smallest);

#endif
