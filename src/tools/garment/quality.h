// How well a garment follows its body in motion, live and with fitted weights. docs/wrap.md
// defines each figure.
#ifndef MU_TOOLS_GARMENT_QUALITY_H
#define MU_TOOLS_GARMENT_QUALITY_H

#include "tools/garment/garment_fit.h"

// The ways in which a garment can be moved.
typedef enum mu_form {
    MU_FORM_LIVE,
    MU_FORM_FITTED,
    MU_FORM_PLAIN, // the live plain binding, for comparison
    MU_FORM_COUNT
} mu_form;

// The largest of something, and when.
typedef struct mu_peak {
    float value;
    mu_moment moment;
} mu_peak;

// Lengths are in metres.
typedef struct mu_form_quality {
    float rest_error;
    mu_peak growth;      // of any edge
    float poke_share;    // of the covered body vertices, as a mean over the moments
    mu_peak worst_poke;  // that share at one moment
    float reference_rms; // the distance of its vertices from the reference's
    mu_peak reference_max;
} mu_form_quality;

typedef struct mu_garment_quality {
    float distance_median; // from the garment's vertices to the body, at rest
    float distance_p95;
    float distance_max;
    uint32_t covered_count; // body vertices under the garment at rest
    uint32_t moment_count;
    mu_form_quality forms[MU_FORM_COUNT];
    int32_t socket_node; // where it would sit as a rigid item, if that would serve better; else MU_NONE
    mu_level_binding plain;
    mu_posed_mesh fitted; // at rest
    bool *covered;        // per body vertex; of those that are welded together, only one is flagged
} mu_garment_quality;

typedef struct mu_garment_quality_request {
    mu_moments moments;
    uint32_t poke_interval; // poke-through is slow to find, so it is sought in one of so many moments
    // The same garment, skinned some other way, with the same vertices and clips. NULL: the live form.
    const mu_model *reference;
} mu_garment_quality_request;

// Also warns if the garment is a poor candidate. The results live in the fit's arena.
bool mu_garment_measure(mu_garment_fit *fit, const mu_garment_quality_request *request,
                        mu_garment_quality *quality);

// Sets `socket_node`, and gives the warnings.
bool mu_garment_warn(mu_garment_fit *fit, mu_garment_quality *quality);

#endif
