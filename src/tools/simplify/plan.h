// What one level asks of the source.
#ifndef MU_TOOLS_SIMPLIFY_PLAN_H
#define MU_TOOLS_SIMPLIFY_PLAN_H

#include "tools/simplify/source.h"

typedef struct mu_plan {
    const mu_source *source; // with the dropped bones that no weights can follow held still
    uint32_t triangle_count;
    uint32_t influence_limit;
    bool weights_only;
    bool keep_morphs;
    mu_vertex *starts;   // the source's points, on the bones that stay
    float *importance;   // one a point; rounds raise it where the level drifted
    uint32_t usual_pose; // where attributes are compared: the rest pose, unless bones are dropped
    float pose_weights[MU_MAX_TRAINING_POSES]; // they sum to one
} mu_plan;

// False if memory ran out.
bool mu_plan_init(mu_plan *plan, mu_arena *arena, const mu_source *source,
                  const mu_simplify_request *request);

// The source's weights at a place, on the bones that stay.
mu_skinning mu_plan_skinning(const mu_plan *plan, mu_surface_point place);

#endif
