// Where a level should be most exact: the head, what morphs reshape, and what the artist marks.
#ifndef MU_TOOLS_LOD_ATTENTION_H
#define MU_TOOLS_LOD_ATTENTION_H

#include "muster/lod.h"
#include "tools/measure/subject.h"

typedef struct mu_attention {
    float *artist; // per triangle: scales its squared errors
    float *face;   // per triangle, from 0 to 1: how much of it is head
    float *strain; // per triangle, from 0 to 1: how far its largest morph reshapes it
    bool *locked;  // per vertex; NULL if none is
    // Per corner, as in mu_guidance.
    mu_vec3 *vertex_colours;
    mu_vec3 *edge_colours;
} mu_attention;

// Fails for an entry of `importance` or `locked` that is malformed.
bool mu_check_selectors(muster_job *job, const muster_lod_options *options);

// If the subject `is_whole`, an entry that selects nothing is an error too.
bool mu_attention_init(muster_job *job, mu_arena *arena, const mu_subject *subject,
                       const muster_lod_options *options, bool is_whole, mu_attention *attention);

#endif
