// A first wardrobe for a folder of parts, to be finished by hand.
#ifndef MU_TOOLS_OUTFIT_DRAFT_H
#define MU_TOOLS_OUTFIT_DRAFT_H

#include "muster/model.h"
#include "tools/support/buffer.h"
#include "tools/support/job.h"

typedef struct mu_wardrobe_draft {
    mu_bytes text;
    size_t part_count;
    size_t prop_count;
} mu_wardrobe_draft;

// Looks at the models in `folder` and the folders in it. Paths in the text are relative to `path`,
// where it is meant to be saved, or absolute if that folder does not exist yet.
bool mu_wardrobe_draft_folder(muster_job *job, mu_arena *arena, const char *body_path, const char *folder,
                              const char *path, const muster_load_options *load, mu_wardrobe_draft *draft);

#endif
