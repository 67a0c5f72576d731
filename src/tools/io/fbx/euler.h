// Euler angles, in degrees about X, Y and Z. `order` is FBX's, from 0 to 5: 0 turns about X, then Y, then Z.
#ifndef MU_TOOLS_IO_FBX_EULER_H
#define MU_TOOLS_IO_FBX_EULER_H

#include "base/math.h"

mu_quat mu_fbx_euler(const double degrees[3], uint32_t order);

// `degrees` comes in as those of the key before, and stays near them.
void mu_fbx_to_euler(mu_quat rotation, uint32_t order, double degrees[3]);

#endif
