// Clips between two exports of one skeleton. Each bone moves in the world as it does in the clip's own file.
#ifndef MU_TOOLS_RIG_CARRY_KEYS_H
#define MU_TOOLS_RIG_CARRY_KEYS_H

#include "tools/rig/recorder.h"
#include "tools/rig/rig_match.h"

typedef struct mu_key_carrier mu_key_carrier;

// NULL if memory ran out.
mu_key_carrier *mu_key_carrier_create(mu_arena *arena, const mu_rig_match *match);

// Adds the target's channels for one of the source's clips, in `arena`.
bool mu_carry_keys(muster_job *job, mu_key_carrier *carrier, int32_t clip_index, mu_arena *arena,
                   mu_channel_list *channels);

#endif
