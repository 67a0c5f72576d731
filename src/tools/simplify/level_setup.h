// One level's budgets, and the source as that level sees it once its bones are dropped.
#ifndef MU_TOOLS_SIMPLIFY_LEVEL_SETUP_H
#define MU_TOOLS_SIMPLIFY_LEVEL_SETUP_H

#include "tools/simplify/source.h"

typedef struct mu_level_setup {
    const mu_source *source; // with the dropped bones that no weights can follow frozen
    uint32_t triangle_count;
    uint32_t influence_limit;
    bool weights_only;
    bool keep_morphs;
    mu_bind_vertex *initial_vertices; // the source's points, on the bones that stay
    float *importance;       // per point: scales its quadrics; rounds raise it where the error was large
    uint32_t reference_pose; // where attributes are compared: the rest pose, unless bones are dropped
    float pose_weights[MU_MAX_TRAINING_POSES]; // they sum to one
    float made_up_weight;                      // of each pose that is a guess, or 0
} mu_level_setup;

// False if memory ran out.
bool mu_level_setup_init(mu_level_setup *setup, mu_arena *arena, const mu_source *source,
                         const mu_simplify_request *request);

// The source's weights at a point, on the bones that stay.
mu_skinning mu_level_setup_skinning(const mu_level_setup *setup, mu_surface_point at);

#endif
