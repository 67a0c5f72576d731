// The tools (libmuster_build): read a character, build its levels, and bake it for the runtime.
#ifndef MUSTER_BUILD_H
#define MUSTER_BUILD_H

#include "muster/bake.h"
#include "muster/bind.h"
#include "muster/export.h"
#include "muster/inspect.h"
#include "muster/job.h"
#include "muster/lod.h"
#include "muster/model.h"
#include "muster/result.h"
#include "muster/wardrobe.h"

#endif
