// What is done to a simplified level for the size at which it shows: its morphs are pruned, a merged one gets
// its textures, and it is fitted to the source's pictures.
#ifndef MU_TOOLS_LOD_FINISHING_H
#define MU_TOOLS_LOD_FINISHING_H

#include "tools/lod/reference.h"
#include "tools/proxy/proxy.h"

typedef struct mu_finishing {
    mu_base_kind kind;
    float size;     // pixels
    bool fits;      // to the source's pictures
    mu_proxy proxy; // set for a merged kind
} mu_finishing;

// The proxy's maps come from `arena`.
bool mu_finish_level(mu_reference *reference, mu_arena *arena, const mu_level *level,
                     mu_finishing *finishing);

// Once a level is chosen, this adds what no picture shows.
bool mu_complete_level(mu_reference *reference, mu_finishing *finishing);

#endif
