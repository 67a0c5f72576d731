// Small models that are hard on the runtime.
#ifndef TEST_RUNTIME_MODELS_H
#define TEST_RUNTIME_MODELS_H

#include "tools/model/model.h"

// The clips of test_puppet(), each a second long.
enum {
    PUPPET_WAVE,    // every joint turns
    PUPPET_SQUASH,  // non-uniform and negative scale, and the morph
    PUPPET_STUTTER, // STEP and cubic keys
    PUPPET_LEAVE,   // the root goes 10 m along X
    PUPPET_SWELL,   // "hand" grows 50 times
    PUPPET_CLIP_COUNT
};

// Eight branching joints whose rest, bind and stored poses all differ, and the morph "bulge". Its
// three levels end at screen heights of 0.4, 0.2 and 0.01, and the last uses two joints. The sockets
// are "attachment.hand", on a joint that only LOD0 uses, and "attachment.back".
mu_model *test_puppet(muster_job *job);

// A rigid rod, 2 m along Y, with two levels and the socket "attachment.tip".
mu_model *test_rod(muster_job *job);

#endif
