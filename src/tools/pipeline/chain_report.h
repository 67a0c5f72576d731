// The report on a chain of levels: one HTML page that needs no other file.
#ifndef MU_TOOLS_PIPELINE_CHAIN_REPORT_H
#define MU_TOOLS_PIPELINE_CHAIN_REPORT_H

#include "tools/lod/chain.h"

bool mu_report_write(muster_job *job, mu_arena *arena, const muster_chain *chain, mu_bytes *html);

// Its pictures: every level shaded, in wireframe, and coloured by its error.
bool mu_report_gallery(muster_job *job, mu_buffer *page, const muster_chain *chain);

// Each level in motion beside the original, at the size where it starts to show.
bool mu_report_films(muster_job *job, mu_buffer *page, const muster_chain *chain);

void mu_report_plot(mu_buffer *page, const muster_chain *chain);

// As "Walk at 0.25 s". NULL if memory ran out.
const char *mu_report_moment(mu_arena *arena, const muster_chain *chain, mu_moment moment);

#endif
