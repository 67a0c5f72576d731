// A bone map: the user's word on which of a model's bones and morphs another file's names mean.
#ifndef MU_TOOLS_RIG_BONE_MAP_H
#define MU_TOOLS_RIG_BONE_MAP_H

#include "tools/model/model.h"

typedef struct mu_mapped_bone {
    const char *name; // in other files, or as typed
    int32_t node;     // of the model, or MU_NONE to match nothing
} mu_mapped_bone;

typedef struct mu_mapped_morph {
    const char *name;
    const char *own_name; // or NULL to match nothing
} mu_mapped_morph;

struct mu_bone_map {
    const char *path;
    MU_LIST(mu_mapped_bone) bones;
    MU_LIST(mu_mapped_morph) morphs;
};

// Reads the file, checks its names against the model, and gives the model the map.
bool mu_bone_map_read(muster_job *job, const char *path, mu_model *model);

#endif
