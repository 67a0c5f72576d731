// Calls on arrays of characters, for hosts to whom each call is dear, such as scripts. Each returns how many
// it served. It skips an element that the single call would refuse, and the world's error names the first.
#ifndef MUSTER_BULK_H
#define MUSTER_BULK_H

#include "muster/character.h"

#ifdef __cplusplus
extern "C" {
#endif

// muster_move() for each.
MUSTER_API uint32_t muster_move_many(muster_world *world, const muster_character *characters,
                                     const muster_transform *transforms, uint32_t count);

// muster_get_transform() for each. A character that is gone gets the identity.
MUSTER_API uint32_t muster_get_transforms(muster_world *world, const muster_character *characters,
                                          muster_transform *transforms, uint32_t count);

// Sets one parameter, of any type, to a value for each character. A bool is true and a trigger is set by
// any value but zero, which leaves a trigger as it is. An int takes whole numbers.
MUSTER_API uint32_t muster_set_parameters(muster_world *world, const muster_character *characters,
                                          uint32_t parameter, const float *values, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
