// The asset's morphs. Those of one name become one, unless the source moves them differently.
#ifndef MU_TOOLS_BAKE_MORPHS_H
#define MU_TOOLS_BAKE_MORPHS_H

#include "tools/bake/levels.h"
#include "tools/bake/section_writer.h"

// The part and morph whose channels drive one of the asset's morphs.
typedef struct mu_morph_source {
    const char *name;
    int32_t node; // MU_NONE: it stays at rest
    uint32_t index;
    float rest_weight;
    mu_text_offset stored_name;
} mu_morph_source;

typedef struct mu_baked_morphs {
    MU_LIST(mu_morph_source) sources;
    uint32_t **numbers[MUSTER_MAX_LEVELS]; // per level, part and morph of the part: the asset's morph
} mu_baked_morphs;

bool mu_bake_morphs(const mu_bake_rig *rig, const mu_baked_levels *levels, mu_section_writer *writer,
                    mu_baked_morphs *morphs);

static inline bool mu_channel_drives_morph(const mu_channel *channel, const mu_morph_source *morph) {
    return channel->target == MU_MORPH_WEIGHTS && channel->node == morph->node &&
           morph->index < channel->width;
}

// Gives the model meshes of its own in `arena`, with their morphs applied at rest and then removed. An
// item has no morph weights to draw with. False if memory ran out.
bool mu_freeze_morphs(mu_arena *arena, mu_model *model);

#endif
