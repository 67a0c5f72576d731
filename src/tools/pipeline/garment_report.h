// What `muster wrap` says of its result.
#ifndef MU_TOOLS_PIPELINE_GARMENT_REPORT_H
#define MU_TOOLS_PIPELINE_GARMENT_REPORT_H

#include "tools/garment/quality.h"

#include <jansson.h>

// One offline HTML page: the figures, and pictures of distance, stretch and poke-through.
bool mu_wrap_page(mu_garment_fit *fit, const mu_garment_quality *quality, mu_arena *arena, mu_bytes *html);

// The figures. NULL if memory ran out.
json_t *mu_wrap_json(const mu_garment_fit *fit, const mu_garment_quality *quality);

#endif
