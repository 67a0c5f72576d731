// The models that a fitted wardrobe points into, and so must keep.
#ifndef MU_TOOLS_OUTFIT_SOURCES_H
#define MU_TOOLS_OUTFIT_SOURCES_H

#include "tools/outfit/wardrobe.h"

typedef struct mu_source_file {
    const char *path;
    const mu_model *model;
} mu_source_file;

typedef struct mu_wardrobe_sources {
    mu_arena arena;
    bool allow_outside_files;
    MU_LIST(mu_model *) models;
    MU_LIST(mu_source_file) files; // of parts and props, which are each read once
    struct muster_chain *chain;    // NULL unless levels were built
} mu_wardrobe_sources;

// Takes over a model, and destroys it at once if this fails. NULL fails.
bool mu_wardrobe_sources_keep(muster_job *job, mu_wardrobe_sources *sources, mu_model *model);

// Reads a model, without further clips, and keeps it. An error starts with `origin`.
const mu_model *mu_wardrobe_sources_load(muster_job *job, mu_wardrobe_sources *sources, const char *path,
                                         mu_origin origin);

// Reads and keeps a model per part, or NULL for one that has none. `load`, which may be NULL, is for the
// body. NULL on failure.
const mu_model **mu_wardrobe_sources_load_parts(muster_job *job, mu_wardrobe_sources *sources,
                                                const mu_wardrobe *wardrobe, const muster_load_options *load);

// Reads an image that the wardrobe names, and decodes it unless `pixels` is NULL. An error starts with
// `origin`.
bool mu_wardrobe_read_image(muster_job *job, mu_arena *arena, mu_origin origin, const char *path,
                            mu_bytes *bytes, mu_pixels *pixels);

void mu_wardrobe_sources_release(mu_wardrobe_sources *sources);

#endif
