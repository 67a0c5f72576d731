// A level that can be posed at any moment of the source's motion, and searched there.
#ifndef MU_TOOLS_MEASURE_ACTOR_H
#define MU_TOOLS_MEASURE_ACTOR_H

#include "tools/mesh/bvh.h"
#include "tools/model/surface.h"

// What every thread shares.
typedef struct mu_actor {
    const mu_model *model;
    mu_surface surface;
    mu_bvh *tree;
    int32_t *own_clips; // for each of the source's clips; MU_NONE: follow the source's nodes
    int32_t *leaders;   // for each node, the source's of the same name, or MU_NONE
    mu_matrix *offsets; // from the leader at rest, since other tools change the bones' axes
} mu_actor;

// One thread's copy, in one pose.
typedef struct mu_stance {
    const mu_actor *actor;
    mu_pose pose;
    mu_matrix *palette;
    mu_vec3 *positions;
    mu_posed_bvh tree;
} mu_stance;

// Also makes a first stance, at rest.
bool mu_actor_init(muster_job *job, mu_arena *arena, const mu_model *source, const mu_model *model,
                   const mu_level *level, mu_actor *actor, mu_stance *stance);

// False if memory ran out. Call mu_stance_take() before searching it.
bool mu_stance_init(mu_stance *stance, mu_arena *arena, const mu_actor *actor);

// `source` is the source's pose at that moment, or NULL if the actor is the source.
void mu_stance_take(mu_stance *stance, mu_moment moment, const mu_pose *source);

#endif
