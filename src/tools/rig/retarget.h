// Playing one humanoid's clips on another, whatever their names, axes, bind poses and proportions.
#ifndef MU_TOOLS_RIG_RETARGET_H
#define MU_TOOLS_RIG_RETARGET_H

#include "tools/rig/recorder.h"
#include "tools/rig/rig_match.h"

// Whether the rigs are humanoids that differ too much for one's keys to serve the other.
bool mu_needs_retargeting(const mu_rig_match *match);

typedef struct mu_retargeter mu_retargeter;

// NULL if memory ran out.
mu_retargeter *mu_retargeter_create(mu_arena *arena, const mu_rig_match *match);

// Adds the target's channels for one of the source's clips, in `arena`.
bool mu_retarget(muster_job *job, mu_retargeter *work, int32_t clip, mu_arena *arena,
                 mu_channel_list *channels);

#endif
