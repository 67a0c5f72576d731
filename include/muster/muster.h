// The runtime (libmuster): everything that a game needs. The tools are in build.h.
#ifndef MUSTER_MUSTER_H
#define MUSTER_MUSTER_H

#include "muster/asset.h"
#include "muster/base.h"
#include "muster/budget.h"
#include "muster/bulk.h"
#include "muster/character.h"
#include "muster/controller.h"
#include "muster/equipment.h"
#include "muster/frame.h"
#include "muster/ik.h"
#include "muster/outfit.h"
#include "muster/query.h"
#include "muster/sampler.h"
#include "muster/skinning.h"
#include "muster/snapshot.h"
#include "muster/world.h"
#include "muster/wrap.h"

#endif
