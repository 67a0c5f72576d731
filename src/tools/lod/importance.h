// How much each triangle's squared errors count when a level is simplified. The arrays live as long as the
// reference, and are NULL on failure.
#ifndef MU_TOOLS_LOD_IMPORTANCE_H
#define MU_TOOLS_LOD_IMPORTANCE_H

#include "tools/lod/reference.h"

#define MU_LEAST_IMPORTANCE 0.01F  // of what is hidden but kept
#define MU_LEAST_MORPH_PIXELS 0.4F // a morph that moves no vertex this far on screen is left out

// By the head, the morphs and the artist's marks. A level that is sized `by_picture` gets its head's gain
// from the meter instead.
float *mu_importance_by_attention(mu_reference *reference, bool by_picture);

// That, times how much of each is seen. It is zero for a hidden triangle, unless one beside it is seen.
float *mu_importance_by_visibility(mu_reference *reference, bool by_picture);

float mu_importance_of_view(const mu_visibility *visibility, uint32_t triangle);

#endif
