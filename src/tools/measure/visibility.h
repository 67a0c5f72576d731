// Which of a level's triangles can be seen, in any pose and from any side, and how much each matters to its
// pictures.
#ifndef MU_TOOLS_MEASURE_VISIBILITY_H
#define MU_TOOLS_MEASURE_VISIBILITY_H

#include "tools/measure/subject.h"

#define MU_SEARCH_SHOTS 144 // for a source
#define MU_SEARCH_SIZE 128  // pixels, of four samples across

// The arrays are per triangle.
typedef struct mu_visibility {
    bool *seen; // by some shot, or too small to tell and beside one that was
    // Each is a density over the area, whose mean over the whole surface is 1.
    float *exposure;    // how much of the pictures it fills
    float *sensitivity; // how much they change if it moves along its normal: most on outlines and contrasts
    float back_share;   // of the samples: those that show the back of a double-sided face
} mu_visibility;

bool mu_find_visibility(muster_job *job, mu_arena *arena, const mu_subject *subject, uint32_t shot_count,
                        float size, mu_visibility *visibility);

#endif
