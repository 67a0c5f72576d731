// Moves a level's vertices, normals, weights and texels until its pictures match the source's, by gradient
// descent. Results are the same at any thread count.
//
// Lindstrom and Turk, "Image-Driven Mesh Optimization", 2000.
// Hasselgren and others, "Appearance-Driven Automatic 3D Model Simplification", 2021.
#ifndef MU_TOOLS_FIT_PICTURE_FIT_H
#define MU_TOOLS_FIT_PICTURE_FIT_H

#include "tools/measure/subject.h"
#include "tools/proxy/baked_maps.h"

typedef struct mu_fit_request {
    const mu_subject *subject;
    const mu_picture_set *pictures; // of the subject
    float size;                     // the level's, in pixels
    int32_t samples;                // across a pixel of the pictures: 2 or 4
    uint32_t steps;
    float step_length;   // 1 as a rule, and less where few pictures would let noise in
    const bool *locked;  // NULL, or per vertex of the level
    mu_baked_maps *maps; // NULL, or a proxy's, whose colours are then fitted too
    bool keeps_weights;
} mu_fit_request;

// `model` is the subject's. The level's primitives get new arrays, so no other level may share them.
bool mu_fit_to_pictures(muster_job *job, mu_model *model, const mu_level *level,
                        const mu_fit_request *request);

#endif
