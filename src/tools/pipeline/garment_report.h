// The report on a wrapped garment.
#ifndef MU_TOOLS_PIPELINE_GARMENT_REPORT_H
#define MU_TOOLS_PIPELINE_GARMENT_REPORT_H

#include "tools/garment/quality.h"

// One offline HTML page: the figures, and pictures of distance, stretch and poke-through.
bool mu_garment_report(mu_garment_fit *fit, const mu_garment_quality *quality, mu_arena *arena,
                       mu_bytes *html);

#endif
